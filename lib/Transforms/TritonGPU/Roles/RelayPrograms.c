// A persistent grid whose last round is not full leaves multiprocessors idle for a whole program. So for the last two
// rounds, blocks form teams. A team lays its programs end to end, one for each member and a few more, and cuts them
// into equal stretches of trips. A program that is cut runs in two legs: one block starts it and hands over what its
// loop carries, and the next of its team finishes it. Every trip computes what it would have, so no result changes by a
// bit.
//
// A block goes through its stretch backward: first the leg that it hands over, and last the one that it takes over. No
// stretch is shorter than a program, so that one is ready by then. A block waits only for an earlier one, which has
// started. The blocks of a pair count as one.
//
// Neighbouring blocks have the same place in neighbouring teams. They run neighbouring programs, at the same trip, and
// so still share what the L2 cache holds.
//
// Needs the loop of tritongpu-make-persistent. Without a workspace, the variant runs round by round.

#include "../Dots.h"
#include "Demand.h"

enum {
  FLAG_BYTES = 128, // of a block, with a word for each warp
  MOST_DOTS = 2,    // ptxas serializes the dots of longer chains if their sums come from a branch
};

typedef struct relay {
  tt_op *variant, *programs, *loop;
  int width;            // blocks that work as one
  int64_t step;         // of the loop
  int64_t fewest_trips; // that a relay must save
  int64_t slot_bytes;   // that a block hands over
  // Extra arguments.
  tt_value *workspace, *trips;
  tt_value *start;   // the first program of the last two rounds
  tt_value *stride;  // between the blocks of a team, and between its programs
  tt_value *members; // of a team; the blocks that are left over run one program each
  tt_value *surplus; // by which a stretch is longer than a program, in 2^-32 of one
} relay;

/// Where a stretch starts: in one of the team's programs, after some of its trips.
typedef struct cut {
  tt_value *index, *trips;
} cut;

static bool has_lasting_effects(const tt_op *op) {
  return tt_effects(op) & (TT_TRAIT_WRITES_GLOBAL | TT_TRAIT_ORDERED);
}

/// The one loop of a program, if both legs can run all that comes before its end. Else NULL.
static tt_op *find_loop(const tt_op *programs) {
  tt_op *loop = NULL;
  TT_FOR_OPS (op, tt_scf_for_body(programs)) {
    if (loop ? tt_holds_dot(op) : has_lasting_effects(op))
      return NULL;
    loop = !loop && tt_holds_dot(op) && op->kind == TT_SCF_FOR ? op : loop;
  }
  TT_FOR_NESTED_OPS (op, programs)
    if (tt_grid_control_of(op) || (tt_is_produced(op) && tt_repeats_in_program(op) && tt_parent_op(op) != loop))
      return NULL;
  int dots = 0;
  TT_FOR_NESTED_OPS (op, programs)
    dots += tt_is_dot(op);
  return loop && !tt_is_short_loop(loop) && dots <= MOST_DOTS ? loop : NULL;
}

/// The bytes that a block would hand over, or 0 if it cannot.
static int64_t count_slot_bytes(const tt_op *loop) {
  int64_t registers = 0;
  for (int i = 0; i < loop->num_results; i++) {
    if (!tt_can_hand_over(loop->results[i]->type))
      return 0;
    registers += tt_registers_of(loop->results[i]->type);
  }
  return registers * 4 * 32 * tt_num_warps(loop);
}

/// The producer starts a leg long before the consumers, and cannot wait for what they take over.
static bool producer_carries(const relay *r, tt_arena *arena) {
  tt_slice slice = tt_slice_loads(r->variant, arena);
  for (int i = 0; i < r->loop->num_results; i++)
    if (tt_map_get(&slice.live, r->loop->results[i]))
      return true;
  return false;
}

/// An i64 of the launch function. The loop counts from 0.
static tt_value *count_trips(tt_builder *b, const relay *r, tt_arena *arena) {
  tt_map map = tt_arguments_at_launch(b, r->variant, arena);
  tt_value *upper = tt_cast_int(b, tt_compute_at_launch(b, tt_scf_for_upper(r->loop), &map), tt_i64(b->ctx));
  return tt_arith_ceildivui(b, upper, tt_constant_i64(b, r->step));
}

