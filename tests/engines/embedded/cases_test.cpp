// The table of cases in the shell, the C API and SQLite. tests/engines/python has the other
// engines.
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/c_api.hpp"
#include "support/sqlite.hpp"
#include "support/tool.hpp"

namespace udfkit::suite {
namespace {

using Case = nlohmann::ordered_json;
using loader::Type;
using loader::TypeId;

std::string normal(const Case& each, const std::string& values) {
  return json_of(
      {*JsonColumn(each["type"], values).array, Type::parse(each["type"].get<std::string>())});
}

std::string text_of(const Case& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string hex_of(const Case& base64) {
  const JsonColumn column("binary", Case::array({base64}).dump());
  const Type binary(TypeId::Binary);
  std::string hex;
  for (const char byte : loader::ColumnView(*column.array, binary).bytes(0))
    hex += {"0123456789ABCDEF"[byte >> 4 & 15], "0123456789ABCDEF"[byte & 15]};
  return hex;
}

std::string shell_literal(const Type& type, const Case& value) {
  if (type.id() == TypeId::Null) return "NULL";
  if (value.is_boolean()) return value.dump();
  std::string text = value.is_null() ? "NULL" : "'" + text_of(value) + "'";
  if (!value.is_null() && type.id() == TypeId::Binary)
    return "duckdb.unhex('" + hex_of(value) + "')";
  if (!value.is_null() && type.is_nested()) {
    text.clear();
    std::size_t field = 0;
    for (const auto& part : value.items()) {
      text += text.empty() ? "" : ", ";
      if (value.is_object())
        text += shell_literal(type.id() == TypeId::Map ? type.children()[0] : Type(TypeId::String),
                              part.key()) +
                ", ";
      text += shell_literal(
          type.id() == TypeId::Struct ? type.children()[field++] : type.children().back(),
          part.value());
    }
    text = (value.is_array()           ? "array("
            : type.id() == TypeId::Map ? "map("
                                       : "named_struct(") +
           text + ")";
  }
  return "cast(" + text + " as " + type.spelling() + ")";
}

std::string sqlite_literal(const Type& type, const Case& value) {
  const std::string text = value.is_null()               ? "NULL"
                           : type.id() == TypeId::Binary ? "x'" + hex_of(value) + "'"
                           : value.is_number()           ? value.dump()
                                                         : "'" + text_of(value) + "'";
  const bool is_own = type.id() == TypeId::Int || type.id() == TypeId::Double || type.has_bytes();
  return is_own ? text : "udfkit_as(" + text + ", '" + type.spelling() + "')";
}

std::string query_for(const Case& each, const std::string& name, bool is_shell) {
  const auto literal = is_shell ? shell_literal : sqlite_literal;
  std::string call;
  std::vector<std::string> rows(each["arguments"][0].value("values", Case::array({0, 0})).size());
  for (std::size_t row = 0; row < rows.size(); ++row)
    rows[row] = "select " +
                (each.contains("groups") ? each["groups"][row].dump() : std::to_string(row)) +
                " as r";
  for (const auto& argument : each["arguments"].items()) {
    const Type type = Type::parse(argument.value()["type"].get<std::string>());
    const bool is_constant = argument.value().contains("constant");
    call += (call.empty() ? name + "(" : ", ") +
            (is_constant ? literal(type, argument.value()["constant"]) : "a" + argument.key());
    for (std::size_t row = 0; row < rows.size() && !is_constant; ++row)
      rows[row] +=
          ", " + literal(type, argument.value()["values"].at(row)) + " as a" + argument.key();
  }
  std::string from;
  for (const std::string& row : rows) from += (from.empty() ? " from (" : " union all ") + row;
  from += ") t";
  if (each["kind"] != "table")
    return "select " + call + ") as x" + from + (each["kind"] == "aggregate" ? " group by r" : "") +
           " order by r";
  return "select r as `row`, v.*" + from + (is_shell ? " lateral view " : ", ") + call +
         ") v order by 1, 2";
}

struct WithCases : WithTool {
  WithCases() {
    for (const auto& [prefix, fence] :
         {std::pair{"prefix=my_", "fence="}, {"prefix=fenced_", "fence=FENCED"}}) {
      REQUIRE(run(command({"--hivevar", prefix, "--hivevar", fence, "-f",
                           source_dir / "tests/engines/cases.sql"}),
                  {.folder = binary_dir})
                  .errors == "");
    }
  }

  // `answer` gives a JSON list.
  static void for_each_case(
      const std::function<std::string(const Case&, const std::string&)>& answer) {
    std::istringstream lines(read_file(source_dir / "tests/engines/cases.jsonl"));
    for (std::string line; std::getline(lines, line);) {
      const Case each = Case::parse(line);
      for (const std::string prefix : {"my_", "fenced_"}) {
        INFO(prefix, line);
        CHECK(normal(each, answer(each, prefix + each["function"].get<std::string>())) ==
              normal(each, each["answer"].dump()));
      }
    }
  }
};

void add_cell(loader::ColumnBuilder& column, sqlite3_stmt* statement, int index) {
  switch (sqlite3_column_type(statement, index)) {
    case SQLITE_NULL: return column.add_null();
    case SQLITE_INTEGER: return column.add_integer(sqlite3_column_int64(statement, index));
    case SQLITE_FLOAT: return column.add_real(sqlite3_column_double(statement, index));
    default:
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, index));
      column.add_text({bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement, index))});
  }
}

}  // namespace

