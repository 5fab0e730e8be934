// The host's side of a GPU's program: launches, device memory and tokens become calls of the runtime.

#include "Emit.h"
#include "tt/Transforms/GPU/Lowering.h"

static void emit_triton_launch(emitter *e, tt_op *op) {
  part words = tt_describe(e, (tt_values){op->operands + 1, op->num_operands - 1});
  tt_line(e, "call void @tt_cpu_launch(ptr %thread, $p, $p, i64 $i, i64 $i, $p)",
          tt_string(e, tt_triton_launch_kernel(op)), tt_part(e, tt_triton_launch_programs(op)),
          tt_triton_launch_inputs(op).count, op->num_operands - 1, words);
}

static part signed_word(emitter *e, const tt_value *value) {
  tt_scalar_fn widen = {TT_EVAL_EXTSI, value->type->scalar, {TT_INTEGER, 64}, 0};
  return value->type->scalar.width == 64 ? tt_part(e, value) : tt_apply(e, &widen, 0, 1, (part[]){tt_part(e, value)});
}

/// As a tt_launch_shape.
static part describe_shape(emitter *e, const tt_gpu_launch_info *info) {
  part words = tt_stack_slot(e, sizeof(tt_launch_shape));
  const tt_values lists[] = {info->grid, info->block, info->cluster};
  int64_t at = 0;
  for (int i = 0; i < 3 * TT_COUNT(lists); i++)
    at = tt_put_word(e, words, at, lists[i / 3].count ? signed_word(e, lists[i / 3].at[i % 3]) : tt_index(e, 1));
  tt_put_word(e, words, at, info->shared_bytes ? signed_word(e, info->shared_bytes) : tt_index(e, 0));
  return words;
}

tt_value *tt_whole_of(tt_value *memref) {
  while (memref->op && tt_has_trait(memref->op, TT_TRAIT_VIEW) && tt_is_memref(memref->op->operands[0]->type))
    memref = memref->op->operands[0];
  return memref;
}

static bool is_written(const tt_op *launch, int operand) {
  tt_attr *written = tt_op_attr(launch, TT_WRITES_ATTR);
  for (int i = 0; written && written->kind == TT_ATTR_INT_ARRAY && i < written->count; i++)
    if (written->ints[i] == operand)
      return true;
  return !written;
}

static void emit_launch(emitter *e, tt_op *op) {
  tt_values operands = tt_gpu_launch_func_kernel_operands(op);
  int64_t size = WORD, at = 0, count = 0;
  for (int i = 0; i < operands.count; i++) {
    tt_type *type = operands.at[i]->type;
    if (!tt_is_memref(type) && !tt_is_complex(type) && !tt_is_number_like(type))
      tt_refuse(e, "a launch passes numbers, vectors and memrefs with a rank, not %s", tt_type_text(type));
    count += tt_described_count(type);
    size += tt_described_size(e, operands.at[i]) + WORD + tt_described_size(e, tt_whole_of(operands.at[i]));
  }
  part words = tt_stack_slot(e, size);
  for (int i = 0; i < operands.count && !e->failed; i++) {
    at = tt_describe_at(e, words, at, operands.at[i]);
    if (tt_is_memref(operands.at[i]->type))
      at = tt_describe_at(e, words, tt_put_word(e, words, at, tt_index(e, is_written(op, i))),
                          tt_whole_of(operands.at[i]));
  }
  tt_gpu_launch_info info = tt_gpu_launch_info_of(op);
  tt_line(e, "call void @tt_cpu_launch_threads(ptr %thread, $p, $p, i64 $i, $p)",
          tt_string(e, tt_gpu_launch_func_kernel(op)), describe_shape(e, &info), (int)count, words);
}

part tt_allocate_on_device(emitter *e, const tt_op *op, part bytes) {
  const char *user = "";
  TT_FOR_USES (use, tt_result(op))
    user = use->op->kind == TT_GPU_LAUNCH_FUNC ? tt_gpu_launch_func_kernel(use->op) : user;
  return tt_let(e, "ptr", "call ptr @tt_cpu_allocate_on_device(ptr %thread, $p, $p)", bytes, tt_string(e, user));
}

