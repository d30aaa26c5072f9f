// One version of a function, for an engine that types each value and does not say which arguments
// are constants. It works out both, and keeps a bind for each kind of row. It and the calls of
// row_calls.hpp that share it are used by one thread at a time.
#pragma once

#include <algorithm>
#include <array>
#include <list>

#include "udfkit/loader/cell.hpp"
#include "udfkit/loader/function.hpp"

namespace udfkit::loader {

struct RowOptions {
  BindOptions bind = {};
  // How the engine's users declare a value's type, such as "with a cast". Errors quote it.
  std::string how_to_declare = "with a cast";
};

// A bind, and the rows that it serves.
struct RowBind {
  bool is_constant(std::size_t argument) const { return !constants[argument].empty(); }
  bool has_constants() const { return !std::ranges::all_of(constants, &std::string::empty); }
  // Whether the argument is a column, or else has this value.
  bool accepts(std::size_t argument, const Cell& cell) const;
  bool fits(std::span<const Type> row_types, Row row) const;

  std::vector<Type> types;
  std::vector<std::string> constants;  // Packed, or empty for a column.
  std::shared_ptr<const BoundFunction> function;
};

class RowFunction {
 public:
  explicit RowFunction(Function function, RowOptions options = {})
      : function_(std::move(function)), options_(std::move(options)) {}

  const Function& function() const { return function_; }
  const std::string& name() const { return function_.name; }
  const ClassInfo& info() const { return *function_.info; }
  bool is_fenced() const { return function_.is_fenced; }
  const RowOptions& options() const { return options_; }

  // Whether a NULL keeps this row from the function, whatever the types are.
  bool skips(Row row) const;
  // These two answers are valid until the next call.
  const Type& type_for(Row row, std::size_t argument);
  std::span<const Type> types_for(Row row);

  // After types_for: whether each row whose cells have the same kind_number has the same types.
  bool are_types_by_kind(Row row);
  // A large integer counts as a kind of its own, after the others.
  static std::size_t kind_number(const Cell& cell) {
    return cell.is_large_integer() ? static_cast<std::size_t>(Cell::Kind::Blob) + 1
                                   : static_cast<std::size_t>(cell.kind);
  }

  // The row gives the values of the arguments that must be constants.
  std::shared_ptr<const RowBind> bind(std::span<const Type> types, Row row);
  // Drops the binds that would keep shared data in use between statements.
  void release_shared_data();

 private:
  // What is known of one argument in the calls that have some number of them.
  struct Position {
    std::vector<Type> parameters;
    // A template's parameter with void for its variables, if each is nested. Text is then JSON.
    Type shape;
    // For each kind of cell and then for a large integer, unless the type depends on the value.
    std::array<std::optional<Type>, 7> known_types;
    std::string declared_spelling;
    Type declared_type;
  };

  std::span<Position> positions_for(std::size_t count);
  void add_positions(std::size_t count);
  void add_templates(Position& position, std::size_t argument, std::size_t count) const;
  const Type& choose_type(const Cell& cell, Position& position);
  std::shared_ptr<const RowBind> find_constants(std::span<const Type> types, Row row) const;
  std::shared_ptr<const RowBind> bind_with(std::span<const Type> types, Row row,
                                           const std::vector<bool>& is_constant) const;

  const Function function_;
  const RowOptions options_;
  std::vector<std::vector<Position>> positions_;  // By the number of arguments.
  Type last_type_;
  std::vector<Type> last_types_;
  std::list<std::shared_ptr<const RowBind>> binds_;  // The latest comes first.
};

}  // namespace udfkit::loader
