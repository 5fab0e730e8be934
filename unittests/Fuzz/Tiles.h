// Triton's ops on tiles, for the generators of kernels.

#ifndef TT_FUZZ_TILES_H
#define TT_FUZZ_TILES_H

#include "Writer.h"

#define ALIGNED " {tt.divisibility = 16 : i32}"

static inline tile pointers_to(writer *w, tile t) { return of(t, FORMAT(w, "!tt.ptr<%s>", t.element)); }
static inline tile flipped(tile t) { return (tile){t.element, 2, {t.shape[1], t.shape[0]}}; }

/// A pointer parameter. `values` ends a random array's text, like ":any". `name` may be NULL.
const char *array_parameter(writer *w, const char *name, const char *element, int size, const char *values);
/// An i32 parameter, mostly with the hint that Triton would give it.
const char *size_parameter(writer *w, const char *name, int value);

const char *reform(writer *w, const char *op, const char *value, const char *attributes, tile from, tile to);
const char *splat(writer *w, const char *scalar, tile t);
const char *expand(writer *w, const char *value, tile from, int axis);
const char *transpose(writer *w, const char *matrix, tile from);
const char *range(writer *w, int length);
/// Repeats a line that lies along `dim` to the shape of `t`.
const char *spread(writer *w, const char *line, tile t, int dim);
const char *coordinates(writer *w, tile t, int dim);
/// `t` is what the pointers point at.
const char *advance(writer *w, const char *pointers, const char *offsets, tile t, const char *offset_element);
/// `mask` and `other` may be NULL.
const char *load(writer *w, const char *pointers, const char *mask, const char *other, tile t);
void store(writer *w, const char *pointers, const char *value, const char *mask, tile t);
const char *atomic(writer *w, const char *kind, const char *pointers, const char *value, const char *mask, tile t);
/// `combine` is an op of arith.
const char *reduce(writer *w, const char *combine, const char *value, tile from, int axis);
const char *scan(writer *w, const char *combine, const char *value, tile t, int axis);

typedef struct product {
  tile a, b, c;
  const char *precision;
} product;

/// Chooses the types of a product of that shape.
product any_product(writer *w, tile result, int inner);
const char *dot(writer *w, const product *p, const char *a, const char *b, const char *c);

#endif
