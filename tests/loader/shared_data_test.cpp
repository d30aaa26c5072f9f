#include <thread>

#include "support/fence.hpp"
#include "support/process.hpp"

namespace udfkit::suite {
namespace {

std::vector<Column> arguments_for(const std::string& key, int mib = 0) {
  return {{"string", Json::array({key}).dump(), true}, {"int", Json::array({mib}).dump(), true}};
}

// Such as "word 3", for the third that was made.
std::string shared_in(const loader::Session& session, const std::string& key, int mib = 0,
                      const std::string& name = "shared_data") {
  return Json::parse(evaluate(session, name, arguments_for(key, mib)))[0];
}

// Each home loads a copy of the plugin of its own, which counts from 1.
struct WithSharing : WithSession {
  WithSharing() : WithSession({plugin("sharing")}) {}

  std::string shared(const std::string& key, int mib = 0) const {
    return shared_in(*session, key, mib);
  }
  void add_word(const std::string& word) const {
    run("add file " + folder.write("word.txt", word));
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithSharing, "data with a key is made once for all binds, sessions and hosts") {
  CHECK(shared("a") == "a 1");
  CHECK(shared("b") == "b 2");
  CHECK(shared_in(*session, "a", 0, "shared_too") == "a 1");
  const loader::Host other({.home = folder / "home", .auxpath = {plugin("sharing")}});
  CHECK(shared_in(*other.start_session(), "b") == "b 2");
  CHECK(call("other_type", {{"string", R"(["a"])", true}}) == "[7]");
  run("set unrelated=1");
  add_word("unrelated");
  CHECK(shared("a") == "a 1");
}

TEST_CASE_FIXTURE(WithSharing, "it follows each file and setting that it was made from") {
  for (const std::string key : {"file", "early", "on file", "around file"}) {
    CAPTURE(key);
    add_word("one");
    const std::string first = shared(key);
    CHECK(first.starts_with("one "));
    add_word("two");
    CHECK(shared(key).starts_with("two "));
    add_word("one");
    CHECK(shared(key) == first);
    run("delete files");
    CHECK_FAILS(shared(key), "needs the file 'word.txt'");
  }
  CHECK(shared("setting").starts_with("unset "));
  run("set word=three");
  CHECK(shared("setting").starts_with("three "));
}

TEST_CASE_FIXTURE(WithSharing, "unused data is freed beyond the budget, the oldest first") {
  run("set udfkit.shared.memory=25");
  const Call held_call(arguments_for("held", 100));
  auto held = held_call.bind(function("shared_data"));
  CHECK(Lines{shared("a", 10), shared("b", 10), shared("a", 10), shared("c", 10)} ==
        Lines{"a 2", "b 3", "a 2", "c 4"});
  CHECK(call("live_data") == "[3]");
  CHECK(Lines{shared("a", 10), shared("b", 10), shared("held", 100)} ==
        Lines{"a 2", "b 5", "held 1"});
  held.reset();
  CHECK(call("live_data") == "[2]");
  for (int key = 0; key < 100; ++key) shared(std::to_string(key));
  CHECK(call("live_data") == "[64]");
  run("set udfkit.shared.memory=0");
  shared("a");
  CHECK(call("live_data") == "[0]");
  run("set udfkit.shared.memory=much");
  CHECK_FAILS(shared("a"), "udfkit.shared.memory must be a number of MiB");
}

TEST_CASE_FIXTURE(WithSharing, "data counts as much as its file, and goes with what it rests on") {
  run("set udfkit.shared.memory=1");
  add_word("large" + std::string(2 << 20, ' '));
  CHECK(shared("on file") == "large 2");
  CHECK(call("live_data") == "[0]");
}

#ifndef __SANITIZE_ADDRESS__  // It has a heap of its own.
TEST_CASE_FIXTURE(WithSharing, "data that does not say its size is measured") {
  run("set udfkit.shared.memory=25");
  for (const char* key : {"real a", "real b", "real c", "real d"}) shared(key, 10);
  CHECK(call("live_data") == "[2]");
}
#endif

TEST_CASE_FIXTURE(WithSharing, "a failure to make it is not kept") {
  for (int round = 0; round < 2; ++round) {
    CHECK_FAILS(shared("failing"), "shared_data(string, int): argument 1 cannot be made");
    CHECK_FAILS(shared("itself"), "asks for data with the same key");
  }
}

TEST_CASE_FIXTURE(WithSharing, "while it is being made, a wait can be cancelled") {
  const Call slow(arguments_for("slow"));
  const loader::Function found = function("shared_data");
  shared("first");
  const std::jthread maker([&] { slow.bind(found); });
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  const Array key(loader::Type::parse("string"), Json::array({"slow"}), {});
  const Array size(loader::Type::parse("int"), Json::array({0}), {});
  const loader::Argument arguments[] = {{loader::Type::parse("string"), key.input()},
                                        {loader::Type::parse("int"), size.input()}};
  CHECK_FAILS(found.bind(arguments, {.is_cancelled = [] { return true; }}), "cancelled");
  // The child of a fork has no such thread to wait for.
  CHECK(in_child([&] { return shared("slow"); }) == "slow 2");
  CHECK(shared("slow") == "slow 2");
}

TEST_CASE_FIXTURE(WithFencedSession, "a worker keeps it too, and gives it up for room") {
  run("create temporary plugin p using jar " + plugin("sharing"));
  CHECK(shared_in(*session, "a") + shared_in(*session, "a") == "a 1a 1");
#ifndef __SANITIZE_ADDRESS__  // There a limit on memory ends the worker.
  run("set udfkit.fence.memory=400");
  CHECK(shared_in(*session, "real a", 150) + shared_in(*session, "real a", 150) ==
        "real a 1real a 1");
  CHECK(shared_in(*session, "real b", 300) == "real b 2");
#endif
}

TEST_CASE_FIXTURE(WithFencedSession, "the idle workers of all builds have one budget") {
  run("set udfkit.shared.memory=25");
  const auto use_build = [&](const std::string& mark, const std::string& key) {
    run("create or replace temporary plugin p using jar " +
        folder.write("s.so", read_file(plugin("sharing")) + mark));
    return shared_in(*session, key, key == "a" ? 10 : 0);
  };
  for (const char* mark : {"1", "2", "3"}) CHECK(use_build(mark, "a") == "a 1");
  CHECK(use_build("2", "b") == "b 2");
  CHECK(use_build("1", "b") == "b 1");
}

}  // namespace udfkit::suite
