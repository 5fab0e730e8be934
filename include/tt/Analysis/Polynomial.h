// Polynomials with integer coefficients, over a kernel's scalar values and the indices within a tile.

#ifndef TT_ANALYSIS_POLYNOMIAL_H
#define TT_ANALYSIS_POLYNOMIAL_H

#include "tt/IR/Builder.h"

enum { TT_MAX_DEGREE = 6, TT_MAX_TERMS = 48 };

typedef enum tt_symbol_kind {
  TT_SYMBOL_UNIFORM, // `value`, which follows from the kernel's arguments and the grid's size
  TT_SYMBOL_VARYING, // any other scalar `value`
  TT_SYMBOL_TRIP,    // how many trips the scf.for whose counter is `value` has finished
  TT_SYMBOL_TRIPS,   // how many it makes in all
  TT_SYMBOL_INDEX,   // an element's index along dimension `dim` of the tile
} tt_symbol_kind;

/// Values are read as signed.
typedef struct tt_symbol {
  tt_symbol_kind kind;
  int dim;
  tt_value *value;
} tt_symbol;

typedef struct tt_term {
  int64_t coefficient;
  int degree;
  tt_symbol factors[TT_MAX_DEGREE]; // sorted, so the uniform ones come first
} tt_term;

/// Immutable, with sorted terms. NULL stands for one that is too large, and the arithmetic below passes it on.
typedef const struct tt_poly {
  tt_arena *arena;
  int count;
  tt_term terms[];
} tt_poly;

tt_poly *tt_poly_constant(tt_arena *arena, int64_t number);
tt_poly *tt_poly_symbol(tt_arena *arena, tt_symbol symbol);
tt_poly *tt_poly_term(tt_arena *arena, const tt_term *term);
static inline tt_symbol tt_index_symbol(int dim) { return (tt_symbol){TT_SYMBOL_INDEX, dim, NULL}; }

tt_poly *tt_poly_add(tt_poly *a, tt_poly *b);
tt_poly *tt_poly_sub(tt_poly *a, tt_poly *b);
tt_poly *tt_poly_mul(tt_poly *a, tt_poly *b);
tt_poly *tt_poly_plus(tt_poly *a, int64_t number);
tt_poly *tt_poly_substitute(tt_poly *a, tt_symbol symbol, tt_poly *replacement);
/// The quotient of the terms of `a` that add up to multiples of `divisor`. The other terms are left out.
tt_poly *tt_poly_quotient(tt_poly *a, tt_poly *divisor);
/// The terms that have only uniform factors.
tt_poly *tt_poly_uniform_part(tt_poly *a);
static inline tt_poly *tt_poly_varying_part(tt_poly *a) { return tt_poly_sub(a, tt_poly_uniform_part(a)); }

// All of these are false for NULL.
bool tt_poly_equal(tt_poly *a, tt_poly *b);
bool tt_poly_match_int(tt_poly *a, int64_t *number);
bool tt_poly_is_int(tt_poly *a, int64_t number);
bool tt_poly_is_uniform(tt_poly *a);
bool tt_poly_has_kind(tt_poly *a, tt_symbol_kind kind);
/// Whether it has the same value on every trip of `loop`, and can be computed before it.
bool tt_poly_is_invariant(tt_poly *a, const tt_op *loop);

/// The coefficient with the uniform factors, and the other factors with a coefficient of 1.
tt_term tt_term_uniform_part(const tt_term *term);
tt_term tt_term_varying_part(const tt_term *term);
/// The uniform polynomial by which `a` multiplies the varying part of `term`.
tt_poly *tt_poly_coefficient(tt_poly *a, const tt_term *term);

/// Computes `a`, which has no index, with wrapping arithmetic of `type`. Its values are replaced as `map` says.
tt_value *tt_poly_build(tt_builder *b, tt_poly *a, tt_type *type, const tt_map *map);

/// `names` has the name of each value, by its id.
void tt_poly_print(tt_poly *a, const char *const *names, tt_text *out);

#endif
