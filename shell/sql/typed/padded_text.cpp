#include "shell/sql/typed/padded_text.hpp"

#include <duckdb/common/extension_type_info.hpp>
#include <duckdb/common/vector_operations/binary_executor.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>

namespace udfkit::shell {
namespace {

constexpr const char* char_alias = "CHAR";
constexpr std::int32_t longest_char = 255;

duckdb::LogicalType char_of_any_length() {
  duckdb::LogicalType type = duckdb::LogicalType::VARCHAR;
  type.SetAlias(char_alias);
  return type;
}

// The text has no spaces at its end.
Bound as_char(Bound text, std::int32_t length) {
  auto note = duckdb::make_uniq<duckdb::ExtensionTypeInfo>();
  note->modifiers.emplace_back(length);
  duckdb::LogicalType type = char_of_any_length();
  type.SetExtensionInfo(std::move(note));
  return duckdb::BoundCastExpression::AddDefaultCastToType(std::move(text), type);
}

Bound bind_char(BindInput& input) {
  const auto given = constant_value(input.context, *input.children[1]);
  const auto length = given && !given->IsNull() ? given->GetValue<std::int32_t>() : 0;
  if (length < 1 || length > longest_char)
    throw duckdb::BinderException("the length of a char must be from 1 to %d", longest_char);
  Bound cut = call(input.context, "left", std::move(input.children[0]), constant(length));
  return as_char(call(input.context, "rtrim", std::move(cut), constant(" ")), length);
}

Bound bind_of_chars(BindInput& input) {
  Bound& result = input.children[0];
  std::int32_t total = 0;
  bool are_all_chars = true;
  duckdb::ExpressionIterator::EnumerateChildren(*result, [&](const duckdb::Expression& argument) {
    const auto length = char_length_of(argument.return_type);
    are_all_chars = are_all_chars && length;
    total += length.value_or(0);
  });
  if (!are_all_chars || total == 0 || total > longest_char) return std::move(result);
  return as_char(std::move(result), total);
}

Bound bind_no_char(BindInput& input) {
  if (char_length_of(input.children[0]->return_type)) {
    throw duckdb::BinderException(
        "hash and the masks take no char(n) here, which in Hive they treat otherwise than a "
        "string; cast it to string");
  }
  return std::move(input.children[0]);
}

void pad_column(duckdb::DataChunk& input, duckdb::ExpressionState&, duckdb::Vector& result) {
  duckdb::BinaryExecutor::Execute<duckdb::string_t, std::int32_t, duckdb::string_t>(
      input.data[0], input.data[1], result, input.size(),
      [&](const duckdb::string_t& value, std::int32_t length) {
        std::string text = value.GetString();
        const auto characters =
            std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
        if (characters < length) text.append(static_cast<std::size_t>(length - characters), ' ');
        return duckdb::StringVector::AddString(result, text);
      });
}

}  // namespace

std::vector<duckdb::ScalarFunction> make_char_functions() {
  return {
      make_typed_function("udfkit_char", 2, bind_char),
      make_typed_function("udfkit_of_chars", 1, bind_of_chars),
      make_typed_function("udfkit_padded", 1,
                          [](BindInput& input) { return padded(std::move(input.children[0])); }),
      make_typed_function("udfkit_no_char", 1, bind_no_char)};
}

std::optional<std::int32_t> char_length_of(const duckdb::LogicalType& type) {
  if (type.GetAlias() != char_alias || !type.HasExtensionInfo()) return std::nullopt;
  const auto& modifiers = type.GetExtensionInfo()->modifiers;
  if (modifiers.empty()) return std::nullopt;
  return modifiers[0].value.GetValue<std::int32_t>();
}

void register_char_casts(duckdb::CastFunctionSet& casts) {
  casts.RegisterCastFunction(char_of_any_length(), duckdb::LogicalType::VARCHAR,
                             duckdb::BoundCastInfo(duckdb::DefaultCasts::ReinterpretCast), 1);
  // The shell's own casts of text to integers are found only by the plain type.
  const duckdb::bind_cast_function_t as_text = [](duckdb::BindCastInput& input,
                                                  const duckdb::LogicalType&,
                                                  const duckdb::LogicalType& target) {
    return input.GetCastFunction(duckdb::LogicalType::VARCHAR, target);
  };
  for (const duckdb::LogicalType& target : duckdb::LogicalType::Integral())
    casts.RegisterCastFunction(char_of_any_length(), target, as_text);
}

Bound padded(Bound value) {
  using duckdb::LogicalType;
  const auto length = char_length_of(value->return_type);
  if (!length) return value;
  // DuckDB's rpad would cut longer text, which a table's column may have been given.
  duckdb::ScalarFunction pad("pad", {value->return_type, LogicalType::INTEGER},
                             LogicalType::VARCHAR, pad_column);
  duck::forbid_serialization(pad);
  return duckdb::make_uniq<duckdb::BoundFunctionExpression>(
      LogicalType::VARCHAR, std::move(pad), list_of(std::move(value), constant(*length)), nullptr);
}

}  // namespace udfkit::shell
