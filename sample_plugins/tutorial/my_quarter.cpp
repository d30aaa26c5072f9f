// A scalar function that builds its text in place and can return NULL.
#include <charconv>
#include <chrono>

#include <udfkit/udfkit.hpp>

namespace tutorial {
namespace {

// Reads yyyy-M-d. A time may follow.
std::optional<std::chrono::year_month_day> parse_date(std::string_view text) {
  const char* next = text.data();
  const char* const end = next + text.size();
  unsigned parts[3] = {};
  for (unsigned& part : parts) {
    if (&part != parts && (next == end || *next++ != '-')) return std::nullopt;
    const auto [after, error] = std::from_chars(next, end, part);
    if (error != std::errc() || after - next > (&part == parts ? 4 : 2)) return std::nullopt;
    next = after;
  }
  const std::chrono::year_month_day date{std::chrono::year(static_cast<int>(parts[0])),
                                         std::chrono::month(parts[1]), std::chrono::day(parts[2])};
  if (!date.ok() || (next != end && *next != ' ' && *next != 'T')) return std::nullopt;
  return date;
}

}  // namespace

struct MyQuarter {
  static void evaluate(udfkit::StringWriter quarter, std::string_view text) {
    const auto date = parse_date(text);
    if (!date) return quarter.set_null();
    const std::string_view ordinals[] = {"first", "second", "third", "fourth"};
    quarter.append(std::to_string(static_cast<int>(date->year())));
    quarter.append("year,");
    quarter.append(ordinals[(static_cast<unsigned>(date->month()) - 1) / 3]);
    quarter.append(" quarter");
  }
};

}  // namespace tutorial

UDFKIT_FUNCTION(tutorial::MyQuarter, .name = "my_quarter",
                .summary = "_FUNC_(date) - the year and quarter, in words",
                .help = "The date is yyyy-MM-dd, and a time may follow. Anything else gives NULL.",
                .examples = {{"_FUNC_('2020-02-22')", "2020year,first quarter"}});
