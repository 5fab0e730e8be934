// Gathers, scatters, and the greatest elements of a tensor.

#include "Expansions.h"

#include <string.h>

/// An scf.for from 0 to `size`. The builder moves into it.
static tt_op *open_loop(tt_builder *b, tt_mixed size, tt_values carried) {
  tt_value *zero = tt_constant_index(b, 0), *one = tt_constant_index(b, 1);
  tt_op *loop = tt_scf_for(b, zero, tt_mixed_value(b, size), one, carried);
  *b = tt_builder_at_end(tt_scf_for_body(loop));
  return loop;
}

/// Ends the innermost loop, and returns its results.
static tt_values close_loop(tt_builder *b, tt_values yielded) {
  tt_op *loop = tt_parent_op(tt_scf_yield(b, yielded));
  *b = tt_builder_after(loop);
  return tt_results(loop);
}

// tensor.gather and scatter. Each row of the indices picks a slice of the whole. The picked side has a dimension for
// each of the indices but the last, and then those of a slice, with or without the picked ones.

typedef struct picking {
  tt_value *whole, *picked, *indices;
  tt_ints dims;
  int batch_rank;
  uint32_t mask;    // of `dims`
  uint32_t dropped; // the dimensions of the whole that the picked side lacks
} picking;

static picking picking_of(const tt_op *op) {
  bool gathers = op->kind == TT_TENSOR_GATHER;
  picking p = {.whole = op->operands[!gathers],
               .picked = gathers ? tt_result(op) : op->operands[0],
               .indices = op->operands[op->num_operands - 1],
               .dims = tt_attr_ints(op->props[0])};
  p.batch_rank = p.indices->type->rank - 1;
  for (int i = 0; i < p.dims.count; i++)
    p.mask |= UINT32_C(1) << (p.dims.at[i] & (TT_MAX_DIMS - 1));
  p.dropped = p.picked->type->rank < p.batch_rank + p.whole->type->rank ? p.mask : 0;
  return p;
}

bool tt_tensor_picking_verify(tt_op *op) {
  picking p = picking_of(op);
  tt_type *whole = p.whole->type, *indices = p.indices->type;
  if (!tt_check_dimensions(op, p.dims, whole->rank, &p.mask))
    return false;
  bool ok = p.dims.count && indices->rank && indices->shape[p.batch_rank] == p.dims.count &&
            tt_is_scalar_integer(indices->element);
  for (int i = 1; i < p.dims.count; i++)
    ok &= p.dims.at[i] > p.dims.at[i - 1];
  if (!ok)
    return tt_op_error(op, "%s lists dimensions in rising order, and a row of its indices has an integer for each",
                       op->info->name);
  if (op->kind == TT_TENSOR_SCATTER && !tt_tensor_scatter_unique(op))
    return tt_op_error(op, "%s must promise with `unique` that no two rows of indices are equal", op->info->name);
  int64_t shape[2 * TT_MAX_DIMS];
  int rank = p.batch_rank;
  memcpy(shape, indices->shape, sizeof(int64_t) * (size_t)rank);
  for (int d = 0; d < whole->rank; d++)
    if (!(p.dropped >> d & 1))
      shape[rank++] = p.mask >> d & 1 ? 1 : whole->shape[d];
  return tt_check_range(op, "rank", rank, 0, TT_MAX_DIMS) &&
         tt_check_type(op, op->kind == TT_TENSOR_GATHER ? "result" : "source", p.picked->type,
                       tt_with_shape(whole, rank, shape));
}

/// Sets the picked dimensions of `place` from the row of indices at `batch`.
static void read_row(tt_builder *b, const picking *p, tt_mixed_list batch, tt_mixed_list *place) {
  batch.count = p->batch_rank + 1;
  for (int i = 0; i < p->dims.count; i++) {
    batch.at[p->batch_rank] = tt_static(i);
    tt_value *index = tt_tensor_extract(b, p->indices, tt_mixed_to_values(b, batch));
    place->at[p->dims.at[i]] = tt_dynamic(tt_cast_int(b, index, tt_index_type(b->ctx)));
  }
}

void tt_expand_gather(tt_builder *b, tt_op *op, tt_value **results) {
  picking p = picking_of(op);
  int rank = p.whole->type->rank;
  tt_mixed_list sizes = {0}, at = {0}, place = {.count = rank};
  for (int d = 0; d < p.batch_rank; d++)
    tt_mixed_push(&sizes, tt_dim(b, p.indices, d));
  for (int d = 0; d < rank; d++)
    if (!(p.dropped >> d & 1))
      tt_mixed_push(&sizes, p.mask >> d & 1 ? tt_static(1) : tt_dim(b, p.whole, d));
  tt_attr *map = tt_identity_map(b->ctx, sizes.count);
  tt_op *generic =
      tt_linalg_generic(b, TT_NO_VALUES, TT_VALUES(tt_empty_tensor(b, sizes, p.whole->type->element)), &map, 0);
  tt_builder body = tt_builder_at_end(tt_linalg_generic_body(generic));
  while (at.count < sizes.count)
    tt_mixed_push(&at, tt_dynamic(tt_linalg_index(&body, at.count)));
  for (int d = 0, loop = p.batch_rank; d < rank; d++)
    if (!(p.dropped >> d & 1))
      place.at[d] = at.at[loop++];
  read_row(&body, &p, at, &place);
  tt_linalg_yield(&body, TT_VALUES(tt_tensor_extract(&body, p.whole, tt_mixed_to_values(&body, place))));
  results[0] = tt_result(generic);
}

