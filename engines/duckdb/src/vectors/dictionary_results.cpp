#include "vectors/dictionary_results.hpp"

#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <utility>

namespace udfkit::duck {

bool DictionaryResults::answer(duckdb::Vector& column, idx_t count, duckdb::Vector& result,
                               const Evaluate& evaluate) {
  using duckdb::DictionaryVector;
  constexpr idx_t most_kept = 20'000;
  constexpr duckdb::sel_t unseen = UINT32_MAX;
  // DuckDB's own functions make no dictionaries of structs either.
  if (column.GetVectorType() != duckdb::VectorType::DICTIONARY_VECTOR ||
      column.GetType().IsNested() ||
      result.GetType().InternalType() == duckdb::PhysicalType::STRUCT)
    return false;
  const duckdb::optional_idx size = DictionaryVector::DictionarySize(column);
  const std::string& id = DictionaryVector::DictionaryId(column);
  // Without an id, nothing carries over to the next batch.
  if (!size.IsValid() || size.GetIndex() > (id.empty() ? count / 2 : most_kept)) return false;
  // The id is put back only on success, so that a failure leaves no place without its value.
  if (std::exchange(dictionary_id_, "") != id || id.empty()) {
    places_.assign(size.GetIndex(), unseen);
    values_.emplace(result.GetType(), size.GetIndex());
    value_count_ = 0;
  }

  const duckdb::SelectionVector& entries = DictionaryVector::SelVector(column);
  duckdb::SelectionVector new_rows(count);
  duckdb::SelectionVector row_places(count);
  idx_t new_count = 0;
  for (idx_t row = 0; row < count; ++row) {
    duckdb::sel_t& place = places_[entries.get_index(row)];
    if (place == unseen) {
      place = static_cast<duckdb::sel_t>(value_count_ + new_count);
      new_rows.set_index(new_count++, row);
    }
    row_places.set_index(row, place);
  }
  if (new_count > 0) {
    duckdb::Vector added(result.GetType(), new_count);
    evaluate(new_rows, new_count, added);
    // A copy, since they may point into the batch.
    duckdb::VectorOperations::Copy(added, *values_, new_count, 0, value_count_);
  }
  value_count_ += new_count;
  // DuckDB hashes all of a dictionary whose size it knows, and keeps the hashes in the vector that
  // it is given. So that is a new one each time, and only while the values are few.
  duckdb::Vector values(*values_);
  value_count_ <= count / 2 ? result.Dictionary(values, value_count_, row_places, count)
                            : result.Slice(values, row_places, count);
  dictionary_id_ = id;
  return true;
}

}  // namespace udfkit::duck
