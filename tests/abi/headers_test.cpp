#include "support/checks.hpp"
#include "support/process.hpp"

namespace udfkit::suite {

TEST_CASE("the ABI compiles as C99 and as C++11 under pedantic warnings") {
  const std::string program =
      "#include <udfkit/abi.h>\n#include <udfkit/manifest.h>\nUDFKIT_MANIFEST_NOTE(note, "
      "\"{}\");\n";
  for (const auto& [language, standard] : {std::pair{"c", "-std=c99"}, {"c++", "-std=c++11"}}) {
    const Finished compiler =
        run({UDFKIT_C_COMPILER, "-x", language, standard, "-Wall", "-Wextra", "-pedantic-errors",
             "-Werror", "-fsyntax-only", "-I", source_dir / "abi/include", "-"},
            {program});
    CHECK(compiler.errors == "");
    CHECK(compiler.status == 0);
  }
}

TEST_CASE("a plugin exports one symbol, and needs no library of ours") {
  const std::string symbols =
      run({"nm", "--dynamic", "--defined-only", "--format=just-symbols", plugin("tutorial")})
          .output;
  CHECK(symbols == "udfkit_plugin_entry\n");
  const std::string dynamic = run({"readelf", "--dynamic", plugin("tutorial")}).output;
  CHECK_HAS(dynamic, "libc.so");
  CHECK(dynamic.find("udfkit") == std::string::npos);
}

}  // namespace udfkit::suite
