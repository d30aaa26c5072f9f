#include "shell/results.hpp"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>

#include "shell/sql/typed/padded_text.hpp"
#include "vectors/types.hpp"
#include "vectors/vector_reader.hpp"

namespace udfkit::shell {
namespace {

duckdb::unique_ptr<duckdb::DataChunk> next_chunk(duckdb::QueryResult& result) {
  auto chunk = result.Fetch();
  if (result.HasError()) result.ThrowError();
  return chunk;
}

}  // namespace

void send_rows(duckdb::ClientContext& context, duckdb::QueryResult& result, ResultSink& sink) {
  duckdb::vector<duckdb::unique_ptr<duckdb::Expression>> casts;
  duckdb::vector<duckdb::LogicalType> printable_types;
  std::vector<loader::Type> types;
  std::vector<std::unique_ptr<duck::VectorReader>> readers;
  for (const duckdb::LogicalType& type : result.types) {
    Bound column = padded(duckdb::make_uniq<duckdb::BoundReferenceExpression>(type, casts.size()));
    printable_types.push_back(duck::printable_type_for(column->return_type));
    casts.push_back(duckdb::BoundCastExpression::AddCastToType(context, std::move(column),
                                                               printable_types.back()));
    readers.push_back(std::make_unique<duck::VectorReader>(
        types.emplace_back(duck::to_loader_type(printable_types.back())), true));
  }
  duckdb::ExpressionExecutor executor(context, casts);
  duckdb::DataChunk printable;
  printable.Initialize(context, printable_types);
  std::vector<loader::ColumnView> columns;

  // A query that fails at once then prints no header.
  auto chunk = next_chunk(result);
  sink.begin(result.names, types);
  for (; chunk && chunk->size() > 0; chunk = next_chunk(result)) {
    printable.Reset();
    executor.Execute(*chunk, printable);
    printable.Flatten();
    columns.clear();
    for (std::size_t index = 0; index < readers.size(); ++index) {
      readers[index]->read(printable.data[index], printable.size());
      columns.push_back(readers[index]->view());
    }
    sink.rows(columns);
  }
  sink.end();
}

std::vector<std::string> plan_lines(duckdb::QueryResult& result) {
  std::vector<std::string> lines;
  for (auto chunk = next_chunk(result); chunk && chunk->size() > 0; chunk = next_chunk(result)) {
    for (idx_t row = 0; row < chunk->size(); ++row) {
      for (std::string& line : duckdb::StringUtil::Split(chunk->GetValue(1, row).ToString(), '\n'))
        lines.push_back(std::move(line));
    }
  }
  return lines;
}

}  // namespace udfkit::shell
