// From an author's class to its entry in the plugin's function table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "udfkit/sdk/matching.hpp"

namespace udfkit {

// Several classes of one kind under one name. Among typed ones the host picks by Hive's rules. If
// any is generic or a template, the call goes to the first that fits the arguments as they are, or
// else to the last if that chooses its own types, or else to the one that converts least.
template <class... Classes>
struct Overloads {};

namespace detail {

template <class V>
[[gnu::cold]] Instance* make_instance(const CallSite& site) {
  if constexpr (kind_of<V>() == UDFKIT_KIND_SCALAR) {
    return new Scalar<V>(site);
  } else if constexpr (kind_of<V>() == UDFKIT_KIND_TABLE) {
    return new Table<V>(site);
  } else {
    return new Aggregate<V>(site);
  }
}

template <class AnyForm, class V = FirstVariant<AnyForm>>
concept ChecksOwnTypes = (V::variable_count() == 0) && Generic<V>;

template <class AnyForm, class V = FirstVariant<AnyForm>>
concept Typed = (V::variable_count() == 0) && !Generic<V> && !ListOf<V>::has_dynamic();

// The memory behind an Overload.
template <class AnyForm, class Variants = typename AnyForm::Variants>
class OverloadOf;

template <class AnyForm, class... V>
class OverloadOf<AnyForm, TypeList<V...>> {
  using First = FirstVariant<AnyForm>;
  using Class = typename First::Class;
  using List = ListOf<First>;

 public:
  Overload describe(bool is_of_last_class) const {
    Overload overload{pattern_.text, choices_, List::count(), First::variable_count(),
                      List::is_variadic()};
    [[maybe_unused]] bool* compares = overload.compares;
    AnyForm::Variables::for_each(
        [&]<class Each>(std::type_identity<Each>) { *compares++ = Each::compares(); });
    overload.checks_own_types = ChecksOwnTypes<AnyForm>;
    overload.is_of_last_class = is_of_last_class;
    if constexpr (requires(const Call& call) { Class::accepts(call); })
      overload.accepts = [](const Call& call) -> bool { return Class::accepts(call); };
    if constexpr (First::variable_count() == 0) {
      overload.fits = List::fit;
    } else if constexpr (requires(const Call& call) { Class::convert(call); }) {
      overload.convert = [](const Call& call) { Class::convert(call); };
    }
    return overload;
  }

 private:
  template <class Each>
  static consteval TypeIds ids() {
    return ids_of(typename Each::Types());
  }

  decltype(pattern_of<AnyForm>()) pattern_ = pattern_of<AnyForm>();
  Choice choices_[sizeof...(V)] = {{ids<V>(), make_instance<V>}...};
};

// The form with all parameters, and a shorter one for each default argument.
template <class F>
constexpr auto forms_of() {
  return []<std::size_t... Omitted>(std::index_sequence<Omitted...>) {
    return TypeList<Form<F, Omitted>...>();
  }
  (std::make_index_sequence<optional_count<FirstVariant<Form<F>>>() + 1>());
}

template <class Left, class Right>
constexpr bool have_same_parameters() {
  const auto left = pattern_of<Left>();
  const auto right = pattern_of<Right>();
  std::string_view lefts = left.text;
  std::string_view rights = right.text;
  using List = ListOf<FirstVariant<Left>>;
  using Other = ListOf<FirstVariant<Right>>;
  bool are_same = List::count() == Other::count() && List::is_variadic() == Other::is_variadic();
  for (std::size_t index = 0; are_same && index < List::count(); ++index)
    are_same = take_piece(lefts) == take_piece(rights);
  return are_same;
}

// A class that spells a signature out comes before one that has it by a default argument.
template <class AnyForm, class... All>
constexpr bool is_hidden() {
  constexpr std::size_t omitted = FirstVariant<AnyForm>::omitted();
  if constexpr (omitted > 0 && (Typed<All> && ...)) {
    bool is_later = false;
    const auto hides = [&]<class Other>(std::type_identity<Other>) {
      is_later = is_later || std::is_same_v<Other, AnyForm>;
      return (FirstVariant<Other>::omitted() == 0 || !is_later) &&
             have_same_parameters<AnyForm, Other>();
    };
    return (hides(std::type_identity<All>()) || ...);
  }
  return false;
}

template <class... All>
constexpr auto without_hidden(TypeList<All...>) {
  return (TypeList<>() + ... + ListIf<!is_hidden<All, All...>(), All>());
}

template <class F>
struct FunctionClass : FunctionClass<Overloads<F>> {};

template <class... F>
struct FunctionClass<Overloads<F...>> {
  static constexpr int kind() { return (kind_of<FirstVariant<Form<F>>>(), ...); }
  static constexpr bool is_typed() { return (Typed<Form<F>> && ...); }
  static constexpr bool checks_own_types() { return (ChecksOwnTypes<Form<F>> || ...); }
  static constexpr std::size_t count() { return sizeof...(F); }

  static constexpr bool is_valid() {
    if constexpr ((is_well_declared<F>() && ...)) {
      constexpr bool agree = ((kind_of<FirstVariant<Form<F>>>() == kind()) && ...);
      static_assert(agree, "udfkit: overloads must be classes of one kind");
      return agree;
    }
    return false;
  }

  static constexpr auto forms() { return without_hidden((TypeList<>() + ... + forms_of<F>())); }

  static constexpr UdfkitFunction table_entry(const char* class_name) {
    UdfkitFunction function{};
    function.size = sizeof function;
    function.class_name = class_name;
    if constexpr (is_valid()) {
      function.kind = kind();
      function.initialize = initialize;
      function.release = [](void* instance) { delete static_cast<Instance*>(instance); };
      function.get_display_string = get_display_string;
      if constexpr (kind() == UDFKIT_KIND_SCALAR) {
        function.evaluate = evaluate;
      } else if constexpr (kind() == UDFKIT_KIND_TABLE) {
        function.process = process;
        function.close = close;
      } else {
        add_aggregate_callbacks(function);
      }
    }
    return function;
  }

 private:
  template <class... All>
  static Instance* make(TypeList<All...>, const UdfkitCall& call, UdfkitBinding& binding) {
    if constexpr (is_typed() || (sizeof...(All) == 1 && checks_own_types())) {
      Instance* (*const makers[])(const CallSite&) = {make_instance<FirstVariant<All>>...};
      return makers[is_typed() ? call.signature : 0]({call, binding});
    } else {
      using Last = typename TypeList<F...>::template At<sizeof...(F) - 1>;
      return [&](const OverloadOf<All>&... memory) {
        const Overload overloads[] = {
            memory.describe(std::is_same_v<typename All::Declared, Last>)...};
        return make_matching(overloads, call, binding);
      }(OverloadOf<All>()...);
    }
  }

  static UdfkitStatus initialize(const UdfkitFunction*, const UdfkitCall* call,
                                 UdfkitBinding* binding, UdfkitError* error) {
    const UdfkitStatus status =
        guarded_step(error, [&] { binding->instance = make(forms(), *call, *binding); });
    if (status != UDFKIT_OK && binding->release_shared != nullptr)
      binding->release_shared(binding->shared);
    return status;
  }

  static const char* get_display_string(void* instance, const char* name,
                                        const char* const* arguments) {
    try {
      return static_cast<Instance*>(instance)->display_string(name, arguments);
    } catch (...) {
      return nullptr;
    }
  }
};

// So that one macro can take a class or a class template.
template <class F>
FunctionClass<F> class_of();
template <template <class...> class F>
FunctionClass<Template<F>> class_of();

}  // namespace detail
}  // namespace udfkit
