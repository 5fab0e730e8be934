// Gives each kernel a spirv.entry_point_abi, which convert-gpu-to-spirv turns into its entry point's execution modes.
// One that is already given stands, but for the size of subgroups under a target.
//
// A kernel that was compiled for a target needs subgroups of a warp's size, and if it came from Triton it has its warps
// along x. Without a target, each thread is a whole subgroup for OpenCL, as in IMEX. Vulkan fixes a block's size in the
// code, and gets the known size or else one thread.

#include "Modules.h"

static void read_known_size(const tt_op *kernel, int size[3]) {
  tt_attr *known = tt_op_attr(kernel, "known_block_size");
  known = known ? known : tt_op_attr(kernel, "gpu.known_block_size");
  for (int d = 0; d < 3; d++)
    size[d] = known && known->kind == TT_ATTR_INT_ARRAY && known->count == 3 ? (int)TT_MAX(known->ints[d], 1) : 1;
}

static bool mark(tt_op *kernel, bool is_vulkan) {
  tt_context *ctx = tt_op_context(kernel);
  tt_attr *given = tt_op_attr(kernel, TT_SPIRV_ABI_ATTR);
  int lanes = tt_inherited_attr(kernel, TT_TARGET_ATTR) ? tt_warp_size(kernel) : 0;
  tt_spirv_abi abi = {0};
  if (given && (!lanes || !tt_read_spirv_abi(given, &abi)))
    return true;
  if (abi.subgroup_size && abi.subgroup_size != lanes)
    return tt_op_error(kernel, "this kernel asks for subgroups of %d, and its target has %d", abi.subgroup_size, lanes);
  abi.subgroup_size = lanes;
  if (lanes && tt_op_attr(kernel, TT_SIGNATURE_ATTR))
    abi = (tt_spirv_abi){{tt_num_warps(kernel) * lanes, 1, 1}, lanes};
  else if (is_vulkan && !given)
    read_known_size(kernel, abi.workgroup_size);
  else if (!lanes)
    tt_set_attr(kernel, "VectorComputeFunctionINTEL", tt_unit_attr(ctx));
  tt_set_attr(kernel, TT_SPIRV_ABI_ATTR, tt_spirv_abi_attr(ctx, &abi));
  return true;
}

bool tt_set_spirv_abi_attrs(tt_op *root, const tt_set_spirv_abi_attrs_options *options, tt_arena *arena) {
  bool is_vulkan;
  if (!tt_read_client_api(root, options->client_api, &is_vulkan))
    return false;
  for (tt_op **module = tt_gpu_modules(root, arena); *module; module++)
    TT_FOR_OPS (op, tt_gpu_module_body(*module))
      if (tt_is_gpu_kernel(op) && !mark(op, is_vulkan))
        return false;
  return true;
}
