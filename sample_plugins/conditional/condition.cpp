#include "condition.hpp"

#include <udfkit/extras/numbers.hpp>
#include <udfkit/extras/time_text.hpp>

namespace conditional {
namespace {

bool is_moment(udfkit::TypeView type) {
  return type.is<udfkit::Date>() || type.is<udfkit::Timestamp>();
}

// In a column, text that is no date becomes NULL.
void require_moment(const udfkit::Call& call, std::size_t argument) {
  const udfkit::TypeView type = call.type(argument);
  if (is_moment(type) || type.id() == udfkit::TypeId::Null) return;
  if (!type.is<std::string_view>()) call.refuse_type(argument, "a date, a timestamp or a string");
  if (!call.is_constant(argument)) return;
  const auto text = call.constant<std::optional<std::string_view>>(argument);
  if (text && !udfkit::extras::parse_timestamp(*text))
    throw udfkit::ArgumentError(argument, "is no date; write yyyy-MM-dd");
}

}  // namespace

void convert_compared(const udfkit::Call& call, std::size_t column) {
  Operator::read(call, column + 1);
  std::vector<std::size_t> compared = call.arguments_from(column + 2);
  compared.insert(compared.begin(), column);
  if (std::ranges::none_of(compared,
                           [&](std::size_t each) { return is_moment(call.type(each)); })) {
    udfkit::extras::convert_for_comparison(call, compared);
    return;
  }
  for (const std::size_t argument : compared) require_moment(call, argument);
  const auto is_date = [&](std::size_t each) { return call.type(each).is<udfkit::Date>(); };
  if (!std::ranges::all_of(compared, is_date))
    call.convert(compared, udfkit::Type::of<udfkit::Timestamp>());
}

Operator Operator::read(const udfkit::Call& call, std::size_t argument) {
  std::string name(udfkit::extras::trimmed(call.constant<std::string_view>(argument)));
  for (char& c : name) c = 'A' <= c && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
  Operator found;
  if (name == "=" || name == "in") found.shape = Shape::In;
  if (name == "!=" || name == "not in") found.shape = Shape::NotIn;
  std::string_view rest = name;
  std::size_t bound_count = 0;
  const auto take_bound = [&](char mark, int& sign) {
    if (!rest.starts_with(mark)) return;
    const bool is_closed = rest.substr(1).starts_with('=');
    rest.remove_prefix(is_closed ? 2 : 1);
    sign = is_closed ? 0 : -sign;
    ++bound_count;
  };
  take_bound('>', found.least_sign);
  take_bound('<', found.most_sign);
  const bool is_list = found.shape != Shape::Bounds;
  if (!is_list && (name.empty() || !rest.empty())) {
    throw udfkit::ArgumentError(
        argument,
        "is '" + name +
            "', but the operators are >, <, >=, <=, ><, ><=, >=<, >=<=, =, in, != and not in");
  }
  const std::size_t count = call.size() - argument - 1;
  if (is_list ? count > 0 : count == bound_count) return found;
  throw udfkit::Error("the operator '" + name + "' takes " +
                          (is_list            ? "at least 1 operand"
                           : bound_count == 2 ? "2 operands"
                                              : "1 operand") +
                          ", but got " + udfkit::text_of(count),
                      UDFKIT_BAD_ARGUMENT);
}

}  // namespace conditional
