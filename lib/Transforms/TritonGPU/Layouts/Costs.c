// The cost model of the passes that choose layouts. It is asked far more often than the lowering plans anything, so it
// counts bits where the plans of tt/Support/LayoutPlan.h search.

#include "Costs.h"

#include "../Blocks.h"
#include "../Dots.h"
#include "../Roles/GatherMarks.h"
#include "Rules.h"
#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/Triton/Variant.h"

enum {
  CYCLE = 4,            // the load-store unit moves one line, or shuffles one word, in a cycle
  BUSY_CYCLE = 6,       // what a line costs in a kernel that waits for nothing but memory
  MEETING = 40 * CYCLE, // a barrier, with a trip through shared memory around it
  ATOMIC_LINE = 4,      // what a line of atomics costs the L2 cache, in lines of stores
  RAGGED_LINE = 4,      // the same for a line whose sectors are written in part
  OWN_STORES = 8,       // of a warp in a row, before the next warp takes over
  USUAL_TRIPS = 16,
  MOST_FREQUENT = 1 << 16,
};

static int count_bits(uint32_t bits) { return __builtin_popcount(bits); }

bool tt_is_tensor_access(const tt_op *op) {
  return (op->kind == TT_TRITON_LOAD || op->kind == TT_TRITON_STORE || op->kind == TT_TRITON_ATOMIC_RMW ||
          op->kind == TT_TRITON_ATOMIC_CAS) &&
         tt_is_tensor(op->operands[0]->type);
}

static tt_value *mask_of(const tt_op *access) {
  switch (access->kind) {
  case TT_TRITON_LOAD: return tt_triton_load_mask(access);
  case TT_TRITON_STORE: return tt_triton_store_mask(access);
  case TT_TRITON_ATOMIC_RMW: return tt_triton_atomic_rmw_mask(access);
  default: return NULL;
  }
}

/// Of the atomics, only float sums have vector forms.
static bool has_vector_form(const tt_op *access) {
  if (access->kind == TT_TRITON_ATOMIC_RMW)
    return tt_triton_atomic_rmw_atomic_rmw_op(access) == TT_ATOMIC_FADD;
  return access->kind != TT_TRITON_ATOMIC_CAS;
}

/// Without a run, an earlier dimension is taken in place of the last only if its neighbours seem to share a sector.
static void guess_dim(tt_access_pattern *pattern, const tt_tile_shape *shape) {
  for (int dim = pattern->dim - 1; dim >= 0; dim--) {
    int distance = shape->bits[dim] ? pattern->distances[tt_tile_shift(shape, dim)] : 0;
    if (distance && distance <= TT_SECTOR_BYTES / pattern->bytes &&
        distance < pattern->distances[tt_tile_shift(shape, pattern->dim)])
      pattern->dim = dim;
  }
}

static void count_along(tt_access_pattern *pattern, uint32_t run) {
  pattern->dense = run;
  for (uint32_t bits = run, step = 1; bits && step < TT_CACHE_LINE_BYTES; bits &= bits - 1, step *= 2) {
    pattern->measured |= bits & -bits;
    pattern->distances[__builtin_ctz(bits)] = (uint16_t)step;
  }
}

tt_access_pattern tt_access_pattern_of(const tt_axis_info *axes, const tt_op *access) {
  tt_value *pointers = access->operands[0];
  tt_tile_shape shape = tt_tile_shape_of_type(pointers->type);
  tt_access_pattern pattern = {.width = 1,
                               .bytes = TT_MAX(tt_element_bytes(pointers->type->element->element), 1),
                               .writes = access->kind != TT_TRITON_LOAD,
                               .is_atomic = access->kind != TT_TRITON_LOAD && access->kind != TT_TRITON_STORE,
                               .repeats = tt_enclosing_op(access, TT_TRAIT_LOOP) != NULL,
                               .same = tt_repeating_bits(axes, pointers)};
  int64_t best = -1, run = 1;
  for (int dim = shape.rank - 1; dim >= 0; dim--) {
    tt_axis axis = tt_axis_of(axes, pointers, dim);
    int64_t score = axis.constancy >= pointers->type->shape[dim] ? 0 : axis.contiguity;
    if (score <= best)
      continue;
    best = score;
    run = axis.contiguity;
    pattern.dim = dim;
  }
  if (!shape.rank)
    return pattern;
  pattern.guessed = run == 1;
  if (run < pointers->type->shape[pattern.dim]) {
    tt_guess_distances(pointers, pattern.distances);
    pattern.measured = (uint32_t)(UINT64_C(1) << tt_tile_bits(&shape)) - 1;
  }
  if (pattern.guessed) {
    guess_dim(&pattern, &shape);
    pattern.dense = tt_tile_mask(&shape, pattern.dim);
  } else {
    count_along(&pattern, tt_tile_step(&shape, pattern.dim, (uint32_t)run - 1));
  }
  pattern.width = has_vector_form(access) ? tt_access_width(axes, pointers, mask_of(access), pattern.dim) : 1;
  return pattern;
}

