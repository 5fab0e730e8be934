// Launches of Triton kernels from a whole program. Host and device share one memory here, and a kernel sees only the
// arrays that it is given.

#include "Decoder.h"
#include "Heap.h"

static bool is_dense(const array *x) {
  int64_t strides[TT_MAX_DIMS];
  tt_dense_strides(x->rank, x->sizes, strides);
  for (int d = 0; d < x->rank; d++)
    if (x->sizes[d] > 1 && x->strides[d] != strides[d])
      return false;
  return true;
}

static bool find_buffer(actor *a, int lane, const array *x, access_kind kind, tt_interpreter_buffer *buffer) {
  tt_host_value value;
  if (!x || !tt_as_host_value(a, lane, x, kind, &value))
    return false;
  int64_t count = count_of(x->rank, x->sizes);
  buffer->data = (char *)value.data + value.offset * x->element.bytes;
  buffer->size = (size_t)(count * x->element.bytes);
  return !count || is_dense(x) || tt_fault(a, lane, "a kernel takes only arrays in row-major order");
}

static bool pass_operands(actor *a, tt_op *op, int lane, uint64_t *arguments, tt_interpreter_buffer *buffers,
                          tt_arena *arena) {
  int first_init = op->num_operands - tt_triton_launch_inits(op).count;
  for (int i = 1, results = 0; i < op->num_operands; i++) {
    tt_type *type = op->operands[i]->type;
    buffers[i - 1].name = tt_arena_printf(arena, "argument %d of @%s", i - 1, tt_triton_launch_kernel(op));
    arguments[i - 1] = is_array(type) ? tt_interpreter_address(i - 1) : operand_at(a, i)[lane];
    if (!is_array(type))
      continue;
    const array *x = array_operand(a, lane, op->operands[i]);
    if (x && i >= first_init && tt_is_tensor(type))
      x = tt_copy_array(a, lane, result_at(a, results++) + lane, TENSOR_STORAGE, x);
    if (!find_buffer(a, lane, x, i < first_init ? READ : WRITE, &buffers[i - 1]))
      return false;
  }
  return true;
}

static bool launch(actor *a, tt_op *op, int lane) {
  int64_t programs = index_operand(a, lane, tt_triton_launch_programs(op));
  if (programs < 0 || programs > INT32_MAX)
    return tt_fault(a, lane, "@%s cannot have %" PRId64 " programs", tt_triton_launch_kernel(op), programs);
  tt_arena arena = {0};
  int count = op->num_operands - 1;
  uint64_t *arguments = TT_NEW_ARRAY(&arena, uint64_t, count);
  tt_interpreter_buffer *buffers = TT_NEW_ARRAY(&arena, tt_interpreter_buffer, count);
  tt_interpreter_launch launch = {{programs, 1, 1}, arguments, count, buffers, count, .output = a->machine->output};
  bool ok = pass_operands(a, op, lane, arguments, buffers, &arena) &&
            (tt_interpret((tt_op *)a->ins->data, &launch) ||
             tt_fault(a, lane, "the kernel @%s failed", tt_triton_launch_kernel(op)));
  tt_arena_free(&arena);
  return ok;
}
PER_LANE(run_launch, launch)

/// The kernel is a tt.func, or at thread level a gpu.func in the module of kernels.
bool tt_decode_triton_launch(decoder *d, tt_op *op) {
  const char *name = tt_triton_launch_kernel(op);
  tt_op *kernel = tt_lookup_symbol(op, name), *module = tt_lookup_symbol(op, "kernels");
  if (!kernel && module && module->kind == TT_GPU_MODULE)
    kernel = tt_lookup_symbol(module, name);
  if (!kernel || (kernel->kind != TT_TRITON_FUNC && kernel->kind != TT_GPU_FUNC) || !kernel->regions->first)
    return tt_op_error(op, "there is no kernel @%s to interpret", name);
  if (d->level != HOST_LEVEL)
    return tt_op_error(op, "only the host can launch a kernel");
  return tt_decode_with_data(d, op, run_launch, kernel);
}
