#include <algorithm>
#include <atomic>

#include "handles.hpp"
#include "udfkit/loader/arrow.hpp"
#include "udfkit/loader/groups.hpp"

namespace loader = udfkit::loader;
using udfkit::capi::guarded;

namespace udfkit::capi {

struct Bind {
  std::vector<std::unique_ptr<loader::ArrowType>> column_types;  // Null for a constant.
  std::shared_ptr<const loader::BoundFunction> function;
  std::shared_ptr<std::atomic<bool>> is_cancelled = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace udfkit::capi

struct UdfkitBound {
  std::shared_ptr<const udfkit::capi::Bind> bind;
};

struct UdfkitInstance {
  explicit UdfkitInstance(std::shared_ptr<const udfkit::capi::Bind> shared)
      : bind(std::move(shared)), inputs(bind->column_types.size()) {
    switch (bind->function->info().kind) {
      case loader::FunctionKind::Scalar: scalar = bind->function->make_scalar(); break;
      case loader::FunctionKind::Table: table = bind->function->make_table(); break;
      case loader::FunctionKind::Aggregate:
        groups = std::make_unique<loader::Groups>(*bind->function);
        break;
    }
  }

  template <class Kind>
  Kind& use(const std::unique_ptr<Kind>& instance) const {
    if (!instance || *bind->is_cancelled) [[unlikely]]
      refuse(instance != nullptr);
    return *instance;
  }

  [[noreturn, gnu::noinline]] void refuse(bool is_of_kind) const {
    const std::string& call = bind->function->call_text();
    if (is_of_kind) throw loader::Error(call + ": cancelled", UDFKIT_CANCELLED);
    throw loader::Error(call + ": its kind is " +
                        std::string(name_of(bind->function->info().kind)));
  }

  loader::Batch batch_of(const ArrowArray* const* arguments, std::int64_t row_count) {
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (const auto& type = bind->column_types[index])
        inputs[index] = type->input(*arguments[index]);
    }
    return {inputs, row_count};
  }

  const std::shared_ptr<const udfkit::capi::Bind> bind;
  std::vector<loader::Input> inputs;
  std::unique_ptr<loader::ScalarInstance> scalar;
  std::unique_ptr<loader::TableInstance> table;
  std::unique_ptr<loader::Groups> groups;
};

namespace {

std::span<const std::int32_t> groups_of(const std::int32_t* groups, std::int64_t row_count) {
  return {groups, groups != nullptr && row_count > 0 ? static_cast<std::size_t>(row_count) : 0};
}

loader::Type with_input_row(const loader::Type& columns) {
  std::vector<std::string> names = columns.field_names();
  std::vector<loader::Type> types = columns.children();
  std::string name = "input_row";
  while (std::ranges::count(names, name) > 0) name += '_';
  names.insert(names.begin(), name);
  types.insert(types.begin(), loader::Type(loader::TypeId::Int));
  return loader::Type::structure(std::move(names), std::move(types));
}

}  // namespace

const UdfkitFailure* udfkit_bind(const UdfkitFound* found, int64_t argument_count,
                                 const ArrowSchema* const* types,
                                 const ArrowArray* const* constants, int32_t is_distinct,
                                 UdfkitBound** bound) {
  return guarded([&] {
    const auto bind = std::make_shared<udfkit::capi::Bind>();
    std::vector<loader::Argument> arguments;
    bool has_views = false;
    for (std::int64_t index = 0; index < argument_count; ++index) {
      try {
        const auto& type =
            *bind->column_types.emplace_back(std::make_unique<loader::ArrowType>(*types[index]));
        const ArrowArray* constant = constants != nullptr ? constants[index] : nullptr;
        if (constant != nullptr && constant->length != 1)
          throw loader::Error("is a constant, but has not just one row");
        arguments.push_back({type.type(), constant != nullptr ? std::optional(type.input(*constant))
                                                              : std::nullopt});
        has_views = has_views || type.has_views();
      } catch (const loader::Error& error) {
        throw loader::Error(std::string(found->name) + ": argument " + std::to_string(index + 1) +
                                " " + error.what(),
                            UDFKIT_BAD_ARGUMENT);
      }
    }
    bind->function = static_cast<const udfkit::capi::Found*>(found)->function.bind(
        arguments, {.is_distinct = is_distinct != 0,
                    .prefers_views = has_views,
                    .is_cancelled = [flag = bind->is_cancelled] { return flag->load(); }});
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      if (arguments[index].constant) bind->column_types[index].reset();
    }
    *bound = new UdfkitBound{bind};
  });
}

