#pragma once

#include <thread>

#include "conformance/suite.hpp"

namespace udfkit::suite {

// If the query is to be cancelled, this does so again and again for as long as it lives, since an
// engine may forget a request that comes before the query starts.
inline std::jthread cancelling(const Query& query, std::function<void()> cancel) {
  if (!query.value("cancels", false)) return {};
  return std::jthread([cancel = std::move(cancel)](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      cancel();
    }
  });
}

}  // namespace udfkit::suite
