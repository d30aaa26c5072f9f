#include "maintenance.hpp"

#include <fmt/format.h>

namespace udfkit::tool {

void collect_garbage(const loader::Host& host) {
  const std::vector<loader::RemovedFile> removed = host.collect_garbage();
  std::uintmax_t bytes = 0;
  for (const loader::RemovedFile& file : removed) {
    fmt::print("removed {}\n", file.path.string());
    bytes += file.size;
  }
  fmt::print("freed {} bytes in {} {}\n", bytes, removed.size(),
             removed.size() == 1 ? "file" : "files");
}

void restore_metastore(const loader::Host& host) {
  const auto kept = host.restore_metastore();
  fmt::print("restored the last good state{}\n",
             kept ? "; the damaged file is kept as " + kept->string() : "");
}

}  // namespace udfkit::tool
