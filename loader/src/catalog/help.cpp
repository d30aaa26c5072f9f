#include "catalog/help.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <sstream>

#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

bool matches_pattern(std::string_view name, std::string_view pattern) {
  std::istringstream alternatives(to_lower(pattern));
  for (std::string alternative; std::getline(alternatives, alternative, '|');) {
    std::string glob(trim(alternative));
    std::ranges::replace(glob, '%', '*');
    std::ranges::replace(glob, '.', '?');
    if (fnmatch(glob.c_str(), std::string(name).c_str(), 0) == 0) return true;
  }
  return false;
}

std::string_view change_of(const Pin& pin) {
  switch (compare_source(Source::parse(pin.source), pin.digest)) {
    case SourceState::Same: return "no";
    case SourceState::Changed: return "yes";
    case SourceState::Unreadable: return "it is gone, or cannot be read";
    default: return "unknown, since it is not local";
  }
}

void add_pin(std::vector<std::string>& lines, const Pin& pin) {
  lines.push_back("Resource:" + Source::parse(pin.source).shown());
  lines.push_back("Digest:sha256=" + pin.digest);
  lines.push_back(fmt::format("Source changed:{}", change_of(pin)));
}

std::string no_such_function(std::string_view name) {
  return fmt::format("there is no function '{}'", name);
}

}  // namespace

std::vector<std::string> matching(std::vector<std::string> names,
                                  const std::optional<std::string>& pattern) {
  if (pattern)
    std::erase_if(names, [&](const std::string& name) { return !matches_pattern(name, *pattern); });
  return names;
}

std::optional<std::string> offer_from_added_plugin(std::string_view name,
                                                   std::span<const Resource> added_jars) {
  const auto offered = default_names(added_jars);
  if (!offered.contains(to_lower(name))) return std::nullopt;
  return fmt::format("{}; an added plugin has it, so run CREATE TEMPORARY FUNCTION {} AS '{}'",
                     no_such_function(name), name, offered.at(to_lower(name)));
}

std::string unknown_function_message(std::string_view name,
                                     const std::vector<std::string>& function_names) {
  return no_such_function(name) + hint_at_name(name, function_names);
}

std::string hint_at_name(std::string_view name, const std::vector<std::string>& names) {
  const std::string_view bare = name.substr(name.find('.') + 1);
  const std::string ending = "." + to_lower(bare);
  for (const std::string& other : names) {
    if (other.ends_with(ending)) return fmt::format("; did you mean '{}'?", other);
  }
  std::string hint = did_you_mean(name, names);
  for (const std::string& other : names) {
    if (hint.empty() && !did_you_mean(bare, {other.substr(other.find('.') + 1)}).empty())
      hint = "; did you mean '" + other + "'?";
  }
  return hint;
}

void add_lines(std::vector<std::string>& lines, std::string_view text, std::string_view name) {
  std::istringstream stream(boost::replace_all_copy(std::string(text), "_FUNC_", name));
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
}

void add_summary(std::vector<std::string>& lines, std::string_view summary, std::string_view name) {
  add_lines(lines, summary.empty() ? "There is no documentation for function '_FUNC_'" : summary,
            name);
}

void add_details(std::vector<std::string>& lines, const ClassInfo& info, std::string_view name) {
  add_lines(lines, info.help, name);
  if (!info.examples.empty()) lines.emplace_back("Example:");
  for (const Example& example : info.examples) {
    add_lines(lines,
              fmt::format("  > SELECT {};\n  {}", example.call,
                          boost::replace_all_copy(example.result, "\n", "\n  ")),
              name);
  }
  for (const std::string& call : info.declared_calls())
    lines.push_back(fmt::format("Signature:{}{}", name, call));
}

