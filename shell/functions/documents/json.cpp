// Picking values out of JSON text.
#include "characters.hpp"
#include "json_document.hpp"
#include "last_compiled.hpp"
#include "number_text.hpp"

namespace hive {
namespace {

constexpr std::int64_t every_element = -1;

struct JsonStep {
  std::string key;  // Empty for the subscripts of the document itself.
  std::vector<std::int64_t> subscripts;
};

// Nothing for a path that finds nothing in any document.
std::optional<std::vector<JsonStep>> parse_json_path(Text path) {
  constexpr Text key_characters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-: \t";
  if (take_characters(path) != "$" || (!path.empty() && path[0] != '.' && path[0] != '['))
    return std::nullopt;
  if (path.starts_with('.')) path.remove_prefix(1);
  std::vector<JsonStep> steps;
  while (!path.empty()) {
    Text text = take_until(path, '.');
    const Text key = text.substr(0, text.find_first_not_of(key_characters));
    if (key.empty() && !(steps.empty() && text.starts_with('['))) return std::nullopt;
    steps.push_back({std::string(key), {}});
    while (take_until(text, '['), !text.empty()) {
      const Text subscript = take_until(text, ']');
      const std::int64_t index = parse_integer(subscript).value_or(every_element);
      if (subscript == "*" || index >= 0) steps.back().subscripts.push_back(index);
    }
  }
  return steps;
}

class GetJsonObject {
 public:
  std::optional<Text> evaluate(Text text, Text path) {
    const auto& steps = path_.of(path).steps;
    const std::optional<Json> root = steps ? document_.parse(text) : std::nullopt;
    if (!root || (!steps->empty() && root->is_array() != steps->front().key.empty()))
      return std::nullopt;
    found_.assign(1, *root);
    is_list_ = false;
    for (const JsonStep& step : *steps) {
      if (!step.key.empty()) take_members(step.key);
      for (const std::int64_t subscript : step.subscripts) take_elements(subscript);
      if (found_.empty()) return std::nullopt;
      is_list_ = is_list_ || found_.size() > 1;
    }
    return is_list_ ? document_.text_of(found_) : document_.text_of(found_[0]);
  }

 private:
  static void append_elements(std::vector<Json>& values, simdjson::dom::array array) {
    for (const Json element : array) values.push_back(element);
  }

  // In an array, the key is looked up in each element, and the arrays that it finds are joined.
  void take_members(Text key) {
    std::swap(found_, before_);
    found_.clear();
    if (const Json first = before_[0]; !is_list_ && first.is_array()) {
      before_.clear();
      append_elements(before_, first);
      is_list_ = true;
    }
    for (const Json object : before_) {
      const std::optional<Json> member = member_of(object, key);
      if (member && is_list_ && member->is_array()) {
        append_elements(found_, *member);
      } else if (member) {
        found_.push_back(*member);
      }
    }
  }

  void take_elements(std::int64_t subscript) {
    std::swap(found_, before_);
    found_.clear();
    const auto take_from = [&](const auto& elements) {
      std::int64_t index = 0;
      for (const Json element : elements) {
        if (subscript == index++ || subscript == every_element) found_.push_back(element);
      }
    };
    if (std::exchange(is_list_, false)) return take_from(before_);
    for (const Json value : before_) {
      if (value.is_array()) take_from(simdjson::dom::array(value));
    }
  }

  struct Path {
    explicit Path(Text text) : steps(parse_json_path(text)) {}
    std::optional<std::vector<JsonStep>> steps;
  };

  LastCompiled<Path> path_;
  JsonDocument document_;
  std::vector<Json> found_;
  std::vector<Json> before_;
  bool is_list_ = false;  // Whether found_ stands for one array that the path has gathered.
};

struct JsonTuple {
  static Type initialize(const Call& call) {
    call.require_count(2, Call::any_number());
    call.convert(call.arguments_from(0), Type::of<Text>());
    std::vector<std::pair<std::string, Type>> columns;
    for (const std::size_t argument : call.arguments_from(1)) {
      // Hive would take the first row's keys for all rows.
      call.constant<std::optional<Text>>(argument);
      columns.emplace_back("c" + std::to_string(argument - 1), Type::of<Text>());
    }
    return Type::structure(columns);
  }

  void process(AnyRows& rows, std::optional<Text> text, Variadic<std::optional<Text>> keys) {
    Writer row = rows.add();
    const std::optional<Json> root = text ? document.parse(*text) : std::nullopt;
    for (std::size_t index = 0; root && index < keys.size(); ++index) {
      const std::optional<Text> key = keys[index];
      if (const std::optional<Json> member = key ? member_of(*root, *key) : std::nullopt)
        row.field(index).set(document.text_of(*member));
    }
  }

  JsonDocument document;
};

}  // namespace

HIVE_FUNCTION("get_json_object", GetJsonObject,
              "(json, path) - the value at a path of .key, [n] and [*] after $; or NULL",
              R"(('{"a":[7,8]}', '$.a[1]'))", "8");
HIVE_FUNCTION("json_tuple", JsonTuple, "(json, key, ...) - one row with the values of these keys",
              R"(('{"a":7,"b":[8]}', 'b', 'c'))", "[8]\tNULL");

}  // namespace hive
