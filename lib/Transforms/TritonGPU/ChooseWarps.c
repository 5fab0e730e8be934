// Sets ttg.num-warps on each kernel that has neither that attribute nor layouts. The module's attribute is the user's
// hint, which stands unless the tiles cannot fit in the registers of so few warps, or leave so many almost idle.

#include "Dots.h"
#include "Hints.h"
#include "Layouts/Costs.h"
#include "Layouts/Rules.h"
#include "tt/Analysis/ControlFlow.h"
#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/Triton/Variant.h"
#include "tt/Transforms/TritonGPU/Passes.h"

enum {
  FULL_WARPS = 8,        // at 255 registers a thread, so many warps own all of a multiprocessor's
  ROOMY_REGISTERS = 176, // for tiles; addresses and temporaries need the rest
  SPILLING_REGISTERS = 224,
  LONG_SHARE = 32, // elements of a row for each thread, beyond which more warps hide latency better
  ACCESS_BYTES = 16,
  XE_WARPS = 32,     // subgroups of a block, if each is to have the larger register file
  XE_REGISTERS = 64, // for a dot's tiles; its operands stay in registers too
};

typedef struct demand {
  int lanes;        // of a warp
  int64_t elements; // of the largest tile that is not only a dot's operand
  int bytes;        // of the narrowest element that is moved in tiles of that size
  int64_t live;     // the most bytes of tiles that are in registers at once
  int64_t dot_elements, dot_rows;
  bool reduces, scans, loops, uses_dpas;
} demand;

// Register pressure. Addresses, masks and broadcasts are computed where they are used, so only data counts.

static bool is_view(const tt_op *op) { return op->kind == TT_TRITON_TRANS || op->kind == TT_TRITON_RESHAPE; }

/// Such a tile waits in shared memory.
static bool only_feeds_dots(const tt_value *value, int depth) {
  TT_FOR_USES (use, value)
    if (!(tt_is_dot(use->op) && use->index <= TT_OPERAND_B) &&
        !(is_view(use->op) && depth && only_feeds_dots(tt_result(use->op), depth - 1)))
      return false;
  return true;
}

static bool makes_data(const tt_op *op, TT_TABLE(bool) is_data) {
  enum { MOST_VIEWS = 3 };
  if (tt_is_load(op))
    return !only_feeds_dots(tt_result(op), MOST_VIEWS);
  bool from_data = tt_is_dot(op);
  for (int i = 0; i < op->num_operands && op->kind != TT_TRITON_BROADCAST; i++)
    from_data |= TT_AT(is_data, op->operands[i]->id);
  return from_data;
}

typedef struct lifetimes {
  tt_op_places places;
  TT_TABLE(bool) is_data; // of values
  int64_t *change;        // by place: the bytes that become live, less those that die
} lifetimes;

/// A tile that comes from a stage of shared memory is widened piece by piece, where its only user needs it.
static int64_t held_bytes(const tt_value *value) {
  const tt_op *widening = tt_only_user(value) ? tt_defined_by(value, TT_ARITH_EXTF) : NULL;
  const tt_op *source = widening ? widening->operands[0]->op : NULL;
  source = source && is_view(source) ? source->operands[0]->op : source;
  return tt_tile_bytes(source && source->kind == TT_TRITON_DESCRIPTOR_LOAD ? widening->operands[0]->type : value->type);
}

/// A value that a loop uses lives until the loop ends.
static void add_lifetime(lifetimes *l, const tt_value *value, int start) {
  if (!tt_is_tensor(value->type) || tt_is_pointer_like(value->type) || tt_is_bool_like(value->type))
    return;
  int end = start;
  TT_AT(l->is_data, value->id) = true;
  TT_FOR_USES (use, value) {
    const tt_op *user = tt_ancestor_in_block(use->op, tt_value_block(value));
    end = TT_MAX(end, user && user != use->op ? TT_AT(l->places.last, user->id) : TT_AT(l->places.first, use->op->id));
  }
  int64_t bytes = held_bytes(value);
  l->change[start] += bytes;
  l->change[end] -= bytes;
}

