// What the three kinds of function share: their object, `initialize` and the display string.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "udfkit/sdk/call.hpp"
#include "udfkit/sdk/parameters.hpp"
#include "udfkit/sdk/writers.hpp"

namespace udfkit::detail {

template <class F>
concept HasInitialize = requires(F& function, Call& call) {
  function.initialize(call);
};

// A class is generic when its `initialize` returns the result type.
template <class F>
concept Generic = requires(F& function, Call& call) {
  { function.initialize(call) } -> std::convertible_to<Type>;
};

// A method gives its result by returning it, or through a writer as its first parameter.
template <class Shape>
struct Producer {
  using Result = typename Shape::Return;
  using List = typename Shape::List;

  [[gnu::always_inline]] static void produce(UdfkitColumn& column, std::int64_t row,
                                             SliceSource source, auto method) {
    write_or_point<Result>(column, row, method(), source);
  }
};

template <class Shape>
requires AnyWriter<typename SplitFirst<typename Shape::List>::First>
struct Producer<Shape> {
  using Output = typename SplitFirst<typename Shape::List>::First;
  using Result = typename Output::Result;
  using List = typename SplitFirst<typename Shape::List>::Rest;

  [[gnu::always_inline]] static void produce(UdfkitColumn& column, std::int64_t row, SliceSource,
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

class Instance {
 public:
  Instance() = default;
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  virtual ~Instance() = default;

  virtual const char* display_string(const char* name, const char* const* arguments) = 0;
};

// `Calls` is the interface of F's kind.
template <class F, class Calls>
class InstanceOf : public Calls {
 public:
  const char* display_string(const char* name, const char* const* arguments) override {
    if constexpr (requires { &F::display_string; }) {
      display_string_ = function_.display_string(
          name, std::vector<std::string_view>(arguments, arguments + argument_count_));
      return display_string_.c_str();
    } else {
      return nullptr;
    }
  }

 protected:
  template <class List, class Result>
  void initialize(const UdfkitCall& raw_call, UdfkitBinding& binding) {
    Call call(raw_call, binding);
    if constexpr (Generic<F>) {
      result_type_ = Type(function_.initialize(call)).spelling();
    } else {
      if constexpr (HasInitialize<F>) function_.initialize(call);
      result_type_ = spelling_of<Result>();
    }
    if (raw_call.signature < 0) binding.result_type = result_type_.c_str();
    List::bind(call, binding);
    argument_count_ = call.size();
    uses_views_ = raw_call.prefers_views != 0;
    binding.uses_views = raw_call.prefers_views;
  }

  F& function() { return function_; }
  Arguments arguments_of(const UdfkitBatch& batch) const { return {&batch, uses_views_}; }

 private:
  F function_{};
  std::size_t argument_count_ = 0;
  bool uses_views_ = false;
  std::string result_type_;
  std::string display_string_;
};

}  // namespace udfkit::detail
