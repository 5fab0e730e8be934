// Takes apart what complex.create has put together.

#include "../Folding.h"

tt_value *tt_complex_part_fold(tt_builder *b, tt_op *op) {
  int part = op->kind == TT_COMPLEX_IM;
  tt_op *constant = tt_defined_by(op->operands[0], TT_COMPLEX_CONSTANT);
  if (constant)
    return tt_arith_constant(b, tt_complex_constant_value(constant)->items[part]);
  return tt_defined_by(op->operands[0], TT_COMPLEX_CREATE) ? op->operands[0]->op->operands[part] : NULL;
}

tt_value *tt_complex_create_fold(tt_builder *b, tt_op *op) {
  (void)b;
  tt_op *re = tt_defined_by(op->operands[0], TT_COMPLEX_RE), *im = tt_defined_by(op->operands[1], TT_COMPLEX_IM);
  return re && im && re->operands[0] == im->operands[0] ? re->operands[0] : NULL;
}
