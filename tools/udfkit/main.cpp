#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <iostream>
#include <sstream>

#include "interactive.hpp"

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
  const loader::Host host(
      {.home = options.home, .auxpath = options.auxpath, .logger = make_logger(options)});
  duck::Engine engine(host, options.data_file);
  for (const auto& [key, value] : options.settings)
    engine.session().execute(loader::Set{key, value});

  Runner runner(engine, options.format, terminal);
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
  return run_shell(std::get<Options>(parsed)) ? ExitStatus::Success : ExitStatus::Failure;
} catch (const std::exception& error) {
  print_error(error.what());
  return ExitStatus::Failure;
}

}  // namespace
}  // namespace udfkit::tool

int main(int count, char** arguments) {
  return static_cast<int>(udfkit::tool::run(count, arguments));
}
