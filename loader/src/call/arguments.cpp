#include "call/arguments.hpp"

#include <algorithm>

#include "support/fail.hpp"

namespace udfkit::loader {

Arguments::Arguments(std::span<const BoundArgument> arguments,
                     std::vector<std::uint8_t> accepts_null, bool uses_views)
    : arguments_(arguments), accepts_null_(std::move(accepts_null)), arrays_(arguments.size()) {
  using Mode = Normalizer::Mode;
  for (const BoundArgument& argument : arguments) {
    Steps& steps = steps_.emplace_back();
    if (!argument.constant && argument.given != argument.target) {
      steps.before_conversion = std::make_unique<Normalizer>(argument.given, Mode::Borrow);
      steps.conversion = std::make_unique<Converter>(argument.target);
    }
    steps.last = std::make_unique<Normalizer>(argument.target,
                                              uses_views ? Mode::BorrowAsViews : Mode::Borrow);
    const Type& type = argument.target;
    if (argument.constant) {
      arrays_[types_.size()] = &argument.constant->array();
    } else {
      flat_columns_.push_back(
          {types_.size(), std::clamp<std::size_t>(type.width(), 1, 8) - 1, type.has_bytes()});
    }
    may_pass_ = may_pass_ && !steps.conversion && type.id() != TypeId::Null &&
                !(uses_views && type.has_bytes()) &&
                (argument.constant ? !argument.constant->has_nulls() : !type.is_nested());
    types_.push_back(&type.abi());
  }
  batch_.size = sizeof batch_;
  batch_.argument_count = std::ssize(arrays_);
  batch_.argument_types = types_.data();
  batch_.arguments = arrays_.data();
}

void Arguments::take_as_many_as_fit(const Batch& batch, std::int64_t first_row,
                                    std::int64_t most_rows) {
  if (batch.arguments.size() != arguments_.size()) {
    fail("the engine passed {} arguments, but bound {}", batch.arguments.size(), arguments_.size());
  }
  if (first_row < 0 || first_row >= batch.row_count)
    fail("the engine asked for row {} of {}", first_row, batch.row_count);
  for (std::int64_t count = std::min(batch.row_count - first_row, most_rows);;
       count = (count + 1) / 2) {
    try {
      return take_rows(batch, first_row, count);
    } catch (const Error& error) {
      if (error.status() != UDFKIT_TOO_LARGE || count == 1) throw;
    }
  }
}

void Arguments::take_rows(const Batch& batch, std::int64_t first_row, std::int64_t count) {
  sources_.clear();
  std::size_t index = 0;
  try {
    for (; index < arguments_.size(); ++index) {
      sources_.push_back(take_argument(index, batch, first_row, count));
      arrays_[index] = &sources_.back().column.array();
    }
    batch_.row_count = count;
    batch_.active_rows = find_active_rows(count);
    for (index = 0; index < arguments_.size(); ++index) {
      if (steps_[index].doubtful) require_in_range(steps_[index]);
    }
  } catch (const Error& error) {
    throw error.about_argument(index);
  }
}

// A row that the plugin never sees may hold any value.
void Arguments::require_in_range(const Steps& steps) const {
  const auto is_active = [&](std::int64_t row) {
    return batch_.active_rows == nullptr || get_bit(batch_.active_rows, row);
  };
  const auto is_any_active = [&](std::int64_t) {
    std::int64_t row = 0;
    while (row < batch_.row_count && !is_active(row)) ++row;
    return row < batch_.row_count;
  };
  const bool holds_for_all = steps.doubtful->size() == 1;
  steps.conversion->convert(*steps.doubtful, holds_for_all ? Converter::Matters(is_any_active)
                                                           : Converter::Matters(is_active));
}

SliceSource Arguments::take_argument(std::size_t index, const Batch& batch, std::int64_t first_row,
                                     std::int64_t count) {
  Steps& steps = steps_[index];
  if (const auto& constant = arguments_[index].constant)
    return {steps.last->normalize({&constant->array()}, 0, 1), false};
  const Input input = batch.arguments[index];
  if (input.array->length == 1) {
    first_row = 0;
    count = 1;
  } else if (input.array->length != batch.row_count) {
    fail("has {} rows in a batch of {}", input.array->length, batch.row_count);
  }
  if (!steps.conversion)
    return {steps.last->normalize(input, first_row, count), steps.last->borrows_bytes()};
  const ColumnView given = steps.before_conversion->normalize(input, first_row, count);
  steps.doubtful.reset();
  const ArrowArray& converted = steps.conversion->convert(given, [&](std::int64_t) {
    steps.doubtful = given;
    return false;
  });
  return {steps.last->normalize({&converted}, 0, count), false};
}

const std::uint64_t* Arguments::find_active_rows(std::int64_t count) {
  std::uint8_t* active = nullptr;
  const std::int64_t byte_count = (count + 7) / 8;
  for (std::size_t index = 0; index < arrays_.size(); ++index) {
    const ArrowArray& array = *arrays_[index];
    if (array.null_count == 0 || accepts_null_[index] != 0) continue;
    if (active == nullptr) {
      active_rows_.grow<std::uint64_t>(words_for_bits(count))[words_for_bits(count) - 1] = 0;
      active = active_rows_.as<std::uint8_t>();
      std::fill_n(active, byte_count, 0xFF);
      active[byte_count - 1] = static_cast<std::uint8_t>(0xFF >> (byte_count * 8 - count));
    }
    if (array.null_count == array.length) {
      std::fill_n(active, byte_count, 0);
      break;
    }
    const auto* validity = static_cast<const std::uint8_t*>(array.buffers[0]);
    for (std::int64_t byte = 0; byte < byte_count; ++byte) active[byte] &= validity[byte];
  }
  return active == nullptr ? nullptr : active_rows_.as<std::uint64_t>();
}

}  // namespace udfkit::loader
