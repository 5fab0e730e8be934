// Dealing a vector out to lanes and collecting it undo each other.

#include "tt/IR/Dialect/Xe.h"

static tt_value *undone(const tt_op *op, int opposite) {
  tt_op *first = tt_defined_by(op->operands[0], opposite);
  bool undoes = first && first->props[0] == op->props[0] && first->operands[0]->type == tt_result(op)->type;
  return undoes ? first->operands[0] : NULL;
}

tt_value *tt_xe_to_lanes_fold(tt_builder *b, tt_op *op) {
  (void)b;
  return undone(op, TT_XE_FROM_LANES);
}

tt_value *tt_xe_from_lanes_fold(tt_builder *b, tt_op *op) {
  (void)b;
  return undone(op, TT_XE_TO_LANES);
}
