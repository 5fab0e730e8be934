// A load in a loop with dots is gathered if it has runs of 4 bytes, and if the producer can make it early, together
// with all that leads to its addresses.

#include "Gathers.h"

#include "../Dots.h"
#include "Demand.h"
#include "tt/Analysis/Alias.h"

enum { MIN_GATHER_SIDE = 8 };

static bool has_dots(const tt_op *loop, bool on_wgmma) {
  if (tt_op_attr(loop, TT_UNLIKELY_ATTR))
    return false;
  TT_FOR_OPS (op, tt_block_of_dots(loop)) {
    tt_type *result = op->kind == TT_TRITON_DOT ? tt_result(op)->type : NULL;
    if (result && (!on_wgmma || (result->rank == 2 && result->shape[0] >= TT_WGMMA_M && tt_wgmma_has_types(op))))
      return true;
  }
  return false;
}

/// The set of the function's scf.for loops for which has_dots holds.
static tt_map find_dot_loops(const tt_op *function, bool on_wgmma, tt_arena *arena) {
  tt_map loops = {.arena = arena};
  TT_FOR_NESTED_OPS (op, function)
    if (op->kind == TT_SCF_FOR && has_dots(op, on_wgmma))
      tt_map_put(&loops, op, op);
  return loops;
}

static bool is_large_load_by_dots(const tt_op *op, const tt_map *dot_loops) {
  if (op->kind != TT_TRITON_LOAD || !tt_map_get(dot_loops, tt_enclosing_op(op, TT_TRAIT_LOOP)) || tt_unlikely_op_of(op))
    return false;
  tt_type *tile = tt_result(op)->type;
  return tile->rank >= 2 && tt_is_number_like(tile) &&
         TT_MIN(tile->shape[tile->rank - 1], tile->shape[tile->rank - 2]) >= MIN_GATHER_SIDE;
}

/// Such as the few rows of words that hold a short tile of packed weights.
static bool is_flat_load_by_dots(const tt_op *op, const tt_map *dot_loops) {
  tt_type *tile = op->kind == TT_TRITON_LOAD ? tt_result(op)->type : NULL;
  return tile && tt_map_get(dot_loops, tt_parent_op(op)) && !is_large_load_by_dots(op, dot_loops) && tile->rank >= 2 &&
         tt_is_number_like(tile) && tt_vector_dim(tile) < 0 && tile->num_elements >= MIN_GATHER_SIDE * MIN_GATHER_SIDE;
}

/// What stops a load from being made early. `kernel` holds it, or is the kernel of its variant.
static const tt_op *ordering_obstacle(tt_op *kernel, const tt_op *load, const tt_alias_info *aliases, tt_arena *arena) {
  tt_values roots = tt_roots_of(aliases, tt_triton_load_ptr(load));
  const tt_op *obstacle = NULL;
  for (int i = 0; i < roots.count && !obstacle; i++) {
    tt_value *base = roots.at[i]->op ? NULL : tt_entry_of(kernel)->args[roots.at[i]->index];
    obstacle = base ? tt_find_ordering_obstacle(kernel, load, base, NULL, arena) : load;
  }
  return obstacle;
}

static bool can_gather(tt_op *kernel, const tt_op *load, const tt_alias_info *aliases, tt_arena *arena) {
  const tt_value *other = tt_triton_load_other(load);
  return (!other || tt_match_bits(other, &(uint64_t){0})) && tt_element_bits(tt_result(load)->type) % 8 == 0 &&
         !ordering_obstacle(kernel, load, aliases, arena);
}

void tt_select_fills(tt_op *variant) {
  TT_FOR_NESTED_OPS (op, variant) {
    uint64_t bits = 0;
    tt_value *other = tt_gathers(op) ? tt_triton_load_other(op) : NULL;
    if (!other || (tt_match_bits(other, &bits) && !bits))
      continue;
    tt_builder b = tt_builder_after(op);
    tt_value *filled = tt_arith_select(&b, tt_triton_load_mask(op), tt_result(op), other);
    tt_triton_load_set_other(op, NULL);
    TT_FOR_USES (use, tt_result(op))
      if (use->op != filled->op)
        tt_set_operand(use->op, use->index, filled);
  }
}

static const tt_op *slice_obstacle(tt_op *variant, const tt_slice *slice, tt_op *kernel, const tt_alias_info *aliases,
                                   tt_arena *arena) {
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_TRITON_LOAD && !tt_gathers(op) && tt_map_get(&slice->live, op) &&
        ordering_obstacle(kernel, op, aliases, arena))
      return op;
  return slice->obstacle;
}

static bool has_runs(const tt_op *load, const tt_axis_info *axes) {
  tt_type *tile = tt_result(load)->type;
  return tt_widest_access(axes, tt_triton_load_ptr(load), tt_triton_load_mask(load)) * tt_element_bytes(tile) >=
         TT_SMALLEST_COPY_BYTES;
}

static bool is_operand(const tt_op *op) {
  return op->kind == TT_TRITON_LOAD && tt_op_attr(op, TT_OPERAND_ATTR) && !tt_unlikely_op_of(op);
}

