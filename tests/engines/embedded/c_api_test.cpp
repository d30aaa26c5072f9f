#include <thread>

#include "support/c_api.hpp"
#include "support/checks.hpp"
#include "support/process.hpp"

namespace udfkit::suite {
namespace {

struct WithCApi {
  std::string tidy(UdfkitSession* in, const std::string& name = "f") const {
    CCall call;
    call.add("string", R"([" a "])");
    call.bind(in, name);
    return call.evaluate();
  }

  static void create(UdfkitSession* in, const std::string& jar,
                     std::int32_t flags = UDFKIT_TEMPORARY) {
    const char* jars[] = {jar.c_str(), nullptr};
    ok(udfkit_create_function(in, "f", "Strip", jars, nullptr, flags));
  }

  TemporaryFolder folder;
  const std::string home = folder / "home";
  const std::string copy = folder.write("it's a.so", read_file(plugin("tutorial")));
  std::shared_ptr<UdfkitSession> session = c_session(home);
};

}  // namespace

TEST_CASE("libudfkit.so exports its API and nothing else, and its header is C99") {
  const std::string header = read_file(source_dir / "loader/include/udfkit/host.h");
  std::istringstream symbols(
      run({"nm", "-D", "--defined-only", "-j", binary_dir / "lib/libudfkit.so"}).output);
  int count = 0;
  for (std::string symbol; symbols >> symbol; ++count) CHECK_HAS(header, " " + symbol + "(");
  CHECK(count > 20);
  CHECK(run({UDFKIT_C_COMPILER, "-std=c99", "-pedantic-errors", "-Wall", "-fsyntax-only",
             "-Iabi/include", "-xc", "loader/include/udfkit/host.h"},
            {.folder = source_dir})
            .errors == "");
}

TEST_CASE_FIXTURE(WithCApi,
                  "results stay as they are through later calls, and outlive every handle") {
  create(session.get(), copy);
  CCall first;
  first.add("string", R"([" a ", null])");
  first.bind(session.get(), "f");
  const JsonColumn other("string", R"(["b ", " c"])");
  auto instance = first.instance();
  Released<ArrowArray> results[2];
  ok(udfkit_evaluate(instance.get(), first.arguments.data(), 2, 0, &results[0]));
  session.reset();
  first.bound.reset();
  ok(udfkit_evaluate(instance.get(), &other.array, 2, 0, &results[1]));
  instance.reset();
  CHECK(json_of({results[0], first.type}) + json_of({results[1], first.type}) ==
        R"(["a",null]["b","c"])");
}

TEST_CASE_FIXTURE(WithCApi, "statements, lists, failures with their row, and cancelling") {
  ok(udfkit_add_jar(session.get(), copy.c_str()));
  const char* script = "create function plus as 'AddTest'; set k=v; set k; show functions";
  CHECK(std::string(made(udfkit_free_text, udfkit_execute, session.get(), script).get()) ==
        "k=v\ndefault.plus");
  CHECK(std::string(made(udfkit_free_text, udfkit_list_functions, session.get()).get()) ==
        "default.plus\nplus");
  CHECK_FAILS(ok(udfkit_execute(session.get(), "select 1", nullptr)), "no function statement");
  CCall call;
  call.add("int", "[1, 2147483647]");
  call.add("int", "[1]", true);
  CHECK_FAILS(call.bind(session.get(), "pluss"), "did you mean");
  call.bind(session.get(), "plus");
  Released<ArrowArray> result;
  const UdfkitFailure* failure =
      udfkit_evaluate(call.instance().get(), call.arguments.data(), 2, 0, &result);
  CHECK(failure->row == 1);
  CHECK_FAILS(ok(failure), "plus(int, int): 2147483647 + 1 overflows int");
  CHECK_FAILS(ok(udfkit_terminate(call.instance().get(), 0, 1, &result)), "its kind is scalar");
  udfkit_cancel(call.bound.get());
  CHECK_FAILS(call.evaluate(), "cancelled");
  ArrowSchema unsigned_type{};
  unsigned_type.format = "I";
  call.types[0] = &unsigned_type;
  CHECK_FAILS(call.bind(session.get(), "plus"),
              "argument 1 has the Arrow format 'I', which functions cannot take; cast it to int64");
  ok(udfkit_drop_function(session.get(), "plus", 0));
  CHECK_FAILS(call.bind(session.get(), "plus"), "there is no function");
}

TEST_CASE_FIXTURE(WithCApi, "a host limits where plugins and files come from, permanent ones too") {
  const std::string allowed = folder / "allowed";
  fs::create_directories(allowed + "-not");
  fs::create_directories(allowed);
  fs::copy(plugin("tutorial"), allowed + "/t.so");
  fs::copy(plugin("tutorial"), allowed + "-not/t.so");
  fs::create_symlink(copy, allowed + "/link.so");
  create(session.get(), copy, 0);
  const char* folders[] = {allowed.c_str(), nullptr};
  UdfkitOptions options{};
  options.allowed_folders = folders;
  auto limited = c_session(home, options);
  CHECK_FAILS(tidy(limited.get()), "does not allow");
  for (const std::string& path :
       {copy, allowed + "/link.so", allowed + "-not/t.so", allowed + "/../it's a.so"}) {
    CHECK_FAILS(create(limited.get(), path), "does not allow");
    CHECK_FAILS(ok(udfkit_add_file(limited.get(), path.c_str())), "does not allow");
  }
  create(limited.get(), allowed + "/t.so");
  CHECK(tidy(limited.get()) == R"(["a"])");

  const std::string digest = run({"sha256sum", copy}).output.substr(0, 64);
  const char* digests[] = {digest.c_str(), nullptr};
  options = {};
  options.allowed_digests = digests;
  limited = c_session(home, options);
  CHECK(tidy(limited.get()) == R"(["a"])");
  CHECK_FAILS(ok(udfkit_add_jar(limited.get(), plugin("kinds").c_str())), "does not allow");

  const char* auxpath[] = {copy.c_str(), nullptr};
  options.forbids_loading = 1;
  options.auxpath = auxpath;
  limited = c_session(home, options);
  CHECK_FAILS(tidy(limited.get()), "loads no plugins");
  CHECK_FAILS(create(limited.get(), copy), "loads no plugins");
  CHECK(tidy(limited.get(), "strip") == R"(["a"])");
}

TEST_CASE_FIXTURE(WithCApi,
                  "an empty allow list allows nothing, in options of the first size too") {
  const char* none[] = {nullptr};
  UdfkitOptions options{};
  options.size = offsetof(UdfkitOptions, is_interrupted);
  options.home = home.c_str();
  options.allowed_folders = none;
  options.is_interrupted = [](void*) -> std::int32_t { std::abort(); };
  const auto limited = made(udfkit_end_session, udfkit_start_session,
                            made(udfkit_close, udfkit_open, &options).get());
  CHECK_FAILS(ok(udfkit_add_jar(limited.get(), copy.c_str())), "does not allow");
}

TEST_CASE_FIXTURE(WithCApi, "two hosts keep their own logs and functions, on many threads") {
  std::string log;
  UdfkitOptions options{};
  options.log = [](void* context, std::int32_t, const char* message, std::size_t length) {
    static_cast<std::string*>(context)->append(message, length);
  };
  options.log_context = &log;
  options.fences_everything = 1;
  const auto other = c_session(folder / "other", options);
  create(session.get(), copy, 0);
  CHECK(log.empty());
  CHECK_FAILS(tidy(other.get()), "there is no function");
  create(other.get(), copy);
  CHECK_HAS(log, "loaded tutorial");
  std::vector<std::jthread> threads;
  for (UdfkitSession* each : {session.get(), other.get(), session.get(), other.get()}) {
    threads.emplace_back([this, each] {
      for (int round = 0; round < 50; ++round) CHECK(tidy(each) == R"(["a"])");
    });
  }
}

TEST_CASE("text becomes a value of its type, or an error") {
  const auto read = [](const std::string& type, const std::string& values) {
    return json_of({*JsonColumn(type, values).array, loader::Type::parse(type)});
  };
  CHECK(read("decimal(3,1)", R"([0, 1.25, -1.25, "99.94", 1e1, 5e-2, 4e-3, 0e9])") ==
        "[0.0,1.3,-1.3,99.9,10.0,0.1,0.0,0.0]");
  CHECK(read("timestamp", R"(["2020-01-02","2020-01-02T03:04","2020-01-02 03:04:05.6"])") ==
        R"(["2020-01-02 00:00:00","2020-01-02 03:04:00","2020-01-02 03:04:05.6"])");
  CHECK(read("struct<a:int,b:double>", R"([{"B":"NaN"}])") == R"([{"a":null,"b":"NaN"}])");
  for (const auto& bad : {std::pair{"decimal(3,1)", "[99.95]"},
                          {"decimal(3,1)", R"(["1e"])"},
                          {"tinyint", "[128]"},
                          {"int", "[1.5]"},
                          {"date", R"(["2021-02-29"])"},
                          {"timestamp", R"(["2020-01-02 03:04:05Z"])"},
                          {"binary", R"(["a"])"},
                          {"array<int>", "[1]"},
                          {"map<string,int>", R"([{"a":1,"a":2}])"},
                          {"struct<a:int>", R"([{"b":1}])"}})
    CHECK_FAILS(read(bad.first, bad.second), "has ");
  CHECK_FAILS(read("int", std::string(100000, '[')), "nests more than");
}

}  // namespace udfkit::suite
