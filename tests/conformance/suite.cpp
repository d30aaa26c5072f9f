#include "conformance/suite.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <set>
#include <sstream>

#include "check/inputs.hpp"
#include "conformance/upgrades.hpp"
#include "support/c_api.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::suite {
namespace {

using Texts = std::vector<std::string>;

struct Variant {
  std::string prefix;
  std::string fence;
};

const Variant variants[] = {{"my_", ""}, {"fenced_", "FENCED"}};

// Each row in one spelling, whichever the engine chose.
Texts normal_rows(const Query& call, const std::string& answer, const Query& query,
                  const std::string& feature) {
  const loader::Type type = type_of(call);
  const JsonColumn column(call["type"], answer);
  Texts rows(static_cast<std::size_t>(column.array->length));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    loader::append_json(rows[row], {*column.array, type}, static_cast<std::int64_t>(row));
    // Engines differ in which input row they put beside the rows of close.
    if (feature == "closing") rows[row].erase(0, rows[row].find(','));
  }
  if (query["kind"] == "table") std::ranges::sort(rows);
  return rows;
}

void fill_with_random_values(Query& query, check::Random& random) {
  const std::size_t row_count = query["random_rows"];
  for (Query& call : query["calls"]) {
    for (Query& argument : call["arguments"]) {
      if (argument.contains("constant")) continue;
      const loader::Type type = type_of(argument);
      check::Json values = check::Json::array();
      while (values.size() < row_count) values.push_back(check::make_value(type, true, random));
      argument["values"] = Query::parse(json_of(check::Array(type, values).view(type)));
    }
  }
  const std::size_t group_count = query.value("random_groups", 0U);
  for (std::size_t row = 0; row < row_count && group_count > 0; ++row)
    query["groups"].push_back(row < group_count ? row : random() % group_count);
}

class Runner {
 public:
  explicit Runner(const MakeDriver& make_driver) {
    for (const Variant& variant : variants)
      execute_script(*outside_, filled(read_file(conformance_dir / "functions.sql"), variant));
    reference_ = make_reference_driver(home_);
    driver_ = make_driver(home_);
  }

  // Returns what is wrong, or nothing.
  std::string run_case(const Query& each, const Variant& variant) try {
    for (const Query& step : each["steps"]) {
      if (step.contains("statement")) driver_->execute(filled(step["statement"], variant));
      if (step.contains("outside")) execute_script(*outside_, filled(step["outside"], variant));
      if (step.contains("file")) write_file(step["file"], step["text"]);
      if (std::string fault = step.contains("calls") ? run_query(step, each, variant) : "";
          !fault.empty())
        return fault;
    }
    return "";
  } catch (const loader::Error& error) {
    return std::string("it fails: ") + error.what();
  }

 private:
  std::string filled(std::string text, const Variant& variant) const {
    for (const auto& [name, value] : {std::pair{"${prefix}", variant.prefix},
                                      {"${fence}", variant.fence},
                                      {"${build}", binary_dir},
                                      {"${scratch}", folder_.path()}})
      boost::replace_all(text, name, value);
    return text;
  }

  void write_file(const std::string& name, const std::string& text) const {
    fs::create_directories(fs::path(folder_ / name).parent_path());
    folder_.write(name, text);
  }

  // The driver never sees the answers.
  static Query request_for(Query query, const Variant& variant) {
    check::Random random(20'270'101);
    if (query.contains("random_rows")) fill_with_random_values(query, random);
    query.erase("error");
    query["row_count"] = 1;  // Before the loop, since a new member may move the others.
    for (Query& call : query["calls"]) {
      call.erase("answer");
      if (!call.value("of_plugin", false))
        call["function"] = variant.prefix + call["function"].get<std::string>();
      for (const Query& argument : call["arguments"]) {
        if (argument.contains("values")) query["row_count"] = argument["values"].size();
      }
    }
    return query;
  }

  std::string check_failure(const Query& request, const std::string& wanted) try {
    driver_->run(request);
    return "it should fail with '" + wanted + "'";
  } catch (const loader::Error& error) {
    if (std::string_view(error.what()).find(wanted) != std::string_view::npos) return "";
    return "it should fail with '" + wanted + "', but says: " + error.what();
  }

