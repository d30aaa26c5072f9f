// The plugin `unit`, whose source file can be rebuilt.
#pragma once

#include "support/versions.hpp"

namespace udfkit::suite {

// The build that a function of it is from.
inline int build_of(const loader::Session& session, const std::string& name) {
  return Json::parse(evaluate(session, name, {{"bigint", "[0]"}}))[0];
}

// Such as "11" if its two functions are both from the first build.
inline std::string builds_in(const loader::Session& session) {
  return std::to_string(build_of(session, "writer")) + std::to_string(build_of(session, "reader"));
}

struct WithUnit : WithHome {
  std::string build(int version) const {
    return folder.write("u.so", read_file(plugin("unit" + std::to_string(version))));
  }
  std::string creation(const std::string& name = "p") const {
    return "plugin " + name + " using jar " + source;
  }
  std::string builds() const { return builds_in(*session); }

  const std::string source = build(1);
};

}  // namespace udfkit::suite
