// An embedded DuckDB that speaks the shell's SQL and calls one session's functions.
// One thread runs statements; cancel and progress are safe on any thread.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "udfkit/loader/host.hpp"

namespace duckdb {
class Connection;
}

namespace udfkit::shell {

// Gets a result as it streams out. A statement without one calls nothing.
class ResultSink {
 public:
  virtual ~ResultSink() = default;

  virtual void begin(std::span<const std::string> names, std::span<const loader::Type> types) = 0;
  // Never empty, and valid only during the call.
  virtual void rows(std::span<const loader::ColumnView> columns) = 0;
  virtual void end() = 0;
  // In place of the three above, for an answer that is prose, such as a plan.
  virtual void lines(std::span<const std::string> lines) = 0;
};

class Engine {
 public:
  // Without a file, tables live in memory.
  explicit Engine(const loader::Host& host, const std::filesystem::path& data_file = {});
  ~Engine();

  // False in a build without DuckDB.
  static bool runs_queries();

  // Runs one statement of either kind. After a loader::Error the session goes on.
  void run(std::string_view statement, ResultSink& sink);

  // Fails the running statement with UDFKIT_CANCELLED. Safe in a signal handler.
  void cancel();
  // Of the running query, from 0 to 1, where DuckDB can tell.
  std::optional<double> progress() const;

  loader::Session& session();
  duckdb::Connection& connection();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace udfkit::shell
