#include "plugins/resources.hpp"

#include <spdlog/logger.h>

#include <algorithm>
#include <cmath>

#include "support/settings.hpp"
#include "udfkit/loader/limits.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::loader {
void add_or_replace(std::vector<Resource>& resources, Resource resource) {
  for (Resource& other : resources) {
    if (other.source.place == resource.source.place) {
      other = std::move(resource);
      return;
    }
    if (!resource.plugin && other.source.file_name() == resource.source.file_name()) {
      fail(
          "functions ask for a file by its name, and {} has the same as {}; leave one out, or "
          "DELETE FILE it",
          resource.source.place, other.source.place);
    }
  }
  resources.push_back(std::move(resource));
}

SourceState compare_source(const Source& source, const std::string& digest) {
  if (!source.is_local()) return SourceState::Remote;
  try {
    return sha256(read_file(source.place, max_file_size)) == digest ? SourceState::Same
                                                                    : SourceState::Changed;
  } catch (const Error&) {
    return SourceState::Unreadable;
  }
}

Resources::Resources(const Home& home, std::map<std::string, Fetcher> fetchers,
                     std::shared_ptr<spdlog::logger> logger, const Policy& policy,
                     TrialLoad try_to_load)
    : store_(std::make_shared<Store>(home)),
      plugins_(store_),
      fetchers_(std::move(fetchers)),
      logger_(std::move(logger)),
      policy_(policy),
      try_to_load_(std::move(try_to_load)) {}

std::vector<Resource> Resources::load(ResourceKind kind, std::span<const std::string> sources,
                                      const Settings& settings, const Policy& policy) {
  std::vector<Resource> loaded;
  for (const std::string& typed : sources) {
    Resource resource = load_one(kind, typed, settings, policy);
    for (const Resource& other : loaded) {
      if (other.source.place == resource.source.place && other.digest != resource.digest)
        fail("two different files have the source {}; a query does not tell them apart",
             other.source.place);
    }
    add_or_replace(loaded, std::move(resource));
  }
  return loaded;
}

std::vector<Resource> Resources::load_and_try(ResourceKind kind,
                                              std::span<const std::string> sources,
                                              const Settings& settings) {
  std::vector<Resource> loaded = load(kind, sources, settings, policy_);
  for (const Resource& resource : loaded) {
    if (resource.plugin) try_to_load_(resource, settings);
  }
  return loaded;
}

std::vector<Resource> Resources::read_in_place(std::span<const std::filesystem::path> paths) {
  std::vector<Resource> jars;
  for (const std::filesystem::path& path : paths) {
    const Source source = Source::parse(path.string());
    const std::string bytes = read_file(source.place, max_file_size);
    const std::string digest = sha256(bytes);
    jars.push_back(
        {source, digest, plugins_.from_bytes(bytes, digest, source.place, source.place), nullptr});
  }
  return jars;
}

Resource Resources::load_one(ResourceKind kind, const std::string& typed, const Settings& settings,
                             const Policy& policy) {
  Source source = Source::parse(typed);
  // Such a text is most likely a mistyped URI, and an error would show it as a path.
  if (source.is_local() && mask_credentials(typed) != typed &&
      stamp_of(source.place) == FileStamp())
    fail("'{}' is no file, and no URI of a known form", mask_credentials(typed));
  policy.require_before_reading(source);
  const std::string bytes = read(kind, source, settings);
  source.secret_uri.clear();
  const std::string digest = sha256(bytes);
  policy.require(source, digest);
  const std::string& shown_name = source.is_local() && source.digest.empty() ? typed : source.place;
  if (!source.digest.empty() && digest != source.digest)
    fail("{} has the SHA-256 {}, not the {} that was asked for", shown_name, digest, source.digest);

  const auto plugin =
      kind == ResourceKind::Jar ? plugins_.from_bytes(bytes, digest, shown_name) : nullptr;
  Lease lease = store_->put(kind, bytes, digest);
  if (plugin) {
    logger_->info("loaded {} {} from {}, sha256 {}", plugin->manifest().name,
                  plugin->manifest().version, source.place, digest);
  }
  return {std::move(source), digest, plugin, std::move(lease)};
}

std::string Resources::read(ResourceKind kind, const Source& source, const Settings& settings) {
  if (source.is_local()) return read_file(source.place, max_file_size);
  const auto fetcher = fetchers_.find(source.scheme);
  if (fetcher == fetchers_.end()) {
    std::string known = "file";
    for (const auto& [scheme, each] : fetchers_) known += ", " + scheme;
    fail("cannot fetch {}: the kinds of URI here are {}", source.place, known);
  }
  if (source.scheme == "http" && source.digest.empty()) {
    fail(
        "anyone on the way can change what http:// brings, so {} must end in #sha256= and its "
        "digest; or use https://",
        source.place);
  }
  if (const Lease stored = source.digest.empty() ? nullptr : store_->find(kind, source.digest))
    return read_file(stored->path, max_file_size);
  if (source.secret_uri == source.place && source.place.find("***") != std::string::npos) {
    fail("cannot fetch {}: its password or query is not kept; give the whole URI again",
         source.place);
  }
  const FetchRequest request{source.secret_uri, max_file_size,
                             std::chrono::seconds(std::lround(std::ceil(positive_setting(
                                 settings, "udfkit.fetch.timeout", "seconds", 600))))};
  logger_->info("fetching {}", source.place);
  try {
    return fetcher->second(request);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot fetch {}: {}", source.place, error.what()), error.status());
  }
}

}  // namespace udfkit::loader
