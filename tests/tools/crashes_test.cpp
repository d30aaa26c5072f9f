#include <csignal>
#include <thread>

#include "support/tool.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithTool, "when a plugin ends the shell, the last line names it") {
  for (const std::string fault : {"segfault", "abort", "exit", "overflow", "initialize"}) {
    const Finished finished = udfkit({"--auxpath", plugin("crashing"), "-e",
                                      "select max(crash(i, '" + fault + "')) from range(9) t(i)"});
    CHECK(finished.status != 0);
    CHECK_HAS(finished.errors, "\nerror: crash(bigint, string) ended udfkit (");
    CHECK(finished.errors.ends_with("with --fenced it would fail only its statement\n"));
  }
}

TEST_CASE_FIXTURE(WithTool, "a plugin that crashes as it is loaded fails its ADD JAR") {
  const std::string source = folder.write(
      "early.c",
      read_file(source_dir / "tests/plugins/minimal.c") +
          "\n__attribute__((constructor)) static void early(void) { __builtin_trap(); }\n");
  const Finished finished =
      udfkit({"-e", "add jar " + folder.compile("early.so", source, {"-fvisibility=hidden"})});
  CHECK(finished.status == 1);
  CHECK_HAS(finished.errors, "early.so: it crashed");
}

TEST_CASE_FIXTURE(WithTool, "what a fenced plugin prints goes to the log") {
  const Finished finished =
      udfkit({"--fenced", "-v", "--auxpath", plugin("crashing"), "-e", "select crash(7, 'print')"});
  CHECK(finished.output == "[\"a\",\"b\"]\n");
  CHECK_HAS(finished.errors, "info: crash(int, string) printed: printed\n");
  CHECK_HAS(finished.errors, "debug: crash: bound\n");
}

TEST_CASE_FIXTURE(WithTool,
                  "Ctrl-C stops a stuck call, and a stuck worker ends with a killed host") {
  std::string worker;
  {
    OnTerminal shell(
        command({"--fenced", "--auxpath", plugin("crashing"), "--hiveconf", "threads=1"}),
        {.environment = {"TERM=xterm", "HOME=" + folder.path().string(), "XDG_STATE_HOME="}});
    shell.await_prompt("udfkit> ");
    shell.type("select crash(7, 'loop');\n");
    shell.await("[working]");
    shell.type("\x03");
    shell.await("error: cancelled");
    shell.await_prompt("udfkit> ");
    shell.type("select process_id(1) * -1 as p; select crash(7, 'loop');\n");
    shell.await("| -");
    worker = shell.await(" ");
    shell.await("1 s");
  }
  const auto is_running = [stat = "/proc/" + std::to_string(std::stoi(worker)) + "/stat"] {
    return run({"grep", "-q", ") [RS]", stat}).status == 0;
  };
  for (int tries = 0; tries < 1000 && is_running(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  CHECK(!is_running());
}

}  // namespace udfkit::suite
