// The C API one row at a time, through row_engine.c.
#include <atomic>

#include "conformance/drivers/canceller.hpp"
#include "conformance/drivers/cells.hpp"
#include "conformance/drivers/row_engine.h"

namespace udfkit::suite {
namespace {

struct RowResults {
  static void take(void* context, std::int32_t call, std::int64_t row, std::int64_t count,
                   const UdfkitCell* given) {
    auto& self = *static_cast<RowResults*>(context);
    std::vector<loader::Cell> cells{{loader::Cell::Kind::Integer, row}};
    for (const UdfkitCell& cell : std::span(given, static_cast<std::size_t>(count))) {
      cells.push_back(cell.kind == UDFKIT_CELL_REAL
                          ? loader::Cell::of_real(cell.real)
                          : loader::Cell{static_cast<loader::Cell::Kind>(cell.kind),
                                         cell.integer,
                                         {cell.bytes, cell.length}});
    }
    CellAnswer& answer = self.answers[static_cast<std::size_t>(call)];
    if (self.is_table) return answer.add_table_row(cells);
    answer.add(cells[1]);
  }

  bool is_table;
  std::deque<CellAnswer> answers = {};
};

class RowsDriver final : public Driver {
 public:
  explicit RowsDriver(const std::string& home) : session_(c_session(home)) {}

  void execute(const std::string& statement) override {
    ok(udfkit_execute(session_.get(), statement.c_str(), nullptr));
  }

  std::vector<std::string> run(const Query& query) override {
    const std::size_t row_count = query["row_count"];
    RowResults results{query["kind"] == "table"};
    std::deque<std::vector<UdfkitCell>> arguments;
    std::vector<RowEngineCall> calls;
    for (const Query& call : query["calls"]) {
      results.answers.emplace_back(call);
      calls.push_back({call["function"].get_ref<const std::string&>().c_str(),
                       std::ssize(call["arguments"]),
                       arguments.emplace_back(cells_of(call, row_count)).data()});
    }
    const std::vector<std::int32_t> groups =
        query.value("groups", std::vector<std::int32_t>(row_count));
    std::vector<std::int32_t> guard;
    for (const bool passes : query.value("guard", Query::array())) guard.push_back(passes ? 1 : 0);
    std::atomic<bool> is_cancelled = false;
    const auto ask = [](void* flag) -> std::int32_t {
      return *static_cast<std::atomic<bool>*>(flag);
    };
    const RowEngineQuery select{
        .row_count = std::ssize(groups),
        .call_count = static_cast<std::int32_t>(calls.size()),
        .calls = calls.data(),
        .guard = guard.empty() ? nullptr : guard.data(),
        .group_count = groups.empty() ? !query.contains("groups") : std::ranges::max(groups) + 1,
        .groups = groups.data(),
        .frame_length = query.value("frame", 0),
        .options = {sizeof(UdfkitCallOptions), ask, &is_cancelled, 0, 0},
        .emit = RowResults::take,
        .context = &results};
    const std::jthread canceller = cancelling(query, [&] { is_cancelled = true; });
    ok(row_engine_select(session_.get(), &select));
    std::vector<std::string> answers;
    for (CellAnswer& answer : results.answers) answers.push_back(answer.json());
    return answers;
  }

 private:
  std::vector<UdfkitCell> cells_of(const Query& call, std::size_t row_count) {
    std::vector<UdfkitCell> cells;
    for (std::size_t row = 0; row < row_count; ++row) {
      for (const Query& argument : call["arguments"]) {
        const loader::Type type = type_of(argument);
        const loader::Cell cell = cell_of(type, value_at(argument, row), texts_);
        cells.push_back(
            {static_cast<std::int32_t>(cell.kind), cell.bits, cell.real(), cell.bytes.data(),
             cell.bytes.size(),
             is_natural(type) ? nullptr : argument["type"].get_ref<const std::string&>().c_str()});
      }
    }
    return cells;
  }

  const std::shared_ptr<UdfkitSession> session_;
  std::deque<std::string> texts_;
};

}  // namespace

std::unique_ptr<Driver> make_c_rows_driver(const std::string& home) {
  return std::make_unique<RowsDriver>(home);
}

}  // namespace udfkit::suite
