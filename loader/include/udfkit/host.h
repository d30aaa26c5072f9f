/* Embedding udfkit from C, through libudfkit.so. C99 and C++11.
 *
 * Failure. A function that returns a UdfkitFailure* returns NULL on success. Otherwise it has set
 * none of its outputs, and the caller frees the failure.
 *
 * Threads. Any thread may use any handle at any time, except that an instance is used by one at a
 * time, and so is a row call together with its groups.
 *
 * Memory. Handles may be freed in any order, and freeing NULL does nothing. Inputs are borrowed for
 * the call, and never released. An ArrowArray or ArrowSchema that comes out is the caller's to
 * release, and needs no handle to stay alive.
 *
 * Growth. Structs with a `size` only grow at the end. Zero one, and set `size` to its sizeof. It
 * may be shorter than the library's, or longer if the rest is zero. In a struct that comes out,
 * read only the members that lie within its `size`.
 *
 * A list of strings ends in a NULL. A NULL list is an empty one, except in UdfkitOptions.
 *
 * Forks. A child may go on with the handles that it inherits, except an instance that another
 * thread was using. A call that needs state from its parent's worker fails with UDFKIT_LOST. */
#ifndef UDFKIT_HOST_H
#define UDFKIT_HOST_H

#include "udfkit/abi.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* It rises whenever this header gains something. Revision 1 lacked these two functions. */
#define UDFKIT_HOST_REVISION 2
int32_t udfkit_host_revision(void);
/* The release, such as "0.1.0". */
const char* udfkit_version(void);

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

/* Reads the sources whose URI has one scheme. Without one, sources are local files. */
typedef struct UdfkitDownload UdfkitDownload;
typedef struct UdfkitFetcher {
  size_t size;
  const char* scheme; /* Such as "https". */
  /* Passes the file's bytes to udfkit_receive within that many seconds, and returns UDFKIT_OK.
   * After any other status the error's message gives the cause. The URI may hold a password, which
   * must reach no message. [any thread] */
  UdfkitStatus (*fetch)(void* context, const char* uri, int64_t seconds, UdfkitDownload* download,
                        UdfkitError* error);
  void* context;
} UdfkitFetcher;

/* Appends to the file. Unless it returns UDFKIT_OK, the fetch has failed, and should stop. */
UdfkitStatus udfkit_receive(UdfkitDownload* download, const void* bytes, size_t length);

/* The environment adds to these: see "Options" in docs/engines.md. */
typedef struct UdfkitOptions {
  size_t size;
  const char* home; /* NULL for UDFKIT_HOME, else $XDG_DATA_HOME/udfkit. */
  /* Plugins, or folders of them, that need no CREATE FUNCTION. NULL for those in UDFKIT_AUXPATH. */
  const char* const* auxpath;
  /* Unless both are NULL, statements and permanent functions may use only files that lie under one
   * of the folders or have one of the SHA-256 digests, so an empty list allows nothing. With
   * forbids_loading they may use none, and cannot change permanent functions or databases. */
  const char* const* allowed_folders;
  const char* const* allowed_digests;
  int32_t forbids_loading;
  int32_t fences_everything;
  const char* worker; /* NULL for the udfkit-worker that is installed with this library. */
  /* It gets every message, which does not end in a NUL. `level` is a UDFKIT_LOG_*. [any thread, one
   * at a time] */
  void (*log)(void* context, int32_t level, const char* message, size_t length);
  void* log_context;
  /* Asked at least every 20 ms by a thread that waits for a worker or for the home's lock. Nonzero
   * makes that call fail with UDFKIT_CANCELLED. [any thread] */
  int32_t (*is_interrupted)(void* context);
  void* interrupt_context;
  const UdfkitFetcher* const* fetchers; /* It ends in a NULL. */
  const char* log_file;                 /* Messages are also appended to it. */
  const char* log_level;                /* For that file: "debug", "info", "warning" or "error". */
  /* Each array that the engine passes is checked in full, text for UTF-8 too. Without this, one
   * that is not valid may crash the process. */
  int32_t validates_inputs;
  int32_t reserved; /* Zero. */
} UdfkitOptions;

/* `options` may be NULL. */
const UdfkitFailure* udfkit_open(const UdfkitOptions* options, UdfkitHome** home);
void udfkit_close(UdfkitHome* home);

