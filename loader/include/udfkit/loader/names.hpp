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

// What an engine of rows holds for a name that it cannot register anew. It finds the current code.
class FollowedName {
 public:
  FollowedName(std::shared_ptr<const Session> session, std::string name, FunctionKind kind,
               RowOptions options)
      : session_(std::move(session)),
        name_(std::move(name)),
        kind_(kind),
        options_(std::move(options)) {}

  const std::string& name() const { return name_; }

  // If the catalog has changed while an earlier answer is still held, `is_same_statement` is asked
  // whether the caller belongs to the statement that holds it, and so must get that version too.
  std::shared_ptr<RowFunction> current(const std::function<bool()>& is_same_statement);

 private:
  const std::shared_ptr<const Session> session_;
  const std::string name_;
  const FunctionKind kind_;
  const RowOptions options_;
  std::uint64_t revision_ = 0;
  std::shared_ptr<RowFunction> function_;
  std::weak_ptr<RowFunction> in_use_;  // The same, for as long as a caller holds it.
};

// The signatures of a typed function. A generic one is bound on trial with each combination of the
// types, for up to that many arguments, and has the signatures that it accepts.
std::vector<Signature> declarations_of(const Function& function, std::span<const Type> trial_types,
                                       std::size_t most_arguments);

}  // namespace udfkit::loader
