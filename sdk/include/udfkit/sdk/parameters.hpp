// From a method's parameter list to the loop that feeds it a batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "udfkit/sdk/call.hpp"

namespace udfkit {

// A parameter whose argument must be a constant, so that `initialize` can prepare for it.
template <class T>
struct Constant {
  T value;
  const T& operator*() const { return value; }
  const T* operator->() const { return &value; }
};

namespace detail {

struct Arguments {
  const UdfkitBatch* batch;
  std::int64_t has_views;

  Input operator[](std::size_t index) const {
    return {batch->arguments[index], batch->argument_types[index], has_views};
  }
};

// An argument of one row holds for every row.
inline std::int64_t row_mask(Input input) { return input.array->length == 1 ? 0 : -1; }

}  // namespace detail

// As the last parameter, all remaining arguments.
template <class T>
class Variadic {
 public:
  Variadic(detail::Arguments arguments, std::size_t first, std::int64_t row)
      : arguments_(arguments), first_(first), row_(row) {}

  std::size_t size() const {
    return static_cast<std::size_t>(arguments_.batch->argument_count) - first_;
  }
  bool empty() const { return size() == 0; }

  [[gnu::always_inline]] T operator[](std::size_t index) const {
    if (index >= size())
      detail::refuse(
          [number = first_ + index + 1] { return "has no argument " + detail::digits(number); });
    const detail::Input input = arguments_[first_ + index];
    return typename detail::Codec<T>::Reader(input)[row_ & detail::row_mask(input)];
  }

  detail::IndexIterator<Variadic> begin() const { return {*this, 0}; }
  detail::IndexIterator<Variadic> end() const { return {*this, size()}; }

 private:
  detail::Arguments arguments_;
  std::size_t first_;
  std::int64_t row_;
};

namespace detail {

template <class T>
struct Parameter {
  using Type = T;
  enum : bool { is_constant = false, is_variadic = false };

  class Source {
   public:
    Source(Arguments arguments, std::size_t index)
        : reader_(arguments[index]), mask_(row_mask(arguments[index])) {}

    bool is_column() const { return mask_ != 0; }
    T at(std::int64_t row) const { return reader_[row & mask_]; }
    T at_in_column(std::int64_t row) const { return reader_[row]; }

    // A cheap function spends most of its time waiting for memory, unless that is asked for early.
    [[gnu::always_inline]] void prefetch_after(std::int64_t row) const {
      if constexpr (FixedWidth<T>) reader_.prefetch((row + 2048 / std::int64_t{sizeof(T)}) & mask_);
    }

   private:
    typename Codec<T>::Reader reader_;
    std::int64_t mask_;
  };
};

// The parameters below read the same way whatever the others are.
template <class Derived>
struct UniformSource {
  static bool is_column() { return true; }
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
    Source(Arguments arguments, std::size_t index) : arguments_(arguments), first_(index) {}
    Variadic<T> at(std::int64_t row) const { return {arguments_, first_, row}; }

   private:
    Arguments arguments_;
    std::size_t first_;
  };
};

inline constexpr auto ignore_gap = [](std::int64_t, std::int64_t) {};

// Until a step returns false.
template <class Step, std::size_t... Turn>
[[gnu::always_inline]] inline bool repeat(const Step& step, std::index_sequence<Turn...>) {
  return ((static_cast<void>(Turn), step()) && ...);
}

template <class... P>
struct Parameters {
  static constexpr std::size_t count() { return sizeof...(P); }
  static constexpr bool is_variadic() { return (Parameter<P>::is_variadic || ...); }
  static constexpr bool are_sql_types() { return (SqlType<typename Parameter<P>::Type> && ...); }
  static constexpr bool has_dynamic() {
    return (IsDynamic<typename Parameter<P>::Type>::value || ...);
  }
  static constexpr bool has_optional() {
    return (IsOptional<typename Parameter<P>::Type>::value || ...);
  }

  static constexpr bool variadic_is_last() {
    std::size_t position = 0;
    return ((++position == count() || !Parameter<P>::is_variadic) && ...);
  }

  // Calls visit(Parameter<P>(), position) for each.
  static constexpr void for_each([[maybe_unused]] auto visit) {
    [[maybe_unused]] std::size_t position = 0;
    (visit(Parameter<P>(), position++), ...);
  }

  static bool fit(const Call& call) {
    bool all_fit = is_variadic() ? call.size() + 1 >= count() : call.size() == count();
    for_each([&]<class Each>(Each, std::size_t position) {
      const std::size_t end = Each::is_variadic ? call.size() : position + 1;
      for (; all_fit && position < end; ++position)
        all_fit = call.type(position).template is<typename Each::Type>();
    });
    return all_fit;
  }

  // Refuses arguments that the parameters cannot read, and tells the host which may be NULL.
  static void bind(const Call& call, UdfkitBinding& binding) {
    call.require_count(count() - is_variadic(), is_variadic() ? Call::any_number() : count());
    for_each([&]<class Each>(Each, std::size_t position) {
      const std::size_t end = Each::is_variadic ? call.size() : position + 1;
      for (std::size_t argument = position; argument < end; ++argument) {
        call.require<typename Each::Type>(argument);
        if (Each::is_constant) call.constant<Value>(argument);
        if (!IsNullable<typename Each::Type>::value) binding.accepts_null[argument] = 0;
      }
    });
  }

