// The bits of a scan's axis belong to registers, lanes and warps in any order. From the lowest up, each group of bits
// with the same kind of holder is scanned by itself. The groups' totals are then scanned along the higher bits, in the
// same way, and what comes before a group is combined into its elements.
//
// A region has no identity, so an exclusive scan leaves something meaningless in the first place, and conditions keep
// it from being used. A reverse scan counts places from the other end, which flips all bits.

#include "Lowering.h"

typedef struct scan {
  tt_lowering *l;
  const tt_op *op;
  uint32_t flip; // all ones for a reverse scan
} scan;

/// One vector for each operand.
typedef tt_value **vectors;

typedef struct group {
  const tt_layout *layout;
  uint32_t bits, higher; // of the index
  uint32_t lanes;        // its bits of the lane number, which are consecutive; zero for a group of registers
} group;

static vectors new_vectors(const scan *s) { return TT_NEW_ARRAY(s->l->arena, tt_value *, s->op->num_operands); }

static vectors pick(const scan *s, vectors values, const tt_linear_map *map, uint32_t flip) {
  vectors picked = new_vectors(s);
  for (int i = 0; i < s->op->num_operands; i++)
    picked[i] = tt_emit_pick(s->l->b, values[i], map, flip);
  return picked;
}

static vectors shuffle(const scan *s, vectors values, tt_shuffle_mode mode, tt_value *lane) {
  vectors shuffled = new_vectors(s);
  for (int i = 0; i < s->op->num_operands; i++)
    shuffled[i] = tt_simt_shuffle(s->l->b, mode, values[i], lane);
  return shuffled;
}

static vectors from_earlier_lane(const scan *s, vectors values, uint32_t distance) {
  return shuffle(s, values, s->flip ? TT_SHUFFLE_DOWN : TT_SHUFFLE_UP, tt_constant_i32(s->l->b, distance));
}

/// NULL after an error.
static vectors combine(const scan *s, vectors before, vectors values, tt_value *condition) {
  vectors result = new_vectors(s);
  return tt_emit_combine(s->l, s->op, result, before, values, condition) ? result : NULL;
}

/// For each register, whether its element's place along the index bits `bits` is not the first.
static tt_value *is_later(const scan *s, const tt_layout *layout, uint32_t bits) {
  tt_builder *b = s->l->b;
  tt_linear_map threads = tt_layout_threads(layout);
  tt_value *by_thread = tt_emit_thread_differs(s->l, tt_linear_inputs_touching(&threads, bits), s->flip);
  uint32_t registers = tt_linear_inputs_touching(&layout->reg, bits);
  if (!registers)
    return by_thread;
  int count = tt_layout_registers(layout);
  uint64_t *later = TT_NEW_ARRAY(s->l->arena, uint64_t, count);
  for (int i = 0; i < count; i++)
    later[i] = (((uint32_t)i ^ s->flip) & registers) != 0;
  tt_value *by_register = tt_arith_constant(b, tt_dense_attr(tt_vector_type(count, tt_i1(b->ctx)), count, later));
  return tt_arith_ori(b, tt_emit_splat(b, by_thread, count), by_register);
}

/// The lowest bits of `axis` that registers hold, or that consecutive bits of the lane number hold.
static group first_group(const tt_layout *layout, uint32_t axis) {
  group g = {.layout = layout, .higher = axis};
  uint32_t in_registers = tt_linear_image_bits(&layout->reg),
           next_lane = tt_linear_inputs_touching(&layout->lane, axis & -axis);
  bool of_lanes = next_lane != 0;
  for (; g.higher; g.higher &= g.higher - 1, next_lane <<= 1) {
    uint32_t bit = g.higher & -g.higher;
    if (of_lanes ? tt_linear_inputs_touching(&layout->lane, bit) != next_lane : !(bit & in_registers))
      break;
    g.bits |= bit;
    g.lanes |= next_lane;
  }
  return g;
}

static bool starts_with_warp(const tt_layout *layout, uint32_t axis) {
  return axis & -axis & tt_linear_image_bits(&layout->warp);
}

/// Scans within a group of registers, one place after another, and sets `totals`.
static vectors scan_registers(const scan *s, const group *g, vectors values, bool exclusive, vectors *totals) {
  tt_layout rest = tt_layout_without(g->layout, g->bits);
  tt_layout along = {.reg = tt_linear_from_mask(g->bits)};
  tt_linear_map others = tt_layout_register_map(g->layout, &rest), places = tt_layout_register_map(g->layout, &along);
  int count = 1 << places.count, operands = s->op->num_operands;
  tt_value **parts = TT_NEW_ARRAY(s->l->arena, tt_value *, count * operands);
  for (int step = 0; step < count; step++) {
    uint32_t place = ((uint32_t)step ^ s->flip) & (uint32_t)(count - 1);
    vectors next = pick(s, values, &others, tt_linear_apply(&places, place)), before = step ? *totals : next;
    if (!(*totals = step ? combine(s, before, next, NULL) : next))
      return NULL;
    for (int i = 0; i < operands; i++)
      parts[i * count + (int)place] = (exclusive ? before : *totals)[i];
  }

  tt_linear_map order = tt_linear_concat(&others, &places);
  vectors result = new_vectors(s);
  for (int i = 0; i < operands; i++)
    result[i] = tt_emit_unpick(s->l->b, tt_simt_concat(s->l->b, (tt_values){parts + i * count, count}), &order);
  return result;
}

