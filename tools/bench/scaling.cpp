// How cost grows with rows and with plugins, and what it takes to make and to load one.
#include <dlfcn.h>

#include <fstream>

#include "shell.hpp"

namespace udfkit::bench {
namespace {

double peak_megabytes() {
  std::ifstream status("/proc/self/status");
  double kilobytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> kilobytes;
  return kilobytes / 1024;
}

// With other bytes at its end, it is another plugin.
std::string fresh_copy() {
  static int count = 0;
  std::string path = scratch / fmt::format("{}.so", ++count);
  std::filesystem::copy(tutorial_plugin, path);
  std::ofstream(path, std::ios::app) << count;
  return path;
}

double milliseconds_to_load(loader::Session& session) {
  const std::string path = fresh_copy();
  const loader::Argument argument{loader::Type(loader::TypeId::String)};
  return milliseconds_of([&] {
    const std::string name = "f" + std::filesystem::path(path).stem().string();
    session.execute(loader::CreateFunction{name, "tutorial.Strip", true, {path}});
    require_function(session, name).bind({&argument, 1});
  });
}

}  // namespace

void time_scaling(Report& report) {
  const auto stream = [&](const std::string& work, const std::string& query) {
    shell::Engine engine{loader::Host(host_options())};
    std::ofstream("/proc/self/clear_refs") << 5;  // Forgets the peak so far.
    report.add(work, milliseconds_of([&] { run(engine, query); }), "ms");
    report.add(work + ", peak memory", peak_megabytes(), "MB");
  };
  for (const std::int64_t rows : {report.rows / 10, report.rows, report.rows * 10})
    stream(fmt::format("strip on {} streamed rows", rows),
           fmt::format("SELECT strip(' a line of text ' || i) FROM range({}) r(i)", rows));
  stream("50M rows from one input row", "SELECT upto(50000000)");
}

void time_loading(Report& report) {
  std::vector<double> start_up;
  std::vector<double> bare;
  std::vector<double> in_process;
  std::vector<double> tried;
  for (int round = 0; round < report.rounds; ++round) {
    start_up.push_back(milliseconds_of([&] {
      const std::string command = fmt::format(
          "'{}/bin/udfkit' --home '{}' --auxpath '{}' -e 'SELECT test_add(1, 2)' >/dev/null",
          UDFKIT_BINARY_DIR, (scratch / "home").string(), tutorial_plugin);
      if (std::system(command.c_str()) != 0) throw loader::Error("cannot run " + command);
    }));
    bare.push_back(milliseconds_of([path = fresh_copy()] {
      if (dlopen(path.c_str(), RTLD_NOW) == nullptr) throw loader::Error("cannot open " + path);
    }));
    in_process.push_back(
        milliseconds_to_load(*loader::Host({.home = scratch / "home"}).start_session()));
    tried.push_back(milliseconds_to_load(*loader::Host(host_options()).start_session()));
  }
  report.add("the program's start to its first result", median(start_up), "ms");
  report.add("a bare dlopen", median(bare), "ms");
  report.add("from a new file to a bound call", median(in_process), "ms");
  report.add("the same with a trial in a worker", median(tried), "ms");

  const auto session = loader::Host({.home = scratch / "home"}).start_session();
  for (int hundred = 0; hundred < 10; ++hundred) {
    std::vector<double> times(100);
    for (double& time : times) time = milliseconds_to_load(*session);
    if (hundred % 9 == 0)
      report.add(fmt::format("each of the plugins {} to {} in one session", hundred * 100 + 1,
                             hundred * 100 + 100),
                 median(times), "ms");
  }
}

std::filesystem::path compile_plugin(const std::string& name, const std::string& code) {
  std::ofstream(scratch / (name + ".cpp")) << "#include <udfkit/udfkit.hpp>\n" << code;
  const std::string command = fmt::format(
      "cd '{0}' && g++ -std=c++20 -O3 -s -shared -fPIC -fvisibility=hidden -fno-gnu-unique "
      "-I'{1}/abi/include' -I'{1}/sdk/include' {2}.cpp -o {2}.so",
      scratch.string(), UDFKIT_SOURCE_DIR, name);
  if (std::system(command.c_str()) != 0) throw loader::Error("cannot run " + command);
  return scratch / (name + ".so");
}

void time_compiling(Report& report) {
  const std::string code = R"(struct Twice { double evaluate(double x) const { return 2 * x; } };
    UDFKIT_FUNCTION(Twice, .name = "twice");
    UDFKIT_PLUGIN("twice", "1.0");)";
  std::vector<double> times(static_cast<std::size_t>(report.rounds));
  for (double& time : times) time = milliseconds_of([&] { compile_plugin("twice", code); });
  report.add("compiling a one-function plugin", median(times) / 1000, "s");
  const std::string generic = R"(struct Contains {
      template <class T> bool evaluate(udfkit::Array<std::optional<T>> array, T wanted) const {
        return std::ranges::count_if(array, [&](const auto& each) { return each == wanted; }) > 0;
      }
    };
    UDFKIT_FUNCTION(Contains, .name = "contains");
    UDFKIT_PLUGIN("contains", "1.0");)";
  report.add("its size, stripped",
             static_cast<double>(std::filesystem::file_size(scratch / "twice.so")) / 1000, "KB");
  for (double& time : times) time = milliseconds_of([&] { compile_plugin("contains", generic); });
  report.add("compiling a one-template plugin", median(times) / 1000, "s");
}

}  // namespace udfkit::bench
