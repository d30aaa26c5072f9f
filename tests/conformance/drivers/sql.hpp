// A query as SQL over the table t. It has the row's number in r, its group or its guard in g, and
// then a column for each argument that is no constant.
#pragma once

#include <fmt/format.h>

#include "conformance/suite.hpp"

namespace udfkit::suite {

struct SqlQuery {
  using Literal = std::function<std::string(const loader::Type& type, const Query& value)>;

  // `lateral` joins a table function's call to t.
  SqlQuery(const Query& query, const Literal& literal, const std::string& lateral) {
    const Query numbers = query.value("groups", query.value("guard", Query::array()));
    for (std::size_t row = 0; row < query["row_count"]; ++row)
      rows.push_back(fmt::format("{}, {}", row, numbers.empty() ? 0 : numbers[row].get<int>()));
    std::vector<std::string> calls;
    for (const Query& call : query["calls"])
      calls.push_back(in_its_place(query, add_call(call, literal)));
    if (query["kind"] == "table") {
      select = "select r, v.* from " + source_ + lateral + calls[0] + " v";
      return;
    }
    select = fmt::format("select {} from {}", fmt::join(calls, ", "), source_);
    if (query.contains("groups")) select += " group by g order by g";
    if (query["kind"] == "scalar" || query.contains("frame")) select += " order by r";
  }

  std::vector<std::string> columns = {"r int", "g int"};
  std::vector<std::string> rows;  // Each has its values, with commas.
  std::string select;

 private:
  std::string add_call(const Query& call, const Literal& literal) {
    std::vector<std::string> arguments;
    for (const Query& argument : call["arguments"]) {
      const loader::Type type = type_of(argument);
      if (argument.contains("constant")) {
        arguments.push_back(literal(type, argument["constant"]));
        continue;
      }
      if (type.id() == loader::TypeId::Null) {  // No stored table has such a column.
        source_ = "(select *, NULL as untyped from t) t";
        arguments.emplace_back("untyped");
        continue;
      }
      arguments.push_back(fmt::format("a{}", columns.size()));
      columns.push_back(arguments.back() + " " + type.spelling());
      for (std::size_t row = 0; row < rows.size(); ++row)
        rows[row] += ", " + literal(type, argument["values"][row]);
    }
    return fmt::format("{}({})", call["function"].get<std::string>(), fmt::join(arguments, ", "));
  }

  static std::string in_its_place(const Query& query, const std::string& call) {
    if (query.contains("guard")) return "case when g = 1 then " + call + " end";
    if (!query.contains("frame")) return call;
    return fmt::format("{} over (order by r rows {} preceding)", call,
                       query["frame"].get<int>() - 1);
  }

  std::string source_ = "t";
};

inline std::string hex_of(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += fmt::format("{:02X}", static_cast<unsigned char>(byte));
  return hex;
}

}  // namespace udfkit::suite
