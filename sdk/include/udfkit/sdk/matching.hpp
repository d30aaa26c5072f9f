// Chooses among the overloads of a class without signatures, and finds a template's types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "udfkit/sdk/generic.hpp"
#include "udfkit/sdk/pattern.hpp"

namespace udfkit::detail {

struct Choice {
  TypeIds ids;
  Instance* (*make)(const CallSite& site);
};

// A Form, at run time.
struct Overload {
  std::string_view pattern;
  std::span<const Choice> choices;
  std::size_t parameter_count = 0;
  std::size_t variable_count = 0;
  bool is_variadic = false;
  bool compares[2] = {};
  bool checks_own_types = false;  // It is generic, and no template.
  bool is_of_last_class = false;
  bool (*fits)(const Call& call) = nullptr;  // As the arguments are. Not for a template.
  bool (*accepts)(const Call& call) = nullptr;
  void (*convert)(const Call& call) = nullptr;

  std::size_t least_count() const { return parameter_count - (is_variadic ? 1 : 0); }
  std::size_t most_count() const { return is_variadic ? Call::any_number() : parameter_count; }
  bool takes(std::size_t count) const { return least_count() <= count && count <= most_count(); }
};

// As the host ranks typed overloads: a near number is best, then text, and a narrower integer last.
// Nothing if an ordinary parameter would not get that conversion, though call.convert may.
inline std::optional<int> conversion_cost(TypeId given, TypeId wanted) {
  constexpr int of_text = 100;
  constexpr int of_narrowing = 10'000;
  const bool is_number = TypeId::Tinyint <= given && given <= TypeId::Decimal;
  if (is_number && TypeId::Tinyint <= wanted && wanted <= TypeId::Decimal) {
    const int steps = rank_of_number(wanted) - rank_of_number(given);
    if (steps >= 0) return steps + 1;
    return given <= TypeId::Bigint ? std::optional(of_narrowing - steps) : std::nullopt;
  }
  if (given == TypeId::Date && wanted == TypeId::Timestamp) return 1;
  const bool has_text = is_number || given == TypeId::Date || given == TypeId::Timestamp;
  if ((has_text && wanted == TypeId::String) ||
      (given == TypeId::String && wanted == TypeId::Double))
    return of_text;
  return std::nullopt;
}

// An overload and a call with a number of arguments that it takes.
class Match {
 public:
  Match(const Overload& overload, const Call& call) : overload_(overload), call_(call) {
    for (std::string_view rest = overload.pattern; !rest.empty();)
      pieces_.emplace_back(KeptType::find(take_piece(rest)));
    for (std::size_t argument = 0; argument < call.size() && !is_refused(); ++argument) {
      if (!collect(parameter(argument), call.type(argument), argument))
        refuse(argument, parameter(argument).spelling());
    }
    for (std::size_t variable = 0; variable < overload.variable_count && !is_refused(); ++variable)
      bind(variable);
  }

  bool is_refused() const { return !wanted_.empty(); }
  // Whether it converts nothing but arguments of one variable to their common type.
  bool is_direct() const { return cost_ == 0 && !is_refused(); }
  int cost() const { return cost_; }

  // Refuses the call, or ends initialize to have arguments converted, or makes the instance.
  Instance* make(const UdfkitCall& call, UdfkitBinding& binding) const {
    if (is_refused()) call_.refuse_type(refused_argument_, wanted_);
    std::vector<Type> types;
    for (std::size_t argument = 0; argument < call_.size(); ++argument)
      types.emplace_back(substitute(parameter(argument), call_.type(argument)));
    call_.convert_each(types);
    for (const Choice& choice : overload_.choices) {
      if (choice.ids.of[0] == ids_.of[0] && choice.ids.of[1] == ids_.of[1])
        return choice.make({call, binding, substitute(pieces_.back(), std::nullopt)});
    }
    throw Error("does not take " + bound_[0] + " together with " + bound_[1], UDFKIT_BAD_ARGUMENT);
  }

