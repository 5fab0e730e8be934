// A loop that only adds each trip's reduction to a running total need not bring the threads' parts together each time.
// Each thread keeps a total of its own, and those are reduced once, after the loop.
//
// The loop may also scale its total, as an online softmax does, if the factor lies between 0 and 1. A larger one could
// overflow a part and not the whole.
//
// Needs layouts that are final.

#include "Dots.h"
#include "Layouts/Rules.h"
#include "tt/Analysis/Reductions.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/TritonGPU/Passes.h"

#include <math.h>

/// carried = step(carried * factor, reduce(tile))
typedef struct total {
  tt_op *loop, *reduce, *step;
  int index;
  tt_value *factor; // or NULL
  tt_combining_kind kind;
  tt_arena *arena;
} total;

/// What `value` is in another layout, if nothing else uses any of its forms. Else NULL.
static tt_value *private_source(tt_value *value) {
  while (tt_has_one_use(value) && tt_defined_by(value, TT_TTG_CONVERT_LAYOUT))
    value = value->op->operands[0];
  return tt_has_one_use(value) ? value : NULL;
}

static tt_op *source_op(tt_value *value, int kind) { return tt_defined_by(tt_skip_conversions(value), kind); }
static bool are_same(tt_value *a, tt_value *b) { return tt_skip_conversions(a) == tt_skip_conversions(b); }

/// A softmax replaces a maximum of -inf, since it would subtract that from itself. Returns the maximum.
static tt_value *without_guard(tt_value *value) {
  tt_op *select = source_op(value, TT_ARITH_SELECT);
  tt_op *test = select ? source_op(tt_arith_select_condition(select), TT_ARITH_CMPF) : NULL;
  if (!test || tt_float_or_nan(test->operands[1]) != -INFINITY)
    return value;
  bool if_equal = tt_arith_cmpf_predicate(test) == TT_CMPF_OEQ;
  tt_value *kept = if_equal ? tt_arith_select_false_value(select) : tt_arith_select_true_value(select);
  tt_value *other = if_equal ? tt_arith_select_true_value(select) : tt_arith_select_false_value(select);
  bool guards = (if_equal || tt_arith_cmpf_predicate(test) == TT_CMPF_OGT) && are_same(kept, test->operands[0]);
  return guards && isfinite(tt_float_or_nan(other)) ? kept : value;
}

/// Whether `factor` is exp(x - max(x, y)).
static bool is_decay(tt_value *factor) {
  tt_op *power = tt_skip_conversions(factor)->op;
  if (!power || (power->kind != TT_MATH_EXP && power->kind != TT_MATH_EXP2))
    return false;
  tt_op *difference = source_op(power->operands[0], TT_ARITH_SUBF);
  tt_op *larger = difference ? tt_skip_conversions(without_guard(difference->operands[1]))->op : NULL;
  return larger && (larger->kind == TT_ARITH_MAXNUMF || larger->kind == TT_ARITH_MAXIMUMF) &&
         (are_same(larger->operands[0], difference->operands[0]) ||
          are_same(larger->operands[1], difference->operands[0]));
}

static bool continues_total(total *t, tt_value *value) {
  tt_value *carried = tt_scf_for_carried(t->loop).at[t->index];
  if (value == carried)
    return true;
  tt_op *product = value && t->step->kind == TT_ARITH_ADDF ? tt_defined_by(value, TT_ARITH_MULF) : NULL;
  for (int side = 0; product && side < 2; side++)
    if (private_source(product->operands[side]) == carried && is_decay(product->operands[!side]))
      t->factor = product->operands[!side];
  return t->factor != NULL;
}

static bool find_total(total *t) {
  tt_value *next = private_source(tt_scf_for_yield(t->loop)->operands[t->index]);
  t->step = next ? next->op : NULL;
  if (!t->step || t->step->num_operands != 2 || !tt_is_number_like(next->type) || tt_element_bits(next->type) < 32 ||
      (t->step->kind == TT_ARITH_ADDF && !tt_may_fuse_floats(t->loop)))
    return false;
  for (int side = 0; side < 2; side++) {
    tt_value *term = private_source(t->step->operands[side]);
    t->reduce = term ? tt_defined_by(term, TT_TRITON_REDUCE) : NULL;
    if (t->reduce && t->reduce->block == tt_scf_for_body(t->loop) && t->reduce->num_operands == 1 &&
        tt_combines_by_kind(t->reduce, &t->kind) && t->kind != TT_COMBINE_MUL &&
        tt_triton_reduce_combine(t->reduce)->first->kind == t->step->kind &&
        continues_total(t, private_source(t->step->operands[!side])))
      return true;
  }
  return false;
}

static tt_type *type_of(const tt_layout *layout, tt_type *element) {
  int64_t sizes[TT_MAX_RANK];
  for (int dim = 0; dim < layout->shape.rank; dim++)
    sizes[dim] = INT64_C(1) << layout->shape.bits[dim];
  return tt_tensor_type(layout->shape.rank, sizes, element, tt_layout_attr(element->ctx, layout));
}

static tt_value *reshape(tt_builder *b, tt_value *tile, tt_tile_shape shape) {
  tt_layout layout = *tt_layout_of(tile->type);
  layout.shape = shape;
  return tt_triton_reshape(b, type_of(&layout, tile->type->element), tile);
}

static tt_value *reduce_like(tt_builder *b, const total *t, tt_value *tile, int axis, tt_type *type) {
  tt_op *copy = tt_clone(b, t->reduce, &(tt_map){.arena = t->arena});
  tt_set_operand(copy, 0, tile);
  tt_triton_reduce_set_axis(copy, axis);
  tt_result(copy)->type = type;
  return tt_result(copy);
}

