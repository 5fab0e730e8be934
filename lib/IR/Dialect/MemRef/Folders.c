// Folders of allocations, copies and strided metadata. FoldSizes.c and FoldViews.c have those shared with tensors.

#include "../Folding.h"

static bool only_writes(const tt_use *use) {
  int kind = use->op->kind;
  return kind == TT_MEMREF_DEALLOC || ((kind == TT_MEMREF_STORE || kind == TT_AFFINE_STORE) && use->index == 1);
}

/// Also erases a buffer that nothing reads.
bool tt_memref_allocation_canonicalize(tt_rewriter *rw, tt_op *op) {
  TT_FOR_USES (use, tt_result(op))
    if (!only_writes(use))
      return tt_dynamic_sizes_canonicalize(rw, op);
  while (tt_result(op)->uses)
    tt_erase_op(tt_result(op)->uses->op);
  tt_erase_op(op);
  return true;
}

bool tt_memref_copy_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_value *source = tt_before_cast(tt_memref_copy_source(op)), *target = tt_before_cast(tt_memref_copy_target(op));
  if (source != target && source->type->num_elements && target->type->num_elements)
    return tt_compatible_shapes(source->type, target->type) && tt_absorb_casts(rw, op);
  tt_erase_op(op);
  return true;
}

bool tt_memref_extract_strided_metadata_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_type *type = op->operands[0]->type;
  tt_strides strides;
  bool changed = tt_absorb_casts(rw, op);
  if (changed || !tt_memref_strides(type, &strides))
    return changed;
  for (int i = 1; i < op->num_results; i++) {
    int64_t known = i == 1 ? strides.offset : i - 2 < type->rank ? type->shape[i - 2] : strides.at[i - 2 - type->rank];
    if (known != TT_DYNAMIC && op->results[i]->uses) {
      tt_replace_all_uses(op->results[i], tt_constant_index(tt_rewriter_before(rw, op), known));
      changed = true;
    }
  }
  return changed;
}
