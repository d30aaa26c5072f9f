#include <spdlog/logger.h>

#include <algorithm>

#include "catalog/shared.hpp"
#include "store/files.hpp"
#include "udfkit/loader/limits.hpp"

namespace udfkit::loader {

namespace fs = std::filesystem;

namespace {

std::vector<fs::path> libraries_in(const fs::path& folder) {
  std::error_code failure;
  std::vector<fs::path> libraries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    if (entry.path().extension() == ".so" && !entry.path().filename().string().starts_with('.'))
      libraries.push_back(entry.path());
  }
  if (failure) throw Error("cannot read " + folder.string() + ": " + failure.message());
  std::ranges::sort(libraries);
  return libraries;
}

}  // namespace

Host::Shared::Shared(HostOptions options)
    : logger(options.logger ? std::move(options.logger)
                            : std::make_shared<spdlog::logger>("udfkit")),
      store(Home(options.home)) {
  for (const fs::path& entry : options.auxpath) {
    const fs::path path = absolute_source(entry.string());
    if (std::error_code missing; !fs::is_directory(path, missing)) {
      add_or_replace(auxiliary_jars, load_jar(entry.string()));
      continue;
    }
    for (const fs::path& library : libraries_in(path)) {
      try {
        add_or_replace(auxiliary_jars, load_jar(library.string()));
      } catch (const NotAPlugin&) {
        logger->debug("{} is no plugin, and is left alone", library.string());
      }
    }
  }
}

Jar Host::Shared::load_jar(std::string_view typed_source) {
  Jar jar{absolute_source(typed_source), nullptr};
  jar.plugin = plugins.load(read_file(jar.source, max_plugin_size), typed_source);
  const Manifest& manifest = jar.plugin->manifest();
  logger->info("loaded {} {} from {}, sha256 {}", manifest.name, manifest.version, jar.source,
               jar.plugin->digest());
  return jar;
}

Host::Host(HostOptions options) : shared_(std::make_shared<Shared>(std::move(options))) {}

}  // namespace udfkit::loader
