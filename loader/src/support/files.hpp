// Whole files, read and written so that no one sees half of one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/descriptor.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::loader {

// Throws an Error such as "cannot read x: Permission denied", from errno.
[[noreturn]] void fail_on_file(std::string_view action, const std::filesystem::path& path);

// Refuses what is no regular file, or is larger than `limit`, without reading it.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

// Of a file that is open, at its start. `path` is for messages.
std::string read_file(const Descriptor& file, const std::filesystem::path& path, std::size_t limit);

// Not open if it fails, with errno set.
Descriptor open_to_read(const std::filesystem::path& path);

// Differs once a file has been changed or replaced.
struct FileStamp {
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t modified = 0;
  std::int64_t changed = 0;

  bool operator==(const FileStamp&) const = default;
};

// All zero for a file that is not there.
FileStamp stamp_of(const std::filesystem::path& path);
FileStamp stamp_of(const Descriptor& file);

// What replace_file leaves behind if its process is killed.
bool is_draft(const std::filesystem::path& path);

// The new file is in place, but may not survive a loss of power.
class NotFlushed : public Error {
 public:
  using Error::Error;
};

// The file is on disk when this returns. After any Error but NotFlushed, the old one is untouched.
void replace_file(const std::filesystem::path& path, std::string_view bytes,
                  std::filesystem::perms permissions);

// So that the names in it survive a loss of power, where its file system can promise that.
void flush_folder(const std::filesystem::path& path);

// In hexadecimal.
std::string sha256(std::string_view bytes);
bool is_sha256(std::string_view text);

}  // namespace udfkit::loader
