// Arithmetic by the kinds of vector reductions, and on positions in vectors.

#include "Vectors.h"

tt_value *tt_combine_product(tt_builder *b, tt_combining_kind kind, tt_value *x, tt_value *y, tt_value *acc) {
  bool may_fuse = tt_may_fuse_floats(b->block->region->op);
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
