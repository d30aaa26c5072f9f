// What the functions that are settled at bind have in common.
#pragma once

#include <duckdb/common/exception/binder_exception.hpp>
#include <duckdb/function/scalar_function.hpp>
#include <optional>
#include <span>

#include "calls/call.hpp"
#include "shell/sql/typed/closure.hpp"

namespace udfkit::shell {

using BindInput = duckdb::FunctionBindExpressionInput;

// A function that never runs: `bind` gives the expression that takes the place of its call.
duckdb::ScalarFunction make_typed_function(const char* name, std::size_t arguments,
                                           Bound (*bind)(BindInput&));
// The same, where more arguments may follow.
duckdb::ScalarFunction make_variadic_function(const char* name, std::size_t arguments,
                                              Bound (*bind)(BindInput&));

// JSON is no text here, although DuckDB stores it so.
bool is_text(const duckdb::LogicalType& type);

Bound constant(duckdb::Value value);

// Nothing unless the expression is a constant that can be worked out.
std::optional<duckdb::Value> constant_value(duckdb::ClientContext& context,
                                            const duckdb::Expression& expression);

Bound make_operator(duckdb::ExpressionType type, const duckdb::LogicalType& result,
                    duck::Expressions operands);

Bound bind_duckdb_call(duckdb::ClientContext& context, const std::string& name,
                       duck::Expressions arguments);
Bound bind_hive_call(duckdb::ClientContext& context, const std::string& name,
                     duck::Expressions arguments);

// For a call that gives NULL for bad input. DuckDB moves no filter that may fail into a scan.
Bound never_failing(Bound call);

template <class... Arguments>
duck::Expressions list_of(Arguments... arguments) {
  duck::Expressions list;
  (list.push_back(std::move(arguments)), ...);
  return list;
}

// One of DuckDB's functions.
template <class... Arguments>
Bound call(duckdb::ClientContext& context, const std::string& name, Arguments... arguments) {
  return bind_duckdb_call(context, name, list_of(std::move(arguments)...));
}

// One of hive.so's.
template <class... Arguments>
Bound call_hive(duckdb::ClientContext& context, const std::string& name, Arguments... arguments) {
  return bind_hive_call(context, name, list_of(std::move(arguments)...));
}

}  // namespace udfkit::shell
