// Steps that give an op other loops over the same elements: in another order, merged, or without those of one
// iteration.

#include "tt/IR/Dialect/Shapes.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Linalg/Tiling.h"

static void move_body(tt_op *op, tt_op *generic) {
  tt_erase_block(tt_linalg_generic_body(generic));
  tt_move_blocks(&op->regions[0], &generic->regions[0]);
  if (op->kind == TT_LINALG_GENERIC)
    generic->attrs = op->attrs;
}

tt_op *tt_interchange(tt_op *op, tt_ints order) {
  tt_structured s;
  if (!tt_as_structured(op, &s) || (order.count && order.count != s.num_loops))
    return NULL;
  tt_builder b = tt_builder_before(op);
  tt_expr *places[TT_MAX_DIMS] = {0};
  uint32_t reductions = 0;
  for (int i = 0; i < s.num_loops; i++) {
    int64_t loop = order.count ? order.at[i] : i;
    if (loop < 0 || loop >= s.num_loops || places[loop])
      return NULL;
    places[loop] = tt_expr_dim(b.ctx, i);
    reductions |= (s.reductions >> loop & 1) << i;
  }
  tt_attr *renaming = tt_affine_map(b.ctx, s.num_loops, 0, s.num_loops, places);
  tt_attr **maps = TT_NEW_ARRAY(&b.module->arena, tt_attr *, op->num_operands);
  for (int i = 0; i < op->num_operands; i++)
    maps[i] = tt_compose_maps(b.ctx, s.maps[i], renaming);
  TT_FOR_NESTED_OPS (inner, op)
    if (inner->kind == TT_LINALG_INDEX && tt_enclosing_op(inner, TT_TRAIT_STRUCTURED) == op)
      tt_linalg_index_set_dim(inner, places[tt_linalg_index_dim(inner)]->value);
  tt_op *generic = tt_linalg_generic(&b, s.inputs, s.inits, maps, reductions);
  move_body(op, generic);
  tt_replace_results(NULL, op, tt_results(generic));
  return generic;
}

/// The dimension of an operand that is `outer` and is followed by `inner`, once loops of one iteration are left out. -1
/// if the operand has neither loop, and -2 if it has them in another way.
static int merged_dim(const tt_structured *s, int operand, int outer, int inner) {
  int64_t ranges[TT_MAX_DIMS];
  tt_static_loop_ranges(s, ranges);
  tt_context *ctx = tt_op_context(s->op);
  tt_expr *dims[TT_MAX_DIMS];
  for (int loop = 0; loop < s->num_loops; loop++)
    dims[loop] = ranges[loop] == 1 ? tt_expr_constant(ctx, 0) : tt_expr_dim(ctx, loop);
  tt_attr *map = s->maps[operand];
  tt_value *value = s->op->operands[operand];
  int found = -1;
  for (int d = 0; d < map->count; d++) {
    if (!(map->exprs[d]->dims & (UINT64_C(1) << outer | UINT64_C(1) << inner)))
      continue;
    if (found >= 0 || d + 1 == map->count || tt_defined_by(value, TT_TENSOR_EXTRACT_SLICE))
      return -2;
    found = d++;
    for (int i = 0; i < 2; i++)
      if (tt_expr_replace(map->exprs[found + i], dims, NULL) != tt_expr_dim(ctx, i ? inner : outer) ||
          value->type->shape[found + i] != ranges[i ? inner : outer] || value->type->shape[found + i] == TT_DYNAMIC)
        return -2;
  }
  return found;
}

bool tt_can_merge_inner_loops(const tt_structured *s) {
  tt_attr *map = s->inits.count ? s->maps[s->inputs.count] : NULL;
  if (!map || map->count < 2 || !tt_is_on_tensors(s->op) || tt_body_uses_indices(s) ||
      !tt_is_projected_permutation(map, false))
    return false;
  int outer = tt_map_dim(map, map->count - 2), inner = tt_map_dim(map, map->count - 1);
  for (int i = 0; i < s->op->num_operands; i++)
    if (merged_dim(s, i, outer, inner) < -(i < s->inputs.count))
      return false;
  return !tt_is_reduction_loop(s, outer) && !tt_is_reduction_loop(s, inner);
}

