// Triton 2's tt.reduce names its operation with a number, where today's has a region. The kinds that give an index
// reduce pairs of index and value, in which the lower index wins a tie.

#include "Upgrades.h"

typedef struct reduction {
  int combine;       // an op, or the comparison that picks an index
  int better, equal; // that comparison's predicates
} reduction;

/// By redOp, from 1.
static const reduction reductions[] = {
    {TT_ARITH_ADDI, 0, 0},
    {TT_ARITH_ADDF, 0, 0},
    {TT_ARITH_MINSI, 0, 0},
    {TT_ARITH_MAXSI, 0, 0},
    {TT_ARITH_MINUI, 0, 0},
    {TT_ARITH_MAXUI, 0, 0},
    {TT_ARITH_CMPI, TT_CMPI_SLT, TT_CMPI_EQ},
    {TT_ARITH_CMPI, TT_CMPI_SGT, TT_CMPI_EQ},
    {TT_ARITH_CMPI, TT_CMPI_ULT, TT_CMPI_EQ},
    {TT_ARITH_CMPI, TT_CMPI_UGT, TT_CMPI_EQ},
    {TT_ARITH_MINNUMF, 0, 0},
    {TT_ARITH_MAXNUMF, 0, 0},
    {TT_ARITH_CMPF, TT_CMPF_OLT, TT_CMPF_OEQ},
    {TT_ARITH_CMPF, TT_CMPF_OGT, TT_CMPF_OEQ},
    {TT_ARITH_XORI, 0, 0},
};

/// The kinds for signed integers stand for their twins when the elements are floats.
static int64_t kind_for(int64_t kind, tt_type *element) {
  static const int twins[] = {[1] = 2, [3] = 11, [4] = 12, [7] = 13, [8] = 14};
  return tt_is_float_like(element) && kind < TT_COUNT(twins) && twins[kind] ? twins[kind] : kind;
}

/// The type of the range along an axis of `type`, with `rank` of the sizes in `shape` from `first`.
static tt_type *range_type(tt_type *type, const int64_t *shape, int first, int rank) {
  tt_type *range = tt_tensor_type(rank, shape + first, tt_i32(type->ctx), NULL);
  if (!tt_layout_of(type))
    return range;
  tt_tile_shape line = tt_tile_shape_of(type->rank, shape);
  tt_layout layout = tt_layout_unbroadcast(tt_layout_of(type), &line);
  layout.shape = tt_tile_shape_of_type(range);
  return tt_with_layout(range, &layout);
}

/// Each element's index along the axis.
static tt_value *indices(tt_builder *b, tt_type *type, int axis) {
  int64_t shape[TT_MAX_RANK];
  for (int d = 0; d < type->rank; d++)
    shape[d] = d == axis ? type->shape[d] : 1;
  tt_value *range = tt_emit(b, TT_TRITON_MAKE_RANGE, range_type(type, shape, axis, 1), TT_NO_VALUES, NULL);
  tt_triton_make_range_set_start(range->op, 0);
  tt_triton_make_range_set_end(range->op, shape[axis]);
  for (int rank = 2; rank <= type->rank; rank++) {
    int first = TT_MAX(axis - rank + 1, 0); // dimensions are added in front, and then behind
    range = tt_emit(b, TT_TRITON_EXPAND_DIMS, range_type(type, shape, first, rank), TT_VALUES(range),
                    tt_i32_attr(b->ctx, rank <= axis + 1 ? 0 : rank - 1));
  }
  return tt_emit(b, TT_TRITON_BROADCAST, tt_i32_like(type), TT_VALUES(range), NULL);
}

static tt_value *compare(tt_builder *b, int kind, int predicate, tt_value *lhs, tt_value *rhs) {
  return tt_emit(b, kind, tt_i1(b->ctx), TT_VALUES(lhs, rhs), tt_i64_attr(b->ctx, predicate));
}

static void pick_pair(tt_builder *b, const reduction *r, tt_value *const *args) {
  tt_value *i = args[0], *x = args[1], *j = args[2], *y = args[3];
  tt_value *better = compare(b, r->combine, r->better, x, y);
  tt_value *equal = compare(b, r->combine, r->equal, x, y);
  tt_value *earlier = compare(b, TT_ARITH_CMPI, TT_CMPI_SLT, i, j);
  tt_value *tie = tt_emit(b, TT_ARITH_ANDI, equal->type, TT_VALUES(equal, earlier), NULL);
  tt_value *first = tt_emit(b, TT_ARITH_ORI, equal->type, TT_VALUES(better, tie), NULL);
  tt_value *index = tt_emit(b, TT_ARITH_SELECT, i->type, TT_VALUES(first, i, j), NULL);
  tt_value *value = tt_emit(b, TT_ARITH_SELECT, x->type, TT_VALUES(first, x, y), NULL);
  tt_triton_reduce_return(b, TT_VALUES(index, value));
}

void tt_upgrade_reduce(tt_parser *p, tt_op_state *state, tt_builder *b) {
  if (state->num_regions || state->groups[0].count != 1 || state->results.count != 1)
    return;
  tt_value *source = state->groups[0].at[0];
  int64_t kind = tt_attr_int_or(tt_state_take_attr(p, state, "redOp"), 0), axis = tt_attr_int_or(state->props[0], -1);
  if (kind < 1 || kind > TT_COUNT(reductions) || !source->type || axis < 0 || axis >= source->type->rank) {
    tt_parse_error(p, tt_op_position(p), "tt.reduce needs an axis of its tensor, and a region or a redOp from 1 to %d",
                   TT_COUNT(reductions));
    return;
  }
  const reduction *r = &reductions[kind_for(kind, source->type->element) - 1];
  tt_type *element = source->type->element, *i32 = tt_i32(b->ctx);
  bool gives_index = r->combine == TT_ARITH_CMPI || r->combine == TT_ARITH_CMPF;
  tt_builder body = *b;
  body.block = tt_add_block(tt_add_region(p, state),
                            gives_index ? TT_TYPES(i32, element, i32, element) : TT_TYPES(element, element));
  if (!gives_index) {
    tt_triton_reduce_return(&body, TT_VALUES(tt_emit(&body, r->combine, element, tt_block_args(body.block), NULL)));
    return;
  }
  pick_pair(&body, r, body.block->args);
  tt_type *result = state->results.at[0];
  state->groups[0] = TT_NO_VALUES;
  state->results = TT_NO_TYPES;
  TT_APPEND(p, state->groups[0], tt_value *, indices(b, source->type, (int)axis));
  TT_APPEND(p, state->groups[0], tt_value *, source);
  TT_APPEND(p, state->results, tt_type *, result);
  TT_APPEND(p, state->results, tt_type *, tt_with_element(result, element));
}
