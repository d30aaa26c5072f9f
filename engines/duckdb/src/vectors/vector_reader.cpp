#include "vectors/vector_reader.hpp"

#include <bit>

#include "udfkit/loader/arrow.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::duck {
namespace {

using duckdb::string_t;
using loader::TypeId;

std::int64_t rows(idx_t count) { return static_cast<std::int64_t>(count); }

bool is_valid(const void* validity, idx_t index) {
  return validity == nullptr || loader::get_bit(validity, rows(index));
}

std::int32_t checked_offset(idx_t offset) {
  if (offset > loader::max_offset)
    throw loader::Error("a batch of rows has 2 GiB or more of data in one column",
                        UDFKIT_TOO_LARGE);
  return static_cast<std::int32_t>(offset);
}

// A loop that vectorises, for the lists of a scan. False if they do not lie end to end.
bool take_adjacent_lists(std::span<const duckdb::list_entry_t> lists, std::int32_t* offsets,
                         idx_t& length) {
  if (lists.empty()) return true;
  idx_t gaps = lists[0].offset;
  for (std::size_t index = 1; index < lists.size(); ++index) {
    gaps |= lists[index].offset ^ (lists[index - 1].offset + lists[index - 1].length);
    offsets[index] = static_cast<std::int32_t>(lists[index].offset);
  }
  if (gaps != 0) return false;
  length = lists.back().offset + lists.back().length;
  offsets[lists.size()] = static_cast<std::int32_t>(length);
  return true;
}

}  // namespace

VectorReader::VectorReader(loader::Type type, bool uses_views)
    : type_(std::move(type)), uses_views_(uses_views && type_.has_bytes()), node_(type_) {
  for (const loader::Type& child : type_.children())
    children_.push_back(std::make_unique<VectorReader>(child, false));
}

loader::Input VectorReader::read(duckdb::Vector& vector, idx_t count) {
  const bool is_constant = vector.GetVectorType() == duckdb::VectorType::CONSTANT_VECTOR;
  if (is_constant) count = 1;
  if (type_.is_nested()) {
    flattened_.emplace(vector);
    flattened_->Flatten(count);
    return {&take_flat(*flattened_, nullptr, count)};
  }
  vector.ToUnifiedFormat(count, format_);
  return {&take({&vector, format_.data, &format_.validity,
                 is_constant ? nullptr : format_.sel->data(), count}),
          uses_views_ ? &loader::view_schema : nullptr};
}

loader::ColumnView VectorReader::view() const {
  using Strings = loader::ColumnView::Strings;
  return {node_.array(), type_, uses_views_ ? Strings::Views : Strings::Offsets};
}

const ArrowArray& VectorReader::take_flat(duckdb::Vector& vector, const duckdb::sel_t* selection,
                                          idx_t count) {
  return take({&vector, vector.GetData(), &duckdb::FlatVector::Validity(vector), selection, count});
}

const ArrowArray& VectorReader::take(const Source& source) {
  const void* validity = take_validity(source);
  switch (type_.id()) {
    case TypeId::Null: return node_.set(rows(source.count), nullptr);
    case TypeId::Boolean: return node_.set(rows(source.count), validity, take_booleans(source));
    case TypeId::String:
    case TypeId::Binary:
      return uses_views_ ? take_views(source, validity) : take_strings(source, validity);
    case TypeId::Array:
    case TypeId::Map: return take_lists(source, validity);
    case TypeId::Struct:
      take_fields(*source.vector, source.selection, source.count);
      return node_.set(rows(source.count), validity);
    default: return node_.set(rows(source.count), validity, take_fixed(source));
  }
}

const void* VectorReader::take_validity(const Source& source) {
  if (source.validity->AllValid() || source.selection == nullptr) return source.validity->GetData();
  void* bits = validity_.grow<std::uint64_t>(loader::words_for_bits(rows(source.count)));
  for (idx_t index = 0; index < source.count; ++index)
    loader::set_bit(bits, rows(index), source.validity->RowIsValidUnsafe(source.row(index)));
  return bits;
}

const void* VectorReader::take_booleans(const Source& source) {
  void* bits = values_.grow<std::uint64_t>(loader::words_for_bits(rows(source.count)));
  for (idx_t index = 0; index < source.count; ++index)
    loader::set_bit(bits, rows(index), source.data[source.row(index)] != 0);
  return bits;
}

const void* VectorReader::take_fixed(const Source& source) {
  const bool is_decimal = type_.id() == TypeId::Decimal;
  switch (duckdb::GetTypeIdSize(source.vector->GetType().InternalType())) {
    case 1: return take_values<std::int8_t>(source);
    case 2:
      return is_decimal ? take_values<std::int16_t, loader::Int128>(source)
                        : take_values<std::int16_t>(source);
    case 4:
      return is_decimal ? take_values<std::int32_t, loader::Int128>(source)
                        : take_values<std::int32_t>(source);
    case 8:
      return is_decimal ? take_values<std::int64_t, loader::Int128>(source)
                        : take_values<std::int64_t>(source);
    default: return take_values<duckdb::hugeint_t>(source);
  }
}

template <class From, class To>
const void* VectorReader::take_values(const Source& source) {
  if (std::is_same_v<From, To> && source.selection == nullptr && source.count > 0)
    return source.data;
  char* taken = values_.grow<char>(rows(source.count * sizeof(To)));
  const Source rows_to_take = source;  // A copy that no store below can change.
  for (idx_t index = 0; index < rows_to_take.count; ++index) {
    const To value = duckdb::Load<From>(rows_to_take.data + rows_to_take.row(index) * sizeof(From));
    std::memcpy(taken + index * sizeof value, &value, sizeof value);
  }
  return taken;
}

