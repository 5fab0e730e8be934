// A program sees its own stores through the same pointer argument, and nothing moves across an atomic, a barrier, a
// volatile access or impure assembly. So an access is free if no such op is in its way, and nothing else that goes
// through its argument conflicts with it. A load is only made early, so what follows it is not in its way.

#include "tt/Transforms/Triton/Reordering.h"
#include "tt/IR/Dialect/GPU.h"
#include "tt/IR/Dialect/LLVM.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"

#include <string.h>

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

static tt_op *find_conflict(const tt_op *access, tt_value *base, const tt_map *apart, tt_arena *arena) {
  flow f = {.seen = {.arena = arena}};
  tt_op *conflict = NULL;
  reach(&f, TT_VALUES(base));
  while (!conflict && arrlen(f.pending)) {
    tt_value *pointer = arrpop(f.pending);
    TT_FOR_USES (use, pointer) {
      bool either_writes = (use->op->info->traits | access->info->traits) & TT_TRAIT_WRITES_GLOBAL;
      bool may_meet = use->op != access && !(apart && tt_map_get(apart, use->op));
      if (escapes(use) || (accesses_memory(use->op) && may_meet && either_writes))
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

bool tt_only_sends(const tt_op *op) { return op->kind == TT_TRITON_ATOMIC_RMW && tt_results_are_unused(op); }

bool tt_may_wait(const tt_op *kernel) {
  return tt_contains_op(kernel, TT_SCF_WHILE) || tt_inherited_attr(kernel, "ttg.cooperative");
}

/// Whether `text` is this instruction, with at most a comment behind it.
static bool is_only(const char *text, const char *instruction) {
  if (strncmp(text, instruction, strlen(instruction)) != 0)
    return false;
  text += strlen(instruction);
  text += strspn(text, " ");
  return !*text || (!strncmp(text, "//", 2) && !strpbrk(text, "\r\n"));
}

tt_grid_control tt_grid_control_of(const tt_op *op) {
  if (op->kind != TT_TRITON_ELEMENTWISE_INLINE_ASM || op->num_operands || !tt_results_are_unused(op) ||
      tt_is_tensor(tt_result(op)->type))
    return TT_NO_GRID_CONTROL;
  const char *text = tt_triton_elementwise_inline_asm_asm_string(op);
  return is_only(text, "griddepcontrol.wait;")                ? TT_GRID_WAIT
         : is_only(text, "griddepcontrol.launch_dependents;") ? TT_GRID_LAUNCH_DEPENDENTS
                                                              : TT_NO_GRID_CONTROL;
}

/// Whether `load` never runs after `op`.
static bool is_done_before(const tt_op *load, tt_op *op) {
  while (!tt_ancestor_in_block(op, load->block) && !tt_has_trait(tt_parent_op(load), TT_TRAIT_FUNCTION))
    load = tt_parent_op(load);
  const tt_op *holder = tt_ancestor_in_block(op, load->block);
  return holder && holder != load && tt_is_before(load, holder) && !tt_enclosing_op(load, TT_TRAIT_LOOP) &&
         !tt_enclosing_op(load, TT_TRAIT_FUNCTION)->regions[0].first->next;
}

/// Assembly may count on all of a block's warps, and a kernel that waits on how many blocks fit.
static bool may_follow_producer(const tt_op *op, bool may_wait) {
  return !may_wait && (op->kind == TT_GPU_BARRIER || op->kind == TT_TRITON_ATOMIC_RMW ||
                       op->kind == TT_TRITON_ATOMIC_CAS || op->kind == TT_TRITON_ASSERT || op->kind == TT_TRITON_LOAD);
}

/// The producer repeats a wait for the grid before. A dependent grid waits itself, so it may be launched at any time.
/// An assertion may be what keeps a load within bounds. A store is never made early, but an atomic may publish it.
static bool may_pass(const tt_op *access, tt_op *op, bool may_wait) {
  if (tt_grid_control_of(op))
    return !may_wait;
  if (access->kind == TT_TRITON_LOAD)
    return tt_only_sends(op) || (may_follow_producer(op, may_wait) && is_done_before(access, op));
  return op->kind == TT_TRITON_ASSERT || (tt_only_sends(op) && tt_triton_atomic_rmw_sem(op) == TT_SEMANTIC_RELAXED);
}

/// A loaded address counts as one more argument of the kernel. Arithmetic on the number could lead to another's memory.
static bool is_argument_or_loaded(const tt_value *root) {
  const tt_value *number = tt_defined_by(root, TT_TRITON_INT_TO_PTR) ? root->op->operands[0] : NULL;
  return number ? tt_defined_by(number, TT_TRITON_LOAD) && tt_has_one_use(number)
                : !root->op || root->op->kind == TT_TRITON_LOAD;
}

tt_op *tt_find_ordering_obstacle(tt_op *kernel, const tt_op *access, tt_value *base, const tt_map *apart,
                                 tt_arena *arena) {
  if (!is_argument_or_loaded(base))
    return base->op;
  const tt_op *function = tt_enclosing_op(access, TT_TRAIT_FUNCTION);
  bool may_wait = tt_may_wait(kernel);
  TT_FOR_NESTED_OPS (op, function)
    if (orders_memory(op) && !may_pass(access, op, may_wait))
      return op;
  return find_conflict(access, base, apart, arena);
}
