// The one view of generic and named ops, and their builders.

#include "Named.h"
#include "tt/IR/Dialect/Shapes.h"

tt_attr *tt_iterator_types(tt_context *ctx, int num_loops, uint32_t reductions) {
  tt_attr *kinds[] = {tt_string_attr(ctx, "parallel"), tt_string_attr(ctx, "reduction")}, *items[TT_MAX_DIMS];
  for (int i = 0; i < num_loops; i++)
    items[i] = kinds[reductions >> i & 1];
  return tt_list_attr(ctx, TT_ATTR_ARRAY, num_loops, items);
}

uint32_t tt_reduction_loops(tt_attr *iterator_types) {
  uint32_t reductions = 0;
  for (int i = 0; i < iterator_types->count; i++)
    reductions |= (uint32_t)(*iterator_types->items[i]->text == 'r') << i;
  return reductions;
}

tt_attr *tt_structured_maps(const tt_op *op) {
  for (int i = 0; i < op->info->num_props; i++)
    if (op->info->props[i].kind == TT_ATTR_ARRAY && op->props[i]) // the first list is that of the maps
      return op->props[i];
  return tt_implied_maps(op);
}

bool tt_as_structured(const tt_op *op, tt_structured *s) {
  if (!op || !tt_has_trait(op, TT_TRAIT_STRUCTURED))
    return false;
  bool generic = op->kind == TT_LINALG_GENERIC;
  tt_attr *maps = tt_structured_maps(op);
  *s = (tt_structured){(tt_op *)op, tt_operand_group(op, 0), tt_operand_group(op, 1), maps->items, 0,
                       0,           op->regions[0].first};
  if (generic) {
    s->num_loops = tt_linalg_generic_iterator_types(op)->count;
    s->reductions = tt_reduction_loops(tt_linalg_generic_iterator_types(op));
  } else {
    tt_attr *last = s->maps[op->num_operands - 1];
    s->num_loops = last->num_dims;
    s->reductions = (uint32_t)(~tt_map_used_dims(last) & ((UINT64_C(1) << s->num_loops) - 1));
  }
  return true;
}

static bool has_operand(const tt_op *op, bool (*test)(tt_type *)) {
  for (int i = 0; i < op->num_operands; i++)
    if (test(op->operands[i]->type))
      return true;
  return false;
}

bool tt_is_on_tensors(const tt_op *op) { return !has_operand(op, tt_is_any_memref); }
bool tt_is_on_buffers(const tt_op *op) { return !has_operand(op, tt_is_any_tensor); }

bool tt_body_uses_indices(const tt_structured *s) {
  TT_FOR_NESTED_OPS (inner, s->op)
    if (inner->kind == TT_LINALG_INDEX && tt_enclosing_op(inner, TT_TRAIT_STRUCTURED) == s->op)
      return true;
  return false;
}

void tt_loop_source(const tt_structured *s, int loop, int *operand, int *dim) {
  *operand = *dim = -1;
  for (int i = 0; i < s->op->num_operands; i++)
    for (int d = 0; d < s->maps[i]->count; d++) {
      bool is_static = s->op->operands[i]->type->shape[d] != TT_DYNAMIC;
      if (tt_map_dim(s->maps[i], d) != loop || (*operand >= 0 && !is_static))
        continue;
      *operand = i;
      *dim = d;
      if (is_static)
        return;
    }
}

void tt_static_loop_ranges(const tt_structured *s, int64_t *ranges) {
  for (int loop = 0; loop < s->num_loops; loop++)
    ranges[loop] = TT_DYNAMIC;
  for (int i = 0; i < s->op->num_operands; i++)
    for (int d = 0; d < s->maps[i]->count; d++) {
      int loop = tt_map_dim(s->maps[i], d);
      if (loop >= 0 && ranges[loop] == TT_DYNAMIC)
        ranges[loop] = s->op->operands[i]->type->shape[d];
    }
}

