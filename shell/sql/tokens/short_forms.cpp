#include "shell/sql/tokens/short_forms.hpp"

#include <algorithm>

#include "shell/sql/hive_names.hpp"
#include "shell/sql/tokens/token_roles.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

using loader::Token;

constexpr std::string_view cast_functions[] = {"bigint", "binary",    "boolean", "date",
                                               "double", "float",     "int",     "smallint",
                                               "string", "timestamp", "tinyint"};

// Empty unless the token is a unit of time, as in DAY or DAYS.
std::string_view floor_function_for(const Token& unit) {
  for (const std::string_view function : floor_functions) {
    const std::string word(function.substr(function.find('_') + 1));
    if (unit.is(word) || unit.is(word + "s")) return function;
  }
  return {};
}

class ShortForms {
 public:
  ShortForms(loader::TokenCursor& cursor,
             const std::function<bool(const std::string&)>& is_users_function)
      : in_(cursor), is_users_function_(is_users_function) {}

  std::vector<Token> run() {
    while (!in_.at_end()) take_next();
    return std::move(out_);
  }

 private:
  // What stands between one pair of parentheses, or outside all.
  struct Level {
    const Token* cast_type = nullptr;
    std::optional<std::size_t> floor_name = std::nullopt;  // Its index in the output.
    bool is_in_select_list = false;
    bool has_interval = false;  // In this item of the list.
  };

  void add(std::string_view text, const Token& place) {
    out_.push_back(
        {text.size() == 1 ? Token::Kind::Symbol : Token::Kind::Word, place.position, text});
  }

  void take_next() {
    if (take_cast() || take_floor() || take_first_rows()) return;
    if (in_.sees("stored as textfile as") && in_.tokens[0].is("create")) in_.next += 3;
    if (is_bare_alias()) add("AS", in_.peek());
    const Token& token = in_.take();
    if (token.is(")") && levels_.back().cast_type != nullptr) {
      add("AS", token);
      add(levels_.back().cast_type->text, token);
    }
    out_.push_back(token);
    follow_levels(token);
    if (token.is("current_timestamp")) in_.accept("( )");
  }

  void follow_levels(const Token& token) {
    if (token.is("(") || token.is("[") || token.is("{")) return void(levels_.emplace_back());
    if ((token.is(")") || token.is("]") || token.is("}")) && levels_.size() > 1)
      return levels_.pop_back();
    Level& level = levels_.back();
    if (token.is(",") || token.is("interval")) level.has_interval = token.is("interval");
    if (token.is("select")) level.is_in_select_list = true;
    for (const char* ending : {"from", "on", "where", "group", "order", "window", "limit"})
      level.is_in_select_list &= !token.is(ending);
  }

  // DuckDB takes none of its many keywords for an alias without AS.
  bool is_bare_alias() const {
    const Token& name = in_.peek();
    const Token& before = in_.behind(1);
    const Token& after = in_.peek(1);
    if (!levels_.back().is_in_select_list || !is_unreserved_keyword(name) || !ends_value(before) ||
        !(after.is(",") || after.is("from") || after.is(")") || after.text.empty()))
      return false;
    const bool follows_literal =
        before.kind == Token::Kind::Number || before.kind == Token::Kind::String;
    // These go on with the value before them, as in x::double precision or 3 days.
    return !levels_.back().has_interval && !name.is("zone") && !name.is("varying") &&
           !(follows_literal && !floor_function_for(name).empty());
  }

  bool take_cast() {
    const Token& name = in_.peek();
    if (!in_.sees("(", 1) || !starts_expression(in_) || is_type_of_column(in_) ||
        std::ranges::none_of(cast_functions,
                             [&](std::string_view type) { return name.is(type); }) ||
        is_users_function_(name.value()))
      return false;
    add("CAST", in_.take());
    out_.push_back(in_.take());
    levels_.push_back({.cast_type = &name});
    return true;
  }

  bool take_floor() {
    if (in_.sees("floor (")) {
      levels_.push_back({.floor_name = out_.size()});
      out_.push_back(in_.take());
      out_.push_back(in_.take());
      return true;
    }
    const auto name = levels_.back().floor_name;
    if (!name || !in_.sees("to") || !in_.sees(")", 2) || floor_function_for(in_.peek(1)).empty())
      return false;
    out_[*name].text = floor_function_for(in_.peek(1));
    in_.next += 2;
    return true;
  }

  // Hive takes the first rows, where DuckDB would draw them at random.
  bool take_first_rows() {
    const std::size_t name_tokens = in_.sees(".", 1) ? 3 : 1;
    const Token& before = in_.behind(1);
    if (!(before.is("from") || before.is("join") || before.is(",")) ||
        !in_.sees("tablesample (", name_tokens) || !in_.sees("rows )", name_tokens + 3))
      return false;
    add("(", in_.peek());
    add("FROM", in_.peek());
    for (std::size_t count = 0; count < name_tokens; ++count) out_.push_back(in_.take());
    const Token name = out_.back();
    add("LIMIT", in_.peek());
    out_.push_back(in_.peek(2));
    add(")", in_.peek(4));
    in_.next += 5;
    if (name.is_name() && !starts_table_alias(in_.peek())) out_.push_back(name);
    return true;
  }

  loader::TokenCursor& in_;
  const std::function<bool(const std::string&)>& is_users_function_;
  std::vector<Token> out_;
  std::vector<Level> levels_{Level()};
};

}  // namespace

void spell_out_short_forms(loader::TokenCursor& cursor,
                           const std::function<bool(const std::string&)>& is_users_function) {
  cursor.tokens = ShortForms(cursor, is_users_function).run();
  cursor.next = 0;
}

}  // namespace udfkit::shell
