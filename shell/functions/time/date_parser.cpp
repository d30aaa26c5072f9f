#include "date_parser.hpp"

#include <unicode/uchar.h>

#include <ctime>
#include <span>

#include "characters.hpp"
#include "english_names.hpp"
#include "moments.hpp"

namespace hive {
namespace {

int ParsedTime::*target_of(char letter) {
  switch (letter) {
    case 'G': return &ParsedTime::era;
    case 'y': return &ParsedTime::year;
    case 'Y': return &ParsedTime::week_year;
    case 'M':
    case 'L': return &ParsedTime::month;
    case 'd': return &ParsedTime::day_of_month;
    case 'D': return &ParsedTime::day_of_year;
    case 'w': return &ParsedTime::week_of_year;
    case 'W': return &ParsedTime::week_of_month;
    case 'F': return &ParsedTime::weekday_in_month;
    case 'E':
    case 'u': return &ParsedTime::weekday;
    case 'a': return &ParsedTime::half_day;
    case 'H':
    case 'k': return &ParsedTime::hour_of_day;
    case 'h':
    case 'K': return &ParsedTime::hour_of_half_day;
    case 'm': return &ParsedTime::minute;
    case 's': return &ParsedTime::second;
    case 'S': return &ParsedTime::millisecond;
    default: return &ParsedTime::offset;
  }
}

[[gnu::always_inline]] inline bool take_plain_text(Text& text, Text wanted) {
  if (text.size() < wanted.size()) return false;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (text[index] != wanted[index]) return false;
  }
  text.remove_prefix(wanted.size());
  return true;
}

// Java reads the digits of any script, such as the full-width ones of Chinese text.
[[gnu::noinline]] int foreign_digit_of(Text text) {
  const char32_t code = code_point_of(text);
  return code > 0xFFFF ? -1 : u_charDigitValue(static_cast<UChar32>(code));
}

struct TakenDigits {
  int value = 0;
  std::size_t count = 0;
};

constexpr int beyond_any_field = 1'000'000'000;

// A longer number than any field can hold stops growing.
[[gnu::always_inline]] inline TakenDigits take_digits(Text& text, std::size_t most) {
  TakenDigits digits;
  for (; digits.count < most && !text.empty(); ++digits.count) {
    int digit = static_cast<unsigned char>(text[0]) - '0';
    if (0 <= digit && digit <= 9) {
      text.remove_prefix(1);
    } else {
      if (static_cast<unsigned char>(text[0]) < 0x80 || (digit = foreign_digit_of(text)) < 0) break;
      take_characters(text);
    }
    digits.value = std::min(digits.value, beyond_any_field / 10) * 10 + digit;
  }
  return digits;
}

// Gives the index of the name, which may be whole or short.
std::optional<int> take_english_name(Text& text, std::span<const Text> names) {
  for (int index = 0; const Text name : names) {
    const Text short_name = name.substr(0, short_name_size);
    if (starts_in_any_case(text, short_name)) {
      text.remove_prefix(starts_in_any_case(text, name) ? name.size() : short_name.size());
      return index;
    }
    ++index;
  }
  return std::nullopt;
}

TakenDigits take_two_ascii_digits(Text& text) {
  return take_digits(text, !has_digit_at(text, 0) ? 0 : has_digit_at(text, 1) ? 2 : 1);
}

enum class OffsetForm { Hours, HoursAndMinutes, WithColon, AfterGmt };

std::optional<int> take_offset(Text& text, OffsetForm form) {
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  const int sign = sql_text::take_sign(text) ? -1 : 1;
  const TakenDigits hours = take_two_ascii_digits(text);
  if (hours.count < (form == OffsetForm::AfterGmt ? 1U : 2U) || hours.value > 23)
    return std::nullopt;
  if (form == OffsetForm::Hours) return sign * hours.value * seconds_per_hour;
  if (form != OffsetForm::HoursAndMinutes && !take_plain_text(text, ":")) return std::nullopt;
  const TakenDigits minutes = take_two_ascii_digits(text);
  if (minutes.count < 2 || minutes.value > 59) return std::nullopt;
  return sign * (hours.value * 60 + minutes.value) * 60;
}

std::optional<int> take_iso_zone(Text& text, std::size_t letter_count) {
  constexpr OffsetForm forms[] = {OffsetForm::Hours, OffsetForm::HoursAndMinutes,
                                  OffsetForm::WithColon};
  return take_plain_text(text, "Z") ? 0 : take_offset(text, forms[letter_count - 1]);
}

std::optional<int> take_general_zone(Text& text, const ZoneNamer& namer) {
  const bool has_gmt = starts_in_any_case(text, "GMT");
  if (has_gmt) text.remove_prefix(3);
  if (text.starts_with('+') || text.starts_with('-'))
    return take_offset(text, has_gmt ? OffsetForm::AfterGmt : OffsetForm::HoursAndMinutes);
  return has_gmt ? 0 : namer.take_name(text);
}

std::optional<int> take_word(Text& text, const DateField& field, const ZoneNamer& namer) {
  switch (field.letter) {
    case 'G': return take_english_name(text, era_names);
    case 'a': return take_english_name(text, half_day_names);
    case 'M':
    case 'L':
      if (const auto index = take_english_name(text, month_names)) return *index + 1;
      return std::nullopt;
    case 'E':
      if (const auto index = take_english_name(text, weekday_names))
        return *index == 0 ? 7 : *index;
      return std::nullopt;
    case 'X': return take_iso_zone(text, field.count);
    default: return take_general_zone(text, namer);
  }
}

}  // namespace

