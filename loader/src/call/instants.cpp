#include "call/instants.hpp"

#include <algorithm>

#include "call/overloads.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::loader {
namespace {

bool is_moment(const Type& type) {
  return type.id() == TypeId::Timestamp || type.id() == TypeId::Instant;
}

// A void parameter stands for one that takes any type as it is.
Type with_moments_of(const Type& given, const Type& parameter) {
  if (parameter.id() == TypeId::Null) return given;
  if (is_moment(given)) return Type(is_moment(parameter) ? parameter.id() : TypeId::Timestamp);
  if (!given.is_nested()) return given;
  const bool is_alike =
      given.id() == parameter.id() && given.children().size() == parameter.children().size();
  std::vector<Type> children;
  for (const Type& child : given.children())
    children.push_back(
        with_moments_of(child, is_alike ? parameter.children()[children.size()] : parameter));
  return given.with_children(std::move(children));
}

std::vector<Type> with_moments(std::span<const Type> types, TypeId moment) {
  std::vector<Type> changed;
  for (const Type& type : types) changed.push_back(with_moments_of(type, Type(moment)));
  return changed;
}

std::vector<Type> as_local_times(std::span<const Type> types) {
  return with_moments(types, TypeId::Timestamp);
}

std::vector<Type> aligned_with(const Signature& signature, std::span<const Type> given) {
  std::vector<Type> aligned;
  for (const Type& type : given)
    aligned.push_back(with_moments_of(type, signature.parameter_for(aligned.size())));
  return aligned;
}

std::optional<std::size_t> find_signature(const std::vector<Signature>& signatures,
                                          std::span<const Type> types) try {
  return choose_signature(signatures, types);
} catch (const Error&) {
  return std::nullopt;
}

std::vector<Type> for_signatures(const std::vector<Signature>& signatures,
                                 std::span<const Type> given) {
  if (find_signature(signatures, given)) return {given.begin(), given.end()};
  std::vector<Signature> local_signatures = signatures;
  for (Signature& signature : local_signatures)
    signature.parameters = as_local_times(signature.parameters);
  std::vector<Type> local = as_local_times(given);
  const std::optional<std::size_t> chosen = find_signature(local_signatures, local);
  return chosen ? aligned_with(signatures[*chosen], given) : local;
}

}  // namespace

std::vector<Type> types_in_zone(const ClassInfo& info, std::span<const Type> given) {
  if (!info.takes_instants) {
    if (std::ranges::any_of(given, has_instant)) return as_local_times(given);
    return {given.begin(), given.end()};
  }
  if (!info.signatures.empty()) return for_signatures(info.signatures, given);
  const auto fits = [&](const Template& each) { return each.shape.takes(given.size()); };
  // The common type of an instant and a timestamp is the instant.
  std::vector<Type> types(given.begin(), given.end());
  if (std::ranges::any_of(given, has_instant)) types = with_moments(given, TypeId::Instant);
  if (std::ranges::count_if(info.templates, fits) != 1) return types;
  return aligned_with(std::ranges::find_if(info.templates, fits)->shape, types);
}

void refuse_unwanted_instants(const ClassInfo& info, std::span<const Type> given) {
  const auto found = std::ranges::find_if(given, has_instant);
  if (info.takes_instants || found == given.end()) return;
  throw Error(
      "has a time zone, but the function takes local times; cast it to a timestamp with no zone",
      UDFKIT_BAD_ARGUMENT)
      .about_argument(static_cast<std::size_t>(found - given.begin()));
}

}  // namespace udfkit::loader
