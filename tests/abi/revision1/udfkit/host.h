/* Embedding udfkit from C, through libudfkit.so. C99 and C++11.
 *
 * Failure. A function that returns a UdfkitFailure* returns NULL on success. Otherwise it has set
 * none of its outputs, and the caller frees the failure.
 *
 * Threads. Any thread may use any handle at any time, except that an instance is used by one at a
 * time.
 *
 * Memory. Handles may be freed in any order, and freeing NULL does nothing. Inputs are borrowed for
 * the call, and never released. An ArrowArray or ArrowSchema that comes out is the caller's to
 * release, and needs no handle to stay alive.
 *
 * Growth. Structs with a `size` only grow at the end. Zero one, and set `size` to its sizeof.
 * A list of strings ends in a NULL, and a NULL list is an empty one. */
#ifndef UDFKIT_HOST_H
#define UDFKIT_HOST_H

#include "udfkit/abi.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct UdfkitFailure {
  size_t size;
  const char* message; /* For the person who wrote the statement. */
  int64_t row;         /* The row at fault, or -1. */
  UdfkitStatus status; /* One of the ABI's, or one of these: */
} UdfkitFailure;
enum {
  UDFKIT_MALFORMED = 100, /* The plugin's result breaks the ABI's rules. */
  UDFKIT_LOST = 101       /* Its worker crashed, or took too long. */
};

void udfkit_free_failure(const UdfkitFailure* failure);
void udfkit_free_text(char* text);

/* ---- Homes and sessions --------------------------------------------------------------------- */

typedef struct UdfkitHome UdfkitHome;
typedef struct UdfkitSession UdfkitSession;

typedef struct UdfkitOptions {
  size_t size;
  const char* home;           /* NULL for UDFKIT_HOME, else $XDG_DATA_HOME/udfkit. */
  const char* const* auxpath; /* Plugins, or folders of them, that need no CREATE FUNCTION. */
  /* With any of these two, statements and permanent functions may use only files that lie under one
   * of the folders or have one of the SHA-256 digests. With forbids_loading they may use none. */
  const char* const* allowed_folders;
  const char* const* allowed_digests;
  int32_t forbids_loading;
  int32_t fences_everything;
  const char* worker; /* NULL for the udfkit-worker that is installed with this library. */
  /* Without it nothing is written anywhere. `level` is a UDFKIT_LOG_*. [any thread, one at a time]
   */
  void (*log)(void* context, int32_t level, const char* message, size_t length);
  void* log_context;
} UdfkitOptions;

/* `options` may be NULL. */
const UdfkitFailure* udfkit_open(const UdfkitOptions* options, UdfkitHome** home);
void udfkit_close(UdfkitHome* home);

/* One for each of the engine's connections. */
const UdfkitFailure* udfkit_start_session(UdfkitHome* home, UdfkitSession** session);
void udfkit_end_session(UdfkitSession* session);

/* Runs function statements. Unless `answer` is NULL, it gets their lines, for udfkit_free_text. */
const UdfkitFailure* udfkit_execute(UdfkitSession* session, const char* statements, char** answer);

/* The same without quoting: ADD JAR, ADD FILE, SET, CREATE FUNCTION and DROP FUNCTION. */
enum {
  UDFKIT_TEMPORARY = 1,
  UDFKIT_OR_REPLACE = 2,
  UDFKIT_FENCED = 4,
  UDFKIT_IF_EXISTS = 8,
  UDFKIT_IF_NOT_EXISTS = 16
};
const UdfkitFailure* udfkit_add_jar(UdfkitSession* session, const char* source);
const UdfkitFailure* udfkit_add_file(UdfkitSession* session, const char* source);
const UdfkitFailure* udfkit_set(UdfkitSession* session, const char* key, const char* value);
const UdfkitFailure* udfkit_create_function(UdfkitSession* session, const char* name,
                                            const char* class_name, const char* const* jars,
                                            const char* const* files, int32_t flags);
const UdfkitFailure* udfkit_drop_function(UdfkitSession* session, const char* name, int32_t flags);

/* Every name that a query can call, one a line, for udfkit_free_text. */
const UdfkitFailure* udfkit_list_functions(UdfkitSession* session, char** names);

/* ---- Finding and binding -------------------------------------------------------------------- */

