#include "DotTiles.h"
#include "Residuals.h"
#include "Shapes.h"

static bool only_rearranges(const tt_op *op) {
  return op->kind == TT_TRITON_TRANS || op->kind == TT_TRITON_RESHAPE ||
         (op->num_operands == 1 && tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && op->info->eval != TT_EVAL_NONE);
}

static bool only_repeats(const tt_op *op) {
  return op->kind == TT_TRITON_BROADCAST || op->kind == TT_TRITON_EXPAND_DIMS;
}

static void mark_required(tt_dot_tiles *tiles, const tt_op *dot, tt_value *value, const tt_op *loop) {
  tt_type *a = tt_triton_dot_a(dot)->type;
  int64_t merged_trips = TT_MAX(TT_LONG_ROW_BYTES / (a->shape[a->rank - 1] * tt_element_bytes(a)), 1);
  while (value->op && only_rearranges(value->op))
    value = value->op->operands[0];
  if (tt_defined_by(value, TT_TRITON_LOAD) && tt_is_within(value->op, loop)) {
    tiles->required_bytes += tt_map_get(&tiles->required, value) ? 0 : tt_tile_bytes(value->type);
    tiles->largest_bytes = TT_MAX(tiles->largest_bytes, merged_trips * tt_tile_bytes(value->type));
    tt_map_put(&tiles->required, value, value);
  }
}

static bool has_any(const tt_map *set, tt_values values) {
  for (int i = 0; i < values.count; i++)
    if (tt_map_get(set, values.at[i]))
      return true;
  return false;
}

static void add_all(tt_map *set, tt_values values) {
  for (int i = 0; i < values.count; i++)
    tt_map_put(set, values.at[i], values.at[i]);
}

/// What is added to a product counts as an operand only within a loop, as the biases of attention's scores do.
static void find_dot_values(tt_dot_tiles *tiles, tt_op **ops) {
  tt_op **op = ops;
  for (; *op; op++) {
    if ((*op)->kind != TT_TRITON_DOT && !has_any(&tiles->products, tt_operands(*op)))
      continue;
    if ((*op)->kind == TT_TRITON_DOT) {
      tiles->chains |= has_any(&tiles->products, (tt_values){(*op)->operands, 2});
      tt_map_put(&tiles->dot_blocks, (*op)->block, *op);
    }
    add_all(&tiles->products, tt_results(tt_has_trait(*op, TT_TRAIT_TERMINATOR) ? tt_parent_op(*op) : *op));
  }
  while (op-- > ops) {
    const tt_op *loop = (*op)->kind == TT_TRITON_DOT ? tt_enclosing_op(*op, TT_TRAIT_LOOP) : NULL;
    for (int i = 0; loop && loop->kind == TT_SCF_FOR && i < 2; i++)
      mark_required(tiles, *op, (*op)->operands[i], loop);
    if ((*op)->kind == TT_TRITON_DOT)
      add_all(&tiles->operands, (tt_values){(*op)->operands, 2});
    else if ((only_rearranges(*op) || only_repeats(*op) || tt_has_trait(*op, TT_TRAIT_ELEMENTWISE)) &&
             has_any(&tiles->operands, tt_results(*op)) &&
             (!has_any(&tiles->products, tt_results(*op)) || tt_parent_op(*op)->kind == TT_SCF_FOR))
      add_all(&tiles->operands, tt_operands(*op));
  }
}

tt_dot_tiles tt_find_dot_tiles(tt_op *kernel, tt_arena *arena) {
  tt_map empty = {.arena = arena};
  tt_dot_tiles tiles = {.required = empty, .operands = empty, .products = empty, .dot_blocks = empty};
  find_dot_values(&tiles, tt_collect_ops(kernel, arena));
  return tiles;
}

bool tt_loads_operand(const tt_dot_tiles *tiles, const tt_op *load) {
  return tt_is_matrix(tt_result(load)->type) && tt_map_get(&tiles->operands, tt_result(load));
}

/// A loop's state comes from the dots of the trip before.
bool tt_stores_product(const tt_dot_tiles *tiles, const tt_op *store) {
  tt_value *tile = tt_triton_store_value(store);
  return tt_is_matrix(tile->type) &&
         (tt_map_get(&tiles->products, tile) ||
          (tt_parent_op(store)->kind == TT_SCF_FOR && has_any(&tiles->products, tt_operands(store->block->last))));
}

/// Whether a load lies outside all blocks with dots, so that their rings are idle meanwhile.
static bool is_between_dots(const tt_dot_tiles *tiles, const tt_op *load) {
  for (; !tt_has_trait(load, TT_TRAIT_FUNCTION); load = tt_parent_op(load))
    if (tt_map_get(&tiles->dot_blocks, load->block))
      return false;
  return true;
}

static bool meets_product(const tt_dot_tiles *tiles, const tt_value *value, int *steps) {
  TT_FOR_USES (use, value) {
    const tt_op *user = use->op;
    if (--*steps > 0 && (only_rearranges(user) || tt_has_trait(user, TT_TRAIT_ELEMENTWISE)) && user->num_results == 1 &&
        (has_any(&tiles->products, tt_operands(user)) || meets_product(tiles, tt_result(user), steps)))
      return true;
  }
  return false;
}

bool tt_needs_pieces(const tt_dot_tiles *tiles, const tt_op *load) {
  enum { MOST_BYTES = 32 * 1024 };
  return !tt_loads_operand(tiles, load) &&
         TT_MAX(tt_tile_bytes(tt_result(load)->type), tiles->required_bytes) > MOST_BYTES;
}

bool tt_loads_residual(const tt_dot_tiles *tiles, const tt_op *load) {
  enum { MAX_STEPS = 32 };
  if (!tt_is_matrix(tt_result(load)->type) || tiles->chains || tt_map_get(&tiles->dot_blocks, load->block) ||
      tt_defined_by(tt_triton_load_ptr(load), TT_TRITON_BROADCAST))
    return false;
  tt_type *piece = tt_piece_of(tt_result(load)->type, tiles->largest_bytes);
  if (tt_needs_pieces(tiles, load) && (!is_between_dots(tiles, load) || tt_tile_bytes(piece) > tiles->largest_bytes))
    return false;
  return meets_product(tiles, tt_result(load), &(int){MAX_STEPS});
}
