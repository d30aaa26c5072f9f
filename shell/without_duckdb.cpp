// The engine of a build without DuckDB: function statements work, and queries are refused.
#include "shell/engine.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::shell {

class Engine::Implementation {
 public:
  std::shared_ptr<loader::Session> session;
};

Engine::Engine(const loader::Host& host, const std::filesystem::path& data_file)
    : implementation_(new Implementation{host.start_session()}) {
  if (!data_file.empty())
    throw loader::Error("this udfkit was built without DuckDB, so it has no tables");
}

Engine::~Engine() = default;

void Engine::run(std::string_view statement, ResultSink& sink) {
  const auto parsed =
      loader::parse_statement(loader::substitute_variables(statement, session().settings()));
  if (!parsed)
    throw loader::Error(
        "this udfkit was built without DuckDB, so it runs only function statements");
  if (const auto lines = session().execute(*parsed); !lines.empty()) sink.lines(lines);
}

bool Engine::runs_queries() { return false; }

void Engine::cancel() {}

std::optional<double> Engine::progress() const { return std::nullopt; }

loader::Session& Engine::session() { return *implementation_->session; }

}  // namespace udfkit::shell
