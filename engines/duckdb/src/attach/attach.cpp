// Each name is a dispatcher in the connection's temporary catalog, which DuckDB searches first. The
// entries are made outside any transaction, since a function statement is never rolled back.
#include "udfkit/duckdb/attach.hpp"

#include <duckdb/catalog/catalog_entry/aggregate_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/duck_schema_entry.hpp>
#include <duckdb/catalog/catalog_entry/scalar_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/table_macro_catalog_entry.hpp>
#include <duckdb/main/attached_database.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/client_data.hpp>
#include <duckdb/main/database.hpp>
#include <duckdb/parser/parsed_data/create_aggregate_function_info.hpp>
#include <duckdb/parser/parsed_data/create_scalar_function_info.hpp>

#include "attach/built_in_macros.hpp"
#include "attach/query_text.hpp"
#include "attach/statement_function.hpp"
#include "attach/table_macro.hpp"
#include "calls/dispatchers.hpp"
#include "plan/operators.hpp"
#include "udfkit/loader/names.hpp"

namespace udfkit::duck {
namespace {

using duckdb::CatalogType;
using loader::FunctionKind;

constexpr const char* names_key = "udfkit_names";

class Names final : public duckdb::ClientContextState {
 public:
  explicit Names(duckdb::ClientContext& context)
      : transaction_(duckdb::CatalogTransaction::GetSystemTransaction(*context.db)),
        schema_(duckdb::ClientData::Get(context)
                    .temporary_objects->GetCatalog()
                    .GetSchema(transaction_, DEFAULT_SCHEMA)
                    .Cast<duckdb::DuckSchemaEntry>()) {
    add_scalar(make_statement_function([this](duckdb::ClientContext& own, const auto& run) {
                 held_catalog_.reset();
                 run();
                 follow(own);  // A relation is bound with neither of the calls below.
               }),
               "udfkit");
  }

  // A statement is prepared in a transaction of its own, and run as a query.
  void TransactionBegin(duckdb::MetaTransaction&, duckdb::ClientContext& context) override {
    follow(context);
  }

  void QueryBegin(duckdb::ClientContext& context) override {
    held_catalog_.reset();
    held_catalog_ = session_of(context).hold_catalog();
    follow(context);
  }

  void QueryEnd() override { held_catalog_.reset(); }

  void follow(duckdb::ClientContext& context) {
    // A temporary macro of the user's keeps its name, so adding one may fail.
    const auto add = [&](const loader::CallableName& callable) {
      return callable.name != "udfkit" && add_name(context, callable.name, callable.kind);
    };
    registry_.follow(session_of(context), add, std::bind_front(&Names::remove_name, this));
  }

 private:
  bool remove_name(const loader::CallableName& callable) {
    schema_.GetCatalogSet(CatalogType::SCALAR_FUNCTION_ENTRY)
        .DropEntry(transaction_, callable.name, false);
    if (callable.kind == FunctionKind::Table)
      schema_.GetCatalogSet(CatalogType::TABLE_MACRO_ENTRY)
          .DropEntry(transaction_, callable.name, false);
    return true;
  }

  bool add_name(duckdb::ClientContext& context, const std::string& name, FunctionKind kind) {
    if (tie_macros_to_built_in(context, name)) note_hidden_name(context, name);
    if (kind == FunctionKind::Scalar) return add_scalar(checked<make_scalar_dispatcher>(), name);
    if (kind == FunctionKind::Table)
      return add_scalar(checked<make_list_dispatcher>(), name) &&
             add_entry<duckdb::TableMacroCatalogEntry>(*make_table_macro(name));
    duckdb::AggregateFunction function = checked<make_plain_aggregate_dispatcher>();
    function.name = name;
    duckdb::CreateAggregateFunctionInfo info(function);
    return add_entry<duckdb::AggregateFunctionCatalogEntry>(info);
  }

  static duckdb::AggregateFunction make_plain_aggregate_dispatcher() {
    return make_aggregate_dispatcher(false);
  }

  // The dispatcher, with a look at the query's text before each bind.
  template <auto make>
  static decltype(make()) checked() {
    auto function = make();
    function.bind = [](duckdb::ClientContext& context, decltype(make())& own, auto& arguments) {
      // A statement that is prepared outside a query is bound again inside one.
      if (context.registered_state->Get<Names>(names_key)->held_catalog_) {
        refuse_ordinality(context.GetCurrentQuery(), own.name);
        refuse_call_by_syntax(context.GetCurrentQuery(), own.name);
      }
      return make().bind(context, own, arguments);
    };
    return function;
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
  std::shared_ptr<const void> held_catalog_;  // During a query, so that its calls get one version.
  loader::NameRegistry registry_;
};

}  // namespace

void attach(duckdb::ClientContext& connection, std::shared_ptr<loader::Session> session) {
  require_duckdb_version();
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
  names->follow(connection);
}

}  // namespace udfkit::duck
