// A table function is a virtual table whose hidden columns are its arguments.
#include <utility>

#include "callbacks.hpp"
#include "connection.hpp"
#include "running.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/row_calls.hpp"

namespace udfkit::sqlite {
namespace {

constexpr int most_arguments = 32;
// SQLite holds each row against the arguments after these, as if they were filters, and computes
// them anew for that.
constexpr int trusted_arguments = 16;

class Cursor;

struct Table : sqlite3_vtab {
  Registration registration;
  std::vector<std::string> columns;
  Cursor* unstarted = nullptr;  // The cursor that was opened last, until it starts.
  int cursor_count = 0;
  std::vector<std::string> checked_statements = {};  // For as long as cursors succeed each other.
};

// SQLite asks before it has any arguments. If they decide the columns, there is just `value`.
std::vector<std::string> column_names_of(const loader::ClassInfo& info) {
  const std::vector<std::string> names = loader::fixed_column_names(info);
  return names.empty() ? std::vector<std::string>{"value"} : names;
}

class Cursor final : public sqlite3_vtab_cursor {
 public:
  // Beside another cursor it waits, since it may take over from that one. The first does not, so
  // that a function is refused even if no row comes.
  explicit Cursor(Table& own) : sqlite3_vtab_cursor{&own} {
    if (own.cursor_count == 0) look_up();
    ++own.cursor_count;
  }
  Cursor(const Cursor&) = delete;
  ~Cursor() { --table().cursor_count; }

  void start(int count, sqlite3_value** values) {
    if (!function_) look_up();
    row_id = 0;  // An outer join tells by it which rows have matched.
    const loader::Row arguments = read_row(count, values, arguments_);
    if (!function_->skips(arguments)) keep_compared_arguments(count, values);
    rows->start(arguments);
  }

  void give_column(sqlite3_context* context, std::size_t column) const {
    const std::size_t count = table().columns.size();
    if (column < count)
      return give_cell(context, count == 1 ? rows->as_one_cell() : rows->cell(column));
    if (column < count + trusted_arguments ||
        column - count - trusted_arguments >= compared_.size())
      return sqlite3_result_null(context);
    sqlite3_result_value(context, compared_[column - count - trusted_arguments].get());
  }

  // For each row of a correlated subquery SQLite opens a new cursor, and then closes the old one.
  // The function keeps its version and its state.
  void take_over_from(Cursor& old) {
    if (!old.rows) return;
    old.rows->leave_row();
    function_ = old.function_;
    std::swap(rows, old.rows);
    compared_ = std::move(old.compared_);  // So the statement is not checked again.
  }

  std::unique_ptr<loader::RowCursor> rows;  // Null while it waits.
  sqlite3_int64 row_id = 0;

 private:
  Table& table() const { return *static_cast<Table*>(pVtab); }

  void look_up() {
    const Registration& registration = table().registration;
    const auto function = registration.function_in(registration.version_for(pVtab));
    if (function->info().forwards_on_close)
      throw loader::Error(function->name() +
                          " gives rows when its input ends, which SQLite never tells it");
    if (column_names_of(function->info()) != table().columns)
      throw loader::Error(function->name() +
                          " now has other columns; run udfkit('reload functions'), and then the "
                          "statement again");
    if (function->info().is_stateful)
      require_one_cursor(registration.database(), function->name(), pVtab,
                         table().checked_statements);
    rows = std::make_unique<loader::RowCursor>(function);
    function_ = function;
  }

  void keep_compared_arguments(int count, sqlite3_value** values) {
    if (count > trusted_arguments && compared_.empty()) {
      require_no_call_from(table().registration.database(), function_->name(), pVtab,
                           static_cast<int>(table().columns.size()) + trusted_arguments);
    }
    compared_.clear();
    for (int index = trusted_arguments; index < count; ++index) {
      if (sqlite3_value_type(values[index]) == SQLITE_NULL) {
        throw loader::Error(
            "is NULL, for which SQLite drops all rows after 16 arguments; write it as "
            "udfkit_as(value, 'type')")
            .about_argument(static_cast<std::size_t>(index))
            .about(function_->name());
      }
      if (!compared_.emplace_back(sqlite3_value_dup(values[index]), sqlite3_value_free))
        throw std::bad_alloc();
    }
  }

