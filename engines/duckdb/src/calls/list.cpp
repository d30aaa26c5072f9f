// A table function in DuckDB's own dialect: a scalar that gives each input row's rows as a list.
#include "calls/list.hpp"

#include <duckdb/common/exception/binder_exception.hpp>
#include <duckdb/execution/expression_executor_state.hpp>
#include <duckdb/function/scalar_function.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>

#include "calls/call.hpp"
#include "calls/dispatchers.hpp"
#include "udfkit/loader/table_cursor.hpp"
#include "vectors/vector_writer.hpp"

namespace udfkit::duck {
namespace {

struct ListData final : duckdb::FunctionData {
  explicit ListData(BoundCall bound) : call(std::move(bound)) {}

  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<ListData>(call);
  }
  bool Equals(const FunctionData& other) const override {
    const auto* list = dynamic_cast<const ListData*>(&other);
    return list != nullptr && call.is_like(list->call);
  }

  BoundCall call;
};

struct ListState final : duckdb::FunctionLocalState {
  explicit ListState(BoundCall bound)
      : call(std::move(bound)),
        reader(call),
        cursor(call.function, {.wanted_rows = std::int64_t{8} * STANDARD_VECTOR_SIZE}) {}

  ~ListState() override {
    try {
      cursor.close_without_rows();
    } catch (const loader::Error&) {
      // The query is over, and DuckDB takes no failure from here.
    }
  }

  BoundCall call;
  BatchReader reader;
  loader::TableCursor cursor;
};

duckdb::unique_ptr<duckdb::FunctionData> bind_list(duckdb::ClientContext& context,
                                                   duckdb::ScalarFunction& function,
                                                   Expressions& arguments) {
  const BoundCall call = bind_call(context, function.name, loader::FunctionKind::Table, arguments);
  if (call.info().is_sequential()) {
    throw duckdb::BinderException(
        "%s needs all its rows in order, which only the udfkit shell's LATERAL VIEW gives it",
        call.name);
  }
  adopt_call(call, arguments, function);
  function.return_type = duckdb::LogicalType::LIST(function.return_type);
  return duckdb::make_uniq<ListData>(call);
}

void fill_lists(ListState& state, duckdb::DataChunk& arguments, idx_t count,
                duckdb::Vector& result) {
  using duckdb::ListVector;
  auto* lists = duckdb::FlatVector::GetData<duckdb::list_entry_t>(result);
  std::fill_n(lists, count, duckdb::list_entry_t(0, 0));
  state.cursor.leave();  // Under TRY, DuckDB goes on after a failure.
  state.cursor.start(state.reader.read(arguments.data, count));
  while (state.cursor.has_more()) {
    const loader::TableRows& rows = state.cursor.next();
    idx_t end = ListVector::GetListSize(result);
    ListVector::Reserve(result, end + static_cast<idx_t>(rows.row_count));
    auto& fields = duckdb::StructVector::GetEntries(ListVector::GetEntry(result));
    for (std::size_t index = 0; index < fields.size(); ++index)
      write_vector(rows.columns[index], *fields[index], end, arguments.data);
    for (const std::int32_t row : rows.input_rows) {
      if (lists[row].length++ == 0) lists[row].offset = end;
      ++end;
    }
    ListVector::SetListSize(result, end);
  }
}

void evaluate_lists(duckdb::DataChunk& arguments, duckdb::ExpressionState& expression_state,
                    duckdb::Vector& result) {
  auto& state = duckdb::ExecuteFunctionState::GetFunctionState(expression_state)->Cast<ListState>();
  if (arguments.size() == 0) return;
  const bool is_constant = state.call.is_repeatable() && arguments.AllConstant();
  result.SetVectorType(duckdb::VectorType::FLAT_VECTOR);
  translating_errors(state.call, [&] {
    fill_lists(state, arguments, is_constant ? 1 : arguments.size(), result);
  });
  if (is_constant) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
}

}  // namespace

const BoundCall* list_call_of(const duckdb::Expression& expression) {
  const auto* call = dynamic_cast<const duckdb::BoundFunctionExpression*>(&expression);
  const auto* data =
      call != nullptr ? dynamic_cast<const ListData*>(call->bind_info.get()) : nullptr;
  return data != nullptr ? &data->call : nullptr;
}

duckdb::ScalarFunction make_list_dispatcher() {
  duckdb::ScalarFunction function = make_scalar_dispatcher();
  function.function = evaluate_lists;
  function.bind = bind_list;
  function.init_local_state =
      [](duckdb::ExpressionState&, const duckdb::BoundFunctionExpression&,
         duckdb::FunctionData* data) -> duckdb::unique_ptr<duckdb::FunctionLocalState> {
    const BoundCall& call = data->Cast<ListData>().call;
    return translating_errors(call, [&] { return duckdb::make_uniq<ListState>(call); });
  };
  return function;
}

}  // namespace udfkit::duck
