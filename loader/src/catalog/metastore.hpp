// The metastore's file. Safe on any thread, and beside other processes: readers take no lock and
// see a whole state, and writers take turns.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "catalog/metastore_state.hpp"
#include "plugins/store.hpp"

namespace udfkit::loader {

// The file as it was at one moment.
class Snapshot {
 public:
  explicit Snapshot(MetastoreState state) : state_(std::move(state)) {}
  // `texts` is whatever could be read of the file and of its last good copy.
  Snapshot(std::string fault, bool is_damaged, std::string texts)
      : fault_(std::move(fault)), is_damaged_(is_damaged), texts_(std::move(texts)) {}

  bool is_readable() const { return fault_.empty(); }
  // As against being of a later format, or out of this user's reach.
  bool is_damaged() const { return is_damaged_; }

  // An Error unless it is readable.
  const MetastoreState& state() const;

  // If it is not readable, an Error for any name that it may have, and null for the others. So the
  // rest of a query still runs, but never a built-in in place of the user's function.
  std::shared_ptr<const PinnedFunction> find(const std::string& full_name) const;
  // The full names of its functions. If it is not readable, those that it may have.
  std::vector<std::string> names() const;

 private:
  MetastoreState state_;
  std::string fault_;
  bool is_damaged_ = false;
  std::string texts_;
};

class Metastore {
 public:
  Metastore(Home home, std::shared_ptr<spdlog::logger> logger)
      : home_(std::move(home)), logger_(std::move(logger)) {}

  // The latest. An unchanged file is not read again.
  std::shared_ptr<const Snapshot> read();

  // Applies `change` to the latest state. It is on disk when this returns; after an Error it is
  // not.
  void update(const std::function<void(MetastoreState&)>& change);

  std::optional<std::filesystem::path> restore();
  std::vector<RemovedFile> collect_garbage(const Store& store);

 private:
  std::filesystem::path last_good_path() const { return home_.path() / "metastore.last-good.json"; }
  Snapshot load(const Descriptor& file) const;
  void remember(std::shared_ptr<const Snapshot> snapshot, FileStamp stamp, Descriptor file);
  std::string text_if_readable(const std::filesystem::path& path) const;
  void write(const std::string& text) const;
  void remove_drafts() const;

  const Home home_;
  const std::shared_ptr<spdlog::logger> logger_;

  ShortMutex mutex_;  // Guards all below.
  std::shared_ptr<const Snapshot> snapshot_;
  FileStamp stamp_;
  // It is kept open so that no later file can have its inode, and so its stamp.
  Descriptor file_;
};

}  // namespace udfkit::loader
