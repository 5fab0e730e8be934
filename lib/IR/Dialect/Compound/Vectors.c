// Compound ops of the vector dialect.

#include "Expansions.h"
#include "tt/IR/Syntax.h"

#include <string.h>

// vector.mask

void tt_vector_mask_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  if (tt_accept(p, ","))
    state->groups[1] = tt_parse_operand(p);
  tt_region *region = tt_add_region(p, state);
  tt_parse_region(p, region, &(tt_arguments){0});
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_resolve(p, state->groups[0], TT_TYPES(tt_parse_type(p)));
  if (tt_accept(p, "->"))
    state->results = tt_parse_result_types(p);
  if (state->groups[1].count)
    tt_resolve(p, state->groups[1], state->results);
  const tt_op *last = tt_parser_failed(p) ? NULL : region->last->last;
  if (tt_parser_failed(p) || (last && tt_has_trait(last, TT_TRAIT_TERMINATOR)))
    return;
  tt_builder b = tt_implied_builder(p, region->last);
  tt_vector_yield(&b, last ? tt_results(last) : TT_NO_VALUES);
}

void tt_vector_mask_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_values(p, tt_operands(op));
  tt_put(p, " ");
  tt_put_region(p, &op->regions[0], 0);
  tt_put_attr_dict(p, op, NULL, "");
  tt_put(p, " : ");
  tt_put_type(p, op->operands[0]->type);
  tt_put(p, op->num_results ? " -> " : "");
  tt_put_value_types(p, tt_results(op));
}

/// A vector with a dimension for each loop of a contraction.
static tt_type *loop_space(const tt_op *contract) {
  int64_t shape[TT_MAX_DIMS];
  tt_attr *maps = tt_vector_contract_indexing_maps(contract);
  for (int i = 0; i < maps->count; i++)
    for (int d = 0; d < maps->items[i]->count; d++)
      shape[tt_map_dim(maps->items[i], d)] = contract->operands[i]->type->shape[d];
  return tt_shaped_vector_type(maps->items[0]->num_dims, shape, tt_element_type(tt_result(contract)->type));
}

/// NULL for an op that cannot be masked.
static tt_type *mask_type_of(const tt_op *op) {
  switch (op->kind) {
  case TT_VECTOR_TRANSFER_READ:
  case TT_VECTOR_TRANSFER_WRITE: {
    tt_vector_transfer transfer = tt_vector_transfer_of(op);
    tt_value *vector = op->kind == TT_VECTOR_TRANSFER_READ ? tt_result(op) : op->operands[0];
    return transfer.mask ? NULL : tt_transfer_mask_type(vector->type, transfer.map);
  }
  case TT_VECTOR_CONTRACT: return tt_bool_like(loop_space(op));
  case TT_VECTOR_REDUCTION:
  case TT_VECTOR_MULTI_REDUCTION: return tt_bool_like(op->operands[0]->type);
  case TT_VECTOR_GATHER:
  case TT_VECTOR_OUTERPRODUCT: return tt_bool_like(tt_result(op)->type);
  default: break;
  }
  bool fits = tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && tt_is_pure(op) && op->num_results == 1 && !op->num_regions;
  return fits && tt_is_vector(tt_result(op)->type) ? tt_bool_like(tt_result(op)->type) : NULL;
}

static tt_op *masked_op(const tt_op *op) { return tt_vector_mask_body(op)->last->prev; }

bool tt_vector_mask_verify(tt_op *op) {
  tt_types results = tt_types_in(op, tt_results(op));
  tt_type *mask = tt_vector_mask_mask(op)->type;
  if (!tt_check_region(op, 0, (tt_region_rule){.terminator = TT_VECTOR_YIELD, .yields = results}) ||
      !tt_check_type(op, "mask", mask, tt_bool_like(mask)))
    return false;
  if (tt_vector_mask_passthru(op) && (!tt_check_types(op, "passthru", tt_operand_group(op, 1), results) ||
                                      !tt_check_type(op, "mask", mask, tt_bool_like(results.at[0]))))
    return false;
  tt_op *inner = masked_op(op);
  if (!inner)
    return true;
  bool yields_results = !inner->prev && inner->num_results == op->num_results;
  for (int i = 0; yields_results && i < op->num_results; i++)
    yields_results = inner->next->operands[i] == inner->results[i];
  if (!yields_results)
    return tt_op_error(op, "%s holds one op, and gives its results", op->info->name);
  if (inner->info->verify && !inner->info->verify(inner))
    return false;
  return mask_type_of(inner) ? tt_check_type(op, "mask", mask, mask_type_of(inner))
                             : tt_op_error(op, "%s cannot mask this %s", op->info->name, inner->info->name);
}

static tt_value *or_neutral(tt_builder *b, tt_value *mask, tt_value *x, tt_combining_kind kind) {
  return tt_arith_select(b, mask, x, tt_neutral_value(b, kind, x->type));
}

