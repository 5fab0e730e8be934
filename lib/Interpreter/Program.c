// Runs a whole program as one actor, and passes values between it and the caller.

#include "Heap.h"
#include "tt/IR/Dialect/Compound.h"

static bool pass_argument(actor *a, int index, tt_type *type, const tt_host_value *value) {
  uint64_t *words = argument(a, index);
  if (is_number(type))
    return *words = tt_truncate_bits(value->bits, type->scalar.width), true;
  if (is_array(type)) {
    bool is_tensor = tt_is_any_tensor(type);
    const array *x = tt_borrow_array(a, words, is_tensor ? CONSTANT_STORAGE : LASTING_STORAGE, type->element, value);
    return tt_check_array_type(a, 0, x, type) && (!is_tensor || tt_copy_array(a, 0, words, TENSOR_STORAGE, x));
  }
  element_format format = tt_element_format(tt_element_type(type));
  for (int64_t i = 0; i < type->num_elements; i++)
    unpack_element(format, tt_host_element(value, i), words + i, 1);
  return true;
}

static bool take_result(actor *a, int index, tt_type *type, tt_host_value *value, tt_arena *arena) {
  const uint64_t *words = returned(a, index);
  element_format format = tt_element_format(tt_element_type(type));
  *value = (tt_host_value){.type = format.type, .is_complex = format.is_complex, .bits = *words};
  if (is_number(type))
    return true;
  const array *x = is_array(type) ? tt_open_array(a, 0, *words) : NULL;
  if (is_array(type) && !x)
    return false;
  value->rank = x ? x->rank : type->rank;
  int64_t *sizes = TT_NEW_ARRAY(arena, int64_t, 2 * value->rank + 1), *strides = sizes + value->rank,
          place[TT_MAX_DIMS] = {0};
  for (int d = 0; d < value->rank; d++)
    sizes[d] = x ? x->sizes[d] : type->shape[d];
  tt_dense_strides(value->rank, sizes, strides);
  value->sizes = sizes;
  value->strides = strides;
  int64_t count = count_of(value->rank, sizes), size = (int64_t)format.words * format.bytes;
  value->data = tt_arena_alloc(arena, (size_t)(count * size) + 1);
  uint64_t element[2];
  for (int64_t i = 0; i < count; i++, next_index(value->rank, sizes, place)) {
    if (x && !read_element(a, 0, x, offset_at(x, place), element, 1))
      return false;
    pack_element(format, (uint8_t *)value->data + i * size, x ? element : words + i, 1);
  }
  return true;
}

static bool can_pass(tt_op *entry, tt_types types, const char *what) {
  for (int i = 0; i < types.count; i++)
    if (!is_number(tt_element_type(types.at[i])) && !tt_is_complex(tt_element_type(types.at[i])))
      return tt_op_error(entry, "%s %d is neither a number nor an array of numbers", what, i);
  return true;
}

static bool run_host(actor *a, tt_op *entry, const tt_interpreter_call *call) {
  tt_type *signature = tt_function_signature(entry);
  const instruction edge = {.op = entry};
  a->ins = &edge;
  tt_start_actor(a, 1);
  for (int i = 0; i < signature->inputs.count; i++)
    if (!pass_argument(a, i, signature->inputs.at[i], &call->arguments[i]))
      return false;
  tt_run_enter_scope(a, entry);
  do
    tt_resume_actor(a);
  while (a->state == POLLING);
  tt_run_leave_scope(a, entry);
  bool ok = a->state == EXITED;
  uint64_t *kept = NULL;
  for (int i = 0; ok && i < signature->results.count; i++) {
    ok = take_result(a, i, signature->results.at[i], &call->results[i], call->arena);
    arrput(kept, *returned(a, i));
  }
  ok = ok && (!call->check_leaks || tt_check_leaks(a->machine, kept, (int)arrlen(kept)));
  arrfree(kept);
  a->ins = NULL;
  return ok;
}

bool tt_interpret_program(tt_op *entry, const tt_interpreter_call *call) {
  entry = tt_expanded_twin(entry);
  tt_type *signature = tt_function_signature(entry);
  if (!can_pass(entry, signature->inputs, "parameter") || !can_pass(entry, signature->results, "result"))
    return false;
  machine m;
  tt_start_machine(&m, &(tt_interpreter_launch){.grid = {1, 1, 1}, .output = call->output, .options = call->options});
  m.poisons = call->poison;
  actor a = {
      .machine = &m, .block = &(thread_block){.id = {0}}, .warp = -1, .role = -1, .outer_lane = -1, .is_host = true};
  bool ok = (a.code = tt_decode_callee(&m, entry, HOST_LEVEL, 1));
  if (ok) {
    a.frame = tt_new_frame(&m, a.code->frame_size);
    ok = run_host(&a, entry, call);
    tt_free_frame(a.frame);
  }
  tt_free_machine(&m);
  return ok;
}
