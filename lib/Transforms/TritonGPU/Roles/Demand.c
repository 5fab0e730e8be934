// Measures what a variant's loops need, and fits warps, registers and blocks on a multiprocessor to that.

#include "Demand.h"

#include "../Dots.h"
#include "../Layouts/Costs.h"

enum {
  SPARE_REGISTERS = 40, // for addresses, counters and temporaries
  FEWEST_SPARE_REGISTERS = 32,
  BRIEF_SPARE_REGISTERS = 24, // where trips are so brief that a second block gains more than it costs
  BRIEFEST_SPARE_REGISTERS = 16,
  BRIEF_STAGE_BYTES = 8 * 1024,
  SCALAR_SPARE_REGISTERS = 80, // multiply-adds also hold some steps along K of both operands
  MIN_STAGES = 2,
  AMPLE_STAGES = 4,
  STEADY_OCCUPANCY = 2,
  MIN_GATHER_REGISTERS = 56,
  STEP = 8, // in which a thread gets registers
};

/// A multiprocessor's four schedulers each own a quarter of its registers, and warps are dealt out evenly.
int tt_registers_for_warps(int warps) {
  return (int)(TT_SM_REGISTERS / (tt_align_up(warps, TT_WARP_GROUP) * 32) / STEP * STEP);
}

tt_register_plan tt_plan_registers(int consumer_warps, int occupancy, int gather_registers) {
  enum { MAX_REGISTERS = 255, MAX_RAISED = 240 };
  int producers = gather_registers > TT_VECTOR_REGISTERS ? TT_MIN(TT_WARP_GROUP, consumer_warps) : 1,
      warps = consumer_warps + producers;
  int plain = tt_registers_for_warps(occupancy * warps);
  if (plain >= MAX_RAISED || consumer_warps % TT_WARP_GROUP) {
    plain = TT_MIN(plain, MAX_REGISTERS);
    return (tt_register_plan){warps, producers, plain, plain, plain};
  }
  int groups = consumer_warps / TT_WARP_GROUP,
      launch = tt_registers_for_warps(occupancy * (consumer_warps + TT_WARP_GROUP));
  // Issuing TMA takes only a few scalars.
  int producer = gather_registers ? TT_MIN(launch, gather_registers) : groups == 2 && occupancy == 1 ? 40 : 24;
  int consumer = TT_MIN((launch * (groups + 1) - producer) / groups / STEP * STEP, MAX_RAISED);
  return (tt_register_plan){consumer_warps + TT_WARP_GROUP, producers, launch, consumer, producer};
}

tt_register_plan tt_variant_registers(const tt_op *variant, int consumer_warps) {
  int gather_registers = (int)tt_attr_int_or(tt_op_attr(variant, TT_GATHER_ATTR), 0);
  return tt_plan_registers(consumer_warps, tt_occupancy_of(variant), gather_registers);
}

static bool is_loaded(tt_value *operand) {
  while (tt_defined_by(operand, TT_TRITON_TRANS) || tt_defined_by(operand, TT_TRITON_RESHAPE))
    operand = operand->op->operands[0];
  return !operand->op || operand->op->kind == TT_TRITON_DESCRIPTOR_LOAD || operand->op->kind == TT_TRITON_LOAD;
}

/// FlexAttention caps the trips that it loads by those of the whole sequence.
static bool has_low_cap(const tt_op *loop) {
  const tt_op *least = tt_defined_by(tt_scf_for_upper(loop), TT_ARITH_MINSI);
  int64_t cap, step;
  return least && tt_is_int(tt_scf_for_lower(loop), 0) && tt_match_int(least->operands[1], &cap) &&
         tt_match_int(tt_scf_for_step(loop), &step) && step > 0 && cap > 0 && (cap - 1) / step < TT_MAX_SHORT_TRIPS;
}

bool tt_is_short_loop(const tt_op *loop) {
  uint64_t trips;
  return (tt_scf_for_trips(loop, &trips) ? trips <= TT_MAX_SHORT_TRIPS : has_low_cap(loop)) &&
         !tt_op_attr(loop, TT_MERGED_ATTR);
}