/* One for each of the engine's connections. */
const UdfkitFailure* udfkit_start_session(UdfkitHome* home, UdfkitSession** session);
void udfkit_end_session(UdfkitSession* session);

/* Runs function statements. Unless `answer` is NULL, it gets their lines, for udfkit_free_text. */
const UdfkitFailure* udfkit_execute(UdfkitSession* session, const char* statements, char** answer);

/* Tells the session whether its engine is between BEGIN and COMMIT. There, whatever would change
 * functions, plugins, their files or databases is refused, since ROLLBACK would not undo it. */
void udfkit_set_in_transaction(UdfkitSession* session, int32_t is_in_transaction);

/* The same statements without quoting: ADD JAR, ADD FILE, SET, CREATE FUNCTION and DROP FUNCTION.
 */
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

/* CREATE, RELOAD, ROLLBACK and DROP PLUGIN. With UDFKIT_TEMPORARY each means a temporary plugin,
 * and otherwise a permanent one. Unless `report` is NULL, it gets a line for each function that was
 * added, removed or changed in signature by an upgrade, for udfkit_free_text. */
const UdfkitFailure* udfkit_create_plugin(UdfkitSession* session, const char* name,
                                          const char* const* jars, const char* const* files,
                                          int32_t flags, char** report);
const UdfkitFailure* udfkit_reload_plugin(UdfkitSession* session, const char* name, int32_t flags,
                                          char** report);
const UdfkitFailure* udfkit_rollback_plugin(UdfkitSession* session, const char* name, int32_t flags,
                                            char** report);
const UdfkitFailure* udfkit_drop_plugin(UdfkitSession* session, const char* name, int32_t flags);

/* Every name that a query can call, one a line, for udfkit_free_text. */
const UdfkitFailure* udfkit_list_functions(UdfkitSession* session, char** names);

/* The same with their kinds. A function that cannot be used counts as a scalar, so that a call of
 * it gets its error. */
typedef struct UdfkitNames {
  size_t size;
  int64_t count;
  const char* const* names;
  const int32_t* kinds; /* Each is a UDFKIT_KIND_*. */
} UdfkitNames;
const UdfkitFailure* udfkit_list_names(UdfkitSession* session, const UdfkitNames** names);
void udfkit_free_names(const UdfkitNames* names);

/* It changes whenever a name may have come to mean something else, also through another process. */
const UdfkitFailure* udfkit_catalog_revision(UdfkitSession* session, uint64_t* revision);

/* Until it is freed, names keep the permanent functions and the plugins that they have now. Hold it
 * while a query's names are found, so that all its calls get one version. A session's holds that
 * overlap share the first one's functions. */
typedef struct UdfkitHold UdfkitHold;
const UdfkitFailure* udfkit_hold_catalog(UdfkitSession* session, UdfkitHold** hold);
void udfkit_free_hold(UdfkitHold* hold);

/* A copy in which every name keeps what it means now, and which runs no statement. It serves
 * queries that overlap, or that find their names as they run. udfkit_end_session frees it. */
const UdfkitFailure* udfkit_snapshot_session(UdfkitSession* session, UdfkitSession** snapshot);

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
  const char* summary; /* One line, or empty. */
  const char* help;
  const char* const* columns;   /* Of a table function. Empty if its arguments decide them. */
  int32_t handles_null;         /* Without it, the function never sees a row that has a NULL. */
  int32_t has_any_order;        /* The result may depend on row order, as collect_list's does. */
  const char* const* libraries; /* The name and then the path of each that the plugin pins. */
  /* The name that CREATE PLUGIN gave its plugin, with the database of a permanent one; or empty. */
  const char* installed_plugin;
} UdfkitFound;

const UdfkitFailure* udfkit_find(UdfkitSession* session, const char* name,
                                 const UdfkitFound** found);
void udfkit_free_found(const UdfkitFound* found);

typedef struct UdfkitSignature {
  size_t size;
  int64_t parameter_count;
  const UdfkitType* const* parameters;
  const int32_t* must_be_constant; /* For each parameter. */
  const UdfkitType* result;        /* For a table function, a struct of its columns. */
  int32_t is_variadic;             /* The last parameter takes any number of arguments, or none. */
} UdfkitSignature;

typedef struct UdfkitSignatures {
  size_t size;
  int64_t count;
  const UdfkitSignature* const* signatures;
} UdfkitSignatures;

