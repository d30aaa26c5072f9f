#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <iostream>
#include <sstream>

#include "crash_report.hpp"
#include "interactive.hpp"
#include "maintenance.hpp"
#include "transfer.hpp"

namespace udfkit::tool {
namespace {

std::shared_ptr<spdlog::logger> make_logger(const Options& options) {
  auto logger =
      std::make_shared<spdlog::logger>("udfkit", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern("%l: %v");
  logger->set_level(options.is_verbose ? spdlog::level::debug : spdlog::level::warn);
  return logger;
}

bool run_shell(const Options& options) {
  Terminal terminal;
  report_crashes();
  const std::filesystem::path programs = std::filesystem::canonical("/proc/self/exe").parent_path();
  const loader::Host host({.home = options.home,
                           .auxpath = options.auxpath,
                           .logger = make_logger(options),
                           .fetchers = make_fetchers(terminal),
                           .built_ins = {programs.parent_path() / "plugins/hive.so"},
                           .worker = programs / "udfkit-worker",
                           .fences_everything = options.is_fenced,
                           .on_plugin_code = note_running_function});
  duck::Engine engine(host, options.data_file);
  for (const auto& [key, value] : options.settings)
    engine.session().execute(loader::Set{key, value});

  Runner runner(engine, options.format, terminal);
  if (options.database && !runner.use_database(*options.database)) return false;
  for (const std::string& script : options.init_scripts) {
    if (!runner.run_file(script)) return false;
  }
  if (options.sql) return runner.run_script(*options.sql);
  if (options.script) return runner.run_file(*options.script);
  if (isatty(STDIN_FILENO) == 0) {
    std::ostringstream piped;
    piped << std::cin.rdbuf();
    return runner.run_script(piped.view());
  }
  run_interactively(runner, engine.session(), options);
  return true;
}

ExitStatus run(int count, char** arguments) try {
  const auto parsed = parse_options(count, arguments);
  if (const auto* status = std::get_if<ExitStatus>(&parsed)) return *status;
  const auto& options = std::get<Options>(parsed);
  if (options.command == Command::Shell)
    return run_shell(options) ? ExitStatus::Success : ExitStatus::Failure;
  if (!std::filesystem::exists(options.home))
    throw loader::Error("there is no home " + options.home.string());
  const loader::Host host({.home = options.home, .logger = make_logger(options)});
  options.command == Command::Restore ? restore_metastore(host) : collect_garbage(host);
  return ExitStatus::Success;
} catch (const std::exception& error) {
  print_error(error.what());
  return ExitStatus::Failure;
}

}  // namespace
}  // namespace udfkit::tool

int main(int count, char** arguments) {
  return static_cast<int>(udfkit::tool::run(count, arguments));
}
