#include "fuzz/targets.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"

namespace udfkit::suite {

TEST_CASE("the fuzzers' seeds and findings give a result or an Error") {
  for (const auto& target : {std::pair{"manifest", &fuzz::manifest},
                             {"statement", fuzz::statement},
                             {"type", fuzz::type}}) {
    for (const fs::path& input :
         fs::directory_iterator(source_dir / "tests/fuzz/inputs" / target.first)) {
      INFO(input.string());
      CHECK_NOTHROW(target.second(read_file(input)));
    }
  }
}

}  // namespace udfkit::suite
