// Scalar functions: a class with `evaluate`.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "udfkit/sdk/instance.hpp"

namespace udfkit::detail {

class ScalarCalls : public Instance {
 public:
  virtual UdfkitStatus evaluate(const UdfkitBatch& batch, UdfkitResult& result,
                                UdfkitError& error) = 0;
};

template <class V, class Shape = ShapeOf<Evaluate<V>>>
class Scalar final : public InstanceOf<V, ScalarCalls> {
 public:
  using List = typename V::template Given<typename Producer<Shape>::List>;
  using Result = typename Producer<Shape>::Result;

  explicit Scalar(const CallSite& site) { this->template initialize<List, Result>(site); }

  UdfkitStatus evaluate(const UdfkitBatch& batch, UdfkitResult& result,
                        UdfkitError& error) override {
    if constexpr (Generic<V>) check_result_type<Result>(*result.column);
    return evaluate_into(result.column->values, batch, result, error);
  }

 private:
  // Results of a fixed width go to `output`. That nothing else points there lets loops vectorise.
  [[gnu::noinline]] UdfkitStatus evaluate_into(void* __restrict output, const UdfkitBatch& batch,
                                               UdfkitResult& result, UdfkitError& error) {
    std::int64_t row = 0;
    try {
      evaluate_rows(output, this->template arguments_of<List>(batch), result, row);
    } catch (...) {
      error.row = row;
      throw;
    }
    result.row_count = row;
    return row < batch.row_count ? UDFKIT_MORE : UDFKIT_OK;
  }

  [[gnu::always_inline]] void evaluate_rows(void* output, Arguments arguments, UdfkitResult& result,
                                            std::int64_t& row) {
    auto& function = this->function();
    if constexpr (FixedWidth<Result>) {
      const auto evaluate_row = [&, output ](const auto&... values) __attribute__((always_inline)) {
        Codec<Result>::store(output, row, Evaluate<V>::call(function, values...));
        return true;
      };
      List::for_each_row(arguments, row, evaluate_row, ignore_gap);
    } else if constexpr (FixedWidth<typename Unwrapped<Result>::type>) {
      void* const validity = result.column->validity;
      const auto evaluate_row = [&, output ](const auto&... values) __attribute__((always_inline)) {
        if (const Result value = Evaluate<V>::call(function, values...)) {
          Codec<typename Result::value_type>::store(output, row, *value);
        } else {
          set_bit(validity, row, false);
        }
        return true;
      };
      List::for_each_row(arguments, row, evaluate_row, ignore_gap);
    } else {
      UdfkitColumn& column = *result.column;
      const auto evaluate_row = [&](const auto&... values) __attribute__((always_inline)) {
        Producer<Shape>::produce(column, row, slice_sources_of(values...),
                                 [&](auto&... writer) -> decltype(auto) {
                                   return Evaluate<V>::call(function, writer..., values...);
                                 });
        return result.is_full == 0;
      };
      // The host makes these rows NULL, but offsets must still be set.
      const auto skip_rows = [&](std::int64_t first, std::int64_t end) {
        for (; column.uses_slices == 0 && first < end; ++first) write_null(column, first);
      };
      List::for_each_row(arguments, row, evaluate_row, skip_rows);
    }
  }
};

// The whole-batch form: evaluate(std::span<R> results, std::span<const P> arguments...). The spans
// have one length and hold only the rows without a NULL.
template <class R, class... P>
struct Producer<MethodShape<void, std::span<R>, std::span<const P>...>> {
  using Result = R;
  using List = Parameters<P...>;
};

template <class V, class R, class... P>
class Scalar<V, MethodShape<void, std::span<R>, std::span<const P>...>> final
    : public InstanceOf<V, ScalarCalls> {
  static_assert(V::omitted() == 0, "udfkit: a whole-batch evaluate has no default arguments");
  static_assert(
      (Spannable<R> && ... && Spannable<P>),
      "udfkit: a whole-batch evaluate takes spans of integers, floats, dates or timestamps");

 public:
  using List = Parameters<P...>;
  using Result = R;

  explicit Scalar(const CallSite& site) { this->template initialize<List, Result>(site); }

  UdfkitStatus evaluate(const UdfkitBatch& batch, UdfkitResult& result, UdfkitError&) override {
    if constexpr (Generic<V>) check_result_type<R>(*result.column);
    const std::span<R> output(static_cast<R*>(result.column->values),
                              static_cast<std::size_t>(batch.row_count));
    evaluate_spans(batch, output, std::index_sequence_for<P...>());
    return UDFKIT_OK;
  }

 private:
  void call(std::span<R> output, std::span<const P>... inputs) {
    Evaluate<V>::call(this->function(), output, inputs...);
  }

  template <std::size_t... Index>
  void evaluate_spans(const UdfkitBatch& batch, std::span<R> output,
                      std::index_sequence<Index...>) {
    if (batch.active_rows == nullptr &&
        ((batch.arguments[Index]->length == batch.row_count) && ...)) {
      return call(output,
                  {static_cast<const P*>(batch.arguments[Index]->buffers[1]), output.size()}...);
    }
    rows_.clear();
    (std::get<Index>(gathered_).clear(), ...);
    std::int64_t row = 0;
    const auto gather = [&](const auto&... values) {
      rows_.push_back(static_cast<std::size_t>(row));
      (std::get<Index>(gathered_).push_back(values), ...);
      return true;
    };
    List::for_each_row(this->template arguments_of<List>(batch), row, gather, ignore_gap);
    if (rows_.empty()) return;
    call(output.first(rows_.size()), std::get<Index>(gathered_)...);
    // From the end, since each result moves to the same place or a later one.
    for (std::size_t index = rows_.size(); index-- > 0;) output[rows_[index]] = output[index];
  }

  std::vector<std::size_t> rows_;
  std::tuple<std::vector<P>...> gathered_;
};

inline UdfkitStatus evaluate(void* instance, const UdfkitBatch* batch, UdfkitResult* result,
                             UdfkitError* error) {
  auto* scalar = static_cast<ScalarCalls*>(static_cast<Instance*>(instance));
  return guarded(*error, [&] { return scalar->evaluate(*batch, *result, *error); });
}

}  // namespace udfkit::detail
