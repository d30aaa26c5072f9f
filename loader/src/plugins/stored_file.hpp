#pragma once

#include <filesystem>
#include <memory>

#include "support/files.hpp"

namespace udfkit::loader {

// A file that no process's garbage collection removes while this lives. Safe on any thread.
class StoredFile {
 public:
  // For one outside the store, which needs no protection.
  explicit StoredFile(std::filesystem::path in_place) : path(std::move(in_place)) {}
  StoredFile(std::filesystem::path stored, const Descriptor& file);
  StoredFile(const StoredFile&) = delete;
  ~StoredFile();

  // The child of a fork has none of its parent's leases. This takes one for the child.
  void renew() const;

  const std::filesystem::path path;

 private:
  void lock(const Descriptor& file) const;

  mutable ShortMutex mutex_;  // Guards all below.
  mutable void* mapping_ = nullptr;
  mutable OwningProcess owning_process_;
};

using Lease = std::shared_ptr<const StoredFile>;

// Removes the file unless some process has a lease on it. Says whether it did.
bool remove_unless_leased(const std::filesystem::path& path);

}  // namespace udfkit::loader
