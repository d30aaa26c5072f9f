/* usage: host HOME PLUGIN   A host on the frozen header. It runs all three kinds of plugin.c. */
#include <stdio.h>
#include <stdlib.h>
#include <udfkit/host.h>

static void check(const UdfkitFailure* failure) {
  if (failure == NULL) return;
  fprintf(stderr, "error: %s\n", failure->message);
  exit(1);
}

static void note(void* count, int32_t level, const char* message, size_t length) {
  *(int*)count += level == UDFKIT_LOG_INFO && message != NULL && length > 0;
}

static UdfkitBound* bind_to(UdfkitSession* session, const char* class_name, const char* format,
                            int32_t flags) {
  const UdfkitFound* found = NULL;
  UdfkitBound* bound = NULL;
  const struct ArrowSchema type = {.format = format};
  const struct ArrowSchema* types[] = {&type};
  struct ArrowSchema result;
  check(udfkit_create_function(session, "f", class_name, NULL, NULL, UDFKIT_TEMPORARY | flags));
  check(udfkit_find(session, "f", &found));
  check(udfkit_bind(found, 1, types, NULL, 0, &bound));
  check(udfkit_result_type(bound, &result));
  printf("%s, kind %d, fenced %d, %s=%s, gives %s:", class_name, found->kind, found->is_fenced,
         found->settings[0], found->settings[1], result.format);
  result.release(&result);
  udfkit_free_found(found);
  return bound;
}

static UdfkitInstance* instance_of(const UdfkitBound* bound) {
  UdfkitInstance* instance = NULL;
  check(udfkit_make_instance(bound, &instance));
  return instance;
}

static void run_scalar(UdfkitBound* bound) {
  const int32_t offsets[] = {0, 5};
  const void* buffers[] = {NULL, offsets, "to be"};
  const struct ArrowArray column = {.length = 1, .n_buffers = 3, .buffers = buffers};
  const struct ArrowArray* arguments[] = {&column};
  UdfkitInstance* instance = instance_of(bound);
  struct ArrowArray word;
  check(udfkit_evaluate(instance, arguments, 1, 0, &word));
  printf(" %.*s", ((const int32_t*)word.buffers[1])[1], (const char*)word.buffers[2]);
  word.release(&word);
  udfkit_cancel(bound);
  const UdfkitFailure* failure = udfkit_evaluate(instance, arguments, 1, 0, &word);
  printf(", then status %d\n", failure->status);
  udfkit_free_failure(failure);
  udfkit_free_instance(instance);
  udfkit_free_bound(bound);
}

static void run_table(UdfkitBound* bound, const struct ArrowArray* column) {
  UdfkitInstance* instance = instance_of(bound);
  struct ArrowArray rows;
  int32_t has_more = 1;
  while (has_more) {
    check(udfkit_process(instance, &column, column->length, 100, &rows, &has_more));
    for (int64_t row = 0; row < rows.length; ++row)
      printf(" %d", ((const int32_t*)rows.children[0]->buffers[1])[row]);
    rows.release(&rows);
  }
  check(udfkit_finish(instance, 100, &rows, &has_more));
  printf(", then %d\n", (int)rows.length);
  rows.release(&rows);
  udfkit_free_instance(instance);
  udfkit_free_bound(bound);
}

static void run_aggregate(UdfkitBound* bound, const struct ArrowArray* column) {
  UdfkitInstance* first = instance_of(bound);
  UdfkitInstance* second = instance_of(bound);
  struct ArrowSchema partial_type;
  struct ArrowArray partials;
  struct ArrowArray sum;
  check(udfkit_partial_type(bound, &partial_type));
  check(udfkit_iterate(first, &column, column->length, NULL));
  check(udfkit_terminate_partial(first, 0, 1, &partials));
  check(udfkit_merge(second, &partials, NULL));
  check(udfkit_terminate(second, 0, 1, &sum));
  printf(" %g\n", *(const double*)sum.buffers[1]);
  partial_type.release(&partial_type);
  partials.release(&partials);
  sum.release(&sum);
  udfkit_free_instance(first);
  udfkit_free_instance(second);
  udfkit_free_bound(bound);
}

int main(int count, char** words) {
  if (count != 3) return 2;
  int logged = 0;
  const UdfkitOptions options = {
      .size = sizeof options, .home = words[1], .log = note, .log_context = &logged};
  UdfkitHome* home = NULL;
  UdfkitSession* session = NULL;
  char* text = NULL;
  check(udfkit_open(&options, &home));
  check(udfkit_start_session(home, &session));
  check(udfkit_add_jar(session, words[2]));
  check(udfkit_add_file(session, words[2]));
  check(udfkit_set(session, "k", "v"));

  const int32_t values[] = {2, 1};
  const void* buffers[] = {NULL, values};
  const struct ArrowArray column = {.length = 2, .n_buffers = 2, .buffers = buffers};
  run_scalar(bind_to(session, "FirstWord", "u", 0));
  run_table(bind_to(session, "CountTo", "i", 0), &column);
  run_aggregate(bind_to(session, "SumOfSquares", "i", UDFKIT_FENCED), &column);

  check(udfkit_list_functions(session, &text));
  printf("%s, logged %d\n", text, logged);
  udfkit_free_text(text);
  check(udfkit_drop_function(session, "f", UDFKIT_TEMPORARY));
  check(udfkit_execute(session, "SHOW FUNCTIONS; SET k", &text));
  puts(text);
  udfkit_free_text(text);
  udfkit_end_session(session);
  udfkit_close(home);
  return 0;
}
