#include "targets.hpp"

#ifndef FUZZ_TARGET
#define FUZZ_TARGET manifest
#endif

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  udfkit::fuzz::FUZZ_TARGET({bytes, size});
  return 0;
}
