#include "catalog/metastore_state.hpp"

#include <algorithm>
#include <cmath>

#include "support/files.hpp"
#include "support/json.hpp"
#include "udfkit/loader/format.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

constexpr int latest_format = 2;

// A key that is not understood would be lost at the next write.
void require_known_keys(const Json& object, std::initializer_list<std::string_view> known) {
  if (!object.is_object()) fail("a JSON {} stands in place of an object", object.type_name());
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    if (std::ranges::find(known, key) == known.end()) fail("the key \"{}\" is unknown", key);
  }
}

bool is_stored_name(std::string_view name) { return is_plain_name(name) && name == to_lower(name); }

std::vector<Pin> parse_pins(const Json::array_t& list) {
  std::vector<Pin> pins;
  for (const Json& json : list) {
    require_known_keys(json, {"source", "sha256"});
    const Pin& pin = pins.emplace_back(
        Pin{required<std::string>(json, "source"), required<std::string>(json, "sha256")});
    if (pin.source.empty()) fail("a \"source\" is empty");
    if (!is_sha256(pin.digest)) fail("a \"sha256\" is not 64 hexadecimal digits in lower case");
  }
  return pins;
}

PinnedFiles parse_pinned_files(const Json& json) {
  PinnedFiles pinned{parse_pins(required<Json::array_t>(json, "jars")),
                     parse_pins(optional_list(json, "libraries")),
                     parse_pins(optional_list(json, "files")),
                     optional<bool>(json, "fenced"),
                     required<std::string>(json, "created"),
                     required<std::string>(json, "by")};
  if (pinned.jars.empty()) fail("\"jars\" is empty");
  return pinned;
}

FunctionVersion parse_version(const Json& json) {
  return {parse_pinned_files(json), required<std::string>(json, "class")};
}

// `kind` is "function" or "plugin".
std::string parse_full_name(const Json& json, std::string_view key, std::string_view kind) {
  auto name = required<std::string>(json, key);
  const std::size_t dot = name.find('.');
  if (dot == std::string::npos || !is_stored_name(std::string_view(name).substr(dot + 1)))
    fail("its name is not database.{} in lower case", kind);
  return name;
}

void add_function(const Json& json, MetastoreState& state) {
  require_known_keys(
      json, {"name", "class", "jars", "libraries", "files", "created", "by", "fenced", "previous"});
  std::string name = parse_full_name(json, "name", "function");
  PinnedFunction function{parse_version(json)};
  if (const auto previous = json.find("previous"); previous != json.end()) {
    require_known_keys(*previous,
                       {"class", "jars", "libraries", "files", "created", "by", "fenced"});
    function.previous = parse_version(*previous);
  }
  const std::size_t count = state.functions.size();
  state.functions.emplace_hint(state.functions.end(), std::move(name),
                               std::make_shared<const PinnedFunction>(std::move(function)));
  if (state.functions.size() == count) fail("an earlier function has the same name");
}

PluginVersion parse_plugin_version(const Json& json, const std::string& database) {
  PluginVersion version{parse_pinned_files(json), {}};
  for (const Json& function : required<Json::array_t>(json, "functions")) {
    require_known_keys(function, {"name", "class", "jar"});
    const auto name = required<std::string>(function, "name");
    if (!name.starts_with(database + ".") || !is_stored_name(name.substr(database.size() + 1)))
      fail("'{}' is not {}.function in lower case", name, database);
    const auto jar = optional<double>(function, "jar");
    if (jar < 0 || jar >= static_cast<double>(version.jars.size()) || jar != std::trunc(jar))
      fail("the \"jar\" of {} is no place in \"jars\"", name);
    const PluginMember member{required<std::string>(function, "class"),
                              static_cast<std::size_t>(jar)};
    if (!version.functions.emplace(name, member).second) fail("{} stands twice", name);
  }
  if (version.functions.empty()) fail("\"functions\" is empty");
  return version;
}

void add_plugin(const Json& json, MetastoreState& state) {
  require_known_keys(json, {"plugin", "functions", "jars", "libraries", "files", "created", "by",
                            "fenced", "previous"});
  const std::string name = parse_full_name(json, "plugin", "plugin");
  const std::string database = name.substr(0, name.find('.'));
  if (state.plugins.contains(name)) fail("an earlier plugin has the same name");
  InstalledPlugin plugin{parse_plugin_version(json, database)};
  if (const auto previous = json.find("previous"); previous != json.end()) {
    require_known_keys(*previous,
                       {"functions", "jars", "libraries", "files", "created", "by", "fenced"});
    plugin.previous = parse_plugin_version(*previous, database);
  }
  state.put_plugin(name, std::move(plugin));
}

// Such as "in function 2 (default.f), the key ...".
std::string fault_in(std::string_view kind, std::size_t number, const Json& entry,
                     std::string_view name_key, const Error& error) {
  const auto name = entry.find(name_key);
  return fmt::format(
      "in {} {}{}, {}", kind, number,
      name != entry.end() && name->is_string() ? " (" + name->get<std::string>() + ")" : "",
      error.what());
}

void check_format(const Json& root) {
  const auto format = required<double>(root, "format");
  if (format > latest_format) {
    throw LaterFormat(fmt::format(
        "has \"format\": {}, from a later udfkit; this one reads formats up to {}, so upgrade it",
        format, latest_format));
  }
  if (format != 1 && format != latest_format) fail("\"format\" is {}, which never was one", format);
}