DateParser::DateParser(Text pattern, const Zone& zone) : DateParser(DatePattern(pattern), zone) {}

DateParser::DateParser(const DatePattern& pattern, const Zone& zone)
    : text_before_(pattern.text_before), resolver_(pattern.fields), zone_(&zone), namer_(zone) {
  for (const DateField& field : pattern.fields) {
    if (!steps_.empty() && steps_.back().field.text_after.empty())
      steps_.back().has_fixed_width = field.is_number();
    steps_.push_back({field, field.is_number(), false, target_of(field.letter)});
    has_offset_ |= steps_.back().target == &ParsedTime::offset;
  }
  const absl::CivilSecond now = zone.rules().At(absl::FromTimeT(std::time(nullptr))).cs;
  const absl::CivilSecond start(now.year() - 80, now.month(), now.day(), now.hour(), now.minute(),
                                now.second());
  century_start_year_ = static_cast<int>(start.year());
  century_start_ = zone.instant_of(start - absl::CivilSecond(1970));
}

[[gnu::always_inline]] inline bool DateParser::take_field(Text& text, const Step& step,
                                                          ParsedTime& time) const {
  const DateField& field = step.field;
  int& value = time.*step.target;
  const Text with_blanks = text;
  // Blanks before a number or a zone are skipped, but they count towards a fixed width.
  std::size_t width = step.has_fixed_width ? field.count : Text::npos;
  for (; text.starts_with(' ') || text.starts_with('\t'); text.remove_prefix(1))
    width -= width > 0 ? 1 : 0;
  if (!step.is_number) {
    Text rest = step.target == &ParsedTime::offset ? text : with_blanks;
    const std::optional<int> word = take_word(rest, field, namer_);
    text = rest;
    value = word.value_or(0);
    return word.has_value();
  }

  const bool is_negative = width > 0 && take_plain_text(text, "-");
  const TakenDigits digits = take_digits(text, is_negative ? width - 1 : width);
  value = is_negative ? -digits.value : digits.value;
  if ((field.letter == 'h' && value == 12) || (field.letter == 'k' && value == 24)) value = 0;
  if ((field.letter == 'y' || field.letter == 'Y') && field.count <= 2 && digits.count == 2 &&
      !is_negative) {
    value =
        century_start_year_ + static_cast<int>(floor_remainder(value - century_start_year_, 100));
    time.has_ambiguous_year = value == century_start_year_;
  }
  return digits.count > 0 && digits.value < beyond_any_field;
}

std::optional<std::int64_t> DateParser::instant_of(const ParsedTime& time) const {
  const std::optional<std::int64_t> wall_time = resolver_.wall_time_of(time);
  if (!wall_time) return std::nullopt;
  return has_offset_ ? *wall_time - time.offset : zone_->instant_of(*wall_time);
}

std::optional<std::int64_t> DateParser::parse(Text text) const {
  // Java fails if nothing was read.
  if (!take_plain_text(text, text_before_) || (steps_.empty() && text_before_.empty()))
    return std::nullopt;
  ParsedTime time;
  for (const Step& step : steps_) {
    if (!take_field(text, step, time) || !take_plain_text(text, step.field.text_after))
      return std::nullopt;
  }
  std::optional<std::int64_t> instant = instant_of(time);
  if (time.has_ambiguous_year && instant && *instant < century_start_) {
    time.year += 100;
    time.week_year += 100;
    instant = instant_of(time);
  }
  if (!instant) return std::nullopt;
  return *instant * 1000 + time.millisecond;
}

}  // namespace hive
