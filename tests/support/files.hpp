#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace udfkit::suite {

namespace fs = std::filesystem;

inline const fs::path source_dir = UDFKIT_SOURCE_DIR;
inline const fs::path binary_dir = UDFKIT_BINARY_DIR;

// A sample plugin or one of tests/plugins, as built.
std::string plugin(const std::string& name);

std::string read_file(const fs::path& path);

class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string operator/(const std::string& name) const { return path_ / name; }
  const fs::path& path() const { return path_; }

  // Returns the file's path.
  std::string write(const std::string& name, std::string_view bytes) const;
  // Builds a shared library from a .c or .cpp file, with the SDK's headers and no flags but these.
  std::string compile(const std::string& name, const fs::path& source,
                      const std::vector<std::string>& flags = {}) const;

 private:
  fs::path path_;
};

}  // namespace udfkit::suite
