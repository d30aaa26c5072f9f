#include "call/instances.hpp"

#include <algorithm>

#include "call/arguments.hpp"
#include "call/failed_row.hpp"
#include "call/result.hpp"
#include "support/fail.hpp"

namespace udfkit::loader {
namespace {

// What the three kinds share: the plugin's instance, and turning each failure into a named Error.
class Caller {
 protected:
  explicit Caller(std::shared_ptr<const CallSite> site)
      : site_(std::move(site)),
        callbacks_(*site_->plan().callbacks),
        instance_(site_->make_instance()),
        arguments_(site_->plan().arguments, site_->binding().accepts_null,
                   site_->binding().uses_views) {}

  // `first_row` is read after a failure, so `work` may advance it.
  template <class Work>
  [[gnu::always_inline]] decltype(auto) guarded(const std::int64_t& first_row, Work work) {
    if (failure_) throw Error(*failure_);
    try {
      return work();
    } catch (const Error& error) {
      failure_ = site_->named(error, first_row);
      throw Error(*failure_);
    }
  }

  template <class... Parameters, class... Given>
  [[gnu::always_inline]] UdfkitStatus call(UdfkitStatus (*callback)(void*, Parameters...),
                                           Given... given) {
    UdfkitStatus status = UDFKIT_FAILED;
    try {
      const RunningPlugin running = site_->enter();
      status = callback(instance_.get(), given..., error_.fresh());
    } catch (...) {
      fail("the plugin let an exception out of its callback");
    }
    if (status != UDFKIT_OK && status != UDFKIT_MORE) throw error_.to_error(status);
    return status;
  }

  // `work` runs the plugin on the batch, and checks what it gives.
  template <class Work>
  [[gnu::always_inline]] decltype(auto) showing_failed_row(const UdfkitBatch& rows, Work work) {
    try {
      return work();
    } catch (const Error& error) {
      throw with_failed_row(error, rows, site_->plan().arguments, site_->binding().uses_views);
    }
  }

  int slice_depth(int depth) const { return site_->binding().uses_views ? depth : -1; }

  const std::shared_ptr<const CallSite> site_;
  const UdfkitFunction& callbacks_;
  PluginInstance instance_;
  Arguments arguments_;
  std::optional<Error> failure_;

 private:
  ErrorSlot error_;
};

class Scalar final : public ScalarInstance, Caller {
 public:
  explicit Scalar(std::shared_ptr<const CallSite> site)
      : Caller(std::move(site)),
        result_(site_->plan().options.is_cancelled, site_->binding().result_type, slice_depth(0)),
        is_in_worker_(site_->plan().function.environment->is_in_worker) {}

  ColumnView evaluate(const Batch& batch, std::int64_t first_row) override {
    if (failure_) [[unlikely]]
      recover();
    return guarded(first_row, [&] {
      const UdfkitBatch& rows = arguments_.prepare(batch, first_row);
      return showing_failed_row(
          rows, [&]() __attribute__((always_inline)) {
            const UdfkitStatus status =
                call(callbacks_.evaluate, &rows, result_.start(rows.row_count));
            return result_.finish(status, rows.active_rows,
                                  {arguments_.sources(), nullptr, is_in_worker_});
          });
    });
  }

  std::shared_ptr<const void> keep_result() const override { return result_.keep(); }

 private:
  // An engine may go on after a failure, to find the rows that are good.
  [[gnu::noinline]] void recover() {
    if (site_->plan().function.info->is_stateful) return;
    instance_ = site_->make_instance();
    result_.make_column();
    failure_.reset();
  }

  Result result_;
  const bool is_in_worker_;
};

class Table final : public TableInstance, Caller {
 public:
  explicit Table(std::shared_ptr<const CallSite> site)
      : Caller(std::move(site)),
        result_(site_->plan().options.is_cancelled, site_->binding().result_type, slice_depth(1)) {}

  const TableRows& process(const Batch& batch, std::int64_t wanted_rows) override {
    guarded(first_row_, [&] {
      if (is_closed_) fail("the engine passed rows after close");
      if (batch.row_count > max_offset) fail("the engine passed a batch of 2^31 rows or more");
      if (part_ == nullptr) part_ = &arguments_.prepare(batch, first_row_);
      rows_.has_more = showing_failed_row(*part_, [&] {
        return call(callbacks_.process, part_, result_.start(wanted_rows)) == UDFKIT_MORE;
      });
      result_.finish_table(part_, arguments_.sources(), first_row_, rows_);
    });
    if (!rows_.has_more) {
      first_row_ += std::exchange(part_, nullptr)->row_count;
      rows_.has_more = first_row_ < batch.row_count;
      if (!rows_.has_more) first_row_ = 0;
    }
    return rows_;
  }

  const TableRows& close(std::int64_t wanted_rows) override {
    guarded(0, [&] {
      UdfkitResult* result = result_.start(wanted_rows);
      rows_.has_more = !is_closed_ && callbacks_.close != nullptr &&
                       call(callbacks_.close, result) == UDFKIT_MORE;
      is_closed_ = !rows_.has_more;
      result_.finish_table(nullptr, {}, 0, rows_);
      if (rows_.row_count != 0 && !site_->plan().function.info->forwards_on_close) {
        fail("it forwarded rows in close, but its manifest does not say forwards_on_close");
      }
    });
    return rows_;
  }

