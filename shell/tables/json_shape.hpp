// What stands in one place of a JSON file's records, over all records.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace udfkit::shell {

struct JsonShape {
  // The keys after these share one more member.
  static constexpr std::size_t most_columns = 10'000;

  // An Error if one of them is no JSON.
  void add_records(std::span<const std::string_view> records);
  void merge(const JsonShape& later);

  // As DuckDB spells it.
  std::string type() const;
  // Why that type would change a value, here or further in.
  std::optional<std::string> doubt() const;
  // A number, here or further in, of which a double would lose a digit. Else empty.
  std::string long_number() const;
  bool has_only_objects() const;

  std::string key;
  std::vector<JsonShape> members;                   // In the order of their first appearance.
  std::map<std::string, std::size_t> member_index;  // By key in lower case.
  std::vector<JsonShape> element;                   // One, once a list has had any.
  std::string twin_key;  // One that differs from a member's only in case.

  std::int64_t objects = 0;
  std::int64_t lists = 0;
  std::int64_t booleans = 0;
  std::int64_t numbers = 0;
  std::int64_t texts = 0;
  std::int64_t dates = 0;       // Of the texts.
  std::int64_t timestamps = 0;  // The same.
  bool has_several_others = false;
  bool has_fraction = false;
  bool is_past_bigint = false;
  std::string past_double;  // A number of which a double would lose a digit.
  std::string first_other;  // The first value that is no number.
};

// The value of a record's key just as it is written, or nothing.
std::optional<std::string> raw_member(std::string_view record, std::string_view key);

}  // namespace udfkit::shell
