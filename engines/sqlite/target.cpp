#include "target.hpp"

#include <algorithm>
#include <utility>

namespace udfkit::sqlite {
namespace {

using Kind = Cell::Kind;
using loader::Type;
using loader::TypeId;

const Type& natural_type(const Cell& cell) {
  static const Type types[] = {Type(TypeId::Null),   Type(TypeId::Int),    Type(TypeId::Double),
                               Type(TypeId::String), Type(TypeId::String), Type(TypeId::Binary),
                               Type(TypeId::Bigint)};
  const bool is_large = cell.kind == Kind::Integer && !std::in_range<std::int32_t>(cell.bits);
  return is_large ? types[6] : types[static_cast<int>(cell.kind)];
}

// Whether SQLite, which lacks the type, keeps its values in such cells.
bool stands_for(Kind kind, const Type& type) {
  switch (kind) {
    case Kind::Integer: return type.id() == TypeId::Boolean;
    case Kind::Real: return type.id() == TypeId::Float || type.id() == TypeId::Decimal;
    case Kind::Text:
    case Kind::Json: return type.id() == TypeId::Decimal || type.id() >= TypeId::Date;
    default: return false;
  }
}

}  // namespace

bool Call::has_constant(std::size_t argument, const Cell& cell) const {
  std::string_view packed = constants[argument];
  return packed.empty() || Cell::unpack(packed) == cell;
}

bool Call::fits(const Types& row_types, const Row& row) const {
  bool does_fit = types == row_types;
  for (std::size_t index = 0; does_fit && index < row.size(); ++index)
    does_fit = has_constant(index, row[index]);
  return does_fit;
}

bool Target::skips(const Row& row) const {
  return !info().handles_null && std::ranges::count(row, Kind::Null, &Cell::kind) > 0;
}

const Types& Target::parameters_at(std::size_t argument, std::size_t count) const {
  const auto [entry, is_new] = parameters_.try_emplace({argument, count});
  Types& types = entry->second;
  for (std::size_t index = 0; is_new && index < info().signatures.size(); ++index) {
    const Types& parameters = info().signatures[index].parameters;
    if (info().signatures[index].is_variadic ? count + 1 < parameters.size()
                                             : count != parameters.size())
      continue;
    const Type& type = parameters[std::min(argument, parameters.size() - 1)];
    if (std::ranges::find(types, type) == types.end()) types.push_back(type);
  }
  return types;
}

Type Target::choose_type(const Cell& cell, const Types& parameters) const {
  if (!cell.declared_type.empty()) return Type::parse(cell.declared_type);
  if (cell.kind == Kind::Json && info().signatures.empty() &&
      (cell.bytes.starts_with('[') || cell.bytes.starts_with('{')))
    return loader::type_of_json(cell.bytes);
  // Where only one type will do, more kinds of row share a bind.
  if (parameters.size() == 1 &&
      (cell.kind == Kind::Null || (cell.kind == Kind::Integer && parameters[0].is_number())))
    return parameters[0];
  const Type& natural = natural_type(cell);
  if (std::ranges::any_of(parameters, [&](const Type& type) {
        return type == natural || (cell.kind == Kind::Integer && type.is_number());
      }))
    return natural;
  std::optional<loader::Error> refusal;
  for (const Type& type : parameters) {
    if (!stands_for(cell.kind, type)) continue;
    if (parameters.size() == 1) return type;
    try {
      loader::ColumnBuilder trial(type);
      cell.add_to(trial);
      return type;
    } catch (const loader::Error& error) {
      refusal = error;
    }
  }
  if (refusal) throw loader::Error(*refusal);
  return natural;
}

Type Target::type_for(const Row& row, std::size_t argument) const {
  return blaming(argument,
                 [&] { return choose_type(row[argument], parameters_at(argument, row.size())); });
}

Types Target::types_for(const Row& row) const {
  Types types;
  while (types.size() < row.size()) types.push_back(type_for(row, types.size()));
  return types;
}

std::shared_ptr<const Call> Target::bind(const Types& types, const Row& row) {
  constexpr std::size_t most_kept = 32;
  for (const auto& call : calls_) {
    if (call->fits(types, row)) return call;
  }
  calls_.push_front(bind_anew(types, row));
  if (calls_.size() > most_kept) calls_.pop_back();
  return calls_.front();
}

// An argument counts as a constant only if the function refuses it as a column.
std::shared_ptr<const Call> Target::bind_anew(const Types& types, const Row& row) const {
  std::vector<bool> is_constant(row.size(), false);
  const auto attempt = [&]() -> std::shared_ptr<const Call> {
    try {
      return bind_with(types, row, is_constant);
    } catch (const loader::Error& error) {
      if (error.status() != UDFKIT_BAD_ARGUMENT) throw;
      return nullptr;
    }
  };
  if (auto call = attempt()) return call;
  is_constant.flip();
  std::shared_ptr<const Call> best = bind_with(types, row, is_constant);
  for (std::size_t index = 0; index < row.size(); ++index) {
    is_constant[index] = false;
    const auto call = attempt();
    is_constant[index] = call == nullptr;
    if (call) best = call;
  }
  return best;
}

std::shared_ptr<const Call> Target::bind_with(const Types& types, const Row& row,
                                              const std::vector<bool>& is_constant) const {
  Call call{types, std::vector<std::string>(row.size()), nullptr};
  std::list<loader::ColumnBuilder> values;
  std::vector<loader::Argument> arguments;
  for (std::size_t index = 0; index < row.size(); ++index) {
    arguments.push_back({types[index]});
    if (!is_constant[index]) continue;
    blaming(index, [&] { row[index].add_to(values.emplace_back(types[index])); });
    arguments.back().constant = {&values.back().finish()};
    row[index].pack(call.constants[index]);
  }
  call.function = function_.bind(arguments, {.is_cancelled = is_cancelled_});
  return std::make_shared<const Call>(std::move(call));
}

}  // namespace udfkit::sqlite
