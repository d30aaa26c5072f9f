#pragma once

#include <memory>

#include "call/call_site.hpp"

namespace udfkit::loader {

void require_kind(const BoundFunction& function, FunctionKind kind);

std::unique_ptr<ScalarInstance> make_scalar_instance(std::shared_ptr<const CallSite> site);
std::unique_ptr<TableInstance> make_table_instance(std::shared_ptr<const CallSite> site);
std::unique_ptr<AggregateInstance> make_aggregate_instance(std::shared_ptr<const CallSite> site);

}  // namespace udfkit::loader
