// A model's weights come from memory on every call. The first register tile that reads a panel of them would wait for
// all of it, and the later ones for nothing. So each step of a tile asks for one cache line of the next panel, in the
// same row, and successive tiles take successive columns.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/Target/CPU/Passes.h"

enum { CACHE_LINE = 64, LEAST_BYTES = 1 << 16, SECOND_LEVEL = 2 };

static int64_t bytes_of(tt_type *type) { return tt_size_product(type->num_elements, tt_storage_bytes(type->element)); }

static bool is_dense_box(const tt_op *subview) {
  tt_slice slice = tt_slice_of(subview);
  for (int d = 0; d < slice.strides.count; d++)
    if (!tt_mixed_is(slice.strides.at[d], 1))
      return false;
  return true;
}

/// The part of one panel of a large constant from which `step` is cut, else NULL.
static const tt_op *panel_behind(const tt_op *step, const tt_map *constants) {
  const tt_op *op = step;
  while (op && is_dense_box(op) && !tt_slice_of(op).dropped)
    op = tt_defined_by(op->operands[0], TT_MEMREF_SUBVIEW);
  const tt_op *global = op && op != step ? tt_defined_by(op->operands[0], TT_MEMREF_GET_GLOBAL) : NULL;
  bool is_panel = global && is_dense_box(op) && tt_slice_of(op).dropped == 1 && tt_result(op)->type->rank > 1 &&
                  tt_has_static_shape(tt_result(op)->type) && tt_map_get(constants, tt_op_attr(global, "name"));
  return is_panel ? op : NULL;
}

static bool is_read_in_vectors(const tt_op *view) {
  TT_FOR_USES (use, tt_result(view))
    if (use->op->kind == TT_VECTOR_TRANSFER_READ && use->op->block == view->block)
      return true;
  return false;
}

/// The sum of the trips so far of the loops over register tiles, which carry no sums. NULL if there is none.
static tt_value *count_tiles(tt_builder *b, const tt_op *step, const tt_op *panel) {
  tt_value *count = NULL;
  for (tt_op *loop = tt_parent_op(step); loop->kind == TT_SCF_FOR && !tt_is_within(panel, loop);
       loop = tt_parent_op(loop))
    if (!loop->num_results && tt_scf_for_counter(loop)->type->kind == TT_TYPE_INDEX) {
      tt_builder start = tt_builder_at_start(tt_scf_for_body(loop));
      tt_value *trip = tt_arith_divui(&start, tt_scf_for_counter(loop), tt_scf_for_step(loop));
      count = count ? tt_arith_addi(b, count, trip) : trip;
    }
  return count;
}

static void prefetch(tt_op *step, const tt_op *panel) {
  tt_builder b = tt_builder_after(step);
  tt_value *tiles = count_tiles(&b, step, panel);
  tt_type *type = tt_result(panel)->type;
  int64_t line = TT_MAX(CACHE_LINE / tt_storage_bytes(type->element), 1), width = type->shape[type->rank - 1];
  if (!tiles)
    return;
  tt_mixed_list at = tt_mixed_repeat(type->rank, 0);
  tt_value *column = tt_arith_remui(&b, tiles, tt_constant_index(&b, (width + line - 1) / line));
  at.at[0] = tt_static(type->shape[0]);
  at.at[type->rank - 1] = tt_dynamic(tt_arith_muli(&b, column, tt_constant_index(&b, line)));
  tt_memref_prefetch(&b, tt_result(step), tt_mixed_to_values(&b, at), false, SECOND_LEVEL, true);
}

bool tt_cpu_prefetch_panels(tt_op *root, const tt_cpu_prefetch_panels_options *options, tt_arena *arena) {
  tt_map constants = {.arena = arena};
  TT_FOR_NESTED_OPS (op, root) {
    tt_type *type = op->kind == TT_MEMREF_GLOBAL && tt_memref_global_constant(op) ? tt_op_attr(op, "type")->type : NULL;
    if (type && bytes_of(type) >= LEAST_BYTES)
      tt_map_put(&constants, tt_symbol_attr(tt_op_context(op), tt_symbol_name(op)), op);
  }
  for (tt_op **op = tt_collect_ops(root, arena); constants.entries && *op; op++) {
    const tt_op *panel =
        (*op)->kind == TT_MEMREF_SUBVIEW && is_read_in_vectors(*op) ? panel_behind(*op, &constants) : NULL;
    // Two larger ones would push each other, and the other input, out of the cache.
    if (panel && bytes_of(tt_result(panel)->type) <= options->cache_bytes / 4)
      prefetch(*op, panel);
  }
  return true;
}
