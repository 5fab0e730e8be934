// A reduction removes the bits of its axis one by one: those of the register number by combining halves, and those of
// the lane number by shuffles. If warps share the axis, each then gets the partial results of all, through one barrier,
// and reduces those in the same way.

#include "Lowering.h"

typedef struct reduction {
  tt_lowering *l;
  const tt_op *op;
  uint32_t axis; // its index bits
  tt_layout layout;
  tt_value **values, **others;
} reduction;

/// The highest bits go first, which keeps packed neighbours together for longest.
static bool reduce_registers(reduction *r) {
  for (int bit = r->layout.reg.count - 1; bit >= 0; bit--) {
    if (!(r->layout.reg.bases[bit] & r->axis))
      continue;
    tt_layout half = tt_layout_without(&r->layout, r->layout.reg.bases[bit]);
    tt_linear_map map = tt_layout_register_map(&r->layout, &half);
    for (int i = 0; i < r->op->num_operands; i++) {
      r->others[i] = tt_emit_pick(r->l->b, r->values[i], &map, 1u << bit);
      r->values[i] = tt_emit_pick(r->l->b, r->values[i], &map, 0);
    }
    r->layout = half;
    if (!tt_emit_combine(r->l, r->op, r->values, r->values, r->others, NULL))
      return false;
  }
  return true;
}

static bool reduce_lanes(reduction *r) {
  tt_builder *b = r->l->b;
  for (int bit = r->layout.lane.count - 1; bit >= 0; bit--) {
    if (!(r->layout.lane.bases[bit] & r->axis))
      continue;
    for (int i = 0; i < r->op->num_operands; i++)
      r->others[i] = tt_simt_shuffle(b, TT_SHUFFLE_XOR, r->values[i], tt_constant_i32(b, 1 << bit));
    r->layout.lane.bases[bit] = 0;
    if (!tt_emit_combine(r->l, r->op, r->values, r->values, r->others, NULL))
      return false;
  }
  return true;
}

/// Lanes combine in different orders. Unless that cannot matter, all take the result of the first, so that copies
/// agree.
static void take_first_lane(reduction *r, uint32_t lanes) {
  if (!lanes || tt_combines_commutatively(r->op))
    return;
  tt_value *first = tt_emit_lane_with(r->l, lanes, 0);
  for (int i = 0; i < r->op->num_operands; i++)
    r->values[i] = tt_simt_shuffle(r->l->b, TT_SHUFFLE_IDX, r->values[i], first);
}

static bool set_results(reduction *r, int axis) {
  tt_layout layout = tt_layout_remove_dim(&r->layout, axis);
  for (int i = 0; i < r->op->num_results; i++) {
    tt_value *result = r->op->results[i];
    const tt_layout *wanted = tt_layout_of(result->type);
    if (wanted && !tt_layout_is_local(&layout, wanted))
      return tt_op_error(r->op, "the result of tt.reduce must have its operands' layout without the axis");
    tt_set_lowered(r->l, result,
                   wanted ? tt_emit_relayout(r->l->b, r->values[i], &layout, wanted)
                          : tt_emit_element(r->l->b, r->values[i], 0));
  }
  return true;
}

static bool lower_reduce(tt_lowering *l, tt_op *op) {
  int axis = (int)tt_triton_reduce_axis(op);
  reduction r = {.l = l, .op = op, .layout = *tt_layout_of(op->operands[0]->type)};
  r.axis = tt_tile_mask(&r.layout.shape, axis);
  r.values = TT_NEW_ARRAY(l->arena, tt_value *, op->num_operands);
  r.others = TT_NEW_ARRAY(l->arena, tt_value *, op->num_operands);
  for (int i = 0; i < op->num_operands; i++)
    r.values[i] = tt_lowered(l, op->operands[i]);

  const tt_transfer *transfer = tt_transfer_of(l->allocation, op);
  if (transfer) {
    if (!reduce_registers(&r) || !reduce_lanes(&r))
      return false;
    tt_emit_transfer(l, op, r.values, 0);
    r.layout = transfer->to;
  }
  uint32_t lanes = tt_linear_inputs_touching(&r.layout.lane, r.axis);
  if (!reduce_registers(&r) || !reduce_lanes(&r))
    return false;
  take_first_lane(&r, lanes);
  return set_results(&r, axis);
}

const tt_lowering_rule tt_reduce_rules[] = {{TT_TRITON_REDUCE, lower_reduce}, {0}};