/// Stores to padded rows start anywhere in a sector. The L1 cache joins the parts only if one warp writes them in turn.
static bool gains_from_own_runs(const tt_access_pattern *pattern) {
  return pattern->writes && pattern->guessed && !pattern->repeats;
}

tt_attr *tt_coalesced_layout(tt_type *type, const tt_access_pattern *pattern) {
  tt_tile_shape shape = tt_tile_shape_of_type(type);
  int order[TT_MAX_RANK] = {pattern->dim}, count = 1, warps = 1 << tt_layout_of(type)->warp.count;
  for (int dim = shape.rank - 1; dim >= 0; dim--)
    if (dim != pattern->dim)
      order[count++] = dim;
  int lanes = 1 << tt_layout_of(type)->lane.count, share = (int)TT_MAX(type->num_elements / (lanes * warps), 1);
  // Each row of a thread needs an address of its own. So where rows take many accesses, a warp keeps them whole.
  int64_t length = shape.rank ? type->shape[pattern->dim] : 0;
  bool whole_rows =
      pattern->width == 1 && !pattern->guessed && length > lanes && type->num_elements >= length * warps * 4;
  bool own_runs = !whole_rows && gains_from_own_runs(pattern) && length > lanes && share > 1;
  tt_layout layout =
      tt_layout_coalesced(&shape, order, TT_MIN(pattern->width, share), lanes, whole_rows || own_runs ? 1 : warps);
  for (int left = whole_rows || own_runs ? tt_log2((uint64_t)warps) : 0; left > 0; left--) {
    int taken = own_runs ? tt_log2((uint64_t)TT_MIN(share, OWN_STORES)) : layout.reg.count - 1;
    tt_linear_append(&layout.warp, layout.reg.bases[taken]);
    for (layout.reg.count--; taken < layout.reg.count; taken++)
      layout.reg.bases[taken] = layout.reg.bases[taken + 1];
  }
  return tt_layout_attr(type->ctx, &layout);
}

/// A matrix that many threads hold copies of, as the operands of multiply-adds are, crowds other blocks out of the
/// registers. Its masks, which count as free, are repeated too.
static int crowding(const tt_layout *layout) {
  enum { MANY_COPIES = 8, MANY_REGISTERS = 16, PENALTY = 8 };
  int long_dims = 0;
  for (int dim = 0; dim < layout->shape.rank; dim++)
    long_dims += layout->shape.bits[dim] > 0;
  int copies =
      1 << (count_bits(tt_linear_unused_inputs(&layout->lane)) + count_bits(tt_linear_unused_inputs(&layout->warp)));
  return long_dims > 1 && copies >= MANY_COPIES && tt_layout_registers(layout) >= MANY_REGISTERS ? PENALTY : 1;
}

/// How many aligned pieces of `bytes` an instruction touches whose elements differ in the index bits `bits`.
static int pieces(const tt_access_pattern *pattern, uint32_t bits, int bytes) {
  int apart = count_bits(bits & ~pattern->measured & ~pattern->same), span = pattern->bytes;
  for (bits &= pattern->measured & ~pattern->same; bits; bits &= bits - 1) {
    int distance = pattern->distances[__builtin_ctz(bits)] * pattern->bytes;
    apart += distance >= bytes;
    span += distance < bytes ? distance : 0;
  }
  return (span + bytes - 1) / bytes << apart;
}

/// Whether one store writes several runs that are unaligned, or shorter than a sector.
static bool splits_sectors(const tt_access_pattern *pattern, uint32_t bits) {
  uint32_t first = pattern->dense & -pattern->dense;
  uint32_t sector = pattern->dense & first * (uint32_t)(TT_SECTOR_BYTES / pattern->bytes - 1);
  return pattern->writes && pattern->bounds_speed && bits & ~pattern->dense & ~pattern->same &&
         (pattern->width * pattern->bytes < TT_SECTOR_BYTES / 2 || sector & ~bits);
}

