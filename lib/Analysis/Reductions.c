// A thread with R rows shuffles each of them in each of S steps. If instead it hands half of its rows to its partner in
// each step, and takes the partner's part of the other half, all steps together take about R shuffles in place of R *
// S.

#include "tt/Analysis/Reductions.h"

#include "tt/IR/Dialect/Triton.h"

enum {
  FEWEST_STEPS = 3, // in two, the selects of dealing cost what it saves
  // Shuffles that dealing must replace. Those that gather the rows again also add a step's latency.
  FEWEST_SHUFFLES = 6,
  FEWEST_IF_REGATHERED = 20,
};

bool tt_combines_commutatively(const tt_op *op) {
  tt_block *body = op->regions[0].first;
  tt_op *first = body->first;
  return op->num_operands == 1 && tt_has_trait(first, TT_TRAIT_COMMUTATIVE) && first->next == body->last &&
         body->last->num_operands == 1 && body->last->operands[0]->op == first && tt_has_one_use(body->args[0]) &&
         tt_has_one_use(body->args[1]);
}

bool tt_combines_by_kind(const tt_op *op, tt_combining_kind *kind) {
  return tt_combines_commutatively(op) && tt_combining_kind_of(op->regions[0].first->first, kind);
}

static uint32_t axis_of(const tt_op *reduce, const tt_layout *layout) {
  return tt_tile_mask(&layout->shape, (int)tt_triton_reduce_axis(reduce));
}

/// redux.sync has no product, and takes 32-bit integers. Its mask could leave out lanes, but each group would then take
/// its turn.
bool tt_reduces_lanes_at_once(const tt_op *reduce, const tt_layout *layout, const tt_chip *chip) {
  tt_combining_kind kind;
  uint32_t bits = tt_linear_image_bits(&layout->lane);
  return chip->warp_reductions && reduce->operands[0]->type->element == tt_i32(tt_op_context(reduce)) &&
         tt_combines_by_kind(reduce, &kind) && kind != TT_COMBINE_MUL && !(bits & ~axis_of(reduce, layout)) &&
         __builtin_popcount(bits) >= FEWEST_STEPS;
}

/// The lowest bits of a register's number, whose elements are shuffled as one word.
static int packed_bits(const tt_op *reduce) {
  int bytes = 4;
  for (int i = 0; i < reduce->num_operands; i++)
    bytes = TT_MIN(bytes, tt_element_bytes(reduce->operands[i]->type));
  return 2 - tt_log2((uint64_t)bytes);
}

tt_layout tt_layout_of_warp_results(const tt_op *reduce, const tt_layout *layout, const tt_chip *chip, bool regathers) {
  uint32_t axis = axis_of(reduce, layout), lanes = tt_linear_inputs_touching(&layout->lane, axis);
  tt_layout results = tt_layout_without(layout, axis & ~tt_linear_image_bits(&layout->warp));
  int steps = __builtin_popcount(lanes), spare = results.reg.count - packed_bits(reduce);
  if (steps < FEWEST_STEPS || spare < 1 || tt_reduces_lanes_at_once(reduce, layout, chip) ||
      ((int64_t)steps << spare) < (regathers ? FEWEST_IF_REGATHERED : FEWEST_SHUFFLES))
    return results;
  for (int bit = results.lane.count - 1; bit >= 0 && spare; bit--)
    if (lanes >> bit & 1) {
      results.lane.bases[bit] = results.reg.bases[--results.reg.count];
      spare--;
    }
  return results;
}
