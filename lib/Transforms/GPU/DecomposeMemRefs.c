// Within gpu.launch, loads, stores and subviews compute their offset themselves and reinterpret the memref's base. A
// kernel then takes bare pointers and integers in place of memrefs with sizes and strides.

#include "Kernels.h"

typedef struct layout {
  tt_value *base;
  tt_mixed offset;
  tt_mixed_list strides;
} layout;

static tt_type *base_type(tt_type *memref) {
  return tt_memref_type(0, NULL, memref->element, NULL, memref->memory_space);
}

/// It stands right after the memref's definition, which is outside the launch if that can be.
static tt_op *metadata_of(tt_value *memref) {
  tt_builder b = tt_builder_after_value(memref);
  for (tt_op *op = b.before; op && op->kind == TT_MEMREF_EXTRACT_STRIDED_METADATA; op = op->next)
    if (op->operands[0] == memref)
      return op;
  tt_type *types[2 + 2 * TT_MAX_DIMS] = {base_type(memref->type)};
  for (int i = 1; i < 2 + 2 * memref->type->rank; i++)
    types[i] = tt_index_type(b.ctx);
  return tt_memref_extract_strided_metadata(&b, (tt_types){types, 2 + 2 * memref->type->rank}, memref);
}

static tt_mixed known_or(int64_t number, tt_mixed otherwise) {
  return number == TT_DYNAMIC ? otherwise : tt_static(number);
}

static bool find_layout(const tt_op *op, tt_value *memref, layout *l) {
  const tt_op *kernel = tt_enclosing_kernel(op);
  tt_strides known;
  int rank = memref->type->rank;
  if (!kernel || kernel->kind != TT_GPU_LAUNCH || !rank || !tt_memref_strides(memref->type, &known))
    return false;
  const tt_op *cast = tt_defined_by(memref, TT_MEMREF_REINTERPRET_CAST);
  if (cast && cast->operands[0]->type == base_type(memref->type)) {
    *l = (layout){cast->operands[0], tt_memref_reinterpret_cast_offsets(cast).at[0],
                  tt_memref_reinterpret_cast_strides(cast)};
    return true;
  }
  tt_value **parts = metadata_of(memref)->results;
  *l = (layout){parts[0], known_or(known.offset, tt_dynamic(parts[1])), {0}};
  for (int d = 0; d < rank; d++)
    tt_mixed_push(&l->strides, known_or(known.at[d], tt_dynamic(parts[2 + rank + d])));
  return true;
}

static tt_mixed offset_of(tt_builder *b, const layout *l, tt_mixed_list indices) {
  tt_mixed offset = l->offset;
  for (int d = 0; d < indices.count; d++)
    offset = tt_mixed_add(b, offset, tt_mixed_mul(b, indices.at[d], l->strides.at[d]));
  return offset;
}

static bool decompose_access(tt_rewriter *rw, tt_op *op) {
  int place = op->kind == TT_MEMREF_STORE;
  layout l;
  if (!find_layout(op, op->operands[place], &l))
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_mixed offset = offset_of(b, &l, tt_mixed_values(tt_operand_group(op, place + 1)));
  tt_type *type = tt_with_encoding(l.base->type, tt_strided_attr(b->ctx, 0, &(tt_strides){.offset = offset.number}));
  tt_set_operand(op, place,
                 tt_memref_reinterpret_cast(b, type, l.base, TT_MIXED(offset), (tt_mixed_list){0}, (tt_mixed_list){0}));
  tt_set_operand_group(op, place + 1, TT_NO_VALUES);
  return true;
}

static bool decompose_subview(tt_rewriter *rw, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  tt_strides known;
  layout l;
  if (!tt_memref_strides(type, &known) || !find_layout(op, op->operands[0], &l))
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_slice slice = tt_slice_of(op);
  tt_mixed_list sizes = {0}, strides = {0};
  for (int d = 0; d < slice.sizes.count; d++) {
    if (slice.dropped >> d & 1)
      continue;
    tt_mixed_push(&strides, known_or(known.at[sizes.count], tt_mixed_mul(b, slice.strides.at[d], l.strides.at[d])));
    tt_mixed_push(&sizes, known_or(type->shape[sizes.count], slice.sizes.at[d]));
  }
  tt_mixed offset = known_or(known.offset, offset_of(b, &l, slice.offsets));
  tt_replace_op(rw, op, tt_memref_reinterpret_cast(b, type, l.base, TT_MIXED(offset), sizes, strides));
  return true;
}

void tt_add_decompose_memrefs_patterns(tt_patterns *patterns) {
  tt_patterns_add(patterns, TT_MEMREF_LOAD, decompose_access);
  tt_patterns_add(patterns, TT_MEMREF_STORE, decompose_access);
  tt_patterns_add(patterns, TT_MEMREF_SUBVIEW, decompose_subview);
}

bool tt_gpu_decompose_memrefs(tt_op *root, tt_arena *arena) {
  (void)arena;
  tt_patterns patterns = {0};
  tt_add_decompose_memrefs_patterns(&patterns);
  tt_apply_patterns(root, &patterns);
  return true;
}
