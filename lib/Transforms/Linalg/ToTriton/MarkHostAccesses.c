// The runtime keeps a copy on the device of each buffer that a launch takes, and copies only when the other side asks
// for it. This pass tells it when the host does, outside any loop that launches nothing. Requires buffers.

#include "Kernel.h"

#include "tt/IR/Rewriter.h"
#include "tt/Transforms/GPU/Lowering.h"
#include "tt/Transforms/Linalg/Passes.h"

/// A kernel's output replaces all that the device holds of that memory, and may be fetched long after a stack has
/// ended.
static bool is_whole_and_lasting(const tt_value *buffer) {
  while (tt_defined_by(buffer, TT_MEMREF_CAST) || tt_defined_by(buffer, TT_MEMREF_COLLAPSE_SHAPE) ||
         tt_defined_by(buffer, TT_MEMREF_EXPAND_SHAPE))
    buffer = buffer->op->operands[0];
  if (buffer->op)
    return buffer->op->kind == TT_MEMREF_ALLOC || buffer->op->kind == TT_GPU_ALLOC ||
           buffer->op->kind == TT_MEMREF_GET_GLOBAL;
  const tt_op *owner = buffer->block->region->op;
  return owner->kind == TT_FUNC_FUNC && !buffer->block->prev && tt_function_is_public(owner);
}

static bool is_aligned(const tt_value *buffer) {
  while (buffer->op && tt_has_trait(buffer->op, TT_TRAIT_VIEW) && buffer->op->kind != TT_MEMREF_VIEW)
    buffer = buffer->op->operands[0];
  return !tt_defined_by(buffer, TT_MEMREF_VIEW);
}

void tt_make_launch_dense(tt_op *launch) {
  tt_builder before = tt_builder_before(launch), after = tt_builder_after(launch);
  int first_init = launch->num_operands - tt_triton_launch_inits(launch).count;
  for (int i = 0; i < launch->num_operands; i++) {
    tt_value *buffer = launch->operands[i];
    if (!tt_is_memref(buffer->type) ||
        (!buffer->type->encoding && is_aligned(buffer) && (i < first_init || is_whole_and_lasting(buffer))))
      continue;
    tt_value *dense = tt_alloc_buffer(&before, tt_dims(&before, buffer), buffer->type->element);
    if (i < first_init)
      tt_memref_copy(&before, buffer, dense);
    else
      tt_memref_copy(&after, dense, buffer);
    tt_memref_dealloc(&after, dense);
    tt_set_operand(launch, i, dense);
  }
}

static bool has_body(const tt_op *call) {
  const tt_op *callee = tt_lookup_symbol(call, tt_func_call_callee(call));
  return callee && callee->regions[0].first;
}

static bool uses_device(const tt_op *op) {
  return op->kind == TT_TRITON_LAUNCH || op->kind == TT_GPU_LAUNCH_FUNC || op->kind == TT_GPU_MEMCPY ||
         op->kind == TT_GPU_ALLOC || op->kind == TT_GPU_DEALLOC;
}

static bool touches_operands(const tt_op *op) {
  if (op->kind == TT_FUNC_CALL)
    return !has_body(op);
  return !uses_device(op) && op->kind != TT_MEMREF_DEALLOC &&
         tt_has_trait(op, TT_TRAIT_READS_GLOBAL | TT_TRAIT_WRITES_GLOBAL);
}

/// Functions that are left after inlining may launch too.
static bool may_launch(const tt_op *op) {
  return uses_device(op) || op->kind == TT_FUNC_CALL_INDIRECT || (op->kind == TT_FUNC_CALL && has_body(op));
}

/// A view counts as the whole buffer if it is made in a loop.
static void mark(tt_op *op, tt_value *buffer, bool writes, const tt_map *launching) {
  for (tt_op *parent; !tt_map_get(launching, parent = tt_parent_op(op)); op = parent) {
    while (tt_is_defined_within(buffer, parent) && buffer->op && tt_has_trait(buffer->op, TT_TRAIT_VIEW))
      buffer = buffer->op->operands[0];
    if (tt_is_defined_within(buffer, parent))
      break;
  }
  for (tt_op *earlier = op->prev; earlier && earlier->kind == TT_TRITON_HOST_ACCESS; earlier = earlier->prev)
    if (earlier->operands[0] == buffer) {
      tt_triton_host_access_set_writes(earlier, writes || tt_triton_host_access_writes(earlier));
      return;
    }
  tt_builder b = tt_builder_before(op);
  tt_triton_host_access_set_writes(tt_triton_host_access(&b, buffer), writes);
}

