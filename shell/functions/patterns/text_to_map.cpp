#include "characters.hpp"
#include "matcher.hpp"

namespace hive {
namespace {

class TextToMap {
 public:
  using Given = std::optional<Text>;

  void initialize(const Call& call) {
    between_entries_.prepare(call, 1);
    after_key_.prepare(call, 2);
  }

  // NULL gives an empty map, and a NULL separator is the usual one.
  void evaluate(MapWriter<Text, Given> out, Given text, Given between_entries = std::nullopt,
                Given after_key = std::nullopt) {
    if (!text) return;
    split(*text, between_entries.value_or(","));
    keys_.clear();
    values_.clear();
    for (const Text entry : entries_) add(entry, after_key.value_or(":"));
    for (std::size_t index = 0; index < keys_.size(); ++index)
      out.insert(keys_[index], values_[index]);
  }

 private:
  // Java does not split at an empty match at the start.
  static bool find_separator(Matcher& matcher) {
    return matcher.find_next() && (matcher.end() > 0 || matcher.find_next());
  }

  // Empty entries at the end are dropped.
  void split(Text text, Text pattern) {
    entries_.clear();
    between_entries_.start(pattern, text);
    if (const Text separator = between_entries_.plain_text(); !separator.empty()) {
      for_each_piece(text, separator, [&](Text entry, bool) { entries_.push_back(entry); });
    } else {
      std::size_t start = 0;
      for (; find_separator(between_entries_); start = between_entries_.end())
        entries_.push_back(text.substr(start, between_entries_.begin() - start));
      entries_.push_back(text.substr(start));
    }
    while (!text.empty() && !entries_.empty() && entries_.back().empty()) entries_.pop_back();
  }

  // A repeated key keeps its first place and its last value.
  void add(Text entry, Text pattern) {
    after_key_.start(pattern, entry);
    const bool has_value = find_separator(after_key_);
    const auto key = keys_.insert(has_value ? entry.substr(0, after_key_.begin()) : entry);
    Given& value = key.is_new ? values_.emplace_back() : values_[key.position];
    value.reset();
    if (has_value) value = entry.substr(after_key_.end());
  }

  Matcher between_entries_;
  Matcher after_key_;
  std::vector<Text> entries_;
  HashSet<Text> keys_;
  std::vector<Given> values_;
};

}  // namespace

HIVE_FUNCTION("str_to_map", TextToMap,
              "(s[, between_entries[, after_key]]) - a map from s, split at two Java regular "
              "expressions, by default ',' and ':'",
              "('a:1,b:2')", R"({"a":"1","b":"2"})");

}  // namespace hive
