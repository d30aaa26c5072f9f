// Where a plugin or a data file comes from.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace udfkit::loader {

struct Source {
  // From a path or a URI, as typed or as `shown`.
  static Source parse(std::string_view typed);

  bool is_local() const { return scheme.empty(); }
  // The last part of its path, by which a function asks for a data file.
  std::string file_name() const;
  // With the digest, if one was given. This is what is stored and listed.
  std::string shown() const;

  std::string scheme;  // In lower case.
  // An absolute path, or the URI with *** for its credentials. It tells one source from another.
  std::string place;
  std::string secret_uri;  // As typed, without the digest. Only a fetcher may see it.
  std::string digest;
};

bool is_folder(const Source& source);
// Whether it is directly in the folder.
bool lies_in(const Source& source, const std::filesystem::path& folder);

}  // namespace udfkit::loader
