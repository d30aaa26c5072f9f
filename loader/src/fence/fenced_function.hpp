// A bind whose plugin runs in workers. Each worker that it uses has a bind of its own, which does
// all that one in the host would.
#pragma once

#include <array>
#include <atomic>

#include "call/arguments.hpp"
#include "fence/pace.hpp"
#include "fence/remote_bind.hpp"
#include "fence/worker_pool.hpp"

namespace udfkit::loader {

class FencedFunction final : public BoundFunction,
                             public std::enable_shared_from_this<FencedFunction> {
 public:
  FencedFunction(Function function, std::string call_text, std::vector<BoundArgument> arguments,
                 BindOptions options);
  ~FencedFunction() override;

  const ClassInfo& info() const override { return *function_.info; }
  const std::string& call_text() const override { return request_options_.name; }
  const Type& result_type() const override { return result_type_; }
  const Type& partial_type() const override { return partial_type_; }
  StateLayout state_layout() const override;
  bool uses_views() const override { return uses_views_; }
  bool uses_shared_data() const override { return uses_shared_data_; }
  std::string display_string(std::span<const std::string> arguments) const override;
  std::unique_ptr<ScalarInstance> make_scalar() const override;
  std::unique_ptr<TableInstance> make_table() const override;
  std::unique_ptr<AggregateInstance> make_aggregate() const override;

  RemoteBind& bind_of_this_thread() const;
  RemoteBind& bind_at(std::uint32_t place) const;
  std::vector<RemoteBind*> binds() const;
  void call(const RemoteBind& bind, Request request, const Worker::Write& write,
            const Worker::Read& read = nullptr) const;
  // The most rows or states that the next such request may have.
  std::int64_t paced_rows(Request request) const;
  // As `call`, for a request whose time goes by its rows.
  void call_paced(const RemoteBind& bind, Request request, std::int64_t row_count,
                  const Worker::Write& write, const Worker::Read& read = nullptr) const;
  // The same for the rows that a table function is asked to give.
  std::int64_t paced_output_rows() const;
  void note_output(std::int64_t row_count, Pace::Seconds taken) const;
  bool sends_whole_batches() const { return sends_whole_batches_; }
  // For a destructor: a failure goes to the log.
  void notify(const RemoteBind& bind, Request request, std::uint64_t instance,
              const Worker::Read& read = nullptr) const noexcept;

  // It brings the engine's layout into one that can be sent.
  Arguments make_arguments() const;
  const UdfkitBatch& prepare(Arguments& arguments, const Batch& batch, std::int64_t first_row,
                             std::int64_t most_rows) const;
  void put_batch(WireWriter& request, const UdfkitBatch& batch) const;

  static std::uint64_t new_number();

  // Once a state is lost on its way between workers, none can be trusted.
  mutable std::atomic<bool> has_lost_state = false;

 private:
  RemoteBind& bind_in(const std::shared_ptr<Worker>& worker, Type& result_type,
                      Type& partial_type) const;
  std::shared_ptr<const FencedFunction> self_as(FunctionKind kind) const;

  const Function function_;
  const std::vector<BoundArgument> arguments_;
  const bool is_distinct_;
  const bool uses_views_;
  const bool sends_whole_batches_;
  const FenceLimits limits_;
  const RequestOptions request_options_;
  Type result_type_;
  Type partial_type_;
  mutable std::atomic<bool> uses_shared_data_ = false;
  mutable std::array<Pace, static_cast<std::size_t>(Request::Terminate) + 1> paces_;
  mutable Pace output_pace_;
  mutable ShortMutex mutex_;  // Guards binds_.
  mutable std::vector<std::unique_ptr<RemoteBind>> binds_;
};

}  // namespace udfkit::loader
