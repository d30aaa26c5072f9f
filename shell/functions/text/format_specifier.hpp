// The format strings of java.util.Formatter, cut into their specifiers.
#pragma once

#include <optional>
#include <vector>

#include "declare.hpp"

namespace hive {

// %[index$][flags][width][.precision]conversion, with the plain text that comes before it.
struct FormatSpecifier {
  std::string text_before;
  std::string spelling;
  std::optional<std::size_t> argument;  // From 0. There is none for %% and %n.
  std::size_t width = 0;
  std::optional<int> precision;
  char conversion = 0;  // In lower case.
  bool is_upper_case = false;

  bool pads_on_right = false;       // -
  bool is_alternate = false;        // #
  bool shows_plus = false;          // +
  bool shows_space = false;         // A space
  bool pads_with_zeros = false;     // 0
  bool groups = false;              // ,
  bool brackets_negatives = false;  // (

  [[noreturn]] void refuse(const std::string& reason) const;
};

// Refuses what Java refuses whatever the arguments, and also %a, %h and %t.
struct FormatString {
  explicit FormatString(Text format);

  std::vector<FormatSpecifier> specifiers;
  std::string text_after;
};

}  // namespace hive
