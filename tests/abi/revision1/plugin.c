/* One function of each kind, in C. */
#include <stdlib.h>
#include <udfkit/helpers.h>

/* clang-format off */
UDFKIT_NOTE(plugin_note, {"abi": 1, "plugin": "plain_c", "version": "1.0.0"});
UDFKIT_NOTE(first_word_note, {"abi": 1, "class": "plain_c.FirstWord", "kind": "scalar", "name": "first_word",
    "signatures": [{"parameters": ["string"], "result": "string"}],
    "summary": "_FUNC_(s) - s up to its first space",
    "examples": [{"call": "_FUNC_('to be')", "result": "to"}]});
UDFKIT_NOTE(count_to_note, {"abi": 1, "class": "plain_c.CountTo", "kind": "table", "name": "count_to",
    "signatures": [{"parameters": ["int"], "result": "struct<n:int>"}],
    "summary": "_FUNC_(n) - the numbers from 1 to n",
    "examples": [{"call": "_FUNC_(2)", "result": "1\n2"}]});
UDFKIT_NOTE(sum_of_squares_note, {"abi": 1, "class": "plain_c.SumOfSquares", "kind": "aggregate",
    "name": "sum_of_squares", "signatures": [{"parameters": ["double"], "result": "double"}],
    "summary": "_FUNC_(x) - the sum of x * x",
    "examples": [{"call": "_FUNC_(3)", "result": "9.0"}]});
/* clang-format on */

/* ---- A scalar function ---- */

static UdfkitStatus initialize_nothing(const UdfkitFunction* function, const UdfkitCall* call,
                                       UdfkitBinding* binding, UdfkitError* error) {
  (void)function, (void)call, (void)binding, (void)error;
  return UDFKIT_OK;
}

static UdfkitStatus evaluate_first_word(void* instance, const UdfkitBatch* batch,
                                        UdfkitResult* result, UdfkitError* error) {
  UdfkitStatus status = UDFKIT_OK;
  (void)instance, (void)error;
  for (int64_t row = 0; row < batch->row_count && status == UDFKIT_OK; ++row) {
    UdfkitText word = {"", 0};
    if (udfkit_is_active(batch, row)) word = udfkit_text(batch, 0, row);
    const char* space = memchr(word.bytes, ' ', (size_t)word.length);
    if (space != NULL) word.length = (int32_t)(space - word.bytes);
    status = udfkit_set_text(result->column, row, word);
  }
  return status;
}

static const UdfkitFunction first_word = {.size = sizeof first_word,
                                          .class_name = "plain_c.FirstWord",
                                          .kind = UDFKIT_KIND_SCALAR,
                                          .initialize = initialize_nothing,
                                          .evaluate = evaluate_first_word};

/* ---- A table function, which stops when the result is full and goes on at the next call ---- */

typedef struct Place {
  int32_t row;
  int32_t number;
} Place;

static UdfkitStatus initialize_count_to(const UdfkitFunction* function, const UdfkitCall* call,
                                        UdfkitBinding* binding, UdfkitError* error) {
  (void)function, (void)call, (void)error;
  binding->instance = calloc(1, sizeof(Place));
  return binding->instance != NULL ? UDFKIT_OK : UDFKIT_OUT_OF_MEMORY;
}

static UdfkitStatus process_count_to(void* instance, const UdfkitBatch* batch, UdfkitResult* result,
                                     UdfkitError* error) {
  Place* place = instance;
  int32_t* numbers = result->column->children[0]->values;
  int64_t count = 0;
  (void)error;
  for (; place->row < batch->row_count; ++place->row, place->number = 0) {
    while (udfkit_is_active(batch, place->row) &&
           place->number < UDFKIT_VALUE(int32_t, batch, 0, place->row)) {
      if (count == result->row_count) return UDFKIT_MORE;
      numbers[count++] = ++place->number;
      const UdfkitStatus status = result->forward(result, &place->row, 1);
      if (status != UDFKIT_OK) return status;
    }
  }
  place->row = 0;
  return UDFKIT_OK;
}

static const UdfkitFunction count_to = {.size = sizeof count_to,
                                        .class_name = "plain_c.CountTo",
                                        .kind = UDFKIT_KIND_TABLE,
                                        .initialize = initialize_count_to,
                                        .release = free,
                                        .process = process_count_to};

/* ---- An aggregate, whose state, partial and result are each one double ---- */

static UdfkitStatus initialize_sum(const UdfkitFunction* function, const UdfkitCall* call,
                                   UdfkitBinding* binding, UdfkitError* error) {
  (void)function, (void)call, (void)error;
  binding->partial_type = "double";
  binding->state_is_plain = 1;
  binding->state_size = binding->state_alignment = sizeof(double);
  return UDFKIT_OK;
}

static UdfkitStatus create_sums(void* instance, void* const* states, int64_t count,
                                UdfkitError* error) {
  (void)instance, (void)error;
  for (int64_t index = 0; index < count; ++index) *(double*)states[index] = 0;
  return UDFKIT_OK;
}

static UdfkitStatus add_terms(const UdfkitBatch* batch, void* const* states, int64_t state_count,
                              int are_squared) {
  for (int64_t row = 0; row < batch->row_count; ++row) {
    if (!udfkit_is_active(batch, row)) continue;
    const double term = UDFKIT_VALUE(double, batch, 0, row);
    *(double*)udfkit_state(states, state_count, row) += are_squared ? term * term : term;
  }
  return UDFKIT_OK;
}

static UdfkitStatus iterate_sums(void* instance, const UdfkitBatch* batch, void* const* states,
                                 int64_t state_count, UdfkitError* error) {
  (void)instance, (void)error;
  return add_terms(batch, states, state_count, 1);
}

static UdfkitStatus merge_sums(void* instance, const UdfkitBatch* partials, void* const* states,
                               int64_t state_count, UdfkitError* error) {
  (void)instance, (void)error;
  return add_terms(partials, states, state_count, 0);
}

static UdfkitStatus combine_sums(void* instance, void* const* sources, void* const* targets,
                                 int64_t count, UdfkitError* error) {
  (void)instance, (void)error;
  for (int64_t index = 0; index < count; ++index)
    *(double*)targets[index] += *(double*)sources[index];
  return UDFKIT_OK;
}

static UdfkitStatus write_sums(void* instance, void* const* states, UdfkitResult* result,
                               UdfkitError* error) {
  (void)instance, (void)error;
  for (int64_t row = 0; row < result->row_count; ++row)
    ((double*)result->column->values)[row] = *(double*)states[row];
  return UDFKIT_OK;
}

static const UdfkitFunction sum_of_squares = {.size = sizeof sum_of_squares,
                                              .class_name = "plain_c.SumOfSquares",
                                              .kind = UDFKIT_KIND_AGGREGATE,
                                              .initialize = initialize_sum,
                                              .create_states = create_sums,
                                              .iterate = iterate_sums,
                                              .terminate_partial = write_sums,
                                              .merge = merge_sums,
                                              .combine = combine_sums,
                                              .terminate = write_sums};

UDFKIT_EXPORT(&first_word, &count_to, &sum_of_squares)
