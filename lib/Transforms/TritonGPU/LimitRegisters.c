// Left to itself, ptxas often takes a few registers more than let another block share the multiprocessor. Two kinds of
// kernel get a limit, under which they spill next to nothing in their loops:
//
// - a matmul of eight warps with 64 sums a thread, of which two blocks fit with 128 registers;
// - one whose loops are bound by latency, for as many blocks as its tiles leave room for.

#include "Dots.h"
#include "Layouts/Rules.h"
#include "Pipeline/Pipeline.h"
#include "Roles/Roles.h"
#include "tt/Analysis/Allocation.h"
#include "tt/Transforms/Triton/Variant.h"

enum { WARPS = 8, BLOCKS = 2, LIMIT = TT_SM_REGISTERS / (BLOCKS * WARPS * 32), SUMS = LIMIT / 2, MOST_COPIES = 8 };

/// Each copy takes an address, and a load also the room for its elements.
static bool has_few_addresses(const tt_op *loop) {
  int64_t copies = 0;
  TT_FOR_NESTED_OPS (op, loop) {
    if (op->kind == TT_TRITON_LOAD && tt_is_tensor(tt_result(op)->type))
      return false;
    if (op->kind == TT_TTG_ASYNC_COPY_GLOBAL_TO_LOCAL)
      copies +=
          tt_layout_registers(tt_layout_of(op->operands[0]->type)) / tt_ttg_async_copy_global_to_local_contiguity(op);
  }
  return copies <= MOST_COPIES;
}

/// Operands in registers, or a second dot, would leave the loop too few.
static bool only_multiplies(const tt_op *function) {
  const tt_op *last = NULL; // loop
  TT_FOR_NESTED_OPS (op, function) {
    if (!tt_is_dot(op))
      continue;
    const tt_op *loop = tt_enclosing_op(op, TT_TRAIT_LOOP);
    if (op->kind != TT_TTNG_WARP_GROUP_DOT || tt_is_tensor(op->operands[0]->type) ||
        tt_registers_of(tt_result(op)->type) != SUMS)
      return false;
    if (!loop || loop->kind != TT_SCF_FOR || tt_unlikely_op_of(op))
      continue;
    tt_value *sums = tt_ttng_warp_group_dot_c(op);
    if (sums->op || sums->block != tt_scf_for_body(loop) || loop == last || !has_few_addresses(loop))
      return false;
    last = loop;
  }
  return last != NULL;
}

static int blocks_of_matmul(tt_op *function, tt_arena *arena) {
  bool fits = tt_num_warps(function) == WARPS && only_multiplies(function) &&
              tt_most_live_bytes(function, arena) <= INT64_C(4) * LIMIT * WARPS * 32;
  return fits ? BLOCKS : 0;
}

/// Or 0, if some dot stands elsewhere. `live` gets the most registers that a loop's tiles need.
static int blocks_of_waiting_loops(tt_op *function, int *live, tt_arena *arena) {
  bool waits = false;
  tt_map waiting = {.arena = arena};
  TT_FOR_NESTED_OPS (op, function) {
    const tt_op *loop = tt_is_dot(op) ? tt_enclosing_op(op, TT_TRAIT_LOOP) : NULL;
    if (tt_is_dot(op) && (!loop || !tt_map_get(&waiting, loop) || tt_unlikely_op_of(op)))
      return 0;
    if (!tt_is_bound_by_latency(op))
      continue;
    waits = true;
    tt_map_put(&waiting, op, op);
    int needed = tt_most_live_in_loop(op, arena);
    *live = TT_MAX(*live, needed);
  }
  return waits ? tt_most_resident_warps(*live) / tt_num_warps(function) : 0;
}

bool tt_tritongpu_limit_registers(tt_op *function, tt_arena *arena) {
  if (!tt_has_layouts(function) || tt_inherited_attr(function, "ttg.maxnreg") || tt_occupancy_of(function))
    return true;
  int live = 0, blocks = blocks_of_matmul(function, arena);
  blocks = blocks ? blocks : blocks_of_waiting_loops(function, &live, arena);
  if (blocks < 2)
    return true;
  const tt_allocation *shared = tt_allocate_shared(function, arena);
  if (!shared)
    return false;
  blocks = (int)TT_MIN(blocks, TT_SM_SHARED_BYTES / (shared->bytes + TT_BLOCK_RESERVED_BYTES));
  int warps = blocks * tt_num_warps(function);
  // Unasked, ptxas takes up to half as many again as the tiles need.
  if (warps <= WARPS || (live && live + live / 2 <= tt_registers_for_warps(warps)))
    return true;
  int limit = tt_registers_for_warps(warps);
  tt_set_attr(function, "ttg.maxnreg", tt_i32_attr(tt_op_context(function), limit));
  tt_op_remark(function, "a thread gets at most %d registers, so that %d blocks share a multiprocessor", limit, blocks);
  return true;
}
