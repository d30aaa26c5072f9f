/* Functions that break the contract in the way that their first argument, a constant, names. */
#include <stdio.h>
#include <string.h>

#include "udfkit/abi.h"
#include "udfkit/manifest.h"

UDFKIT_MANIFEST_NOTE(plugin_note, "{\"abi\":1,\"plugin\":\"faulty\"}");
UDFKIT_MANIFEST_NOTE(
    scalar_note,
    "{\"abi\":1,\"class\":\"Scalar\",\"name\":\"faulty\",\"kind\":\"scalar\",\"constants\":[0]}");
UDFKIT_MANIFEST_NOTE(table_note,
                     "{\"abi\":1,\"class\":\"Table\",\"name\":\"faulty_rows\",\"kind\":\"table\","
                     "\"constants\":[0]}");

typedef struct Fault {
  const char* name;
  const char* type;
  int uses_views;
} Fault;

static const Fault faults[] = {
    {"status", "int", 0},
    {"unknown status", "int", 0},
    {"binary message", "int", 0},
    {"too few rows", "int", 0},
    {"too many rows", "int", 0},
    {"more without rows", "int", 0},
    {"descending offsets", "string", 0},
    {"offsets past the bytes", "string", 0},
    {"offsets past the child", "array<int>", 0},
    {"invalid text", "string", 0},
    {"nested invalid text", "struct<a:string>", 0},
    {"null key", "map<int,int>", 0},
    {"repeated key", "map<int,int>", 0},
    {"wide decimal", "decimal(3,1)", 0},
    {"slice past its source", "string", 1},
    {"slice of no argument", "string", 1},
    {"slice inside a character", "string", 1},
    {"slice of invalid text", "string", 1},
    {"bad type", "array<", 0},
    {"no type", NULL, 0},
    {"input row outside", "struct<a:int>", 0},
    {"input rows descend", "struct<a:int>", 0},
    {"no input rows", "struct<a:int>", 0},
    {"rows past the room", "struct<a:int>", 0},
    {"endless more", "struct<a:int>", 0},
    {"undeclared close", "struct<a:int>", 0},
};

static int is(const void* instance, const char* name) {
  return strcmp(((const Fault*)instance)->name, name) == 0;
}

static UdfkitStatus initialize(const UdfkitFunction* function, const UdfkitCall* call,
                               UdfkitBinding* binding, UdfkitError* error) {
  const struct ArrowArray* name = call->constants[0];
  const size_t length = (size_t)((const int32_t*)name->buffers[1])[1];
  (void)function, (void)error;
  for (size_t index = 0; index < sizeof faults / sizeof *faults; ++index) {
    if (strlen(faults[index].name) != length ||
        memcmp(faults[index].name, name->buffers[2], length) != 0)
      continue;
    binding->instance = (void*)&faults[index];
    binding->result_type = faults[index].type;
    binding->uses_views = faults[index].uses_views;
    return UDFKIT_OK;
  }
  return UDFKIT_BAD_ARGUMENT;
}

static void end_rows_at(UdfkitColumn* column, int64_t rows, int32_t offset) {
  for (int64_t row = 1; row <= rows; ++row) ((int32_t*)column->values)[row] = offset;
}

static void write_invalid_text(UdfkitColumn* column, int64_t rows) {
  column->reserve(column, rows, 1);
  column->bytes[0] = '\xFF';
  column->byte_length = 1;
  if (!column->uses_slices) end_rows_at(column, rows, 1);
}

static void write_slice(UdfkitColumn* column, int32_t source, int32_t offset, int32_t length) {
  const UdfkitSlice slice = {source, offset, length};
  *(UdfkitSlice*)column->values = slice;
}

static UdfkitStatus evaluate(void* fault, const UdfkitBatch* batch, UdfkitResult* result,
                             UdfkitError* error) {
  UdfkitColumn* column = result->column;
  const int64_t rows = batch->row_count;
  if (is(fault, "status") || is(fault, "binary message")) {
    snprintf(error->message, error->message_capacity, "%s",
             is(fault, "status") ? "no luck" : "\xFF\xFE is no text");
    return UDFKIT_FAILED;
  }
  if (is(fault, "unknown status")) return 99;
  if (is(fault, "too few rows")) result->row_count = rows - 1;
  if (is(fault, "too many rows")) result->row_count = rows + 1;
  if (is(fault, "more without rows")) return result->row_count = 0, UDFKIT_MORE;
  if (is(fault, "descending offsets")) end_rows_at(column, rows, -5);
  if (is(fault, "offsets past the bytes") || is(fault, "offsets past the child")) {
    column->byte_capacity = 1 << 30;
    end_rows_at(column, rows, 1 << 30);
  }
  if (is(fault, "invalid text") || is(fault, "slice of invalid text"))
    write_invalid_text(column, rows);
  if (is(fault, "nested invalid text")) write_invalid_text(column->children[0], rows);
  if (is(fault, "null key") || is(fault, "repeated key")) {
    for (int child = 0; child < 2; ++child)
      column->children[child]->reserve(column->children[child], 2, 0);
    end_rows_at(column, rows, 2);
    if (is(fault, "null key")) column->children[0]->validity[0] = 0;
  }
  if (is(fault, "wide decimal")) *(int64_t*)column->values = 1000;
  if (is(fault, "slice past its source")) write_slice(column, 2, 1, 1000);
  if (is(fault, "slice of no argument")) write_slice(column, 9, 0, 1);
  if (is(fault, "slice inside a character")) write_slice(column, 2, 0, 1);
  if (is(fault, "slice of invalid text")) write_slice(column, 0, 0, 1);
  return UDFKIT_OK;
}

static UdfkitStatus process(void* fault, const UdfkitBatch* batch, UdfkitResult* result,
                            UdfkitError* error) {
  static const int32_t zeros[1 << 16];
  const int32_t outside[] = {(int32_t)batch->row_count};
  const int32_t descending[] = {0, -1};
  (void)error;
  if (is(fault, "input row outside")) return result->forward(result, outside, 1);
  if (is(fault, "input rows descend")) return result->forward(result, descending, 2);
  if (is(fault, "no input rows")) return result->forward(result, NULL, 1);
  if (is(fault, "rows past the room")) return result->forward(result, zeros, 1 << 16);
  return is(fault, "endless more") ? UDFKIT_MORE : UDFKIT_OK;
}

static UdfkitStatus finish(void* fault, UdfkitResult* result, UdfkitError* error) {
  (void)error;
  return result->forward(result, NULL, is(fault, "undeclared close"));
}

static const UdfkitFunction scalar = {.size = sizeof scalar,
                                      .class_name = "Scalar",
                                      .kind = UDFKIT_KIND_SCALAR,
                                      .initialize = initialize,
                                      .evaluate = evaluate};
static const UdfkitFunction table = {.size = sizeof table,
                                     .class_name = "Table",
                                     .kind = UDFKIT_KIND_TABLE,
                                     .initialize = initialize,
                                     .process = process,
                                     .close = finish};
static const UdfkitFunction* const functions[] = {&scalar, &table};
static const UdfkitPlugin plugin = {sizeof plugin, 2, functions};

const UdfkitPlugin* udfkit_plugin_entry(int32_t host_revision) {
  (void)host_revision;
  return &plugin;
}
