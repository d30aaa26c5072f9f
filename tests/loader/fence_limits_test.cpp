#include <sys/resource.h>

#include "support/fence.hpp"
#include "support/process.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithFencedSession,
                  "a slow function of any kind gets batches that it can finish") {
  run("set udfkit.fence.timeout=1");
  const Call rows({repeated(2, 700)});
  CHECK(bind("nap", rows)->make_scalar()->evaluate(rows.batch(), 0).size() == 700);
  CHECK(count_rows(*bind("nap_rows", rows)->make_table(), rows) == 700);
  loader::Groups groups(*bind("nap_sum", rows));
  groups.iterate(rows.batch(), {});
  CHECK(to_json(groups.terminate(0, 1)).dump() == "[1400]");
}

TEST_CASE_FIXTURE(WithFencedSession, "slow rows after quick ones are no time-out, but a hang is") {
  run("set udfkit.fence.timeout=1");
  const Call quick({repeated(0, 8000)});
  const Call slow({repeated(2, 600)});
  const Call stuck({{"bigint", "[0,100000]"}});
  const auto instance = bind("nap", quick)->make_scalar();
  CHECK(instance->evaluate(quick.batch(), 0).size() == 8000);
  CHECK(to_json(instance->evaluate(slow.batch(), 0)).dump() == repeated(2, 600).values);
  CHECK_FAILS(instance->evaluate(stuck.batch(), 0), "one call took more than 1 s");
}

TEST_CASE_FIXTURE(WithFencedSession, "nor are they for a table function or an aggregate") {
  run("set udfkit.fence.timeout=1");
  const Call quick({repeated(0, 8000)});
  const Call slow({repeated(2, 600)});
  const auto table = bind("nap_rows", quick)->make_table();
  CHECK(count_rows(*table, quick) == 8000);
  CHECK(count_rows(*table, slow) == 600);
  loader::Groups groups(*bind("nap_sum", quick));
  groups.iterate(quick.batch(), {});
  groups.iterate(slow.batch(), {});
  CHECK(to_json(groups.terminate(0, 1)).dump() == "[1200]");
  CHECK_FAILS(groups.iterate(Call({{"bigint", "[0,100000]"}}).batch(), {}), "more than 1 s");
}

TEST_CASE_FIXTURE(WithFencedSession, "a function without state outlives another's time-out") {
  run("set udfkit.fence.timeout=0.2");
  const Call quick({repeated(0, 1)});
  const auto instance = bind("nap", quick)->make_scalar();
  CHECK(instance->evaluate(quick.batch(), 0).size() == 1);
  CHECK_FAILS(evaluate(*session, "nap", {{"bigint", "[100000]"}}), "more than 0.2 s");
  CHECK(instance->evaluate(quick.batch(), 0).size() == 1);
}

TEST_CASE_FIXTURE(WithFencedSession, "the host's interrupt ends a wait for a worker") {
  int asked = 0;
  is_interrupted = [&] { return ++asked == 5; };
  CHECK_FAILS(evaluate(*session, "nap", {{"bigint", "[100000]"}}), "nap(bigint): cancelled");
  is_interrupted = [] { return false; };
  CHECK(evaluate(*session, "nap", {{"bigint", "[1]"}}) == "[1]");
}

TEST_CASE_FIXTURE(WithFencedSession, "shared memory grows within the limits of the process") {
  const auto echo_under = [&](auto resource, rlim_t bytes, std::size_t length) {
    return in_child([&] {
      const rlimit limit{bytes, bytes};
      setrlimit(resource, &limit);
      const std::string values = Json::array({std::string(length, 'x')}).dump();
      return evaluate(*session, "echo", {{"string", values}}) == values ? "same" : "changed";
    });
  };
  const rlim_t in_use = std::stoull(read_file("/proc/self/statm")) * 4096;
  CHECK(echo_under(RLIMIT_AS, in_use + (rlim_t{1} << 30), 9'000'000) == "same");
  CHECK(echo_under(RLIMIT_FSIZE, 1 << 20, 100'000) == "same");
  CHECK_HAS(echo_under(RLIMIT_FSIZE, 1 << 20, 600'000), "raise `ulimit -f`");
}

}  // namespace udfkit::suite
