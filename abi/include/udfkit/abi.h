/* The contract between a udfkit plugin and its host. C99 and C++11.
 *
 * A plugin is an ELF shared library that carries a manifest (udfkit/manifest.h), exports
 * udfkit_plugin_entry, and links nothing of udfkit's.
 *
 * Growth. Structs only grow at the end. Whoever fills a struct in sets `size` to its sizeof, and
 * the other side touches no member that lies past it. For the same reason lists of structs are
 * arrays of pointers. Arrow's structs, UdfkitView and UdfkitSlice are data layouts and never grow.
 *
 * Threads. A UdfkitFunction is a factory that any number of threads and hosts may use at once. An
 * instance is used by one thread at a time, though not always by the same one. Exceptions to this
 * are stated at the call.
 *
 * Memory. Nothing is freed across the boundary. A pointer that the host passes is borrowed until
 * the call returns, unless its comment says otherwise. A plugin is never unloaded.
 *
 * Failure. No exception or longjmp leaves a callback. After a call fails, the instance gets no
 * call but destroy_states and release.
 *
 * Words. A "bind" is one call site in one query: a function with fixed argument types and
 * constants. A bind has one or more instances. Text is UTF-8, and a `const char*` with no length
 * beside it ends in a NUL. */
#ifndef UDFKIT_ABI_H
#define UDFKIT_ABI_H

#include <stddef.h>
#include <stdint.h>

#include "udfkit/arrow.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The latest. What came with revision 2 says so. */
#define UDFKIT_ABI_REVISION 2

/* ---- Status and errors ---------------------------------------------------------------------- */

typedef int32_t UdfkitStatus;
enum {
  UDFKIT_OK = 0,
  UDFKIT_MORE = 1,         /* The result is good but not the last; see UdfkitResult. */
  UDFKIT_FAILED = 2,       /* Any failure that has no code of its own. */
  UDFKIT_BAD_ARGUMENT = 3, /* An argument's type or value, or their number, is refused. */
  UDFKIT_OUT_OF_MEMORY = 4,
  UDFKIT_TOO_LARGE = 5, /* One row's result does not fit 32-bit offsets. */
  UDFKIT_CANCELLED = 6
};

/* Host-owned. A callback that fails fills in what it knows. The host adds the function's name. */
typedef struct UdfkitError {
  size_t size;
  char* message;           /* Write at most message_capacity bytes here, the NUL included. */
  size_t message_capacity; /* At least 1024. */
  int64_t row;             /* The row of the batch at fault; preset to -1. */
  int64_t argument;        /* The argument at fault, from 0; preset to -1. When it is set, the host
                              puts "argument N " before the message. */
} UdfkitError;

/* ---- Types ---------------------------------------------------------------------------------- */

/* Beside each type stand its Hive spelling and the layout of its values. */
enum {
  UDFKIT_TYPE_NULL = 0,       /* void: the untyped NULL, which has no values */
  UDFKIT_TYPE_BOOLEAN = 1,    /* boolean: one bit, the lowest bit of a byte first */
  UDFKIT_TYPE_TINYINT = 2,    /* tinyint: int8_t */
  UDFKIT_TYPE_SMALLINT = 3,   /* smallint: int16_t */
  UDFKIT_TYPE_INT = 4,        /* int: int32_t */
  UDFKIT_TYPE_BIGINT = 5,     /* bigint: int64_t */
  UDFKIT_TYPE_FLOAT = 6,      /* float */
  UDFKIT_TYPE_DOUBLE = 7,     /* double */
  UDFKIT_TYPE_DECIMAL = 8,    /* decimal(p,s), p <= 38: value * 10^s in 128 bits, 8-byte aligned */
  UDFKIT_TYPE_STRING = 9,     /* string: int32_t offsets into bytes that are valid UTF-8 */
  UDFKIT_TYPE_BINARY = 10,    /* binary: int32_t offsets into bytes */
  UDFKIT_TYPE_DATE = 11,      /* date: int32_t days since 1970-01-01 */
  UDFKIT_TYPE_TIMESTAMP = 12, /* timestamp: int64_t microseconds since 1970-01-01, in no zone */
  UDFKIT_TYPE_ARRAY = 13,     /* array<T>: int32_t offsets into one child */
  UDFKIT_TYPE_MAP = 14,       /* map<K,V>: int32_t offsets into keys and values; no key is NULL */
  UDFKIT_TYPE_STRUCT = 15,    /* struct<a:T,`b c`:U>: one child a field, row for row */
  /* Revision 2. timestamp with local time zone: int64_t microseconds since 1970-01-01 00:00 UTC.
   * Only a class whose manifest names this type, or says "instants", is given one. */
  UDFKIT_TYPE_INSTANT = 16
};

