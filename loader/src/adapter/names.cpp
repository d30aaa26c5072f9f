#include "udfkit/loader/names.hpp"

#include <algorithm>

#include "support/fail.hpp"

namespace udfkit::loader {

std::vector<std::string> fixed_column_names(const ClassInfo& info) {
  if (info.kind != FunctionKind::Table) return {};
  std::vector<Signature> signatures = info.signatures;
  for (const Template& each : info.templates) signatures.push_back(each.shape);
  if (signatures.empty()) return {};
  const std::vector<std::string>& names = signatures[0].result.field_names();
  const auto has_those = [&](const Signature& signature) {
    return signature.result.field_names() == names;
  };
  return std::ranges::all_of(signatures, has_those) ? names : std::vector<std::string>();
}

std::vector<CallableName> callable_functions(const Session& session) {
  const auto snapshot = session.snapshot();
  std::vector<std::string> names = snapshot->function_names();
  const std::string database_prefix = snapshot->current_database() + ".";
  for (std::size_t index = 0, count = names.size(); index < count; ++index) {
    if (names[index].starts_with(database_prefix))
      names.push_back(names[index].substr(database_prefix.size()));
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<CallableName> callable;
  for (const std::string& name : names) {
    try {
      if (const ClassInfo* info = snapshot->find_info(name))
        callable.push_back({name, info->kind, fixed_column_names(*info)});
    } catch (const Error&) {
      callable.push_back({name});
    }
  }
  return callable;
}

std::map<std::string, FunctionKind> callable_names(const Session& session) {
  std::map<std::string, FunctionKind> kinds;
  for (const CallableName& callable : callable_functions(session))
    kinds[callable.name] = callable.kind;
  return kinds;
}

void NameRegistry::follow(const Session& session, const Change& add, const Change& remove) {
  const std::uint64_t revision = session.revision();
  if (revision == revision_) return;
  std::map<Key, CallableName> wanted;
  for (const CallableName& callable : callable_functions(session))
    wanted[{callable.name, callable.kind == FunctionKind::Table}] = callable;
  const auto is_in = [](const std::map<Key, CallableName>& names, const auto& entry) {
    const auto found = names.find(entry.first);
    return found != names.end() && found->second == entry.second;
  };
  std::erase_if(registered_,
                [&](const auto& entry) { return !is_in(wanted, entry) && remove(entry.second); });
  std::erase_if(given_up_, [&](const auto& entry) { return !is_in(wanted, entry); });
  std::vector<std::string> failures;
  for (const auto& entry : wanted) {
    if (is_in(registered_, entry) || is_in(given_up_, entry)) continue;
    try {
      if (add(entry.second)) registered_[entry.first] = entry.second;
    } catch (const Error& error) {
      failures.emplace_back(error.what());
      given_up_.insert(entry);
    }
  }
  revision_ = revision;
  if (!failures.empty()) fail("{}", fmt::join(failures, "; "));
}

RowFunction& RowCatalog::function(const std::string& name, FunctionKind kind) {
  const std::pair key(name, kind);
  if (const auto known = functions_.find(key); known != functions_.end()) return known->second;
  return functions_.try_emplace(key, require_function(*snapshot_, name, kind), options_)
      .first->second;
}

void RowCatalog::release_shared_data() {
  for (auto& [key, function] : functions_) function.release_shared_data();
}

std::shared_ptr<RowCatalog> FollowedCatalog::latest() {
  // If the catalog changes between these two steps, the next call takes another snapshot.
  if (const std::uint64_t revision = session_->revision(); !catalog_ || revision != revision_) {
    catalog_ = std::make_shared<RowCatalog>(session_->snapshot(), options_);
    revision_ = revision;
    in_use_.reset();
  }
  if (auto in_use = in_use_.lock()) return in_use;
  std::shared_ptr<RowCatalog> in_use(catalog_.get(), [owner = catalog_](RowCatalog*) mutable {
    owner->release_shared_data();
    owner.reset();
  });
  in_use_ = in_use;
  return in_use;
}

}  // namespace udfkit::loader
