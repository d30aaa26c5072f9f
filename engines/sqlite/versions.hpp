// Gives all calls in one run of a statement one version of the catalog, and each new run the
// latest. SQLite does not tell a callback which statement it serves, so this works that out from
// those that are under way.
#pragma once

#include <map>

#include "cells.hpp"
#include "udfkit/loader/names.hpp"

namespace udfkit::sqlite {

// A run keeps its version for as long as one of its calls or cursors has this.
struct Version {
  std::shared_ptr<loader::RowCatalog> catalog;
};

struct Caller {
  const std::string& name;
  loader::FunctionKind kind;
  const void* site;  // It differs between the calls of one run.
  // It has nowhere to keep a Version, as an aggregate over no rows has not.
  bool is_passing = false;
};

class Versions {
 public:
  Versions(sqlite3* database, std::shared_ptr<const loader::Session> session);

  // For the statement that is running now.
  std::shared_ptr<const Version> version_for(const Caller& caller);
  std::shared_ptr<loader::RowCatalog> latest() { return followed_.latest(); }

 private:
  // How far a statement has come, by which a later call is known to belong to the same run.
  struct Progress {
    explicit Progress(sqlite3_stmt* statement);
    bool leads_to(const Progress& later, const void* site) const;

    std::string text;  // Its start, since a new statement may have the address of an old one.
    unsigned commits = 0;
    int steps;
    int starts;
    std::vector<const void*> sites;  // Those that have called at just this point.
  };

  // SQLite drops what a trigger's calls hold after each firing, so there the run keeps its catalog.
  struct Kept {
    std::shared_ptr<loader::RowCatalog> catalog;
    Progress progress;
  };

  struct KnownRun {
    std::weak_ptr<const Version> version;
    bool had_row = false;
    std::optional<Kept> kept = std::nullopt;
  };

  std::shared_ptr<const Version> version_of(sqlite3_stmt* statement, const Caller& caller) const;
  void narrow_down(std::vector<sqlite3_stmt*>& statements, const Caller& caller);
  void note(sqlite3_stmt* statement, const std::shared_ptr<const Version>& version,
            const Caller& caller);

  sqlite3* const database_;
  loader::FollowedCatalog followed_;
  std::map<sqlite3_stmt*, KnownRun> runs_;
};

}  // namespace udfkit::sqlite
