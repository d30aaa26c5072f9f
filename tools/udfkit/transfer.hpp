// One download: its limits, its progress and its cancellation.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "terminal.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::tool {

class Transfer {
 public:
  Transfer(const loader::FetchRequest& request, Terminal& terminal);
  Transfer(const Transfer&) = delete;
  ~Transfer() { terminal_.end_download(); }

  // Shows the progress, and returns the reason if the download must stop. `total` is 0 if unknown.
  std::optional<loader::Error> check(std::uintmax_t received, std::uintmax_t total);

 private:
  const loader::FetchRequest& request_;
  Terminal& terminal_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point next_drawing_;
};

// For http:// and https://.
std::string fetch_with_curl(const loader::FetchRequest& request, Terminal& terminal);

// For whatever the user's own Hadoop client can read.
std::string fetch_with_hadoop(const loader::FetchRequest& request, Terminal& terminal);

std::map<std::string, loader::Fetcher> make_fetchers(Terminal& terminal);

}  // namespace udfkit::tool