static tt_reassociation joining(int rank, int dim) {
  tt_reassociation groups = {.count = rank - 1};
  for (int i = 0; i < rank; i++)
    groups.starts[i] = i + (i > dim);
  return groups;
}

tt_op *tt_merge_inner_loops(tt_op *op) {
  tt_structured s;
  if (!tt_as_structured(op, &s) || !tt_can_merge_inner_loops(&s))
    return NULL;
  tt_builder b = tt_builder_before(op);
  tt_attr *result = s.maps[s.inputs.count];
  int outer = tt_map_dim(result, result->count - 2), inner = tt_map_dim(result, result->count - 1);
  tt_expr *places[TT_MAX_DIMS], *subscripts[TT_MAX_DIMS];
  uint32_t reductions = 0;
  for (int loop = 0; loop < s.num_loops; loop++) {
    places[loop] = tt_expr_dim(b.ctx, loop - (loop > outer));
    reductions |= (s.reductions >> loop & 1) << (loop - (loop > outer));
  }
  tt_value **operands = TT_NEW_ARRAY(&b.module->arena, tt_value *, op->num_operands);
  tt_attr **maps = TT_NEW_ARRAY(&b.module->arena, tt_attr *, op->num_operands);
  for (int i = 0; i < op->num_operands; i++) {
    int dim = merged_dim(&s, i, outer, inner), count = 0;
    for (int d = 0; d < s.maps[i]->count; d++)
      if (d != dim)
        subscripts[count++] =
            dim >= 0 && d == dim + 1 ? places[inner] : tt_expr_replace(s.maps[i]->exprs[d], places, NULL);
    maps[i] = tt_affine_map(b.ctx, s.num_loops - 1, 0, count, subscripts);
    tt_reassociation groups = joining(s.maps[i]->count, dim);
    operands[i] = dim < 0 ? op->operands[i] : tt_collapse_shape(&b, op->operands[i], &groups);
  }
  tt_op *merged = tt_linalg_generic(&b, (tt_values){operands, s.inputs.count},
                                    (tt_values){operands + s.inputs.count, s.inits.count}, maps, reductions);
  for (int i = 0; i < op->num_results; i++) {
    tt_reassociation groups = joining(s.inits.at[i]->type->rank, merged_dim(&s, s.inputs.count + i, outer, inner));
    tt_value *whole = tt_expand_shape(&b, merged->results[i], &groups, tt_dims(&b, s.inits.at[i]));
    tt_replace_all_uses(op->results[i], tt_cast_shaped(&b, whole, op->results[i]->type));
  }
  move_body(op, merged);
  tt_erase_op(op);
  return merged;
}

