// Rewrites on Triton's ops that precede the conversion.

#include "Kernel.h"
#include "tt/IR/Rewriter.h"

enum { SHORTEST_RUN = 4 };

int tt_innermost_dim(tt_type *type) {
  int dim = type->rank - 1;
  while (dim >= 0 && type->shape[dim] == 1)
    dim--;
  return dim;
}

/// The scalar that all elements of a tile equal, else NULL.
static tt_value *splat_source(tt_builder *b, tt_value *value) {
  uint64_t bits;
  if (tt_match_bits(value, &bits))
    return tt_constant_bits(b, value->type->element, bits);
  return tt_defined_by(value, TT_TRITON_SPLAT) ? value->op->operands[0] : NULL;
}

static tt_value *moved_by(tt_builder *b, tt_value *start, tt_value *distance) {
  tt_value *all = tt_triton_splat(b, tt_with_element(start->type, distance->type), distance);
  return (tt_is_pointer_like(start->type) ? tt_triton_addptr : tt_arith_addi)(b, start, all);
}

/// A tile of pointers or offsets that moves as a whole is its first value plus a distance, and the loop carries that.
static bool carry_distance(tt_op *loop, int index) {
  tt_value *arg = tt_scf_for_carried(loop).at[index], *start = tt_scf_for_inits(loop).at[index];
  tt_op *yield = tt_scf_for_yield(loop), *sum = yield->operands[index]->op;
  if (!tt_is_tensor(arg->type) || !sum || (sum->kind != TT_TRITON_ADDPTR && sum->kind != TT_ARITH_ADDI) ||
      (sum->operands[0] != arg && sum->operands[1] != arg))
    return false;
  tt_builder b = tt_builder_before(yield);
  tt_value *step = splat_source(&b, sum->operands[sum->operands[0] == arg]);
  if (!step || tt_is_pointer_like(step->type))
    return false;
  step = sum->kind == TT_TRITON_ADDPTR ? tt_cast_int(&b, step, tt_i64(b.ctx)) : step;
  tt_builder outside = tt_builder_before(loop);
  tt_value *distance = tt_scf_for_add_carried(loop, tt_constant_int(&outside, step->type, 0));
  tt_set_operand(yield, yield->num_operands - 1, tt_arith_addi(&b, distance, step));
  b = tt_builder_at_start(tt_scf_for_body(loop));
  tt_replace_all_uses(arg, moved_by(&b, start, distance));
  b = tt_builder_after(loop);
  tt_replace_all_uses(loop->results[index], moved_by(&b, start, loop->results[loop->num_results - 1]));
  tt_scf_for_erase_carried(loop, index);
  return true;
}

static tt_value *swap_dims(tt_builder *b, tt_value *value, int x, int y) {
  int64_t order[TT_MAX_DIMS], shape[TT_MAX_DIMS];
  for (int dim = 0; dim < value->type->rank; dim++) {
    order[dim] = dim == x ? y : dim == y ? x : dim;
    shape[dim] = value->type->shape[order[dim]];
  }
  tt_type *type = tt_tensor_type(value->type->rank, shape, value->type->element, NULL);
  return tt_triton_trans(b, type, value, (tt_ints){order, type->rank});
}

/// Vectors run along the innermost dimension, so an access that is contiguous along another is made transposed.
static void follow_memory(tt_op *op, const accesses *all) {
  tt_value *pointers = op->operands[0];
  int inner = tt_innermost_dim(pointers->type), best = inner;
  if (inner < 0 || tt_axis_of(all->axes, pointers, inner).constancy >= SHORTEST_RUN ||
      tt_run_of(all, op, inner) >= SHORTEST_RUN)
    return;
  for (int dim = 0; dim < inner; dim++)
    best = tt_run_of(all, op, dim) >= SHORTEST_RUN ? dim : best;
  if (best == inner)
    return;
  tt_builder b = tt_builder_before(op);
  tt_value *operands[3];
  for (int i = 0; i < op->num_operands; i++)
    operands[i] = swap_dims(&b, op->operands[i], best, inner);
  tt_types results = {(tt_type *[]){tt_pointee_like(operands[0]->type)}, op->num_results};
  tt_op *swapped = tt_build_like(&b, op, (tt_values){operands, op->num_operands}, results);
  if (op->num_results)
    tt_replace_all_uses(tt_result(op), swap_dims(&b, tt_result(swapped), best, inner));
  tt_erase_op(op);
}

/// Widens where the value is made, so outside loops if it can, and before a transposition.
static tt_value *widened(tt_value *value, tt_type *element) {
  if (value->type->element == element)
    return value;
  tt_builder b = tt_builder_after_value(value);
  tt_type *type = tt_with_element(value->type, element);
  if (tt_defined_by(value, TT_TRITON_TRANS))
    return tt_triton_trans(&b, type, widened(value->op->operands[0], element), tt_triton_trans_order(value->op));
  if (!tt_is_float_like(element))
    return tt_cast_int(&b, value, element);
  return (tt_element_bits(value->type) < element->scalar.width ? tt_arith_extf : tt_arith_truncf)(&b, type, value);
}

/// Dots multiply and add in one type of at least 32 bits.
static void widen_dot(tt_op *op) {
  tt_builder b = tt_builder_after(op);
  tt_type *type = tt_result(op)->type, *element = type->element;
  if (element->scalar.width < 32)
    element = tt_is_float_like(element) ? tt_f32(b.ctx) : tt_i32(b.ctx);
  tt_value *operands[3];
  for (int i = 0; i < 3; i++)
    operands[i] = widened(op->operands[i], element);
  tt_value *result = tt_result(tt_build_like(&b, op, (tt_values){operands, 3}, TT_TYPES(operands[2]->type)));
  if (result->type != type)
    result = (tt_is_float_like(type) ? tt_arith_truncf : tt_arith_trunci)(&b, type, result);
  tt_replace_op(NULL, op, result);
}

void tt_prepare_kernel(tt_op *function, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    for (int i = 0; (*op)->kind == TT_SCF_FOR && i < (*op)->num_results;)
      i += !carry_distance(*op, i);
  accesses all;
  tt_analyze_accesses(&all, function, arena);
  // Later accesses first, so that each still has the pointers that were analysed.
  tt_op **ops = tt_collect_ops(function, arena), **end = ops;
  while (*end)
    end++;
  while (end-- > ops)
    if ((*end)->kind == TT_TRITON_LOAD || (*end)->kind == TT_TRITON_STORE)
      follow_memory(*end, &all);
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    if ((*op)->kind == TT_TRITON_DOT)
      widen_dot(*op);
  tt_erase_dead_ops(function);
}
