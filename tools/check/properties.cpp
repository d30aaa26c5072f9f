#include "check/properties.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "udfkit/loader/error.hpp"
#include "udfkit/loader/groups.hpp"
#include "udfkit/loader/state_pool.hpp"

namespace udfkit::check {
namespace {

using loader::FunctionKind;
using Seconds = std::chrono::duration<double>;

// It says what is wrong with these rows, or nothing.
using Property = std::function<std::string(const Rows&)>;

std::string fault_of(const Property& property, const Rows& rows) try {
  return property(rows);
} catch (const loader::Error& error) {
  // A large number may ask for a large result.
  const bool is_greedy = error.status() == UDFKIT_OUT_OF_MEMORY && !has_large_number(rows);
  return error.status() == loader::status_lost || error.status() == loader::status_malformed ||
                 is_greedy
             ? error.what()
             : "";
} catch (const TooManyRows&) {
  return "";
}

Finding shrink(const Subject& subject, const Property& property, Finding finding) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  const auto adopt = [&](const Rows& rows) {
    const std::string fault =
        std::chrono::steady_clock::now() < deadline ? fault_of(property, rows) : "";
    if (!fault.empty()) finding = {fault, rows};
    return !fault.empty();
  };
  for (auto step = std::ssize(finding.rows); step > 0; step /= 2) {
    for (std::ptrdiff_t start = 0; start + step <= std::ssize(finding.rows);) {
      Rows fewer = finding.rows;
      fewer.erase(fewer.begin() + start, fewer.begin() + start + step);
      if (!adopt(fewer)) start += step;
    }
  }
  for (std::size_t row = 0; row < finding.rows.size(); ++row) {
    for (std::size_t index = 0; index < subject.parameters.size(); ++index) {
      const auto adopt_value = [&](const Json& value) {
        Rows simpler = finding.rows;
        simpler[row][index] = value;
        return adopt(simpler);
      };
      while (std::ranges::any_of(
          simpler_values(subject.parameters[index].type, finding.rows[row][index]), adopt_value)) {
      }
    }
  }
  return finding;
}

// An error where the plain way has none is a difference too.
std::string unless_alike(const Json& expected, const std::function<Json()>& other_way,
                         Leeway leeway, const std::string& fault) try {
  return are_alike(expected, other_way(), leeway) ? "" : fault;
} catch (const loader::Error& error) {
  if (error.status() != UDFKIT_FAILED && error.status() != UDFKIT_BAD_ARGUMENT) throw;
  return fault + " (" + error.what() + ")";
}

class MergeTree {
 public:
  MergeTree(const Subject& subject, unsigned seed)
      : subject_(subject),
        random_(seed),
        bound_(subject.bind()),
        instance_(bound_->make_aggregate()),
        pool_(*bound_) {}

  // Each part is asked for its answer too, and is merged twice, which must leave it as it was.
  Json answer(Rows rows, bool goes_through_partials, bool keeps_order) {
    if (!keeps_order) std::ranges::shuffle(rows, random_);
    goes_through_partials_ = goes_through_partials;
    void* const state = state_of(rows, 3);
    return to_json(instance_->terminate({&state, 1}));
  }

  // The plainest merge: all rows are in one state, which is added to an empty one.
  Json merged_answer(const Rows& rows) {
    void* const state = new_state();
    add_state(state, state_of(rows, 0));
    return to_json(instance_->terminate({&state, 1}));
  }

  // One call on rows of several groups, of which the first has all of these.
  Json grouped_answer(const Rows& rows) {
    void* const groups[] = {new_state(), new_state(), new_state()};
    Rows mixed;
    std::vector<void*> states;
    for (const Json& row : rows) {
      mixed.insert(mixed.end(), {row, row});
      states.insert(states.end(), {groups[1 + random_() % 2], groups[0]});
    }
    if (!rows.empty()) instance_->iterate(Columns(subject_.parameters, mixed).batch(), states);
    return Json::array({to_json(instance_->terminate(groups))[0]});
  }

 private:
  void* new_state() {
    void* state = nullptr;
    pool_.create(*instance_, {&state, 1});
    return state;
  }

  void add_rows(void* state, std::span<const Json> rows) {
    if (!rows.empty()) instance_->iterate(Columns(subject_.parameters, rows).batch(), {&state, 1});
  }

  void add_state(void* target, void* source) {
    if (!goes_through_partials_) return instance_->combine({&source, 1}, {&target, 1});
    const loader::ColumnView partial = instance_->terminate_partial({&source, 1});
    instance_->merge({&partial.array()}, 1, {&target, 1});
  }

  void* state_of(std::span<const Json> rows, int depth) {
    void* const state = new_state();
    for (int part = depth > 0 ? 3 : 0; part > 0; --part) {
      const auto taken = rows.first(random_() % (rows.size() + 1));
      rows = rows.subspan(taken.size());
      if (random_() % 3 == 0) {
        add_rows(state, taken);
        continue;
      }
      void* const source = state_of(taken, depth - 1);
      instance_->terminate({&source, 1});
      add_state(new_state(), source);
      add_state(state, source);
    }
    add_rows(state, rows);
    return state;
  }

