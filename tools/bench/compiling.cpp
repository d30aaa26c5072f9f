#include <fmt/format.h>

#include <fstream>

#include "timing.hpp"
#include "udfkit/loader/error.hpp"

namespace udfkit::bench {

void time_compiling(int rounds) {
  const std::filesystem::path folder = host_options().home;
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "twice.cpp") << R"(#include <udfkit/udfkit.hpp>
    struct Twice { double evaluate(double x) const { return 2 * x; } };
    UDFKIT_FUNCTION(Twice, .name = "twice");
    UDFKIT_PLUGIN("twice", "1.0");)";
  const std::string command = fmt::format(
      "cd '{0}' && g++ -std=c++20 -O2 -s -shared -fPIC -fvisibility=hidden -fno-gnu-unique "
      "-I'{1}/abi/include' -I'{1}/sdk/include' twice.cpp -o twice.so",
      folder.string(), UDFKIT_SOURCE_DIR);
  std::vector<double> times;
  for (int round = 0; round < rounds; ++round) {
    times.push_back(milliseconds_of([&] {
      if (std::system(command.c_str()) != 0) throw loader::Error("cannot run " + command);
    }));
  }
  fmt::print("a one-function plugin compiles in {:.2f} s, to {} KB stripped\n",
             median(times) / 1000, std::filesystem::file_size(folder / "twice.so") / 1000);
}

}  // namespace udfkit::bench
