// Scalar and aggregate functions.
#include "callbacks.hpp"
#include "connection.hpp"
#include "udfkit/loader/row_calls.hpp"

namespace udfkit::sqlite {
namespace {

template <class Call>
struct SiteOf final : Site {
  explicit SiteOf(std::shared_ptr<loader::RowFunction> function) : call(std::move(function)) {}

  Call call;
  std::vector<Cell> row;
};

[[gnu::always_inline]] inline bool fill_slot(loader::RowSlot& slot, sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER: return slot.take_integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT: return slot.take_real(sqlite3_value_double(value));
    case SQLITE_TEXT:
      return slot.take_text(bytes_of(value, sqlite3_value_text(value))) &&
             !(slot.reads_json() && is_json(value));
    default: return false;
  }
}

struct GroupSlot {
  loader::RowGroup* group;
};

loader::RowGroup*& group_of(sqlite3_context* context) {
  auto* slot = static_cast<GroupSlot*>(sqlite3_aggregate_context(context, sizeof(GroupSlot)));
  if (slot == nullptr) throw std::bad_alloc();
  return slot->group;
}

}  // namespace

void call_scalar(sqlite3_context* context, int count, sqlite3_value** values) try {
  auto& site = Run::site_of<SiteOf<loader::RowScalar>>(context);
  const auto fill = [values](loader::RowSlot& slot, std::size_t index) {
    return fill_slot(slot, values[index]);
  };
  if (site.call.fill_slots(static_cast<std::size_t>(count), fill)) [[likely]]
    return give_cell(context, site.call.evaluate_slots());
  give_cell(context, site.call.evaluate(read_row(count, values, site.row)));
} catch (...) {
  give_failure(context);
}

void add_to_group(sqlite3_context* context, int count, sqlite3_value** values) try {
  auto& site = Run::site_of<SiteOf<loader::RowAggregate>>(context);
  loader::RowGroup*& group = group_of(context);
  if (group == nullptr) group = new loader::RowGroup(site.call);
  group->add(read_row(count, values, site.row));
} catch (...) {
  give_failure(context);
}

// SQLite passes the row again, but computes it anew, so it may not be the one that was added.
void remove_from_group(sqlite3_context* context, int, sqlite3_value**) try {
  if (loader::RowGroup* group = group_of(context)) group->remove_oldest();
} catch (...) {
  give_failure(context);
}

void answer_for_group(sqlite3_context* context) try {
  if (loader::RowGroup* group = group_of(context)) return give_cell(context, group->answer());
  // Here SQLite gives no way to the statement's data.
  const Registration& name = Registration::of(context);
  const loader::RowAggregate aggregate(name.function_in(name.version_for(&name, true)));
  give_cell(context, loader::RowGroup(aggregate).answer());
} catch (...) {
  give_failure(context);
}

void finish_group(sqlite3_context* context) {
  answer_for_group(context);
  if (auto* slot = static_cast<GroupSlot*>(sqlite3_aggregate_context(context, 0)))
    delete slot->group;
}

}  // namespace udfkit::sqlite
