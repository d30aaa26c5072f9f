#include "plugins/notes.hpp"

#include <algorithm>
#include <set>

#include "support/json.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
namespace {

FunctionKind parse_kind(const std::string& name) {
  for (const FunctionKind kind :
       {FunctionKind::Scalar, FunctionKind::Table, FunctionKind::Aggregate}) {
    if (name == name_of(kind)) return kind;
  }
  fail("the kind '{}' is not scalar, table or aggregate", name);
}

Signature parse_signature(const Json& json,
                          const std::function<Type(std::string_view)>& substitute = nullptr) {
  Signature signature{{},
                      Type::parse(required<std::string>(json, "result"), substitute),
                      optional<bool>(json, "variadic"),
                      optional<std::vector<std::size_t>>(json, "constants")};
  for (const std::string& spelling : required<std::vector<std::string>>(json, "parameters")) {
    signature.parameters.push_back(Type::parse(spelling, substitute));
  }
  if (signature.is_variadic && signature.parameters.empty())
    fail("a variadic signature has no parameter");
  return signature;
}

Template parse_template(const Json& json) {
  Template parsed{required<std::vector<std::string>>(json, "parameters"),
                  required<std::string>(json, "result"),
                  {},
                  parse_signature(json, [](std::string_view) { return Type(); })};
  for (const char* name : {"T", "U"}) {
    if (!json.contains("variables") || !json["variables"].contains(name)) continue;
    for (const std::string& spelling : required<std::vector<std::string>>(json["variables"], name))
      parsed.variables[name].push_back(Type::parse(spelling));
  }
  return parsed;
}

void parse_calls(const Json& note, ClassInfo& info) {
  std::set<std::string> spellings;
  for (const Json& json : optional_list(note, "signatures")) {
    const Signature& signature = info.signatures.emplace_back(parse_signature(json));
    if (info.kind == FunctionKind::Table && signature.result.id() != TypeId::Struct)
      fail("a table function's result must be a struct of its columns");
    if (!spellings.insert(signature.spelling()).second)
      fail("two overloads take {}", signature.spelling());
    info.takes_instants |= std::ranges::any_of(signature.parameters, has_instant);
  }
  if (!info.signatures.empty()) return;
  for (const Json& json : optional_list(note, "templates"))
    info.templates.push_back(parse_template(json));
  info.takes_instants = optional<bool>(note, "instants");
}

void parse_class(const Json& note, ClassInfo& info) {
  info.kind = parse_kind(required<std::string>(note, "kind"));
  info.default_name = to_lower(optional<std::string>(note, "name"));
  if (!info.default_name.empty() && !is_plain_name(info.default_name))
    fail("the name '{}' may have only letters, digits and _", info.default_name);
  parse_calls(note, info);
  info.constants = optional<std::vector<std::size_t>>(note, "constants");
  info.is_deterministic = optional(note, "deterministic", true);
  info.handles_null = optional<bool>(note, "handles_null");
  info.is_stateful = optional<bool>(note, "stateful");
  info.forwards_on_close = optional<bool>(note, "forwards_on_close");
  info.has_any_order = optional<bool>(note, "any_order");
  info.summary = optional<std::string>(note, "summary");
  info.help = optional<std::string>(note, "help");
  for (const Json& example : optional_list(note, "examples")) {
    info.examples.push_back(
        {required<std::string>(example, "call"), required<std::string>(example, "result")});
  }
}

void add_note(const Json& note, Manifest& manifest) {
  if (note.contains("plugin")) {
    if (!manifest.name.empty()) fail("it names the plugin twice");
    manifest.name = required<std::string>(note, "plugin");
    manifest.version = optional<std::string>(note, "version");
    return;
  }
  ClassInfo& info = manifest.classes.emplace_back();
  info.class_name = required<std::string>(note, "class");
  if (info.class_name.empty()) fail("a class has an empty name");
  try {
    parse_class(note, info);
  } catch (const Error& error) {
    fail("in the class '{}', {}", info.class_name, error.what());
  }
}

void refuse_repeats(const Manifest& manifest) {
  std::set<std::string_view> classes;
  std::set<std::string_view> names;
  for (const ClassInfo& info : manifest.classes) {
    if (!classes.insert(info.class_name).second)
      fail("it declares the class '{}' twice", info.class_name);
    if (!info.default_name.empty() && !names.insert(info.default_name).second)
      fail("two classes have the name '{}'", info.default_name);
  }
}

template <class Step>
void blaming_the_manifest(Step step) {
  try {
    step();
  } catch (const Error& error) {
    fail("has a bad manifest: {}", error.what());
  }
}

}  // namespace

Manifest parse_manifest(std::span<const std::string> notes) {
  Manifest manifest;
  std::vector<Json> parsed;
  // The revision comes first: the rest of a later manifest may be anything.
  blaming_the_manifest([&] {
    for (const std::string& note : notes) {
      const auto revision = required<double>(parsed.emplace_back(parse_json_object(note)), "abi");
      if (revision < 1) fail("\"abi\" is below 1");
      manifest.abi_revision =
          std::max(manifest.abi_revision, static_cast<int>(std::min(revision, 1e9)));
    }
  });
  if (manifest.abi_revision > UDFKIT_ABI_REVISION) {
    fail(
        "needs ABI revision {}, but this udfkit has revision {}; upgrade udfkit, or build the "
        "plugin with this one's SDK",
        manifest.abi_revision, UDFKIT_ABI_REVISION);
  }
  blaming_the_manifest([&] {
    for (const Json& note : parsed) add_note(note, manifest);
    if (manifest.name.empty()) fail("it does not name the plugin");
    if (manifest.classes.empty()) fail("it declares no function");
    refuse_repeats(manifest);
  });
  std::ranges::sort(manifest.classes, {}, &ClassInfo::class_name);
  return manifest;
}

}  // namespace udfkit::loader
