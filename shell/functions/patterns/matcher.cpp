#include "matcher.hpp"

#include <unicode/uchar.h>

#include "characters.hpp"
#include "java_pattern.hpp"

namespace hive {
namespace {

PCRE2_SPTR units_of(Text text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

std::string message_of(int code) {
  PCRE2_UCHAR message[256];
  pcre2_get_error_message(code, message, sizeof message);
  return reinterpret_cast<const char*>(message);
}

}  // namespace

void Matcher::prepare(const Call& call, std::size_t argument) {
  if (!call.is_constant(argument)) return;
  if (const auto pattern = call.constant<std::optional<Text>>(argument)) compile(*pattern);
}

void Matcher::start(Text pattern, Text text) {
  if (pattern_ != pattern) compile(pattern);
  text_ = text;
  next_ = end_ = 0;
}

Matcher::Code Matcher::compiled(const std::string& translated) {
  int failure = 0;
  PCRE2_SIZE place = 0;
  Code code(
      pcre2_compile(units_of(translated), translated.size(), PCRE2_UTF, &failure, &place, nullptr));
  if (!code) throw Error("cannot be used: " + message_of(failure));
  pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);
  return code;
}

void Matcher::compile(Text pattern) try {
  constexpr Text special = "\\.[]{}()*+?^$|";
  pattern_.reset();
  code_.reset();
  code_after_empty_.reset();
  const bool is_escaped_sign =
      pattern.size() == 2 && pattern[0] == '\\' && special.find(pattern[1]) != Text::npos;
  plain_text_ = pattern.substr(is_escaped_sign ? 1 : 0);
  if (!is_escaped_sign && pattern.find_first_of(special) != Text::npos) {
    const TranslatedPattern translated = translate_pattern(pattern);
    code_ = compiled(translated.text);
    if (translated.has_last_match_anchor)
      code_after_empty_ = compiled("(?!\\G)(?:" + translated.text + ")");
    has_ascii_reference_ = translated.has_ascii_reference;
    match_.reset(pcre2_match_data_create_from_pattern(code_.get(), nullptr));
    if (!match_) throw std::bad_alloc();
  }
  pattern_ = pattern;
} catch (const Error& error) {
  throw Error("the pattern '" + std::string(pattern) + "' " + error.what(), UDFKIT_BAD_ARGUMENT);
}

bool Matcher::find_next() {
  if (next_ > text_.size()) return false;
  if (code_) {
    const bool keeps_anchor = code_after_empty_ && next_ != end_;
    const auto match = [&](auto run, std::uint32_t options) {
      return run((keeps_anchor ? code_after_empty_ : code_).get(), units_of(text_), text_.size(),
                 keeps_anchor ? end_ : next_, options | PCRE2_NO_UTF_CHECK, match_.get(), nullptr);
    };
    int outcome = match(pcre2_jit_match, 0);
    // The second is for a pattern that could not be compiled to machine code.
    if (outcome == PCRE2_ERROR_JIT_STACKLIMIT || outcome == PCRE2_ERROR_JIT_BADOPTION)
      outcome = match(pcre2_match, PCRE2_NO_JIT);
    if (outcome == PCRE2_ERROR_NOMATCH) return false;
    if (outcome < 0) throw Error("the pattern '" + *pattern_ + "' failed: " + message_of(outcome));
    begin_ = pcre2_get_ovector_pointer(match_.get())[0];
    end_ = pcre2_get_ovector_pointer(match_.get())[1];
    if (has_ascii_reference_) require_ascii_case();
  } else {
    begin_ = text_.find(plain_text_, next_);
    if (begin_ == Text::npos) return false;
    end_ = begin_ + plain_text_.size();
  }
  next_ = end_;
  if (begin_ == end_)
    next_ += std::max<std::size_t>(first_characters(text_.substr(end_), 1).size(), 1);
  return true;
}

// Only a group that has a letter outside ASCII can have been matched too freely.
void Matcher::require_ascii_case() const {
  for (std::size_t number = 1; number <= group_count(); ++number) {
    for (Text rest = group(number).value_or(""); !rest.empty();) {
      const Text character = take_characters(rest);
      const auto code = static_cast<UChar32>(code_point_of(character));
      if (code < 0x80 || u_toupper(code) == u_tolower(code)) continue;
      throw Error("the pattern '" + *pattern_ +
                  "' has a back reference under (?i), which is not supported on the letter " +
                  std::string(character) + "; (?iu) ignores the case of all letters");
    }
  }
}

std::optional<Text> Matcher::group(std::size_t number) const {
  if (number == 0) return text_.substr(begin_, end_ - begin_);
  if (number > group_count())
    throw Error("the pattern '" + *pattern_ + "' has no group " + std::to_string(number));
  const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match_.get()) + 2 * number;
  if (bounds[0] == PCRE2_UNSET) return std::nullopt;
  return text_.substr(bounds[0], bounds[1] - bounds[0]);
}

std::size_t Matcher::group_count() const {
  return code_ ? pcre2_get_ovector_count(match_.get()) - 1 : 0;
}

std::size_t Matcher::group_number(const std::string& name) const {
  const int number = code_ ? pcre2_substring_number_from_name(code_.get(), units_of(name)) : -1;
  if (number < 0) throw Error("the pattern '" + *pattern_ + "' has no group '" + name + "'");
  return static_cast<std::size_t>(number);
}

}  // namespace hive