void udfkit_free_bound(UdfkitBound* bound) { delete bound; }

const UdfkitFailure* udfkit_result_type(const UdfkitBound* bound, ArrowSchema* type) {
  return guarded([&] {
    const loader::BoundFunction& function = *bound->bind->function;
    const bool is_table = function.info().kind == loader::FunctionKind::Table;
    export_type(is_table ? with_input_row(function.result_type()) : function.result_type(), *type);
  });
}

const UdfkitFailure* udfkit_partial_type(const UdfkitBound* bound, ArrowSchema* type) {
  return guarded([&] { export_type(bound->bind->function->partial_type(), *type); });
}

void udfkit_cancel(UdfkitBound* bound) { *bound->bind->is_cancelled = true; }

const UdfkitFailure* udfkit_make_instance(const UdfkitBound* bound, UdfkitInstance** instance) {
  return guarded([&] { *instance = new UdfkitInstance(bound->bind); });
}

void udfkit_free_instance(UdfkitInstance* instance) { delete instance; }

const UdfkitFailure* udfkit_evaluate(UdfkitInstance* instance, const ArrowArray* const* arguments,
                                     int64_t row_count, int64_t first_row, ArrowArray* result) {
  return guarded([&] {
    loader::ScalarInstance& scalar = instance->use(instance->scalar);
    export_result(scalar.evaluate(instance->batch_of(arguments, row_count), first_row), scalar,
                  *result);
  });
}

const UdfkitFailure* udfkit_process(UdfkitInstance* instance, const ArrowArray* const* arguments,
                                    int64_t row_count, int64_t wanted_rows, ArrowArray* rows,
                                    int32_t* has_more) {
  return guarded([&] {
    loader::TableInstance& table = instance->use(instance->table);
    const loader::TableRows& made =
        table.process(instance->batch_of(arguments, row_count),
                      std::clamp<std::int64_t>(wanted_rows, 1, 1 << 24));
    export_rows(made, table, *rows);
    *has_more = made.has_more;
  });
}

const UdfkitFailure* udfkit_finish(UdfkitInstance* instance, int64_t wanted_rows, ArrowArray* rows,
                                   int32_t* has_more) {
  return guarded([&] {
    loader::TableInstance& table = instance->use(instance->table);
    const loader::TableRows& made = table.close(std::clamp<std::int64_t>(wanted_rows, 1, 1 << 24));
    export_rows(made, table, *rows);
    *has_more = made.has_more;
  });
}

const UdfkitFailure* udfkit_iterate(UdfkitInstance* instance, const ArrowArray* const* arguments,
                                    int64_t row_count, const int32_t* groups) {
  return guarded([&] {
    instance->use(instance->groups)
        .iterate(instance->batch_of(arguments, row_count), groups_of(groups, row_count));
  });
}

const UdfkitFailure* udfkit_merge(UdfkitInstance* instance, const ArrowArray* partials,
                                  const int32_t* groups) {
  return guarded([&] {
    instance->use(instance->groups)
        .merge({partials}, partials->length, groups_of(groups, partials->length));
  });
}

const UdfkitFailure* udfkit_terminate_partial(UdfkitInstance* instance, int64_t first,
                                              int64_t count, ArrowArray* partials) {
  return guarded([&] {
    loader::Groups& groups = instance->use(instance->groups);
    export_result(groups.terminate_partial(first, count), groups.instance(), *partials);
  });
}

const UdfkitFailure* udfkit_terminate(UdfkitInstance* instance, int64_t first, int64_t count,
                                      ArrowArray* result) {
  return guarded([&] {
    loader::Groups& groups = instance->use(instance->groups);
    export_result(groups.terminate(first, count), groups.instance(), *result);
  });
}
