#include "fence/server/served_bind.hpp"

#include <algorithm>
#include <list>

#include "call/bind.hpp"
#include "data/batch_slicer.hpp"
#include "fence/replies.hpp"
#include "plugins/plugin.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/arrow.hpp"

namespace udfkit::loader {
namespace {

std::chrono::nanoseconds coarse_time() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

// An aggregate's rows cannot be tried again after a time-out, so the host hears how they get on.
void iterate_in_slices(AggregateInstance& aggregate, const Batch& batch, States states) {
  constexpr std::int64_t slice_rows = 64;
  constexpr std::chrono::milliseconds report_interval(50);
  BatchSlicer slicer;
  auto reported = coarse_time();
  for (std::int64_t first = 0; first < batch.row_count; first += slice_rows) {
    const std::int64_t count = std::min(slice_rows, batch.row_count - first);
    try {
      aggregate.iterate(slicer.slice(batch.arguments, first, count),
                        states.size() == 1 ? states
                                           : states.subspan(static_cast<std::size_t>(first),
                                                            static_cast<std::size_t>(count)));
    } catch (const Error& error) {
      rethrow_from_row(error, first);
    }
    if (coarse_time() - reported < report_interval) continue;
    send_length(worker_socket, progress_mark);
    reported = coarse_time();
  }
}

}  // namespace

ServedBind::BatchReader::BatchReader(const std::vector<std::optional<Type>>& column_types,
                                     bool has_views) {
  for (const auto& type : column_types) {
    columns_.push_back(type ? std::make_unique<WireColumn>(*type) : nullptr);
    inputs_.push_back({nullptr, has_views && type && type->has_bytes() ? &view_schema : nullptr});
  }
}

const Batch& ServedBind::BatchReader::read(WireReader& reader) {
  batch_ = {inputs_, reader.get<std::int64_t>()};
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    if (columns_[index]) inputs_[index].array = &columns_[index]->read(reader);
  }
  return batch_;
}

ServedBind::ServedBind(std::shared_ptr<const Plugin> plugin, std::shared_ptr<spdlog::logger> logger,
                       CallObserver* observer, WireReader& request, WireWriter& reply)
    : observer_(observer) {
  Function function;
  function.info = plugin->manifest().find(request.get_bytes());
  if (function.info == nullptr) fail("the plugin has changed since the host read it");
  function.plugin = std::move(plugin);
  function.name = request.get_bytes();
  const auto environment = std::make_shared<Environment>();
  environment->logger = std::move(logger);
  for (auto* texts : {&environment->settings, &environment->file_paths}) {
    for (auto left = request.get<std::size_t>(); left > 0; --left) {
      const std::string key(request.get_bytes());
      (*texts)[key] = request.get_bytes();
    }
  }
  environment->is_in_worker = true;
  function.environment = environment;
  const bool is_distinct = request.get_flag();
  has_views_ = request.get_flag();
  std::vector<Argument> arguments(request.get<std::size_t>());
  std::list<WireColumn> constants;
  for (Argument& argument : arguments) {
    argument.type = Type::parse(request.get_bytes());
    if (request.get_flag())
      argument.constant = {&constants.emplace_back(argument.type).read(request)};
    column_types_.push_back(argument.constant ? std::nullopt : std::optional(argument.type));
  }
  function_ = bind_in_process(function, arguments,
                              {.is_distinct = is_distinct, .prefers_views = has_views_});
  reply.put_bytes(function_->result_type().spelling());
  reply.put_bytes(function_->partial_type().spelling());
  reply.put(function_->uses_shared_data());
}

void ServedBind::serve(Request request, std::span<const char> message, WireReader& reader,
                       WireWriter& reply) {
  if (request == Request::Display) {
    std::vector<std::string> arguments(reader.get<std::size_t>());
    for (std::string& argument : arguments) argument = reader.get_bytes();
    reply.put_bytes(function_->display_string(arguments));
  } else if (request == Request::Release) {
    instances_.erase(reader.get<std::uint64_t>());
  } else if (request == Request::Evaluate) {
    serve_scalar(reader, reply);
  } else if (request == Request::Process || request == Request::Close) {
    serve_table(request, message, reader, reply);
  } else {
    try {
      serve_aggregate(request, reader, reply);
    } catch (const Error&) {
      aggregate_.reset();  // It stands for all of the host's instances, and only one has failed.
      throw;
    }
  }
}