/* Host-owned, and valid until the instance is released. */
typedef struct UdfkitType {
  size_t size;
  int32_t id;
  int32_t precision;   /* Decimals only. */
  int32_t scale;       /* Decimals only. */
  int32_t child_count; /* An array has 1, a map 2 (key, value), a struct one a field. */
  const struct UdfkitType* const* children;
  const char* const* field_names; /* Structs only. */
  const char* spelling;           /* As Hive spells it, with no padding: array<struct<a:int>>. */
} UdfkitType;

/* ---- Inputs ------------------------------------------------------------------------------------
 *
 * An input is an ArrowArray in the one layout listed above for its type. At every depth `offset` is
 * 0, `null_count` is exact and `dictionary` is NULL. buffers[0] is the validity bitmap, to be read
 * only when null_count is not 0; buffers[1] holds the values or offsets, and buffers[2] the bytes.
 * The first offset need not be 0, and what a NULL row holds is unspecified. As in Arrow, a map's
 * only child is a struct of its keys and values. An untyped NULL has no buffers, but its `buffers`
 * points at three null pointers. A plugin never writes to an input or calls its `release`. */

/* Arrow's string view. If the instance set uses_views, each argument that is itself a string or a
 * binary has these in buffers[1]. Strings inside a nested value always have offsets. */
typedef struct UdfkitView {
  int32_t length;
  char prefix[4]; /* Up to 12 bytes stand right here, running on over the next two members. */
  int32_t buffer; /* A longer string starts at buffers[2 + buffer] + offset. */
  int32_t offset;
} UdfkitView;

#define UDFKIT_VIEW_INLINE_LENGTH 12

typedef struct UdfkitBatch {
  size_t size;
  int64_t row_count; /* From 1 to 2^31 - 1. */
  int64_t argument_count;
  const UdfkitType* const* argument_types;
  /* Each has row_count rows, or else one row that holds for all. A constant always has one. */
  const struct ArrowArray* const* arguments;
  /* Bit (row % 64) of word (row / 64) is set for the rows to work on, and NULL means all. A row is
   * left out when it has a NULL in an argument that does not accept one. A scalar's result is then
   * NULL, a table function gives no rows and an aggregate skips it. Bits past the end are clear. */
  const uint64_t* active_rows;
} UdfkitBatch;

/* ---- Results -------------------------------------------------------------------------------- */

/* One string or binary of a result, in place of offsets. It can name part of an input, which then
 * is not copied. */
typedef struct UdfkitSlice {
  int32_t source; /* 0: the column's own bytes. k: argument k - 1, a string or a binary, in the
                     input row that this result row comes from. */
  int32_t offset; /* From the start of those bytes or of that argument's value. */
  int32_t length;
} UdfkitSlice;

/* Host-owned memory for one column of a result, laid out as its type says. Rows are written in
 * order. Offsets start with a preset 0, and every row sets the offset of its end, a NULL row too.
 * That also holds for the fields of a NULL struct. The rest of a NULL row may stay unwritten. */
