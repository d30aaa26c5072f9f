// From a method's parameter list to the loop that feeds it a batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "udfkit/sdk/call.hpp"
#include "udfkit/sdk/sources.hpp"
#include "udfkit/sdk/type_list.hpp"

namespace udfkit::detail {

inline constexpr auto ignore_gap = [](std::int64_t, std::int64_t) {};

// Until a step returns false.
template <class Step, std::size_t... Turn>
[[gnu::always_inline]] inline bool repeat(const Step& step, std::index_sequence<Turn...>) {
  return ((static_cast<void>(Turn), step()) && ...);
}

inline constexpr std::int64_t block_rows = 8;

// From one set bit to the next: testing each row would cost a wrong guess of the processor for each
// NULL.
template <class OnRow, class OnGap, class... Source>
[[gnu::always_inline]] inline void for_each_active_row(const UdfkitBatch& batch, std::int64_t& row,
                                                       OnRow& on_row, OnGap& on_gap,
                                                       const Source&... sources) {
  const std::int64_t end = batch.row_count;
  const std::uint64_t* active = batch.active_rows;
  for (std::int64_t first = row; first < end; first = (first | 63) + 1) {
    std::uint64_t bits =
        (active != nullptr ? active[first >> 6] : ~std::uint64_t{0}) >> (first & 63);
    for (std::int64_t block = first; block < first + 64; block += block_rows)
      (sources.prefetch_after(block), ...);
    if (end - first < 64) bits &= (std::uint64_t{1} << (end - first)) - 1;
    for (; bits != 0; bits &= bits - 1) {
      const std::int64_t next = first + __builtin_ctzll(bits);
      on_gap(row, next);
      row = next;
      const bool goes_on = on_row(sources.at(row)...);
      ++row;
      if (!goes_on) return;
    }
  }
  on_gap(row, end);
  row = end;
}

template <class... P>
struct Parameters {
  template <std::size_t... Index>
  static Parameters<typename TypeList<P...>::template At<Index>...> pick(
      std::index_sequence<Index...>);
  template <std::size_t Count>
  using First = decltype(pick(std::make_index_sequence<Count>()));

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

  // Refuses arguments that the parameters cannot read.
  static void require(const Call& call) {
    call.require_count(count() - is_variadic(), is_variadic() ? Call::any_number() : count());
    for_each([&]<class Each>(Each, std::size_t position) {
      const std::size_t end = Each::is_variadic ? call.size() : position + 1;
      for (; position < end; ++position) call.require<typename Each::Type>(position);
    });
  }

  // Refuses a column in place of a constant, and tells the host which arguments may be NULL.
  static void bind(const Call& call, UdfkitBinding& binding) {
    for_each([&]<class Each>(Each, std::size_t position) {
      const std::size_t end = Each::is_variadic ? call.size() : position + 1;
      for (; position < end; ++position) {
        if (Each::is_constant) call.constant<Value>(position);
        if (!IsNullable<typename Each::Type>::value) binding.accepts_null[position] = 0;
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
    constexpr std::index_sequence_for<P...> indexes;
    if constexpr ((std::is_same_v<P, Value> || ...)) {
      if (are_values<int>(arguments, indexes))
        return for_each_row_as<int>(arguments, row, on_row, on_gap, indexes);
      if (are_values<std::int64_t>(arguments, indexes))
        return for_each_row_as<std::int64_t>(arguments, row, on_row, on_gap, indexes);
    }
    for_each_row<MayUseBlocks && takes_only_numbers()>(arguments, row, on_row, on_gap, indexes);
  }

  // Cuts a batch of numbers without NULLs into equal parts, and visits their rows in turn, as
  // on_row(part, values...). Leaves `row` after the last part, or at the row that threw. Does
  // nothing for any other batch.
  template <std::size_t Parts, class OnRow>
  [[gnu::always_inline]] static void for_each_row_of_parts(Arguments arguments, std::int64_t& row,
                                                           OnRow on_row) {
    if constexpr (takes_only_numbers())
      for_each_row_of_parts<Parts>(arguments, row, on_row, std::index_sequence_for<P...>());
  }

 private:
  template <std::size_t Parts, class OnRow, std::size_t... Index>
  [[gnu::always_inline]] static void for_each_row_of_parts(Arguments arguments, std::int64_t& row,
                                                           OnRow& on_row,
                                                           std::index_sequence<Index...>) {
    const std::tuple<typename Parameter<P>::Source...> sources{
        typename Parameter<P>::Source(arguments, Index)...};
    if (!are_plain_columns(arguments, std::get<Index>(sources)...)) return;
    const std::int64_t length = arguments.batch->row_count / std::int64_t{Parts};
    for (std::int64_t first = 0; first < length; ++first) {
      std::size_t part = 0;
      const auto step = [&]() __attribute__((always_inline)) {
        row = first + static_cast<std::int64_t>(part) * length;
        on_row(part++, std::get<Index>(sources).at_in_column(row)...);
        return true;
      };
      repeat(step, std::make_index_sequence<Parts>());
    }
    row = length * std::int64_t{Parts};
  }

  // A hint at the caller does not reach these tests. Without one, g++ gives the plain loop fewer
  // registers.
  template <class... Source>
  [[gnu::always_inline]] static bool are_plain_columns(Arguments arguments,
                                                       const Source&... sources) {
    return __builtin_expect(arguments.batch->active_rows == nullptr, true) &&
           __builtin_expect(!(sources.shows_nulls() || ...), true) &&
           __builtin_expect(arguments.batch->row_count == 1 || (sources.is_column() && ...), true);
  }

  static constexpr bool takes_only_numbers() {
    return (FixedWidth<typename Unwrapped<P>::type> || ...) &&
           ((FixedWidth<typename Unwrapped<P>::type> || Parameter<P>::is_constant ||
             Parameter<P>::is_variadic) &&
            ...);
  }

  template <bool InBlocks, class OnRow, class OnGap, std::size_t... Index>
  [[gnu::always_inline]] static void for_each_row(Arguments arguments, std::int64_t& row,
                                                  OnRow& on_row, OnGap& on_gap,
                                                  std::index_sequence<Index...>) {
    [[maybe_unused]] const std::tuple<typename Parameter<P>::Source...> sources{
        typename Parameter<P>::Source(arguments, Index)...};
    const std::int64_t end = arguments.batch->row_count;
    if (are_plain_columns(arguments, std::get<Index>(sources)...)) [[likely]] {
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
    for_each_active_row(*arguments.batch, row, on_row, on_gap, std::get<Index>(sources)...);
  }

  template <class Whole, std::size_t... Index>
  static bool are_values(Arguments arguments, std::index_sequence<Index...>) {
    return ((!std::is_same_v<P, Value> || WholeSource<Whole>::can_read(arguments, Index)) && ...);
  }

  template <class Whole, class OnRow, class OnGap, std::size_t... Index>
  [[gnu::always_inline]] static void for_each_row_as(Arguments arguments, std::int64_t& row,
                                                     OnRow& on_row, OnGap& on_gap,
                                                     std::index_sequence<Index...>) {
    for_each_active_row(*arguments.batch, row, on_row, on_gap,
                        std::conditional_t<std::is_same_v<P, Value>, WholeSource<Whole>,
                                           typename Parameter<P>::Source>(arguments, Index)...);
  }
};

}  // namespace udfkit::detail
