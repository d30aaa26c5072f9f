#include <doctest/doctest.h>

#include <algorithm>
#include <udfkit/test.hpp>

namespace helped {

using namespace udfkit;
using udfkit::test::Function;

struct Index {
  static void evaluate(MapWriter<std::string_view, Array<int>> out,
                       Array<std::optional<std::string_view>> words) {
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (words[at]) out.add(*words[at]).push_back(static_cast<int>(at));
    }
  }
};

struct Scaled {
  void initialize(const Call& call) {
    factor = std::stoi(std::string(call.host().setting("factor").value()));
  }
  void evaluate(StructWriter<Field<"a`b", int>, Field<"d", Decimal<5, 2>>> out, int x) const {
    if (x < 0) throw ArgumentError(0, "must not be negative");
    out.set<"a`b">(x * factor);
    out.set<"d">(Decimal<5, 2>{x});
  }
  int factor = 0;
};

struct Unspaced {
  static void evaluate(ArrayWriter<std::string_view> out, std::string_view text) {
    out.push_back("first");
    StringWriter word = out.add();
    word.push_back('<');
    const std::span<char> room = word.extend(text.size());
    word.remove_suffix(static_cast<std::size_t>(
        room.end() - std::ranges::remove_copy(text, room.begin(), ' ').out));
    if (word.size() > 3) word.remove_suffix(100);
  }
};

// Its own copy of a row is overwritten by the next one.
struct Interleaved {
  void process(Rows<Field<"word", std::string_view>>& rows, Value words, bool adds_last) {
    const auto whole = words.as<Array<std::string_view>>();
    rows.forward_each(whole.slice(0, 1));
    if (adds_last) {
      rows.forward("|");
      rows.forward_each(last.as<Array<std::string_view>>());
    }
    last = OwnedValue(words);
    rows.forward_each(whole.slice(1));
  }
  OwnedValue last;
};

// The digits of its rows in order, modulo a prime.
struct InOrder {
  struct State {
    std::int64_t value = 0;
    std::int64_t power = 1;
  };
  static void iterate(State& state, int x) {
    if (x < 0) throw ArgumentError(0, "must not be " + std::to_string(x));
    merge(state, {x, 10});
  }
  static void merge(State& state, const State& later) {
    state = {(state.value * later.power + later.value) % 1'000'003,
             state.power * later.power % 1'000'003};
  }
  static std::int64_t terminate(const State& state) { return state.value; }
};

struct Total {
  using Out = Rows<Field<"n", int>>;
  void process(Out& rows, int x) { rows.forward(total += x); }
  void close(Out& rows) const { rows.forward(-total); }
  int total = 0;
};

struct Lossy {
  using State = std::string;
  static void iterate(State& text, std::string_view part, Constant<std::string_view> end) {
    text.append(part).append(*end);
  }
  static void merge(State& text, const State& other) { text += other; }
  static std::string terminate(const State& text) { return text; }
  static std::string terminate_partial(const State& text) { return text + "|"; }
  static void merge_partial(State& text, std::string_view other) { text += other; }
};

struct AsText {
  static Type initialize(const Call& call) {
    call.convert<std::string_view>(0);
    return call.type(0);
  }
  static Value evaluate(Value value) { return value; }
};

using Numbers = std::vector<std::optional<int>>;
using Record = Struct<Field<"n", int>, Field<"all", Array<std::optional<int>>>>;

// Each of its values is first written with NULLs, which must leave no trace.
struct SecondThoughts {
  static void evaluate(ArrayWriter<Record> out, int count) {
    const Numbers nulls(static_cast<std::size_t>(count));
    const auto draft = [&](auto record) {
      for (auto all = record.template field<"all">(); const auto& none : nulls) all.push_back(none);
      return record;
    };
    draft(out.add()).set_null();
    auto record = draft(out.add());
    record.set<"n">(std::nullopt);
    record.set<"n">(count);
    record.field<"all">().push_back(1);
    draft(out.add()).field<"all">().set_null();
    out.add().field<"all">().push_back(2);
  }
};

struct LateNull {
  using Out = Rows<Field<"lists", Array<Array<std::optional<int>>>>>;
  static void process(Out& rows, bool gives_up) {
    auto lists = rows.add().field<"lists">();
    lists.push_back(std::nullopt);
    lists.add().push_back(gives_up ? std::nullopt : std::optional(1));
    if (gives_up) lists.set_null();
  }
};

struct Rewritten {
  static Type initialize(const Call&) { return Type("array<int>"); }
  static void evaluate(Writer out, bool as_a_whole) {
    out.as<ArrayWriter<Value>>().add();
    if (as_a_whole) {
      out.set(std::vector{1});
    } else {
      out.as<ArrayWriter<int>>().extend(1)[0] = 1;
    }
  }
};