static tt_value *is_below(tt_builder *b, tt_value *value, int64_t limit) {
  return tt_arith_cmpi(b, TT_CMPI_ULT, value, tt_constant_i64(b, limit));
}

/// In the launch function. Each team has `extra` programs more than members.
typedef struct teams {
  tt_value *count, *members, *extra;
} teams;

static teams teams_with(tt_builder *b, tt_value *units, tt_value *rest, tt_value *extra) {
  tt_value *count = tt_arith_maxui(b, tt_arith_ceildivui(b, rest, extra), tt_constant_i64(b, 1));
  return (teams){count, tt_arith_divui(b, units, count), extra};
}

/// With each extra program, more blocks are at different trips. So one is best, if it leaves two members.
static teams form_teams(tt_builder *b, tt_value *units, tt_value *rest) {
  tt_value *extra = tt_constant_i64(b, 3);
  for (int fewer = 2; fewer >= 1; fewer--) {
    tt_value *choice = tt_constant_i64(b, fewer);
    tt_value *suffices = tt_arith_cmpi(b, TT_CMPI_UGT, teams_with(b, units, rest, choice).members, choice);
    extra = tt_arith_select(b, suffices, choice, extra);
  }
  return teams_with(b, units, rest, extra);
}

/// The trips that take as long as a handover does on an H100, by the time of their dots.
static int64_t trips_of_handover(const relay *r, bool is_chained) {
  enum { CYCLES = 6000, BYTES_IN_CYCLE = 20 };
  enum { MULTIPLY_ADDS = 128, WGMMA_BITS = 2048 * 16 }; // of a multiprocessor in a cycle
  int64_t cycles = 1;
  TT_FOR_OPS (op, tt_scf_for_body(r->loop)) {
    if (!tt_is_dot(op))
      continue;
    bool is_scalar = op->kind == TT_TRITON_DOT && !tt_wgmma_has_types(op);
    int64_t rate = is_scalar ? MULTIPLY_ADDS : WGMMA_BITS / tt_element_bits(op->operands[0]->type);
    cycles += tt_result(op)->type->num_elements * tt_dot_k(op) / rate;
  }
  return (CYCLES + r->slot_bytes / BYTES_IN_CYCLE) / (is_chained ? 2 * cycles : cycles) + 1;
}

/// Where memory is the limit, a quarter of the blocks are enough to keep it busy.
static tt_value *relay_pays(tt_builder *b, const relay *r, teams t, tt_value *trips, tt_arena *arena) {
  enum { MANY_READS = 5, FEW_BUSY = 4 };
  tt_value *saved = tt_arith_divui(b, tt_arith_muli(b, tt_arith_subi(b, t.members, t.extra), trips), t.members);
  tt_value *saves = tt_arith_cmpi(b, TT_CMPI_UGE, saved, tt_constant_i64(b, r->fewest_trips));
  tt_value *are_few = tt_arith_cmpi(b, TT_CMPI_UGE, t.members, tt_arith_muli(b, t.extra, tt_constant_i64(b, FEW_BUSY)));
  return tt_arith_andi(b, saves, tt_arith_ori(b, are_few, tt_reads_often(r->variant, MANY_READS, arena)));
}

