// Builds the tile of a tensor's elements at a position. Members and views are computed from their operands, and all
// else is loaded. A body's scalar ops become ops on tiles, and its conditions masks.

#include "Kernel.h"

#include <string.h>

enum { MAX_VIEWS = 64 }; // bounds a kernel's size, and the depth of the recursion

typedef struct known {
  struct known *next;
  position at;
  tt_value *guard, *tile;
} known;

void tt_remember_element(kernel *k, tt_value *tensor, const position *p, tt_value *tile) {
  known entry = {tt_map_get(k->frame.known, tensor), *p, k->frame.guard, tile};
  tt_map_put(k->frame.known, tensor, tt_arena_copy(k->arena, &entry, sizeof entry));
}

// Bodies

tt_value *tt_body_value(kernel *k, const tt_map *values, tt_value *value) {
  tt_value *tile = tt_map_get(values, value);
  return tile ? tile : tt_kernel_scalar(k, value);
}

typedef struct body {
  kernel *k;
  const tt_op *op;
  const position *loops;
  tt_map values;
} body;

/// For an index of the body. Sums of loop counters stay affine, so that their accesses keep their runs.
static tt_expr *index_expr(body *y, tt_value *value) {
  tt_op *op = value->op;
  if (tt_defined_by(value, TT_LINALG_INDEX))
    return y->loops->at[tt_linalg_index_dim(op)];
  if (!tt_defined_by(value, TT_AFFINE_APPLY) || !tt_is_defined_within(value, y->op))
    return tt_kernel_expr(y->k, tt_dynamic(tt_mapped(&y->values, value)));
  tt_expr **operands = TT_NEW_ARRAY(y->k->arena, tt_expr *, op->num_operands + 1);
  for (int i = 0; i < op->num_operands; i++)
    operands[i] = index_expr(y, op->operands[i]);
  tt_attr *map = tt_affine_apply_map(op);
  return tt_expr_replace(map->exprs[0], operands, operands + map->num_dims);
}

static void run_block(body *y, tt_block *block);

static tt_value *negated(kernel *k, tt_value *mask) {
  return tt_tile_binary(k, tt_arith_xori, mask, tt_constant_bool(&k->b, true));
}

static void run_condition(body *y, tt_op *op) {
  kernel *k = y->k;
  tt_value *outer = k->frame.guard, *condition = tt_body_value(k, &y->values, op->operands[0]);
  for (int r = 0; r < 2 && op->regions[r].first; r++) {
    k->frame.guard = tt_both(k, outer, r ? negated(k, condition) : condition);
    run_block(y, op->regions[r].first);
  }
  k->frame.guard = outer;
  for (int i = 0; i < op->num_results; i++) {
    tt_value *yes = tt_body_value(k, &y->values, op->regions[0].first->last->operands[i]);
    tt_value *no = tt_body_value(k, &y->values, op->regions[1].first->last->operands[i]);
    tt_map_put(&y->values, op->results[i], tt_tile_select(k, condition, yes, no));
  }
}

static void run_assertion(body *y, tt_op *op) {
  kernel *k = y->k;
  tt_value *holds = tt_body_value(k, &y->values, op->operands[0]), *mask = tt_mask_of(k, UINT32_MAX);
  tt_triton_assert(&k->b, mask ? tt_tile_binary(k, tt_arith_ori, holds, negated(k, mask)) : holds,
                   tt_cf_assert_msg(op));
}

static tt_value *run_extract(body *y, tt_op *op) {
  position p = {op->num_operands - 1, {0}};
  for (int d = 0; d < p.rank; d++)
    p.at[d] = index_expr(y, op->operands[1 + d]);
  return tt_element_of(y->k, op->operands[0], &p);
}

static tt_value *run_dim(body *y, tt_op *op) {
  tt_builder *host = &y->k->host;
  int64_t dim;
  tt_value *number = tt_match_int(op->operands[1], &dim) ? tt_constant_index(host, dim) : op->operands[1];
  return tt_kernel_scalar(y->k, tt_tensor_dim(host, op->operands[0], number));
}

