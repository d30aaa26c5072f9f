#include "attach/table_macro.hpp"

#include <duckdb/common/exception/binder_exception.hpp>
#include <duckdb/function/table_macro_function.hpp>
#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/keyword_helper.hpp>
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
    parser.ParseQuery("SELECT unnest(" + duckdb::KeywordHelper::WriteQuoted(name, '"') + "(" +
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

void refuse_ordinality(const std::string& query, const std::string& name) {
  const std::string lower = loader::to_lower(query);
  if (lower.find("ordinality") == std::string::npos) return;
  std::vector<std::string_view> tokens;  // Each runs on to the end of the query.
  for (const duckdb::SimplifiedToken& token : duckdb::Parser::Tokenize(query))
    tokens.push_back(std::string_view(lower).substr(token.start));
  const auto is_word = [&](std::size_t index, std::string_view word) {
    return index < tokens.size() && tokens[index].starts_with(word) &&
           !loader::is_plain_name(tokens[index].substr(word.size(), 1));
  };
  std::vector<std::size_t> open_brackets;
  for (std::size_t index = 1; index < tokens.size(); ++index) {
    if (tokens[index].starts_with('(')) open_brackets.push_back(index);
    if (!tokens[index].starts_with(')') || open_brackets.empty()) continue;
    const std::size_t callee = open_brackets.back() - 1;
    open_brackets.pop_back();
    if (is_word(index + 1, "with") && is_word(index + 2, "ordinality") &&
        (is_word(callee, name) || tokens[callee].starts_with('"' + name + '"'))) {
      throw duckdb::BinderException(
          "DuckDB would ignore WITH ORDINALITY on %s; write unnest(%s(...)) WITH ORDINALITY", name,
          name);
    }
  }
}

}  // namespace udfkit::duck
