#include "conformance/drivers/row_engine.h"

#define TRY(call)                                        \
  do {                                                   \
    const UdfkitFailure* failure_of_call = (call);       \
    if (failure_of_call != NULL) return failure_of_call; \
  } while (0)

/* What one call of a query holds while that runs. */
typedef struct Site {
  const RowEngineQuery* query;
  int32_t number;
  const UdfkitFound* found;
  UdfkitRowCall* call;
  UdfkitRowGroup* groups[ROW_ENGINE_MOST_GROUPS];
} Site;

static void emit(const Site* site, int64_t row, int64_t count, const UdfkitCell* cells) {
  site->query->emit(site->query->context, site->number, row, count, cells);
}

static const UdfkitFailure* open_site(UdfkitSession* session, Site* site) {
  TRY(udfkit_find(session, site->query->calls[site->number].function, &site->found));
  TRY(udfkit_make_row_call(site->found, &site->query->options, &site->call));
  if (site->found->kind != UDFKIT_KIND_AGGREGATE) return NULL;
  for (int32_t group = 0; group < site->query->group_count; ++group)
    TRY(udfkit_make_row_group(site->call, &site->groups[group]));
  return NULL;
}

static void free_site(Site* site) {
  udfkit_free_found(site->found);
  udfkit_free_row_call(site->call);
  for (int32_t group = 0; group < ROW_ENGINE_MOST_GROUPS; ++group)
    udfkit_free_row_group(site->groups[group]);
}

static const UdfkitFailure* emit_table_rows(const Site* site, int64_t row) {
  for (;;) {
    int64_t count = 0;
    const UdfkitCell* columns = NULL;
    TRY(udfkit_next_row(site->call, &count, &columns));
    if (count == 0) return NULL;
    emit(site, row, count, columns);
  }
}

static const UdfkitFailure* emit_answer(const Site* site, int32_t group, int64_t row) {
  UdfkitCell answer;
  TRY(udfkit_answer_for_rows(site->groups[group], &answer));
  emit(site, row, 1, &answer);
  return NULL;
}

static const UdfkitFailure* take_row(const Site* site, int64_t row) {
  const RowEngineQuery* query = site->query;
  const int64_t count = query->calls[site->number].argument_count;
  const UdfkitCell* arguments = query->calls[site->number].arguments + row * count;
  if (site->found->kind == UDFKIT_KIND_SCALAR) {
    UdfkitCell result = {.kind = UDFKIT_CELL_NULL};
    if (query->guard == NULL || query->guard[row])
      TRY(udfkit_evaluate_row(site->call, count, arguments, &result));
    emit(site, row, 1, &result);
    return NULL;
  }
  if (site->found->kind == UDFKIT_KIND_TABLE) {
    TRY(udfkit_process_row(site->call, count, arguments));
    return emit_table_rows(site, row);
  }
  TRY(udfkit_add_row(site->groups[query->groups[row]], count, arguments));
  if (query->frame_length == 0) return NULL;
  if (row >= query->frame_length) TRY(udfkit_remove_oldest_row(site->groups[0]));
  return emit_answer(site, 0, row);
}

static const UdfkitFailure* end_input(const Site* site) {
  if (site->found->kind == UDFKIT_KIND_TABLE) {
    TRY(udfkit_finish_rows(site->call));
    return emit_table_rows(site, -1);
  }
  if (site->found->kind == UDFKIT_KIND_SCALAR || site->query->frame_length > 0) return NULL;
  for (int32_t group = 0; group < site->query->group_count; ++group)
    TRY(emit_answer(site, group, group));
  return NULL;
}

static const UdfkitFailure* run_sites(UdfkitSession* session, const RowEngineQuery* query,
                                      Site* sites) {
  for (int32_t call = 0; call < query->call_count; ++call) {
    sites[call].query = query;
    sites[call].number = call;
    TRY(open_site(session, &sites[call]));
  }
  for (int64_t row = 0; row < query->row_count; ++row) {
    for (int32_t call = 0; call < query->call_count; ++call) TRY(take_row(&sites[call], row));
  }
  for (int32_t call = 0; call < query->call_count; ++call) TRY(end_input(&sites[call]));
  return NULL;
}

const UdfkitFailure* row_engine_select(UdfkitSession* session, const RowEngineQuery* query) {
  Site sites[ROW_ENGINE_MOST_CALLS] = {{0}};
  UdfkitHold* hold = NULL;
  TRY(udfkit_hold_catalog(session, &hold));
  const UdfkitFailure* failure = run_sites(session, query, sites);
  for (int32_t call = 0; call < query->call_count; ++call) free_site(&sites[call]);
  udfkit_free_hold(hold);
  return failure;
}
