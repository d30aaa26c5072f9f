// Finds the matches of a Java regular expression, as java.util.regex.Matcher does.
#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <memory>

#include "declare.hpp"

namespace hive {

class Matcher {
 public:
  // Refuses a bad constant pattern before any row comes.
  void prepare(const Call& call, std::size_t argument);
  // The pattern is compiled only when it differs from the last one.
  void start(Text pattern, Text text);
  bool find_next();
  // What the pattern of the last start matches, if that is only one text. Otherwise it is empty.
  Text plain_text() const { return code_ ? Text() : plain_text_; }

  // Of the last match.
  std::size_t begin() const { return begin_; }
  std::size_t end() const { return end_; }
  std::optional<Text> group(std::size_t number) const;
  std::size_t group_count() const;
  std::size_t group_number(const std::string& name) const;

 private:
  template <auto Free>
  struct Deleter {
    void operator()(auto* object) const { Free(object); }
  };

  using Code = std::unique_ptr<pcre2_code, Deleter<pcre2_code_free>>;

  static Code compiled(const std::string& translated);
  void compile(Text pattern);
  void require_ascii_case() const;

  std::optional<std::string> pattern_;
  Code code_;  // Null for plain text.
  // After an empty match the search moves on, but \G stays. This skips the place where it starts.
  Code code_after_empty_;
  bool has_ascii_reference_ = false;
  std::unique_ptr<pcre2_match_data, Deleter<pcre2_match_data_free>> match_;
  std::string plain_text_;
  Text text_;
  std::size_t next_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace hive
