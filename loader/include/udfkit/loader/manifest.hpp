// What a plugin says about itself. udfkit/manifest.h defines the members.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "udfkit/loader/type.hpp"

namespace udfkit::loader {

enum class FunctionKind {
  Scalar = UDFKIT_KIND_SCALAR,
  Table = UDFKIT_KIND_TABLE,
  Aggregate = UDFKIT_KIND_AGGREGATE,
};

std::string_view name_of(FunctionKind kind);

struct Signature {
  std::vector<Type> parameters;
  Type result;
  bool is_variadic = false;
  std::vector<std::size_t> constants;

  // Such as "(string, int...)".
  std::string spelling() const;

  bool takes(std::size_t argument_count) const {
    return is_variadic ? argument_count + 1 >= parameters.size()
                       : argument_count == parameters.size();
  }
  // The parameter that an argument of a matching call goes to.
  const Type& parameter_for(std::size_t argument) const {
    return parameters[std::min(argument, parameters.size() - 1)];
  }
};

// A signature with the variables T and U, or with `any`.
struct Template {
  std::vector<std::string> parameters;
  std::string result;
  // The types of each variable that cannot be any type.
  std::map<std::string, std::vector<Type>> variables;
  // The same, with void for each variable and each `any`.
  Signature shape;

  // Such as "(array<T>, T)".
  std::string spelling() const;
  // Such as ", where T is a number", or empty.
  std::string limits() const;
  // Nothing if a variable cannot have its type. `any` gets that of T.
  std::optional<Signature> with_types(const Type& first, const Type& second) const;
};

struct Example {
  std::string call;
  std::string result;
};

struct ClassInfo {
  std::string class_name;
  FunctionKind kind = FunctionKind::Scalar;
  std::string default_name;
  std::vector<Signature> signatures;  // Empty for a generic class.
  std::vector<Template> templates;    // What a generic class says of its calls, if anything.
  std::vector<std::size_t> constants;
  bool is_deterministic = true;
  bool handles_null = false;
  bool is_stateful = false;
  bool forwards_on_close = false;
  bool has_any_order = false;
  bool takes_instants = false;  // In a signature, or wherever a generic class is given one.
  std::string summary;
  std::string help;
  std::vector<Example> examples;

  // Whether equal arguments give equal results, so that an engine may fold or merge calls.
  bool is_repeatable() const { return is_deterministic && !is_stateful; }
  // Whether one instance must get all rows, in order.
  bool is_sequential() const { return is_stateful || forwards_on_close; }
  // Each signature and template, such as "(T, T) -> T, where T is a number".
  std::vector<std::string> declared_calls() const;
};

struct Manifest {
  int abi_revision = 0;
  std::string name;
  std::string version;
  std::vector<ClassInfo> classes;  // Sorted by class name.

  const ClassInfo* find(std::string_view class_name) const;
};

}  // namespace udfkit::loader
