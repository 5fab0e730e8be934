// Gives each gpu.module a spirv.target_env: what a driver of that API must accept. For OpenCL that is what IMEX assumes
// of Intel's GPUs, and for a module with a target also what its threads need. convert-gpu-to-spirv refuses code that
// needs more, and asks the driver only for what it uses. An environment that is already given stands.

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
static const char *const thread_capabilities[] = {"SubgroupDispatch", "SubgroupShuffleINTEL", "Int64Atomics"};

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

static void describe_opencl(tt_op *module, tt_spirv_vce *vce) {
  for (int i = 0; i < TT_COUNT(opencl_capabilities); i++)
    arrput(vce->capabilities, opencl_capabilities[i]);
  for (int i = 0; i < TT_COUNT(opencl_extensions); i++)
    arrput(vce->extensions, opencl_extensions[i]);
  for (int i = 0; tt_inherited_attr(module, TT_TARGET_ATTR) && i < TT_COUNT(thread_capabilities); i++)
    tt_add_spirv_capability(vce, thread_capabilities[i]);
}

bool tt_set_spirv_capabilities(tt_op *root, const tt_set_spirv_capabilities_options *options, tt_arena *arena) {
  bool is_vulkan;
  if (!tt_read_client_api(root, options->client_api, &is_vulkan))
    return false;
  for (tt_op **module = tt_gpu_modules(root, arena); *module; module++) {
    if (tt_op_attr(*module, TT_SPIRV_TARGET_ENV_ATTR))
      continue;
    tt_spirv_vce vce = {0};
    if (is_vulkan) {
      arrput(vce.capabilities, "Shader");
      arrput(vce.extensions, "SPV_KHR_storage_buffer_storage_class");
    } else {
      describe_opencl(*module, &vce);
    }
    tt_text text = {0};
    tt_text_puts(&text, "#spirv.target_env<");
    tt_print_spirv_vce(&vce, &text);
    tt_text_printf(&text, ", api=%s, #spirv.resource_limits<>>", is_vulkan ? "Vulkan" : "OpenCL");
    tt_set_attr(*module, TT_SPIRV_TARGET_ENV_ATTR,
                tt_text_attr(tt_op_context(root), TT_ATTR_OPAQUE, text.chars, tt_text_length(&text)));
    tt_text_free(&text);
    tt_free_spirv_vce(&vce);
  }
  return true;
}
