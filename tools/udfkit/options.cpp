#include "options.hpp"

#include <unistd.h>

#include <CLI/CLI.hpp>

#include "udfkit/loader/text.hpp"

namespace udfkit::tool {
namespace {

void add_settings_option(CLI::App& app, const std::string& flag, const std::string& prefix,
                         const std::string& help, Options& options) {
  const auto add = [&options, flag, prefix](const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      const std::size_t equals = pair.find('=');
      if (equals == 0 || equals == std::string::npos)
        throw CLI::ValidationError(flag, "expected NAME=VALUE, but got " + pair);
      options.settings.emplace_back(prefix + pair.substr(0, equals), pair.substr(equals + 1));
    }
  };
  app.add_option_function<std::vector<std::string>>(flag, add, help)
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

}  // namespace

std::variant<Options, ExitStatus> parse_options(int count, char** arguments) {
  const std::map<std::string, Format> formats{
      {"table", Format::Table}, {"tsv", Format::Tsv}, {"csv", Format::Csv}, {"json", Format::Json}};
  Options options;
  options.home = loader::default_home();
  std::string format = isatty(STDOUT_FILENO) != 0 ? "table" : "tsv";
  std::vector<std::string> auxpath;
  bool is_fenced = false;
  bool is_unfenced = false;

  CLI::App app("Runs SQL with functions from native plugins. Without -e or -f it starts a shell.",
               "udfkit");
  app.set_version_flag("--version", "udfkit " UDFKIT_VERSION);
  auto* sql = app.add_option("-e", options.sql, "Run these statements")->type_name("SQL");
  app.add_option("-f", options.script, "Run the statements of a file")
      ->type_name("FILE")
      ->excludes(sql);
  app.add_option("-i", options.init_scripts, "Run a file first; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
  add_settings_option(app, "--hivevar", "hivevar:", "Set ${NAME}; may be repeated", options);
  add_settings_option(app, "--hiveconf", "",
                      "Set what a function can read as a setting; may be repeated", options);
  app.add_option(
         "--auxpath", auxpath,
         "Plugins, or folders of them, whose functions need no CREATE; by default UDFKIT_AUXPATH")
      ->type_name("A[,B]")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option(
         "--home", options.home,
         "Where udfkit keeps its files; by default UDFKIT_HOME, or else ~/.local/share/udfkit")
      ->type_name("DIR");
  app.add_option("--data", options.data_file, "Keep tables in this DuckDB database, not in memory")
      ->type_name("FILE");
  app.add_option("--format", format, "By default table on a terminal, and tsv elsewhere")
      ->check(CLI::IsMember(formats))
      ->type_name("");
  auto* fenced = app.add_flag(
      "--fenced", is_fenced,
      "Run every function in a worker process, where a crash fails only its statement");
  app.add_flag("--unfenced", is_unfenced,
               "Run your plugins in the interactive shell's own process, as a script does")
      ->excludes(fenced);
  app.add_flag("-v,--verbose", options.is_verbose,
               "Log what is loaded, and all that functions log");
  app.add_option("--database", options.database, "Start in this database")->type_name("NAME");
  app.require_subcommand(0, 1);
  const auto add_command = [&](Command command, const std::string& name, const std::string& help) {
    return app.add_subcommand(name, help)->fallthrough()->callback([&options, command] {
      options.command = command;
    });
  };
  auto* create =
      add_command(Command::New, "new", "Write a plugin project with one function of each kind");
  create->add_option("DIR", options.path)->required();
  create->add_option("--lang", options.language, "By default c++")
      ->check(CLI::IsMember({"c++", "c"}));
  auto* inspect = add_command(Command::Inspect, "inspect",
                              "Show what a plugin holds and needs, without running it");
  inspect->add_option("PLUGIN", options.path)->required();
  inspect->add_flag("--json", options.wants_json);
  auto* check = add_command(Command::Check, "check",
                            "Try a plugin's functions on its examples and on generated inputs");
  check->footer(
      "-i FILE can ADD the FILEs that a function needs, and --hiveconf NAME=VALUE sets a limit.");
  check->add_option("PLUGIN", options.path)->required();
  check->add_option("--seed", options.seed, "Repeat an earlier run");
  add_command(Command::CollectGarbage, "gc",
              "Remove the stored files that no function and no running session uses");
  add_command(Command::Restore, "restore",
              "Put the last good state in place of a damaged metastore");
  try {
    app.parse(count, arguments);
    if (options.command != Command::Shell && (options.sql || options.script))
      throw CLI::ValidationError("-e and -f go with no other command");
  } catch (const CLI::ParseError& error) {
    const CLI::Error masked(error.get_name(), loader::mask_credentials(error.what()),
                            error.get_exit_code());
    return app.exit(masked) == 0 ? ExitStatus::Success : ExitStatus::WrongUsage;
  }
  options.format = formats.at(format);
  std::erase(auxpath, "");
  if (app.count("--auxpath") > 0)
    options.auxpath = loader::PathList(auxpath.begin(), auxpath.end());
  options.is_interactive = options.command == Command::Shell && !options.sql && !options.script &&
                           isatty(STDIN_FILENO) != 0;
  // A crash would cost the tables that the user has in memory. A script can simply be run again.
  if (options.is_interactive && !is_unfenced) options.fencing = Fencing::UsersPlugins;
  if (is_fenced) options.fencing = Fencing::Everything;
  return options;
}

}  // namespace udfkit::tool