/* A typed function has those of its manifest. A generic one is bound on trial with each combination
 * of trial_types, such as "array<int>", for up to most_arguments, and has those that it accepts.
 * A template is tried with each of the types for its variables. */
const UdfkitFailure* udfkit_list_signatures(const UdfkitFound* found,
                                            const char* const* trial_types, int32_t most_arguments,
                                            const UdfkitSignatures** signatures);
void udfkit_free_signatures(const UdfkitSignatures* signatures);

/* For an engine that has a time zone. Given the types of a call, it sets takes[i] to 1 if the
 * timestamps of argument i are to come as instants, which in Arrow have a zone, and to 0 if they
 * are to come as local times. */
const UdfkitFailure* udfkit_takes_instants(const UdfkitFound* found, int64_t argument_count,
                                           const struct ArrowSchema* const* types, int32_t* takes);

typedef struct UdfkitCallOptions {
  size_t size;
  /* Asked before each call, by a function that runs for long, and while a worker is awaited.
   * Nonzero makes the call fail with UDFKIT_CANCELLED. [any thread] */
  int32_t (*is_cancelled)(void* context);
  void* context;
  int32_t is_distinct; /* The engine removes duplicate rows. */
  int32_t reserved;    /* Zero. */
} UdfkitCallOptions;

typedef struct UdfkitBound UdfkitBound;

/* The argument's arrays will have exactly the layout of types[i]. constants[i] is NULL or the one
 * row of a constant, and `constants` itself may be NULL. `is_distinct` says that the engine removes
 * duplicate rows. A type that the ABI lacks is refused, with the cast to use: unsigned integers,
 * 64-bit dates, timestamps other than microseconds, fixed-size binaries, and
 * decimals of other than 128 bits. */
const UdfkitFailure* udfkit_bind(const UdfkitFound* found, int64_t argument_count,
                                 const struct ArrowSchema* const* types,
                                 const struct ArrowArray* const* constants, int32_t is_distinct,
                                 UdfkitBound** bound);
/* The same with options, which may be NULL. */
const UdfkitFailure* udfkit_bind_with_options(const UdfkitFound* found, int64_t argument_count,
                                              const struct ArrowSchema* const* types,
                                              const struct ArrowArray* const* constants,
                                              const UdfkitCallOptions* options,
                                              UdfkitBound** bound);
void udfkit_free_bound(UdfkitBound* bound);

/* For a table function, the type of what udfkit_process gives. */
const UdfkitFailure* udfkit_result_type(const UdfkitBound* bound, struct ArrowSchema* type);
const UdfkitFailure* udfkit_partial_type(const UdfkitBound* bound, struct ArrowSchema* type);

/* The call as EXPLAIN should show it, from a list of each argument's text, for udfkit_free_text. */
const UdfkitFailure* udfkit_display_string(const UdfkitBound* bound, const char* const* arguments,
                                           char** text);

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
/* About the bytes that all its groups hold. It takes time for each group. */
const UdfkitFailure* udfkit_measure_groups(UdfkitInstance* instance, int64_t* bytes);

/* ---- Aggregate states that the engine holds ----------------------------------------------------
 *
 * In place of numbered groups, an engine may keep a state in each entry of its own tables. Any
 * instance of the same bind can work on it. Several threads may read a state at once, but none
 * while another changes it. A state that is not freed ends with the last of that bind's handles.
 * After a failure, the instance can only free states, and those of that call can only be freed. */

typedef struct UdfkitState UdfkitState;

/* Fills `states` with new, empty ones. */
const UdfkitFailure* udfkit_make_states(UdfkitInstance* instance, int64_t count,
                                        UdfkitState** states);
/* In these two, no state may stand twice. */
const UdfkitFailure* udfkit_reset_states(UdfkitInstance* instance, int64_t count,
                                         UdfkitState* const* states);
void udfkit_free_states(UdfkitInstance* instance, int64_t count, UdfkitState* const* states);

/* Sets sizes[i] to about the bytes that states[i] holds. That may take a walk over each state.
 * Of a plugin that does not report its memory, only the fixed part is counted. */
const UdfkitFailure* udfkit_measure_states(UdfkitInstance* instance, int64_t count,
                                           UdfkitState* const* states, int64_t* sizes);

