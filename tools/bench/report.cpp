#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "udfkit/loader/error.hpp"

namespace udfkit::bench {
namespace {

double milliseconds_on(Clock clock, const std::function<void()>& work) {
  if (clock == Clock::Wall) return milliseconds_of(work);
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) * 1000 / CLOCKS_PER_SEC;
}

}  // namespace

double median(std::vector<double>& values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

bool Report::wants(const std::string& work) const {
  return only.empty() ||
         std::ranges::any_of(only, [&](const std::string& each) { return work.starts_with(each); });
}

bool Report::wants_some(const std::string& start) const {
  return wants(start) || std::ranges::any_of(only, [&](const std::string& each) {
           return each.starts_with(start);
         });
}

double Report::compare(const Pairing& pairing, const Side& ours, const Side& theirs) {
  std::vector<double> times[2];
  std::vector<double> ratios;
  for (int round = 0; round <= rounds; ++round) {
    std::string answers[2];
    double taken[2] = {};
    for (const int side : {round % 2, 1 - round % 2})
      taken[side] =
          milliseconds_on(pairing.clock, [&] { answers[side] = (side == 0 ? ours : theirs)(); });
    if (answers[0] != answers[1])
      throw loader::Error(fmt::format("{} gave {}, but {} gave {}", pairing.work, answers[0],
                                      pairing.beside, answers[1]));
    if (round == 0) continue;  // It warms the caches.
    for (const int side : {0, 1}) times[side].push_back(taken[side]);
    ratios.push_back(taken[0] / taken[1]);
  }
  const double ratio = median(ratios);
  fmt::print(
      "{:<44} {:<20} {:<30} {:>7.1f} ms {:>7.1f} ms {:>5.2f}x ({:.2f}-{:.2f}){}\n", pairing.work,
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
  return ratio;
}

void Report::add(const std::string& work, double value, const std::string& unit) {
  fmt::print("{:<72} {:>9.2f} {}\n", work, value, unit);
  json["figures"].push_back({{"work", work}, {"value", value}, {"unit", unit}});
}

}  // namespace udfkit::bench
