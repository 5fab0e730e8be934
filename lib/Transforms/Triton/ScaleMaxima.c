// Rounding keeps order, so the largest of x * c is the largest x times c, for a finite c above zero. Masks that put
// -inf in some places may come before the product as well. A softmax then needs each product only in a fused
// multiply-add.
//
// In a variant, c may follow from an argument, which its launch then checks.

#include "Reductions.h"
#include "Shapes.h"
#include "tt/Transforms/Triton/Variant.h"

#include <math.h>

/// A product of three numbers in this range is a normal f32.
static const double LEAST = 0x1p-40, MOST = 0x1p40;
enum { MAX_CONSTANTS = 2 };

/// The product that `value` is, apart from its masks.
static tt_op *masked_product(tt_value *value) {
  while (tt_defined_by(value, TT_ARITH_SELECT) &&
         tt_float_or_nan(tt_arith_select_false_value(value->op)) == -INFINITY) {
    value = tt_arith_select_true_value(value->op);
    if (!tt_has_one_use(value))
      return NULL;
  }
  return tt_defined_by(value, TT_ARITH_MULF);
}

/// The launch function's argument of which `scale` is a moderate multiple, or NULL.
static tt_value *argument_of(tt_value *scale) {
  for (int i = 0; i < MAX_CONSTANTS && tt_defined_by(scale, TT_ARITH_MULF); i++) {
    double factor = tt_float_or_nan(scale->op->operands[1]);
    if (!(factor >= LEAST && factor <= MOST))
      return NULL;
    scale = scale->op->operands[0];
  }
  if (scale->op || scale->type != tt_f32(scale->type->ctx) || scale->block->prev)
    return NULL;
  const tt_op *launch = tt_launch_function_of(scale->block->region->op);
  tt_values arguments = launch ? tt_block_args(launch->regions[0].first) : TT_NO_VALUES;
  return scale->index < arguments.count ? arguments.at[scale->index] : NULL;
}

/// Positive floats are in the order of their bits.
static void require_moderate(tt_value *argument) {
  tt_op *end = argument->block->last;
  tt_builder b = tt_builder_before(end);
  tt_value *bits = tt_arith_bitcast(&b, tt_i32(b.ctx), argument);
  tt_value *least = tt_constant_bits(&b, bits->type, tt_float_from_double(TT_F32, LEAST, TT_ROUND_TOWARD_ZERO));
  tt_value *most = tt_constant_bits(&b, bits->type, tt_float_from_double(TT_F32, MOST, TT_ROUND_TOWARD_ZERO));
  tt_require_at_launch(end, tt_arith_cmpi(&b, TT_CMPI_SGE, bits, least));
  tt_require_at_launch(end, tt_arith_cmpi(&b, TT_CMPI_SLE, bits, most));
}

/// If `factor` is one number, finite and above zero, returns that in every element of `type`.
static tt_value *positive_factor(tt_builder *b, tt_value *factor, tt_type *type) {
  double constant = tt_float_or_nan(factor);
  if (isfinite(constant) && constant > 0)
    return tt_constant_float(b, type, constant);
  tt_value *scale = tt_defined_by(factor, TT_TRITON_SPLAT) ? tt_triton_splat_src(factor->op) : NULL;
  tt_value *argument = scale ? argument_of(scale) : NULL;
  if (!argument)
    return NULL;
  require_moderate(argument);
  return tt_spread(b, scale, type);
}

static void multiply_after_masks(tt_op *product, int side, tt_value *masked) {
  tt_replace_all_uses(tt_result(product), product->operands[side]);
  tt_move_after(product, masked->op);
  tt_replace_all_uses(masked, tt_result(product));
  tt_set_operand(product, side, masked);
}

/// Otherwise both the tile and its product would seem to need registers during the reduction.
static void sink(tt_op *product) {
  tt_op *first = product->block->last;
  TT_FOR_USES (use, tt_result(product)) {
    tt_op *user = tt_ancestor_in_block(use->op, product->block);
    first = user && tt_is_before(user, first) ? user : first;
  }
  tt_move_before(product, first);
}

bool tt_scale_after_maximum(tt_rewriter *rw, tt_op *op) {
  tt_op *product = masked_product(op->operands[0]);
  if (!product || !(tt_reduces_with(op, TT_ARITH_MAXNUMF) || tt_reduces_with(op, TT_ARITH_MAXIMUMF)))
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  for (int side = 0; side < 2; side++) {
    tt_value *factor = positive_factor(b, product->operands[!side], tt_result(op)->type);
    if (!factor)
      continue;
    if (product != op->operands[0]->op)
      multiply_after_masks(product, side, op->operands[0]);
    tt_op *plain = tt_clone(b, op, &(tt_map){.arena = tt_rewriter_data(rw)});
    tt_set_operand(plain, 0, product->operands[side]);
    tt_replace_op(rw, op, tt_arith_mulf(b, tt_result(plain), factor));
    sink(product);
    return true;
  }
  return false;
}
