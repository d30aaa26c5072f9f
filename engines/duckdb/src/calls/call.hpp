// What the three kinds share: binding a call, and passing its vectors.
#pragma once

#include <duckdb/common/exception.hpp>
#include <duckdb/function/function.hpp>
#include <duckdb/planner/expression.hpp>
#include <memory>
#include <span>
#include <vector>

#include "udfkit/loader/error.hpp"
#include "udfkit/loader/function.hpp"
#include "vectors/vector_reader.hpp"

namespace udfkit::duck {

using Expressions = duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>;

struct BoundCall {
  std::string name;
  std::shared_ptr<const loader::BoundFunction> function;
  std::vector<std::optional<loader::Type>> column_types;  // Nothing for a constant.
  bool is_distinct = false;
  std::shared_ptr<const loader::Function> found = nullptr;

  const loader::ClassInfo& info() const { return function->info(); }
  bool is_repeatable() const { return info().is_repeatable(); }
  // Whether equal arguments give both the same results.
  bool is_like(const BoundCall& other) const {
    return function == other.function ||
           (is_repeatable() && found->is_same_as(*other.found) && is_distinct == other.is_distinct);
  }
};

// Removes a dispatcher's first argument and returns it, unless it is registered under the real
// name.
std::string take_function_name(const duckdb::Function& function, Expressions& arguments);

// Casts the arguments to types of the ABI and folds the constants among them.
BoundCall bind_call(duckdb::ClientContext& context, const std::string& name,
                    loader::FunctionKind kind, Expressions& arguments, bool is_distinct = false);

// For a call that is right only once plan/ has seen it.
void require_optimizer(duckdb::ClientContext& context, const std::string& name);

// Gives a dispatcher the name and the types of the call that it stands for.
void adopt_call(const BoundCall& call, const Expressions& arguments,
                duckdb::BaseScalarFunction& dispatcher);

// A call that never runs. It carries its arguments through the optimizer in an UNNEST, which plan/
// then replaces.
duckdb::unique_ptr<duckdb::Expression> make_marker(
    const std::string& name, const duckdb::LogicalType& type, Expressions arguments,
    duckdb::unique_ptr<duckdb::FunctionData> data = nullptr);

// A plan that is copied through its serialised form would lose its bind. DuckDB then makes no copy.
template <class Function>
void forbid_serialization(Function& function) {
  function.serialize = [](duckdb::Serializer&, const duckdb::optional_ptr<duckdb::FunctionData>,
                          const Function&) {
    throw duckdb::NotImplementedException(
        "a plan that calls a udfkit function cannot be serialised");
  };
  function.deserialize = [](duckdb::Deserializer&,
                            Function&) -> duckdb::unique_ptr<duckdb::FunctionData> {
    throw duckdb::NotImplementedException(
        "a plan that calls a udfkit function cannot be serialised");
  };
}

// Turns the loader's Error into one that DuckDB knows to be no fault of its own.
template <class Work>
decltype(auto) translating_errors(const BoundCall& call, Work work) {
  try {
    return work();
  } catch (const loader::Error& error) {
    if (error.status() == UDFKIT_CANCELLED) throw duckdb::InterruptException();
    const std::string& prefix = call.function->call_text();
    const std::string message = error.what();
    throw duckdb::InvalidInputException(message.starts_with(prefix) ? message
                                                                    : prefix + ": " + message);
  }
}

// Used by one thread at a time.
class BatchReader {
 public:
  explicit BatchReader(const BoundCall& call);

  // Valid until the next call, and while the vectors are.
  loader::Batch read(std::span<duckdb::Vector> vectors, idx_t count);

 private:
  std::vector<std::unique_ptr<VectorReader>> readers_;
  std::vector<loader::Input> inputs_;
};

}  // namespace udfkit::duck