// DuckDB's string is Arrow's view with a pointer in place of the buffer and the offset. So each
// row gets a buffer of its own, which is empty unless the string is long.
const ArrowArray& VectorReader::take_views(const Source& source, const void* validity) {
  static_assert(sizeof(string_t) == sizeof(UdfkitView) &&
                string_t::INLINE_LENGTH == UDFKIT_VIEW_INLINE_LENGTH &&
                std::endian::native == std::endian::little);
  const auto* strings = reinterpret_cast<const string_t*>(source.data);
  auto* views = values_.grow<UdfkitView>(rows(source.count));
  auto* sizes = bytes_.grow<std::int64_t>(rows(source.count));
  view_buffers_.resize(source.count + 3);
  const void** buffers = view_buffers_.data() + 2;
  const Source rows_to_take = source;
  std::uint64_t all_sizes = 0;
  // With masks, since neither a NULL nor a short string can be guessed.
  for (idx_t index = 0; index < rows_to_take.count; ++index) {
    std::uint64_t words[2];
    std::memcpy(words, &strings[rows_to_take.row(index)], sizeof words);
    const std::uint64_t if_valid = -std::uint64_t{is_valid(validity, index)};
    const std::uint64_t size = words[0] & if_valid & UINT32_MAX;
    const std::uint64_t if_long = -std::uint64_t{size > string_t::INLINE_LENGTH};
    const std::uint64_t head = words[0] & if_valid;
    const std::uint64_t tail = (index & if_long) | (words[1] & if_valid & ~if_long);
    std::memcpy(&views[index], &head, sizeof head);
    std::memcpy(reinterpret_cast<char*>(&views[index]) + sizeof head, &tail, sizeof tail);
    sizes[index] = static_cast<std::int64_t>(size & if_long);
    buffers[index] = std::bit_cast<const void*>(words[1] & if_long);
    all_sizes |= size;
  }
  checked_offset(all_sizes);
  view_buffers_[1] = views;
  view_buffers_.back() = sizes;
  return node_.set_buffers(rows(source.count), validity, view_buffers_);
}

const ArrowArray& VectorReader::take_strings(const Source& source, const void* validity) {
  const auto* strings = reinterpret_cast<const string_t*>(source.data);
  auto* offsets = values_.grow<std::int32_t>(rows(source.count) + 1);
  const Source rows_to_take = source;
  idx_t length = 0;
  for (idx_t index = 0; index < rows_to_take.count; ++index) {
    length += strings[rows_to_take.row(index)].GetSize() & -idx_t{is_valid(validity, index)};
    offsets[index + 1] = static_cast<std::int32_t>(length);
  }
  char* bytes = bytes_.grow<char>(checked_offset(length) + rows(string_t::INLINE_LENGTH));
  for (idx_t index = 0; index < rows_to_take.count; ++index) {
    const string_t& text = strings[rows_to_take.row(index)];
    const auto size = static_cast<std::size_t>(offsets[index + 1] - offsets[index]);
    if (size <= string_t::INLINE_LENGTH) {
      // What is too much is overwritten by the next one.
      std::memcpy(bytes + offsets[index], text.GetPrefix(), string_t::INLINE_LENGTH);
    } else {
      sql_text::copy_text(bytes + offsets[index], {text.GetData(), size});
    }
  }
  return node_.set(rows(source.count), validity, offsets, bytes);
}

// DuckDB's lists may lie anywhere in their child, and Arrow's lie end to end.
const ArrowArray& VectorReader::take_lists(const Source& source, const void* validity) {
  const auto* lists = reinterpret_cast<const duckdb::list_entry_t*>(source.data);
  auto* offsets = values_.grow<std::int32_t>(rows(source.count) + 1);
  idx_t length = 0;
  const bool is_plain = validity == nullptr && source.selection == nullptr &&
                        take_adjacent_lists({lists, source.count}, offsets, length);
  bool is_end_to_end = true;
  const Source rows_to_take = source;
  for (idx_t index = 0; !is_plain && index < rows_to_take.count; ++index) {
    const duckdb::list_entry_t& list = lists[rows_to_take.row(index)];
    const idx_t size = list.length & -idx_t{is_valid(validity, index)};  // With no branch to guess.
    is_end_to_end &= (size == 0) | (list.offset == length);
    length += size;
    offsets[index + 1] = static_cast<std::int32_t>(length);
  }
  checked_offset(length);
  child_rows_.clear();
  for (idx_t index = 0; index < source.count && !is_end_to_end; ++index) {
    for (std::int32_t part = 0; part < offsets[index + 1] - offsets[index]; ++part) {
      child_rows_.push_back(static_cast<duckdb::sel_t>(lists[source.row(index)].offset) +
                            static_cast<duckdb::sel_t>(part));
    }
  }
  duckdb::Vector& child = duckdb::ListVector::GetEntry(*source.vector);
  child.Flatten(duckdb::ListVector::GetListSize(*source.vector));
  const duckdb::sel_t* selection = is_end_to_end ? nullptr : child_rows_.data();
  if (type_.id() == TypeId::Map) {
    take_fields(child, selection, length);
  } else {
    node_.set_child(0, children_[0]->take_flat(child, selection, length));
  }
  return node_.set(rows(source.count), validity, offsets);
}

void VectorReader::take_fields(duckdb::Vector& vector, const duckdb::sel_t* selection,
                               idx_t count) {
  auto& fields = duckdb::StructVector::GetEntries(vector);
  for (std::size_t index = 0; index < children_.size(); ++index)
    node_.set_child(index, children_[index]->take_flat(*fields[index], selection, count));
}

}  // namespace udfkit::duck