void tt_expand_scatter(tt_builder *b, tt_op *op, tt_value **results) {
  picking p = picking_of(op);
  tt_slice from = tt_whole_slice(b, p.picked), to = tt_whole_slice(b, p.whole);
  tt_values whole = {&p.whole, 1};
  for (int d = 0; d < p.batch_rank; d++) {
    tt_op *loop = open_loop(b, from.sizes.at[d], whole);
    whole = tt_scf_for_carried(loop);
    from.offsets.at[d] = tt_dynamic(tt_scf_for_counter(loop));
    from.sizes.at[d] = tt_static(1);
    from.dropped |= UINT32_C(1) << d;
  }
  for (int i = 0; i < p.dims.count; i++)
    to.sizes.at[p.dims.at[i]] = tt_static(1);
  to.dropped = p.dropped;
  read_row(b, &p, from.offsets, &to.offsets);
  results[0] = tt_insert_slice(b, tt_extract_slice(b, p.picked, &from), whole.at[0], &to);
  for (int d = 0; d < p.batch_rank; d++)
    results[0] = close_loop(b, (tt_values){results, 1}).at[0];
}

// tm_tensor.topk

static tt_value *read_element(tt_builder *b, tt_value *array, tt_values place) {
  return (tt_is_tensor(array->type) ? tt_tensor_extract : tt_memref_load)(b, array, place);
}

static tt_value *write_element(tt_builder *b, tt_value *x, tt_value *array, tt_values place) {
  if (tt_is_tensor(array->type))
    return tt_tensor_insert(b, x, array, place);
  tt_memref_store(b, x, array, place);
  return array;
}

static tt_value *beats(tt_builder *b, const tt_op *op, tt_value *x, tt_value *y) {
  const tt_block *body = tt_tm_tensor_topk_body(op);
  tt_map map = {.arena = &b->module->arena};
  tt_map_put(&map, body->args[0], x);
  tt_map_put(&map, body->args[1], y);
  for (const tt_op *inner = body->first; inner != body->last; inner = inner->next)
    tt_clone(b, inner, &map);
  return tt_mapped(&map, body->last->operands[0]);
}

enum { VALUE, INDEX, VALUES, INDICES, STATE };

/// Leaves at `place` the better of what is there and what is in hand, and keeps the other in hand.
static void exchange(tt_builder *b, const tt_op *op, tt_values place, tt_value **state) {
  tt_value *old[2], *wins[2];
  for (int i = 0; i < 2; i++)
    old[i] = read_element(b, state[VALUES + i], place);
  wins[VALUE] = beats(b, op, state[VALUE], old[VALUE]);
  tt_value *ties = tt_arith_cmpi(b, TT_CMPI_EQ, wins[VALUE], beats(b, op, old[VALUE], state[VALUE]));
  tt_value *is_earlier = tt_arith_cmpi(b, TT_CMPI_SLT, state[INDEX], old[INDEX]);
  wins[INDEX] = tt_arith_ori(b, wins[VALUE], tt_arith_andi(b, ties, is_earlier));
  for (int i = 0; i < 2; i++) {
    state[VALUES + i] = write_element(b, tt_arith_select(b, wins[i], state[i], old[i]), state[VALUES + i], place);
    state[i] = tt_arith_select(b, wins[i], old[i], state[i]);
  }
}

static void take(tt_value **to, tt_values values) { memcpy(to, values.at, sizeof(tt_value *) * (size_t)values.count); }

void tt_expand_topk(tt_builder *b, tt_op *op, tt_value **results) {
  tt_values inputs = tt_tm_tensor_topk_inputs(op), inits = tt_tm_tensor_topk_inits(op);
  tt_value *state[STATE] = {[VALUES] = inits.at[0], [INDICES] = inits.at[1]}, *at[TT_MAX_DIMS];
  int dim = (int)tt_tm_tensor_topk_dimension(op);
  tt_mixed_list sizes = tt_dims(b, inputs.at[0]);
  tt_mixed kept = tt_dim(b, inits.at[0], dim);
  tt_values place = {at, sizes.count}, tensors = {state + VALUES, op->num_results};
  for (int d = 0; d < sizes.count; d++) {
    tt_op *loop = open_loop(b, sizes.at[d], tensors);
    at[d] = tt_scf_for_counter(loop);
    take(state + VALUES, tt_scf_for_carried(loop));
  }
  state[VALUE] = read_element(b, inputs.at[0], place);
  state[INDEX] =
      inputs.count > 1 ? read_element(b, inputs.at[1], place) : tt_cast_int(b, at[dim], inits.at[1]->type->element);
  tt_values carried = {state, VALUES + op->num_results};
  tt_op *loop = open_loop(b, kept, carried);
  at[dim] = tt_scf_for_counter(loop);
  take(state, tt_scf_for_carried(loop));
  exchange(b, op, place, state);
  take(state, close_loop(b, carried));
  for (int d = 0; d < sizes.count; d++)
    take(state + VALUES, close_loop(b, tensors));
  for (int i = 0; i < op->num_results; i++)
    results[i] = state[VALUES + i];
}
