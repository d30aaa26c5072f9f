// What stands behind a bind and its instances.
#pragma once

#include <atomic>

#include "handles.hpp"
#include "support/fork.hpp"
#include "udfkit/loader/arrow.hpp"
#include "udfkit/loader/groups.hpp"
#include "udfkit/loader/state_pool.hpp"

namespace udfkit::capi {

struct Cancellation {
  bool is_requested() const { return by_call || (by_callback && by_callback()); }

  std::atomic<bool> by_call = false;
  std::function<bool()> by_callback;
};

struct Bind {
  // It is made on first use, since it costs an instance.
  loader::StatePool& state_pool() const;
  // Of an aggregate.
  loader::Input partials_in(const ArrowArray* partials) const;
  // An Error unless this argument's array is valid.
  void validate(std::size_t argument, const ArrowArray* array) const;

  std::string name;
  std::vector<std::unique_ptr<loader::ArrowType>> column_types;  // Null for a constant.
  std::shared_ptr<const loader::BoundFunction> function;
  std::shared_ptr<Cancellation> cancellation = std::make_shared<Cancellation>();
  bool validates_inputs = false;

  mutable loader::LongMutex mutex;  // Guards pool.
  mutable std::unique_ptr<loader::StatePool> pool;
};

}  // namespace udfkit::capi

struct UdfkitBound {
  std::shared_ptr<const udfkit::capi::Bind> bind;
};

struct UdfkitInstance {
  explicit UdfkitInstance(std::shared_ptr<const udfkit::capi::Bind> shared)
      : bind(std::move(shared)), inputs(bind->column_types.size()) {
    switch (bind->function->info().kind) {
      case udfkit::loader::FunctionKind::Scalar: scalar = bind->function->make_scalar(); break;
      case udfkit::loader::FunctionKind::Table: table = bind->function->make_table(); break;
      case udfkit::loader::FunctionKind::Aggregate:
        groups = std::make_unique<udfkit::loader::Groups>(*bind->function);
        break;
    }
  }

  template <class Kind>
  Kind& use(const std::unique_ptr<Kind>& instance) const {
    if (!instance || bind->cancellation->is_requested()) [[unlikely]]
      refuse(instance != nullptr);
    return *instance;
  }

  [[noreturn, gnu::noinline]] void refuse(bool is_of_kind) const {
    const std::string& call = bind->function->call_text();
    if (is_of_kind) throw udfkit::loader::Error(call + ": cancelled", UDFKIT_CANCELLED);
    throw udfkit::loader::Error(call + ": its kind is " +
                                std::string(name_of(bind->function->info().kind)));
  }

  [[gnu::always_inline]] udfkit::loader::Batch batch_of(const ArrowArray* const* arguments,
                                                        std::int64_t row_count) {
    if (row_count < 0 || bind->validates_inputs) [[unlikely]]
      check_batch(arguments, row_count);
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (const auto& type = bind->column_types[index])
        inputs[index] = type->input(*arguments[index]);
    }
    return {inputs, row_count};
  }

  [[gnu::noinline]] void check_batch(const ArrowArray* const* arguments,
                                     std::int64_t row_count) const {
    if (row_count < 0) throw udfkit::loader::Error("the engine passed a negative number of rows");
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (bind->column_types[index])
        bind->validate(index, arguments != nullptr ? arguments[index] : nullptr);
    }
  }

  const std::shared_ptr<const udfkit::capi::Bind> bind;
  std::vector<udfkit::loader::Input> inputs;
  std::unique_ptr<udfkit::loader::ScalarInstance> scalar;
  std::unique_ptr<udfkit::loader::TableInstance> table;
  std::unique_ptr<udfkit::loader::Groups> groups;
};
