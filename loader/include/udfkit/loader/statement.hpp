// The function statements. An engine parses one from text, or fills one in itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace udfkit::loader {

enum class ResourceKind { Jar, File };

// A source is a path or a URI, and may end in #sha256=DIGEST.
struct AddResources {
  ResourceKind kind = ResourceKind::Jar;
  std::vector<std::string> sources;
};

struct ListResources {
  ResourceKind kind = ResourceKind::Jar;
};

struct DeleteResources {
  ResourceKind kind = ResourceKind::Jar;
  std::vector<std::string> sources;  // None means all.
};

enum class OnConflict { Fail, Replace, Keep };

// Here and below, a permanent function's name is `database.function`, or a bare name in the current
// database.
struct CreateFunction {
  std::string name;
  std::string class_name;
  bool is_temporary = false;
  std::vector<std::string> jars = {};
  std::vector<std::string> files = {};
  OnConflict on_conflict = OnConflict::Fail;
  bool is_fenced = false;
};

struct DropFunction {
  std::string name;
  bool is_temporary = false;
  bool if_exists = false;
};

// Reads a permanent function's sources again.
struct ReloadFunction {
  std::string name;
};

// A bare RELOAD FUNCTIONS: names the permanent functions and the plugins whose local source has
// changed.
struct ListChangedFunctions {};

// Swaps a permanent function with its version before the last replace.
struct RollbackFunction {
  std::string name;
};

// Makes a function of each class that has a name. From then on they change only together.
struct CreatePlugin {
  std::string name;
  std::vector<std::string> jars;
  std::vector<std::string> files = {};
  bool is_temporary = false;
  OnConflict on_conflict = OnConflict::Fail;
  bool is_fenced = false;
};

// In these, a bare name means the temporary plugin, if there is one of that name. With
// is_temporary it never means a permanent one.
struct ReloadPlugin {
  std::string name;
  bool is_temporary = false;
};

struct RollbackPlugin {
  std::string name;
  bool is_temporary = false;
};

struct DropPlugin {
  std::string name;
  bool is_temporary = false;
  bool if_exists = false;
};

struct DescribePlugin {
  std::string name;
};

struct ShowPlugins {
  std::optional<std::string> pattern = std::nullopt;
};

struct CreateDatabase {
  std::string name;
  bool if_not_exists = false;
};

struct DropDatabase {
  std::string name;
  bool if_exists = false;
  bool is_cascading = false;
};

struct ShowDatabases {
  std::optional<std::string> pattern = std::nullopt;
};

struct UseDatabase {
  std::string name;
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

using Statement = std::variant<AddResources, ListResources, DeleteResources, CreateFunction,
                               DropFunction, ReloadFunction, ListChangedFunctions, RollbackFunction,
                               ShowFunctions, DescribeFunction, CreateDatabase, DropDatabase,
                               ShowDatabases, UseDatabase, Set, CreatePlugin, ReloadPlugin,
                               RollbackPlugin, DropPlugin, DescribePlugin, ShowPlugins>;

// Nothing if the text is another kind of statement, which is then the engine's. A function
// statement that is malformed is a SyntaxError.
std::optional<Statement> parse_statement(std::string_view text);

// For an engine that is between BEGIN and COMMIT: an Error if the statement would change functions,
// their files or databases, since the engine's ROLLBACK would not undo that.
void refuse_in_transaction(const Statement& statement);

}  // namespace udfkit::loader
