// An aggregate over groups that are numbered from 0, for an engine that would rather not hold
// states. Used by one thread at a time.
#pragma once

#include <memory_resource>

#include "udfkit/loader/function.hpp"

namespace udfkit::loader {

class Groups {
 public:
  explicit Groups(const BoundFunction& function);
  Groups(const Groups&) = delete;
  ~Groups();

  // `groups` has each row's group, or is empty if all are in group 0.
  void iterate(const Batch& batch, std::span<const std::int32_t> groups);
  void merge(Input partials, std::int64_t row_count, std::span<const std::int32_t> groups);

  // These two answer for `count` groups from `first` on, or for fewer if the result is very large.
  // A group that has had no rows is empty.
  ColumnView terminate_partial(std::int64_t first, std::int64_t count);
  ColumnView terminate(std::int64_t first, std::int64_t count);

  // About the bytes of all states. It takes time for each.
  std::int64_t measure() const;

  AggregateInstance& instance() const { return *instance_; }

 private:
  States range(std::int64_t first, std::int64_t count);
  States states_of(std::span<const std::int32_t> groups);

  const StateLayout layout_;
  const std::unique_ptr<AggregateInstance> instance_;
  std::pmr::monotonic_buffer_resource memory_;
  std::vector<void*> states_;
  std::vector<void*> row_states_;
};

}  // namespace udfkit::loader
