// The C API, with its failures as exceptions and its handles owned.
#pragma once

#include <list>

#include "udfkit/host.h"
#include "udfkit/loader/arrow.hpp"
#include "udfkit/loader/builder.hpp"
#include "udfkit/loader/error.hpp"
#include "udfkit/loader/format.hpp"

namespace udfkit::suite {

inline void ok(const UdfkitFailure* failure) {
  if (failure == nullptr) return;
  const std::unique_ptr<const UdfkitFailure, decltype(&udfkit_free_failure)> owner(
      failure, udfkit_free_failure);
  throw loader::Error(failure->message, failure->status, failure->row);
}

template <class Handle, class Make, class... Given>
std::shared_ptr<Handle> made(void (*free)(Handle*), Make make, Given... given) {
  Handle* handle = nullptr;
  ok(make(given..., &handle));
  return {handle, free};
}

template <class Struct>
struct Released : Struct {
  Released() : Struct() {}
  Released(const Released&) = delete;
  ~Released() {
    if (this->release != nullptr) this->release(this);
  }
};

// A column from a JSON list.
class JsonColumn {
 public:
  JsonColumn(const std::string& type, const std::string& values)
      : list_(loader::Type::parse("array<" + type + ">")) {
    list_.add_text(values);
    array = list_.finish().children[0];
    export_type(list_.type().children()[0], schema);
  }

  const ArrowArray* array;
  Released<ArrowSchema> schema;

 private:
  loader::ColumnBuilder list_;
};

inline std::string json_of(const loader::ColumnView& column) {
  std::string text = "[";
  for (std::int64_t row = 0; row < column.size(); ++row)
    append_json(text += row > 0 ? "," : "", column, row);
  return text + "]";
}

struct CCall {
  void add(const std::string& spelling, const std::string& values, bool is_constant = false) {
    const JsonColumn& column = columns.emplace_back(spelling, values);
    types.push_back(&column.schema);
    arguments.push_back(column.array);
    constants.push_back(is_constant ? column.array : nullptr);
    rows = std::max(rows, column.array->length);
  }

  void bind(UdfkitSession* session, const std::string& name) {
    const auto found = made(udfkit_free_found, udfkit_find, session, name.c_str());
    bound = made(udfkit_free_bound, udfkit_bind, found.get(), std::ssize(types), types.data(),
                 constants.data(), 0);
    Released<ArrowSchema> schema;
    ok(udfkit_result_type(bound.get(), &schema));
    type = loader::ArrowType(schema).type();
  }

  auto instance() const { return made(udfkit_free_instance, udfkit_make_instance, bound.get()); }

  std::string evaluate() const {
    Released<ArrowArray> result;
    ok(udfkit_evaluate(instance().get(), arguments.data(), rows, 0, &result));
    return json_of({result, type});
  }

  std::list<JsonColumn> columns;
  std::vector<const ArrowSchema*> types;
  std::vector<const ArrowArray*> arguments;
  std::vector<const ArrowArray*> constants;
  std::int64_t rows = 1;
  std::shared_ptr<UdfkitBound> bound;
  loader::Type type;
};

inline std::shared_ptr<UdfkitSession> c_session(const std::string& home,
                                                UdfkitOptions options = {}) {
  options.size = sizeof options;
  options.home = home.c_str();
  return made(udfkit_end_session, udfkit_start_session,
              made(udfkit_close, udfkit_open, &options).get());
}

}  // namespace udfkit::suite
