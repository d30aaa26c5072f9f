#include "udfkit/loader/groups.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "data/batch_slicer.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/buffer.hpp"

namespace udfkit::loader {

Groups::Groups(const BoundFunction& function)
    : layout_(function.state_layout()), instance_(function.make_aggregate()) {}

Groups::~Groups() { instance_->destroy_states(states_); }

void Groups::iterate(const Batch& batch, std::span<const std::int32_t> groups) {
  if (batch.row_count == 0) return;
  // A list of states for all rows of a large batch would not fit into the cache.
  constexpr std::size_t most_rows = 1 << 14;
  if (groups.size() <= most_rows) return instance_->iterate(batch, states_of(groups));
  BatchSlicer slicer;
  for (std::size_t first = 0; first < groups.size(); first += most_rows) {
    const auto part = groups.subspan(first, std::min(most_rows, groups.size() - first));
    const auto first_row = static_cast<std::int64_t>(first);
    try {
      instance_->iterate(slicer.slice(batch.arguments, first_row, std::ssize(part)),
                         states_of(part));
    } catch (const Error& error) {
      if (!error.row()) throw;
      throw Error(error.what(), error.status(), *error.row() + first_row);
    }
  }
}

void Groups::merge(Input partials, std::int64_t row_count, std::span<const std::int32_t> groups) {
  if (row_count > 0) instance_->merge(partials, row_count, states_of(groups));
}

ColumnView Groups::terminate_partial(std::int64_t first, std::int64_t count) {
  return instance_->terminate_partial(range(first, count));
}

ColumnView Groups::terminate(std::int64_t first, std::int64_t count) {
  return instance_->terminate(range(first, count));
}

std::int64_t Groups::measure() const {
  std::vector<std::int64_t> sizes(states_.size());
  if (!states_.empty()) instance_->measure_states(states_, sizes);
  return std::reduce(sizes.begin(), sizes.end()) +
         static_cast<std::int64_t>(states_.size() * layout_.size);
}

States Groups::range(std::int64_t first, std::int64_t count) {
  if (first < 0 || count < 1 || count > max_offset - first)
    fail("the engine asked for {} groups from number {}", count, first);
  const auto end = static_cast<std::size_t>(first + count);
  if (end > states_.size()) {
    std::vector<void*> fresh(end - states_.size());
    for (void*& state : fresh) state = memory_.allocate(layout_.size, layout_.alignment);
    states_.reserve(std::bit_ceil(end));  // So that no state is made and then lost.
    instance_->create_states(fresh);
    states_.insert(states_.end(), fresh.begin(), fresh.end());
  }
  return States(states_).first(end).last(static_cast<std::size_t>(count));
}

States Groups::states_of(std::span<const std::int32_t> groups) {
  if (groups.empty()) return range(0, 1);
  const auto bounds = std::ranges::minmax(groups);
  range(bounds.min, std::int64_t{bounds.max} - bounds.min + 1);
  row_states_.resize(groups.size());
  std::ranges::transform(groups, row_states_.begin(), [&](std::int32_t group) {
    return states_[static_cast<std::size_t>(group)];
  });
  return row_states_;
}

}  // namespace udfkit::loader
