// Scalar and table functions. An instance lives in the worker of the thread that first calls it.
#include "fence/fenced_instances.hpp"

#include "text/fail.hpp"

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
  void call(Request request, std::int64_t first_row, Write write, Read read) try {
    if (bind_ == nullptr) bind_ = &function_->bind_of_this_thread();
    const auto write_all = [&](WireWriter& writer) {
      writer.put(number_);
      write(writer);
    };
    function_->call(*bind_, request, std::ref(write_all), std::ref(read));
  } catch (const WorkerLost&) {
    // An engine may go on after a failure, and a function without state can start afresh.
    const ClassInfo& info = function_->info();
    if (info.kind == FunctionKind::Scalar && !info.is_stateful) bind_ = nullptr;
    throw;
  } catch (const Error& error) {
    rethrow_from_row(error, first_row);
  }

  const std::shared_ptr<const FencedFunction> function_;
  Arguments arguments_;
  Result result_;

 private:
  const std::uint64_t number_ = FencedFunction::new_number();
  const RemoteBind* bind_ = nullptr;
};

class FencedScalar final : public ScalarInstance, RemoteInstance {
 public:
  explicit FencedScalar(std::shared_ptr<const FencedFunction> function)
      : RemoteInstance(std::move(function)) {}

  ColumnView evaluate(const Batch& batch, std::int64_t first_row) override {
    const UdfkitBatch& rows = function_->prepare(arguments_, batch, first_row);
    std::optional<ColumnView> answer;
    call(
        Request::Evaluate, first_row,
        [&](WireWriter& request) { function_->put_batch(request, rows); },
        [&](WireReader& reply) {
          answer = read_rows(reply, result_, function_->result_type(), rows.row_count,
                             {arguments_.sources()});
        });
    return *answer;
  }

  std::shared_ptr<const void> keep_result() const override { return result_.keep(); }
};

class FencedTable final : public TableInstance, RemoteInstance {
 public:
  explicit FencedTable(std::shared_ptr<const FencedFunction> function)
      : RemoteInstance(std::move(function)) {}

  const TableRows& process(const Batch& batch, std::int64_t wanted_rows) override {
    const bool is_new = part_ == nullptr;
    if (is_new) part_ = &function_->prepare(arguments_, batch, first_row_);
    const auto write = [&](WireWriter& request) {
      request.put(wanted_rows);
      request.put(is_new);
      if (is_new) function_->put_batch(request, *part_);
    };
    call(Request::Process, first_row_, write,
         [&](WireReader& reply) { read_table_rows(reply, part_); });
    if (!rows_.has_more) {
      first_row_ += std::exchange(part_, nullptr)->row_count;
      rows_.has_more = first_row_ < batch.row_count;
      if (!rows_.has_more) first_row_ = 0;
    }
    return rows_;
  }

  const TableRows& close(std::int64_t wanted_rows) override {
    call(
        Request::Close, 0, [&](WireWriter& request) { request.put(wanted_rows); },
        [&](WireReader& reply) { read_table_rows(reply, nullptr); });
    return rows_;
  }

 private:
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

ColumnView read_rows(WireReader& reply, Result& result, const Type& type, std::int64_t asked_rows,
                     const SliceSources& sources) {
  UdfkitResult* abi = result.start(asked_rows);
  abi->row_count = reply.get_column(type, *abi->column);
  return result.finish(abi->row_count < asked_rows ? UDFKIT_MORE : UDFKIT_OK, nullptr, sources);
}

void rethrow_from_row(const Error& error, std::int64_t first_row) {
  const bool has_row = error.row() && *error.row() <= max_offset;
  throw Error(error.what(), error.status(),
              has_row ? std::optional(*error.row() + first_row) : std::nullopt);
}

std::unique_ptr<ScalarInstance> make_fenced_scalar(std::shared_ptr<const FencedFunction> function) {
  return std::make_unique<FencedScalar>(std::move(function));
}

std::unique_ptr<TableInstance> make_fenced_table(std::shared_ptr<const FencedFunction> function) {
  return std::make_unique<FencedTable>(std::move(function));
}

}  // namespace udfkit::loader
