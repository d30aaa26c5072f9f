// Whole files, read and written so that no one sees half of one.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace udfkit::loader {

class Descriptor {
 public:
  explicit Descriptor(int descriptor) : descriptor_(descriptor) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&&) = delete;
  ~Descriptor();

  int get() const { return descriptor_; }
  bool is_open() const { return descriptor_ >= 0; }

 private:
  int descriptor_;
};

// Throws an Error such as "cannot read x: Permission denied", from errno.
[[noreturn]] void fail_on_file(std::string_view action, const std::filesystem::path& path);

// Refuses what is no regular file, or is larger than `limit`, without reading it.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

// The file is on disk when this returns. Until then, the old one is untouched.
void replace_file(const std::filesystem::path& path, std::string_view bytes,
                  std::filesystem::perms permissions);

// In hexadecimal.
std::string sha256(std::string_view bytes);

}  // namespace udfkit::loader
