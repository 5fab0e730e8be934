// Affine maps and sets are attributes that list expressions.

#include "tt/IR/AffineMap.h"

#include "ContextState.h"

static tt_attr *list_of(tt_context *ctx, struct tt_attr fields, int num_dims, int num_symbols) {
  fields.num_dims = num_dims;
  fields.num_symbols = num_symbols;
  return tt_intern_attr(ctx, fields, sizeof(tt_expr *) * (size_t)fields.count);
}

tt_attr *tt_affine_map(tt_context *ctx, int num_dims, int num_symbols, int count, tt_expr *const *results) {
  return list_of(ctx, (struct tt_attr){.kind = TT_ATTR_AFFINE_MAP, .count = count, .exprs = results}, num_dims,
                 num_symbols);
}

tt_attr *tt_affine_set(tt_context *ctx, int num_dims, int num_symbols, int count, tt_expr *const *constraints,
                       uint64_t equalities) {
  struct tt_attr fields = {.kind = TT_ATTR_AFFINE_SET, .count = count, .exprs = constraints, .bits = equalities};
  return list_of(ctx, fields, num_dims, num_symbols);
}

/// Frees `results`.
static tt_attr *finish(tt_context *ctx, int num_dims, int num_symbols, tt_expr **results) {
  tt_attr *map = tt_affine_map(ctx, num_dims, num_symbols, (int)arrlen(results), results);
  arrfree(results);
  return map;
}

tt_attr *tt_minor_identity_map(tt_context *ctx, int num_dims, int count) {
  tt_expr **results = NULL;
  for (int d = num_dims - count; d < num_dims; d++)
    arrput(results, tt_expr_dim(ctx, d));
  return finish(ctx, num_dims, 0, results);
}

tt_attr *tt_identity_map(tt_context *ctx, int rank) { return tt_minor_identity_map(ctx, rank, rank); }

tt_attr *tt_projection_map(tt_context *ctx, int num_dims, tt_ints positions) {
  tt_expr **results = NULL;
  for (int i = 0; i < positions.count; i++)
    arrput(results, tt_expr_dim(ctx, (int)positions.at[i]));
  return finish(ctx, num_dims, 0, results);
}

tt_attr *tt_compose_maps(tt_context *ctx, tt_attr *outer, tt_attr *inner) {
  tt_expr **shifted = NULL, **dims = NULL, **results = NULL;
  for (int s = 0; s < inner->num_symbols; s++)
    arrput(shifted, tt_expr_symbol(ctx, outer->num_symbols + s));
  for (int i = 0; i < inner->count; i++)
    arrput(dims, tt_expr_replace(inner->exprs[i], NULL, shifted));
  for (int i = 0; i < outer->count; i++)
    arrput(results, tt_expr_replace(outer->exprs[i], dims, NULL));
  arrfree(shifted);
  arrfree(dims);
  return finish(ctx, inner->num_dims, outer->num_symbols + inner->num_symbols, results);
}

tt_attr *tt_concat_maps(tt_context *ctx, int count, tt_attr *const *maps) {
  tt_expr **results = NULL;
  for (int m = 0; m < count; m++)
    for (int i = 0; i < maps[m]->count; i++)
      arrput(results, maps[m]->exprs[i]);
  return finish(ctx, maps[0]->num_dims, maps[0]->num_symbols, results);
}

int tt_map_result_of(tt_attr *map, int dim) {
  for (int i = 0; i < map->count; i++)
    if (tt_map_dim(map, i) == dim)
      return i;
  return -1;
}

tt_attr *tt_invert_map(tt_context *ctx, tt_attr *map) {
  for (int d = 0; d < map->num_dims; d++)
    if (tt_map_result_of(map, d) < 0)
      return NULL;
  tt_expr **results = NULL;
  for (int d = 0; d < map->num_dims; d++)
    arrput(results, tt_expr_dim(ctx, tt_map_result_of(map, d)));
  return finish(ctx, map->count, 0, results);
}

void tt_eval_map(tt_attr *map, const int64_t *operands, int64_t *results) {
  for (int i = 0; i < map->count; i++)
    results[i] = tt_expr_eval(map->exprs[i], operands, map->num_symbols ? operands + map->num_dims : NULL);
}

bool tt_set_contains(tt_attr *set, const int64_t *operands) {
  int64_t values[64];
  tt_eval_map(set, operands, values);
  for (int i = 0; i < set->count; i++)
    if (set->bits >> i & 1 ? values[i] != 0 : values[i] < 0)
      return false;
  return true;
}

uint64_t tt_map_used_dims(tt_attr *map) {
  uint64_t dims = 0;
  for (int i = 0; i < map->count; i++)
    dims |= map->exprs[i]->dims;
  return dims;
}

bool tt_is_identity_map(tt_attr *map) {
  for (int i = 0; i < map->count; i++)
    if (tt_map_dim(map, i) != i)
      return false;
  return map->count == map->num_dims;
}

bool tt_is_projected_permutation(tt_attr *map, bool allow_zeros) {
  uint64_t seen = 0;
  for (int i = 0; i < map->count; i++) {
    tt_expr *e = map->exprs[i];
    if (e->kind == TT_EXPR_DIM ? (seen & e->dims) != 0 : !allow_zeros || e->kind != TT_EXPR_CONSTANT || e->value)
      return false;
    seen |= e->dims;
  }
  return !map->num_symbols;
}
