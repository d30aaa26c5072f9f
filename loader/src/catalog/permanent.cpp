#include "catalog/permanent.hpp"

#include <fmt/chrono.h>
#include <pwd.h>
#include <unistd.h>

#include "catalog/help.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

std::string user_name() {
  passwd entry{};
  passwd* found = nullptr;
  char memory[4096];
  getpwuid_r(geteuid(), &entry, memory, sizeof memory, &found);
  return found != nullptr ? found->pw_name : fmt::format("uid {}", geteuid());
}

void require_database(const MetastoreState& state, const std::string& name) {
  if (!state.databases.contains(name)) {
    fail("there is no database '{}'{}", name,
         did_you_mean(name, {state.databases.begin(), state.databases.end()}));
  }
}

std::shared_ptr<const PermanentFunction> require_stored(const MetastoreState& state,
                                                        const std::string& full_name) {
  if (auto function = state.find(full_name)) return function;
  Lines names;
  for (const auto& [name, function] : state.functions) names.push_back(name);
  fail("there is no permanent function '{}'{}", full_name, did_you_mean(full_name, names));
}

Lines sources_of(const std::vector<Pin>& pins) {
  Lines sources;
  for (const Pin& pin : pins) sources.push_back(pin.source);
  return sources;
}

bool has_same_code(const FunctionVersion& left, const FunctionVersion& right) {
  return left.class_name == right.class_name && left.jars == right.jars &&
         left.libraries == right.libraries && left.files == right.files &&
         left.is_fenced == right.is_fenced;
}

}  // namespace

std::shared_ptr<const void> PermanentCatalog::hold() {
  if (auto earlier = held_.lock()) return earlier;
  auto held = std::make_shared<const std::shared_ptr<const Snapshot>>(latest());
  const ForkDelay delay;
  held_ = held;
  return held;
}

std::shared_ptr<const Snapshot> PermanentCatalog::snapshot() const {
  const auto held = held_.lock();
  return held ? *held : latest();
}

void PermanentCatalog::update(const std::function<void(MetastoreState&)>& change) const {
  host_.policy.require_changeable_catalog();
  host_.metastore.update(change);
}

Lines PermanentCatalog::run(const CreateDatabase& create) {
  const std::string name = to_lower(create.name);
  if (!is_plain_name(name))
    fail("the database name '{}' may have only letters, digits and _", create.name);
  if (create.if_not_exists && latest()->state().databases.contains(name)) return {};
  update([&](MetastoreState& state) {
    if (!state.databases.insert(name).second && !create.if_not_exists)
      fail("the database '{}' already exists", name);
  });
  return {};
}

Lines PermanentCatalog::run(const DropDatabase& drop) {
  const std::string name = to_lower(drop.name);
  if (name == default_database) fail("the database '{}' cannot be dropped", name);
  if (drop.if_exists && !latest()->state().databases.contains(name)) return {};
  update([&](MetastoreState& state) {
    if (!drop.if_exists) require_database(state, name);
    state.databases.erase(name);
    const std::size_t count = std::erase_if(
        state.functions, [&](const auto& entry) { return entry.first.starts_with(name + "."); });
    if (count > 0 && !drop.is_cascading)
      fail("the database '{}' has {} function(s); drop them first, or add CASCADE", name, count);
  });
  const ForkDelay delay;
  if (current_database_ == name) current_database_ = default_database;
  return {};
}

Lines PermanentCatalog::run(const ShowDatabases& show) const {
  const auto now = latest();
  return matching({now->state().databases.begin(), now->state().databases.end()}, show.pattern);
}

Lines PermanentCatalog::run(const UseDatabase& use) {
  const std::string name = to_lower(use.name);
  if (name != default_database) require_database(latest()->state(), name);
  const ForkDelay delay;
  current_database_ = name;
  return {};
}

std::string PermanentCatalog::full_name(std::string_view name) const {
  return name.find('.') != std::string_view::npos ? to_lower(name)
                                                  : current_database_ + "." + to_lower(name);
}

std::optional<FoundPermanent> PermanentCatalog::find(std::string_view name) const {
  FoundPermanent found{full_name(name), nullptr};
  found.function = snapshot()->find(found.full_name);
  return found.function ? std::optional(found) : std::nullopt;
}

FoundClass PermanentCatalog::class_of(const FoundPermanent& found) const {
  const FunctionVersion& version = found.function->current;
  const auto stored = [&](const Pin& pin) {
    return Resource{Source::parse(pin.source), pin.digest, nullptr, nullptr,
                    host_.resources.plugins().from_store(pin.digest)};
  };
  std::vector<Resource> libraries;
  for (const Pin& library : version.libraries) libraries.push_back(stored(library));
  const Resource jar = host_.resources.with_plugin(stored(version.jars[0]), among(libraries));
  const ClassInfo* info = jar.plugin->manifest().find(version.class_name);
  if (info == nullptr) fail("its plugin has no class '{}'", version.class_name);
  return {jar, info, version.is_fenced};
}

bool PermanentCatalog::can_create(const CreateFunction& create) const {
  return can_create(create, latest()->state());
}

bool PermanentCatalog::can_create(const CreateFunction& create, const MetastoreState& state) const {
  const std::string name = full_name(create.name);
  require_database(state, name.substr(0, name.find('.')));
  require_function_name(name.substr(name.find('.') + 1));
  if (!state.find(name) || create.on_conflict == OnConflict::Replace) return true;
  if (create.on_conflict == OnConflict::Fail)
    fail(
        "the function {} already exists; use CREATE OR REPLACE, or RELOAD FUNCTION for a new build",
        name);
  return false;
}

