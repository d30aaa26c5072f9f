#include <algorithm>
#include <mutex>
#include <set>

#include "catalog/help.hpp"
#include "catalog/shared.hpp"
#include "text/fail.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

using Lines = std::vector<std::string>;

// It names its code rather than holding it, so that it follows an ADD JAR of a new build.
struct TemporaryFunction {
  std::string class_name;
  std::string source;
};

struct Resolved {
  FoundClass found;
  std::string_view scope;
};

class CatalogSession final : public Session {
 public:
  CatalogSession(std::shared_ptr<Host::Shared> host, SessionOptions options)
      : host_(std::move(host)), options_(std::move(options)) {}

  Lines execute(const Statement& statement) override {
    const std::lock_guard lock(mutex_);
    return std::visit([this](const auto& each) { return run(each); }, statement);
  }

  std::optional<Function> find_function(std::string_view name) const override {
    const std::lock_guard lock(mutex_);
    const std::optional<Resolved> resolved = resolve(to_lower(name));
    if (!resolved) return std::nullopt;
    auto environment =
        std::make_shared<const Environment>(Environment{host_->logger, settings_, {}});
    return Function{to_lower(name), resolved->found.jar.plugin, resolved->found.info,
                    std::move(environment)};
  }

  Lines function_names() const override {
    const std::lock_guard lock(mutex_);
    return all_names();
  }

  std::map<std::string, std::string> settings() const override {
    const std::lock_guard lock(mutex_);
    return settings_;
  }

 private:
  Lines run(const AddJars& add) {
    for (Jar& jar : load_jars(add.sources)) add_or_replace(jars_, std::move(jar));
    return {};
  }

  Lines run(const ListJars&) const {
    Lines sources;
    for (const Jar& jar : jars_) sources.push_back(jar.source);
    return sources;
  }

  Lines run(const DeleteJars& deletion) {
    std::set<std::string> sources;
    for (const std::string& typed : deletion.sources) sources.insert(absolute_source(typed));
    std::erase_if(jars_,
                  [&](const Jar& jar) { return sources.empty() || sources.contains(jar.source); });
    return {};
  }

  Lines run(const CreateFunction& create) {
    const std::string name = to_lower(create.name);
    if (!is_plain_name(name))
      fail("the function name '{}' may have only letters, digits and _", create.name);
    // As in Hive, a temporary function replaces one of its name without OR REPLACE.
    if (create.on_conflict == OnConflict::Keep && temporary_.contains(name)) return {};
    std::vector<Jar> own_jars = load_jars(create.jars);
    const FoundClass found = own_jars.empty() ? require_class(create.class_name)
                                              : require_class(own_jars, create.class_name);
    for (Jar& jar : own_jars) add_or_replace(jars_, std::move(jar));
    temporary_[name] = {found.info->class_name, found.jar.source};
    return {};
  }

  Lines run(const DropFunction& drop) {
    if (temporary_.erase(to_lower(drop.name)) == 0 && !drop.if_exists) {
      Lines names;
      for (const auto& [name, function] : temporary_) names.push_back(name);
      fail("there is no temporary function '{}'{}", drop.name, did_you_mean(drop.name, names));
    }
    return {};
  }

  Lines run(const ShowFunctions& show) const {
    Lines names = all_names();
    if (show.pattern)
      std::erase_if(names,
                    [&](const std::string& name) { return !matches_pattern(name, *show.pattern); });
    return names;
  }

  Lines run(const DescribeFunction& describe) const {
    const std::optional<Resolved> resolved = resolve(to_lower(describe.name));
    if (!resolved) return describe_engine_function(describe);
    const auto& [jar, info] = resolved->found;
    Lines lines;
    add_summary(lines, info->summary, describe.name);
    if (!describe.is_extended) return lines;
    if (const Lines others = synonyms(to_lower(describe.name), *info); !others.empty()) {
      lines.push_back(fmt::format("Synonyms: {}", fmt::join(others, ", ")));
    }
    add_details(lines, *info, describe.name);
    lines.push_back("Function class:" + info->class_name);
    lines.push_back(fmt::format("Function type:{}", resolved->scope));
    lines.push_back("Resource:" + jar.source);
    lines.push_back(fmt::format("Function kind:{}", name_of(info->kind)));
    lines.push_back(
        fmt::format("Plugin:{} {}", jar.plugin->manifest().name, jar.plugin->manifest().version));
    lines.push_back("Digest:sha256=" + jar.plugin->digest());
    return lines;
  }

