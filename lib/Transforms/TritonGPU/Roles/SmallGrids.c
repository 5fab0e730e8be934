// Some loops gain from a producer only in a small grid, where its deep rings hide the latency of memory. On a full
// device, the general kernel's many blocks hide that as well, and are faster. Their variant is kept to small grids.
// A few matmuls lose in brief launches or in huge ones instead.

#include "../Dots.h"
#include "../Hints.h"
#include "Demand.h"
#include "tt/Transforms/Triton/Variant.h"

enum {
  STREAMING_PROGRAMS = 4,      // on a multiprocessor, up to which a loop that only multiplies still waits for memory
  FEW_LENGTHS = 4,             // of programs, which need no balancing
  MANY_SUMS = 128 * 128,       // whose dots take longer than any boxes; a lone dot needs half as many
  MANY_PRODUCTS = 3 << 17,     // as do these, if two blocks of two warp groups share the work
  FEW_BOX_BYTES = 3 * 1024,    // TMA starts a box about every 70 cycles, in which cp.async copies as much
  FEW_STAGE_BYTES = 16 * 1024, // that mma.sync passes through faster than its warps can meet a producer
};

typedef struct loop_work {
  int64_t bytes, boxes; // loaded in one trip
  int64_t row_bytes;    // of the widest tile
  int64_t rows, columns, products;
  int dots;
  bool on_wgmma, is_short;
} loop_work;

static void add_dot(loop_work *work, const tt_op *dot) {
  tt_type *sums = tt_result(dot)->type;
  int64_t rows = sums->shape[sums->rank - 2], columns = sums->shape[sums->rank - 1];
  work->rows = TT_MAX(work->rows, rows);
  work->columns = TT_MAX(work->columns, columns);
  work->on_wgmma |= tt_wgmma_has_types(dot) && rows >= TT_WGMMA_M;
  work->dots++;
}

static loop_work work_of(const tt_op *loop) {
  loop_work work = {.products = tt_count_products(tt_scf_for_body(loop)), .is_short = tt_is_short_loop(loop)};
  TT_FOR_OPS (op, tt_scf_for_body(loop)) {
    if (op->kind == TT_TRITON_DOT)
      add_dot(&work, op);
    if (op->kind != TT_TRITON_DESCRIPTOR_LOAD)
      continue;
    tt_type *tile = tt_result(op)->type;
    int64_t row_bytes = tile->shape[tile->rank - 1] * tt_element_bytes(tile);
    work.bytes += tt_tile_bytes(tile);
    work.boxes += TT_MAX(row_bytes / TT_MAX_SWIZZLE_BYTES, 1);
    work.row_bytes = TT_MAX(work.row_bytes, row_bytes);
  }
  return work;
}

static bool outlasts_boxes(const tt_op *variant, const loop_work *work, tt_lengths lengths) {
  if (work->rows * work->columns >= (work->dots == 1 ? MANY_SUMS / 2 : MANY_SUMS))
    return true;
  return work->products >= MANY_PRODUCTS && work->dots > 2 && lengths != TT_LOADED_LENGTHS &&
         tt_num_warps(variant) > TT_WARP_GROUP && tt_occupancy_of(variant) > 1;
}

/// Programs of loaded lengths have no persistent grid, so each pays for starting a producer.
static bool has_small_boxes(const loop_work *work, tt_lengths lengths) {
  bool are_small = work->bytes <= work->boxes * FEW_BOX_BYTES;
  if (work->dots == 1)
    return are_small;
  if (lengths == TT_LOADED_LENGTHS)
    return are_small || work->row_bytes < TT_MAX_SWIZZLE_BYTES;
  return (are_small && work->row_bytes <= TT_MAX_SWIZZLE_BYTES) || work->row_bytes <= TT_MAX_SWIZZLE_BYTES / 4;
}

/// A persistent grid gains more by balancing programs of unequal lengths than small boxes cost it.
static const char *reason_of(tt_op *kernel, const tt_op *variant, const loop_work *work, tt_lengths lengths) {
  bool only_streams = work->dots == 1 && work->columns <= TT_MMA_M && work->on_wgmma; // and so memory bounds it
  if (!tt_has_fair_hints(kernel, work->rows) || only_streams)
    return NULL;
  if (work->dots == 1 && work->is_short && tt_stores_tiles(variant))
    return "its loop is short, and its stores cannot use TMA";
  if (outlasts_boxes(variant, work, lengths) || (lengths == TT_COMPUTED_LENGTHS && work->dots > 1))
    return NULL;
  if (lengths != TT_COMPUTED_LENGTHS && has_small_boxes(work, lengths))
    return "its tiles are too small for TMA to keep up; use larger ones";
  bool swaps = work->dots == 1 && work->columns >= TT_WGMMA_M;
  return !work->on_wgmma && !swaps && work->bytes <= FEW_STAGE_BYTES ? "its dots have too few rows for wgmma" : NULL;
}

