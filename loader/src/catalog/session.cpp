#include <algorithm>
#include <set>

#include <spdlog/logger.h>

#include "catalog/help.hpp"
#include "catalog/plugin_catalog.hpp"
#include "catalog/reflection.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

struct Resolved {
  FoundClass found;
  Scope scope;
  std::optional<FoundPinned> pinned = std::nullopt;  // If it is permanent, or belongs to a plugin.
};

template <class Step>
auto with_remedy(const FoundPinned& pinned, Step step) {
  try {
    return step();
  } catch (const Error& error) {
    const std::string& plugin = pinned.function->plugin;
    fail("the function {} cannot be used: {}; RELOAD {} reads its sources again", pinned.full_name,
         error.what(), plugin.empty() ? "FUNCTION " + pinned.full_name : "PLUGIN " + plugin);
  }
}

void require_unchanged(const Resource& jar) {
  if (compare_source(jar.source, jar.digest) == SourceState::Changed) {
    fail(
        "{} has changed since it was added, so it is unclear which build is meant; ADD JAR it "
        "again, or name it with USING JAR",
        jar.source.place);
  }
  for (const Resource& library : jar.libraries) require_unchanged(library);
}

bool is_fenced(const FoundClass& found, const Host::Shared& host) {
  const bool is_built_in =
      !found.jar.plugin ||
      std::ranges::count(host.built_in_jars, found.jar.plugin, &Resource::plugin) > 0;
  return found.is_fenced || host.fences_everything || (host.fences_users_plugins && !is_built_in);
}

class CatalogSession final : public Session {
 public:
  CatalogSession(std::shared_ptr<Host::Shared> host, SessionOptions options)
      : host_(std::move(host)),
        options_(std::move(options)),
        temporary_(host_->resources, host_->auxiliary_jars, host_->built_in_jars),
        permanent_(*host_),
        plugins_(*host_) {}

  // A snapshot. The caller holds the lock of the original.
  CatalogSession(const CatalogSession& original)
      : host_(original.host_),
        options_(original.options_),
        workers_(original.workers_),
        temporary_(original.temporary_),
        permanent_(original.permanent_),
        plugins_(original.plugins_),
        settings_(original.settings_),
        snapshot_hold_(hold_like(original)),
        snapshot_files_(permanent_.lease_files()) {}

  Lines execute(const Statement& statement) override {
    const std::lock_guard lock(mutex_);
    if (snapshot_hold_) fail("a snapshot runs no statements; use the session that it is a copy of");
    ++revision_;
    renew_leases();
    try {
      return std::visit([this](const auto& each) { return run(each); }, statement);
    } catch (const std::filesystem::filesystem_error& error) {
      throw Error(mask_credentials(error.what()));
    } catch (const Error& error) {
      throw Error(mask_credentials(error.what()), error.status());
    }
  }

  std::shared_ptr<const void> hold_catalog() override {
    const std::lock_guard lock(mutex_);
    return hold_like(*this);
  }

  std::shared_ptr<Session> snapshot() const override {
    const std::lock_guard lock(mutex_);
    return std::make_shared<CatalogSession>(*this);
  }

  std::optional<Function> find_function(std::string_view name) const override {
    const std::lock_guard lock(mutex_);
    const std::optional<Resolved> resolved = resolve(to_lower(name));
    if (!resolved) return std::nullopt;
    const bool is_hosts_own = resolved->scope == Scope::BuiltIn;
    const std::string full_name = resolved->pinned ? resolved->pinned->full_name : to_lower(name);
    std::string short_name = full_name;
    if (is_hosts_own) short_name.erase(0, full_name.find(':') + 1);
    if (full_name.starts_with(permanent_.current_database() + "."))
      short_name.erase(0, full_name.find('.') + 1);
    Function function{short_name,
                      full_name,
                      resolved->found.jar.plugin,
                      resolved->found.info,
                      environment_for(*resolved),
                      is_hosts_own,
                      is_fenced(resolved->found, *host_)};
    if (resolved->pinned) function.installed_plugin = resolved->pinned->function->plugin;
    function.is_hidden_build = temporary_build_over(*resolved).has_value();
    if (!function.plugin) {
      function.find_class = [find = temporary_.class_finder(), host = host_,
                             plain = function](const std::string& class_name) {
        const FoundClass found = find(class_name);
        return Function{found.info->class_name, class_name, found.jar.plugin,       found.info,
                        plain.environment,      false,      is_fenced(found, *host)};
      };
    }
    return function;
  }

