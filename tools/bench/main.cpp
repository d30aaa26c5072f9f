#include <CLI/CLI.hpp>
#include <fstream>

#include "shell.hpp"

int main(int count, char** arguments) try {
  using namespace udfkit::bench;
  Report report;
  std::string json_path;
  CLI::App app("Times plugin functions beside native ones.");
  app.add_option("--rows", report.rows)->capture_default_str()->check(CLI::PositiveNumber);
  app.add_option("--rounds", report.rounds)->capture_default_str()->check(CLI::PositiveNumber);
  app.add_option("--only", report.only, "Run the work whose name starts with one of these");
  app.add_flag("!--no-variants", report.has_variants, "Only one thread, ASCII and no NULLs");
  app.add_option("--json", json_path, "Also write the figures to this file");
  CLI11_PARSE(app, count, arguments);

  std::filesystem::remove_all(scratch);
  std::filesystem::create_directories(scratch);
  report.json = {{"rows", report.rows}, {"rounds", report.rounds}};
  // Scaling comes first, while the process has no other memory to count.
  for (const auto& [name, time] : {std::pair{"scaling", &time_scaling},
                                   {"loading", time_loading},
                                   {"metastore", time_metastore},
                                   {"installing", time_installing},
                                   {"data file", time_data_file},
                                   {"compile", time_compiling},
                                   {"C API", time_c_api},
                                   {"shell", time_shell},
                                   {"files", time_files},
                                   {"extension", time_extension},
                                   {"SQLite", time_sqlite},
                                   {"hive", time_hive_functions}}) {
    if (report.wants_some(name)) time(report);
  }
  time_queries(report);
  if (!json_path.empty()) std::ofstream(json_path) << report.json.dump(1) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
