// One build of a plugin, checked and loaded. Safe on any thread.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/manifest.hpp"

namespace udfkit::loader {

class Plugin {
 public:
  Plugin(std::string digest, Manifest manifest, const UdfkitPlugin& table);

  const std::string& digest() const { return digest_; }
  const Manifest& manifest() const { return manifest_; }
  // `info` is one of this manifest's classes.
  const UdfkitFunction& callbacks_of(const ClassInfo& info) const {
    return *callbacks_[static_cast<std::size_t>(&info - manifest_.classes.data())];
  }

 private:
  std::string digest_;
  Manifest manifest_;
  std::vector<const UdfkitFunction*> callbacks_;
};

// A whole shared library that has no manifest.
class NotAPlugin : public Error {
 public:
  using Error::Error;
};

// Loads each build once.
class Plugins {
 public:
  explicit Plugins(Store& store) : store_(store) {}

  // `shown_name` starts each error. Nothing runs or is stored unless the manifest is good.
  std::shared_ptr<const Plugin> load(std::string_view bytes, std::string_view shown_name);

 private:
  Store& store_;
  std::mutex mutex_;  // Guards loaded_.
  std::map<std::string, std::shared_ptr<const Plugin>> loaded_;
};

}  // namespace udfkit::loader
