#include <algorithm>

#include "support/fail.hpp"
#include "udfkit/loader/names.hpp"

namespace udfkit::loader {
namespace {

constexpr std::size_t most_trials = 100'000;

// Two different values of any type, for the arguments that must be constants.
enum class Sample { First, Second };

void add_sample(ColumnBuilder& column, Sample sample) {
  const int number = sample == Sample::First ? 1 : 2;
  const Type& type = column.type();
  if (type.id() == TypeId::Null) return column.add_null();
  if (type.id() == TypeId::Boolean) return column.add_boolean(sample == Sample::First);
  if (type.id() == TypeId::Date) return column.add_date(number);
  if (type.id() == TypeId::Timestamp) return column.add_timestamp(number);
  if (!type.is_nested()) return column.add_integer(number);
  for (std::size_t index = 0; index < type.children().size(); ++index)
    add_sample(column.child(index), sample);
  column.end_nested();
}

// Nothing if the function refuses the call.
std::optional<Type> result_of_trial(const Function& function, const Signature& trial,
                                    Sample sample) try {
  std::vector<Argument> arguments;
  for (const Type& type : trial.parameters) arguments.push_back({type});
  std::list<ColumnBuilder> values;
  for (const std::size_t index : trial.constants) {
    add_sample(values.emplace_back(trial.parameters[index]), sample);
    arguments[index].constant = {&values.back().finish()};
  }
  return function.bind(arguments)->result_type();
} catch (const Error& error) {
  if (error.status() != UDFKIT_BAD_ARGUMENT && error.status() != UDFKIT_FAILED) throw;
  return std::nullopt;
}

void add_if_accepted(const Function& function, const std::vector<Type>& parameters,
                     std::vector<Signature>& signatures) {
  Signature trial{parameters, Type(), false, function.info->constants};
  std::erase_if(trial.constants, [&](std::size_t index) { return index >= parameters.size(); });
  const std::optional<Type> result = result_of_trial(function, trial, Sample::First);
  // No declaration can hold for a call whose type depends on the value of a constant.
  if (!result ||
      (!trial.constants.empty() && result != result_of_trial(function, trial, Sample::Second)))
    return;
  trial.result = *result;
  signatures.push_back(std::move(trial));
}

// Every list of the types that has up to that length. The shorter ones come first.
std::vector<std::vector<Type>> lists_of(std::span<const Type> types, std::size_t longest) {
  constexpr std::size_t most_arguments = 64;
  if (longest > most_arguments) fail("a trial bind may have at most {} arguments", most_arguments);
  std::vector<std::vector<Type>> lists(1);
  for (std::size_t next = 0; next < lists.size() && lists[next].size() < longest; ++next) {
    for (const Type& type : types) {
      if (lists.size() == most_trials)
        fail("{} types for up to {} arguments would take more than {} trial binds", types.size(),
             longest, most_trials);
      std::vector<Type> longer = lists[next];
      longer.push_back(type);
      lists.push_back(std::move(longer));
    }
  }
  return lists;
}

}  // namespace

std::vector<Signature> declarations_of(const Function& function, std::span<const Type> trial_types,
                                       std::size_t most_arguments) {
  std::vector<Signature> signatures = function.info->signatures;
  if (!signatures.empty()) return signatures;
  for (const std::vector<Type>& parameters : lists_of(trial_types, most_arguments))
    add_if_accepted(function, parameters, signatures);
  return signatures;
}

}  // namespace udfkit::loader
