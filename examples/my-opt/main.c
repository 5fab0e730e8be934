// tt-opt with the pass --double-by-shift, which rewrites x + x as x << 1.

#include <tt/Driver/Opt.h>
#include <tt/IR/Dialect/Arith.h>
#include <tt/IR/Rewriter.h>

static bool shift_sum(tt_rewriter *rw, tt_op *op) {
  tt_value *x = tt_arith_addi_lhs(op);
  if (x != tt_arith_addi_rhs(op) || tt_element_bits(x->type) == 1) // an i1 cannot be shifted by 1
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_replace_op(rw, op, tt_arith_shli(b, x, tt_constant_int(b, x->type, 1)));
  return true;
}

static bool double_by_shift(tt_op *root, const void *options, tt_arena *arena) {
  (void)options, (void)arena;
  tt_patterns patterns = {0};
  tt_patterns_add(&patterns, TT_ARITH_ADDI, shift_sum);
  tt_apply_patterns(root, &patterns);
  return true;
}

int main(int argc, char **argv) {
  static const tt_pass_info passes[] = {{"double-by-shift", "Rewrites x + x as x << 1", .run = double_by_shift}, {0}};
  return tt_opt_main(argc, argv, passes);
}
