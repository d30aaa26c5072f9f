#include <algorithm>
#include <charconv>

#include "support/fail.hpp"
#include "udfkit/loader/limits.hpp"
#include "udfkit/loader/text.hpp"
#include "udfkit/loader/type.hpp"
#include "udfkit/sql_text/type_names.hpp"

namespace udfkit::loader {
namespace {

class TypeParser {
 public:
  using Substitute = std::function<Type(std::string_view name)>;

  TypeParser(std::string_view text, const Substitute& substitute)
      : text_(text), rest_(trim(text)), substitute_(substitute) {}

  Type whole() {
    Type parsed = type(0);
    if (!rest_.empty()) expected("its end");
    return parsed;
  }

 private:
  Type type(int depth) {
    if (depth > max_type_depth) fail("a type is nested more than {} levels deep", max_type_depth);
    const std::string_view typed = word("a type name");
    if (substitute_ && (typed == "T" || typed == "U" || typed == "any")) return substitute_(typed);
    const std::string name = to_lower(typed);
    if (name == "timestamp" && is_plain_name(rest_.substr(0, 1))) return instant();
    if (name == "decimal") return decimal();
    if (name == "integer") return Type(TypeId::Int);
    if (name == "varchar" || name == "char") return text_with_length();
    const std::int32_t found = sql_text::type_id(name);
    if (found == sql_text::type_count) fail("'{}' is not a type", name);
    const auto id = static_cast<TypeId>(found);
    if (!is_nested(id)) return Type(id);
    require('<');
    Type nested = inside(id, depth + 1);
    require('>');
    return nested;
  }

  Type inside(TypeId id, int depth) {
    if (id == TypeId::Array) return Type::array(type(depth));
    if (id == TypeId::Map) {
      Type key = type(depth);
      require(',');
      return Type::map(std::move(key), type(depth));
    }
    std::vector<std::string> names;
    std::vector<Type> types;
    do {
      names.push_back(field_name());
      require(':');
      types.push_back(type(depth));
    } while (accept(','));
    return Type::structure(std::move(names), std::move(types));
  }

  Type instant() {
    constexpr std::string_view ending = "'with local time zone'";
    for (const std::string_view wanted : {"with", "local", "time", "zone"}) {
      if (!equals_ignoring_case(word(ending), wanted)) expected(ending);
    }
    return Type(TypeId::Instant);
  }

  Type decimal() {
    if (!accept('(')) return Type::decimal(10, 0);
    const int precision = number();
    const int scale = accept(',') ? number() : 0;
    require(')');
    return Type::decimal(precision, scale);
  }

  Type text_with_length() {
    if (accept('(')) {
      number();
      require(')');
    }
    return Type(TypeId::String);
  }

  std::string field_name() {
    if (!rest_.starts_with('`')) return std::string(word("a field name"));
    std::string name;
    while (true) {
      const std::size_t end = rest_.find('`', 1);
      if (end == std::string_view::npos) expected("a closing `");
      name += rest_.substr(1, end - 1);
      rest_.remove_prefix(end + 1);
      if (!rest_.starts_with('`')) break;
      name += '`';
    }
    rest_ = trim(rest_);
    return name;
  }

  int number() {
    int value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) expected("a number");
    take(static_cast<std::size_t>(end - rest_.data()));
    return value;
  }

  std::string_view word(std::string_view what) {
    std::size_t length = 0;
    while (is_plain_name(rest_.substr(length, 1))) ++length;
    if (length == 0) expected(what);
    return take(length);
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_ = trim(rest_.substr(length));
    return taken;
  }

  bool accept(char symbol) { return rest_.starts_with(symbol) && !take(1).empty(); }

  void require(char symbol) {
    if (!accept(symbol)) expected(fmt::format("'{}'", symbol));
  }

  [[noreturn]] void expected(std::string_view what) const {
    constexpr std::size_t shown = 200;
    fail("the type '{}' needs {} at character {}", text_.size() <= shown ? text_ : "...", what,
         rest_.data() - text_.data() + 1);
  }

  std::string_view text_;
  std::string_view rest_;
  const Substitute& substitute_;
};

}  // namespace

Type Type::parse(std::string_view spelling) { return parse(spelling, nullptr); }

Type Type::parse(std::string_view spelling,
                 const std::function<Type(std::string_view name)>& substitute) {
  return TypeParser(spelling, substitute).whole();
}

}  // namespace udfkit::loader
