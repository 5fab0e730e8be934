// Removes a gpu.barrier if no access since the barriers before it can conflict with one up to the barriers after it.
// Barriers go one at a time, so each is judged by those that are left. Accesses are told apart by their buffers alone.

#include "Kernels.h"

enum { MAX_STEPS = 4096 }; // ops that are looked at on each side, beyond which the barrier stays

typedef struct access {
  const tt_value *buffer; // NULL for any
  bool writes;
} access;

typedef struct side {
  bool is_after;
  int steps;
  access *accesses;
} side;

// Buffers

static const tt_value *buffer_of(const tt_value *memref) {
  while (memref->op && tt_has_trait(memref->op, TT_TRAIT_VIEW))
    memref = memref->op->operands[0];
  return memref;
}

static const tt_op *function_of_parameter(const tt_value *value) {
  const tt_op *op = value->block && !value->block->prev ? value->block->region->op : NULL;
  return op && tt_has_trait(op, TT_TRAIT_FUNCTION) && value->index < tt_function_signature(op)->inputs.count ? op
                                                                                                             : NULL;
}

/// An allocation, or the memory of a kernel.
static bool is_fresh(const tt_value *buffer) {
  if (buffer->op)
    return tt_has_trait(buffer->op, TT_TRAIT_ALLOCATES);
  int kind = buffer->block->region->op->kind;
  return !buffer->block->prev && (kind == TT_GPU_LAUNCH || kind == TT_GPU_FUNC) && !function_of_parameter(buffer);
}

static bool is_global(const tt_value *buffer) { return tt_defined_by(buffer, TT_MEMREF_GET_GLOBAL); }

static bool is_unaliased(const tt_value *buffer) {
  const tt_op *function = function_of_parameter(buffer);
  return is_fresh(buffer) || (function && tt_function_arg_attr(function, buffer->index, "llvm.noalias"));
}

static bool has_known_origin(const tt_value *buffer) {
  return is_fresh(buffer) || is_global(buffer) || function_of_parameter(buffer);
}

static bool may_alias(const tt_value *a, const tt_value *b) {
  if (!a || !b || a == b || !has_known_origin(a) || !has_known_origin(b))
    return true;
  if (is_global(a) && is_global(b))
    return a->op->props[0] == b->op->props[0];
  return !is_unaliased(a) && !is_unaliased(b);
}

// Accesses

static void add_access(side *s, const tt_value *buffer, bool writes) {
  for (int i = 0; i < arrlen(s->accesses); i++)
    if (s->accesses[i].buffer == buffer) {
      s->accesses[i].writes |= writes;
      return;
    }
  arrput(s->accesses, ((access){buffer, writes}));
}

static bool may_write(const tt_op *op, int operand) {
  if (op->kind == TT_MEMREF_COPY || tt_has_trait(op, TT_TRAIT_STRUCTURED))
    return operand >= op->group_starts[1];
  return tt_has_trait(op, TT_EFFECT_WRITES);
}

/// An op that is ordered but names no memory, such as a print, counts as a write to all.
static void add_own_accesses(side *s, const tt_op *op) {
  s->steps++;
  if (tt_has_trait(op, TT_TRAIT_PURE) ||
      (tt_has_trait(op, TT_TRAIT_CONVERGENT) && op->kind / 256 == TT_GPU_BARRIER / 256))
    return;
  bool declares = tt_has_trait(op, TT_EFFECT_READS | TT_EFFECT_WRITES), has_memref = false;
  for (int i = 0; declares && i < op->num_operands; i++)
    if (tt_is_any_memref(op->operands[i]->type)) {
      add_access(s, buffer_of(op->operands[i]), may_write(op, i));
      has_memref = true;
    }
  bool is_harmless = !tt_has_trait(op, TT_TRAIT_ORDERED) &&
                     (declares ? tt_has_trait(op, TT_TRAIT_ON_MEM_REFS)
                               : tt_has_trait(op, TT_TRAIT_ALLOCATES | TT_TRAIT_RECURSIVE_EFFECTS));
  if (!has_memref && !is_harmless && tt_effects(op))
    add_access(s, NULL, tt_effects(op) & ~TT_EFFECT_READS);
}

static void add_nested_accesses(side *s, const tt_op *root) {
  for (const tt_op *op = tt_next_nested_op(root, root); op && s->steps < MAX_STEPS; op = tt_next_nested_op(root, op))
    add_own_accesses(s, op);
}

/// Goes along a block from `op`. False if it meets a barrier.
static bool reaches_edge(side *s, const tt_op *op) {
  for (; op && s->steps < MAX_STEPS; op = s->is_after ? op->next : op->prev) {
    if (op->kind == TT_GPU_BARRIER)
      return false;
    add_own_accesses(s, op);
    add_nested_accesses(s, op);
  }
  return true;
}

/// MLIR's tests mark a function that stands for a kernel.
static bool is_kernel(const tt_op *op) {
  return op->kind == TT_GPU_LAUNCH || (op->kind == TT_GPU_FUNC && tt_gpu_func_kernel(op)) ||
         tt_op_attr(op, "__parallel_region_boundary_for_test");
}

static void collect(side *s, const tt_op *op) {
  while (reaches_edge(s, s->is_after ? op->next : op->prev)) {
    const tt_block *block = op->block;
    const tt_op *parent = tt_parent_op(op);
    bool is_alone = !block->prev && !block->next,
         is_outermost = is_kernel(parent) || tt_has_trait(parent, TT_TRAIT_ISOLATED);
    if (is_alone && (parent->kind == TT_SCF_FOR || parent->kind == TT_AFFINE_FOR))
      reaches_edge(s, s->is_after ? block->first : block->last);
    else if (!is_alone || (!is_outermost && parent->kind != TT_SCF_IF && parent->kind != TT_AFFINE_IF))
      add_nested_accesses(s, parent);
    if (is_outermost) {
      if (!is_kernel(parent))
        add_access(s, NULL, true);
      break;
    }
    add_own_accesses(s, parent);
    op = parent;
  }
  if (s->steps >= MAX_STEPS)
    add_access(s, NULL, true);
}

static bool is_needed(const tt_op *barrier) {
  side before = {.is_after = false}, after = {.is_after = true};
  collect(&before, barrier);
  collect(&after, barrier);
  bool conflicts = false;
  for (int i = 0; i < arrlen(before.accesses) && !conflicts; i++)
    for (int k = 0; k < arrlen(after.accesses); k++)
      conflicts |= (before.accesses[i].writes || after.accesses[k].writes) &&
                   may_alias(before.accesses[i].buffer, after.accesses[k].buffer);
  arrfree(before.accesses);
  arrfree(after.accesses);
  return conflicts;
}

/// Also erases the loops and conditions that held nothing else.
bool tt_gpu_eliminate_barriers(tt_op *root, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++) {
    if ((*op)->kind != TT_GPU_BARRIER || is_needed(*op))
      continue;
    for (tt_op *dead = *op, *parent; dead; dead = parent) {
      parent = tt_parent_op(dead);
      bool was_all = dead->next && !dead->prev && !dead->next->next;
      tt_erase_op(dead);
      parent = was_all && parent != root && tt_is_dead(parent) ? parent : NULL;
    }
  }
  return true;
}
