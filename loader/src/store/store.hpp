// Private copies of users' files, named by their SHA-256. Safe on any thread.
#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>

#include "store/home.hpp"

namespace udfkit::loader {

class Store {
 public:
  explicit Store(Home home) : home_(std::move(home)) {}
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  // The path of a copy that holds exactly these bytes. If the home is read-only, the copy goes to a
  // temporary folder that lasts as long as this store.
  std::filesystem::path put(std::string_view bytes, const std::string& digest);

 private:
  std::filesystem::path temporary_folder();

  const Home home_;
  std::mutex mutex_;  // Guards temporary_folder_.
  std::filesystem::path temporary_folder_;
};

}  // namespace udfkit::loader
