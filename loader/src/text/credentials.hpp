#pragma once

#include <string_view>

namespace udfkit::loader {

// The parts of what follows a URI's "://". They lie side by side, with the @ and ? left out.
struct UriParts {
  std::string_view user_and_password;
  std::string_view place;  // The host and the path.
  std::string_view query;  // With any fragment.
};

// Where it is unclear, more counts as secret rather than less.
UriParts split_uri(std::string_view after_scheme);

}  // namespace udfkit::loader
