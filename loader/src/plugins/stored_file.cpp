// A lease is a shared lock. A mapping keeps the lock after the descriptor is closed, so a session
// with thousands of files needs no descriptor for any.
#include "plugins/stored_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace udfkit::loader {
namespace {

// NFS gives an exclusive lock only on a file that is open for writing, and a stored one is
// read-only.
Descriptor open_to_lock_on_nfs(const Descriptor& file, const std::filesystem::path& path) {
  struct stat status {};
  if (fstat(file.get(), &status) != 0 || fchmod(file.get(), status.st_mode | S_IWUSR) != 0)
    fail_on_file("find out whether a session uses", path);
  Descriptor writable([&] { return open(path.c_str(), O_RDWR | O_CLOEXEC); });
  fchmod(file.get(), status.st_mode);
  return writable;
}

}  // namespace

StoredFile::StoredFile(std::filesystem::path stored, const Descriptor& file)
    : path(std::move(stored)) {
  lock(file);
}

StoredFile::~StoredFile() {
  if (mapping_ != nullptr && !owning_process_.is_inherited()) munmap(mapping_, 1);
}

void StoredFile::lock(const Descriptor& file) const {
  if (TEMP_FAILURE_RETRY(flock(file.get(), LOCK_SH)) != 0) fail_on_file("lock", path);
  const ForkDelay delay;
  void* mapping = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE, file.get(), 0);
  if (mapping == MAP_FAILED) fail_on_file("map", path);
  madvise(mapping, 1, MADV_DONTFORK);
  mapping_ = mapping;
  owning_process_ = {};
}

void StoredFile::renew() const {
  const std::lock_guard guard(mutex_);
  if (mapping_ == nullptr || !owning_process_.is_inherited()) return;
  // If it has been collected since, whoever needs its bytes reports that.
  if (const Descriptor file = open_to_read(path); file.is_open()) lock(file);
}

bool remove_unless_leased(const std::filesystem::path& path) {
  Descriptor file = open_to_read(path);
  const auto locks = [&] { return flock(file.get(), LOCK_EX | LOCK_NB) == 0; };
  if (file.is_open() && !locks()) {
    if (errno == EBADF) file = open_to_lock_on_nfs(file, path);
    if (!locks()) {
      if (errno == EWOULDBLOCK) return false;
      fail_on_file("find out whether a session uses", path);
    }
  }
  if (unlink(path.c_str()) != 0) fail_on_file("remove", path);
  return true;
}

}  // namespace udfkit::loader
