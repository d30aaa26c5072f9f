// One way to call a function, and running it on rows.
#pragma once

#include <optional>

#include "call/environment.hpp"
#include "check/inputs.hpp"
#include "udfkit/loader/function.hpp"

namespace udfkit::check {

struct Parameter {
  loader::Type type;
  std::optional<Json> constant = std::nullopt;

  std::vector<Json> examples = {};  // A strict function may accept no other value.

  bool operator==(const Parameter& other) const {
    return type == other.type && constant == other.constant;
  }
};

// How an engine might bring the rows.
struct Feeding {
  std::size_t batch_size = SIZE_MAX;
  Layout layout = {};
  std::int64_t wanted_rows = 1024;
};

// More rows than a check can compare.
struct TooManyRows {};

// The columns of some rows.
class Columns {
 public:
  Columns(const std::vector<Parameter>& parameters, std::span<const Json> rows, Layout layout = {});
  loader::Batch batch() const { return {inputs_, row_count_}; }

 private:
  std::vector<std::unique_ptr<Array>> arrays_;
  std::vector<loader::Input> inputs_;
  std::int64_t row_count_;
};

struct Subject {
  std::shared_ptr<const loader::BoundFunction> bind(bool prefers_views = false) const;

  // From a new bind: a value a row, the forwarded rows after their input row's index, or the one
  // answer.
  Json run(const Rows& rows, Feeding feeding = {}) const;

  Rows make_rows(std::size_t count, const std::function<Json(const loader::Type&)>& make,
                 Random& random) const;
  // Whether no column is NULL that could be anything else.
  bool is_whole(const Json& row) const;
  // As a call's arguments.
  std::string shown_row(const Json& row) const;

  loader::Function function;
  std::vector<Parameter> parameters;
  std::shared_ptr<loader::SessionWorkers> stress_workers = nullptr;  // See worker/main.cpp.
};

// The same function, in a copy of its environment that `change` has changed.
loader::Function with_environment(loader::Function function,
                                  const std::function<void(loader::Environment&)>& change);

}  // namespace udfkit::check