  std::shared_ptr<loader::RowFunction> function_;
  std::vector<Cell> arguments_;
  std::vector<std::unique_ptr<sqlite3_value, void (*)(sqlite3_value*)>> compared_;
};

template <class Work>
int reporting_to(char*& message, Work work) try {
  work();
  return SQLITE_OK;
} catch (const std::exception& error) {
  sqlite3_free(message);
  message = sqlite3_mprintf("%s", error.what());
  return status_of(error);
}

int connect(sqlite3* database, void* data, int, const char* const*, sqlite3_vtab** made,
            char** message) {
  return reporting_to(*message, [&] {
    const Registration& registration = *static_cast<Registration*>(data);
    const std::vector<std::string> columns =
        column_names_of(registration.function_in(registration.latest_version())->info());
    std::string definition = "CREATE TABLE x(";
    for (const std::string& column : columns) definition += loader::in_quotes(column, '"') + ',';
    for (int argument = 1; argument <= most_arguments; ++argument)
      definition += "udfkit_argument_" + std::to_string(argument) + " HIDDEN,";
    definition.back() = ')';
    if (sqlite3_declare_vtab(database, definition.c_str()) != SQLITE_OK)
      throw loader::Error(sqlite3_errmsg(database));
    *made = new Table{{}, registration, columns};
  });
}

int plan(sqlite3_vtab* table, sqlite3_index_info* index) {
  const auto first_argument = static_cast<int>(static_cast<Table*>(table)->columns.size());
  std::uint64_t missing =
      first_argument < 63 - most_arguments ? index->colUsed >> first_argument : 0;
  for (int each = 0; each < index->nConstraint; ++each) {
    const auto& constraint = index->aConstraint[each];
    if (constraint.iColumn < first_argument || constraint.op != SQLITE_INDEX_CONSTRAINT_EQ)
      continue;
    if (constraint.usable == 0) return SQLITE_CONSTRAINT;
    index->aConstraintUsage[each] = {constraint.iColumn - first_argument + 1, 1};
    missing &= ~(std::uint64_t{1} << (constraint.iColumn - first_argument));
  }
  index->estimatedCost = 1;
  return missing == 0 ? SQLITE_OK : SQLITE_CONSTRAINT;
}

int open(sqlite3_vtab* base, sqlite3_vtab_cursor** made) {
  Table& table = *static_cast<Table*>(base);
  return reporting_to(base->zErrMsg, [&] { *made = table.unstarted = new Cursor(table); });
}

Cursor& cursor_of(sqlite3_vtab_cursor* base) { return *static_cast<Cursor*>(base); }

int close(sqlite3_vtab_cursor* base) {
  const std::unique_ptr<Cursor> cursor(&cursor_of(base));
  Table& table = *static_cast<Table*>(base->pVtab);
  Cursor* const successor = std::exchange(table.unstarted, nullptr);
  const bool is_succeeded = successor != nullptr && successor != cursor.get();
  if (!is_succeeded) table.checked_statements.clear();
  try {
    if (is_succeeded) successor->take_over_from(*cursor);
    if (cursor->rows) cursor->rows->close_without_rows();
  } catch (const std::exception& error) {
    sqlite3_log(SQLITE_WARNING, "%s", error.what());  // SQLite takes no failure from here.
  }
  return SQLITE_OK;
}

sqlite3_module make_module() {
  sqlite3_module module{};
  module.xConnect = connect;
  module.xBestIndex = plan;
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<Table*>(table);
    return SQLITE_OK;
  };
  module.xOpen = open;
  module.xClose = close;
  module.xFilter = [](sqlite3_vtab_cursor* base, int, const char*, int count,
                      sqlite3_value** values) {
    static_cast<Table*>(base->pVtab)->unstarted = nullptr;
    return reporting_to(base->pVtab->zErrMsg, [&] { cursor_of(base).start(count, values); });
  };
  module.xNext = [](sqlite3_vtab_cursor* base) {
    return reporting_to(base->pVtab->zErrMsg, [&] {
      ++cursor_of(base).row_id;
      cursor_of(base).rows->advance();
    });
  };
  module.xEof = [](sqlite3_vtab_cursor* base) { return cursor_of(base).rows->is_at_end() ? 1 : 0; };
  module.xColumn = [](sqlite3_vtab_cursor* base, sqlite3_context* context, int column) {
    return reporting_to(base->pVtab->zErrMsg, [&] {
      cursor_of(base).give_column(context, static_cast<std::size_t>(column));
    });
  };
  module.xRowid = [](sqlite3_vtab_cursor* base, sqlite3_int64* row_id) {
    *row_id = cursor_of(base).row_id;
    return SQLITE_OK;
  };
  return module;
}

}  // namespace

const sqlite3_module& table_module() {
  static const sqlite3_module module = make_module();
  return module;
}

}  // namespace udfkit::sqlite
