#include "fence/shared_memory.hpp"

#include <fcntl.h>
#include <linux/memfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "support/fail.hpp"
#include "support/files.hpp"

// glibc 2.17 lacks these, and the kernel's header for them clashes with <fcntl.h>.
#ifndef F_ADD_SEALS
#define F_ADD_SEALS 1033
#define F_SEAL_SEAL 1
#define F_SEAL_SHRINK 2
#define F_SEAL_GROW 4
#endif

namespace udfkit::loader {
namespace {

constexpr std::size_t first_mapped_size = std::size_t{1} << 20;
constexpr std::size_t kept_size = std::size_t{4} << 20;
constexpr std::size_t largest_message = std::size_t{4} << 30;

std::size_t half_size_of(int file) {
  struct stat status {};
  if (fstat(file, &status) != 0) fail_on_file("map", "shared memory for a worker");
  return static_cast<std::size_t>(status.st_size) / 2;
}

}  // namespace

MessageArea::MessageArea(int file, std::size_t half, int protection)
    : limit_(half_size_of(file)),
      mapped_size_(std::min(first_mapped_size, limit_)),
      start_(static_cast<char*>(mmap(nullptr, mapped_size_, protection, MAP_SHARED | MAP_NORESERVE,
                                     file, static_cast<off_t>(half * limit_)))) {
  if (start_ == MAP_FAILED) fail_on_file("map", "shared memory for a worker");
  madvise(start_, mapped_size_, MADV_DONTDUMP);
}

MessageArea::~MessageArea() {
  if (!owning_process_.is_inherited()) munmap(start_, mapped_size_);
}

void MessageArea::hide_from_forks() { madvise(start_, mapped_size_, MADV_DONTFORK); }

void MessageArea::grow(std::size_t size) {
  if (size > limit_) {
    throw Error(fmt::format("a batch has more than the {} KiB that this fence can pass{}",
                            limit_ >> 10, limit_ < largest_message ? "; raise `ulimit -f`" : ""),
                UDFKIT_TOO_LARGE);
  }
  const std::size_t step = std::max(first_mapped_size, std::bit_floor(size) / 4);
  remap(std::min(limit_, (size + step - 1) / step * step));
}

void MessageArea::remap(std::size_t size) {
  void* moved = mremap(start_, mapped_size_, size, MREMAP_MAYMOVE);
  if (moved == MAP_FAILED) {
    fail("cannot map {} MiB to pass a batch through the fence; raise `ulimit -v`", size >> 20);
  }
  start_ = static_cast<char*>(moved);
  mapped_size_ = size;
}

void MessageArea::shrink() {
  if (mapped_size_ <= kept_size) return;
  madvise(start_ + kept_size, mapped_size_ - kept_size, MADV_REMOVE);
  munmap(start_ + kept_size, mapped_size_ - kept_size);
  mapped_size_ = kept_size;
}

Descriptor SharedMemory::create() {
  // A file that passed `ulimit -f` would end the host with a signal, though it is in memory.
  rlimit file_size{};
  getrlimit(RLIMIT_FSIZE, &file_size);
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t half = std::min(largest_message, file_size.rlim_cur / 2 / page * page);
  if (half == 0) fail("`ulimit -f` leaves no room for a worker's shared memory; raise it");
  Descriptor file([] {
    return static_cast<int>(
        syscall(SYS_memfd_create, "udfkit-batches", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  });
  if (!file.is_open() || ftruncate(file.get(), static_cast<off_t>(2 * half)) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
    fail_on_file("make", "shared memory for a worker");
  return file;
}

SharedMemory::SharedMemory(int file, Side side)
    : requests(file, 0, side == Side::Host ? PROT_READ | PROT_WRITE : PROT_READ),
      replies(file, 1, PROT_READ | PROT_WRITE) {
  // A plugin that forks may still read its arguments in the child.
  if (side == Side::Worker) return;
  requests.hide_from_forks();
  replies.hide_from_forks();
}

}  // namespace udfkit::loader
