// Makes a spirv.module of a gpu.module at thread level. It needs the attributes of set-spirv-capabilities and
// set-spirv-abi-attrs. The gpu.module stays, as it tells how the kernels are launched.

#include "Emit.h"

#include "tt/Support/Chip.h"
#include "tt/Transforms/GPU/Lowering.h"

/// A kernel cannot take a bool, and takes an f16 only with an extension, so narrow numbers come as integers.
static tt_type *parameter_type(const tt_value *argument) {
  tt_context *ctx = argument->type->ctx;
  if (tt_is_address_like(argument->type) && argument->type->address_space == TT_GLOBAL_SPACE)
    return tt_spirv_pointer_type(tt_i8(ctx), "CrossWorkgroup");
  int bits = tt_lane_scalar(argument->type).width;
  return tt_intel_type(ctx, bits < 32 ? tt_container_bits(bits) : tt_lane_type(argument), 1);
}

static void add_mode(tt_builder *b, const char *kernel, const char *mode, int count, const int *numbers) {
  tt_attr *values[3];
  for (int i = 0; i < count; i++)
    values[i] = tt_i32_attr(b->ctx, numbers[i]);
  tt_build_spirv(b, TT_SPIRV_EXECUTION_MODE,
                 (tt_op_state){.props = {tt_string_attr(b->ctx, mode), tt_symbol_attr(b->ctx, kernel),
                                         tt_list_attr(b->ctx, TT_ATTR_ARRAY, count, values)}});
}

static void add_entry_point(tt_builder *b, const char *kernel, const tt_spirv_abi *abi, tt_attr **inputs) {
  tt_build_spirv(b, TT_SPIRV_ENTRY_POINT,
                 (tt_op_state){.props = {tt_string_attr(b->ctx, "Kernel"), tt_symbol_attr(b->ctx, kernel),
                                         tt_list_attr(b->ctx, TT_ATTR_ARRAY, (int)arrlen(inputs), inputs)}});
  add_mode(b, kernel, "ContractionOff", 0, NULL); // the emitter has fused what may be
  if (*abi->workgroup_size)
    add_mode(b, kernel, "LocalSize", 3, abi->workgroup_size);
  if (abi->subgroup_size)
    add_mode(b, kernel, "SubgroupSize", 1, &abi->subgroup_size);
}

static bool write_function(tt_emitter *e) {
  tt_op *kernel = e->function;
  if (!tt_is_gpu_kernel(kernel)) // nothing calls it
    return true;
  tt_spirv_abi abi;
  if (!tt_read_spirv_abi(tt_op_attr(kernel, TT_SPIRV_ABI_ATTR), &abi))
    return tt_op_error(kernel, "a kernel needs " TT_SPIRV_ABI_ATTR
                               " with a workgroup_size, a subgroup_size or neither: run --set-spirv-abi-attrs");
  if (tt_cluster_size_of(kernel) > 1)
    return tt_op_error(kernel, "SPIR-V has no clusters of blocks");
  tt_conversion *c = tt_conversion_of(e);
  tt_builder b = tt_builder_at_end(tt_spirv_module_body(c->module));
  tt_builder_locate(&b, kernel);
  tt_attr *name = tt_string_attr(b.ctx, tt_llvm_symbol(e->arena, tt_symbol_name(kernel))), **inputs = NULL;
  if (tt_map_get(&c->symbols, name))
    return tt_op_error(kernel, "%s is also the name of a built-in that this module uses: rename the kernel",
                       name->text);
  tt_attr *signature = tt_type_attr(tt_function_type(b.ctx, TT_NO_TYPES, TT_NO_TYPES));
  tt_op *function =
      tt_build_spirv(&b, TT_SPIRV_FUNC, (tt_op_state){.props = {name, signature, [4] = tt_string_attr(b.ctx, "None")}});
  tt_map_put(&c->symbols, name, function);
  tt_block *entry = tt_add_block(function->regions, TT_NO_TYPES), *old = tt_gpu_func_body(kernel);
  for (int i = 0; i < old->num_args; i++)
    tt_add_block_arg(entry, parameter_type(old->args[i]));
  bool ok = tt_build_instructions(e, function, &inputs);
  add_entry_point(&b, name->text, &abi, inputs);
  arrfree(inputs);
  return ok;
}