 private:
  static std::int32_t id_of(TypeView type) { return static_cast<std::int32_t>(type.id()); }

  static std::size_t variable_of(TypeView pattern) {
    return static_cast<std::size_t>(first_variable - id_of(pattern));
  }

  TypeView parameter(std::size_t argument) const {
    return pieces_[std::min(argument, overload_.parameter_count - 1)];
  }

  void refuse(std::size_t argument, std::string wanted) {
    refused_argument_ = argument;
    wanted_ = std::move(wanted);
  }

  // False if no conversion could make it fit.
  bool collect(TypeView pattern, TypeView given, std::size_t argument) {
    if (given.id() == TypeId::Null || id_of(pattern) == any_type) return true;
    if (id_of(pattern) < 0) {
      found_[variable_of(pattern)].push_back(given);
      arguments_[variable_of(pattern)].push_back(argument);
      return true;
    }
    if (!pattern.is_nested()) {
      const std::optional<int> cost =
          pattern == given ? 0 : conversion_cost(given.id(), pattern.id());
      cost_ += cost.value_or(0);
      return cost.has_value();
    }
    if (pattern.id() != given.id() || pattern.child_count() != given.child_count()) return false;
    for (std::size_t index = 0; index < pattern.child_count(); ++index) {
      if (!collect(pattern.child(index), given.child(index), argument)) return false;
    }
    return true;
  }

  bool admits(std::size_t variable, std::int32_t id) const {
    for (const Choice& choice : overload_.choices) {
      if (choice.ids.of[variable] == id) return true;
    }
    return false;
  }

  std::string common_spelling(std::size_t variable) const {
    std::string common = common_type(found_[variable]).spelling();
    for (const TypeView type : found_[variable]) {
      if (overload_.compares[variable] && common == "string" && type.is_number()) return "double";
    }
    if (common != "void") return common;
    if (admits(variable, UDFKIT_TYPE_STRING) || admits(variable, any_type)) return "string";
    const std::int32_t first = overload_.choices[0].ids.of[variable];
    return std::string(first == UDFKIT_TYPE_DECIMAL ? "decimal(10,0)" : pattern_name(first));
  }

  // The next type to try in place of one that the template does not take, or void.
  static std::int32_t wider_than(std::int32_t id, std::int32_t given) {
    switch (id) {
      case UDFKIT_TYPE_TINYINT:
      case UDFKIT_TYPE_SMALLINT:
      case UDFKIT_TYPE_INT:
      case UDFKIT_TYPE_DATE: return id + 1;
      case UDFKIT_TYPE_BIGINT:
      case UDFKIT_TYPE_DECIMAL:
      case UDFKIT_TYPE_FLOAT: return UDFKIT_TYPE_DOUBLE;
      case UDFKIT_TYPE_DOUBLE:
      case UDFKIT_TYPE_TIMESTAMP:
        return given == UDFKIT_TYPE_STRING ? UDFKIT_TYPE_NULL : UDFKIT_TYPE_STRING;
      case UDFKIT_TYPE_STRING: return given == id ? UDFKIT_TYPE_DOUBLE : UDFKIT_TYPE_NULL;
      default: return UDFKIT_TYPE_NULL;
    }
  }

  void bind(std::size_t variable) {
    std::string& bound = bound_[variable] = common_spelling(variable);
    const std::int32_t given =
        sql_text::type_id(std::string_view(bound).substr(0, bound.find_first_of("<(")));
    std::int32_t& id = ids_.of[variable] = given;
    if (admits(variable, id)) return;
    if (admits(variable, any_type)) {
      id = any_type;
      return;
    }
    while (id != UDFKIT_TYPE_NULL && !admits(variable, id)) id = wider_than(id, given);
    if (id == UDFKIT_TYPE_NULL) return refuse_variable(variable);
    bound = pattern_name(id);
    cost_ += conversion_cost(TypeId{given}, TypeId{id}).value_or(0);
  }

