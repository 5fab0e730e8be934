// Types that Triton 2 allowed and today's ops do not: tensors without a dimension, which become scalars, broadcasts
// that add dimensions, and bitcasts between integers of different widths.

#include "Upgrades.h"

static tt_type *as_scalar(tt_type *type) { return tt_is_tensor(type) && !type->rank ? type->element : type; }

static void become(tt_op *op, int kind) {
  tt_builder b = tt_builder_before(op);
  tt_replace_all_uses(tt_result(op), tt_emit(&b, kind, tt_result(op)->type, tt_operands(op), NULL));
  tt_erase_op(op);
}

/// The new dimensions are the last.
static void pad_source(tt_op *broadcast) {
  tt_type *from = broadcast->operands[0]->type, *to = tt_result(broadcast)->type;
  if (!tt_is_tensor(from) || from->rank >= to->rank || to->rank > TT_MAX_RANK || from->encoding)
    return;
  int64_t shape[TT_MAX_RANK];
  for (int dim = 0; dim < to->rank; dim++)
    shape[dim] = dim < from->rank ? from->shape[dim] : 1;
  tt_builder b = tt_builder_before(broadcast);
  tt_type *padded = tt_tensor_type(to->rank, shape, from->element, NULL);
  tt_set_operand(broadcast, 0, tt_emit(&b, TT_TRITON_RESHAPE, padded, tt_operands(broadcast), NULL));
}

static void upgrade_unary(tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  bool reshapes = op->kind == TT_TRITON_SPLAT || op->kind == TT_TRITON_BROADCAST || op->kind == TT_TRITON_EXPAND_DIMS ||
                  op->kind == TT_TRITON_RESHAPE;
  if (reshapes && !tt_is_tensor(from) && from == to) {
    tt_replace_all_uses(tt_result(op), op->operands[0]);
    tt_erase_op(op);
  } else if (reshapes && !tt_is_tensor(from) && op->kind != TT_TRITON_SPLAT) {
    become(op, TT_TRITON_SPLAT);
  } else if (op->kind == TT_TRITON_BROADCAST) {
    pad_source(op);
  } else if (op->kind == TT_TRITON_BITCAST && tt_is_integer_like(from) && tt_is_integer_like(to) &&
             tt_element_bits(from) != tt_element_bits(to)) {
    become(op, tt_element_bits(from) < tt_element_bits(to) ? TT_ARITH_EXTUI : TT_ARITH_TRUNCI);
  }
}

void tt_upgrade_loose_types(tt_module *module) {
  tt_arena arena = {0};
  tt_op **ops = tt_collect_ops(module->op, &arena);
  for (tt_op **op = ops; *op; op++)
    tt_retype(*op, as_scalar, &arena);
  for (; *ops; ops++) {
    tt_attr *dense = (*ops)->kind == TT_ARITH_CONSTANT ? (*ops)->props[0] : NULL;
    if (dense && dense->kind == TT_ATTR_DENSE && as_scalar(dense->type) != dense->type &&
        tt_is_number_like(dense->type))
      tt_arith_constant_set_value(*ops, tt_number_attr(dense->type->element, tt_dense_at(dense, 0)));
    else if ((*ops)->num_operands == 1 && (*ops)->num_results == 1 && (*ops)->operands[0]->op != *ops)
      upgrade_unary(*ops);
  }
  tt_arena_free(&arena);
}
