#include "udfkit/loader/row_function.hpp"

#include <algorithm>
#include <utility>

#include "udfkit/loader/error.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

// For a part of a template's shape.
bool has_variable(const Type& type) {
  return type.id() == TypeId::Null || std::ranges::any_of(type.children(), has_variable);
}

Type parse_declared(std::string_view spelling) try {
  return Type::parse(spelling);
} catch (const Error& error) {
  throw Error(std::string("has a bad declared type: ") + error.what(), UDFKIT_BAD_ARGUMENT);
}

Type natural_type(const Cell& cell) {
  switch (cell.kind) {
    case Cell::Kind::Null: return Type();
    case Cell::Kind::Integer: return Type(cell.is_large_integer() ? TypeId::Bigint : TypeId::Int);
    case Cell::Kind::Real: return Type(TypeId::Double);
    case Cell::Kind::Blob: return Type(TypeId::Binary);
    default: return Type(TypeId::String);
  }
}

// Whether an engine that lacks the type keeps its values in such cells.
bool stands_for(Cell::Kind kind, const Type& type) {
  switch (kind) {
    case Cell::Kind::Integer: return type.id() == TypeId::Boolean;
    case Cell::Kind::Real: return type.id() == TypeId::Float || type.id() == TypeId::Decimal;
    case Cell::Kind::Text:
    case Cell::Kind::Json:
      return type.id() == TypeId::Decimal || type.is_temporal() || type.is_nested();
    default: return false;
  }
}

// Nothing if the value itself must decide among several parameters.
std::optional<Type> type_by_kind(const Cell& cell, std::span<const Type> parameters) {
  const auto takes_integer = [&](const Type& type) {
    return cell.kind == Cell::Kind::Integer && type.is_number();
  };
  // Where only one type will do, more kinds of row share a bind.
  if (parameters.size() == 1 && (cell.kind == Cell::Kind::Null || takes_integer(parameters[0]) ||
                                 stands_for(cell.kind, parameters[0])))
    return parameters[0];
  Type natural = natural_type(cell);
  if (std::ranges::any_of(
          parameters, [&](const Type& type) { return type == natural || takes_integer(type); }) ||
      std::ranges::none_of(parameters,
                           [&](const Type& type) { return stands_for(cell.kind, type); }))
    return natural;
  return std::nullopt;
}

// The first of the parameters that the cell may stand for, and that holds its value.
Type type_by_value(const Cell& cell, std::span<const Type> parameters) {
  std::exception_ptr refusal;
  for (const Type& type : parameters) {
    if (!stands_for(cell.kind, type)) continue;
    try {
      ColumnBuilder trial(type);
      cell.add_to(trial);
      return type;
    } catch (const Error&) {
      refusal = std::current_exception();
    }
  }
  std::rethrow_exception(refusal);
}

}  // namespace

bool RowBind::accepts(std::size_t argument, const Cell& cell) const {
  std::string_view packed = constants[argument];
  return packed.empty() || Cell::unpack(packed) == cell;
}

bool RowBind::fits(std::span<const Type> row_types, Row row) const {
  bool does_fit = std::ranges::equal(types, row_types);
  for (std::size_t index = 0; does_fit && index < row.size(); ++index)
    does_fit = accepts(index, row[index]);
  return does_fit;
}

bool RowFunction::skips(Row row) const {
  return !info().handles_null && std::ranges::count(row, Cell::Kind::Null, &Cell::kind) > 0;
}

std::span<RowFunction::Position> RowFunction::positions_for(std::size_t count) {
  if (count >= positions_.size() || positions_[count].size() < count) [[unlikely]]
    add_positions(count);
  return positions_[count];
}

void RowFunction::add_positions(std::size_t count) {
  if (count >= positions_.size()) positions_.resize(count + 1);
  std::vector<Position>& positions = positions_[count];
  while (positions.size() < count) {
    Position position;
    for (const Signature& signature : info().signatures) {
      if (!signature.takes(count)) continue;
      const Type& type = signature.parameter_for(positions.size());
      if (std::ranges::count(position.parameters, type) == 0) position.parameters.push_back(type);
    }
    add_templates(position, positions.size(), count);
    positions.push_back(std::move(position));
  }
}

// A parameter with a variable takes a cell as it is, which leaves the others no say.
void RowFunction::add_templates(Position& position, std::size_t argument, std::size_t count) const {
  std::vector<Type> types;
  for (const Template& each : info().templates) {
    if (!each.shape.takes(count)) continue;
    const Type& type = each.shape.parameter_for(argument);
    if (std::ranges::count(types, type) == 0) types.push_back(type);
  }
  if (types.empty()) return;
  if (std::ranges::none_of(types, has_variable)) {
    position.parameters = std::move(types);
  } else if (std::ranges::all_of(types, &Type::is_nested)) {
    position.shape = types[0];
  }
}

