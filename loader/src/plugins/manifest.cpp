#include "udfkit/loader/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>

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

const ClassInfo* Manifest::find(std::string_view class_name) const {
  const auto found = std::ranges::lower_bound(classes, class_name, {}, [](const ClassInfo& info) {
    return std::string_view(info.class_name);
  });
  return found != classes.end() && found->class_name == class_name ? &*found : nullptr;
}

}  // namespace udfkit::loader
