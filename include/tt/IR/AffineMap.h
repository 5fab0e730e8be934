// Affine expressions, maps and sets, all interned. Every expression is built in one canonical form, a sorted sum of
// terms with constant factors, so it is always simplified and equal sums are the same pointer.

#ifndef TT_IR_AFFINEMAP_H
#define TT_IR_AFFINEMAP_H

#include "tt/IR/Attributes.h"

typedef enum tt_expr_kind {
  TT_EXPR_DIM,      // value is the position
  TT_EXPR_SYMBOL,   // value is the position
  TT_EXPR_CONSTANT, // value
  TT_EXPR_ADD,      // lhs, and the last term
  TT_EXPR_MUL,      // lhs, rhs; only rhs may be a constant
  TT_EXPR_MOD,      // lhs, rhs; the result is not negative
  TT_EXPR_FLOORDIV,
  TT_EXPR_CEILDIV,
} tt_expr_kind;

struct tt_expr {
  tt_context *ctx;
  tt_expr_kind kind;
  int size; // nodes, when written out; it saturates
  int64_t value;
  tt_expr *lhs, *rhs;
  uint64_t dims, symbols; // a bit for each that it uses; the last stands for all from 63
};

tt_expr *tt_expr_dim(tt_context *ctx, int position);
tt_expr *tt_expr_symbol(tt_context *ctx, int position);
tt_expr *tt_expr_constant(tt_context *ctx, int64_t value);
/// `kind` is ADD or a later one.
tt_expr *tt_expr_binary(tt_expr_kind kind, tt_expr *lhs, tt_expr *rhs);
tt_expr *tt_expr_scale(tt_expr *e, int64_t factor);
static inline tt_expr *tt_expr_add(tt_expr *a, tt_expr *b) { return tt_expr_binary(TT_EXPR_ADD, a, b); }
static inline tt_expr *tt_expr_sub(tt_expr *a, tt_expr *b) { return tt_expr_add(a, tt_expr_scale(b, -1)); }
static inline tt_expr *tt_expr_mul(tt_expr *a, tt_expr *b) { return tt_expr_binary(TT_EXPR_MUL, a, b); }
static inline tt_expr *tt_expr_plus(tt_expr *e, int64_t n) { return tt_expr_add(e, tt_expr_constant(e->ctx, n)); }
static inline tt_expr *tt_expr_mod(tt_expr *e, int64_t n) {
  return tt_expr_binary(TT_EXPR_MOD, e, tt_expr_constant(e->ctx, n));
}
static inline tt_expr *tt_expr_floordiv(tt_expr *e, int64_t n) {
  return tt_expr_binary(TT_EXPR_FLOORDIV, e, tt_expr_constant(e->ctx, n));
}
static inline tt_expr *tt_expr_ceildiv(tt_expr *e, int64_t n) {
  return tt_expr_binary(TT_EXPR_CEILDIV, e, tt_expr_constant(e->ctx, n));
}
/// Puts an expression in place of each dimension and symbol. A NULL list leaves them as they are.
tt_expr *tt_expr_replace(tt_expr *e, tt_expr *const *dims, tt_expr *const *symbols);
/// Arithmetic wraps, and a division by zero gives 0.
int64_t tt_expr_eval(tt_expr *e, const int64_t *dims, const int64_t *symbols);
/// Whether `e` is `constant + sum(factors[d] * d)` over `num_dims` dimensions, without symbols.
bool tt_expr_as_linear(tt_expr *e, int num_dims, int64_t *factors, int64_t *constant);

tt_attr *tt_affine_map(tt_context *ctx, int num_dims, int num_symbols, int count, tt_expr *const *results);
/// Has at most 64 constraints.
tt_attr *tt_affine_set(tt_context *ctx, int num_dims, int num_symbols, int count, tt_expr *const *constraints,
                       uint64_t equalities);
tt_attr *tt_identity_map(tt_context *ctx, int rank);
/// (d0, ...) -> the last `count` dimensions.
tt_attr *tt_minor_identity_map(tt_context *ctx, int num_dims, int count);
/// (d0, ...) -> the dimensions at `positions`.
tt_attr *tt_projection_map(tt_context *ctx, int num_dims, tt_ints positions);
/// x -> outer(inner(x)). The symbols of `outer` come first.
tt_attr *tt_compose_maps(tt_context *ctx, tt_attr *outer, tt_attr *inner);
/// All results of maps on the same dimensions and symbols. `count` is positive.
tt_attr *tt_concat_maps(tt_context *ctx, int count, tt_attr *const *maps);
/// Maps the results back to the dimensions, each from the first result that is just it. NULL if one has none.
tt_attr *tt_invert_map(tt_context *ctx, tt_attr *map);
/// `operands` are the dimensions, then the symbols.
void tt_eval_map(tt_attr *map, const int64_t *operands, int64_t *results);
bool tt_set_contains(tt_attr *set, const int64_t *operands);

/// The dimension that a result is, else -1.
static inline int tt_map_dim(tt_attr *map, int result) {
  return map->exprs[result]->kind == TT_EXPR_DIM ? (int)map->exprs[result]->value : -1;
}
/// The first result that is just `dim`, else -1.
int tt_map_result_of(tt_attr *map, int dim);
/// A bit for each dimension that some result uses.
uint64_t tt_map_used_dims(tt_attr *map);
bool tt_is_identity_map(tt_attr *map);
/// Whether the results are distinct dimensions or, if `allow_zeros`, 0.
bool tt_is_projected_permutation(tt_attr *map, bool allow_zeros);
static inline bool tt_is_permutation_map(tt_attr *map) {
  return map->count == map->num_dims && tt_is_projected_permutation(map, false);
}
/// A memref's layout for a map: NULL for the identity, strided if it has strides, else the map itself.
tt_attr *tt_layout_of_map(tt_context *ctx, tt_attr *map);

#endif