static tt_value *run_index_cast(body *y, tt_op *op) {
  tt_value *source = tt_body_value(y->k, &y->values, op->operands[0]);
  tt_type *type = tt_kernel_type(tt_result(op)->type);
  if (op->kind == TT_ARITH_INDEX_CASTUI && tt_element_bits(source->type) < tt_element_bits(type))
    return tt_arith_extui(&y->k->b, tt_with_element(source->type, type), source);
  return tt_cast_int(&y->k->b, source, type);
}

static void run_elementwise(body *y, tt_op *op) {
  kernel *k = y->k;
  tt_value **operands = TT_NEW_ARRAY(k->arena, tt_value *, op->num_operands);
  tt_type **types = TT_NEW_ARRAY(k->arena, tt_type *, op->num_results);
  for (int i = 0; i < op->num_operands; i++)
    operands[i] = tt_body_value(k, &y->values, op->operands[i]);
  tt_spread_all(k, op->num_operands, operands);
  for (int i = 0; i < op->num_results; i++)
    types[i] = tt_with_element(operands[0]->type, tt_kernel_type(op->results[i]->type));
  tt_op *tiled = tt_build_like(&k->b, op, (tt_values){operands, op->num_operands}, (tt_types){types, op->num_results});
  for (int i = 0; i < op->num_results; i++)
    tt_map_put(&y->values, op->results[i], tiled->results[i]);
}

static void run_op(body *y, tt_op *op) {
  tt_value *tile = NULL;
  switch (op->kind) {
  case TT_ARITH_CONSTANT: tile = tt_kernel_scalar(y->k, tt_result(op)); break;
  case TT_LINALG_INDEX:
  case TT_AFFINE_APPLY: tile = tt_evaluate_index(y->k, index_expr(y, tt_result(op)), tt_i64(y->k->b.ctx)); break;
  case TT_ARITH_INDEX_CAST:
  case TT_ARITH_INDEX_CASTUI: tile = run_index_cast(y, op); break;
  case TT_TENSOR_EXTRACT: tile = run_extract(y, op); break;
  case TT_TENSOR_DIM: tile = run_dim(y, op); break;
  case TT_SCF_IF: run_condition(y, op); break;
  case TT_CF_ASSERT: run_assertion(y, op); break;
  default: run_elementwise(y, op);
  }
  if (tile)
    tt_map_put(&y->values, tt_result(op), tile);
}

static bool lacks_operand(const body *y, const tt_op *op) {
  for (int i = 0; i < op->num_operands; i++)
    if (tt_is_defined_within(op->operands[i], y->op) && !tt_map_get(&y->values, op->operands[i]))
      return true;
  return false;
}

static void run_block(body *y, tt_block *block) {
  for (tt_op *op = block->first; op != block->last; op = op->next) {
    tt_builder_locate(&y->k->b, op);
    if (!lacks_operand(y, op))
      run_op(y, op);
  }
}

tt_map tt_run_body(kernel *k, const tt_structured *s, const position *loops, tt_value *const *totals) {
  body y = {k, s->op, loops, {.arena = k->arena}};
  for (int i = 0; i < s->inputs.count; i++) {
    position p = tt_operand_at(s, i, loops);
    tt_value *input = s->inputs.at[i];
    if (tt_body_reads(s, i))
      tt_map_put(&y.values, s->body->args[i],
                 tt_is_tensor(input->type) ? tt_element_of(k, input, &p) : tt_kernel_scalar(k, input));
  }
  for (int i = 0; totals && i < s->inits.count; i++)
    if (totals[i])
      tt_map_put(&y.values, s->body->args[s->inputs.count + i], totals[i]);
  run_block(&y, s->body);
  tt_builder_locate(&k->b, s->op);
  return y.values;
}

// Tensors

static tt_value *computed_element(kernel *k, const tt_structured *s, const tt_value *result, const position *p) {
  tt_value **tiles = TT_NEW_ARRAY(k->arena, tt_value *, s->inits.count);
  if (tt_combined_loops(s)) {
    tt_reduce_rows(k, s, p, tiles);
  } else {
    for (int i = 0; i < s->inits.count; i++)
      tiles[i] = tt_body_reads(s, s->inputs.count + i) ? tt_element_of(k, s->inits.at[i], p) : NULL;
    position loops = tt_loops_at(s, p, NULL);
    tt_map values = tt_run_body(k, s, &loops, tiles);
    for (int i = 0; i < s->inits.count; i++)
      tiles[i] = tt_body_value(k, &values, s->body->last->operands[i]);
  }
  for (int i = 0; i < s->inits.count; i++)
    tt_remember_element(k, s->op->results[i], p, tiles[i]);
  return tiles[result->index];
}

