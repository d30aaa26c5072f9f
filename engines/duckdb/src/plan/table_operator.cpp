#include <duckdb/execution/execution_context.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/execution/physical_operator.hpp>

#include "plan/operators.hpp"
#include "udfkit/loader/table_cursor.hpp"
#include "vectors/vector_writer.hpp"

namespace udfkit::duck {
namespace {

using duckdb::DataChunk;
using duckdb::sel_t;
using Types = duckdb::vector<duckdb::LogicalType>;

// Several chunks a call, so that few are left part-full.
constexpr std::int64_t wanted_rows = std::int64_t{4} * STANDARD_VECTOR_SIZE;

bool is_list(const duckdb::Vector& vector) {
  return vector.GetType().InternalType() == duckdb::PhysicalType::LIST;
}

// One instance, and the rows of its last call that are yet to go out.
class TableState final : public duckdb::OperatorState {
 public:
  TableState(duckdb::ClientContext& context, const TableCall& call, const Expressions& arguments,
             const Types& input_types, Types own_types)
      : call_(call),
        executor_(context, arguments),
        reader_(call.call),
        cursor_(call.call.function, {.wanted_rows = wanted_rows, .is_outer = call.is_outer}),
        own_types_(std::move(own_types)) {
    Types argument_types;
    for (const auto& argument : arguments) argument_types.push_back(argument->return_type);
    if (!argument_types.empty()) arguments_.Initialize(context, argument_types);
    if (call.call.info().forwards_on_close) {
      last_input_.Initialize(context, input_types);
      for (duckdb::Vector& column : last_input_.data) duckdb::FlatVector::SetNull(column, 0, true);
      last_input_.SetCardinality(1);
    }
  }

  // Returns whether this input has more rows to give.
  bool process(DataChunk& input, DataChunk& output) {
    if (!has_more()) start_input(input);
    return emit_next(input, output);
  }

  // Rows from close stand beside the last input row, as in Hive.
  bool close(DataChunk& output) {
    if (!has_more()) cursor_.start_closing();
    return emit_next(last_input_, output);
  }

 private:
  bool is_drained() const { return emitted_ == input_rows_.size(); }
  bool has_more() const { return cursor_.has_more() || !is_drained(); }

  bool emit_next(DataChunk& input, DataChunk& output) {
    if (is_drained()) take(cursor_.next());
    emit(input, output);
    return has_more();
  }

  void start_input(DataChunk& input) {
    static std::atomic<std::uint64_t> input_count = 0;
    input_name_ = "udfkit input " + std::to_string(++input_count) + " column ";
    for (duckdb::Vector& column : input.data) {
      if (is_list(column)) column.Flatten(input.size());
    }
    arguments_.Reset();
    if (arguments_.ColumnCount() > 0) executor_.Execute(input, arguments_);
    cursor_.start(reader_.read(arguments_.data, input.size()));
    if (call_.call.info().forwards_on_close) {
      last_input_.Reset();
      input.Copy(last_input_, input.size() - 1);
    }
  }

  void take(const loader::TableRows& rows) {
    const auto count = static_cast<idx_t>(rows.row_count);
    const loader::OuterRows& outer = cursor_.outer_rows();
    const bool is_outer = !outer.input_rows.empty();
    emitted_ = 0;
    columns_.clear();
    for (std::size_t index = 0; index < own_types_.size(); ++index) {
      duckdb::Vector& column = columns_.emplace_back(own_types_[index], count + 1);
      if (call_.gives_struct) {
        write_struct(rows.columns, column);
      } else {
        write_vector(rows.columns[index], column, 0, arguments_.data);
      }
      if (is_outer) duckdb::FlatVector::SetNull(column, count, true);
    }
    const std::span<const std::int32_t> input_rows = is_outer ? outer.input_rows : rows.input_rows;
    input_rows_.assign(input_rows.begin(), input_rows.end());
    if (input_rows.empty()) input_rows_.resize(count);  // The rows of close have none.
    own_rows_.assign(outer.result_rows.begin(), outer.result_rows.end());
  }

  void write_struct(std::span<const loader::ColumnView> columns, duckdb::Vector& vector) {
    auto& fields = duckdb::StructVector::GetEntries(vector);
    for (std::size_t index = 0; index < fields.size(); ++index)
      write_vector(columns[index], *fields[index], 0, arguments_.data);
  }

