#include "xml_path.hpp"

#include <cmath>

#include <udfkit/sql_text/reading.hpp>
#include "characters.hpp"

#include "xml_document.hpp"

namespace hive {
namespace {

[[noreturn]] void refuse_path(const std::string& reason) { throw ArgumentError(1, reason); }

bool is_among(Text token, std::initializer_list<Text> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

constexpr Text xpath_signs = "()[]@,|/*+=!<>$:\"' \t\r\n";

std::size_t xpath_token_size(Text rest) {
  if (rest[0] == '"' || rest[0] == '\'') return std::min(rest.find(rest[0], 1), rest.size()) + 1;
  if (is_among(rest.substr(0, 2), {"::", "//", ".."})) return 2;
  if (rest[0] == '-' || xpath_signs.find(rest[0]) != Text::npos) return 1;
  const std::size_t of_number = rest.find_first_not_of("0123456789.");
  return of_number > 0 ? of_number : rest.find_first_of(xpath_signs);
}

std::vector<Text> xpath_tokens(Text rest) {
  std::vector<Text> tokens;
  while (!(rest = sql_text::trimmed(rest)).empty()) {
    tokens.push_back(rest.substr(0, xpath_token_size(rest)));
    rest.remove_prefix(tokens.back().size());
  }
  return tokens;
}

// A slash after one of these starts at the root.
bool precedes_operand(Text token) {
  return is_among(token,
                  {"[", "(", ",", "|", "=", "<", ">", "+", "-", "*", "and", "or", "div", "mod"});
}

// As //, .// and descendant:: do, but not a//.
bool ends_in_bare_descent(std::span<const Text> tokens) {
  if (tokens.empty()) return false;
  const Text before = tokens.size() > 1 ? tokens[tokens.size() - 2] : "(";
  if (tokens.back() == "::") return before.starts_with("descendant");
  return tokens.back() == "//" && (before == "." || precedes_operand(before));
}

// The tokens after a call's opening parenthesis, split at its commas.
std::vector<std::span<const Text>> xpath_arguments(std::span<const Text> rest) {
  std::vector<std::span<const Text>> arguments;
  for (std::size_t start = 0, at = 0, depth = 0; at < rest.size(); ++at) {
    if (depth == 0 && is_among(rest[at], {",", ")"})) {
      if (at > start) arguments.push_back(rest.subspan(start, at - start));
      if (rest[at] == ")") break;
      start = at + 1;
    }
    if (rest[at] == "(") ++depth;
    if (rest[at] == ")") --depth;
  }
  return arguments;
}

// Whether it only adds and subtracts small whole numbers and counts.
bool is_sum_of_counts(std::span<const Text> tokens) {
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Text token = tokens[at];
    if (token == "(") ++depth;
    const bool is_count = at + 1 < tokens.size() && tokens[at + 1] == "(" &&
                          is_among(token, {"count", "position", "last", "string-length"});
    const bool is_small = token.size() <= 12 && sql_text::are_digits(token);
    if (token == "(" && depth == 1 && (at == 0 || is_among(tokens[at - 1], {"+", "-"})))
      return false;
    if (depth == 0 && !is_count && !is_small && !is_among(token, {"+", "-"})) return false;
    if (token == ")") --depth;
  }
  return true;
}

}  // namespace

XmlPath::XmlPath(Text text) : text_(text) {
  // pugixml recurses for each operator and step.
  constexpr std::size_t most_tokens = 500;
  const std::vector<Text> tokens = xpath_tokens(text_);
  if (tokens.size() > most_tokens)
    refuse_path("has over " + std::to_string(most_tokens) + " tokens");
  if (text.find('\0') != Text::npos) refuse_path("has a NUL character");
  try {
    query_ = pugi::xpath_query(text_.c_str());
  } catch (const pugi::xpath_exception& error) {
    refuse_path("is no XPath 1.0: " + ascii_lower(error.what()));
  }
  study_steps(tokens);
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (tokens[at + 1] != "(") continue;
    study_call(tokens[at], Tokens(tokens).subspan(at + 2));
    seeks_any_text_ |= tokens[at] == "text" && ends_in_bare_descent(Tokens(tokens).first(at));
  }
}

