// One build of a plugin, checked, and loaded when it is first needed. Safe on any thread.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/elf_file.hpp"
#include "plugins/store.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/manifest.hpp"

namespace udfkit::loader {

class Plugin {
 public:
  Plugin(std::string digest, Manifest manifest, std::vector<OwnSymbol> symbols,
         std::shared_ptr<Store> store, std::filesystem::path in_place);

  const std::string& digest() const { return digest_; }
  const Manifest& manifest() const { return manifest_; }

  // The file to run.
  Lease file() const;
  // Runs the stored copy, unless that has been done. `shown_name` starts each error.
  void open(std::string_view shown_name) const;
  // `info` is one of this manifest's classes.
  const UdfkitFunction& callbacks_of(const ClassInfo& info) const;

 private:
  const std::string digest_;
  const Manifest manifest_;
  const std::vector<OwnSymbol> symbols_;
  const std::shared_ptr<Store> store_;
  const std::filesystem::path in_place_;

  mutable LongMutex mutex_;  // Guards callbacks_, which is empty until it is open.
  mutable std::vector<const UdfkitFunction*> callbacks_;
};

// A whole shared library that has no manifest.
class NotAPlugin : public Error {
 public:
  using Error::Error;
};

// Reads each build once. None of a plugin runs here.
class Plugins {
 public:
  explicit Plugins(std::shared_ptr<Store> store) : store_(std::move(store)) {}

  // `digest` is that of the bytes, and `shown_name` starts each error. The plugin runs from the
  // store unless it is given a file `in_place`.
  std::shared_ptr<const Plugin> from_bytes(std::string_view bytes, const std::string& digest,
                                           std::string_view shown_name,
                                           const std::filesystem::path& in_place = {});
  std::shared_ptr<const Plugin> from_store(const std::string& digest);

 private:
  std::shared_ptr<const Plugin> find(const std::string& digest);

  const std::shared_ptr<Store> store_;
  ShortMutex mutex_;  // Guards known_.
  std::map<std::string, std::shared_ptr<const Plugin>> known_;
};

}  // namespace udfkit::loader