/* What a name means now. It keeps that version, and its files, whatever happens to the catalog. */
typedef struct UdfkitFound {
  size_t size;
  const char* name;
  const char* class_name;
  const char* digest;
  const char* plugin_path;
  const char* const* files;    /* The name and then the path of each data file. */
  const char* const* settings; /* Each key and then its value. */
  int32_t kind;                /* A UDFKIT_KIND_*. */
  int32_t is_deterministic;
  int32_t is_stateful;       /* One instance must get all rows, in order. */
  int32_t forwards_on_close; /* The same, and udfkit_finish may give rows. */
  int32_t is_fenced;
} UdfkitFound;

const UdfkitFailure* udfkit_find(UdfkitSession* session, const char* name,
                                 const UdfkitFound** found);
void udfkit_free_found(const UdfkitFound* found);

typedef struct UdfkitBound UdfkitBound;

/* The argument's arrays will have exactly the layout of types[i]. constants[i] is NULL or the one
 * row of a constant, and `constants` itself may be NULL. `is_distinct` says that the engine removes
 * duplicate rows. */
const UdfkitFailure* udfkit_bind(const UdfkitFound* found, int64_t argument_count,
                                 const struct ArrowSchema* const* types,
                                 const struct ArrowArray* const* constants, int32_t is_distinct,
                                 UdfkitBound** bound);
void udfkit_free_bound(UdfkitBound* bound);

/* For a table function, the type of what udfkit_process gives. */
const UdfkitFailure* udfkit_result_type(const UdfkitBound* bound, struct ArrowSchema* type);
const UdfkitFailure* udfkit_partial_type(const UdfkitBound* bound, struct ArrowSchema* type);

/* Asks the running and later calls of this bind to fail with UDFKIT_CANCELLED. [also in a signal
 * handler] */
void udfkit_cancel(UdfkitBound* bound);

/* ---- Calling -----------------------------------------------------------------------------------
 *
 * arguments[i] is valid Arrow data with row_count rows, or one row that holds for all. It is not
 * read for a constant. After a failure, only a scalar that is not stateful takes more calls. */

typedef struct UdfkitInstance UdfkitInstance;

const UdfkitFailure* udfkit_make_instance(const UdfkitBound* bound, UdfkitInstance** instance);
void udfkit_free_instance(UdfkitInstance* instance);

/* Scalar: the results of the rows from first_row on, which is below row_count. A very large result
 * comes in parts: ask again from where this one ends. Its memory is used again if it is released by
 * then. */
const UdfkitFailure* udfkit_evaluate(UdfkitInstance* instance,
                                     const struct ArrowArray* const* arguments, int64_t row_count,
                                     int64_t first_row, struct ArrowArray* result);

/* Table: about wanted_rows rows, as a struct whose first field, input_row, has the row of the batch
 * that each comes from. While it sets has_more, call again with the same arguments, which stay in
 * place. */
const UdfkitFailure* udfkit_process(UdfkitInstance* instance,
                                    const struct ArrowArray* const* arguments, int64_t row_count,
                                    int64_t wanted_rows, struct ArrowArray* rows,
                                    int32_t* has_more);
/* Table: ends the input. These rows have a NULL input_row. */
const UdfkitFailure* udfkit_finish(UdfkitInstance* instance, int64_t wanted_rows,
                                   struct ArrowArray* rows, int32_t* has_more);

/* Aggregate: an instance holds groups that are numbered from 0, with no large gaps. `groups` has
 * each row's, or is NULL if all are in group 0. Threads and machines each have an instance, and
 * exchange partials. */
const UdfkitFailure* udfkit_iterate(UdfkitInstance* instance,
                                    const struct ArrowArray* const* arguments, int64_t row_count,
                                    const int32_t* groups);
/* `partials` has the layout of udfkit_partial_type, and comes from a plugin with the same digest.
 */
const UdfkitFailure* udfkit_merge(UdfkitInstance* instance, const struct ArrowArray* partials,
                                  const int32_t* groups);
/* These answer for `count` groups from `first` on, or for fewer if the result is very large. */
const UdfkitFailure* udfkit_terminate_partial(UdfkitInstance* instance, int64_t first,
                                              int64_t count, struct ArrowArray* partials);
const UdfkitFailure* udfkit_terminate(UdfkitInstance* instance, int64_t first, int64_t count,
                                      struct ArrowArray* result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif /* UDFKIT_HOST_H */
