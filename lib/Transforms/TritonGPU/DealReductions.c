// A reduction of many rows deals them out to the lanes (tt/Analysis/Reductions.h), and then gathers them again for its
// result. A result that never returns to the tile, as in a product with a vector, is better left dealt out: each lane
// then finishes and stores only its own rows. The layouts behind such a reduction are chosen again.

#include "Layouts/Rules.h"
#include "tt/Analysis/ControlFlow.h"
#include "tt/Analysis/Reductions.h"
#include "tt/Analysis/Scratch.h"
#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/TritonGPU/Passes.h"

enum { MOST_VALUES = 128 }; // that a search follows

static bool may_return_to_tile(tt_value *value, tt_map *seen, int *left) {
  if (!tt_is_tensor(value->type) || tt_map_get(seen, value))
    return false;
  tt_map_put(seen, value, value);
  bool may = --*left < 0;
  TT_FOR_USES (use, value) {
    tt_flow flow = tt_flow_of(use->op, use->index);
    tt_values next = flow.count ? (tt_values){flow.targets, flow.count} : tt_results(use->op);
    for (int i = 0; i < next.count && !may; i++)
      may = next.at[i]->type->num_elements > value->type->num_elements || may_return_to_tile(next.at[i], seen, left);
  }
  return may;
}

static bool deal(tt_op *reduce, const tt_chip *chip, tt_arena *arena) {
  const tt_layout *operands = tt_layout_of(reduce->operands[0]->type);
  int axis = (int)tt_triton_reduce_axis(reduce), left = MOST_VALUES;
  tt_layout dealt = tt_layout_of_warp_results(reduce, operands, chip, false);
  if (tt_linear_inputs_touching(&operands->warp, tt_tile_mask(&operands->shape, axis)) ||
      dealt.reg.count == tt_layout_remove_dim(operands, axis).reg.count)
    return false;
  tt_map seen = {.arena = arena};
  for (int i = 0; i < reduce->num_results; i++)
    if (may_return_to_tile(reduce->results[i], &seen, &left))
      return false;
  dealt = tt_layout_remove_dim(&dealt, axis);
  for (int i = 0; i < reduce->num_results; i++)
    tt_impose_result_layout(reduce->results[i], tt_layout_attr(tt_op_context(reduce), &dealt));
  tt_set_attr(reduce, TT_DEALT_ATTR, tt_unit_attr(tt_op_context(reduce)));
  return true;
}

bool tt_tritongpu_deal_reductions(tt_op *function, tt_arena *arena) {
  if (!tt_contains_op(function, TT_TRITON_REDUCE) || !tt_has_layouts(function))
    return true;
  const tt_chip *chip = tt_chip_of(function);
  bool changed = false;
  for (tt_op **op = tt_collect_ops(function, arena); chip && *op; op++)
    if ((*op)->kind == TT_TRITON_REDUCE && !tt_op_attr(*op, TT_DEALT_ATTR))
      changed |= deal(*op, chip, arena);
  return chip && (!changed || tt_tritongpu_remove_layout_conversions(function, arena));
}
