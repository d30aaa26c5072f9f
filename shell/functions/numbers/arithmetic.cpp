#include <array>
#include <random>

#include "java_math.hpp"
#include "java_random.hpp"
#include "rounding.hpp"

namespace hive {
namespace {

template <Rounding How>
struct DecimalToWhole {
  Type initialize(const Call& call) {
    const int scale = call.type(0).scale();
    drop = DigitDropper<How>(scale);
    return Type::decimal(std::min(call.type(0).precision() - scale + 1, 38), 0);
  }
  Int128 evaluate(Int128 value) const { return drop(value); }
  DigitDropper<How> drop;
};

template <Rounding How>
struct DoubleToWhole {
  static void initialize(const Call& call) { call.convert<double>(0); }
  static std::int64_t evaluate(double value) {
    if (!(std::abs(value) < 0x1p53)) [[unlikely]]
      return saturated<std::int64_t>(value);
    const auto whole = static_cast<std::int64_t>(value);
    const auto cut = static_cast<double>(whole);
    return How == Rounding::Floor ? whole - (cut > value) : whole + (cut < value);
  }
};

template <Rounding How>
using ToWhole = Overloads<DecimalToWhole<How>, DoubleToWhole<How>>;

struct SignOfDecimal {
  static Type initialize(const Call&) { return Type::of<int>(); }
  static int evaluate(Int128 value) { return int{value > 0} - int{value < 0}; }
};

struct SignOfDouble {
  static void initialize(const Call& call) { call.convert<double>(0); }
  // Hive gives -1 for NaN.
  static double evaluate(double value) { return int{value > 0} - int{!(value >= 0)}; }
};

template <double (*Compute)(double)>
struct OfPositive {
  static std::optional<double> evaluate(double x) {
    return x <= 0 ? std::nullopt : std::optional(Compute(x));
  }
};

double log_base_2(double x) { return std::log(x) / std::log(2.0); }

struct LogToBase {
  static std::optional<double> evaluate(double base, double x) {
    if (base <= 1 || x <= 0) return std::nullopt;
    return std::log(x) / std::log(base);
  }
};

struct SquareRoot {
  static std::optional<double> evaluate(double x) {
    return x < 0 ? std::nullopt : std::optional(std::sqrt(x));
  }
};

struct Factorial {
  static std::optional<std::int64_t> evaluate(int number) {
    if (number < 0 || number > 20) return std::nullopt;
    return products[static_cast<std::size_t>(number)];
  }

  static constexpr auto products = [] {
    std::array<std::int64_t, 21> all{1};
    for (std::size_t n = 1; n < all.size(); ++n) all[n] = all[n - 1] * static_cast<std::int64_t>(n);
    return all;
  }();
};

struct Random {
  double evaluate() { return static_cast<double>(engine() >> 11) * 0x1p-53; }
  std::mt19937_64 engine{std::random_device()()};
};

// It takes the first row's seed.
struct SeededRandom {
  double evaluate(std::optional<std::int64_t> seed) {
    if (!random) random.emplace(seed.value_or(0));
    return random->next_double();
  }
  std::optional<JavaRandom> random;
};

template <Rounding How>
using Round =
    Overloads<RoundWhole<How>, RoundDecimal<How>, RoundFloat<float, How>, RoundFloat<double, How>>;
using Sign = Overloads<SignOfDecimal, SignOfDouble>;
using Log = Overloads<OfPositive<std::log>, LogToBase>;
using Rand = Overloads<Random, SeededRandom>;

}  // namespace

HIVE_FUNCTION("round", Round<Rounding::HalfUp>,
              "(x[, digits]) - x rounded, with a half away from zero", "(2.345, 2)", "2.35");
HIVE_FUNCTION("bround", Round<Rounding::HalfEven>,
              "(x[, digits]) - x rounded, with a half to the even neighbour", "(2.345, 2)", "2.34");
HIVE_FUNCTION("floor", ToWhole<Rounding::Floor>, "(x) - the largest whole number not above x",
              "(-2.1)", "-3");
HIVE_FUNCTION("ceil", ToWhole<Rounding::Ceiling>, "(x) - the smallest whole number not below x",
              "(2.1)", "3");
HIVE_FUNCTION("ceiling", ToWhole<Rounding::Ceiling>, "(x) - the same as ceil", "(2.1)", "3");
HIVE_FUNCTION("sign", Sign, "(x) - 1, 0 or -1", "(-3)", "-1.0");
HIVE_FUNCTION("ln", OfPositive<std::log>, "(x) - the natural logarithm; NULL unless x is positive",
              "(1)", "0.0");
HIVE_FUNCTION("log", Log, "([base,] x) - the logarithm, by default the natural one", "(2, 8)",
              "3.0");
HIVE_FUNCTION("log10", OfPositive<std::log10>, "(x) - the logarithm to base 10", "(100)", "2.0");
HIVE_FUNCTION("log2", OfPositive<log_base_2>, "(x) - the logarithm to base 2", "(8)", "3.0");
HIVE_FUNCTION("sqrt", SquareRoot, "(x) - the square root; NULL if x is negative", "(16)", "4.0");
HIVE_FUNCTION("cbrt", OfDouble<cube_root>, "(x) - the cube root", "(27)", "3.0");
HIVE_FUNCTION("acos", OfDouble<std::acos>, "(x) - the arc cosine", "(1)", "0.0");
HIVE_FUNCTION("asin", OfDouble<std::asin>, "(x) - the arc sine", "(0)", "0.0");
HIVE_FUNCTION("factorial", Factorial, "(n) - n!, for n from 0 to 20", "(5)", "120");
HIVE_FUNCTION("rand", Rand,
              "([seed]) - a random number from 0 up to 1; a seed gives Java's sequence", "(42)",
              "0.7275636800328681", .deterministic = false, .stateful = true);

}  // namespace hive
