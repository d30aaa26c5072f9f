#include "shell/views.hpp"

#include <duckdb/catalog/catalog_entry/schema_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/view_catalog_entry.hpp>
#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/planner/binder.hpp>

namespace udfkit::shell {
namespace {

// A view whose columns have other names would put the old names on them, and so stays refused.
bool update_types(duckdb::ClientContext& context, duckdb::ViewCatalogEntry& view) try {
  const auto created = view.GetInfo();
  auto& info = created->Cast<duckdb::CreateViewInfo>();
  info.catalog = view.ParentCatalog().GetName();
  duckdb::Binder::CreateBinder(context)->BindCreateViewInfo(info);
  if (info.names != view.names || info.types == view.types) return false;
  view.types = info.types;
  return true;
} catch (const duckdb::Exception&) {
  return false;  // Whoever uses the view gets that error.
}

}  // namespace

bool update_types_of_views(duckdb::ClientContext& context, const duckdb::ErrorData& error) {
  if (!error.RawMessage().starts_with("Contents of view were altered: types")) return false;
  bool has_changed = false;
  context.RunFunctionInTransaction([&] {
    std::vector<duckdb::ViewCatalogEntry*> views;
    for (duckdb::SchemaCatalogEntry& schema : duckdb::Catalog::GetAllSchemas(context)) {
      if (schema.ParentCatalog().IsSystemCatalog()) continue;
      schema.Scan(context, duckdb::CatalogType::VIEW_ENTRY, [&](duckdb::CatalogEntry& entry) {
        if (entry.type == duckdb::CatalogType::VIEW_ENTRY)
          views.push_back(&entry.Cast<duckdb::ViewCatalogEntry>());
      });
    }
    for (duckdb::ViewCatalogEntry* view : views) has_changed |= update_types(context, *view);
  });
  return has_changed;
}

}  // namespace udfkit::shell
