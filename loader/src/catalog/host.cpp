#include <dlfcn.h>
#include <link.h>
#include <spdlog/logger.h>

#include <algorithm>

#include "catalog/shared.hpp"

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

std::vector<Resource> load_auxpath(const std::vector<fs::path>& auxpath, Resources& resources,
                                   spdlog::logger& logger) {
  std::vector<Resource> jars;
  const auto add = [&](const std::string& source) {
    add_or_replace(jars, resources.load(ResourceKind::Jar, {&source, 1}, {})[0]);
  };
  for (const fs::path& entry : auxpath) {
    const Source source = Source::parse(entry.string());
    if (std::error_code missing; !source.is_local() || !fs::is_directory(source.place, missing)) {
      add(entry);
      continue;
    }
    for (const fs::path& library : libraries_in(source.place)) {
      try {
        add(library);
      } catch (const NotAPlugin&) {
        logger.debug("{} is no plugin, and is left alone", library.string());
      }
    }
  }
  return jars;
}

}  // namespace

Host::Shared::Shared(HostOptions options)
    : logger(options.logger ? std::move(options.logger)
                            : std::make_shared<spdlog::logger>("udfkit")),
      workers(options.worker.empty()
                  ? nullptr
                  : std::make_shared<WorkerPool>(fs::absolute(options.worker), logger)),
      fences_everything(options.fences_everything),
      on_plugin_code(options.on_plugin_code),
      on_bind(std::move(options.on_bind)),
      policy(std::move(options.policy)),
      resources(Home(options.home), std::move(options.fetchers), logger, workers, policy),
      metastore(Home(options.home), logger),
      auxiliary_jars(load_auxpath(options.auxpath, resources, *logger)),
      built_in_jars(resources.read_in_place(options.built_ins)) {
  if (fences_everything && !workers)
    throw Error("a host that fences everything needs the worker program");
}

fs::path installed_worker() {
  Dl_info own{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&installed_worker), &own, reinterpret_cast<void**>(&object),
          RTLD_DL_LINKMAP);
  std::error_code missing;
  const fs::path file =
      fs::canonical(*object->l_name == '\0' ? "/proc/self/exe" : object->l_name, missing);
  return fs::canonical(file.parent_path().parent_path() / "bin/udfkit-worker", missing);
}

Host::Host(HostOptions options) : shared_(std::make_shared<Shared>(std::move(options))) {}

std::vector<RemovedFile> Host::collect_garbage() const {
  return shared_->metastore.collect_garbage(shared_->resources.store());
}

std::optional<fs::path> Host::restore_metastore() const { return shared_->metastore.restore(); }

}  // namespace udfkit::loader