// The oldest that can hold the state, so that an older udfkit can share the home for as long as
// possible. It must not read a function with libraries, which it would run on the system's copies.
int format_for(const MetastoreState& state) {
  const bool has_libraries = std::ranges::any_of(state.functions, [](const auto& entry) {
    const auto& [current, previous, plugin] = *entry.second;
    return !current.libraries.empty() || (previous && !previous->libraries.empty());
  });
  return has_libraries || !state.plugins.empty() ? 2 : 1;
}

// Written piece by piece, since building a JSON tree of 10,000 functions takes longer than a CREATE
// may.
void append_member(std::string& out, std::string_view before, std::string_view text) {
  if (!is_valid_utf8(text))
    fail("the metastore holds only UTF-8, and a path or a name here is not");
  append_json_string(out += before, text);
}

void append_pins(std::string& out, std::string_view before, const std::vector<Pin>& pins) {
  if (pins.empty()) return;
  out += before;
  for (const Pin& pin : pins) {
    append_member(out, &pin == pins.data() ? "[{\"source\": " : ", {\"source\": ", pin.source);
    append_member(out, ", \"sha256\": ", pin.digest);
    out += '}';
  }
  out += ']';
}

void append_pinned_files(std::string& out, const PinnedFiles& pinned,
                         const std::string& line_break) {
  append_member(out, "\"created\": ", pinned.created_at);
  append_member(out, ", \"by\": ", pinned.created_by);
  if (pinned.is_fenced) out += ", \"fenced\": true";
  append_pins(out, line_break + "\"jars\": ", pinned.jars);
  append_pins(out, line_break + "\"libraries\": ", pinned.libraries);
  append_pins(out, line_break + "\"files\": ", pinned.files);
}

void append_version(std::string& out, const FunctionVersion& version,
                    const std::string& line_break) {
  append_member(out, "\"class\": ", version.class_name);
  append_pinned_files(out += ", ", version, line_break);
}

// Each function has its full name, by which a udfkit that cannot read the file still knows not to
// run a built-in in its place.
void append_version(std::string& out, const PluginVersion& version, const std::string& line_break) {
  append_pinned_files(out, version, line_break);
  out += line_break + "\"functions\": [";
  for (const auto& [name, member] : version.functions) {
    out += line_break.substr(out.back() == '[' ? 1 : 0);
    append_member(out, "  {\"name\": ", name);
    append_member(out, ", \"class\": ", member.class_name);
    out += member.jar == 0 ? "}" : fmt::format(", \"jar\": {}}}", member.jar);
  }
  out += ']';
}

// `entry` is a function or a plugin.
void append_entry(std::string& out, std::string_view name_key, const std::string& name,
                  const auto& entry) {
  out += out.back() == '[' ? "\n    {" : ",\n    {";
  append_member(out, name_key, name);
  append_version(out += ", ", entry.current, ",\n     ");
  if (entry.previous) {
    append_version(out += ",\n     \"previous\": {", *entry.previous, ",\n       ");
    out += '}';
  }
  out += '}';
}

}  // namespace

MetastoreState parse_metastore(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    fail("it is UTF-16; save it as UTF-8");
  // The parser would take a NUL for the end, and what follows would be lost.
  if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos) {
    fail("line {} has a NUL byte", std::ranges::count(text.substr(0, nul), '\n') + 1);
  }
  MetastoreState state;
  std::string fault;  // It counts only once the format is known.
  const auto take_function = [&](const Json& json) {
    const std::size_t number = state.functions.size() + 1;
    try {
      if (fault.empty()) add_function(json, state);
    } catch (const Error& error) {
      fault = fault_in("function", number, json, "name", error);
    }
  };
  // Each function is taken as it ends, since a tree of them all is slow to build and to free.
  bool is_in_functions = false;
  const Json root =
      parse_json_object(text, [&](int depth, Json::parse_event_t event, const Json& json) {
        if (depth == 1 && event == Json::parse_event_t::key) is_in_functions = json == "functions";
        const bool is_function =
            is_in_functions && depth == 2 && event == Json::parse_event_t::object_end;
        if (is_function) take_function(json);
        return !is_function;
      });
  check_format(root);
  require_known_keys(root, {"format", "databases", "functions", "plugins"});
  for (const std::string& name : required<std::vector<std::string>>(root, "databases")) {
    if (!is_stored_name(name)) fail("in \"databases\", '{}' is not a name in lower case", name);
    state.databases.insert(name);
  }
  for (const Json& other : required<Json::array_t>(root, "functions")) take_function(other);
  if (!fault.empty()) throw Error(fault);
  for (const Json& plugin : optional_list(root, "plugins")) {
    try {
      add_plugin(plugin, state);
    } catch (const Error& error) {
      throw Error(fault_in("plugin", state.plugins.size() + 1, plugin, "plugin", error));
    }
  }
  for (const auto& [name, function] : state.functions) {
    if (!state.databases.contains(name.substr(0, name.find('.'))))
      fail("in function {}, its database is not in \"databases\"", name);
  }
  return state;
}

std::string to_json_text(const MetastoreState& state) {
  std::string out = fmt::format("{{\n  \"format\": {},\n  \"databases\": [", format_for(state));
  for (const std::string& name : state.databases)
    append_member(out, name == *state.databases.begin() ? "\n    " : ",\n    ", name);
  out += "\n  ],\n  \"functions\": [";
  for (const auto& [name, function] : state.functions) {
    if (function->plugin.empty()) append_entry(out, "\"name\": ", name, *function);
  }
  if (!state.plugins.empty()) out += "\n  ],\n  \"plugins\": [";
  for (const auto& [name, plugin] : state.plugins) append_entry(out, "\"plugin\": ", name, *plugin);
  return out += "\n  ]\n}\n";
}

}  // namespace udfkit::loader
