#include "shell/tables/json_shape.hpp"

#include <simdjson.h>

#include <algorithm>

#include "shell/sql/tokens/spelling.hpp"
#include "shell/tables/file_sql.hpp"
#include "shell/tables/number_cells.hpp"
#include "shell/tables/time_cells.hpp"
#include "udfkit/loader/limits.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

namespace ondemand = simdjson::ondemand;

// Past this, the keys of an object are its data, and it is kept as JSON.
constexpr std::size_t most_fields = 200;

void add_number(JsonShape& shape, std::string_view text) {
  ++shape.numbers;
  const bool is_whole =
      std::ranges::all_of(text, [](char c) { return c == '-' || ('0' <= c && c <= '9'); });
  shape.has_fraction |= !is_whole || text.size() > 38;
  shape.is_past_bigint |= is_whole && text.size() > 18 && !loader::parse_number<std::int64_t>(text);
  if (shape.past_double.empty() && !survives_double(text)) shape.past_double = text;
}

JsonShape& member_for(JsonShape& shape, std::string_view key, std::size_t usual_place, int depth) {
  if (usual_place < shape.members.size() && shape.members[usual_place].key == key)
    return shape.members[usual_place];
  if (shape.members.size() > (depth == 0 ? JsonShape::most_columns : most_fields))
    return shape.members.back();
  const auto [entry, is_new] =
      shape.member_index.try_emplace(loader::to_lower(key), shape.members.size());
  if (is_new) shape.members.emplace_back().key = key;
  if (shape.members[entry->second].key != key) shape.twin_key = key;
  return shape.members[entry->second];
}

void add_value(JsonShape& shape, ondemand::value value, int depth) {
  if (depth > loader::max_type_depth) throw loader::Error("it nests too deeply");
  std::string_view token = value.raw_json_token();
  while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
  // Python writes NaN and Infinity, and DuckDB reads them.
  if (token.substr(0, 1).find_first_of("-0123456789NI") == 0) return add_number(shape, token);
  if (token.starts_with('n')) return;
  if (shape.first_other.empty()) shape.first_other = loader::as_valid_text(token.substr(0, 60));
  if (!shape.has_several_others) shape.has_several_others = token != shape.first_other;
  if (token.starts_with('"')) {
    ++shape.texts;
    const PlainTime time = plain_time_of(token.substr(1, token.size() - 2));
    shape.dates += time == PlainTime::Date ? 1 : 0;
    shape.timestamps += time == PlainTime::Timestamp ? 1 : 0;
  } else if (token.starts_with('[')) {
    ++shape.lists;
    for (const ondemand::value element : value.get_array()) {
      shape.element.resize(1);
      add_value(shape.element[0], element, depth + 1);
    }
  } else if (token.starts_with('{')) {
    ++shape.objects;
    std::size_t place = 0;
    for (ondemand::field field : value.get_object()) {
      JsonShape& member = member_for(shape, field.unescaped_key(), place++, depth);
      add_value(member, field.value(), depth + 1);
    }
  } else {
    ++shape.booleans;
  }
}

bool is_kept_as_json(const JsonShape& shape) {
  return shape.members.empty() || shape.members.size() > most_fields || !shape.twin_key.empty() ||
         shape.member_index.contains("");
}

std::int64_t count_values(const JsonShape& shape) {
  return shape.objects + shape.lists + shape.booleans + shape.numbers + shape.texts;
}

}  // namespace

void JsonShape::add_records(std::span<const std::string_view> records) {
  // As one list they are parsed faster, and a record that is a plain value is read as any other is.
  std::string list = "[";
  for (const std::string_view record : records)
    list.append(list.size() > 1 ? "," : "").append(record);
  list.append("]").reserve(list.size() + simdjson::SIMDJSON_PADDING);
  try {
    ondemand::parser parser;
    ondemand::document document = parser.iterate(list.data(), list.size(), list.capacity());
    for (const ondemand::value record : document.get_array()) add_value(*this, record, 0);
  } catch (const simdjson::simdjson_error&) {
    for (std::size_t index = 0; records.size() > 1 && index < records.size(); ++index)
      JsonShape().add_records(records.subspan(index, 1));
    throw loader::Error("it is not valid JSON: " +
                        loader::as_valid_text(records[0].substr(0, 100)));
  }
}

void JsonShape::merge(const JsonShape& later) {
  for (const auto count :
       {&JsonShape::objects, &JsonShape::lists, &JsonShape::booleans, &JsonShape::numbers,
        &JsonShape::texts, &JsonShape::dates, &JsonShape::timestamps})
    this->*count += later.*count;
  has_several_others |=
      later.has_several_others ||
      (!first_other.empty() && !later.first_other.empty() && first_other != later.first_other);
  for (const auto first :
       {&JsonShape::twin_key, &JsonShape::past_double, &JsonShape::first_other}) {
    if ((this->*first).empty()) this->*first = later.*first;
  }
  has_fraction |= later.has_fraction;
  is_past_bigint |= later.is_past_bigint;
  if (!later.element.empty()) {
    element.resize(1);
    element[0].merge(later.element[0]);
  }
  for (const JsonShape& member : later.members)
    member_for(*this, member.key, members.size(), 0).merge(member);
}

bool JsonShape::has_only_objects() const {
  return objects == count_values(*this) && !members.empty();
}

// As text, a string is itself and any other value is its JSON.
std::string JsonShape::type() const {
  const std::int64_t all = count_values(*this);
  if (all == 0) return "VARCHAR";
  if (all == booleans) return "BOOLEAN";
  if (all == dates) return "DATE";
  if (all == timestamps) return "TIMESTAMP";
  if (all == numbers) return has_fraction ? "DOUBLE" : is_past_bigint ? "DECIMAL(38,0)" : "BIGINT";
  if (all == lists) return (element.empty() ? "VARCHAR" : element[0].type()) + "[]";
  if (all != objects) return "VARCHAR";
  if (is_kept_as_json(*this)) return "JSON";
  std::vector<std::string> fields;
  fields.reserve(members.size());
  for (const JsonShape& member : members)
    fields.push_back(quoted_name(member.key) + " " + member.type());
  return "STRUCT(" + joined(fields) + ")";
}

std::string JsonShape::long_number() const {
  std::string number = has_fraction ? past_double : "";
  for (const auto* parts : {&members, &element}) {
    for (const JsonShape& part : *parts) {
      if (number.empty()) number = part.long_number();
    }
  }
  return number;
}

std::optional<std::string> raw_member(std::string_view record, std::string_view key) {
  const simdjson::padded_string padded(record);
  ondemand::parser parser;
  ondemand::document document = parser.iterate(padded);
  if (document.type() != ondemand::json_type::object) return std::nullopt;
  for (ondemand::field field : document.get_object()) {
    if (field.unescaped_key().value() == key)
      return std::string(loader::trim(simdjson::to_json_string(field.value()).value()));
  }
  return std::nullopt;
}

std::optional<std::string> JsonShape::doubt() const {
  const std::int64_t all = count_values(*this);
  const bool has_one_word = !has_several_others && numbers + texts == all;
  if (numbers > 0 && numbers < all && (2 * numbers >= all || has_one_word))
    return "has " + first_other + " among numbers";
  if (const std::string number = long_number(); !number.empty())
    return "has " + number + ", of which a double would lose digits";
  if (all == objects && is_kept_as_json(*this)) return std::nullopt;
  for (const JsonShape& part : all == lists ? element : members) {
    if (auto inner = all == lists || all == objects ? part.doubt() : std::nullopt) return inner;
  }
  return std::nullopt;
}

}  // namespace udfkit::shell
