// What the benchmark needs beyond the sample plugins.
#include <udfkit/udfkit.hpp>

namespace bench {

struct Halves {
  static void evaluate(udfkit::ArrayWriter<int> out, udfkit::Array<int> numbers) {
    int* half = out.extend(numbers.size()).data();
    for (const int number : numbers) *half++ = number / 2;
  }
};

struct HalvesOneByOne {
  static void evaluate(udfkit::ArrayWriter<int> out, udfkit::Array<int> numbers) {
    for (const int number : numbers) out.push_back(number / 2);
  }
};

struct Upto {
  void open(std::int64_t limit) { left = limit; }
  bool next(udfkit::Rows<udfkit::Field<"n", std::int64_t>>& rows) {
    if (left > 0) rows.forward(left--);
    return left > 0;
  }
  std::int64_t left = 0;
};

}  // namespace bench

UDFKIT_FUNCTION(bench::Halves, .name = "halves");
UDFKIT_FUNCTION(bench::HalvesOneByOne, .name = "halves_one_by_one");
UDFKIT_FUNCTION(bench::Upto, .name = "upto");
UDFKIT_PLUGIN("bench", "1.0");