  const ClassInfo* find_info(std::string_view name) const override {
    const std::lock_guard lock(mutex_);
    const std::optional<Resolved> resolved = resolve(to_lower(name));
    return resolved ? resolved->found.info : nullptr;
  }

  Lines function_names() const override {
    const std::lock_guard lock(mutex_);
    return all_names();
  }

  std::string explain_unknown(std::string_view name) const override {
    const std::lock_guard lock(mutex_);
    return unknown_message(name);
  }

  std::uint64_t revision() const override {
    const std::lock_guard lock(mutex_);
    const auto now = permanent_.snapshot();
    const auto is_empty = [](const auto& snapshot) {
      return snapshot && snapshot->is_readable() && snapshot->state().functions.empty();
    };
    if (now != seen_ && !(is_empty(now) && is_empty(seen_))) ++revision_;
    if (plugins_.visible() != seen_plugins_.lock()) ++revision_;
    const ForkDelay delay;
    seen_ = now;
    seen_plugins_ = plugins_.visible();
    return revision_;
  }

  bool has_database(std::string_view name) const override {
    const std::lock_guard lock(mutex_);
    const auto snapshot = permanent_.snapshot();
    return snapshot->is_readable() ? snapshot->state().databases.contains(to_lower(name))
                                   : equals_ignoring_case(name, default_database);
  }

  std::string current_database() const override {
    const std::lock_guard lock(mutex_);
    return permanent_.current_database();
  }

  Settings settings() const override {
    const std::lock_guard lock(mutex_);
    return settings_;
  }

 private:
  std::shared_ptr<const void> hold_like(const CatalogSession& seen) {
    return std::make_shared<std::array<std::shared_ptr<const void>, 2>>(
        std::array{permanent_.hold_like(seen.permanent_), plugins_.hold_like(seen.plugins_)});
  }

  void renew_leases() const {
    temporary_.renew_leases();
    plugins_.renew_leases();
    if (!owning_process_.is_inherited()) return;
    for (const Lease& lease : snapshot_files_) lease->renew();
  }

  template <class Kind>
  Lines run(const Kind& statement) {
    if constexpr (std::is_same_v<Kind, CreatePlugin>) require_fence(statement.is_fenced);
    if constexpr (requires { permanent_.run(statement); }) {
      return permanent_.run(statement);
    } else {
      return plugins_.run(statement, {permanent_, temporary_, settings_});
    }
  }

  void require_fence(bool is_fenced) const {
    if (is_fenced && !workers_) fail("this host has no worker program, so it cannot fence");
  }

  Lines run(const AddResources& add) {
    temporary_.add(add.kind, add.kind == ResourceKind::Jar
                                 ? host_->resources.load_jars(add.sources, settings_,
                                                              temporary_.visible_jars())
                                 : host_->resources.load_files(add.sources, settings_));
    return {};
  }

  Lines run(const ListResources& list) {
    Lines sources;
    for (const Resource& resource : temporary_.added(list.kind)) {
      sources.push_back(resource.source.shown());
      for (const Resource& library : resource.libraries) {
        if (std::ranges::count(sources, library.source.shown()) == 0)
          sources.push_back(library.source.shown());
      }
    }
    return sources;
  }

  Lines run(const DeleteResources& deletion) {
    temporary_.remove(deletion);
    return {};
  }

