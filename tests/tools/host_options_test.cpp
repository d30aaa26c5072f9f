#include "support/tool.hpp"

namespace udfkit::suite {
namespace {

struct WithOptions : WithTool {
  // Its output, and then its errors.
  std::string under(const std::vector<std::string>& environment, std::vector<std::string> flags,
                    const std::string& script) const {
    flags.insert(flags.end(), {"-e", script});
    const Finished finished = run(command(flags), {.environment = environment});
    return finished.output + finished.errors;
  }

  const std::string add_jar = "add jar " + plugin("tutorial") + "; select 'added'";
  const std::string samples = binary_dir / "plugins";
};

}  // namespace

TEST_CASE_FIXTURE(WithOptions,
                  "the environment limits what is loaded, and never widens a host's own limit") {
  const std::string digest = run({"sha256sum", plugin("tutorial")}).output.substr(0, 64);
  CHECK(under({"UDFKIT_ALLOWED_FOLDERS=/tmp, " + samples}, {}, add_jar) == "added\n");
  CHECK(under({"UDFKIT_ALLOWED_DIGESTS=" + digest}, {}, add_jar) == "added\n");
  CHECK(under({"UDFKIT_ALLOWED_FOLDERS="}, {"--allowed-folders", samples}, add_jar) == "added\n");
  CHECK_HAS(under({"UDFKIT_ALLOWED_FOLDERS="}, {}, add_jar), "does not allow");
  CHECK_HAS(under({}, {"--allowed-digests", ""}, add_jar), "does not allow");
  CHECK_HAS(
      under({"UDFKIT_ALLOWED_DIGESTS=" + digest}, {"--allowed-folders", folder.path()}, add_jar),
      "does not allow");
  CHECK_HAS(under({"UDFKIT_FORBIDS_LOADING=false"}, {"--forbids-loading"}, add_jar),
            "loads no plugins");
  CHECK_HAS(under({"UDFKIT_FORBIDS_LOADING=maybe"}, {}, add_jar),
            "UDFKIT_FORBIDS_LOADING: the option forbids_loading must be true or false");
}

TEST_CASE_FIXTURE(WithOptions,
                  "the auxpath of the environment is held only to the host's own limits") {
  const std::string auxpath = "UDFKIT_AUXPATH=" + plugin("tutorial");
  CHECK(under({auxpath, "UDFKIT_FORBIDS_LOADING=1"}, {}, "select strip(' a')") == "a\n");
  CHECK_HAS(under({auxpath}, {"--forbids-loading"}, "select strip(' a')"), "is left out");
}

TEST_CASE_FIXTURE(WithOptions, "the environment fences, and names a log") {
  const std::string log = folder / "udfkit.log";
  const std::vector<std::string> flags{"--unfenced", "--auxpath", plugin("crashing")};
  CHECK_HAS(
      under({"UDFKIT_FENCED=true", "UDFKIT_LOG=" + log}, flags, "select crash(7, 'segfault')"),
      "crash(int, string): it crashed");
  CHECK_HAS(read_file(log), "info: loaded crashing");
  CHECK(read_file(log).find("debug") == std::string::npos);
  CHECK(under({"UDFKIT_LOG=" + log, "UDFKIT_LOG_LEVEL=debug"}, flags,
              "select size(crash(1, ''))") == "2\n");
  CHECK_HAS(read_file(log), "debug: crash: bound");
  CHECK_HAS(under({}, {"--log", folder / "none/udfkit.log"}, "select 1"), "cannot write the log");
}

TEST_CASE_FIXTURE(WithOptions, "no setting starts the stress of udfkit check") {
  CHECK(under({}, {"--fenced", "--auxpath", plugin("kinds")},
              "set threads=1; set udfkit.fence.stress=1; select max(ticket(i::int)) from "
              "range(5000) t(i)") == "5000\n");
}

}  // namespace udfkit::suite
