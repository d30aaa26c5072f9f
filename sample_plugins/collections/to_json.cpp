// Walks a Value, whose type is known only when the function runs.
#include <udfkit/udfkit.hpp>

namespace collections {

using udfkit::TypeId;
using udfkit::Value;

class ToJson {
 public:
  std::string_view evaluate(Value value) {
    json_.clear();
    write(value);
    return json_;
  }

 private:
  void write(Value value) {
    const udfkit::TypeView type = value.type();
    if (value.is_null()) {
      json_ += "null";
    } else if (type.id() == TypeId::Array) {
      json_ += '[';
      for (const Value element : value.as<udfkit::Array<Value>>()) write_after_comma(element);
      json_ += ']';
    } else if (type.id() == TypeId::Map) {
      json_ += '{';
      for (const auto& [key, mapped] : value.as<udfkit::Map<Value, Value>>())
        write_member(udfkit::text_of(key), mapped);
      json_ += '}';
    } else if (type.id() == TypeId::Struct) {
      json_ += '{';
      for (std::size_t index = 0; index < type.child_count(); ++index)
        write_member(type.field_name(index), value.field(index));
      json_ += '}';
    } else {
      write_plain(value);
    }
  }

  void write_plain(Value value) {
    if (value.type().id() == TypeId::Binary) throw udfkit::Error("JSON has no binary values");
    const std::string text = udfkit::text_of(value);
    // JSON has no number for NaN and Infinity, which end in a letter.
    if (value.type().is<bool>() || (value.type().is_number() && text.back() <= '9')) {
      json_ += text;
    } else {
      udfkit::append_json_string(json_, text);
    }
  }

  void add_comma() {
    if (json_.back() != '[' && json_.back() != '{') json_ += ',';
  }

  void write_after_comma(Value element) {
    add_comma();
    write(element);
  }

  void write_member(std::string_view name, Value value) {
    add_comma();
    udfkit::append_json_string(json_, name);
    json_ += ':';
    write(value);
  }

  std::string json_;
};

}  // namespace collections

UDFKIT_FUNCTION(collections::ToJson, .name = "to_json", .summary = "_FUNC_(x) - any value as JSON",
                .examples = {{"_FUNC_(map(1, array('a', NULL)))", R"({"1":["a",null]})"}});
