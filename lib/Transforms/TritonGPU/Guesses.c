// Arguments, and whatever cannot be followed, count as large. So do the differences within a tensor that is loaded.

#include "Guesses.h"
#include "tt/IR/Dialect/All.h"

enum { ANY_NUMBER = 4096, ANY_GRID = 16, MAX_STEPS = 1024, MAX_DEPTH = 32, FIRST = -1 };

typedef struct guesser {
  const int *ids;
  int steps;
} guesser;

/// The operand's dimension that becomes `dim` of the result, for an op that only moves elements.
static int source_dim(const tt_op *op, int dim) {
  if (dim == FIRST)
    return FIRST;
  switch (op->kind) {
  case TT_TRITON_SPLAT: return FIRST;
  case TT_TRITON_BROADCAST: return op->operands[0]->type->shape[dim] > 1 ? dim : FIRST;
  case TT_TRITON_EXPAND_DIMS: return dim - (dim > tt_triton_expand_dims_axis(op));
  case TT_TRITON_TRANS: return (int)tt_triton_trans_order(op).at[dim];
  default: return dim;
  }
}

static bool only_moves(const tt_op *op) {
  return op->kind == TT_TRITON_SPLAT || op->kind == TT_TRITON_BROADCAST || op->kind == TT_TRITON_EXPAND_DIMS ||
         op->kind == TT_TRITON_TRANS || op->kind == TT_TTG_CONVERT_LAYOUT;
}

/// The second element along `dim`, or the FIRST of all.
static uint64_t guess(guesser *g, const tt_value *value, int dim, int depth) {
  uint64_t bits, x[3] = {0}, unknown = dim == FIRST ? ANY_NUMBER : 2 * ANY_NUMBER;
  tt_scalar_fn fn;
  const tt_op *op = value->op ? value->op : value->block->region->op;
  if (tt_match_bits(value, &bits))
    return bits;
  if (++g->steps > MAX_STEPS || depth == MAX_DEPTH)
    return unknown;
  if (!value->op && op->kind == TT_SCF_FOR && tt_is_tensor(value->type))
    return guess(g, tt_scf_for_inits(op).at[value->index - 1], dim, depth + 1);
  if (op->kind == TT_TRITON_GET_PROGRAM_ID)
    return (uint64_t)g->ids[tt_triton_get_program_id_axis(op)];
  if (op->kind == TT_TRITON_GET_NUM_PROGRAMS)
    return ANY_GRID;
  if (op->kind == TT_TRITON_MAKE_RANGE)
    return (uint64_t)tt_triton_make_range_start(op) + (dim != FIRST);
  if (only_moves(op))
    return guess(g, op->operands[0], source_dim(op, dim), depth + 1);
  bool adds = op->kind == TT_TRITON_ADDPTR;
  if (!adds && (!value->op || op->num_operands > 3 || !tt_is_integer_like(value->type) || !tt_scalar_fn_of(op, &fn)))
    return unknown;
  for (int i = 0; i < op->num_operands; i++)
    x[i] = guess(g, op->operands[i], tt_is_tensor(op->operands[i]->type) ? dim : FIRST, depth + 1);
  return adds ? x[0] + (uint64_t)tt_sign_extend(x[1], tt_element_bits(op->operands[1]->type))
              : tt_scalar_eval(&fn, x[0], x[1], x[2]);
}

int64_t tt_guess_scalar(const tt_value *value, const int ids[3]) {
  return tt_sign_extend(guess(&(guesser){.ids = ids}, value, FIRST, 0), tt_element_bits(value->type));
}

uint64_t tt_guess_distance(const tt_value *pointers, int dim) {
  static const int first_program[3] = {0};
  uint64_t first = guess(&(guesser){.ids = first_program}, pointers, FIRST, 0);
  uint64_t distance = guess(&(guesser){.ids = first_program}, pointers, dim, 0) - first;
  return TT_MIN(distance, -distance);
}
