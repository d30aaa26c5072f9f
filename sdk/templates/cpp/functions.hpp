// One function of each kind. plugin.cpp gives them their names.
#pragma once

#include <algorithm>
#include <udfkit/udfkit.hpp>

namespace starter {

struct Greet {
  std::string evaluate(std::string_view name) const { return "Hello, " + std::string(name) + "!"; }
};

struct Words {
  void process(udfkit::Rows<udfkit::Field<"word", std::string_view>>& rows,
               std::string_view text) const {
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find(' ', start), text.size());
      if (end > start) rows.forward(text.substr(start, end - start));
    }
  }
};

struct SumOfSquares {
  using State = double;
  void iterate(State& sum, double x) const { sum += x * x; }
  void merge(State& sum, const State& other) const { sum += other; }
  double terminate(const State& sum) const { return sum; }
};

}  // namespace starter
