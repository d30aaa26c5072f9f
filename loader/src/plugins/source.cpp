#include "plugins/source.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/credentials.hpp"
#include "support/fail.hpp"
#include "support/files.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view digest_mark = "#sha256=";

// Links stay, so that reading one again follows its new target.
std::string absolute_path(std::string_view typed) {
  if (typed.empty() || typed.find('\0') != std::string_view::npos)
    fail("a path is empty or has a NUL in it");
  const char* user_home = std::getenv("HOME");
  const bool is_in_user_home = typed.starts_with("~/") && user_home != nullptr;
  const fs::path absolute =
      fs::absolute(is_in_user_home ? user_home + std::string(typed.substr(1)) : std::string(typed));
  if (std::ranges::find(absolute, fs::path("..")) == absolute.end())
    return absolute.lexically_normal();
  // Removing ".." by its spelling would be wrong after a link, so the folder is resolved for real.
  std::error_code unreadable;
  const fs::path folder = fs::weakly_canonical(absolute.parent_path(), unreadable);
  return unreadable ? absolute : folder / absolute.filename();
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const std::string_view digits = text.substr(index + 1, 2);
    const auto byte = text[index] == '%' && digits.size() == 2
                          ? parse_number<unsigned char>(digits, 16)
                          : std::nullopt;
    decoded += byte ? static_cast<char>(*byte) : text[index];
    if (byte) index += 2;
  }
  return decoded;
}

std::string path_of_file_uri(std::string_view after_colon) {
  if (after_colon.starts_with("//localhost/")) after_colon.remove_prefix(11);
  if (after_colon.starts_with("//") && !after_colon.starts_with("///"))
    fail("a file URI needs an absolute path, as in file:///folder/name");
  return absolute_path(percent_decoded(after_colon));
}

std::string scheme_of(std::string_view text) {
  std::string scheme = to_lower(text.substr(0, text.find(':')));
  if (scheme.size() == text.size()) return "";
  if (scheme == "http" || scheme == "https") return scheme;
  const bool is_scheme =
      text.find_first_of("/\\", scheme.size()) == scheme.size() + 1 &&
      scheme.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-") == std::string::npos;
  return is_scheme ? scheme : "";
}

}  // namespace

Source Source::parse(std::string_view typed) {
  Source source;
  if (!scheme_of(trim(typed)).empty()) typed = trim(typed);
  if (const std::size_t mark = to_lower(typed).rfind(digest_mark); mark != std::string::npos) {
    source.digest = to_lower(typed.substr(mark + digest_mark.size()));
    if (!is_sha256(source.digest)) fail("after #sha256= a source needs 64 hexadecimal digits");
    typed = typed.substr(0, mark);
  }
  const std::string scheme = scheme_of(typed);
  if (scheme.empty() || scheme == "file") {
    source.place =
        scheme.empty() ? absolute_path(typed) : path_of_file_uri(typed.substr(scheme.size() + 1));
    return source;
  }
  const UriParts parts = split_after_colon(scheme, typed.substr(scheme.size() + 1));
  const std::string_view rest(parts.user_and_password.data(), typed.end());
  if (typed.find('\0') != std::string_view::npos) fail("a URI has a NUL in it");
  source.scheme = scheme;
  source.secret_uri = scheme + "://" + std::string(rest);
  source.place = fmt::format("{}://{}{}{}", scheme, parts.user_and_password.empty() ? "" : "***@",
                             parts.place, parts.query.empty() ? "" : "?***");
  return source;
}

std::string Source::file_name() const {
  if (is_local()) return fs::path(place).filename();
  return percent_decoded(fs::path(place.substr(0, place.find('?'))).filename().string());
}

std::string Source::shown() const {
  return digest.empty() ? place : fmt::format("{}{}{}", place, digest_mark, digest);
}

bool is_folder(const Source& source) {
  std::error_code missing;
  return source.is_local() && std::filesystem::is_directory(source.place, missing);
}

bool lies_in(const Source& source, const std::filesystem::path& folder) {
  return folder / "" == std::filesystem::path(source.place).remove_filename();
}

}  // namespace udfkit::loader
