// What every adapter does with a session.
#include "support/fail.hpp"
#include "udfkit/loader/host.hpp"
#include "udfkit/loader/text.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::loader {

namespace {

template <class... Kinds>
bool is_one_of(const Statement& statement) {
  return (std::holds_alternative<Kinds>(statement) || ...);
}

}  // namespace

void refuse_in_transaction(const Statement& statement) {
  if (is_one_of<ListResources, ListChangedFunctions, ShowFunctions, DescribeFunction, ShowPlugins,
                DescribePlugin, ShowDatabases, UseDatabase, Set>(statement))
    return;
  fail(
      "a statement that changes functions, plugins, their files or databases cannot run inside a "
      "transaction, since ROLLBACK would not undo it; end the transaction first");
}

std::string execute_script(Session& session, std::string_view script, bool is_in_transaction) {
  const std::string text = script_text(script);
  const Script parts = split_script(text);
  std::vector<std::string> lines;
  for (const std::string_view typed : parts.statements) {
    const auto statement = parse_statement(substitute_variables(typed, session.settings()));
    if (!statement) {
      fail("'{} ...' is no function statement; run it in the engine itself",
           mask_credentials(tokenize(typed).at(0).text));
    }
    if (is_in_transaction) refuse_in_transaction(*statement);
    for (std::string& line : session.execute(*statement)) lines.push_back(std::move(line));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

Function require_function(const Session& session, std::string_view name,
                          std::optional<FunctionKind> kind) {
  std::optional<Function> function = session.find_function(name);
  if (!function) throw Error(session.explain_unknown(name));
  if (kind && function->info->kind != *kind) {
    fail("{} is used as a function of the kind {}, but its kind is {}", name, name_of(*kind),
         name_of(function->info->kind));
  }
  return std::move(*function);
}

}  // namespace udfkit::loader
