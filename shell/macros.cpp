#include "shell/macros.hpp"

#include <duckdb/main/client_context.hpp>
#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/statement/select_statement.hpp>
#include <duckdb/planner/binder.hpp>
#include <duckdb/planner/expression_binder/constant_binder.hpp>

#include "shell/sql/tokens/spelling.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

bool has_duckdbs_form(loader::TokenCursor cursor) {
  while (!cursor.at_end() && !cursor.sees("(")) cursor.take();
  for (int depth = 0; !cursor.at_end();) {
    depth += cursor.sees("(") ? 1 : cursor.sees(")") ? -1 : 0;
    cursor.take();
    if (depth == 0) break;
  }
  return cursor.sees("as");
}

}  // namespace

std::optional<Macros::Header> Macros::take_header(loader::TokenCursor& cursor) {
  if (!cursor.sees("create temporary macro") || has_duckdbs_form(cursor)) return std::nullopt;
  cursor.expect("create temporary macro");
  Header header{loader::to_lower(cursor.take_name("a macro's name")), {}};
  cursor.expect("(");
  while (!cursor.accept(")")) {
    if (!header.parameters.empty()) cursor.expect(",");
    const std::string name = loader::to_lower(cursor.take_name("a parameter's name"));
    if (std::ranges::count(header.parameters, name, &Macro::Parameter::name) > 0)
      cursor.refuse("the macro has two parameters named " + name, 1);
    header.parameters.push_back({name, take_type(cursor)});
    if (cursor.accept("comment")) cursor.take_string("a comment");
  }
  if (cursor.at_end()) cursor.refuse("expected the macro's expression");
  return header;
}

loader::TokenCursor Macros::as_query(loader::TokenCursor cursor) {
  using Kind = loader::Token::Kind;
  std::vector<loader::Token> query{{Kind::Word, 0, "SELECT"},
                                   {Kind::Number, 0, "1"},
                                   {Kind::Word, 0, "WHERE"},
                                   {Kind::Symbol, 0, "("}};
  for (int depth = 0; !cursor.at_end(); query.push_back(cursor.take())) {
    depth += cursor.sees("(") ? 1 : cursor.sees(")") ? -1 : 0;
    if (depth < 0) cursor.refuse("this parenthesis was not opened");
  }
  query.push_back({Kind::Symbol, cursor.end.position, ")"});
  cursor.tokens = std::move(query);
  cursor.next = 0;
  return cursor;
}

duck::ExpressionPointer Macros::parse_body(const std::string& query) {
  duckdb::Parser parser;
  parser.ParseQuery(query);
  auto& statement = parser.statements[0]->Cast<duckdb::SelectStatement>();
  return std::move(statement.node->Cast<duckdb::SelectNode>().where_clause);
}

void Macros::create(Header header, duck::ExpressionPointer body, std::string definition) {
  Macro macro(header.name, std::move(header.parameters), std::move(body));
  macro.definition = std::move(definition);
  duckdb::ClientContext& context = *connection_.context;
  context.RunFunctionInTransaction([&] {
    const auto binder = duckdb::Binder::CreateBinder(context);
    duck::ExpressionPointer checked = macro.copy_body();
    macro.is_volatile =
        duckdb::ConstantBinder(*binder, context, "a macro").Bind(checked)->IsVolatile();
  });
  macros_.insert_or_assign(header.name, std::move(macro));
}

bool Macros::run_drop(std::string_view statement) {
  loader::TokenCursor cursor(statement);
  if (!cursor.accept("drop temporary macro")) return false;
  cursor.accept("if exists");
  const std::string name = loader::to_lower(cursor.take_name("a macro's name"));
  if (!cursor.at_end()) cursor.refuse("expected the end of the statement");
  if (!macros_.contains(name) && databases_.has_function(TEMP_CATALOG, DEFAULT_SCHEMA, name))
    databases_.query("DROP MACRO IF EXISTS " TEMP_CATALOG "." + quoted_name(name));
  drop(name);
  return true;
}

void Macros::drop(const std::string& name) {
  macros_.erase(name);
  if (const auto function = session_.find_function(name); function && !function->is_built_in)
    session_.execute(loader::DropFunction{name, true, true});
}

bool Macros::run(const loader::DropFunction& dropping, ResultSink&) {
  const std::string name = loader::to_lower(dropping.name);
  if (!macros_.contains(name)) return false;
  if (!dropping.is_temporary && !session_.find_function(name))
    throw loader::Error(name + " is a macro; use DROP TEMPORARY MACRO");
  if (dropping.is_temporary) drop(name);
  return dropping.is_temporary;
}

bool Macros::run(const loader::DescribeFunction& describe, ResultSink& sink) const {
  const auto macro = macros_.find(loader::to_lower(describe.name));
  if (macro == macros_.end()) return false;
  std::vector<std::string> lines{"There is no documentation for function '" + describe.name + "'"};
  if (describe.is_extended) {
    for (const std::string& line :
         duckdb::StringUtil::Split("Macro:" + macro->second.definition, '\n'))
      lines.push_back(line);
    lines.emplace_back("Function type:TEMPORARY");
  }
  sink.lines(lines);
  return true;
}

bool Macros::run(const loader::CreateFunction& create, ResultSink&) {
  const std::string name = loader::to_lower(create.name);
  if (!create.is_temporary || !macros_.contains(name)) return false;
  if (create.on_conflict == loader::OnConflict::Keep) return true;
  session_.execute(create);
  macros_.erase(name);
  return true;
}

}  // namespace udfkit::shell