  Lines run(const Set& set) {
    const std::string key =
        set.key.starts_with("hiveconf:") ? set.key.substr(set.key.find(':') + 1) : set.key;
    if (set.value) {
      settings_[key] = *set.value;
      return {};
    }
    Lines lines;
    for (const auto& [name, value] : settings_) {
      if (key.empty() || key == name) lines.push_back(fmt::format("{}={}", name, value));
    }
    if (lines.empty() && !key.empty()) lines.push_back(key + " is undefined");
    return lines;
  }

  std::vector<Jar> load_jars(const std::vector<std::string>& sources) const {
    std::vector<Jar> jars;
    for (const std::string& source : sources) add_or_replace(jars, host_->load_jar(source));
    return jars;
  }

  static FoundClass require_class(std::span<const Jar> jars, std::string_view class_name) {
    if (auto found = find_class(jars, class_name)) return *found;
    refuse_missing_class(jars, class_name);
  }

  FoundClass require_class(std::string_view class_name) const {
    if (auto found = find_class(jars_, class_name)) return *found;
    return require_class(visible_jars(), class_name);
  }

  // The auxpath, with this session's newer builds in their place, and the session's other jars.
  std::vector<Jar> visible_jars() const {
    std::vector<Jar> jars = host_->auxiliary_jars;
    for (const Jar& jar : jars_) add_or_replace(jars, jar);
    return jars;
  }

  std::optional<Resolved> resolve(const std::string& name) const {
    std::vector<Jar> jars = visible_jars();
    if (const auto temporary = temporary_.find(name); temporary != temporary_.end()) {
      return Resolved{code_of(name, temporary->second, jars), "TEMPORARY"};
    }
    jars.resize(host_->auxiliary_jars.size());
    if (auto found = find_default_name(jars, name)) return Resolved{*found, "AUXPATH"};
    return std::nullopt;
  }

  static FoundClass code_of(const std::string& name, const TemporaryFunction& function,
                            const std::vector<Jar>& jars) {
    const auto own = std::ranges::find(jars, function.source, &Jar::source);
    if (own != jars.end()) {
      if (const ClassInfo* info = own->plugin->manifest().find(function.class_name))
        return {*own, info};
      fail("the function {} is the class '{}', which the new build of {} does not have", name,
           function.class_name, function.source);
    }
    if (auto found = find_class(jars, function.class_name);
        found && found->info->class_name == function.class_name)
      return *found;
    fail("the function {} is the class '{}' of {}, which was deleted; use ADD JAR to bring it back",
         name, function.class_name, function.source);
  }

  std::set<std::string> plugin_function_names() const {
    std::set<std::string> names;
    for (const auto& [name, function] : temporary_) names.insert(name);
    for (const Jar& jar : host_->auxiliary_jars) {
      for (const ClassInfo& info : jar.plugin->manifest().classes) names.insert(info.default_name);
    }
    names.erase("");
    return names;
  }

  Lines all_names() const {
    std::set<std::string> names = plugin_function_names();
    for (const auto& [name, function] : engine_functions()) names.insert(name);
    return {names.begin(), names.end()};
  }

  Lines synonyms(const std::string& name, const ClassInfo& info) const {
    Lines others;
    for (const std::string& other : plugin_function_names()) {
      const auto temporary = temporary_.find(other);
      const bool is_same = temporary != temporary_.end()
                               ? temporary->second.class_name == info.class_name
                               : other == info.default_name;
      if (is_same && other != name) others.push_back(other);
    }
    return others;
  }

  std::map<std::string, EngineFunction> engine_functions() const {
    return options_.engine_functions ? options_.engine_functions()
                                     : std::map<std::string, EngineFunction>();
  }

  Lines describe_engine_function(const DescribeFunction& describe) const {
    const auto functions = engine_functions();
    const auto found = functions.find(to_lower(describe.name));
    if (found == functions.end())
      fail("there is no function '{}'{}", describe.name, did_you_mean(describe.name, all_names()));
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

  mutable std::mutex mutex_;  // Guards all below.
  std::vector<Jar> jars_;
  std::map<std::string, TemporaryFunction> temporary_;
  std::map<std::string, std::string> settings_;
};

}  // namespace

std::shared_ptr<Session> Host::start_session(SessionOptions options) const {
  return std::make_shared<CatalogSession>(shared_, std::move(options));
}

}  // namespace udfkit::loader
