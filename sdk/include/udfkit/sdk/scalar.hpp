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

template <class F, class Shape = Method<&F::evaluate>>
class Scalar final : public InstanceOf<F, ScalarCalls> {
 public:
  using List = typename Producer<Shape>::List;
  using Result = typename Producer<Shape>::Result;

  Scalar(const UdfkitCall& call, UdfkitBinding& binding) {
    this->template initialize<List, Result>(call, binding);
  }

  UdfkitStatus evaluate(const UdfkitBatch& batch, UdfkitResult& result,
                        UdfkitError& error) override {
    if constexpr (Generic<F>) check_result_type<Result>(*result.column);
    return evaluate_into(result.column->values, batch, result, error);
  }

 private:
  // Results of a fixed width go to `output`. That nothing else points there lets loops vectorise.
  [[gnu::noinline]] UdfkitStatus evaluate_into(void* __restrict output, const UdfkitBatch& batch,
                                               UdfkitResult& result, UdfkitError& error) {
    std::int64_t row = 0;
    try {
      evaluate_rows(output, this->arguments_of(batch), result, row);
    } catch (...) {
      error.row = row;
      throw;
    }
    result.row_count = row;
    return row < batch.row_count ? UDFKIT_MORE : UDFKIT_OK;
  }

  [[gnu::always_inline]] void evaluate_rows(void* output, Arguments arguments, UdfkitResult& result,
                                            std::int64_t& row) {
    F& function = this->function();
    if constexpr (FixedWidth<Result>) {
      const auto evaluate_row = [&, output ](const auto&... values) __attribute__((always_inline)) {
        Codec<Result>::store(output, row, function.evaluate(values...));
        return true;
      };
      List::for_each_row(arguments, row, evaluate_row, ignore_gap);
    } else {
      UdfkitColumn& column = *result.column;
      const auto evaluate_row = [&](const auto&... values) __attribute__((always_inline)) {
        Producer<Shape>::produce(column, row, slice_source_of(values...),
                                 [&](auto&... writer) -> decltype(auto) {
                                   return function.evaluate(writer..., values...);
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

template <class F, class R, class... P>
class Scalar<F, MethodShape<void, std::span<R>, std::span<const P>...>> final
    : public InstanceOf<F, ScalarCalls> {
  static_assert(
      (Spannable<R> && ... && Spannable<P>),
      "udfkit: a whole-batch evaluate takes spans of integers, floats, dates or timestamps");

 public:
  using List = Parameters<P...>;
  using Result = R;

  Scalar(const UdfkitCall& call, UdfkitBinding& binding) {
    this->template initialize<List, Result>(call, binding);
  }

  UdfkitStatus evaluate(const UdfkitBatch& batch, UdfkitResult& result, UdfkitError&) override {
    if constexpr (Generic<F>) check_result_type<R>(*result.column);
    const std::span<R> output(static_cast<R*>(result.column->values),
                              static_cast<std::size_t>(batch.row_count));
    evaluate_spans(batch, output, std::index_sequence_for<P...>());
    return UDFKIT_OK;
  }

 private:
  template <std::size_t... Index>
  void evaluate_spans(const UdfkitBatch& batch, std::span<R> output,
                      std::index_sequence<Index...>) {
    if (batch.active_rows == nullptr &&
        ((batch.arguments[Index]->length == batch.row_count) && ...)) {
      this->function().evaluate(
          output, {static_cast<const P*>(batch.arguments[Index]->buffers[1]), output.size()}...);
      return;
    }
    rows_.clear();
    (std::get<Index>(gathered_).clear(), ...);
    std::int64_t row = 0;
    const auto gather = [&](const auto&... values) {
      rows_.push_back(static_cast<std::size_t>(row));
      (std::get<Index>(gathered_).push_back(values), ...);
      return true;
    };
    List::for_each_row(this->arguments_of(batch), row, gather, ignore_gap);
    if (rows_.empty()) return;
    this->function().evaluate(output.first(rows_.size()), std::get<Index>(gathered_)...);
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
