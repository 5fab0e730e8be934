// Gives every tensor that has no layout a plain one, which deals out its elements in row-major order, and adds the
// conversions that shape ops and reductions then need. Later passes choose better layouts. Layouts that the input has
// stand, and fix the number of warps.

#include "Layouts/Rules.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Printer.h"
#include "tt/Transforms/TritonGPU/Passes.h"

enum { MOST_THREADS = 1024, MOST_WARPS = 32 }; // of a block

static bool can_have_layout(const tt_op *op, tt_type *type) {
  if (type->encoding && !tt_layout_of(type))
    return tt_op_error(op, "the encoding of %s is no layout of registers", tt_type_text(type));
  if (type->rank > TT_MAX_RANK || !tt_is_power_of_two(type->num_elements) ||
      type->num_elements > TT_MAX_TENSOR_ELEMENTS)
    return tt_op_error(
        op, "%s cannot be dealt out to threads: its sizes must be powers of two, with at most %d elements in all",
        tt_type_text(type), TT_MAX_TENSOR_ELEMENTS);
  return true;
}

static tt_attr *plain_layout(const tt_op *op, tt_type *type, int warps) {
  tt_tile_shape shape = tt_tile_shape_of_type(type);
  int order[TT_MAX_RANK] = {0};
  for (int i = 0; i < shape.rank; i++)
    order[i] = shape.rank - 1 - i;
  tt_layout layout = tt_layout_coalesced(&shape, order, 1, tt_warp_size(op), warps);
  return tt_layout_attr(type->ctx, &layout);
}

static bool has_other_lanes(const tt_op *op, tt_type *type) {
  return tt_layout_of(type) && 1 << tt_layout_of(type)->lane.count != tt_warp_size(op);
}

/// Two neighbouring warps of 32 lanes become one of 64, or each becomes two of 16. That changes no thread's share, so
/// every op keeps its rules.
static tt_attr *regrouped_layout(const tt_op *op, tt_type *type) {
  tt_layout layout = *tt_layout_of(type);
  tt_linear_map threads = tt_linear_concat(&layout.lane, &layout.warp);
  int lane_bits = tt_log2((uint64_t)tt_warp_size(op));
  layout.lane = layout.warp = (tt_linear_map){0};
  for (int i = 0; i < TT_MAX(threads.count, lane_bits); i++)
    tt_linear_append(i < lane_bits ? &layout.lane : &layout.warp, i < threads.count ? threads.bases[i] : 0);
  return tt_layout_attr(type->ctx, &layout);
}

/// The warps for which the function's own layouts were made, or 0 if it has none.
static int warps_of_layouts(const tt_op *function) {
  TT_FOR_NESTED_OPS (op, function) {
    tt_type *type = op->num_results ? tt_result(op)->type : NULL;
    if (type && tt_layout_of(type) && tt_warps_of(op).role < 0)
      return TT_MAX((1 << (tt_layout_of(type)->lane.count + tt_layout_of(type)->warp.count)) / tt_warp_size(op), 1);
  }
  return 0;
}

static bool encode_values(const tt_op *op, tt_values values, int warps) {
  for (int i = 0; i < values.count; i++) {
    tt_type *type = values.at[i]->type;
    if (tt_is_block_pointer(type))
      return tt_op_error(op, "a block pointer takes no layout; run --triton-rewrite-tensor-pointer first");
    if (tt_is_tensor(type) && !can_have_layout(op, type))
      return false;
    if (tt_is_tensor(type) && !type->encoding)
      tt_set_encoding(values.at[i], plain_layout(op, type, warps));
    else if (has_other_lanes(op, type))
      tt_set_encoding(values.at[i], regrouped_layout(op, type));
  }
  return true;
}

static bool encode_op(const tt_op *op, int warps) {
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r])
      if (!encode_values(op, tt_block_args(block), warps))
        return false;
  return encode_values(op, tt_results(op), warps);
}

static bool encode_signature(tt_op *function, int warps, tt_arena *arena) {
  tt_types old = tt_function_signature(function)->results;
  tt_type **results = TT_NEW_ARRAY(arena, tt_type *, old.count);
  for (int i = 0; i < old.count; i++) {
    bool bare = tt_is_tensor(old.at[i]) && !old.at[i]->encoding;
    if (bare && !can_have_layout(function, old.at[i]))
      return false;
    results[i] = bare ? tt_with_encoding(old.at[i], plain_layout(function, old.at[i], warps)) : old.at[i];
    if (has_other_lanes(function, results[i]))
      results[i] = tt_with_encoding(results[i], regrouped_layout(function, results[i]));
  }
  tt_update_function_signature(function, (tt_types){results, old.count});
  return true;
}

bool tt_convert_triton_to_tritongpu(tt_op *function, const tt_convert_triton_to_tritongpu_options *options,
                                    tt_arena *arena) {
  if (tt_is_launch_function(function) || function->kind == TT_GPU_FUNC)
    return true;
  int64_t warps = warps_of_layouts(function);
  if (!warps)
    warps = tt_attr_int_or(tt_inherited_attr(function, TT_NUM_WARPS_ATTR), options->num_warps);
  int most = TT_MIN(MOST_THREADS / tt_warp_size(function), MOST_WARPS);
  if (!tt_is_power_of_two(warps) || warps > most)
    return tt_op_error(function, "the number of warps is %lld, but must be 1, 2, 4, 8%s", (long long)warps,
                       most > 16 ? ", 16 or 32" : " or 16");
  tt_set_attr(function, TT_NUM_WARPS_ATTR, tt_i32_attr(tt_op_context(function), warps));
  if (!encode_op(function, (int)warps) || !encode_signature(function, (int)warps, arena))
    return false;

  tt_op **ops = tt_collect_ops(function, arena);
  for (tt_op **op = ops; *op; op++)
    if (!encode_op(*op, tt_num_warps(*op)))
      return false;
  for (; *ops; ops++) {
    tt_type *main = tt_main_type(*ops);
    if (main && tt_layout_rule_of(*ops) != TT_RULE_SAME)
      tt_impose_layout(*ops, tt_fit_layout(*ops, main->encoding));
  }
  return true;
}
