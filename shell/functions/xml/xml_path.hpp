// An XPath 1.0 expression, run by pugixml. Where that would answer otherwise than Java, or take
// very long, the call fails.
#pragma once

#include <pugixml.hpp>
#include <span>

#include "declare.hpp"

namespace hive {

class XmlDocument;

class XmlPath {
 public:
  explicit XmlPath(Text text);

  const pugi::xpath_query& query() const { return query_; }
  bool sees_attribute_order() const { return sees_attribute_order_; }

  void check_for(const XmlDocument& document) const;

 private:
  using Tokens = std::span<const Text>;

  void study_steps(Tokens tokens);
  void study_call(Text function, Tokens rest);

  void check_cost(const XmlDocument& document) const;
  void check_text_argument(Text function, Tokens argument) const;

  std::string text_;
  pugi::xpath_query query_;
  bool sees_attribute_order_ = false;
  bool asks_for_names_ = false;
  bool seeks_any_text_ = false;
  bool steps_sideways_ = false;
  int far_steps_ = 0;
  std::string counts_bytes_in_;  // A function that pugixml runs on bytes, not characters.
  int cost_degree_ = 1;          // The work may grow as the number of nodes to this power.
};

}  // namespace hive
