#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "udfkit/loader/error.hpp"

namespace udfkit::bench {

double median(std::vector<double>& values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void Report::compare(const Pairing& pairing, const Side& ours, const Side& theirs) {
  std::vector<double> times[2];
  std::vector<double> ratios;
  for (int round = 0; round <= rounds; ++round) {
    std::string answers[2];
    double taken[2] = {};
    for (const int side : {round % 2, 1 - round % 2})
      taken[side] = milliseconds_of([&] { answers[side] = (side == 0 ? ours : theirs)(); });
    if (answers[0] != answers[1])
      throw loader::Error(fmt::format("{} gave {}, but {} gave {}", pairing.work, answers[0],
                                      pairing.beside, answers[1]));
    if (round == 0) continue;  // It warms the caches.
    for (const int side : {0, 1}) times[side].push_back(taken[side]);
    ratios.push_back(taken[0] / taken[1]);
  }
  const double ratio = median(ratios);
  fmt::print(
      "{:<22} {:<20} {:<30} {:>7.1f} ms {:>7.1f} ms {:>5.2f}x ({:.2f}-{:.2f}){}\n", pairing.work,
      pairing.beside, pairing.variant, median(times[0]), median(times[1]), ratio, ratios.front(),
      ratios.back(),
      pairing.target > 0 && ratio > pairing.target ? fmt::format(" over {}", pairing.target) : "");
  std::fflush(stdout);
  json["pairs"].push_back({{"work", pairing.work},
                           {"beside", pairing.beside},
                           {"variant", pairing.variant},
                           {"target", pairing.target},
                           {"ms", median(times[0])},
                           {"baseline_ms", median(times[1])},
                           {"ratio", ratio},
                           {"lowest", ratios.front()},
                           {"highest", ratios.back()}});
}

void Report::add(const std::string& work, double value, const std::string& unit) {
  fmt::print("{:<72} {:>9.2f} {}\n", work, value, unit);
  json["figures"].push_back({{"work", work}, {"value", value}, {"unit", unit}});
}

}  // namespace udfkit::bench
