// One connection's session, and the names that are registered for it. SQLite's own lock guards it.
#pragma once

#include "site.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::sqlite {

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(sqlite3* database, std::shared_ptr<loader::Session> session)
      : database_(database), session_(std::move(session)) {}

  sqlite3* database() const { return database_; }
  loader::Session& session() const { return *session_; }

  // Registers the names that are new, and those whose kind or columns have changed.
  void register_names();

 private:
  std::multimap<std::string, int> registered_counts() const;
  void register_function(const std::string& name, loader::FunctionKind kind,
                         const std::multimap<std::string, int>& taken);
  void register_table(const std::string& name);

  sqlite3* const database_;
  const std::shared_ptr<loader::Session> session_;
  std::map<std::string, loader::FunctionKind> function_kinds_;
  std::map<std::string, std::vector<std::string>> table_columns_;
};

// What SQLite holds for a name. It cannot be registered again while a statement runs, so it finds
// the current code by itself.
class Trampoline {
 public:
  Trampoline(std::shared_ptr<Connection> connection, std::string name, loader::FunctionKind kind)
      : connection_(std::move(connection)), name_(std::move(name)), kind_(kind) {}

  Connection& connection() const { return *connection_; }
  const std::string& name() const { return name_; }
  std::shared_ptr<Target> current_target();

 private:
  const std::shared_ptr<Connection> connection_;
  const std::string name_;
  const loader::FunctionKind kind_;
  std::uint64_t revision_ = 0;
  std::shared_ptr<Target> target_;
  std::weak_ptr<Target> lent_;  // The same, for as long as a running statement has it.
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
    return static_cast<Kind&>(
        add_site(context, [](std::shared_ptr<Target> target) -> std::shared_ptr<Site> {
          return std::make_shared<Kind>(std::move(target));
        }));
  }

 private:
  static constexpr int data_number = -0x756466;

  struct Entry {
    sqlite3_context* context;
    std::shared_ptr<Site> site;
  };

  static Site& add_site(sqlite3_context* context,
                        std::shared_ptr<Site> (*make)(std::shared_ptr<Target>));

  std::vector<Entry> entries_;
  std::map<const Trampoline*, std::shared_ptr<Target>> targets_;
};

}  // namespace udfkit::sqlite
