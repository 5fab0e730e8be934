// What block loads give, and what a kernel's threads are.

#include "tt/IR/Dialect/XeGPU.h"

#include "tt/IR/Dialect/TritonGPU.h"

#include <string.h>

tt_type *tt_packed_type(tt_type *vector, int factor) {
  int rank = vector->rank;
  if (rank < 2 || rank == TT_MAX_DIMS || vector->shape[rank - 2] % factor)
    return NULL;
  int64_t shape[TT_MAX_DIMS];
  memcpy(shape, vector->shape, sizeof(int64_t) * (size_t)rank);
  shape[rank - 2] /= factor;
  shape[rank] = factor;
  return tt_with_shape(vector, rank + 1, shape);
}

tt_type *tt_block_load_type(tt_type *desc, bool transposes, int factor) {
  if (desc->rank < 2 && (transposes || factor > 1))
    return NULL;
  int64_t shape[3] = {tt_tensor_desc_of(desc).count};
  int rank = shape[0] > 1;
  for (int d = 0; d < desc->rank; d++)
    shape[rank++] = desc->shape[transposes ? 1 - d : d];
  tt_type *plain = tt_shaped_vector_type(rank, shape, desc->element);
  return factor > 1 ? tt_packed_type(plain, factor) : plain;
}

bool tt_block_load_transposes(const tt_op *load) {
  tt_ints order = tt_xegpu_load_nd_transpose(load);
  return order.count && order.at[0];
}

int tt_block_load_factor(const tt_op *load) {
  tt_type *type = tt_result(load)->type;
  if (tt_xegpu_load_nd_packed(load))
    return tt_packing_factor(type);
  return (int)TT_MAX(tt_attr_int_or(tt_op_attr(load, "transpose_bit_width"), 0) / tt_element_bits(type), 1);
}

bool tt_threads_are_subgroups(const tt_op *kernel) {
  if (!tt_op_attr(kernel, TT_SIGNATURE_ATTR) && !tt_op_attr(kernel, TT_ON_LANES_ATTR))
    TT_FOR_NESTED_OPS (op, kernel)
      if (op->kind / 256 == TT_XEGPU_DPAS / 256)
        return true;
  return false;
}
