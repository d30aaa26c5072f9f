#include "udfkit/loader/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "udfkit/sql_text/type_names.hpp"

namespace udfkit::loader {

std::string_view name_of(FunctionKind kind) {
  switch (kind) {
    case FunctionKind::Scalar: return "scalar";
    case FunctionKind::Table: return "table";
    default: return "aggregate";
  }
}

std::string Signature::spelling() const {
  std::vector<std::string_view> spellings;
  for (const Type& parameter : parameters) spellings.emplace_back(parameter.spelling());
  return fmt::format("({}{})", fmt::join(spellings, ", "), is_variadic ? "..." : "");
}

std::string Template::spelling() const {
  return fmt::format("({}{})", fmt::join(parameters, ", "), shape.is_variadic ? "..." : "");
}

std::string Template::limits() const {
  std::string text;
  for (const auto& [name, types] : variables) {
    std::vector<std::string_view> spellings;
    for (const Type& type : types) spellings.push_back(sql_text::type_name(type.abi().id));
    // Narrower numbers and decimals convert to these.
    const bool is_any_number =
        std::ranges::all_of(types, &Type::is_number) && std::ranges::count(spellings, "int") > 0 &&
        std::ranges::count(spellings, "bigint") > 0 && std::ranges::count(spellings, "double") > 0;
    text += fmt::format("{} {} is {}", text.empty() ? ", where" : " and", name,
                        is_any_number ? "a number" : fmt::to_string(fmt::join(spellings, " or ")));
  }
  return text;
}

std::optional<Signature> Template::with_types(const Type& first, const Type& second) const {
  const auto substitute = [&](std::string_view name) { return name == "U" ? second : first; };
  for (const auto& [name, types] : variables) {
    if (std::ranges::count(types, substitute(name).id(), &Type::id) == 0) return std::nullopt;
  }
  Signature signature{{}, Type::parse(result, substitute), shape.is_variadic, shape.constants};
  for (const std::string& parameter : parameters)
    signature.parameters.push_back(Type::parse(parameter, substitute));
  return signature;
}

std::vector<std::string> ClassInfo::declared_calls() const {
  std::vector<std::string> calls;
  for (const Signature& signature : signatures)
    calls.push_back(signature.spelling() + " -> " + signature.result.spelling());
  for (const Template& each : templates) {
    std::string call = each.spelling() + " -> " + each.result + each.limits();
    if (std::ranges::count(calls, call) == 0) calls.push_back(std::move(call));
  }
  return calls;
}

const ClassInfo* Manifest::find(std::string_view class_name) const {
  const auto found = std::ranges::lower_bound(classes, class_name, {}, [](const ClassInfo& info) {
    return std::string_view(info.class_name);
  });
  return found != classes.end() && found->class_name == class_name ? &*found : nullptr;
}

}  // namespace udfkit::loader
