#pragma once

#include <nlohmann/json.hpp>
#include <sstream>

#include "support/files.hpp"

namespace udfkit::suite {

inline std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

inline std::vector<nlohmann::json> read_cases(const std::string& name) {
  std::vector<nlohmann::json> cases;
  for (const std::string& line : lines_of(read_file(source_dir / "tests/hive" / name)))
    cases.push_back(nlohmann::json::parse(line));
  return cases;
}

}  // namespace udfkit::suite
