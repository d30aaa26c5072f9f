#pragma once

#include <string_view>

namespace udfkit::loader {

// The parts of what follows a URI's scheme and slashes. They lie side by side, with the @ and ?
// left out.
struct UriParts {
  std::string_view user_and_password;
  std::string_view place;  // The host and the path.
  std::string_view query;  // With any fragment.
};

// Of all that follows the colon of a scheme in lower case. However many slashes people type, and of
// whichever kind, a fetcher may take what comes next for a user and a host. If the URI names no
// host, as hdfs:///a does, the place starts with a slash. Where it is unclear, more counts as
// secret rather than less.
UriParts split_after_colon(std::string_view scheme, std::string_view after_colon);

}  // namespace udfkit::loader
