// Each name is a dispatcher in the connection's temporary catalog, which DuckDB searches first. The
// entries are made outside any transaction, since a function statement is never rolled back.
#include "udfkit/duckdb/attach.hpp"

#include <duckdb/catalog/catalog_entry/aggregate_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/duck_schema_entry.hpp>
#include <duckdb/catalog/catalog_entry/scalar_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_macro_catalog_entry.hpp>
#include <duckdb/function/table_macro_function.hpp>
#include <duckdb/main/attached_database.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/client_data.hpp>
#include <duckdb/main/database.hpp>
#include <duckdb/parser/expression/columnref_expression.hpp>
#include <duckdb/parser/keyword_helper.hpp>
#include <duckdb/parser/parsed_data/create_aggregate_function_info.hpp>
#include <duckdb/parser/parsed_data/create_macro_info.hpp>
#include <duckdb/parser/parsed_data/create_scalar_function_info.hpp>
#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/statement/select_statement.hpp>

#include "attach/statement_function.hpp"
#include "functions/dispatchers.hpp"
#include "plan/operators.hpp"

namespace udfkit::duck {
namespace {

using duckdb::CatalogType;
using loader::FunctionKind;

// FROM f(a, b) is the rows of the list f(a, b).
duckdb::unique_ptr<duckdb::CreateMacroInfo> make_table_macro(const std::string& name) {
  constexpr int most_arguments = 12;
  auto info = duckdb::make_uniq<duckdb::CreateMacroInfo>(CatalogType::TABLE_MACRO_ENTRY);
  info->name = name;
  duckdb::vector<std::string> parameters;
  for (int count = 0; count <= most_arguments; ++count) {
    duckdb::Parser parser;
    parser.ParseQuery("SELECT unnest(" + duckdb::KeywordHelper::WriteQuoted(name, '"') + "(" +
                      duckdb::StringUtil::Join(parameters, ", ") + "), max_depth := 2)");
    info->macros.push_back(duckdb::make_uniq<duckdb::TableMacroFunction>(
        std::move(parser.statements[0]->Cast<duckdb::SelectStatement>().node)));
    for (const std::string& parameter : parameters)
      info->macros.back()->parameters.push_back(
          duckdb::make_uniq<duckdb::ColumnRefExpression>(parameter));
    parameters.push_back("udfkit_argument_" + std::to_string(count + 1));
  }
  return info;
}

class Names final : public duckdb::ClientContextState {
 public:
  explicit Names(duckdb::ClientContext& context)
      : transaction_(duckdb::CatalogTransaction::GetSystemTransaction(*context.db)),
        schema_(duckdb::ClientData::Get(context)
                    .temporary_objects->GetCatalog()
                    .GetSchema(transaction_, DEFAULT_SCHEMA)
                    .Cast<duckdb::DuckSchemaEntry>()) {
    // A relation is bound with neither of the calls below.
    add_scalar(make_statement_function([this](duckdb::ClientContext& own) { QueryBegin(own); }),
               "udfkit");
  }

  // A statement is prepared in a transaction of its own, and run as a query.
  void TransactionBegin(duckdb::MetaTransaction&, duckdb::ClientContext& context) override {
    QueryBegin(context);
  }

  void QueryBegin(duckdb::ClientContext& context) override {
    try {
      follow(session_of(context));
    } catch (const loader::Error&) {
      // The metastore cannot be read. The names stay, and a call of one says what is wrong.
    }
  }

  void follow(const loader::Session& session) {
    const std::uint64_t revision = session.revision();
    if (revision == revision_) return;
    std::map<std::string, FunctionKind> wanted = loader::callable_names(session);
    wanted.erase("udfkit");
    for (const auto& [name, kind] : kinds_) {
      if (wanted.contains(name) && wanted.at(name) == kind) continue;
      schema_.GetCatalogSet(CatalogType::SCALAR_FUNCTION_ENTRY)
          .DropEntry(transaction_, name, false);
      if (kind == FunctionKind::Table)
        schema_.GetCatalogSet(CatalogType::TABLE_MACRO_ENTRY).DropEntry(transaction_, name, false);
    }
    // A temporary macro of the user's keeps its name.
    std::erase_if(wanted, [&](const auto& entry) {
      const auto known = kinds_.find(entry.first);
      return (known == kinds_.end() || known->second != entry.second) &&
             !add_name(entry.first, entry.second);
    });
    kinds_ = std::move(wanted);
    revision_ = revision;
  }

 private:
  bool add_name(const std::string& name, FunctionKind kind) {
    if (kind == FunctionKind::Scalar) return add_scalar(make_scalar_dispatcher(), name);
    if (kind == FunctionKind::Table)
      return add_scalar(make_list_dispatcher(), name) &&
             add_entry<duckdb::TableMacroCatalogEntry>(*make_table_macro(name));
    duckdb::AggregateFunction function = make_aggregate_dispatcher(false);
    function.name = name;
    duckdb::CreateAggregateFunctionInfo info(function);
    return add_entry<duckdb::AggregateFunctionCatalogEntry>(info);
  }

  bool add_scalar(duckdb::ScalarFunction function, const std::string& name) {
    function.name = name;
    duckdb::CreateScalarFunctionInfo info(function);
    return add_entry<duckdb::ScalarFunctionCatalogEntry>(info);
  }

  template <class Entry, class Info>
  bool add_entry(Info& info) {
    auto entry = duckdb::make_uniq<Entry>(schema_.catalog, schema_, info);
    entry->temporary = true;
    entry->internal = false;
    duckdb::CatalogSet& set = schema_.GetCatalogSet(entry->type);
    return !set.GetEntry(transaction_, info.name) &&
           set.CreateEntry(transaction_, info.name, std::move(entry), {});
  }

  const duckdb::CatalogTransaction transaction_;
  duckdb::DuckSchemaEntry& schema_;
  std::optional<std::uint64_t> revision_;
  std::map<std::string, FunctionKind> kinds_;
};

}  // namespace

void attach(duckdb::ClientContext& connection, std::shared_ptr<loader::Session> session) {
  constexpr const char* names_key = "udfkit_names";
  if (std::string_view(duckdb::DuckDB::LibraryVersion()) != UDFKIT_DUCKDB_VERSION)
    throw loader::Error(std::string("udfkit needs DuckDB " UDFKIT_DUCKDB_VERSION ", but found ") +
                        duckdb::DuckDB::LibraryVersion());
  if (connection.registered_state->Get<Names>(names_key))
    throw loader::Error("this connection has a udfkit session already");
  auto& extensions = connection.db->config.optimizer_extensions;
  const duckdb::OptimizerExtension finisher = make_plan_finisher();
  if (std::ranges::count(extensions, finisher.optimize_function,
                         &duckdb::OptimizerExtension::optimize_function) == 0)
    extensions.push_back(finisher);
  const auto names = duckdb::make_shared_ptr<Names>(connection);
  attach_session(connection, std::move(session));
  connection.registered_state->Insert(names_key, names);
  names->follow(session_of(connection));
}

}  // namespace udfkit::duck