ServedBind::Instance& ServedBind::instance_at(std::uint64_t number) {
  const auto found = instances_.find(number);
  return found != instances_.end()
             ? found->second
             : instances_.emplace(number, Instance{BatchReader(column_types_, has_views_)})
                   .first->second;
}

void ServedBind::serve_scalar(WireReader& reader, WireWriter& reply) {
  Instance& instance = instance_at(reader.get<std::uint64_t>());
  if (!instance.scalar) instance.scalar = function_->make_scalar();
  const Batch& batch = instance.batches.read(reader);
  const auto observed = observe(batch);
  const ColumnView result = instance.scalar->evaluate(batch, 0);
  if (has_views_ && result.type().has_bytes()) return reply.put_slices(result);
  reply.put_column(result);
}

void ServedBind::serve_table(Request request, std::span<const char> message, WireReader& reader,
                             WireWriter& reply) {
  Instance& instance = instance_at(reader.get<std::uint64_t>());
  if (!instance.table) instance.table = function_->make_table();
  const auto wanted_rows = reader.get<std::int64_t>();
  if (request == Request::Process && reader.get_flag()) {
    instance.message.assign(message.begin(), message.end());
    WireReader kept(instance.message, reader.position());
    instance.batches.read(kept);
  }
  const auto observed = request == Request::Process ? observe(instance.batches.last()) : nullptr;
  const TableRows& rows = request == Request::Process
                              ? instance.table->process(instance.batches.last(), wanted_rows)
                              : instance.table->close(wanted_rows);
  for (const ColumnView& column : rows.columns) reply.put_column(column);
  reply.put_array(rows.input_rows);
  reply.put(rows.has_more);
}

void ServedBind::serve_aggregate(Request request, WireReader& reader, WireWriter& reply) {
  if (!aggregate_) aggregate_ = function_->make_aggregate();
  if (!pool_) pool_.emplace(*function_);
  std::vector<void*> others;
  for (const std::uint32_t slot : reader.get_array<std::uint32_t>()) {
    if (slot < slots_.size() && slots_[slot] != nullptr)
      others.push_back(std::exchange(slots_[slot], nullptr));
  }
  pool_->destroy(others);
  const States states = states_at(reader.get_array<std::uint32_t>(), states_);
  const auto observed_states =
      observer_ != nullptr ? observer_->around_states(states_, function_->state_layout()) : nullptr;
  if (request == Request::Iterate) {
    const Batch& batch = instance_at(0).batches.read(reader);
    const auto observed = observe(batch);
    if (observed) return aggregate_->iterate(batch, states);
    iterate_in_slices(*aggregate_, batch, states);
  } else if (request == Request::Merge) {
    const auto row_count = reader.get<std::int64_t>();
    aggregate_->merge({&WireColumn(function_->partial_type()).read(reader)}, row_count, states);
  } else if (request == Request::Combine) {
    aggregate_->combine(states_at(reader.get_array<std::uint32_t>(), others), states);
  } else if (request == Request::Measure) {
    std::vector<std::int64_t> sizes(states.size());
    aggregate_->measure_states(states, sizes);
    for (std::int64_t& size : sizes)
      size += static_cast<std::int64_t>(function_->state_layout().size);
    reply.put_array(std::span(sizes));
  } else {
    reply.put_column(request == Request::Terminate ? aggregate_->terminate(states)
                                                   : aggregate_->terminate_partial(states));
  }
}

std::shared_ptr<void> ServedBind::observe(const Batch& batch) const {
  return observer_ != nullptr ? observer_->around_rows(*function_, batch) : nullptr;
}

States ServedBind::states_at(std::span<const std::uint32_t> slots, std::vector<void*>& states) {
  states.resize(slots.size());
  std::ranges::transform(slots, states.begin(), [&](std::uint32_t slot) {
    if (slot >= slots_.size()) slots_.resize(slot + std::size_t{1});
    if (slots_[slot] == nullptr) {
      void* state = nullptr;
      pool_->create(*aggregate_, {&state, 1});
      slots_[slot] = state;
    }
    return slots_[slot];
  });
  return states;
}

}  // namespace udfkit::loader
