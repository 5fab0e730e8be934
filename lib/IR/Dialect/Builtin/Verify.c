// Modules and functions, and the attributes that say how their kernels are launched.

#include "../Checks.h"
#include "../GPU/Memory.h"

enum { MAX_WARPS = 32, MAX_CLUSTER = 16, MAX_PACKED_BYTES = 48 << 10 };

static bool check_number(const tt_op *op, const char *name, int64_t least, int64_t most) {
  tt_attr *attr = tt_op_attr(op, name);
  if (attr && (attr->kind != TT_ATTR_NUMBER || !tt_is_integer_like(attr->type)))
    return tt_op_error(op, "%s must be an integer", name);
  return !attr || tt_check_range(op, name, tt_attr_int(attr), least, most);
}

static bool check_kind(const tt_op *op, const char *name, tt_attr_kind kind, const char *expected) {
  tt_attr *attr = tt_op_attr(op, name);
  return !attr || attr->kind == kind || tt_op_error(op, "%s must be %s", name, expected);
}

bool tt_module_verify(tt_op *op) {
  return check_number(op, TT_NUM_WARPS_ATTR, 1, MAX_WARPS) && check_number(op, TT_NUM_STAGES_ATTR, 0, INT32_MAX) &&
         check_number(op, TT_SHARED_ATTR, 0, INT32_MAX) && check_number(op, TT_CLUSTER_ATTR, 1, MAX_CLUSTER) &&
         check_kind(op, TT_TARGET_ATTR, TT_ATTR_STRING, "a string");
}

static bool check_launch_function(const tt_op *op) {
  tt_type *signature = tt_function_signature(op);
  const tt_block *body = op->regions[0].first;
  bool ok = body && !body->next && signature->results.count >= TT_LAUNCH_EXTRAS;
  for (int i = 0; ok && i < TT_LAUNCH_EXTRAS; i++)
    ok = tt_is_scalar_integer(signature->results.at[i]);
  return ok || tt_op_error(op, "a launch function has one block, and first returns a condition and three block counts");
}

static bool check_launch(const tt_op *op) {
  tt_attr *signature = tt_op_attr(op, TT_SIGNATURE_ATTR);
  if (signature && (signature->kind != TT_ATTR_TYPE || signature->type->kind != TT_TYPE_FUNCTION))
    return tt_op_error(op, TT_SIGNATURE_ATTR " must be a function type");
  if (tt_is_launch_function(op))
    return check_launch_function(op);
  if (!tt_op_attr(op, TT_LAUNCH_ATTR))
    return true;
  const tt_op *function = tt_launch_function_of(op);
  return (function && tt_has_trait(function, TT_TRAIT_FUNCTION) && tt_is_launch_function(function)) ||
         tt_op_error(op, TT_LAUNCH_ATTR " must name a function that is marked " TT_LAUNCH_FUNCTION_ATTR);
}

static bool check_packing(const tt_op *op) {
  if (!tt_op_attr(op, TT_PACKS_ATTR))
    return true;
  if (op->kind != TT_GPU_FUNC || tt_warp_size(op) != 32 ||
      tt_attr_int_or(tt_inherited_attr(op, TT_CLUSTER_ATTR), 1) > 1)
    return tt_op_error(op, TT_PACKS_ATTR " is for a gpu.func on an NVIDIA GPU, without clusters");
  int64_t shared = tt_attr_int_or(tt_inherited_attr(op, TT_SHARED_ATTR), 0);
  return check_number(op, TT_PACKS_ATTR, 1,
                      TT_MIN(MAX_WARPS / TT_MAX(tt_num_warps(op), 1), MAX_PACKED_BYTES / TT_MAX(shared, 1)));
}

static int return_kind(const tt_op *function) {
  switch (function->kind) {
  case TT_GPU_FUNC: return TT_GPU_RETURN;
  case TT_FUNC_FUNC: return TT_FUNC_RETURN;
  case TT_LLVM_FUNC: return TT_LLVM_RETURN;
  default: return TT_TRITON_RETURN;
  }
}

bool tt_function_verify(tt_op *op) {
  tt_type *signature = tt_function_signature(op);
  if (!tt_module_verify(op) || !check_kind(op, TT_VARIANT_OF_ATTR, TT_ATTR_SYMBOL, "a symbol") || !check_launch(op) ||
      !check_packing(op))
    return false;
  if (!op->regions[0].first && op->kind != TT_GPU_FUNC)
    return true;
  tt_types arguments = signature->inputs;
  return (op->kind != TT_GPU_FUNC || tt_check_gpu_memory(op, &arguments)) &&
         tt_check_region(op, 0, (tt_region_rule){arguments, return_kind(op), signature->results, true});
}
