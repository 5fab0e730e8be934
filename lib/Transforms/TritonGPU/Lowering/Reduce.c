// A reduction removes the bits of its axis one by one: those of the register number by combining halves, and those of
// the lane number by shuffles. If warps share the axis, each then gets the partial results of all, through one barrier,
// and reduces those in the same way.

#include "../Layouts/Rules.h"
#include "Lowering.h"
#include "tt/Analysis/Reductions.h"

typedef struct reduction {
  tt_lowering *l;
  const tt_op *op;
  uint32_t axis; // its index bits
  tt_layout layout;
  tt_value **values, **others;
} reduction;

static bool sums_products(const tt_op *op) {
  tt_combining_kind kind;
  const tt_op *source = op->operands[0]->op;
  while (source && (source->kind == TT_TRITON_RESHAPE || source->kind == TT_TRITON_TRANS))
    source = source->operands[0]->op;
  return source && source->kind == TT_ARITH_MULF && tt_combines_by_kind(op, &kind) && kind == TT_COMBINE_ADD &&
         tt_may_fuse_floats(op);
}

/// In a tree only every second product fuses with a sum; in a chain all do. A few chains run side by side, which hides
/// their latency, and each stays short, which bounds its error.
static bool chain_products(reduction *r) {
  enum { SIDE_BY_SIDE_BITS = 2, MOST_LENGTH_BITS = 4 };
  tt_linear_map links = {0};
  uint32_t bits = 0;
  int most = TT_MIN(r->layout.reg.count - SIDE_BY_SIDE_BITS, MOST_LENGTH_BITS);
  for (int bit = r->layout.reg.count - 1; bit >= 0 && links.count < most; bit--)
    if (r->layout.reg.bases[bit] & r->axis) {
      tt_linear_append(&links, 1u << bit);
      bits |= r->layout.reg.bases[bit];
    }
  tt_layout rest = tt_layout_without(&r->layout, bits);
  tt_linear_map map = tt_layout_register_map(&r->layout, &rest);
  tt_value *products = r->values[0];
  r->layout = rest;
  r->values[0] = tt_emit_pick(r->l->b, products, &map, 0);
  for (uint32_t link = 1; link < 1u << links.count; link++) {
    r->others[0] = tt_emit_pick(r->l->b, products, &map, tt_linear_apply(&links, link));
    if (!tt_emit_combine(r->l, r->op, r->values, r->values, r->others, NULL))
      return false;
  }
  return true;
}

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

static void reduce_lanes_at_once(reduction *r) {
  tt_builder *b = r->l->b;
  tt_combining_kind kind;
  tt_combines_by_kind(r->op, &kind);
  uint32_t copies = tt_linear_unused_inputs(&r->layout.lane);
  if (copies && (kind == TT_COMBINE_ADD || kind == TT_COMBINE_XOR)) {
    tt_value *zero = tt_constant_int(b, r->values[0]->type, 0);
    r->values[0] = tt_arith_select(b, tt_emit_thread_is(r->l, copies, 0), r->values[0], zero);
  }
  r->values[0] = tt_gpu_subgroup_reduce(b, r->values[0], kind);
  tt_gpu_subgroup_reduce_set_uniform(r->values[0]->op, true);
}

/// The lanes without the bit `lane` keep the lower half of the rows, and set the upper half aside for their partners.
static void deal_rows(reduction *r, uint32_t lane) {
  tt_builder *b = r->l->b;
  tt_value *is_low = tt_emit_thread_is(r->l, lane, 0);
  for (int i = 0; i < r->op->num_operands; i++) {
    int half = tt_register_count(r->values[i]) / 2;
    tt_value *low = tt_emit_slice(b, r->values[i], 0, half, 1), *high = tt_emit_slice(b, r->values[i], half, half, 1);
    r->values[i] = tt_arith_select(b, is_low, low, high);
    r->others[i] = tt_arith_select(b, is_low, high, low);
  }
}

/// `goal` is from tt_layout_of_warp_results.
static bool reduce_lanes(reduction *r, const tt_layout *goal) {
  tt_builder *b = r->l->b;
  uint32_t lanes = tt_linear_inputs_touching(&r->layout.lane, r->axis);
  bool at_once = tt_reduces_lanes_at_once(r->op, &r->layout, r->l->chip);
  if (at_once)
    reduce_lanes_at_once(r);
  for (int bit = r->layout.lane.count - 1; bit >= 0 && !at_once; bit--) {
    if (!(lanes >> bit & 1))
      continue;
    if (goal->lane.bases[bit])
      deal_rows(r, 1u << bit);
    tt_value **sent = goal->lane.bases[bit] ? r->others : r->values;
    for (int i = 0; i < r->op->num_operands; i++)
      r->others[i] = tt_simt_shuffle(b, TT_SHUFFLE_XOR, sent[i], tt_constant_i32(b, 1 << bit));
    if (!tt_emit_combine(r->l, r->op, r->values, r->values, r->others, NULL))
      return false;
  }
  r->layout = *goal;
  return true;
}

/// Gives all `lanes` the rows that were dealt out among them. Lanes combine in different orders, so unless that cannot
/// matter, each row comes from the first that has it, and copies agree.
static void gather_rows(reduction *r, uint32_t lanes) {
  tt_linear_map holders = tt_linear_from_mask(lanes & ~tt_linear_unused_inputs(&r->layout.lane));
  if (!lanes || (!holders.count && tt_combines_commutatively(r->op)))
    return;
  tt_value **rows = TT_NEW_ARRAY(r->l->arena, tt_value *, 1 << holders.count);
  tt_values parts = {rows, 1 << holders.count};
  for (int i = 0; i < r->op->num_operands; i++) {
    for (int part = 0; part < parts.count; part++) {
      tt_value *holder = tt_emit_lane_with(r->l, lanes, tt_linear_apply(&holders, (uint32_t)part));
      rows[part] = tt_simt_shuffle(r->l->b, TT_SHUFFLE_IDX, r->values[i], holder);
    }
    r->values[i] = holders.count ? tt_simt_concat(r->l->b, parts) : rows[0];
  }
  for (int i = 0; i < holders.count; i++) {
    uint32_t *basis = &r->layout.lane.bases[tt_log2(holders.bases[i])];
    tt_linear_append(&r->layout.reg, *basis);
    *basis = 0;
  }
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

  if (sums_products(op) && !chain_products(&r))
    return false;
  const tt_transfer *transfer = tt_transfer_of(l->allocation, op);
  if (transfer) {
    if (!reduce_registers(&r) || !reduce_lanes(&r, &transfer->from))
      return false;
    tt_emit_transfer(l, op, r.values, 0);
    r.layout = transfer->to;
  }
  uint32_t lanes = tt_linear_inputs_touching(&r.layout.lane, r.axis);
  bool stays_dealt = tt_op_attr(op, TT_DEALT_ATTR);
  tt_layout goal = tt_layout_of_warp_results(op, &r.layout, l->chip, !stays_dealt);
  if (!reduce_registers(&r) || !reduce_lanes(&r, &goal))
    return false;
  gather_rows(&r, stays_dealt ? lanes & tt_linear_unused_inputs(&goal.lane) : lanes);
  return set_results(&r, axis);
}

const tt_lowering_rule tt_reduce_rules[] = {{TT_TRITON_REDUCE, lower_reduce}, {0}};
