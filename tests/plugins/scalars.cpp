// Each way to write a scalar function.
#include <atomic>
#include <map>
#include <stdexcept>
#include <udfkit/udfkit.hpp>

namespace kinds {

using namespace udfkit;
using std::optional;
using std::string_view;

struct Echo {
  static Type initialize(const Call& call) { return call.type(0); }
  static void evaluate(Writer out, Value value) { out.set(value); }
};

struct Describe {
  Type initialize(const Call& call) {
    for (std::size_t index = 0; index < call.size(); ++index) {
      text += (index == 0 ? "" : ", ") + std::string(call.is_constant(index) ? "constant " : "") +
              call.type(index).spelling();
    }
    return Type::of<std::string>();
  }
  string_view evaluate(Variadic<Value>) const { return text; }
  std::string text;
};

struct Primitives {
  using Result =
      StructWriter<Field<"flag", bool>, Field<"tiny", std::int8_t>, Field<"small", std::int16_t>,
                   Field<"real", float>, Field<"price", Decimal<12, 2>>, Field<"day", Date>,
                   Field<"time", Timestamp>, Field<"raw bytes", Binary>>;
  static void evaluate(Result out, bool flag, std::int8_t tiny, std::int16_t small, float real,
                       Decimal<12, 2> price, Date day, Timestamp time, Binary raw) {
    out.set<"raw bytes">(Binary{raw.bytes.substr(1)});
    out.set<"flag">(!flag);
    out.set<"tiny">(static_cast<std::int8_t>(tiny + 1));
    out.set<"small">(static_cast<std::int16_t>(small + 1));
    out.set<"real">(real * 2);
    out.set<"price">(Decimal<12, 2>{price.unscaled + 1});
    out.set<"day">(Date{day.days + 1});
    out.set<"time">(Timestamp{time.microseconds + 1});
  }
};

struct ArraySum {
  static std::int64_t evaluate(Array<optional<std::int64_t>> numbers) {
    std::int64_t sum = 0;
    for (const auto number : numbers) sum += number.value_or(0);
    return sum;
  }
};

// It first writes NULLs and takes them back, which must leave no trace.
struct Doubled {
  static void evaluate(StructWriter<Field<"all", Array<int>>> out, Array<int> numbers) {
    auto draft = out.field<"all">();
    for (std::size_t index = 0; index <= numbers.size(); ++index) draft.push_back(std::nullopt);
    int* written = out.field<"all">().extend(numbers.size()).data();
    for (const int number : numbers) *written++ = 2 * number;
  }
};

struct Reversed {
  static std::vector<std::string> evaluate(std::vector<std::string> words) {
    return {words.rbegin(), words.rend()};
  }
};

struct Tally {
  static std::map<std::string, int> evaluate(Array<string_view> words) {
    std::map<std::string, int> counts;
    for (const string_view word : words) ++counts[std::string(word)];
    return counts;
  }
};

struct Lookup {
  static optional<double> evaluate(Map<string_view, double> prices, string_view key) {
    return prices.find(key);
  }
};

struct Regroup {
  using Person = Struct<Field<"name", string_view>, Field<"age", optional<int>>>;
  static void evaluate(
      MapWriter<string_view, Array<Struct<Field<"age", int>, Field<"tags", Array<string_view>>>>>
          out,
      Array<Person> people) {
    for (const Person person : people) {
      auto entry = out.add(person.get<"name">()).add();
      entry.set<"age">(person.get<"age">());
      auto tags = entry.field<"tags">();
      tags.add().append(person.get<"name">().substr(0, 1));
      tags.push_back(std::nullopt);
    }
  }
};

struct OrElse {
  static int evaluate(optional<int> value, int fallback) { return value.value_or(fallback); }
};

struct JoinAll {
  static void evaluate(StringWriter out, Constant<string_view> separator,
                       Variadic<optional<string_view>> parts) {
    for (std::size_t index = 0; index < parts.size(); ++index) {
      if (index > 0) out.append(*separator);
      out.append(parts[index].value_or("-"));
    }
  }
};

struct Scale {
  static void evaluate(std::span<double> out, std::span<const double> values,
                       std::span<const int> factors) {
    for (std::size_t row = 0; row < out.size(); ++row) out[row] = values[row] * factors[row];
  }
};

struct RowNumber {
  std::int64_t evaluate() { return ++count; }
  std::int64_t count = 0;
};

struct Ticket {
  static std::int64_t evaluate(int) {
    static std::atomic<std::int64_t> next = 0;
    return ++next;
  }
};

// Declared deterministic, so that it shows which calls an engine saves.
struct CallNumberOfInt {
  static std::string evaluate(int value, int length) {
    std::string text = std::to_string(Ticket::evaluate(value));
    text.resize(static_cast<std::size_t>(length), ' ');
    return text;
  }
};

struct CallNumberOfArray {
  static std::string evaluate(Array<std::int64_t>) { return CallNumberOfInt::evaluate(0, 20); }
};

using CallNumber = Overloads<CallNumberOfInt, CallNumberOfArray>;

struct Throw {
  static int evaluate(string_view what) {
    if (what == "error") throw Error("as asked");
    if (what == "argument") throw ArgumentError(0, "is unwelcome");
    if (what == "standard") throw std::logic_error("from the library");
    if (what == "memory") throw std::bad_alloc();
    if (what == "number") throw 1;
    if (what == "long") throw Error("x" + std::string(2045, '-') + "中文");
    return 0;
  }
};

struct WrongType {
  static Type initialize(const Call&) { return Type::of<std::int8_t>(); }
  static std::int64_t evaluate(int value) { return value; }
};

struct Setting {
  Type initialize(const Call& call) {
    call.host().log(LogLevel::Info, "reading a setting");
    value = call.host().setting(std::string(call.constant<string_view>(0)));
    return Type::of<std::string>();
  }
  optional<string_view> evaluate(Constant<string_view>) const { return value; }
  optional<string_view> value;
};

// How often its shared data has been made in this process.
struct TimesShared {
  void initialize(const Call& call) {
    static std::atomic<int> made = 0;
    number = &call.shared([] { return ++made; });
  }
  int evaluate() const { return *number; }
  const int* number = nullptr;
};

struct Filler {
  static std::string evaluate(int length, string_view letter) {
    return std::string(static_cast<std::size_t>(length), letter.at(0));
  }
};

struct Spin {
  void initialize(const Call& call) { host = call.host(); }
  int evaluate() const {
    while (true) host->check_cancelled();
  }
  optional<Host> host;
};

}  // namespace kinds

