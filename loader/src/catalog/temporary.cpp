#include "catalog/temporary.hpp"

#include <algorithm>
#include <set>

#include "support/fail.hpp"

namespace udfkit::loader {
namespace {

const std::string& place_of(const Resource& resource) { return resource.source.place; }

}  // namespace

void TemporaryCatalog::add(ResourceKind kind, const std::vector<Resource>& resources) {
  const ForkDelay delay;
  if (kind == ResourceKind::Jar) {
    for (const Resource& jar : resources) add_or_replace(jars_, jar);
    return;
  }
  std::vector<Resource> files = files_;
  for (const Resource& file : resources) add_or_replace(files, file);
  files_ = std::move(files);
}

void TemporaryCatalog::remove(const DeleteResources& deletion) {
  std::set<std::string> places;
  for (const std::string& typed : deletion.sources) places.insert(Source::parse(typed).place);
  const ForkDelay delay;
  std::erase_if(deletion.kind == ResourceKind::Jar ? jars_ : files_, [&](const Resource& added) {
    return places.empty() || places.contains(place_of(added));
  });
}

void TemporaryCatalog::follow(const Resource& jar) {
  const ForkDelay delay;
  if (const auto same = std::ranges::find(jars_, place_of(jar), place_of); same != jars_.end())
    *same = jar;
}

std::function<FoundClass(std::string_view)> TemporaryCatalog::class_finder() const {
  return [added = jars_, visible = visible_jars(),
          built_in = std::vector(built_in_jars_.begin(), built_in_jars_.end())](
             std::string_view class_name) {
    for (const std::vector<Resource>* jars : {&added, &visible, &built_in}) {
      if (auto found = find_class(*jars, class_name)) return *found;
    }
    return require_class(visible, class_name);
  };
}

void TemporaryCatalog::create_function(const std::string& name, const FoundClass& found) {
  const ForkDelay delay;
  functions_[name] = {found.info->class_name, place_of(found.jar), found.is_fenced};
}

void TemporaryCatalog::drop_function(const std::string& name) {
  const ForkDelay delay;
  functions_.erase(name);
}

void TemporaryCatalog::renew_leases() const {
  for (const std::span<const Resource> all :
       {std::span(jars_), std::span(files_), auxiliary_jars_}) {
    for (const Resource& resource : all) {
      if (resource.lease) resource.lease->renew();
    }
  }
}

std::optional<FoundClass> TemporaryCatalog::find_function(const std::string& name) const {
  const auto entry = functions_.find(name);
  if (entry == functions_.end()) return std::nullopt;
  const auto& [class_name, place, is_fenced] = entry->second;
  for (const std::span<const Resource> jars : {std::span(jars_), auxiliary_jars_, built_in_jars_}) {
    const auto own = std::ranges::find(jars, place, place_of);
    if (own == jars.end()) continue;
    if (const ClassInfo* info = own->plugin->manifest().find(class_name))
      return FoundClass{*own, info, is_fenced};
    fail("the function {} is the class '{}', which the new build of {} does not have", name,
         class_name, place);
  }
  if (auto found = find_class(visible_jars(), class_name);
      found && found->info->class_name == class_name)
    return FoundClass{found->jar, found->info, is_fenced};
  fail("the function {} is the class '{}' of {}, which was deleted; use ADD JAR to bring it back",
       name, class_name, place);
}

std::optional<FoundClass> TemporaryCatalog::find_auxiliary(const std::string& name) const {
  std::vector<Resource> jars = auxiliary_jars_.empty() ? std::vector<Resource>() : visible_jars();
  jars.resize(auxiliary_jars_.size());
  return find_default_name(jars, name);
}

std::map<std::string, std::string> TemporaryCatalog::temporary_classes() const {
  std::map<std::string, std::string> classes;
  for (const auto& [name, function] : functions_) classes[name] = function.class_name;
  return classes;
}

std::map<std::string, std::string> TemporaryCatalog::auxiliary_classes() const {
  const std::vector<Resource> jars = visible_jars();
  return default_names(std::span(jars).first(auxiliary_jars_.size()));
}

// The auxpath, with this session's newer builds in their place, and then the session's other jars.
std::vector<Resource> TemporaryCatalog::visible_jars() const {
  std::vector<Resource> jars(auxiliary_jars_.begin(), auxiliary_jars_.end());
  for (const Resource& jar : jars_) add_or_replace(jars, jar);
  return jars;
}

}  // namespace udfkit::loader
