// Table functions: a class with `process(rows, arguments...)`, or the resumable pair
// `open(arguments...)` and `bool next(rows)`. Either may have `close(rows)` or `close()`.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "udfkit/sdk/instance.hpp"
#include "udfkit/sdk/rows.hpp"

namespace udfkit::detail {

class TableCalls : public Instance {
 public:
  virtual UdfkitStatus process(const UdfkitBatch& batch, UdfkitResult& result,
                               UdfkitError& error) = 0;
  virtual UdfkitStatus close(UdfkitResult& result) = 0;
};

template <class F>
concept Resumable = requires {
  &F::open;
  &F::next;
};

template <class F>
struct TableShape {
  using Output = typename SplitFirst<typename Method<&F::process>::List>::First;
  using List = typename SplitFirst<typename Method<&F::process>::List>::Rest;
};

template <Resumable F>
struct TableShape<F> {
  using Output = typename SplitFirst<typename Method<&F::next>::List>::First;
  using List = typename Method<&F::open>::List;
};

template <class F>
concept HasRows = std::is_constructible_v<typename TableShape<F>::Output, RowSink&>;

template <class F>
concept ForwardsOnClose = requires(F& function, typename TableShape<F>::Output& rows) {
  function.close(rows);
};

template <class F>
class Table final : public InstanceOf<F, TableCalls> {
  using Output = typename TableShape<F>::Output;

 public:
  using List = typename TableShape<F>::List;
  using Result = typename Output::Result;

  Table(const UdfkitCall& call, UdfkitBinding& binding) {
    this->template initialize<List, Result>(call, binding);
  }

  UdfkitStatus process(const UdfkitBatch& batch, UdfkitResult& result,
                       UdfkitError& error) override {
    if constexpr (Generic<F>) check_result_type<Result>(*result.column);
    RowSink sink(result, input_rows_);
    Output rows(sink);
    std::int64_t row = next_row_;
    const auto process_row = [&](const auto&... values) __attribute__((always_inline)) {
      sink.start_input_row(row, slice_source_of(values...));
      forward_rows(sink, rows, values...);
      return sink.wants_more();
    };
    try {
      List::for_each_row(this->arguments_of(batch), row, process_row, ignore_gap);
    } catch (...) {
      error.row = row;
      throw;
    }
    sink.hand_over(true);
    if (is_open_) --row;
    next_row_ = row < batch.row_count ? row : 0;
    return row < batch.row_count ? UDFKIT_MORE : UDFKIT_OK;
  }

  UdfkitStatus close(UdfkitResult& result) override {
    if constexpr (ForwardsOnClose<F>) {
      if constexpr (Generic<F>) check_result_type<Result>(*result.column);
      RowSink sink(result, input_rows_);
      Output rows(sink);
      this->function().close(rows);
      sink.hand_over(false);
    } else if constexpr (requires { &F::close; }) {
      this->function().close();
    }
    return UDFKIT_OK;
  }

 private:
  void forward_rows(const RowSink& sink, Output& rows, const auto&... values) {
    if constexpr (Resumable<F>) {
      if (!is_open_) this->function().open(values...);
      do {
        is_open_ = this->function().next(rows);
      } while (is_open_ && sink.wants_more());
    } else {
      this->function().process(rows, values...);
    }
  }

  std::vector<std::int32_t> input_rows_;
  std::int64_t next_row_ = 0;
  bool is_open_ = false;  // The row at next_row_ is part-way through.
};

inline TableCalls& table_of(void* instance) {
  return *static_cast<TableCalls*>(static_cast<Instance*>(instance));
}

inline UdfkitStatus process(void* instance, const UdfkitBatch* batch, UdfkitResult* result,
                            UdfkitError* error) {
  return guarded(*error, [&] { return table_of(instance).process(*batch, *result, *error); });
}

inline UdfkitStatus close(void* instance, UdfkitResult* result, UdfkitError* error) {
  return guarded(*error, [&] { return table_of(instance).close(*result); });
}

}  // namespace udfkit::detail