static int with_one_window_less(int kind) {
  switch (kind) {
  case TT_LINALG_CONV_2D: return TT_LINALG_CONV_1D;
  case TT_LINALG_CONV_3D: return TT_LINALG_CONV_2D;
  case TT_LINALG_CONV_2D_NHWC_HWCF: return TT_LINALG_CONV_1D_NWC_WCF;
  case TT_LINALG_CONV_2D_NCHW_FCHW: return TT_LINALG_CONV_1D_NCW_FCW;
  case TT_LINALG_CONV_3D_NDHWC_DHWCF: return TT_LINALG_CONV_2D_NHWC_HWCF;
  case TT_LINALG_CONV_3D_NCDHW_FCDHW: return TT_LINALG_CONV_2D_NCHW_FCHW;
  case TT_LINALG_DEPTHWISE_CONV_2D_NHWC_HWC: return TT_LINALG_DEPTHWISE_CONV_1D_NWC_WC;
  case TT_LINALG_DEPTHWISE_CONV_2D_NHWC_HWCM: return TT_LINALG_DEPTHWISE_CONV_1D_NWC_WCM;
  case TT_LINALG_DEPTHWISE_CONV_2D_NCHW_CHW: return TT_LINALG_DEPTHWISE_CONV_1D_NCW_CW;
  case TT_LINALG_POOLING_NHWC_SUM: return TT_LINALG_POOLING_NWC_SUM;
  case TT_LINALG_POOLING_NHWC_MAX: return TT_LINALG_POOLING_NWC_MAX;
  case TT_LINALG_POOLING_NHWC_MIN: return TT_LINALG_POOLING_NWC_MIN;
  case TT_LINALG_POOLING_NHWC_MAX_UNSIGNED: return TT_LINALG_POOLING_NWC_MAX_UNSIGNED;
  case TT_LINALG_POOLING_NHWC_MIN_UNSIGNED: return TT_LINALG_POOLING_NWC_MIN_UNSIGNED;
  case TT_LINALG_POOLING_NCHW_SUM: return TT_LINALG_POOLING_NCW_SUM;
  case TT_LINALG_POOLING_NCHW_MAX: return TT_LINALG_POOLING_NCW_MAX;
  default: return TT_UNKNOWN_OP;
  }
}

/// `strides` or `dilations` without one of its `count` entries.
static tt_attr *without_entry(tt_attr *numbers, int count, int dropped) {
  if (!numbers)
    return NULL;
  uint64_t kept[TT_MAX_DIMS];
  for (int i = 0; i < count - 1; i++)
    kept[i] = tt_dense_at(numbers, i + (i >= dropped));
  return tt_dense_attr(tt_vector_type(count - 1, numbers->type->element), count - 1, kept);
}

static tt_op *drop_window(const tt_structured *s, uint64_t loops, int window, int num_windows) {
  tt_builder b = tt_builder_before(s->op);
  tt_value *operands[3];
  tt_slice slice;
  for (int i = 0; i < 3; i++) {
    slice = tt_whole_slice(&b, s->op->operands[i]);
    for (int d = 0; d < s->maps[i]->count; d++)
      if (s->maps[i]->exprs[d]->dims & loops) {
        slice.sizes.at[d] = tt_static(1);
        slice.dropped |= UINT32_C(1) << d;
      }
    operands[i] = tt_extract_slice(&b, s->op->operands[i], &slice);
  }
  tt_attr *attrs = NULL;
  static const char *const names[] = {"strides", "dilations"};
  for (int i = 0; i < TT_COUNT(names); i++)
    attrs = tt_dict_with(b.ctx, attrs, names[i], without_entry(tt_op_attr(s->op, names[i]), num_windows, window));
  tt_op *smaller =
      tt_linalg_named(&b, with_one_window_less(s->op->kind), (tt_values){operands, 2}, TT_VALUES(operands[2]), attrs);
  if (smaller->num_results)
    tt_replace_all_uses(tt_result(s->op), tt_insert_slice(&b, tt_result(smaller), s->inits.at[0], &slice));
  tt_erase_op(s->op);
  return smaller;
}

/// A reduction of one iteration that shares a subscript with another loop, else -1.
static int single_window(const tt_structured *s) {
  int64_t ranges[TT_MAX_DIMS];
  tt_static_loop_ranges(s, ranges);
  for (int i = 0; i < s->inputs.count; i++)
    for (int d = 0; d < s->maps[i]->count; d++)
      for (int loop = 0; loop < s->num_loops; loop++) {
        uint64_t loops = s->maps[i]->exprs[d]->dims, own = UINT64_C(1) << loop;
        if (loops & s->reductions & own && loops != own && ranges[loop] == 1)
          return loop;
      }
  return -1;
}