  [[gnu::cold]] void refuse_variable(std::size_t variable) {
    std::size_t index = found_[variable].size() - 1;
    while (index > 0 && found_[variable][index].spelling() != bound_[variable]) --index;
    const std::size_t argument = arguments_[variable][index];
    std::string names;
    for (std::int32_t id = 0; id < sql_text::type_count; ++id) {
      if (admits(variable, id)) (names += names.empty() ? "" : " or ") += pattern_name(id);
    }
    if (names.find("int or bigint or ") != std::string::npos && names.ends_with("double"))
      names = "a number";
    const TypeView pattern = parameter(argument);
    refuse(argument, id_of(pattern) < 0 ? names : pattern.spelling() + " of " + names);
  }

  // Empty if the pattern has an `any` that nothing is given for.
  std::string substitute(TypeView pattern, std::optional<TypeView> given) const {
    if (id_of(pattern) == any_type) return given ? given->spelling() : "";
    if (id_of(pattern) < 0) return bound_[variable_of(pattern)];
    if (!pattern.is_nested()) return pattern.spelling();
    std::string spelling(pattern_name(id_of(pattern)));
    for (std::size_t index = 0; index < pattern.child_count(); ++index) {
      const std::string child = substitute(
          pattern.child(index), given && given->is_nested() ? given->child(index) : given);
      if (child.empty()) return "";
      spelling += index == 0 ? '<' : ',';
      if (pattern.id() == TypeId::Struct) spell_field_name(spelling, pattern.field_name(index));
      spelling += child;
    }
    return spelling + '>';
  }

  const Overload& overload_;
  const Call& call_;
  std::vector<TypeView> pieces_;
  // For each variable: the types that stand in its place, and the arguments that they are in.
  std::vector<TypeView> found_[2];
  std::vector<std::size_t> arguments_[2];
  std::string bound_[2];
  TypeIds ids_;
  int cost_ = 0;
  std::size_t refused_argument_ = 0;
  std::string wanted_;
};

// Lower for an overload that is to be tried sooner, when none takes the arguments as they are.
inline int fallback_rank(const Overload& overload, const Match& match) {
  constexpr int worst = std::numeric_limits<int>::max();
  if (overload.checks_own_types && overload.is_of_last_class) return 0;
  if (match.is_refused()) return worst;
  return overload.checks_own_types ? worst - 1 : match.cost();
}

inline const Overload& choose_overload(std::span<const Overload> overloads, const Call& call) {
  const Overload* fallback = nullptr;
  int best_rank = 0;
  std::size_t least = Call::any_number();
  std::size_t most = 0;
  for (const Overload& overload : overloads) {
    least = std::min(least, overload.least_count());
    most = std::max(most, overload.most_count());
    if (!overload.takes(call.size())) continue;
    if (&overload == &overloads.back() && fallback == nullptr) return overload;
    if (overload.accepts != nullptr && overload.accepts(call)) return overload;
    if (overload.accepts != nullptr && !overload.is_of_last_class) continue;
    const Match match(overload, call);
    if (overload.fits != nullptr ? overload.fits(call) : match.is_direct()) return overload;
    const int rank = fallback_rank(overload, match);
    if (fallback != nullptr && rank > best_rank) continue;
    fallback = &overload;
    best_rank = rank;
  }
  if (fallback != nullptr) return *fallback;
  if (overloads.back().checks_own_types) return overloads.back();
  call.require_count(least, most);
  throw Error("has no overload for these arguments", UDFKIT_BAD_ARGUMENT);
}

[[gnu::noinline]] inline Instance* make_matching(std::span<const Overload> overloads,
                                                 const UdfkitCall& raw_call,
                                                 UdfkitBinding& binding) {
  const Call call(raw_call, binding);
  const Overload& overload = choose_overload(overloads, call);
  if (overload.checks_own_types || (overload.fits != nullptr && overload.fits(call)))
    return overload.choices[0].make({raw_call, binding});
  if (overload.convert != nullptr) overload.convert(call);
  return Match(overload, call).make(raw_call, binding);
}

}  // namespace udfkit::detail
