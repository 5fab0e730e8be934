// Has kernels compute in f32 what they ask of bf16, and round each result. Sums, products, quotients and roots come out
// the same, since f32 has more than twice the digits. Moves stay, and so do the conversions that SPIR-V has.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Intel/Passes.h"

enum { F32_DIGITS = 24 };

static bool is_bf16(tt_type *type) { return tt_is_float_like(type) && tt_element_type(type)->scalar.format == TT_BF16; }

static bool computes_on_bf16(const tt_op *op) {
  tt_scalar_op eval = op->info->eval;
  if (eval == TT_EVAL_NONE || eval == TT_EVAL_CONVERTF || eval == TT_EVAL_BITCAST)
    return false;
  // Through f32, a long integer would be rounded twice.
  if ((eval == TT_EVAL_SITOFP || eval == TT_EVAL_UITOFP) && tt_element_bits(op->operands[0]->type) > F32_DIGITS)
    return false;
  bool found = is_bf16(tt_result(op)->type);
  for (int i = 0; i < op->num_operands; i++)
    found |= is_bf16(op->operands[i]->type);
  return found;
}

static void widen(tt_op *op) {
  tt_builder b = tt_builder_before(op);
  tt_value *operands[TT_MAX_GROUPS];
  for (int i = 0; i < op->num_operands; i++) {
    tt_value *x = op->operands[i];
    operands[i] = is_bf16(x->type) ? tt_arith_extf(&b, tt_with_element(x->type, tt_f32(b.ctx)), x) : x;
  }
  tt_type *type = tt_result(op)->type, *wide = is_bf16(type) ? tt_with_element(type, tt_f32(b.ctx)) : type;
  tt_value *result = tt_result(tt_build_like(&b, op, (tt_values){operands, op->num_operands}, TT_TYPES(wide)));
  tt_replace_op(NULL, op, wide == type ? result : tt_arith_truncf(&b, type, result));
}

/// OpConvertBF16ToFINTEL takes a scalar or one of SPIR-V's vectors, which have one dimension of 2, 3, 4, 8 or 16.
static bool lacks_instruction(const tt_op *op) {
  tt_type *type = op->kind == TT_ARITH_EXTF ? op->operands[0]->type : NULL;
  if (!type || !tt_is_vector(type) || !is_bf16(type) || tt_result(op)->type->element != tt_f32(type->ctx))
    return false;
  return type->rank > 1 || (type->num_elements > 4 && type->num_elements != 8 && type->num_elements != 16);
}

/// A bf16 is the upper half of an f32.
static void widen_by_shift(tt_op *op) {
  tt_builder b = tt_builder_before(op);
  tt_value *x = op->operands[0];
  x = tt_arith_extui(&b, tt_i32_like(x->type), tt_arith_bitcast(&b, tt_with_element(x->type, tt_i16(b.ctx)), x));
  x = tt_arith_shli(&b, x, tt_constant_int(&b, x->type, 16));
  tt_replace_op(NULL, op, tt_arith_bitcast(&b, tt_result(op)->type, x));
}

bool tt_imex_emulate_non_native_bf16(tt_op *function, tt_arena *arena) {
  if (tt_parent_op(function)->kind != TT_GPU_MODULE)
    return true;
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    if (computes_on_bf16(*op))
      widen(*op);
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    if (lacks_instruction(*op))
      widen_by_shift(*op);
  return true;
}
