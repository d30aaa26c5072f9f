// A session: its lock, and the statements that it runs.
#include <algorithm>
#include <set>

#include <spdlog/logger.h>

#include "catalog/scopes.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

void require_unchanged(const Resource& jar) {
  if (compare_source(jar.source, jar.digest) == SourceState::Changed) {
    fail(
        "{} has changed since it was added, so it is unclear which build is meant; ADD JAR it "
        "again, or name it with USING JAR",
        jar.source.place);
  }
  for (const Resource& library : jar.libraries) require_unchanged(library);
}

class CatalogSession final : public Session {
 public:
  CatalogSession(std::shared_ptr<Host::Shared> host, SessionOptions options)
      : host_(std::move(host)), options_(std::move(options)), scopes_(host_) {}

  // A snapshot. The caller holds the lock of the original.
  CatalogSession(const CatalogSession& original)
      : host_(original.host_), options_(original.options_), scopes_(original.scopes_) {}

  Lines execute(const Statement& statement) override {
    const std::lock_guard lock(mutex_);
    if (scopes_.is_snapshot())
      fail("a snapshot runs no statements; use the session that it is a copy of");
    ++revision_;
    scopes_.renew_leases();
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
    return scopes_.hold();
  }

  std::shared_ptr<Session> snapshot() const override {
    const std::lock_guard lock(mutex_);
    return std::make_shared<CatalogSession>(*this);
  }

  std::optional<Function> find_function(std::string_view name) const override {
    const std::lock_guard lock(mutex_);
    return scopes_.find_function(to_lower(name));
  }

  const ClassInfo* find_info(std::string_view name) const override {
    const std::lock_guard lock(mutex_);
    const std::optional<Resolved> resolved = scopes_.resolve(to_lower(name));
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
    const auto now = scopes_.permanent.snapshot();
    const auto is_empty = [](const auto& snapshot) {
      return snapshot && snapshot->is_readable() && snapshot->state().functions.empty();
    };
    if (now != seen_ && !(is_empty(now) && is_empty(seen_))) ++revision_;
    if (scopes_.plugins.visible() != seen_plugins_.lock()) ++revision_;
    const ForkDelay delay;
    seen_ = now;
    seen_plugins_ = scopes_.plugins.visible();
    return revision_;
  }

  bool has_database(std::string_view name) const override {
    const std::lock_guard lock(mutex_);
    const auto snapshot = scopes_.permanent.snapshot();
    return snapshot->is_readable() ? snapshot->state().databases.contains(to_lower(name))
                                   : equals_ignoring_case(name, default_database);
  }

  std::string current_database() const override {
    const std::lock_guard lock(mutex_);
    return scopes_.permanent.current_database();
  }

  Settings settings() const override {
    const std::lock_guard lock(mutex_);
    return scopes_.settings;
  }

 private:
  template <class Kind>
  Lines run(const Kind& statement) {
    if constexpr (std::is_same_v<Kind, CreatePlugin>) require_fence(statement.is_fenced);
    if constexpr (requires { scopes_.permanent.run(statement); }) {
      return scopes_.permanent.run(statement);
    } else {
      return scopes_.plugins.run(statement,
                                 {scopes_.permanent, scopes_.temporary, scopes_.settings});
    }
  }

  void require_fence(bool is_fenced) const {
    if (is_fenced && !host_->workers) fail("this host has no worker program, so it cannot fence");
  }

  Lines run(const AddResources& add) {
    scopes_.temporary.add(add.kind,
                          add.kind == ResourceKind::Jar
                              ? host_->resources.load_jars(add.sources, scopes_.settings,
                                                           scopes_.temporary.visible_jars())
                              : host_->resources.load_files(add.sources, scopes_.settings));
    return {};
  }

  Lines run(const ListResources& list) {
    Lines sources;
    for (const Resource& resource : scopes_.temporary.added(list.kind)) {
      sources.push_back(resource.source.shown());
      for (const Resource& library : resource.libraries) {
        if (std::ranges::count(sources, library.source.shown()) == 0)
          sources.push_back(library.source.shown());
      }
    }
    return sources;
  }

  Lines run(const DeleteResources& deletion) {
    scopes_.temporary.remove(deletion);
    return {};
  }

  Lines run(const CreateFunction& create) {
    const std::string name = to_lower(create.name);
    require_fence(create.is_fenced);
    if (!(create.is_temporary ? can_create_temporary(create)
                              : scopes_.permanent.can_create(create)))
      return {};
    const std::vector<Resource> jars = host_->resources.load_jars(create.jars, scopes_.settings);
    const std::vector<Resource> files = host_->resources.load_files(create.files, scopes_.settings);
    FoundClass found = jars.empty() ? scopes_.temporary.class_finder()(create.class_name)
                                    : require_class(jars, create.class_name);
    found.is_fenced = create.is_fenced;
    if (create.is_temporary) {
      scopes_.temporary.add(ResourceKind::File, files);
      scopes_.temporary.create_function(name, found, !jars.empty());
      warn_if_plugin_has(name);
    } else {
      if (!found.jar.lease)
        fail("{} is built in; to pin this build of it, name {} with USING JAR",
             found.info->class_name, found.jar.source.place);
      if (jars.empty()) require_unchanged(found.jar);
      scopes_.permanent.create(create, found, {jars, files});
      if (scopes_.temporary.has_function(name) || scopes_.plugins.latest().find(name))
        host_->logger->warn("the temporary function {} hides the permanent one in this session",
                            name);
    }
    for (const Resource& jar : jars) scopes_.temporary.add_used(jar);
    return {};
  }

