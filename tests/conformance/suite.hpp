// Runs cases.jsonl through one engine. README.md describes the cases and the drivers.
#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "udfkit/loader/type.hpp"

namespace udfkit::suite {

using Query = nlohmann::ordered_json;

// A failure of the engine's is a loader::Error.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual void execute(const std::string& statement) = 0;
  // For each call, its answer as a JSON list. It is text, so that a decimal keeps all its digits.
  virtual std::vector<std::string> run(const Query& query) = 0;
};

using MakeDriver = std::function<std::unique_ptr<Driver>(const std::string& home)>;

inline const fs::path conformance_dir = source_dir / "tests/conformance";

std::vector<Query> read_cases();
Query read_declaration(const std::string& engine);

// Returns a line for each thing that is wrong.
std::vector<std::string> check_conformance(const std::vector<Query>& cases, const Query& limits,
                                           const MakeDriver& make_driver);

// The plainest use of the C API, which gives the answers for random data.
std::unique_ptr<Driver> make_reference_driver(const std::string& home);
std::unique_ptr<Driver> make_c_api_driver(const std::string& home);
std::unique_ptr<Driver> make_c_rows_driver(const std::string& home);
std::unique_ptr<Driver> make_sqlite_driver(const std::string& home);
std::unique_ptr<Driver> make_shell_driver(const std::string& home);
std::unique_ptr<Driver> make_program_driver(std::vector<std::string> command);

inline loader::Type type_of(const Query& call_or_argument) {
  return loader::Type::parse(call_or_argument["type"].get<std::string>());
}

}  // namespace udfkit::suite
