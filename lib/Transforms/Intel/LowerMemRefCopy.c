// Turns memref.copy into linalg.generic, so that it takes the road of other loops. A copy between two allocations, of
// which the source is not needed again, becomes nothing. A copy without ranks stays.

#include "Buffers.h"

static void lower(tt_op *copy) {
  tt_builder b = tt_builder_before(copy);
  tt_attr *identity = tt_identity_map(b.ctx, copy->operands[0]->type->rank);
  tt_op *generic = tt_linalg_generic(&b, TT_VALUES(copy->operands[0]), TT_VALUES(copy->operands[1]),
                                     (tt_attr *[]){identity, identity}, 0);
  b = tt_builder_at_end(tt_linalg_generic_body(generic));
  tt_linalg_yield(&b, TT_VALUES(b.block->args[0]));
  tt_erase_op(copy);
}

bool tt_imex_lower_memref_copy(tt_op *root, const tt_imex_lower_memref_copy_options *options, tt_arena *arena) {
  for (tt_op **at = tt_collect_ops(root, arena); *at; at++) {
    tt_op *op = *at;
    if (!op->block || op->kind != TT_MEMREF_COPY)
      continue;
    tt_type *source = op->operands[0]->type, *target = op->operands[1]->type;
    if (tt_defined_by(op->operands[1], TT_MEMREF_ALLOC) && tt_remove_temporary(op, false, arena))
      continue;
    if (tt_is_memref(source) && tt_is_memref(target) &&
        (!options->only_strided || source->encoding || target->encoding))
      lower(op);
  }
  return true;
}
