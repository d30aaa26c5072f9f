#include "transfer.hpp"

#include <fmt/format.h>

#include "interrupts.hpp"

namespace udfkit::tool {

using namespace std::chrono_literals;

Transfer::Transfer(const loader::FetchRequest& request, Terminal& terminal)
    : request_(request), terminal_(terminal), next_drawing_(start_ + 300ms) {}

std::optional<loader::Error> Transfer::check(std::uintmax_t received, std::uintmax_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (is_interrupted()) return loader::Error("cancelled", UDFKIT_CANCELLED);
  if (std::max(received, total) > request_.max_size)
    return loader::Error(
        fmt::format("it is larger than the limit of {} MiB", request_.max_size >> 20));
  if (now - start_ > request_.time_limit) {
    return loader::Error(
        fmt::format("it took more than {} s; SET udfkit.fetch.timeout=SECONDS allows longer",
                    request_.time_limit.count()));
  }
  if (now >= next_drawing_) {
    next_drawing_ = now + 100ms;
    const auto done = static_cast<double>(received);
    terminal_.show_download(
        total > 0 ? std::optional(done / static_cast<double>(total)) : std::nullopt,
        fmt::format("{:.1f} MiB fetched", done / (1 << 20)));
  }
  return std::nullopt;
}

std::map<std::string, loader::Fetcher> make_fetchers(Terminal& terminal) {
  const auto curl = [&terminal](const loader::FetchRequest& request) {
    return fetch_with_curl(request, terminal);
  };
  const auto hadoop = [&terminal](const loader::FetchRequest& request) {
    return fetch_with_hadoop(request, terminal);
  };
  return {{"http", curl},      {"https", curl},    {"hdfs", hadoop},
          {"webhdfs", hadoop}, {"viewfs", hadoop}, {"s3a", hadoop}};
}

}  // namespace udfkit::tool
