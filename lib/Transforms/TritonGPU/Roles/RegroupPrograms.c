// Deals a planned matmul's tiles to its programs in another order, in which they take less from memory and the L2
// cache.
//
// Programs form lines. Along a line, the tile of one operand changes, and the tile of the other stays. Two things are
// wrong with running them line by line. If lines are long, the programs that run at one time need all of the changing
// operand, and the L2 cache cannot keep that. And neighbouring blocks read a common tile for the price of one, so they
// should share the larger tile.
//
// So each band of 8 lines is walked across first. If the changing tile is not the larger, runs of up to 8 programs stay
// together, and a band has up to 32 lines. Lines of under 8 tiles are read by all neighbours anyway. Any guess at the
// lines' length gives each tile to one program.

#include "../Dots.h"
#include "Roles.h"

enum {
  BAND_BITS = 3,
  MAX_BAND_BITS = 5, // of runs, which then cover the programs that run at one time
  MAX_RUN_BITS = 3,
  MIN_RUN = 4,     // that shares the larger tile
  SHORT_LINE = 16, // about the side of a square of the programs that run at one time
  MAX_DEPTH = 8,
};

/// What the place of a tile follows from.
typedef struct origin {
  bool has_x, has_y, has_quotient;
  tt_value *period; // of a remainder of x
} origin;

static bool counts_with_x(const tt_value *value) {
  while (tt_is_remainder(value->op))
    value = value->op->operands[0];
  const tt_op *id = tt_defined_by(value, TT_TRITON_GET_PROGRAM_ID);
  return id && tt_triton_get_program_id_axis(id) == TT_AXIS_X;
}

static void trace(origin *o, const tt_value *value, int depth) {
  const tt_op *op = value->op;
  switch (op && depth ? op->kind : 0) {
  case TT_TRITON_GET_PROGRAM_ID:
    o->has_x |= tt_triton_get_program_id_axis(op) == TT_AXIS_X;
    o->has_y |= tt_triton_get_program_id_axis(op) == TT_AXIS_Y;
    break;
  case TT_ARITH_REMSI:
  case TT_ARITH_REMUI: o->period = counts_with_x(op->operands[0]) ? op->operands[1] : o->period; break;
  case TT_ARITH_DIVSI:
  case TT_ARITH_DIVUI: o->has_quotient |= counts_with_x(op->operands[0]); break;
  case TT_ARITH_ADDI:
  case TT_ARITH_MULI:
  case TT_ARITH_EXTSI:
  case TT_ARITH_TRUNCI:
    for (int i = 0; i < op->num_operands; i++)
      trace(o, op->operands[i], depth - 1);
    break;
  default: break;
  }
}

typedef struct lines {
  tt_value *period;                      // their length if they lie within x, or NULL if each is all of x
  int64_t changing_bytes, staying_bytes; // of the tiles that loops load
} lines;

static lines find_lines(const tt_op *variant) {
  lines within = {0}, whole = {0};
  TT_FOR_NESTED_OPS (op, variant) {
    if (op->kind != TT_TRITON_DESCRIPTOR_LOAD || !tt_repeats_in_program(op))
      continue;
    origin o = {0};
    tt_values indices = tt_triton_descriptor_load_indices(op);
    for (int i = 0; i < indices.count; i++)
      trace(&o, indices.at[i], MAX_DEPTH);
    int64_t bytes = tt_tile_bytes(tt_result(op)->type);
    within.period = o.period ? o.period : within.period;
    within.changing_bytes += o.period ? bytes : 0;
    within.staying_bytes += o.has_quotient && !o.period && !o.has_x ? bytes : 0;
    whole.changing_bytes += o.has_x && !o.has_y ? bytes : 0;
    whole.staying_bytes += o.has_y && !o.has_x ? bytes : 0;
  }
  return within.period ? within : whole;
}

static bool is_minimum(tt_value *value) {
  return tt_defined_by(value, TT_ARITH_MINSI) || tt_defined_by(value, TT_ARITH_MINUI);
}

/// The lines' length in the launch function, or NULL. A kernel that has bands of its own takes the minimum of a
/// constant and what is left.
static tt_value *length_at_launch(tt_builder *b, tt_op *variant, tt_value *period, tt_arena *arena) {
  if (!period)
    return tt_launch_return(variant)->operands[TT_LAUNCH_BLOCKS];
  tt_map map = tt_arguments_at_launch(b, variant, arena);
  tt_value *length = tt_compute_at_launch(b, is_minimum(period) ? period->op->operands[1] : period, &map);
  return length ? tt_arith_maxsi(b, length, tt_constant_i32(b, 1)) : NULL;
}

/// The length of the first line, which a kernel's own band may cut short, or `length` if the launch cannot tell.
static tt_value *first_length(tt_builder *b, tt_op *variant, tt_value *period, tt_value *length, tt_arena *arena) {
  if (!period || !is_minimum(period))
    return length;
  tt_map map = tt_arguments_at_launch(b, variant, arena);
  tt_value *first = tt_constant_i32(b, 0);
  tt_map_ids_at_launch(variant, (tt_value *[]){first, first, first}, &map);
  tt_value *left = tt_compute_at_launch(b, period->op->operands[0], &map);
  return left ? tt_arith_minsi(b, left, length) : length;
}

static tt_value *is_multiple(tt_builder *b, tt_value *value, int power_of_two) {
  tt_value *rest = tt_arith_andi(b, value, tt_constant_i32(b, power_of_two - 1));
  return tt_arith_cmpi(b, TT_CMPI_EQ, rest, tt_constant_i32(b, 0));
}