static bool has_device(const tt_op *function) {
  TT_FOR_OPS (op, function->block)
    if (op->kind == TT_TRITON_FUNC || op->kind == TT_GPU_MODULE || op->kind == TT_GPU_BINARY)
      return true;
  TT_FOR_NESTED_OPS (op, tt_parent_op(function))
    if (uses_device(op))
      return true;
  return false;
}

/// Whether any use of a buffer, or of a view of it, `touches` it.
static bool is_touched(const tt_value *buffer, bool (*touches)(const tt_op *user, int operand)) {
  TT_FOR_USES (use, buffer)
    if (tt_has_trait(use->op, TT_TRAIT_VIEW) ? is_touched(tt_result(use->op), touches) : touches(use->op, use->index))
      return true;
  return false;
}

static bool may_keep(const tt_op *user, int operand) {
  (void)operand;
  return may_launch(user) || user->kind == TT_MEMREF_COPY || tt_has_trait(user, TT_TRAIT_TERMINATOR) ||
         user->num_regions || user->kind == TT_ARITH_SELECT || user->kind == TT_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX;
}

static bool may_write(const tt_op *user, int operand) {
  return user->kind == TT_MEMREF_COPY ? operand == 1 : may_keep(user, operand) || tt_effects(user) & TT_EFFECT_WRITES;
}

/// A constant lies in memory that no download may write.
static bool is_constant(const tt_value *buffer) {
  while (buffer->op && tt_has_trait(buffer->op, TT_TRAIT_VIEW))
    buffer = buffer->op->operands[0];
  const tt_op *get = tt_defined_by(buffer, TT_MEMREF_GET_GLOBAL);
  return get && tt_memref_global_constant(tt_lookup_symbol(get, tt_memref_get_global_name(get)));
}

static void note_writes(tt_op *launch, tt_arena *arena) {
  const tt_op *kernel = tt_gpu_launched_kernel(launch);
  if (!kernel || !kernel->regions[0].first)
    return;
  tt_values operands = tt_gpu_launch_func_kernel_operands(launch);
  int64_t *written = TT_NEW_ARRAY(arena, int64_t, operands.count);
  int count = 0;
  for (int i = 0; i < operands.count; i++)
    if (tt_is_any_memref(operands.at[i]->type) && !is_constant(operands.at[i]) &&
        is_touched(kernel->regions[0].first->args[i], may_write))
      written[count++] = i;
  tt_set_attr(launch, TT_WRITES_ATTR, tt_int_array_attr(tt_i32(tt_op_context(launch)), (tt_ints){written, count}));
}

/// A mirror may be fetched long after a stack has ended, and a dense copy can stay on the device.
static void suit_to_mirrors(tt_op *op) {
  tt_builder b = tt_builder_before(op);
  if (op->kind == TT_MEMREF_ALLOCA && is_touched(tt_result(op), may_keep)) {
    tt_replace_op(NULL, op, tt_memref_alloc(&b, tt_result(op)->type, tt_operand_group(op, 0), tt_operand_group(op, 1)));
  } else if (op->kind == TT_MEMREF_COPY && tt_is_memref(op->operands[0]->type) && tt_is_memref(op->operands[1]->type) &&
             !op->operands[0]->type->encoding && !op->operands[1]->type->encoding) {
    tt_gpu_memcpy(&b, TT_NO_TYPES, TT_NO_VALUES, op->operands[1], op->operands[0]);
    tt_erase_op(op);
  }
}

bool tt_mark_host_accesses(tt_op *function, tt_arena *arena) {
  if (function->kind != TT_FUNC_FUNC || tt_parent_op(function)->kind == TT_GPU_MODULE || !has_device(function))
    return true;
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++) {
    if ((*op)->kind == TT_TRITON_LAUNCH)
      tt_make_launch_dense(*op);
    else if ((*op)->kind == TT_GPU_LAUNCH_FUNC)
      note_writes(*op, arena);
  }
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    suit_to_mirrors(*op);
  tt_map launching = {.arena = arena};
  tt_map_put(&launching, function, function);
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++) {
    for (tt_op *outer = *op; may_launch(*op) && !tt_map_get(&launching, outer); outer = tt_parent_op(outer))
      tt_map_put(&launching, outer, outer);
  }
  for (tt_op **at = tt_collect_ops(function, arena); *at; at++) {
    tt_op *op = *at;
    for (int i = 0; touches_operands(op) && i < op->num_operands; i++) {
      bool writes =
          op->kind == TT_MEMREF_COPY ? i == 1 : op->kind == TT_FUNC_CALL || tt_has_trait(op, TT_TRAIT_WRITES_GLOBAL);
      if (tt_is_any_memref(op->operands[i]->type))
        mark(op, op->operands[i], writes, &launching);
    }
  }
  return true;
}
