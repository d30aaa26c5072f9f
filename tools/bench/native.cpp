#include "native.hpp"

#include <duckdb/common/vector_operations/binary_executor.hpp>
#include <duckdb/common/vector_operations/unary_executor.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/connection.hpp>
#include <duckdb/main/extension/extension_loader.hpp>

#include <utility>

#include "tutorial/strip.hpp"

namespace udfkit::bench {
namespace {

using duckdb::DataChunk;
using duckdb::ExpressionState;
using duckdb::LogicalType;
using duckdb::string_t;
using duckdb::Vector;

[[noreturn, gnu::noinline]] void refuse_overflow() {
  throw duckdb::OutOfRangeException("the sum overflows int");
}

void add(DataChunk& arguments, ExpressionState&, Vector& result) {
  duckdb::BinaryExecutor::Execute<int, int, int>(arguments.data[0], arguments.data[1], result,
                                                 arguments.size(), [](int left, int right) {
                                                   int sum = 0;
                                                   if (__builtin_add_overflow(left, right, &sum))
                                                     refuse_overflow();
                                                   return sum;
                                                 });
}

template <bool Copies>
[[gnu::flatten]] void strip(DataChunk& arguments, ExpressionState&, Vector& result) {
  if (!Copies) duckdb::StringVector::AddHeapReference(result, arguments.data[0]);
  duckdb::UnaryExecutor::Execute<
      string_t, string_t>(arguments.data[0], result, arguments.size(), [&](const string_t& text) {
    const std::string_view stripped = tutorial::strip_whitespace({text.GetData(), text.GetSize()});
    if (Copies) return duckdb::StringVector::AddString(result, stripped.data(), stripped.size());
    return string_t(stripped.data(), static_cast<std::uint32_t>(stripped.size()));
  });
}

void halves(DataChunk& arguments, ExpressionState&, Vector& result) {
  using duckdb::ListVector;
  Vector& lists = arguments.data[0];
  duckdb::UnifiedVectorFormat elements;
  ListVector::GetEntry(lists).ToUnifiedFormat(ListVector::GetListSize(lists), elements);
  const int* numbers = duckdb::UnifiedVectorFormat::GetData<int>(elements);
  duckdb::idx_t end = 0;
  duckdb::idx_t room = 0;
  int* written = nullptr;
  duckdb::UnaryExecutor::Execute<duckdb::list_entry_t, duckdb::list_entry_t>(
      lists, result, arguments.size(), [&](duckdb::list_entry_t list) {
        if (end + list.length > room) {
          ListVector::SetListSize(result, end);
          ListVector::Reserve(
              result, room = std::max(ListVector::GetListSize(lists), 2 * end + list.length));
          written = duckdb::FlatVector::GetData<int>(ListVector::GetEntry(result));
        }
        for (duckdb::idx_t part = 0; part < list.length; ++part) {
          const duckdb::idx_t index = elements.sel->get_index(list.offset + part);
          if (!elements.validity.RowIsValid(index))
            throw duckdb::InvalidInputException("an element is NULL");
          written[end + part] = numbers[index] / 2;
        }
        return duckdb::list_entry_t(std::exchange(end, end + list.length), list.length);
      });
  ListVector::SetListSize(result, end);
}

}  // namespace

void add_native_functions(shell::Engine& engine) {
  duckdb::ExtensionLoader functions(*engine.connection().context->db, "native");
  const auto add_scalar = [&](const char* name, const duckdb::vector<LogicalType>& parameters,
                              const duckdb::scalar_function_t& code) {
    duckdb::ScalarFunction function(name, parameters, parameters[0], code);
    function.errors = duckdb::FunctionErrors::CAN_THROW_RUNTIME_ERROR;
    functions.RegisterFunction(function);
  };
  add_scalar("native_add", {LogicalType::INTEGER, LogicalType::INTEGER}, add);
  add_scalar("native_strip_copy", {LogicalType::VARCHAR}, strip<true>);
  add_scalar("native_strip_slice", {LogicalType::VARCHAR}, strip<false>);
  add_scalar("native_halves", {LogicalType::LIST(LogicalType::INTEGER)}, halves);
}

}  // namespace udfkit::bench
