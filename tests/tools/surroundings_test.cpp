// The tool on file systems, and with builds of plugins, that differ from the usual ones.
#include "support/tool.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithTool, "on a network disk, what is reported agrees with what is stored") {
  const auto on_disk = [&](const std::string& failure, const std::vector<std::string>& arguments) {
    const std::string disk = folder.compile("disk.so", source_dir / "tests/plugins/odd_disk.c",
                                            {"-DFOLDER_FAILURE=" + failure});
    const Finished finished = run(command(arguments), {.environment = {"LD_PRELOAD=" + disk}});
    CHECK(finished.status == 0);
    return finished.errors + finished.output;
  };
  CHECK(on_disk("EINVAL", {"-e", "create database a; add jar " + plugin("minimal")}) == "");
  CHECK_HAS(on_disk("EIO", {"-e", "create database b"}), "may not survive a loss of power");
  CHECK(output_of({"-e", "show databases"}) == "a\nb\ndefault\n");
  CHECK_HAS(on_disk("EINVAL", {"gc"}), "bytes in 1 file");
}

TEST_CASE_FIXTURE(WithTool, "running out of static thread-local storage names the ways out") {
  const std::string storage = folder.write(
      "storage.c", "__thread char room[1 << 16]; char* use_room(void) { return room; }");
  const auto add_with = [&](const std::string& model) {
    return udfkit(
               {"-e", "add jar " +
                          folder.compile(model + ".so", source_dir / "tests/plugins/minimal.c",
                                         {"-fvisibility=hidden", "-ftls-model=" + model, storage})})
        .errors;
  };
  CHECK_HAS(add_with("initial-exec"), "compile it with -ftls-model=global-dynamic");
  CHECK(add_with("global-dynamic") == "");
}

TEST_CASE_FIXTURE(WithTool, "a manifest with clang's ASan padding is read whole" * may_be_skipped) {
  const std::string object = folder / "minimal.o";
  if (run({"sh", "-c", "command -v clang"}).status != 0) return skip("clang is missing");
  REQUIRE(run({"clang", "-fsanitize=address", "-fPIC", "-I", source_dir / "abi/include", "-c",
               source_dir / "tests/plugins/minimal.c", "-o", object})
              .errors == "");
  REQUIRE(run({"clang", "-shared", object, "-o", folder / "minimal.so"}).errors == "");
  CHECK_HAS(output_of({"inspect", folder / "minimal.so"}), "Answer");
}

}  // namespace udfkit::suite
