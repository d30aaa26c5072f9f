// Calling one row at a time.
#include "handles.hpp"
#include "support/fail.hpp"
#include "udfkit/loader/row_calls.hpp"

using namespace udfkit::capi;
namespace loader = udfkit::loader;

namespace udfkit::capi {

using loader::Cell;

// What a row call shares with its groups, which may outlive it.
class RowContext {
 public:
  RowContext(const loader::Function& found, const UdfkitCallOptions& options)
      : function(std::make_shared<loader::RowFunction>(found, row_options_of(options))) {}

  void check_cancellation() const {
    const auto& is_cancelled = function->options().bind.is_cancelled;
    if (is_cancelled && is_cancelled()) [[unlikely]]
      throw loader::Error(function->name() + ": cancelled", UDFKIT_CANCELLED);
  }

  // Valid until the next call.
  loader::Row row_of(std::int64_t count, const UdfkitCell* given) {
    row_.resize(checked_count(count));
    for (std::size_t index = 0; index < row_.size(); ++index)
      row_[index] =
          loader::for_argument(function->name(), index, [&] { return cell_of(given[index]); });
    return row_;
  }

  const std::shared_ptr<loader::RowFunction> function;

 private:
  static loader::RowOptions row_options_of(const UdfkitCallOptions& given) {
    loader::RowOptions options;
    options.bind.is_distinct = given.is_distinct != 0;
    options.bind.is_cancelled = as_question(given.is_cancelled, given.context);
    return options;
  }

  static Cell cell_of(const UdfkitCell& given) {
    if (given.kind < UDFKIT_CELL_NULL || given.kind > UDFKIT_CELL_BLOB)
      loader::fail("is a cell of the unknown kind {}", given.kind);
    Cell cell{static_cast<Cell::Kind>(given.kind)};
    if (cell.kind == Cell::Kind::Integer) cell.bits = given.integer;
    if (cell.kind == Cell::Kind::Real) cell = Cell::of_real(given.real);
    if (cell.has_bytes() && given.length > 0) {
      if (given.bytes == nullptr) loader::fail("has a length, but no bytes");
      cell.bytes = {given.bytes, given.length};
    }
    if (given.declared_type != nullptr) cell.declared_type = given.declared_type;
    return cell;
  }

  std::vector<Cell> row_;
};

static_assert(Cell::Kind::Null == Cell::Kind{UDFKIT_CELL_NULL} &&
              Cell::Kind::Integer == Cell::Kind{UDFKIT_CELL_INTEGER} &&
              Cell::Kind::Real == Cell::Kind{UDFKIT_CELL_REAL} &&
              Cell::Kind::Text == Cell::Kind{UDFKIT_CELL_TEXT} &&
              Cell::Kind::Json == Cell::Kind{UDFKIT_CELL_JSON} &&
              Cell::Kind::Blob == Cell::Kind{UDFKIT_CELL_BLOB});

}  // namespace udfkit::capi

struct UdfkitRowCall {
  explicit UdfkitRowCall(std::shared_ptr<RowContext> shared) : context(std::move(shared)) {
    switch (context->function->info().kind) {
      case loader::FunctionKind::Scalar: scalar.emplace(context->function); break;
      case loader::FunctionKind::Table: cursor.emplace(context->function); break;
      case loader::FunctionKind::Aggregate: aggregate.emplace(context->function); break;
    }
  }

  template <class Kind>
  Kind& use(std::optional<Kind>& call) const {
    if (!call) [[unlikely]]
      loader::fail("{}: its kind is {}", context->function->name(),
                   name_of(context->function->info().kind));
    context->check_cancellation();
    return *call;
  }

  const std::shared_ptr<RowContext> context;
  std::optional<loader::RowScalar> scalar;
  std::optional<loader::RowCursor> cursor;
  std::optional<loader::RowAggregate> aggregate;
  bool has_given_row = false;  // The cursor's current one.
  std::vector<UdfkitCell> columns;
};

struct UdfkitRowGroup {
  loader::RowGroup& use() {
    context->check_cancellation();
    return group;
  }

  std::shared_ptr<RowContext> context;
  loader::RowGroup group;
};

