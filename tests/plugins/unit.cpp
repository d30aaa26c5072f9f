// A plugin in two builds that must never run side by side. Its functions say which one they are.
#include <udfkit/udfkit.hpp>

namespace unit {

struct Writer {
  static int evaluate(std::int64_t) { return VERSION; }
};
struct Reader : Writer {};
struct OnlyHere : Writer {};
struct Unnamed : Writer {};

struct Widening {
  static std::conditional_t<VERSION == 1, int, std::int64_t> evaluate(int x) { return x; }
};

struct Rows {
  static void process(udfkit::Rows<udfkit::Field<"version", int>>& rows, std::int64_t) {
    rows.forward(VERSION);
  }
};

struct Total {
  using State = int;
  static void iterate(State&, std::optional<std::int64_t>) {}
  static void merge(State&, const State&) {}
  static int terminate(const State&) { return VERSION; }
};

}  // namespace unit

UDFKIT_PLUGIN("unit", VERSION == 1 ? "1.0" : "2.0");
UDFKIT_FUNCTION(unit::Writer, .name = "writer");
UDFKIT_FUNCTION(unit::Reader, .name = "reader");
UDFKIT_FUNCTION(unit::OnlyHere, .name = VERSION == 1 ? "older" : "newer");
UDFKIT_FUNCTION(unit::Unnamed);
UDFKIT_FUNCTION(unit::Widening, .name = "widening");
UDFKIT_FUNCTION(unit::Rows, .name = "unit_rows");
UDFKIT_FUNCTION(unit::Total, .name = "unit_total");
