// A list of plugins with where each came from, and finding a class among them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "library/plugin.hpp"

namespace udfkit::loader {

struct Jar {
  std::string source;
  std::shared_ptr<const Plugin> plugin;
};

struct FoundClass {
  Jar jar;
  const ClassInfo* info = nullptr;
};

// A path as typed, made absolute. Links stay, so that adding one again follows its new target.
std::string absolute_source(std::string_view typed);

// Puts a jar in the place of the one from the same source, or else at the end.
void add_or_replace(std::vector<Jar>& jars, Jar jar);

// By its whole name, or else by the last parts of it. An Error if several fit.
std::optional<FoundClass> find_class(std::span<const Jar> jars, std::string_view class_name);

// By its default SQL name, in lower case. An Error if several fit.
std::optional<FoundClass> find_default_name(std::span<const Jar> jars, std::string_view name);

[[noreturn]] void refuse_missing_class(std::span<const Jar> jars, std::string_view class_name);

}  // namespace udfkit::loader
