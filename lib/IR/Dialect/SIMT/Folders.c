// Offsets of zero and constant masks. simt.concat folds with the vector ops.

#include "../Folding.h"

tt_value *tt_simt_ptradd_fold(tt_builder *b, tt_op *op) {
  (void)b;
  return tt_is_int(tt_simt_ptradd_offset(op), 0) || !tt_simt_ptradd_scale(op) ? tt_simt_ptradd_address(op) : NULL;
}

bool tt_simt_load_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_value *other = tt_simt_load_other(op);
  tt_type *type = tt_result(op)->type;
  if (tt_is_int(tt_simt_load_mask(op), 1)) {
    tt_simt_load_set_other(op, NULL);
    tt_simt_load_set_mask(op, NULL);
    return true;
  }
  if (!tt_is_int(tt_simt_load_mask(op), 0) || (!other && !tt_is_number_like(type)))
    return false;
  tt_replace_op(rw, op, other ? other : tt_constant_bits(tt_rewriter_before(rw, op), type, 0));
  return true;
}

bool tt_simt_store_canonicalize(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  int64_t mask;
  if (!tt_match_int(tt_simt_store_mask(op), &mask))
    return false;
  if (mask)
    tt_simt_store_set_mask(op, NULL);
  else
    tt_erase_op(op);
  return true;
}
