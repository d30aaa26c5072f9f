#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "support/checks.hpp"

int main(int count, char** arguments) {
  constexpr int skipped_status = 77;  // As tests/CMakeLists.txt tells CTest.
  const int status = doctest::Context(count, arguments).run();
  return status == 0 && udfkit::suite::has_skipped ? skipped_status : status;
}
