#include <algorithm>

#include "support/fail.hpp"
#include "udfkit/loader/names.hpp"

namespace udfkit::loader {
namespace {

constexpr std::size_t most_trials = 100'000;
constexpr std::size_t longest_trial = 64;

// Two different values of any type, for the arguments that must be constants.
enum class Sample { First, Second };

void add_sample(ColumnBuilder& column, Sample sample) {
  const int number = sample == Sample::First ? 1 : 2;
  const Type& type = column.type();
  if (type.id() == TypeId::Null) return column.add_null();
  if (type.id() == TypeId::Boolean) return column.add_boolean(sample == Sample::First);
  if (type.id() == TypeId::Date) return column.add_date(number);
  if (type.is_temporal()) return column.add_timestamp(number);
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

void add_if_accepted(const Function& function, Signature trial,
                     std::vector<Signature>& signatures) {
  std::erase_if(trial.constants,
                [&](std::size_t index) { return index >= trial.parameters.size(); });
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

// A variadic one is tried with each number of arguments.
void add_trials(Signature signature, std::size_t most_arguments,
                std::map<std::string, Signature>& trials) {
  const bool is_variadic = std::exchange(signature.is_variadic, false);
  const Type repeated = is_variadic ? signature.parameters.back() : Type();
  if (is_variadic) signature.parameters.pop_back();
  do {
    trials.emplace(signature.spelling(), signature);
    signature.parameters.push_back(repeated);
  } while (is_variadic && signature.parameters.size() <= most_arguments);
}

// By their spelling, since a template with one variable gives each many times.
std::map<std::string, Signature> trials_of_templates(const ClassInfo& info,
                                                     std::span<const Type> types,
                                                     std::size_t most_arguments) {
  std::map<std::string, Signature> trials;
  for (const std::vector<Type>& pair : lists_of(types, 2)) {
    for (const Template& each : info.templates) {
      if (const auto signature =
              pair.size() == 2 ? each.with_types(pair[0], pair[1]) : std::nullopt)
        add_trials(*signature, most_arguments, trials);
    }
  }
  return trials;
}

}  // namespace

std::vector<Signature> declarations_of(const Function& function, std::span<const Type> trial_types,
                                       std::size_t most_arguments) {
  std::vector<Signature> signatures = function.info->signatures;
  if (!signatures.empty()) return signatures;
  if (most_arguments > longest_trial)
    fail("a trial bind may have at most {} arguments", longest_trial);
  if (function.info->templates.empty()) {
    for (const std::vector<Type>& parameters : lists_of(trial_types, most_arguments))
      add_if_accepted(function, {parameters, Type(), false, function.info->constants}, signatures);
  } else {
    for (const auto& [spelling, trial] :
         trials_of_templates(*function.info, trial_types, most_arguments))
      add_if_accepted(function, trial, signatures);
  }
  return signatures;
}

}  // namespace udfkit::loader
