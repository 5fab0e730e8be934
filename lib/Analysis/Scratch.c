// Plans the moves between threads that ops on tensors imply.

#include "tt/Analysis/Scratch.h"

#include "tt/Analysis/Reductions.h"
#include "tt/IR/Dialect/All.h"

const tt_chip *tt_chip_of(const tt_op *op) {
  tt_attr *target = tt_inherited_attr(op, TT_TARGET_ATTR);
  const char *name = target && target->kind == TT_ATTR_STRING ? target->text : "sm_90a";
  const tt_chip *chip = tt_find_chip(name);
  if (!chip)
    tt_op_error(op, "%s names the unknown target \"%s\"", TT_TARGET_ATTR, name);
  return chip;
}

tt_layout tt_layout_at(const tt_op *op, tt_type *type, const tt_chip *chip) {
  if (tt_is_tensor(type))
    return *tt_layout_of(type);
  return (tt_layout){.lane.count = tt_log2((uint64_t)chip->warp_size),
                     .warp.count = tt_log2(2 * (uint64_t)tt_num_warps(op) - 1)};
}

/// The bits of an axis that go to idle lanes when all warps get the partial results. In registers they would need no
/// shuffles, but every thread would combine all of them, which pays only for a few.
static uint32_t bits_for_lanes(const tt_op *op, const tt_layout *layout, uint32_t along) {
  uint32_t bits = along & (tt_linear_image_bits(&layout->reg) | tt_linear_image_bits(&layout->warp));
  bool cheap = tt_combines_commutatively(op);
  if (op->kind == TT_TRITON_SCAN)
    return __builtin_popcount(bits) > (cheap ? 3 : 2) ? bits : 0;
  int most = cheap ? TT_MIN(layout->reg.count + 3, 5) : 2;
  for (int registers = layout->reg.count; bits && registers < most; registers++)
    bits &= bits - 1;
  return bits;
}

/// Moves the bits `along` out of the warp number.
static tt_layout gather_warps(const tt_op *op, const tt_layout *layout, uint32_t along) {
  tt_linear_map idle = tt_linear_from_mask(tt_linear_unused_inputs(&layout->lane));
  tt_linear_map to_lanes = tt_linear_from_mask(bits_for_lanes(op, layout, along));
  to_lanes.count = TT_MIN(to_lanes.count, idle.count);
  uint32_t in_warps = along & tt_linear_image_bits(&layout->warp), in_lanes = tt_linear_image_bits(&to_lanes);

  tt_layout gathered = tt_layout_without(layout, in_warps | in_lanes);
  for (int i = 0; i < to_lanes.count; i++)
    gathered.lane.bases[tt_log2(idle.bases[i])] = to_lanes.bases[i];
  tt_linear_map to_registers = tt_linear_from_mask(in_warps & ~in_lanes);
  gathered.reg = tt_linear_concat(&gathered.reg, &to_registers);
  return gathered;
}

/// A reduction first does all that it can within a warp; a scan, only what comes before the lowest bit of a warp.
static bool find_partial_results(const tt_op *op, int axis, const tt_chip *chip, tt_transfer *transfer) {
  const tt_layout *layout = tt_layout_of(op->operands[0]->type);
  uint32_t along = tt_tile_mask(&layout->shape, axis), across_warps = along & tt_linear_image_bits(&layout->warp);
  if (!across_warps)
    return false;
  uint32_t done = along & ~across_warps;
  if (op->kind == TT_TRITON_SCAN)
    done &= (across_warps & -across_warps) - 1;
  transfer->from = tt_layout_without(layout, done);
  transfer->to = gather_warps(op, &transfer->from, along);
  if (op->kind == TT_TRITON_REDUCE)
    transfer->from = tt_layout_of_warp_results(op, layout, chip, false);
  return true;
}

static bool find_layouts(const tt_op *op, const tt_chip *chip, tt_transfer *transfer) {
  switch (op->kind) {
  case TT_TTG_CONVERT_LAYOUT:
    transfer->from = *tt_layout_of(op->operands[0]->type);
    transfer->to = *tt_layout_of(tt_result(op)->type);
    return true;
  case TT_TRITON_REDUCE: return find_partial_results(op, (int)tt_triton_reduce_axis(op), chip, transfer);
  case TT_TRITON_SCAN: return find_partial_results(op, (int)tt_triton_scan_axis(op), chip, transfer);
  default:
    transfer->from = transfer->to = tt_layout_at(op, tt_result(op)->type, chip);
    return tt_result(op)->uses && tt_linear_unused_inputs(&transfer->from.warp);
  }
}

static tt_scratch plan_transfer(const tt_op *op, const tt_chip *chip, int limit, tt_route route, tt_arena *arena) {
  tt_transfer transfer;
  if (!find_layouts(op, chip, &transfer))
    return (tt_scratch){0};
  int element_bytes = 1, count = op->num_results;
  for (int i = 0; i < count; i++)
    element_bytes = TT_MAX(element_bytes, tt_element_bytes(op->results[i]->type));
  // A plan of vector accesses also holds for narrower elements; one of matrices does not.
  tt_conversion_options options = {.scratch_bytes = limit / count,
                                   .matrix_loads = chip->matrix_loads && count == 1,
                                   .matrix_stores = chip->matrix_stores && count == 1,
                                   .route = route};
  transfer.plan = tt_plan_conversion(&transfer.from, &transfer.to, element_bytes, &options);
  return (tt_scratch){transfer.plan.kind == TT_CONVERT_SHARED ? (int64_t)transfer.plan.exchange.bytes * count : 0,
                      tt_arena_copy(arena, &transfer, sizeof(transfer))};
}

static tt_scratch whole_tensor(const tt_value *tensor) { return (tt_scratch){.bytes = tt_tile_bytes(tensor->type)}; }

tt_scratch tt_scratch_of(const tt_op *op, const tt_chip *chip, int limit, tt_arena *arena) {
  switch (op->kind) {
  case TT_TTG_CONVERT_LAYOUT: return plan_transfer(op, chip, limit, TT_CHEAPEST_ROUTE, arena);
  case TT_TRITON_REDUCE:
  case TT_TRITON_SCAN:
  case TT_TRITON_ATOMIC_RMW:
  case TT_TRITON_ATOMIC_CAS: return plan_transfer(op, chip, limit, TT_THROUGH_MEMORY, arena);
  case TT_TRITON_GATHER: return whole_tensor(tt_triton_gather_src(op));
  case TT_TRITON_HISTOGRAM: return (tt_scratch){.bytes = tt_result(op)->type->num_elements * (int64_t)sizeof(int32_t)};
  default: return (tt_scratch){0};
  }
}