typedef struct UdfkitColumn {
  size_t size;
  const UdfkitType* type;
  int64_t capacity;  /* The rows that validity, values and a struct's fields have room for. */
  uint8_t* validity; /* Preset to all ones. Clear bit (row % 8) of byte (row / 8) for a NULL. */
  void* values;      /* Values, capacity + 1 offsets, or slices. */
  char* bytes;
  int64_t byte_capacity;
  int64_t byte_length; /* With slices only: how many of `bytes` are in use. Preset to 0. */
  int64_t uses_slices; /* Set if the instance set uses_views and this string or binary column is a
                          scalar's result or one of a table function's columns. */
  struct UdfkitColumn* const* children; /* One for each of the type's children. */
  /* Makes room for `rows` rows and `bytes` bytes in all, keeping what was written. It may move this
   * column's buffers and, in a struct, those of its fields. If it fails, return its status. */
  UdfkitStatus (*reserve)(struct UdfkitColumn* column, int64_t rows, int64_t bytes);
  void* host_data;
} UdfkitColumn;

/* Host-owned, and empty at the start of each call. */
typedef struct UdfkitResult {
  size_t size;
  UdfkitColumn* column;
  /* The rows that the host asks for, which `column` already has room for.
   *
   * evaluate, terminate and terminate_partial give exactly that many. To stop early, they lower
   * this to the rows completed, at least 1, and return UDFKIT_MORE; the host then asks for the rest
   * in a new call. For process and close it is only a hint of when to stop. */
  int64_t row_count;
  /* Set by `reserve` once the result is so large that the call should finish its current row and
   * return UDFKIT_MORE. A call that goes on regardless may fail with UDFKIT_TOO_LARGE. */
  int64_t is_full;
  /* For process and close: hands over the next `count` rows written to `column`. input_rows has the
   * index in the batch of the row that each comes from, never descending; close passes NULL. If it
   * fails, return its status. */
  UdfkitStatus (*forward)(struct UdfkitResult* result, const int32_t* input_rows, int64_t count);
  void* host_data;
} UdfkitResult;

/* ---- Binding -------------------------------------------------------------------------------- */

enum { UDFKIT_LOG_DEBUG = 0, UDFKIT_LOG_INFO = 1, UDFKIT_LOG_WARNING = 2, UDFKIT_LOG_ERROR = 3 };

/* What the host offers. The struct and the text that it returns are valid until the instance is
 * released. Any thread may call these at any time until then. */
typedef struct UdfkitHost {
  size_t size;
  void (*log)(const struct UdfkitHost* host, int32_t level, const char* message, size_t length);
  /* The value of `SET key=value` when the call was bound, or NULL. */
  const char* (*get_setting)(const struct UdfkitHost* host, const char* key);
  /* The path of the data file that was added under this file name, or NULL. Only read it. */
  const char* (*get_file_path)(const struct UdfkitHost* host, const char* name);
  /* Not 0 once the query is cancelled; a long call should then return UDFKIT_CANCELLED. */
  int32_t (*is_cancelled)(const struct UdfkitHost* host);
  void* host_data;
} UdfkitHost;

/* Revision 2. Plugin-owned: a request for read-only data that binds share, such as a dictionary. */
typedef struct UdfkitShared {
  size_t size;
  const char* key; /* Any bytes. Each plugin has keys of its own. */
  size_t key_length;
  /* Sets the last three members. The data outlives this bind, so it may point at nothing that the
   * host has passed, except other data that the bind has got from `share`. A failed make cleans up
   * after itself. After UDFKIT_OUT_OF_MEMORY the host may free other data, and call it again.
   * [inside share, on its thread] */
  UdfkitStatus (*make)(struct UdfkitShared* shared, UdfkitError* error);
  void* context; /* The plugin's own. */
  void* data;
  void (*release)(void* data); /* May be NULL. [any thread, or never] */
  int64_t memory_size; /* The bytes that the data takes, or 0 to have the host estimate them. */
} UdfkitShared;

