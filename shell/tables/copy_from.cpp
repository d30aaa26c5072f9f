#include "shell/tables/copy_from.hpp"

#include <duckdb/catalog/catalog_entry/copy_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/common/multi_file/multi_file_states.hpp>
#include <duckdb/common/type_visitor.hpp>
#include <duckdb/function/table/read_csv.hpp>
#include <filesystem>

#include "calls/call.hpp"
#include "shell/tables/file_sql.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::shell {
namespace {

constexpr std::string_view text_formats[] = {"csv", "json"};

// DuckDB tells a header by the types of the columns, so it is asked while numbers are numbers.
// Above text alone, it would take any row for one.
void settle_header(duckdb::ClientContext& context, duckdb::CopyInfo& info,
                   duckdb::TableFunction& reader, duckdb::copy_from_bind_t bind,
                   duckdb::vector<std::string> names, duckdb::vector<duckdb::LogicalType> types) {
  if (std::error_code unreadable; std::filesystem::is_other(info.file_path, unreadable))
    throw duckdb::BinderException(
        "%s can be read only once, so give COPY the option HEADER true or false", info.file_path);
  const bool has_only_text =
      std::ranges::count(types, duckdb::LogicalType(duckdb::LogicalType::VARCHAR)) ==
      std::ssize(types);
  if (std::error_code unreadable;
      has_only_text && std::filesystem::is_regular_file(info.file_path, unreadable)) {
    const std::string start = loader::to_lower(read_start(context, info.file_path, 1 << 16));
    if (start.find(loader::to_lower(names[0])) > start.find('\n'))
      throw duckdb::BinderException(
          "the first row of %s could be a header or data; give COPY the option HEADER true or "
          "false",
          info.file_path);
  }
  for (duckdb::LogicalType& type : types) {
    if (type.IsIntegral()) type = duckdb::LogicalType::DOUBLE;
  }
  duckdb::CopyFromFunctionBindInput input(info, reader);
  const auto data = bind(context, input, names, types);
  const auto& csv = data->Cast<duckdb::MultiFileBindData>().bind_data->Cast<duckdb::ReadCSVData>();
  info.options["header"] = {duckdb::Value::BOOLEAN(csv.options.dialect_options.header.GetValue())};
}

template <std::size_t Format>
void wrap_reader(duckdb::DatabaseInstance& database) {
  auto transaction = duckdb::CatalogTransaction::GetSystemTransaction(database);
  duckdb::CopyFunction& function =
      duckdb::Catalog::GetSystemCatalog(database)
          .GetSchema(transaction, DEFAULT_SCHEMA)
          .GetEntry(transaction, duckdb::CatalogType::COPY_FUNCTION_ENTRY,
                    std::string(text_formats[Format]))
          ->template Cast<duckdb::CopyFunctionCatalogEntry>()
          .function;
  static const duckdb::copy_from_bind_t own_bind = function.copy_from_bind;
  function.copy_from_bind =
      [](duckdb::ClientContext& context, duckdb::CopyFromFunctionBindInput& input,
         duckdb::vector<std::string>& names, duckdb::vector<duckdb::LogicalType>& types) {
        duck::require_optimizer(context, "COPY ... FROM");
        const auto info = input.info.Copy();
        // Only the reader can leave a row out, so it must still see that a cell is no number.
        const bool skips_bad_rows = info->options.contains("ignore_errors") ||
                                    info->options.contains("store_rejects") ||
                                    info->options.contains("rejects_table");
        const duckdb::vector<duckdb::LogicalType> declared = types;
        for (duckdb::LogicalType& type : types) {
          type = duckdb::TypeVisitor::VisitReplace(
              type, [&](const duckdb::LogicalType& part) -> duckdb::LogicalType {
                if (!part.IsIntegral() || duckdb::GetTypeIdSize(part.InternalType()) > 8)
                  return part;
                return skips_bad_rows ? duckdb::LogicalType::DECIMAL(38, 18)
                                      : duckdb::LogicalType::VARCHAR;
              });
        }
        if (text_formats[Format] == "csv" && !info->options.contains("header"))
          settle_header(context, *info, input.tf, own_bind, names, declared);
        duckdb::CopyFromFunctionBindInput changed(*info, input.tf);
        return own_bind(context, changed, names, types);
      };
}

}  // namespace

void copy_integers_as_text(duckdb::DatabaseInstance& database) {
  wrap_reader<0>(database);
  wrap_reader<1>(database);
}

}  // namespace udfkit::shell
