/* Calls at_least(bigint, bigint) as a host of revision 1 does. Built on the frozen header, it puts
 * each struct just before a page that cannot be read, so a look at a later member crashes. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <udfkit/abi.h>
#include <unistd.h>

static void* guarded_copy(const void* bytes, size_t size) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + page, page, PROT_NONE);
  return memcpy(pages + page - size, bytes, size);
}

#define GUARDED(Struct, ...) \
  ((Struct*)guarded_copy(&(Struct){.size = sizeof(Struct), __VA_ARGS__}, sizeof(Struct)))

static void print_request(const UdfkitCall* call, int64_t argument, const char* spelling) {
  (void)call;
  printf("argument %d as %s\n", (int)argument, spelling);
}

int main(int count, char** arguments) {
  const UdfkitPlugin* (*entry)(int32_t) = NULL;
  *(void**)&entry = dlsym(dlopen(arguments[count - 1], RTLD_NOW), "udfkit_plugin_entry");
  const UdfkitFunction* const* functions = entry(1)->functions;
  while (strcmp((*functions)->class_name, "generic.AtLeast") != 0) ++functions;

  const UdfkitType* bigint = GUARDED(UdfkitType, .id = UDFKIT_TYPE_BIGINT, .spelling = "bigint");
  const UdfkitType* types[] = {GUARDED(UdfkitType, .id = UDFKIT_TYPE_INT, .spelling = "int"),
                               bigint};
  const struct ArrowArray* inputs[] = {NULL, NULL};
  uint8_t accepts_null[] = {0, 0};
  char message[1024] = "";
  UdfkitError* error = GUARDED(UdfkitError, .message = message, .message_capacity = sizeof message);
  UdfkitBinding* binding = GUARDED(UdfkitBinding, .accepts_null = accepts_null);
  const UdfkitCall* call = GUARDED(UdfkitCall, .host = GUARDED(UdfkitHost, .host_data = NULL),
                                   .signature = -1, .argument_count = 2, .argument_types = types,
                                   .constants = inputs, .request_type = print_request);
  if ((*functions)->initialize(*functions, call, binding, error) != UDFKIT_MORE) return 1;
  types[0] = bigint;
  if ((*functions)->initialize(*functions, call, binding, error) != UDFKIT_OK) return 1;

  int64_t values[] = {1, 9, 5};
  const void* buffers[][2] = {{NULL, values}, {NULL, values + 2}};
  inputs[0] = &(struct ArrowArray){.length = 2, .n_buffers = 2, .buffers = buffers[0]};
  inputs[1] = &(struct ArrowArray){.length = 1, .n_buffers = 2, .buffers = buffers[1]};
  int64_t results[2] = {0};
  uint8_t validity = 0xFF;
  UdfkitColumn* column = GUARDED(UdfkitColumn, .type = bigint, .capacity = 2, .validity = &validity,
                                 .values = results);
  const UdfkitBatch* batch = GUARDED(UdfkitBatch, .row_count = 2, .argument_count = 2,
                                     .argument_types = types, .arguments = inputs);
  const UdfkitStatus status =
      (*functions)
          ->evaluate(binding->instance, batch,
                     GUARDED(UdfkitResult, .column = column, .row_count = 2), error);
  printf("%s %d %d\n", binding->result_type, (int)results[0], (int)results[1]);
  (*functions)->release(binding->instance);
  return status;
}