void XmlPath::study_steps(Tokens tokens) {
  // For the path and each open predicate: whether it may visit many nodes for each of its own.
  std::vector<bool> ranges_far{false};
  const bool has_attributes = std::ranges::find(tokens, "@") != tokens.end();
  Text before = "(";
  for (const Text token : tokens) {
    if (token == "[") ranges_far.push_back(false);
    if (token == "]") ranges_far.pop_back();
    const Text axis = token == "::" ? before : "";
    if (axis == "namespace") refuse_path("has the axis namespace, which is not supported");
    const bool is_sideways = axis.starts_with("following") || axis.starts_with("preceding");
    const bool is_far = token == "//" || token == ".." ||
                        (token == "/" && precedes_operand(before)) ||
                        !is_among(axis, {"", "self", "child", "attribute"});
    if (is_sideways || (is_far && ranges_far.size() > 1)) ranges_far.back() = true;
    cost_degree_ =
        std::max(cost_degree_, 1 + static_cast<int>(std::ranges::count(ranges_far, true)));
    steps_sideways_ |= is_sideways;
    if (is_far) ++far_steps_;
    sees_attribute_order_ |= (token == "|" && has_attributes) || axis == "attribute" ||
                             (before == "@" && is_among(token, {"*", "node"}));
    before = token;
  }
}

// `rest` starts after the opening parenthesis.
void XmlPath::study_call(Text function, Tokens rest) {
  if (function == "namespace-uri") refuse_path("has namespace-uri(), but Hive reads no namespaces");
  asks_for_names_ |= function == "name";
  const std::vector<Tokens> arguments = xpath_arguments(rest);
  if (function.ends_with("name") && !arguments.empty() &&
      std::ranges::find(arguments[0], "preceding") != arguments[0].end())
    refuse_path("asks for a name on the axis preceding, where Java may not take the first node");
  if (is_among(function, {"string-length", "substring", "translate"})) counts_bytes_in_ = function;
  if (!is_among(function,
                {"string", "concat", "starts-with", "contains", "substring-before",
                 "substring-after", "substring", "string-length", "normalize-space", "translate"}))
    return;
  if (function != "substring") {
    for (const Tokens argument : arguments) check_text_argument(function, argument);
    return;
  }
  check_text_argument(function, arguments.at(0));
  // Java takes NaN for the start of the text, and pugixml for its end.
  if (!is_sum_of_counts(arguments.at(1)) && !is_sum_of_counts(arguments.back()))
    refuse_path("must give substring() a start or a length made of whole numbers and counts");
}

// pugixml writes only 15 digits of a number, so it may write none but a small whole one.
void XmlPath::check_text_argument(Text function, Tokens argument) const {
  const std::string text(argument.front().begin(), argument.back().end());
  if (pugi::xpath_query(text.c_str()).return_type() != pugi::xpath_type_number) return;
  if (!is_sum_of_counts(argument)) {
    refuse_path("gives " + std::string(function) +
                "() a computed number as text, which is not supported; read it with xpath_double");
  }
}

void XmlPath::check_for(const XmlDocument& document) const {
  if (!counts_bytes_in_.empty() && !(document.is_ascii() && is_ascii(text_)))
    refuse_path("has " + counts_bytes_in_ + "(), which is supported only if all text is ASCII");
  if (asks_for_names_ && document.had_prefixes())
    refuse_path("has name(), which is not supported if names have prefixes; use local-name()");
  if (seeks_any_text_ && document.has_lone_cdata())
    refuse_path("has //text(), for which Java overlooks CDATA; name its parent, as in //*/text()");
  check_cost(document);
}

// A step holds all that it finds from each node before it drops repeats. And pugixml finds the
// order of moved attributes by a walk.
void XmlPath::check_cost(const XmlDocument& document) const {
  constexpr double most_held = 12.5e6;
  constexpr double most_visits = 1e9;
  const auto nodes = static_cast<double>(document.node_count());
  const double held = steps_sideways_  ? nodes * nodes / 2
                      : far_steps_ > 1 ? static_cast<double>(document.sum_of_depths())
                                       : 0;
  const int degree = std::max(cost_degree_, document.has_moved_attributes() ? 2 : 1);
  if (held > most_held || (degree > 1 && std::pow(nodes, degree) > most_visits)) {
    refuse_path("could take too long on a document of " + std::to_string(document.node_count()) +
                " nodes, since it searches again from each node that it finds");
  }
}

}  // namespace hive