/// Reduces those bits of the axis that lie above and below the bits of `threads`, and so within each thread.
static tt_value *reduce_in_threads(tt_builder *b, const total *t, uint32_t threads) {
  static const int64_t order[] = {0, 2, 4, 1, 3};
  tt_value *tile = t->reduce->operands[0];
  tt_tile_shape shape = tt_layout_of(tile->type)->shape;
  int axis = (int)tt_triton_reduce_axis(t->reduce), after = tt_tile_shift(&shape, axis), all = shape.bits[axis];
  int low = __builtin_ctz(threads) - after, kept = 32 - __builtin_clz(threads) - after - low;
  if (kept == all)
    return tile;
  int before = tt_tile_bits(&shape) - after - all;
  tile = reshape(b, tile, (tt_tile_shape){5, {before, all - kept - low, kept, low, after}});
  tt_layout layout = tt_layout_transpose(tt_layout_of(tile->type), (int[]){0, 2, 4, 1, 3});
  tile = tt_triton_trans(b, type_of(&layout, tile->type->element), tile, (tt_ints){order, TT_COUNT(order)});
  tile = reshape(b, tile, (tt_tile_shape){2, {before + kept + after, all - kept}});
  layout = tt_layout_remove_dim(tt_layout_of(tile->type), 1);
  shape.bits[axis] = (uint8_t)kept;
  return reshape(b, reduce_like(b, t, tile, 1, type_of(&layout, tile->type->element)), shape);
}

/// Repeats something like the reduction's result along its axis.
static tt_value *spread(tt_builder *b, const total *t, tt_value *value, tt_type *parts) {
  if (!tt_is_tensor(value->type))
    return tt_triton_splat(b, parts, value);
  int axis = (int)tt_triton_reduce_axis(t->reduce);
  tt_tile_shape shape = tt_layout_of(parts)->shape;
  shape.bits[axis] = 0;
  tt_layout thin = tt_layout_unbroadcast(tt_layout_of(parts), &shape);
  value = tt_convert_layout(b, tt_skip_conversions(value), tt_result(t->reduce)->type->encoding);
  return tt_triton_broadcast(b, parts, tt_triton_expand_dims(b, type_of(&thin, parts->element), value, axis));
}

/// The first part starts from the loop's initial value.
static tt_value *first_parts(tt_builder *b, const total *t, tt_type *parts) {
  tt_layout line = *tt_layout_of(parts);
  tt_tile_shape shape = line.shape;
  line.shape = (tt_tile_shape){1, {(uint8_t)tt_tile_bits(&shape)}};
  tt_value *index = tt_triton_make_range(b, type_of(&line, tt_i32(b->ctx)), 0, parts->num_elements);
  index = reshape(b, index, shape);
  uint32_t axis = tt_tile_mask(&shape, (int)tt_triton_reduce_axis(t->reduce));
  index = tt_arith_andi(b, index, tt_constant_int(b, index->type, axis));
  tt_value *is_first = tt_arith_cmpi(b, TT_CMPI_EQ, index, tt_constant_int(b, index->type, 0));
  tt_value *initial = spread(b, t, tt_scf_for_inits(t->loop).at[t->index], parts);
  return tt_arith_select(b, is_first, initial, tt_neutral_value(b, t->kind, parts));
}

static bool defer(const total *t) {
  const tt_layout *layout = tt_layout_of(t->reduce->operands[0]->type);
  int axis = (int)tt_triton_reduce_axis(t->reduce);
  uint32_t threads = tt_tile_mask(&layout->shape, axis) & ~tt_linear_image_bits(&layout->reg);
  if (!threads)
    return false;
  tt_builder b = tt_builder_after(t->reduce), before = tt_builder_before(t->loop), after = tt_builder_after(t->loop);
  tt_value *term = reduce_in_threads(&b, t, threads);
  tt_value *carried = tt_scf_for_add_carried(t->loop, first_parts(&before, t, term->type));
  b = tt_builder_before(t->step);
  tt_value *so_far = t->factor ? tt_arith_mulf(&b, carried, spread(&b, t, t->factor, term->type)) : carried;
  tt_op *yield = tt_scf_for_yield(t->loop),
        *step = tt_build_like(&b, t->step, TT_VALUES(so_far, term), TT_TYPES(term->type));
  tt_set_operand(yield, t->loop->num_results - 1, tt_result(step));
  tt_set_operand(yield, t->index, tt_scf_for_inits(t->loop).at[t->index]);

  tt_value *old = t->loop->results[t->index], *parts = t->loop->results[t->loop->num_results - 1];
  tt_value *whole = reduce_like(&after, t, parts, axis, tt_result(t->reduce)->type);
  tt_replace_all_uses(old, tt_is_tensor(old->type) ? tt_convert_layout(&after, whole, old->type->encoding) : whole);
  tt_replace_all_uses(tt_scf_for_carried(t->loop).at[t->index], tt_scf_for_inits(t->loop).at[t->index]);
  tt_scf_for_erase_carried(t->loop, t->index);
  return true;
}

bool tt_tritongpu_defer_reductions(tt_op *function, tt_arena *arena) {
  if (!tt_contains_op(function, TT_TRITON_REDUCE) || !tt_has_layouts(function))
    return true;
  bool changed = false;
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    for (int i = (*op)->kind == TT_SCF_FOR ? (*op)->num_results : 0; i-- > 0;) {
      total t = {.loop = *op, .index = i, .arena = arena};
      changed |= find_total(&t) && !tt_op_attr(t.reduce, TT_DEALT_ATTR) && defer(&t);
    }
  if (changed)
    tt_erase_dead_ops(function);
  return true;
}
