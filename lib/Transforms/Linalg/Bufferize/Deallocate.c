// Erases what is left of the tensors, and frees each buffer after the last use of it or of a view of it.

#include "Bufferize.h"
#include "tt/IR/Rewriter.h"

static void strip_operands(tt_op *op) {
  for (int i = op->num_operands - 1; i >= 0; i--)
    if (tt_holds_tensor(op->operands[i]))
      tt_erase_operand(op, i);
}

static void strip_definitions(tt_op *op) {
  for (int i = op->num_results - 1; i >= 0; i--)
    if (tt_holds_tensor(op->results[i]))
      tt_erase_result(op, i);
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r])
      for (int i = block->num_args - 1; i >= 0; i--)
        if (tt_holds_tensor(block->args[i]))
          tt_erase_block_arg(block, i);
}

static void erase_tensors(bufferizer *z) {
  for (ptrdiff_t i = 0; i < arrlen(z->stripped); i++)
    strip_operands(z->stripped[i]);
  while (arrlen(z->replaced))
    tt_erase_op(arrpop(z->replaced));
  while (arrlen(z->stripped))
    strip_definitions(arrpop(z->stripped));
}

/// A tensor that is filled again for each of its users leaves a buffer that nothing reads.
static void erase_if_only_filled(tt_value *buffer) {
  TT_FOR_USES (use, buffer)
    if (use->op->kind != TT_LINALG_FILL || use->index != 1)
      return;
  TT_FOR_USES (use, buffer)
    tt_erase_op(use->op);
  tt_erase_op(buffer->op);
}

typedef struct lifetime {
  const tt_op *last_user;
  bool owned;
} lifetime;

typedef struct lifetimes {
  bufferizer *z;
  id_table values;
  int position;
} lifetimes;

static lifetime *lifetime_of(lifetimes *l, const tt_value *value) {
  return tt_record_of(&l->values, l->z->arena, value->id, sizeof(lifetime));
}

static const tt_op *later(lifetimes *l, const tt_op *a, const tt_op *b) {
  return !a || (b && tt_facts_of(l->z, b)->end > tt_facts_of(l->z, a)->end) ? b : a;
}

static bool may_hold_buffer(const tt_value *value) { return tt_is_any_memref(value->type) || tt_holds_tensor(value); }

/// The op itself, or the last user of a result that may be a view of its operands.
static const tt_op *end_of_use(lifetimes *l, const tt_op *op) {
  const tt_op *last = op;
  for (int i = 0; i < op->num_results; i++)
    if (may_hold_buffer(op->results[i]) && !lifetime_of(l, op->results[i])->owned)
      last = later(l, last, lifetime_of(l, op->results[i])->last_user);
  return last;
}

/// Walks backwards, so positions count down. What a terminator passes on is in use until its parent's results are not.
static void find_last_users(lifetimes *l, const tt_op *op, const tt_op *parent_end) {
  tt_facts_of(l->z, op)->end = --l->position;
  const tt_op *end = end_of_use(l, op);
  for (int r = op->num_regions - 1; r >= 0; r--)
    for (const tt_block *block = op->regions[r].last; block; block = block->prev)
      TT_FOR_OPS_REVERSE (inner, block)
        find_last_users(l, inner, end);
  end = tt_has_trait(op, TT_TRAIT_TERMINATOR) ? parent_end : end;
  for (int i = 0; i < op->num_operands; i++)
    if (may_hold_buffer(op->operands[i])) {
      lifetime *life = lifetime_of(l, op->operands[i]);
      life->last_user = later(l, life->last_user, end);
    }
}

static void free_buffer(lifetimes *l, const storage *s) {
  tt_value *buffer = s->buffer;
  tt_op *last = (tt_op *)lifetime_of(l, buffer)->last_user;
  tt_builder b = tt_builder_after_value(buffer);
  if (last) {
    last = tt_ancestor_in_block(last, b.block);
    // Only an op that is not followed can pass a buffer out of its block.
    bool may_leave = !last || !last->next;
    if (may_leave && tt_group_of(s->place)->frozen)
      return;
    b = may_leave ? tt_builder_before(b.block->last) : tt_builder_after(last);
  }
  if (l->z->options->use_alloca && tt_defined_by(buffer, TT_MEMREF_ALLOC)) {
    b = tt_builder_before(buffer->op);
    tt_replace_op(NULL, buffer->op, tt_memref_alloca(&b, buffer->type, tt_operands(buffer->op), TT_NO_VALUES));
  } else {
    tt_memref_dealloc(&b, buffer);
  }
}

void tt_finish_function(bufferizer *z) {
  erase_tensors(z);
  tt_erase_dead_ops(z->function);
  lifetimes l = {.z = z};
  for (ptrdiff_t i = 0; i < arrlen(z->owned); i++) {
    tt_value *buffer = z->owned[i].buffer;
    lifetime_of(&l, buffer)->owned = true;
    if (tt_defined_by(buffer, TT_MEMREF_ALLOC) && buffer->op->block)
      erase_if_only_filled(buffer);
  }
  find_last_users(&l, z->function, NULL);
  for (ptrdiff_t i = 0; i < arrlen(z->owned); i++)
    if (z->owned[i].place->root->owned && tt_value_block(z->owned[i].buffer))
      free_buffer(&l, &z->owned[i]);
}
