#include "attach/built_in_macros.hpp"

#include <duckdb/catalog/catalog_entry/duck_schema_entry.hpp>
#include <duckdb/catalog/catalog_entry/macro_catalog_entry.hpp>
#include <duckdb/function/scalar_macro_function.hpp>
#include <duckdb/function/table_macro_function.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/expression/window_expression.hpp>
#include <mutex>

#include "parsed/walker.hpp"
#include "udfkit/loader/text.hpp"

namespace udfkit::duck {
namespace {

class CallQualifier final : Walker {
 public:
  CallQualifier(std::string schema, std::string name)
      : schema_(std::move(schema)), name_(std::move(name)) {}

  // Another connection may be reading the body, so a copy takes its place, and it is never freed.
  template <class Body>
  void qualify(duckdb::unique_ptr<Body>& body) {
    static auto* const replaced = new std::vector<duckdb::unique_ptr<Body>>();
    duckdb::unique_ptr<Body> copy = body->Copy();
    has_changed_ = false;
    if constexpr (std::is_same_v<Body, duckdb::QueryNode>) {
      walk(*copy);
    } else {
      walk(copy);
    }
    if (!has_changed_) return;
    body.swap(copy);
    replaced->push_back(std::move(copy));
  }

 private:
  void visit_expression(ExpressionPointer& expression) override {
    Walker::visit_expression(expression);
    qualify_call(dynamic_cast<duckdb::FunctionExpression*>(expression.get()));
    qualify_call(dynamic_cast<duckdb::WindowExpression*>(expression.get()));
  }

  template <class Call>
  void qualify_call(Call* call) {
    if (call == nullptr || !loader::equals_ignoring_case(call->function_name, name_) ||
        !call->catalog.empty() || (!call->schema.empty() && call->schema != schema_))
      return;
    call->catalog = SYSTEM_CATALOG;
    call->schema = schema_;
    has_changed_ = true;
  }

  const std::string schema_;
  const std::string name_;
  bool has_changed_ = false;
};

}  // namespace

bool tie_macros_to_built_in(duckdb::ClientContext& context, const std::string& name) {
  using duckdb::CatalogType;
  auto transaction = duckdb::CatalogTransaction::GetSystemTransaction(*context.db);
  transaction.context = &context;  // DuckDB makes its macros on first use, and wants one for that.
  const auto set_of = [&](const char* schema, CatalogType type) -> duckdb::CatalogSet& {
    return duckdb::Catalog::GetSystemCatalog(*context.db)
        .GetSchema(transaction, schema)
        .Cast<duckdb::DuckSchemaEntry>()
        .GetCatalogSet(type);
  };
  constexpr std::array schemas{DEFAULT_SCHEMA, "pg_catalog"};
  const auto* const own_schema = std::ranges::find_if(schemas, [&](const char* schema) {
    return set_of(schema, CatalogType::MACRO_ENTRY).GetEntry(transaction, name) ||
           set_of(schema, CatalogType::TABLE_MACRO_ENTRY).GetEntry(transaction, name);
  });
  if (own_schema == schemas.end()) return false;

  static std::mutex mutex;  // All connections of a database share its macros.
  const std::lock_guard lock(mutex);
  CallQualifier qualifier(*own_schema, name);
  const auto qualify = [&](duckdb::CatalogEntry& entry) {
    if (entry.type != CatalogType::MACRO_ENTRY && entry.type != CatalogType::TABLE_MACRO_ENTRY)
      return;
    for (auto& macro : entry.Cast<duckdb::MacroCatalogEntry>().macros) {
      if (macro->type == duckdb::MacroType::SCALAR_MACRO) {
        qualifier.qualify(macro->Cast<duckdb::ScalarMacroFunction>().expression);
      } else {
        qualifier.qualify(macro->Cast<duckdb::TableMacroFunction>().query_node);
      }
    }
  };
  for (const char* schema : schemas) {
    for (const CatalogType type : {CatalogType::MACRO_ENTRY, CatalogType::TABLE_MACRO_ENTRY})
      set_of(schema, type).Scan(transaction, qualify);
  }
  return true;
}

}  // namespace udfkit::duck
