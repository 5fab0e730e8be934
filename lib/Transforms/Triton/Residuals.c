#include "Residuals.h"
#include "Shapes.h"
#include "tt/Transforms/Triton/Variant.h"

#include <string.h>

/// In a loop, a later trip might load what this one stores.
static tt_op *store_back_of(const tt_op *load) {
  const tt_value *value = tt_result(load);
  tt_op *user = tt_only_user(value);
  for (; user && user->info->eval != TT_EVAL_NONE && user->num_results == 1; user = tt_only_user(value))
    value = tt_result(user);
  bool is_update = user && user->kind == TT_TRITON_STORE && tt_triton_store_value(user) == value &&
                   tt_triton_store_ptr(user) == tt_triton_load_ptr(load);
  return is_update && !tt_enclosing_op(user, TT_TRAIT_LOOP) ? user : NULL;
}

tt_op *tt_other_half_of_update(const tt_op *access) {
  if (access->kind == TT_TRITON_LOAD)
    return store_back_of(access);
  TT_FOR_USES (use, tt_triton_store_ptr(access))
    if (use->op->kind == TT_TRITON_LOAD && store_back_of(use->op) == access)
      return use->op;
  return NULL;
}

static tt_type *with_columns(tt_type *tile, int64_t columns) {
  int64_t shape[TT_MAX_RANK];
  memcpy(shape, tile->shape, sizeof *shape * (size_t)tile->rank);
  shape[tile->rank - 1] = columns;
  return tt_with_shape(tile, tile->rank, shape);
}

tt_type *tt_piece_of(tt_type *tile, int64_t bytes) {
  enum { LEAST_ROW_BYTES = 128 };
  while (tt_tile_bytes(tile) > bytes && tile->shape[tile->rank - 1] * tt_element_bytes(tile) > LEAST_ROW_BYTES)
    tile = with_columns(tile, tile->shape[tile->rank - 1] / 2);
  return tile;
}

static tt_value *side_by_side(tt_builder *b, tt_value *left, tt_value *right) {
  int64_t rows = left->type->shape[0], columns = left->type->shape[1];
  tt_type *halves = tt_tensor_type(3, (int64_t[]){rows, 2, columns}, left->type->element, NULL);
  tt_value *both = tt_triton_trans(b, halves, tt_pair_up(b, left, right), TT_INTS(0, 2, 1));
  return tt_reshape_to(b, both, TT_INTS(rows, 2 * columns));
}

tt_value *tt_load_pieces(tt_builder *b, tt_value *descriptor, tt_type *piece, tt_values indices, int64_t count) {
  int64_t columns = piece->shape[piece->rank - 1];
  if (count == 1) {
    tt_value *tile = tt_triton_descriptor_load(b, piece, descriptor, indices);
    tt_set_attr(tile->op, TT_PIECE_ATTR, tt_unit_attr(b->ctx));
    return tt_reshape_to(b, tile, TT_INTS(piece->num_elements / columns, columns));
  }
  tt_value *left = tt_load_pieces(b, descriptor, piece, indices, count / 2), *moved[TT_MAX_RANK];
  memcpy(moved, indices.at, sizeof *moved * (size_t)indices.count);
  moved[indices.count - 1] = tt_arith_addi(b, moved[indices.count - 1], tt_constant_i32(b, count / 2 * columns));
  return side_by_side(b, left, tt_load_pieces(b, descriptor, piece, (tt_values){moved, indices.count}, count / 2));
}
