// A table function is a virtual table whose hidden columns are its arguments.
#include <algorithm>

#include "callbacks.hpp"
#include "connection.hpp"
#include "running.hpp"
#include "udfkit/loader/format.hpp"

namespace udfkit::sqlite {
namespace {

constexpr int most_arguments = 32;
constexpr std::int64_t wanted_rows = 1024;
// SQLite holds each row against the arguments after these, as if they were filters, and computes
// them anew for that.
constexpr int trusted_arguments = 16;

class Cursor;

struct Table : sqlite3_vtab {
  Trampoline trampoline;
  std::vector<std::string> columns;
  Cursor* unstarted = nullptr;  // The cursor that was opened last, until it starts.
  std::vector<std::string> checked_statements = {};  // For as long as cursors succeed each other.
};

bool has_fixed_columns(const loader::ClassInfo& info) {
  return !info.signatures.empty() &&
         std::ranges::all_of(info.signatures, [&](const loader::Signature& signature) {
           return signature.result.field_names() == info.signatures[0].result.field_names();
         });
}

class Cursor final : public sqlite3_vtab_cursor, Site {
 public:
  explicit Cursor(std::shared_ptr<Target> target)
      : sqlite3_vtab_cursor(),
        Site(std::move(target)),
        is_one_value_(!has_fixed_columns(target_->info())) {}

  void start(int count, sqlite3_value** values) {
    leave_row();
    row_id = 0;  // An outer join tells by it which rows have matched.
    read_row(count, values, arguments_);
    if (target_->skips(arguments_)) return;
    keep_compared_arguments(count, values);
    caller_ = caller_for(target_->types_for(arguments_), arguments_);
    caller_->add(arguments_);
    batch_ = caller_->take_batch();
    fetch();
  }

  void advance() {
    ++row_id;
    if (++row_ == rows_->row_count && rows_->has_more) fetch();
  }

  bool is_at_end() const { return rows_ == nullptr || row_ >= rows_->row_count; }

  void give_column(sqlite3_context* context, std::size_t column) const {
    const std::size_t count = is_one_value_ ? 1 : rows_->columns.size();
    if (const std::size_t compared = column - count - trusted_arguments;
        compared < compared_.size())
      return sqlite3_result_value(context, compared_[compared].get());
    if (column >= count) return sqlite3_result_null(context);
    if (!is_one_value_ || rows_->columns.size() == 1)
      return give_value(context, rows_->columns[column], row_);
    std::string json;
    for (std::size_t index = 0; index < rows_->columns.size(); ++index) {
      loader::append_json_string(json += index == 0 ? '{' : ',',
                                 caller_->call().function->result_type().field_names()[index]);
      loader::append_json(json += ':', rows_->columns[index], row_);
    }
    give_json(context, json + '}');
  }

  // For each row of a correlated subquery SQLite opens a new cursor, and then closes the old one.
  // The function keeps its version and its state.
  void take_over_from(Cursor& old) {
    old.leave_row();
    target_ = old.target_;
    callers_ = std::exchange(old.callers_, {});
    compared_ = std::move(old.compared_);  // So the statement is not checked again.
  }

  void close() {
    if (rows_ != nullptr && rows_->has_more) return;
    for (const auto& caller : callers_) caller->table->close(1);
  }

  sqlite3_int64 row_id = 0;

 private:
  // SQLite may leave an input row early.
  void leave_row() {
    while (rows_ != nullptr && rows_->has_more && target_->info().is_stateful) fetch();
    if (rows_ != nullptr && rows_->has_more) callers_.remove(caller_);
    rows_ = nullptr;
  }

  void keep_compared_arguments(int count, sqlite3_value** values) {
    if (count > trusted_arguments && compared_.empty()) {
      const Table& table = *static_cast<Table*>(pVtab);
      require_no_call_from(table.trampoline.connection().database(), target_->name(), pVtab,
                           static_cast<int>(table.columns.size()) + trusted_arguments);
    }
    compared_.clear();
    for (int index = trusted_arguments; index < count; ++index) {
      target_->blaming(static_cast<std::size_t>(index), [&] {
        if (sqlite3_value_type(values[index]) == SQLITE_NULL) {
          throw loader::Error(
              "is NULL, for which SQLite drops all rows after 16 arguments; write it as "
              "udfkit_as(value, 'type')");
        }
      });
      if (!compared_.emplace_back(sqlite3_value_dup(values[index]), sqlite3_value_free))
        throw std::bad_alloc();
    }
  }

  void fetch() {
    rows_ = nullptr;
    rows_ = &caller_->table->process(batch_, wanted_rows);
    row_ = 0;
  }

  const bool is_one_value_;
  Row arguments_;
  std::vector<std::unique_ptr<sqlite3_value, void (*)(sqlite3_value*)>> compared_;
  std::shared_ptr<Caller> caller_;
  loader::Batch batch_;
  const loader::TableRows* rows_ = nullptr;
  std::int64_t row_ = 0;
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
    Trampoline& trampoline = *static_cast<Trampoline*>(data);
    const std::vector<std::string> columns = column_names_of(trampoline.current_target()->info());
    std::string definition = "CREATE TABLE x(";
    for (const std::string& column : columns) {
      definition += '"';
      for (const char c : column) definition.append(c == '"' ? 2 : 1, c);
      definition += "\",";
    }
    for (int argument = 1; argument <= most_arguments; ++argument)
      definition += "udfkit_argument_" + std::to_string(argument) + " HIDDEN,";
    definition.back() = ')';
    if (sqlite3_declare_vtab(database, definition.c_str()) != SQLITE_OK)
      throw loader::Error(sqlite3_errmsg(database));
    *made = new Table{{}, trampoline, columns};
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
  return reporting_to(base->zErrMsg, [&] {
    Table& table = *static_cast<Table*>(base);
    const std::shared_ptr<Target> target = table.trampoline.current_target();
    if (target->info().forwards_on_close)
      throw loader::Error(target->name() +
                          " gives rows when its input ends, which SQLite never tells it");
    if (column_names_of(target->info()) != table.columns)
      throw loader::Error(target->name() +
                          " now has other columns; run udfkit('reload functions'), and prepare the "
                          "statement again");
    if (target->info().is_stateful)
      require_one_cursor(table.trampoline.connection().database(), target->name(), base,
                         table.checked_statements);
    *made = table.unstarted = new Cursor(target);
  });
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
    cursor->close();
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
    return reporting_to(base->pVtab->zErrMsg, [&] { cursor_of(base).advance(); });
  };
  module.xEof = [](sqlite3_vtab_cursor* base) { return cursor_of(base).is_at_end() ? 1 : 0; };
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

std::vector<std::string> column_names_of(const loader::ClassInfo& info) {
  return has_fixed_columns(info) ? info.signatures[0].result.field_names()
                                 : std::vector<std::string>{"value"};
}

}  // namespace udfkit::sqlite
