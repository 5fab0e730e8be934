// Launches only as many blocks of a planned variant as the device holds at once, and has each run many programs in a
// loop. Its producer then loads for the next program while the consumers finish this one.
//
// Round r gives programs r * blocks and on to the blocks, in order. Where programs differ in length, odd rounds
// go backward, which evens out a steady rise or fall, and Balance.c picks the programs if it can. The blocks of a pair
// take neighbouring programs and keep in step; a block left without a program repeats the last one and stores nothing.
//
// A last round that is not full goes to the last blocks, which an H100 spreads evenly. Of its first 132 blocks, it was
// seen to put 16 in twos on the same multiprocessors.
//
// Lengths that come from memory are left to the hardware, which starts a block when another ends. So are long rows
// of unequal ones where many blocks share a multiprocessor; Bands.c orders both. The exceptions are short loops, a
// matmul whose length is that of a whole plane of the grid, since rounds share each plane evenly, and one whose live
// programs LivePrograms.c can count.

#include "../Dots.h"
#include "Demand.h"
#include "Roles.h"

typedef struct schedule {
  tt_grid grid;
  int axes;        // up to the last whose id the kernel reads
  tt_value *total; // of its programs
  tt_value *is_crowded, *balances;
  tt_value *is_banded; // each program has a block of its own after all; NULL if it never has
  tt_slope slope;
  const tt_exits *exits; // if only the live programs are dealt out
  bool paired, alternating;
  bool has_gaps; // its tiles are large, and programs return at once at places that are not known
  bool shares;   // a multiprocessor holds several blocks
} schedule;

/// A block that only repeats a program still loads, for its peer too, so it must wait for the grid before.
static bool is_guardable_effect(const tt_op *op) {
  return !op->num_regions && !tt_grid_control_of(op) && tt_effects(op) & (TT_TRAIT_WRITES_GLOBAL | TT_TRAIT_ORDERED);
}

static bool effects_can_be_skipped(tt_op *variant) {
  TT_FOR_NESTED_OPS (op, variant)
    if (is_guardable_effect(op) && !tt_results_are_unused(op))
      return false;
  return true;
}

/// Whether the grid runs in one round of `each` blocks on a multiprocessor. Memory is slower for many shallow rings.
static tt_value *runs_at_once(tt_builder *b, tt_op *variant, tt_value *each, tt_arena *arena) {
  enum { MANY_READS = 3 };
  tt_value *most = tt_constant_i32(b, tt_occupancy_of(variant));
  if (tt_occupancy_of(variant) > TT_USUAL_OCCUPANCY) {
    tt_value *reads_often = tt_reads_often(variant, MANY_READS, arena);
    most = tt_arith_select(b, reads_often, most, tt_constant_i32(b, TT_USUAL_OCCUPANCY));
  }
  return tt_arith_cmpi(b, TT_CMPI_ULE, each, most);
}

/// Then a block with one live program more than the others costs more than starting a block for each.
static tt_value *has_few_long_rounds(tt_builder *b, tt_op *variant, tt_value *total, tt_value *resident,
                                     tt_arena *arena) {
  enum { FEW_ROUNDS = 9, LONG_TRIPS = 24 };
  tt_value *are_few = tt_arith_cmpi(b, TT_CMPI_ULE, total, tt_arith_muli(b, resident, tt_constant_i32(b, FEW_ROUNDS)));
  return tt_arith_andi(b, are_few, tt_has_long_loop(variant, LONG_TRIPS, false, arena));
}

/// Of three or more blocks that share a multiprocessor, the first run faster, and end early if all get equal work. With
/// long programs, that costs more than starting a block for each.
static tt_value *has_long_rows(tt_builder *b, const schedule *s, tt_value *total) {
  enum { CROWD = 3, LONG_ROW = 48 };
  if (!s->slope.sign || s->slope.axis != TT_AXIS_X || tt_occupancy_of(s->grid.variant) < CROWD)
    return tt_constant_bool(b, false);
  tt_value *is_long = tt_arith_cmpi(b, TT_CMPI_SGE, s->grid.at_launch[TT_AXIS_X], tt_constant_i32(b, LONG_ROW));
  return tt_arith_andi(b, is_long, tt_is_crowded(s->grid.variant, total));
}

