#pragma once

#include <cstdlib>
#include <filesystem>

#include "udfkit/loader/error.hpp"

namespace udfkit::tool {

// A private folder that goes with this object.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name =
        std::filesystem::absolute(std::filesystem::temp_directory_path()) / "udfkit-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      throw loader::Error("cannot make " + name + ": " + std::generic_category().message(errno));
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace udfkit::tool
