#include "store/store.hpp"

#include <cstdlib>

#include "store/files.hpp"

namespace udfkit::loader {

namespace fs = std::filesystem;

namespace {

bool holds(const fs::path& path, std::string_view bytes) {
  std::error_code missing;
  return fs::file_size(path, missing) == bytes.size() && read_file(path, bytes.size()) == bytes;
}

}  // namespace

Store::~Store() {
  std::error_code ignored;
  if (!temporary_folder_.empty()) fs::remove_all(temporary_folder_, ignored);
}

fs::path Store::put(std::string_view bytes, const std::string& digest) {
  const bool is_writable = home_.prepare();
  fs::path path = home_.plugins() / (digest + ".so");
  if (holds(path, bytes)) return path;
  if (!is_writable) path = temporary_folder() / path.filename();
  replace_file(path, bytes,
               is_writable ? home_.file_permissions() & static_cast<fs::perms>(0444)
                           : fs::perms::owner_read);
  return path;
}

fs::path Store::temporary_folder() {
  const std::lock_guard lock(mutex_);
  if (temporary_folder_.empty()) {
    const char* parent = std::getenv("TMPDIR");
    std::string name =
        fs::absolute(parent != nullptr && *parent != '\0' ? parent : P_tmpdir) / "udfkit-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      fail_on_file("use the home, which is read-only, or make", name);
    temporary_folder_ = name;
  }
  return temporary_folder_;
}

}  // namespace udfkit::loader
