#include "text/credentials.hpp"

#include <algorithm>
#include <string>

#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

// Such as the "secret@host/path" of "me:secret@host/path".
bool looks_like_login(std::string_view after_colon) {
  const std::string_view first = after_colon.substr(0, after_colon.find_first_of("/ "));
  return first.find('@') != std::string_view::npos &&
         after_colon.substr(first.size()).starts_with('/');
}

}  // namespace

UriParts split_uri(std::string_view after_scheme) {
  constexpr std::size_t none = std::string_view::npos;
  // People paste passwords with a / or a ? in them, so a colon before those may start one. An @ in
  // a query, after a port and a path, is no such sign.
  const std::string_view authority = after_scheme.substr(0, after_scheme.find_first_of("/?#"));
  const std::size_t colon = authority.starts_with('[') ? none : authority.find(':');
  const bool has_port =
      colon != none && authority.find_first_not_of("0123456789", colon + 1) == none;
  const std::string_view host = authority.substr(0, colon);
  const bool names_host = has_port && (host.find('.') != none || host == "localhost");
  const bool is_plain = colon == none || authority.find('@') != none || names_host;
  const std::string_view reach = is_plain   ? authority
                                 : has_port ? after_scheme.substr(0, after_scheme.find('?'))
                                            : after_scheme;
  const std::size_t at = reach.rfind('@');

  const std::string_view rest = after_scheme.substr(at + 1);
  const std::size_t end =
      std::min({rest.find_first_of("?#"), to_lower(rest).find(";jsessionid="), rest.size()});
  return {after_scheme.substr(0, at == none ? 0 : at), rest.substr(0, end),
          rest.substr(std::min(end + 1, rest.size()))};
}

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
  constexpr std::size_t none = std::string_view::npos;
  std::string masked(text);
  for (std::size_t colon = 0; (colon = text.find(':', colon)) != none;) {
    const std::size_t start = colon + 1;
    const std::size_t before = text.find_last_of(" \t\r\n'\"", colon);
    const std::string scheme = to_lower(text.substr(before + 1, colon - before - 1));
    // In quotes it may have spaces.
    const bool is_quoted = before != none && text[before] > ' ';
    std::string_view uri =
        text.substr(start, text.find_first_of(is_quoted ? "\r\n'\"" : " \t\r\n'\"", start) - start);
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
