#include "adapter/row_site.hpp"

#include <utility>

#include "support/fail.hpp"

namespace udfkit::loader {
namespace {

// A NULL fits any type, and a small integer a bigint.
bool can_hold(const RowBind& bind, std::span<const Type> types, Row row) {
  if (types.size() != bind.types.size()) return false;
  std::vector<Type> held(types.begin(), types.end());
  for (std::size_t index = 0; index < held.size(); ++index) {
    if (held[index].id() == TypeId::Null ||
        (held[index].id() == TypeId::Int && bind.types[index].id() == TypeId::Bigint))
      held[index] = bind.types[index];
  }
  return bind.fits(held, row);
}

}  // namespace

RowCaller::RowCaller(std::shared_ptr<const RowFunction> function,
                     std::shared_ptr<const RowBind> bind)
    : function_(std::move(function)), bind_(std::move(bind)), inputs_(bind_->types.size()) {
  for (const Type& type : bind_->types) columns_.emplace_back(type);
  switch (function_->info().kind) {
    case FunctionKind::Scalar: scalar = bind_->function->make_scalar(); break;
    case FunctionKind::Table: table = std::make_unique<TableCursor>(bind_->function); break;
    case FunctionKind::Aggregate: aggregate = bind_->function->make_aggregate(); break;
  }
}

void RowCaller::add(Row row) {
  const std::int64_t before = std::exchange(row_count_, 0);  // A failure drops the batch.
  for (std::size_t index = 0; index < row.size(); ++index) {
    if (before == 0) columns_[index].clear();
    for_argument(function_->name(), index, [&] {
      if (!bind_->is_constant(index)) return row[index].add_to(columns_[index]);
      if (!bind_->accepts(index, row[index])) fail("must be a constant");
    });
  }
  row_count_ = before + 1;
}

Batch RowCaller::take_batch() {
  for (std::size_t index = 0; index < inputs_.size(); ++index)
    inputs_[index] = {&columns_[index].finish()};
  return {inputs_, std::exchange(row_count_, 0)};
}

RowSite::RowSite(std::shared_ptr<RowFunction> function, FunctionKind kind)
    : function_(std::move(function)) {
  if (function_->info().kind != kind)
    fail("{}: its kind is {}, not {}", function_->name(), name_of(function_->info().kind),
         name_of(kind));
}

std::shared_ptr<RowCaller> RowSite::caller_for(std::span<const Type> types, Row row) {
  constexpr std::size_t most_kept = 32;
  for (const auto& caller : callers_) {
    if (caller->bind().fits(types, row)) return caller;
  }
  if (!callers_.empty() && function_->info().is_sequential()) {
    if (can_hold(callers_.front()->bind(), types, row)) return callers_.front();
    fail(
        "{}: it keeps state between rows, so its types and constants cannot change; give each "
        "argument one type {}",
        callers_.front()->bind().function->call_text(), function_->options().how_to_declare);
  }
  callers_.push_front(std::make_shared<RowCaller>(function_, function_->bind(types, row)));
  if (callers_.size() > most_kept) callers_.pop_back();
  return callers_.front();
}

void RowSite::retire(const std::shared_ptr<RowCaller>& caller) {
  caller->is_retired = true;
  callers_.remove(caller);
}

std::shared_ptr<RowCaller> RowSite::caller_for_no_rows() {
  constexpr std::size_t most_tried = 8;
  for (std::vector<Cell> nulls; nulls.size() <= most_tried; nulls.emplace_back()) {
    try {
      return caller_for(function_->types_for(nulls), nulls);
    } catch (const Error& error) {
      if (error.status() == status_lost || error.status() == UDFKIT_CANCELLED) throw;
    }
  }
  fail(
      "{}: over no rows the engine passes no arguments, and this function has no answer without "
      "them",
      function_->name());
}

}  // namespace udfkit::loader
