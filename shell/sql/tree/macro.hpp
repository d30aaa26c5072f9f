// One of Hive's macros: an expression over typed parameters.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "parsed/walker.hpp"

namespace udfkit::shell {

class Macro {
 public:
  struct Parameter {
    std::string name;
    std::string type;  // As DuckDB spells it.
  };

  // The body has Hive's meaning already, and has the macros that it calls written out.
  Macro(std::string name, std::vector<Parameter> parameters, duck::ExpressionPointer body);

  // Puts the body in the place of a call. So a view keeps the body, and needs no macro.
  void expand(duck::ExpressionPointer& call) const;

  // For DuckDB to bind, which checks it.
  duck::ExpressionPointer copy_body() const { return body_->Copy(); }

  std::string definition;  // As typed.
  bool is_volatile = false;

 private:
  void mark_parameters(duck::ExpressionPointer& part, std::vector<bool>& are_used);
  void mark_parameter(duck::ExpressionPointer& column, std::vector<bool>& are_used) const;

  std::string name_;
  std::vector<Parameter> parameters_;
  duck::ExpressionPointer body_;
  std::size_t part_count_ = 0;
};

// By name in lower case.
using MacroMap = std::map<std::string, Macro>;

}  // namespace udfkit::shell