#if UDFKIT_WITH_DUCKDB
TEST_CASE_FIXTURE(WithCases, "the cases in the shell") {
  for_each_case([&](const Case& each, const std::string& name) {
    std::istringstream lines(output_of({"--format", "json", "-e", query_for(each, name, true)}));
    std::string values;
    for (std::string line; std::getline(lines, line);) {
      if (line.ends_with(',')) line.pop_back();
      if (!line.starts_with('{')) continue;
      values += (values.empty() ? "" : ",") +
                (each["kind"] == "table" ? line : line.substr(5, line.size() - 6));
    }
    return "[" + values + "]";
  });
}
#endif

TEST_CASE_FIXTURE(WithCases, "the cases in SQLite") {
  const Sqlite sqlite(folder / "home");
  for_each_case([&](const Case& each, const std::string& name) {
    const Type type = Type::parse(each["type"].get<std::string>());
    const bool is_table = each["kind"] == "table";
    std::string values;
    for (const Prepared statement = sqlite.prepare(query_for(each, name, false));
         sqlite.step(statement);) {
      values += values.empty() ? "" : ",";
      for (std::size_t index = 0; index < (is_table ? type.children().size() : 1); ++index) {
        loader::ColumnBuilder cell(is_table ? type.children()[index] : type);
        add_cell(cell, statement.get(), static_cast<int>(index));
        if (is_table) values += (index == 0 ? "{\"" : ",\"") + type.field_names()[index] + "\":";
        loader::append_json(values, {cell.finish(), cell.type()}, 0);
      }
      values += is_table ? "}" : "";
    }
    return "[" + values + "]";
  });
}

TEST_CASE_FIXTURE(WithCases, "the cases in the C API") {
  const auto session = c_session(folder / "home");
  for_each_case([&](const Case& each, const std::string& name) {
    CCall call;
    for (const Case& argument : each["arguments"]) {
      const bool is_constant = argument.contains("constant");
      call.add(argument["type"],
               (is_constant ? Case::array({argument["constant"]}) : argument["values"]).dump(),
               is_constant);
    }
    call.bind(session.get(), name);
    const Type type = Type::parse(each["type"].get<std::string>());
    CHECK((each["kind"] == "table" ? call.type.children() == type.children() : call.type == type));
    if (each["kind"] == "scalar") return call.evaluate();
    if (each["kind"] == "table") {
      const auto instance = call.instance();
      Case rows = Case::array();
      for (std::int32_t has_more = 1; has_more != 0;) {
        Released<ArrowArray> part;
        ok(udfkit_process(instance.get(), call.arguments.data(), call.rows, 100, &part, &has_more));
        for (const Case& row : Case::parse(json_of({part, type}))) rows.push_back(row);
      }
      return rows.dump();
    }
    Released<ArrowArray> result;
    const std::vector<std::int32_t> groups = each["groups"];
    const std::int32_t all_groups[] = {0, 1, 2};
    const auto first = call.instance();
    const auto second = call.instance();
    Released<ArrowArray> partials;
    ok(udfkit_iterate(first.get(), call.arguments.data(), call.rows, groups.data()));
    ok(udfkit_terminate_partial(first.get(), 0, 3, &partials));
    ok(udfkit_merge(second.get(), &partials, all_groups));
    ok(udfkit_terminate(second.get(), 0, 3, &result));
    return json_of({result, type});
  });
}

}  // namespace udfkit::suite
