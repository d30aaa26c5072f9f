#include "shell/built_ins.hpp"

#include <duckdb/main/connection.hpp>

#include "shell/sql/hive_names.hpp"

namespace udfkit::shell {

std::map<std::string, loader::EngineFunction> list_built_ins(duckdb::DatabaseInstance& database) {
  // On a connection of its own, since the session's may be inside a failed transaction.
  duckdb::Connection connection(database);
  const auto rows = connection.Query(R"(
    SELECT lower(function_name),
           arg_min('_FUNC_(' || array_to_string(parameters, ', ') || if(varargs IS NULL, ')', '...)') || coalesce(' - ' || description, ''),
                   (description IS NULL, len(parameters))),
           coalesce('Example:' || chr(10) || '  > SELECT ' || min(examples[1]) || ';', '')
    FROM duckdb_functions()
    WHERE internal AND function_type != 'pragma' AND NOT starts_with(function_name, '__') AND NOT starts_with(function_name, 'udfkit_')
    GROUP BY 1)");
  if (rows->HasError()) rows->ThrowError();
  std::map<std::string, loader::EngineFunction> functions;
  for (const auto& row : *rows)
    functions[row.GetValue<std::string>(0)] = {row.GetValue<std::string>(1),
                                               row.GetValue<std::string>(2)};
  // To DuckDB these are syntax.
  functions["if"] = {"_FUNC_(condition, a, b) - a if the condition is true, else b", ""};
  functions["coalesce"] = {"_FUNC_(a, ...) - the first argument that is not NULL", ""};
  for (const std::string_view name : floor_functions) {
    functions[std::string(name)] = {
        "_FUNC_(timestamp) - the start of its " + std::string(name.substr(name.find('_') + 1)), ""};
  }
  for (const HiveName& shared : hive_names()) {
    const std::string name(shared.name);
    if (shared.treatment == HiveName::Treatment::Refused) {
      functions[name].summary =
          "Only duckdb." + name + "(...) can be called: " + functions[name].summary;
    } else if (shared.treatment == HiveName::Treatment::Expression &&
               shared.text.find("$0") == std::string_view::npos) {
      functions[name] = {"_FUNC_ - Hive's function, which is " + std::string(shared.text), ""};
    } else {
      functions.try_emplace(name);  // DuckDB does not list its window functions.
    }
  }
  return functions;
}

}  // namespace udfkit::shell
