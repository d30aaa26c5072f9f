#include "shell/tables/time_cells.hpp"

#include <algorithm>

#include "udfkit/loader/error.hpp"
#include "udfkit/loader/parsing.hpp"

namespace udfkit::shell {
namespace {

// The first is the plain one. A year of two digits fits only so that its column is asked about.
constexpr const char* date_spellings[] = {
    "%Y-%m-%d",  "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y",
    "%m-%d-%Y",  "%d.%m.%Y", "%m.%d.%Y", "%d %b %Y",     "%d %B %Y", "%d-%b-%Y", "%b %d, %Y",
    "%B %d, %Y", "%b %d %Y", "%B %d %Y", "%d/%m/%y",     "%m/%d/%y", "%y/%m/%d", "%d-%m-%y",
    "%m-%d-%y",  "%y-%m-%d", "%d-%b-%y", "%d.%m.%y"};

constexpr const char* time_endings[] = {"",          " %H:%M:%S",    " %H:%M", " %H:%M:%S.%f",
                                        "T%H:%M:%S", "T%H:%M:%S.%f", "T%H:%M", " %I:%M:%S %p",
                                        " %I:%M %p"};

// A 9 in the form stands for any digit.
// So that most text is not held against every spelling, and 1.2.10 stays a version.
bool may_be_time(std::string_view cell) {
  const auto digits = std::ranges::count_if(cell, [](char c) { return '0' <= c && c <= '9'; });
  const bool is_short_version = std::ranges::count(cell, '.') == 2 && digits < 6;
  return digits >= 3 && cell.size() <= 40 && !is_short_version;
}

}  // namespace

PlainTime plain_time_of(std::string_view text) {
  constexpr std::size_t date_length = 10;
  constexpr std::size_t length_with_seconds = 19;
  if (text.size() < date_length || text[4] != '-' || text.starts_with("0000"))
    return PlainTime::None;
  if (text.size() == date_length)
    return loader::parse_date(text) ? PlainTime::Date : PlainTime::None;
  const bool is_as_printed = text.size() >= length_with_seconds && text[date_length] == ' ' &&
                             (text.size() == length_with_seconds || text.back() > '0');
  return is_as_printed && loader::parse_timestamp(text) ? PlainTime::Timestamp : PlainTime::None;
}

TimeSpellings::TimeSpellings(const std::optional<std::string>& own) : is_users_own(own) {
  for (const std::string& date :
       own ? std::vector{*own}
           : std::vector<std::string>(std::begin(date_spellings), std::end(date_spellings))) {
    by_date.emplace_back();
    for (const char* ending : time_endings) {
      const std::string problem =
          duckdb::StrTimeFormat::ParseFormatSpecifier(date + ending, by_date.back().emplace_back());
      if (!problem.empty()) throw loader::Error("date_format cannot be used: " + problem);
    }
  }
}

bool TimeCells::add_plain(std::string_view cell) {
  const PlainTime plain = plain_time_of(cell);
  if (plain == PlainTime::None) return false;
  has_time |= plain == PlainTime::Timestamp;
  endings_ |= plain == PlainTime::Date ? 0b1U : 0b1010U;
  narrow_to(1, cell);
  return true;
}

bool TimeCells::add(std::string_view cell, const TimeSpellings& spellings) {
  if (!spellings.is_users_own && !may_be_time(cell)) return false;
  std::uint64_t own = spellings_fitting(cell, spellings, fitting_);
  if (own == 0) own = spellings_fitting(cell, spellings, ~fitting_);
  if (own == 0) return false;
  are_plain = false;
  narrow_to(own, cell);
  return true;
}

void TimeCells::merge(const TimeCells& later, const std::string& its_first) {
  are_plain &= later.are_plain;
  has_time |= later.has_time;
  endings_ |= later.endings_;
  narrow_to(later.fitting_, its_first);
  if (misfit.empty()) misfit = later.misfit;
}

void TimeCells::narrow_to(std::uint64_t spellings, std::string_view cell) {
  if ((fitting_ & spellings) != 0) {
    fitting_ &= spellings;
  } else if (misfit.empty()) {
    misfit = cell;
  }
}

std::uint64_t TimeCells::spellings_fitting(std::string_view cell, const TimeSpellings& spellings,
                                           std::uint64_t candidates) {
  const std::size_t ending_count =
      cell.find(':') == std::string_view::npos ? 1 : std::size(time_endings);
  std::uint64_t found = 0;
  for (std::size_t date = 0; date < spellings.by_date.size(); ++date) {
    for (std::size_t ending = 0; (candidates >> date & 1) != 0 && ending < ending_count; ++ending) {
      duckdb::StrpTimeFormat::ParseResult parsed;
      duckdb::timestamp_t time;
      // DuckDB would take the 20 of 1/2/20 for a whole year.
      if (!spellings.by_date[date][ending].Parse(cell.data(), cell.size(), parsed) ||
          parsed.is_special || parsed.data[0] < 1000 || !parsed.TryToTimestamp(time))
        continue;
      found |= std::uint64_t{1} << date;
      endings_ |= 1U << ending;
      has_time |= ending > 0 || time.value % duckdb::Interval::MICROS_PER_DAY != 0;
      break;
    }
  }
  return found;
}

std::vector<std::size_t> TimeCells::fitting(const TimeSpellings& spellings) const {
  std::vector<std::size_t> dates;
  for (std::size_t date = 0; date < spellings.by_date.size(); ++date) {
    // May is both the short name of its month and the long one.
    const bool repeats = !dates.empty() && spellings.by_date[date][0].format_specifier.find("%B") !=
                                               std::string::npos;
    if ((fitting_ >> date & 1) != 0 && !repeats) dates.push_back(date);
  }
  return dates;
}

std::vector<std::string> TimeCells::formats_of(const TimeSpellings& spellings,
                                               std::size_t date) const {
  std::vector<std::string> formats;
  for (std::size_t ending = 0; ending < std::size(time_endings); ++ending) {
    if ((endings_ >> ending & 1) != 0)
      formats.push_back(spellings.by_date[date][ending].format_specifier);
  }
  return formats;
}

}  // namespace udfkit::shell
