// Merges ops that one Triton op can do together.

#include "Branches.h"
#include "Extremes.h"
#include "Reductions.h"
#include "Shapes.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"

enum { SMALLEST_DOT = 16 };

/// The op of `kind` that defines `value` only for `user`, in the same block.
static tt_op *private_source(tt_value *value, int kind, const tt_op *user) {
  tt_op *op = tt_defined_by(value, kind);
  return op && op->block == user->block && tt_has_one_use(value) && !op->attrs ? op : NULL;
}

static bool is_zero(const tt_value *value) {
  uint64_t bits;
  return tt_match_bits(value, &bits) && !bits;
}

/// An fp8 dot with maxNumImpreciseAcc may drop low bits of its accumulator; a sum outside it is how a kernel avoids
/// that.
static bool add_into_accumulator(tt_rewriter *rw, tt_op *add) {
  for (int side = 0; side < 2; side++) {
    tt_op *dot = private_source(add->operands[side], TT_TRITON_DOT, add);
    if (!dot || !is_zero(tt_triton_dot_c(dot)) ||
        (add->kind == TT_ARITH_ADDF && tt_triton_dot_max_num_imprecise_acc(dot)))
      continue;
    tt_move_before(dot, add);
    tt_triton_dot_set_c(dot, add->operands[!side]);
    tt_replace_op(rw, add, tt_result(dot));
    return true;
  }
  return false;
}

/// Offsets are sign-extended, so a narrower sum must not wrap.
static bool sum_is_exact(const tt_value *first, const tt_value *second) {
  int width = tt_element_bits(first->type);
  int64_t x, y;
  if (first->type != second->type || width == 1)
    return false;
  return width == 64 ||
         (tt_match_int(first, &x) && tt_match_int(second, &y) && tt_sign_extend((uint64_t)(x + y), width) == x + y);
}

/// In a loop only constants merge, since one of the two steps may be invariant.
static bool merge_offsets(tt_rewriter *rw, tt_op *op) {
  tt_op *inner = private_source(tt_triton_addptr_ptr(op), TT_TRITON_ADDPTR, op);
  if (!inner)
    return false;
  tt_value *first = tt_triton_addptr_offset(inner), *second = tt_triton_addptr_offset(op);
  bool constants = tt_constant_attr(first) && tt_constant_attr(second);
  if (!sum_is_exact(first, second) || (!constants && tt_enclosing_op(op, TT_TRAIT_LOOP)))
    return false;
  tt_triton_addptr_set_offset(op, tt_arith_addi(tt_rewriter_before(rw, op), first, second));
  tt_triton_addptr_set_ptr(op, tt_triton_addptr_ptr(inner));
  return true;
}

static bool select_into_load(tt_rewriter *rw, tt_op *op) {
  tt_value *loaded = tt_arith_select_true_value(op), *other = tt_arith_select_false_value(op);
  tt_op *load = tt_defined_by(loaded, TT_TRITON_LOAD);
  tt_value *mask = load ? tt_triton_load_mask(load) : NULL, *condition = tt_arith_select_condition(op);
  if (!mask || op->attrs ||
      (mask != condition && !(tt_defined_by(mask, TT_TRITON_SPLAT) && tt_triton_splat_src(mask->op) == condition)))
    return false;
  tt_value *old = tt_triton_load_other(load);
  if (old != other && !(is_zero(other) && (!old || is_zero(old)))) {
    if (!private_source(loaded, TT_TRITON_LOAD, op) || (!tt_constant_attr(other) && !tt_is_available_at(other, load)))
      return false;
    if (tt_constant_attr(other))
      other = tt_arith_constant(tt_rewriter_before(rw, load), tt_constant_attr(other));
    tt_triton_load_set_other(load, other);
  }
  tt_replace_op(rw, op, loaded);
  return true;
}

/// The matrix that `value` repeats along a new `axis`.
static tt_value *repeated_matrix(tt_value *value, int axis) {
  tt_op *broadcast = tt_defined_by(value, TT_TRITON_BROADCAST);
  tt_op *expand = broadcast ? tt_defined_by(tt_triton_broadcast_src(broadcast), TT_TRITON_EXPAND_DIMS) : NULL;
  if (!expand || tt_triton_expand_dims_axis(expand) != axis)
    return NULL;
  tt_value *matrix = tt_triton_expand_dims_src(expand);
  return matrix->type->num_elements * value->type->shape[axis] == value->type->num_elements ? matrix : NULL;
}

/// sum(a[:, :, None] * b[None, :, :], axis=1) is a dot. It is one of full precision, so it only fuses and reorders.
static bool sum_of_products_to_dot(tt_rewriter *rw, tt_op *op) {
  tt_op *product = private_source(op->operands[0], TT_ARITH_MULF, op);
  tt_type *all = op->operands[0]->type;
  if (!product || all->rank != 3 || all->encoding || all->element != tt_f32(all->ctx) ||
      tt_triton_reduce_axis(op) != 1 || !tt_reduces_with(op, TT_ARITH_ADDF) ||
      TT_MIN(all->shape[0], TT_MIN(all->shape[1], all->shape[2])) < SMALLEST_DOT || !tt_may_fuse_floats(op))
    return false;
  for (int side = 0; side < 2; side++) {
    tt_value *lhs = repeated_matrix(product->operands[side], 2), *rhs = repeated_matrix(product->operands[!side], 0);
    if (!lhs || !rhs)
      continue;
    tt_builder *b = tt_rewriter_before(rw, op);
    tt_replace_op(rw, op, tt_triton_dot(b, lhs, rhs, tt_constant_float(b, tt_result(op)->type, -0.0)));
    return true;
  }
  return false;
}

