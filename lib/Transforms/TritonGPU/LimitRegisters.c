// Two blocks of eight warps share a multiprocessor only if a thread has at most 128 registers. Left to itself, ptxas
// often takes a few more for a matmul with 64 sums a thread, or many more for the plain copy of its loop. Under that
// limit it spills at most outside the loop, so such kernels get it.

#include "Dots.h"
#include "Layouts/Rules.h"
#include "Roles/Roles.h"
#include "tt/Analysis/Allocation.h"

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

bool tt_tritongpu_limit_registers(tt_op *function, tt_arena *arena) {
  if (!tt_has_layouts(function) || tt_num_warps(function) != WARPS || tt_inherited_attr(function, "ttg.maxnreg") ||
      !only_multiplies(function) || tt_most_live_bytes(function, arena) > INT64_C(4) * LIMIT * WARPS * 32)
    return true;
  const tt_allocation *shared = tt_allocate_shared(function, arena);
  if (shared && BLOCKS * (shared->bytes + TT_BLOCK_RESERVED_BYTES) <= TT_SM_SHARED_BYTES) {
    tt_set_attr(function, "ttg.maxnreg", tt_i32_attr(tt_op_context(function), LIMIT));
    tt_op_remark(function, "a thread gets at most %d registers, so that two blocks share a multiprocessor", LIMIT);
  }
  return shared != NULL;
}
