// Private copies of users' files, named by their SHA-256. Safe on any thread, and beside other
// processes.
#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "plugins/home.hpp"
#include "plugins/stored_file.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::loader {

class Store {
 public:
  explicit Store(Home home) : home_(std::move(home)) {}
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  // Makes or mends the copy. If the home is read-only, it goes to a temporary folder that lasts as
  // long as this store.
  Lease put(ResourceKind kind, std::string_view bytes, const std::string& digest);

  // Keeps the home's copy from garbage collection, without reading it. Null if there is none.
  Lease keep(ResourceKind kind, const std::string& digest) const;

  // Null if there is no copy, or if its bytes no longer have this digest.
  Lease find(ResourceKind kind, const std::string& digest);
  // The same, with an Error that says which.
  Lease get(ResourceKind kind, const std::string& digest);

  std::filesystem::path path_in_home(ResourceKind kind, const std::string& digest) const;

  // The caller holds the home's lock.
  std::vector<RemovedFile> remove_all_but(const std::set<std::filesystem::path>& kept) const;

 private:
  std::filesystem::path temporary_folder(bool makes_it);

  const Home home_;
  ShortMutex mutex_;  // Guards all below.
  std::filesystem::path temporary_folder_;
  OwningProcess folder_birthplace_;
};

}  // namespace udfkit::loader
