// The text of SHOW FUNCTIONS and DESCRIBE FUNCTION, and of a name that neither knows.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/definitions.hpp"

namespace udfkit::loader {

// Hive's patterns of all versions: * or % for any run, . for any character, [a-c] for a class, and
// | between alternatives. Case is ignored, and _ is itself. Without a pattern all names match.
std::vector<std::string> matching(std::vector<std::string> names,
                                  const std::optional<std::string>& pattern);

// These two give the message for a name that no function has. The first has none unless an added
// plugin offers the name, and the second looks for a function that is spelt nearly the same.
std::optional<std::string> offer_from_added_plugin(std::string_view name,
                                                   std::span<const Resource> added_jars);
std::string unknown_function_message(std::string_view name,
                                     const std::vector<std::string>& function_names);

// Such as "; did you mean 'sales.f'?", where some of the names have a database. It may be empty.
std::string hint_at_name(std::string_view name, const std::vector<std::string>& names);

// Adds text line by line, with the name in place of _FUNC_.
void add_lines(std::vector<std::string>& lines, std::string_view text, std::string_view name);

void add_summary(std::vector<std::string>& lines, std::string_view summary, std::string_view name);

// The help, the examples and the signatures.
void add_details(std::vector<std::string>& lines, const ClassInfo& info, std::string_view name);

void add_synonyms(std::vector<std::string>& lines, const std::string& name,
                  const std::string& class_name,
                  const std::map<std::string, std::string>& classes_by_name);

enum class Scope { Temporary, Permanent, Auxpath, BuiltIn };

std::string_view name_in_hive(Scope scope);

// Where its code comes from. `pinned` is null unless it is permanent or belongs to a plugin.
void add_origin(std::vector<std::string>& lines, const FoundClass& found, Scope scope,
                const PinnedFunction* pinned);

// The parts of that which DESCRIBE PLUGIN has too. `title` says what the previous version was.
void add_pinned_files(std::vector<std::string>& lines, const PinnedFiles& pinned);
void add_creation(std::vector<std::string>& lines, const PinnedFiles& pinned);
void add_previous(std::vector<std::string>& lines, std::string_view title,
                  const PinnedFiles& previous);

// A line for each local source that has changed since it was pinned, with the statement to run.
void add_changed_sources(std::vector<std::string>& lines, const Definitions& definitions);

}  // namespace udfkit::loader
