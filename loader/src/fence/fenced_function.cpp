#include "fence/fenced_function.hpp"

#include <spdlog/logger.h>

#include "call/instances.hpp"
#include "call/shared_data.hpp"
#include "fence/fenced_instances.hpp"
#include "support/fail.hpp"

namespace udfkit::loader {
namespace {

std::function<bool()> either(std::function<bool()> first, std::function<bool()> second) {
  if (!first || !second) return first ? first : second;
  return [first = std::move(first), second = std::move(second)] { return first() || second(); };
}

}  // namespace

FencedFunction::FencedFunction(Function function, std::string call_text,
                               std::vector<BoundArgument> arguments, BindOptions options)
    : function_(std::move(function)),
      arguments_(std::move(arguments)),
      is_distinct_(options.is_distinct),
      uses_views_(options.prefers_views && info().kind == FunctionKind::Scalar),
      sends_whole_batches_(function_.environment->hooks.sends_whole_batches),
      limits_(function_.environment->settings),
      request_options_{
          std::move(call_text), limits_.time,
          either(std::move(options.is_cancelled), function_.environment->is_interrupted)} {
  if (!function_.environment->workers)
    fail("{}: it is fenced, but this host has no worker program", request_options_.name);
  bind_in(function_.environment->workers->worker_of_this_thread(*function_.plugin, limits_.memory,
                                                                request_options_),
          result_type_, partial_type_);
}

FencedFunction::~FencedFunction() {
  for (const auto& bind : binds_) {
    notify(*bind, Request::Unbind, 0, [&](WireReader& reply) {
      const auto bytes = reply.get<std::size_t>();
      if (uses_shared_data_)
        bind->worker->note_kept_data({bytes, shared_data_budget(function_.settings())});
    });
  }
}

std::uint64_t FencedFunction::new_number() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

RemoteBind& FencedFunction::bind_in(const std::shared_ptr<Worker>& worker, Type& result_type,
                                    Type& partial_type) const {
  auto bind = std::make_unique<RemoteBind>();
  bind->worker = worker;
  bind->number = new_number();
  const auto write = [&](WireWriter& request) {
    request.put_bytes(info().class_name);
    request.put_bytes(function_.name);
    for (const auto* texts :
         {&function_.environment->settings, &function_.environment->file_paths}) {
      request.put(texts->size());
      for (const auto& [key, value] : *texts) {
        request.put_bytes(key);
        request.put_bytes(value);
      }
    }
    request.put(is_distinct_);
    request.put(uses_views_);
    request.put(arguments_.size());
    for (const BoundArgument& argument : arguments_) {
      request.put_bytes(argument.given.spelling());
      request.put(argument.constant.has_value());
      if (argument.constant) request.put_column(*argument.constant);
    }
  };
  call(*bind, Request::Bind, write, [&](WireReader& reply) {
    result_type = Type::parse(reply.get_text());
    partial_type = Type::parse(reply.get_text());
    uses_shared_data_ = reply.get_flag();
    if (info().kind == FunctionKind::Table && result_type.id() != TypeId::Struct)
      fail("it has no columns");
  });
  const std::lock_guard lock(mutex_);
  bind->place = static_cast<std::uint32_t>(binds_.size() + 1);
  return *binds_.emplace_back(std::move(bind));
}

RemoteBind& FencedFunction::bind_of_this_thread() const {
  const auto worker = function_.environment->workers->worker_of_this_thread(
      *function_.plugin, limits_.memory, request_options_);
  {
    const std::lock_guard lock(mutex_);
    for (const auto& bind : binds_) {
      if (bind->worker == worker) return *bind;
    }
  }
  for (const Lease& lease : function_.environment->leases) lease->renew();
  Type result_type;
  Type partial_type;
  RemoteBind& bind = bind_in(worker, result_type, partial_type);
  if (result_type != result_type_ || partial_type != partial_type_)
    fail("{}: initialize gave different answers for the same arguments", call_text());
  return bind;
}

RemoteBind& FencedFunction::bind_at(std::uint32_t place) const {
  const std::lock_guard lock(mutex_);
  return *binds_.at(place - 1);
}

std::vector<RemoteBind*> FencedFunction::binds() const {
  const std::lock_guard lock(mutex_);
  std::vector<RemoteBind*> all;
  all.reserve(binds_.size());
  for (const auto& bind : binds_) all.push_back(bind.get());
  return all;
}

std::int64_t FencedFunction::paced_rows(Request request) const {
  return sends_whole_batches_ ? max_offset : paces_[static_cast<std::size_t>(request)].rows();
}

std::int64_t FencedFunction::paced_output_rows() const {
  return sends_whole_batches_ ? max_offset : output_pace_.rows();
}

void FencedFunction::note_output(std::int64_t row_count, Pace::Seconds taken) const {
  output_pace_.note(row_count, taken, limits_.time);
}

void FencedFunction::call_paced(const RemoteBind& bind, Request request, std::int64_t row_count,
                                const Worker::Write& write, const Worker::Read& read) const {
  const auto start = std::chrono::steady_clock::now();
  call(bind, request, write, read);
  paces_[static_cast<std::size_t>(request)].note(
      row_count, std::chrono::steady_clock::now() - start, limits_.time);
}

void FencedFunction::call(const RemoteBind& bind, Request request, const Worker::Write& write,
                          const Worker::Read& read) const {
  const auto write_all = [&](WireWriter& writer) {
    writer.put(bind.number);
    write(writer);
  };
  bind.worker->call(request_options_, request, std::ref(write_all), read);
}

void FencedFunction::notify(const RemoteBind& bind, Request request, std::uint64_t instance,
                            const Worker::Read& read) const noexcept {
  try {
    if (!bind.worker->is_alive()) return;
    // The engine's way to cancel may be gone by now.
    bind.worker->call(
        {request_options_.name, request_options_.time_limit}, request,
        [&](WireWriter& writer) {
          writer.put(bind.number);
          writer.put(instance);
        },
        read);
  } catch (const std::exception& error) {
    function_.environment->logger->warn("while it was released, {}", error.what());
  }
}

std::string FencedFunction::display_string(std::span<const std::string> arguments) const {
  std::string shown;
  const auto write = [&](WireWriter& request) {
    request.put(arguments.size());
    for (const std::string& argument : arguments) request.put_bytes(argument);
  };
  call(bind_of_this_thread(), Request::Display, write,
       [&](WireReader& reply) { shown = reply.get_text(); });
  return shown;
}

Arguments FencedFunction::make_arguments() const {
  return {arguments_, std::vector<std::uint8_t>(arguments_.size(), 1), uses_views_};
}

const UdfkitBatch& FencedFunction::prepare(Arguments& arguments, const Batch& batch,
                                           std::int64_t first_row, std::int64_t most_rows) const
    try {
  return arguments.prepare(batch, first_row, most_rows);
} catch (const Error& error) {
  throw Error(call_text() + ": " + error.what(), error.status());
}

void FencedFunction::put_batch(WireWriter& request, const UdfkitBatch& batch) const {
  request.put(batch.row_count);
  for (std::size_t index = 0; index < arguments_.size(); ++index) {
    if (!arguments_[index].constant)
      request.put_column({*batch.arguments[index], arguments_[index].given,
                          uses_views_ ? ColumnView::Strings::Views : ColumnView::Strings::Offsets});
  }
}

StateLayout FencedFunction::state_layout() const {
  if (info().kind != FunctionKind::Aggregate) return {};
  return {sizeof(StateHandle), alignof(StateHandle), false};
}

std::shared_ptr<const FencedFunction> FencedFunction::self_as(FunctionKind kind) const {
  require_kind(*this, kind);
  return shared_from_this();
}

std::unique_ptr<ScalarInstance> FencedFunction::make_scalar() const {
  return make_fenced_scalar(self_as(FunctionKind::Scalar));
}
std::unique_ptr<TableInstance> FencedFunction::make_table() const {
  return make_fenced_table(self_as(FunctionKind::Table));
}
std::unique_ptr<AggregateInstance> FencedFunction::make_aggregate() const {
  return make_fenced_aggregate(self_as(FunctionKind::Aggregate));
}

}  // namespace udfkit::loader
