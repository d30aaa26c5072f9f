// A function's results for the values of a dictionary, each worked out when a row first has it.
// DuckDB saves such calls only for functions that cannot fail, since it tries every value.
#pragma once

#include <duckdb/common/types/data_chunk.hpp>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace udfkit::duck {

using duckdb::idx_t;

// Used by one thread at a time.
class DictionaryResults {
 public:
  // Writes the results for these rows of the batch.
  using Evaluate = std::function<void(const duckdb::SelectionVector& rows, idx_t count,
                                      duckdb::Vector& results)>;

  // False, with nothing done, unless the column is a dictionary that is worth it.
  bool answer(duckdb::Vector& column, idx_t count, duckdb::Vector& result,
              const Evaluate& evaluate);

 private:
  std::string dictionary_id_;
  std::vector<duckdb::sel_t> places_;  // In values_, by the dictionary's index.
  std::optional<duckdb::Vector> values_;
  idx_t value_count_ = 0;
  idx_t kept_bytes_ = 0;  // Once they are too many, no more results are kept.
};

// After a table function or a join, rows repeat the same values, and each would copy a whole array.
// False, with nothing done, unless most rows repeat the one before.
bool answer_each_run_once(duckdb::DataChunk& arguments, duckdb::Vector& result,
                          const DictionaryResults::Evaluate& evaluate);

}  // namespace udfkit::duck
