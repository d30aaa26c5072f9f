// Columns that come back from a worker.
#pragma once

#include <functional>

#include "call/result.hpp"
#include "fence/wire.hpp"
#include "udfkit/loader/builder.hpp"

namespace udfkit::loader {

// Copies a column of from 1 to `asked_rows` rows out of a reply, and checks the copy.
ColumnView read_rows(WireReader& reply, Result& result, const Type& type, std::int64_t asked_rows,
                     const SliceSources& sources = {});

// An Error's row counts from `first_row` of the engine's batch.
[[noreturn]] void rethrow_from_row(const Error& error, std::int64_t first_row);

struct ResultPart {
  ColumnView column;
  std::size_t reply_size = 0;
};

// Joins the results of paced requests, so that the engine gets a batch of a usual size whole.
class JoinedResult {
 public:
  explicit JoinedResult(const Type& type) : parts_(type) {}

  // `ask` gives some of the rows from its argument on. Valid until the next call of either.
  ColumnView gather(std::int64_t row_count, const std::function<ResultPart(std::int64_t)>& ask);
  // Whether the last answer lies here, and not where `ask` left it.
  bool has_last() const { return parts_.size() > 0; }

 private:
  ColumnBuilder parts_;
};

}  // namespace udfkit::loader