const Type& RowFunction::choose_type(const Cell& cell, Position& position) {
  if (!cell.declared_type.empty()) {
    if (cell.declared_type != position.declared_spelling) {
      position.declared_type = parse_declared(cell.declared_type);
      position.declared_spelling = cell.declared_type;
    }
    return position.declared_type;
  }
  const bool is_json = cell.kind == Cell::Kind::Json ||
                       (cell.kind == Cell::Kind::Text && position.shape.is_nested());
  if (is_json && position.parameters.empty() && info().signatures.empty() &&
      trim(cell.bytes).find_first_of("[{") == 0)
    return last_type_ = type_of_json(cell.bytes, position.shape);
  if (position.shape.is_nested()) return last_type_ = natural_type(cell);
  std::optional<Type>& known = position.known_types[kind_number(cell)];
  if (!known) known = type_by_kind(cell, position.parameters);
  if (known) return *known;
  return last_type_ = type_by_value(cell, position.parameters);
}

const Type& RowFunction::type_for(Row row, std::size_t argument) {
  return for_argument(name(), argument, [&]() -> const Type& {
    return choose_type(row[argument], positions_for(row.size())[argument]);
  });
}

std::span<const Type> RowFunction::types_for(Row row) {
  const std::span<Position> positions = positions_for(row.size());
  last_types_.resize(row.size());
  for (std::size_t index = 0; index < row.size(); ++index) {
    // Most cells are of a kind whose type is known by now.
    const std::optional<Type>& known = positions[index].known_types[kind_number(row[index])];
    const bool is_known =
        known && row[index].declared_type.empty() && row[index].kind != Cell::Kind::Json;
    last_types_[index] = is_known ? *known : type_for(row, index);
  }
  return last_types_;
}

bool RowFunction::are_types_by_kind(Row row) {
  const Cell* cell = row.data();
  return std::ranges::all_of(positions_for(row.size()), [&](const Position& position) {
    return position.known_types[kind_number(*cell++)].has_value();
  });
}

std::shared_ptr<const RowBind> RowFunction::bind(std::span<const Type> types, Row row) {
  constexpr std::size_t most_kept = 32;
  for (const auto& known : binds_) {
    if (known->fits(types, row)) return known;
  }
  binds_.push_front(find_constants(types, row));
  if (binds_.size() > most_kept) binds_.pop_back();
  return binds_.front();
}

void RowFunction::release_shared_data() {
  binds_.remove_if([](const auto& bind) { return bind->function->uses_shared_data(); });
}

// An argument counts as a constant only if the function refuses it as a column.
std::shared_ptr<const RowBind> RowFunction::find_constants(std::span<const Type> types,
                                                           Row row) const {
  std::vector<bool> is_constant(row.size(), false);
  const auto attempt = [&]() -> std::shared_ptr<const RowBind> {
    try {
      return bind_with(types, row, is_constant);
    } catch (const Error& error) {
      if (error.status() != UDFKIT_BAD_ARGUMENT) throw;
      return nullptr;
    }
  };
  if (auto bound = attempt()) return bound;
  is_constant.flip();
  std::shared_ptr<const RowBind> best = bind_with(types, row, is_constant);
  for (std::size_t index = 0; index < row.size(); ++index) {
    is_constant[index] = false;
    const auto bound = attempt();
    is_constant[index] = bound == nullptr;
    if (bound) best = bound;
  }
  return best;
}

std::shared_ptr<const RowBind> RowFunction::bind_with(std::span<const Type> types, Row row,
                                                      const std::vector<bool>& is_constant) const {
  RowBind bound{{types.begin(), types.end()}, std::vector<std::string>(row.size()), nullptr};
  std::list<ColumnBuilder> values;
  std::vector<Argument> arguments;
  for (std::size_t index = 0; index < row.size(); ++index) {
    arguments.push_back({types[index]});
    if (!is_constant[index]) continue;
    for_argument(name(), index, [&] { row[index].add_to(values.emplace_back(types[index])); });
    arguments.back().constant = {&values.back().finish()};
    row[index].pack(bound.constants[index]);
  }
  bound.function = function_.bind(arguments, options_.bind);
  return std::make_shared<const RowBind>(std::move(bound));
}

}  // namespace udfkit::loader
