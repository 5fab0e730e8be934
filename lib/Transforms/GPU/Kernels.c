// Questions about kernels and their threads.

#include "Kernels.h"

#include <inttypes.h>

enum { MAX_SUBGROUP_SIZE = 128 };

tt_op *tt_enclosing_kernel(const tt_op *op) {
  tt_op *parent = tt_parent_op(op);
  while (parent && parent->kind != TT_GPU_LAUNCH && !tt_has_trait(parent, TT_TRAIT_FUNCTION))
    parent = tt_parent_op(parent);
  return parent;
}

tt_value **tt_captured_values(tt_op *op, tt_arena *arena) {
  tt_map seen = {.arena = arena};
  tt_value **values = NULL;
  TT_FOR_NESTED_OPS (inner, op)
    for (int i = 0; i < inner->num_operands; i++) {
      tt_value *value = inner->operands[i];
      if (!tt_map_get(&seen, value) && !tt_is_defined_within(value, op))
        arrput(values, value);
      tt_map_put(&seen, value, value);
    }
  return values;
}

tt_thread_place tt_build_thread_place(tt_builder *b, int subgroup_size) {
  tt_thread_place p = {tt_constant_i32(b, 0), tt_constant_i32(b, 1), NULL, NULL};
  for (tt_gpu_dimension dim = TT_GPU_X; dim <= TT_GPU_Z; dim++) {
    tt_value *id = tt_cast_int(b, tt_gpu_thread_id(b, dim), tt_i32(b->ctx));
    p.thread = tt_arith_addi(b, p.thread, tt_arith_muli(b, id, p.threads));
    p.threads = tt_arith_muli(b, p.threads, tt_cast_int(b, tt_gpu_block_dim(b, dim), tt_i32(b->ctx)));
  }
  p.lane = tt_arith_andi(b, p.thread, tt_constant_i32(b, subgroup_size - 1));
  tt_value *rest = tt_arith_subi(b, p.threads, tt_arith_subi(b, p.thread, p.lane));
  p.width = tt_arith_minsi(b, rest, tt_constant_i32(b, subgroup_size));
  return p;
}

bool tt_check_subgroups(const tt_op *root, int64_t size, int64_t shuffle_bits) {
  if (!tt_is_power_of_two(size) || size > MAX_SUBGROUP_SIZE)
    return tt_op_error(root, "a subgroup's size is a power of two up to %d, not %" PRId64, MAX_SUBGROUP_SIZE, size);
  return (tt_is_power_of_two(shuffle_bits) && shuffle_bits >= 8 && shuffle_bits <= 64) ||
         tt_op_error(root, "a shuffle moves 8, 16, 32 or 64 bits, not %" PRId64, shuffle_bits);
}