  const Subject& subject_;
  Random random_;
  const std::shared_ptr<const loader::BoundFunction> bound_;
  const std::unique_ptr<loader::AggregateInstance> instance_;
  loader::StatePool pool_;
  bool goes_through_partials_ = false;
};

Subject with_setting(Subject subject, const std::string& key, const std::string& value) {
  subject.function = with_environment(subject.function, [&](loader::Environment& environment) {
    environment.settings[key] = value;
  });
  return subject;
}

Json answer_in_another_process(const Subject& subject, const Rows& rows) {
  const auto near = subject.bind();
  // Another limit means another worker.
  const auto far = with_setting(subject, "udfkit.fence.memory",
                                subject.function.settings().at("udfkit.fence.memory") + "0")
                       .bind();
  loader::Groups source(*near);
  loader::Groups target(*far);
  source.iterate(Columns(subject.parameters, rows).batch(), {});
  target.merge({&source.terminate_partial(0, 1).array()}, 1, {});
  return to_json(target.terminate(0, 1));
}

std::string check_merging(const Subject& subject, const Rows& rows, unsigned seed) {
  const Json expected = subject.run(rows);
  const Leeway leeway{true, subject.function.info->has_any_order};
  std::string fault = unless_alike(
      expected, [&] { return MergeTree(subject, seed).grouped_answer(rows); }, leeway,
      "its answer changes when other groups are in the batch");
  const char* const faults[] = {
      "its answer changes when the rows are split among states that are then merged",
      "its answer changes when states cross as partials",
      "its answer depends on the order of the rows; if that is meant, declare any_order"};
  if (fault.empty())
    fault = unless_alike(
        expected, [&] { return MergeTree(subject, seed).merged_answer(rows); }, leeway, faults[0]);
  const unsigned rounds = rows.size() > 2 ? 4 : 1;
  const unsigned ways = leeway.in_order || rows.size() < 2 ? 2 : 3;
  for (unsigned round = 0; round < ways * rounds && fault.empty(); ++round) {
    const unsigned way = round / rounds;
    fault = unless_alike(
        expected, [&] { return MergeTree(subject, seed + round).answer(rows, way == 1, way < 2); },
        leeway, faults[way]);
  }
  if (!fault.empty()) return fault;
  return unless_alike(
      expected, [&] { return answer_in_another_process(subject, rows); }, leeway,
      "its answer changes when a partial crosses to another process; does the state hold a "
      "pointer?");
}

// A scalar's values, or a table function's rows, with each input row in a query of its own.
Json run_apart(const Subject& subject, const Rows& rows) {
  Json answer = Json::array();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (Json& part : subject.run({rows[row]})) {
      if (subject.function.info->kind == FunctionKind::Table) part[0] = row;
      answer.push_back(std::move(part));
    }
  }
  return answer;
}

Subject stressed(Subject subject) {
  subject.function = with_environment(subject.function, [&](loader::Environment& environment) {
    environment.workers = subject.stress_workers;
  });
  return subject;
}

// The user's time limit is meant for a few rows, and the checks choose to pass many at once.
Subject with_time_for(const Subject& subject, std::size_t row_count, Seconds time_of_row) {
  constexpr double margin = 4;
  const std::string key = "udfkit.fence.timeout";
  const double limit = std::stod(subject.function.settings().at(key));
  const double more = std::floor(margin * static_cast<double>(row_count) * time_of_row.count());
  return with_setting(subject, key, fmt::format("{}", limit + more));
}

std::optional<Json> answer_if_any(const Subject& subject, const Rows& rows) try {
  return subject.run(rows);
} catch (const loader::Error&) {
  return std::nullopt;
} catch (const TooManyRows&) {
  return std::nullopt;
}

// Rows that are accepted one by one may be refused together, and would then check nothing.
Rows accepted_together(const Subject& subject, Rows rows) {
  while (!rows.empty() && !answer_if_any(subject, rows)) rows.resize(rows.size() / 2);
  return rows;
}

bool has_effect(const Subject& subject, const Rows& rows) {
  const std::optional<Json> answer = answer_if_any(subject, rows);
  if (!answer) return false;
  if (subject.function.info->kind != FunctionKind::Scalar)
    return answer != answer_if_any(subject, {});
  return subject.bind()->result_type().id() == loader::TypeId::Null ||
         std::ranges::any_of(*answer, [](const Json& value) { return !value.is_null(); });
}

constexpr std::size_t rows_for_threads = 3000;

// The threads meet only on a long batch, so the rows are repeated. Asking a table function for many
// more rows would spend their meetings on making room for them.
std::string check_threads(const Subject& subject, const Rows& rows) {
  Rows many;
  while (!rows.empty() && many.size() < rows_for_threads)
    many.insert(many.end(), rows.begin(), rows.end());
  const Json expected = subject.run(many);
  std::string fault;
  for (int round = 0; round < 5 && fault.empty(); ++round) {
    fault = unless_alike(
        expected, [&] { return stressed(subject).run(many, {.wanted_rows = 4096}); },
        {false, subject.function.info->has_any_order},
        "its results change when another instance runs on another thread; does it write to a "
        "global or a static?");
  }
  return fault;
}

}  // namespace