/// Rewrites the launch, and passes the caller's grid to the variant.
static void launch_resident_blocks(tt_op *variant, schedule *s, tt_arena *arena) {
  tt_op *end = tt_launch_return(variant);
  tt_value *total = tt_count_programs(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *one = tt_constant_i32(&b, 1), **sizes = s->grid.at_launch;
  for (int axis = 0; axis < 3; axis++) {
    sizes[axis] = end->operands[TT_LAUNCH_BLOCKS + axis];
    tt_set_operand(end, TT_LAUNCH_BLOCKS + axis, one);
    if (axis >= s->axes) // the programs along it would only repeat each other
      tt_require_at_launch(end, tt_arith_cmpi(&b, TT_CMPI_EQ, sizes[axis], one));
  }
  tt_value *processors = tt_ttg_num_multiprocessors(&b);
  tt_value *sharers = tt_constant_i32(&b, tt_occupancy_of(variant));
  if (tt_occupancy_of(variant) > 2) { // the fewest that need no more rounds, so that the last round is fuller
    tt_value *each = tt_arith_ceildivui(&b, total, processors);
    if (tt_steady_occupancy_of(variant) < tt_occupancy_of(variant))
      sharers = tt_arith_select(&b, runs_at_once(&b, variant, each, arena), sharers,
                                tt_constant_i32(&b, tt_steady_occupancy_of(variant)));
    sharers = tt_arith_ceildivui(&b, each, tt_arith_maxui(&b, tt_arith_ceildivui(&b, each, sharers), one));
  }
  tt_value *resident = tt_arith_muli(&b, processors, sharers);
  tt_value *blocks = tt_arith_minsi(&b, resident, total);
  if (s->has_gaps)
    blocks = tt_arith_select(&b, has_few_long_rounds(&b, variant, total, resident, arena), total, blocks);
  tt_value *is_banded = has_long_rows(&b, s, total);
  blocks = tt_arith_select(&b, is_banded, total, blocks);
  if (s->paired) {
    tt_value *raised = tt_arith_addi(&b, blocks, one);
    blocks = tt_arith_andi(&b, raised, tt_constant_i32(&b, -2));
  }
  tt_set_operand(end, TT_LAUNCH_BLOCKS, blocks);
  b = tt_builder_at_start(tt_entry_of(variant));
  for (int axis = 0; axis < 3; axis++)
    s->grid.sizes[axis] = s->exits && axis >= s->axes ? tt_constant_i32(&b, 1) : tt_pass_extra(variant, sizes[axis]);
  s->total = tt_pass_extra(variant, total);
  tt_value *is_crowded = tt_is_crowded(variant, total);
  s->is_crowded = s->shares || s->exits ? tt_pass_flag(variant, is_crowded) : NULL;
  if (!s->slope.sign)
    return;
  tt_value *is_steep = tt_is_steep(s->slope, &s->grid, arena);
  b = tt_builder_before(end);
  tt_value *balances = tt_arith_andi(&b, is_crowded, is_steep);
  s->balances = tt_pass_flag(variant, tt_arith_select(&b, is_banded, tt_constant_bool(&b, false), balances));
  s->is_banded = tt_is_int(is_banded, 0) ? NULL : tt_pass_flag(variant, is_banded);
}

/// Even as a multiplication, each division delays a block's first load.
static void split_program(tt_builder *b, const schedule *s, tt_value *program, tt_value *ids[3]) {
  for (int axis = 0; axis < 3; axis++) {
    tt_value *size = s->grid.sizes[axis];
    tt_value *rest = axis + 1 < s->axes ? tt_arith_divui(b, program, size) : tt_constant_i32(b, 0);
    ids[axis] = tt_arith_subi(b, program, tt_arith_muli(b, rest, size));
    program = rest;
  }
}

static void balance_if_crowded(tt_builder *b, const schedule *s, const tt_turn *turn, tt_value *ids[3]) {
  tt_type *i32 = tt_i32(b->ctx);
  tt_op *choice = tt_scf_if(b, TT_TYPES(i32, i32, i32), s->balances, true);
  tt_builder crowded = tt_builder_at_end(tt_scf_if_then(choice)), sparse = tt_builder_at_end(tt_scf_if_else(choice));
  tt_balance_programs(&crowded, s->slope, &s->grid, turn, ids);
  tt_scf_yield(&crowded, (tt_values){ids, 3});
  split_program(&sparse, s, turn->place, ids);
  if (s->is_banded)
    tt_order_in_bands(&sparse, &s->grid, s->slope.sign < 0, s->is_banded, ids);
  tt_scf_yield(&sparse, (tt_values){ids, 3});
  for (int axis = 0; axis < 3; axis++)
    ids[axis] = choice->results[axis];
}

static tt_value *from_end(tt_builder *b, tt_value *block) {
  tt_value *blocks = tt_triton_get_num_programs(b, TT_AXIS_X);
  return tt_arith_subi(b, tt_arith_subi(b, blocks, tt_constant_i32(b, 1)), block);
}

/// The next program of a block: the same place in the next round, or the mirrored place.
static tt_op *build_alternating_loop(tt_builder *b, const schedule *s, tt_value *ids[3]) {
  tt_value *block = tt_triton_get_program_id(b, TT_AXIS_X), *blocks = tt_triton_get_num_programs(b, TT_AXIS_X);
  tt_value *zero = tt_constant_i32(b, 0), *one = tt_constant_i32(b, 1);
  tt_value *whole = tt_arith_divui(b, s->total, blocks), *left = tt_arith_remui(b, s->total, blocks);
  if (s->shares) {
    tt_value *ends_forward = tt_arith_trunci(b, tt_i1(b->ctx), tt_arith_xori(b, whole, one));
    tt_value *is_flipped = tt_arith_andi(b, s->is_crowded, ends_forward);
    block = tt_arith_select(b, is_flipped, from_end(b, block), block);
  }
  tt_value *mirrored = from_end(b, block);
  tt_value *place = tt_arith_select(b, tt_arith_trunci(b, tt_i1(b->ctx), whole), mirrored, block);
  tt_value *more = tt_arith_extui(b, tt_i32(b->ctx), tt_arith_cmpi(b, TT_CMPI_ULT, place, left));
  tt_op *loop = tt_scf_for(b, zero, tt_arith_addi(b, whole, more), one, TT_NO_VALUES);

  *b = tt_builder_at_end(tt_scf_for_body(loop));
  tt_value *round = tt_scf_for_counter(loop), *first = tt_arith_muli(b, round, blocks);
  place = tt_arith_select(b, tt_arith_trunci(b, tt_i1(b->ctx), round), mirrored, block);
  tt_turn turn = {round, tt_arith_addi(b, first, place), block, blocks};
  if (s->slope.sign)
    balance_if_crowded(b, s, &turn, ids);
  else
    split_program(b, s, turn.place, ids);
  return loop;
}

/// Leaves `b` in the loop's body. `exists` stays NULL if every program is one of the caller's.
static tt_op *build_loop(tt_builder *b, const schedule *s, tt_value *ids[3], tt_value **exists) {
  if (s->alternating)
    return build_alternating_loop(b, s, ids);
  tt_value *block = tt_triton_get_program_id(b, TT_AXIS_X), *one = tt_constant_i32(b, 1);
  tt_value *first = s->paired ? tt_arith_shli(b, tt_arith_shrui(b, block, one), one) : block;
  if (s->shares && !s->paired)
    first = tt_arith_select(b, s->is_crowded, from_end(b, block), block);
  tt_op *loop = tt_scf_for(b, first, s->total, tt_triton_get_num_programs(b, TT_AXIS_X), TT_NO_VALUES);
  *b = tt_builder_at_end(tt_scf_for_body(loop));
  tt_value *program = tt_scf_for_counter(loop);
  if (s->paired) {
    tt_value *wanted = tt_arith_addi(b, program, tt_arith_andi(b, block, one));
    *exists = tt_arith_cmpi(b, TT_CMPI_SLT, wanted, s->total);
    program = tt_arith_select(b, *exists, wanted, program);
  }
  split_program(b, s, program, ids);
  return loop;
}

/// The blocks of a pair must not part at a test. They run only in crowded grids, where every test passes.
static tt_op *build_live_loops(tt_builder *b, const schedule *s, tt_value *ids[3], tt_value **exists, tt_arena *arena) {
  tt_value *always = tt_constant_bool(b, true);
  tt_live_programs live = {s->exits, s->grid.sizes, s->paired ? always : s->is_crowded, s->paired};
  tt_op *loop = tt_loop_over_live_programs(b, &live, ids, exists, arena);
  for (int i = 0; s->paired && i < s->exits->num_branches; i++) {
    tt_op *branch = s->exits->branches[i];
    for (tt_block *then = tt_scf_if_then(branch); then->first != then->last;)
      tt_move_before(then->first, branch);
    tt_set_operand(branch, 0, always);
  }
  tt_op_remark(s->grid.variant, "a large grid deals out only the programs that do not return at once");
  return loop;
}

static void guard(tt_op *op, tt_value *condition) {
  tt_builder b = tt_builder_before(op);
  tt_block *then = tt_scf_if_then(tt_scf_if(&b, TT_NO_TYPES, condition, false));
  tt_insert_op(op, then, NULL);
  b = tt_builder_after(op);
  tt_scf_yield(&b, TT_NO_VALUES);
}

/// As the gradient of a grouped matmul's weights does.
static bool multiplies_by_planes(tt_op *variant, const tt_slice *slice, int axes) {
  if (axes == 1 || !tt_sums_of_lone_dots(variant))
    return false;
  TT_FOR_NESTED_OPS (op, variant) {
    bool is_live = tt_map_get(&slice->live, op);
    if (is_live && (op->kind == TT_SCF_WHILE || (op->kind == TT_SCF_IF && tt_repeats_in_program(op))))
      return false;
    for (int i = 0; is_live && op->kind == TT_SCF_FOR && i < TT_SCF_FOR_FIRST_INIT; i++)
      if (!tt_ignores_axes(op->operands[i], axes - 1))
        return false;
  }
  return true;
}

static bool has_only_short_loops(const tt_op *variant) {
  TT_FOR_NESTED_OPS (op, variant)
    if (tt_has_trait(op, TT_TRAIT_LOOP) && (op->kind != TT_SCF_FOR || !tt_is_short_loop(op)))
      return false;
  return true;
}

/// NULL if the grid should be persistent. A block that is busy with a later program would never start an awaited one.
static const char *reason_for_own_blocks(tt_op *variant, const tt_slice *slice, const schedule *s) {
  if (tt_may_wait(variant))
    return "programs may wait for each other";
  // Along a single axis, the programs that return at once come last.
  bool has_rounds = slice->exits.branch
                        ? s->axes == 1
                        : multiplies_by_planes(variant, slice, s->axes) || has_only_short_loops(variant);
  if (slice->lengths == TT_LOADED_LENGTHS && !has_rounds)
    return "their lengths depend on memory";
  return NULL;
}

bool tt_tritongpu_make_persistent(tt_op *variant, tt_arena *arena) {
  if (!tt_occupancy_of(variant))
    return true;
  tt_slice slice = tt_slice_loads(variant, arena);
  schedule s = {.alternating = slice.lengths != TT_EQUAL_LENGTHS, .shares = tt_occupancy_of(variant) > 1};
  const tt_exits *exits = &slice.exits;
  s.exits = exits->is_counted && !tt_may_wait(variant) && tt_require_digits(variant, exits, arena) ? exits : NULL;
  s.alternating |= exits->branch && !s.exits;
  s.has_gaps = exits->branch && !s.exits && tt_sums_of_lone_dots(variant) >= 4 * TT_WGMMA_M * TT_WGMMA_M;
  s.paired = tt_op_attr(variant, TT_PAIRS_ATTR) && !s.alternating && effects_can_be_skipped(variant) &&
             (!s.exits || tt_has_exact_count(s.exits));
  tt_set_attr(variant, TT_PAIRS_ATTR, NULL);
  s.grid.variant = variant;
  s.axes = tt_count_axes(variant);
  s.slope = s.alternating && !s.exits ? tt_find_slope(variant) : s.slope;
  const char *reason = s.exits ? NULL : reason_for_own_blocks(variant, &slice, &s);
  if (reason) {
    tt_op_remark(variant, "each program keeps a block of its own, since %s", reason);
    if (!tt_may_wait(variant) && (slice.lengths != TT_LOADED_LENGTHS || !tt_sums_of_lone_dots(variant)))
      tt_count_down_in_bands(variant, arena);
    return true;
  }
  if (slice.lengths == TT_LOADED_LENGTHS && tt_sums_of_lone_dots(variant))
    s.alternating = false; // a block could get two of one plane's long programs
  s.slope = s.alternating ? s.slope : (tt_slope){0};
  tt_block *entry = tt_entry_of(variant);
  tt_op **ops = tt_collect_ops(variant, arena);
  tt_builder b = tt_builder_before(entry->first);
  launch_resident_blocks(variant, &s, arena);
  if (s.paired)
    tt_set_attr(variant, TT_CLUSTER_ATTR, tt_i32_attr(tt_op_context(variant), 2));

  tt_value *exists = NULL, *ids[3];
  tt_op *loop = s.exits ? build_live_loops(&b, &s, ids, &exists, arena) : build_loop(&b, &s, ids, &exists);
  tt_set_attr(loop, TT_PROGRAMS_ATTR, tt_unit_attr(b.ctx));
  if (slice.lengths == TT_EQUAL_LENGTHS && !exits->branch)
    tt_set_attr(loop, TT_ROUNDS_ATTR, tt_unit_attr(b.ctx));
  tt_op *end = s.exits ? b.block->last : tt_scf_yield(&b, TT_NO_VALUES);
  while (loop->next != entry->last)
    tt_move_before(loop->next, end);
  tt_replace_program_ids(ops, ids);
  for (; *ops; ops++) {
    tt_op *op = *ops;
    if (op->kind == TT_TRITON_GET_NUM_PROGRAMS)
      tt_replace_op(NULL, op, s.grid.sizes[tt_triton_get_num_programs_axis(op)]);
    else if (exists && is_guardable_effect(op))
      guard(op, exists);
  }
  tt_erase_dead_ops(variant);
  return true;
}
