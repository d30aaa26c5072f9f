#include "zone_names.hpp"

#include "characters.hpp"
#include "english_names.hpp"

namespace hive {

struct ZoneNames {
  struct Name {
    Text abbreviation;
    Text in_full;
  };

  int offset_minutes;
  Name standard;
  Name daylight = {};
  // Java reads the daylight name of a zone that has none today as standard time.
  int daylight_minutes = 60;
};

namespace {

// Of two with the same abbreviation, Java reads the first.
constexpr ZoneNames known_zone_names[] = {
    {0, {"UTC", "Coordinated Universal Time"}},
    {0, {"GMT", "Greenwich Mean Time"}, {"BST", "British Summer Time"}},
    {-300, {"EST", "Eastern Standard Time"}, {"EDT", "Eastern Daylight Time"}},
    {-360, {"CST", "Central Standard Time"}, {"CDT", "Central Daylight Time"}},
    {-420, {"MST", "Mountain Standard Time"}, {"MDT", "Mountain Daylight Time"}},
    {-480, {"PST", "Pacific Standard Time"}, {"PDT", "Pacific Daylight Time"}},
    {-540, {"AKST", "Alaska Standard Time"}, {"AKDT", "Alaska Daylight Time"}},
    {-600, {"HST", "Hawaii-Aleutian Standard Time"}},
    {-240, {"AST", "Atlantic Standard Time"}, {"ADT", "Atlantic Daylight Time"}},
    {-210, {"NST", "Newfoundland Standard Time"}, {"NDT", "Newfoundland Daylight Time"}},
    {0, {"WET", "Western European Standard Time"}, {"WEST", "Western European Summer Time"}},
    {60, {"CET", "Central European Standard Time"}, {"CEST", "Central European Summer Time"}},
    {120, {"EET", "Eastern European Standard Time"}, {"EEST", "Eastern European Summer Time"}},
    {120, {"IST", "Israel Standard Time"}, {"IDT", "Israel Daylight Time"}},
    {330, {"IST", "India Standard Time"}},
    {300, {"PKT", "Pakistan Standard Time"}},
    {420, {"WIB", "Western Indonesia Time"}},
    {480, {"CST", "China Standard Time"}, {"CDT", "China Daylight Time"}, 0},
    {480, {"HKT", "Hong Kong Standard Time"}},
    {540, {"JST", "Japan Standard Time"}},
    {540, {"KST", "Korean Standard Time"}},
    {480, {"AWST", "Australian Western Standard Time"}},
    {570, {"ACST", "Australian Central Standard Time"}},
    {600,
     {"AEST", "Australian Eastern Standard Time"},
     {"AEDT", "Australian Eastern Daylight Time"}},
    {720, {"NZST", "New Zealand Standard Time"}, {"NZDT", "New Zealand Daylight Time"}},
    {120, {"SAST", "South Africa Standard Time"}},
    {60, {"WAT", "West Africa Standard Time"}},
    {120, {"CAT", "Central Africa Time"}},
    {180, {"EAT", "East Africa Time"}},
};

// These have the abbreviations of a zone above in tzdata, but other names in Java.
constexpr Text zones_with_own_names[] = {
    "Africa/Windhoek",  "America/Adak",         "America/Atka",   "America/Hermosillo",
    "America/Mazatlan", "America/Santa_Isabel", "Asia/Famagusta", "Mexico/BajaSur",
    "Pacific/Johnston", "US/Aleutian"};
// These differ only in their full names.
constexpr Text zones_with_own_full_names[] = {"Asia/Taipei", "CET", "EET", "ROC", "WET"};

std::optional<int> take_one_of(const ZoneNames& names, Text& text) {
  for (const ZoneNames::Name* name : {&names.standard, &names.daylight}) {
    for (const Text spelling : {name->in_full, name->abbreviation}) {
      if (spelling.empty() || !starts_in_any_case(text, spelling)) continue;
      text.remove_prefix(spelling.size());
      return (names.offset_minutes + (name == &names.daylight ? names.daylight_minutes : 0)) * 60;
    }
  }
  return std::nullopt;
}

}  // namespace

ZoneNamer::ZoneNamer(const Zone& zone) : zone_(&zone) {
  if (std::ranges::count(zones_with_own_names, zone.id()) != 0) return;
  for (const ZoneNames& names : known_zone_names) {
    if (names.offset_minutes * 60 == zone.standard_offset() &&
        names.standard.abbreviation == zone.standard_abbreviation())
      own_names_ = &names;
  }
}

Text ZoneNamer::name_at(std::int64_t instant, bool is_long) const {
  const absl::TimeZone::CivilInfo time = zone_->rules().At(absl::FromUnixSeconds(instant));
  if (own_names_ != nullptr) {
    const ZoneNames::Name& name = time.is_dst ? own_names_->daylight : own_names_->standard;
    const bool is_current =
        name.abbreviation == time.zone_abbr || zone_->rules() == absl::UTCTimeZone();
    if (is_current && !is_long) return name.abbreviation;
    if (is_current && std::ranges::count(zones_with_own_full_names, zone_->id()) == 0)
      return name.in_full;
  }
  throw Error("Java's name for the time zone " + std::string(zone_->id()) +
              " at that time is not known; write Z or XXX in the pattern for its offset");
}

std::optional<int> ZoneNamer::take_name(Text& text) const {
  if (own_names_ != nullptr) {
    if (const auto offset = take_one_of(*own_names_, text)) return offset;
  }
  for (const ZoneNames& names : known_zone_names) {
    if (const auto offset = take_one_of(names, text)) return offset;
  }
  // Java knows hundreds more, so NULL might be wrong. None is shorter than three letters.
  const std::string start = ascii_lower(text.substr(0, 3));
  if (start.size() == 3 && start.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == Text::npos)
    throw Error("the name of the time zone at '" + std::string(first_characters(text, 30)) +
                "' is not known; replace it with an offset such as +0800");
  return std::nullopt;
}

}  // namespace hive