/* There is one state for each row, or one for all. */
const UdfkitFailure* udfkit_iterate_states(UdfkitInstance* instance,
                                           const struct ArrowArray* const* arguments,
                                           int64_t row_count, int64_t count,
                                           UdfkitState* const* states);
const UdfkitFailure* udfkit_merge_states(UdfkitInstance* instance,
                                         const struct ArrowArray* partials, int64_t count,
                                         UdfkitState* const* states);
/* Adds each source to its target, as if its rows came after the target's. The sources stay as they
 * are, and none of them may also be a target. */
const UdfkitFailure* udfkit_combine_states(UdfkitInstance* instance, int64_t count,
                                           UdfkitState* const* sources,
                                           UdfkitState* const* targets);
/* These answer for one or more states, or for only the first ones if the result is very large. The
 * states stay usable. */
const UdfkitFailure* udfkit_terminate_partial_states(UdfkitInstance* instance, int64_t count,
                                                     UdfkitState* const* states,
                                                     struct ArrowArray* partials);
const UdfkitFailure* udfkit_terminate_states(UdfkitInstance* instance, int64_t count,
                                             UdfkitState* const* states, struct ArrowArray* result);

/* ---- Calling one row at a time -----------------------------------------------------------------
 *
 * For an engine that has no Arrow and need not know its types or constants in advance. The library
 * works out both from each row's values, and keeps the binds. */

enum {
  UDFKIT_CELL_NULL,
  UDFKIT_CELL_INTEGER,
  UDFKIT_CELL_REAL,
  UDFKIT_CELL_TEXT,
  UDFKIT_CELL_JSON,
  UDFKIT_CELL_BLOB
};

/* A boolean travels as 0 or 1, a date or a timestamp as text, a decimal as a number or as text, and
 * a nested value as JSON. Text is always checked for UTF-8. A cell that comes out is valid until
 * the next use of its row call, and its bytes do not end in a NUL. This struct never grows. */
typedef struct UdfkitCell {
  int32_t kind; /* A UDFKIT_CELL_*, which says which of the next members hold the value. */
  int64_t integer;
  double real;
  const char* bytes;
  size_t length;
  /* NULL, or the type that the function is to get, such as "decimal(10,2)". A generic function
   * needs it for any type but int, bigint, double, string, binary and those that JSON shows. */
  const char* declared_type;
} UdfkitCell;

/* One call in one run of a query. `options` may be NULL. */
typedef struct UdfkitRowCall UdfkitRowCall;
const UdfkitFailure* udfkit_make_row_call(const UdfkitFound* found,
                                          const UdfkitCallOptions* options, UdfkitRowCall** call);
void udfkit_free_row_call(UdfkitRowCall* call);

/* Scalar. */
const UdfkitFailure* udfkit_evaluate_row(UdfkitRowCall* call, int64_t count,
                                         const UdfkitCell* arguments, UdfkitCell* result);

/* Table: starts on an input row, and skips what is left of the one before. */
const UdfkitFailure* udfkit_process_row(UdfkitRowCall* call, int64_t count,
                                        const UdfkitCell* arguments);
/* Table: ends the input for good, and starts on the rows that the function forwards in close. */
const UdfkitFailure* udfkit_finish_rows(UdfkitRowCall* call);
/* Table: the columns of the next row. After the last row, their count is 0. */
const UdfkitFailure* udfkit_next_row(UdfkitRowCall* call, int64_t* count,
                                     const UdfkitCell** columns);

/* Aggregate: one group, or one window's frame. It keeps its rows in memory, since a later one may
 * widen an argument's type. An engine that knows its types should use states instead. */
typedef struct UdfkitRowGroup UdfkitRowGroup;
const UdfkitFailure* udfkit_make_row_group(UdfkitRowCall* call, UdfkitRowGroup** group);
void udfkit_free_row_group(UdfkitRowGroup* group);
/* These three each take constant time on average, however long the frame is. Rows reach the
 * function only when an answer is asked for, so most errors come then. A failure leaves the other
 * groups as they are. */
const UdfkitFailure* udfkit_add_row(UdfkitRowGroup* group, int64_t count,
                                    const UdfkitCell* arguments);
const UdfkitFailure* udfkit_remove_oldest_row(UdfkitRowGroup* group);
const UdfkitFailure* udfkit_answer_for_rows(UdfkitRowGroup* group, UdfkitCell* result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif /* UDFKIT_HOST_H */
