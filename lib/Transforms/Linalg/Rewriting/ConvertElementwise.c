// Rewrites each elementwise op on ranked tensors as a linalg.generic that holds the same op on scalars. A scalar
// operand, such as the condition of a select, serves every element. Tensors with an encoding are left alone.

#include "Draft.h"

/// An operand with the shape of the results, or NULL if the op cannot be converted.
static tt_value *shape_source(const tt_op *op) {
  if (!tt_has_trait(op, TT_TRAIT_ELEMENTWISE) || op->num_regions || !op->num_results || !tt_is_on_plain_tensors(op))
    return NULL;
  for (int i = 0; i < op->num_results; i++)
    if (!tt_is_tensor(op->results[i]->type) || op->results[i]->type->encoding)
      return NULL;
  tt_value *source = NULL;
  for (int i = op->num_operands - 1; i >= 0; i--)
    if (tt_is_tensor(op->operands[i]->type))
      source = op->operands[i];
    else if (tt_has_elements(op->operands[i]->type))
      return NULL;
  return source;
}

static tt_value *empty_of_type(tt_builder *b, tt_type *type, tt_value *source) {
  tt_mixed_list sizes = tt_typed_dims(b, source);
  for (int dim = 0; dim < type->rank; dim++)
    sizes.at[dim] =
        type->shape[dim] == TT_DYNAMIC ? tt_dynamic(tt_mixed_value(b, sizes.at[dim])) : tt_static(type->shape[dim]);
  return tt_empty_tensor(b, sizes, type->element);
}

static void convert(tt_op *op, tt_value *source, tt_arena *arena) {
  tt_builder b = tt_builder_before(op);
  int rank = source->type->rank;
  tt_attr *identity = tt_identity_map(b.ctx, rank), *scalar = tt_affine_map(b.ctx, rank, 0, 0, NULL);
  tt_attr **maps = TT_NEW_ARRAY(arena, tt_attr *, op->num_operands + op->num_results);
  tt_value **inits = TT_NEW_ARRAY(arena, tt_value *, op->num_results);
  tt_type **elements = TT_NEW_ARRAY(arena, tt_type *, op->num_results);
  for (int i = 0; i < op->num_operands; i++)
    maps[i] = tt_is_tensor(op->operands[i]->type) ? identity : scalar;
  for (int i = 0; i < op->num_results; i++) {
    maps[op->num_operands + i] = identity;
    inits[i] = empty_of_type(&b, op->results[i]->type, source);
    elements[i] = op->results[i]->type->element;
  }
  tt_op *generic = tt_linalg_generic(&b, tt_operands(op), (tt_values){inits, op->num_results}, maps, 0);
  tt_block *body = tt_linalg_generic_body(generic);
  b = tt_builder_at_end(body);
  tt_op *inner =
      tt_build_like(&b, op, (tt_values){body->args, op->num_operands}, (tt_types){elements, op->num_results});
  tt_linalg_yield(&b, tt_results(inner));
  tt_replace_results(NULL, op, tt_results(generic));
}

void tt_convert_elementwise_op(tt_op *op, tt_arena *arena) {
  tt_value *source = shape_source(op);
  if (source)
    convert(op, source, arena);
}

bool tt_convert_elementwise_to_linalg(tt_op *root, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    tt_convert_elementwise_op(*op, arena);
  return true;
}
