// The CPack archive, unpacked where it was not built.
#pragma once

#include "support/checks.hpp"
#include "support/process.hpp"

namespace udfkit::suite {

struct WithInstalled {
  WithInstalled() {
    shell("cpack --config '" + (binary_dir / "CPackConfig.cmake").string() +
          "' -B packed && mkdir 'the prefix' && "
          "tar xf packed/*.tar.gz --strip-components=1 -C 'the prefix' && rm -r packed");
  }

  std::string shell(const std::string& script) const {
    const Finished finished = run({"sh", "-ec", script},
                                  {.folder = folder.path(),
                                   .environment = {"PATH=" + prefix + "/bin:" + std::getenv("PATH"),
                                                   "UDFKIT_HOME=" + folder / "home"}});
    CHECK_MESSAGE(finished.status == 0, script, "\n", finished.output, finished.errors);
    return finished.output;
  }

  const TemporaryFolder folder;
  const std::string prefix = folder / "the prefix";
};

}  // namespace udfkit::suite