  Lines run(const CreateFunction& create) {
    const std::string name = to_lower(create.name);
    require_fence(create.is_fenced);
    if (!(create.is_temporary ? can_create_temporary(create) : permanent_.can_create(create)))
      return {};
    const std::vector<Resource> jars = host_->resources.load_jars(create.jars, settings_);
    const std::vector<Resource> files = host_->resources.load_files(create.files, settings_);
    FoundClass found = jars.empty() ? temporary_.class_finder()(create.class_name)
                                    : require_class(jars, create.class_name);
    found.is_fenced = create.is_fenced;
    if (create.is_temporary) {
      temporary_.add(ResourceKind::File, files);
      temporary_.create_function(name, found, !jars.empty());
      warn_if_plugin_has(name);
    } else {
      if (!found.jar.lease)
        fail("{} is built in; to pin this build of it, name {} with USING JAR",
             found.info->class_name, found.jar.source.place);
      if (jars.empty()) require_unchanged(found.jar);
      permanent_.create(create, found, {jars, files});
      if (temporary_.has_function(name) || plugins_.latest().find(name))
        host_->logger->warn("the temporary function {} hides the permanent one in this session",
                            name);
    }
    for (const Resource& jar : jars) temporary_.add_used(jar);
    return {};
  }

  // As in Hive, a temporary function replaces one of its name without OR REPLACE.
  bool can_create_temporary(const CreateFunction& create) const {
    const std::string name = to_lower(create.name);
    require_function_name(name);
    if (create.on_conflict == OnConflict::Keep)
      return !temporary_.has_function(name) && !plugins_.latest().find(name);
    refuse_plugin_member(plugins_.latest(), name);
    return true;
  }

  void warn_if_plugin_has(const std::string& name) const {
    if (!permanent_.snapshot()->is_readable()) return;
    const auto hidden = permanent_.find(name);
    if (!hidden || hidden->function->plugin.empty()) return;
    host_->logger->warn(
        "in this session, the temporary function {} hides one of the plugin {}, and runs beside "
        "its others",
        name, hidden->function->plugin);
  }

  Lines run(const DropFunction& drop) {
    const std::string name = to_lower(drop.name);
    if (drop.is_temporary || !permanent_.find(name)) refuse_plugin_member(plugins_.latest(), name);
    const bool is_temporary = temporary_.has_function(name);
    if (!is_temporary && !permanent_.find(name) && is_built_in(name))
      fail("{} is built in, and cannot be dropped", name);
    if (!drop.is_temporary) {
      if (is_temporary && !drop.if_exists && !permanent_.find(name))
        fail("{} is a temporary function; use DROP TEMPORARY FUNCTION", name);
      return permanent_.run(drop);
    }
    if (!is_temporary && !drop.if_exists) {
      fail("there is no temporary function '{}'{}", drop.name,
           permanent_.find(name) ? "; DROP FUNCTION drops the permanent one" : "");
    }
    temporary_.drop_function(name);
    return {};
  }

  Lines run(const ReloadFunction& reload) {
    const std::string name = to_lower(reload.name);
    refuse_plugin_member(plugins_.latest(), name);
    if (temporary_.has_function(name)) {
      fail(
          "{} is a temporary function here, which follows ADD JAR; to reload a permanent one, "
          "write {}",
          name, permanent_.full_name(name));
    }
    temporary_.follow(permanent_.reload(reload, settings_));
    return {};
  }

  Lines run(const RollbackFunction& rollback) {
    refuse_plugin_member(plugins_.latest(), to_lower(rollback.name));
    return permanent_.run(rollback);
  }

  Lines run(const ListChangedFunctions&) {
    Lines lines;
    add_changed_sources(lines, plugins_.latest());
    add_changed_sources(lines, host_->metastore.read()->state());
    return lines;
  }

  Lines run(const ShowFunctions& show) {
    permanent_.snapshot()->state();  // A list that looked whole would hide the damage.
    return matching(all_names(), show.pattern);
  }

  Lines run(const DescribeFunction& describe) {
    const std::string name = to_lower(describe.name);
    const std::optional<Resolved> resolved = resolve(name);
    if (!resolved) return describe_engine_function(describe);
    const ClassInfo& info = *resolved->found.info;
    Lines lines;
    add_summary(lines, info.summary, describe.name);
    if (!describe.is_extended) return lines;
    add_synonyms(lines, resolved->pinned ? resolved->pinned->full_name : name, info.class_name,
                 classes_by_name());
    add_details(lines, info, describe.name);
    add_origin(lines, resolved->found, resolved->scope,
               resolved->pinned ? resolved->pinned->function.get() : nullptr);
    return lines;
  }