  // As in Hive, a temporary function replaces one of its name without OR REPLACE.
  bool can_create_temporary(const CreateFunction& create) const {
    const std::string name = to_lower(create.name);
    require_function_name(name);
    if (create.on_conflict == OnConflict::Keep)
      return !scopes_.temporary.has_function(name) && !scopes_.plugins.latest().find(name);
    refuse_plugin_member(scopes_.plugins.latest(), name);
    return true;
  }

  void warn_if_plugin_has(const std::string& name) const {
    if (!scopes_.permanent.snapshot()->is_readable()) return;
    const auto hidden = scopes_.permanent.find(name);
    if (!hidden || hidden->function->plugin.empty()) return;
    host_->logger->warn(
        "in this session, the temporary function {} hides one of the plugin {}, and runs beside "
        "its others",
        name, hidden->function->plugin);
  }

  Lines run(const DropFunction& drop) {
    const std::string name = to_lower(drop.name);
    if (drop.is_temporary || !scopes_.permanent.find(name))
      refuse_plugin_member(scopes_.plugins.latest(), name);
    const bool is_temporary = scopes_.temporary.has_function(name);
    if (!is_temporary && !scopes_.permanent.find(name) && is_built_in(name))
      fail("{} is built in, and cannot be dropped", name);
    if (!drop.is_temporary) {
      if (is_temporary && !drop.if_exists && !scopes_.permanent.find(name))
        fail("{} is a temporary function; use DROP TEMPORARY FUNCTION", name);
      return scopes_.permanent.run(drop);
    }
    if (!is_temporary && !drop.if_exists) {
      fail("there is no temporary function '{}'{}", drop.name,
           scopes_.permanent.find(name) ? "; DROP FUNCTION drops the permanent one" : "");
    }
    scopes_.temporary.drop_function(name);
    return {};
  }

  Lines run(const ReloadFunction& reload) {
    const std::string name = to_lower(reload.name);
    refuse_plugin_member(scopes_.plugins.latest(), name);
    if (scopes_.temporary.has_function(name)) {
      fail(
          "{} is a temporary function here, which follows ADD JAR; to reload a permanent one, "
          "write {}",
          name, scopes_.permanent.full_name(name));
    }
    scopes_.temporary.follow(scopes_.permanent.reload(reload, scopes_.settings));
    return {};
  }

  Lines run(const RollbackFunction& rollback) {
    refuse_plugin_member(scopes_.plugins.latest(), to_lower(rollback.name));
    return scopes_.permanent.run(rollback);
  }

  Lines run(const ListChangedFunctions&) {
    Lines lines;
    add_changed_sources(lines, scopes_.plugins.latest());
    add_changed_sources(lines, host_->metastore.read()->state());
    return lines;
  }

  Lines run(const ShowFunctions& show) {
    scopes_.permanent.snapshot()->state();  // A list that looked whole would hide the damage.
    return matching(all_names(), show.pattern);
  }

  Lines run(const DescribeFunction& describe) {
    const std::string name = to_lower(describe.name);
    const std::optional<Resolved> resolved = scopes_.resolve(name);
    if (!resolved) return describe_engine_function(describe);
    const ClassInfo& info = *resolved->found.info;
    Lines lines;
    add_summary(lines, info.summary, describe.name);
    if (!describe.is_extended) return lines;
    add_synonyms(lines, resolved->pinned ? resolved->pinned->full_name : name, info.class_name,
                 scopes_.classes_by_name());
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
      scopes_.settings[key] = *set.value;
      return {};
    }
    Lines lines;
    for (const auto& [name, value] : scopes_.settings) {
      if (key.empty() || key == name)
        lines.push_back(fmt::format("{}={}", mask_credentials(name), mask_credentials(value)));
    }
    if (lines.empty() && !key.empty()) lines.push_back(mask_credentials(key) + " is undefined");
    return lines;
  }

  bool is_built_in(const std::string& name) const {
    return scopes_.resolve(std::string(built_in_prefix) + name) ||
           engine_functions().contains(name);
  }

  Lines all_names() const {
    std::set<std::string> names;
    for (const auto& [name, class_name] : scopes_.classes_by_name()) names.insert(name);
    for (const std::string& name : scopes_.permanent.snapshot()->names()) names.insert(name);
    for (const auto& [name, function] : engine_functions()) names.insert(name);
    return {names.begin(), names.end()};
  }

  std::string unknown_message(std::string_view name) const {
    if (auto message = offer_from_added_plugin(name, scopes_.temporary.added(ResourceKind::Jar)))
      return std::move(*message);
    if (options_.explain_unknown) {
      if (auto message = options_.explain_unknown(to_lower(name))) return std::move(*message);
    }
    scopes_.permanent.snapshot()->state();  // The name may have been in the part that is damaged.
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

  mutable LongMutex mutex_;  // Guards all below.
  Scopes scopes_;
  mutable std::uint64_t revision_ = 0;
  mutable std::shared_ptr<const Snapshot> seen_;
  mutable std::weak_ptr<const TemporaryPlugins> seen_plugins_;
};

}  // namespace

std::shared_ptr<Session> Host::start_session(SessionOptions options) const {
  return std::make_shared<CatalogSession>(shared_, std::move(options));
}

}  // namespace udfkit::loader
