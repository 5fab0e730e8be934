// Fuses constants into structured ops: a tensor of equal elements becomes a scalar in the body, and a transposed
// constant becomes a constant.

#include "Fusion.h"
#include "tt/Support/Pages.h"

#include <string.h>

/// The scalar that every element of `value` is, or NULL. A constant is built at `b`.
static tt_value *uniform_element(tt_builder *b, tt_value *value) {
  uint64_t bits;
  if (!tt_is_tensor(value->type))
    return tt_constant_attr(value) ? value : NULL;
  tt_type *element = value->type->element;
  if (tt_match_bits(value, &bits) && !tt_is_shaped(element))
    return tt_constant_bits(b, element, bits);
  bool is_filled = tt_defined_by(value, TT_LINALG_FILL) || tt_defined_by(value, TT_TENSOR_SPLAT);
  if (!is_filled || tt_has_elements(value->op->operands[0]->type))
    return NULL;
  tt_value *scalar = value->op->operands[0];
  if (scalar->type == element)
    return scalar;
  tt_arena arena = {0};
  tt_map map = {.arena = &arena};
  tt_block *cast = value->op->regions[0].first;
  tt_map_put(&map, cast->args[0], scalar);
  for (tt_op *op = cast->first; op != cast->last; op = op->next)
    tt_clone(b, op, &map);
  scalar = tt_mapped(&map, cast->last->operands[0]);
  tt_arena_free(&arena);
  return scalar;
}

/// The inputs stay, unread, until the canonicalizer finds that the loops have their ranges without them.
bool tt_inline_uniform_inputs(const tt_structured *s) {
  tt_builder b = tt_builder_before(s->op);
  bool changed = false;
  for (int i = 0; i < s->inputs.count; i++) {
    tt_value *scalar = tt_body_reads(s, i) ? uniform_element(&b, s->inputs.at[i]) : NULL;
    if (scalar)
      tt_replace_all_uses(s->body->args[i], scalar);
    changed |= scalar != NULL;
  }
  if (changed && s->op->kind != TT_LINALG_GENERIC) {
    tt_draft draft = tt_draft_of(s);
    tt_replace_by_draft(NULL, &draft);
  }
  return changed;
}

/// `source_dims` maps an index of `type` to one of `dense`.
static tt_attr *transposed(tt_attr *dense, tt_type *type, tt_attr *source_dims) {
  int64_t steps[TT_MAX_DIMS], index[TT_MAX_DIMS] = {0}, size = tt_storage_bytes(type->element), step = size;
  for (int dim = type->rank - 1; dim >= 0; step *= dense->type->shape[dim--])
    steps[tt_map_dim(source_dims, dim)] = step;
  uint8_t *bytes = tt_arena_alloc_aligned(tt_context_arena(type->ctx), tt_dense_size(dense));
  for (int64_t to = 0, from = 0; to < type->num_elements * size; to += size) {
    memcpy(bytes + to, dense->bytes + from, (size_t)size);
    for (int dim = type->rank - 1; dim >= 0; index[dim--] = 0) {
      from += steps[dim];
      if (++index[dim] < type->shape[dim])
        break;
      from -= steps[dim] * type->shape[dim];
    }
  }
  return tt_dense_attr_of_bytes(type, dense->count, bytes, NULL);
}

/// A constant that has other users is not copied.
bool tt_fold_transposed_constant(tt_rewriter *rw, const tt_structured *s) {
  if (s->inputs.count != 1 || s->inits.count != 1 || s->body->first != s->body->last ||
      s->body->last->operands[0] != s->body->args[0] || !tt_is_permutation_map(s->maps[0]) ||
      !tt_is_permutation_map(s->maps[1]))
    return false;
  tt_attr *dense = tt_constant_attr(s->inputs.at[0]);
  tt_type *type = s->inits.at[0]->type;
  if (!dense || dense->kind != TT_ATTR_DENSE || !tt_is_tensor(dense->type) || !tt_has_static_shape(type) ||
      (!tt_dense_is_splat(dense) && !tt_has_one_use(s->inputs.at[0])))
    return false;
  tt_builder *b = tt_rewriter_before(rw, s->op);
  tt_attr *source_dims = tt_compose_maps(b->ctx, s->maps[0], tt_invert_map(b->ctx, s->maps[1]));
  dense = tt_dense_is_splat(dense) ? tt_dense_reshaped(dense, type) : transposed(dense, type, source_dims);
  tt_replace_op(rw, s->op, tt_arith_constant(b, dense));
  return true;
}
