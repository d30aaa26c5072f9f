// A bind whose plugin runs in workers. Each worker that it uses has a bind of its own, which does
// all that one in the host would.
#pragma once

#include <atomic>

#include "call/arguments.hpp"
#include "fence/crew.hpp"

namespace udfkit::loader {

// The bind in one worker.
struct RemoteBind {
  std::shared_ptr<Worker> worker;
  std::uint64_t number = 0;
  std::uint32_t place = 0;  // Among the remote binds of its function, from 1.

  std::mutex mutex;  // Guards the slots of aggregate states, below.
  std::uint32_t slot_count = 0;
  std::vector<std::uint32_t> free_slots;
  std::vector<std::uint32_t> abandoned_slots;  // The worker has yet to hear of these.
};

class FencedFunction final : public BoundFunction,
                             public std::enable_shared_from_this<FencedFunction> {
 public:
  FencedFunction(Function function, std::string call_text, std::vector<BoundArgument> arguments,
                 BindOptions options);
  ~FencedFunction() override;

  const ClassInfo& info() const override { return *function_.info; }
  const std::string& call_text() const override { return errand_.name; }
  const Type& result_type() const override { return result_type_; }
  const Type& partial_type() const override { return partial_type_; }
  StateLayout state_layout() const override;
  bool uses_views() const override { return uses_views_; }
  std::string display_string(std::span<const std::string> arguments) const override;
  std::unique_ptr<ScalarInstance> make_scalar() const override;
  std::unique_ptr<TableInstance> make_table() const override;
  std::unique_ptr<AggregateInstance> make_aggregate() const override;

  RemoteBind& bind_of_this_thread() const;
  RemoteBind& bind_at(std::uint32_t place) const;
  void call(const RemoteBind& bind, Request request, const Worker::Write& write,
            const Worker::Read& read = nullptr) const;
  // For a destructor: a failure goes to the log.
  void notify(const RemoteBind& bind, Request request, std::uint64_t instance) const noexcept;

  // It brings the engine's layout into one that can be sent.
  Arguments make_arguments() const;
  const UdfkitBatch& prepare(Arguments& arguments, const Batch& batch,
                             std::int64_t first_row) const;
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
  const FenceLimits limits_;
  const Errand errand_;
  Type result_type_;
  Type partial_type_;
  mutable std::mutex mutex_;  // Guards binds_.
  mutable std::vector<std::unique_ptr<RemoteBind>> binds_;
};

}  // namespace udfkit::loader
