// One version of a function. SQLite types values rather than columns and does not say which are
// constants, so this works out both, and keeps a bind for each kind of row.
#pragma once

#include <list>

#include "cells.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/function.hpp"

namespace udfkit::sqlite {

using Types = std::vector<loader::Type>;

struct Call {
  // Whether the row has the constants that were bound.
  bool has_constant(std::size_t argument, const Cell& cell) const;
  bool fits(const Types& row_types, const Row& row) const;
  bool is_constant(std::size_t argument) const { return !constants[argument].empty(); }

  Types types;
  std::vector<std::string> constants;  // Packed, or empty for a column.
  std::shared_ptr<const loader::BoundFunction> function;
};

class Target {
 public:
  Target(loader::Function function, std::function<bool()> is_cancelled)
      : function_(std::move(function)), is_cancelled_(std::move(is_cancelled)) {}

  const std::string& name() const { return function_.name; }
  const loader::ClassInfo& info() const { return *function_.info; }
  // Whether a NULL keeps this row from the function, whatever the types are.
  bool skips(const Row& row) const;

  loader::Type type_for(const Row& row, std::size_t argument) const;
  Types types_for(const Row& row) const;

  std::shared_ptr<const Call> bind(const Types& types, const Row& row);

  // Puts the name and the argument before a failure of `work`.
  template <class Work>
  decltype(auto) blaming(std::size_t argument, Work work) const {
    try {
      return work();
    } catch (const loader::Error& error) {
      throw loader::Error(
          name() + ": argument " + std::to_string(argument + 1) + " " + error.what(),
          error.status());
    }
  }

 private:
  const Types& parameters_at(std::size_t argument, std::size_t count) const;
  loader::Type choose_type(const Cell& cell, const Types& parameters) const;
  std::shared_ptr<const Call> bind_anew(const Types& types, const Row& row) const;
  std::shared_ptr<const Call> bind_with(const Types& types, const Row& row,
                                        const std::vector<bool>& is_constant) const;

  const loader::Function function_;
  const std::function<bool()> is_cancelled_;
  mutable std::map<std::pair<std::size_t, std::size_t>, Types> parameters_;
  std::list<std::shared_ptr<const Call>> calls_;  // The latest first.
};

}  // namespace udfkit::sqlite
