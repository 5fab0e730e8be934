// Recognises the ops that kernels can compute, and among them views, reductions in any order, and sums of products.

#include "Kernel.h"

#include <math.h>
#include <string.h>

static bool is_kernel_number(tt_type *type) {
  int width = type->scalar.width;
  bool is_integer = type->kind == TT_TYPE_INTEGER && type->signedness == TT_SIGNLESS;
  return type->kind == TT_TYPE_INDEX || ((is_integer || type->kind == TT_TYPE_FLOAT) &&
                                         (width == 1 || (width >= 8 && tt_is_power_of_two(width))) && width <= 64);
}

static bool has_kernel_types(tt_values values) {
  for (int i = 0; i < values.count; i++) {
    tt_type *type = values.at[i]->type;
    if (!is_kernel_number(tt_is_memref(type) || (tt_is_tensor(type) && !type->encoding) ? type->element : type))
      return false;
  }
  return true;
}

static bool runs_on_tiles(const tt_op *op, const tt_op *structured) {
  if (!has_kernel_types(tt_operands(op)) || !has_kernel_types(tt_results(op)) ||
      (op->num_results && tt_has_elements(tt_result(op)->type)))
    return false;
  switch (op->kind) {
  case TT_TENSOR_DIM: return !tt_is_defined_within(op->operands[1], structured) || tt_constant_attr(op->operands[1]);
  case TT_TENSOR_EXTRACT:
  case TT_ARITH_CONSTANT:
  case TT_AFFINE_APPLY:
  case TT_CF_ASSERT:
  case TT_LINALG_INDEX:
  case TT_LINALG_YIELD:
  case TT_SCF_IF:
  case TT_SCF_YIELD: return true;
  default:
    return tt_has_trait(op, TT_TRAIT_ELEMENTWISE) &&
           (!strncmp(op->info->name, "arith.", strlen("arith.")) || !strncmp(op->info->name, "math.", strlen("math.")));
  }
}

static bool writes_every_element(const tt_structured *s) {
  tt_attr *map = s->maps[s->inputs.count];
  for (int i = 0; i < s->inits.count; i++) {
    if (s->maps[s->inputs.count + i] != map)
      return false;
    for (int d = 0; d < map->count; d++)
      if (tt_map_dim(map, d) < 0 && s->inits.at[i]->type->shape[d] != 1)
        return false;
  }
  return tt_is_projected_permutation(map, true);
}

const char *tt_kernel_obstacle(const tt_op *op) {
  if (!has_kernel_types(tt_operands(op)))
    return "kernels take only arrays of floats and of signless integers of 1, 8, 16, 32 or 64 bits";
  if (op->kind == TT_TENSOR_EXTRACT_SLICE || op->kind == TT_TENSOR_INSERT_SLICE || tt_row_scan_combiner(op))
    return NULL;
  tt_structured s;
  if (!tt_as_structured(op, &s))
    return "it is neither a structured op nor a slice";
  if (!s.inits.count || (!tt_is_on_tensors(op) && !tt_is_on_buffers(op)))
    return "it has no init, or mixes tensors and buffers";
  if (!writes_every_element(&s))
    return "its results do not share one map that is a projected permutation";
  if (s.num_loops + s.inits.at[0]->type->rank > TT_MAX_DIMS)
    return "it has too many loops";
  TT_FOR_NESTED_OPS (inner, op)
    if (!runs_on_tiles(inner, op))
      return "its body holds more than arithmetic, conditions, assertions and reads of tensors";
  return NULL;
}

uint32_t tt_combined_loops(const tt_structured *s) {
  int64_t ranges[TT_MAX_DIMS];
  tt_static_loop_ranges(s, ranges);
  uint32_t loops = 0;
  for (int loop = 0; loop < s->num_loops; loop++)
    loops |= (uint32_t)(ranges[loop] != 1) << loop;
  return loops & ~(uint32_t)tt_map_used_dims(s->maps[s->inputs.count]);
}

static bool adds_no_division(const tt_op *collapse) {
  tt_reassociation groups = tt_reassociation_of(collapse);
  for (int g = 0; g < groups.count; g++) {
    int long_dims = 0;
    for (int d = groups.starts[g]; d < groups.starts[g + 1]; d++)
      long_dims += collapse->operands[0]->type->shape[d] != 1;
    if (long_dims > 1)
      return false;
  }
  return true;
}

bool tt_is_kernel_view(const tt_op *op) {
  switch (op->kind) {
  case TT_TENSOR_CAST: return tt_is_tensor(op->operands[0]->type);
  case TT_TENSOR_COLLAPSE_SHAPE: return adds_no_division(op);
  case TT_TENSOR_EXPAND_SHAPE:
  case TT_TENSOR_EXTRACT_SLICE:
  case TT_TENSOR_INSERT_SLICE: return true;
  default: break;
  }
  tt_structured s;
  if (!tt_as_structured(op, &s) || tt_kernel_obstacle(op) || tt_combined_loops(&s))
    return false;
  TT_FOR_OPS (inner, s.body)
    if (inner != s.body->last && inner->kind != TT_ARITH_EXTF && inner->kind != TT_ARITH_CONSTANT)
      return false;
  return true;
}

