#include <numbers>

#include "declare.hpp"

namespace hive {
namespace {

struct EulersNumber {
  static double evaluate() { return std::numbers::e; }
};

}  // namespace

HIVE_FUNCTION("e", EulersNumber, "() - the base of the natural logarithm", "()",
              "2.718281828459045");

}  // namespace hive