static void emit_work(emitter *e, tt_op *op) {
  switch (op->kind) {
  case TT_GPU_LAUNCH_FUNC: emit_launch(e, op); break;
  case TT_GPU_ALLOC: tt_emit_allocation(e, op); break;
  case TT_GPU_DEALLOC:
    tt_line(e, "call void @tt_cpu_free(ptr %thread, $p)", tt_part(e, tt_gpu_dealloc_memref(op)));
    break;
  case TT_GPU_MEMCPY:
    if (tt_gpu_memcpy_dst(op)->type->encoding || tt_gpu_memcpy_src(op)->type->encoding)
      tt_refuse(e, "the runtime copies only dense memrefs: run --gpu-expand-copies first");
    tt_line(e, "call void @tt_cpu_transfer(ptr %thread, $p)",
            tt_describe(e, TT_VALUES(tt_gpu_memcpy_dst(op), tt_gpu_memcpy_src(op))));
    break;
  default:
    if (!op->num_results)
      tt_line(e, "call void @tt_cpu_wait(ptr %thread)");
  }
}

/// An op without a token is ordered after all tasks, so its dependencies need no more.
static void emit_task(emitter *e, tt_op *op) {
  bool is_async = op->num_results > (op->kind == TT_GPU_ALLOC);
  tt_values tokens = tt_operand_group(op, 0);
  if (is_async) {
    part words = tt_stack_slot(e, (int64_t)WORD * (tokens.count + 1));
    tt_pack(e, words, 0, tokens);
    tt_line(e, "call void @tt_cpu_begin_task(ptr %thread, i64 $i, $p)", tokens.count, words);
  }
  emit_work(e, op);
  if (is_async)
    tt_define(e, op->results[op->num_results - 1], tt_let(e, "i64", "call i64 @tt_cpu_end_task(ptr %thread)").text);
}

/// The body runs at once, which is one of the orders that the op allows.
static void emit_execute(emitter *e, tt_op *op) {
  tt_values operands = tt_async_execute_body_operands(op), results = {op->results + 1, op->num_results - 1};
  for (int i = 0; i < operands.count; i++)
    e->values[op->regions[0].first->args[i]->id] = tt_parts(e, operands.at[i]);
  const char *end = tt_new_label(e);
  tt_emit_region(e, op->regions, results, end);
  tt_enter_block(e, end);
  tt_receive(e, results);
  tt_define(e, tt_result(op), "0");
}

bool tt_emit_device_op(emitter *e, tt_op *op) {
  switch (op->kind) {
  case TT_TRITON_LAUNCH: emit_triton_launch(e, op); break;
  case TT_TRITON_HOST_ACCESS:
    tt_line(e, "call void @tt_cpu_access(ptr %thread, $p, i64 $i)", tt_describe(e, tt_operands(op)),
            tt_triton_host_access_writes(op));
    break;
  case TT_GPU_LAUNCH_FUNC:
  case TT_GPU_ALLOC:
  case TT_GPU_DEALLOC:
  case TT_GPU_MEMCPY:
  case TT_GPU_WAIT: emit_task(e, op); break;
  case TT_GPU_SET_DEFAULT_DEVICE:
    if (!tt_is_int(op->operands[0], 0))
      tt_refuse(e, "a program runs on its caller's device, which is number 0");
    return true;
  case TT_GPU_HOST_REGISTER:
  case TT_GPU_HOST_UNREGISTER: return true;
  case TT_ASYNC_EXECUTE: emit_execute(e, op); return true;
  case TT_ASYNC_AWAIT:
    if (op->num_results)
      e->values[tt_result(op)->id] = tt_parts(e, op->operands[0]);
    return true;
  default: return false;
  }
  tt_leave_if_failed(e);
  return true;
}
