// What every adapter does with a session.
#include "support/fail.hpp"
#include "udfkit/loader/host.hpp"
#include "udfkit/loader/text.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::loader {

std::string execute_script(Session& session, std::string_view script) {
  const std::string text = script_text(script);
  const Script parts = split_script(text);
  std::vector<std::string> lines;
  for (const std::string_view typed : parts.statements) {
    const auto statement = parse_statement(substitute_variables(typed, session.settings()));
    if (!statement) {
      fail("'{} ...' is no function statement; run it in the engine itself",
           mask_credentials(tokenize(typed).at(0).text));
    }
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
