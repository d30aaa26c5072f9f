// Each way to write a table function.
#include <udfkit/udfkit.hpp>

namespace kinds {

using namespace udfkit;

struct Upto {
  void open(std::int64_t limit) {
    next_number = 1;
    last = limit;
  }
  bool next(Rows<Field<"n", std::int64_t>>& rows) {
    if (next_number <= last) rows.forward(next_number++);
    return next_number <= last;
  }
  std::int64_t next_number = 0;
  std::int64_t last = 0;
};

struct Letters {
  static void process(
      Rows<Field<"position", int>, Field<"letter", std::optional<std::string_view>>>& rows,
      std::string_view text) {
    for (std::size_t index = 0; index < text.size(); ++index) {
      rows.forward(static_cast<int>(index),
                   text[index] == '?' ? std::nullopt : std::optional(text.substr(index, 1)));
    }
  }
};

struct Elements {
  static Type initialize(const Call& call) {
    call.require<Array<Value>>(0);
    return Type::structure({{"at", Type::of<int>()}, {"element", call.type(0).child(0)}});
  }
  static void process(AnyRows& rows, Array<Value> elements) {
    int at = 0;
    for (const Value element : elements) rows.forward(at++, element);
  }
};

struct Total {
  using Output = Rows<Field<"total", std::int64_t>>;
  void process(Output&, std::int64_t value) { total += value; }
  void close(Output& rows) const { rows.forward(total); }
  std::int64_t total = 0;
};

struct Running {
  void process(Rows<Field<"total", std::int64_t>>& rows, std::int64_t value) {
    rows.forward(total += value);
  }
  std::int64_t total = 0;
};

struct FailOnClose {
  static void process(Rows<Field<"n", int>>& rows, int value) { rows.forward(value); }
  static void close() { throw Error("closed"); }
};

}  // namespace kinds

UDFKIT_FUNCTION(kinds::Upto, .name = "upto");
UDFKIT_FUNCTION(kinds::Letters, .name = "letters");
UDFKIT_FUNCTION(kinds::Elements, .name = "elements");
UDFKIT_FUNCTION(kinds::Total, .name = "total");
UDFKIT_FUNCTION(kinds::Running, .name = "running", .stateful = true);
UDFKIT_FUNCTION(kinds::FailOnClose, .name = "fail_on_close");
