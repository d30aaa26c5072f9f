// Methods of the JDK, for reflect. Where one would throw, it gives NULL.
#include <sys/syscall.h>
#include <unistd.h>

#include <numbers>

#include <udfkit/extras/time_text.hpp>
#include <udfkit/extras/url_coding.hpp>
#include "declare.hpp"
#include "java_math.hpp"

namespace hive {
namespace {

template <auto Code>
struct CodeWithCharset {
  std::optional<Text> evaluate(Text text, Text charset) {
    if (!coder.charset.choose(charset)) return std::nullopt;
    return (coder.*Code)(text);
  }
  extras::UrlCoder coder;
};

template <auto Code>
struct CodeUtf8 {
  std::optional<Text> evaluate(Text text) { return (coder.*Code)(text); }
  extras::UrlCoder coder;
};

template <auto Code>
using UrlMethod = Overloads<CodeUtf8<Code>, CodeWithCharset<Code>>;

struct ValueOf {
  static Type initialize(const Call& call) {
    call.convert<Text>(0);
    return Type::of<Text>();
  }
  static Text evaluate(Text text) { return text; }
};

struct RandomUuid {
  static void evaluate(StringWriter out) {
    unsigned char digits[36];
    // glibc 2.17 has no function for this call.
    if (syscall(__NR_getrandom, digits, sizeof digits, 0) != std::ssize(digits))
      throw Error("has no source of random numbers");
    const unsigned char* digit = digits;
    for (const char place : Text("xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx")) {
      out.push_back(place == 'x'   ? "0123456789abcdef"[*digit % 16]
                    : place == 'y' ? "89ab"[*digit % 4]
                                   : place);
      ++digit;
    }
  }
};

template <template <class> class Method>
using ForEachNumber = Overloads<Method<int>, Method<std::int64_t>, Method<float>, Method<double>>;

template <class T>
struct Absolute {
  static T evaluate(T x) {
    if constexpr (std::is_integral_v<T>)
      return x < 0 && x != std::numeric_limits<T>::min() ? -x : x;
    return std::abs(x);
  }
};

// A NaN wins, and -0.0 is below 0.0.
template <class T>
struct Larger {
  static T evaluate(T a, T b) {
    return std::isnan(a) || a > b || (a == b && std::signbit(b)) ? a : b;
  }
};

template <class T>
struct Smaller {
  static T evaluate(T a, T b) {
    return std::isnan(a) || a < b || (a == b && std::signbit(a)) ? a : b;
  }
};

template <class Float, class Integer>
struct RoundHalfUp {
  static Integer evaluate(Float x) {
    return saturated<Integer>(std::floor(x) + (x - std::floor(x) >= 0.5F ? 1 : 0));
  }
};

template <class T, bool GivesRest>
struct FloorDivision {
  static std::optional<T> evaluate(T a, T b) {
    if (b == 0) return std::nullopt;
    const Int128 quotient = b == -1 ? -Int128{a} : extras::floor_divide(a, b);
    return static_cast<T>(GivesRest ? a - quotient * b : quotient);
  }
};

template <double (*Compute)(double, double)>
struct OfTwoDoubles {
  static double evaluate(double a, double b) { return Compute(a, b); }
};

double power(double base, double exponent) {
  return std::abs(base) == 1 && !std::isfinite(exponent) ? NAN : std::pow(base, exponent);
}
double signum(double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1, x); }
double to_degrees(double x) { return x * (180 / std::numbers::pi); }
double to_radians(double x) { return x * (std::numbers::pi / 180); }

using JavaRound = Overloads<RoundHalfUp<float, int>, RoundHalfUp<double, std::int64_t>>;
template <bool GivesRest>
using FloorMethod =
    Overloads<FloorDivision<int, GivesRest>, FloorDivision<std::int64_t, GivesRest>>;

}  // namespace

#define JAVA_METHOD(path, Class, ...) \
  UDFKIT_FUNCTION(Class, .class_name = "java." path, .summary = "The JDK's java." path, __VA_ARGS__)

JAVA_METHOD("net.URLDecoder.decode", UrlMethod<&extras::UrlCoder::decode>);
JAVA_METHOD("net.URLEncoder.encode", UrlMethod<&extras::UrlCoder::encode>);
JAVA_METHOD("lang.String.valueOf", ValueOf);
JAVA_METHOD("util.UUID.randomUUID", RandomUuid, .deterministic = false);
JAVA_METHOD("lang.Math.abs", ForEachNumber<Absolute>);
JAVA_METHOD("lang.Math.max", ForEachNumber<Larger>);
JAVA_METHOD("lang.Math.min", ForEachNumber<Smaller>);
JAVA_METHOD("lang.Math.round", JavaRound);
JAVA_METHOD("lang.Math.floorDiv", FloorMethod<false>);
JAVA_METHOD("lang.Math.floorMod", FloorMethod<true>);
JAVA_METHOD("lang.Math.pow", OfTwoDoubles<power>);
JAVA_METHOD("lang.Math.atan2", OfTwoDoubles<std::atan2>);
JAVA_METHOD("lang.Math.hypot", OfTwoDoubles<std::hypot>);
JAVA_METHOD("lang.Math.signum", OfDouble<signum>);
JAVA_METHOD("lang.Math.toDegrees", OfDouble<to_degrees>);
JAVA_METHOD("lang.Math.toRadians", OfDouble<to_radians>);
JAVA_METHOD("lang.Math.floor", OfDouble<std::floor>);
JAVA_METHOD("lang.Math.ceil", OfDouble<std::ceil>);
JAVA_METHOD("lang.Math.rint", OfDouble<std::rint>);
JAVA_METHOD("lang.Math.sqrt", OfDouble<std::sqrt>);
JAVA_METHOD("lang.Math.cbrt", OfDouble<cube_root>);
JAVA_METHOD("lang.Math.exp", OfDouble<std::exp>);
JAVA_METHOD("lang.Math.log", OfDouble<std::log>);
JAVA_METHOD("lang.Math.log10", OfDouble<std::log10>);
JAVA_METHOD("lang.Math.sin", OfDouble<std::sin>);
JAVA_METHOD("lang.Math.cos", OfDouble<std::cos>);
JAVA_METHOD("lang.Math.tan", OfDouble<std::tan>);
JAVA_METHOD("lang.Math.asin", OfDouble<std::asin>);
JAVA_METHOD("lang.Math.acos", OfDouble<std::acos>);
JAVA_METHOD("lang.Math.atan", OfDouble<std::atan>);
JAVA_METHOD("lang.Math.sinh", OfDouble<std::sinh>);
JAVA_METHOD("lang.Math.cosh", OfDouble<std::cosh>);
JAVA_METHOD("lang.Math.tanh", OfDouble<std::tanh>);

}  // namespace hive
