// The dates and timestamps of a column of text, and the spellings that fit all of them.
#pragma once

#include <cstdint>
#include <duckdb/function/scalar/strftime_format.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace udfkit::shell {

enum class PlainTime { None, Date, Timestamp };

// Whether the text is just what such a value prints as.
PlainTime plain_time_of(std::string_view text);

// The ways to write a date, each alone and with each way to write a time of day after it.
class TimeSpellings {
 public:
  // Only the user's own, if there is one.
  explicit TimeSpellings(const std::optional<std::string>& own);

  const bool is_users_own;
  std::vector<std::vector<duckdb::StrpTimeFormat>> by_date;
};

class TimeCells {
 public:
  // Whether some spelling fits the cell.
  bool add(std::string_view cell, const TimeSpellings& spellings);
  // The same for the plain spelling alone, which is quick.
  bool add_plain(std::string_view cell);
  void merge(const TimeCells& later, const std::string& its_first);

  // Of the spellings of a date, by their places in TimeSpellings.
  std::vector<std::size_t> fitting(const TimeSpellings& spellings) const;
  std::vector<std::string> formats_of(const TimeSpellings& spellings, std::size_t date) const;

  bool are_plain = true;
  bool has_time = false;
  std::string misfit;  // The first that shares no spelling with those before it.

 private:
  void narrow_to(std::uint64_t spellings, std::string_view cell);
  std::uint64_t spellings_fitting(std::string_view cell, const TimeSpellings& spellings,
                                  std::uint64_t candidates);

  std::uint64_t fitting_ = ~std::uint64_t{0};
  std::uint32_t endings_ = 0;
};

}  // namespace udfkit::shell
