// The numbers of a column of text, and the type in which none of them changes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace udfkit::shell {

struct NumberSpelling {
  char point = '.';
  std::optional<char> thousands;
};

enum class NumberKind {
  None,
  Plain,
  Code,     // DuckDB can read it, but would print it otherwise: 007, +1, 1E5, or 20 digits.
  Dressed,  // It has marks that the spelling does not explain: 1,200, $5 or 12%.
};

class NumberCells {
 public:
  NumberKind add(std::string_view cell, const NumberSpelling& spelling);
  void merge(const NumberCells& later);

  // As DuckDB spells it. Nothing if each type would change one of the plain numbers.
  std::optional<std::string> exact_type() const;
  // For the codes too, where the user says that they are numbers.
  std::string widest_type() const;
  // Whether all are like 1.200, whose point may set off thousands.
  bool may_have_thousands_points() const { return has_fraction() && !is_ungrouped_; }
  // Whether all are whole and equally long, and so compare alike as text.
  bool are_of_one_width() const {
    return !has_fraction() && !has_negative_ && shortest_ == longest_;
  }

  std::string past_double;  // One that a double would print otherwise, such as 1.10.

 private:
  NumberKind add_bare(std::string_view cell);
  bool has_fraction() const { return scales_ != 0 || needs_double_; }

  std::uint32_t scales_ = 0;  // Bit n is set by a fraction of n digits.
  std::size_t shortest_ = SIZE_MAX;
  std::size_t longest_ = 0;
  std::size_t most_whole_digits_ = 0;
  bool has_negative_ = false;
  bool is_past_int_ = false;
  bool needs_double_ = false;
  bool is_ungrouped_ = false;
};

// Whether the double that is nearest to the number has all of its digits.
bool survives_double(std::string_view number);

}  // namespace udfkit::shell