/// Sets the position in the slice, and returns where it is within it.
static tt_value *find_in_slice(kernel *k, const tt_op *op, const position *p, position *inner) {
  tt_slice slice = tt_slice_of(op);
  tt_type *whole = tt_result(op)->type;
  tt_value *inside = NULL;
  for (int d = 0; d < p->rank; d++) {
    tt_type *type = tt_counter_type(k, whole->shape[d]);
    tt_expr *stride = tt_kernel_expr(k, slice.strides.at[d]);
    tt_expr *distance = tt_expr_sub(p->at[d], tt_kernel_expr(k, slice.offsets.at[d]));
    bool is_dense = tt_mixed_is(slice.strides.at[d], 1);
    tt_expr *index = is_dense ? distance : tt_expr_binary(TT_EXPR_FLOORDIV, distance, stride);
    if (!(slice.dropped >> d & 1))
      inner->at[inner->rank++] = index;
    if (is_dense && whole->shape[d] != TT_DYNAMIC && tt_mixed_is(slice.sizes.at[d], whole->shape[d]))
      continue;
    tt_value *size = tt_kernel_mixed(k, slice.sizes.at[d], type);
    inside = tt_both(k, inside, tt_tile_compare(k, TT_CMPI_ULT, tt_evaluate_index(k, index, type), size));
    if (is_dense)
      continue;
    tt_value *rest = tt_evaluate_index(k, tt_expr_binary(TT_EXPR_MOD, distance, stride), type);
    inside = tt_both(k, inside, tt_tile_compare(k, TT_CMPI_EQ, rest, tt_constant_int(&k->b, type, 0)));
  }
  return inside;
}

static tt_value *inserted_element(kernel *k, const tt_op *op, const position *p) {
  position inner = {0};
  tt_value *outer = k->frame.guard, *inside = find_in_slice(k, op, p, &inner);
  k->frame.guard = tt_both(k, outer, inside);
  tt_value *inserted = tt_element_of(k, op->operands[0], &inner);
  k->frame.guard = outer;
  if (!inside)
    return inserted;
  tt_value *old = tt_element_of(k, op->operands[1], p);
  uint64_t bits;
  bool pads_with_zeros = tt_defined_by(inserted, TT_TRITON_LOAD) && tt_match_bits(old, &bits) && !bits;
  return pads_with_zeros ? inserted : tt_tile_select(k, inside, inserted, old);
}

static tt_value *build_element(kernel *k, tt_value *tensor, const position *p) {
  tt_op *op = tensor->op;
  uint64_t bits = 0;
  if (tt_defined_by(tensor, TT_TENSOR_EMPTY) || tt_match_bits(tensor, &bits))
    return tt_constant_bits(&k->b, tt_kernel_type(tensor->type->element), bits);
  if (!op || (!tt_map_get(&k->members, op) && (!tt_is_kernel_view(op) || k->views++ >= MAX_VIEWS)))
    return tt_load_tile(k, tensor, p);
  tt_structured s;
  if (tt_as_structured(op, &s))
    return computed_element(k, &s, tensor, p);
  if (op->kind == TT_TENSOR_INSERT_SLICE)
    return inserted_element(k, op, p);
  position source = tt_source_at(k, op, p);
  return tt_element_of(k, op->operands[0], &source);
}

tt_value *tt_element_of(kernel *k, tt_value *tensor, const position *p) {
  for (const known *e = tt_map_get(k->frame.known, tensor); e; e = e->next)
    if (e->guard == k->frame.guard && !memcmp(e->at.at, p->at, sizeof p->at))
      return e->tile;
  tt_value *tile = build_element(k, tensor, p);
  tt_remember_element(k, tensor, p, tile);
  return tile;
}
