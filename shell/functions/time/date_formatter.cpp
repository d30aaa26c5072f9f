#include "date_formatter.hpp"

#include "english_names.hpp"
#include "moments.hpp"

namespace hive {
namespace {

// Of any number or name, the zones' included.
constexpr std::size_t longest_field = 40;

// Most of these texts are a byte or two, for which a call of memcpy would cost the most.
[[gnu::always_inline]] inline char* write_text(char* out, Text text) {
  if (text.size() == 1) {
    *out = text[0];
  } else if (!text.empty()) {
    std::memcpy(out, text.data(), text.size());
  }
  return out + text.size();
}

[[gnu::noinline]] char* write_any_padded(char* out, unsigned number, std::size_t width) {
  std::size_t size = 1;
  for (unsigned rest = number; rest >= 10; rest /= 10) ++size;
  char* const end = out + std::max(size, width);
  for (char* digit = end; digit != out; number /= 10)
    *--digit = static_cast<char>('0' + number % 10);
  return end;
}

[[gnu::always_inline]] inline char* write_padded(char* out, int value, std::size_t width) {
  const auto number = static_cast<unsigned>(value);
  if (width == 2 && number < 100) return write_two_digits(out, number);
  if (width == 4 && number < 10'000)
    return write_two_digits(write_two_digits(out, number / 100), number % 100);
  return write_any_padded(out, number, width);
}

[[gnu::always_inline]] inline char* write_year(char* out, int year, std::size_t count) {
  return write_padded(out, count == 2 ? year % 100 : year, count);
}

// It has a sign in place of an era.
char* write_week_year(char* out, int year, std::size_t count) {
  if (year < 0) *out++ = '-';
  return write_year(out, std::abs(year), count);
}

int year_of_era(int year) { return year > 0 ? year : 1 - year; }

char* write_name(char* out, Text name, std::size_t count) {
  return write_text(out, count < 4 ? name.substr(0, short_name_size) : name);
}

// The forms of X, XX and XXX: +08, +0800 and +08:00.
char* write_offset(char* out, int offset, std::size_t form) {
  const int minutes = std::abs(offset / 60);
  *out++ = offset / 60 < 0 ? '-' : '+';
  out = write_padded(out, minutes / 60, 2);
  if (form == 3) *out++ = ':';
  return form == 1 ? out : write_padded(out, minutes % 60, 2);
}

// In the US a week starts on Sunday, and the first of a month or a year is the one with its first
// day.
int week_number(int day, int first_day) {
  return (day - first_day + days_since_sunday(first_day)) / 7 + 1;
}
int year_of_week(int day) { return year_of(day - days_since_sunday(day) + 6); }

}  // namespace

struct DateFormatter::Time {
  int day;
  CivilDay date;
  int second_of_day;
  int millisecond;
  int offset;

  int hour() const { return second_of_day / seconds_per_hour; }
  std::int64_t instant() const {
    return std::int64_t{day} * seconds_per_day + second_of_day - offset;
  }
};

DateFormatter::DateFormatter(Text pattern, const Zone& zone)
    : pattern_(pattern), zone_(&zone), namer_(zone) {
  for (const DateField& field : pattern_.fields)
    shows_zone_ |= Text("zZX").find(field.letter) != Text::npos;
  buffer_.resize(pattern.size() + pattern_.fields.size() * longest_field);
}

Text DateFormatter::format_instant(std::int64_t second, int millisecond) {
  constexpr std::int64_t farthest = std::int64_t{farthest_year - 2000} * 365 * seconds_per_day;
  if (second < -farthest || second > farthest) refuse_far_date();
  const int offset = zone_->offset_at(second);
  return write(second + offset, millisecond, offset);
}

Text DateFormatter::format(Instant instant) {
  const SplitTime time = split_seconds(checked_time({instant.microseconds}));
  return format_instant(time.second, time.microsecond / 1000);
}

Text DateFormatter::format(Timestamp wall_time) {
  const SplitTime time = split_seconds(wall_time.microseconds);
  if (shows_zone_) return format_instant(zone_->instant_of(time.second), time.microsecond / 1000);
  return write(time.second, time.microsecond / 1000, 0);
}

[[gnu::always_inline]] inline char* DateFormatter::write_field(char* out, const DateField& field,
                                                               const Time& time) const {
  const std::size_t count = field.count;
  const CivilDay& date = time.date;
  switch (field.letter) {
    case 'G': return write_text(out, era_names[date.year > 0 ? 1 : 0]);
    case 'y': return write_year(out, year_of_era(date.year), count);
    case 'Y': return write_week_year(out, year_of_week(time.day), count);
    case 'M':
    case 'L':
      return count <= 2 ? write_padded(out, date.month, count)
                        : write_name(out, month_names[date.month - 1], count);
    case 'd': return write_padded(out, date.day, count);
    case 'D': return write_padded(out, time.day - days_of({date.year, 1, 1}) + 1, count);
    case 'F': return write_padded(out, (date.day + 6) / 7, count);
    case 'w':
      return write_padded(out, week_number(time.day, days_of({year_of_week(time.day), 1, 1})),
                          count);
    case 'W': return write_padded(out, week_number(time.day, time.day - date.day + 1), count);
    case 'E': return write_name(out, weekday_names[days_since_sunday(time.day)], count);
    case 'u': return write_padded(out, days_since_monday(time.day) + 1, count);
    case 'a': return write_text(out, half_day_names[time.hour() / 12]);
    case 'H': return write_padded(out, time.hour(), count);
    case 'k': return write_padded(out, (time.hour() + 23) % 24 + 1, count);
    case 'K': return write_padded(out, time.hour() % 12, count);
    case 'h': return write_padded(out, (time.hour() + 11) % 12 + 1, count);
    case 'm': return write_padded(out, time.second_of_day / 60 % 60, count);
    case 's': return write_padded(out, time.second_of_day % 60, count);
    case 'S': return write_padded(out, time.millisecond, count);
    case 'Z': return write_offset(out, time.offset, 2);
    case 'X':
      return time.offset == 0 ? write_text(out, "Z") : write_offset(out, time.offset, count);
    default:
      if (zone_->is_custom()) return write_offset(write_text(out, "GMT"), time.offset, 3);
      return write_text(out, namer_.name_at(time.instant(), count >= 4));
  }
}

Text DateFormatter::write(std::int64_t wall_second, int millisecond, int offset) {
  const auto [day, second_of_day] = split_days(wall_second);
  const Time time{day, civil_of(day), second_of_day, millisecond, offset};
  char* out = write_text(buffer_.data(), pattern_.text_before);
  for (const DateField& field : pattern_.fields)
    out = write_text(write_field(out, field, time), field.text_after);
  return {buffer_.data(), out};
}

}  // namespace hive