std::optional<Finding> examine(const Subject& given, unsigned seed, Reach& reach) {
  Subject subject = given;
  const loader::ClassInfo& info = *subject.function.info;
  const bool is_aggregate = info.kind == FunctionKind::Aggregate;
  Random random(seed);
  const auto test = [&](const Property& property, const Rows& rows) -> std::optional<Finding> {
    // Its answers may differ, but it must not crash.
    const Property judged = info.is_deterministic ? property : [&](const Rows& some) {
      return property(some).substr(0, 0);
    };
    const std::string fault = fault_of(judged, rows);
    return fault.empty() ? std::nullopt : std::optional(shrink(subject, judged, {fault, rows}));
  };
  Rows accepted;
  std::vector<Seconds> times;
  const Property runs = [&](const Rows& rows) {
    const auto start = std::chrono::steady_clock::now();
    subject.run(rows);
    times.emplace_back(std::chrono::steady_clock::now() - start);
    accepted.insert(accepted.end(), rows.begin(), rows.end());
    return "";
  };
  const auto try_rows = [&](std::size_t count, const auto& make) -> std::optional<Finding> {
    accepted.clear();
    for (const Json& row : subject.make_rows(count, make, random)) {
      if (auto finding = test(runs, {row})) return finding;
    }
    if (std::ranges::any_of(accepted, [&](const Json& row) { return subject.is_whole(row); }))
      reach = std::max(reach, Reach::NoEffect);
    return std::nullopt;
  };
  if (auto finding = test(runs, {})) return finding;
  if (auto finding =
          try_rows(60, [&](const auto& type) { return make_value(type, false, random); }))
    return finding;
  Rows wild = accepted;
  if (auto finding = try_rows(40, [&](const auto& type) { return make_extreme(type, random); }))
    return finding;
  if (auto finding = try_rows(30, [&](const auto& type) { return make_value(type, true, random); }))
    return finding;
  const Rows single = accepted;
  std::ranges::sort(times);
  const Seconds time_of_row = times.empty() ? Seconds() : times[times.size() * 3 / 4];
  subject = with_time_for(given, 2 * std::max(wild.size(), single.size()), time_of_row);
  if (auto finding = test(runs, wild)) return finding;
  if (auto finding = test(runs, single)) return finding;
  wild = accepted_together(subject, wild);
  const Rows tame = accepted_together(subject, single);

  const Leeway leeway{is_aggregate, info.has_any_order};
  const auto same_as = [&](const Subject& other, Feeding feeding,
                           const std::string& fault) -> Property {
    return [=, &subject](const Rows& rows) {
      return unless_alike(
          subject.run(rows), [&] { return other.run(rows, feeding); }, leeway, fault);
    };
  };
  const std::string by_batch = "its results depend on how the rows are cut into batches";
  const std::string by_layout = "its results depend on the layout of its arguments";
  std::vector<Property> properties{
      same_as(subject, {},
              "it gives different results for the same rows, but is declared deterministic"),
      same_as(subject, {.batch_size = 1}, by_batch),
      same_as(subject, {.batch_size = 7, .wanted_rows = 3}, by_batch),
      same_as(subject, {.layout = {.offset = 3}}, by_layout),
      same_as(subject, {.layout = {.offset = 8, .has_views = true}}, by_layout)};
  if (is_aggregate) {
    properties.push_back(
        same_as(stressed(subject), {.batch_size = 2},
                "its answer changes when its state is moved; does the state point into itself?"));
    properties.emplace_back([&](const Rows& rows) { return check_merging(subject, rows, seed); });
  } else if (!info.is_stateful && !info.forwards_on_close) {
    properties.emplace_back([&](const Rows& rows) {
      return unless_alike(
          subject.run(rows), [&] { return run_apart(subject, rows); }, leeway,
          "a row's result depends on the rows before it, but it is not declared stateful");
    });
  }
  for (const Property& property : properties) {
    if (auto finding = test(property, tame)) return finding;
    if (auto finding = is_aggregate ? std::nullopt : test(property, wild)) return finding;
  }
  // Among many rows, what an empty state adds is easily outweighed.
  bool is_exercised = has_effect(subject, tame) || (!is_aggregate && has_effect(subject, wild));
  for (std::size_t row = 0; is_aggregate && row < single.size(); ++row) {
    if (auto finding = test(properties.back(), {single[row]})) return finding;
    is_exercised = is_exercised || has_effect(subject, {single[row]});
  }
  if (is_exercised && reach == Reach::NoEffect) reach = Reach::Exercised;
  subject = with_time_for(given, rows_for_threads, time_of_row);
  return test([&](const Rows& rows) { return check_threads(subject, rows); }, tame);
}

}  // namespace udfkit::check
