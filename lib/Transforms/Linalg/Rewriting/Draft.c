// Checks and builds drafts of generic ops.

#include "Draft.h"

tt_draft tt_draft_of(const tt_structured *s) {
  tt_draft draft = {.op = s->op, .reductions = s->reductions};
  for (int i = 0; i < s->op->num_operands; i++)
    arrput(draft.operands, tt_access_of(s, i));
  return draft;
}

uint32_t tt_loops_without_range(const tt_draft *draft) {
  uint64_t loops = (UINT64_C(1) << draft->operands[0].map->num_dims) - 1;
  for (int i = 0; i < arrlen(draft->operands); i++)
    for (int dim = 0; dim < draft->operands[i].map->count; dim++)
      if (tt_map_dim(draft->operands[i].map, dim) >= 0)
        loops &= ~draft->operands[i].map->exprs[dim]->dims;
  return (uint32_t)loops;
}

/// Sets `last` to the last value of each counter, or TT_DYNAMIC. False if two sizes disagree.
static bool find_last_indices(const tt_draft *draft, int64_t *last) {
  for (int loop = 0; loop < TT_MAX_DIMS; loop++)
    last[loop] = TT_DYNAMIC;
  for (const tt_access *a = draft->operands; a < draft->operands + arrlen(draft->operands); a++)
    for (int dim = 0; dim < a->map->count; dim++) {
      int loop = tt_map_dim(a->map, dim);
      int64_t size = a->value->type->shape[dim];
      if (loop < 0 || size == TT_DYNAMIC)
        continue;
      if (last[loop] != TT_DYNAMIC && last[loop] != size - 1)
        return false;
      last[loop] = size - 1;
    }
  return true;
}

bool tt_sizes_fit(const tt_draft *draft) {
  int64_t last[TT_MAX_DIMS];
  if (!find_last_indices(draft, last))
    return false;
  uint64_t unknown = 0;
  for (int loop = 0; loop < TT_MAX_DIMS; loop++)
    unknown |= (uint64_t)(last[loop] < 0) << loop;
  for (const tt_access *a = draft->operands; a < draft->operands + arrlen(draft->operands); a++)
    for (int dim = 0; dim < a->map->count; dim++) {
      tt_expr *e = a->map->exprs[dim];
      int64_t size = a->value->type->shape[dim];
      if (size != TT_DYNAMIC && !(e->dims & unknown) && !e->symbols && tt_expr_eval(e, last, NULL) >= size)
        return false;
    }
  return true;
}

/// A library call is not kept, since it takes the old operands.
static void copy_attributes(const tt_op *from, tt_op *to) {
  for (int i = 0; from->attrs && i < from->attrs->count; i++)
    if (!tt_op_attr(to, from->attrs->names[i]->text))
      tt_set_attr(to, from->attrs->names[i]->text, from->attrs->items[i]);
  if (from->kind == TT_LINALG_GENERIC)
    tt_set_attr(to, "doc", tt_op_attr(from, "doc"));
}

tt_op *tt_build_draft(tt_builder *b, tt_draft *draft) {
  int count = (int)arrlen(draft->operands), num_inits = tt_operand_group(draft->op, 1).count;
  tt_value **values = NULL;
  tt_attr **maps = NULL;
  for (int i = 0; i < count; i++) {
    arrput(values, draft->operands[i].value);
    arrput(maps, draft->operands[i].map);
  }
  tt_values inputs = {values, count - num_inits}, inits = {values + inputs.count, num_inits};
  tt_op *generic = tt_linalg_generic(b, inputs, inits, maps, draft->reductions);
  copy_attributes(draft->op, generic);

  tt_block *body = tt_linalg_generic_body(generic);
  for (int i = 0; i < count; i++)
    if (draft->operands[i].element)
      tt_replace_all_uses(draft->operands[i].element, body->args[i]);
  TT_FOR_OPS_SAFE (inner, draft->op->regions[0].first)
    tt_insert_op(inner, body, NULL);
  arrfree(values);
  arrfree(maps);
  arrfree(draft->operands);
  return generic;
}

void tt_replace_by_draft(tt_rewriter *rw, tt_draft *draft) {
  tt_builder b = tt_builder_before(draft->op);
  tt_replace_results(rw, draft->op, tt_results(tt_build_draft(&b, draft)));
}

tt_op **tt_index_ops(tt_op *op) {
  tt_op **indices = NULL;
  TT_FOR_NESTED_OPS (inner, op)
    if (inner->kind == TT_LINALG_INDEX && tt_enclosing_op(inner, TT_TRAIT_STRUCTURED) == op)
      arrput(indices, inner);
  return indices;
}

void tt_remap_indices(tt_op *op, tt_attr *old_loops) {
  tt_op **indices = tt_index_ops(op);
  for (int i = 0; i < arrlen(indices); i++) {
    tt_builder b = tt_builder_before(indices[i]);
    tt_expr *e = old_loops->exprs[tt_linalg_index_dim(indices[i])];
    tt_mixed_list counters = {0};
    for (int loop = 0; loop < old_loops->num_dims; loop++)
      tt_mixed_push(&counters, e->dims >> loop & 1 ? tt_dynamic(tt_linalg_index(&b, loop)) : tt_static(0));
    tt_replace_op(NULL, indices[i], tt_mixed_value(&b, tt_affine_compute(&b, e, counters)));
  }
  arrfree(indices);
}

tt_mixed_list tt_typed_dims(tt_builder *b, tt_value *shaped) {
  tt_mixed_list sizes = tt_dims(b, shaped);
  for (int dim = 0; dim < sizes.count; dim++)
    if (shaped->type->shape[dim] == TT_DYNAMIC)
      sizes.at[dim] = tt_dynamic(tt_mixed_value(b, sizes.at[dim]));
  return sizes;
}

bool tt_is_on_plain_tensors(const tt_op *op) {
  for (int i = 0; i < op->num_operands; i++)
    if (op->operands[i]->type->encoding)
      return false;
  return tt_is_on_tensors(op);
}

bool tt_is_unit_reshape(const tt_op *reshape) {
  tt_type *expanded = (reshape->kind == TT_TENSOR_EXPAND_SHAPE ? tt_result(reshape) : reshape->operands[0])->type;
  tt_reassociation groups = tt_reassociation_of(reshape);
  for (int i = 0; i < groups.count; i++) {
    int others = 0;
    for (int dim = groups.starts[i]; dim < groups.starts[i + 1]; dim++)
      others += expanded->shape[dim] != 1;
    if (others > 1)
      return false;
  }
  return true;
}

static bool reshape_empty(tt_rewriter *rw, tt_op *op) {
  tt_value *result = tt_result(op);
  if (!tt_defined_by(op->operands[0], TT_TENSOR_EMPTY) || result->type->encoding)
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_replace_op(rw, op, tt_empty_tensor(b, tt_typed_dims(b, result), result->type->element));
  return true;
}

bool tt_tidy_shapes(tt_rewriter *rw, tt_op *op) {
  switch (op->kind) {
  case TT_TENSOR_COLLAPSE_SHAPE:
  case TT_TENSOR_EXPAND_SHAPE: return reshape_empty(rw, op) || op->info->canonicalize(rw, op);
  case TT_MEMREF_COLLAPSE_SHAPE:
  case TT_MEMREF_EXPAND_SHAPE:
  case TT_TENSOR_CAST:
  case TT_TENSOR_EMPTY: return op->info->canonicalize(rw, op);
  default: return tt_has_trait(op, TT_TRAIT_STRUCTURED) && op->info->canonicalize(rw, op);
  }
}
