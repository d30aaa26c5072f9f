#include "catalog/pins.hpp"

#include <fmt/chrono.h>
#include <pwd.h>
#include <unistd.h>

#include "support/fail.hpp"

namespace udfkit::loader {
namespace {

std::string user_name() {
  passwd entry{};
  passwd* found = nullptr;
  char memory[4096];
  getpwuid_r(geteuid(), &entry, memory, sizeof memory, &found);
  return found != nullptr ? found->pw_name : fmt::format("uid {}", geteuid());
}

std::vector<Pin> pins_of(std::span<const Resource> resources) {
  std::vector<Pin> pins;
  for (const Resource& resource : resources)
    pins.push_back({resource.source.shown(), resource.digest});
  return pins;
}

}  // namespace

bool PinnedFiles::is_like(const PinnedFiles& other) const {
  return jars == other.jars && libraries == other.libraries && files == other.files &&
         is_fenced == other.is_fenced;
}

void PinnedFiles::for_each(const std::function<void(ResourceKind, const Pin&)>& visit) const {
  for (const Pin& jar : jars) visit(ResourceKind::Jar, jar);
  for (const Pin& library : libraries) visit(ResourceKind::Jar, library);
  for (const Pin& file : files) visit(ResourceKind::File, file);
}

PinnedFiles pin(const LoadedFiles& loaded, bool is_fenced) {
  std::vector<Resource> libraries;
  for (const Resource& jar : loaded.jars) add_missing_libraries(jar, libraries);
  return {pins_of(loaded.jars),
          pins_of(libraries),
          pins_of(loaded.files),
          is_fenced,
          fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          user_name()};
}

void require_allowed(const PinnedFiles& pinned, const Policy& policy) {
  pinned.for_each([&](ResourceKind, const Pin& each) {
    policy.require(Source::parse(each.source), each.digest);
  });
}

void require_copies_in_home(const PinnedFiles& pinned, const Store& store) {
  pinned.for_each([&](ResourceKind kind, const Pin& each) {
    if (stamp_of(store.path_in_home(kind, each.digest)) == FileStamp())
      fail("the home has no copy of {}; add it again", Source::parse(each.source).place);
  });
}

void require_intact_copies(const PinnedFiles& pinned, Store& store) {
  pinned.for_each([&](ResourceKind kind, const Pin& each) { store.get(kind, each.digest); });
}

void reload_sources(const PinnedFiles& pinned, Resources& resources, const Settings& settings,
                    std::string_view kind, const std::string& name,
                    const std::function<void(const LoadedFiles&)>& take) try {
  std::vector<std::string> jars;
  std::vector<std::string> files;
  pinned.for_each([&](ResourceKind its_kind, const Pin& each) {
    (its_kind == ResourceKind::Jar ? jars : files).push_back(each.source);
  });
  take({resources.load_jars(jars, settings), resources.load_files(files, settings)});
} catch (const NotAPlugin& error) {
  fail("{} is not reloaded: {}. If it now needs other files, name them in CREATE OR REPLACE {}",
       name, error.what(), kind);
} catch (const Error& error) {
  throw Error(fmt::format("{} is not reloaded: {}", name, error.what()), error.status());
}

Resource stored_jar(const PinnedFiles& pinned, std::size_t index, Resources& resources) {
  const auto stored = [&](const Pin& each) {
    return Resource{Source::parse(each.source), each.digest, nullptr, nullptr,
                    resources.plugins().from_store(each.digest)};
  };
  std::vector<Resource> libraries;
  for (const Pin& library : pinned.libraries) libraries.push_back(stored(library));
  return resources.with_plugin(stored(pinned.jars[index]), among(libraries));
}

}  // namespace udfkit::loader
