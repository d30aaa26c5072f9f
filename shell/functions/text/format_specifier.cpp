#include "format_specifier.hpp"

#include <algorithm>

#include "characters.hpp"

namespace hive {
namespace {

// Of widths and precisions together, since they ask for memory.
constexpr std::size_t most_padding = 1'000'000;

struct ConversionRule {
  Text conversions;
  Text flags;
  bool takes_precision;
};

// A capital is listed where Java has one.
constexpr ConversionRule conversion_rules[] = {
    {"sSbB", "-<", true},    {"cC", "-<", false},     {"d", "-+ 0,(<", false},
    {"oxX", "-#0<", false},  {"eE", "-#+ 0(<", true}, {"f", "-#+ 0,(<", true},
    {"gG", "-+ 0,(<", true}, {"%", "-", false},       {"n", "", false}};

Text take_all_of(Text& text, Text marks) {
  const Text run = text.substr(0, text.find_first_not_of(marks));
  text.remove_prefix(run.size());
  return run;
}

// One that is too large for any use stops growing.
std::optional<std::size_t> take_format_number(Text& text) {
  const Text digits = take_all_of(text, "0123456789");
  if (digits.empty()) return std::nullopt;
  std::size_t number = 0;
  for (const char digit : digits)
    number = std::min(number, most_padding) * 10 + static_cast<std::size_t>(digit - '0');
  return number;
}

void check_specifier(const FormatSpecifier& specifier, Text flags, char letter) {
  if (Text("aAhHtT").find(letter) != Text::npos)
    specifier.refuse((letter | 0x20) == 't' ? "is not supported; use date_format"
                                            : "is not supported");
  const auto* rule = std::ranges::find_if(conversion_rules, [&](const ConversionRule& each) {
    return each.conversions.find(letter) != Text::npos;
  });
  if (rule == std::end(conversion_rules))
    specifier.refuse("is no conversion; write %% for a percent sign");
  for (const char flag : flags) {
    if (rule->flags.find(flag) == Text::npos)
      specifier.refuse(std::string("cannot have the flag '") + flag + "'");
    if (flags.find(flag) != flags.rfind(flag)) specifier.refuse("has a flag twice");
  }
  if (specifier.precision && !rule->takes_precision) specifier.refuse("cannot have a precision");
  if (specifier.width != 0 && letter == 'n') specifier.refuse("cannot have a width");
  if (specifier.width == 0 && (specifier.pads_on_right || specifier.pads_with_zeros))
    specifier.refuse("needs a width");
  if ((specifier.pads_on_right && specifier.pads_with_zeros) ||
      (specifier.shows_plus && specifier.shows_space))
    specifier.refuse("has flags that exclude each other");
}

// Reads specifiers in order, since which argument one takes depends on those before it.
class SpecifierReader {
 public:
  // The format starts with a %.
  FormatSpecifier take(Text& format) {
    const Text start = format;
    format.remove_prefix(1);
    std::optional<std::size_t> index;
    if (Text rest = format; (index = take_format_number(rest)) && rest.starts_with('$')) {
      format = rest.substr(1);
    } else {
      index.reset();
    }

    FormatSpecifier specifier;
    const Text flags = take_all_of(format, "-#+ 0,(<");
    set_flags(specifier, flags);
    specifier.width = take_format_number(format).value_or(0);
    if (Text rest = format.substr(format.empty() ? 0 : 1); format.starts_with('.')) {
      if (const auto precision = take_format_number(rest)) {
        specifier.precision = static_cast<int>(*precision);
        format = rest;
      }
    }
    const Text letter = take_characters(format);
    specifier.spelling = first_characters(start.substr(0, start.size() - format.size()), 40);
    check_specifier(specifier, flags, letter.empty() ? '?' : letter[0]);
    specifier.conversion = ascii_lower(letter)[0];
    specifier.is_upper_case = specifier.conversion != letter[0];
    if (index == 0U) specifier.refuse("has the index 0, but the first is 1");
    if (letter != "%" && letter != "n")
      choose_argument(specifier, index, flags.find('<') != Text::npos);
    return specifier;
  }

 private:
  static void set_flags(FormatSpecifier& specifier, Text flags) {
    const auto has = [&](char flag) { return flags.find(flag) != Text::npos; };
    specifier.pads_on_right = has('-');
    specifier.is_alternate = has('#');
    specifier.shows_plus = has('+');
    specifier.shows_space = has(' ');
    specifier.pads_with_zeros = has('0');
    specifier.groups = has(',');
    specifier.brackets_negatives = has('(');
  }

  void choose_argument(FormatSpecifier& specifier, std::optional<std::size_t> index, bool repeats) {
    if (!repeats) last_ = index ? *index - 1 : next_in_order_++;
    if (!last_) specifier.refuse("has no earlier argument to repeat");
    specifier.argument = last_;
  }

  std::size_t next_in_order_ = 0;
  std::optional<std::size_t> last_;
};

}  // namespace

void FormatSpecifier::refuse(const std::string& reason) const {
  throw Error(spelling + " in the format " + reason);
}

FormatString::FormatString(Text format) {
  constexpr std::size_t most_specifiers = 10'000;
  SpecifierReader reader;
  std::size_t padding = 0;
  for (std::size_t percent = format.find('%'); percent != Text::npos; percent = format.find('%')) {
    if (specifiers.size() == most_specifiers)
      throw Error("the format has more than 10000 specifiers");
    const Text before = format.substr(0, percent);
    format.remove_prefix(percent);
    FormatSpecifier& specifier = specifiers.emplace_back(reader.take(format));
    specifier.text_before = before;
    padding += specifier.width + static_cast<std::size_t>(specifier.precision.value_or(0));
    if (padding > most_padding)
      throw Error("the format's widths and precisions add up to more than 1000000");
  }
  text_after = format;
}

}  // namespace hive
