// Calls a function class with plain C++ values, in a unit test and with no engine:
//
//   Function<Twice>().evaluate<double>(2.0)                 a std::optional<double>
//   Function<Twice>().evaluate_rows<double>(Column{1.0, 2.0}) a std::vector of those
//   Function<Words>().process<std::string, int>("a b")      a std::vector of std::tuple
//   Function<Product>().aggregate<double>(Column{2.0, 3.0}) a std::optional<double>
//
// A plain value is a constant, and a std::optional may be NULL. Nothing is converted, so give each
// argument the type that the function takes. A failure is a udfkit::Error.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>

#include "udfkit/test/bound.hpp"

// For tests that use no framework.
#define UDFKIT_EXPECT(...)                                                                         \
  ((__VA_ARGS__) ? void()                                                                          \
                 : (std::fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #__VA_ARGS__), \
                    std::exit(1)))

namespace udfkit::test {

// Ask for results in types that own their values: std::string, std::vector, std::map, and
// std::tuple for a struct.
template <class F>
struct Function {
  template <class Result>
  std::optional<Result> evaluate(const auto&... arguments) const {
    detail::Bound bound(settings, files, arguments...);
    bound.initialize<detail::FunctionClass<F>>(UDFKIT_KIND_SCALAR);
    return first_of<Result>(bound.evaluate());
  }

  // One object sees all the rows, in order. Give at least one argument as a Column.
  template <class Result>
  std::vector<std::optional<Result>> evaluate_rows(const auto&... arguments) const {
    detail::Bound bound(settings, files, arguments...);
    bound.initialize<detail::FunctionClass<F>>(UDFKIT_KIND_SCALAR);
    const detail::Input column = bound.evaluate();
    std::vector<std::optional<Result>> results;
    for (std::int64_t row = 0; row < column.array->length; ++row)
      results.push_back(result_at<Result>(column, row));
    return results;
  }

  template <class... Columns>
  std::vector<std::tuple<Columns...>> process(const auto&... arguments) const {
    detail::Bound bound(settings, files, arguments...);
    bound.initialize<detail::FunctionClass<F>>(UDFKIT_KIND_TABLE);
    std::vector<std::tuple<Columns...>> rows;
    bound.process([&](detail::Input columns, std::int64_t row) {
      rows.push_back(detail::Unpacked<std::tuple<Columns...>>::read(columns, row));
    });
    return rows;
  }

  template <class Result>
  std::optional<Result> aggregate(const auto&... arguments) const {
    detail::Bound bound(settings, files, arguments...);
    bound.initialize<detail::FunctionClass<F>>(UDFKIT_KIND_AGGREGATE);
    return first_of<Result>(bound.aggregate());
  }

  std::map<std::string, std::string> settings = {};
  std::map<std::string, std::string> files = {};  // Each data file's path, by its name.

 private:
  template <class Result>
  static std::optional<Result> first_of(detail::Input result) {
    if (result.array->length != 1) throw Error("evaluate takes one row; evaluate_rows takes more");
    return result_at<Result>(result, 0);
  }

  template <class Result>
  static std::optional<Result> result_at(detail::Input result, std::int64_t row) {
    if (result.is_null(row)) return std::nullopt;
    return detail::Unpacked<Result>::read(result, row);
  }
};

}  // namespace udfkit::test