/* The call site that an instance is for. */
typedef struct UdfkitCall {
  size_t size;
  const UdfkitHost* host;
  /* Which of the manifest's signatures the host chose and converted the arguments to, or -1 if the
   * class has none and initialize decides. */
  int64_t signature;
  int64_t argument_count;
  const UdfkitType* const* argument_types;
  /* For each argument NULL, or its value as a one-row input, with offsets and never views. Valid
   * until the instance is released. */
  const struct ArrowArray* const* constants;
  int32_t is_distinct;   /* The engine removes duplicates of the whole argument list. */
  int32_t prefers_views; /* The engine's strings cost less as views than with offsets. */
  void* shared;          /* What the bind's first instance put in UdfkitBinding.shared. */

  /* For a class without signatures: asks that an argument be converted to this type, as it would be
   * for a signature. A host of revision 2 also converts a string to a whole number, a date or a
   * timestamp, and a date to a timestamp. initialize then cleans up and returns UDFKIT_MORE. The
   * host calls it again with the new types, or refuses the call if there is no such conversion. */
  void (*request_type)(const struct UdfkitCall* call, int64_t argument, const char* spelling);
  void* host_data;

  /* Revision 2, and NULL if the host keeps no data. A plugin that can do without it may still say
   * revision 1.
   *
   * Sets shared->data, which is valid until the instance is released. That is what an earlier bind
   * in this process made for the key, if the host still has it, and if each file and setting that
   * this bind has asked for, or that one had by the end of its make, is the same for both.
   * Otherwise it calls make, for which other threads then wait. If it fails, return its status.
   * [only during initialize] */
  UdfkitStatus (*share)(const struct UdfkitCall* call, UdfkitShared* shared, UdfkitError* error);
} UdfkitCall;

/* Host-owned and zeroed; initialize fills it in. Every instance of a bind gives the same answers.
 */
typedef struct UdfkitBinding {
  size_t size;
  void* instance; /* Passed to every later call. */
  /* Spellings, valid until the instance is released. A table function's result is a struct with one
   * field a column. With a signature, result_type may stay NULL. */
  const char* result_type;
  const char* partial_type; /* Aggregates only. */
  /* One flag an argument, preset to the manifest's handles_null. Such a function may clear those of
   * the arguments in which it does not want to see a NULL. */
  uint8_t* accepts_null;
  int32_t uses_views;
  /* Aggregates only. A plain state needs no destroy_states, and a copy of its bytes is as good as
   * the state itself, so that the host can keep it inside the engine's own tables. */
  int32_t state_is_plain;
  int64_t state_size;      /* From 1 to 2^20. */
  int64_t state_alignment; /* A power of two, at most 64. */
  /* Read-only data for all instances of this bind, such as a dictionary. The host takes it from the
   * first instance, and calls release_shared, if set, after the last one is released. */
  void* shared;
  void (*release_shared)(void* shared);
} UdfkitBinding;

/* ---- Functions ------------------------------------------------------------------------------ */

enum { UDFKIT_KIND_SCALAR = 1, UDFKIT_KIND_TABLE = 2, UDFKIT_KIND_AGGREGATE = 3 };

/* One class of the manifest. Plugin-owned and valid for ever. The callbacks of other kinds are
 * NULL.
 *
 * An aggregate's states are memory of the host's. Between calls it may move a state bytewise, and
 * pass it to any instance of the same bind. Several threads may read one state at once (as a source
 * of combine, or to terminate it), but none does so while another changes it. */
