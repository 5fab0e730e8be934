// Gives each of the producer's loads a layout in shared memory, and has its users read that: as it is where they wanted
// just such a buffer, else through registers.

#include "../Dots.h"
#include "Roles.h"
#include "tt/IR/Dialect/UB.h"

static tt_shared_layout tma_layout(tt_type *tile, int swizzle_bytes) {
  tt_tile_shape shape = tt_tile_shape_of_type(tile);
  return tt_shared_nvmma(&shape, swizzle_bytes, 8 * tt_element_bytes(tile), false);
}

static int widest_swizzle(tt_type *tile) {
  return (int)TT_MIN(tile->shape[tile->rank - 1] * tt_element_bytes(tile), TT_MAX_SWIZZLE_BYTES);
}

/// The swizzle with which TMA would write this buffer's layout, or 0.
static int swizzle_of(tt_type *buffer) {
  for (int bytes = widest_swizzle(buffer); bytes >= 32; bytes /= 2) {
    tt_shared_layout layout = tma_layout(buffer, bytes);
    if (tt_shared_layout_attr(buffer->ctx, &layout) == buffer->encoding)
      return bytes;
  }
  return 0;
}

/// The loaded tile, without the leading dimensions of size 1 that a reshape drops.
static tt_value *tile_of(tt_op *op) {
  tt_value *tile = tt_result(op);
  tt_op *reshape = tt_only_user(tile);
  if (!reshape || reshape->kind != TT_TRITON_RESHAPE)
    return tile;
  tt_type *from = tile->type, *to = tt_result(reshape)->type;
  bool same = to->rank <= from->rank;
  for (int i = 1; same && i <= to->rank; i++)
    same = to->shape[to->rank - i] == from->shape[from->rank - i];
  return same ? tt_result(reshape) : tile;
}

static tt_type *tma_buffer(tt_value *tile, int *swizzle_bytes) {
  TT_FOR_USES (use, tile)
    if (use->op->kind == TT_TTG_LOCAL_ALLOC && !*swizzle_bytes)
      *swizzle_bytes = swizzle_of(tt_result(use->op)->type);
  *swizzle_bytes = *swizzle_bytes ? *swizzle_bytes : widest_swizzle(tile->type);
  tt_shared_layout layout = tma_layout(tile->type, *swizzle_bytes);
  return tt_buffer_type(tile->type, &layout, 0);
}

static int copy_width(const tt_op *load, tt_type *buffer, const tt_axis_info *axes) {
  int width = TT_MIN(tt_register_access_width(axes, tt_triton_load_ptr(load), tt_triton_load_mask(load)),
                     tt_copy_width(tt_layout_of(tt_result(load)->type), buffer));
  return width * tt_element_bytes(buffer) >= TT_SMALLEST_COPY_BYTES ? width : 0;
}

static tt_type *gather_buffer(const tt_op *load, const tt_axis_info *axes) {
  tt_value *tile = tt_result(load);
  if (tt_vector_dim(tile->type) >= 0) {
    tt_shared_layout plain = tma_layout(tile->type, 0);
    return tt_buffer_type(tile->type, &plain, 0);
  }
  TT_FOR_USES (use, tile)
    if (use->op->kind == TT_TTG_LOCAL_ALLOC && copy_width(load, tt_result(use->op)->type, axes))
      return tt_result(use->op)->type;
  bool transposed = tt_fastest_dim(tile) == tile->type->rank - 2;
  tt_shared_layout layout = tt_widest_swizzle(tile->type, transposed, TT_MAX_TENSOR_ELEMENTS);
  return tt_buffer_type(tile->type, &layout, 0);
}

int tt_gather_width(tt_op *load, const tt_axis_info *axes) {
  tt_type *type = tt_result(load)->type;
  if (tt_vector_dim(type) < 0)
    return copy_width(load, gather_buffer(load, axes), axes);
  int width = tt_access_width(axes, tt_triton_load_ptr(load), tt_triton_load_mask(load), tt_vector_dim(type));
  width = TT_MIN(width, TT_VECTOR_RUN);
  return width * tt_element_bytes(type) >= TT_SMALLEST_COPY_BYTES ? width : 0;
}

tt_staged_load tt_stage_load(tt_op *op, const tt_axis_info *axes) {
  tt_value *tile = tt_gathers(op) ? tt_result(op) : tile_of(op);
  tt_staged_load l = {.op = op, .contiguity = tt_gathers(op) ? tt_gather_width(op, axes) : 0};
  tt_builder b = tt_builder_after(op);
  tt_value *buffer = tt_ub_poison(&b, tt_gathers(op) ? gather_buffer(op, axes) : tma_buffer(tile, &l.swizzle_bytes));
  l.placeholder = buffer->op;
  tt_value *registers = NULL;
  TT_FOR_USES (use, tile) {
    tt_op *user = use->op;
    if (user->kind == TT_TTG_LOCAL_ALLOC && tt_result(user)->type == buffer->type) {
      tt_replace_op(NULL, user, buffer);
    } else if (user->kind == TT_TTG_CONVERT_LAYOUT) {
      tt_builder here = tt_builder_before(user);
      tt_replace_op(NULL, user, tt_ttg_local_load(&here, tt_result(user)->type, buffer));
    } else {
      b = tt_builder_after(l.placeholder);
      registers = registers ? registers : tt_ttg_local_load(&b, tile->type, buffer);
      tt_set_operand(user, use->index, registers);
    }
  }
  if (tile != tt_result(op))
    tt_erase_op(tile->op);
  return l;
}

/// This is the same map for any shape of a vector, so it suits every op on vectors.
static tt_layout vector_layout(tt_type *type) {
  tt_tile_shape line = tt_tile_shape_of(1, &type->num_elements);
  tt_layout layout = tt_layout_coalesced(&line, (int[]){0}, (int)TT_MIN(TT_VECTOR_RUN, type->num_elements), 32, 1);
  layout.shape = tt_tile_shape_of_type(type);
  return layout;
}

static void fit_value(tt_value *value, int warps) {
  if (!tt_is_tensor(value->type))
    return;
  const tt_op *variant = tt_enclosing_op(tt_value_block(value)->region->op, TT_TRAIT_FUNCTION);
  bool takes_runs = warps == 1 && tt_vector_dim(value->type) >= 0 && tt_gathers(variant);
  tt_layout layout = takes_runs ? vector_layout(value->type) : *tt_layout_of(value->type);
  for (int kept = tt_log2((uint64_t)warps); layout.warp.count > kept;)
    if (layout.warp.bases[--layout.warp.count])
      tt_linear_append(&layout.reg, layout.warp.bases[layout.warp.count]);
  value->type = tt_with_layout(value->type, &layout);
  tt_attr *constant = tt_constant_attr(value);
  if (constant)
    tt_arith_constant_set_value(value->op, tt_dense_reshaped(constant, value->type));
}

void tt_fit_layouts(tt_block *block, int warps) {
  for (int i = 0; i < block->num_args; i++)
    fit_value(block->args[i], warps);
  TT_FOR_OPS (op, block) {
    for (int i = 0; i < op->num_results; i++)
      fit_value(op->results[i], warps);
    for (int r = 0; r < op->num_regions && op->regions[r].first; r++)
      tt_fit_layouts(op->regions[r].first, warps);
  }
}
