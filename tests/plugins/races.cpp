// Functions of each kind that format into a static buffer. Only the last two are right.
#include <poll.h>

#include <cstdio>
#include <mutex>
#include <udfkit/udfkit.hpp>

namespace races {

std::string digits_of(int x) {
  static char text[16];
  std::snprintf(text, sizeof text, "%d", x);
  return text;
}

struct Scalar {
  static std::string evaluate(int x) { return digits_of(x); }
};

struct Table {
  static void process(udfkit::Rows<udfkit::Field<"digits", std::string>>& rows, int x) {
    rows.forward(digits_of(x));
  }
};

struct Aggregate {
  using State = std::int64_t;
  static void iterate(State& sum, int x) { sum += std::atoi(digits_of(x).c_str()); }
  static void merge(State& sum, const State& other) { sum += other; }
  static std::int64_t terminate(const State& sum) { return sum; }
};

struct Locked {
  static std::string evaluate(int x) {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return digits_of(x);
  }
};

// A signal would make it fail.
struct Waiting {
  static int evaluate(bool) {
    const timespec moment{0, 20'000};
    return ppoll(nullptr, 0, &moment, nullptr);
  }
};

}  // namespace races

UDFKIT_PLUGIN("races", "1.0");
UDFKIT_FUNCTION(races::Scalar);
UDFKIT_FUNCTION(races::Table);
UDFKIT_FUNCTION(races::Aggregate);
UDFKIT_FUNCTION(races::Locked);
UDFKIT_FUNCTION(races::Waiting);
