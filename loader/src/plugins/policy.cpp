#include "plugins/policy.hpp"

#include <algorithm>

#include "support/fail.hpp"
#include "support/files.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {

Policy::Policy(LoadPolicy rules) : rules_(std::move(rules)) {
  for (std::filesystem::path& folder : rules_.folders) {
    std::error_code failure;
    const std::filesystem::path real = std::filesystem::canonical(folder, failure);
    if (failure) fail("cannot allow the folder {}: {}", folder.string(), failure.message());
    folder = real / "";
  }
  for (std::string& digest : rules_.digests) {
    if (!is_sha256(digest = to_lower(digest)))
      fail("cannot allow the digest '{}': it needs 64 hexadecimal digits", digest);
  }
}

void Policy::require_before_reading(const Source& source) const {
  const bool may_have_digest =
      source.is_local() && source.digest.empty() && !rules_.digests.empty();
  require(source, may_have_digest ? rules_.digests[0] : source.digest);
}

void Policy::require(const Source& source, const std::string& digest) const {
  if (rules_.forbids_loading)
    throw NotAllowed("this host loads no plugins or files, so not " + source.place);
  if ((!rules_.folders.is_given() && !rules_.digests.is_given()) ||
      std::ranges::count(rules_.digests, digest) > 0 || is_in_folder(source))
    return;
  throw NotAllowed(fmt::format(
      "this host does not allow {}: it lies in no allowed folder and has no allowed digest{}",
      source.place, source.is_local() ? "" : " after #sha256="));
}

void Policy::require_changeable_catalog() const {
  if (rules_.forbids_loading) {
    throw NotAllowed(
        "this host forbids loading, so it does not change permanent functions or databases");
  }
}

bool Policy::is_in_folder(const Source& source) const {
  std::error_code failure;
  const std::string real = std::filesystem::weakly_canonical(source.place, failure);
  return source.is_local() && !failure &&
         std::ranges::any_of(rules_.folders,
                             [&](const auto& folder) { return real.starts_with(folder.native()); });
}

}  // namespace udfkit::loader
