#include "attach/table_macro.hpp"

#include <duckdb/function/table_macro_function.hpp>
#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/statement/select_statement.hpp>

#include "udfkit/loader/text.hpp"

namespace udfkit::duck {

duckdb::unique_ptr<duckdb::CreateMacroInfo> make_table_macro(const std::string& name) {
  constexpr int most_arguments = 12;
  auto info = duckdb::make_uniq<duckdb::CreateMacroInfo>(duckdb::CatalogType::TABLE_MACRO_ENTRY);
  info->name = name;
  duckdb::vector<std::string> parameters;
  for (int count = 0; count <= most_arguments; ++count) {
    duckdb::Parser parser;
    parser.ParseQuery("SELECT unnest(" + loader::in_quotes(name, '"') + "(" +
                      duckdb::StringUtil::Join(parameters, ", ") + "), max_depth := 2)");
    info->macros.push_back(duckdb::make_uniq<duckdb::TableMacroFunction>(
        std::move(parser.statements[0]->Cast<duckdb::SelectStatement>().node)));
    for (const std::string& parameter : parameters)
      info->macros.back()->parameters.push_back(
          duckdb::make_uniq<duckdb::ColumnRefExpression>(parameter));
    parameters.push_back("udfkit_argument_" + std::to_string(count + 1));
  }
  return info;
}

}  // namespace udfkit::duck
