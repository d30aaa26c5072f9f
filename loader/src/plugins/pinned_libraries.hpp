// Opening a plugin on the libraries that it pins. Each Error's message continues the plugin's name.
#pragma once

#include <span>

#include "plugins/library.hpp"
#include "plugins/shared_object.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::loader {

// The plugin would get other code than it should, because of what this process has already loaded.
class LibraryClash : public Error {
 public:
  using Error::Error;
};

// Each library comes after those that it needs. They stay loaded for ever, as the plugin does.
PluginEntry open_with_libraries(const SharedObject& plugin, const std::filesystem::path& file,
                                std::span<const SharedObjectPointer> libraries);

// The files of this process's libgcc and libstdc++, as far as it has them and they are not pinned.
std::vector<std::string> own_cpp_runtime(std::span<const SharedObjectPointer> libraries);

}  // namespace udfkit::loader
