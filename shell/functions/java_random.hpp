#pragma once

#include <cstdint>
#include <random>

namespace hive {

// The sequence of java.util.Random.
class JavaRandom {
 public:
  explicit JavaRandom(std::int64_t seed)
      : engine_(static_cast<std::uint64_t>(seed) ^ Engine::multiplier) {}

  double next_double() {
    const std::uint64_t high = engine_() >> 22;
    return static_cast<double>(high << 27 | engine_() >> 21) * 0x1p-53;
  }

 private:
  using Engine = std::linear_congruential_engine<std::uint64_t, 0x5DEECE66D, 11, 1ULL << 48>;
  Engine engine_;
};

}  // namespace hive
