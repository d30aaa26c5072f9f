#include "zone.hpp"

#include <cstdlib>

#include "calendar.hpp"
#include "characters.hpp"

namespace hive {
namespace {

constexpr std::pair<Text, Text> three_letter_ids[] = {{"ACT", "Australia/Darwin"},
                                                      {"AET", "Australia/Sydney"},
                                                      {"AGT", "America/Argentina/Buenos_Aires"},
                                                      {"ART", "Africa/Cairo"},
                                                      {"AST", "America/Anchorage"},
                                                      {"BET", "America/Sao_Paulo"},
                                                      {"BST", "Asia/Dhaka"},
                                                      {"CAT", "Africa/Harare"},
                                                      {"CNT", "America/St_Johns"},
                                                      {"CST", "America/Chicago"},
                                                      {"CTT", "Asia/Shanghai"},
                                                      {"EAT", "Africa/Addis_Ababa"},
                                                      {"ECT", "Europe/Paris"},
                                                      {"EST", "Etc/GMT+5"},
                                                      {"HST", "Etc/GMT+10"},
                                                      {"IET", "America/Indiana/Indianapolis"},
                                                      {"IST", "Asia/Kolkata"},
                                                      {"JST", "Asia/Tokyo"},
                                                      {"MIT", "Pacific/Apia"},
                                                      {"MST", "Etc/GMT+7"},
                                                      {"NET", "Asia/Yerevan"},
                                                      {"NST", "Pacific/Auckland"},
                                                      {"PLT", "Asia/Karachi"},
                                                      {"PNT", "America/Phoenix"},
                                                      {"PRT", "America/Puerto_Rico"},
                                                      {"PST", "America/Los_Angeles"},
                                                      {"SST", "Pacific/Guadalcanal"},
                                                      {"VST", "Asia/Ho_Chi_Minh"}};

// Java has no history before 1900, and gives such a time today's standard offset.
constexpr std::int64_t start_of_history = std::int64_t{days_of({1900, 1, 1})} * seconds_per_day;
constexpr std::int64_t end_of_copied_changes =
    std::int64_t{days_of({2100, 1, 1})} * seconds_per_day;

// GMT, a sign, and then h, hh, hmm, hhmm, h:mm or hh:mm.
std::optional<int> custom_offset_of(Text id) {
  if (!id.starts_with("GMT+") && !id.starts_with("GMT-")) return std::nullopt;
  Text hours = id.substr(4);
  Text minutes = "00";
  if (const std::size_t colon = hours.find(':'); colon != Text::npos) {
    minutes = hours.substr(colon + 1);
    hours = hours.substr(0, colon);
  } else if (hours.size() > 2) {
    minutes = hours.substr(hours.size() - 2);
    hours.remove_suffix(2);
  }
  if (hours.empty() || hours.size() > 2 || minutes.size() != 2 || !sql_text::are_digits(hours) ||
      !sql_text::are_digits(minutes))
    return std::nullopt;
  const std::int64_t hour = sql_text::parse_integer(hours).value_or(0);
  const std::int64_t minute = sql_text::parse_integer(minutes).value_or(0);
  if (hour > 23 || minute > 59) return std::nullopt;
  return static_cast<int>(hour * 60 + minute) * (id[3] == '-' ? -60 : 60);
}

// Abseil opens the name as a path. In tzdata each part starts with a capital and has no dot, which
// rules out other folders, and also the files that are no zones, such as localtime.
bool is_spelled_as_in_tzdata(Text id) {
  constexpr std::size_t longest = 64;
  if (id.size() > longest || id.starts_with("Fixed/")) return false;
  bool starts_part = true;
  for (const char c : id) {
    const bool is_capital = 'A' <= c && c <= 'Z';
    const bool may_follow = ('a' <= c && c <= 'z') || Text("0123456789_+-/").find(c) != Text::npos;
    if (!is_capital && (starts_part || !may_follow)) return false;
    starts_part = c == '/';
  }
  return !starts_part;
}

[[noreturn]] void refuse_zone(Text id) {
  const std::string zone = "the time zone '" + std::string(first_characters(id, 60)) + "'";
  if (absl::TimeZone probe; !absl::LoadTimeZone("Europe/London", &probe))
    throw Error(zone + " cannot be found, since this system has no time zone data; install tzdata");
  throw Error(zone + " is unknown; write one such as Asia/Shanghai, UTC or GMT+08:00");
}

absl::TimeZone rules_of(Text id) {
  // These need no tzdata.
  if (id == "UTC" || id == "GMT" || id == "Etc/UTC") return absl::UTCTimeZone();
  if (const auto offset = custom_offset_of(id)) return absl::FixedTimeZone(*offset);
  const auto* alias = std::ranges::find(three_letter_ids, id, &std::pair<Text, Text>::first);
  const Text name = alias == std::end(three_letter_ids) ? id : alias->second;
  absl::TimeZone rules;
  if (!is_spelled_as_in_tzdata(name) || !absl::LoadTimeZone(std::string(name), &rules))
    refuse_zone(id);
  return rules;
}

// Abseil's own LocalTimeZone would take a TZ that it cannot read for UTC.
absl::TimeZone rules_of_process() {
  const char* variable = std::getenv("TZ");
  if (variable == nullptr) return absl::LocalTimeZone();
  const std::string name = variable + (*variable == ':' ? 1 : 0);
  absl::TimeZone rules;
  if (!name.empty() && !absl::LoadTimeZone(name, &rules))
    throw Error("TZ is '" + name +
                "', which is no zone of this system's tzdata; set TZ or "
                "hive.local.time.zone to one such as Asia/Shanghai");
  return rules;
}

}  // namespace

Zone::Zone(Text id) : Zone(rules_of(id)) {
  id_ = id;
  is_custom_ = custom_offset_of(id).has_value();
  if (id == "GMT") standard_abbreviation_ = id;
}

Zone::Zone(absl::TimeZone rules) : rules_(rules), id_(rules.name()) {
  const absl::Time end = absl::FromUnixSeconds(end_of_copied_changes);
  const absl::TimeZone::CivilInfo january = rules.At(end);
  const absl::TimeZone::CivilInfo july = rules.At(end + absl::Hours(24 * 182));
  const absl::TimeZone::CivilInfo& standard = january.offset <= july.offset ? january : july;
  standard_offset_ = standard.offset;
  standard_abbreviation_ = standard.zone_abbr;

  for (absl::Time time = absl::FromUnixSeconds(start_of_history); time < end;) {
    changes_.push_back({absl::ToUnixSeconds(time), rules.At(time).offset});
    absl::TimeZone::CivilTransition next;
    if (!rules.NextTransition(time, &next)) break;
    time = absl::FromCivil(next.from, absl::UTCTimeZone()) - absl::Seconds(changes_.back().offset);
  }
  if (changes_.size() == 1) changes_.clear();
}

Zone Zone::of_session(const Host& host) {
  const Text id = host.setting("hive.local.time.zone").value_or("");
  return id.empty() || ascii_lower(id) == "local" ? Zone(rules_of_process()) : Zone(id);
}

int Zone::changing_offset_at(std::int64_t instant) const {
  if (instant < start_of_history) return standard_offset_;
  if (instant >= end_of_copied_changes) return rules_.At(absl::FromUnixSeconds(instant)).offset;
  // Unlike std::upper_bound, this search has no branch that unordered times would mispredict.
  const Change* found = changes_.data();
  for (std::size_t count = changes_.size(); count > 1; count -= count / 2)
    found = found[count / 2].instant <= instant ? found + count / 2 : found;
  return found->offset;
}

}  // namespace hive
