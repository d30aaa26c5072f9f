// Finding a class among plugins.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/resources.hpp"

namespace udfkit::loader {

struct FoundClass {
  Resource jar;
  const ClassInfo* info = nullptr;
  bool is_fenced = false;  // As its function was created.
};

void require_function_name(std::string_view name);

// By its whole name, or else by the last parts of it. An Error if several fit.
std::optional<FoundClass> find_class(std::span<const Resource> jars, std::string_view class_name);

// By its default SQL name, in lower case. An Error if several fit.
std::optional<FoundClass> find_default_name(std::span<const Resource> jars, std::string_view name);

// Each, with its class.
std::map<std::string, std::string> default_names(std::span<const Resource> jars);

// As find_class, with an Error that names the nearest class if there is none.
FoundClass require_class(std::span<const Resource> jars, std::string_view class_name);

}  // namespace udfkit::loader
