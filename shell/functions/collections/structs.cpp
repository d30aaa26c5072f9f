// Structs, arrays of them, and rows from a list of values.
#include <numeric>

#include <udfkit/extras/time_text.hpp>
#include "characters.hpp"

namespace hive {
namespace {

TypeView require_array_of_structs(const Call& call) {
  const TypeView type = call.type(0);
  if (type.id() != TypeId::Array || type.child(0).id() != TypeId::Struct)
    call.refuse_type(0, "an array of structs");
  return type.child(0);
}

// A field for each argument.
Type numbered_fields(const Call& call, std::size_t first_number) {
  std::vector<std::pair<std::string, Type>> fields;
  for (const std::size_t index : call.arguments_from(0))
    fields.emplace_back("col" + std::to_string(first_number + index), call.type(index));
  return Type::structure(fields);
}

// Forwarding a row at once is faster than its writer, but needs its width when it is compiled.
void forward_row(AnyRows& rows, std::size_t width, auto value_at) {
  if (width == 1) return rows.forward(value_at(0));
  if (width == 2) return rows.forward(value_at(0), value_at(1));
  if (width == 3) return rows.forward(value_at(0), value_at(1), value_at(2));
  Writer row = rows.add();
  for (std::size_t column = 0; column < width; ++column) row.field(column).set(value_at(column));
}

struct MakeNumberedStruct {
  static Type initialize(const Call& call) {
    call.require_count(1, Call::any_number());
    return numbered_fields(call, 1);
  }
  static void evaluate(Writer out, Variadic<Value> parts) {
    for (std::size_t index = 0; index < parts.size(); ++index) out.field(index).set(parts[index]);
  }
};

struct InlineStructs {
  static Type initialize(const Call& call) { return require_array_of_structs(call); }

  static void process(AnyRows& rows, Array<Value> elements) { rows.forward_each(elements); }
};

class Stack {
 public:
  Type initialize(const Call& call) {
    call.require_count(2, Call::any_number());
    const std::size_t values = call.size() - 1;
    if (call.constant<int>(0) < 1) throw ArgumentError(0, "must be positive");
    const auto height = static_cast<std::size_t>(call.constant<int>(0));
    width_ = (values + height - 1) / height;
    // Hive means to fill a short last row with NULL, but that works only for a square's last cell.
    if (values % height != 0 && values + 1 != height * height)
      throw ArgumentError(0, "must divide the number of values, " + std::to_string(values) +
                                 "; fill the last row with NULL");
    std::vector<std::pair<std::string, Type>> columns;
    for (std::size_t column = 0; column < width_; ++column) {
      columns.emplace_back("col" + std::to_string(column),
                           column_type(call, call.arguments_from(column + 1, width_)));
    }
    return Type::structure(columns);
  }

  void process(AnyRows& rows, Constant<int>, Variadic<Value> values) const {
    for (std::size_t first = 0; first < values.size(); first += width_) {
      forward_row(rows, width_, [&](std::size_t column) {
        return first + column < values.size() ? values[first + column] : Value();
      });
    }
  }

 private:
  // Hive widens nothing here. Decimals may still differ, since engines type their literals freely.
  static Type column_type(const Call& call, std::vector<std::size_t> arguments) {
    std::erase_if(arguments, [&](std::size_t at) { return call.type(at).id() == TypeId::Null; });
    for (const std::size_t argument : arguments) {
      const TypeView first = call.type(arguments.front());
      if (call.type(argument).id() != first.id())
        call.refuse_type(argument, first.spelling() + " like the rest of its column");
    }
    return convert_to_common_type(call, arguments);
  }

  std::size_t width_ = 0;
};

class ReplicateRows {
 public:
  static Type initialize(const Call& call) {
    call.require_count(2, Call::any_number());
    if (!call.type(0).is_integer()) call.refuse_type(0, "a bigint");
    call.convert<std::int64_t>(0);
    return numbered_fields(call, 0);
  }

  void open(Value count, Variadic<Value> others) {
    left_ = count.is_null() ? 0 : count.as<std::int64_t>();
    row_ = {count};
    row_.insert(row_.end(), others.begin(), others.end());
  }

  bool next(AnyRows& rows) {
    if (left_ <= 0) return false;
    forward_row(rows, row_.size(), [&](std::size_t column) { return row_[column]; });
    return --left_ > 0;
  }

 private:
  std::int64_t left_ = 0;
  std::vector<Value> row_;
};

class SortByFields {
 public:
  Type initialize(const Call& call) {
    call.require_count(2, Call::any_number());
    const TypeView element = require_array_of_structs(call);
    for (const std::size_t argument : call.arguments_from(1)) {
      const Text name = call.constant<Text>(argument);
      const std::string word = ascii_lower(extras::trimmed(name));
      if (argument > 1 && argument + 1 == call.size() && (word == "asc" || word == "desc")) {
        is_descending_ = word == "desc";
      } else {
        fields_.push_back(find_field(element, name, argument));
      }
    }
    return call.type(0);
  }

  void evaluate(ArrayWriter<Value> out, Array<Value> elements, Variadic<Text>) {
    keys_.clear();
    for (const Value element : elements) {
      for (const std::size_t field : fields_)
        keys_.push_back(element.is_null() ? Value() : element.field(field));
    }
    order_.resize(elements.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, [&](std::size_t a, std::size_t b) { return comes_before(a, b); });
    for (const std::size_t position : order_) out.push_back(elements[position]);
  }

 private:
  static std::size_t find_field(TypeView type, Text name, std::size_t argument) {
    for (std::size_t index = 0; index < type.child_count(); ++index) {
      if (ascii_lower(type.field_name(index)) == ascii_lower(name)) return index;
    }
    throw ArgumentError(argument, "names no field of " + type.spelling());
  }

  // Equal elements keep their order. std::stable_sort would allocate for each row.
  bool comes_before(std::size_t a, std::size_t b) const {
    const std::size_t count = fields_.size();
    for (std::size_t key = 0; key < count; ++key) {
      const std::weak_ordering order = keys_[a * count + key] <=> keys_[b * count + key];
      if (std::is_neq(order)) return std::is_gt(order) == is_descending_;
    }
    return a < b;
  }

  std::vector<std::size_t> fields_;
  bool is_descending_ = false;
  std::vector<Value> keys_;
  std::vector<std::size_t> order_;
};

}  // namespace

HIVE_FUNCTION("struct", MakeNumberedStruct,
              "(a, b, ...) - a struct of these, with the fields col1, col2 and so on", "(1, 'a')",
              R"({"col1":1,"col2":"a"})", .handles_null = true);
HIVE_FUNCTION("inline", InlineStructs,
              "(array) - a row for each struct of the array, with a column for each field",
              "(array(named_struct('a', 1, 'b', 2)))", "1\t2");
HIVE_FUNCTION("stack", Stack, "(n, a, b, ...) - the values laid out in n rows", "(2, 1, 2, 3, 4)",
              "1\t2\n3\t4", .handles_null = true);
HIVE_FUNCTION("replicate_rows", ReplicateRows, "(n, a, b, ...) - n rows of n, a, b, ...",
              "(2L, 'a')", "2\ta\n2\ta", .handles_null = true);
HIVE_FUNCTION("sort_array_by", SortByFields,
              "(array, field, ...[, 'ASC' or 'DESC']) - an array of structs sorted by these fields",
              "(array(named_struct('a', 2), named_struct('a', 1)), 'a')", R"([{"a":1},{"a":2}])");

}  // namespace hive