typedef struct UdfkitFunction {
  size_t size;
  const char* class_name;
  int64_t kind;
  const void* data; /* The plugin's own. */

  /* Makes an instance, or refuses the call. A failed initialize cleans up after itself.
   * [any thread; a bind's first call returns before its others start] */
  UdfkitStatus (*initialize)(const struct UdfkitFunction* function, const UdfkitCall* call,
                             UdfkitBinding* binding, UdfkitError* error);
  /* Ends an instance that is not NULL, also one that never saw a row. May be NULL. [last call] */
  void (*release)(void* instance);
  /* How EXPLAIN shows the call, given the name as typed and the text of each argument. The answer
   * is valid until the instance's next call. If it or this callback is NULL, the host shows
   * name(arguments). [between other calls] */
  const char* (*get_display_string)(void* instance, const char* name, const char* const* arguments);

  /* Scalar: writes one result row for each row of the batch. The host itself makes inactive rows
   * NULL, but their offsets must be set. */
  UdfkitStatus (*evaluate)(void* instance, const UdfkitBatch* batch, UdfkitResult* result,
                           UdfkitError* error);

  /* Table: writes rows and hands them to result->forward. After UDFKIT_MORE, which needs at least
   * one forwarded row, the host calls again with the same batch, whose memory stays in place until
   * then, or else gives up and calls release. */
  UdfkitStatus (*process)(void* instance, const UdfkitBatch* batch, UdfkitResult* result,
                          UdfkitError* error);
  /* Table: the input has ended, even if there was none. It may forward rows only if the manifest
   * says forwards_on_close, and is called again after UDFKIT_MORE. May be NULL.
   * [once, after the last process; skipped if the query fails or needs no more rows] */
  UdfkitStatus (*close)(void* instance, UdfkitResult* result, UdfkitError* error);

  /* Aggregate: makes `count` empty states in uninitialised memory: all of them, or on failure none.
   */
  UdfkitStatus (*create_states)(void* instance, void* const* states, int64_t count,
                                UdfkitError* error);
  /* Aggregate: ends states. May be NULL if they are plain. [once a state, also after a failure] */
  void (*destroy_states)(void* instance, void* const* states, int64_t count);
  /* Aggregate: adds each active row to states[row], or to states[0] if state_count is 1. One state
   * may appear many times. */
  UdfkitStatus (*iterate)(void* instance, const UdfkitBatch* batch, void* const* states,
                          int64_t state_count, UdfkitError* error);
  /* Aggregate: writes result->row_count states, empty ones too, as values of partial_type. These
   * may cross machines, but only to the very same plugin file. The states stay usable. */
  UdfkitStatus (*terminate_partial)(void* instance, void* const* states, UdfkitResult* result,
                                    UdfkitError* error);
  /* Aggregate: as iterate, but the batch's one argument holds partials, with offsets and never
   * views. A NULL partial is inactive. [may alternate with iterate and combine] */
  UdfkitStatus (*merge)(void* instance, const UdfkitBatch* partials, void* const* states,
                        int64_t state_count, UdfkitError* error);
  /* Aggregate: adds sources[i] to targets[i], as if its rows came after the target's. The sources
   * stay as they are. [may alternate with iterate and merge] */
  UdfkitStatus (*combine)(void* instance, void* const* sources, void* const* targets, int64_t count,
                          UdfkitError* error);
  /* Aggregate: writes the answers of result->row_count states. The states stay usable. */
  UdfkitStatus (*terminate)(void* instance, void* const* states, UdfkitResult* result,
                            UdfkitError* error);

  /* Revision 2, and may be NULL. A plugin that has it may still say revision 1.
   *
   * Aggregate: sets sizes[i] to about the bytes that states[i] holds outside its state_size. It
   * only reads the states. The host asks now and then, less often as a state gets more rows. */
  UdfkitStatus (*measure_states)(void* instance, void* const* states, int64_t count, int64_t* sizes,
                                 UdfkitError* error);
} UdfkitFunction;

/* Plugin-owned and valid for ever. It has the manifest's classes and no others, in any order. */
typedef struct UdfkitPlugin {
  size_t size;
  int64_t function_count;
  const UdfkitFunction* const* functions;
} UdfkitPlugin;

/* The one symbol that a plugin exports. host_revision is the latest revision that the host knows,
 * and is never below what the manifest asks for. NULL means that the plugin cannot start.
 * [any thread, any number of times: two hosts in one process may both start a plugin] */
__attribute__((visibility("default"))) const UdfkitPlugin* udfkit_plugin_entry(
    int32_t host_revision);

#ifdef __cplusplus
}
#endif

#endif /* UDFKIT_ABI_H */
