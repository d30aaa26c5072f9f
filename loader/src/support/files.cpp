#include "support/files.hpp"

#include <fcntl.h>
#include <openssl/sha.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "support/fail.hpp"

namespace udfkit::loader {
namespace {

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (written < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

FileStamp stamp_of(const struct stat& status) {
  const auto nanoseconds = [](timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  return {status.st_ino, status.st_size, nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

}  // namespace

void fail_on_file(std::string_view action, const std::filesystem::path& path) {
  const std::string reason = std::generic_category().message(errno);
  fail("cannot {} {}: {}", action, path.string(), reason);
}

Descriptor open_to_read(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  return Descriptor([&] { return open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK); });
}

FileStamp stamp_of(const std::filesystem::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? stamp_of(status) : FileStamp();
}

FileStamp stamp_of(const Descriptor& file) {
  struct stat status {};
  return fstat(file.get(), &status) == 0 ? stamp_of(status) : FileStamp();
}

bool is_draft(const std::filesystem::path& path) {
  return path.extension().string().starts_with(".draft-");
}

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  return read_file(open_to_read(path), path, limit);
}

std::string read_file(const Descriptor& file, const std::filesystem::path& path,
                      std::size_t limit) {
  struct stat status {};
  if (!file.is_open() || fstat(file.get(), &status) != 0) fail_on_file("read", path);
  if (!S_ISREG(status.st_mode))
    fail("{} is {}", path.string(),
         S_ISDIR(status.st_mode) ? "a folder, not a file" : "not a regular file");
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size > limit)
    fail("{} has {} bytes, and the limit is {} MiB", path.string(), size, limit >> 20);

  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), bytes.data() + done, size - done));
    if (count < 0) fail_on_file("read", path);
    if (count == 0) fail("{} changed while it was read; try again", path.string());
    done += static_cast<std::size_t>(count);
  }
  return bytes;
}

void replace_file(const std::filesystem::path& path, std::string_view bytes,
                  std::filesystem::perms permissions) {
  // Past that limit, the kernel would end the host with a signal.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur)
    fail("cannot write {}: it has {} bytes, which is more than `ulimit -f` allows", path.string(),
         bytes.size());
  std::string draft = path.string() + ".draft-XXXXXX";
  const Descriptor file([&] { return mkostemp(draft.data(), O_CLOEXEC); });
  if (!file.is_open()) fail_on_file("write", path);
  if (!write_all(file.get(), bytes) || fchmod(file.get(), static_cast<mode_t>(permissions)) != 0 ||
      fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) {
    const int reason = errno;
    unlink(draft.c_str());
    errno = reason;
    fail_on_file("write", path);
  }
  flush_folder(path.parent_path());
}

void flush_folder(const std::filesystem::path& path) {
  const Descriptor folder = open_to_read(path);
  if (folder.is_open() && TEMP_FAILURE_RETRY(fsync(folder.get())) == 0) return;
  // Some file systems flush no folder, and one that may not be listed cannot be opened for it.
  if (errno == EINVAL || errno == ENOTSUP || errno == ENOSYS || errno == EACCES) return;
  throw NotFlushed(
      fmt::format("cannot flush {}: {}", path.string(), std::generic_category().message(errno)));
}

bool is_sha256(std::string_view text) {
  const auto is_digit = [](char c) { return ('0' <= c && c <= '9') || ('a' <= c && c <= 'f'); };
  return text.size() == std::size_t{2} * SHA256_DIGEST_LENGTH &&
         std::ranges::all_of(text, is_digit);
}

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  // SHA256() would start all of OpenSSL in the host, and bring 3 MB of it into a static link.
  SHA256_CTX context;
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(digest.data(), &context);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace udfkit::loader
