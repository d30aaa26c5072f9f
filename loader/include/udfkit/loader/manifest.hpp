// What a plugin says about itself. udfkit/manifest.h defines the members.
#pragma once

#include <algorithm>
#include <cstddef>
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

struct Example {
  std::string call;
  std::string result;
};

struct ClassInfo {
  std::string class_name;
  FunctionKind kind = FunctionKind::Scalar;
  std::string default_name;
  std::vector<Signature> signatures;  // Empty for a generic class.
  std::vector<std::size_t> constants;
  bool is_deterministic = true;
  bool handles_null = false;
  bool is_stateful = false;
  bool forwards_on_close = false;
  bool has_any_order = false;
  std::string summary;
  std::string help;
  std::vector<Example> examples;

  // Whether equal arguments give equal results, so that an engine may fold or merge calls.
  bool is_repeatable() const { return is_deterministic && !is_stateful; }
  // Whether one instance must get all rows, in order.
  bool is_sequential() const { return is_stateful || forwards_on_close; }
};

struct Manifest {
  int abi_revision = 0;
  std::string name;
  std::string version;
  std::vector<ClassInfo> classes;  // Sorted by class name.

  const ClassInfo* find(std::string_view class_name) const;
};

}  // namespace udfkit::loader
