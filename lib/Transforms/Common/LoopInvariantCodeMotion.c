// Moves pure ops whose operands come from outside a loop to just before it, inner loops first. A load moves too if the
// loop is an scf.for that writes nothing, and is masked off where the loop may not run.

#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/Common/Passes.h"

/// An inner loop might not end, and a convergent op needs the threads that run it now.
static bool can_leave(const tt_op *op, const tt_op *loop) {
  for (const tt_op *inner = op; inner; inner = tt_next_nested_op(op, inner)) {
    if (tt_has_trait(inner, TT_TRAIT_LOOP | TT_TRAIT_CONVERGENT) || inner->num_successors)
      return false;
    for (int i = 0; i < inner->num_operands; i++)
      if (tt_is_defined_within(inner->operands[i], loop) && !tt_is_defined_within(inner->operands[i], op))
        return false;
  }
  return true;
}

static bool is_plain_load(const tt_op *op) {
  return op->kind == TT_TRITON_LOAD && !tt_is_block_pointer(tt_triton_load_ptr(op)->type);
}

static void mask_by_entry(tt_op *load, const tt_op *loop) {
  tt_builder b = tt_builder_before(load);
  tt_int_predicate below = tt_scf_for_below(loop);
  tt_value *runs = tt_arith_cmpi(&b, below, tt_scf_for_lower(loop), tt_scf_for_upper(loop));
  if (tt_is_int(runs, 1))
    return;
  tt_type *type = tt_bool_like(tt_result(load)->type);
  tt_value *mask = tt_is_tensor(type) ? tt_triton_splat(&b, type, runs) : runs, *old = tt_triton_load_mask(load);
  tt_triton_load_set_mask(load, old ? tt_arith_andi(&b, old, mask) : mask);
}

static void hoist_from(tt_op *loop) {
  bool only_reads = loop->kind == TT_SCF_FOR && !(tt_effects(loop) & (TT_EFFECT_WRITES | TT_TRAIT_ORDERED));
  for (int r = 0; r < loop->num_regions; r++)
    TT_FOR_OPS_SAFE (op, loop->regions[r].first) {
      bool is_load = only_reads && is_plain_load(op);
      if ((!is_load && !tt_is_pure(op)) || !can_leave(op, loop))
        continue;
      tt_move_before(op, loop);
      if (is_load)
        mask_by_entry(op, loop);
    }
}

bool tt_loop_invariant_code_motion(tt_op *root, tt_arena *arena) {
  (void)arena;
  tt_op **loops = NULL;
  TT_FOR_NESTED_OPS (op, root)
    if (tt_has_trait(op, TT_TRAIT_LOOP))
      arrput(loops, op);
  while (arrlen(loops))
    hoist_from(arrpop(loops));
  arrfree(loops);
  return true;
}
