#include "Outcome.h"

#include "tt/IR/Dialect/Func.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/// A complex element becomes a last dimension of 2.
static void *add_array(tt_outcome *outcome, tt_outcome_array array, const int64_t *shape, bool is_complex) {
  array.shape = TT_NEW_ARRAY(&outcome->arena, int64_t, array.rank + 1);
  array.count = 1 + is_complex;
  for (int d = 0; d < array.rank; d++)
    array.count *= array.shape[d] = shape[d];
  if (is_complex)
    array.shape[array.rank++] = 2;
  array.name = tt_arena_printf(&outcome->arena, "%s", array.name);
  array.data = tt_arena_alloc(&outcome->arena, (size_t)(array.count * tt_stored_bytes(array.type)) + 1);
  arrput(outcome->arrays, array);
  return array.data;
}

static tt_scalar_type element_of(const tt_run_state *run, const tt_buffer *buffer) {
  const tt_npy *array = &buffer->array;
  int width = 8 * array->element_size >> (array->kind == 'c');
  if (array->kind == 'f' || array->kind == 'c')
    return (tt_scalar_type){width == 16 ? TT_F16 : width == 32 ? TT_F32 : TT_F64, width};
  bool is_typed = buffer->parameter >= 0 && run->kernel->parameters[buffer->parameter].type.width;
  return is_typed ? run->kernel->parameters[buffer->parameter].type : (tt_scalar_type){TT_INTEGER, width};
}

void tt_record_buffers(tt_run_state *run) {
  for (int i = 0; i < arrlen(run->buffers); i++) {
    const tt_buffer *buffer = &run->buffers[i];
    const tt_npy *npy = &buffer->array;
    tt_outcome_array array = {
        buffer->name, i, -1, element_of(run, buffer), npy->rank, .fortran_order = npy->fortran_order};
    if (!buffer->table_length && npy->size)
      memcpy(add_array(run->options->outcome, array, npy->shape, npy->kind == 'c'), npy->data, npy->size);
  }
}

void tt_record_result(tt_run_state *run, int number, const tt_host_value *value) {
  tt_outcome_array array = {tt_arena_printf(&run->arena, "result %d", number), -1, number, value->type,
                            .rank = value->rank};
  char *to = add_array(run->options->outcome, array, value->sizes, value->is_complex);
  size_t size = (size_t)tt_stored_bytes(value->type) << value->is_complex;
  for (int64_t i = 0, count = tt_host_count(value); i < count; i++, to += size)
    memcpy(to, value->data ? tt_host_element(value, i) : &value->bits, size);
}

void tt_record_text(tt_run_state *run, const char *text) {
  if (run->op->kind != TT_FUNC_FUNC) // a kernel's programs print in any order
    return;
  double *numbers = NULL;
  for (char *end; *text; text = end) {
    double number = strtod(text, &end);
    if (end > text)
      arrput(numbers, number);
    else if (!strncmp(text, "TRUE", 4) || !strncmp(text, "FALSE", 5))
      arrput(numbers, *text == 'T');
    if (end == text)
      for (end++; isalnum((unsigned char)*text) && isalnum((unsigned char)*end);)
        end++;
  }
  tt_outcome_array array = {"the printed numbers", -1, -1, {TT_F64, 64}, .rank = 1};
  void *data = add_array(run->options->outcome, array, &(int64_t){arrlen(numbers)}, false);
  if (numbers)
    memcpy(data, numbers, sizeof(double) * arrlenu(numbers));
  arrfree(numbers);
}

void tt_free_outcome(tt_outcome *outcome) {
  arrfree(outcome->arrays);
  tt_arena_free(&outcome->arena);
}
