#include "built_ins.hpp"

#include <duckdb/main/connection.hpp>

namespace udfkit::duck {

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
  return functions;
}

}  // namespace udfkit::duck
