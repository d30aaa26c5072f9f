#include "support/sqlite.hpp"

#include "conformance/drivers/canceller.hpp"
#include "conformance/drivers/cells.hpp"
#include "conformance/drivers/sql.hpp"

namespace udfkit::suite {
namespace {

std::string plain_literal(const loader::Cell& cell) {
  switch (cell.kind) {
    case loader::Cell::Kind::Null: return "NULL";
    case loader::Cell::Kind::Integer: return std::to_string(cell.bits);
    case loader::Cell::Kind::Real: return fmt::format("{:#}", cell.real());
    case loader::Cell::Kind::Blob: return "x'" + hex_of(cell.bytes) + "'";
    default: return "cast(x'" + hex_of(cell.bytes) + "' as text)";
  }
}

std::string sqlite_literal(const loader::Type& type, const Query& value) {
  std::deque<std::string> texts;
  const std::string plain = plain_literal(cell_of(type, value, texts));
  return is_natural(type) ? plain : "udfkit_as(" + plain + ", '" + type.spelling() + "')";
}

loader::Cell cell_at(sqlite3_stmt* statement, int index) {
  switch (sqlite3_column_type(statement, index)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER:
      return {loader::Cell::Kind::Integer, sqlite3_column_int64(statement, index)};
    case SQLITE_FLOAT: return loader::Cell::of_real(sqlite3_column_double(statement, index));
    default: break;
  }
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, index));
  return {loader::Cell::Kind::Text,
          0,
          {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement, index))}};
}

class SqliteDriver final : public Driver {
 public:
  explicit SqliteDriver(const std::string& home) : sqlite_(home) {}

  void execute(const std::string& statement) override { sqlite_.statement(statement); }

  std::vector<std::string> run(const Query& query) override {
    SqlQuery sql(query, sqlite_literal, ", ");
    for (std::string& column : sql.columns)
      column.erase(column.find(' '));  // A type would convert the values.
    sqlite_(
        fmt::format("drop table if exists t; create table t({})", fmt::join(sql.columns, ", ")));
    for (const std::string& row : sql.rows) sqlite_("insert into t values (" + row + ")");
    std::deque<CellAnswer> results(query["calls"].begin(), query["calls"].end());
    const std::jthread canceller = cancelling(query, [&] { sqlite3_interrupt(sqlite_.handle()); });
    for (const Prepared statement = sqlite_.prepare(sql.select); sqlite_.step(statement);) {
      std::vector<loader::Cell> cells;
      for (int index = 0; index < sqlite3_column_count(statement.get()); ++index)
        cells.push_back(cell_at(statement.get(), index));
      if (query["kind"] == "table") results[0].add_table_row(cells);
      for (std::size_t index = 0; index < cells.size() && query["kind"] != "table"; ++index)
        results[index].add(cells[index]);
    }
    std::vector<std::string> answers;
    for (CellAnswer& result : results) answers.push_back(result.json());
    return answers;
  }

 private:
  const Sqlite sqlite_;
};

}  // namespace

std::unique_ptr<Driver> make_sqlite_driver(const std::string& home) {
  return std::make_unique<SqliteDriver>(home);
}

}  // namespace udfkit::suite
