// What the fuzzers run. Only a loader::Error may come out of any input.
#pragma once

#include <cstdlib>
#include <string_view>

#include "plugins/elf_file.hpp"
#include "plugins/notes.hpp"
#include "udfkit/loader/statement.hpp"
#include "udfkit/loader/text.hpp"
#include "udfkit/loader/tokens.hpp"

namespace udfkit::fuzz {

// A library, or else notes with a line break between them.
inline void manifest(std::string_view bytes) try {
  std::vector<std::string> notes;
  if (!bytes.starts_with('{')) notes = loader::read_elf_file(bytes).manifest_notes;
  for (; bytes.starts_with('{');
       bytes.remove_prefix(std::min(notes.back().size() + 1, bytes.size())))
    notes.emplace_back(bytes.substr(0, bytes.find('\n')));
  loader::parse_manifest(notes);
} catch (const loader::Error&) {
}

inline void type(std::string_view text) {
  loader::Type parsed;
  try {
    parsed = loader::Type::parse(text);
  } catch (const loader::Error&) {
    return;
  }
  if (loader::Type::parse(parsed.spelling()) != parsed) std::abort();
}

inline void statement(std::string_view bytes) try {
  if (loader::mask_credentials(bytes).size() != bytes.size()) std::abort();
  const std::string script = loader::script_text(bytes);
  for (const std::string_view text : loader::split_script(script).statements) {
    for (const loader::Token& token : loader::tokenize(text)) token.value();
    loader::parse_statement(loader::substitute_variables(text, {{"hivevar:a", "it's"}}));
  }
} catch (const loader::Error&) {
}

}  // namespace udfkit::fuzz
