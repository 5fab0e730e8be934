// Shuffles a 64-bit number as its two halves, since devices move 32 bits between lanes.

#include "Kernels.h"

static bool split_shuffle(tt_rewriter *rw, tt_op *op) {
  tt_value *value = tt_gpu_shuffle_value(op);
  tt_type *type = value->type;
  if (tt_is_shaped(type) || type->scalar.width != 64 || type->signedness != TT_SIGNLESS)
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_type *i32 = tt_i32(b->ctx), *i64 = tt_i64(b->ctx);
  tt_value *bits = tt_is_float_like(type) ? tt_arith_bitcast(b, i64, value) : tt_cast_int(b, value, i64);
  tt_value *shift = tt_constant_i64(b, 32), *halves[2];
  halves[0] = tt_arith_trunci(b, i32, bits);
  halves[1] = tt_arith_trunci(b, i32, tt_arith_shrui(b, bits, shift));
  tt_op *moved[2];
  for (int i = 0; i < 2; i++)
    moved[i] =
        tt_gpu_shuffle(b, halves[i], tt_gpu_shuffle_offset(op), tt_gpu_shuffle_width(op), tt_gpu_shuffle_mode(op));
  for (int i = 0; i < 2; i++)
    halves[i] = tt_arith_extui(b, i64, tt_result(moved[i]));
  bits = tt_arith_ori(b, tt_arith_shli(b, halves[1], shift), halves[0]);
  value = tt_is_float_like(type) ? tt_arith_bitcast(b, type, bits) : tt_cast_int(b, bits, type);
  tt_replace_results(rw, op, TT_VALUES(value, moved[0]->results[1]));
  return true;
}

void tt_add_wide_shuffle_patterns(tt_patterns *patterns) { tt_patterns_add(patterns, TT_GPU_SHUFFLE, split_shuffle); }

bool tt_gpu_split_wide_shuffles(tt_op *root, tt_arena *arena) {
  (void)arena;
  tt_patterns patterns = {0};
  tt_add_wide_shuffle_patterns(&patterns);
  tt_apply_patterns(root, &patterns);
  return true;
}