  // Each row of each call must have the same answer, and both versions must come up.
  std::string check_versions(const Query& request, const Variant& variant) {
    Texts statements;
    for (const Query& statement : request["during"])
      statements.push_back(filled(statement, variant));
    std::set<std::set<Query>> outcomes;
    // Without a worker an upgrade starts no process, and so many more of them meet a query.
    const auto upgrading = loader::Host({.home = home_, .auxpath = {}}).start_session();
    query_during_upgrades(*upgrading, statements, [&] {
      std::set<Query> versions;
      for (const std::string& answer : driver_->run(request)) {
        for (const Query& value : Query::parse(answer)) versions.insert(value);
      }
      outcomes.insert(versions);
      return outcomes.size() > 1;
    });
    const bool is_mixed =
        std::ranges::any_of(outcomes, [](const auto& versions) { return versions.size() != 1; });
    return is_mixed ? "a query has seen two versions" : "";
  }

  std::string run_query(const Query& query, const Query& each, const Variant& variant) {
    const Query request = request_for(query, variant);
    if (query.contains("error")) return check_failure(request, query["error"]);
    if (query.contains("during")) return check_versions(request, variant);
    const Texts answers = driver_->run(request);
    Texts expected =
        query.contains("random_rows") ? reference_->run(request_for(query, variants[0])) : Texts();
    while (expected.size() < query["calls"].size())
      expected.push_back(query["calls"][expected.size()].at("answer").dump());
    if (answers.size() != expected.size())
      return fmt::format("it gives {} answers for {} calls", answers.size(), expected.size());
    for (std::size_t index = 0; index < expected.size(); ++index) {
      const Texts given =
          normal_rows(query["calls"][index], answers[index], query, each["feature"]);
      const Texts wanted =
          normal_rows(query["calls"][index], expected[index], query, each["feature"]);
      const auto [own, right] = std::ranges::mismatch(given, wanted);
      if (own == given.end() && right == wanted.end()) continue;
      return fmt::format("call {} has {} in row {}, and should have {}", index + 1,
                         own == given.end() ? "nothing" : *own, own - given.begin(),
                         right == wanted.end() ? "nothing" : *right);
    }
    return "";
  }

  const TemporaryFolder folder_;
  const std::string home_ = folder_ / "home";
  const std::shared_ptr<loader::Session> outside_ =
      loader::Host({.home = home_, .auxpath = {}, .worker = binary_dir / "bin/udfkit-worker"})
          .start_session();
  std::unique_ptr<Driver> reference_;
  std::unique_ptr<Driver> driver_;
};

// A limit is no skip: the engine must refuse the case, in the way that its driver declares.
std::string held_to_limit(const std::string& fault, const std::string& error) {
  if (fault.starts_with("it fails") && fault.find(error) != std::string::npos) return "";
  return "its driver declares the error '" + error + "', but " +
         (fault.empty() ? "it passes" : fault);
}

}  // namespace

std::vector<Query> read_cases() {
  std::vector<Query> cases;
  std::istringstream lines(read_file(conformance_dir / "cases.jsonl"));
  for (std::string line; std::getline(lines, line);) cases.push_back(Query::parse(line));
  return cases;
}

Query read_declaration(const std::string& engine) {
  return Query::parse(read_file(conformance_dir / "drivers" / (engine + ".json")));
}

Texts check_conformance(const std::vector<Query>& cases, const Query& limits,
                        const MakeDriver& make_driver) {
  Runner runner(make_driver);
  Texts faults;
  for (const Query& each : cases) {
    const std::string feature = each["feature"];
    for (const Variant& variant : variants) {
      if (variant.fence.empty() && each.value("only_fenced", false)) continue;
      std::string fault = runner.run_case(each, variant);
      if (limits.contains(feature)) fault = held_to_limit(fault, limits[feature]["error"]);
      if (!fault.empty())
        faults.push_back(fmt::format("{}: {}{}: {}", feature, each["name"].get<std::string>(),
                                     variant.fence.empty() ? "" : " (fenced)", fault));
    }
  }
  return faults;
}

}  // namespace udfkit::suite
