#include "site.hpp"

namespace udfkit::sqlite {

Caller::Caller(std::shared_ptr<const Target> target, std::shared_ptr<const Call> call)
    : target_(std::move(target)), call_(std::move(call)), inputs_(call_->types.size()) {
  for (const loader::Type& type : call_->types) columns_.emplace_back(type);
  switch (target_->info().kind) {
    case loader::FunctionKind::Scalar: scalar = call_->function->make_scalar(); break;
    case loader::FunctionKind::Table: table = call_->function->make_table(); break;
    case loader::FunctionKind::Aggregate: aggregate = call_->function->make_aggregate(); break;
  }
}

void Caller::add(const Row& row) {
  const std::int64_t before = std::exchange(row_count_, 0);  // A failure drops the batch.
  for (std::size_t index = 0; index < row.size(); ++index) {
    if (before == 0) columns_[index].clear();
    target_->blaming(index, [&] {
      if (!call_->has_constant(index, row[index])) throw loader::Error("must be a constant");
      if (!call_->is_constant(index)) row[index].add_to(columns_[index]);
    });
  }
  row_count_ = before + 1;
}

loader::Batch Caller::take_batch() {
  for (std::size_t index = 0; index < inputs_.size(); ++index)
    inputs_[index] = {&columns_[index].finish()};
  return {inputs_, std::exchange(row_count_, 0)};
}

std::shared_ptr<Caller> Site::caller_for(const Types& types, const Row& row) {
  constexpr std::size_t most_kept = 32;
  for (const auto& caller : callers_) {
    if (caller->call().fits(types, row)) return caller;
  }
  if (!callers_.empty() && target_->info().is_stateful) {
    throw loader::Error(callers_.front()->call().function->call_text() +
                        ": it keeps state between rows, so its types and constants cannot change; "
                        "give each argument one type with udfkit_as(value, 'type')");
  }
  callers_.push_front(std::make_shared<Caller>(target_, target_->bind(types, row)));
  if (callers_.size() > most_kept) callers_.pop_back();
  return callers_.front();
}

}  // namespace udfkit::sqlite
