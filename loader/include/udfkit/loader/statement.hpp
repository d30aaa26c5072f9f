// The function statements. An engine parses one from text, or fills one in itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace udfkit::loader {

struct AddJars {
  std::vector<std::string> sources;
};

struct ListJars {};

struct DeleteJars {
  std::vector<std::string> sources;  // None means all.
};

enum class OnConflict { Fail, Replace, Keep };

struct CreateFunction {
  std::string name;
  std::string class_name;
  std::vector<std::string> jars = {};
  OnConflict on_conflict = OnConflict::Fail;
};

struct DropFunction {
  std::string name;
  bool if_exists = false;
};

struct ShowFunctions {
  std::optional<std::string> pattern = std::nullopt;
};

struct DescribeFunction {
  std::string name;
  bool is_extended = false;
};

// Without a value it shows the setting, and without a key all of them.
struct Set {
  std::string key;
  std::optional<std::string> value = std::nullopt;
};

using Statement = std::variant<AddJars, ListJars, DeleteJars, CreateFunction, DropFunction,
                               ShowFunctions, DescribeFunction, Set>;

// Nothing if the text is another kind of statement, which is then the engine's. A function
// statement that is malformed is a SyntaxError.
std::optional<Statement> parse_statement(std::string_view text);

}  // namespace udfkit::loader
