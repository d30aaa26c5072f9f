#include <numeric>
#include <random>

#include "support/session.hpp"
#include "udfkit/loader/format.hpp"
#include "udfkit/loader/names.hpp"
#include "udfkit/loader/row_calls.hpp"
#include "udfkit/loader/table_cursor.hpp"

namespace udfkit::suite {
namespace {

using loader::Cell;

struct WithAdapter : WithPlugins {
  WithAdapter() {
    run("add jar " + plugin("probes"));
    run("create temporary function joined as 'Joined'");
    run("create temporary function steps as 'Steps'");
  }

  loader::RowAggregate aggregate(const std::string& name) const {
    return loader::RowAggregate(std::make_shared<loader::RowFunction>(function(name)));
  }

  std::string declared(const std::string& name, const std::vector<std::string>& spellings,
                       std::size_t most) const {
    std::vector<loader::Type> types;
    for (const std::string& spelling : spellings) types.push_back(loader::Type::parse(spelling));
    std::string text;
    for (const loader::Signature& signature : declarations_of(function(name), types, most))
      text += signature.spelling() + " " + signature.result.spelling() + "; ";
    return text;
  }
};

void add_cell(loader::RowGroup& group, const Cell& cell) { group.add({&cell, 1}); }

}  // namespace

TEST_CASE_FIXTURE(WithAdapter, "a frame has just its rows, in order, however its two ends move") {
  std::mt19937 random(15);
  for (const std::size_t longest : {1U, 6U, 40U, 1500U, 40'000U}) {
    loader::RowGroup texts(aggregate("joined"));
    loader::RowGroup numbers(aggregate("mean"));
    std::string frame;
    for (int round = 0; round < 150; ++round) {
      for (auto count = random() % (round % 50 == 0 ? longest + 1 : 4); count > 0; --count) {
        frame += static_cast<char>('a' + random() % 26);
        add_cell(texts, {Cell::Kind::Text, 0, std::string_view(&frame.back(), 1)});
        add_cell(numbers, {Cell::Kind::Integer, frame.back()});
      }
      const std::size_t leaving =
          std::min<std::size_t>(frame.size(), random() % (round % 7 == 0 ? longest / 3 + 2 : 4));
      for (std::size_t count = 0; count < leaving; ++count) {
        texts.remove_oldest();
        numbers.remove_oldest();
      }
      frame.erase(0, leaving);
      REQUIRE((texts.answer().bytes == frame));
      const double sum = std::accumulate(frame.begin(), frame.end(), 0.0);
      REQUIRE(numbers.answer() ==
              (frame.empty() ? Cell() : Cell::of_real(sum / static_cast<double>(frame.size()))));
    }
  }
}

TEST_CASE_FIXTURE(WithAdapter, "a moving frame takes a few steps a row, whatever its length") {
  constexpr std::int64_t row_count = 20'000;
  std::int64_t steps_before = 0;
  for (const int length : {10, 5000}) {
    loader::RowGroup group(aggregate("steps"));
    std::int64_t steps = 0;
    for (std::int64_t row = 0; row < row_count; ++row) {
      add_cell(group, {Cell::Kind::Integer, row});
      if (row >= length) group.remove_oldest();
      steps = group.answer().bits;
    }
    CHECK(steps - std::exchange(steps_before, steps) <= 4 * row_count);
  }
}

TEST_CASE_FIXTURE(WithAdapter, "a frame's type follows the values that it has now") {
  run("add jar " + plugin("hive"));
  run("create temporary function list_of as 'collect_list'");
  loader::RowGroup group(aggregate("list_of"));
  add_cell(group, Cell::of_real(0.5));
  add_cell(group, {});
  add_cell(group, {Cell::Kind::Integer, 2});
  CHECK(group.answer().bytes == "[0.5,2.0]");
  CHECK_FAILS(add_cell(group, {Cell::Kind::Blob, 0, "b"}),
              "argument 1 has values of both double and binary");
  group.remove_oldest();
  CHECK(group.answer().bytes == "[2]");
  CHECK_FAILS(group.add({}), "the engine passed 0 arguments, after 1");
}

TEST_CASE_FIXTURE(WithAdapter, "a group's failure leaves the others alone, and ends with its row") {
  const loader::RowAggregate words = aggregate("words");
  loader::RowGroup failing(words);
  loader::RowGroup other(words);
  add_cell(failing, {Cell::Kind::Text, 0, "fail"});
  add_cell(other, {Cell::Kind::Text, 0, "b"});
  CHECK(other.answer().bytes == "b");
  CHECK_FAILS(failing.answer(), "a bad word");
  CHECK(other.answer().bytes == "b");
  CHECK_FAILS(failing.answer(), "a bad word");
  failing.remove_oldest();
  CHECK(failing.answer().bytes == "");
}

TEST_CASE_FIXTURE(WithAdapter, "an OUTER cursor gives each input row a row, in parts too") {
  const Call call({{"bigint", "[0,3,null,0,1,0]"}});
  loader::TableCursor cursor(call.bind(function("upto")), {.wanted_rows = 2, .is_outer = true});
  cursor.start(call.batch());
  cursor.next();
  cursor.leave();
  std::string text;
  for (cursor.start(call.batch()); cursor.has_more();) {
    const loader::TableRows& rows = cursor.next();
    const loader::OuterRows& outer = cursor.outer_rows();
    for (std::size_t row = 0; row < outer.input_rows.size(); ++row) {
      const std::int32_t own = outer.result_rows[row];
      text += std::to_string(outer.input_rows[row]) + ":" +
              (own == rows.row_count ? "-" : std::to_string(rows.columns[0].integer(own))) + " ";
    }
  }
  CHECK(text == "0:- 1:1 1:2 1:3 2:- 3:- 4:1 5:- ");
}

TEST_CASE_FIXTURE(WithSession, "a registry tells an engine only what has changed") {
  loader::NameRegistry registry;
  const auto changes = [&] {
    std::string text;
    const auto noting = [&](const std::string& sign) {
      return [&text, sign](const loader::CallableName& callable) {
        text += sign + callable.name +
                (callable.columns.empty() ? "" : "(" + callable.columns[0] + ")") + " ";
        return callable.name != "taken";
      };
    };
    registry.follow(*session, noting("+"), noting("-"));
    return text;
  };
  run("add jars " + plugin("tutorial") + " " + plugin("kinds"));
  run("create temporary function f as 'Strip'");
  run("create temporary function taken as 'Mean'");
  CHECK(changes() == "+f +taken ");
  CHECK(changes() == "");
  run("create temporary function f as 'CsmExplode'");
  CHECK(changes() == "-f +f(tag) +taken ");
  run("drop temporary function taken");
  run("create temporary function f as 'Upto'");
  CHECK(changes() == "-f(tag) +f(n) ");
}

TEST_CASE_FIXTURE(WithAdapter, "declarations come from the manifest, or else from trial binds") {
  CHECK(declared("or_else", {"string"}, 3) == "(int, int) int; ");
  CHECK(declared("elements", {"int", "array<date>"}, 2) ==
        "(array<date>) struct<at:int,element:date>; ");
  CHECK(declared("echo", {"int", "map<int,string>"}, 1) ==
        "(int) int; (map<int,string>) map<int,string>; ");
  CHECK_FAILS(declared("echo", {"int", "string"}, 30), "more than 100000 trial binds");
}

TEST_CASE("a builder takes typed values, and a view reads them") {
  loader::ColumnBuilder builder(
      loader::Type::parse("struct<d:decimal(4,1),t:map<date,array<timestamp>>,b:boolean>"));
  loader::ColumnBuilder& map = builder.child(1);
  builder.child(0).add_decimal(-12'345, 3);
  map.child(0).add_date(-1);
  map.child(1).child(0).add_timestamp(1);
  map.child(1).end_nested();
  map.end_nested();
  CHECK_FAILS(builder.end_nested(), "one value for each field");
  builder.child(2).add_boolean(true);
  builder.end_nested();
  const loader::ColumnView view(builder.finish(), builder.type());
  std::string text;
  append_json(text, view, 0);
  CHECK(text == R"({"d":-12.3,"t":{"1969-12-31":["1970-01-01 00:00:00.000001"]},"b":true})");
  CHECK((view.child(0).unscaled(0) == -123));
  CHECK(view.child(1).child(0).integer(0) == -1);
  CHECK_FAILS(builder.child(0).add_decimal(99'995, 2), "which is no decimal(4,1)");
  CHECK_FAILS(builder.child(2).add_date(0), "has a date, which is no boolean");
  map.child(0).add_null();
  map.child(1).add_null();
  CHECK_FAILS(map.end_nested(), "a NULL key");
}

}  // namespace udfkit::suite