/// An operand of a contraction, in the type of `space`.
static tt_value *spread(tt_builder *b, tt_value *x, tt_attr *map, tt_type *space) {
  int64_t shape[TT_MAX_DIMS], order[TT_MAX_DIMS];
  for (int loop = 0, added = 0; loop < space->rank; loop++) {
    int dim = tt_map_result_of(map, loop);
    order[loop] = dim < 0 ? added++ : space->rank - map->count + dim;
    shape[order[loop]] = space->shape[loop];
  }
  tt_type *wide = tt_with_element(x->type, space->element);
  if (wide != x->type)
    x = (tt_is_float_like(wide) ? tt_arith_extf : tt_arith_extsi)(b, wide, x);
  x = tt_vector_broadcast(b, tt_with_shape(space, space->rank, shape), x);
  return tt_vector_transpose(b, space, x, (tt_ints){order, space->rank});
}

static tt_value *masked_contraction(tt_builder *b, const tt_op *op, tt_value *mask) {
  tt_type *space = loop_space(op);
  tt_attr *const *maps = tt_vector_contract_indexing_maps(op)->items;
  tt_combining_kind kind = tt_vector_contract_kind(op);
  tt_value *lhs = spread(b, op->operands[0], maps[0], space), *rhs = spread(b, op->operands[1], maps[1], space);
  tt_value *terms = or_neutral(b, mask, tt_combine_values(b, TT_COMBINE_MUL, lhs, rhs), kind);
  int64_t order[TT_MAX_DIMS], shape[TT_MAX_DIMS], reduced[TT_MAX_DIMS];
  int count = 0;
  for (int loop = 0; loop < space->rank; loop++) {
    int dim = tt_map_result_of(maps[2], loop);
    if (dim < 0) {
      dim = maps[2]->count + count;
      reduced[count++] = dim;
    }
    order[dim] = loop;
    shape[dim] = space->shape[loop];
  }
  terms = tt_vector_transpose(b, tt_with_shape(space, space->rank, shape), terms, (tt_ints){order, space->rank});
  return tt_vector_multi_reduction(b, kind, terms, tt_vector_contract_acc(op), (tt_ints){reduced, count});
}

/// Moves `op` to `b`, and returns its masked result if it has one.
static tt_value *apply_mask(tt_builder *b, tt_op *op, tt_value *mask) {
  switch (op->kind) {
  case TT_VECTOR_CONTRACT: return masked_contraction(b, op, mask);
  case TT_VECTOR_TRANSFER_READ: tt_vector_transfer_read_set_mask(op, mask); break;
  case TT_VECTOR_TRANSFER_WRITE: tt_vector_transfer_write_set_mask(op, mask); break;
  case TT_VECTOR_GATHER: tt_vector_gather_set_mask(op, tt_arith_andi(b, mask, tt_vector_gather_mask(op))); break;
  case TT_VECTOR_REDUCTION:
  case TT_VECTOR_MULTI_REDUCTION:
    tt_set_operand(op, 0, or_neutral(b, mask, op->operands[0], (tt_combining_kind)op->props[0]->bits));
    break;
  default: break;
  }
  tt_insert_op(op, b->block, b->before);
  if (op->kind == TT_VECTOR_OUTERPRODUCT && tt_vector_outerproduct_acc(op))
    return tt_arith_select(b, mask, tt_result(op), tt_vector_outerproduct_acc(op));
  return op->num_results ? tt_result(op) : NULL;
}

void tt_expand_mask(tt_builder *b, tt_op *op, tt_value **results) {
  tt_value *mask = tt_vector_mask_mask(op), *passthru = tt_vector_mask_passthru(op);
  tt_value *masked = masked_op(op) ? apply_mask(b, masked_op(op), mask) : NULL;
  for (int i = 0; i < op->num_results; i++)
    results[i] = masked ? masked : tt_vector_mask_body(op)->last->operands[i];
  if (passthru)
    results[0] = tt_arith_select(b, mask, results[0], passthru);
}

// Rearranging

static tt_value *flattened(tt_builder *b, tt_value *x) {
  return tt_vector_shape_cast(b, tt_vector_type(x->type->num_elements, x->type->element), x);
}

bool tt_vector_deinterleave_verify(tt_op *op) {
  tt_type *source = op->operands[0]->type;
  int64_t shape[TT_MAX_DIMS];
  if (!source->rank || source->shape[source->rank - 1] % 2)
    return tt_op_error(op, "%s needs a last dimension of even size", op->info->name);
  memcpy(shape, source->shape, sizeof(int64_t) * (size_t)source->rank);
  shape[source->rank - 1] /= 2;
  return tt_check_type(op, "result", tt_result(op)->type, tt_with_shape(source, source->rank, shape));
}

void tt_expand_deinterleave(tt_builder *b, tt_op *op, tt_value **results) {
  tt_value *flat = flattened(b, op->operands[0]);
  int count = (int)tt_result(op)->type->num_elements;
  int64_t *picks = TT_NEW_ARRAY(&b->module->arena, int64_t, count);
  for (int odd = 0; odd < 2; odd++) {
    for (int i = 0; i < count; i++)
      picks[i] = 2 * i + odd;
    results[odd] =
        tt_vector_shape_cast(b, tt_result(op)->type, tt_vector_shuffle(b, flat, flat, (tt_ints){picks, count}));
  }
}

