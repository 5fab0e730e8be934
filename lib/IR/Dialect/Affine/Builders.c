// Builds index arithmetic as single affine ops, into which the ops that made their operands are composed.

#include "tt/IR/Dialect/Affine.h"

enum { MAX_COMPOSED_SIZE = 64, MAX_DEPTH = 16, MAX_OPERANDS = 63 };

tt_op *tt_affine_for(tt_builder *b, tt_attr *lower, tt_values lower_operands, tt_attr *upper, tt_values upper_operands,
                     int64_t step, tt_values inits) {
  tt_op *loop = tt_build(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_AFFINE_FOR),
                                           .groups = {lower_operands, upper_operands, inits},
                                           .props = {lower, upper, tt_i64_attr(b->ctx, step)},
                                           .results = tt_value_types(b->module, inits),
                                           .num_regions = 1});
  tt_block *body = tt_add_block(&loop->regions[0], TT_TYPES(tt_index_type(b->ctx)));
  for (int i = 0; i < inits.count; i++)
    tt_add_block_arg(body, inits.at[i]->type);
  return loop;
}

/// The distinct operands met so far. Each is a dimension while it is composed, and gets its final place afterwards.
typedef struct composer {
  tt_context *ctx;
  tt_value *values[MAX_OPERANDS];
  uint64_t as_symbols;
  int count, budget;
  bool overflows;
} composer;

static tt_expr *leaf(composer *c, tt_value *value, bool is_symbol) {
  int i = 0;
  while (i < c->count && c->values[i] != value)
    i++;
  if (i == MAX_OPERANDS) {
    c->overflows = true;
    return tt_expr_constant(c->ctx, 0);
  }
  c->values[i] = value;
  c->count += i == c->count;
  c->as_symbols |= (uint64_t)is_symbol << i;
  return tt_expr_dim(c->ctx, i);
}

static tt_expr *expand(composer *c, tt_mixed operand, bool is_symbol) {
  operand = tt_mixed_folded(operand);
  if (!operand.value)
    return tt_expr_constant(c->ctx, operand.number);
  const tt_op *apply = tt_defined_by(operand.value, TT_AFFINE_APPLY);
  if (!apply || apply->num_operands > MAX_OPERANDS || c->budget-- <= 0)
    return leaf(c, operand.value, is_symbol);
  tt_attr *map = tt_affine_apply_map(apply);
  tt_expr *inner[MAX_OPERANDS];
  for (int i = 0; i < apply->num_operands; i++)
    inner[i] = expand(c, tt_dynamic(apply->operands[i]), is_symbol || i >= map->num_dims);
  tt_expr *e = tt_expr_replace(map->exprs[0], inner, inner + map->num_dims);
  return e->size > MAX_COMPOSED_SIZE ? leaf(c, operand.value, is_symbol) : e;
}

/// Numbers the operands that `results` use: dimensions first, then symbols.
static tt_applied_map renumber(tt_module *module, const composer *c, tt_attr *like, tt_expr **results) {
  uint64_t used = 0;
  for (int i = 0; i < like->count; i++)
    used |= results[i]->dims;
  tt_value **operands = TT_NEW_ARRAY(&module->arena, tt_value *, __builtin_popcountll(used));
  tt_expr *places[MAX_OPERANDS];
  int num_dims = __builtin_popcountll(used & ~c->as_symbols), dim = 0, symbol = 0;
  for (int i = 0; i < c->count; i++) {
    if (!(used >> i & 1))
      continue;
    bool is_symbol = c->as_symbols >> i & 1;
    operands[is_symbol ? num_dims + symbol : dim] = c->values[i];
    places[i] = is_symbol ? tt_expr_symbol(c->ctx, symbol++) : tt_expr_dim(c->ctx, dim++);
  }
  for (int i = 0; i < like->count; i++)
    results[i] = tt_expr_replace(results[i], places, NULL);
  tt_attr *map = like->kind == TT_ATTR_AFFINE_SET ? tt_affine_set(c->ctx, dim, symbol, like->count, results, like->bits)
                                                  : tt_affine_map(c->ctx, dim, symbol, like->count, results);
  return (tt_applied_map){map, {operands, dim + symbol}};
}

