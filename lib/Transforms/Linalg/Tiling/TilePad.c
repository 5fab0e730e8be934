// A tile of a padded tensor is a slice of the source, which may be empty, with padding of its own.

#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Linalg/Tiling.h"

static tt_mixed clamp(tt_builder *b, tt_mixed x, tt_mixed limit) {
  return tt_mixed_min(b, tt_mixed_max(b, x, tt_static(0)), limit);
}

static void copy_body(const tt_op *pad, tt_op *tile, const tt_mixed_list *offsets) {
  tt_arena arena = {0};
  tt_map map = {.arena = &arena};
  const tt_block *from = tt_tensor_pad_body(pad);
  tt_block *to = tt_add_block(&tile->regions[0], tt_value_types(pad->module, tt_block_args(from)));
  tt_builder b = tt_builder_at_end(to);
  for (int d = 0; d < from->num_args; d++)
    if (from->args[d]->uses)
      tt_map_put(&map, from->args[d], tt_arith_addi(&b, to->args[d], tt_mixed_value(&b, offsets->at[d])));
  TT_FOR_OPS (op, from)
    tt_clone(&b, op, &map);
  tt_arena_free(&arena);
}

static tt_value *build_tile(tt_builder *b, const tt_op *pad, const tt_slice *tile, uint32_t cut) {
  tt_value *source = tt_tensor_pad_source(pad);
  tt_mixed_list low = tt_tensor_pad_low(pad), high = tt_tensor_pad_high(pad);
  tt_slice read = tt_whole_slice(b, source);
  for (int d = 0; d < source->type->rank; d++) {
    if (!(cut >> d & 1))
      continue;
    tt_mixed size = tile->sizes.at[d], start = tt_mixed_sub(b, tile->offsets.at[d], low.at[d]);
    tt_mixed end = clamp(b, tt_mixed_add(b, start, size), read.sizes.at[d]);
    read.offsets.at[d] = clamp(b, start, read.sizes.at[d]);
    read.sizes.at[d] = tt_mixed_sub(b, end, read.offsets.at[d]);
    low.at[d] = clamp(b, tt_mixed_sub(b, tt_static(0), start), size);
    high.at[d] = tt_mixed_sub(b, size, tt_mixed_add(b, low.at[d], read.sizes.at[d]));
  }
  tt_value *part = tt_extract_slice(b, source, &read);
  tt_type *type = tt_slice_type(tt_result(pad)->type, tile);
  tt_op *padded = tt_pad(b, type, part, low, high, tt_constant_index(b, 0));
  tt_erase_block(tt_tensor_pad_body(padded));
  copy_body(pad, padded, &tile->offsets);
  return tt_result(padded);
}

static tt_value *build_nest(tt_builder *b, const tt_op *pad, tt_slice tile, tt_ints steps, int d, uint32_t cut,
                            tt_value *dest) {
  if (d == tile.sizes.count)
    return tt_insert_slice(b, build_tile(b, pad, &tile, cut), dest, &tile);
  if (!(cut >> d & 1))
    return build_nest(b, pad, tile, steps, d + 1, cut, dest);
  tt_mixed size = tile.sizes.at[d], step = tt_static(steps.at[d]);
  tt_values range = tt_mixed_to_values(b, TT_MIXED(tt_static(0), size, step));
  tt_op *loop = tt_scf_for(b, range.at[0], range.at[1], range.at[2], TT_VALUES(dest));
  tt_builder inside = tt_builder_at_end(tt_scf_for_body(loop));
  tile.offsets.at[d] = tt_dynamic(tt_scf_for_counter(loop));
  bool full = !size.value && size.number % step.number == 0;
  tile.sizes.at[d] = full ? step : tt_mixed_min(&inside, step, tt_mixed_sub(&inside, size, tile.offsets.at[d]));
  tt_scf_yield(&inside, TT_VALUES(build_nest(&inside, pad, tile, steps, d + 1, cut, tt_scf_for_carried(loop).at[0])));
  return tt_result(loop);
}

bool tt_tile_pad(tt_op *pad, tt_ints sizes) {
  tt_type *type = tt_result(pad)->type;
  uint32_t cut = 0;
  for (int d = 0; d < TT_MIN(sizes.count, type->rank); d++)
    cut |= (uint32_t)(sizes.at[d] > 0) << d;
  if (!cut)
    return false;
  tt_builder b = tt_builder_before(pad);
  tt_mixed_list shape = tt_dims(&b, tt_tensor_pad_source(pad));
  for (int d = 0; d < type->rank; d++) {
    tt_mixed added = tt_mixed_add(&b, tt_tensor_pad_low(pad).at[d], tt_tensor_pad_high(pad).at[d]);
    shape.at[d] = type->shape[d] == TT_DYNAMIC ? tt_mixed_add(&b, shape.at[d], added) : tt_static(type->shape[d]);
  }
  tt_value *dest = tt_empty_tensor(&b, shape, type->element);
  dest = build_nest(&b, pad, tt_box(tt_mixed_repeat(type->rank, 0), shape), sizes, 0, cut, dest);
  tt_replace_op(NULL, pad, tt_cast_shaped(&b, dest, type));
  return true;
}
