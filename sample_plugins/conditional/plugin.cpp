#include <udfkit/udfkit.hpp>

#include <udfkit/extras/url_coding.hpp>

namespace conditional {

struct DecodeUtf8 {
  std::optional<std::string_view> evaluate(std::string_view text) { return coder.decode(text); }
  udfkit::extras::UrlCoder coder;
};

struct DecodeCharset {
  std::optional<std::string_view> evaluate(std::string_view text, std::string_view charset) {
    if (!coder.charset.choose(charset))
      throw udfkit::ArgumentError(1,
                                  "is '" + std::string(charset) + "', which is no known charset");
    return coder.decode(text);
  }
  udfkit::extras::UrlCoder coder;
};

using UrlDecode = udfkit::Overloads<DecodeUtf8, DecodeCharset>;

}  // namespace conditional

UDFKIT_PLUGIN("conditional", "1.0.0");
UDFKIT_FUNCTION(conditional::UrlDecode, .name = "urldecode",
                .summary = "_FUNC_(s[, charset]) - s with its + and %XX escapes decoded",
                .help =
                    "The charset is UTF-8 by default. A malformed escape gives NULL, and bytes "
                    "that the charset lacks give U+FFFD.",
                .examples = {{"_FUNC_('a+%E4%B8%AD')", "a 中"}, {"_FUNC_('%D6%D0', 'GBK')", "中"}});