static void add_loop(tt_demand *d, tt_op *loop) {
  int64_t words = 0, bytes = 0;
  tt_block *body = tt_scf_for_body(loop), *dots = tt_block_of_dots(loop);
  TT_FOR_NESTED_OPS (op, loop)
    if (tt_is_produced(op) && !tt_is_piece(op) && (op->block == body || op->block == dots))
      bytes += tt_tile_bytes(tt_result(op)->type);
  TT_FOR_OPS (op, dots) {
    if (op->kind != TT_TRITON_DOT)
      continue;
    tt_type *result = tt_result(op)->type;
    tt_value *a = tt_triton_dot_a(op), *b = tt_triton_dot_b(op);
    bool computed = !is_loaded(a) && tt_is_defined_within(a, loop),
         decoded = !is_loaded(b) && tt_is_defined_within(b, loop);
    d->rows = TT_MIN(d->rows, result->shape[result->rank - 2]);
    d->sums = TT_MAX(d->sums, result->num_elements);
    d->is_scalar |= !tt_wgmma_has_types(op);
    d->swaps |= result->rank == 2 && result->shape[0] < TT_WGMMA_M && result->shape[1] >= TT_WGMMA_M &&
                tt_element_bits(a->type) == 16;
    d->chained |= computed && words;
    d->computes |= computed || decoded;
    // Decoded weights take the place of A in registers. A later B is a sum, which is counted already.
    words += (tt_tile_bytes(result) + (computed ? tt_tile_bytes(a->type) : 0) +
              (decoded && !words ? tt_tile_bytes(b->type) : 0)) /
             4;
  }
  d->is_long |= !tt_is_short_loop(loop);
  d->words = TT_MAX(d->words, words);
  d->ring_bytes = TT_MAX(d->ring_bytes, bytes);
}

static bool is_slow(const tt_op *op) {
  if (op->kind == TT_TRITON_LOAD)
    return !tt_repeats_in_program(op) && !tt_defined_by(tt_triton_load_ptr(op), TT_TRITON_BROADCAST);
  return tt_element_cost(op) >= TT_SLOW_FUNCTION_COST;
}

tt_demand tt_demand_of(tt_op *variant) {
  tt_demand d = {.rows = TT_MAX_TENSOR_ELEMENTS, .gathers = tt_gathers(variant)};
  TT_FOR_NESTED_OPS (op, variant) {
    if (op->kind == TT_SCF_FOR)
      add_loop(&d, op);
    // What the consumers load after their dots goes straight to registers.
    if (tt_is_load(op) && !tt_enclosing_op(op, TT_TRAIT_LOOP) && (!d.sums || tt_is_produced(op)) && !tt_is_piece(op))
      d.once_bytes += tt_tile_bytes(tt_result(op)->type);
    d.has_plain_copy |= op->kind == TT_SCF_FOR && tt_op_attr(op, TT_UNLIKELY_ATTR);
    d.ends_slowly |= is_slow(op) && d.sums && op->num_results && tt_result(op)->type->num_elements >= d.sums;
  }
  return d;
}

/// Random numbers follow from indices, but take a tile's registers.
tt_demand tt_whole_demand_of(tt_op *variant, tt_arena *arena) {
  tt_demand d = tt_demand_of(variant);
  d.words = TT_MAX(d.words, tt_most_live_bytes(variant, arena) / 4);
  d.words += tt_contains_op(variant, TT_TRITON_MULHIUI) ? d.sums : 0;
  return d;
}

static int64_t spare_registers(const tt_demand *d, int warps, int occupancy, int gather_registers) {
  return tt_plan_registers(warps, occupancy, gather_registers).consumer - d->words / (warps * INT64_C(32));
}

static bool registers_fit(const tt_demand *d, int warps, int occupancy) {
  int fewest = d->ring_bytes <= BRIEF_STAGE_BYTES / 2 ? BRIEFEST_SPARE_REGISTERS
               : d->ring_bytes <= BRIEF_STAGE_BYTES   ? BRIEF_SPARE_REGISTERS
                                                      : FEWEST_SPARE_REGISTERS;
  int needed = warps > TT_WARP_GROUP && occupancy > 1 ? fewest : SPARE_REGISTERS;
  needed = d->is_scalar && occupancy > 1 ? SCALAR_SPARE_REGISTERS : needed;
  return spare_registers(d, warps, occupancy, d->gathers ? MIN_GATHER_REGISTERS : 0) >= needed;
}

/// Gathering may take a pointer for each access, so the producer gets what the consumers can well do without.
int tt_choose_gather_registers(const tt_demand *d, int warps, int occupancy) {
  enum { MOST = 128, AMPLE_SPARE = 56 };
  int registers = MIN_GATHER_REGISTERS;
  while (registers < MOST && spare_registers(d, warps, occupancy, registers + STEP) >= AMPLE_SPARE)
    registers += STEP;
  return registers;
}

