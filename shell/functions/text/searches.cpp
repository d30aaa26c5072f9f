// Finding a part of a string, or of a list of strings.
#include "characters.hpp"

namespace hive {
namespace {

// Hive writes a boolean as TRUE here, where the host's conversion writes true. So a call that has
// one takes its arguments as Values.
template <class Given>
struct TakesAnyAsText {
  static bool accepts(const Call& call) {
    return std::ranges::any_of(call.arguments_from(0), [&](std::size_t argument) {
      return call.type(argument).id() == TypeId::Boolean;
    });
  }

  // The argument at `number` becomes an int.
  static void convert_all_but(const Call& call, std::size_t number) {
    std::vector<Type> types;
    for (const std::size_t argument : call.arguments_from(0)) {
      const bool is_boolean = call.type(argument).id() == TypeId::Boolean;
      types.emplace_back(argument == number ? "int" : is_boolean ? "boolean" : "string");
    }
    call.convert_each(types);
  }

  static std::optional<Text> text_in(const Given& given) {
    if constexpr (std::same_as<Given, Value>) {
      if (given.is_null()) return std::nullopt;
      if (given.type().id() != TypeId::Boolean) return given.template as<Text>();
      return given.template as<bool>() ? "TRUE" : "FALSE";
    } else {
      if (given) return *given;
      return std::nullopt;
    }
  }
};

template <class Given>
struct LocateIn : TakesAnyAsText<Given> {
  Type initialize(const Call& call) const {
    call.require_count(2, 3);
    this->convert_all_but(call, 2);
    return Type::of<int>();
  }

  std::optional<int> evaluate(Given wanted, Given whole, std::optional<int> start = 1) const {
    const std::optional<Text> part = this->text_in(wanted);
    const std::optional<Text> text = this->text_in(whole);
    if (!part || !text) return std::nullopt;
    const std::int64_t skipped = std::int64_t{start.value_or(0)} - 1;
    if (skipped < 0 || skipped > std::ssize(*text)) return 0;
    if (part->empty()) return 1;
    const std::size_t at =
        text->find(*part, skipped == 0 ? 0 : first_characters(*text, skipped).size());
    return at == Text::npos ? 0 : static_cast<int>(count_characters(text->substr(0, at))) + 1;
  }
};

class FindInSet {
 public:
  void initialize(const Call& call) {
    if (!call.is_constant(1)) return;
    int position = 0;
    for_each_piece(call.constant<std::optional<Text>>(1).value_or(""), ",", [&](Text item, bool) {
      ++position;
      if (constant_items_.insert(item).is_new) positions_.push_back(position);
    });
  }

  int evaluate(Text wanted, Text list) const {
    if (constant_items_.empty()) return search(wanted, list);
    const std::optional<std::size_t> found = constant_items_.find(wanted);
    return found ? positions_[*found] : 0;
  }

 private:
  static int search(Text wanted, Text list) {
    int position = 0;
    int found = 0;
    for_each_piece(list, ",", [&](Text item, bool) {
      ++position;
      if (sql_text::is_same_text(item, wanted) && found == 0) found = position;
    });
    return found;
  }

  HashSet<OwnedString> constant_items_;
  std::vector<int> positions_;
};

template <class Given>
struct ChooseAmong : TakesAnyAsText<Given> {
  Type initialize(const Call& call) const {
    call.require_count(2, Call::any_number());
    this->convert_all_but(call, 0);
    return Type::of<Text>();
  }

  std::optional<Text> evaluate(int number, Variadic<Given> choices) const {
    const std::size_t index = static_cast<std::size_t>(number) - 1;
    if (index >= choices.size()) return std::nullopt;
    return this->text_in(choices[index]);
  }
};

// As in Hive, delimiters may overlap, and a negative count drops only the first character of one.
struct SubstringIndex {
  static std::optional<Text> evaluate(Text text, std::optional<Text> delimiter,
                                      std::optional<int> count) {
    // Hive gives this before it looks for a NULL further right.
    if (text.empty() || (delimiter && (delimiter->empty() || count == 0))) return Text();
    if (!delimiter || !count) return std::nullopt;
    return *count > 0 ? before(text, *delimiter, *count) : after(text, *delimiter, *count);
  }

  static Text before(Text text, Text delimiter, int count) {
    std::size_t at = text.find(delimiter);
    while (--count > 0 && at != Text::npos) at = text.find(delimiter, at + 1);
    return text.substr(0, at);
  }

  static Text after(Text text, Text delimiter, int count) {
    for (std::size_t at = text.size(); at-- > 0;) {
      if (text[at] != delimiter[0] || !text.substr(at).starts_with(delimiter) || ++count < 0)
        continue;
      text.remove_prefix(at);
      take_characters(text);
      break;
    }
    return text;
  }
};

using Locate = Overloads<LocateIn<Value>, LocateIn<std::optional<Text>>>;
using ChooseByNumber = Overloads<ChooseAmong<Value>, ChooseAmong<std::optional<Text>>>;

}  // namespace

HIVE_FUNCTION("locate", Locate,
              "(part, s[, start]) - where part first stands in s at or after start, from 1; or 0",
              "('b', 'abcb', 3)", "4");
HIVE_FUNCTION("find_in_set", FindInSet,
              "(s, list) - which item of a list with commas is s, from 1; or 0", "('b', 'a,b')",
              "2");
HIVE_FUNCTION("elt", ChooseByNumber, "(n, a, b, ...) - the nth of a, b, ... as a string; or NULL",
              "(2, 'a', 'b')", "b", .handles_null = true);
HIVE_FUNCTION("substring_index", SubstringIndex,
              "(s, delimiter, n) - s before the nth delimiter; for a negative n, after the nth "
              "from the end",
              "('a.b.c', '.', 2)", "a.b");

}  // namespace hive
