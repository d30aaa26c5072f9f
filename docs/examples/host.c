/* usage: host_c PLUGIN   Calls tutorial.so's test_add on two columns. */
#include <stdio.h>
#include <stdlib.h>
#include <udfkit/host.h>

static void check(const UdfkitFailure* failure) {
  if (failure == NULL) return;
  fprintf(stderr, "error: %s\n", failure->message);
  exit(1);
}

int main(int count, char** words) {
  UdfkitHome* home = NULL;
  UdfkitSession* session = NULL;
  const UdfkitFound* found = NULL;
  UdfkitBound* bound = NULL;
  UdfkitInstance* instance = NULL;
  if (count != 2) return 2;
  check(udfkit_open(NULL, &home));
  check(udfkit_start_session(home, &session));
  check(udfkit_add_jar(session, words[1]));
  check(udfkit_execute(session, "CREATE TEMPORARY FUNCTION plus AS 'tutorial.AddTest'", NULL));

  const struct ArrowSchema int_type = {.format = "i"};
  const struct ArrowSchema* types[] = {&int_type, &int_type};
  check(udfkit_find(session, "plus", &found));
  check(udfkit_bind(found, 2, types, NULL, 0, &bound));
  check(udfkit_make_instance(bound, &instance));

  const int32_t values[] = {1, 2, 3};
  const void* buffers[] = {NULL, values};
  const struct ArrowArray column = {.length = 3, .n_buffers = 2, .buffers = buffers};
  const struct ArrowArray* arguments[] = {&column, &column};
  for (int64_t done = 0; done < column.length;) {
    struct ArrowArray sums;
    check(udfkit_evaluate(instance, arguments, column.length, done, &sums));
    for (int64_t row = 0; row < sums.length; ++row)
      printf("%d\n", ((const int32_t*)sums.buffers[1])[row]);
    done += sums.length;
    sums.release(&sums);
  }

  udfkit_free_instance(instance);
  udfkit_free_bound(bound);
  udfkit_free_found(found);
  udfkit_end_session(session);
  udfkit_close(home);
  return 0;
}
