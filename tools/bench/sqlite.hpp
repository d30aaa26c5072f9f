#pragma once

#include <sqlite3.h>

#include "shell.hpp"

namespace udfkit::bench {

// A connection that has loaded the extension.
class Sqlite {
 public:
  explicit Sqlite(const std::filesystem::path& home) {
    sqlite3_open(":memory:", &database_);
    setenv("UDFKIT_HOME", home.c_str(), 1);
    sqlite3_enable_load_extension(database_, 1);
    sqlite3_load_extension(database_, UDFKIT_BINARY_DIR "/lib/udfkit_sqlite", nullptr, nullptr);
  }
  Sqlite(const Sqlite&) = delete;
  ~Sqlite() { sqlite3_close(database_); }

  sqlite3* handle() const { return database_; }

  // The first cell of the last row.
  std::string operator()(const std::string& sql) const {
    std::string answer;
    const auto keep = [](void* text, int, char** cells, char**) {
      *static_cast<std::string*>(text) = cells[0] != nullptr ? cells[0] : "";
      return 0;
    };
    if (sqlite3_exec(database_, sql.c_str(), keep, &answer, nullptr) != SQLITE_OK)
      throw loader::Error(sqlite3_errmsg(database_));
    return answer;
  }

 private:
  sqlite3* database_ = nullptr;
};

// add_by_hand and strip_by_hand, which do what test_add and strip do, on SQLite's own API.
void add_functions_by_hand(sqlite3* database);

}  // namespace udfkit::bench
