#include "versions.hpp"

#include <cstring>

#include "running.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::sqlite {
namespace {

loader::RowOptions row_options_for(sqlite3* database) {
  loader::RowOptions options;
  options.bind.is_cancelled = interrupt_check(database);
  options.how_to_declare = "with udfkit_as(value, 'type')";
  return options;
}

// One without a row is being stepped. One with a row waits, though in later releases of SQLite it
// also keeps that row while it makes the next.
bool has_row(sqlite3_stmt* statement) { return sqlite3_data_count(statement) > 0; }

}  // namespace

Versions::Progress::Progress(sqlite3_stmt* statement)
    : steps(sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, 0)),
      starts(sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_RUN, 0)) {
  constexpr std::size_t most_compared = 256;
  if (const char* sql = sqlite3_sql(statement)) text.assign(sql, strnlen(sql, most_compared));
  sqlite3_file_control(sqlite3_db_handle(statement), "main", SQLITE_FCNTL_DATA_VERSION, &commits);
}

// A statement fires all its triggers before its first row. Until then `steps` stands still, and
// `starts` rises with each firing.
bool Versions::Progress::leads_to(const Progress& later, const void* site) const {
  if (starts == 0) return later.starts == 0;
  if (later.text != text || later.commits != commits || later.steps != steps) return false;
  return later.starts > starts || (later.starts == starts && std::ranges::count(sites, site) == 0);
}

Versions::Versions(sqlite3* database, std::shared_ptr<const loader::Session> session)
    : database_(database), followed_(std::move(session), row_options_for(database)) {}

std::shared_ptr<const Version> Versions::version_for(const Caller& caller) {
  std::vector<sqlite3_stmt*> statements = statements_under_way(database_);
  std::erase_if(runs_,
                [&](const auto& run) { return std::ranges::count(statements, run.first) == 0; });
  if (!std::ranges::all_of(statements, has_row)) {
    std::erase_if(statements, has_row);
  } else if (statements.size() > 1) {
    narrow_down(statements, caller);
  }
  std::shared_ptr<const Version> version;
  for (sqlite3_stmt* statement : statements) {
    if (!version) version = version_of(statement, caller);
  }
  if (!version) version = std::make_shared<const Version>(Version{latest()});
  for (sqlite3_stmt* statement : statements) note(statement, version, caller);
  return version;
}

std::shared_ptr<const Version> Versions::version_of(sqlite3_stmt* statement,
                                                    const Caller& caller) const {
  const auto found = runs_.find(statement);
  if (found == runs_.end()) return nullptr;
  const KnownRun& run = found->second;
  if (run.had_row && !has_row(statement)) return nullptr;  // It has been started again.
  if (auto version = run.version.lock()) return version;
  if (!run.kept || !run.kept->progress.leads_to(Progress(statement), caller.site)) return nullptr;
  return std::make_shared<const Version>(Version{run.kept->catalog});
}

// Any of them may be the one that calls, which matters only if they have different versions.
void Versions::narrow_down(std::vector<sqlite3_stmt*>& statements, const Caller& caller) {
  const auto newest = latest();
  const auto catalog_of = [&](sqlite3_stmt* statement) {
    const auto version = version_of(statement, caller);
    return version ? version->catalog : newest;
  };
  if (std::ranges::count(statements, newest, catalog_of) == std::ssize(statements)) return;
  std::erase_if(statements,
                [&](sqlite3_stmt* each) { return !may_call(each, caller.name, caller.kind); });
  const auto function_of = [&](sqlite3_stmt* statement) -> const loader::Function& {
    return catalog_of(statement)->function(caller.name, caller.kind).function();
  };
  for (sqlite3_stmt* statement : statements) {
    if (function_of(statement).is_same_as(function_of(statements[0]))) continue;
    throw loader::Error(caller.name +
                        " has changed while another statement that may call it is under way, and "
                        "SQLite does not say which one calls; finish or reset that one first");
  }
}

void Versions::note(sqlite3_stmt* statement, const std::shared_ptr<const Version>& version,
                    const Caller& caller) {
  const auto own = version_of(statement, caller);
  KnownRun& run = runs_[statement];
  if (!own) run = {version, has_row(statement)};
  if (run.version.expired()) run.version = version;
  const bool can_fire_triggers = sqlite3_stmt_readonly(statement) == 0;
  const bool may_be_in_trigger =
      can_fire_triggers && sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_RUN, 0) > 1;
  if (!run.kept && (own || !(caller.is_passing || may_be_in_trigger))) return;
  // Without triggers only a new run raises this statistic, so clearing it marks the run for
  // certain.
  if (!can_fire_triggers) sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_RUN, 1);
  Progress now(statement);
  if (!run.kept) run.kept = {version->catalog, now};
  Progress& last = run.kept->progress;
  if (last.steps == now.steps && last.starts == now.starts) now.sites = std::move(last.sites);
  if (std::ranges::count(now.sites, caller.site) == 0) now.sites.push_back(caller.site);
  last = std::move(now);
}

}  // namespace udfkit::sqlite