/// Whether a reduction of elements that all have these bits gives the same.
static bool keeps_constant(const tt_op *reduce, uint64_t bits) {
  const tt_op *step = tt_triton_reduce_combine(reduce)->first;
  tt_scalar_fn fn;
  return tt_combines_commutatively(reduce) && tt_scalar_fn_of(step, &fn) && tt_scalar_eval(&fn, bits, bits, 0) == bits;
}

/// A mask that is the same along the axis, as that of the rows of a norm is, can select among the results.
static bool select_after_reduction(tt_rewriter *rw, tt_op *op) {
  tt_op *select = private_source(op->operands[0], TT_ARITH_SELECT, op);
  uint64_t bits;
  if (!select || !tt_is_tensor(tt_result(op)->type) || tt_result(op)->type->encoding ||
      !tt_match_bits(tt_arith_select_false_value(select), &bits) || !keeps_constant(op, bits))
    return false;
  int axis = (int)tt_triton_reduce_axis(op);
  tt_op *broadcast = tt_defined_by(tt_arith_select_condition(select), TT_TRITON_BROADCAST);
  tt_value *mask = broadcast ? tt_triton_broadcast_src(broadcast) : NULL;
  if (!mask || mask->type->shape[axis] != 1)
    return false;
  int64_t shape[TT_MAX_RANK];
  for (int dim = 0; dim < mask->type->rank - 1; dim++)
    shape[dim] = mask->type->shape[dim + (dim >= axis)];
  tt_builder *b = tt_rewriter_before(rw, op);
  mask = tt_spread(b, tt_reshape_to(b, mask, (tt_ints){shape, mask->type->rank - 1}), tt_result(op)->type);
  tt_op *plain = tt_clone(b, op, &(tt_map){.arena = tt_rewriter_data(rw)});
  tt_set_operand(plain, 0, tt_arith_select_true_value(select));
  tt_replace_op(rw, op, tt_arith_select(b, mask, tt_result(plain), tt_constant_bits(b, tt_result(op)->type, bits)));
  return true;
}

static bool is_step_of(const tt_value *value, const tt_op *loop) {
  int64_t number;
  return value == tt_scf_for_step(loop) || (tt_match_int(value, &number) && tt_is_int(tt_scf_for_step(loop), number));
}

static bool is_one_step_before(const tt_value *value, const tt_op *loop) {
  const tt_op *difference = tt_defined_by(value, TT_ARITH_SUBI);
  return difference && difference->operands[0] == tt_scf_for_lower(loop) && is_step_of(difference->operands[1], loop);
}

/// Persistent matmuls count their tiles a second time for the epilogue, which helps Triton's pipeliner. With one
/// counter, the masks of their stores are seen to match the rows that their loads wrap.
static bool merge_counters(tt_rewriter *rw, tt_op *loop) {
  for (int i = 0; i < loop->num_results; i++) {
    tt_value *carried = tt_scf_for_carried(loop).at[i];
    tt_op *next = tt_defined_by(tt_scf_for_yield(loop)->operands[i], TT_ARITH_ADDI);
    if (!next || next->operands[0] != carried || !is_step_of(next->operands[1], loop) ||
        !is_one_step_before(tt_scf_for_inits(loop).at[i], loop))
      continue;
    tt_replace_op(rw, next, tt_scf_for_counter(loop));
    if (!carried->uses && !loop->results[i]->uses)
      tt_scf_for_erase_carried(loop, i);
    return true;
  }
  return false;
}

bool tt_triton_combine(tt_op *root, tt_arena *arena) {
  tt_patterns patterns = {.data = arena};
  tt_patterns_add(&patterns, TT_ARITH_ADDF, add_into_accumulator);
  tt_patterns_add(&patterns, TT_ARITH_ADDI, add_into_accumulator);
  tt_patterns_add(&patterns, TT_ARITH_ADDI, tt_sum_to_extreme);
  tt_patterns_add(&patterns, TT_ARITH_MULI, tt_product_to_extreme);
  tt_patterns_add(&patterns, TT_ARITH_SELECT, tt_select_to_extreme);
  tt_patterns_add(&patterns, TT_TRITON_ADDPTR, merge_offsets);
  tt_patterns_add(&patterns, TT_ARITH_SELECT, select_into_load);
  tt_patterns_add(&patterns, TT_TRITON_REDUCE, sum_of_products_to_dot);
  tt_patterns_add(&patterns, TT_TRITON_REDUCE, tt_scale_after_maximum);
  tt_patterns_add(&patterns, TT_TRITON_REDUCE, select_after_reduction);
  tt_patterns_add(&patterns, TT_SCF_FOR, merge_counters);
  tt_patterns_add(&patterns, TT_SCF_IF, tt_merge_like_branches);
  tt_patterns_add(&patterns, TT_SCF_IF, tt_merge_masked_branches);
  tt_apply_patterns(root, &patterns);
  return true;
}
