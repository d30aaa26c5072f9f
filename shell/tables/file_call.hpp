// What csv_file and json_file share: their files, their options, and how they ask for one.
#pragma once

#include <duckdb/function/table_function.hpp>
#include <optional>
#include <string>
#include <vector>

#include "udfkit/loader/error.hpp"

namespace udfkit::shell {

// Why a column cannot be read without a word from the user.
struct Doubt {
  std::string cause;
  std::vector<std::string> options;  // Each of these settles it.
};

class FileCall {
 public:
  FileCall(duckdb::ClientContext& client, const duckdb::TableFunctionBindInput& input);

  // The function takes a path, `text`, `names_used` and whatever the caller adds.
  static duckdb::TableFunction declare(const char* name,
                                       duckdb::table_function_bind_replace_t bind);

  template <class T>
  std::optional<T> option(const std::string& name) const {
    const auto found = options_.find(name);
    if (found == options_.end() || found->second.IsNull()) return std::nullopt;
    return found->second.GetValue<T>();
  }
  std::vector<std::string> list_option(const std::string& name) const;
  // Such a view was made before odd cells, other spellings of dates and `|` had a meaning, and
  // keeps them as text.
  bool is_in_older_view() const { return !option<duckdb::Value>("names_used"); }
  // Whether the option lists the column.
  bool lists(const std::string& name, const std::string& column) const;
  void require_columns(const std::string& name, const std::vector<std::string>& columns) const;

  [[noreturn]] void refuse(const Doubt& doubt) const;
  // SQL for the column that fails once it is read, so that a query that leaves it out still runs.
  std::string refuse_when_read(const std::string& column, Doubt doubt) const;

  duckdb::ClientContext& context;
  const std::string pattern;
  std::vector<std::string> paths;

 private:
  std::string message_for(const Doubt& doubt) const;

  const std::string function_;
  const duckdb::named_parameter_map_t& options_;
};

}  // namespace udfkit::shell
