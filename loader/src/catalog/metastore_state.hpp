// What a metastore holds, and its JSON. docs/permanent-functions.md describes the format.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "catalog/definitions.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::loader {

struct MetastoreState : Definitions {
  std::set<std::string> databases{std::string(default_database)};
};

class LaterFormat : public Error {
 public:
  using Error::Error;
};

// The Error gives the place and the cause.
MetastoreState parse_metastore(std::string_view text);

std::string to_json_text(const MetastoreState& state);

}  // namespace udfkit::loader
