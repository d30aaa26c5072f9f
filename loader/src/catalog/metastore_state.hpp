// What a metastore holds, and its JSON. docs/permanent-functions.md describes the format.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "udfkit/loader/error.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::loader {

struct Pin {
  std::string source;
  std::string digest;

  bool operator==(const Pin&) const = default;
};

struct FunctionVersion {
  std::string class_name;
  std::vector<Pin> jars;  // The first has the class.
  std::vector<Pin> files;
  std::string created_at;
  std::string created_by;
  bool is_fenced = false;
  std::vector<Pin> libraries = {};  // Of the jars. Where two have one name, the first counts.
};

struct PermanentFunction {
  FunctionVersion current;
  std::optional<FunctionVersion> previous = std::nullopt;
};

struct MetastoreState {
  std::set<std::string> databases{std::string(default_database)};
  // By `database.function`. They are shared, so that copying a state for a change is cheap.
  std::map<std::string, std::shared_ptr<const PermanentFunction>> functions;

  std::shared_ptr<const PermanentFunction> find(const std::string& full_name) const {
    const auto found = functions.find(full_name);
    return found != functions.end() ? found->second : nullptr;
  }
};

class LaterFormat : public Error {
 public:
  using Error::Error;
};

// The Error gives the place and the cause.
MetastoreState parse_metastore(std::string_view text);

std::string to_json_text(const MetastoreState& state);

}  // namespace udfkit::loader