void tt_vector_to_elements_parse(tt_parser *p, tt_op_state *state) {
  enum { MAX_RESULTS = 1 << 16 };
  state->groups[0] = tt_parse_operand(p);
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_type *type = tt_parse_type(p);
  tt_resolve(p, state->groups[0], TT_TYPES(type));
  for (int i = 0; i < TT_MIN(type->num_elements, MAX_RESULTS); i++)
    TT_APPEND(p, state->results, tt_type *, tt_element_type(type));
}

void tt_vector_to_elements_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_value(p, op->operands[0]);
  tt_put_attr_dict(p, op, NULL, "");
  tt_put(p, " : ");
  tt_put_type(p, op->operands[0]->type);
}

bool tt_vector_to_elements_verify(tt_op *op) {
  tt_type *source = op->operands[0]->type;
  for (int i = 0; i < op->num_results; i++)
    if (!tt_check_type(op, "result", op->results[i]->type, source->element))
      return false;
  return tt_check_count(op, "results", op->num_results, (int)source->num_elements);
}

void tt_expand_to_elements(tt_builder *b, tt_op *op, tt_value **results) {
  tt_value *flat = flattened(b, op->operands[0]);
  for (int i = 0; i < op->num_results; i++)
    results[i] = tt_vector_extract(b, flat, TT_INTS(i));
}

// vector.scan

bool tt_vector_scan_verify(tt_op *op) {
  tt_type *source = tt_vector_scan_source(op)->type;
  int64_t dim = tt_vector_scan_reduction_dim(op), shape[TT_MAX_DIMS];
  if (!tt_check_range(op, "dimension", dim, 0, source->rank - 1))
    return false;
  for (int d = 0; d < source->rank - 1; d++)
    shape[d] = source->shape[d + (d >= dim)];
  return tt_check_type(op, "initial value", op->operands[1]->type, tt_with_shape(source, source->rank - 1, shape)) &&
         tt_check_combining_kind(op, tt_vector_scan_kind(op));
}

void tt_expand_vector_scan(tt_builder *b, tt_op *op, tt_value **results) {
  tt_value *source = tt_vector_scan_source(op);
  int rank = source->type->rank, dim = (int)tt_vector_scan_reduction_dim(op);
  int64_t offsets[TT_MAX_DIMS] = {0}, sizes[TT_MAX_DIMS], ones[TT_MAX_DIMS];
  for (int d = 0; d < rank; d++)
    sizes[d] = d == dim ? 1 : source->type->shape[d], ones[d] = 1;
  tt_ints at = {offsets, rank}, strides = {ones, rank};
  tt_type *type = tt_with_shape(source->type, rank, sizes);
  tt_value *total = NULL, *term = tt_vector_shape_cast(b, type, tt_vector_scan_initial_value(op));
  for (results[0] = source; offsets[dim] < source->type->shape[dim]; offsets[dim]++) {
    tt_value *slice = tt_vector_extract_strided_slice(b, type, source, at, (tt_ints){sizes, rank}, strides);
    term = tt_vector_scan_inclusive(op) ? slice : term;
    total = total ? tt_combine_values(b, tt_vector_scan_kind(op), total, term) : term;
    results[0] = tt_vector_insert_strided_slice(b, total, results[0], at, strides);
    term = slice;
  }
  results[1] = tt_vector_shape_cast(b, op->results[1]->type, total);
}

// vector.expandload and compressstore

bool tt_vector_packed_access_verify(tt_op *op) {
  tt_type *vector = op->operands[op->num_operands - 1]->type, *base = op->operands[0]->type;
  return tt_indices_verify(op) && tt_check_element(op, vector, base) &&
         ((vector->rank == 1 && base->rank) ||
          tt_op_error(op, "%s takes a vector of one dimension, and a memref of at least one", op->info->name));
}

/// A gather or scatter whose offsets count the true elements before each.
void tt_expand_packed_access(tt_builder *b, tt_op *op, tt_value **results) {
  tt_value *mask = op->operands[op->num_operands - 2], *vector = op->operands[op->num_operands - 1];
  tt_value **counts = NULL, *count = tt_constant_i32(b, 0);
  for (int64_t i = 0; i < mask->type->num_elements; i++) {
    arrput(counts, count);
    count = tt_arith_addi(b, count, tt_arith_extui(b, count->type, tt_vector_extract(b, mask, TT_INTS(i))));
  }
  tt_value *offsets = tt_vector_from_elements(b, tt_i32_like(mask->type), tt_values_of(counts));
  arrfree(counts);
  if (op->num_results)
    results[0] = tt_vector_gather(b, op->operands[0], tt_operand_group(op, 1), offsets, mask, vector);
  else
    tt_vector_scatter(b, op->operands[0], tt_operand_group(op, 1), offsets, mask, vector);
}
