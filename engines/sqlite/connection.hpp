// One connection's session, and the names that are registered for it. SQLite's own lock guards it.
#pragma once

#include "cells.hpp"
#include "udfkit/loader/names.hpp"

namespace udfkit::sqlite {

// The numbers of arguments of each function that is registered rather than built in.
std::multimap<std::string, int> registered_counts(sqlite3* database);

class Connection {
 public:
  Connection(sqlite3* database, std::shared_ptr<loader::Session> session)
      : database_(database), session_(std::move(session)) {}

  sqlite3* database() const { return database_; }
  const std::shared_ptr<loader::Session>& session() const { return session_; }

  // Registers the names that are new, and those whose kind or columns have changed.
  void register_names();

 private:
  void register_function(const std::string& name, loader::FunctionKind kind,
                         const std::multimap<std::string, int>& taken);

  sqlite3* const database_;
  const std::shared_ptr<loader::Session> session_;
  loader::NameRegistry names_;
};

// What SQLite holds for a name, which cannot be registered again while a statement runs.
class Registration {
 public:
  Registration(const Connection& connection, const std::string& name, loader::FunctionKind kind);

  static Registration& of(sqlite3_context* context) {
    return *static_cast<Registration*>(sqlite3_user_data(context));
  }

  sqlite3* database() const { return database_; }
  const std::string& name() const { return name_.name(); }
  std::shared_ptr<loader::RowFunction> current();

 private:
  sqlite3* const database_;
  loader::FollowedName name_;
};

// One call of a scalar or an aggregate.
struct Site {
  virtual ~Site() = default;
};

// The calls in one run of a statement. Each name keeps one version until the run ends.
class Run {
 public:
  template <class Kind>
  static Kind& site_of(sqlite3_context* context) {
    // Data under a negative number belongs to the whole statement, as SQLite's JSON cache does.
    if (const auto* run = static_cast<Run*>(sqlite3_get_auxdata(context, data_number))) {
      for (const Entry& entry : run->entries_) {
        if (entry.context == context) return static_cast<Kind&>(*entry.site);
      }
    }
    return static_cast<Kind&>(add_site(
        context, [](std::shared_ptr<loader::RowFunction> function) -> std::unique_ptr<Site> {
          return std::make_unique<Kind>(std::move(function));
        }));
  }

 private:
  using MakeSite = std::unique_ptr<Site> (*)(std::shared_ptr<loader::RowFunction>);

  static constexpr int data_number = -0x756466;

  struct Entry {
    sqlite3_context* context;
    std::unique_ptr<Site> site;
  };

  static Site& add_site(sqlite3_context* context, MakeSite make);

  std::vector<Entry> entries_;
  std::map<const Registration*, std::shared_ptr<loader::RowFunction>> functions_;
};

}  // namespace udfkit::sqlite
