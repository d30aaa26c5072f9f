#include "shell/sql/typed/casts.hpp"

#include <bit>
#include <cmath>
#include <duckdb/common/exception/conversion_exception.hpp>
#include <duckdb/common/operator/cast_operators.hpp>
#include <duckdb/common/types/hugeint.hpp>
#include <duckdb/common/vector_operations/unary_executor.hpp>

#include "udfkit/loader/format.hpp"
#include "udfkit/loader/text.hpp"
#include "vectors/types.hpp"
#include "vectors/vector_reader.hpp"

namespace udfkit::shell {
namespace {

// DuckDB's own cast, which checks the range.
struct Rounding final : duckdb::BoundCastData {
  explicit Rounding(duckdb::cast_function_t own) : cast(own) {}

  duckdb::unique_ptr<BoundCastData> Copy() const override {
    return duckdb::make_uniq<Rounding>(cast);
  }

  duckdb::cast_function_t cast;
};

template <class Number>
void drop_fractions(duckdb::Vector& source, duckdb::Vector& whole, duckdb::idx_t count) {
  if constexpr (std::is_floating_point_v<Number>) {
    duckdb::UnaryExecutor::Execute<Number, Number>(source, whole, count,
                                                   [](Number value) { return std::trunc(value); });
  } else if constexpr (std::is_same_v<Number, duckdb::hugeint_t>) {
    // DuckDB's own remainder of these goes bit by bit.
    __extension__ using Wide = __int128;
    const auto one = std::bit_cast<Wide>(
        duckdb::Hugeint::POWERS_OF_TEN[duckdb::DecimalType::GetScale(source.GetType())]);
    duckdb::UnaryExecutor::Execute<Number, Number>(source, whole, count, [one](Number value) {
      return std::bit_cast<Number>(std::bit_cast<Wide>(value) / one * one);
    });
  } else {
    const auto one = duckdb::Hugeint::Cast<Number>(
        duckdb::Hugeint::POWERS_OF_TEN[duckdb::DecimalType::GetScale(source.GetType())]);
    duckdb::UnaryExecutor::Execute<Number, Number>(
        source, whole, count, [one](Number value) { return Number(value - value % one); });
  }
}

template <class Number>
bool cast_truncated(duckdb::Vector& source, duckdb::Vector& result, duckdb::idx_t count,
                    duckdb::CastParameters& parameters) {
  duckdb::Vector whole(source.GetType(), count);
  drop_fractions<Number>(source, whole, count);
  return parameters.cast_data->Cast<Rounding>().cast(whole, result, count, parameters);
}

duckdb::BoundCastInfo bind_truncation(duckdb::BindCastInput& input,
                                      const duckdb::LogicalType& source,
                                      const duckdb::LogicalType& target) {
  const auto with = [&](duckdb::cast_function_t cast) {
    return duckdb::BoundCastInfo(
        cast, duckdb::make_uniq<Rounding>(
                  duckdb::DefaultCasts::GetDefaultCastFunction(input, source, target).function));
  };
  switch (source.InternalType()) {
    case duckdb::PhysicalType::FLOAT: return with(cast_truncated<float>);
    case duckdb::PhysicalType::DOUBLE: return with(cast_truncated<double>);
    case duckdb::PhysicalType::INT16: return with(cast_truncated<std::int16_t>);
    case duckdb::PhysicalType::INT32: return with(cast_truncated<std::int32_t>);
    case duckdb::PhysicalType::INT64: return with(cast_truncated<std::int64_t>);
    default: return with(cast_truncated<duckdb::hugeint_t>);
  }
}

// What stands before the point, or nothing for a spelling that only DuckDB takes, such as 1e3.
std::optional<std::string_view> whole_part(std::string_view text) {
  const std::size_t point = std::min(text.find('.'), text.size());
  if (has_duckdb_spelling(text) ||
      text.find_first_not_of("0123456789 ", point + 1) != std::string_view::npos)
    return std::nullopt;
  const std::string_view whole = text.substr(0, point);
  const bool lacks_digits = whole.find_first_not_of("+- ") == std::string_view::npos;
  if (!lacks_digits) return whole;
  return text.find_first_of("0123456789") != std::string_view::npos ? "0" : text;
}

bool cast_truncated_text(duckdb::Vector& source, duckdb::Vector& result, duckdb::idx_t count,
                         duckdb::CastParameters& parameters) {
  bool are_all_read = true;
  duckdb::Vector whole(duckdb::LogicalType::VARCHAR, count);
  duckdb::UnaryExecutor::ExecuteWithNulls<duckdb::string_t, duckdb::string_t>(
      source, whole, count,
      [&](const duckdb::string_t& text, duckdb::ValidityMask& validity, duckdb::idx_t row) {
        if (const auto part = whole_part({text.GetData(), text.GetSize()}))
          return duckdb::string_t(part->data(), static_cast<std::uint32_t>(part->size()));
        duckdb::HandleCastError::AssignError(
            "the text '" + text.GetString() + "' is no " + result.GetType().ToString(), parameters);
        are_all_read = false;
        validity.SetInvalid(row);
        return text;
      });
  return duckdb::VectorOperations::DefaultTryCast(whole, result, count, parameters.error_message,
                                                  parameters.strict) &&
         are_all_read;
}

bool number_to_text(duckdb::Vector& source, duckdb::Vector& result, duckdb::idx_t count,
                    duckdb::CastParameters&) {
  source.Flatten(count);
  duck::VectorReader reader(duck::to_loader_type(source.GetType()), false);
  reader.read(source, count);
  const loader::ColumnView numbers = reader.view();
  for (std::int64_t row = 0; row < numbers.size(); ++row) {
    std::string text;
    if (!numbers.is_null(row)) loader::append_text(text, numbers, row);
    result.SetValue(
        static_cast<duckdb::idx_t>(row),
        numbers.is_null(row) ? duckdb::Value(duckdb::LogicalType::VARCHAR) : duckdb::Value(text));
  }
  return true;
}

bool bytes_to_text(duckdb::Vector& source, duckdb::Vector& result, duckdb::idx_t count,
                   duckdb::CastParameters&) {
  duckdb::UnaryExecutor::Execute<duckdb::string_t, duckdb::string_t>(
      source, result, count, [&](const duckdb::string_t& bytes) {
        if (!loader::is_valid_utf8({bytes.GetData(), bytes.GetSize()}))
          throw duckdb::ConversionException("a binary that is not UTF-8 cannot become a string");
        return bytes;
      });
  duckdb::StringVector::AddHeapReference(result, source);
  return true;
}

}  // namespace

void register_truncating_casts(duckdb::CastFunctionSet& casts) {
  using Id = duckdb::LogicalTypeId;
  for (const duckdb::LogicalType& target : duckdb::LogicalType::Integral()) {
    for (const Id source : {Id::FLOAT, Id::DOUBLE, Id::DECIMAL})
      casts.RegisterCastFunction(source, target, bind_truncation);
    casts.RegisterCastFunction(Id::VARCHAR, target, duckdb::BoundCastInfo(cast_truncated_text));
  }
}

duckdb::BoundCastInfo nested_cast(duckdb::ClientContext& context, const duckdb::LogicalType& source,
                                  const duckdb::LogicalType& target) {
  using duckdb::LogicalType;
  duckdb::CastFunctionSet casts;
  register_truncating_casts(casts);
  for (const auto number :
       {LogicalType::FLOAT, LogicalType::DOUBLE, duckdb::LogicalTypeId::DECIMAL})
    casts.RegisterCastFunction(number, LogicalType::VARCHAR, duckdb::BoundCastInfo(number_to_text));
  casts.RegisterCastFunction(LogicalType::BLOB, LogicalType::VARCHAR,
                             duckdb::BoundCastInfo(bytes_to_text));
  casts.RegisterCastFunction(LogicalType::VARCHAR, LogicalType::BLOB,
                             duckdb::BoundCastInfo(duckdb::DefaultCasts::ReinterpretCast));
  duckdb::GetCastFunctionInput input(context);
  return casts.GetCastFunction(source, target, input);
}

}  // namespace udfkit::shell