bool tt_gathers_operand(const tt_op *variant) {
  TT_FOR_NESTED_OPS (op, variant)
    if (is_operand(op))
      return true;
  return false;
}

const tt_op *tt_choose_gathers(tt_op *variant, tt_op *original, bool all_or_none, tt_arena *arena) {
  enum { MAX_GATHERS = 64 }; // each walks the kernel, and looks for a ring among all others
  const tt_alias_info *aliases = tt_analyze_aliases(variant, arena);
  tt_attr *mark = tt_unit_attr(tt_op_context(variant));
  tt_map dot_loops = find_dot_loops(variant, false, arena);
  const tt_axis_info *axes = NULL;
  int tries = 0;
  TT_FOR_NESTED_OPS (op, variant) {
    if (!is_large_load_by_dots(op, &dot_loops))
      continue;
    axes = axes ? axes : tt_analyze_axes(variant, arena);
    if (!all_or_none && !has_runs(op, axes))
      continue;
    if (++tries <= MAX_GATHERS && can_gather(original, op, aliases, arena)) {
      tt_set_attr(op, TT_GATHER_ATTR, mark);
      tt_set_attr(variant, TT_GATHER_ATTR, mark);
    } else if (all_or_none) {
      return op;
    }
  }
  tt_slice slice = tt_slice_loads(variant, arena);
  // Consumers would wait for such loads in each trip, which the general kernel pipelines.
  TT_FOR_NESTED_OPS (op, variant)
    if (is_operand(op) && !tt_gathers(op))
      return op;
  TT_FOR_NESTED_OPS (op, variant)
    if (is_flat_load_by_dots(op, &dot_loops) && !tt_map_get(&slice.live, op) &&
        has_runs(op, axes = axes ? axes : tt_analyze_axes(variant, arena)))
      return op;
  return slice_obstacle(variant, &slice, original, aliases, arena);
}

static bool is_vector_by_dots(const tt_op *op, const tt_map *dot_loops) {
  enum { MIN_ELEMENTS = 4 };
  if (op->kind != TT_TRITON_LOAD || !tt_map_get(dot_loops, tt_parent_op(op)))
    return false;
  tt_type *type = tt_result(op)->type;
  return tt_is_tensor(type) && tt_is_number_like(type) && tt_vector_dim(type) >= 0 &&
         type->num_elements >= MIN_ELEMENTS && type->num_elements <= TT_MAX_VECTOR;
}

void tt_gather_vectors(tt_op *variant, tt_op *kernel, tt_arena *arena) {
  enum { MAX_TRIES = 8 };
  const tt_alias_info *aliases = NULL;
  const tt_axis_info *axes = NULL;
  tt_context *ctx = tt_op_context(variant);
  bool alone = !tt_gathers(variant);
  tt_map dot_loops = find_dot_loops(variant, false, arena);
  int tries = 0, chosen = 0;
  TT_FOR_NESTED_OPS (op, variant) {
    if (!is_vector_by_dots(op, &dot_loops) || tries++ >= MAX_TRIES)
      continue;
    aliases = aliases ? aliases : tt_analyze_aliases(variant, arena);
    axes = axes ? axes : tt_analyze_axes(variant, arena);
    if (!can_gather(kernel, op, aliases, arena) || !tt_gather_width(op, axes) ||
        (!alone && tt_element_bytes(tt_result(op)->type) < TT_SMALLEST_COPY_BYTES))
      continue;
    tt_set_attr(op, TT_GATHER_ATTR, tt_unit_attr(ctx));
    if (alone)
      tt_set_attr(variant, TT_GATHER_ATTR, tt_i32_attr(ctx, TT_VECTOR_REGISTERS));
    tt_slice slice = tt_slice_loads(variant, arena);
    if (slice_obstacle(variant, &slice, kernel, aliases, arena))
      tt_set_attr(op, TT_GATHER_ATTR, NULL);
    chosen += tt_gathers(op);
  }
  if (alone && !chosen)
    tt_set_attr(variant, TT_GATHER_ATTR, NULL);
}

int64_t tt_count_stalling_elements(tt_op *variant, tt_arena *arena) {
  tt_map dot_loops = find_dot_loops(variant, false, arena);
  int64_t most = 0;
  TT_FOR_NESTED_OPS (op, variant)
    if (is_large_load_by_dots(op, &dot_loops) && !tt_gathers(op))
      most = TT_MAX(most, tt_result(op)->type->num_elements);
  return most;
}

int64_t tt_count_wgmma_bytes(tt_op *variant, tt_arena *arena) {
  tt_map dot_loops = find_dot_loops(variant, true, arena);
  int64_t bytes = 0;
  TT_FOR_NESTED_OPS (op, variant)
    if (is_large_load_by_dots(op, &dot_loops) && !tt_is_short_loop(tt_enclosing_op(op, TT_TRAIT_LOOP)))
      bytes += tt_tile_bytes(tt_result(op)->type);
  return bytes;
}
