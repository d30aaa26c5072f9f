#include "checking.hpp"

#include <fmt/format.h>

#include <random>

#include "catalog/tool_access.hpp"
#include "check/check.hpp"
#include "runner.hpp"
#include "scratch_folder.hpp"
#include "udfkit/loader/format.hpp"

namespace udfkit::tool {
namespace {

struct PrintedRows final : shell::ResultSink {
  void begin(std::span<const std::string>, std::span<const loader::Type>) override {}
  void end() override {}
  void lines(std::span<const std::string>) override {}
  void rows(std::span<const loader::ColumnView> columns) override {
    for (std::int64_t row = 0; row < columns[0].size(); ++row) {
      for (const loader::ColumnView& column : columns) {
        text += &column != columns.data() ? "\t" : std::exchange(has_rows, true) ? "\n" : "";
        loader::append_value(text, column, row);
      }
    }
  }

  std::string text;
  bool has_rows = false;
};

}  // namespace

bool run_check(const Options& options, loader::HostOptions host_options,
               const std::filesystem::path& installation, Terminal& terminal) {
  // Each build that is checked would otherwise stay in the user's own home.
  const ScratchFolder home;
  check::CallRecorder recorder;
  host_options.home = home.path();
  host_options.fences_everything = true;
  const auto stress_workers =
      loader::make_workers(installation / "lib/udfkit/udfkit-check-worker", host_options.logger);
  const loader::Host host(std::move(host_options));
  hooks_of(host).on_bind = [&](const std::string& name,
                               std::span<const loader::Argument> arguments) {
    recorder.record(name, arguments);
  };
  shell::Engine engine(host);
  engine.session().execute(loader::Set{"udfkit.fence.timeout", "5"});
  engine.session().execute(loader::Set{"udfkit.fence.memory", "128"});
  if (!Runner(engine, options.format, terminal).prepare(options)) return false;

  check::RunQuery run_query = [&](const std::string& query) {
    PrintedRows printed;
    engine.run(query, printed);
    return printed.text;
  };
  if (!shell::Engine::runs_queries()) {
    fmt::print("This udfkit was built without DuckDB, so it skips the examples.\n");
    run_query = nullptr;
  }
  return check::check_plugin(options.path, options.libraries,
                             options.seed.value_or(std::random_device()() % 1'000'000),
                             engine.session(), stress_workers, recorder, run_query);
}

}  // namespace udfkit::tool
