// Loads each element that is only broadcast just before the first op that uses the vector. A register tile's step reads
// all its elements first, and has too few registers for them. LLVM's scheduler does not always see that, and spills
// sums.

#include "tt/IR/Dialect/All.h"
#include "tt/Target/CPU/Passes.h"

/// The broadcast that is the only user of a load, in its block. Else NULL.
static tt_op *broadcast_of(const tt_op *op) {
  tt_op *user = op->kind == TT_MEMREF_LOAD ? tt_only_user(tt_result(op)) : NULL;
  return user && user->kind == TT_VECTOR_BROADCAST && user->block == op->block ? user : NULL;
}

static void sink_in_block(tt_block *block, tt_arena *arena) {
  tt_map waiting = {.arena = arena}; // for an unused broadcast, the `barrier` before its load
  const void *barrier = block;       // the last op that no load may pass
  TT_FOR_OPS (op, block) {
    for (int i = 0; i < op->num_operands; i++) {
      tt_op *broadcast = op->operands[i]->op;
      if (!broadcast || tt_map_get(&waiting, broadcast) != barrier)
        continue;
      tt_move_before(broadcast, op);
      tt_move_before(broadcast->operands[0]->op, broadcast);
      tt_map_put(&waiting, broadcast, NULL);
    }
    if (op->num_regions || tt_effects(op) & ~TT_EFFECT_READS)
      barrier = op;
    else if (broadcast_of(op))
      tt_map_put(&waiting, broadcast_of(op), barrier);
  }
}

bool tt_cpu_sink_broadcasts(tt_op *root, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->kind == TT_SCF_FOR && (*op)->num_results)
      sink_in_block(tt_scf_for_body(*op), arena);
  return true;
}