  // Visits the rows from `row` on: on_row(values...) for an active one, which returns whether to go
  // on, and on_gap(first, end) for the others before it. Leaves `row` after the last one visited,
  // or at the one that threw. It is inlined so that `row` stays in a register; flattening the
  // callers instead would inline whole libraries that a function uses, and take minutes to compile.
  template <bool MayUseBlocks = true, class OnRow, class OnGap>
  [[gnu::always_inline]] static void for_each_row(Arguments arguments, std::int64_t& row,
                                                  OnRow on_row, OnGap on_gap) {
    for_each_row<MayUseBlocks && takes_only_numbers()>(arguments, row, on_row, on_gap,
                                                       std::index_sequence_for<P...>());
  }

 private:
  static constexpr bool takes_only_numbers() {
    return (FixedWidth<P> || ...) &&
           ((FixedWidth<P> || Parameter<P>::is_constant || Parameter<P>::is_variadic) && ...);
  }

  template <bool InBlocks, class OnRow, class OnGap, std::size_t... Index>
  [[gnu::always_inline]] static void for_each_row(Arguments arguments, std::int64_t& row,
                                                  OnRow& on_row, OnGap& on_gap,
                                                  std::index_sequence<Index...>) {
    [[maybe_unused]] const std::tuple<typename Parameter<P>::Source...> sources{
        typename Parameter<P>::Source(arguments, Index)...};
    constexpr std::int64_t block_rows = 8;
    const std::int64_t end = arguments.batch->row_count;
    const std::uint64_t* active = arguments.batch->active_rows;
    if (active == nullptr && (end == 1 || (std::get<Index>(sources).is_column() && ...)))
        [[likely]] {
      const auto step = [&]() __attribute__((always_inline)) {
        const bool goes_on = on_row(std::get<Index>(sources).at_in_column(row)...);
        ++row;
        return goes_on;
      };
      // Numbers go in blocks, written out so that they are unrolled and vectorised even at -O2.
      if constexpr (InBlocks) {
        while (end - row >= block_rows) {
          (std::get<Index>(sources).prefetch_after(row), ...);
          if (!repeat(step, std::make_index_sequence<block_rows>())) return;
        }
      }
      while (row < end && step()) {
      }
      return;
    }
    // From one set bit to the next: testing each row would cost a wrong guess of the processor for
    // each NULL.
    for (std::int64_t first = row; first < end; first = (first | 63) + 1) {
      std::uint64_t bits =
          (active != nullptr ? active[first >> 6] : ~std::uint64_t{0}) >> (first & 63);
      for (std::int64_t block = first; block < first + 64; block += block_rows)
        (std::get<Index>(sources).prefetch_after(block), ...);
      if (end - first < 64) bits &= (std::uint64_t{1} << (end - first)) - 1;
      for (; bits != 0; bits &= bits - 1) {
        const std::int64_t next = first + __builtin_ctzll(bits);
        on_gap(row, next);
        row = next;
        const bool goes_on = on_row(std::get<Index>(sources).at(row)...);
        ++row;
        if (!goes_on) return;
      }
    }
    on_gap(row, end);
    row = end;
  }
};

// A result may point into the first std::string_view parameter.
template <std::int32_t Source = 1>
SliceSource slice_source_of() {
  return {};
}
template <std::int32_t Source = 1, class First, class... Rest>
SliceSource slice_source_of(const First& first, const Rest&... rest) {
  if constexpr (std::is_same_v<First, std::string_view>) {
    return {first, Source};
  } else if constexpr (std::is_same_v<First, std::optional<std::string_view>>) {
    return {first.value_or(std::string_view()), Source};
  } else {
    return slice_source_of<Source + 1>(rest...);
  }
}

template <class Returned, class... P>
struct MethodShape {
  using Return = std::remove_cvref_t<Returned>;
  using List = Parameters<std::remove_cvref_t<P>...>;

  // Whether it returns a view, and takes by value something that the view could point into.
  static constexpr bool may_dangle() {
    using Value = typename decltype(std::optional(
        std::declval<std::conditional_t<std::is_void_v<Return>, int, Return>>()))::value_type;
    return (std::is_same_v<Value, std::string_view> ||
            std::is_same_v<Value, Binary>)&&(!std::is_trivially_destructible_v<P> || ...);
  }

  template <class T>
  static constexpr bool changes_first() {
    return std::is_same_v<std::tuple_element_t<0, std::tuple<P..., void>>, T&>;
  }
};

template <class R, class... P, bool NoThrow>
MethodShape<R, P...> shape_of(R (*)(P...) noexcept(NoThrow));
template <class R, class C, class... P, bool NoThrow>
MethodShape<R, P...> shape_of(R (C::*)(P...) noexcept(NoThrow));
template <class R, class C, class... P, bool NoThrow>
MethodShape<R, P...> shape_of(R (C::*)(P...) const noexcept(NoThrow));

template <auto Pointer>
using Method = decltype(shape_of(Pointer));

template <class List>
struct SplitFirst {
  using First = void;
  using Rest = List;
};
template <class P, class... Others>
struct SplitFirst<Parameters<P, Others...>> {
  using First = P;
  using Rest = Parameters<Others...>;
};

}  // namespace detail
}  // namespace udfkit
