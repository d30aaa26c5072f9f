// Opening the libraries that a plugin pins. Each Error's message continues the plugin's name.
#pragma once

#include <span>

#include "plugins/shared_object.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::loader {

// The plugin would get other code than it should, because of what this process has already loaded.
class LibraryClash : public Error {
 public:
  using Error::Error;
};

// Each library comes after those that it needs. They stay loaded for ever.
void open_pinned_libraries(const SharedObject& plugin,
                           std::span<const SharedObjectPointer> libraries);

}  // namespace udfkit::loader
