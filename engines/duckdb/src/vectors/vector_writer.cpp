#include "vectors/vector_writer.hpp"

#include "udfkit/loader/error.hpp"

namespace udfkit::duck {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;
using duckdb::ListVector;
using duckdb::string_t;
using duckdb::StringVector;
using duckdb::Vector;
using loader::ColumnView;
using loader::TypeId;

idx_t to_index(std::int64_t row) { return static_cast<idx_t>(row); }

void write_validity(const ColumnView& column, Vector& vector, idx_t offset) {
  duckdb::ValidityMask& mask = FlatVector::Validity(vector);
  if (!column.has_nulls() && mask.AllValid()) return;
  mask.EnsureWritable();
  std::int64_t row = 0;
  if (const void* bits = column.array().buffers[0]; offset == 0 && bits != nullptr) {
    row = column.size() / 64 * 64;
    std::memcpy(mask.GetData(), bits, to_index(row) / 8);
  }
  for (; row < column.size(); ++row) mask.Set(offset + to_index(row), !column.is_null(row));
}

template <class T>
void write_narrowed(const ColumnView& column, Vector& vector, idx_t offset) {
  T* values = FlatVector::GetData<T>(vector) + offset;
  const auto* halves = column.values<std::int64_t>();
  for (std::int64_t row = 0, count = column.size(); row < count; ++row)
    values[row] = static_cast<T>(halves[2 * row]);
}

void write_booleans(const ColumnView& column, bool* values) {
  const char* bits = column.values<char>();
  for (std::int64_t row = 0, count = column.size(); row < count; ++row)
    values[row] = loader::get_bit(bits, row);
}

void write_fixed(const ColumnView& column, Vector& vector, idx_t offset) {
  const idx_t width = duckdb::GetTypeIdSize(vector.GetType().InternalType());
  if (width == column.type().width()) {
    std::memcpy(vector.GetData() + offset * width, column.values<char>(),
                to_index(column.size()) * width);
  } else if (width == 2) {
    write_narrowed<std::int16_t>(column, vector, offset);
  } else if (width == 4) {
    write_narrowed<std::int32_t>(column, vector, offset);
  } else {
    write_narrowed<std::int64_t>(column, vector, offset);
  }
}

template <class T>
std::uint64_t load(const char* bytes) {
  return duckdb::Load<T>(reinterpret_cast<duckdb::const_data_ptr_t>(bytes));
}

// What the constructor of string_t does, without a branch on whether the text fits inside. `prefix`
// and `rest` are its first four bytes and the next eight, with zeros past its end.
[[gnu::always_inline]] inline void set_words(string_t& string, std::string_view text,
                                             std::uint64_t prefix, std::uint64_t rest) {
  const std::uint64_t if_long = -std::uint64_t{text.size() > string_t::INLINE_LENGTH};
  auto* words = reinterpret_cast<duckdb::data_ptr_t>(&string);
  duckdb::Store(text.size() | prefix << 32, words);
  duckdb::Store((reinterpret_cast<std::uintptr_t>(text.data()) & if_long) | (rest & ~if_long),
                words + 8);
}

// It reads no byte past the text, so its loads overlap.
[[gnu::always_inline]] inline void set_string(string_t& string, std::string_view text) {
  const char* const bytes = text.data();
  if (text.size() < 4) {
    const auto byte_at = [&](std::size_t at) { return load<std::uint8_t>(bytes + at) << 8 * at; };
    const std::uint64_t prefix =
        text.empty() ? 0 : byte_at(0) | byte_at(text.size() / 2) | byte_at(text.size() - 1);
    return set_words(string, text, prefix, 0);
  }
  const std::size_t last = std::min<std::size_t>(text.size(), string_t::INLINE_LENGTH) - 4;
  const std::size_t middle = std::min<std::size_t>(last, 4);
  // The last piece may hold nothing new, and one shift cannot go by 64 bits.
  const std::size_t half_shift = 4 * (8 - last);
  set_words(string, text, load<std::uint32_t>(bytes),
            load<std::uint32_t>(bytes + middle) >> 8 * (4 - middle) |
                load<std::uint32_t>(bytes + last) >> half_shift >> half_shift << 32);
}

// The same, but quicker, for text after which twelve bytes can be read.
[[gnu::always_inline]] inline void set_padded_string(string_t& string, std::string_view text) {
  constexpr std::size_t inside = string_t::INLINE_LENGTH;
  // From the place `inside - n` on, it keeps n bytes.
  static constexpr char masks[2 * inside + 1] = "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
  const char* const mask = masks + inside - std::min(text.size(), inside);
  set_words(string, text, load<std::uint32_t>(text.data()) & load<std::uint32_t>(mask),
            load<std::uint64_t>(text.data() + 4) & load<std::uint64_t>(mask + 4));
}

// All of the column's own bytes go into one block: one allocation a string is 1.7 times slower.
void write_strings(const ColumnView& column, Vector& vector, idx_t offset,
                   std::span<Vector> arguments) {
  const std::string_view own = column.own_bytes();
  char* const kept =
      StringVector::EmptyString(vector, own.size() + string_t::INLINE_LENGTH + 1).GetPointer();
  std::copy(own.begin(), own.end(), kept);
  string_t* strings = FlatVector::GetData<string_t>(vector) + offset;
  const std::int64_t count = column.size();
  if (column.strings() != ColumnView::Strings::Pointers) {
    const auto* offsets = column.values<std::int32_t>();
    for (std::int64_t row = 0; row < count; ++row)
      set_padded_string(strings[row], {kept + offsets[row], kept + offsets[row + 1]});
    return;
  }
  const auto* texts = column.values<std::string_view>();
  for (std::int64_t row = 0; row < count; ++row) {
    const auto position = reinterpret_cast<std::uintptr_t>(texts[row].data()) -
                          reinterpret_cast<std::uintptr_t>(own.data());
    if (position < own.size()) {
      set_padded_string(strings[row], {kept + position, texts[row].size()});
    } else {
      set_string(strings[row], texts[row]);
    }
  }
  for (Vector& argument : arguments) {
    if (argument.GetType().InternalType() == duckdb::PhysicalType::VARCHAR)
      StringVector::AddHeapReference(vector, argument);
  }
}

bool has_duplicate(std::span<std::string_view> keys) {
  constexpr std::size_t most_without_sorting = 12;
  if (keys.size() > most_without_sorting) {
    std::ranges::sort(keys);
    return std::ranges::adjacent_find(keys) != keys.end();
  }
  for (auto key = keys.begin(); key != keys.end(); ++key) {
    const auto is_same = [&](std::string_view other) {
      return sql_text::is_same_text(other, *key);
    };
    if (std::any_of(keys.begin(), key, is_same)) return true;
  }
  return false;
}

void write_fields(const ColumnView& column, Vector& vector, idx_t offset) {
  auto& fields = duckdb::StructVector::GetEntries(vector);
  for (std::size_t index = 0; index < fields.size(); ++index)
    write_vector(column.child(index), *fields[index], offset);
}

// False unless that is sure. DuckDB's own check, which knows all types, is a hundred times slower.
bool have_different_keys(const ColumnView& maps) {
  const ColumnView keys = maps.child(0);
  const loader::Type& type = keys.type();
  if (!type.has_bytes() &&
      (type.width() == 0 || type.id() == TypeId::Float || type.id() == TypeId::Double))
    return false;
  const std::size_t width = type.width();
  std::vector<std::string_view> seen;
  for (std::int64_t row = 0; row < maps.size(); ++row) {
    seen.clear();
    for (std::int64_t entry = maps.offset(row); entry < maps.offset(row + 1); ++entry) {
      seen.push_back(width == 0
                         ? keys.bytes(entry)
                         : std::string_view(keys.values<char>() + to_index(entry) * width, width));
    }
    if (has_duplicate(seen)) return false;
  }
  return true;
}

void write_lists(const ColumnView& column, Vector& vector, idx_t offset) {
  const idx_t start = ListVector::GetListSize(vector);
  const idx_t end = start + to_index(column.offset(column.size()));
  auto* lists = FlatVector::GetData<duckdb::list_entry_t>(vector) + offset;
  const auto* offsets = column.values<std::uint32_t>();
  for (std::int64_t row = 0, count = column.size(); row < count; ++row)
    lists[row] = {start + offsets[row], offsets[row + 1] - offsets[row]};
  ListVector::Reserve(vector, end);
  ListVector::SetListSize(vector, end);
  if (column.type().id() == TypeId::Array)
    return write_vector(column.child(0), ListVector::GetEntry(vector), start);

  write_fields(column, ListVector::GetEntry(vector), start);
  if (have_different_keys(column)) return;
  const duckdb::SelectionVector written(offset, to_index(column.size()));
  const idx_t count = to_index(column.size());
  Vector maps(vector, written, count);
  if (duckdb::MapVector::CheckMapValidity(maps, count) != duckdb::MapInvalidReason::VALID)
    throw loader::Error("returned a map that has one key twice");
}

}  // namespace

void write_vector(const ColumnView& column, Vector& vector, idx_t offset,
                  std::span<Vector> arguments) {
  if (column.size() == 0) return;
  write_validity(column, vector, offset);
  switch (column.type().id()) {
    case TypeId::Null: return;
    case TypeId::Boolean: return write_booleans(column, FlatVector::GetData<bool>(vector) + offset);
    case TypeId::String:
    case TypeId::Binary: return write_strings(column, vector, offset, arguments);
    case TypeId::Array:
    case TypeId::Map: return write_lists(column, vector, offset);
    case TypeId::Struct: return write_fields(column, vector, offset);
    default: return write_fixed(column, vector, offset);
  }
}

}  // namespace udfkit::duck
