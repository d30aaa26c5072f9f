#include "connection.hpp"

#include "callbacks.hpp"
#include "running.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::sqlite {
namespace {

using loader::FunctionKind;

void delete_registration(void* registration) { delete static_cast<Registration*>(registration); }

// Later releases of SQLite keep a prepared statement on a table that has been registered anew, and
// so on its old columns. Any change of a flag has them prepared again.
void expire_statements(sqlite3* database) {
  int is_on = 0;
  sqlite3_db_config(database, SQLITE_DBCONFIG_TRIGGER_EQP, -1, &is_on);
  for (const int setting : {1 - is_on, is_on})
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRIGGER_EQP, setting, nullptr);
}

}  // namespace

std::multimap<std::string, int> registered_counts(sqlite3* database) {
  std::multimap<std::string, int> counts;
  const Statement list = prepare(database, "PRAGMA function_list");
  while (list && sqlite3_step(list.get()) == SQLITE_ROW) {
    if (sqlite3_column_int(list.get(), 1) == 0)
      counts.emplace(loader::to_lower(text_at(list, 0)), sqlite3_column_int(list.get(), 4));
  }
  return counts;
}

void Connection::register_names() {
  const std::multimap<std::string, int> taken = registered_counts(database_);
  const auto add = [&](const loader::CallableName& callable) {
    if (callable.kind != FunctionKind::Table) {
      register_function(callable.name, callable.kind, taken);
      return true;
    }
    if (sqlite3_create_module_v2(database_, callable.name.c_str(), &table_module(),
                                 new Registration(*this, callable.name, callable.kind),
                                 delete_registration) != SQLITE_OK) {
      throw std::bad_alloc();
    }
    if (!table_names_.insert(callable.name).second) expire_statements(database_);
    return true;
  };
  // SQLite cannot unregister a name while a statement runs. A call of it gets the session's error.
  names_.follow(*session_, add, [](const loader::CallableName&) { return false; });
}

// Nothing is called deterministic, or an index could be built on code that is then replaced.
void Connection::register_function(const std::string& name, FunctionKind kind,
                                   const std::multimap<std::string, int>& taken) {
  constexpr int gives_subtype = 0x1000000;  // SQLITE_RESULT_SUBTYPE, which 3.45 and later need.
  const auto add = [&](int count, int encoding = SQLITE_UTF8) {
    // With SQLITE_SUBTYPE, SQLite crashes on a window function that is given no arguments.
    const int flags = encoding | (count == 0 ? 0 : SQLITE_SUBTYPE) | gives_subtype;
    auto* registration = new Registration(*this, name, kind);
    return kind == FunctionKind::Scalar
               ? sqlite3_create_function_v2(database_, name.c_str(), count, flags, registration,
                                            call_scalar, nullptr, nullptr, delete_registration)
               : sqlite3_create_window_function(database_, name.c_str(), count, flags, registration,
                                                add_to_group, finish_group, answer_for_group,
                                                remove_from_group, delete_registration);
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

Site& Run::add_site(sqlite3_context* context, MakeSite make) {
  if (sqlite3_get_auxdata(context, data_number) == nullptr)
    sqlite3_set_auxdata(context, data_number, new Run,
                        [](void* run) { delete static_cast<Run*>(run); });
  auto* run = static_cast<Run*>(sqlite3_get_auxdata(context, data_number));
  if (run == nullptr) throw std::bad_alloc();
  const Registration& registration = Registration::of(context);
  if (!run->version_) run->version_ = registration.version_for(context);
  const auto function = registration.function_in(run->version_);
  if (function->info().is_stateful && function->info().kind == FunctionKind::Scalar)
    require_one_instance(registration.database(), registration.name());
  run->entries_.push_back({context, make(function)});
  return *run->entries_.back().site;
}

}  // namespace udfkit::sqlite