/// The cache serves one line in a cycle. Writes go through it to the next level, sector by sector.
int64_t tt_access_cost(const tt_access_pattern *pattern, const tt_layout *layout) {
  if (!layout->shape.rank)
    return CYCLE;
  int run = tt_layout_run_length(layout, pattern->dim), width = TT_MIN(run, pattern->width);
  uint32_t bits = tt_linear_image_bits(&layout->lane) | tt_tile_step(&layout->shape, pattern->dim, (uint32_t)width - 1);
  int each_line = pattern->is_atomic ? ATOMIC_LINE : splits_sectors(pattern, bits) ? RAGGED_LINE : 1;
  int traffic = pieces(pattern, bits, TT_CACHE_LINE_BYTES) * each_line +
                (pattern->writes ? pieces(pattern, bits, TT_SECTOR_BYTES) : 0);
  uint32_t beyond = pattern->dense & ~bits;
  traffic +=
      pattern->bounds_speed && gains_from_own_runs(pattern) && beyond & -beyond & tt_linear_image_bits(&layout->warp);
  int each = 2 * CYCLE + traffic * (pattern->bounds_speed ? BUSY_CYCLE : CYCLE);
  // A thread that goes down a column works out an address for each element, and the L2 cache gets parts of lines.
  if (run == 1 && pattern->width > 1 && layout->reg.bases[0] & ~pattern->dense & ~pattern->same &&
      tt_linear_image_bits(&layout->lane) & ~pattern->dense & ~pattern->same)
    each += 6 * CYCLE;
  return (int64_t)tt_layout_registers(layout) / width * each * crowding(layout);
}

bool tt_is_staged_load(const tt_op *op, tt_map *loops_seen) {
  tt_op *loop = op->kind == TT_TRITON_LOAD ? tt_enclosing_op(op, TT_TRAIT_LOOP) : NULL;
  if (loop && tt_gathers(op) && tt_gathers_tiles(tt_enclosing_op(op, TT_TRAIT_FUNCTION)))
    return true;
  int long_dims = 0;
  for (int dim = 0; loop && dim < tt_result(op)->type->rank; dim++)
    long_dims += tt_result(op)->type->shape[dim] > 1;
  if (long_dims < 2 || tt_op_attr(op, TT_UNLIKELY_ATTR))
    return false;
  const tt_op *found = tt_map_get(loops_seen, loop);
  if (!found) {
    found = loop;
    TT_FOR_NESTED_OPS (inner, loop)
      if (tt_is_dot(inner))
        found = inner;
    tt_map_put(loops_seen, loop, found);
  }
  return found != loop;
}

int tt_element_cost(const tt_op *op) {
  tt_scalar_op eval = op->info->eval;
  if (op->kind == TT_TRITON_EXTERN_ELEMENTWISE || op->kind == TT_TRITON_ELEMENTWISE_INLINE_ASM ||
      (eval >= TT_EVAL_RSQRT && eval <= TT_EVAL_ERFC) || eval == TT_EVAL_SQRT || eval == TT_EVAL_DIVF ||
      eval == TT_EVAL_REMF)
    return TT_SLOW_FUNCTION_COST;
  if (eval >= TT_EVAL_DIVSI && eval <= TT_EVAL_REMUI)
    return 4;
  return tt_has_trait(op, TT_TRAIT_ELEMENTWISE);
}

/// Each of a thread's `chains` is combined across the lanes, and then the warps, that share the axis.
static int64_t combining_cost(const tt_op *op, const tt_layout *layout, uint32_t axis, int chains) {
  int lane_steps = count_bits(tt_linear_image_bits(&layout->lane) & axis);
  int warp_steps = count_bits(tt_linear_image_bits(&layout->warp) & axis);
  int64_t each = (int64_t)tt_layout_registers(layout) * crowding(layout) +
                 (int64_t)chains * (lane_steps + warp_steps + 2 * !!warp_steps) * (CYCLE + 1);
  // Every warp scans the totals of all.
  if (op->kind == TT_TRITON_SCAN && warp_steps)
    each += ((int64_t)chains << TT_MAX(warp_steps - lane_steps, 0)) * (2 + lane_steps) * (CYCLE + 1);
  return each * op->num_operands + (warp_steps ? MEETING : 0);
}

/// A read takes a cycle for each word.
int64_t tt_shared_read_cost(const tt_layout *layout, int element_bytes, int dim) {
  int run = dim >= 0 ? tt_layout_run_length(layout, dim) : 1;
  return (int64_t)tt_layout_registers(layout) * CYCLE / TT_MIN(run, TT_MAX(4 / TT_MAX(element_bytes, 1), 1));
}

