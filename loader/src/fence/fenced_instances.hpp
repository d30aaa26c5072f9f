#pragma once

#include "fence/fenced_function.hpp"

namespace udfkit::loader {

std::unique_ptr<ScalarInstance> make_fenced_scalar(std::shared_ptr<const FencedFunction> function);
std::unique_ptr<TableInstance> make_fenced_table(std::shared_ptr<const FencedFunction> function);
std::unique_ptr<AggregateInstance> make_fenced_aggregate(
    std::shared_ptr<const FencedFunction> function);

}  // namespace udfkit::loader
