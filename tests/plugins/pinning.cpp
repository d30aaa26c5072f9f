// A plugin that tells which build of its library it has.
#include <udfkit/udfkit.hpp>

extern "C" int pinned_build();

struct LibraryBuild {
  static std::int64_t evaluate(std::int64_t tens) { return tens * 10 + pinned_build(); }
};

UDFKIT_FUNCTION(LibraryBuild, .name = "library_build", .examples = {{"_FUNC_(1)", "11"}});
UDFKIT_PLUGIN("pinning", "1.0");
