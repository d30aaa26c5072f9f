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

template <class V>
struct TableShape {
  using Output = FirstParameter<Process<V>>;
  using List = LaterParameters<Process<V>>;
};

template <Resumable V>
struct TableShape<V> {
  using Output = FirstParameter<Next<V>>;
  using List = typename ShapeOf<Open<V>>::List;
};

template <class V>
concept HasRows = std::is_constructible_v<typename TableShape<V>::Output, RowSink&>;

template <class V>
concept ForwardsOnClose = requires(typename V::Class& function,
                                   typename TableShape<V>::Output& rows) {
  Close<V>::call(function, rows);
};

template <class V>
class Table final : public InstanceOf<V, TableCalls> {
  using Output = typename TableShape<V>::Output;

 public:
  using List = typename V::template Given<typename TableShape<V>::List>;
  using Result = typename Output::Result;

  explicit Table(const CallSite& site) { this->template initialize<List, Result>(site); }

  UdfkitStatus process(const UdfkitBatch& batch, UdfkitResult& result,
                       UdfkitError& error) override {
    if constexpr (Generic<V>) check_result_type<Result>(*result.column);
    RowSink sink(result, input_rows_,
                 {batch.arguments, static_cast<std::size_t>(batch.argument_count)});
    Output rows(sink);
    std::int64_t row = next_row_;
    const auto process_row = [&](const auto&... values) __attribute__((always_inline)) {
      sink.start_input_row(row, first_slice_source_of(values...));
      forward_rows(sink, rows, values...);
      return sink.wants_more();
    };
    try {
      List::for_each_row(this->template arguments_of<List>(batch), row, process_row, ignore_gap);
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
    if constexpr (ForwardsOnClose<V>) {
      if constexpr (Generic<V>) check_result_type<Result>(*result.column);
      RowSink sink(result, input_rows_);
      Output rows(sink);
      Close<V>::call(this->function(), rows);
      sink.hand_over(false);
    } else if constexpr (Exists<Close<V>>) {
      Close<V>::call(this->function());
    }
    return UDFKIT_OK;
  }

 private:
  void forward_rows(const RowSink& sink, Output& rows, const auto&... values) {
    if constexpr (Resumable<V>) {
      if (!is_open_) Open<V>::call(this->function(), values...);
      do {
        is_open_ = Next<V>::call(this->function(), rows);
      } while (is_open_ && sink.wants_more());
    } else {
      Process<V>::call(this->function(), rows, values...);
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