tt_value *tt_neutral_element(tt_builder *b, const tt_op *combiner, tt_type *type) {
  uint64_t sign = UINT64_C(1) << (tt_element_bits(type) - 1);
  switch (combiner->kind) {
  case TT_ARITH_ADDF: return tt_constant_float(b, type, -0.0);
  case TT_ARITH_MULF: return tt_constant_float(b, type, 1);
  case TT_ARITH_MAXIMUMF: return tt_constant_float(b, type, -INFINITY);
  case TT_ARITH_MINIMUMF: return tt_constant_float(b, type, INFINITY);
  case TT_ARITH_MAXNUMF:
  case TT_ARITH_MINNUMF: return tt_constant_float(b, type, NAN);
  case TT_ARITH_MULI: return tt_constant_int(b, type, 1);
  case TT_ARITH_ANDI:
  case TT_ARITH_MINUI: return tt_constant_int(b, type, -1);
  case TT_ARITH_MAXSI: return tt_constant_bits(b, type, sign);
  case TT_ARITH_MINSI: return tt_constant_bits(b, type, sign - 1);
  default: return tt_constant_int(b, type, 0);
  }
}

static tt_op *combiner_in(const tt_block *body, int total, int result) {
  static const int kinds[] = {TT_ARITH_ADDF,    TT_ARITH_MULF,  TT_ARITH_MAXIMUMF, TT_ARITH_MINIMUMF, TT_ARITH_MAXNUMF,
                              TT_ARITH_MINNUMF, TT_ARITH_ADDI,  TT_ARITH_MULI,     TT_ARITH_ANDI,     TT_ARITH_ORI,
                              TT_ARITH_XORI,    TT_ARITH_MAXSI, TT_ARITH_MINSI,    TT_ARITH_MAXUI,    TT_ARITH_MINUI};
  tt_op *op = tt_only_user(body->args[total]);
  if (!op || op != body->last->operands[result]->op || !tt_has_one_use(tt_result(op)))
    return NULL;
  // Floats of 8 bits may lack the neutral element.
  if (tt_is_float_like(tt_result(op)->type) && tt_element_bits(tt_result(op)->type) < 16)
    return NULL;
  for (int i = 0; i < TT_COUNT(kinds); i++)
    if (op->kind == kinds[i])
      return op;
  return NULL;
}

tt_op *tt_combiner_of(const tt_structured *s, int result) {
  return combiner_in(s->body, s->inputs.count + result, result);
}

tt_op *tt_row_scan_combiner(const tt_op *op) {
  if (op->kind != TT_TM_TENSOR_SCAN || op->num_results != 2 || op->results[1]->uses || !tt_tm_tensor_scan_inclusive(op))
    return NULL;
  tt_type *type = tt_result(op)->type;
  int last = type->rank - 1;
  while (last >= 0 && type->shape[last] == 1)
    last--;
  const tt_block *body = op->regions[0].first;
  tt_op *combiner = last == tt_tm_tensor_scan_dimension(op) ? combiner_in(body, 0, 0) : NULL;
  return combiner && combiner == tt_only_user(body->args[1]) && body->first == combiner && combiner->next == body->last
             ? combiner
             : NULL;
}

bool tt_has_combiners(const tt_structured *s) {
  for (int i = 0; i < s->inits.count; i++)
    if (!tt_combiner_of(s, i))
      return false;
  return true;
}

static tt_value *before_widening(tt_value *value) {
  return tt_defined_by(value, TT_ARITH_EXTF) || tt_defined_by(value, TT_ARITH_EXTSI) ? value->op->operands[0] : value;
}

bool tt_is_sum_of_products(const tt_structured *s) {
  tt_op *sum = s->inputs.count == 2 && s->inits.count == 1 && !tt_effects(s->op) ? tt_combiner_of(s, 0) : NULL;
  if (!sum || (sum->kind != TT_ARITH_ADDF && sum->kind != TT_ARITH_ADDI))
    return false;
  tt_value *const *args = s->body->args;
  bool is_float = sum->kind == TT_ARITH_ADDF;
  tt_op *product = tt_defined_by(sum->operands[sum->operands[0] == args[2]], is_float ? TT_ARITH_MULF : TT_ARITH_MULI);
  if (!product || args[0]->type != args[1]->type)
    return false;
  tt_value *x = before_widening(product->operands[0]), *y = before_widening(product->operands[1]);
  if (!(x == args[0] && y == args[1]) && !(x == args[1] && y == args[0]))
    return false;
  int bits = tt_element_bits(x->type), total_bits = tt_element_bits(args[2]->type);
  return is_float ? bits >= 16 && total_bits <= 32 : bits == 8 && total_bits == 32;
}
