#include <fmt/format.h>

#include "timing.hpp"
#include "udfkit/loader/array_node.hpp"

namespace udfkit::bench {

void time_small_calls(int rounds) {
  constexpr int calls = 20'000;
  const loader::Type type(loader::TypeId::Int);
  const loader::Argument arguments[] = {{type}, {type}};
  const int one = 1;
  loader::ArrayNode node(type);
  const loader::Input inputs[] = {{&node.set(1, nullptr, &one)}, {&node.array()}};
  for (const bool is_fenced : {false, true}) {
    std::vector<double> binds;
    std::vector<double> rows;
    for (int round = 0; round < rounds; ++round) {
      loader::HostOptions options = host_options();
      options.fences_everything = is_fenced;
      const loader::Function function =
          loader::Host(options).start_session()->find_function("test_add").value();
      std::unique_ptr<loader::ScalarInstance> instance;
      binds.push_back(milliseconds_of([&] { instance = function.bind(arguments)->make_scalar(); }));
      rows.push_back(milliseconds_of([&] {
        for (int call = 0; call < calls; ++call) instance->evaluate({inputs, 1}, 0);
      }));
    }
    fmt::print("{:<10} first bind {:6.2f} ms, a one-row call {:6.0f} ns\n",
               is_fenced ? "fenced" : "in-process", median(binds), median(rows) * 1e6 / calls);
  }
}

}  // namespace udfkit::bench
