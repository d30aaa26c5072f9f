// The udfkit program, with a home of its own.
#pragma once

#include "support/checks.hpp"
#include "support/process.hpp"

namespace udfkit::suite {

struct WithTool {
  std::vector<std::string> command(const std::vector<std::string>& arguments) const {
    std::vector<std::string> words{binary_dir / "bin/udfkit", "--home", folder / "home"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
  }

  Finished udfkit(const std::vector<std::string>& arguments, const std::string& input = "") const {
    return run(command(arguments), {input, folder.path()});
  }

  // Of a run that must succeed and write no errors.
  std::string output_of(const std::vector<std::string>& arguments,
                        const std::string& input = "") const {
    const Finished finished = udfkit(arguments, input);
    CHECK(finished.errors == "");
    CHECK(finished.status == 0);
    return finished.output;
  }

  TemporaryFolder folder;
};

}  // namespace udfkit::suite
