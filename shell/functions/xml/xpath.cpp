#include <charconv>
#include <cmath>

#include "java_math.hpp"
#include "last_compiled.hpp"
#include "xml_document.hpp"
#include "xml_path.hpp"

namespace hive {
namespace {

class WithXmlPath {
 public:
  // Refuses a bad constant path before any row comes.
  void initialize(const Call& call) {
    if (!call.is_constant(1)) return;
    const Text path = call.constant<std::optional<Text>>(1).value_or("");
    if (!path.empty()) paths_.of(path);
  }

 protected:
  // Null if either is empty. The path is compiled only when it differs from the last one.
  const pugi::xpath_query* prepare(Text xml, Text path) {
    if (xml.empty() || path.empty()) return nullptr;
    const XmlPath& compiled = paths_.of(path);
    document_.load(xml, compiled.sees_attribute_order());
    compiled.check_for(document_);
    return &compiled.query();
  }

  const XmlDocument& document() const { return document_; }

 private:
  LastCompiled<XmlPath> paths_;
  XmlDocument document_;
};

struct XpathValues : WithXmlPath {
  void evaluate(ArrayWriter<Text> out, Text xml, Text path) {
    const pugi::xpath_query* query = prepare(xml, path);
    if (query == nullptr) return;
    if (query->return_type() != pugi::xpath_type_node_set)
      throw ArgumentError(1, "must select nodes; xpath_string takes any expression");
    pugi::xpath_node_set nodes = query->evaluate_node_set(document().root());
    nodes.sort();
    for (const pugi::xpath_node& node : nodes) {
      if (const auto value = document().value_of(node)) out.push_back(*value);
    }
  }
};

struct XpathText : WithXmlPath {
  std::optional<Text> evaluate(Text xml, Text path) {
    const pugi::xpath_query* query = prepare(xml, path);
    if (query == nullptr) return std::nullopt;
    if (query->return_type() == pugi::xpath_type_number)
      return written(query->evaluate_number(document().root()));
    return text = query->evaluate_string(document().root());
  }

  // With all the digits that it needs, where pugixml has 15, and with no exponent.
  Text written(double number) {
    if (!std::isfinite(number)) return text = text_of(number);
    if (number == 0) return "0";
    char buffer[32];
    const Text scientific(buffer, std::to_chars(buffer, std::end(buffer), std::abs(number),
                                                std::chars_format::scientific)
                                      .ptr);
    text = scientific.substr(0, scientific.find('e'));
    const int whole_digits = std::stoi(std::string(scientific.substr(text.size() + 1))) + 1;
    std::erase(text, '.');
    const auto point = static_cast<std::size_t>(std::max(whole_digits, 1));
    if (whole_digits < 1) text.insert(0, static_cast<std::size_t>(1 - whole_digits), '0');
    if (point < text.size()) {
      text.insert(point, 1, '.');
    } else {
      text.resize(point, '0');
    }
    return number < 0 ? text.insert(0, 1, '-') : text;
  }

  std::string text;
};

struct XpathBoolean : WithXmlPath {
  std::optional<bool> evaluate(Text xml, Text path) {
    const pugi::xpath_query* query = prepare(xml, path);
    if (query == nullptr) return std::nullopt;
    return query->evaluate_boolean(document().root());
  }
};

template <class T>
struct XpathNumber : WithXmlPath {
  std::optional<T> evaluate(Text xml, Text path) {
    const pugi::xpath_query* query = prepare(xml, path);
    if (query == nullptr) return std::nullopt;
    const double number = query->evaluate_number(document().root());
    if constexpr (std::floating_point<T>) {
      return static_cast<T>(number);
    } else {
      const auto whole = saturated<std::common_type_t<T, int>>(number);
      if (!std::in_range<T>(whole)) throw Error("the result overflows");
      return static_cast<T>(whole);
    }
  }
};

}  // namespace

HIVE_FUNCTION("xpath", XpathValues,
              "(xml, path) - an array of the text nodes or attributes that an XPath selects",
              "('<a><b>1</b><b>2</b></a>', 'a/b/text()')", R"(["1","2"])");
HIVE_FUNCTION("xpath_string", XpathText,
              "(xml, path) - an XPath's value as a string: of nodes, the text in the first",
              "('<a><b>1</b><b>2</b></a>', 'a/b')", "1");
HIVE_FUNCTION("xpath_boolean", XpathBoolean,
              "(xml, path) - whether an XPath is true, or selects a node", "('<a/>', 'a/b')",
              "false");
HIVE_FUNCTION("xpath_double", XpathNumber<double>,
              "(xml, path) - an XPath's value as a double; NaN if it is no number",
              "('<a>1.5</a>', 'a')", "1.5");
HIVE_FUNCTION("xpath_number", XpathNumber<double>, "(xml, path) - the same as xpath_double",
              "('<a>1.5</a>', 'a')", "1.5");
HIVE_FUNCTION("xpath_float", XpathNumber<float>, "(xml, path) - xpath_double as a float",
              "('<a>1.5</a>', 'a')", "1.5");
HIVE_FUNCTION("xpath_long", XpathNumber<std::int64_t>,
              "(xml, path) - xpath_double as a bigint; 0 if it is no number", "('<a>1.5</a>', 'a')",
              "1");
HIVE_FUNCTION("xpath_int", XpathNumber<int>,
              "(xml, path) - xpath_double as an int; 0 if it is no number", "('<a>1.5</a>', 'a')",
              "1");
HIVE_FUNCTION("xpath_short", XpathNumber<std::int16_t>,
              "(xml, path) - xpath_double as a smallint; 0 if it is no number",
              "('<a>1.5</a>', 'a')", "1");

}  // namespace hive
