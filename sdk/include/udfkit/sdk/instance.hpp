// What the three kinds of function share: their object, `initialize` and the display string.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "udfkit/sdk/call.hpp"
#include "udfkit/sdk/methods.hpp"
#include "udfkit/sdk/slices.hpp"
#include "udfkit/sdk/text_sink.hpp"
#include "udfkit/sdk/writers.hpp"

namespace udfkit::detail {

template <class V>
concept HasInitialize = requires(typename V::Class& function, Call& call) {
  Initialize<V>::call(function, call);
};

// A class is generic when its `initialize` returns the result type.
template <class V>
concept Generic = requires(typename V::Class& function, Call& call) {
  { Initialize<V>::call(function, call) } -> std::convertible_to<Type>;
};

// A method gives its result by returning it, or through a writer as its first parameter.
template <class Shape>
struct Producer {
  using Result = typename Shape::Return;
  using List = typename Shape::List;

  [[gnu::always_inline]] static void produce(UdfkitColumn& column, std::int64_t row,
                                             const auto& sources, auto method) {
    write_or_point<Result>(column, row, method(), sources);
  }
};

template <class Shape>
requires AnyWriter<typename SplitFirst<typename Shape::List>::First>
struct Producer<Shape> {
  using Output = typename SplitFirst<typename Shape::List>::First;
  using Result = typename Output::Result;
  using List = typename SplitFirst<typename Shape::List>::Rest;

  [[gnu::always_inline]] static void produce(UdfkitColumn& column, std::int64_t row, const auto&,
                                             auto method) {
    Output writer(column, row);
    method(writer);
  }
};

// A generic function could write another type than its `initialize` returned.
template <class Result>
void check_result_type(const UdfkitColumn& column) {
  if (!Codec<Result>::matches(*column.type)) {
    refuse([type = column.type] {
      return "declared the type " + std::string(type->spelling) + ", but writes " +
             spelling_of<Result>();
    });
  }
}

struct CallSite {
  const UdfkitCall& call;
  UdfkitBinding& binding;
  // A template's result with the types of this call, if they say enough.
  std::string_view derived_result = {};
};

// All that can be is kept out of the templates below, which are compiled for each type.
class Instance {
 public:
  Instance() = default;
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  [[gnu::noinline]] virtual ~Instance() = default;

  // Null for the host's own.
  virtual const char* display_string(const char* name, const char* const* arguments) = 0;

 protected:
  [[gnu::noinline]] void accept(const CallSite& site, std::string_view result_type) {
    if (result_type.empty())
      throw Error("needs an initialize that returns the result's type for these arguments");
    result_type_ = result_type;
    if (site.call.signature < 0) site.binding.result_type = result_type_.c_str();
    lanes_.resize(static_cast<std::size_t>(site.call.argument_count));
    uses_views_ = site.call.prefers_views != 0;
    site.binding.uses_views = site.call.prefers_views;
  }

  [[gnu::noinline]] void note_accepted_nulls(const UdfkitBinding& binding) {
    for (std::size_t index = 0; index < argument_count(); ++index)
      shows_nulls_ = shows_nulls_ || binding.accepts_null[index] != 0;
  }

  template <class List>
  Arguments arguments_of(const UdfkitBatch& batch) {
    if constexpr (List::is_variadic()) fill_lanes(batch);
    return {&batch, uses_views_, lanes_.data(), shows_nulls_};
  }

  std::size_t argument_count() const { return lanes_.size(); }

  const char* keep_display_string(std::string text) {
    display_string_ = std::move(text);
    return display_string_.c_str();
  }

 private:
  [[gnu::noinline]] void fill_lanes(const UdfkitBatch& batch) {
    for (std::size_t index = 0; index < lanes_.size(); ++index) {
      const Input input = Arguments{&batch, uses_views_}[index];
      lanes_[index] = {input, row_mask(input), input.array->buffers[1], input.array->null_count};
    }
  }

  std::vector<Lane> lanes_;  // One an argument.
  bool uses_views_ = false;
  bool shows_nulls_ = false;
  std::string result_type_;
  std::string display_string_;
};

// `Calls` is the interface of the variant's kind.
template <class V, class Calls>
class InstanceOf : public Calls {
 public:
  using Class = typename V::Class;

  const char* display_string(const char* name, const char* const* arguments) override {
    if constexpr (requires { &Class::display_string; }) {
      return this->keep_display_string(std::string(function_.display_string(
          name, std::vector<std::string_view>(arguments, arguments + this->argument_count()))));
    } else {
      return nullptr;
    }
  }

 protected:
  template <class List, class Result>
  void initialize(const CallSite& site) {
    Call call(site.call, site.binding);
    if constexpr (Generic<V>) {
      this->accept(site, Type(Initialize<V>::call(function_, call)).spelling());
    } else {
      if constexpr (HasInitialize<V>) Initialize<V>::call(function_, call);
      if constexpr (IsDynamic<Result>::value) {
        this->accept(site, site.derived_result);
      } else {
        constexpr auto spelling = make_text([](TextSink& out) { Codec<Result>::spell(out); });
        this->accept(site, spelling.text);
      }
    }
    // A template's arguments have been matched with its parameters by now.
    if constexpr (V::variable_count() == 0 || List::has_dynamic()) List::require(call);
    List::bind(call, site.binding);
    this->note_accepted_nulls(site.binding);
  }

  Class& function() { return function_; }

 private:
  Class function_{};
};

}  // namespace udfkit::detail
