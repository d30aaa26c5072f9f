#include "check/subject.hpp"

#include "udfkit/loader/state_pool.hpp"

namespace udfkit::check {
namespace {

// Returns whether there are more.
bool add_forwarded(const loader::TableRows& forwarded, std::size_t first_row, std::size_t most,
                   Json& answer) {
  if (answer.size() + static_cast<std::size_t>(forwarded.row_count) > most) throw TooManyRows();
  const std::size_t start = answer.size();
  for (std::size_t row = 0; std::cmp_less(row, forwarded.row_count); ++row)
    answer.push_back(
        Json::array({forwarded.input_rows.empty()
                         ? Json()
                         : Json(first_row + static_cast<std::size_t>(forwarded.input_rows[row]))}));
  for (const loader::ColumnView& column : forwarded.columns) {
    std::size_t row = start;
    for (Json& value : to_json(column)) answer[row++].push_back(std::move(value));
  }
  return forwarded.has_more;
}

}  // namespace

Columns::Columns(const std::vector<Parameter>& parameters, std::span<const Json> rows,
                 Layout layout)
    : row_count_(std::ssize(rows)) {
  for (const Parameter& parameter : parameters) {
    Json values = Json::array();
    for (const Json& row : parameter.constant ? rows.first(0) : rows)
      values.push_back(row[inputs_.size()]);
    if (parameter.constant) values.push_back(*parameter.constant);
    inputs_.push_back(
        arrays_.emplace_back(std::make_unique<Array>(parameter.type, values, layout))->input());
  }
}

std::shared_ptr<const loader::BoundFunction> Subject::bind(bool prefers_views) const {
  const Columns constants(parameters, {});
  std::vector<loader::Argument> arguments;
  for (const Parameter& parameter : parameters)
    arguments.push_back(
        {parameter.type, parameter.constant
                             ? std::optional(constants.batch().arguments[arguments.size()])
                             : std::nullopt});
  return function.bind(arguments, {.prefers_views = prefers_views});
}

loader::Function with_environment(loader::Function function,
                                  const std::function<void(loader::Environment&)>& change) {
  const auto environment = std::make_shared<loader::Environment>(*function.environment);
  change(*environment);
  function.environment = environment;
  return function;
}

Json Subject::run(const Rows& rows, Feeding feeding) const {
  const auto bound = bind(feeding.layout.has_views);
  const auto for_each_batch = [&](auto action) {
    for (std::size_t first = 0, count = 0; first < rows.size(); first += count) {
      count = std::min(feeding.batch_size, rows.size() - first);
      action(Columns(parameters, std::span(rows).subspan(first, count), feeding.layout).batch(),
             first);
    }
  };
  Json answer = Json::array();
  if (bound->info().kind == loader::FunctionKind::Scalar) {
    const auto instance = bound->make_scalar();
    for_each_batch([&](const loader::Batch& batch, std::size_t first) {
      for (std::int64_t done = 0; done < batch.row_count;
           done = static_cast<std::int64_t>(answer.size() - first)) {
        for (Json& value : to_json(instance->evaluate(batch, done)))
          answer.push_back(std::move(value));
      }
    });
  } else if (bound->info().kind == loader::FunctionKind::Table) {
    const auto instance = bound->make_table();
    const std::size_t most = 2000 + 200 * rows.size();
    for_each_batch([&](const loader::Batch& batch, std::size_t first) {
      while (add_forwarded(instance->process(batch, feeding.wanted_rows), first, most, answer)) {
      }
    });
    while (add_forwarded(instance->close(feeding.wanted_rows), 0, most, answer)) {
    }
  } else {
    const auto instance = bound->make_aggregate();
    loader::StatePool pool(*bound);
    void* state = nullptr;
    pool.create(*instance, {&state, 1});
    for_each_batch([&](const loader::Batch& batch, std::size_t) {
      instance->iterate(batch, {&state, 1});
    });
    answer = to_json(instance->terminate({&state, 1}));
  }
  return answer;
}

Rows Subject::make_rows(std::size_t count, const std::function<Json(const loader::Type&)>& make,
                        Random& random) const {
  Rows rows(count, Json::array());
  for (Json& row : rows) {
    const bool is_example = random() % 4 == 0;
    const auto number = random();
    for (const Parameter& parameter : parameters) {
      const std::vector<Json>& examples = parameter.examples;
      row.push_back(parameter.constant                ? Json()
                    : is_example && !examples.empty() ? examples[number % examples.size()]
                                                      : make(parameter.type));
    }
  }
  return rows;
}

bool Subject::is_whole(const Json& row) const {
  std::size_t index = 0;
  return std::ranges::all_of(parameters, [&](const Parameter& parameter) {
    return !row[index++].is_null() || parameter.constant ||
           parameter.type.id() == loader::TypeId::Null;
  });
}

std::string Subject::shown_row(const Json& row) const {
  std::string text;
  for (std::size_t index = 0; index < parameters.size(); ++index)
    text += (index == 0 ? "" : ", ") +
            shown(parameters[index].type, parameters[index].constant.value_or(row[index]));
  return "(" + text + ")";
}

}  // namespace udfkit::check