static void plan_launch(relay *r, tt_arena *arena) {
  enum { MOST_BLOCKS = TT_WORKSPACE_ZEROS / FLAG_BYTES, MOST_TRIPS = (INT64_C(1) << 32) / MOST_BLOCKS };
  tt_builder before = tt_builder_before(tt_launch_return(r->variant)), *b = &before;
  tt_type *i32 = tt_i32(b->ctx), *i64 = tt_i64(b->ctx);
  tt_map map = {.arena = arena};
  tt_map_extras_at_launch(r->variant, &map);
  tt_value *width = tt_constant_i64(b, r->width), *zero = tt_constant_i64(b, 0), *trips = count_trips(b, r, arena);
  tt_value *total = tt_cast_int(b, tt_mapped(&map, tt_scf_for_upper(r->programs)), i64);
  total = tt_arith_ceildivui(b, total, width);
  tt_value *blocks = tt_arith_maxui(b, tt_count_blocks(b, tt_launch_return(r->variant)), width);
  tt_value *units = tt_arith_divui(b, blocks, width), *rest = tt_arith_remui(b, total, units);
  tt_value *start = tt_arith_subi(b, tt_arith_subi(b, total, rest), units);
  teams t = form_teams(b, units, rest);

  tt_value *relays = r->fewest_trips ? relay_pays(b, r, t, trips, arena) : tt_constant_bool(b, true);
  relays = tt_arith_andi(b, relays, tt_arith_cmpi(b, TT_CMPI_NE, rest, zero));
  relays = tt_arith_andi(b, relays, tt_arith_cmpi(b, TT_CMPI_UGT, t.members, t.extra));
  relays = tt_arith_andi(b, relays, is_below(b, blocks, MOST_BLOCKS + 1));
  relays = tt_arith_andi(b, relays, is_below(b, trips, MOST_TRIPS));
  tt_value *bytes = tt_arith_muli(b, blocks, tt_constant_i64(b, r->slot_bytes));
  bytes = tt_arith_addi(b, bytes, tt_constant_i64(b, TT_WORKSPACE_ZEROS));
  r->workspace = tt_pass_extra(r->variant, tt_ttng_workspace(b, tt_arith_select(b, relays, bytes, zero)));
  r->trips = tt_pass_extra(r->variant, tt_cast_int(b, trips, i32));
  r->start = tt_pass_extra(r->variant, tt_cast_int(b, tt_arith_muli(b, start, width), i32));
  r->stride = tt_pass_extra(r->variant, tt_cast_int(b, tt_arith_muli(b, t.count, width), i32));
  r->members = tt_pass_extra(r->variant, tt_cast_int(b, t.members, i32));
  tt_value *surplus = tt_arith_ceildivui(b, tt_arith_shli(b, t.extra, tt_constant_i64(b, 32)), t.members);
  r->surplus = tt_pass_extra(r->variant, tt_cast_int(b, surplus, i32));
}

/// The surplus is rounded up by less than a trip over a whole team, so its last stretch ends where a program does.
static cut find_cut(tt_builder *b, const relay *r, tt_value *member) {
  tt_value *index = tt_arith_addi(b, member, tt_triton_mulhiui(b, member, r->surplus));
  tt_value *fraction = tt_arith_muli(b, member, r->surplus);
  return (cut){index, tt_triton_mulhiui(b, fraction, r->trips)};
}

/// Has a bound of the loop be that of a leg where `is_cut`.
static void cut_bound(const relay *r, int operand, tt_value *is_cut, tt_value *trips) {
  tt_builder b = tt_builder_before(r->loop);
  tt_value *step = tt_scf_for_step(r->loop), *place = tt_arith_muli(&b, tt_cast_int(&b, trips, step->type), step);
  tt_value *bound = tt_arith_select(&b, is_cut, place, r->loop->operands[operand]);
  tt_set_attr(bound->op, TT_LEG_ATTR, tt_unit_attr(b.ctx));
  tt_set_operand(r->loop, operand, bound);
}

static tt_value *place_of(tt_builder *b, const relay *r, tt_value *block, int64_t first, int64_t bytes) {
  tt_value *offset = tt_arith_muli(b, block, tt_constant_i32(b, bytes));
  offset = tt_arith_addi(b, offset, tt_constant_i32(b, first));
  return tt_arith_addi(b, r->workspace, tt_arith_extui(b, tt_i64(b->ctx), offset));
}

/// The branch comes early, so that the work after it, such as finding the tile to store, can wait for the first dot.
static void take_over(const relay *r, tt_value *takes) {
  tt_op *last = takes->op;
  for (int i = 0; i < r->loop->num_results; i++) {
    tt_op *init = tt_scf_for_inits(r->loop).at[i]->op;
    last = init && init->block == last->block && tt_is_before(last, init) ? init : last;
  }
  tt_builder b = tt_builder_after(last);
  tt_types types = tt_value_types(b.module, tt_results(r->loop));
  tt_op *choice = tt_scf_if(&b, types, takes, true);
  tt_set_attr(choice, TT_LEG_ATTR, tt_unit_attr(b.ctx));
  b = tt_builder_at_end(tt_scf_if_else(choice));
  tt_scf_yield(&b, tt_scf_for_inits(r->loop));
  b = tt_builder_at_end(tt_scf_if_then(choice));
  tt_value *block = tt_arith_subi(&b, tt_triton_get_program_id(&b, TT_AXIS_X), r->stride);
  tt_value *flags = place_of(&b, r, block, 0, FLAG_BYTES);
  tt_value *data = place_of(&b, r, block, TT_WORKSPACE_ZEROS, r->slot_bytes);
  tt_scf_yield(&b, tt_results(tt_ttng_take_over(&b, types, flags, data)));
  for (int i = 0; i < choice->num_results; i++)
    tt_set_operand(r->loop, TT_SCF_FOR_FIRST_INIT + i, choice->results[i]);
}

