#include "shell/sql/typed/equivalents.hpp"

#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>

#include "calls/scalar.hpp"
#include "shell/sql/typed/binding.hpp"

namespace udfkit::shell {
namespace {

class Equivalents final : public duckdb::LogicalOperatorVisitor {
 public:
  explicit Equivalents(duckdb::ClientContext& context) : context_(context) {}

 private:
  void VisitExpression(Bound* expression) override {
    VisitExpressionChildren(**expression);
    auto* function = dynamic_cast<duckdb::BoundFunctionExpression*>(expression->get());
    if (Bound own = function != nullptr ? equivalent_of(*function) : nullptr)
      *expression = std::move(own);
  }

  Bound equivalent_of(duckdb::BoundFunctionExpression& function) const {
    using enum duckdb::ExpressionType;
    const duck::BoundCall* bound = duck::scalar_call_of(function);
    if (bound == nullptr || !bound->found->is_built_in || function.IsVolatile()) return nullptr;
    const std::string& name = bound->info().class_name;
    if (name == "hive.struct") return packed(function, 1);
    if (name == "hive.named_struct") return packed(function, 2);
    if (name == "hive.isnull") return as_operator(OPERATOR_IS_NULL, function);
    if (name == "hive.isnotnull") return as_operator(OPERATOR_IS_NOT_NULL, function);
    const auto is_unconverted = [&](const Bound& argument) {
      return argument->return_type == function.return_type;
    };
    if (name == "hive.nvl" && std::ranges::all_of(function.children, is_unconverted))
      return as_operator(OPERATOR_COALESCE, function);
    return nullptr;
  }

  static Bound as_operator(duckdb::ExpressionType type, duckdb::BoundFunctionExpression& function) {
    return make_operator(type, function.return_type, std::move(function.children));
  }

  // The last of each `step` arguments is a field.
  Bound packed(const duckdb::BoundFunctionExpression& function, std::size_t step) const {
    duck::Expressions fields;
    for (const auto& [name, type] : duckdb::StructType::GetChildTypes(function.return_type)) {
      fields.push_back(function.children[(fields.size() + 1) * step - 1]->Copy());
      fields.back()->SetAlias(name);
    }
    Bound pack = bind_duckdb_call(context_, "struct_pack", std::move(fields));
    return pack->return_type == function.return_type ? std::move(pack) : nullptr;
  }

  duckdb::ClientContext& context_;
};

}  // namespace

duckdb::OptimizerExtension make_equivalent_rules() {
  duckdb::OptimizerExtension extension;
  extension.pre_optimize_function = [](duckdb::OptimizerExtensionInput& input,
                                       duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
    Equivalents(input.context).VisitOperator(*plan);
  };
  return extension;
}

}  // namespace udfkit::shell