tt_mixed_list tt_loop_ranges(tt_builder *b, const tt_structured *s) {
  tt_mixed_list ranges = {0};
  for (int loop = 0; loop < s->num_loops; loop++) {
    int operand, dim;
    tt_loop_source(s, loop, &operand, &dim);
    tt_mixed_push(&ranges, tt_dim(b, s->op->operands[operand], dim));
  }
  return ranges;
}

static void add_results(tt_op *op, tt_values inits) {
  for (int i = 0; i < inits.count; i++)
    if (tt_is_tensor(inits.at[i]->type))
      tt_add_result(op, inits.at[i]->type);
}

tt_block *tt_add_structured_body(tt_region *region, tt_values inputs, tt_values inits) {
  tt_block *body = tt_add_block(region, TT_NO_TYPES);
  for (int i = 0; i < inputs.count + inits.count; i++)
    tt_add_block_arg(body, tt_structured_element((i < inputs.count ? inputs.at[i] : inits.at[i - inputs.count])->type));
  return body;
}

tt_op *tt_linalg_named(tt_builder *b, int kind, tt_values inputs, tt_values inits, tt_attr *attrs) {
  tt_op *op =
      tt_build(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, kind), .groups = {inputs, inits}, .num_regions = 1});
  add_results(op, inits);
  for (int i = 0; attrs && i < attrs->count; i++)
    tt_set_attr(op, attrs->names[i]->text, attrs->items[i]);
  tt_block *body = tt_add_structured_body(&op->regions[0], inputs, inits);
  if (tt_has_implied_body(kind))
    tt_build_implied_body(tt_builder_at_end(body), op->info, op->props);
  return op;
}

tt_op *tt_linalg_generic(tt_builder *b, tt_values inputs, tt_values inits, tt_attr *const *maps, uint32_t reductions) {
  tt_op *op = tt_linalg_named(b, TT_LINALG_GENERIC, inputs, inits, NULL);
  tt_linalg_generic_set_indexing_maps(op, tt_list_attr(b->ctx, TT_ATTR_ARRAY, op->num_operands, maps));
  tt_linalg_generic_set_iterator_types(op, tt_iterator_types(b->ctx, maps[0]->num_dims, reductions));
  return op;
}

tt_op *tt_linalg_fill(tt_builder *b, tt_value *scalar, tt_value *init) {
  return tt_linalg_named(b, TT_LINALG_FILL, TT_VALUES(scalar), TT_VALUES(init), NULL);
}

tt_op *tt_linalg_copy(tt_builder *b, tt_value *source, tt_value *init) {
  return tt_linalg_named(b, TT_LINALG_COPY, TT_VALUES(source), TT_VALUES(init), NULL);
}

tt_op *tt_linalg_transpose(tt_builder *b, tt_value *source, tt_value *init, tt_ints permutation) {
  tt_op *op = tt_linalg_named(b, TT_LINALG_TRANSPOSE, TT_VALUES(source), TT_VALUES(init), NULL);
  tt_linalg_transpose_set_permutation(op, permutation);
  return op;
}

tt_op *tt_clone_structured(tt_builder *b, const tt_op *op, tt_values operands) {
  tt_op *copy = tt_build_like(b, op, operands, TT_NO_TYPES);
  add_results(copy, tt_operand_group(copy, 1));
  tt_arena arena = {0};
  tt_clone_region(&op->regions[0], &copy->regions[0], &(tt_map){.arena = &arena});
  tt_arena_free(&arena);
  return copy;
}

tt_op *tt_linalg_tiled_loop(tt_builder *b, tt_values lower, tt_values upper, tt_values step, tt_values inputs,
                            tt_values outputs, uint32_t reductions) {
  tt_op *loop = tt_build(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_LINALG_TILED_LOOP),
                                           .groups = {lower, upper, step, inputs, outputs},
                                           .props = {tt_iterator_types(b->ctx, lower.count, reductions)},
                                           .num_regions = 1});
  add_results(loop, outputs);
  // The steps have the counters' type, and stand just before the inputs.
  int first = 2 * lower.count;
  tt_add_block(&loop->regions[0],
               tt_value_types(b->module, (tt_values){loop->operands + first, loop->num_operands - first}));
  return loop;
}
