// wgmma reads shared memory through the asynchronous proxy. What a thread wrote with ordinary stores or cp.async is
// visible there only after that thread's proxy fence, which must come before the barrier (PTX ISA, "Async Proxy").

#include "tt/IR/Builder.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/IR/Dialect/TritonNvidiaGPU.h"
#include "tt/Transforms/TritonGPU/Passes.h"

/// The allocation that `buffer` views, or NULL if it came through control flow.
static tt_op *allocation_of(const tt_value *buffer) {
  while (buffer->op && tt_has_trait(buffer->op, TT_TRAIT_VIEW))
    buffer = buffer->op->operands[0];
  return tt_defined_by(buffer, TT_TTG_LOCAL_ALLOC);
}

typedef struct wgmma_reads {
  tt_map allocations;
  bool any, unknown;
} wgmma_reads;

static void note_read(wgmma_reads *reads, const tt_value *operand) {
  if (!tt_is_memdesc(operand->type))
    return;
  tt_op *alloc = allocation_of(operand);
  reads->any = true;
  reads->unknown |= !alloc;
  if (alloc)
    tt_map_put(&reads->allocations, alloc, alloc);
}

static bool is_read(const wgmma_reads *reads, const tt_value *buffer) {
  tt_op *alloc = allocation_of(buffer);
  return reads->unknown || !alloc || tt_map_get(&reads->allocations, alloc);
}

static bool needs_fence(const wgmma_reads *reads, const tt_op *op, bool copies_are_read) {
  switch (op->kind) {
  case TT_TTG_LOCAL_ALLOC: return tt_ttg_local_alloc_src(op) && is_read(reads, tt_result(op));
  case TT_TTG_LOCAL_STORE: return is_read(reads, tt_ttg_local_store_dst(op));
  case TT_TTG_ASYNC_WAIT: return copies_are_read;
  default: return false;
  }
}

/// Whether the next wgmma also reads a tile that is written after `op`. The fence and the barrier for that serve both.
static bool has_later_fence(const tt_op *op) {
  const tt_op *end = op->next;
  while (end->next && !end->num_regions && end->kind != TT_TTNG_WARP_GROUP_DOT &&
         (end->kind == TT_TTNG_FENCE_ASYNC_SHARED || !(tt_effects(end) & TT_TRAIT_ORDERED)))
    end = end->next;
  for (int i = 0; i < 2 && end->kind == TT_TTNG_WARP_GROUP_DOT; i++) {
    const tt_op *alloc = allocation_of(i ? tt_ttng_warp_group_dot_b(end) : tt_ttng_warp_group_dot_a(end));
    if (alloc && alloc->block == op->block && tt_ttg_local_alloc_src(alloc) && tt_is_before(op, alloc))
      return true;
  }
  return false;
}

bool tt_tritongpu_insert_fences(tt_op *function, tt_arena *arena) {
  wgmma_reads reads = {.allocations = {.arena = arena}};
  TT_FOR_NESTED_OPS (op, function)
    if (op->kind == TT_TTNG_WARP_GROUP_DOT) {
      note_read(&reads, tt_ttng_warp_group_dot_a(op));
      note_read(&reads, tt_ttng_warp_group_dot_b(op));
    }
  if (!reads.any)
    return true;

  bool copies_are_read = false;
  TT_FOR_NESTED_OPS (op, function)
    if (op->kind == TT_TTG_ASYNC_COPY_GLOBAL_TO_LOCAL)
      copies_are_read |= is_read(&reads, tt_ttg_async_copy_global_to_local_dst(op));
  TT_FOR_NESTED_OPS (op, function)
    if (needs_fence(&reads, op, copies_are_read) && op->next->kind != TT_TTNG_FENCE_ASYNC_SHARED &&
        (op->kind != TT_TTG_LOCAL_ALLOC || !has_later_fence(op))) {
      tt_builder b = tt_builder_after(op);
      tt_ttng_fence_async_shared(&b);
    }
  return true;
}
