// One sum three ways: as a typed function, a generic one, and one that returns a struct.
#include <udfkit/udfkit.hpp>

namespace tutorial {
namespace {

[[noreturn]] void refuse_overflow(int left, int right) {
  throw udfkit::Error(std::to_string(left) + " + " + std::to_string(right) + " overflows int");
}

int add(int left, int right) {
  int sum = 0;
  if (__builtin_add_overflow(left, right, &sum)) refuse_overflow(left, right);
  return sum;
}

void require_two_ints(const udfkit::Call& call) {
  call.require_count(2);
  call.require<int>(0);
  call.require<int>(1);
}

}  // namespace

// Typed: the host converts other arguments to int where it can.
struct AddNumbers {
  static int evaluate(int left, int right) { return add(left, right); }
};

// Generic: `initialize` sees the arguments' own types and returns the result's.
struct AddTest {
  static udfkit::Type initialize(const udfkit::Call& call) {
    require_two_ints(call);
    return udfkit::Type::of<int>();
  }

  static int evaluate(int left, int right) { return add(left, right); }

  static std::string display_string(std::string_view name,
                                    const std::vector<std::string_view>& arguments) {
    return std::string(name)
        .append("(")
        .append(arguments[0])
        .append(" + ")
        .append(arguments[1])
        .append(")");
  }
};

struct AddTestStruct {
  static udfkit::Type initialize(const udfkit::Call& call) {
    require_two_ints(call);
    return udfkit::Type("struct<result:string>");
  }

  static void evaluate(udfkit::StructWriter<udfkit::Field<"result", std::string_view>> sum,
                       int left, int right) {
    sum.set<"result">(std::to_string(add(left, right)));
  }
};

}  // namespace tutorial

UDFKIT_FUNCTION(tutorial::AddNumbers, .name = "add_numbers",
                .class_name = "com.example.MathUtils.addNumbers",
                .summary = "_FUNC_(a, b) - the sum of two ints",
                .examples = {{"_FUNC_(3, 5)", "8"}});

UDFKIT_FUNCTION(tutorial::AddTest, .name = "test_add",
                .summary = "_FUNC_(a, b) - the sum of two ints",
                .help = "Any other type is refused, and an overflow is an error.",
                .examples = {{"_FUNC_(1, 2)", "3"}});

UDFKIT_FUNCTION(tutorial::AddTestStruct, .name = "test_add_struct",
                .summary = "_FUNC_(a, b) - the sum of two ints, as struct<result:string>",
                .examples = {{"_FUNC_(1, 2)", R"({"result":"3"})"}});
