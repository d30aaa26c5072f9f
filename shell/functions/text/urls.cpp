// The parts of a URL, as java.net.URL sees them.
#include <udfkit/extras/time_text.hpp>
#include "characters.hpp"
#include "number_text.hpp"
#include "patterns/matcher.hpp"

namespace hive {
namespace {

using Part = std::optional<Text>;

// Takes what follows the mark off the end.
Part cut_at(Text& text, char mark) {
  const std::size_t at = text.find(mark);
  if (at == Text::npos) return std::nullopt;
  const Text after = text.substr(at + 1);
  text = text.substr(0, at);
  return after;
}

class Url {
 public:
  explicit Url(Text text) : is_valid_(parse(extras::trimmed(text))) {}

  Part part(Text name) const {
    if (!is_valid_) return std::nullopt;
    for (const auto& [known, value] : {std::pair<Text, Part>{"HOST", host_},
                                       {"PATH", path_},
                                       {"QUERY", query_},
                                       {"REF", fragment_},
                                       {"PROTOCOL", protocol_},
                                       {"FILE", file_},
                                       {"AUTHORITY", authority_},
                                       {"USERINFO", user_}}) {
      if (name == known) return value;
    }
    return std::nullopt;
  }

 private:
  bool parse(Text text) {
    if (ascii_lower(text.substr(0, 4)) == "url:") text.remove_prefix(4);
    const Part rest = cut_at(text, ':');
    for (const Text known : {"http", "https", "ftp", "file", "mailto", "jar", "jrt"}) {
      if (text.size() == known.size() && ascii_lower(text) == known) protocol_ = known;
    }
    if (!rest || protocol_.empty()) return false;
    file_ = *rest;
    fragment_ = cut_at(file_, '#');
    const bool is_opaque = protocol_ == "mailto" || protocol_ == "jar";
    if (!is_opaque && file_.starts_with("//") && !file_.starts_with("////")) {
      authority_ = file_.substr(2, file_.find_first_of("/?", 2) - 2);
      file_.remove_prefix(authority_->size() + 2);
    }
    path_ = file_;
    query_ = cut_at(path_, '?');
    if (is_opaque) return protocol_ == "jar" ? file_.find("!/") != Text::npos : !file_.empty();
    return !authority_ || parse_authority(*authority_);
  }

  bool parse_authority(Text text) {
    if (text.find('@') != text.rfind('@')) return true;
    if (text.find('@') != Text::npos) user_ = take_until(text, '@');
    const std::size_t bracket = text.starts_with('[') ? text.find(']') : 0;
    if (bracket == Text::npos) return false;
    host_ = text.substr(0, bracket > 0 ? bracket + 1 : text.find(':'));
    text.remove_prefix(host_.size());
    if (text.empty() || text == ":") return true;
    const std::int64_t port = parse_integer(text.substr(1)).value_or(-2);
    return text.starts_with(':') && text.find('.') == Text::npos && -1 <= port && port <= INT32_MAX;
  }

  Text protocol_;
  Text host_;
  Text path_;
  Text file_;
  Part authority_;
  Part user_;
  Part query_;
  Part fragment_;
  bool is_valid_;
};

// The key is a regular expression.
class QueryKey {
 public:
  Part value_in(const Url& url, Text key) {
    const Part query = url.part("QUERY");
    if (!query) return std::nullopt;
    matcher_.start(pattern_.assign("(&|^)").append(key).append("=([^&]*)"), *query);
    return matcher_.find_next() ? matcher_.group(2) : std::nullopt;
  }

 private:
  std::string pattern_;
  Matcher matcher_;
};

struct UrlPart {
  static Part evaluate(Text url, Text name) { return Url(url).part(name); }
};

struct UrlQueryValue {
  Part evaluate(Text url, Text name, Text key) {
    return name == "QUERY" ? query_key.value_in(Url(url), key) : std::nullopt;
  }
  QueryKey query_key;
};

struct UrlParts {
  Type initialize(const Call& call) {
    call.require_count(2, Call::any_number());
    std::vector<std::pair<std::string, Type>> columns;
    while (columns.size() + 1 < call.size())
      columns.emplace_back("c" + std::to_string(columns.size()), Type::of<Text>());
    query_keys.resize(columns.size());
    return Type::structure(columns);
  }

  void process(AnyRows& rows, Part text, Variadic<Part> names) {
    const Url url(text.value_or(""));
    Writer row = rows.add();
    for (std::size_t index = 0; index < names.size(); ++index) {
      const Text name = names[index].value_or("");
      row.field(index).set(name.starts_with("QUERY:")
                               ? query_keys[index].value_in(url, name.substr(6))
                               : url.part(name));
    }
  }

  std::vector<QueryKey> query_keys;
};

using ParseUrl = Overloads<UrlPart, UrlQueryValue>;

}  // namespace

HIVE_FUNCTION(
    "parse_url", ParseUrl,
    "(url, part[, key]) - its HOST, PATH, QUERY, REF, PROTOCOL, FILE, AUTHORITY or USERINFO",
    "('http://example.com/a?k=v', 'QUERY', 'k')", "v");
HIVE_FUNCTION("parse_url_tuple", UrlParts,
              "(url, part, ...) - one row with the parts of parse_url; QUERY:key is one value",
              "('http://example.com/a?k=v', 'PATH', 'QUERY:k')", "/a\tv");

}  // namespace hive