/// The zeros at the low end of a value that has at least `fewest`.
static tt_value *count_low_zeros(tt_builder *b, tt_value *value, int fewest, int most) {
  tt_value *count = tt_constant_i32(b, fewest);
  for (int i = fewest + 1; i <= most; i++) {
    tt_value *has_more = is_multiple(b, value, 1 << i);
    count = tt_arith_select(b, has_more, tt_constant_i32(b, i), count);
  }
  return count;
}

typedef struct bands {
  tt_value *length, *run_bits, *band_bits;
  tt_value *end; // the lines from here on keep their order
} bands;

/// In the launch function. With no more programs than multiprocessors, each keeps its own tile.
static bool plan_bands(tt_op *variant, const lines *l, bands *plan, tt_arena *arena) {
  tt_op *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *length = length_at_launch(&b, variant, l->period, arena), *zero = tt_constant_i32(&b, 0);
  if (!length)
    return false;
  bool has_runs = l->changing_bytes <= l->staying_bytes;
  tt_value *too_short = tt_constant_i32(&b, has_runs ? SHORT_LINE : (1 << BAND_BITS) - 1);
  if (tt_is_int(tt_arith_cmpi(&b, TT_CMPI_SGT, length, too_short), 0))
    return false;
  tt_value *gains = tt_arith_cmpi(&b, TT_CMPI_SGT, first_length(&b, variant, l->period, length, arena), too_short);
  tt_value *longest = tt_constant_i32(&b, INT32_MAX >> MAX_BAND_BITS), *sharers = tt_count_sharers(&b, end);
  gains = tt_arith_andi(&b, gains, tt_arith_cmpi(&b, TT_CMPI_ULE, length, longest));
  gains = tt_arith_andi(&b, gains, tt_arith_cmpi(&b, TT_CMPI_UGT, sharers, tt_constant_i64(&b, 1)));
  if (l->changing_bytes < l->staying_bytes)
    gains = tt_arith_andi(&b, gains, is_multiple(&b, length, MIN_RUN));
  tt_value **blocks = end->operands + TT_LAUNCH_BLOCKS;
  tt_value *count = l->period ? tt_arith_divui(&b, blocks[TT_AXIS_X], length) : blocks[TT_AXIS_Y];
  count = tt_arith_andi(&b, count, tt_constant_i32(&b, -(1 << BAND_BITS)));
  plan->end = tt_arith_select(&b, gains, count, zero);
  plan->length = length;
  plan->run_bits = count_low_zeros(&b, length, 0, has_runs ? MAX_RUN_BITS : 0);
  plan->band_bits = count_low_zeros(&b, count, BAND_BITS, has_runs ? MAX_BAND_BITS : BAND_BITS);
  return true;
}

/// Changes a program's place along its line, and that line, to those of the tile that it takes.
static void walk_across(tt_builder *b, const bands *plan, tt_value **place, tt_value **line) {
  tt_value *one = tt_constant_i32(b, 1), *in_band = tt_arith_subi(b, tt_arith_shli(b, one, plan->band_bits), one);
  tt_value *offset = tt_arith_andi(b, *line, in_band);
  tt_value *number = tt_arith_addi(b, tt_arith_muli(b, offset, plan->length), *place);
  tt_value *run = tt_arith_shrui(b, number, plan->run_bits);
  tt_value *in_run = tt_arith_subi(b, number, tt_arith_shli(b, run, plan->run_bits));
  tt_value *start = tt_arith_shli(b, tt_arith_shrui(b, run, plan->band_bits), plan->run_bits);
  tt_value *first_line = tt_arith_subi(b, *line, offset);
  tt_value *moves = tt_arith_cmpi(b, TT_CMPI_ULT, *line, plan->end);
  *place = tt_arith_select(b, moves, tt_arith_addi(b, start, in_run), *place);
  *line = tt_arith_select(b, moves, tt_arith_addi(b, first_line, tt_arith_andi(b, run, in_band)), *line);
}

static void regroup(tt_op *variant, const lines *l, const bands *at_launch, tt_arena *arena) {
  tt_op **ops = tt_collect_ops(variant, arena);
  tt_builder b = tt_builder_before(tt_entry_of(variant)->first);
  bands plan = {.length = tt_pass_number(&b, variant, at_launch->length)};
  plan.band_bits = tt_pass_number(&b, variant, at_launch->band_bits);
  plan.run_bits = tt_pass_number(&b, variant, at_launch->run_bits);
  plan.end = tt_pass_number(&b, variant, at_launch->end);
  tt_value *x = tt_triton_get_program_id(&b, TT_AXIS_X), *ids[3] = {x};
  if (l->period) {
    tt_value *line = tt_arith_divui(&b, x, plan.length);
    tt_value *place = tt_arith_subi(&b, x, tt_arith_muli(&b, line, plan.length));
    walk_across(&b, &plan, &place, &line);
    ids[TT_AXIS_X] = tt_arith_addi(&b, tt_arith_muli(&b, line, plan.length), place);
  } else {
    ids[TT_AXIS_Y] = tt_triton_get_program_id(&b, TT_AXIS_Y);
    walk_across(&b, &plan, &ids[TT_AXIS_X], &ids[TT_AXIS_Y]);
  }
  tt_replace_program_ids(ops, ids);
  tt_op_remark(variant, "a large grid takes its tiles in bands, so that programs share more of what they load");
}

bool tt_tritongpu_regroup_programs(tt_op *variant, tt_arena *arena) {
  lines l = tt_occupancy_of(variant) ? find_lines(variant) : (lines){0};
  if (!l.changing_bytes || !l.staying_bytes || tt_may_wait(variant))
    return true;
  tt_slice slice = tt_slice_loads(variant, arena);
  bands plan;
  if (!slice.exits.branch && slice.lengths == TT_EQUAL_LENGTHS && plan_bands(variant, &l, &plan, arena))
    regroup(variant, &l, &plan, arena);
  return true;
}
