#include "conformance/suite.hpp"

#include <fmt/format.h>

#include <set>
#include <sstream>

#include "support/checks.hpp"

namespace udfkit::suite {
namespace {

std::vector<Query> cases_of(const std::string& feature) {
  std::vector<Query> cases = read_cases();
  std::erase_if(cases, [&](const Query& each) { return each["feature"] != feature; });
  return cases;
}

// It adds a row to each query's last answer, and hides each failure.
class WrongDriver final : public Driver {
 public:
  explicit WrongDriver(const std::string& home) : right_(make_reference_driver(home)) {}

  void execute(const std::string& statement) override { right_->execute(statement); }

  std::vector<std::string> run(const Query& query) override try {
    std::vector<std::string> answers = right_->run(query);
    answers.back().insert(1, "null,");
    return answers;
  } catch (const loader::Error&) {
    return {};
  }

 private:
  const std::unique_ptr<Driver> right_;
};

std::vector<std::string> cells_in(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line.substr(1));
  for (std::string cell; std::getline(stream, cell, '|');)
    cells.push_back(cell.substr(1, cell.size() - 2));
  return cells;
}

}  // namespace

TEST_CASE("the suite finds a wrong answer, a missing error and a limit that is none") {
  const auto make_wrong = [](const std::string& home) {
    return std::make_unique<WrongDriver>(home);
  };
  for (const std::string feature : {"several_calls", "errors"}) {
    const std::vector<Query> cases = cases_of(feature);
    CHECK(check_conformance(cases, Query::object(), make_wrong).size() == 2 * cases.size());
  }
  const Query limits = {{"closing", {{"error", "refused"}}}};
  CHECK_HAS(check_conformance(cases_of("closing"), limits, make_reference_driver).at(0),
            "but it passes");
  CHECK_HAS(check_conformance(cases_of("closing"), limits, make_wrong).at(0), "should have");
}

TEST_CASE("docs/engines.md shows what the drivers declare") {
  std::map<std::string, Query> limits_by_title;
  for (const fs::directory_entry& file : fs::directory_iterator(conformance_dir / "drivers")) {
    if (file.path().extension() != ".json") continue;
    const Query declaration = read_declaration(file.path().stem());
    limits_by_title[declaration["title"]] = declaration["limits"];
  }
  std::set<std::string> features;
  for (const Query& each : read_cases()) features.insert(each["feature"].get<std::string>());

  const std::string page = read_file(source_dir / "docs/engines.md");
  std::istringstream lines(page.substr(page.find("| Feature |")));
  std::string line;
  std::getline(lines, line);
  const std::vector<std::string> titles = cells_in(line);
  CHECK(std::set(titles.begin() + 1, titles.end()).size() == limits_by_title.size());
  for (std::getline(lines, line); std::getline(lines, line) && !line.empty();) {
    const std::vector<std::string> cells = cells_in(line);
    const std::string feature = cells[0].substr(1, cells[0].find('`', 1) - 1);
    CHECK_MESSAGE(features.erase(feature) == 1, feature);
    for (std::size_t column = 1; column < titles.size(); ++column) {
      const Query& limits = limits_by_title.at(titles[column]);
      CHECK_MESSAGE(
          cells.at(column) ==
              (limits.contains(feature) ? limits[feature]["shown"].get<std::string>() : "yes"),
          feature, " in ", titles[column]);
    }
  }
  CHECK(fmt::to_string(fmt::join(features, " ")) == "");
}

}  // namespace udfkit::suite
