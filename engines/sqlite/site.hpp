// One call in one run of a statement, with an instance for each bind that its rows need.
#pragma once

#include <deque>

#include "target.hpp"

namespace udfkit::sqlite {

class Caller {
 public:
  Caller(std::shared_ptr<const Target> target, std::shared_ptr<const Call> call);

  const Call& call() const { return *call_; }

  // The first row after a batch starts the next. A batch is valid until then.
  void add(const Row& row);
  std::int64_t row_count() const { return row_count_; }
  loader::Batch take_batch();

  // Only the one of the function's kind is set.
  std::unique_ptr<loader::ScalarInstance> scalar;
  std::unique_ptr<loader::TableInstance> table;
  std::unique_ptr<loader::AggregateInstance> aggregate;

 private:
  const std::shared_ptr<const Target> target_;
  const std::shared_ptr<const Call> call_;
  std::deque<loader::ColumnBuilder> columns_;
  std::vector<loader::Input> inputs_;
  std::int64_t row_count_ = 0;
};

class Site {
 public:
  explicit Site(std::shared_ptr<Target> target) : target_(std::move(target)) {}
  virtual ~Site() = default;

  const Target& target() const { return *target_; }
  std::shared_ptr<Caller> caller_for(const Types& types, const Row& row);

 protected:
  std::shared_ptr<Target> target_;
  std::list<std::shared_ptr<Caller>> callers_;
};

}  // namespace udfkit::sqlite
