// The rules of XML 1.0 that pugixml does not check. Each of these fails the call if one is broken.
#pragma once

#include <pugixml.hpp>

#include "declare.hpp"

namespace hive {

[[noreturn]] void refuse_xml(const std::string& reason);

void check_xml_characters(Text xml);
void check_xml_name(Text name);
void check_xml_declaration(pugi::xml_node declaration);

// Appends the text, with characters in place of references such as &lt; and &#60;.
void append_unescaped_xml(std::string& out, Text text);

}  // namespace hive
