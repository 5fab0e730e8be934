// A program sees its own stores through the same pointer argument, and nothing moves across an atomic, a barrier, a
// volatile access or impure assembly. So an access is free if no such op is in its way, and nothing else that goes
// through its argument conflicts with it.

#include "tt/Transforms/Triton/Reordering.h"
#include "tt/IR/Dialect/LLVM.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"

typedef struct flow {
  tt_map seen;
  tt_value **pending;
} flow;

static void reach(flow *f, tt_values values) {
  for (int i = 0; i < values.count; i++) {
    if (!tt_is_pointer_like(values.at[i]->type) || tt_map_get(&f->seen, values.at[i]))
      continue;
    tt_map_put(&f->seen, values.at[i], values.at[i]);
    arrput(f->pending, values.at[i]);
  }
}

static void follow(flow *f, const tt_use *use) {
  tt_op *op = use->op, *owner = tt_has_trait(op, TT_TRAIT_TERMINATOR) ? tt_parent_op(op) : op;
  if (owner->kind == TT_SCF_FOR) {
    int index = use->index - (op == owner ? TT_SCF_FOR_FIRST_INIT : 0);
    reach(f, TT_VALUES(tt_scf_for_carried(owner).at[index], owner->results[index]));
    return;
  }
  reach(f, tt_results(owner));
  for (int r = 0; r < owner->num_regions; r++)
    TT_FOR_BLOCKS (block, &owner->regions[r])
      if (block->prev || !tt_has_trait(owner, TT_TRAIT_FUNCTION))
        reach(f, tt_block_args(block));
}

static bool accesses_memory(const tt_op *op) {
  return tt_has_trait(op, TT_TRAIT_READS_GLOBAL | TT_TRAIT_WRITES_GLOBAL);
}

/// Once a pointer is an integer or lies in memory, it could come back anywhere.
static bool escapes(const tt_use *use) {
  return use->op->kind == TT_TRITON_PTR_TO_INT || use->op->kind == TT_TRITON_ELEMENTWISE_INLINE_ASM ||
         use->op->kind == TT_TRITON_EXTERN_ELEMENTWISE || (accesses_memory(use->op) && use->index > 0);
}

static tt_op *find_conflict(const tt_op *access, tt_value *base, tt_arena *arena) {
  flow f = {.seen = {.arena = arena}};
  tt_op *conflict = NULL;
  reach(&f, TT_VALUES(base));
  while (!conflict && arrlen(f.pending)) {
    tt_value *pointer = arrpop(f.pending);
    TT_FOR_USES (use, pointer) {
      bool either_writes = (use->op->info->traits | access->info->traits) & TT_TRAIT_WRITES_GLOBAL;
      if (escapes(use) || (accesses_memory(use->op) && use->op != access && either_writes))
        conflict = use->op;
      else if (!accesses_memory(use->op))
        follow(&f, use);
    }
  }
  arrfree(f.pending);
  return conflict;
}

static bool orders_memory(const tt_op *op) {
  if (op->kind == TT_LLVM_INTR_ASSUME || op->kind == TT_TRITON_PRINT || op->num_successors ||
      tt_has_trait(op, TT_TRAIT_RECURSIVE_EFFECTS))
    return false;
  return tt_effects(op) & TT_TRAIT_ORDERED;
}

/// An atomic that only sends results, after the last load of the program, as a split-K matmul ends with.
static bool is_final_atomic(tt_op *kernel, tt_op *op, const tt_op *load) {
  tt_block *entry = kernel->regions[0].first;
  if (op->kind != TT_TRITON_ATOMIC_RMW || !tt_results_are_unused(op) || entry->next)
    return false;
  for (tt_op *after = op; after != kernel; after = tt_parent_op(after)) {
    tt_op *before = tt_ancestor_in_block((tt_op *)load, after->block);
    if (before)
      return tt_is_before(before, after) && !tt_enclosing_op(after, TT_TRAIT_LOOP);
  }
  return false;
}

tt_op *tt_find_ordering_obstacle(tt_op *kernel, const tt_op *access, tt_value *base, tt_arena *arena) {
  bool is_load = access->kind == TT_TRITON_LOAD;

  TT_FOR_NESTED_OPS (op, kernel) {
    // An assertion may be what keeps a load within bounds. A store is never made early.
    if (orders_memory(op) && !(is_load ? is_final_atomic(kernel, op, access) : op->kind == TT_TRITON_ASSERT))
      return op;
  }
  return find_conflict(access, base, arena);
}