void add_synonyms(std::vector<std::string>& lines, const std::string& name,
                  const std::string& class_name,
                  const std::map<std::string, std::string>& classes_by_name) {
  std::vector<std::string_view> others;
  for (const auto& [other, its_class] : classes_by_name) {
    if (its_class == class_name && other != name) others.emplace_back(other);
  }
  if (!others.empty()) lines.push_back(fmt::format("Synonyms: {}", fmt::join(others, ", ")));
}

std::string_view name_in_hive(Scope scope) {
  switch (scope) {
    case Scope::Temporary: return "TEMPORARY";
    case Scope::Permanent: return "PERSISTENT";
    case Scope::Auxpath: return "AUXPATH";
    default: return "BUILTIN";
  }
}

void add_origin(std::vector<std::string>& lines, const FoundClass& found, Scope scope,
                const PinnedFunction* pinned) {
  lines.push_back("Function class:" + found.info->class_name);
  lines.push_back(fmt::format("Function type:{}", name_in_hive(scope)));
  if (!found.jar.plugin) return;
  if (pinned != nullptr) {
    add_pinned_files(lines, pinned->current);
  } else {
    add_pin(lines, {found.jar.source.shown(), found.jar.digest});
    for (const Resource& library : found.jar.libraries)
      add_pin(lines, {library.source.shown(), library.digest});
  }
  if (found.is_fenced) lines.emplace_back("Fenced:yes");
  lines.push_back(fmt::format("Function kind:{}", name_of(found.info->kind)));
  lines.push_back(fmt::format("Plugin:{} {}", found.jar.plugin->manifest().name,
                              found.jar.plugin->manifest().version));
  if (pinned == nullptr) return;
  if (!pinned->plugin.empty()) lines.push_back("Installed with:PLUGIN " + pinned->plugin);
  add_creation(lines, pinned->current);
  if (pinned->previous) add_previous(lines, pinned->previous->class_name, *pinned->previous);
}

void add_pinned_files(std::vector<std::string>& lines, const PinnedFiles& pinned) {
  pinned.for_each([&](ResourceKind, const Pin& each) { add_pin(lines, each); });
}

void add_creation(std::vector<std::string>& lines, const PinnedFiles& pinned) {
  lines.push_back(fmt::format("Created:{} by {}", pinned.created_at, pinned.created_by));
}

void add_previous(std::vector<std::string>& lines, std::string_view title,
                  const PinnedFiles& previous) {
  lines.push_back(fmt::format("Previous:{} of {}, sha256={}, created {} by {}", title,
                              Source::parse(previous.jars[0].source).shown(),
                              previous.jars[0].digest, previous.created_at, previous.created_by));
  const auto add = [&](std::string_view kind, std::span<const Pin> pins) {
    for (const Pin& each : pins) {
      lines.push_back(fmt::format("Previous {}:{}, sha256={}", kind,
                                  Source::parse(each.source).shown(), each.digest));
    }
  };
  add("jar", std::span(previous.jars).subspan(1));
  add("library", previous.libraries);
  add("file", previous.files);
}

void add_changed_sources(std::vector<std::string>& lines, const Definitions& definitions) {
  // Many functions share a file.
  std::map<std::pair<std::string, std::string>, SourceState> compared;
  const auto add = [&](std::string_view kind, const std::string& name, const PinnedFiles& pinned) {
    pinned.for_each([&](ResourceKind, const Pin& each) {
      const Source source = Source::parse(each.source);
      const auto [entry, is_new] = compared.try_emplace({each.source, each.digest});
      if (is_new) entry->second = compare_source(source, each.digest);
      if (entry->second != SourceState::Changed) return;
      lines.push_back(fmt::format("{}: {} has changed; {} {} {} takes it", name, source.shown(),
                                  source.digest.empty() ? "RELOAD" : "CREATE OR REPLACE", kind,
                                  name));
    });
  };
  for (const auto& [name, plugin] : definitions.plugins) add("PLUGIN", name, plugin->current);
  for (const auto& [name, function] : definitions.functions) {
    if (function->plugin.empty()) add("FUNCTION", name, function->current);
  }
}

}  // namespace udfkit::loader
