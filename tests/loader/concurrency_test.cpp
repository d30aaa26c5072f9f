// CI runs this file under ThreadSanitizer too.
#include <atomic>
#include <thread>

#include "support/units.hpp"
#include "udfkit/loader/state_pool.hpp"

namespace udfkit::suite {
namespace {

template <class Work>
void on_threads(Work work) {
  std::vector<std::jthread> threads;
  for (std::size_t index = 0; index < 4; ++index) threads.emplace_back(work, index);
}

}  // namespace

TEST_CASE_FIXTURE(WithVersions, "sessions call a function while another replaces it") {
  run("create " + creation());
  std::atomic<int> answers = 0;
  on_threads([&](std::size_t index) {
    const auto own = index % 2 == 0 ? host.start_session() : session;
    for (int round = 0; round < 20; ++round) {
      if (index == 0)
        execute(*own, "create or replace function v as 'Version' using jar " +
                          plugin(round % 2 == 0 ? "version2" : "version1"));
      if (index == 1) host.collect_garbage();
      answers += version_of(*own).starts_with("version ") ? 1 : 0;
    }
  });
  CHECK(answers == 80);
}

TEST_CASE_FIXTURE(WithUnit, "snapshots have one version while a thread upgrades the plugin") {
  run("create temporary " + creation());
  std::atomic<int> whole = 0;
  on_threads([&](std::size_t index) {
    for (int round = 0; round < 20; ++round) {
      if (index == 0)
        run("create or replace temporary plugin p using jar " +
            plugin(round % 2 == 0 ? "unit2" : "unit1"));
      const std::string builds = builds_in(*session->snapshot());
      whole += builds[0] == builds[1] ? 1 : 0;
    }
  });
  CHECK(whole == 80);
}

TEST_CASE_FIXTURE(WithSession, "threads that want the same data wait for the one that makes it") {
  run("create temporary plugin p using jar " + plugin("sharing"));
  const auto shared = [&](const std::string& key) {
    return evaluate(*session, "shared_data",
                    {{"string", "[\"" + key + "\"]", true}, {"int", "[1]", true}});
  };
  std::string answers[4];
  on_threads([&](std::size_t index) { answers[index] = shared("slow"); });
  CHECK(std::ranges::count(answers, R"(["slow 1"])") == 4);
  run("set udfkit.shared.memory=2");
  on_threads([&](std::size_t) {
    for (int round = 0; round < 50; ++round) shared(std::to_string(round % 5));
  });
  CHECK(call("live_data") == "[2]");
}

TEST_CASE("one bind serves many threads, in the process and fenced") {
  const TemporaryFolder folder;
  for (const bool is_fenced : {false, true}) {
    const auto session = loader::Host({.home = folder / "home",
                                       .auxpath = {plugin("tutorial")},
                                       .worker = binary_dir / "bin/udfkit-worker",
                                       .fences_everything = is_fenced})
                             .start_session();
    const Call texts({{"string", R"([" a long text that is no view "])"}});
    const auto strip = texts.bind(*session->find_function("strip"), true);
    const auto mean = Call({{"int", "[0]"}}).bind(*session->find_function("mean"));
    loader::StatePool pool(*mean);
    void* states[4] = {};
    std::atomic<int> answers = 0;
    on_threads([&](std::size_t index) {
      const auto instance = mean->make_aggregate();
      pool.create(*instance, {states + index, 1});
      for (int round = 0; round < 50; ++round) {
        instance->iterate(Call({{"int", "[" + std::to_string(index) + "]"}}).batch(),
                          {states + index, 1});
        answers += to_json(strip->make_scalar()->evaluate(texts.batch(), 0))[0] ==
                           "a long text that is no view"
                       ? 1
                       : 0;
      }
    });
    on_threads([&](std::size_t) {
      const auto instance = mean->make_aggregate();
      void* total = nullptr;
      pool.create(*instance, {&total, 1});
      instance->combine(states, std::vector(4, total));
      answers += to_json(instance->terminate({&total, 1}))[0] == 1.5 ? 1 : 0;
    });
    CHECK(answers == 204);
  }
}

}  // namespace udfkit::suite