struct Sized {
  static void evaluate(MapWriter<std::string_view, Record> out, std::string_view key) {
    out.add(key).set<"n">(static_cast<int>(key.size()));
  }
};

TEST_CASE("the test helper reads a struct inside a map") {
  using Sizes = std::map<std::string, std::tuple<int, std::optional<Numbers>>>;
  CHECK(Function<Sized>().evaluate<Sizes>("ab") == Sizes{{"ab", {2, std::nullopt}}});
}

TEST_CASE("a value that is written again keeps none of its first NULLs") {
  using Records =
      std::vector<std::optional<std::tuple<std::optional<int>, std::optional<Numbers>>>>;
  for (const int count : {0, 1, 7, 100}) {
    CHECK(Function<SecondThoughts>().evaluate<Records>(count) ==
          Records{std::nullopt,
                  {{count, Numbers{1}}},
                  {{std::nullopt, std::nullopt}},
                  {{std::nullopt, Numbers{2}}}});
  }
  using Lists = std::vector<std::optional<Numbers>>;
  CHECK(Function<LateNull>().process<std::optional<Lists>>(udfkit::test::Column{true, false}) ==
        std::vector<std::tuple<std::optional<Lists>>>{{std::nullopt},
                                                      {Lists{std::nullopt, Numbers{1}}}});
  for (const bool as_a_whole : {false, true})
    CHECK(Function<Rewritten>().evaluate<Numbers>(as_a_whole) == Numbers{1});
}

TEST_CASE("the test helper calls scalars with plain values") {
  using Words = std::vector<std::optional<std::string>>;
  using Positions = std::map<std::string, std::vector<int>>;
  CHECK(Function<Index>().evaluate<Positions>(Words{"a", std::nullopt, "b"}) ==
        Positions{{"a", {0}}, {"b", {2}}});
  CHECK(!Function<Index>().evaluate<Positions>(std::optional<Words>()));
  const Function<Scaled> scaled{.settings = {{"factor", "3"}}};
  using Pair = std::tuple<int, Decimal<5, 2>>;
  CHECK(scaled.evaluate<Pair>(2) == Pair{6, {2}});
  CHECK_THROWS_WITH(scaled.evaluate<Pair>(-1), "argument 1 must not be negative");
  CHECK_THROWS_WITH(scaled.evaluate<Pair>(1.5), "no overload takes exactly these argument types");
  CHECK(Function<AsText>().evaluate<std::string>("a") == "a");
  CHECK_THROWS_WITH(Function<AsText>().evaluate<std::string>(1),
                    "argument 1 would be converted; give it as string");
}

TEST_CASE("the test helper closes a table function, and sends an aggregate through a partial") {
  using udfkit::test::Column;
  CHECK(Function<Total>().process<int>(Column<std::optional<int>>{1, std::nullopt, 2}) ==
        std::vector<std::tuple<int>>{{1}, {3}, {-3}});
  CHECK(Function<Lossy>().aggregate<std::string>(Column{"a", "b"}, ";") == "a;|b;");
  CHECK(Function<Lossy>().aggregate<std::string>(Column<std::string>{}, ";") == "|");
}

TEST_CASE("a string is written in place, and cut back no further than its start") {
  using Words = std::vector<std::string>;
  CHECK(Function<Unspaced>().evaluate<Words>(" a b ") == Words{"first", "<ab"});
  CHECK(Function<Unspaced>().evaluate<Words>("abc") == Words{"first", ""});
}

TEST_CASE("rows that are copied in bulk keep their places among others") {
  using Words = std::vector<std::string>;
  std::string all;
  for (const auto& [word] : Function<Interleaved>().process<std::string>(
           test::Column{Words{"a", "b"}, Words{"c"}, Words{"d", "e"}, Words{"f", "g"}},
           test::Column{false, false, true, true}))
    all += word;
  CHECK(all == "abcd|cef|deg");
}

TEST_CASE("a large batch that is aggregated in parts keeps the order of its rows") {
  test::Column<int> digits{};
  std::int64_t wanted = 0;
  for (int row = 0; row < 10'003; ++row) {
    digits.emplace_back(row * row % 7);
    wanted = (wanted * 10 + row * row % 7) % 1'000'003;
  }
  CHECK(Function<InOrder>().aggregate<std::int64_t>(digits) == wanted);
  digits[10] = -1;
  digits[2'501] = -2;
  CHECK_THROWS_WITH(Function<InOrder>().aggregate<std::int64_t>(digits),
                    doctest::Contains("must not be -1"));
}

}  // namespace helped
