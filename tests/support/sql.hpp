// The shell's engine in this process.
#pragma once

#include "shell/engine.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"
#include "udfkit/loader/format.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::suite {

// Writes rows as "a b; c d".
class Collector final : public shell::ResultSink {
 public:
  explicit Collector(const char* between_cells = " ", const char* between_rows = "; ")
      : between_cells_(between_cells), between_rows_(between_rows) {}

  void begin(std::span<const std::string> names, std::span<const loader::Type>) override {
    for (const std::string& name : names) header += (header.empty() ? "" : " | ") + name;
  }

  void rows(std::span<const loader::ColumnView> columns) override {
    for (std::int64_t row = 0; row < columns[0].size(); ++row) {
      for (const loader::ColumnView& column : columns) {
        text += &column != columns.data() ? between_cells_ : row_count++ > 0 ? between_rows_ : "";
        loader::append_value(text, column, row);
      }
    }
  }

  void end() override {}

  void lines(std::span<const std::string> all) override {
    for (const std::string& line : all) text += (row_count++ > 0 ? "; " : "") + line;
  }

  std::string header;
  std::string text;
  std::int64_t row_count = 0;

 private:
  const char* between_cells_;
  const char* between_rows_;
};

struct WithSql {
  // CTest runs the adapter's tests a second time with this variable.
  explicit WithSql(bool is_fenced = std::getenv("UDFKIT_TEST_FENCED") != nullptr)
      : host({.home = folder / "home",
              .auxpath = {plugin("tutorial"), plugin("kinds"), plugin("faulty"),
                          plugin("conditional"), plugin("crashing")},
              .built_ins = {plugin("hive")},
              .worker = binary_dir / "bin/udfkit-worker",
              .fences_everything = is_fenced}) {
    sql("set threads=4; set TimeZone=UTC");
  }

  Collector collect(const std::string& script) {
    Collector collector;
    for (const std::string_view statement : loader::split_script(script).statements)
      engine.run(statement, collector);
    return collector;
  }

  std::string sql(const std::string& script) { return collect(script).text; }

  // How many rows are in one query's result and not in the other's.
  std::string difference(const std::string& left, const std::string& right) {
    return sql("select count(*) from ((from (" + left + ") except all from (" + right +
               ")) union all (from (" + right + ") except all from (" + left + ")))");
  }

  TemporaryFolder folder;
  loader::Host host;
  shell::Engine engine{host};
};

}  // namespace udfkit::suite