  Lines run(const Set& set) {
    const std::string key =
        set.key.starts_with("hiveconf:") ? set.key.substr(set.key.find(':') + 1) : set.key;
    if (set.value) {
      const ForkDelay delay;
      settings_[key] = *set.value;
      return {};
    }
    Lines lines;
    for (const auto& [name, value] : settings_) {
      if (key.empty() || key == name)
        lines.push_back(fmt::format("{}={}", mask_credentials(name), mask_credentials(value)));
    }
    if (lines.empty() && !key.empty()) lines.push_back(mask_credentials(key) + " is undefined");
    return lines;
  }

  std::optional<Resolved> resolve(const std::string& name) const {
    if (auto found = temporary_.find_function(name)) return Resolved{*found, Scope::Temporary};
    if (auto function = plugins_.visible()->find(name))
      return resolve_pinned({name, function}, Scope::Temporary);
    if (auto permanent = permanent_.find(name)) {
      require_allowed(permanent->function->current, host_->policy);
      Resolved resolved = resolve_pinned(*permanent, Scope::Permanent);
      if (const auto temporary = temporary_build_over(resolved);
          temporary && name != permanent->full_name) {
        fail(
            "the temporary plugin {} has no function {}, and hides another build of itself, the "
            "plugin {}; to mix the two, call {}",
            *temporary, name, permanent->function->plugin, permanent->full_name);
      }
      return resolved;
    }
    if (auto found = temporary_.find_auxiliary(name)) {
      if (const auto plugin = plugins_.installed_build_of(found->jar, permanent_)) {
        fail(
            "the plugin {} has no function {}, and hides another build of itself, {} of the "
            "auxpath; "
            "to use that build, install it with CREATE OR REPLACE TEMPORARY PLUGIN",
            *plugin, name, found->jar.source.place);
      }
      return Resolved{*found, Scope::Auxpath};
    }
    const std::string_view bare = std::string_view(name).substr(
        name.starts_with(built_in_prefix) ? built_in_prefix.size() : 0);
    if (auto found = find_default_name(host_->built_in_jars, bare))
      return Resolved{*found, Scope::BuiltIn};
    if (!host_->built_in_jars.empty() && (bare == "reflect" || bare == "java_method"))
      return Resolved{{{}, &reflection_info()}, Scope::BuiltIn};
    return std::nullopt;
  }

  Resolved resolve_pinned(const FoundPinned& pinned, Scope scope) const {
    const auto load = [&] { return class_of(pinned.function->current, host_->resources); };
    return {with_remedy(pinned, load), scope, pinned};
  }

  // A plugin hides another build of itself as a whole, or a query could mix the two.
  std::optional<std::string> temporary_build_over(const Resolved& resolved) const {
    if (resolved.scope != Scope::Permanent ||
        !resolved.pinned->function->plugin.starts_with(permanent_.current_database() + "."))
      return std::nullopt;
    return plugins_.temporary_build_of(resolved.found.jar);
  }

  bool is_built_in(const std::string& name) const {
    return resolve(std::string(built_in_prefix) + name) || engine_functions().contains(name);
  }

