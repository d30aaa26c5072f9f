// For an engine that must register names and types before a query uses them. Each class is used by
// one thread at a time.
#pragma once

#include "udfkit/loader/host.hpp"
#include "udfkit/loader/row_function.hpp"

namespace udfkit::loader {

struct CallableName {
  std::string name;
  FunctionKind kind = FunctionKind::Scalar;
  std::vector<std::string> columns = {};  // See fixed_column_names.

  bool operator==(const CallableName&) const = default;
};

// As callable_names, with the columns of table functions.
std::vector<CallableName> callable_functions(const Session& session);

// The columns of a table function. Empty for another kind, or if the arguments decide them.
std::vector<std::string> fixed_column_names(const ClassInfo& info);

// Keeps the names that an engine has registered in step with a session.
class NameRegistry {
 public:
  // Returns whether the engine did it. If not, it is asked again when the catalog next changes.
  using Change = std::function<bool(const CallableName&)>;

  // Cheap if nothing has changed. A name whose kind or columns have changed is removed, and then
  // added. If `add` throws an Error, the other names are still added, and that one is given up.
  void follow(const Session& session, const Change& add, const Change& remove);

 private:
  // An engine may keep its table functions apart from the others, and so hold both of one name.
  using Key = std::pair<std::string, bool>;

  std::optional<std::uint64_t> revision_;
  std::map<Key, CallableName> registered_;
  std::map<Key, CallableName> given_up_;
};

// A session's functions as they were at one moment, with the binds that have been made for them.
class RowCatalog {
 public:
  RowCatalog(std::shared_ptr<const Session> snapshot, RowOptions options)
      : snapshot_(std::move(snapshot)), options_(std::move(options)) {}

  // It lives as long as this catalog. An Error unless there is one of that kind.
  RowFunction& function(const std::string& name, FunctionKind kind);
  void release_shared_data();

 private:
  const std::shared_ptr<const Session> snapshot_;
  const RowOptions options_;
  std::map<std::pair<std::string, FunctionKind>, RowFunction> functions_;
};

// For an engine of rows, which looks its names up as a statement runs. Each run takes the latest
// catalog at its first call, and keeps that to its end.
class FollowedCatalog {
 public:
  FollowedCatalog(std::shared_ptr<const Session> session, RowOptions options)
      : session_(std::move(session)), options_(std::move(options)) {}

  // Cheap if nothing has changed. While nobody has the answer, its functions use no shared data.
  std::shared_ptr<RowCatalog> latest();

 private:
  const std::shared_ptr<const Session> session_;
  const RowOptions options_;
  std::uint64_t revision_ = 0;
  std::shared_ptr<RowCatalog> catalog_;
  std::weak_ptr<RowCatalog> in_use_;  // The same, for as long as a caller has it.
};

// The signatures of a typed function. A generic one is bound on trial with each combination of the
// types, for up to that many arguments, and has the signatures that it accepts. A template is tried
// with each type for its variables.
std::vector<Signature> declarations_of(const Function& function, std::span<const Type> trial_types,
                                       std::size_t most_arguments);

}  // namespace udfkit::loader