UDFKIT_PLUGIN("kinds", "0.1 \"quoted\"");
UDFKIT_FUNCTION(kinds::Echo, .name = "echo");
UDFKIT_FUNCTION(kinds::Describe, .name = "types_of", .handles_null = true);
UDFKIT_FUNCTION(kinds::Primitives, .name = "primitives");
UDFKIT_FUNCTION(kinds::ArraySum, .name = "sum_of");
UDFKIT_FUNCTION(kinds::Doubled, .name = "doubled");
UDFKIT_FUNCTION(kinds::Reversed, .name = "reversed");
UDFKIT_FUNCTION(kinds::Tally, .name = "tally");
UDFKIT_FUNCTION(kinds::Lookup, .name = "lookup");
UDFKIT_FUNCTION(kinds::Regroup, .name = "regroup");
UDFKIT_FUNCTION(kinds::OrElse, .name = "or_else");
UDFKIT_FUNCTION(kinds::JoinAll, .name = "join_all");
UDFKIT_FUNCTION(kinds::Scale, .name = "scale");
UDFKIT_FUNCTION(kinds::RowNumber, .name = "sequence_number", .stateful = true);
UDFKIT_FUNCTION(kinds::Ticket, .name = "ticket", .deterministic = false);
UDFKIT_FUNCTION(kinds::CallNumber, .name = "call_number");
UDFKIT_FUNCTION(kinds::Throw, .name = "throw");
UDFKIT_FUNCTION(kinds::WrongType, .name = "wrong_type");
UDFKIT_FUNCTION(kinds::Setting, .name = "setting");
UDFKIT_FUNCTION(kinds::TimesShared, .name = "times_shared");
UDFKIT_FUNCTION(kinds::Filler, .name = "filler");
UDFKIT_FUNCTION(kinds::Spin, .name = "spin", .deterministic = false);
