// Sizes and strides, any of which may be known only at run time.

#include "tt/IR/Attributes.h"

bool tt_compatible_shapes(tt_type *a, tt_type *b) {
  for (int i = 0; a->rank == b->rank && i < a->rank; i++)
    if (a->shape[i] != b->shape[i] && a->shape[i] != TT_DYNAMIC && b->shape[i] != TT_DYNAMIC)
      return false;
  return a->rank == b->rank;
}

int tt_num_dynamic_sizes(tt_type *type) {
  int count = 0;
  for (int i = 0; i < type->rank; i++)
    count += type->shape[i] == TT_DYNAMIC;
  return count;
}

int64_t tt_storage_bytes(tt_type *type) {
  if (tt_is_complex(type) || tt_is_vector(type))
    return tt_size_product(tt_is_complex(type) ? 2 : type->num_elements, tt_storage_bytes(type->element));
  int bytes = (type->scalar.width + 7) / 8;
  return bytes <= 2 ? bytes : bytes <= 4 ? 4 : 8;
}

int64_t tt_size_product(int64_t a, int64_t b) {
  int64_t product;
  if (!a || !b)
    return 0;
  return a == TT_DYNAMIC || b == TT_DYNAMIC || __builtin_mul_overflow(a, b, &product) ? TT_DYNAMIC : product;
}

int64_t tt_size_sum(int64_t a, int64_t b) {
  int64_t sum;
  return a == TT_DYNAMIC || b == TT_DYNAMIC || __builtin_add_overflow(a, b, &sum) ? TT_DYNAMIC : sum;
}

bool tt_memref_strides(tt_type *memref, tt_strides *strides) {
  tt_attr *layout = memref->encoding;
  if (layout && layout->kind != TT_ATTR_STRIDED)
    return false;
  strides->offset = layout ? (int64_t)layout->bits : 0;
  int64_t dense = 1;
  for (int i = memref->rank - 1; i >= 0; i--) {
    strides->at[i] = layout ? layout->ints[i] : dense;
    dense = tt_size_product(dense, memref->shape[i]);
  }
  return true;
}

tt_attr *tt_dynamic_strided_attr(tt_context *ctx, int rank) {
  tt_strides strides = {.offset = TT_DYNAMIC};
  for (int i = 0; i < rank; i++)
    strides.at[i] = TT_DYNAMIC;
  return tt_strided_attr(ctx, rank, &strides);
}

tt_type *tt_tensor_like(tt_type *memref) {
  if (tt_is_memref(memref))
    return tt_tensor_type(memref->rank, memref->shape, memref->element, NULL);
  return tt_is_any_memref(memref) ? tt_unranked_tensor_type(memref->element) : NULL;
}

tt_type *tt_complex_part(tt_type *type) { return tt_is_complex(type) ? type->element : NULL; }
