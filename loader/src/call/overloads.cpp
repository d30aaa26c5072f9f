#include "call/overloads.hpp"

#include <algorithm>
#include <optional>

#include "support/fail.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

// From the best to the worst.
enum class Fit { Same, Converts, Narrows, None };

// A number converts to any that ranks higher. Text ranks above them all.
int rank_of(const Type& type) {
  constexpr TypeId order[] = {TypeId::Tinyint, TypeId::Smallint, TypeId::Int,   TypeId::Bigint,
                              TypeId::Decimal, TypeId::Float,    TypeId::Double};
  if (type.id() == TypeId::Array) return rank_of(type.children()[0]);
  return static_cast<int>(std::ranges::find(order, type.id()) - order);
}

// A generic function may ask for more than an overload gets by itself.
enum class Reach { Implicit, Asked };

Fit fit_of(const Type& argument, const Type& parameter, Reach reach = Reach::Implicit);

bool converts_if_asked(const Type& argument, const Type& parameter) {
  switch (argument.id()) {
    case TypeId::Boolean: return parameter.id() == TypeId::String;
    case TypeId::Date: return parameter.id() == TypeId::Timestamp;
    case TypeId::String:
      return parameter.is_integer() || parameter.id() == TypeId::Date ||
             parameter.id() == TypeId::Timestamp;
    default: return false;
  }
}

Fit fit_of_nested(const Type& argument, const Type& parameter, Reach reach) {
  if (argument.id() != parameter.id() ||
      !std::ranges::equal(argument.field_names(), parameter.field_names(), equals_ignoring_case)) {
    return Fit::None;
  }
  Fit worst = Fit::Same;
  for (std::size_t index = 0; index < argument.children().size(); ++index) {
    worst = std::max(worst, fit_of(argument.children()[index], parameter.children()[index], reach));
  }
  // Text that is no number converts to NULL, which a key cannot be.
  const bool may_lose_key = argument.id() == TypeId::Map &&
                            argument.children()[0].id() == TypeId::String &&
                            parameter.children()[0].id() != TypeId::String;
  return may_lose_key ? Fit::None : worst;
}

Fit fit_of(const Type& argument, const Type& parameter, Reach reach) {
  if (argument.id() == TypeId::Null || argument == parameter) return Fit::Same;
  if (argument.is_nested()) return fit_of_nested(argument, parameter, reach);
  if (reach == Reach::Asked && converts_if_asked(argument, parameter)) return Fit::Converts;
  if (argument.is_number() && parameter.is_number()) {
    if (rank_of(argument) <= rank_of(parameter)) return Fit::Converts;
    return argument.is_integer() ? Fit::Narrows : Fit::None;
  }
  const bool becomes_text =
      argument.is_number() || argument.id() == TypeId::Date || argument.id() == TypeId::Timestamp;
  const bool converts = (becomes_text && parameter.id() == TypeId::String) ||
                        (argument.id() == TypeId::String && parameter.id() == TypeId::Double);
  return converts ? Fit::Converts : Fit::None;
}

// The lowest wins, member by member.
struct Cost {
  int narrowings = 0;
  int conversions = 0;
  int numbers_as_text = 0;
  int narrowed_by = 0;
  int widest_parameter = 0;
  bool is_variadic = false;

  auto operator<=>(const Cost&) const = default;
};

std::optional<Cost> cost_of(const Signature& signature, std::span<const Type> arguments) {
  if (!signature.takes(arguments.size())) return std::nullopt;
  Cost cost{.is_variadic = signature.is_variadic};
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Type& argument = arguments[index];
    const Type& parameter = signature.parameter_for(index);
    const Fit fit = fit_of(argument, parameter);
    if (fit == Fit::None) return std::nullopt;
    if (argument.id() == TypeId::Null) continue;
    cost.narrowings += fit == Fit::Narrows ? 1 : 0;
    cost.conversions += fit == Fit::Converts ? 1 : 0;
    cost.numbers_as_text += argument.is_number() && !parameter.is_number() ? 1 : 0;
    cost.narrowed_by += fit == Fit::Narrows ? rank_of(argument) - rank_of(parameter) : 0;
    if (rank_of(parameter) < rank_of(Type(TypeId::String)))
      cost.widest_parameter = std::max(cost.widest_parameter, rank_of(parameter));
  }
  return cost;
}

bool differ_only_at_nulls(const Signature& left, const Signature& right,
                          std::span<const Type> arguments) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index].id() != TypeId::Null &&
        left.parameter_for(index) != right.parameter_for(index))
      return false;
  }
  return true;
}

[[noreturn]] void refuse(const std::string& message) { throw Error(message, UDFKIT_BAD_ARGUMENT); }

std::string mismatch(std::size_t argument, const Type& given, const Type& wanted) {
  const Error error(fmt::format("must be {}, but is {}", wanted.spelling(), given.spelling()));
  return error.about_argument(argument).what();
}

[[noreturn]] void refuse_all(const std::vector<Signature>& signatures,
                             std::span<const Type> arguments) {
  std::vector<std::string> choices;
  std::vector<const Signature*> of_this_count;
  for (const Signature& signature : signatures) {
    choices.push_back(signature.spelling());
    if (signature.takes(arguments.size())) of_this_count.push_back(&signature);
  }
  std::string cause =
      of_this_count.empty() ? "wrong number of arguments" : "no overload fits these arguments";
  for (std::size_t index = arguments.size(); of_this_count.size() == 1 && index-- > 0;) {
    const Type& parameter = of_this_count[0]->parameter_for(index);
    if (fit_of(arguments[index], parameter) != Fit::None) continue;
    cause = mismatch(index, arguments[index], parameter);
  }
  refuse(fmt::format("{}; the function takes {}", cause, fmt::join(choices, " or ")));
}

}  // namespace

std::vector<Type> types_of(std::span<const Argument> arguments) {
  std::vector<Type> types;
  for (const Argument& argument : arguments) types.push_back(argument.type);
  return types;
}

void require_conversion(std::size_t argument, const Type& given, const Type& wanted) {
  if (fit_of(given, wanted, Reach::Asked) == Fit::None) refuse(mismatch(argument, given, wanted));
}

std::size_t choose_signature(const std::vector<Signature>& signatures,
                             std::span<const Type> arguments) {
  std::optional<Cost> least;
  std::vector<std::size_t> best;
  for (std::size_t index = 0; index < signatures.size(); ++index) {
    const std::optional<Cost> cost = cost_of(signatures[index], arguments);
    if (!cost || (least && *least < *cost)) continue;
    if (cost != least) best.clear();
    least = cost;
    best.push_back(index);
  }
  if (best.empty()) refuse_all(signatures, arguments);
  for (const std::size_t other : best) {
    if (differ_only_at_nulls(signatures[best[0]], signatures[other], arguments)) continue;
    refuse(fmt::format("the call fits both {} and {}; cast an argument to choose one",
                       signatures[best[0]].spelling(), signatures[other].spelling()));
  }
  return best[0];
}

}  // namespace udfkit::loader
