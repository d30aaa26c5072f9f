// Calling a bound function. An instance is used by one thread at a time, and keeps alive all that
// it needs, so it may outlive its session.
//
// A result has been checked, and is valid until the instance's next call and while the arguments
// are. After an Error a table, aggregate or stateful instance takes no more calls.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "udfkit/loader/column.hpp"

namespace udfkit::loader {

class Instance {
 public:
  virtual ~Instance() = default;

  // While the answer is held, the last result's own memory stays as it is, through later calls and
  // past the instance. Null if the result must be copied for that.
  virtual std::shared_ptr<const void> keep_result() const { return nullptr; }
};

class ScalarInstance : public Instance {
 public:
  // The results of the rows from first_row on. A very large result comes in parts: ask again from
  // where this one ends.
  virtual ColumnView evaluate(const Batch& batch, std::int64_t first_row) = 0;
};

struct TableRows {
  std::vector<ColumnView> columns;
  std::int64_t row_count = 0;
  // The row of the batch that each comes from, never descending. Empty after close.
  std::span<const std::int32_t> input_rows;
  bool has_more = false;
};

class TableInstance : public Instance {
 public:
  // Gives about `wanted_rows` rows, though one input row may yield many more. While the answer has
  // has_more, call again with the same batch, whose memory must stay in place.
  virtual const TableRows& process(const Batch& batch, std::int64_t wanted_rows) = 0;
  // Ends the input. Call it once, and again while the answer has has_more.
  virtual const TableRows& close(std::int64_t wanted_rows) = 0;
};

using States = std::span<void* const>;

// No state counts as larger, so that a sum of sizes cannot overflow, whatever a plugin says.
inline constexpr std::int64_t largest_state = std::int64_t{1} << 36;

// The caller owns the states' memory, may move it bytewise, and may use any instance of the same
// bind on it. StatePool does this for an engine that cannot promise to destroy every state.
class AggregateInstance : public Instance {
 public:
  virtual void create_states(States states) = 0;
  virtual void destroy_states(States states) noexcept = 0;
  // `states` has one entry a row, or one for all rows. The same holds for merge.
  virtual void iterate(const Batch& batch, States states) = 0;
  virtual void merge(Input partials, std::int64_t row_count, States states) = 0;
  virtual void combine(States sources, States targets) = 0;
  // These two may answer for only the first states, if the result is very large.
  virtual ColumnView terminate_partial(States states) = 0;
  virtual ColumnView terminate(States states) = 0;
  // About the bytes that each holds beyond its StateLayout, or 0 if the plugin does not say.
  virtual void measure_states(States states, std::span<std::int64_t> sizes) = 0;
};

}  // namespace udfkit::loader