static bool is_accumulator(const tt_value *value) {
  TT_FOR_USES (use, value)
    if (tt_is_dot(use->op))
      return true;
  return false;
}

static void add_lifetimes(lifetimes *l, const tt_op *op) {
  for (int i = 0; !op->prev && i < op->block->num_args; i++)
    if (tt_is_float_like(op->block->args[i]->type) || is_accumulator(op->block->args[i]))
      add_lifetime(l, op->block->args[i], TT_AT(l->places.first, op->id));
  // A select that ends a branch works in place, and its result is the branch's.
  if (op->kind == TT_ARITH_SELECT && tt_parent_op(op)->kind == TT_SCF_IF &&
      tt_only_user(tt_result(op)) == op->block->last)
    return;
  bool data = makes_data(op, l->is_data);
  for (int i = 0; i < op->num_results; i++)
    if (data || (op->num_regions && tt_is_float_like(op->results[i]->type)))
      add_lifetime(l, op->results[i], TT_AT(l->places.last, op->id));
}

int64_t tt_most_live_bytes(tt_op *kernel, tt_arena *arena) {
  lifetimes l = {tt_number_ops(kernel, arena), tt_new_table(arena, kernel->module->num_values), NULL};
  int count = TT_AT(l.places.last, kernel->id) + 1;
  l.change = TT_NEW_ARRAY(arena, int64_t, count);
  TT_FOR_NESTED_OPS (op, kernel)
    add_lifetimes(&l, op);
  int64_t live = 0, most = 0;
  for (int i = 0; i < count; i++) {
    live += l.change[i];
    most = TT_MAX(most, live);
  }
  return most;
}

// The choice.

static void add_op(demand *d, const tt_op *op) {
  bool combines = op->kind == TT_TRITON_REDUCE || op->kind == TT_TRITON_SCAN;
  d->reduces |= op->kind == TT_TRITON_REDUCE;
  d->scans |= op->kind == TT_TRITON_SCAN;
  if (tt_is_dot(op)) {
    tt_type *sums = tt_result(op)->type;
    d->dot_elements = TT_MAX(d->dot_elements, sums->num_elements);
    d->dot_rows = TT_MAX(d->dot_rows, sums->num_elements / sums->shape[sums->rank - 1]);
  }
  if (!combines && !tt_is_tensor_access(op))
    return;
  tt_type *type = op->operands[0]->type;
  if (type->num_elements > d->elements) {
    d->elements = type->num_elements;
    d->bytes = ACCESS_BYTES;
    d->loops = false;
  }
  if (type->num_elements == d->elements && !combines) {
    d->bytes = TT_MIN(d->bytes, TT_MAX(tt_element_bytes(type->element->element), 1));
    d->loops |= tt_enclosing_op(op, TT_TRAIT_LOOP) != NULL;
  }
}

/// The warps among which each thread gets `share` elements.
static int warps_for(const demand *d, int64_t elements, int share, int most) {
  return 1 << tt_log2((uint64_t)TT_MIN(TT_MAX(elements / (share * d->lanes), 1), most));
}

/// A thread should have a few 16-byte accesses in flight. Each step of a reduction or scan between threads is overhead,
/// so there it gets more, unless a loop spreads that overhead. A small tile is shared out further, to fill the chip.
static int warps_for_tiles(const demand *d) {
  int share = d->loops ? 8 : d->scans ? 32 : d->reduces ? 16 : 8;
  share = TT_MAX(share, ACCESS_BYTES / d->bytes);
  int warps = warps_for(d, d->elements, share, FULL_WARPS);
  warps = TT_MAX(warps, warps_for(d, d->elements, share / 2, share > 8 ? 2 : TT_WARP_GROUP));
  return d->reduces || d->scans ? TT_MAX(warps, warps_for(d, d->elements, LONG_SHARE, 2 * FULL_WARPS)) : warps;
}

