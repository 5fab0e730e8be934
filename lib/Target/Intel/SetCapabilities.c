// Gives each gpu.module a spirv.target_env: what a driver of that API must accept. For OpenCL that is what IMEX assumes
// of Intel's GPUs, and for a module with a target also what its threads need. convert-gpu-to-spirv refuses code that
// needs more, and asks the driver only for what it uses. An environment that is already given stands, but under a
// target one of OpenCL gains subgroups, since our code needs them whatever the source does.

#include "Modules.h"

#include <string.h>

static const char *const opencl_capabilities[] = {"Addresses",
                                                  "Bfloat16ConversionINTEL",
                                                  "BFloat16TypeKHR",
                                                  "Float16Buffer",
                                                  "Int64",
                                                  "Int16",
                                                  "Int8",
                                                  "Kernel",
                                                  "Linkage",
                                                  "Vector16",
                                                  "GenericPointer",
                                                  "Groups",
                                                  "Float16",
                                                  "Float64",
                                                  "AtomicFloat32AddEXT",
                                                  "ExpectAssumeKHR",
                                                  "VectorAnyINTEL",
                                                  "VectorComputeINTEL"};
static const char *const opencl_extensions[] = {"SPV_EXT_shader_atomic_float_add", "SPV_KHR_bfloat16",
                                                "SPV_KHR_expect_assume", "SPV_INTEL_bfloat16_conversion",
                                                "SPV_INTEL_vector_compute"};

tt_op **tt_gpu_modules(tt_op *root, tt_arena *arena) {
  int count = root->kind == TT_GPU_MODULE;
  TT_FOR_NESTED_OPS (op, root)
    count += op->kind == TT_GPU_MODULE;
  tt_op **modules = TT_NEW_ARRAY(arena, tt_op *, count + 1), **end = modules;
  for (tt_op *op = root; end < modules + count; op = tt_next_nested_op(root, op))
    if (op->kind == TT_GPU_MODULE)
      *end++ = op;
  return modules;
}

bool tt_read_client_api(tt_op *root, const char *name, bool *is_vulkan) {
  *is_vulkan = !strcmp(name, "vulkan");
  return *is_vulkan || !strcmp(name, "opencl") || tt_op_error(root, "client-api is opencl or vulkan, not '%s'", name);
}

/// False if the environment has them already.
static bool add_subgroups(tt_spirv_vce *vce) {
  ptrdiff_t before = arrlen(vce->capabilities);
  static const char *const capabilities[] = {"SubgroupDispatch", "SubgroupShuffleINTEL"};
  for (int i = 0; i < TT_COUNT(capabilities); i++)
    if (!tt_spirv_allows(vce, capabilities[i]))
      tt_add_spirv_capability(vce, capabilities[i]);
  return arrlen(vce->capabilities) > before;
}

static void describe_opencl(tt_op *module, tt_spirv_vce *vce) {
  for (int i = 0; i < TT_COUNT(opencl_capabilities); i++)
    arrput(vce->capabilities, opencl_capabilities[i]);
  for (int i = 0; i < TT_COUNT(opencl_extensions); i++)
    arrput(vce->extensions, opencl_extensions[i]);
  if (tt_inherited_attr(module, TT_TARGET_ATTR)) {
    add_subgroups(vce);
    tt_add_spirv_capability(vce, "Int64Atomics");
  }
}

static void set_environment(tt_op *module, const tt_spirv_vce *vce, const char *api) {
  tt_text text = {0};
  tt_text_puts(&text, "#spirv.target_env<");
  tt_print_spirv_vce(vce, &text);
  tt_text_printf(&text, ", api=%s, #spirv.resource_limits<>>", api);
  tt_set_attr(module, TT_SPIRV_TARGET_ENV_ATTR,
              tt_text_attr(tt_op_context(module), TT_ATTR_OPAQUE, text.chars, tt_text_length(&text)));
  tt_text_free(&text);
}

static void describe(tt_op *module, bool is_vulkan) {
  tt_attr *given = tt_op_attr(module, TT_SPIRV_TARGET_ENV_ATTR);
  tt_spirv_vce vce = {0};
  if (given) {
    if (tt_inherited_attr(module, TT_TARGET_ATTR) && tt_read_spirv_vce(tt_op_context(module), given, &vce) &&
        tt_spirv_allows(&vce, "Kernel") && add_subgroups(&vce))
      set_environment(module, &vce, "OpenCL");
  } else if (is_vulkan) {
    arrput(vce.capabilities, "Shader");
    arrput(vce.extensions, "SPV_KHR_storage_buffer_storage_class");
    set_environment(module, &vce, "Vulkan");
  } else {
    describe_opencl(module, &vce);
    set_environment(module, &vce, "OpenCL");
  }
  tt_free_spirv_vce(&vce);
}

bool tt_set_spirv_capabilities(tt_op *root, const tt_set_spirv_capabilities_options *options, tt_arena *arena) {
  bool is_vulkan;
  if (!tt_read_client_api(root, options->client_api, &is_vulkan))
    return false;
  for (tt_op **module = tt_gpu_modules(root, arena); *module; module++)
    describe(*module, is_vulkan);
  return true;
}
