#include "UnitStrides.h"
#include "Shapes.h"
#include "tt/Analysis/AxisInfo.h"
#include "tt/Analysis/TileAccess.h"

enum { MAX_CANDIDATES = 12 }; // each costs two runs of the axis analysis

static bool scales_tensor(const tt_value *value, int depth) {
  TT_FOR_USES (use, value) {
    const tt_op *op = use->op;
    bool passes_on = op->kind == TT_TRITON_SPLAT || op->kind == TT_ARITH_EXTSI;
    if (op->kind == TT_ARITH_MULI ? tt_is_tensor(value->type)
                                  : passes_on && depth && scales_tensor(tt_result(op), depth - 1))
      return true;
  }
  return false;
}

static bool is_matrix_access(const tt_op *op) {
  return (op->kind == TT_TRITON_LOAD || op->kind == TT_TRITON_STORE) && tt_is_matrix(op->operands[0]->type);
}

/// Axes show no runs along an index that wraps around or is clamped, but the tile's strides do.
static bool has_unit_stride(const tt_tile_access *tile) {
  if (tile->failure || !tile->rank)
    return false;
  const tt_tile_dim *last = &tile->dims[tile->rank - 1];
  return last->source >= 0 && tt_poly_is_int(last->stride, 1);
}

/// Counts the matrices, or those `among` a set, that have no runs. `found` gets them.
static int count_scattered(tt_op *kernel, const tt_map *among, tt_map *found) {
  tt_arena arena = {0};
  const tt_axis_info *axes = tt_analyze_natural_axes(kernel, &arena);
  tt_tile_analysis *tiles = tt_analyze_tiles(kernel, &arena);
  int count = 0;
  TT_FOR_NESTED_OPS (op, kernel) {
    if (among ? !tt_map_get(among, op) : !is_matrix_access(op))
      continue;
    bool has_run = false;
    for (int dim = 0; dim < op->operands[0]->type->rank; dim++)
      has_run |= tt_axis_of(axes, op->operands[0], dim).contiguity > 1;
    has_run =
        has_run || has_unit_stride(tt_tile_access_of(tiles, op)) || has_unit_stride(tt_tile_window_of(tiles, op, true));
    count += !has_run;
    if (found && !has_run)
      tt_map_put(found, op, op);
  }
  tt_arena_free(&arena);
  return count;
}

static tt_unit_stride assume(tt_value *argument) {
  tt_builder b = tt_builder_at_start(argument->block);
  tt_unit_stride stride = {argument, tt_constant_int(&b, argument->type, 1)};
  tt_replace_all_uses(argument, stride.one);
  return stride;
}

static void forget(tt_unit_stride stride) {
  tt_replace_all_uses(stride.one, stride.argument);
  tt_erase_op(stride.one->op);
}

/// Strides are mostly listed from the outermost to the innermost, so the last come first. An i32 that Triton's launcher
/// has left an argument is not 1.
static tt_value **find_candidates(const tt_op *kernel) {
  tt_value **candidates = NULL;
  tt_values arguments = tt_block_args(kernel->regions[0].first);
  bool has_hints = false;
  for (int i = 0; i < arguments.count; i++)
    has_hints |= tt_divisibility_hint(arguments.at[i]) > 1;
  for (int i = arguments.count - 1; i >= 0 && arrlen(candidates) < MAX_CANDIDATES; i--) {
    tt_value *argument = arguments.at[i];
    if (tt_is_scalar_integer(argument->type) && tt_element_bits(argument->type) >= (has_hints ? 64 : 32) &&
        tt_divisibility_hint(argument) == 1 && scales_tensor(argument, 2))
      arrput(candidates, argument);
  }
  return candidates;
}

tt_unit_stride *tt_assume_unit_strides(const tt_variant_builder *v, tt_guard *guard) {
  tt_unit_stride *strides = NULL;
  tt_value **candidates = find_candidates(v->kernel);
  tt_map scattered = {.arena = guard->arena};
  int left = candidates ? count_scattered(v->kernel, NULL, &scattered) : 0;
  for (int i = 0; left && i < arrlen(candidates); i++) {
    if (!candidates[i]->uses)
      continue;
    tt_unit_stride stride = assume(candidates[i]);
    if (count_scattered(v->kernel, &scattered, NULL) == left) {
      forget(stride);
      continue;
    }
    arrput(strides, stride);
    tt_value *given = tt_guard_input(guard, tt_launch_parameter(v, stride.argument), 1);
    tt_require_at_most(guard, tt_require_at_least(guard, given, 1), 1);
    scattered = (tt_map){.arena = guard->arena};
    left = count_scattered(v->kernel, NULL, &scattered);
  }
  arrfree(candidates);
  return strides;
}

void tt_forget_unit_strides(tt_unit_stride *strides) {
  for (int i = 0; i < arrlen(strides); i++)
    forget(strides[i]);
  arrfree(strides);
}