/// Each block load gives a lane 32 bytes. Where none fits, every element has an address of its own.
static int64_t block_load_cost(const tt_op *op, const tt_layout *layout) {
  tt_access_pattern rows = {.dim = layout->shape.rank - 1, .width = 1, .bytes = tt_element_bytes(tt_result(op)->type)};
  count_along(&rows, tt_tile_mask(&layout->shape, rows.dim));
  tt_block_plan plan;
  return tt_plan_blocks(layout, rows.bytes, &plan) ? (int64_t)tt_layout_registers(layout) * rows.bytes / 4
                                                   : tt_access_cost(&rows, layout);
}

int64_t tt_compute_cost(const tt_op *op, const tt_layout *layout) {
  if (tt_may_load_blocks(op))
    return block_load_cost(op, layout);
  uint32_t registers = tt_linear_image_bits(&layout->reg), axis;
  switch (op->kind) {
  case TT_TRITON_REDUCE:
    axis = tt_tile_mask(&layout->shape, (int)tt_triton_reduce_axis(op));
    return combining_cost(op, layout, axis, 1 << count_bits(registers & ~axis));
  case TT_TRITON_SCAN:
    // Only the registers below the first step to another thread form one chain.
    axis = tt_tile_mask(&layout->shape, (int)tt_triton_scan_axis(op));
    uint32_t others = axis & ~registers, chain = axis & ((others & -others) - 1);
    return combining_cost(op, layout, axis, 1 << count_bits(registers & ~chain));
  case TT_TRITON_GATHER:
  case TT_TRITON_HISTOGRAM: return (int64_t)tt_layout_registers(layout) * CYCLE;
  case TT_TRITON_DESCRIPTOR_LOAD:
    return tt_shared_read_cost(layout, tt_element_bytes(tt_result(op)->type), layout->shape.rank - 1);
  default: return (int64_t)tt_layout_registers(layout) * tt_element_cost(op) * crowding(layout);
  }
}

static int64_t words_of(const tt_layout *layout, int element_bytes, int packed_bits) {
  int64_t bytes = (int64_t)tt_layout_registers(layout) * element_bytes;
  return TT_MAX(bytes / TT_MIN(4, element_bytes << packed_bits), 1);
}

int64_t tt_conversion_cost(const tt_layout *from, const tt_layout *to, int element_bytes) {
  // Renaming registers is free, but the IR is simpler without it.
  if (tt_layout_is_local(from, to))
    return from != to;
  uint32_t from_registers = tt_linear_image_bits(&from->reg), to_registers = tt_linear_image_bits(&to->reg);
  int common = TT_MIN(count_bits(from_registers & to_registers), 2);
  int64_t stored = words_of(from, element_bytes, TT_MAX(common, 1)),
          loaded = words_of(to, element_bytes, TT_MAX(common, 1));
  // Its larger buffer is likelier than a reduction's to be reused, which takes a second barrier.
  int64_t through_memory = (stored + loaded) * (CYCLE + 2) + MEETING + MEETING / 4;
  for (int i = 0; i < from->warp.count; i++)
    if (from->warp.bases[i] && from->warp.bases[i] != to->warp.bases[i])
      return through_memory;
  int selects = 2 * count_bits(from_registers & ~to_registers);
  int64_t words = TT_MAX(words_of(from, element_bytes, common), words_of(to, element_bytes, common));
  return TT_MIN(words * (2 * CYCLE + selects), through_memory);
}

static int64_t trips_of(const tt_op *loop) {
  int64_t lower, upper, step;
  if (loop->kind != TT_SCF_FOR || !tt_match_int(tt_scf_for_lower(loop), &lower) ||
      !tt_match_int(tt_scf_for_upper(loop), &upper) || !tt_match_int(tt_scf_for_step(loop), &step) || step < 1 ||
      upper <= lower)
    return USUAL_TRIPS;
  uint64_t trips = ((uint64_t)upper - (uint64_t)lower - 1) / (uint64_t)step + 1;
  return (int64_t)TT_MIN(trips, MOST_FREQUENT);
}

int64_t tt_block_frequency(const tt_block *block) {
  int64_t frequency = 1;
  for (const tt_op *op = block->region->op; op; op = tt_parent_op(op))
    if (tt_has_trait(op, TT_TRAIT_LOOP))
      frequency = TT_MIN(frequency * trips_of(op), MOST_FREQUENT);
  return frequency;
}
