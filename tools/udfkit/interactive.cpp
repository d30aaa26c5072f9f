#include "interactive.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstdlib>
#include <set>

#include "catalog/host_options.hpp"
#include "line_editor.hpp"
#include "udfkit/loader/text.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::tool {
namespace {

// Not in udfkit's home, which a team may share.
std::filesystem::path history_file() {
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state == '/')
    return std::filesystem::path(state) / "udfkit/history";
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::filesystem::path(home) / ".local/state/udfkit/history" : "";
}

bool is_command(std::string_view text, std::string_view command) {
  text = loader::trim(text);
  if (text.ends_with(';')) text.remove_suffix(1);
  return loader::equals_ignoring_case(loader::trim(text), command);
}

// A word ends at a dot, so a permanent function is completed without its database.
std::vector<std::string> completions(const loader::Session& session) {
  std::set<std::string> words;
  for (const std::string& name : session.function_names())
    words.insert(name.substr(name.find('.') + 1));
  return {words.begin(), words.end()};
}

std::string_view fencing_notice(const loader::HostOptions& host) {
  if (host.fences_everything) return "All functions run fenced, so a crash fails one statement.";
  if (host.fences_users_plugins)
    return "Your plugins run fenced, so a crash fails one statement; --unfenced is faster.";
  return "Your plugins run unfenced, so a crash in one ends the shell.";
}

constexpr std::string_view shell_help =
    R"(CREATE [OR REPLACE] [TEMPORARY] PLUGIN name USING JAR path [, FILE path];
RELOAD PLUGIN name;    ROLLBACK PLUGIN name;    DROP PLUGIN name;
SHOW PLUGINS;    DESCRIBE PLUGIN name;
ADD JAR path;    LIST JARS;    DELETE JAR path;
CREATE [OR REPLACE] [TEMPORARY] FUNCTION name AS 'class' [USING JAR path, FILE path];
DROP [TEMPORARY] FUNCTION name;    RELOAD FUNCTION name;    ROLLBACK FUNCTION name;
CREATE DATABASE name;    SHOW DATABASES;    USE name;
SHOW FUNCTIONS [LIKE 'pattern'];    DESCRIBE FUNCTION [EXTENDED] name;
SELECT f(x) FROM 'file.csv' LATERAL VIEW g(y) v AS c;    SET key=value;
Tab completes a function name, Ctrl-R searches the history, and Ctrl-C cancels.
)";

}  // namespace

void run_interactively(Runner& runner, const loader::Session& session, const Options& options) {
  fmt::print("udfkit " UDFKIT_VERSION ". End a statement with ;  Type help or quit.\n{}\n{}\n",
             options.data_file.empty()
                 ? "Tables live in memory and are gone when you quit; --data FILE keeps them."
                 : "Tables live in " + options.data_file.string() + ".",
             fencing_notice(loader::with_environment(options.host)));
  std::signal(SIGINT, [](int) {});  // One that comes just after a statement must not end the shell.
  LineEditor editor(history_file(), [&] { return completions(session); });
  for (std::string text;;) {
    std::fflush(stdout);
    const LineEditor::Outcome outcome = editor.read(text.empty() ? "udfkit> " : "      > ", text);
    if (outcome != LineEditor::Outcome::Line) fmt::print("\n");
    if (outcome == LineEditor::Outcome::End || is_command(text, "quit") || is_command(text, "exit"))
      return;
    if (outcome == LineEditor::Outcome::Line && is_command(text, "help")) {
      fmt::print("{}", shell_help);
    } else if (const loader::Script script = loader::split_script(text);
               outcome == LineEditor::Outcome::Line && !script.statements.empty()) {
      if (!script.is_complete) continue;
      if (loader::mask_credentials(text) == text) editor.remember(std::string(loader::trim(text)));
      runner.run_script(text);
    }
    text.clear();
  }
}

}  // namespace udfkit::tool
