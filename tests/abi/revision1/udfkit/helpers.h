/* Conveniences for plugins written in C99. udfkit/abi.h is the contract; these only save typing. */
#ifndef UDFKIT_HELPERS_H
#define UDFKIT_HELPERS_H

#include <stdio.h>
#include <string.h>

#include "udfkit/abi.h"
#include "udfkit/manifest.h"

/* A manifest note from JSON as it is written, without quotes around it. */
#define UDFKIT_NOTE(variable, ...) UDFKIT_MANIFEST_NOTE(variable, #__VA_ARGS__)

/* Defines the entry point, from pointers to each class's UdfkitFunction. */
#define UDFKIT_EXPORT(...)                                                                      \
  static const UdfkitFunction* const udfkit_functions[] = {__VA_ARGS__};                        \
  const UdfkitPlugin* udfkit_plugin_entry(int32_t host_revision) {                              \
    static const UdfkitPlugin plugin = {sizeof plugin, sizeof udfkit_functions / sizeof(void*), \
                                        udfkit_functions};                                      \
    (void)host_revision;                                                                        \
    return &plugin;                                                                             \
  }

typedef struct UdfkitText {
  const char* bytes;
  int32_t length;
} UdfkitText;

static inline UdfkitStatus udfkit_fail(UdfkitError* error, int64_t row, const char* message) {
  snprintf(error->message, error->message_capacity, "%s", message);
  error->row = row;
  return UDFKIT_FAILED;
}

static inline int udfkit_is_active(const UdfkitBatch* batch, int64_t row) {
  return batch->active_rows == NULL || ((batch->active_rows[row / 64] >> (row % 64)) & 1) != 0;
}

/* Where a row of the batch lies in an argument, which may have one row for all. */
static inline int64_t udfkit_index(const UdfkitBatch* batch, int64_t argument, int64_t row) {
  return batch->arguments[argument]->length == 1 ? 0 : row;
}

static inline int udfkit_is_null(const UdfkitBatch* batch, int64_t argument, int64_t row) {
  const uint8_t* validity = (const uint8_t*)batch->arguments[argument]->buffers[0];
  const int64_t index = udfkit_index(batch, argument, row);
  return batch->arguments[argument]->null_count != 0 &&
         (validity == NULL || ((validity[index / 8] >> (index % 8)) & 1) == 0);
}

/* For integers, floats, dates and timestamps. */
#define UDFKIT_VALUE(type, batch, argument, row) \
  (((const type*)(batch)->arguments[argument]->buffers[1])[udfkit_index(batch, argument, row)])

/* For a string or a binary of an instance that does not use views. */
static inline UdfkitText udfkit_text(const UdfkitBatch* batch, int64_t argument, int64_t row) {
  const int32_t* offsets = &UDFKIT_VALUE(int32_t, batch, argument, row);
  const UdfkitText text = {(const char*)batch->arguments[argument]->buffers[2] + offsets[0],
                           offsets[1] - offsets[0]};
  return text;
}

static inline void udfkit_set_null(UdfkitColumn* column, int64_t row) {
  column->validity[row / 8] &= (uint8_t) ~(1U << (row % 8));
}

/* Writes the next row of a string or a binary. A NULL or inactive row needs an empty one. */
static inline UdfkitStatus udfkit_set_text(UdfkitColumn* column, int64_t row, UdfkitText text) {
  const int64_t start = ((const int32_t*)column->values)[row];
  if (row >= column->capacity || start + text.length > column->byte_capacity) {
    const UdfkitStatus status = column->reserve(column, row + 1, start + text.length);
    if (status != UDFKIT_OK) return status;
  }
  if (text.length > 0) memcpy(column->bytes + start, text.bytes, (size_t)text.length);
  ((int32_t*)column->values)[row + 1] = (int32_t)(start + text.length);
  return UDFKIT_OK;
}

/* The state of a row, in iterate and merge. */
static inline void* udfkit_state(void* const* states, int64_t state_count, int64_t row) {
  return states[state_count == 1 ? 0 : row];
}

#endif /* UDFKIT_HELPERS_H */