void PermanentCatalog::create(const CreateFunction& create, const FoundClass& found,
                              const std::vector<Resource>& jars,
                              const std::vector<Resource>& files) {
  update([&](MetastoreState& state) {
    if (can_create(create, state)) pin(state, full_name(create.name), found, jars, files);
  });
}

void PermanentCatalog::pin(MetastoreState& state, const std::string& name, const FoundClass& found,
                           const std::vector<Resource>& jars,
                           const std::vector<Resource>& files) const {
  const auto pin_of = [&](const Resource& resource) {
    const auto path = host_.resources.store().path_in_home(
        resource.object ? ResourceKind::Jar : ResourceKind::File, resource.digest);
    if (stamp_of(path) == FileStamp())
      fail("the home has no copy of {}; add it again", resource.source.place);
    return Pin{resource.source.shown(), resource.digest};
  };
  FunctionVersion version{found.info->class_name,
                          {pin_of(found.jar)},
                          {},
                          fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                          user_name(),
                          found.is_fenced};
  std::vector<Resource> libraries = found.jar.libraries;
  for (const Resource& jar : jars) {
    if (jar.source.place != found.jar.source.place) version.jars.push_back(pin_of(jar));
    add_missing_libraries(jar, libraries);
  }
  for (const Resource& library : libraries) version.libraries.push_back(pin_of(library));
  for (const Resource& file : files) version.files.push_back(pin_of(file));

  // Running a script twice must not lose the version to roll back to.
  std::shared_ptr<const PermanentFunction>& function = state.functions[name];
  if (function && has_same_code(function->current, version)) return;
  function = std::make_shared<const PermanentFunction>(PermanentFunction{
      std::move(version), function ? std::optional(function->current) : std::nullopt});
}

Resource PermanentCatalog::reload(const ReloadFunction& reload, const Settings& settings) {
  const std::string name = full_name(reload.name);
  const auto before = require_stored(latest()->state(), name);
  const FunctionVersion& version = before->current;
  try {
    Lines sources = sources_of(version.jars);
    for (const Pin& library : version.libraries) sources.push_back(library.source);
    const std::vector<Resource> jars = host_.resources.load_jars(sources, settings);
    const std::vector<Resource> files =
        host_.resources.load_files(sources_of(version.files), settings);
    const FoundClass found{jars[0], jars[0].plugin->manifest().find(version.class_name),
                           version.is_fenced};
    if (found.info == nullptr)
      fail("{} no longer has the class '{}'", jars[0].source.place, version.class_name);
    update([&](MetastoreState& state) {
      if (!has_same_code(require_stored(state, name)->current, version))
        fail("another session has just changed it");
      pin(state, name, found, jars, files);
    });
    return found.jar;
  } catch (const NotAPlugin& error) {
    fail(
        "{} is not reloaded: {}. If it now needs other files, name them in CREATE OR REPLACE "
        "FUNCTION",
        name, error.what());
  } catch (const Error& error) {
    throw Error(fmt::format("{} is not reloaded: {}", name, error.what()), error.status());
  }
}

Lines PermanentCatalog::run(const DropFunction& drop) {
  const std::string name = full_name(drop.name);
  if (drop.if_exists && !latest()->state().find(name)) return {};
  update([&](MetastoreState& state) {
    if (!drop.if_exists) require_stored(state, name);
    state.functions.erase(name);
  });
  return {};
}

Lines PermanentCatalog::run(const RollbackFunction& rollback) {
  const std::string name = full_name(rollback.name);
  update([&](MetastoreState& state) {
    const auto function = require_stored(state, name);
    if (!function->previous)
      fail("{} has never been replaced, so it has no version to roll back to", name);
    host_.resources.store().get(ResourceKind::Jar, function->previous->jars[0].digest);
    for (const Pin& library : function->previous->libraries)
      host_.resources.store().get(ResourceKind::Jar, library.digest);
    for (const Pin& file : function->previous->files)
      host_.resources.store().get(ResourceKind::File, file.digest);
    state.functions[name] = std::make_shared<const PermanentFunction>(
        PermanentFunction{*function->previous, function->current});
  });
  return {};
}

Lines PermanentCatalog::run(const ListChangedFunctions&) const {
  std::map<std::pair<std::string, std::string>, SourceState>
      compared;  // Many functions share a plugin.
  Lines lines;
  const auto now = latest();
  for (const auto& [name, function] : now->state().functions) {
    for (const std::vector<Pin>* pins :
         {&function->current.jars, &function->current.libraries, &function->current.files}) {
      for (const Pin& pin : *pins) {
        const auto [entry, is_new] = compared.try_emplace({pin.source, pin.digest});
        if (is_new) entry->second = compare_source(Source::parse(pin.source), pin.digest);
        if (entry->second != SourceState::Changed) continue;
        lines.push_back(fmt::format(
            "{}: {} has changed; {} FUNCTION {} takes it", name, Source::parse(pin.source).shown(),
            Source::parse(pin.source).digest.empty() ? "RELOAD" : "CREATE OR REPLACE", name));
      }
    }
  }
  return lines;
}

}  // namespace udfkit::loader
