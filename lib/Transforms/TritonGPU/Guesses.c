// Arguments, and whatever cannot be followed, count as large. A tensor of that kind, such as a loaded one, is taken to
// count up along its last dimension. A tensor is sampled at its first element, and at each index with one bit set.

#include "Guesses.h"
#include "tt/IR/Dialect/All.h"

enum { ANY_NUMBER = 4096, ANY_GRID = 16, MAX_STEPS = 1024, MAX_DEPTH = 64 };

typedef struct guesser {
  const int *ids;
  int steps;
  tt_arena arena;
  tt_map known;
} guesser;

typedef struct samples {
  uint64_t first, at[TT_INDEX_BITS];
} samples;

static tt_tile_shape shape_of(const tt_value *value) {
  return tt_is_tensor(value->type) ? tt_tile_shape_of_type(value->type) : (tt_tile_shape){0};
}

static void fill(samples *s, uint64_t number) {
  s->first = number;
  for (int bit = 0; bit < TT_INDEX_BITS; bit++)
    s->at[bit] = number;
}

static void count_up(samples *s, const tt_tile_shape *shape, uint64_t first) {
  int row = shape->rank ? shape->bits[shape->rank - 1] : 0;
  fill(s, first);
  for (int bit = 0; bit < tt_tile_bits(shape); bit++)
    s->at[bit] += (bit < row ? 1 : (uint64_t)ANY_NUMBER) << bit;
}

/// For a broadcast or a transposition.
static void move(samples *s, const tt_op *op, const samples *source) {
  tt_tile_shape from = shape_of(op->operands[0]), to = shape_of(tt_result(op));
  fill(s, source->first);
  for (int dim = 0; dim < to.rank; dim++) {
    int was = op->kind == TT_TRITON_TRANS ? (int)tt_triton_trans_order(op).at[dim] : dim;
    for (int bit = 0; bit < from.bits[was]; bit++)
      s->at[tt_tile_shift(&to, dim) + bit] = source->at[tt_tile_shift(&from, was) + bit];
  }
}

static uint64_t evaluate(const tt_op *op, const tt_scalar_fn *fn, uint64_t a, uint64_t b, uint64_t c) {
  return op->kind == TT_TRITON_ADDPTR ? a + (uint64_t)tt_sign_extend(b, tt_element_bits(op->operands[1]->type))
                                      : tt_scalar_eval(fn, a, b, c);
}

static const samples *guess(guesser *g, const tt_value *value, int depth);

/// Leaves `s` as it is if the op is not arithmetic.
static void compute(guesser *g, samples *s, const tt_op *op, int bits, int depth) {
  static const samples none;
  const samples *x[3] = {&none, &none, &none};
  tt_scalar_fn fn;
  if (op->kind != TT_TRITON_ADDPTR && (op->num_operands > 3 || !tt_scalar_fn_of(op, &fn)))
    return;
  for (int i = 0; i < op->num_operands; i++)
    x[i] = guess(g, op->operands[i], depth);
  fill(s, evaluate(op, &fn, x[0]->first, x[1]->first, x[2]->first));
  for (int bit = 0; bit < bits; bit++)
    s->at[bit] = evaluate(op, &fn, x[0]->at[bit], x[1]->at[bit], x[2]->at[bit]);
}

static void follow(guesser *g, samples *s, const tt_op *op, const tt_tile_shape *shape, int depth) {
  switch (op->kind) {
  case TT_TRITON_GET_PROGRAM_ID: fill(s, (uint64_t)g->ids[tt_triton_get_program_id_axis(op)]); break;
  case TT_TRITON_GET_NUM_PROGRAMS: fill(s, ANY_GRID); break;
  case TT_TRITON_MAKE_RANGE: count_up(s, shape, (uint64_t)tt_triton_make_range_start(op)); break;
  case TT_TRITON_BROADCAST:
  case TT_TRITON_TRANS: move(s, op, guess(g, op->operands[0], depth)); break;
  case TT_TRITON_SPLAT:
  case TT_TRITON_EXPAND_DIMS:
  case TT_TRITON_RESHAPE:
  case TT_TTG_CONVERT_LAYOUT: *s = *guess(g, op->operands[0], depth); break;
  default: compute(g, s, op, tt_tile_bits(shape), depth);
  }
}

static const samples *guess(guesser *g, const tt_value *value, int depth) {
  samples *s = tt_map_get(&g->known, value);
  if (s)
    return s;
  s = TT_NEW(&g->arena, samples);
  tt_map_put(&g->known, value, s);
  uint64_t bits;
  tt_tile_shape shape = shape_of(value);
  const tt_op *op = value->op ? value->op : value->block->region->op;
  count_up(s, &shape, ANY_NUMBER);
  if (tt_match_bits(value, &bits))
    fill(s, bits);
  else if (++g->steps > MAX_STEPS || depth == MAX_DEPTH)
    return s;
  else if (value->op)
    follow(g, s, op, &shape, depth + 1);
  else if (op->kind == TT_SCF_FOR && tt_is_tensor(value->type))
    *s = *guess(g, tt_scf_for_inits(op).at[value->index - 1], depth + 1);
  return s;
}

static samples sample(const tt_value *value, const int ids[3]) {
  guesser g = {.ids = ids};
  g.known.arena = &g.arena;
  samples result = *guess(&g, value, 0);
  tt_arena_free(&g.arena);
  return result;
}

int64_t tt_guess_scalar(const tt_value *value, const int ids[3]) {
  return tt_sign_extend(sample(value, ids).first, tt_element_bits(value->type));
}

void tt_guess_distances(const tt_value *pointers, uint16_t distances[TT_INDEX_BITS]) {
  samples s = sample(pointers, (int[3]){0});
  for (int bit = 0; bit < TT_INDEX_BITS; bit++)
    distances[bit] = (uint16_t)TT_MIN(TT_MIN(s.at[bit] - s.first, s.first - s.at[bit]), UINT16_MAX);
}
