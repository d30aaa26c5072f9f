#include "support/tool.hpp"

namespace udfkit::suite {
namespace {

const std::string prompt = "udfkit> ";

struct WithShell : WithTool {
  OnTerminal start() const {
    return {command({"--auxpath", plugin("tutorial")}),
            {.environment = {"TERM=xterm", "LC_ALL=C", "HOME=" + folder.path().string(),
                             "XDG_STATE_HOME="}}};
  }

  // What the shell printed before it asked for the next statement.
  static std::string answer_to(OnTerminal& shell, const std::string& keys) {
    shell.type(keys);
    const std::string answer = shell.await(" row");
    return answer + shell.await_prompt(prompt);
  }
};

}  // namespace

TEST_CASE_FIXTURE(WithShell, "statements may span lines, and an error keeps the session") {
  OnTerminal shell = start();
  CHECK_HAS(shell.await_prompt(prompt), "Tables live in memory");
  shell.type("select nothing;\n");
  shell.await("error: ");
  shell.await_prompt(prompt);
  shell.type("select 'a;\n");
  shell.await_prompt("      > ");
  CHECK_HAS(answer_to(shell, "b' as c;\n"), "| a;\\nb |");
  shell.type("quit;\n");
  CHECK(shell.wait() == 0);
}

TEST_CASE_FIXTURE(WithShell, "a plugin's crash costs one statement, unless the shell is unfenced") {
  const Launch launch{
      .environment = {"TERM=xterm", "HOME=" + folder.path().string(), "XDG_STATE_HOME="}};
  OnTerminal fenced(command({"--auxpath", plugin("crashing")}), launch);
  CHECK_HAS(fenced.await_prompt(prompt), "Your plugins run fenced");
  fenced.type("create table t as select 41 as n; select crash(7, 'segfault');\n");
  CHECK_HAS(fenced.await_prompt(prompt), "it crashed");
  CHECK_HAS(answer_to(fenced, "select n + 1 from t;\n"), "42");

  OnTerminal unfenced(command({"--unfenced", "--auxpath", plugin("crashing")}), launch);
  CHECK_HAS(unfenced.await_prompt(prompt), "Your plugins run unfenced");
  unfenced.type("select crash(7, 'segfault');\n");
  unfenced.await("ended udfkit");
}

TEST_CASE_FIXTURE(WithShell, "editing handles Chinese text, and Tab completes function names") {
  OnTerminal shell = start();
  shell.await_prompt(prompt);
  CHECK_HAS(answer_to(shell, "select '流行歌\x7F\x02粤\x05' as c;\n"), "| 流粤行 |");
  CHECK_HAS(answer_to(shell, "select my_q\t'2020-02-22');\n"), "2020year,first quarter");
  shell.type("select test_a\t\t");
  shell.await("test_add  test_add_struct");
}

TEST_CASE_FIXTURE(WithShell, "one shell replaces a plugin while another's query runs the old one") {
  const fs::path source = source_dir / "tests/plugins/versioned.cpp";
  const auto build = [&](const std::string& version) {
    return folder.compile("v.so", source,
                          {"-fvisibility=hidden", "-fno-gnu-unique", "-DVERSION=" + version});
  };
  OnTerminal author = start();
  author.await_prompt(prompt);
  CHECK_HAS(answer_to(author, "create function v as 'Version' using jar " + build("1") +
                                  "; select v(0);\n"),
            "| version 1 |");
  // The query cannot end while its rows are not read.
  OnTerminal reader(command({"--format", "tsv", "-e",
                             "select v(i) || if(i = 299999, '!', '') from range(300000) t(i); "
                             "select v(0) || '?'"}),
                    {});
  reader.await("version 1");
  build("2");
  CHECK_HAS(answer_to(author, "reload function v; select v(0);\n"), "| version 2 |");
  CHECK(reader.await("!").find('2') == std::string::npos);
  CHECK_HAS(reader.await("?"), "version 2");
}

TEST_CASE_FIXTURE(WithShell, "history outlives the shell") {
  {
    OnTerminal first = start();
    first.await_prompt(prompt);
    answer_to(first, "select '中文',\n 6 * 7;\n");
    first.type("\x04");
    CHECK(first.wait() == 0);
  }
  CHECK(fs::status(folder / ".local/state/udfkit/history").permissions() ==
        static_cast<fs::perms>(0600));
  OnTerminal second = start();
  second.await_prompt(prompt);
  const std::string answer = answer_to(second, "\x10\n");
  CHECK_HAS(answer, "| 中文 ");
  CHECK_HAS(answer, " 42 |");
}

TEST_CASE_FIXTURE(
    WithShell, "a long query shows a progress bar, and Ctrl-C cancels it and keeps the session") {
  OnTerminal shell = start();
  shell.await_prompt(prompt);
  shell.type(
      "create table kept as select 42 n from range(1000000); "
      "select max(strip(a.n + b.n)) from kept a, kept b;\n");
  shell.await("% ");
  shell.type("\x03");
  shell.await("error: cancelled");
  shell.await_prompt(prompt);
  shell.type("select 'abandoned\n");
  shell.await_prompt("      > ");
  shell.type("x");
  shell.await("x");
  shell.type("\x03");
  shell.await_prompt(prompt);
  CHECK_HAS(answer_to(shell, "from kept limit 1;\n"), "| 42 |");
}

}  // namespace udfkit::suite
