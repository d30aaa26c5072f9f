// The home folder and who may use it. Safe on any thread.
#pragma once

#include <filesystem>
#include <functional>

#include "support/files.hpp"

namespace udfkit::loader {

class Home {
 public:
  explicit Home(const std::filesystem::path& path, std::function<bool()> is_interrupted = nullptr);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path plugins() const { return path_ / "plugins"; }
  std::filesystem::path metastore() const { return path_ / "metastore.json"; }

  // Refuses a home that anybody may write to, since whoever can write there can run code as the
  // user.
  void check() const;

  // Checks it and makes what is missing, private to the user. Says whether it can be written to.
  bool prepare() const;

  // Waits until no other thread or process writes to the home, and keeps them out while the answer
  // lives. An Error if the home is read-only, or if the user interrupts the wait.
  Descriptor lock() const;

  // What a file in it may allow: as much as the folder does, so that a group can share one.
  std::filesystem::perms file_permissions() const;

 private:
  std::filesystem::path path_;
  std::function<bool()> is_interrupted_;
};

}  // namespace udfkit::loader
