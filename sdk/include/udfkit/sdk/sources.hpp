// The kinds of parameter, and how each reads its argument from a batch.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "udfkit/sdk/value.hpp"

namespace udfkit {

// A parameter whose argument must be a constant, so that `initialize` can prepare for it.
template <class T>
struct Constant {
  // Not explicit, so that a default argument can be a plain value.
  template <std::convertible_to<T> Given = T>
  Constant(Given given = {}) : value(std::move(given)) {}

  T value;
  const T& operator*() const { return value; }
  const T* operator->() const { return &value; }
};

namespace detail {

// An argument of one row holds for every row.
inline std::int64_t row_mask(Input input) { return input.array->length == 1 ? 0 : -1; }

// What a Variadic needs of an argument for each row, looked up once a batch.
struct Lane {
  Input input;
  std::int64_t mask = 0;
  const void* values = nullptr;
  std::int64_t null_count = 0;
};

struct Arguments {
  const UdfkitBatch* batch;
  std::int64_t has_views;
  const Lane* lanes = nullptr;
  bool shows_nulls = true;  // Whether an active row may have one.

  Input operator[](std::size_t index) const {
    return {batch->arguments[index], batch->argument_types[index], has_views};
  }
};

}  // namespace detail

// As the last parameter, all remaining arguments.
template <class T>
class Variadic {
 public:
  using value_type = T;

  Variadic() = default;
  Variadic(const detail::Lane* lanes, std::size_t count, std::size_t first, std::int64_t row)
      : lanes_(lanes), count_(count), first_(first), row_(row) {}

  std::size_t size() const { return count_; }
  bool empty() const { return size() == 0; }

  [[gnu::always_inline]] T operator[](std::size_t index) const {
    if (index >= size())
      detail::refuse(
          [number = first_ + index + 1] { return "has no argument " + detail::digits(number); });
    const detail::Lane& lane = lanes_[index];
    using Plain = typename detail::Unwrapped<T>::type;
    if constexpr (detail::Spannable<Plain>) {
      if (!detail::IsOptional<T>::value || lane.null_count == 0) [[likely]]
        return static_cast<const Plain*>(lane.values)[row_ & lane.mask];
    }
    return typename detail::Codec<T>::Reader(lane.input)[row_ & lane.mask];
  }

  detail::IndexIterator<Variadic> begin() const { return {*this, 0}; }
  detail::IndexIterator<Variadic> end() const { return {*this, size()}; }

 private:
  const detail::Lane* lanes_ = nullptr;
  std::size_t count_ = 0;
  std::size_t first_ = 0;
  std::int64_t row_ = 0;
};

namespace detail {

template <class T>
struct Parameter {
  using Type = T;
  enum : bool { is_constant = false, is_variadic = false };

  class Source {
   public:
    Source(Arguments arguments, std::size_t index)
        : input_(arguments[index]), reader_(input_), mask_(row_mask(input_)) {}

    bool is_column() const { return mask_ != 0; }
    // Without any, the compiler can drop what a function does for an empty std::optional.
    bool shows_nulls() const { return IsOptional<T>::value && input_.array->null_count != 0; }

    [[gnu::always_inline]] T at(std::int64_t row) const {
      if constexpr (IsOptional<T>::value) {
        if (input_.is_null(row & mask_)) return std::nullopt;
      }
      return reader_[row & mask_];
    }
    [[gnu::always_inline]] T at_in_column(std::int64_t row) const { return reader_[row]; }

    // A cheap function spends most of its time waiting for memory, unless that is asked for early.
    [[gnu::always_inline]] void prefetch_after(std::int64_t row) const {
      if constexpr (FixedWidth<Plain>)
        reader_.prefetch((row + 2048 / std::int64_t{sizeof(Plain)}) & mask_);
    }

   private:
    using Plain = typename Unwrapped<T>::type;

    Input input_;
    typename Codec<Plain>::Reader reader_;
    std::int64_t mask_;
  };
};

// Gives Values that are known to be ints or bigints. On these a function does so little that
// asking each for its type would take most of the time.
template <class Whole>
class WholeSource : public Parameter<Whole>::Source {
  using Numbers = typename Parameter<Whole>::Source;

 public:
  static bool can_read(Arguments arguments, std::size_t index) {
    const Input input = arguments[index];
    return Codec<Whole>::matches(*input.type) &&
           (input.array->null_count == 0 || !arguments.shows_nulls);
  }

  WholeSource(Arguments arguments, std::size_t index)
      : Numbers(arguments, index), input_(arguments[index]), mask_(row_mask(input_)) {}

  [[gnu::always_inline]] Value at(std::int64_t row) const {
    return {input_, row & mask_, Numbers::at(row)};
  }

 private:
  Input input_;
  std::int64_t mask_;
};

// The parameters below read the same way whatever the others are.
template <class Derived>
struct UniformSource {
  static bool is_column() { return true; }
  static bool shows_nulls() { return false; }
  static void prefetch_after(std::int64_t) {}
  decltype(auto) at_in_column(std::int64_t row) const {
    return static_cast<const Derived*>(this)->at(row);
  }
};

template <class T>
struct Parameter<Constant<T>> {
  using Type = T;
  enum : bool { is_constant = true, is_variadic = false };

  class Source : public UniformSource<Source> {
   public:
    Source(Arguments arguments, std::size_t index) {
      const Input input = arguments[index];
      if (IsNullable<T>::value || !input.is_null(0)) {
        constant_.emplace(Constant<T>{typename Codec<T>::Reader(input)[0]});
      }
    }

    const Constant<T>& at(std::int64_t) const { return *constant_; }

   private:
    std::optional<Constant<T>> constant_;  // Empty if NULL, and then no row is active.
  };
};

template <class T>
struct Parameter<Variadic<T>> {
  using Type = T;
  enum : bool { is_constant = false, is_variadic = true };

  class Source : public UniformSource<Source> {
   public:
    Source(Arguments arguments, std::size_t index)
        : lanes_(arguments.lanes + index),
          count_(static_cast<std::size_t>(arguments.batch->argument_count) - index),
          first_(index) {}
    Variadic<T> at(std::int64_t row) const { return {lanes_, count_, first_, row}; }

   private:
    const Lane* lanes_;
    std::size_t count_;
    std::size_t first_;
  };
};

}  // namespace detail
}  // namespace udfkit

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<udfkit::Variadic<T>> = true;
