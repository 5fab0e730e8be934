// Computes a tensor.pad once for all iterations of the loops around it. A nest before them, with only the loops that
// the pad depends on, stores each tile in a packed tensor; the pad becomes a slice of that.

#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Linalg/Tiling.h"

typedef struct hoister {
  tt_op *pad, *loops[TT_MAX_DIMS]; // the innermost first
  int depth;
  uint32_t packing; // a bit for each loop whose counter the pad depends on
  tt_map seen, copies;
} hoister;

static bool is_outside(const hoister *h, const tt_value *value) {
  return !tt_is_defined_within(value, h->loops[h->depth - 1]);
}

static bool can_recompute_op(hoister *h, const tt_op *op);

/// Whether `value` follows from values outside the loops and from their counters, which it notes.
static bool can_recompute(hoister *h, tt_value *value) {
  if (is_outside(h, value) || tt_map_get(&h->seen, value))
    return true;
  tt_map_put(&h->seen, value, value);
  if (value->op)
    return can_recompute_op(h, value->op);
  for (int i = 0; i < h->depth; i++) {
    const tt_op *loop = h->loops[i];
    if (value != tt_scf_for_counter(loop))
      continue;
    h->packing |= UINT32_C(1) << i;
    tt_value *upper = tt_scf_for_upper(loop);
    int64_t lower, step;
    bool bounded = tt_match_int(tt_scf_for_lower(loop), &lower) && tt_match_int(tt_scf_for_step(loop), &step) &&
                   tt_upper_bound(tt_dynamic(upper)) != TT_DYNAMIC;
    bool invariant = true;
    for (int k = 0; k < TT_SCF_FOR_FIRST_INIT; k++) {
      invariant &= is_outside(h, loop->operands[k]) || tt_constant_attr(loop->operands[k]);
      if (!can_recompute(h, loop->operands[k]))
        return false;
    }
    return (bounded || invariant) && value->type->kind == TT_TYPE_INDEX && !tt_scf_for_unsigned_cmp(loop);
  }
  return false;
}

static bool can_recompute_op(hoister *h, const tt_op *op) {
  if (!tt_is_pure(op))
    return false;
  for (const tt_op *inner = op; inner; inner = tt_next_nested_op(op, inner))
    for (int i = 0; i < inner->num_operands; i++)
      if (!tt_is_defined_within(inner->operands[i], op) && !can_recompute(h, inner->operands[i]))
        return false;
  return true;
}

static tt_value *recompute(hoister *h, tt_builder *b, tt_value *value) {
  if (is_outside(h, value) || tt_map_get(&h->copies, value))
    return tt_mapped(&h->copies, value);
  const tt_op *op = value->op;
  for (const tt_op *inner = op; inner; inner = tt_next_nested_op(op, inner))
    for (int i = 0; i < inner->num_operands; i++)
      if (!tt_is_defined_within(inner->operands[i], op))
        recompute(h, b, inner->operands[i]);
  return tt_clone(b, op, &h->copies)->results[value->index];
}

/// The number of iterations of `loop` before its counter reaches `end`.
static tt_mixed trips_to(tt_builder *b, tt_value *lower, tt_mixed end, tt_value *step) {
  return tt_mixed_binary(b, TT_EXPR_CEILDIV, tt_mixed_sub(b, end, tt_mixed_of(lower)), tt_mixed_of(step));
}

static void select_iteration(tt_builder *b, const tt_op *loop, tt_slice *tile, int dim) {
  tile->offsets.at[dim] =
      trips_to(b, tt_scf_for_lower(loop), tt_dynamic(tt_scf_for_counter(loop)), tt_scf_for_step(loop));
}

static tt_value *build_packing(hoister *h, tt_builder *b, int level, tt_slice tile, int dim, tt_value *packed) {
  if (level < 0)
    return tt_insert_slice(b, recompute(h, b, tt_result(h->pad)), packed, &tile);
  if (!(h->packing >> level & 1))
    return build_packing(h, b, level - 1, tile, dim, packed);
  tt_value *range[TT_SCF_FOR_FIRST_INIT];
  for (int k = 0; k < TT_SCF_FOR_FIRST_INIT; k++)
    range[k] = recompute(h, b, h->loops[level]->operands[k]);
  tt_op *loop = tt_scf_for(b, range[0], range[1], range[2], TT_VALUES(packed));
  tt_map_put(&h->copies, tt_scf_for_counter(h->loops[level]), tt_scf_for_counter(loop));
  tt_builder inside = tt_builder_at_end(tt_scf_for_body(loop));
  select_iteration(&inside, loop, &tile, dim);
  tt_scf_yield(&inside, TT_VALUES(build_packing(h, &inside, level - 1, tile, dim + 1, tt_scf_for_carried(loop).at[0])));
  return tt_result(loop);
}

static void hoist(hoister *h) {
  tt_builder b = tt_builder_before(h->loops[h->depth - 1]), here = tt_builder_before(h->pad);
  tt_type *type = tt_result(h->pad)->type;
  tt_mixed_list shape = {0}, sizes = {0};
  for (int i = h->depth - 1; i >= 0; i--) {
    if (!(h->packing >> i & 1))
      continue;
    tt_value *upper = tt_scf_for_upper(h->loops[i]);
    tt_mixed end = is_outside(h, upper) ? tt_mixed_of(upper) : tt_static(tt_upper_bound(tt_dynamic(upper)));
    tt_mixed trips = trips_to(&b, tt_scf_for_lower(h->loops[i]), end, tt_scf_for_step(h->loops[i]));
    tt_mixed_push(&shape, tt_mixed_max(&b, trips, tt_static(0)));
    tt_mixed_push(&sizes, tt_static(1));
  }
  int num_packing = shape.count;
  for (int d = 0; d < type->rank; d++) {
    tt_mixed_push(&shape, tt_static(type->shape[d]));
    tt_mixed_push(&sizes, tt_static(type->shape[d]));
  }
  if (!num_packing) {
    tt_replace_op(NULL, h->pad, recompute(h, &b, tt_result(h->pad)));
    return;
  }
  tt_slice tile = tt_box(tt_mixed_repeat(sizes.count, 0), sizes);
  tile.dropped = (UINT32_C(1) << num_packing) - 1;
  tt_value *packed = build_packing(h, &b, h->depth - 1, tile, 0, tt_empty_tensor(&b, shape, type->element));
  for (int i = h->depth - 1, dim = 0; i >= 0; i--)
    if (h->packing >> i & 1)
      select_iteration(&here, h->loops[i], &tile, dim++);
  tt_replace_op(NULL, h->pad, tt_extract_slice(&here, packed, &tile));
}

bool tt_hoist_padding(tt_op *pad, int depth) {
  tt_type *type = tt_result(pad)->type;
  if (!tt_has_static_shape(type))
    return false;
  tt_arena arena = {0};
  hoister h = {.pad = pad, .copies = {.arena = &arena}};
  depth = TT_MIN(depth, TT_MAX_DIMS - 1 - type->rank);
  for (tt_op *loop = tt_parent_op(pad); h.depth < depth && loop->kind == TT_SCF_FOR; loop = tt_parent_op(loop))
    h.loops[h.depth++] = loop;
  for (; h.depth; h.depth--) {
    h.packing = 0;
    h.seen = (tt_map){.arena = &arena};
    if (can_recompute_op(&h, pad)) {
      hoist(&h);
      break;
    }
  }
  tt_arena_free(&arena);
  return h.depth;
}