/// Scans within a group of lanes, doubling the distance in each step, and sets `totals`.
static vectors scan_lanes(const scan *s, const group *g, vectors values, bool exclusive, vectors *totals) {
  tt_lowering *l = s->l;
  for (uint32_t lanes = g->lanes; lanes && values; lanes &= lanes - 1) {
    vectors before = from_earlier_lane(s, values, lanes & -lanes);
    values = combine(s, before, values, tt_emit_thread_differs(l, lanes, s->flip));
  }
  if (!(*totals = values))
    return NULL;
  // Other warps get the totals straight from the last lane.
  if (g->higher && !starts_with_warp(g->layout, g->higher))
    *totals = shuffle(s, values, TT_SHUFFLE_IDX, tt_emit_lane_with(l, g->lanes, ~s->flip));
  return exclusive ? from_earlier_lane(s, values, g->lanes & -g->lanes) : values;
}

static vectors scan_bits(const scan *s, const tt_layout *layout, uint32_t axis, vectors values, bool exclusive);

/// Every warp scans the totals of all, and keeps its own part.
static vectors scan_warps(const scan *s, uint32_t axis, vectors totals, bool exclusive) {
  const tt_transfer *transfer = tt_transfer_of(s->l->allocation, s->op);
  vectors values = tt_arena_copy(s->l->arena, totals, sizeof(*totals) * (size_t)s->op->num_operands);
  tt_emit_transfer(s->l, s->op, values, ~s->flip);
  values = scan_bits(s, &transfer->to, axis, values, exclusive);
  for (int i = 0; values && i < s->op->num_operands; i++) {
    tt_conversion_plan back = tt_plan_conversion(&transfer->to, &transfer->from, tt_element_bytes(values[i]->type),
                                                 &(tt_conversion_options){.route = TT_WITHIN_WARPS});
    values[i] = tt_emit_shuffles(s->l, &back.shuffle, values[i]);
  }
  return values;
}

/// Combines into each element what comes before its group.
static vectors add_prefix(const scan *s, const group *g, vectors before, vectors values, bool exclusive) {
  tt_builder *b = s->l->b;
  tt_value *follows = is_later(s, g->layout, g->higher);
  if (!exclusive)
    return combine(s, before, values, follows);
  tt_value *within = is_later(s, g->layout, g->bits);
  values = combine(s, before, values, tt_emit_and(b, follows, within));
  for (int i = 0; values && i < s->op->num_operands; i++)
    values[i] = tt_arith_select(b, within, values[i], before[i]);
  return values;
}

static vectors scan_bits(const scan *s, const tt_layout *layout, uint32_t axis, vectors values, bool exclusive) {
  if (!axis)
    return values;
  if (starts_with_warp(layout, axis))
    return scan_warps(s, axis, values, exclusive);
  group g = first_group(layout, axis);
  vectors totals = NULL;
  values = (g.lanes ? scan_lanes : scan_registers)(s, &g, values, exclusive, &totals);
  if (!values || !g.higher)
    return values;

  tt_layout rest = tt_layout_without(layout, g.bits);
  vectors before = scan_bits(s, &rest, g.higher, totals, true);
  tt_linear_map spread = tt_layout_register_map(&rest, layout);
  return before ? add_prefix(s, &g, pick(s, before, &spread, 0), values, exclusive) : NULL;
}

static bool lower_scan(tt_lowering *l, tt_op *op) {
  scan s = {l, op, tt_triton_scan_reverse(op) ? ~0u : 0};
  const tt_layout *layout = tt_layout_of(op->operands[0]->type);
  vectors values = new_vectors(&s);
  for (int i = 0; i < op->num_operands; i++)
    values[i] = tt_lowered(l, op->operands[i]);
  values = scan_bits(&s, layout, tt_tile_mask(&layout->shape, (int)tt_triton_scan_axis(op)), values, false);
  return values && tt_set_lowered_values(l, tt_results(op), (tt_values){values, op->num_results});
}

const tt_lowering_rule tt_scan_rules[] = {{TT_TRITON_SCAN, lower_scan}, {0}};
