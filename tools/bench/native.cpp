#include "native.hpp"

#include <duckdb/common/vector_operations/binary_executor.hpp>
#include <duckdb/common/vector_operations/unary_executor.hpp>
#include <duckdb/function/aggregate_function.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/connection.hpp>
#include <duckdb/main/extension/extension_loader.hpp>

#include "tutorial/strip.hpp"

namespace udfkit::bench {
namespace {

using duckdb::DataChunk;
using duckdb::ExpressionState;
using duckdb::LogicalType;
using duckdb::string_t;
using duckdb::Vector;

[[noreturn, gnu::noinline]] void refuse_overflow() {
  throw duckdb::OutOfRangeException("the sum overflows int");
}

void add(DataChunk& arguments, ExpressionState&, Vector& result) {
  duckdb::BinaryExecutor::Execute<int, int, int>(arguments.data[0], arguments.data[1], result,
                                                 arguments.size(), [](int left, int right) {
                                                   int sum = 0;
                                                   if (__builtin_add_overflow(left, right, &sum))
                                                     refuse_overflow();
                                                   return sum;
                                                 });
}

template <bool Copies>
[[gnu::flatten]] void strip(DataChunk& arguments, ExpressionState&, Vector& result) {
  if (!Copies) duckdb::StringVector::AddHeapReference(result, arguments.data[0]);
  duckdb::UnaryExecutor::Execute<
      string_t, string_t>(arguments.data[0], result, arguments.size(), [&](const string_t& text) {
    const std::string_view stripped = tutorial::strip_whitespace({text.GetData(), text.GetSize()});
    if (Copies) return duckdb::StringVector::AddString(result, stripped.data(), stripped.size());
    return string_t(stripped.data(), static_cast<std::uint32_t>(stripped.size()));
  });
}

struct Mean {
  struct State {
    double sum;
    std::int64_t count;
  };

  static bool IgnoreNull() { return true; }

  static void Initialize(State& state) { state = {}; }

  template <class Input, class, class>
  static void Operation(State& state, const Input& value, duckdb::AggregateUnaryInput&) {
    state.sum += value;
    ++state.count;
  }

  template <class Input, class, class>
  static void ConstantOperation(State& state, const Input& value, duckdb::AggregateUnaryInput&,
                                duckdb::idx_t count) {
    state.sum += value * static_cast<double>(count);
    state.count += static_cast<std::int64_t>(count);
  }

  template <class, class>
  static void Combine(const State& source, State& target, duckdb::AggregateInputData&) {
    target.sum += source.sum;
    target.count += source.count;
  }

  template <class Result, class>
  static void Finalize(State& state, Result& result, duckdb::AggregateFinalizeData& finalize) {
    if (state.count == 0) return finalize.ReturnNull();
    result = state.sum / static_cast<double>(state.count);
  }
};

}  // namespace

void add_native_functions(duck::Engine& engine) {
  duckdb::ExtensionLoader functions(*engine.connection().context->db, "native");
  const auto add_scalar = [&](const char* name, const duckdb::vector<LogicalType>& parameters,
                              const duckdb::scalar_function_t& code) {
    duckdb::ScalarFunction function(name, parameters, parameters[0], code);
    function.errors = duckdb::FunctionErrors::CAN_THROW_RUNTIME_ERROR;
    functions.RegisterFunction(function);
  };
  add_scalar("native_add", {LogicalType::INTEGER, LogicalType::INTEGER}, add);
  add_scalar("native_strip_copy", {LogicalType::VARCHAR}, strip<true>);
  add_scalar("native_strip_slice", {LogicalType::VARCHAR}, strip<false>);
  auto mean = duckdb::AggregateFunction::UnaryAggregate<Mean::State, double, double, Mean>(
      LogicalType::DOUBLE, LogicalType::DOUBLE);
  mean.name = "native_mean";
  functions.RegisterFunction(mean);
}

}  // namespace udfkit::bench