  std::shared_ptr<const void> keep_result() const override { return result_.keep(); }

 private:
  Result result_;
  TableRows rows_;
  // The part of the batch that the plugin is working through, and where in the batch it starts.
  const UdfkitBatch* part_ = nullptr;
  std::int64_t first_row_ = 0;
  bool is_closed_ = false;
};

class Aggregate final : public AggregateInstance, Caller {
 public:
  explicit Aggregate(std::shared_ptr<const CallSite> site)
      : Caller(std::move(site)),
        partial_{site_->binding().partial_type, site_->binding().partial_type},
        partials_({&partial_, 1}, {0}, false),
        partial_result_(site_->plan().options.is_cancelled, partial_.target, -1),
        result_(site_->plan().options.is_cancelled, site_->binding().result_type, -1, full_answer) {
  }

  void create_states(States states) override {
    guarded(0, [&] { call(callbacks_.create_states, states.data(), std::ssize(states)); });
  }

  void destroy_states(States states) noexcept override {
    const RunningPlugin running = site_->enter();
    if (callbacks_.destroy_states != nullptr)
      callbacks_.destroy_states(instance_.get(), states.data(), std::ssize(states));
  }

  void iterate(const Batch& batch, States states) override {
    update(Rows::Arguments, batch, states);
  }

  void merge(Input partials, std::int64_t row_count, States states) override {
    update(Rows::Partials, {{&partials, 1}, row_count}, states);
  }

  void combine(States sources, States targets) override {
    guarded(0, [&] {
      if (sources.size() != targets.size())
        fail("the engine passed {} sources for {} targets", sources.size(), targets.size());
      call(callbacks_.combine, sources.data(), targets.data(), std::ssize(sources));
    });
  }

  ColumnView terminate_partial(States states) override {
    return answer(callbacks_.terminate_partial, partial_result_, states);
  }
  ColumnView terminate(States states) override {
    return answer(callbacks_.terminate, result_, states);
  }

  void measure_states(States states, std::span<std::int64_t> sizes) override {
    std::ranges::fill(sizes, 0);
    if (callbacks_.size <= offsetof(UdfkitFunction, measure_states) ||
        callbacks_.measure_states == nullptr)
      return;
    guarded(0, [&] {
      call(callbacks_.measure_states, states.data(), std::ssize(states), sizes.data());
    });
    for (std::int64_t& size : sizes) size = std::clamp<std::int64_t>(size, 0, largest_state);
  }

 private:
  // Answers are asked for once, so a large buffer for them would cost page faults and serve no
  // more.
  static constexpr std::int64_t full_answer = 4 << 20;

  // Converted arguments then need no new memory.
  static constexpr std::int64_t rows_in_cache = 1 << 14;

  enum class Rows : std::uint8_t { Arguments, Partials };

  void update(Rows kind, const Batch& batch, States states) {
    const bool are_partials = kind == Rows::Partials;
    const auto callback = are_partials ? callbacks_.merge : callbacks_.iterate;
    Arguments& arguments = are_partials ? partials_ : arguments_;
    std::int64_t first_row = 0;
    guarded(first_row, [&] {
      const bool is_one_state = states.size() == 1;
      if (!is_one_state && std::ssize(states) != batch.row_count)
        fail("the engine passed {} states for {} rows", states.size(), batch.row_count);
      while (first_row < batch.row_count) {
        const UdfkitBatch& rows = arguments.prepare(batch, first_row, rows_in_cache);
        const auto add_rows = [&] {
          return call(callback, &rows, states.data() + (is_one_state ? 0 : first_row),
                      is_one_state ? 1 : rows.row_count);
        };
        if ((are_partials ? add_rows() : showing_failed_row(rows, add_rows)) == UDFKIT_MORE)
          fail("the plugin did not take the whole batch");
        first_row += rows.row_count;
      }
    });
  }

  ColumnView answer(decltype(UdfkitFunction::terminate) callback, Result& result, States states) {
    return guarded(0, [&] {
      return result.finish(call(callback, states.data(), result.start(std::ssize(states))), nullptr,
                           {});
    });
  }

  BoundArgument partial_;
  Arguments partials_;
  Result partial_result_;
  Result result_;
};

}  // namespace

void require_kind(const BoundFunction& function, FunctionKind kind) {
  if (function.info().kind != kind)
    fail("{}: its kind is {}, not {}", function.call_text(), name_of(function.info().kind),
         name_of(kind));
}

std::unique_ptr<ScalarInstance> make_scalar_instance(std::shared_ptr<const CallSite> site) {
  return std::make_unique<Scalar>(std::move(site));
}

std::unique_ptr<TableInstance> make_table_instance(std::shared_ptr<const CallSite> site) {
  return std::make_unique<Table>(std::move(site));
}

std::unique_ptr<AggregateInstance> make_aggregate_instance(std::shared_ptr<const CallSite> site) {
  return std::make_unique<Aggregate>(std::move(site));
}

}  // namespace udfkit::loader
