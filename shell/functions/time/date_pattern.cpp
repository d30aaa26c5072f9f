#include "date_pattern.hpp"

namespace hive {

bool DateField::is_number() const {
  if (letter == 'M' || letter == 'L') return count <= 2;
  return Text("yYdDFwWuHkhKmsS").find(letter) != Text::npos;
}

DatePattern::DatePattern(Text pattern) {
  constexpr std::size_t longest = 65'536;
  if (pattern.size() > longest) throw Error("the date pattern is longer than 65536 bytes");
  bool is_quoted = false;
  while (!pattern.empty()) {
    const char c = pattern[0];
    std::string& plain_text = fields.empty() ? text_before : fields.back().text_after;
    std::size_t count = 1;
    if (pattern.starts_with("''")) {
      plain_text += c;
      count = 2;
    } else if (c == '\'') {
      is_quoted = !is_quoted;
    } else if (is_quoted || (c | 0x20) < 'a' || (c | 0x20) > 'z') {
      plain_text += c;
    } else {
      count = std::min(pattern.find_first_not_of(c), pattern.size());
      if (Text("GyYMLdDFwWEuaHkhKmsSzZX").find(c) == Text::npos)
        throw BadDatePattern(std::string("the date pattern has the unknown letter ") + c +
                             "; put plain text in single quotes");
      if (c == 'X' && count > 3)
        throw BadDatePattern("the date pattern has more than three X in a row");
      fields.push_back({c, count, {}});
    }
    pattern.remove_prefix(count);
  }
  if (is_quoted) throw BadDatePattern("the date pattern has a quote that is not closed");
}

}  // namespace hive
