// Lowers gpu.subgroup_reduce to a butterfly: each lane combines its value with that of the lane whose id differs in one
// bit, for each bit in turn. In a partial subgroup only the first lane of a cluster ends with the total, and hands it
// on.

#include "Kernels.h"

/// Whether the last subgroup of a block may lack lanes.
static bool may_be_partial(const tt_op *op, const tt_subgroups *subgroups) {
  const tt_op *kernel = tt_enclosing_kernel(op);
  tt_attr *known = kernel ? tt_op_attr(kernel, "known_block_size") : NULL;
  uint64_t threads = 1;
  for (int dim = 0; dim < 3; dim++) {
    int64_t size = 1;
    if (known && known->kind == TT_ATTR_INT_ARRAY && known->count == 3)
      size = known->ints[dim];
    else if (!kernel || kernel->kind != TT_GPU_LAUNCH ||
             !tt_match_int(tt_gpu_launch_info_of(kernel).block.at[dim], &size))
      return subgroups->may_be_partial;
    threads *= (uint64_t)size;
  }
  return threads % (uint64_t)subgroups->size;
}

/// Whether a lane may be missing because it took another branch.
static bool may_diverge(const tt_op *op) {
  return !tt_gpu_subgroup_reduce_uniform(op) && (tt_parent_op(op) != tt_enclosing_kernel(op) || op->block->prev);
}

/// A number of the shuffle's width or more moves as it is, and all else as one integer.
static tt_value *pack(tt_builder *b, tt_value *value, tt_type *word) {
  tt_type *type = value->type;
  if (tt_is_vector(type))
    return tt_vector_extract(b, tt_vector_bitcast(b, tt_vector_type(1, word), value), TT_INTS(0));
  if (type->scalar.width >= word->scalar.width)
    return value;
  return tt_arith_extui(
      b, word, tt_is_float_like(type) ? tt_arith_bitcast(b, tt_int_type(b->ctx, type->scalar.width), value) : value);
}

static tt_value *unpack(tt_builder *b, tt_value *word, tt_type *type) {
  if (tt_is_vector(type))
    return tt_vector_bitcast(b, type, tt_vector_broadcast(b, tt_vector_type(1, word->type), word));
  if (type == word->type)
    return word;
  tt_value *bits = tt_arith_trunci(b, tt_int_type(b->ctx, type->scalar.width), word);
  return tt_is_float_like(type) ? tt_arith_bitcast(b, type, bits) : bits;
}

static tt_value *butterfly(tt_builder *b, const tt_op *op, tt_value *value, const tt_subgroups *subgroups,
                           int64_t size) {
  int64_t stride = tt_gpu_subgroup_reduce_cluster_stride(op);
  tt_type *word = tt_int_type(b->ctx, subgroups->shuffle_bits), *type = value->type;
  tt_thread_place p = may_be_partial(op, subgroups) ? tt_build_thread_place(b, subgroups->size)
                                                    : (tt_thread_place){.width = tt_constant_i32(b, subgroups->size)};
  for (int64_t offset = stride; offset < size * stride; offset *= 2) {
    tt_value *packed = pack(b, value, word);
    tt_op *shuffle = tt_gpu_shuffle(b, packed, tt_constant_i32(b, offset), p.width, TT_GPU_SHUFFLE_XOR);
    tt_value *both = tt_combine_values(b, tt_gpu_subgroup_reduce_op(op), value, unpack(b, tt_result(shuffle), type));
    value = p.lane ? tt_arith_select(b, shuffle->results[1], both, value) : both;
  }
  if (!p.lane)
    return value;
  tt_value *first = tt_arith_andi(b, p.lane, tt_constant_i32(b, ~((size - 1) * stride)));
  return unpack(b, tt_result(tt_gpu_shuffle(b, pack(b, value, word), first, p.width, TT_GPU_SHUFFLE_IDX)), type);
}

static bool to_shuffles(tt_rewriter *rw, tt_op *op) {
  const tt_subgroups *subgroups = tt_rewriter_data(rw);
  tt_value *value = tt_gpu_subgroup_reduce_value(op);
  tt_type *type = value->type;
  int64_t size = tt_attr_int_or(tt_op_attr(op, "cluster_size"), subgroups->size), bits = tt_element_bits(type);
  int64_t length = subgroups->shuffle_bits / bits, count = type->num_elements;
  bool fits_word =
      !tt_is_shaped(type) || (tt_is_vector(type) && type->rank == 1 && count <= length && tt_is_power_of_two(bits));
  if (!fits_word || size * tt_gpu_subgroup_reduce_cluster_stride(op) > subgroups->size || may_diverge(op) ||
      tt_element_type(type)->signedness != TT_SIGNLESS)
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  if (tt_is_vector(type))
    value = tt_vector_insert_strided_slice(b, value, tt_constant_bits(b, tt_vector_type(length, type->element), 0),
                                           TT_INTS(0), TT_INTS(1));
  value = butterfly(b, op, value, subgroups, size);
  tt_replace_op(rw, op,
                tt_is_vector(type)
                    ? tt_vector_extract_strided_slice(b, type, value, TT_INTS(0), TT_INTS(count), TT_INTS(1))
                    : value);
  return true;
}

void tt_add_subgroup_reduce_to_shuffles_patterns(tt_patterns *patterns, tt_subgroups *subgroups) {
  patterns->data = subgroups;
  tt_patterns_add(patterns, TT_GPU_SUBGROUP_REDUCE, to_shuffles);
}

bool tt_gpu_subgroup_reduce_to_shuffles(tt_op *root, const tt_gpu_subgroup_reduce_to_shuffles_options *options,
                                        tt_arena *arena) {
  (void)arena;
  if (!tt_check_subgroups(root, options->subgroup_size, options->shuffle_bitwidth))
    return false;
  tt_subgroups subgroups = {(int)options->subgroup_size, (int)options->shuffle_bitwidth, options->partial_subgroups};
  tt_patterns patterns = {0};
  tt_add_subgroup_reduce_to_shuffles_patterns(&patterns, &subgroups);
  tt_apply_patterns(root, &patterns);
  return true;
}
