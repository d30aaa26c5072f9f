#include "udfkit/loader/names.hpp"

#include <algorithm>

#include "support/fail.hpp"

namespace udfkit::loader {

std::vector<std::string> fixed_column_names(const ClassInfo& info) {
  if (info.kind != FunctionKind::Table || info.signatures.empty()) return {};
  const std::vector<std::string>& names = info.signatures[0].result.field_names();
  const auto has_those = [&](const Signature& signature) {
    return signature.result.field_names() == names;
  };
  return std::ranges::all_of(info.signatures, has_those) ? names : std::vector<std::string>();
}

std::vector<CallableName> callable_functions(const Session& session) {
  std::vector<std::string> names = session.function_names();
  const std::string database_prefix = session.current_database() + ".";
  for (std::size_t index = 0, count = names.size(); index < count; ++index) {
    if (names[index].starts_with(database_prefix))
      names.push_back(names[index].substr(database_prefix.size()));
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<CallableName> callable;
  for (const std::string& name : names) {
    try {
      if (const auto function = session.find_function(name))
        callable.push_back({name, function->info->kind, fixed_column_names(*function->info)});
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

std::shared_ptr<RowFunction> FollowedName::current(const std::function<bool()>& is_same_statement) {
  const std::uint64_t revision = session_->revision();
  std::shared_ptr<RowFunction> in_use = in_use_.lock();
  if (in_use && (revision == revision_ || is_same_statement())) return in_use;
  if (!function_ || revision != revision_) {
    function_.reset();
    function_ = std::make_shared<RowFunction>(require_function(*session_, name_, kind_), options_);
    revision_ = revision;
  }
  in_use = {function_.get(), [owner = function_](RowFunction*) mutable { owner.reset(); }};
  in_use_ = in_use;
  return in_use;
}

}  // namespace udfkit::loader
