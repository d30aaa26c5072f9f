// A connection of SQLite that has loaded the extension.
#pragma once

#include <sqlite3.h>

#include <memory>

#include "support/files.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::suite {

using Prepared = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

class Sqlite {
 public:
  // `before` runs before the extension is loaded.
  explicit Sqlite(const std::string& home,
                  const std::string& file = ":memory:", const std::string& before = "") {
    setenv("UDFKIT_HOME", home.c_str(), 1);
    sqlite3_open_v2(file.c_str(), &database_,
                    SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI, nullptr);
    (*this)(before);
    sqlite3_enable_load_extension(database_, 1);
    char* message = nullptr;
    sqlite3_load_extension(database_, (binary_dir / "lib/udfkit_sqlite").c_str(), nullptr,
                           &message);
    if (message == nullptr) return;
    const std::string cause = message;
    sqlite3_free(message);
    sqlite3_close(database_);
    throw loader::Error(cause);
  }
  Sqlite(const Sqlite&) = delete;
  ~Sqlite() { sqlite3_close(database_); }

  sqlite3* handle() const { return database_; }

  Prepared prepare(const std::string& sql) const {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(database_, sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) fail();
    return {statement, sqlite3_finalize};
  }

  bool step(const Prepared& statement) const {
    const int status = sqlite3_step(statement.get());
    if (status != SQLITE_ROW && status != SQLITE_DONE) fail();
    return status == SQLITE_ROW;
  }

  // Writes rows as "a b; c d".
  std::string operator()(const std::string& script) const {
    std::string text;
    const auto add_row = [](void* data, int count, char** cells, char**) {
      std::string& out = *static_cast<std::string*>(data);
      for (int index = 0; index < count; ++index)
        out +=
            (index > 0 ? " " : "; ") + std::string(cells[index] != nullptr ? cells[index] : "NULL");
      return 0;
    };
    if (sqlite3_exec(database_, script.c_str(), add_row, &text, nullptr) != SQLITE_OK) fail();
    return text.empty() ? text : text.substr(2);
  }

  std::string statement(const std::string& text) const {
    const std::unique_ptr<char, decltype(&sqlite3_free)> sql(
        sqlite3_mprintf("select udfkit(%Q)", text.c_str()), sqlite3_free);
    return (*this)(sql.get());
  }

 private:
  [[noreturn]] void fail() const { throw loader::Error(sqlite3_errmsg(database_)); }

  sqlite3* database_ = nullptr;
};

}  // namespace udfkit::suite
