// Arithmetic by the kinds of vector reductions, and on positions in vectors.

#include "Vectors.h"

#include <math.h>

tt_value *tt_neutral_value(tt_builder *b, tt_combining_kind kind, tt_type *type) {
  bool floats = tt_is_float_like(type);
  uint64_t sign = UINT64_C(1) << (tt_element_bits(type) - 1);
  switch (kind) {
  case TT_COMBINE_ADD: return floats ? tt_constant_float(b, type, -0.0) : tt_constant_int(b, type, 0);
  case TT_COMBINE_MUL: return floats ? tt_constant_float(b, type, 1) : tt_constant_int(b, type, 1);
  case TT_COMBINE_AND:
  case TT_COMBINE_MINUI: return tt_constant_int(b, type, -1);
  case TT_COMBINE_MINSI: return tt_constant_bits(b, type, sign - 1);
  case TT_COMBINE_MAXSI: return tt_constant_bits(b, type, sign);
  case TT_COMBINE_MINNUMF:
  case TT_COMBINE_MAXNUMF: return tt_constant_float(b, type, NAN);
  case TT_COMBINE_MINIMUMF: return tt_constant_float(b, type, INFINITY);
  case TT_COMBINE_MAXIMUMF: return tt_constant_float(b, type, -INFINITY);
  default: return tt_constant_int(b, type, 0);
  }
}

tt_value *tt_combine_product(tt_builder *b, tt_combining_kind kind, tt_value *x, tt_value *y, tt_value *acc) {
  bool may_fuse = tt_attr_int_or(tt_inherited_attr(b->block->region->op, "ttg.fp-fusion"), 1);
  if (acc && kind == TT_COMBINE_ADD && tt_is_float_like(x->type) && tt_is_vector(x->type) && may_fuse)
    return tt_vector_fma(b, x, y, acc);
  tt_value *product = tt_combine_values(b, TT_COMBINE_MUL, x, y);
  return acc ? tt_combine_values(b, kind, acc, product) : product;
}

tt_value *tt_broadcast_to(tt_builder *b, tt_value *value, tt_type *type) {
  uint64_t bits;
  if (value->type == type)
    return value;
  return tt_match_bits(value, &bits) ? tt_constant_bits(b, type, bits) : tt_vector_broadcast(b, type, value);
}

tt_value *tt_reshape_vector(tt_builder *b, tt_value *value, tt_type *type) {
  return value->type == type ? value : tt_vector_shape_cast(b, type, value);
}

void tt_delinearize(int64_t index, int rank, const int64_t *shape, int64_t *position) {
  for (int d = rank - 1; d >= 0; d--) {
    position[d] = index % shape[d];
    index /= shape[d];
  }
}

int64_t tt_linearize(int rank, const int64_t *shape, const int64_t *position) {
  int64_t index = 0;
  for (int d = 0; d < rank; d++)
    index = index * shape[d] + position[d];
  return index;
}
