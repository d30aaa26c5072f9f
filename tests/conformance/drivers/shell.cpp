#include <boost/algorithm/string/replace.hpp>

#include "conformance/drivers/canceller.hpp"
#include "conformance/drivers/cells.hpp"
#include "conformance/drivers/sql.hpp"
#include "shell/engine.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::suite {
namespace {

using loader::Type;
using loader::TypeId;

std::string shell_literal(const Type& type, const Query& value);

std::string nested_literal(const Type& type, const Query& value) {
  std::vector<std::string> parts;
  std::size_t field = 0;
  for (const auto& part : value.items()) {
    if (value.is_object())
      parts.push_back(type.id() == TypeId::Map ? shell_literal(type.children()[0], part.key())
                                               : "'" + part.key() + "'");
    parts.push_back(shell_literal(
        type.id() == TypeId::Struct ? type.children()[field++] : type.children().back(),
        part.value()));
  }
  return fmt::format("{}({})",
                     type.id() == TypeId::Struct ? "named_struct"
                     : type.id() == TypeId::Map  ? "map"
                                                 : "array",
                     fmt::join(parts, ", "));
}

std::string shell_literal(const Type& type, const Query& value) {
  const auto as_type = [&](const std::string& text) {
    return "cast(" + text + " as " + type.spelling() + ")";
  };
  if (value.is_null()) return type.id() == TypeId::Null ? "NULL" : as_type("NULL");
  if (type.is_nested()) return as_type(nested_literal(type, value));
  if (value.is_boolean() || (type.id() == TypeId::Int && value.is_number() && value > INT32_MIN))
    return value.dump();
  if (std::deque<std::string> texts; type.id() == TypeId::Binary)
    return "duckdb.unhex('" + hex_of(cell_of(type, value, texts).bytes) + "')";
  const std::string escaped =
      loader::with_doubled(value.is_string() ? value.get<std::string>() : value.dump(), "'\\");
  const std::string text =
      "'" + boost::replace_all_copy(escaped, std::string(1, '\0'), "\\000") + "'";
  return type.id() == TypeId::String ? text : as_type(text);
}

// Keeps each call's answer, and holds it to the type that the query expects.
class Answers final : public shell::ResultSink {
 public:
  explicit Answers(const Query& query) : is_table_(query.value("kind", "") == "table") {
    for (const Query& call : query.value("calls", Query::array()))
      columns_.emplace_back(type_of(call));
  }

  void begin(std::span<const std::string>, std::span<const Type> types) override {
    for (std::size_t index = 0; index < types.size(); ++index) {
      if (types[index] != column_at(index).type())
        throw loader::Error("its type is " + types[index].spelling());
    }
  }

  void rows(std::span<const loader::ColumnView> columns) override {
    for (std::int64_t row = 0; row < columns[0].size(); ++row) {
      for (std::size_t index = 0; index < columns.size(); ++index)
        column_at(index).add(columns[index], row);
      if (is_table_) columns_[0].end_nested();
    }
  }

  void end() override {
    for (loader::ColumnBuilder& column : columns_)
      texts.push_back(json_of({column.finish(), column.type()}));
  }

  void lines(std::span<const std::string>) override {}

  std::vector<std::string> texts;

 private:
  loader::ColumnBuilder& column_at(std::size_t index) {
    return is_table_ ? columns_[0].child(index) : columns_.at(index);
  }

  const bool is_table_;
  std::deque<loader::ColumnBuilder> columns_;
};

class ShellDriver final : public Driver {
 public:
  explicit ShellDriver(const std::string& home) : engine_(host_in(home)) {}

  void execute(const std::string& statement) override {
    Answers none(Query::object());
    engine_.run(statement, none);
  }

  std::vector<std::string> run(const Query& query) override {
    const SqlQuery sql(query, shell_literal, " lateral view ");
    execute("drop table if exists t");
    execute(fmt::format("create table t({})", fmt::join(sql.columns, ", ")));
    if (!sql.rows.empty())
      execute(fmt::format("insert into t values ({})", fmt::join(sql.rows, "), (")));
    Answers answers(query);
    const std::jthread canceller = cancelling(query, [&] { engine_.cancel(); });
    engine_.run(sql.select, answers);
    return answers.texts;
  }

 private:
  static loader::Host host_in(const std::string& home) {
    loader::HostOptions options{.home = home, .auxpath = {}};
    options.use_installation(binary_dir);
    return loader::Host(options);
  }

  shell::Engine engine_;
};

}  // namespace

std::unique_ptr<Driver> make_shell_driver(const std::string& home) {
  return std::make_unique<ShellDriver>(home);
}

}  // namespace udfkit::suite
