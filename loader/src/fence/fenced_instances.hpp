#pragma once

#include "call/result.hpp"
#include "fence/fenced_function.hpp"

namespace udfkit::loader {

// What the host holds in place of an aggregate's state.
struct StateHandle {
  std::uint32_t place = 0;  // Of its remote bind; 0 while it is empty and in no worker.
  std::uint32_t slot = 0;
};

// Copies a column of from 1 to `asked_rows` rows out of a reply, and checks the copy.
ColumnView read_rows(WireReader& reply, Result& result, const Type& type, std::int64_t asked_rows,
                     const SliceSources& sources = {});

// An Error's row counts from `first_row` of the engine's batch.
[[noreturn]] void rethrow_from_row(const Error& error, std::int64_t first_row);

std::unique_ptr<ScalarInstance> make_fenced_scalar(std::shared_ptr<const FencedFunction> function);
std::unique_ptr<TableInstance> make_fenced_table(std::shared_ptr<const FencedFunction> function);
std::unique_ptr<AggregateInstance> make_fenced_aggregate(
    std::shared_ptr<const FencedFunction> function);

}  // namespace udfkit::loader
