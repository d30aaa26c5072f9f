#include "xml_document.hpp"

#include <map>

#include <udfkit/extras/time_text.hpp>
#include "characters.hpp"

#include "xml_syntax.hpp"

namespace hive {
namespace {

bool is_text_node(pugi::xml_node node) {
  return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
}

void require_allocated(bool has_worked) {
  if (!has_worked) throw std::bad_alloc();
}

}  // namespace

// Gives it the text in scratch_.
void XmlDocument::set_value(auto target) {
  is_ascii_ = is_ascii_ && hive::is_ascii(scratch_);
  require_allocated(target.set_value(scratch_.c_str()));
}

void XmlDocument::prepare_name(auto named) {
  const Text name = named.name();
  if (!is_ascii_) check_xml_name(name);
  const std::size_t colon = name.find(':');
  if (colon == Text::npos) return;
  if (colon == 0 || colon + 1 == name.size() || colon != name.rfind(':'))
    refuse_xml("a name has a colon that ends no prefix");
  had_prefixes_ = true;
  scratch_ = name.substr(colon + 1);
  require_allocated(named.set_name(scratch_.c_str()));
}

void XmlDocument::load(Text xml, bool sorts_attributes) {
  check_xml_characters(xml);
  sorts_attributes_ = sorts_attributes;
  node_count_ = 0;
  sum_of_depths_ = 0;
  has_moved_attributes_ = false;
  had_prefixes_ = false;
  has_lone_cdata_ = false;
  is_ascii_ = hive::is_ascii(xml);
  joined_nodes_.clear();
  first_sizes_.clear();
  source_ = xml;
  // pugixml would let a bad reference pass, and drop text outside the root.
  constexpr unsigned options =
      (pugi::parse_full & ~pugi::parse_escapes) | pugi::parse_ws_pcdata | pugi::parse_fragment;
  const pugi::xml_parse_result outcome = document_.load_buffer_inplace(
      source_.data(), source_.size() + 1, options, pugi::encoding_utf8);
  require_allocated(outcome.status != pugi::status_out_of_memory);
  if (!outcome) {
    refuse_xml(ascii_lower(outcome.description()) + " at byte " + std::to_string(outcome.offset));
  }
  prepare_top_level(xml);
}

void XmlDocument::prepare_top_level(Text xml) {
  int roots = 0;
  bool has_doctype = false;
  for (pugi::xml_node node = document_.first_child(), next; !node.empty(); node = next) {
    next = node.next_sibling();
    if (node.type() == pugi::node_declaration) {
      if (node.offset_debug() != 2) refuse_xml("its declaration is not at its very start");
      check_xml_declaration(node);
    } else if (node.type() == pugi::node_doctype) {
      if (roots > 0 || std::exchange(has_doctype, true)) refuse_xml("its DOCTYPE is out of place");
      const Text name = extras::trimmed(node.value());
      if (name.empty() || xml[static_cast<std::size_t>(node.offset_debug()) - 1] == 'E')
        refuse_xml("its DOCTYPE has no name");
      if (name.find_first_of("[\"'<& \t\r\n") != Text::npos)
        refuse_xml("a DTD is not supported, since its entities and defaults would be ignored");
    } else if (is_text_node(node)) {
      if (node.type() == pugi::node_cdata || !extras::trimmed(node.value()).empty())
        refuse_xml("it has text outside its root element");
    } else {
      if (node.type() == pugi::node_element) ++roots;
      prepare_node(node, 1);
      continue;
    }
    document_.remove_child(node);
  }
  if (roots != 1) refuse_xml("it must have one root element");
  if (!extras::trimmed(xml).ends_with('>')) refuse_xml("it has text outside its root element");
}

void XmlDocument::prepare_node(pugi::xml_node node, int depth) {
  constexpr int most_depth = 256;
  ++node_count_;
  sum_of_depths_ += static_cast<std::size_t>(depth);
  switch (node.type()) {
    case pugi::node_element:
      if (depth > most_depth)
        refuse_xml("it nests more than " + std::to_string(most_depth) + " elements deep");
      prepare_name(node);
      prepare_attributes(node);
      for (pugi::xml_node child = node.first_child(); !child.empty(); child = child.next_sibling())
        prepare_node(child, depth + 1);
      return;
    case pugi::node_comment:
      if (const Text text = node.value(); text.find("--") != Text::npos || text.ends_with('-'))
        refuse_xml("a comment has -- in it");
      return;
    case pugi::node_pi: return check_xml_name(node.name());
    default: return join_text(node);
  }
}

void XmlDocument::prepare_attributes(pugi::xml_node element) {
  if (element.first_attribute().empty()) return;
  attribute_names_.clear();
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (!attribute_names_.insert(Text(attribute.name())).is_new)
      refuse_xml("an element has an attribute twice");
  }
  node_count_ += attribute_names_.size();
  if (sorts_attributes_ && !std::ranges::is_sorted(attribute_names_)) sort_attributes(element);
  for (const pugi::xml_attribute attribute : element.attributes()) {
    const Text value = attribute.value();
    const Text name = attribute.name();
    if (value.find('<') != Text::npos) refuse_xml("an attribute has a <; write &lt;");
    if (value.find('&') != Text::npos) {
      scratch_.clear();
      append_unescaped_xml(scratch_, value);
      set_value(attribute);
    }
    // pugixml's XPath skips a declaration of a namespace by its name.
    if (!name.starts_with("xmlns:")) prepare_name(attribute);
  }
}

// They are made anew, since pugixml takes the order of parsed nodes from where their names lie.
void XmlDocument::sort_attributes(pugi::xml_node element) {
  std::map<std::string, std::string> sorted;
  for (const pugi::xml_attribute attribute : element.attributes())
    sorted.emplace(attribute.name(), attribute.value());
  element.remove_attributes();
  has_moved_attributes_ = true;
  for (const auto& [name, value] : sorted)
    require_allocated(element.append_attribute(name.c_str()).set_value(value.c_str()));
}

void XmlDocument::join_text(pugi::xml_node first) {
  const Text alone = first.value();
  if (first.type() == pugi::node_pcdata && !is_text_node(first.next_sibling()) &&
      alone.find('&') == Text::npos && alone.find(']') == Text::npos)
    return;
  scratch_.clear();
  bool is_all_cdata = true;
  const auto append = [&](pugi::xml_node piece) {
    const Text text = piece.value();
    if (piece.type() == pugi::node_cdata) {
      scratch_ += text;
    } else {
      is_all_cdata = false;
      if (text.find("]]>") != Text::npos) refuse_xml("it has ]]> outside CDATA");
      append_unescaped_xml(scratch_, text);
    }
  };
  append(first);
  joined_nodes_.insert(std::uint64_t{first.hash_value()});
  first_sizes_.push_back(scratch_.size());
  for (pugi::xml_node next; is_text_node(next = first.next_sibling());) {
    append(next);
    first.parent().remove_child(next);
  }
  has_lone_cdata_ |= is_all_cdata;
  set_value(first);
}

std::optional<Text> XmlDocument::value_of(const pugi::xpath_node& found) const {
  if (!found.attribute().empty()) return found.attribute().value();
  const pugi::xml_node node = found.node();
  if (node.type() == pugi::node_element || node.type() == pugi::node_document) return std::nullopt;
  const auto joined = joined_nodes_.find(std::uint64_t{node.hash_value()});
  return Text(node.value()).substr(0, joined ? first_sizes_[*joined] : Text::npos);
}

}  // namespace hive
