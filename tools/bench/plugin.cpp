// What the benchmark needs beyond the sample plugins.
#include <algorithm>
#include <sstream>
#include <udfkit/udfkit.hpp>

namespace bench {

struct Halves {
  static void evaluate(udfkit::ArrayWriter<int> out, udfkit::Array<int> numbers) {
    int* half = out.extend(numbers.size()).data();
    for (const int number : numbers) *half++ = number / 2;
  }
};

struct HalvesOneByOne {
  static void evaluate(udfkit::ArrayWriter<int> out, udfkit::Array<int> numbers) {
    for (const int number : numbers) out.push_back(number / 2);
  }
};

// The samples' work as a newcomer would write it, with a std::string for each value.
struct PlainStrip {
  static std::string evaluate(const std::string& text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    if (first == std::string::npos) return "";
    return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
  }
};

struct PlainUrlDecode {
  static std::string evaluate(const std::string& text) {
    std::string decoded;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '%' && at + 2 < text.size()) {
        decoded += static_cast<char>(std::stoi(text.substr(at + 1, 2), nullptr, 16));
        at += 2;
      } else {
        decoded += text[at] == '+' ? ' ' : text[at];
      }
    }
    return decoded;
  }
};

struct PlainExplode {
  static void process(udfkit::Rows<udfkit::Field<"tag", std::string>>& rows,
                      const std::string& tags) {
    std::istringstream stream(tags);
    for (std::string tag; std::getline(stream, tag, '|');) rows.forward(tag);
  }
};

using Money = udfkit::Decimal<10, 2>;

// Each of these has a typed twin, and a form on Value.
struct Contains {
  template <class T>
  static bool evaluate(udfkit::Array<T> array, T wanted) {
    return std::ranges::find(array, wanted) != array.end();
  }
};
template <class T>
struct TypedContains {
  static bool evaluate(udfkit::Array<T> array, T wanted) {
    return Contains::evaluate(array, wanted);
  }
};
using ContainsTyped =
    udfkit::Overloads<TypedContains<int>, TypedContains<Money>, TypedContains<std::string_view>>;
using ContainsValue = TypedContains<udfkit::Value>;

struct Larger {
  template <class T>
  static T evaluate(T left, T right) {
    return left < right ? right : left;
  }
};
template <class T>
struct TypedLarger {
  static T evaluate(T left, T right) { return Larger::evaluate(left, right); }
};
using LargerTyped =
    udfkit::Overloads<TypedLarger<int>, TypedLarger<Money>, TypedLarger<std::string_view>>;
struct LargerValue : TypedLarger<udfkit::Value> {
  static udfkit::Type initialize(const udfkit::Call& call) {
    return convert_to_common_type(call, {0, 1});
  }
};

struct Concatenate {
  template <class T>
  static void evaluate(udfkit::ArrayWriter<T> out, udfkit::Array<T> first,
                       udfkit::Array<T> second) {
    out.append(first);
    out.append(second);
  }
};

struct Upto {
  void open(std::int64_t limit) { left = limit; }
  bool next(udfkit::Rows<udfkit::Field<"n", std::int64_t>>& rows) {
    if (left > 0) rows.forward(left--);
    return left > 0;
  }
  std::int64_t left = 0;
};

}  // namespace bench

UDFKIT_FUNCTION(bench::Halves, .name = "halves");
UDFKIT_FUNCTION(bench::HalvesOneByOne, .name = "halves_one_by_one");
UDFKIT_FUNCTION(bench::PlainStrip, .name = "plain_strip");
UDFKIT_FUNCTION(bench::PlainUrlDecode, .name = "plain_urldecode");
UDFKIT_FUNCTION(bench::PlainExplode, .name = "plain_explode");
UDFKIT_FUNCTION(bench::Contains, .name = "template_contains");
UDFKIT_FUNCTION(bench::ContainsTyped, .name = "typed_contains");
UDFKIT_FUNCTION(bench::ContainsValue, .name = "value_contains");
UDFKIT_FUNCTION(bench::Larger, .name = "template_larger");
UDFKIT_FUNCTION(bench::LargerTyped, .name = "typed_larger");
UDFKIT_FUNCTION(bench::LargerValue, .name = "value_larger");
UDFKIT_FUNCTION(bench::Concatenate, .name = "concatenate");
UDFKIT_FUNCTION(bench::Upto, .name = "upto");
UDFKIT_PLUGIN("bench", "1.0");
