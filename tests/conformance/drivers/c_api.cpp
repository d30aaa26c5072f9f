// The C API on batches. The driver holds aggregate states itself, and the reference numbers groups.
#include <fmt/format.h>

#include <numeric>

#include "conformance/drivers/canceller.hpp"
#include "support/c_api.hpp"

namespace udfkit::suite {
namespace {

using Numbers = std::vector<std::int32_t>;

// The same call on only these rows.
CCall on_rows(const Query& call, const Numbers& rows) {
  CCall chosen;
  for (const Query& argument : call["arguments"]) {
    Query values = Query::array();
    if (argument.contains("constant")) values.push_back(argument["constant"]);
    for (const std::int32_t row : rows) {
      if (argument.contains("values"))
        values.push_back(argument["values"][static_cast<std::size_t>(row)]);
    }
    chosen.add(argument["type"], values.dump(), argument.contains("constant"));
  }
  chosen.rows = std::ssize(rows);
  return chosen;
}

Numbers numbers_from(std::int32_t first, std::int32_t end) {
  Numbers numbers(static_cast<std::size_t>(end - first));
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

class ReferenceDriver : public Driver {
 public:
  explicit ReferenceDriver(const std::string& home) : session_(c_session(home, validating())) {}

  void execute(const std::string& statement) override {
    ok(udfkit_execute(session_.get(), statement.c_str(), nullptr));
  }

  std::vector<std::string> run(const Query& query) override {
    const auto hold = made(udfkit_free_hold, udfkit_hold_catalog, session_.get());
    Numbers rows = numbers_from(0, query["row_count"]);
    std::erase_if(rows, [&](std::int32_t row) { return is_skipped(query, row); });
    std::vector<std::string> answers;
    for (const Query& call : query["calls"]) {
      CCall bound = on_rows(call, rows);
      bound.bind(session_.get(), call["function"]);
      const loader::Type type = type_of(call);
      if (query["kind"] == "table" ? bound.type.children() != type.children() : bound.type != type)
        throw loader::Error("its type is " + bound.type.spelling());
      bound.type = type;
      const std::jthread canceller = cancelling(query, [&] { udfkit_cancel(bound.bound.get()); });
      values_.clear();
      answer(query, call, bound);
      answers.push_back(fmt::format("[{}]", fmt::join(values_, ",")));
    }
    return answers;
  }

 protected:
  virtual void answer_groups(const CCall& call, const Numbers& groups, std::int64_t count) {
    const auto instance = call.instance();
    ok(udfkit_iterate(instance.get(), call.arguments.data(), call.rows, groups.data()));
    add_answers(call, count, [&](std::int64_t done, ArrowArray* part) {
      return udfkit_terminate(instance.get(), done, count - done, part);
    });
  }

  virtual void answer_frames(const Query& call, const CCall& whole, std::int32_t length) {
    for (std::int32_t end = 1; end <= whole.rows; ++end) {
      CCall frame = on_rows(call, numbers_from(std::max(0, end - length), end));
      frame.bound = whole.bound;
      frame.type = whole.type;
      ReferenceDriver::answer_groups(frame, Numbers(static_cast<std::size_t>(frame.rows)), 1);
    }
  }

  // `ask` gets how many have come so far.
  void add_answers(const CCall& call, std::int64_t count,
                   const std::function<const UdfkitFailure*(std::int64_t, ArrowArray*)>& ask) {
    for (std::int64_t done = 0; done < count;) {
      Released<ArrowArray> part;
      ok(ask(done, &part));
      add_values({part, call.type});
      done += part.length;
    }
  }

 private:
  static UdfkitOptions validating() {
    UdfkitOptions options{};
    options.validates_inputs = 1;
    return options;
  }

  static bool is_skipped(const Query& query, std::int32_t row) {
    return query.contains("guard") && query["guard"][static_cast<std::size_t>(row)] == false;
  }

  void add_values(const loader::ColumnView& column) {
    for (std::int64_t row = 0; row < column.size(); ++row)
      append_json(values_.emplace_back(), column, row);
  }

  void answer(const Query& query, const Query& call, const CCall& bound) {
    if (query["kind"] == "scalar") return answer_scalar(query, bound);
    if (query["kind"] == "table") return answer_table(bound);
    if (query.contains("frame")) return answer_frames(call, bound, query["frame"]);
    if (!query.contains("groups"))
      return answer_groups(bound, Numbers(static_cast<std::size_t>(bound.rows)), 1);
    const Numbers groups = query["groups"];
    answer_groups(bound, groups, groups.empty() ? 0 : std::ranges::max(groups) + 1);
  }

  void answer_scalar(const Query& query, const CCall& call) {
    const auto instance = call.instance();
    add_answers(call, call.rows, [&](std::int64_t done, ArrowArray* part) {
      return udfkit_evaluate(instance.get(), call.arguments.data(), call.rows, done, part);
    });
    for (std::int32_t row = 0; row < query["row_count"]; ++row) {
      if (is_skipped(query, row)) values_.insert(values_.begin() + row, "null");
    }
  }

  void answer_table(const CCall& call) {
    const auto instance = call.instance();
    for (const bool is_closing : {false, true}) {
      for (std::int32_t has_more = is_closing || call.rows > 0; has_more != 0;) {
        Released<ArrowArray> part;
        ok(is_closing ? udfkit_finish(instance.get(), 100, &part, &has_more)
                      : udfkit_process(instance.get(), call.arguments.data(), call.rows, 100, &part,
                                       &has_more));
        add_values({part, call.type});
      }
    }
  }

  const std::shared_ptr<UdfkitSession> session_;
  std::vector<std::string> values_;
};

class StatesDriver final : public ReferenceDriver {
  using States = std::vector<UdfkitState*>;

 public:
  using ReferenceDriver::ReferenceDriver;

 private:
  static States make_states(UdfkitInstance* instance, std::int64_t count) {
    States states(static_cast<std::size_t>(count));
    ok(udfkit_make_states(instance, count, states.data()));
    return states;
  }

  // The answers come from a second instance, which has only the partials of the first.
  void answer_groups(const CCall& call, const Numbers& groups, std::int64_t count) override {
    const auto first = call.instance();
    const auto second = call.instance();
    const States sources = make_states(first.get(), count);
    const States targets = make_states(second.get(), count);
    States of_rows;
    for (const std::int32_t group : groups)
      of_rows.push_back(sources[static_cast<std::size_t>(group)]);
    ok(udfkit_iterate_states(first.get(), call.arguments.data(), call.rows, call.rows,
                             of_rows.data()));
    for (std::int64_t done = 0; done < count;) {
      Released<ArrowArray> partials;
      ok(udfkit_terminate_partial_states(first.get(), count - done, sources.data() + done,
                                         &partials));
      ok(udfkit_merge_states(second.get(), &partials, partials.length, targets.data() + done));
      done += partials.length;
    }
    udfkit_free_states(second.get(), count, sources.data());
    add_answers(call, count, [&](std::int64_t done, ArrowArray* part) {
      return udfkit_terminate_states(second.get(), count - done, targets.data() + done, part);
    });
  }

  void answer_frames(const Query&, const CCall& call, std::int32_t length) override {
    const auto instance = call.instance();
    const States rows = make_states(instance.get(), call.rows);
    const States total(static_cast<std::size_t>(length), make_states(instance.get(), 1)[0]);
    ok(udfkit_iterate_states(instance.get(), call.arguments.data(), call.rows, call.rows,
                             rows.data()));
    for (std::int32_t end = 1; end <= call.rows; ++end) {
      const std::int32_t first = std::max(0, end - length);
      ok(udfkit_reset_states(instance.get(), 1, total.data()));
      ok(udfkit_combine_states(instance.get(), end - first, rows.data() + first, total.data()));
      add_answers(call, 1, [&](std::int64_t, ArrowArray* part) {
        return udfkit_terminate_states(instance.get(), 1, total.data(), part);
      });
    }
  }
};

}  // namespace

std::unique_ptr<Driver> make_reference_driver(const std::string& home) {
  return std::make_unique<ReferenceDriver>(home);
}

std::unique_ptr<Driver> make_c_api_driver(const std::string& home) {
  return std::make_unique<StatesDriver>(home);
}

}  // namespace udfkit::suite
