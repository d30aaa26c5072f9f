#include <sys/mman.h>

#include "support/session.hpp"

namespace udfkit::suite {

TEST_CASE_FIXTURE(WithPlugins,
                  "every type gives the same result in every layout and at every offset") {
  std::mt19937 random(2);
  for (const std::string type : {"void", "boolean", "tinyint", "smallint", "int", "bigint", "float",
                                 "double", "decimal(20,4)", "string", "binary", "date", "timestamp",
                                 "array<boolean>", "array<array<string>>", "map<string,array<int>>",
                                 "struct<a:boolean,b:string,c:struct<d:decimal(5,1),e:void>>",
                                 "array<struct<m:map<int,struct<s:string>>>>"}) {
    const Json values = random_values(loader::Type::parse(type), 70, random);
    for (const int offset : {0, 1, 7, 8, 9}) {
      for (const Layout layout : {Layout{offset},
                                  {offset, true},
                                  {offset, false, true},
                                  {offset, false, false, true},
                                  {offset, false, true, true}}) {
        const Call echo({{type, values.dump()}}, layout);
        for (const bool uses_views : {false, true}) {
          INFO(type, " at ", offset, " large ", layout.is_large, " views ", layout.has_views,
               " dictionary ", layout.is_dictionary, " to views ", uses_views);
          const auto instance = echo.bind(function("echo"), uses_views)->make_scalar();
          CHECK(to_json(instance->evaluate(echo.batch(), 0)).dump() == values.dump());
          CHECK(to_json(instance->evaluate(echo.batch(), 3)).dump() ==
                Json(Json::array_t(values.begin() + 3, values.end())).dump());
        }
      }
    }
  }
}

TEST_CASE_FIXTURE(WithPlugins, "a constant outlives the memory that it came in") {
  const std::string type = "map<string,array<string>>";
  const std::string value = R"([[["a key of some length",["x",null]]]])";
  const auto bound = Call({{type, value, true}}, {.offset = 9}).bind(function("echo"));
  const loader::Input unread;
  CHECK(to_json(bound->make_scalar()->evaluate({{&unread, 1}, 1}, 0)).dump() == value);
}

TEST_CASE_FIXTURE(WithPlugins, "with views, a result points into the engine's strings") {
  const Call strip({{"string", R"(["  a string that is too long to be inline ", " short"])"}});
  const auto instance = strip.bind(function("strip"), true)->make_scalar();
  const loader::ColumnView result = instance->evaluate(strip.batch(), 0);
  CHECK(to_json(result).dump() == R"(["a string that is too long to be inline","short"])");
  CHECK(static_cast<const void*>(result.bytes(0).data() - 2) ==
        strip.batch().arguments[0].array->buffers[2]);
}

TEST_CASE_FIXTURE(WithPlugins, "a batch of more than 2 GiB is cut into parts") {
  constexpr std::int64_t gibibyte = 1 << 30;
  void* zeros =
      mmap(nullptr, 3 * gibibyte, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(zeros != MAP_FAILED);
  const std::int64_t offsets[] = {0, gibibyte, 2 * gibibyte, 3 * gibibyte};
  const void* byte_buffers[] = {nullptr, zeros};
  const void* list_buffers[] = {nullptr, offsets};
  ArrowArray bytes{3 * gibibyte, 0, 0, 2, 0, byte_buffers, nullptr, nullptr, nullptr, nullptr};
  ArrowArray* child = &bytes;
  const ArrowArray lists{3, 0, 0, 2, 1, list_buffers, &child, nullptr, nullptr, nullptr};
  ArrowSchema* no_schema = nullptr;
  const ArrowSchema schema{"+L", "", nullptr, 0, 1, &no_schema, nullptr, nullptr, nullptr};
  const loader::Input input{&lists, &schema};
  const loader::Argument argument{loader::Type::parse("array<tinyint>")};
  const auto instance = function("types_of").bind({&argument, 1})->make_scalar();
  for (std::int64_t row = 0; row < 3; ++row)
    CHECK(to_json(instance->evaluate({{&input, 1}, 3}, row)).dump() == R"(["array<tinyint>"])");
  munmap(zeros, 3 * gibibyte);
}

}  // namespace udfkit::suite