namespace {

[[gnu::always_inline]] inline UdfkitCell to_c(const Cell& cell) {
  return {.kind = static_cast<std::int32_t>(cell.kind),
          .integer = cell.kind == Cell::Kind::Integer ? cell.bits : 0,
          .real = cell.kind == Cell::Kind::Real ? cell.real() : 0,
          .bytes = cell.bytes.empty() ? "" : cell.bytes.data(),
          .length = cell.bytes.size(),
          .declared_type = nullptr};
}

bool fill_slot(loader::RowSlot& slot, const UdfkitCell& cell) {
  if (cell.declared_type != nullptr) return false;
  if (cell.kind == UDFKIT_CELL_INTEGER) return slot.take_integer(cell.integer);
  if (cell.kind == UDFKIT_CELL_REAL) return slot.take_real(cell.real);
  return cell.kind == UDFKIT_CELL_TEXT && cell.bytes != nullptr &&
         slot.take_text({cell.bytes, cell.length});
}

}  // namespace

const UdfkitFailure* udfkit_make_row_call(const UdfkitFound* found,
                                          const UdfkitCallOptions* options, UdfkitRowCall** call) {
  return guarded([&] {
    *call =
        new UdfkitRowCall(std::make_shared<RowContext>(found_of(found).function, in_full(options)));
  });
}

void udfkit_free_row_call(UdfkitRowCall* call) { delete call; }

const UdfkitFailure* udfkit_evaluate_row(UdfkitRowCall* call, int64_t count,
                                         const UdfkitCell* arguments, UdfkitCell* result) {
  return guarded([&] {
    loader::RowScalar& scalar = call->use(call->scalar);
    const auto fill = [arguments](loader::RowSlot& slot, std::size_t index) {
      return fill_slot(slot, arguments[index]);
    };
    if (scalar.fill_slots(static_cast<std::size_t>(count), fill)) {
      *result = to_c(scalar.evaluate_slots());
    } else {
      *result = to_c(scalar.evaluate(call->context->row_of(count, arguments)));
    }
  });
}

const UdfkitFailure* udfkit_process_row(UdfkitRowCall* call, int64_t count,
                                        const UdfkitCell* arguments) {
  return guarded([&] {
    loader::RowCursor& cursor = call->use(call->cursor);
    call->has_given_row = false;
    cursor.leave_row();  // So that none of its rows follow if these arguments are refused.
    cursor.start(call->context->row_of(count, arguments));
  });
}

const UdfkitFailure* udfkit_finish_rows(UdfkitRowCall* call) {
  return guarded([&] {
    loader::RowCursor& cursor = call->use(call->cursor);
    call->has_given_row = false;
    cursor.start_closing();
  });
}

const UdfkitFailure* udfkit_next_row(UdfkitRowCall* call, int64_t* count,
                                     const UdfkitCell** columns) {
  return guarded([&] {
    loader::RowCursor& cursor = call->use(call->cursor);
    if (std::exchange(call->has_given_row, true) && !cursor.is_at_end()) cursor.advance();
    call->columns.resize(cursor.is_at_end() ? 0 : cursor.column_count());
    for (std::size_t index = 0; index < call->columns.size(); ++index)
      call->columns[index] = to_c(cursor.cell(index));
    *count = std::ssize(call->columns);
    *columns = call->columns.data();
  });
}

const UdfkitFailure* udfkit_make_row_group(UdfkitRowCall* call, UdfkitRowGroup** group) {
  return guarded([&] {
    *group = new UdfkitRowGroup{call->context, loader::RowGroup(call->use(call->aggregate))};
  });
}

void udfkit_free_row_group(UdfkitRowGroup* group) { delete group; }

const UdfkitFailure* udfkit_add_row(UdfkitRowGroup* group, int64_t count,
                                    const UdfkitCell* arguments) {
  return guarded([&] { group->use().add(group->context->row_of(count, arguments)); });
}

const UdfkitFailure* udfkit_remove_oldest_row(UdfkitRowGroup* group) {
  return guarded([&] { group->use().remove_oldest(); });
}

const UdfkitFailure* udfkit_answer_for_rows(UdfkitRowGroup* group, UdfkitCell* result) {
  return guarded([&] { *result = to_c(group->use().answer()); });
}
