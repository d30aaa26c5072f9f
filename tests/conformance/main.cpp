// usage: conformance ENGINE [COMMAND...]   The command starts a driver that is not built in.
#include <iostream>

#include "conformance/suite.hpp"

namespace udfkit::suite {
namespace {

std::unique_ptr<Driver> make_driver(const std::string& engine, std::vector<std::string> command,
                                    const std::string& home) {
  if (!command.empty()) {
    command.push_back(home);
    return make_program_driver(std::move(command));
  }
  if (engine == "c_api") return make_c_api_driver(home);
  if (engine == "c_rows") return make_c_rows_driver(home);
#if UDFKIT_WITH_SQLITE
  if (engine == "sqlite") return make_sqlite_driver(home);
#endif
#if UDFKIT_WITH_DUCKDB
  if (engine == "shell") return make_shell_driver(home);
#endif
  throw std::runtime_error("the driver of " + engine + " is not built in; give its command");
}

}  // namespace
}  // namespace udfkit::suite

int main(int count, char** words) try {
  using namespace udfkit::suite;
  if (count < 2) throw std::runtime_error("usage: conformance ENGINE [COMMAND...]");
  const std::vector<Query> cases = read_cases();
  const std::vector<std::string> faults = check_conformance(
      cases, read_declaration(words[1])["limits"],
      std::bind_front(make_driver, words[1], std::vector<std::string>(words + 2, words + count)));
  for (const std::string& fault : faults) std::cout << fault << '\n';
  std::cout << cases.size() << " cases, " << faults.size() << " faults\n";
  return faults.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 2;
}
