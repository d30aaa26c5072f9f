// A document as Java's XPath sees it in Hive: names have no prefixes, there are no namespaces, and
// text beside CDATA is one node. What Java refuses is an error, and so is a DTD.
#pragma once

#include <pugixml.hpp>

#include "declare.hpp"

namespace hive {

class XmlDocument {
 public:
  // Java keeps attributes in the order of their names, which takes time and few paths can see.
  void load(Text xml, bool sorts_attributes);

  const pugi::xml_document& root() const { return document_; }
  std::size_t node_count() const { return node_count_; }
  std::size_t sum_of_depths() const { return sum_of_depths_; }
  bool has_moved_attributes() const { return has_moved_attributes_; }
  bool has_lone_cdata() const { return has_lone_cdata_; }
  bool had_prefixes() const { return had_prefixes_; }
  bool is_ascii() const { return is_ascii_; }

  // What Java's DOM gives: nothing for an element, and only the first piece of joined text.
  std::optional<Text> value_of(const pugi::xpath_node& found) const;

 private:
  void prepare_top_level(Text xml);
  void prepare_node(pugi::xml_node node, int depth);
  void prepare_attributes(pugi::xml_node element);
  void sort_attributes(pugi::xml_node element);

  void join_text(pugi::xml_node first);
  void prepare_name(auto named);
  void set_value(auto target);

  pugi::xml_document document_;
  std::string source_;  // The document's strings lie in here.
  bool sorts_attributes_ = false;
  std::size_t node_count_ = 0;
  std::size_t sum_of_depths_ = 0;
  bool has_moved_attributes_ = false;
  bool had_prefixes_ = false;
  bool has_lone_cdata_ = false;  // With no plain text beside it.
  bool is_ascii_ = true;
  // For each node of joined text, the size of its first piece.
  HashSet<std::uint64_t> joined_nodes_;
  std::vector<std::size_t> first_sizes_;
  HashSet<Text> attribute_names_;
  std::string scratch_;
};

}  // namespace hive
