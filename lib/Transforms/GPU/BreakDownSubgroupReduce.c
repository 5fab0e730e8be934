// Splits a gpu.subgroup_reduce of a vector into reductions of as many elements as one shuffle moves. A piece of one
// element is reduced as a scalar.

#include "Kernels.h"

static tt_value *reduce_like(tt_builder *b, const tt_op *op, tt_value *piece) {
  return tt_result(tt_build_like(b, op, TT_VALUES(piece), TT_TYPES(piece->type)));
}

static tt_value *reduce_pieces(tt_builder *b, const tt_op *op, tt_value *flat, int64_t most) {
  int64_t count = flat->type->num_elements;
  if (count == 1)
    return tt_vector_broadcast(b, flat->type, reduce_like(b, op, tt_vector_extract(b, flat, TT_INTS(0))));
  tt_value *result = tt_constant_bits(b, flat->type, 0);
  for (int64_t first = 0; first < count; first += most) {
    int64_t length = TT_MIN(most, count - first);
    if (length == 1) {
      result = tt_vector_insert(b, reduce_like(b, op, tt_vector_extract(b, flat, TT_INTS(first))), result,
                                TT_MIXED(tt_static(first)));
      continue;
    }
    tt_value *piece = tt_vector_extract_strided_slice(b, tt_vector_type(length, flat->type->element), flat,
                                                      TT_INTS(first), TT_INTS(length), TT_INTS(1));
    result = tt_vector_insert_strided_slice(b, reduce_like(b, op, piece), result, TT_INTS(first), TT_INTS(1));
  }
  return result;
}

static bool break_down(tt_rewriter *rw, tt_op *op) {
  tt_value *value = tt_gpu_subgroup_reduce_value(op);
  tt_type *type = value->type;
  int64_t most = TT_MAX(((const tt_subgroups *)tt_rewriter_data(rw))->shuffle_bits / tt_element_bits(type), 1);
  if (!tt_is_vector(type) || (type->rank == 1 && type->num_elements > 1 && type->num_elements <= most))
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_value *flat = tt_vector_shape_cast(b, tt_vector_type(type->num_elements, type->element), value);
  tt_replace_op(rw, op, tt_vector_shape_cast(b, type, reduce_pieces(b, op, flat, most)));
  return true;
}

void tt_add_break_down_subgroup_reduce_patterns(tt_patterns *patterns, tt_subgroups *subgroups) {
  patterns->data = subgroups;
  tt_patterns_add(patterns, TT_GPU_SUBGROUP_REDUCE, break_down);
}

bool tt_gpu_break_down_subgroup_reduce(tt_op *root, const tt_gpu_break_down_subgroup_reduce_options *options,
                                       tt_arena *arena) {
  (void)arena;
  if (!tt_check_subgroups(root, 1, options->max_shuffle_bitwidth))
    return false;
  tt_patterns patterns = {0};
  tt_add_break_down_subgroup_reduce_patterns(&patterns,
                                             &(tt_subgroups){.shuffle_bits = (int)options->max_shuffle_bitwidth});
  tt_apply_patterns(root, &patterns);
  return true;
}
