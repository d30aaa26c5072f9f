// The parts of host.h for a whole adapter. The conformance suite tests states and rows further.
#include "check/inputs.hpp"
#include "support/c_api.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"

namespace udfkit::suite {
namespace {

struct WithValidatingHost {
  WithValidatingHost() {
    const std::string paths[] = {plugin("tutorial"), plugin("kinds")};
    const char* auxpath[] = {paths[0].c_str(), paths[1].c_str(), nullptr};
    UdfkitOptions options{};
    options.auxpath = auxpath;
    options.validates_inputs = 1;
    session = c_session(folder / "home", options);
  }

  auto find(const char* name) const {
    return made(udfkit_free_found, udfkit_find, session.get(), name);
  }

  // Returns the result's length.
  std::int64_t echo(const ArrowSchema& type, const ArrowArray& array) const {
    const ArrowSchema* types[] = {&type};
    const ArrowArray* arguments[] = {&array};
    const auto bound =
        made(udfkit_free_bound, udfkit_bind, find("echo").get(), 1, types, nullptr, 0);
    Released<ArrowArray> result;
    ok(udfkit_evaluate(made(udfkit_free_instance, udfkit_make_instance, bound.get()).get(),
                       arguments, array.length, 0, &result));
    return result.length;
  }

  TemporaryFolder folder;
  std::shared_ptr<UdfkitSession> session;
};

}  // namespace

TEST_CASE_FIXTURE(WithValidatingHost,
                  "kinds, signatures, help, the display string and the version") {
  CHECK(udfkit_host_revision() == UDFKIT_HOST_REVISION);
  CHECK_HAS(read_file(source_dir / "CMakeLists.txt"),
            std::string("udfkit VERSION ") + udfkit_version() + " ");
  const auto names = made(udfkit_free_names, udfkit_list_names, session.get());
  std::map<std::string, std::int32_t> kinds;
  for (std::int64_t index = 0; index < names->count; ++index)
    kinds[names->names[index]] = names->kinds[index];
  CHECK(kinds.at("mean") == UDFKIT_KIND_AGGREGATE);
  CHECK(kinds.at("upto") == UDFKIT_KIND_TABLE);
  CHECK(std::string(find("strip")->summary).starts_with("strip("));
  CHECK(std::string(find("letters")->columns[1]) == "letter");
  CHECK(find("elements")->columns[0] == nullptr);
  CHECK(find("or_else")->handles_null > find("upto")->handles_null);

  const auto typed =
      made(udfkit_free_signatures, udfkit_list_signatures, find("join_all").get(), nullptr, 0);
  const UdfkitSignature& joining = *typed->signatures[0];
  CHECK(std::tuple(typed->count, joining.parameter_count, joining.is_variadic,
                   joining.must_be_constant[0],
                   joining.must_be_constant[1]) == std::tuple(1, 2, 1, 1, 0));
  const char* trial_types[] = {"date", "array<int>", nullptr};
  const auto generic =
      made(udfkit_free_signatures, udfkit_list_signatures, find("elements").get(), trial_types, 2);
  REQUIRE(generic->count == 1);
  CHECK(std::string(generic->signatures[0]->result->spelling) == "struct<at:int,element:int>");

  CCall call;
  call.add("string", "[]");
  call.bind(session.get(), "strip");
  const char* texts[] = {"t.name", nullptr};
  CHECK(std::string(made(udfkit_free_text, udfkit_display_string, call.bound.get(), texts).get()) ==
        "strip(t.name)");
  CHECK_FAILS(made(udfkit_free_text, udfkit_display_string, call.bound.get(), nullptr),
              "passed 0 arguments");
}

TEST_CASE_FIXTURE(WithValidatingHost, "a hold keeps one version, and the revision shows the next") {
  const auto other = c_session(folder / "home");
  const auto install = [&](const std::string& build) {
    ok(udfkit_execute(
        other.get(),
        ("create or replace function f as 'Version' using jar " + plugin(build)).c_str(), nullptr));
  };
  const auto revision = [&] {
    std::uint64_t number = 0;
    ok(udfkit_catalog_revision(session.get(), &number));
    return number;
  };
  install("version1");
  const std::uint64_t before = revision();
  const std::string first = find("f")->digest;
  auto hold = made(udfkit_free_hold, udfkit_hold_catalog, session.get());
  install("version2");
  CHECK(find("f")->digest == first);
  CHECK(revision() == before);
  made(udfkit_free_hold, udfkit_hold_catalog, session.get());
  CHECK(find("f")->digest == first);
  hold.reset();
  CHECK(find("f")->digest != first);
  CHECK(revision() != before);
}

TEST_CASE_FIXTURE(WithValidatingHost, "a callback cancels a function that runs in the process") {
  int times_asked = 0;
  const UdfkitCallOptions options{
      sizeof options, [](void* count) -> std::int32_t { return ++*static_cast<int*>(count) > 100; },
      &times_asked, 0, 0};
  const auto bound = made(udfkit_free_bound, udfkit_bind_with_options, find("spin").get(), 0,
                          nullptr, nullptr, &options);
  Released<ArrowArray> result;
  CHECK_FAILS(
      ok(udfkit_evaluate(made(udfkit_free_instance, udfkit_make_instance, bound.get()).get(),
                         nullptr, 1, 0, &result)),
      "cancelled");
  times_asked = 0;
  const auto call = made(udfkit_free_row_call, udfkit_make_row_call, find("spin").get(), &options);
  UdfkitCell cell{};
  CHECK_FAILS(ok(udfkit_evaluate_row(call.get(), 0, nullptr, &cell)), "cancelled");
  CHECK_FAILS(ok(udfkit_finish_rows(call.get())), "its kind is scalar");
}

TEST_CASE_FIXTURE(WithValidatingHost, "states end when they are freed, or else with their bind") {
  const auto live_states = [&] {
    UdfkitCell count{};
    ok(udfkit_evaluate_row(
        made(udfkit_free_row_call, udfkit_make_row_call, find("live_states").get(), nullptr).get(),
        0, nullptr, &count));
    return count.integer;
  };
  CCall call;
  call.add("string", R"(["a"])");
  call.bind(session.get(), "words");
  auto instance = call.instance();
  UdfkitState* states[5] = {};
  ok(udfkit_make_states(instance.get(), 4, states));
  ok(udfkit_reset_states(instance.get(), 4, states));
  CHECK(live_states() == 4);
  udfkit_free_states(instance.get(), 2, states + 3);
  CHECK(live_states() == 3);
  CHECK_FAILS(ok(udfkit_iterate_states(instance.get(), call.arguments.data(), 1, 3, states)),
              "3 states for 1 rows");
  CHECK_FAILS(ok(udfkit_iterate(call.instance().get(), call.arguments.data(), -1, nullptr)),
              "negative");
  instance.reset();
  call.bound.reset();
  CHECK(live_states() == 0);
}

TEST_CASE_FIXTURE(WithValidatingHost,
                  "an aggregate that has lost a batch gives no answer, fenced or not") {
  ok(udfkit_execute(session.get(), "create temporary function fenced as 'Words' fenced", nullptr));
  for (const char* name : {"words", "fenced"}) {
    CCall call;
    call.add("string", R"(["a","fail"])");
    call.bind(session.get(), name);
    const auto instance = call.instance();
    Released<ArrowArray> result;
    CHECK_FAILS(ok(udfkit_iterate(instance.get(), call.arguments.data(), 2, nullptr)),
                "a bad word");
    CHECK_FAILS(ok(udfkit_terminate(instance.get(), 0, 1, &result)), "a bad word");
  }
}

TEST_CASE_FIXTURE(WithValidatingHost, "validation passes every layout") {
  check::Random random(15);
  for (const char* spelling : {"void", "boolean", "decimal(5,2)", "string",
                               "map<string,array<struct<a:binary,b:date>>>"}) {
    const loader::Type type = loader::Type::parse(spelling);
    check::Json values = check::Json::array();
    while (values.size() < 70) values.push_back(check::make_value(type, true, random));
    Released<ArrowSchema> schema;
    export_type(type, schema);
    CHECK(echo(schema, *check::Array(type, values, {.offset = 3}).input().array) == 70);
    if (!type.has_bytes()) continue;
    for (const check::Layout layout :
         {check::Layout{3, true}, {3, false, true}, {3, false, false, true}}) {
      const check::Array array(type, values, layout);
      CHECK(echo(*array.input().schema, *array.input().array) == 70);
    }
  }
}

TEST_CASE_FIXTURE(WithValidatingHost, "validation names what is wrong with an array") {
  const auto fault_with = [&](const std::string& type, const std::string& values,
                              const auto& damage) {
    const JsonColumn column(type, values);
    ArrowArray array = *column.array;
    std::vector<const void*> buffers(array.buffers, array.buffers + array.n_buffers);
    array.buffers = buffers.data();
    damage(array);
    return error_of([&] { echo(column.schema, array); });
  };
  const std::int32_t descending[] = {0, 2, 1};
  const std::int32_t too_far[] = {0, 1, 9};
  const loader::Int128 large = 100;
  CHECK_HAS(
      fault_with("string", R"(["ab"])", [](ArrowArray& array) { array.buffers[2] = "a\xFF"; }),
      "echo: argument 1 is not valid UTF-8");
  CHECK_HAS(fault_with("string", R"(["a","b"])",
                       [&](ArrowArray& array) { array.buffers[1] = descending; }),
            "descend");
  CHECK_HAS(
      fault_with("array<int>", "[[1],[2]]", [&](ArrowArray& array) { array.buffers[1] = too_far; }),
      "a child is too short");
  CHECK_HAS(
      fault_with("decimal(2,0)", "[1]", [&](ArrowArray& array) { array.buffers[1] = &large; }),
      "more digits");
  CHECK_HAS(fault_with("int", "[1]", [](ArrowArray& array) { array.buffers[1] = nullptr; }),
            "values are missing");
  CHECK_HAS(fault_with("int", "[1,null]", [](ArrowArray& array) { array.null_count = 0; }),
            "null_count");
  CHECK_HAS(fault_with("int", "[1]", [](ArrowArray& array) { array.n_buffers = 1; }),
            "number of buffers");
  CHECK_HAS(
      fault_with("struct<a:int>", R"([{"a":1}])", [](ArrowArray& array) { array.n_children = 0; }),
      "number of children");
}

TEST_CASE("options may be shorter than the library's, or longer if the rest is zero") {
  const TemporaryFolder folder;
  const std::string home = folder / "home";
  struct {
    UdfkitOptions known;
    std::int64_t later;
  } options{};
  options.known.home = home.c_str();
  options.known.forbids_loading = 1;
  const auto add_jar_with = [&](std::size_t size) {
    options.known.size = size;
    const auto session = made(udfkit_end_session, udfkit_start_session,
                              made(udfkit_close, udfkit_open, &options.known).get());
    ok(udfkit_add_jar(session.get(), plugin("minimal").c_str()));
  };
  add_jar_with(offsetof(UdfkitOptions, auxpath));
  CHECK(fs::exists(home));
  CHECK_FAILS(add_jar_with(sizeof options), "loads no plugins");
  CHECK_FAILS(add_jar_with(0), "sizeof");
  CHECK_FAILS(add_jar_with(offsetof(UdfkitOptions, auxpath) + 4), "sizeof");
  options.known.reserved = 1;
  CHECK_FAILS(add_jar_with(sizeof options.known), "need a later udfkit");
  options.known.reserved = 0;
  options.later = 1;
  CHECK_FAILS(add_jar_with(sizeof options), "need a later udfkit");
}

TEST_CASE("a fetcher brings a plugin in parts, or gives its cause") {
  const auto fetch = [](void*, const char* uri, std::int64_t, UdfkitDownload* download,
                        UdfkitError* error) -> UdfkitStatus {
    if (std::string_view(uri).ends_with("huge.so")) {
      udfkit_receive(download, "", SIZE_MAX);
      return UDFKIT_OK;
    }
    const std::string bytes = read_file(plugin("tutorial"));
    udfkit_receive(download, bytes.data(), 100);
    if (std::string_view(uri).ends_with("t.so"))
      return udfkit_receive(download, bytes.data() + 100, bytes.size() - 100);
    std::snprintf(error->message, error->message_capacity, "%s broke off", uri);
    return UDFKIT_FAILED;
  };
  const UdfkitFetcher fetcher{sizeof fetcher, "store", fetch, nullptr};
  const UdfkitFetcher* fetchers[] = {&fetcher, nullptr};
  UdfkitOptions options{};
  options.fetchers = fetchers;
  const TemporaryFolder folder;
  const auto session = c_session(folder / "home", options);
  ok(udfkit_execute(session.get(), "create function f as 'Strip' using jar 'store://bucket/t.so'",
                    nullptr));
  CHECK_FAILS(ok(udfkit_add_jar(session.get(), "store://bucket/huge.so")), "larger than 512 MiB");
  const std::string cause =
      error_of([&] { ok(udfkit_add_jar(session.get(), "store://me:secret@bucket/other.so")); });
  CHECK_HAS(cause, "broke off");
  CHECK(cause.find("secret") == std::string::npos);
}

TEST_CASE_FIXTURE(WithValidatingHost,
                  "a plugin is installed, upgraded and dropped without quoting") {
  const std::string source = folder.write("it's a.so", read_file(plugin("unit1")));
  const char* jars[] = {source.c_str(), nullptr};
  ok(udfkit_create_plugin(session.get(), "p", jars, nullptr, 0, nullptr));
  ok(udfkit_create_plugin(session.get(), "p", jars, nullptr, UDFKIT_TEMPORARY, nullptr));
  folder.write("it's a.so", read_file(plugin("unit2")));
  CHECK_HAS(made(udfkit_free_text, udfkit_reload_plugin, session.get(), "p", 0).get(),
            "added default.newer: scalar (bigint) -> int\nremoved default.older");
  CHECK(std::string(find("older")->installed_plugin) == "p");
  const auto snapshot = made(udfkit_end_session, udfkit_snapshot_session, session.get());
  ok(udfkit_drop_plugin(session.get(), "p", UDFKIT_TEMPORARY));
  CHECK_FAILS(ok(udfkit_rollback_plugin(session.get(), "p", UDFKIT_TEMPORARY, nullptr)),
              "there is no temporary plugin 'p'");
  CHECK(std::string(find("newer")->installed_plugin) == "default.p");
  CHECK(made(udfkit_free_found, udfkit_find, snapshot.get(), "older")->installed_plugin[0] == 'p');

  udfkit_set_in_transaction(session.get(), 1);
  CHECK_FAILS(ok(udfkit_drop_plugin(session.get(), "p", 0)), "inside a transaction");
  CHECK_FAILS(ok(udfkit_execute(session.get(), "rollback plugin p", nullptr)),
              "inside a transaction");
  udfkit_set_in_transaction(session.get(), 0);
  ok(udfkit_rollback_plugin(session.get(), "p", 0, nullptr));
  CHECK(std::string(find("older")->installed_plugin) == "default.p");
}

}  // namespace udfkit::suite
