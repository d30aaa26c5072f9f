#pragma once

#include <doctest/doctest.h>

#include <ostream>
#include <string>

#include "udfkit/loader/error.hpp"

namespace udfkit::suite {

// A case that needs what a machine may lack has this decorator, and calls `skip` where it does.
// CTest runs such cases apart from the others, and reports them as skipped.
inline const doctest::test_suite may_be_skipped("optional");
inline bool has_skipped = false;

inline void skip(const std::string& reason) {
  MESSAGE("skipped: ", reason);
  has_skipped = true;
}

template <class Work>
std::string error_of(Work work) {
  try {
    work();
  } catch (const loader::Error& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace udfkit::suite

#define CHECK_HAS(text, part)                                                          \
  do {                                                                                 \
    const std::string whole_text = (text);                                             \
    const std::string wanted_part = (part);                                            \
    CHECK_MESSAGE(whole_text.find(wanted_part) != std::string::npos, "'", wanted_part, \
                  "' is not in: ", whole_text);                                        \
  } while (false)

#define CHECK_FAILS(expression, part) \
  CHECK_HAS(::udfkit::suite::error_of([&] { static_cast<void>(expression); }), part)
