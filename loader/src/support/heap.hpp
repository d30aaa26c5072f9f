#pragma once

#include <malloc.h>

#include <cstdint>

namespace udfkit::loader {

// How much more of glibc's heap is in use than when this was made. All threads count.
class HeapGrowth {
 public:
  std::int64_t bytes() const {
#if __GLIBC_PREREQ(2, 33)
    return in_use() - start_;
#else
    // These counters wrap at 4 GiB, so a large shrinking looks like a larger growth.
    constexpr std::int64_t most_shrinking = std::int64_t{1} << 29;
    return static_cast<std::uint32_t>(in_use() - start_ + most_shrinking) - most_shrinking;
#endif
  }

 private:
  static std::int64_t in_use() {
#if __GLIBC_PREREQ(2, 33)
    const auto counts = mallinfo2();
#else
    const auto counts = mallinfo();
#endif
    return static_cast<std::int64_t>(counts.uordblks) + static_cast<std::int64_t>(counts.hblkhd);
  }

  const std::int64_t start_ = in_use();
};

}  // namespace udfkit::loader
