#include <numeric>

#include "shell.hpp"
#include "udfkit/host.h"

namespace udfkit::bench {
namespace {

void check(const UdfkitFailure* failure) {
  if (failure != nullptr) throw loader::Error(failure->message);
}

// test_add, in a host of its own.
class Adder {
 public:
  explicit Adder(bool is_fenced) {
    const std::string home_path = scratch / "home";
    const char* auxpath[] = {tutorial_plugin.c_str(), nullptr};
    UdfkitOptions options{};
    options.size = sizeof options;
    options.home = home_path.c_str();
    options.auxpath = auxpath;
    options.fences_everything = is_fenced;
    UdfkitHome* home = nullptr;
    UdfkitSession* session = nullptr;
    const UdfkitFound* found = nullptr;
    UdfkitBound* bound = nullptr;
    ArrowSchema type{};
    type.format = "i";
    const ArrowSchema* types[] = {&type, &type};
    check(udfkit_open(&options, &home));
    check(udfkit_start_session(home, &session));
    check(udfkit_find(session, "test_add", &found));
    bind_milliseconds =
        milliseconds_of([&] { check(udfkit_bind(found, 2, types, nullptr, 0, &bound)); });
    check(udfkit_make_instance(bound, &instance_));
    check(udfkit_make_row_call(found, nullptr, &row_call_));
    udfkit_free_bound(bound);
    udfkit_free_found(found);
    udfkit_end_session(session);
    udfkit_close(home);
  }
  Adder(const Adder&) = delete;
  ~Adder() {
    udfkit_free_instance(instance_);
    udfkit_free_row_call(row_call_);
  }

  std::int64_t add_cells(std::int64_t term) {
    UdfkitCell cells[3] = {};
    cells[0].kind = cells[1].kind = UDFKIT_CELL_INTEGER;
    cells[0].integer = cells[1].integer = term;
    check(udfkit_evaluate_row(row_call_, 2, cells, &cells[2]));
    return cells[2].integer;
  }

  // Returns the last sum.
  int add(const int* left, const int* right, std::int64_t rows) {
    for (const int side : {0, 1}) {
      buffers_[side][1] = side == 0 ? left : right;
      arrays_[side].length = rows;
      arrays_[side].buffers = buffers_[side];
    }
    const ArrowArray* arguments[] = {&arrays_[0], &arrays_[1]};
    ArrowArray sums;
    check(udfkit_evaluate(instance_, arguments, rows, 0, &sums));
    const int last = static_cast<const int*>(sums.buffers[1])[rows - 1];
    sums.release(&sums);
    return last;
  }

  double bind_milliseconds = 0;

 private:
  UdfkitInstance* instance_ = nullptr;
  UdfkitRowCall* row_call_ = nullptr;
  const void* buffers_[2][2] = {};
  ArrowArray arrays_[2] = {};
};

[[noreturn, gnu::noinline]] void refuse_sum(int left, int right) {
  throw loader::Error(fmt::format("{} + {} overflows int", left, right));
}

[[gnu::noinline]] int add_in_bare_loop(const int* left, const int* right, int* sums,
                                       std::int64_t rows) {
#pragma GCC unroll 4
  for (std::int64_t row = 0; row < rows; ++row) {
    int sum = 0;
    if (__builtin_add_overflow(left[row], right[row], &sum)) refuse_sum(left[row], right[row]);
    sums[row] = sum;
  }
  return sums[rows - 1];
}

}  // namespace

void time_c_api(Report& report) {
  constexpr std::int64_t batch_rows = 2048;
  std::vector<int> left(static_cast<std::size_t>(report.rows));
  std::iota(left.begin(), left.end(), 0);
  const std::vector<int> right(left.rbegin(), left.rend());
  std::vector<int> sums(batch_rows);
  const auto in_batches = [&](auto add) {
    std::int64_t total = 0;
    for (std::int64_t first = 0; first < report.rows; first += batch_rows)
      total +=
          add(left.data() + first, right.data() + first, std::min(batch_rows, report.rows - first));
    return std::to_string(total);
  };
  Adder adder(false);
  report.compare(
      {"C API, 2,048 rows", "the bare loop", 1.05},
      [&] {
        return in_batches(
            [&](const int* a, const int* b, std::int64_t rows) { return adder.add(a, b, rows); });
      },
      [&] {
        return in_batches([&](const int* a, const int* b, std::int64_t rows) {
          return add_in_bare_loop(a, b, sums.data(), rows);
        });
      });

  constexpr int row_calls = 1'000'000;
  std::vector<double> row_times;
  for (int round = 0; round < report.rounds; ++round) {
    row_times.push_back(milliseconds_of([&] {
      for (int call = 0; call < row_calls; ++call) adder.add_cells(call);
    }));
  }
  report.add("a call of udfkit_evaluate_row", median(row_times) * 1e6 / row_calls, "ns");

  for (const bool is_fenced : {false, true}) {
    const int calls = is_fenced ? 10'000 : 1'000'000;
    std::vector<double> binds;
    std::vector<double> times;
    for (int round = 0; round < report.rounds; ++round) {
      Adder fresh(is_fenced);
      binds.push_back(fresh.bind_milliseconds);
      times.push_back(milliseconds_of([&] {
        for (int call = 0; call < calls; ++call) fresh.add(&call, &call, 1);
      }));
    }
    report.add(is_fenced ? "a fenced one-row call" : "a one-row call through the C API",
               median(times) * 1e6 / calls, "ns");
    if (is_fenced) report.add("a worker's start, with the first bind", median(binds), "ms");
  }
}

}  // namespace udfkit::bench