  void emit(DataChunk& input, DataChunk& output) {
    const idx_t count = std::min<idx_t>(input_rows_.size() - emitted_, STANDARD_VECTOR_SIZE);
    if (count == 0) return;
    const auto selection_of = [&](const std::vector<sel_t>& rows) {
      duckdb::SelectionVector selection(count);
      std::copy_n(rows.data() + emitted_, count, selection.data());
      return selection;
    };
    const duckdb::SelectionVector parents = selection_of(input_rows_);
    output.Slice(input, parents, count);
    for (idx_t index = 0; index < input.ColumnCount(); ++index) {
      if (!is_list(input.data[index])) continue;
      // As a named dictionary, a long list is passed to a function once, and not for each chunk.
      output.data[index].Dictionary(input.data[index], input.size(), parents, count);
      if (output.data[index].GetVectorType() == duckdb::VectorType::DICTIONARY_VECTOR)
        duckdb::DictionaryVector::SetDictionaryId(output.data[index],
                                                  input_name_ + std::to_string(index));
    }
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      duckdb::Vector& column = output.data[input.ColumnCount() + index];
      if (own_rows_.empty()) {
        column.Slice(columns_[index], emitted_, emitted_ + count);
      } else {
        column.Slice(columns_[index], selection_of(own_rows_), count);
      }
    }
    emitted_ += count;
  }

  const TableCall call_;
  duckdb::ExpressionExecutor executor_;
  DataChunk arguments_;
  DataChunk last_input_;
  std::string input_name_;
  BatchReader reader_;
  loader::TableCursor cursor_;
  const Types own_types_;

  std::vector<duckdb::Vector> columns_;
  std::vector<sel_t> input_rows_;
  std::vector<sel_t> own_rows_;  // Empty when they go out as they are.
  idx_t emitted_ = 0;
};

class TableOperator final : public duckdb::PhysicalOperator {
 public:
  TableOperator(duckdb::PhysicalPlan& plan, TableCall call, Expressions arguments,
                Types result_types, idx_t estimated_rows)
      : PhysicalOperator(plan, duckdb::PhysicalOperatorType::EXTENSION, std::move(result_types),
                         estimated_rows),
        call_(std::move(call)),
        arguments_(std::move(arguments)) {}

  std::string GetName() const override {
    return call_.is_outer ? "LATERAL_VIEW_OUTER" : "LATERAL_VIEW";
  }
  bool ParallelOperator() const override { return true; }
  bool RequiresFinalExecute() const override { return true; }

  duckdb::InsertionOrderPreservingMap<std::string> ParamsToString() const override {
    duckdb::InsertionOrderPreservingMap<std::string> parameters;
    parameters["Function"] = call_.call.function->call_text();
    return parameters;
  }

  duckdb::unique_ptr<duckdb::OperatorState> GetOperatorState(
      duckdb::ExecutionContext& context) const override {
    if (call_.is_sequential() && has_instance_.exchange(true)) {
      throw duckdb::InvalidInputException(
          "%s keeps state between rows, so it cannot stand where its rows come in several rounds, "
          "as in a recursive query",
          call_.call.name);
    }
    const Types& input_types = children[0].get().types;
    return translating_errors(call_.call, [&] {
      return duckdb::make_uniq<TableState>(
          context.client, call_, arguments_, input_types,
          Types(types.begin() + std::ssize(input_types), types.end()));
    });
  }

  duckdb::OperatorResultType Execute(duckdb::ExecutionContext&, DataChunk& input, DataChunk& output,
                                     duckdb::GlobalOperatorState&,
                                     duckdb::OperatorState& state) const override {
    const bool has_more = input.size() > 0 && translating_errors(call_.call, [&] {
                            return state.Cast<TableState>().process(input, output);
                          });
    return has_more ? duckdb::OperatorResultType::HAVE_MORE_OUTPUT
                    : duckdb::OperatorResultType::NEED_MORE_INPUT;
  }

  duckdb::OperatorFinalizeResultType FinalExecute(duckdb::ExecutionContext&, DataChunk& output,
                                                  duckdb::GlobalOperatorState&,
                                                  duckdb::OperatorState& state) const override {
    const bool has_more =
        translating_errors(call_.call, [&] { return state.Cast<TableState>().close(output); });
    return has_more ? duckdb::OperatorFinalizeResultType::HAVE_MORE_OUTPUT
                    : duckdb::OperatorFinalizeResultType::FINISHED;
  }

 private:
  TableCall call_;
  Expressions arguments_;
  mutable std::atomic<bool> has_instance_ = false;
};

}  // namespace

duckdb::PhysicalOperator& plan_table_call(duckdb::PhysicalPlanGenerator& planner,
                                          duckdb::PhysicalOperator& input, TableCall call,
                                          Expressions arguments, Types types,
                                          idx_t estimated_rows) {
  duckdb::PhysicalOperator& node = planner.Make<TableOperator>(
      std::move(call), std::move(arguments), std::move(types), estimated_rows);
  node.children.push_back(input);
  return node;
}

}  // namespace udfkit::duck
