/* The least that a plugin can be. Tests compile it with macros that each break one thing. */
#include <stdio.h>
#include <stdlib.h>

#include "udfkit/abi.h"
#include "udfkit/manifest.h"

#ifndef PLUGIN_NOTE
#define PLUGIN_NOTE "{\"abi\":1,\"plugin\":\"minimal\"}"
#endif
#ifndef CLASS_NOTE
#define CLASS_NOTE "{\"abi\":1,\"class\":\"Answer\",\"name\":\"answer\",\"kind\":\"scalar\"}"
#endif
#ifndef ANSWER
#define ANSWER 42
#endif

#ifndef NO_MANIFEST
UDFKIT_MANIFEST_NOTE(plugin_note, PLUGIN_NOTE);
UDFKIT_MANIFEST_NOTE(class_note, CLASS_NOTE);
#endif

#ifdef MARKER
/* Shows that some of this library ran. */
__attribute__((constructor)) static void leave_marker(void) { fclose(fopen(MARKER, "w")); }
#endif

int defined_elsewhere(void);

/* The loader's test program exports a function of this name too. */
__attribute__((noinline)) int udfkit_test_answer(void) { return ANSWER; }

static UdfkitStatus initialize(const UdfkitFunction* function, const UdfkitCall* call,
                               UdfkitBinding* binding, UdfkitError* error) {
  (void)function, (void)call, (void)error;
  binding->result_type = "int";
  return UDFKIT_OK;
}

static UdfkitStatus evaluate(void* instance, const UdfkitBatch* batch, UdfkitResult* result,
                             UdfkitError* error) {
  (void)instance, (void)error;
  for (int64_t row = 0; row < batch->row_count; ++row)
    ((int32_t*)result->column->values)[row] = udfkit_test_answer();
  return UDFKIT_OK;
}

static const UdfkitFunction answer = {.size = sizeof answer,
                                      .class_name = "Answer",
                                      .kind = UDFKIT_KIND_SCALAR,
                                      .initialize = initialize,
                                      .evaluate = evaluate};
static const UdfkitFunction* const functions[] = {&answer};
static const UdfkitPlugin plugin = {sizeof plugin, 1, functions};

#ifndef NO_ENTRY
const UdfkitPlugin* udfkit_plugin_entry(int32_t host_revision) {
  (void)host_revision;
  return &plugin;
}
#endif
