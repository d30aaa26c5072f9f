#include "condition.hpp"

#include <udfkit/extras/numbers.hpp>
#include <udfkit/extras/time_text.hpp>

namespace conditional {
namespace {

using udfkit::Value;

constexpr std::size_t first_operand = 2;

template <class T>
std::optional<T> read_as(Value value) {
  return value.as<std::optional<T>>();
}

// A date is its midnight, and text that is no date is NULL.
std::optional<udfkit::Int128> read_moment(Value value) {
  if (value.is_null()) return std::nullopt;
  if (value.type().is<udfkit::Date>())
    return udfkit::Int128{value.as<udfkit::Date>().days} * udfkit::extras::microseconds_per_day;
  const auto moment = value.type().is<udfkit::Timestamp>()
                          ? value.as<udfkit::Timestamp>()
                          : udfkit::extras::parse_timestamp(value.as<std::string_view>());
  if (!moment) return std::nullopt;
  return moment->microseconds;
}

bool is_moment(udfkit::TypeView type) {
  return type.is<udfkit::Date>() || type.is<udfkit::Timestamp>();
}

void require_moment(const udfkit::Call& call, std::size_t argument) {
  const udfkit::TypeView type = call.type(argument);
  if (is_moment(type) || type.id() == udfkit::TypeId::Null) return;
  if (!type.is<std::string_view>()) call.refuse_type(argument, "a date, a timestamp or a string");
  if (!call.is_constant(argument)) return;
  if (const Value text = call.constant(argument); !text.is_null() && !read_moment(text))
    throw udfkit::ArgumentError(argument, "is no date; write yyyy-MM-dd");
}

}  // namespace

void Condition::initialize(const udfkit::Call& call, std::size_t first_argument) {
  call.require_count(first_argument + 1, udfkit::Call::any_number());
  if (call.size() == first_argument + 1) {
    call.require<bool>(first_argument);
    test_ = [](const Condition&, const Arguments& arguments) {
      return read_as<bool>(arguments[0]) == true;
    };
    return;
  }
  read_operator(call, first_argument + 1);
  std::vector<std::size_t> compared = call.arguments_from(first_argument + first_operand);
  compared.insert(compared.begin(), first_argument);
  if (std::ranges::any_of(compared, [&](std::size_t each) { return is_moment(call.type(each)); })) {
    for (const std::size_t argument : compared) require_moment(call, argument);
    return choose_test<read_moment>(call, first_argument);
  }
  udfkit::extras::convert_for_comparison(call, compared);
  udfkit::visit_type(call.type(first_argument), [&]<class T>(std::type_identity<T>) {
    choose_test<read_as<T>>(call, first_argument);
  });
}

void Condition::read_operator(const udfkit::Call& call, std::size_t argument) {
  std::string name(udfkit::extras::trimmed(call.constant<std::string_view>(argument)));
  for (char& c : name) c = 'A' <= c && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
  if (name == "=" || name == "in") shape_ = Shape::In;
  if (name == "!=" || name == "not in") shape_ = Shape::NotIn;
  std::string_view rest = name;
  const auto take_bound = [&](char sign) {
    if (!rest.starts_with(sign)) return Bound::None;
    const bool is_closed = rest.substr(1).starts_with('=');
    rest.remove_prefix(is_closed ? 2 : 1);
    return is_closed ? Bound::Closed : Bound::Open;
  };
  lower_ = take_bound('>');
  upper_ = take_bound('<');
  const bool is_list = shape_ != Shape::Bounds;
  if (!is_list && (name.empty() || !rest.empty())) {
    throw udfkit::ArgumentError(
        argument,
        "is '" + name +
            "', but the operators are >, <, >=, <=, ><, ><=, >=<, >=<=, =, in, != and not in");
  }
  const bool is_range = lower_ != Bound::None && upper_ != Bound::None;
  const std::size_t count = call.size() - argument - 1;
  if (is_list ? count > 0 : count == (is_range ? 2 : 1)) return;
  throw udfkit::Error("the operator '" + name + "' takes " +
                          (is_list    ? "at least 1 operand"
                           : is_range ? "2 operands"
                                      : "1 operand") +
                          ", but got " + std::to_string(count),
                      UDFKIT_BAD_ARGUMENT);
}

template <auto Read>
void Condition::choose_test(const udfkit::Call& call, std::size_t first_argument) {
  // Constant operands are read once.
  std::vector<std::invoke_result_t<decltype(Read), Value>> constants;
  for (const std::size_t argument : call.arguments_from(first_argument + first_operand)) {
    if (call.is_constant(argument)) constants.push_back(Read(call.constant(argument)));
  }
  if (first_argument + first_operand + constants.size() == call.size()) {
    test_ = [constants](const Condition& condition, const Arguments& arguments) {
      return condition.compare(
          Read(arguments[0]),
          constants.size(), [&](std::size_t index) -> const auto& { return constants[index]; });
    };
  } else {
    test_ = [](const Condition& condition, const Arguments& arguments) {
      return condition.compare(
          Read(arguments[0]), arguments.size() - first_operand,
          [&](std::size_t index) { return Read(arguments[first_operand + index]); });
    };
  }
}

bool Condition::compare(const auto& value, std::size_t operand_count, auto operand_at) const {
  using udfkit::extras::is_less;
  if (!value) return false;
  if (shape_ == Shape::Bounds) {
    const auto is_ordered = [](const auto& low, const auto& high, Bound bound) {
      return low && high && (bound == Bound::Open ? is_less(*low, *high) : !is_less(*high, *low));
    };
    return (lower_ == Bound::None || is_ordered(operand_at(0), value, lower_)) &&
           (upper_ == Bound::None || is_ordered(value, operand_at(operand_count - 1), upper_));
  }
  const bool is_negated = shape_ == Shape::NotIn;
  for (std::size_t index = 0; index < operand_count; ++index) {
    const auto& operand = operand_at(index);
    if (operand ? !is_less(*value, *operand) && !is_less(*operand, *value) : is_negated)
      return !is_negated;
  }
  return is_negated;
}

}  // namespace conditional