/// A subscript that is left as one loop must run over its whole dimension, so the input is cut to that loop's range.
static tt_value *without_window(tt_builder *b, const tt_structured *s, int operand, int window, tt_expr **subscripts,
                                int *count) {
  tt_value *value = s->op->operands[operand];
  if (!(tt_map_used_dims(s->maps[operand]) >> window & 1))
    return value;
  tt_slice slice = tt_whole_slice(b, value);
  *count = 0;
  for (int d = 0; d < s->maps[operand]->count; d++) {
    tt_expr *old = s->maps[operand]->exprs[d], *rest = subscripts[d];
    int loop = rest->kind == TT_EXPR_DIM ? (int)rest->value + (rest->value >= window) : -1;
    if (old->kind == TT_EXPR_DIM && old->value == window) {
      slice.sizes.at[d] = tt_static(1);
      slice.dropped |= UINT32_C(1) << d;
      continue;
    }
    if (old->dims >> window & 1 && loop >= 0)
      slice.sizes.at[d] = tt_loop_ranges(b, s).at[loop];
    subscripts[(*count)++] = rest;
  }
  return tt_extract_slice(b, value, &slice);
}

static tt_op *decompose_generic(const tt_structured *s) {
  int window = single_window(s);
  bool can = window >= 0 && !tt_body_uses_indices(s) && tt_tileable_loops(s) >> window & 1;
  for (int i = s->inputs.count; can && i < s->op->num_operands; i++)
    can = !(tt_map_used_dims(s->maps[i]) >> window & 1);
  if (!can)
    return NULL;
  tt_builder b = tt_builder_before(s->op);
  tt_expr *places[TT_MAX_DIMS], *subscripts[TT_MAX_DIMS];
  uint32_t reductions = 0;
  for (int loop = 0; loop < s->num_loops; loop++) {
    places[loop] = loop == window ? tt_expr_constant(b.ctx, 0) : tt_expr_dim(b.ctx, loop - (loop > window));
    reductions |= (loop != window && s->reductions >> loop & 1 ? UINT32_C(1) : 0) << (loop - (loop > window));
  }
  tt_value **operands = TT_NEW_ARRAY(&b.module->arena, tt_value *, s->op->num_operands);
  tt_attr **maps = TT_NEW_ARRAY(&b.module->arena, tt_attr *, s->op->num_operands);
  for (int i = 0; i < s->op->num_operands; i++) {
    int count = s->maps[i]->count;
    for (int d = 0; d < count; d++)
      subscripts[d] = tt_expr_replace(s->maps[i]->exprs[d], places, NULL);
    operands[i] = without_window(&b, s, i, window, subscripts, &count);
    maps[i] = tt_affine_map(b.ctx, s->num_loops - 1, 0, count, subscripts);
  }
  tt_op *smaller = tt_linalg_generic(&b, (tt_values){operands, s->inputs.count}, s->inits, maps, reductions);
  move_body(s->op, smaller);
  tt_replace_results(NULL, s->op, tt_results(smaller));
  return smaller;
}

tt_op *tt_decompose(tt_op *op) {
  tt_structured s;
  if (op->kind == TT_LINALG_GENERIC && tt_as_structured(op, &s))
    return decompose_generic(&s);
  if (with_one_window_less(op->kind) == TT_UNKNOWN_OP || !tt_as_structured(op, &s) || !tt_tileable_loops(&s))
    return NULL;
  int64_t ranges[TT_MAX_DIMS];
  tt_static_loop_ranges(&s, ranges);
  uint64_t single = 0, found = 0;
  for (int loop = 0; loop < s.num_loops; loop++)
    single |= (uint64_t)(ranges[loop] == 1) << loop;
  int num_windows = 0, window = 0;
  for (int d = 0; d < s.maps[0]->count; d++) {
    uint64_t loops = s.maps[0]->exprs[d]->dims;
    if (__builtin_popcountll(loops) != 2)
      continue;
    if (!found && !(loops & ~single))
      found = loops, window = num_windows;
    num_windows++;
  }
  return found ? drop_window(&s, found, window, num_windows) : NULL;
}
