// Where every slice of a loaded block is transposed, transposes the block and slices that. The one transposition then
// stands next to the load, where imex-xegpu-optimize-transpose can fuse it.

#include "Vectors.h"

#include "tt/Transforms/Intel/Passes.h"

static bool is_loaded_matrix(const tt_value *value) {
  if (!tt_is_vector(value->type) || value->type->rank != 2)
    return false;
  while (tt_defined_by(value, TT_VECTOR_EXTRACT) || tt_defined_by(value, TT_VECTOR_EXTRACT_STRIDED_SLICE))
    value = value->op->operands[0];
  return tt_defined_by(value, TT_XEGPU_LOAD_ND);
}

static bool has_only_transposed_slices(const tt_value *matrix) {
  bool any = false;
  TT_FOR_USES (use, matrix) {
    if (tt_transposes_matrix(use->op))
      continue;
    if (use->op->kind != TT_VECTOR_EXTRACT_STRIDED_SLICE)
      return false;
    any |= tt_result(use->op)->uses != NULL;
    TT_FOR_USES (inner, tt_result(use->op))
      if (!tt_transposes_matrix(inner->op))
        return false;
  }
  return any;
}

static tt_type *transposed_type(tt_type *type) {
  return tt_with_shape(type, 2, (int64_t[]){type->shape[1], type->shape[0]});
}

static void slice_transposed(tt_op *slice, tt_value *transposed) {
  tt_builder b = tt_builder_before(slice);
  tt_ints given = tt_vector_extract_strided_slice_offsets(slice);
  tt_ints offsets = TT_INTS(given.count > 1 ? given.at[1] : 0, given.count ? given.at[0] : 0);
  tt_type *type = transposed_type(tt_result(slice)->type);
  tt_value *part =
      tt_vector_extract_strided_slice(&b, type, transposed, offsets, (tt_ints){type->shape, 2}, TT_INTS(1, 1));
  TT_FOR_USES (use, tt_result(slice))
    tt_replace_op(NULL, use->op, part);
  tt_erase_op(slice);
}

static void hoist(tt_value *matrix) {
  tt_builder b = tt_builder_after_value(matrix);
  tt_value *transposed = tt_vector_transpose(&b, transposed_type(matrix->type), matrix, TT_INTS(1, 0));
  TT_FOR_USES (use, matrix) {
    if (use->op->kind == TT_VECTOR_EXTRACT_STRIDED_SLICE)
      slice_transposed(use->op, transposed);
    else if (use->op != transposed->op)
      tt_replace_op(NULL, use->op, transposed);
  }
}

/// Goes backward, so that a transposition passes through slices of slices.
bool tt_imex_xegpu_hoist_transpose(tt_op *function, tt_arena *arena) {
  tt_op **ops = tt_collect_ops(function, arena), **op = ops;
  while (*op)
    op++;
  while (op-- != ops)
    if ((*op)->num_results == 1 && is_loaded_matrix(tt_result(*op)) && has_only_transposed_slices(tt_result(*op)))
      hoist(tt_result(*op));
  return true;
}
