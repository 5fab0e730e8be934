// Triton 2 wrote its kernels as func.func. They become tt.func where a module has Triton's ops or pointers, and nothing
// that only a whole program or a lowered kernel has.

#include "Upgrades.h"

static bool is_in(const tt_op *op, tt_dialect *dialect) { return op->kind / 256 == dialect->id; }

static bool has_type(tt_values values, bool (*test)(tt_type *)) {
  for (int i = 0; i < values.count; i++)
    if (test(values.at[i]->type))
      return true;
  return false;
}

static bool is_triton_2(const tt_op *root) {
  bool found = false;
  TT_FOR_NESTED_OPS (op, root) {
    tt_values args = op->num_regions && op->regions[0].first ? tt_block_args(op->regions[0].first) : TT_NO_VALUES;
    if (op->kind == TT_TRITON_FUNC || op->kind == TT_GPU_MODULE || is_in(op, &tt_linalg_dialect) ||
        is_in(op, &tt_memref_dialect) || is_in(op, &tt_vector_dialect) || has_type(args, tt_is_any_memref) ||
        has_type(args, tt_is_address_like))
      return false;
    found |= is_in(op, &tt_triton_dialect) || is_in(op, &tt_ttg_dialect) || has_type(args, tt_is_pointer_like);
  }
  return found;
}

void tt_upgrade_functions(tt_module *module) {
  if (tt_op_attr(module->op, TT_TARGET_ATTR) || !is_triton_2(module->op))
    return;
  // The ops of each pair declare the same operands and attributes.
  static const int pairs[][2] = {
      {TT_FUNC_FUNC, TT_TRITON_FUNC}, {TT_FUNC_RETURN, TT_TRITON_RETURN}, {TT_FUNC_CALL, TT_TRITON_CALL}};
  TT_FOR_NESTED_OPS (op, module->op)
    for (int i = 0; i < TT_COUNT(pairs); i++)
      if (op->kind == pairs[i][0]) {
        op->kind = pairs[i][1];
        op->info = tt_op_info_of(module->ctx, op->kind);
      }
  tt_upgrade_loose_types(module);
}
