#include "support/credentials.hpp"

#include <algorithm>
#include <string>

#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

constexpr std::size_t none = std::string_view::npos;

// Such as the "secret@host/path" of "me:secret@host/path".
bool looks_like_login(std::string_view after_colon) {
  const std::string_view first = after_colon.substr(0, after_colon.find_first_of("/ "));
  return first.find('@') != std::string_view::npos &&
         after_colon.substr(first.size()).starts_with('/');
}

// Whether what follows the colon, if there is one, can be a port.
bool has_valid_port(std::string_view host_and_port) {
  const std::size_t colon = host_and_port.starts_with('[') ? none : host_and_port.find(':');
  return colon == none || host_and_port.find_first_not_of("0123456789", colon + 1) == none;
}

// People paste passwords and tokens with a / or a ? in them, so those may not end the host.
std::size_t end_of_login(std::string_view after_scheme) {
  const std::string_view authority = after_scheme.substr(0, after_scheme.find_first_of("/?#"));
  const std::string_view host = authority.substr(authority.rfind('@') + 1);
  if (!has_valid_port(host)) return after_scheme.rfind('@');
  const bool is_surely_host = host.empty() || host.find_first_of(".[") != none ||
                              host.substr(0, host.find(':')) == "localhost" || host != authority;
  const std::size_t at = after_scheme.substr(0, after_scheme.find('?')).rfind('@');
  if (is_surely_host || at == none) return authority.rfind('@');
  // After the @ of a path comes a version or a file's name, and no host with a path of its own.
  const std::string_view next = after_scheme.substr(at + 1, after_scheme.find('/', at) - at - 1);
  const bool is_host_next =
      after_scheme.find('/', at) != none &&
      (next.find(':') != none || (next.find('.') != none && next.back() > '9'));
  return host.find(':') != none || is_host_next ? at : none;
}

// Such as ";jsessionid=1" or ";token=2".
std::size_t start_of_parameters(std::string_view place) {
  const std::size_t semicolon = place.find(';');
  return place.find('=', semicolon) != none ? semicolon : none;
}

UriParts split_uri(std::string_view after_scheme) {
  const std::size_t at = end_of_login(after_scheme);

  const std::string_view rest = after_scheme.substr(at + 1);
  const std::size_t end =
      std::min({rest.find_first_of("?#"), start_of_parameters(rest), rest.size()});
  return {after_scheme.substr(0, at == none ? 0 : at), rest.substr(0, end),
          rest.substr(std::min(end + 1, rest.size()))};
}

}  // namespace

UriParts split_after_colon(std::string_view scheme, std::string_view after_colon) {
  const std::size_t slashes = std::min(after_colon.find_first_not_of("/\\"), after_colon.size());
  const UriParts parts = split_uri(after_colon.substr(slashes));
  const bool has_password = parts.user_and_password.find(':') != std::string_view::npos;
  if (slashes == 0 || slashes == 2 || has_password || scheme.ends_with("http") ||
      scheme.ends_with("https"))
    return parts;
  return split_uri(after_colon.substr(slashes - 1));
}

std::string mask_credentials(std::string_view text) {
  std::string masked(text);
  for (std::size_t colon = 0; (colon = text.find(':', colon)) != none;) {
    const std::size_t start = colon + 1;
    const std::size_t before = text.find_last_of(" \t\r\n'\"", colon);
    const std::string scheme = to_lower(text.substr(before + 1, colon - before - 1));
    // In quotes it may have spaces.
    const bool is_quoted = before != none && text[before] > ' ';
    const char* const ends = is_quoted ? "\r\n'\"" : " \t\r\n'\"";
    std::string_view uri = text.substr(start, text.find_first_of(ends, start) - start);
    // A quote or a semicolon in a password cuts the URI short.
    const std::size_t slashes = std::min(uri.find_first_not_of('/'), uri.size());
    const bool is_cut = slashes == 2 && uri.find_first_of("/@", slashes) == none &&
                        !has_valid_port(uri.substr(slashes, uri.find_last_not_of(":;,.)") - 1));
    if (const std::size_t at = text.find_first_of("@ \t\r\n", start);
        is_cut && at != none && text[at] == '@') {
      uri = text.substr(start, text.find_first_of(ends, at) - start);
    } else if (is_cut) {
      masked.replace(start + slashes, uri.size() - slashes, uri.size() - slashes, '*');
    }
    const bool has_slash = uri.starts_with('/') || uri.starts_with('\\');
    colon = start;
    if (!has_slash && !scheme.ends_with("http") && !scheme.ends_with("https") &&
        !looks_like_login(uri))
      continue;
    colon += uri.size();
    uri = uri.substr(0, uri.rfind("#sha256="));
    const UriParts parts = split_after_colon(scheme, uri);
    for (const std::string_view secret : {parts.user_and_password, parts.query}) {
      // A message may have a masked URI, and then a colon.
      if (secret.find_first_not_of("*:;,.)") == none) continue;
      masked.replace(static_cast<std::size_t>(secret.data() - text.data()), secret.size(),
                     secret.size(), '*');
    }
  }
  return masked;
}

}  // namespace udfkit::loader
