#include "Samples.h"

#include "Shapes.h"

#include <string.h>

enum { MAX_STEPS = 256 };

/// Computes every `run`th element of tensors along one dimension.
typedef struct sampler {
  const tt_axis_info *axes;
  int64_t run;
  int steps;
  tt_map done[TT_MAX_RANK]; // by the dimension
} sampler;

/// The dimension of an op's operands that is `dim` of its result.
static int source_dim(const tt_op *op, int dim) {
  if (op->kind == TT_TRITON_EXPAND_DIMS)
    return dim - (dim > tt_triton_expand_dims_axis(op));
  return op->kind == TT_TRITON_TRANS ? (int)tt_triton_trans_order(op).at[dim] : dim;
}

static bool is_whole(const tt_value *value, int dim) {
  return !tt_is_tensor(value->type) || value->type->shape[dim] == 1;
}

static tt_op *loop_carrying(const tt_value *value) {
  tt_op *owner = value->op ? NULL : value->block->region->op;
  return owner && owner->kind == TT_SCF_FOR ? owner : NULL;
}

/// An op with hints is left alone, since they would not hold for its samples.
static bool can_sample(sampler *s, const tt_value *value, int dim) {
  uint64_t bits;
  if (is_whole(value, dim) || tt_match_bits(value, &bits) || tt_map_get(&s->done[dim], value))
    return true;
  tt_map_put(&s->done[dim], value, value);
  const tt_op *op = value->op, *loop = loop_carrying(value);
  if (++s->steps > MAX_STEPS || (!op && (!loop || loop->attrs)))
    return false;
  if (!op)
    return can_sample(s, tt_scf_for_inits(loop).at[value->index - 1], dim) &&
           can_sample(s, tt_scf_for_yield(loop)->operands[value->index - 1], dim);
  bool can = !op->attrs &&
             (op->info->eval != TT_EVAL_NONE || op->kind == TT_ARITH_SELECT || op->kind == TT_TRITON_ADDPTR ||
              op->kind == TT_TRITON_MAKE_RANGE || op->kind == TT_TRITON_SPLAT || op->kind == TT_TRITON_BROADCAST ||
              op->kind == TT_TRITON_EXPAND_DIMS || op->kind == TT_TRITON_TRANS);
  for (int i = 0; can && i < op->num_operands; i++)
    can = can_sample(s, op->operands[i], source_dim(op, dim));
  return can;
}

tt_type *tt_sampled_type(tt_type *type, int dim, int64_t run) {
  int64_t shape[TT_MAX_RANK];
  memcpy(shape, type->shape, sizeof *shape * (size_t)type->rank);
  shape[dim] /= run;
  return tt_tensor_type(type->rank, shape, type->element, NULL);
}

static tt_value *sample(sampler *s, tt_value *value, int dim);

static tt_value *sample_carried(sampler *s, tt_op *loop, tt_value *value, int dim) {
  int index = value->index - 1;
  tt_value *carried = tt_scf_for_add_carried(loop, sample(s, tt_scf_for_inits(loop).at[index], dim));
  tt_map_put(&s->done[dim], value, carried);
  tt_value *next = sample(s, tt_scf_for_yield(loop)->operands[index], dim);
  tt_set_operand(tt_scf_for_yield(loop), carried->index - 1, next);
  return carried;
}

/// Whether a vector adds up ranges and scalars that each start at a multiple of the run.
static bool is_sum_of_multiples(const sampler *s, const tt_value *value, int depth) {
  const tt_op *op = value->op;
  if (!op || !depth || value->type->rank != 1 || tt_axis_of(s->axes, value, 0).divisibility < s->run)
    return false;
  if (op->kind == TT_ARITH_ADDI)
    return is_sum_of_multiples(s, op->operands[0], depth - 1) && is_sum_of_multiples(s, op->operands[1], depth - 1);
  return op->kind == TT_TRITON_MAKE_RANGE || op->kind == TT_TRITON_SPLAT;
}

/// The samples of such a sum, divided by the run term by term. Later analyses can see that these count up by one.
static tt_value *divide_terms(const sampler *s, tt_builder *b, const tt_op *op, tt_type *type) {
  if (op->kind == TT_TRITON_MAKE_RANGE) {
    int64_t start = tt_triton_make_range_start(op) / s->run;
    return tt_triton_make_range(b, type, start, start + type->num_elements);
  }
  if (op->kind == TT_TRITON_SPLAT)
    return tt_spread(b, tt_arith_divsi(b, op->operands[0], tt_constant_int(b, type->element, s->run)), type);
  tt_value *first = divide_terms(s, b, op->operands[0]->op, type);
  return tt_arith_addi(b, first, divide_terms(s, b, op->operands[1]->op, type));
}

static tt_value *sample_result(sampler *s, tt_op *op, int dim) {
  enum { MAX_TERMS = 4 };
  tt_type *type = tt_sampled_type(tt_result(op)->type, dim, s->run);
  if (s->axes && op->kind == TT_ARITH_DIVSI && tt_is_int(op->operands[1], s->run) &&
      is_sum_of_multiples(s, op->operands[0], MAX_TERMS)) {
    tt_builder b = tt_builder_after(op);
    return divide_terms(s, &b, op->operands[0]->op, type);
  }
  tt_value *operands[3];
  for (int i = 0; i < op->num_operands; i++)
    operands[i] = sample(s, op->operands[i], source_dim(op, dim));
  tt_builder b = tt_builder_after(op);
  uint64_t bits;
  if (tt_match_bits(tt_result(op), &bits))
    return tt_constant_bits(&b, type, bits);
  if (op->kind != TT_TRITON_MAKE_RANGE)
    return tt_result(tt_build_like(&b, op, (tt_values){operands, op->num_operands}, TT_TYPES(type)));
  tt_value *range = tt_triton_make_range(&b, type, 0, type->num_elements);
  range = tt_arith_muli(&b, range, tt_constant_int(&b, type, s->run));
  return tt_arith_addi(&b, range, tt_constant_int(&b, type, tt_triton_make_range_start(op)));
}

static tt_value *sample(sampler *s, tt_value *value, int dim) {
  if (!value || is_whole(value, dim))
    return value;
  if (!tt_map_get(&s->done[dim], value))
    tt_map_put(&s->done[dim], value,
               value->op ? sample_result(s, value->op, dim) : sample_carried(s, loop_carrying(value), value, dim));
  return tt_map_get(&s->done[dim], value);
}

static sampler new_sampler(const tt_axis_info *axes, int64_t run, tt_arena *arena) {
  sampler s = {axes, .run = run};
  for (int dim = 0; dim < TT_MAX_RANK; dim++)
    s.done[dim].arena = arena;
  return s;
}

bool tt_sample(tt_value **values, int count, int dim, int64_t run, const tt_axis_info *axes, tt_arena *arena) {
  sampler s = new_sampler(axes, run, arena);
  for (int i = 0; i < count; i++)
    if (!can_sample(&s, values[i], dim))
      return false;
  s = new_sampler(axes, run, arena);
  for (int i = 0; i < count; i++)
    values[i] = sample(&s, values[i], dim);
  return true;
}