  // A function's own files come before the session's.
  std::shared_ptr<const Environment> environment_for(const Resolved& resolved) const {
    renew_leases();
    Environment environment{.logger = host_->logger,
                            .settings = settings_,
                            .workers = workers_,
                            .on_plugin_code = host_->on_plugin_code,
                            .is_interrupted = host_->is_interrupted,
                            .hooks = host_->hooks};
    if (resolved.found.jar.lease) environment.leases.push_back(resolved.found.jar.lease);
    for (const Resource& library : resolved.found.jar.libraries) {
      if (library.lease) environment.leases.push_back(library.lease);
    }
    const auto offer = [&](const Source& source, const std::string& digest) {
      if (environment.file_paths.contains(source.file_name())) return;
      const Lease file = host_->resources.store().get(ResourceKind::File, digest);
      environment.file_paths[source.file_name()] = file->path;
      environment.leases.push_back(file);
    };
    if (resolved.pinned) {
      // A bind or a new worker may open the code long after it has been replaced.
      resolved.pinned->function->current.for_each([&](ResourceKind kind, const Pin& each) {
        if (kind != ResourceKind::Jar) return;
        if (Lease code = host_->resources.store().keep(kind, each.digest))
          environment.leases.push_back(std::move(code));
      });
      with_remedy(*resolved.pinned, [&] {
        for (const Pin& file : resolved.pinned->function->current.files)
          offer(Source::parse(file.source), file.digest);
      });
    }
    for (const Resource& file : temporary_.added(ResourceKind::File))
      offer(file.source, file.digest);
    return std::make_shared<const Environment>(std::move(environment));
  }

  std::map<std::string, std::string> classes_by_name() const {
    std::map<std::string, std::string> classes = temporary_.temporary_classes();
    const auto plugins = plugins_.visible();
    for (const auto& [name, function] : plugins->functions)
      classes[name] = function->current.class_name;
    classes.merge(temporary_.auxiliary_classes());
    for (const Resource& jar : host_->built_in_jars) {
      classes.merge(default_names({&jar, 1}));
      for (const char* name : {"reflect", "java_method"})
        classes.emplace(name, reflection_info().class_name);
    }
    if (const auto snapshot = permanent_.snapshot(); snapshot->is_readable()) {
      for (const auto& [name, function] : snapshot->state().functions)
        classes[name] = function->current.class_name;
    }
    return classes;
  }

  Lines all_names() const {
    std::set<std::string> names;
    for (const auto& [name, class_name] : classes_by_name()) names.insert(name);
    for (const std::string& name : permanent_.snapshot()->names()) names.insert(name);
    for (const auto& [name, function] : engine_functions()) names.insert(name);
    return {names.begin(), names.end()};
  }

  std::string unknown_message(std::string_view name) const {
    if (auto message = offer_from_added_plugin(name, temporary_.added(ResourceKind::Jar)))
      return std::move(*message);
    if (options_.explain_unknown) {
      if (auto message = options_.explain_unknown(to_lower(name))) return std::move(*message);
    }
    permanent_.snapshot()->state();  // The name may have been in the part that is damaged.
    return unknown_function_message(name, all_names());
  }

  std::map<std::string, EngineFunction> engine_functions() const {
    return options_.engine_functions ? options_.engine_functions()
                                     : std::map<std::string, EngineFunction>();
  }

  Lines describe_engine_function(const DescribeFunction& describe) const {
    const auto functions = engine_functions();
    const auto found = functions.find(to_lower(describe.name));
    if (found == functions.end()) throw Error(unknown_message(describe.name));
    Lines lines;
    add_summary(lines, found->second.summary, describe.name);
    if (describe.is_extended) {
      add_lines(lines, found->second.help, describe.name);
      lines.emplace_back("Function type:BUILTIN");
    }
    return lines;
  }

  const std::shared_ptr<Host::Shared> host_;
  const SessionOptions options_;
  const std::shared_ptr<SessionWorkers> workers_ =
      host_->workers ? std::make_shared<SessionWorkers>(host_->workers) : nullptr;

  mutable LongMutex mutex_;  // Guards all below.
  TemporaryCatalog temporary_;
  PermanentCatalog permanent_;
  PluginCatalog plugins_;
  Settings settings_;
  const std::shared_ptr<const void> snapshot_hold_;  // Null unless this is a snapshot.
  const std::vector<Lease> snapshot_files_;
  const OwningProcess owning_process_;
  mutable std::uint64_t revision_ = 0;
  mutable std::shared_ptr<const Snapshot> seen_;
  mutable std::weak_ptr<const TemporaryPlugins> seen_plugins_;
};

}  // namespace

std::shared_ptr<Session> Host::start_session(SessionOptions options) const {
  return std::make_shared<CatalogSession>(shared_, std::move(options));
}

}  // namespace udfkit::loader
