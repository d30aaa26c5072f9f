#include "vectors/dictionary_results.hpp"

#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <utility>

namespace udfkit::duck {

namespace {

// Of a flat vector.
idx_t bytes_in(duckdb::Vector& vector, idx_t count) {
  using enum duckdb::PhysicalType;
  const duckdb::PhysicalType type = vector.GetType().InternalType();
  idx_t bytes = count * duckdb::GetTypeIdSize(type);
  if (type == LIST) {
    bytes +=
        bytes_in(duckdb::ListVector::GetEntry(vector), duckdb::ListVector::GetListSize(vector));
  } else if (type == STRUCT) {
    for (const auto& field : duckdb::StructVector::GetEntries(vector))
      bytes += bytes_in(*field, count);
  } else if (type == VARCHAR) {
    for (idx_t row = 0; row < count; ++row) {
      if (!duckdb::FlatVector::IsNull(vector, row))
        bytes += duckdb::FlatVector::GetData<duckdb::string_t>(vector)[row].GetSize();
    }
  }
  return bytes;
}

// `values` is taken by value, since DuckDB keeps a dictionary's hashes in the vector it is given.
void select_rows(duckdb::Vector values, idx_t value_count, const duckdb::SelectionVector& places,
                 idx_t count, duckdb::Vector& result) {
  if (result.GetType().IsNested()) {
    // Some of DuckDB's functions read all elements under a list, whichever rows they belong to.
    duckdb::VectorOperations::Copy(values, result, places, count, 0, 0);
  } else if (value_count <= count / 2) {
    result.Dictionary(values, value_count, places, count);
  } else {
    // Given their number, DuckDB would hash all the values for each batch.
    result.Slice(values, places, count);
  }
}

}  // namespace

bool DictionaryResults::answer(duckdb::Vector& column, idx_t count, duckdb::Vector& result,
                               const Evaluate& evaluate) {
  using duckdb::DictionaryVector;
  constexpr idx_t most_kept = 20'000;
  constexpr duckdb::sel_t unseen = UINT32_MAX;
  constexpr idx_t most_kept_bytes = 16 << 20;
  if (kept_bytes_ > most_kept_bytes ||
      column.GetVectorType() != duckdb::VectorType::DICTIONARY_VECTOR ||
      column.GetType().InternalType() == duckdb::PhysicalType::STRUCT)
    return false;
  const duckdb::optional_idx size = DictionaryVector::DictionarySize(column);
  const std::string& id = DictionaryVector::DictionaryId(column);
  // Without an id, nothing carries over to the next batch.
  if (!size.IsValid() || size.GetIndex() > (id.empty() ? count / 2 : most_kept)) return false;
  // The id is put back only on success, so that a failure leaves no place without its value.
  if (std::exchange(dictionary_id_, "") != id || id.empty()) {
    places_.assign(size.GetIndex(), unseen);
    values_.emplace(result.GetType(), size.GetIndex());
    value_count_ = kept_bytes_ = 0;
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
    kept_bytes_ += bytes_in(added, new_count);
    // A copy, since they may point into the batch.
    duckdb::VectorOperations::Copy(added, *values_, new_count, 0, value_count_);
  }
  value_count_ += new_count;
  select_rows(duckdb::Vector(*values_), value_count_, row_places, count, result);
  if (kept_bytes_ > most_kept_bytes) values_.reset();
  dictionary_id_ = id;
  return true;
}

bool answer_each_run_once(duckdb::DataChunk& arguments, duckdb::Vector& result,
                          const DictionaryResults::Evaluate& evaluate) {
  std::vector<const duckdb::SelectionVector*> selections;
  for (duckdb::Vector& column : arguments.data) {
    if (column.GetVectorType() == duckdb::VectorType::CONSTANT_VECTOR) continue;
    if (column.GetVectorType() != duckdb::VectorType::DICTIONARY_VECTOR) return false;
    selections.push_back(&duckdb::DictionaryVector::SelVector(column));
  }
  const idx_t count = arguments.size();
  duckdb::SelectionVector first_rows(count);
  duckdb::SelectionVector runs(count);
  idx_t run_count = 0;
  for (idx_t row = 0; row < count; ++row) {
    const auto moves_on = [&](const duckdb::SelectionVector* selection) {
      return selection->get_index(row) != selection->get_index(row - 1);
    };
    if (row == 0 || std::ranges::any_of(selections, moves_on))
      first_rows.set_index(run_count++, row);
    runs.set_index(row, run_count - 1);
  }
  if (selections.empty() || run_count > count / 2) return false;
  duckdb::Vector values(result.GetType(), run_count);
  evaluate(first_rows, run_count, values);
  duckdb::VectorOperations::Copy(values, result, runs, count, 0, 0);
  return true;
}

}  // namespace udfkit::duck
