// Applies the region of a reduction or scan to vectors. A region of pure elementwise ops is lowered once, on the whole
// vectors; any other is lowered once for each element.

#include "Lowering.h"

static bool is_elementwise(const tt_region *region) {
  if (region->first != region->last)
    return false;
  for (tt_op *op = region->first->first; op != region->first->last; op = op->next)
    if (!tt_is_pure(op) || !tt_has_trait(op, TT_TRAIT_ELEMENTWISE | TT_TRAIT_CONSTANT))
      return false;
  return true;
}

/// Ends the block of `b` with a run of the region on `arguments`.
static bool yield_region(const tt_lowering *outer, tt_builder *b, const tt_op *op, tt_types types,
                         tt_values arguments) {
  tt_lowering l = *outer;
  l.b = b;
  tt_op *run = tt_scf_execute_region(b, types);
  tt_builder entry = tt_builder_at_end(tt_add_block(&run->regions[0], TT_NO_TYPES));
  if (!tt_lower_region(&l, &op->regions[0], &run->regions[0]))
    return false;
  tt_cf_br(&entry, arguments, entry.block->next);
  tt_scf_yield(b, tt_results(run));
  return true;
}

/// `arguments` holds the left scalars, then the right ones. Returns the op that gives the results, or NULL.
static tt_op *combine_scalars(tt_lowering *l, const tt_op *op, tt_values arguments, tt_value *condition) {
  tt_values right = {arguments.at + op->num_operands, op->num_operands};
  tt_types types = tt_value_types(l->b->module, right);
  tt_op *choice = tt_scf_if(l->b, types, condition ? condition : tt_constant_bool(l->b, true), true);
  tt_builder then = tt_builder_at_end(tt_scf_if_then(choice)), otherwise = tt_builder_at_end(tt_scf_if_else(choice));
  tt_scf_yield(&otherwise, right);
  return yield_region(l, &then, op, types, arguments) ? choice : NULL;
}

static bool combine_each(tt_lowering *l, const tt_op *op, tt_value **result, tt_values vectors, tt_value *condition) {
  int count = tt_register_count(vectors.at[0]);
  tt_value **arguments = TT_NEW_ARRAY(l->arena, tt_value *, vectors.count);
  tt_value **elements = TT_NEW_ARRAY(l->arena, tt_value *, count * op->num_operands);
  for (int e = 0; e < count; e++) {
    for (int i = 0; i < vectors.count; i++)
      arguments[i] = tt_emit_element(l->b, vectors.at[i], e);
    tt_op *combined =
        combine_scalars(l, op, (tt_values){arguments, vectors.count}, tt_emit_element(l->b, condition, e));
    if (!combined)
      return false;
    for (int i = 0; i < op->num_operands; i++)
      elements[i * count + e] = combined->results[i];
  }
  for (int i = 0; i < op->num_operands; i++)
    result[i] = tt_simt_concat(l->b, (tt_values){elements + i * count, count});
  return true;
}

static bool combine_vectors(tt_lowering *l, const tt_op *op, tt_value **result, tt_values vectors,
                            tt_value *condition) {
  const tt_block *body = op->regions[0].first;
  tt_set_lowered_values(l, tt_block_args(body), vectors);
  if (!tt_lower_body(l, body))
    return false;
  tt_builder_locate(l->b, op);
  for (int i = 0; i < op->num_operands; i++) {
    tt_value *right = vectors.at[op->num_operands + i];
    result[i] = tt_emit_splat(l->b, tt_lowered(l, body->last->operands[i]), tt_register_count(right));
    if (condition)
      result[i] = tt_arith_select(l->b, condition, result[i], right);
  }
  return true;
}

bool tt_emit_combine(tt_lowering *l, const tt_op *op, tt_value **result, tt_value *const *left, tt_value *const *right,
                     tt_value *condition) {
  int count = op->num_operands;
  tt_value **vectors = TT_NEW_ARRAY(l->arena, tt_value *, 2 * count);
  for (int i = 0; i < count; i++) {
    vectors[i] = left[i];
    vectors[count + i] = right[i];
  }
  return (is_elementwise(&op->regions[0]) ? combine_vectors : combine_each)(l, op, result,
                                                                            (tt_values){vectors, 2 * count}, condition);
}