/// Takes in at most `budget` ops for each operand.
static tt_applied_map compose(tt_module *module, tt_attr *map, const tt_mixed *operands, int budget) {
  composer c = {.ctx = module->ctx};
  tt_expr *inner[MAX_OPERANDS], **results = NULL;
  for (int i = 0; i < map->num_dims + map->num_symbols; i++) {
    c.budget = budget;
    inner[i] = expand(&c, operands[i], i >= map->num_dims);
  }
  if (c.overflows)
    return compose(module, map, operands, 0);
  for (int i = 0; i < map->count; i++)
    arrput(results, tt_expr_replace(map->exprs[i], inner, inner + map->num_dims));
  tt_applied_map applied = renumber(module, &c, map, results);
  arrfree(results);
  return applied;
}

tt_applied_map tt_affine_simplify(tt_module *module, tt_attr *map, tt_values operands) {
  if (operands.count > MAX_OPERANDS)
    return (tt_applied_map){map, operands};
  tt_mixed list[MAX_OPERANDS];
  for (int i = 0; i < operands.count; i++)
    list[i] = tt_dynamic(operands.at[i]);
  return compose(module, map, list, MAX_DEPTH);
}

/// Of two results that differ by a constant, only one can be the least or the greatest.
static tt_attr *drop_dominated(tt_context *ctx, tt_attr *map, bool least) {
  tt_expr **kept = NULL;
  for (int i = 0; i < map->count; i++) {
    int k = 0;
    while (k < arrlen(kept) && tt_expr_sub(map->exprs[i], kept[k])->kind != TT_EXPR_CONSTANT)
      k++;
    if (k == arrlen(kept))
      arrput(kept, map->exprs[i]);
    else if ((tt_expr_sub(map->exprs[i], kept[k])->value < 0) == least)
      kept[k] = map->exprs[i];
  }
  map = tt_affine_map(ctx, map->num_dims, map->num_symbols, (int)arrlen(kept), kept);
  arrfree(kept);
  return map;
}

tt_mixed tt_affine_compute_map(tt_builder *b, int kind, tt_attr *map, tt_mixed_list operands) {
  tt_applied_map a = compose(b->module, map, operands.at, MAX_DEPTH);
  if (a.map->count > 1)
    a.map = drop_dominated(b->ctx, a.map, kind == TT_AFFINE_MIN);
  tt_expr *first = a.map->exprs[0];
  if (a.map->count == 1 && !first->lhs)
    return first->kind == TT_EXPR_CONSTANT ? tt_static(first->value) : tt_dynamic(a.operands.at[0]);
  return tt_mixed_of((a.map->count == 1       ? tt_affine_apply
                      : kind == TT_AFFINE_MIN ? tt_affine_min
                                              : tt_affine_max)(b, a.map, a.operands));
}

tt_mixed tt_affine_compute(tt_builder *b, tt_expr *e, tt_mixed_list dims) {
  return tt_affine_compute_map(b, TT_AFFINE_APPLY, tt_affine_map(b->ctx, dims.count, 0, 1, &e), dims);
}

/// An affine map multiplies and divides only by symbols.
tt_mixed tt_mixed_binary(tt_builder *b, tt_expr_kind kind, tt_mixed x, tt_mixed y) {
  int symbols = kind != TT_EXPR_ADD;
  tt_expr *e =
      tt_expr_binary(kind, tt_expr_dim(b->ctx, 0), symbols ? tt_expr_symbol(b->ctx, 0) : tt_expr_dim(b->ctx, 1));
  return tt_affine_compute_map(b, TT_AFFINE_APPLY, tt_affine_map(b->ctx, 2 - symbols, symbols, 1, &e), TT_MIXED(x, y));
}

tt_mixed tt_mixed_sub(tt_builder *b, tt_mixed x, tt_mixed y) {
  return tt_affine_compute(b, tt_expr_sub(tt_expr_dim(b->ctx, 0), tt_expr_dim(b->ctx, 1)), TT_MIXED(x, y));
}

tt_mixed tt_mixed_min(tt_builder *b, tt_mixed x, tt_mixed y) {
  return tt_affine_compute_map(b, TT_AFFINE_MIN, tt_identity_map(b->ctx, 2), TT_MIXED(x, y));
}

tt_mixed tt_mixed_max(tt_builder *b, tt_mixed x, tt_mixed y) {
  return tt_affine_compute_map(b, TT_AFFINE_MAX, tt_identity_map(b->ctx, 2), TT_MIXED(x, y));
}
