// One of the host's binds, with its instances and states.
#pragma once

#include <map>

#include "call/environment.hpp"
#include "fence/protocol.hpp"
#include "fence/server/server.hpp"
#include "fence/wire.hpp"
#include "udfkit/loader/state_pool.hpp"

namespace udfkit::loader {

class ServedBind {
 public:
  ServedBind(std::shared_ptr<const Plugin> plugin, std::shared_ptr<spdlog::logger> logger,
             CallObserver* observer, WireReader& request, WireWriter& reply);

  // `message` is all that `reader` reads from.
  void serve(Request request, std::span<const char> message, WireReader& reader, WireWriter& reply);

 private:
  class BatchReader {
   public:
    BatchReader(const std::vector<std::optional<Type>>& column_types, bool has_views);
    const Batch& read(WireReader& reader);
    const Batch& last() const { return batch_; }

   private:
    std::vector<std::unique_ptr<WireColumn>> columns_;  // Null for a constant.
    std::vector<Input> inputs_;
    Batch batch_;
  };

  struct Instance {
    BatchReader batches;
    std::unique_ptr<ScalarInstance> scalar = nullptr;
    std::unique_ptr<TableInstance> table = nullptr;
    std::vector<char> message = {};  // A table function reads its batch over several calls.
  };

  Instance& instance_at(std::uint64_t number);
  void serve_scalar(WireReader& reader, WireWriter& reply);
  void serve_table(Request request, std::span<const char> message, WireReader& reader,
                   WireWriter& reply);
  void serve_aggregate(Request request, WireReader& reader, WireWriter& reply);
  std::shared_ptr<void> observe(const Batch& batch) const;
  States states_at(std::span<const std::uint32_t> slots, std::vector<void*>& states);

  CallObserver* const observer_;
  std::vector<std::optional<Type>> column_types_;
  std::shared_ptr<const BoundFunction> function_;
  bool has_views_ = false;
  std::map<std::uint64_t, Instance> instances_;

  std::unique_ptr<AggregateInstance> aggregate_;
  std::optional<StatePool> pool_;
  std::vector<void*> slots_;
  std::vector<void*> states_;
};

}  // namespace udfkit::loader
