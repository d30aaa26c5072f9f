// Scalar and table functions. An instance lives in the worker of the thread that first calls it.
#include "fence/fenced_instances.hpp"

#include "fence/replies.hpp"
#include "support/fail.hpp"

namespace udfkit::loader {
namespace {

class RemoteInstance {
 protected:
  explicit RemoteInstance(std::shared_ptr<const FencedFunction> function)
      : function_(std::move(function)),
        arguments_(function_->make_arguments()),
        result_(nullptr, function_->result_type(), function_->uses_views() ? 0 : -1) {}

  ~RemoteInstance() {
    if (bind_ != nullptr) function_->notify(*bind_, Request::Release, number_);
  }

  template <class Write, class Read>
  void call(Request request, std::int64_t first_row, std::int64_t row_count, Write write,
            Read read) try {
    if (bind_ == nullptr) bind_ = &function_->bind_of_this_thread();
    const auto write_all = [&](WireWriter& writer) {
      writer.put(number_);
      write(writer);
    };
    function_->call_paced(*bind_, request, row_count, std::ref(write_all), std::ref(read));
  } catch (const WorkerLost&) {
    throw;  // As it is, so that a time-out can be told from the rest.
  } catch (const Error& error) {
    rethrow_from_row(error, first_row);
  }

  // Between batches, an instance without state can start afresh in another worker.
  void leave_lost_worker() {
    if (bind_ != nullptr && bind_->worker->is_lost() && !has_state()) bind_ = nullptr;
  }

  bool has_state() const {
    return function_->info().is_stateful || function_->info().forwards_on_close;
  }

  const UdfkitBatch& next_rows(Request request, const Batch& batch, std::int64_t first_row) {
    leave_lost_worker();
    const std::int64_t most_rows = single_rows_left_ > 0 ? 1 : function_->paced_rows(request);
    if (single_rows_left_ > 0) --single_rows_left_;
    return function_->prepare(arguments_, batch, first_row, most_rows);
  }

  // After a time-out. Slow rows may have followed quick ones; row by row, only a hang is too slow.
  bool retries_singly(const UdfkitBatch& rows) {
    if (rows.row_count == 1 || has_state() || !function_->info().is_deterministic ||
        function_->sends_whole_batches())
      return false;
    single_rows_left_ = rows.row_count;
    return true;
  }

  const std::shared_ptr<const FencedFunction> function_;
  Arguments arguments_;
  Result result_;

 private:
  const std::uint64_t number_ = FencedFunction::new_number();
  const RemoteBind* bind_ = nullptr;
  std::int64_t single_rows_left_ = 0;
};

class FencedScalar final : public ScalarInstance, RemoteInstance {
 public:
  explicit FencedScalar(std::shared_ptr<const FencedFunction> function)
      : RemoteInstance(std::move(function)), joined_(function_->result_type()) {}

  ColumnView evaluate(const Batch& batch, std::int64_t first_row) override {
    const auto ask = [&](std::int64_t done) { return evaluate_some(batch, first_row + done); };
    return joined_.gather(batch.row_count - first_row, std::ref(ask));
  }

  std::shared_ptr<const void> keep_result() const override {
    return joined_.has_last() ? nullptr : result_.keep();
  }

 private:
  ResultPart evaluate_some(const Batch& batch, std::int64_t first_row) {
    const UdfkitBatch& rows = next_rows(Request::Evaluate, batch, first_row);
    std::optional<ResultPart> answer;
    try {
      call(
          Request::Evaluate, first_row, rows.row_count,
          [&](WireWriter& request) { function_->put_batch(request, rows); },
          [&](WireReader& reply) {
            answer = {read_rows(reply, result_, function_->result_type(), rows.row_count,
                                {arguments_.sources()}),
                      reply.position()};
          });
    } catch (const WorkerTimedOut&) {
      if (!retries_singly(rows)) throw;
      return evaluate_some(batch, first_row);
    }
    return *answer;
  }

  JoinedResult joined_;
};

class FencedTable final : public TableInstance, RemoteInstance {
 public:
  explicit FencedTable(std::shared_ptr<const FencedFunction> function)
      : RemoteInstance(std::move(function)) {}

  const TableRows& process(const Batch& batch, std::int64_t wanted_rows) override {
    do {
      process_some(batch, wanted_rows);
    } while (rows_.row_count == 0 && rows_.has_more);
    return rows_;
  }

  const TableRows& close(std::int64_t wanted_rows) override {
    leave_lost_worker();
    const auto write = [&](WireWriter& request) {
      request.put(std::min(wanted_rows, function_->paced_output_rows()));
    };
    call_for_rows(Request::Close, write, nullptr);
    return rows_;
  }

 private:
  void process_some(const Batch& batch, std::int64_t wanted_rows) {
    const bool is_new = part_ == nullptr;
    if (is_new) part_ = &next_rows(Request::Process, batch, first_row_);
    const auto write = [&](WireWriter& request) {
      request.put(std::min(wanted_rows, function_->paced_output_rows()));
      request.put(is_new);
      if (is_new) function_->put_batch(request, *part_);
    };
    try {
      call_for_rows(Request::Process, write, part_);
    } catch (const WorkerTimedOut&) {
      if (!is_new || !retries_singly(*part_)) throw;
      part_ = nullptr;
      return process_some(batch, wanted_rows);
    }
    if (!rows_.has_more) {
      first_row_ += std::exchange(part_, nullptr)->row_count;
      rows_.has_more = first_row_ < batch.row_count;
      if (!rows_.has_more) first_row_ = 0;
    }
  }

  template <class Write>
  void call_for_rows(Request request, Write write, const UdfkitBatch* batch) {
    const auto start = std::chrono::steady_clock::now();
    call(request, batch != nullptr ? first_row_ : 0, batch != nullptr ? batch->row_count : 0, write,
         [&](WireReader& reply) { read_table_rows(reply, batch); });
    function_->note_output(rows_.row_count, std::chrono::steady_clock::now() - start);
  }

  void read_table_rows(WireReader& reply, const UdfkitBatch* batch) {
    UdfkitResult* result = result_.start(0);
    const std::vector<Type>& types = function_->result_type().children();
    std::int64_t count = 0;
    for (std::size_t index = 0; index < types.size(); ++index) {
      const std::int64_t rows = reply.get_column(types[index], *result->column->children[index]);
      if (std::exchange(count, rows) != rows && index > 0) fail("its columns differ in length");
    }
    const auto input_rows = reply.get_array<std::int32_t>();
    if (std::ssize(input_rows) != (batch != nullptr ? count : 0) ||
        result->column->reserve(result->column, count, 0) != UDFKIT_OK ||
        result->forward(result, batch != nullptr ? input_rows.data() : nullptr, count) != UDFKIT_OK)
      fail("its rows cannot be taken");
    rows_.has_more = reply.get_flag();
    result_.finish_table(batch, {}, first_row_, rows_);
  }

  TableRows rows_;
  const UdfkitBatch* part_ = nullptr;
  std::int64_t first_row_ = 0;
};

}  // namespace

std::unique_ptr<ScalarInstance> make_fenced_scalar(std::shared_ptr<const FencedFunction> function) {
  return std::make_unique<FencedScalar>(std::move(function));
}

std::unique_ptr<TableInstance> make_fenced_table(std::shared_ptr<const FencedFunction> function) {
  return std::make_unique<FencedTable>(std::move(function));
}

}  // namespace udfkit::loader
