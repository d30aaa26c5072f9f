// Binding a function, and calling it on batches.
#include "binds.hpp"

using namespace udfkit::capi;
namespace loader = udfkit::loader;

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

loader::Argument add_argument(Bind& bind, const ArrowSchema& schema, const ArrowArray* constant) {
  const std::size_t index = bind.column_types.size();
  try {
    bind.column_types.push_back(std::make_unique<loader::ArrowType>(schema));
    if (constant != nullptr && constant->length != 1)
      throw loader::Error("is a constant, but has not just one row");
  } catch (const loader::Error& error) {
    throw loader::Error(error.what(), UDFKIT_BAD_ARGUMENT).about_argument(index).about(bind.name);
  }
  const loader::ArrowType& type = *bind.column_types.back();
  if (constant == nullptr) return {type.type()};
  if (bind.validates_inputs) bind.validate(index, constant);
  return {type.type(), type.input(*constant)};
}

}  // namespace

void Bind::validate(std::size_t argument, const ArrowArray* array) const {
  loader::for_argument(name, argument, [&] {
    if (array == nullptr) throw loader::Error("has no array", UDFKIT_BAD_ARGUMENT);
    column_types[argument]->validate(*array);
  });
}

loader::Input Bind::partials_in(const ArrowArray* partials) const {
  if (!validates_inputs) return {partials};
  ArrowSchema schema{};
  export_type(function->partial_type(), schema);
  const std::unique_ptr<ArrowSchema, void (*)(ArrowSchema*)> owner(&schema, schema.release);
  try {
    if (partials == nullptr) throw loader::Error("is missing", UDFKIT_BAD_ARGUMENT);
    loader::ArrowType(schema).validate(*partials);
  } catch (const loader::Error& error) {
    throw loader::Error(name + ": the array of partials " + error.what(), error.status());
  }
  return {partials};
}

const UdfkitFailure* udfkit_bind(const UdfkitFound* found, int64_t argument_count,
                                 const ArrowSchema* const* types,
                                 const ArrowArray* const* constants, int32_t is_distinct,
                                 UdfkitBound** bound) {
  const UdfkitCallOptions options{.size = sizeof options,
                                  .is_cancelled = nullptr,
                                  .context = nullptr,
                                  .is_distinct = is_distinct,
                                  .reserved = 0};
  return udfkit_bind_with_options(found, argument_count, types, constants, &options, bound);
}

const UdfkitFailure* udfkit_bind_with_options(const UdfkitFound* found, int64_t argument_count,
                                              const ArrowSchema* const* types,
                                              const ArrowArray* const* constants,
                                              const UdfkitCallOptions* options,
                                              UdfkitBound** bound) {
  return guarded([&] {
    const UdfkitCallOptions given = in_full(options);
    const auto bind = std::make_shared<Bind>();
    bind->name = found->name;
    bind->validates_inputs = found_of(found).validates_inputs;
    bind->cancellation->by_callback = as_question(given.is_cancelled, given.context);
    std::vector<loader::Argument> arguments;
    for (std::size_t index = 0; index < checked_count(argument_count); ++index)
      arguments.push_back(
          add_argument(*bind, *types[index], constants != nullptr ? constants[index] : nullptr));
    bind->function = found_of(found).function.bind(
        arguments,
        {.is_distinct = given.is_distinct != 0,
         .prefers_views = std::ranges::any_of(bind->column_types, &loader::ArrowType::has_views),
         .is_cancelled = std::bind_front(&Cancellation::is_requested, bind->cancellation)});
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

const UdfkitFailure* udfkit_display_string(const UdfkitBound* bound, const char* const* arguments,
                                           char** text) {
  return guarded(
      [&] { *text = new_text(bound->bind->function->display_string(items_of(arguments))); });
}

void udfkit_cancel(UdfkitBound* bound) { bound->bind->cancellation->by_call = true; }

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
    loader::Groups& own = instance->use(instance->groups);
    const loader::Input input = instance->bind->partials_in(partials);
    own.merge(input, partials->length, groups_of(groups, partials->length));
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

const UdfkitFailure* udfkit_measure_groups(UdfkitInstance* instance, int64_t* bytes) {
  return guarded([&] { *bytes = instance->use(instance->groups).measure(); });
}
