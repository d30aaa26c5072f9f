#include "adapter/row_site.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/row_calls.hpp"

namespace udfkit::loader {

RowSlot::RowSlot(RowFunction& function, Row example, std::size_t argument, const Type& type)
    : is_double_(type.id() == TypeId::Double), reads_json_(function.info().signatures.empty()) {
  std::vector<Cell> row(example.begin(), example.end());
  const auto keeps_type = [&](Cell sample) {
    row[argument] = sample;
    try {
      return function.type_for(row, argument) == type;
    } catch (const Error&) {
      return false;
    }
  };
  const bool is_wide = type.id() == TypeId::Bigint || is_double_;
  takes_small_ = (type.id() == TypeId::Int || is_wide) && keeps_type({Cell::Kind::Integer, 0});
  takes_large_ = is_wide && keeps_type({Cell::Kind::Integer, INT64_MAX});
  takes_real_ = is_double_ && keeps_type({Cell::Kind::Real, 0});
  takes_text_ = type.id() == TypeId::String && keeps_type({Cell::Kind::Text});
  array_.length = 1;
  array_.n_buffers = type.id() == TypeId::String ? 3 : 2;
  array_.buffers = buffers_;
}

RowScalar::RowScalar(std::shared_ptr<RowFunction> function)
    : site_(std::make_unique<RowSite>(std::move(function), FunctionKind::Scalar)) {}

RowScalar::~RowScalar() = default;

Cell RowScalar::evaluate(Row row) {
  was_slots_last_ = false;
  RowFunction& function = site_->function();
  if (function.skips(row)) return {};
  const std::shared_ptr<RowCaller> caller = site_->caller_for(function.types_for(row), row);
  caller->add(row);
  const Cell result = reader_.read(caller->scalar->evaluate(caller->take_batch(), 0), 0);
  // Now and then, so that a column whose type keeps changing does not pay for it each time.
  if (caller != slot_caller_ && std::has_single_bit(++other_rows_)) make_slots(caller, row);
  return result;
}

void RowScalar::make_slots(const std::shared_ptr<RowCaller>& caller, Row example) {
  if (caller->bind().has_constants()) return;
  slot_instance_ = nullptr;
  slots_.clear();
  inputs_.clear();
  for (const Type& type : caller->bind().types) {
    slots_.push_back(std::make_unique<RowSlot>(site_->function(), example, slots_.size(), type));
    inputs_.push_back({&slots_.back()->array()});
  }
  slot_caller_ = caller;
  slot_instance_ = caller->scalar.get();
}

}  // namespace udfkit::loader
