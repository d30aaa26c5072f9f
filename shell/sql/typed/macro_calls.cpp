#include "shell/sql/typed/macro_calls.hpp"

#include <duckdb/common/type_visitor.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>

#include "calls/scalar.hpp"
#include "shell/sql/typed/binding.hpp"
#include "shell/sql/typed/casts.hpp"
#include "shell/sql/typed/typed_functions.hpp"

namespace udfkit::shell {
namespace {

using duckdb::BoundReferenceExpression;
using duckdb::LogicalType;

// A parameter is a reference with this index plus its own, far from that of any real column.
constexpr duckdb::idx_t first_parameter = duckdb::idx_t{1} << 32;

Bound bind_parameter(BindInput& input) {
  const auto index = constant_value(input.context, *input.children[0]);
  if (!index || index->IsNull()) throw duckdb::BinderException("a parameter needs a number");
  return duckdb::make_uniq<BoundReferenceExpression>(
      input.children[1]->return_type, first_parameter + index->GetValue<std::uint32_t>());
}

LogicalType without_field_names(const LogicalType& type) {
  return duckdb::TypeVisitor::VisitReplace(type, [](const LogicalType& part) {
    if (part.id() != duckdb::LogicalTypeId::STRUCT) return part;
    auto fields = duckdb::StructType::GetChildTypes(part);
    for (auto& [name, field] : fields) name.clear();
    return LogicalType::STRUCT(std::move(fields));
  });
}

Bound bind_argument(BindInput& input) {
  Bound& value = input.children[0];
  const LogicalType& target = input.children[1]->return_type;
  const LogicalType source = without_field_names(value->return_type);
  if (source.IsNested() != target.IsNested() && source.id() != duckdb::LogicalTypeId::SQLNULL) {
    throw duckdb::BinderException("a macro's parameter is %s, but its argument is %s",
                                  target.ToString(), value->return_type.ToString());
  }
  if (source == value->return_type || target == value->return_type)
    return cast_as_hive(input.context, std::move(value), target, false);
  // Outside a closure, a copy of the plan would cast by name again.
  return make_closure(duckdb::make_uniq<duckdb::BoundCastExpression>(
      std::move(value), target, nested_cast(input.context, source, target)));
}

void find_uses(Bound& part, std::vector<std::vector<Bound*>>& uses) {
  const auto* reference = dynamic_cast<BoundReferenceExpression*>(part.get());
  if (reference != nullptr && reference->index - first_parameter < uses.size())
    uses[reference->index - first_parameter].push_back(&part);
  duckdb::ExpressionIterator::EnumerateChildren(*part,
                                                [&](Bound& child) { find_uses(child, uses); });
}

bool is_cheap(const duckdb::Expression& argument) {
  if (const auto* cast = dynamic_cast<const duckdb::BoundCastExpression*>(&argument))
    return is_cheap(*cast->child);
  using enum duckdb::ExpressionClass;
  const std::array plain{BOUND_COLUMN_REF, BOUND_CONSTANT, BOUND_LAMBDA_REF, BOUND_REF};
  return std::ranges::count(plain, argument.GetExpressionClass()) > 0;
}

// An argument goes straight into the body where it can, for the optimizer to see. Any other becomes
// the operand of a closure around the body.
Bound bind_macro(BindInput& input) {
  Bound body = std::move(input.children[0]);
  const auto arguments = std::span(input.children).subspan(1);
  std::vector<std::vector<Bound*>> uses(arguments.size());
  find_uses(body, uses);
  // A stateful call cannot be in a closure, so the operand would not reach it.
  const bool is_stateful = duck::has_stateful_call(*body);
  std::vector<std::vector<BoundReferenceExpression*>> shared(arguments.size());
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    Bound& argument = arguments[index];
    if (auto value = constant_value(input.context, *argument)) argument = constant(*value);
    if (uses[index].size() == 1 && (is_stateful || !argument->IsVolatile())) {
      *uses[index][0] = std::move(argument);
    } else if (is_cheap(*argument) || (is_stateful && can_be_copied(*argument))) {
      for (Bound* use : uses[index]) *use = argument->Copy();
    } else if (is_stateful) {
      throw duckdb::BinderException(
          "a macro that calls a stateful function cannot use a random, stateful or subquery "
          "argument twice; work that argument out in a subquery, and pass its column");
    } else {
      for (Bound* use : uses[index])
        shared[index].push_back(&(*use)->Cast<BoundReferenceExpression>());
    }
  }
  for (std::size_t index = arguments.size(); index-- > 0;) {
    if (shared[index].empty()) continue;
    for (BoundReferenceExpression* use : shared[index]) use->index = operand_index;
    body = make_closure(std::move(body), std::move(arguments[index]));
  }
  return body;
}

}  // namespace

std::vector<duckdb::ScalarFunction> make_macro_functions() {
  return {make_variadic_function("udfkit_macro", 1, bind_macro),
          make_typed_function("udfkit_parameter", 2, bind_parameter),
          make_typed_function("udfkit_argument", 2, bind_argument)};
}

}  // namespace udfkit::shell