/// Records what the code needs, which the environment must allow.
static bool require(tt_op *gpu_module, tt_op *module, const tt_spirv_vce *allowed) {
  tt_spirv_vce needed = {0};
  tt_add_spirv_needs(module, &needed);
  bool ok = needed.minor_version <= allowed->minor_version ||
            tt_op_error(gpu_module, "this code needs SPIR-V 1.%d, which its " TT_SPIRV_TARGET_ENV_ATTR " lacks",
                        needed.minor_version);
  for (int i = 0; ok && i < arrlen(needed.capabilities); i++)
    ok = tt_spirv_allows(allowed, needed.capabilities[i]) ||
         tt_op_error(gpu_module, "this code needs the capability %s, which its " TT_SPIRV_TARGET_ENV_ATTR " lacks",
                     needed.capabilities[i]);
  tt_text text = {0};
  tt_print_spirv_vce(&needed, &text);
  tt_spirv_module_set_vce_triple(
      module, tt_text_attr(tt_op_context(module), TT_ATTR_OPAQUE, text.chars, tt_text_length(&text)));
  tt_text_free(&text);
  tt_free_spirv_vce(&needed);
  return ok;
}

static tt_op *create_module(tt_op *gpu_module, tt_arena *arena) {
  enum { PHYSICAL_64 = 2, OPENCL = 2 }; // among the cases of Ops.td
  tt_builder b = tt_builder_before(gpu_module);
  tt_attr *name = tt_string_attr(b.ctx, tt_arena_printf(arena, TT_SPIRV_PREFIX "%s", tt_symbol_name(gpu_module)));
  tt_op *module = tt_build_spirv(
      &b, TT_SPIRV_MODULE, (tt_op_state){.props = {name, tt_i32_attr(b.ctx, PHYSICAL_64), tt_i32_attr(b.ctx, OPENCL)}});
  tt_add_block(module->regions, TT_NO_TYPES);
  return module;
}

static bool convert(tt_op *gpu_module, const tt_spirv_vce *allowed, tt_arena *arena) {
  if (!tt_spirv_allows(allowed, "Kernel"))
    return tt_op_error(gpu_module, "only kernels of OpenCL and Level Zero can be made, and no shaders of Vulkan");
  tt_attr *name = tt_inherited_attr(gpu_module, TT_TARGET_ATTR);
  const tt_chip *chip = name ? tt_find_chip(name->text) : NULL;
  if (!chip || chip->vendor != TT_INTEL)
    return tt_op_error(gpu_module, "SPIR-V is made of what tt-opt --target=spirv or --target=pvc gives");
  tt_conversion c = {create_module(gpu_module, arena), {.arena = arena}, {.arena = arena}, .formats = {.arena = arena}};
  tt_llvm_target target = tt_intel_target(chip->capability, &c);
  target.write_function = write_function;
  tt_llvm_module unused;
  bool ok = tt_llvm_emit(gpu_module, &target, &unused) && require(gpu_module, c.module, allowed);
  tt_llvm_module_free(&unused);
  if (!ok)
    tt_erase_op(c.module);
  return ok;
}

bool tt_convert_lowered_kernels(tt_op *module, tt_arena *arena) {
  tt_spirv_vce allowed;
  if (!tt_read_spirv_vce(tt_op_context(module), tt_inherited_attr(module, TT_SPIRV_TARGET_ENV_ATTR), &allowed))
    return tt_op_error(module, "a gpu.module needs a " TT_SPIRV_TARGET_ENV_ATTR ": run --set-spirv-capabilities");
  bool ok = convert(module, &allowed, arena);
  tt_free_spirv_vce(&allowed);
  return ok;
}

/// A kernel on memrefs no longer fits its launches once it is lowered, so the module gets its old body back.
static bool convert_and_restore(tt_op *module, tt_arena *arena) {
  tt_region old = {.op = module};
  tt_clone_region(module->regions, &old, &(tt_map){.arena = arena});
  bool ok = tt_lower_kernels(module) && tt_convert_lowered_kernels(module, arena);
  tt_erase_block(module->regions->first);
  tt_move_blocks(&old, module->regions);
  return ok;
}

bool tt_convert_gpu_to_spirv(tt_op *root, tt_arena *arena) {
  for (tt_op **module = tt_gpu_modules(root, arena); *module; module++)
    if (!tt_spirv_module_of(*module) && !convert_and_restore(*module, arena))
      return false;
  return true;
}
