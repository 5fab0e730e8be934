// Where every operand of an elementwise op repeats along a dimension, so does the result: the op is computed on the
// smaller shape, or on scalars, and the result is repeated. Tensors that have layouts are left alone.

#include "Shapes.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"

enum { MAX_OPERANDS = 8 };

/// The smallest value that `value` repeats; a constant stands for its one element.
static tt_value *core_of(tt_value *value) {
  bool repeats = tt_defined_by(value, TT_TRITON_SPLAT) || tt_defined_by(value, TT_TRITON_BROADCAST);
  return repeats && !value->op->attrs ? value->op->operands[0] : value;
}

static bool is_uniform(tt_value *core) { return !tt_is_tensor(core->type) || tt_match_bits(core, &(uint64_t){0}); }

/// The shape in which the operands differ, as a type. It is no tensor if they are all uniform.
static tt_type *core_shape(const tt_op *op, tt_type *full) {
  int64_t shape[TT_MAX_RANK] = {0};
  for (int i = 0; i < op->num_operands; i++) {
    tt_value *core = core_of(op->operands[i]);
    for (int d = 0; !is_uniform(core) && d < full->rank; d++)
      shape[d] = core->type->rank == full->rank ? TT_MAX(shape[d], core->type->shape[d]) : full->shape[d];
  }
  return shape[0] ? tt_tensor_type(full->rank, shape, full->element, NULL) : full->element;
}

static tt_value *shrink(tt_builder *b, tt_value *value, tt_type *like) {
  uint64_t bits;
  if (!tt_is_tensor(value->type))
    return value;
  if (tt_match_bits(core_of(value), &bits))
    return tt_constant_bits(b, tt_with_element(like, value->type->element), bits);
  return tt_spread(b, core_of(value), like);
}

/// Inline assembly may take several elements at once, or read the lane's number.
static bool compute_before_repeating(tt_rewriter *rw, tt_op *op) {
  if (!tt_has_trait(op, TT_TRAIT_ELEMENTWISE) || op->num_results != 1 || op->num_operands > MAX_OPERANDS)
    return false;
  tt_type *full = tt_result(op)->type;
  if (!tt_is_tensor(full) || full->encoding || !full->rank || full->rank > TT_MAX_RANK || op->attrs ||
      !tt_is_pure(op) || op->kind == TT_TRITON_ELEMENTWISE_INLINE_ASM)
    return false;
  tt_type *small = core_shape(op, full);
  if (small == full)
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_value *operands[MAX_OPERANDS];
  for (int i = 0; i < op->num_operands; i++)
    operands[i] = shrink(b, op->operands[i], small);
  tt_op *smaller = tt_build_like(b, op, (tt_values){operands, op->num_operands}, TT_TYPES(small));
  tt_replace_op(rw, op, tt_spread(b, tt_result(smaller), full));
  return true;
}

bool tt_triton_reorder_broadcast(tt_op *root, tt_arena *arena) {
  (void)arena;
  tt_patterns patterns = {0};
  tt_patterns_add(&patterns, TT_ANY_OP, compute_before_repeating);
  tt_patterns_add(&patterns, TT_TRITON_EXPAND_DIMS, tt_triton_expand_dims_canonicalize);
  tt_apply_patterns(root, &patterns);
  return true;
}
