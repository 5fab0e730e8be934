// The runtime keeps a copy on the device of each buffer that a launch takes, and copies only when the other side asks
// for it. This pass tells it when the host does, outside any loop that launches nothing. Requires buffers.

#include "Kernel.h"

#include "tt/Transforms/Linalg/Passes.h"

/// A kernel's output replaces all that the device holds of that memory, and may be fetched long after a stack has
/// ended.
static bool is_whole_and_lasting(const tt_value *buffer) {
  while (tt_defined_by(buffer, TT_MEMREF_CAST) || tt_defined_by(buffer, TT_MEMREF_COLLAPSE_SHAPE) ||
         tt_defined_by(buffer, TT_MEMREF_EXPAND_SHAPE))
    buffer = buffer->op->operands[0];
  if (buffer->op)
    return buffer->op->kind == TT_MEMREF_ALLOC || buffer->op->kind == TT_MEMREF_GET_GLOBAL;
  const tt_op *owner = buffer->block->region->op;
  return owner->kind == TT_FUNC_FUNC && !buffer->block->prev && tt_function_is_public(owner);
}

void tt_make_launch_dense(tt_op *launch) {
  tt_builder before = tt_builder_before(launch), after = tt_builder_after(launch);
  int first_init = launch->num_operands - tt_triton_launch_inits(launch).count;
  for (int i = 0; i < launch->num_operands; i++) {
    tt_value *buffer = launch->operands[i];
    if (!tt_is_memref(buffer->type) || (!buffer->type->encoding && (i < first_init || is_whole_and_lasting(buffer))))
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

static bool touches_operands(const tt_op *op) {
  if (op->kind == TT_FUNC_CALL)
    return !has_body(op);
  return op->kind != TT_TRITON_LAUNCH && op->kind != TT_MEMREF_DEALLOC &&
         tt_has_trait(op, TT_TRAIT_READS_GLOBAL | TT_TRAIT_WRITES_GLOBAL);
}

/// Functions that are left after inlining may launch too.
static bool may_launch(const tt_op *op) {
  return op->kind == TT_TRITON_LAUNCH || op->kind == TT_FUNC_CALL_INDIRECT ||
         (op->kind == TT_FUNC_CALL && has_body(op));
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

static bool has_kernels(const tt_op *function) {
  TT_FOR_OPS (op, function->block)
    if (op->kind == TT_TRITON_FUNC)
      return true;
  return false;
}

bool tt_mark_host_accesses(tt_op *function, tt_arena *arena) {
  if (function->kind != TT_FUNC_FUNC || !has_kernels(function))
    return true;
  tt_map launching = {.arena = arena};
  tt_map_put(&launching, function, function);
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++) {
    if ((*op)->kind == TT_TRITON_LAUNCH)
      tt_make_launch_dense(*op);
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
