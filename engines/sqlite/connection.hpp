// One connection's session, and the names that are registered for it. SQLite's own lock guards it.
#pragma once

#include <set>

#include "versions.hpp"

namespace udfkit::sqlite {

// The numbers of arguments of each function that is registered rather than built in.
std::multimap<std::string, int> registered_counts(sqlite3* database);

class Connection {
 public:
  Connection(sqlite3* database, std::shared_ptr<loader::Session> session)
      : database_(database),
        session_(std::move(session)),
        versions_(std::make_shared<Versions>(database, session_)) {}

  sqlite3* database() const { return database_; }
  const std::shared_ptr<loader::Session>& session() const { return session_; }
  const std::shared_ptr<Versions>& versions() const { return versions_; }

  // Registers the names that are new, and those whose kind or columns have changed.
  void register_names();

 private:
  void register_function(const std::string& name, loader::FunctionKind kind,
                         const std::multimap<std::string, int>& taken);

  sqlite3* const database_;
  const std::shared_ptr<loader::Session> session_;
  const std::shared_ptr<Versions> versions_;
  loader::NameRegistry names_;
  std::set<std::string> table_names_;
};

// What SQLite holds for a name, which cannot be registered again while a statement runs.
class Registration {
 public:
  Registration(const Connection& connection, std::string name, loader::FunctionKind kind)
      : database_(connection.database()),
        versions_(connection.versions()),
        name_(std::move(name)),
        kind_(kind) {}

  static Registration& of(sqlite3_context* context) {
    return *static_cast<Registration*>(sqlite3_user_data(context));
  }

  sqlite3* database() const { return database_; }
  const std::string& name() const { return name_; }

  // For the statement that is running. See Caller for the parameters.
  std::shared_ptr<const Version> version_for(const void* site, bool is_passing = false) const {
    return versions_->version_for({name_, kind_, site, is_passing});
  }
  // Outside any run.
  std::shared_ptr<const Version> latest_version() const {
    return std::make_shared<const Version>(Version{versions_->latest()});
  }
  // The answer keeps the version.
  std::shared_ptr<loader::RowFunction> function_in(
      const std::shared_ptr<const Version>& version) const {
    return {version, &version->catalog->function(name_, kind_)};
  }

 private:
  sqlite3* const database_;
  const std::shared_ptr<Versions> versions_;
  const std::string name_;
  const loader::FunctionKind kind_;
};

// One call of a scalar or an aggregate.
struct Site {
  virtual ~Site() = default;
};

// The calls in one run of a statement, or in one firing of a trigger.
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
  std::shared_ptr<const Version> version_;
};

}  // namespace udfkit::sqlite
