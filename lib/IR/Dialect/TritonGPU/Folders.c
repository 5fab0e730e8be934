// Conversions that need not happen: of values that can be made in any layout, and next to shared memory.

#include "../Folding.h"

tt_value *tt_ttg_convert_layout_fold(tt_builder *b, tt_op *op) {
  tt_value *src = tt_ttg_convert_layout_src(op);
  tt_type *type = tt_result(op)->type;
  if (src->type == type)
    return src;
  if (tt_defined_by(src, TT_TTG_CONVERT_LAYOUT))
    return tt_ttg_convert_layout(b, type, tt_ttg_convert_layout_src(src->op));
  if (tt_defined_by(src, TT_TRITON_MAKE_RANGE))
    return tt_result(tt_build_like(b, src->op, TT_NO_VALUES, TT_TYPES(type)));
  return tt_refill_tensor(b, src, type);
}

bool tt_ttg_convert_layout_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_value *src = tt_ttg_convert_layout_src(op);
  if (!tt_defined_by(src, TT_TTG_LOCAL_LOAD) || !tt_has_one_use(src))
    return false;
  src->type = tt_result(op)->type;
  tt_replace_op(rw, op, src);
  return true;
}

/// Shared memory is written from any layout.
static tt_value *unconverted(tt_value *value) {
  return tt_defined_by(value, TT_TTG_CONVERT_LAYOUT) ? tt_ttg_convert_layout_src(value->op) : NULL;
}

bool tt_ttg_local_alloc_canonicalize(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  tt_value *src = unconverted(tt_ttg_local_alloc_src(op));
  if (src)
    tt_ttg_local_alloc_set_src(op, src);
  return src != NULL;
}

bool tt_ttg_local_store_canonicalize(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  tt_value *src = unconverted(tt_ttg_local_store_src(op));
  if (src)
    tt_ttg_local_store_set_src(op, src);
  return src != NULL;
}
