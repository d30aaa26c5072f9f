#include "data/json_tree.hpp"

#include "support/json.hpp"
#include "udfkit/loader/builder.hpp"
#include "udfkit/loader/limits.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

// The parser's SAX interface.
class TreeMaker {
  using Kind = JsonTree::Kind;

 public:
  bool null() { return add(Kind::Null, ""); }
  bool boolean(bool value) { return add(Kind::Boolean, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return add(Kind::Integer, std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) {
    return add(value > INT64_MAX ? Kind::Real : Kind::Integer, std::to_string(value));
  }
  bool number_float(double, const std::string& text) { return add(Kind::Real, text); }
  bool string(std::string& text) { return add(Kind::String, std::move(text)); }
  static bool binary(Json::binary_t&) { return false; }
  bool start_object(std::size_t) { return start(Kind::Object); }
  bool start_array(std::size_t) { return start(Kind::List); }
  bool end_array() { return end_object(); }
  bool end_object() {
    open_.pop_back();
    return true;
  }
  bool key(std::string& name) {
    open_.back()->keys.push_back(std::move(name));
    return true;
  }
  static bool parse_error(std::size_t, const std::string&, const Json::exception& error) {
    fail("is no JSON: {}", as_valid_text(reason_of(error)));
  }

  JsonTree take() { return std::move(top_.parts.at(0)); }

 private:
  bool add(Kind kind, std::string text) {
    open_.back()->parts.push_back({kind, std::move(text)});
    return true;
  }

  bool start(Kind kind) {
    if (std::ssize(open_) > max_type_depth)
      fail("is JSON that nests more than {} deep", max_type_depth);
    add(kind, kind == Kind::List ? "[...]" : "{...}");
    open_.push_back(&open_.back()->parts.back());
    return true;
  }

  JsonTree top_;
  std::vector<JsonTree*> open_ = {&top_};
};

Type type_of_tree(const JsonTree& json, const Type& shape) {
  const bool is_map = json.kind == JsonTree::Kind::Object && shape.id() == TypeId::Map;
  const bool has_inner_shape = is_map || shape.id() == TypeId::Array;
  std::vector<Type> parts;
  for (const JsonTree& part : json.parts)
    parts.push_back(type_of_tree(part, has_inner_shape ? shape.children().back() : shape));
  switch (json.kind) {
    case JsonTree::Kind::Null: return Type();
    case JsonTree::Kind::Boolean: return Type(TypeId::Boolean);
    case JsonTree::Kind::Integer:
      return Type(std::in_range<std::int32_t>(std::stoll(json.text)) ? TypeId::Int
                                                                     : TypeId::Bigint);
    case JsonTree::Kind::Real: return Type(TypeId::Double);
    case JsonTree::Kind::String: return Type(TypeId::String);
    case JsonTree::Kind::Object:
      if (!is_map && !parts.empty()) return Type::structure(json.keys, parts);
      break;
    case JsonTree::Kind::List: break;
  }
  Type element;
  for (const Type& part : parts) {
    const std::optional<Type> both = common_type(element, part);
    if (!both)
      fail("is a JSON {} of both {} and {}", is_map ? "object" : "list", element.spelling(),
           part.spelling());
    element = *both;
  }
  if (json.kind == JsonTree::Kind::Object) return Type::map(Type(TypeId::String), element);
  return Type::array(element);
}

}  // namespace

JsonTree JsonTree::parse(std::string_view text) {
  TreeMaker maker;
  Json::sax_parse(text, &maker);
  return maker.take();
}

Type type_of_json(std::string_view text, const Type& shape) {
  return type_of_tree(JsonTree::parse(text), shape);
}

std::optional<Type> common_type(const Type& left, const Type& right) {
  const auto holds = [](const Type& wide, const Type& narrow) {
    return narrow.id() == TypeId::Null || wide == narrow ||
           (wide.id() == TypeId::String && narrow.is_number()) ||
           (wide.is_integer() && narrow.is_integer() && wide.width() > narrow.width());
  };
  if (holds(left, right)) return left;
  if (holds(right, left)) return right;
  if (left.is_number() && right.is_number()) return Type(TypeId::Double);
  if (!left.is_nested() || left.id() != right.id() || left.field_names() != right.field_names())
    return std::nullopt;
  std::vector<Type> parts;
  for (const Type& part : left.children()) {
    const std::optional<Type> both = common_type(part, right.children()[parts.size()]);
    if (!both) return std::nullopt;
    parts.push_back(*both);
  }
  if (left.id() == TypeId::Struct) return Type::structure(left.field_names(), parts);
  return left.id() == TypeId::Array ? Type::array(parts[0]) : Type::map(parts[0], parts[1]);
}

}  // namespace udfkit::loader