/// Subgroups that share a row of a dot reduce it through local memory, which is worth twice the registers to avoid.
static int xe_registers(const demand *d, int warps) {
  return d->reduces && (int64_t)warps * TT_DPAS_ROWS == d->dot_rows ? 2 * XE_REGISTERS : XE_REGISTERS;
}

static int warps_that_hold(const demand *d, int warps, int registers) {
  int most = d->uses_dpas ? XE_WARPS : FULL_WARPS;
  while (warps < most && d->live > (int64_t)warps * d->lanes * (d->uses_dpas ? xe_registers(d, warps) : registers) * 4)
    warps *= 2;
  return warps;
}

/// The instructions for one element of the largest tiles. Addresses and masks serve whole runs. -1 if the kernel is not
/// plain, straight code.
static int64_t element_cost(const tt_op *kernel, const demand *d) {
  int64_t cost = 0;
  TT_FOR_NESTED_OPS (op, kernel) {
    if (tt_has_trait(op, TT_TRAIT_LOOP) || op->num_successors || tt_is_dot(op) ||
        op->kind == TT_TRITON_ELEMENTWISE_INLINE_ASM)
      return -1;
    tt_type *type = op->num_results ? op->results[0]->type : NULL;
    if (type && tt_is_tensor(type) && type->num_elements >= d->elements && !tt_is_pointer_like(type) &&
        !tt_is_bool_like(type))
      cost += (int64_t)tt_element_cost(op) * (type->num_elements / d->elements);
  }
  return cost;
}

/// A device holds a fixed number of threads, so with few elements each it has too few bytes in flight. Fewer warps
/// also need no barrier, and tritongpu-pack-programs keeps their blocks from becoming too many. In a small grid,
/// though, the launch takes as long as one thread does.
static int warps_for_small_tiles(const tt_op *kernel, const demand *d, int warps) {
  enum {
    MOST_SHARE = 8,
    MOST_INSTRUCTIONS = 160,
    MOST_WARPS = 2,
    MOST_LIVE_BYTES = 12 << 10
  }; // a reduction doubles the first two
  int scale = d->reduces ? 2 : 1, share = scale * MOST_SHARE;
  if (!tt_is_for_hopper(kernel) || tt_inherited_attr(kernel, "ttg.cooperative") ||
      d->elements > (int64_t)share * d->lanes * MOST_WARPS || d->live > MOST_LIVE_BYTES)
    return warps;
  int64_t cost = element_cost(kernel, d);
  while (share > 1 && share * cost > scale * MOST_INSTRUCTIONS)
    share /= 2;
  int fewer = cost < 0 ? warps : warps_for(d, d->elements, share, warps);
  if (fewer < warps)
    tt_op_remark(kernel, "uses %d warp%s instead of %d, since its tiles are small", fewer, fewer > 1 ? "s" : "", warps);
  return fewer;
}

static bool has_any_layout(const tt_op *kernel) {
  TT_FOR_NESTED_OPS (op, kernel)
    for (int i = 0; i < op->num_operands; i++)
      if (op->operands[i]->type->encoding)
        return true;
  return false;
}

/// With so many sums, mma.sync has no registers left for its operands and their addresses. wgmma needs none.
static int warps_for_wgmma(const tt_op *kernel, const demand *d, int warps) {
  enum { MANY_SUMS = 128 }; // of a thread
  if (warps >= TT_WARP_GROUP || d->dot_rows < TT_WGMMA_M || d->dot_elements < (int64_t)warps * d->lanes * MANY_SUMS ||
      !tt_is_for_hopper(kernel))
    return warps;
  tt_op_remark(kernel, "uses %d warps instead of %d, which wgmma needs", TT_WARP_GROUP, warps);
  return TT_WARP_GROUP;
}