static void hand_over(const relay *r, tt_value *hands) {
  tt_builder b = tt_builder_after(r->loop);
  tt_op *choice = tt_scf_if(&b, TT_NO_TYPES, hands, true);
  while (choice->next != choice->block->last)
    tt_insert_op(choice->next, tt_scf_if_else(choice), NULL);
  b = tt_builder_at_end(tt_scf_if_else(choice));
  tt_scf_yield(&b, TT_NO_VALUES);
  b = tt_builder_at_end(tt_scf_if_then(choice));
  tt_value *block = tt_triton_get_program_id(&b, TT_AXIS_X), *flags = place_of(&b, r, block, 0, FLAG_BYTES);
  tt_ttng_hand_over(&b, flags, place_of(&b, r, block, TT_WORKSPACE_ZEROS, r->slot_bytes), tt_results(r->loop));
  tt_scf_yield(&b, TT_NO_VALUES);
}

/// A block's part of the last two rounds. The loop over programs counts from `start` to `end` for it, and runs `last`
/// first. `taken` and `handed` are programs, or -1.
enum { START, END, LAST, TAKEN, HANDED, TAKEN_TRIPS, HANDED_TRIPS, STRETCH_VALUES };

static tt_value *if_cut(tt_builder *b, cut c, tt_value *program) {
  tt_value *is_cut = tt_arith_cmpi(b, TT_CMPI_NE, c.trips, tt_constant_i32(b, 0));
  return tt_arith_select(b, is_cut, program, tt_constant_i32(b, -1));
}

/// The teams may have room for a few more programs than there are. Those would be whole, and the last of their block.
static void find_stretch(tt_builder *b, const relay *r, tt_value *s[STRETCH_VALUES]) {
  tt_value *zero = tt_constant_i32(b, 0), *one = tt_constant_i32(b, 1), *shift = tt_constant_i32(b, r->width - 1);
  tt_value *block = tt_arith_shli(b, tt_arith_shrui(b, tt_triton_get_program_id(b, TT_AXIS_X), shift), shift);
  tt_value *member = tt_arith_divui(b, block, r->stride);
  cut from = find_cut(b, r, member), to = find_cut(b, r, tt_arith_addi(b, member, one));
  to.trips = tt_arith_select(b, tt_arith_cmpi(b, TT_CMPI_EQ, member, r->members), zero, to.trips);
  tt_value *first = tt_arith_addi(b, block, tt_arith_muli(b, tt_arith_subi(b, from.index, member), r->stride));
  first = tt_arith_addi(b, first, r->start);
  tt_value *count = tt_arith_subi(b, to.index, from.index);
  count = tt_arith_addi(b, count, tt_arith_minui(b, to.trips, one));
  tt_value *last = tt_arith_addi(b, first, tt_arith_muli(b, tt_arith_subi(b, count, one), r->stride));
  tt_value *lacking = tt_arith_extui(b, one->type, tt_arith_cmpi(b, TT_CMPI_SGE, last, tt_scf_for_upper(r->programs)));
  count = tt_arith_subi(b, count, lacking);
  s[START] = r->start;
  s[END] = tt_arith_addi(b, r->start, tt_arith_muli(b, count, tt_scf_for_step(r->programs)));
  s[LAST] = tt_arith_subi(b, last, tt_arith_muli(b, lacking, r->stride));
  s[TAKEN] = if_cut(b, from, first);
  s[HANDED] = if_cut(b, to, last);
  s[TAKEN_TRIPS] = from.trips;
  s[HANDED_TRIPS] = to.trips;
}