void tt_keep_to_gains(tt_op *variant, tt_value *gains) {
  tt_require_at_launch(tt_launch_return(variant), gains);
  tt_set_attr(variant, TT_SELECTIVE_ATTR, tt_unit_attr(tt_op_context(variant)));
}

void tt_keep_to_sharers(tt_op *variant, int64_t each, tt_value *where) {
  tt_op *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *sharers = tt_count_sharers(&b, end);
  tt_value *is_small = tt_arith_cmpi(&b, TT_CMPI_ULE, sharers, tt_constant_i64(&b, each));
  tt_keep_to_gains(variant, where ? tt_arith_select(&b, where, is_small, tt_constant_bool(&b, true)) : is_small);
}

void tt_limit_grid(tt_op *variant, int each, tt_value *where, const char *reason) {
  tt_keep_to_sharers(variant, each, where);
  tt_op_remark(variant, "a grid of more than %d program%s for each multiprocessor gets no producer warps%s %s", each,
               each > 1 ? "s" : "", where ? " where" : ", since", reason);
}

/// NULL unless every loop has one.
static const char *common_reason(tt_op *kernel, tt_op *variant, tt_lengths lengths) {
  const char *reason = NULL;
  TT_FOR_NESTED_OPS (op, variant) {
    loop_work work = op->kind == TT_SCF_FOR ? work_of(op) : (loop_work){0};
    if (work.dots && work.boxes && !(reason = reason_of(kernel, variant, &work, lengths)))
      return NULL;
  }
  return reason;
}

bool tt_keep_to_small_grids(tt_op *kernel, tt_op *variant, bool chained, tt_lengths lengths) {
  int each = chained ? 1 : STREAMING_PROGRAMS;
  const char *reason = common_reason(kernel, variant, lengths);
  if (reason) {
    tt_limit_grid(variant, each, NULL, reason);
    return true;
  }
  tt_slope slope = lengths == TT_COMPUTED_LENGTHS ? tt_find_slope(variant) : (tt_slope){0};
  if (!slope.sign || !common_reason(kernel, variant, TT_EQUAL_LENGTHS))
    return false;
  tt_op *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *width = end->operands[TT_LAUNCH_BLOCKS + slope.axis];
  tt_limit_grid(variant, each, tt_arith_cmpi(&b, TT_CMPI_ULE, width, tt_constant_i32(&b, FEW_LENGTHS)),
                "its programs have few different lengths, since its tiles are small; use larger ones");
  return true;
}

static bool takes_many_tiles(const tt_op *variant) {
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_SCF_FOR && tt_count_products(tt_block_of_dots(op)) && tt_repeats_in_program(op))
      return true;
  return false;
}

/// Its first load waits for a table, and then for its tensor map. Only a long loop or later programs make up for
/// that. Narrow tiles never do, since TMA stores them in small boxes.
void tt_leave_brief_launches(tt_op *kernel, tt_op *variant, tt_arena *arena) {
  enum { FEW_COLUMNS = 32 };
  tt_demand d = tt_demand_of(variant);
  if (!d.sums || takes_many_tiles(variant) || !tt_has_fair_hints(kernel, d.rows))
    return;
  bool is_narrow = d.sums / d.rows <= FEW_COLUMNS && (d.gathers || !d.has_plain_copy);
  int64_t resident = TT_MIN(TT_USUAL_OCCUPANCY, 2 * MANY_SUMS / d.sums); // of the general kernel's blocks
  tt_value *pays = tt_has_long_loop(variant, (is_narrow ? 2 : TT_MAX_SHORT_TRIPS) + 1, true, arena);
  tt_op *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *are_many = tt_arith_cmpi(&b, TT_CMPI_UGT, tt_count_sharers(&b, end), tt_constant_i64(&b, resident));
  tt_keep_to_gains(variant, is_narrow ? pays : tt_arith_ori(&b, pays, are_many));
  tt_op_remark(variant, "a launch gets no producer warps where its loop is short%s",
               is_narrow ? "" : " and its grid small");
}

/// TMA takes twice as long for rows that straddle lines of the cache. With few rows, no pair shares that cost.
void tt_leave_straddling_crowds(tt_op *kernel, tt_op *variant, tt_arena *arena) {
  enum { MANY_PROGRAMS = 24, MANY_TRIPS = 5 };
  if (!tt_has_fair_hints(kernel, tt_demand_of(variant).rows))
    return;
  tt_value *straddles = tt_has_ragged_rows(variant), *is_long = tt_has_long_loop(variant, MANY_TRIPS, false, arena);
  tt_op *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *loses = tt_arith_andi(&b, straddles, is_long);
  if (tt_is_int(loses, 0))
    return;
  tt_value *are_few = tt_arith_cmpi(&b, TT_CMPI_ULE, tt_count_sharers(&b, end), tt_constant_i64(&b, MANY_PROGRAMS));
  tt_keep_to_gains(variant, tt_arith_select(&b, loses, are_few, tt_constant_bool(&b, true)));
  tt_op_remark(variant,
               "a huge grid gets no producer warps where its rows are not aligned to 128 bytes; use taller tiles");
}
