/* A small engine of rows, written on udfkit/host.h alone. It runs all three kinds of function. */
#ifndef UDFKIT_TESTS_ROW_ENGINE_H
#define UDFKIT_TESTS_ROW_ENGINE_H

#include "udfkit/host.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { ROW_ENGINE_MOST_CALLS = 8, ROW_ENGINE_MOST_GROUPS = 8 };

typedef struct RowEngineCall {
  const char* function;
  int64_t argument_count;
  const UdfkitCell* arguments; /* One row after another. */
} RowEngineCall;

/* All its calls are of one kind. */
typedef struct RowEngineQuery {
  int64_t row_count;
  int32_t call_count;
  const RowEngineCall* calls;
  const int32_t* guard; /* NULL, or whether each row reaches the scalars. */
  int32_t group_count;
  const int32_t* groups; /* Each row's. */
  int64_t frame_length;  /* Above 0 for a moving window. */
  UdfkitCallOptions options;
  /* Gets each result with its call, and with its row or its group. Rows from close have -1. */
  void (*emit)(void* context, int32_t call, int64_t row, int64_t count, const UdfkitCell* cells);
  void* context;
} RowEngineQuery;

const UdfkitFailure* row_engine_select(UdfkitSession* session, const RowEngineQuery* query);

#ifdef __cplusplus
}
#endif

#endif