/// A launch without a workspace gets an empty stretch, and does not wait for that arithmetic.
static tt_value **choose_stretch(const relay *r) {
  tt_builder b = tt_builder_before(r->programs);
  tt_value *s[STRETCH_VALUES], *none = tt_constant_i32(&b, -1);
  for (int i = 0; i < STRETCH_VALUES; i++)
    s[i] = i <= END ? tt_scf_for_upper(r->programs) : none;
  tt_values values = {s, STRETCH_VALUES};
  tt_value *relays = tt_arith_cmpi(&b, TT_CMPI_NE, r->workspace, tt_constant_i64(&b, 0));
  tt_op *choice = tt_scf_if(&b, tt_value_types(b.module, values), relays, true);
  b = tt_builder_at_end(tt_scf_if_else(choice));
  tt_scf_yield(&b, values);
  b = tt_builder_at_end(tt_scf_if_then(choice));
  find_stretch(&b, r, s);
  tt_scf_yield(&b, values);
  return choice->results;
}

static void run_stretches(const relay *r) {
  tt_op *programs = r->programs;
  tt_value **s = choose_stretch(r);
  tt_scf_for_set_upper(programs, s[END]);
  tt_value *counter = tt_scf_for_counter(programs), *next = tt_scf_for_add_carried(programs, s[LAST]);
  tt_builder b = tt_builder_at_start(tt_scf_for_body(programs));
  tt_value *is_late = tt_arith_cmpi(&b, TT_CMPI_SGE, counter, s[START]);
  tt_value *program = tt_arith_select(&b, is_late, next, counter);
  TT_FOR_USES (use, counter)
    if (use->op != is_late->op && use->op != program->op)
      tt_set_operand(use->op, use->index, program);
  next = tt_arith_select(&b, is_late, tt_arith_subi(&b, next, r->stride), next);
  tt_set_operand(tt_scf_for_yield(programs), programs->num_results - 1, next);
  tt_value *hands = tt_arith_cmpi(&b, TT_CMPI_EQ, program, s[HANDED]);
  tt_value *takes = tt_arith_cmpi(&b, TT_CMPI_EQ, program, s[TAKEN]);
  cut_bound(r, 0, takes, s[TAKEN_TRIPS]);
  cut_bound(r, 1, hands, s[HANDED_TRIPS]);
  take_over(r, takes);
  hand_over(r, hands);
}

/// Blocks that share a multiprocessor run faster once some have ended, which evens out a matmul's last round.
static bool choose_trips(relay *r, bool always) {
  bool is_chained = !tt_sums_of_lone_dots(r->variant);
  r->fewest_trips = always ? 0 : trips_of_handover(r, is_chained);
  uint64_t trips;
  return always || ((is_chained || tt_occupancy_of(r->variant) == 1) &&
                    (!tt_scf_for_trips(r->loop, &trips) || trips > (uint64_t)r->fewest_trips));
}

bool tt_tritongpu_relay_programs(tt_op *variant, const tt_tritongpu_relay_programs_options *options, tt_arena *arena) {
  relay r = {variant, .width = tt_cluster_size_of(variant)};
  if (!tt_occupancy_of(variant) || tt_attr_int_or(tt_inherited_attr(variant, "ttg.pdl"), 0))
    return true;
  TT_FOR_OPS (op, tt_entry_of(variant))
    r.programs = op->kind == TT_SCF_FOR && tt_op_attr(op, TT_ROUNDS_ATTR) ? op : r.programs;
  if (!r.programs || !(r.loop = find_loop(r.programs)) || !tt_match_int(tt_scf_for_step(r.loop), &r.step) || r.step < 1)
    return true;
  r.slot_bytes = count_slot_bytes(r.loop);
  if (!r.slot_bytes || !choose_trips(&r, options->always) || producer_carries(&r, arena) ||
      !tt_require_iteration(variant, r.loop, arena))
    return true;
  plan_launch(&r, arena);
  run_stretches(&r);
  tt_set_attr(r.programs, TT_ROUNDS_ATTR, NULL);
  tt_op_remark(r.loop, "where a last round of programs would leave blocks idle, they share the trips of this loop");
  return true;
}
