// One plugin in two builds, which tell themselves apart through an inline function's static.
#include <udfkit/udfkit.hpp>

inline std::string& build_name() {
  static std::string name = "version " + std::to_string(VERSION);
  return name;
}

struct Version {
  static std::string evaluate(std::int64_t) {
    // Its destructor runs when the thread ends, which may be after the session has.
    thread_local const std::string copy = build_name();
    return copy;
  }
};

UDFKIT_FUNCTION(Version, .name = "build_version");
UDFKIT_PLUGIN("versioned", VERSION == 1 ? "1.0" : "2.0");
