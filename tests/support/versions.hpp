// A plugin file that can be rebuilt, and permanent functions from it.
#pragma once

#include "support/process.hpp"
#include "support/session.hpp"

namespace udfkit::suite {

inline std::string digest_of(const std::string& path) {
  return run({"sha256sum", path}).output.substr(0, 64);
}

inline std::string joined(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  return text;
}

// What a function of the class Version says.
inline std::string version_of(const loader::Session& session, const std::string& name = "v") {
  return Json::parse(evaluate(session, name, {{"bigint", "[0]"}}))[0];
}

struct WithHome : WithSession {
  // It shares nothing with the first but the folder.
  std::shared_ptr<loader::Session> session_of_another_host() const {
    return loader::Host({.home = home}).start_session();
  }

  const std::string home = folder / "home";
  const std::string metastore = home + "/metastore.json";
};

struct WithVersions : WithHome {
  std::string build(int version) const {
    return folder.write("v.so", read_file(plugin("version" + std::to_string(version))));
  }
  std::string creation(const std::string& name = "v") const {
    return "function " + name + " as 'Version' using jar " + source;
  }
  std::string version(const std::string& name = "v") const { return version_of(*session, name); }

  const std::string source = build(1);
};

}  // namespace udfkit::suite
