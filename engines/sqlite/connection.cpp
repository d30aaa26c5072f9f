#include "connection.hpp"

#include "callbacks.hpp"
#include "running.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::sqlite {
namespace {

using loader::FunctionKind;

void delete_trampoline(void* trampoline) { delete static_cast<Trampoline*>(trampoline); }

}  // namespace

void Connection::register_names() {
  const std::multimap<std::string, int> taken = registered_counts();
  std::string failures;
  for (const auto& [name, kind] : loader::callable_names(*session_)) {
    try {
      kind == FunctionKind::Table ? register_table(name) : register_function(name, kind, taken);
    } catch (const loader::Error& error) {
      failures += (failures.empty() ? "" : "; ") + std::string(error.what());
    }
  }
  if (!failures.empty()) throw loader::Error(failures);
}

// The numbers of arguments of each function that is registered rather than built in.
std::multimap<std::string, int> Connection::registered_counts() const {
  std::multimap<std::string, int> counts;
  const Statement owner = prepare(database_, "PRAGMA function_list");
  sqlite3_stmt* const list = owner.get();
  while (list != nullptr && sqlite3_step(list) == SQLITE_ROW) {
    if (sqlite3_column_int(list, 1) == 0)
      counts.emplace(loader::to_lower(reinterpret_cast<const char*>(sqlite3_column_text(list, 0))),
                     sqlite3_column_int(list, 4));
  }
  return counts;
}

// Nothing is called deterministic, or an index could be built on code that is then replaced.
void Connection::register_function(const std::string& name, FunctionKind kind,
                                   const std::multimap<std::string, int>& taken) {
  if (const auto known = function_kinds_.find(name);
      known != function_kinds_.end() && known->second == kind)
    return;
  function_kinds_[name] = kind;
  constexpr int gives_subtype = 0x1000000;  // SQLITE_RESULT_SUBTYPE, which 3.45 and later need.
  const auto add = [&](int count, int encoding = SQLITE_UTF8) {
    // With SQLITE_SUBTYPE, SQLite crashes on a window function that is given no arguments.
    const int flags = encoding | (count == 0 ? 0 : SQLITE_SUBTYPE) | gives_subtype;
    auto* trampoline = new Trampoline(shared_from_this(), name, kind);
    return kind == FunctionKind::Scalar
               ? sqlite3_create_function_v2(database_, name.c_str(), count, flags, trampoline,
                                            call_scalar, nullptr, nullptr, delete_trampoline)
               : sqlite3_create_window_function(database_, name.c_str(), count, flags, trampoline,
                                                add_to_group, finish_group, answer_for_group,
                                                remove_from_group, delete_trampoline);
  };
  int status = add(-1);
  if (!taken.contains(name)) {
    // A built-in cannot be replaced while a statement runs, but any other encoding hides it.
    if (status == SQLITE_BUSY) status = add(-1, SQLITE_UTF16);
  } else if (status == SQLITE_BUSY) {
    // A definite number of arguments comes before any number.
    status = SQLITE_OK;
    for (int count = 0;
         count <= std::min(127, sqlite3_limit(database_, SQLITE_LIMIT_FUNCTION_ARG, -1)); ++count)
      status = std::max(status, add(count));
  } else {
    for (auto [other, end] = taken.equal_range(name); other != end; ++other)
      status = std::max(status, add(other->second));
  }
  // The other encoding leaves room for a later change of kind. If there is one already, it stays.
  if (kind == FunctionKind::Aggregate) add(0, SQLITE_UTF16);
  if (status == SQLITE_OK) return;
  throw loader::Error("the function " + name +
                      " exists, but this connection has another of that name, which "
                      "SQLite will not give up; use another name");
}

void Connection::register_table(const std::string& name) {
  std::vector<std::string> columns = column_names_of(*require_function(*session_, name).info);
  if (table_columns_[name] == columns) return;
  if (sqlite3_create_module_v2(database_, name.c_str(), &table_module(),
                               new Trampoline(shared_from_this(), name, FunctionKind::Table),
                               delete_trampoline) != SQLITE_OK)
    throw std::bad_alloc();
  table_columns_[name] = std::move(columns);
}

std::shared_ptr<Target> Trampoline::current_target() {
  const std::uint64_t revision = connection_->session().revision();
  std::shared_ptr<Target> lent = lent_.lock();
  // If only one statement runs, it is the one that still uses this version.
  if (lent && (revision == revision_ || is_one_statement_running(connection_->database())))
    return lent;
  if (!target_ || revision != revision_) {
    target_.reset();
    target_ = std::make_shared<Target>(require_function(connection_->session(), name_, kind_),
                                       interrupt_check(connection_->database()));
    revision_ = revision;
  }
  lent = {target_.get(), [owner = target_](Target*) mutable { owner.reset(); }};
  lent_ = lent;
  return lent;
}

Site& Run::add_site(sqlite3_context* context,
                    std::shared_ptr<Site> (*make)(std::shared_ptr<Target>)) {
  if (sqlite3_get_auxdata(context, data_number) == nullptr)
    sqlite3_set_auxdata(context, data_number, new Run,
                        [](void* run) { delete static_cast<Run*>(run); });
  auto* run = static_cast<Run*>(sqlite3_get_auxdata(context, data_number));
  if (run == nullptr) throw std::bad_alloc();
  auto* trampoline = static_cast<Trampoline*>(sqlite3_user_data(context));
  std::shared_ptr<Target>& target = run->targets_[trampoline];
  if (!target) target = trampoline->current_target();
  if (target->info().is_stateful && target->info().kind == FunctionKind::Scalar)
    require_one_instance(trampoline->connection().database(), trampoline->name());
  run->entries_.push_back({context, make(target)});
  return *run->entries_.back().site;
}

}  // namespace udfkit::sqlite
