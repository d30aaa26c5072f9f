// A session of the loader alone, with no engine.
#pragma once

#include <list>

#include "support/arrays.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"
#include "udfkit/loader/host.hpp"

namespace udfkit::suite {

using Lines = std::vector<std::string>;

struct Column {
  std::string type;
  std::string values;  // JSON, as arrays.hpp describes.
  bool is_constant = false;
};

// The columns of one call.
class Call {
 public:
  explicit Call(std::initializer_list<Column> columns, Layout layout = {})
      : Call(std::span(columns), layout) {}

  explicit Call(std::span<const Column> columns, Layout layout = {}) {
    for (const Column& column : columns) {
      const loader::Type type = loader::Type::parse(column.type);
      inputs_.push_back(arrays_.emplace_back(type, Json::parse(column.values), layout).input());
      arguments_.push_back(
          {type, column.is_constant ? std::optional(inputs_.back()) : std::nullopt});
      row_count_ = std::max(row_count_, inputs_.back().array->length);
    }
  }

  auto bind(const loader::Function& function, bool prefers_views = false) const {
    return function.bind(arguments_, {.prefers_views = prefers_views});
  }
  loader::Batch batch() const { return {inputs_, row_count_}; }

 private:
  std::list<Array> arrays_;
  std::vector<loader::Input> inputs_;
  std::vector<loader::Argument> arguments_;
  std::int64_t row_count_ = 1;
};

inline Lines execute(loader::Session& session, const std::string& text) {
  return session.execute(loader::parse_statement(text).value());
}

// The results as JSON text.
inline std::string evaluate(const loader::Session& session, const std::string& name,
                            const std::vector<Column>& columns = {}) {
  const Call call(columns);
  return to_json(call.bind(session.find_function(name).value())
                     ->make_scalar()
                     ->evaluate(call.batch(), 0))
      .dump();
}

struct WithSession {
  explicit WithSession(std::vector<fs::path> auxpath = {})
      : host({.home = folder / "home", .auxpath = std::move(auxpath)}) {}

  Lines run(const std::string& text) const { return execute(*session, text); }
  std::string call(const std::string& name, const std::vector<Column>& columns = {}) const {
    return evaluate(*session, name, columns);
  }
  loader::Function function(const std::string& name) const {
    return session->find_function(name).value();
  }

  TemporaryFolder folder;
  loader::Host host;
  std::shared_ptr<loader::Session> session = host.start_session();
};

struct WithPlugins : WithSession {
  WithPlugins() : WithSession({plugin("tutorial"), plugin("kinds"), plugin("faulty")}) {}
};

}  // namespace udfkit::suite
