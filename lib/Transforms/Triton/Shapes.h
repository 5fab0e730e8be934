// Builders of shape ops for tensors without layouts.

#ifndef TT_TRANSFORMS_TRITON_SHAPES_H
#define TT_TRANSFORMS_TRITON_SHAPES_H

#include "tt/IR/Dialect/All.h"

static inline bool tt_is_matrix(tt_type *type) {
  int long_dims = 0;
  for (int d = 0; tt_is_tensor(type) && d < type->rank; d++)
    long_dims += type->shape[d] > 1;
  return long_dims >= 2;
}

/// Splats a scalar, or broadcasts a tensor, to the shape of `like`.
static inline tt_value *tt_spread(tt_builder *b, tt_value *value, tt_type *like) {
  tt_type *type = tt_with_element(like, tt_element_type(value->type));
  if (type == value->type)
    return value;
  return tt_is_tensor(value->type) ? tt_triton_broadcast(b, type, value) : tt_triton_splat(b, type, value);
}

static inline tt_value *tt_reshape_to(tt_builder *b, tt_value *tensor, tt_ints shape) {
  return tt_triton_reshape(b, tt_tensor_type(shape.count, shape.at, tensor->type->element, NULL), tensor);
}

/// `type` with a new dimension of `size` at `axis`.
static inline tt_type *tt_with_new_dim(tt_type *type, int axis, int64_t size) {
  int64_t shape[TT_MAX_RANK + 1];
  for (int d = 0; d <= type->rank; d++)
    shape[d] = d == axis ? size : type->shape[d - (d > axis)];
  return tt_tensor_type(type->rank + 1, shape, type->element, NULL);
}

static inline tt_value *tt_add_dim(tt_builder *b, tt_value *tensor, int axis) {
  return tt_triton_expand_dims(b, tt_with_new_dim(tensor->type, axis, 1), tensor, axis);
}

static inline tt_value *tt_pair_up(tt_builder *b, tt_value *even, tt_value *odd) {
  return tt_triton_join(b, tt_with_new_dim(even->type, even->type->rank, 2), even, odd);
}

/// `mask` may be NULL, for all true.
static inline tt_value *tt_narrow_mask(tt_builder *b, tt_value *mask, tt_value *condition) {
  return mask ? tt_arith_andi(b, mask, condition) : condition;
}

#endif