/// Operands that are too narrow for cp.async pass through registers, one for each element, beside the sums.
static int warps_for_narrow_loads(tt_op *kernel, const demand *d, int warps, tt_arena *arena) {
  if (warps != TT_WARP_GROUP || d->dot_rows < TT_WGMMA_M || !tt_is_for_hopper(kernel) ||
      !tt_contains_op(kernel, TT_TRITON_LOAD))
    return warps;
  const tt_axis_info *axes = tt_analyze_axes(kernel, arena);
  tt_map loops_seen = {.arena = arena};
  int64_t most = 0, elements = 0;
  const tt_block *last = NULL;
  TT_FOR_NESTED_OPS (op, kernel) {
    if (!tt_is_staged_load(op, &loops_seen) || tt_unlikely_op_of(op))
      continue;
    int width = tt_widest_access(axes, op->operands[0], tt_triton_load_mask(op));
    elements = op->block == last ? elements : 0;
    last = op->block;
    if (width * tt_element_bytes(tt_result(op)->type) < TT_SMALLEST_COPY_BYTES)
      elements += tt_result(op)->type->num_elements;
    most = TT_MAX(most, elements);
  }
  if (!most || most + d->dot_elements <= (int64_t)ROOMY_REGISTERS * warps * d->lanes)
    return warps;
  tt_op_remark(kernel, "uses %d warps instead of %d, since unaligned operands take many registers", FULL_WARPS, warps);
  return FULL_WARPS;
}

static int choose(tt_op *kernel, const demand *d) {
  int hint = (int)tt_attr_int_or(tt_inherited_attr(kernel, TT_NUM_WARPS_ATTR), 0);
  if (hint > 0) {
    int fitting = tt_warps_hint(kernel), warps = warps_that_hold(d, fitting, SPILLING_REGISTERS);
    if (warps != hint && warps == fitting)
      tt_op_remark(kernel, "uses %d warps instead of %d, which suit the rows of its chained dots", warps, hint);
    else if (warps != hint)
      tt_op_remark(kernel, "uses %d warps instead of %d, whose registers cannot hold %lld bytes of tiles", warps, hint,
                   (long long)d->live);
    return warps_for_wgmma(kernel, d, warps);
  }
  // A warp's share of a dot is at least two instructions wide.
  int warps = d->dot_elements ? warps_for(d, d->dot_elements, 2 * TT_MMA_M * TT_MMA_N / d->lanes, TT_WARP_GROUP)
                              : warps_for_tiles(d);
  // Waves of 64 lanes should leave room for a second one on their SIMD, and hold a loop's next tiles as well.
  warps = warps_that_hold(d, warps, d->lanes > 32 ? ROOMY_REGISTERS / 2 : ROOMY_REGISTERS);
  tt_op_remark(kernel, "uses %d warp%s, for %s of %lld elements and %lld bytes in registers", warps,
               warps > 1 ? "s" : "", d->dot_elements ? "dots" : "tiles",
               (long long)(d->dot_elements ? d->dot_elements : d->elements), (long long)d->live);
  return warps;
}

bool tt_tritongpu_choose_warps(tt_op *kernel, tt_arena *arena) {
  if (kernel->kind == TT_FUNC_FUNC || tt_is_launch_function(kernel) || tt_op_attr(kernel, TT_NUM_WARPS_ATTR) ||
      has_any_layout(kernel))
    return true;
  demand d = {
      .lanes = tt_warp_size(kernel), .elements = 1, .bytes = ACCESS_BYTES, .live = tt_most_live_bytes(kernel, arena)};
  TT_FOR_NESTED_OPS (op, kernel)
    add_op(&d, op);
  d.uses_dpas = d.dot_elements && tt_has_block_loads(kernel);
  int warps = warps_for_small_tiles(kernel, &d, choose(kernel, &d));
  warps = warps_for_narrow_loads(kernel, &d, warps, arena);
  tt_set_attr(kernel, TT_NUM_WARPS_ATTR, tt_i32_attr(tt_op_context(kernel), warps));
  return true;
}