static bool only_multiplies(const tt_demand *d) { return d->is_long && !d->computes; }
static bool streams_swapped(const tt_demand *d) { return only_multiplies(d) && d->swaps; }

/// A lone warp group leaves the matrix engine idle whenever it computes, so other blocks should fill the gaps. A long
/// loop that only multiplies gains more from deep rings in two blocks, unless something slow follows it, or more blocks
/// let its grid fit in `one_round`. So they may if it gathers, since no relay then evens out its rounds.
static int count_blocks(const tt_demand *d, int warps, bool one_round) {
  enum { STAGING_BYTES = 4096, LEAST_STAGING_BYTES = 1024 }; // of a warp, whose part of the tile may have 16 bits
  bool streams = only_multiplies(d) && d->rows >= TT_WGMMA_M, is_shallow = one_round || d->ends_slowly;
  bool is_deep = streams && !is_shallow && !(d->gathers && warps == TT_WARP_GROUP);
  int stages = is_deep ? AMPLE_STAGES : streams || streams_swapped(d) ? TT_FLYING_STAGES : MIN_STAGES;
  stages += streams && d->has_plain_copy && d->sums <= INT64_C(2) * TT_WGMMA_M * TT_WGMMA_M; // for that one's buffers
  int most = d->is_scalar ? (d->sums <= TT_WGMMA_M * TT_WGMMA_M / 2 ? 4 : 2)
             : streams    ? STEADY_OCCUPANCY + is_shallow
                          : TT_MAX_OCCUPANCY;
  int64_t least = (int64_t)TT_WARP_GROUP * (one_round ? LEAST_STAGING_BYTES : STAGING_BYTES);
  int64_t staging = TT_MIN((int64_t)warps * STAGING_BYTES, TT_MAX(2 * d->sums, least));
  int64_t bytes = d->once_bytes + stages * d->ring_bytes + staging + TT_BLOCK_RESERVED_BYTES;
  bool are_modest = d->sums > INT64_C(2) * TT_WGMMA_M * TT_MMA_M && d->sums <= INT64_C(2) * TT_WGMMA_M * TT_WGMMA_M;
  bool two_pay = warps == 2 * TT_WARP_GROUP && (d->chained || are_modest);
  int occupancy = warps <= TT_WARP_GROUP ? most : two_pay ? 2 : 1;
  while (occupancy > 1 && (occupancy * bytes >= TT_SM_SHARED_BYTES || !registers_fit(d, warps, occupancy)))
    occupancy--;
  return occupancy;
}

int tt_choose_occupancy(const tt_demand *d, int warps) { return count_blocks(d, warps, false); }

int tt_one_round_occupancy(const tt_demand *d, int warps, int occupancy) {
  return only_multiplies(d) && !d->is_scalar && occupancy > 1 ? count_blocks(d, warps, true) : occupancy;
}

/// Small chained dots are bound by latency, which two blocks of one warp group hide better than one block of two, and
/// two blocks of two better still.
int tt_choose_consumer_warps(const tt_demand *d) {
  bool alone = d->rows < INT64_C(2) * TT_WGMMA_M ||
               (d->is_scalar && d->words <= INT64_C(2) * TT_WGMMA_M * TT_WGMMA_M) ||
               (d->chained && d->sums <= INT64_C(2) * TT_WGMMA_M * TT_WGMMA_M &&
                tt_choose_occupancy(d, TT_WARP_GROUP) > 1 && tt_choose_occupancy(d, 2 * TT_WARP_GROUP) == 1);
  int warps = alone ? TT_WARP_GROUP : 2 * TT_WARP_GROUP;
  while (warps < 4 * TT_WARP_GROUP && !registers_fit(d, warps, 1))
    warps *= 2;
  return registers_fit(d, warps, 1) ? warps : 2 * TT_WARP_GROUP;
}

int tt_steady_occupancy(const tt_demand *d, int occupancy) {
  return streams_swapped(d) ? TT_MIN(occupancy, STEADY_OCCUPANCY) : occupancy;
}

bool tt_has_room_for_vectors(const tt_demand *d, int warps, int occupancy) {
  int needed = occupancy > TT_USUAL_OCCUPANCY ? SPARE_REGISTERS : FEWEST_SPARE_REGISTERS;
  return occupancy < TT_USUAL_OCCUPANCY || spare_registers(d, warps, occupancy, TT_VECTOR_REGISTERS) >= needed;
}
