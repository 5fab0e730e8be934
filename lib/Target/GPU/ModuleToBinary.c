// Replaces each gpu.module, which must be at thread level, by a gpu.binary of the same name. It has an object for each
// of the module's target attributes, or else for the target that was compiled for.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Reader.h"
#include "tt/Support/Chip.h"
#include "tt/Target/AMD/Translate.h"
#include "tt/Target/GPU/Passes.h"
#include "tt/Target/GPU/Translate.h"
#include "tt/Target/Intel/Translate.h"
#include "tt/Target/LLVM/Graph.h"
#include "tt/Target/LLVM/Launch.h"
#include "tt/Target/NVIDIA/Translate.h"
#include "tt/Transforms/GPU/Lowering.h"

#include <stdio.h>
#include <string.h>

typedef struct format {
  const char *name, *other_name;
  tt_code_format code;
  const char *label; // in the #gpu.object
} format;

static const format formats[] = {{"offloading", "llvm", TT_CODE_LLVM, " offload ="},
                                 {"assembly", "isa", TT_CODE_ASSEMBLY, " assembly ="},
                                 {"binary", "bin", TT_CODE_OBJECT, " bin ="},
                                 {"fatbinary", "fatbin", TT_CODE_BINARY, ""}};

static const format *find_format(const char *name) {
  for (int i = 0; i < TT_COUNT(formats); i++)
    if (!strcmp(name, formats[i].name) || !strcmp(name, formats[i].other_name))
      return &formats[i];
  return NULL;
}

static const struct {
  const char *attribute; // that names a target
  bool (*translate)(tt_op *gpu_module, tt_code_format format, const tt_vendor_tools *tools, tt_text *code);
} vendors[] = {[TT_NVIDIA] = {"#nvvm.target", tt_nvidia_translate},
               [TT_AMD] = {"#rocdl.target", tt_amd_translate},
               [TT_INTEL] = {"#spirv.target", tt_intel_translate}};

static tt_vendor vendor_of(const tt_op *module) {
  tt_attr *target = tt_inherited_attr(module, TT_TARGET_ATTR);
  const tt_chip *chip = target && target->kind == TT_ATTR_STRING ? tt_find_chip(target->text) : NULL;
  return chip ? chip->vendor : !target && tt_inherited_attr(module, TT_SPIRV_TARGET_ENV_ATTR) ? TT_INTEL : TT_NVIDIA;
}

bool tt_translate_kernels(tt_op *gpu_module, tt_code_format code_format, const tt_vendor_tools *tools, tt_text *code) {
  return tt_lower_kernels(gpu_module) && vendors[vendor_of(gpu_module)].translate(gpu_module, code_format, tools, code);
}

static tt_attr *make_object(tt_op *module, tt_attr *target, const format *f, const char *section, const tt_text *code) {
  tt_text head = {0};
  if (target)
    tt_text_printf(&head, "%s,", target->text);
  else
    tt_text_printf(&head, "%s<chip = \"%s\">,", vendors[vendor_of(module)].attribute,
                   tt_inherited_attr(module, TT_TARGET_ATTR)->text);
  if (section && *section) {
    tt_text_puts(&head, " properties = {section = \"");
    tt_ll_escape(&head, section, strlen(section));
    tt_text_puts(&head, "\"},");
  }
  tt_text_puts(&head, f->label);
  tt_attr *object = tt_object_attr(tt_op_context(module), head.chars, code);
  tt_text_free(&head);
  return object;
}

/// Records the chip of a #nvvm.target or #rocdl.target: the oldest if it names none, and sm_90a for sm_90.
static bool choose_chip(tt_op *module, tt_attr *target) {
  const char *text = target->kind == TT_ATTR_OPAQUE ? target->text : "", *field = strstr(text, "chip");
  if (strstr(text, "#spirv.target_env") == text) {
    tt_set_attr(module, TT_TARGET_ATTR, NULL);
    tt_set_attr(module, TT_SPIRV_TARGET_ENV_ATTR, target);
    return true;
  }
  bool is_amd = strstr(text, "#rocdl.target") == text;
  if (!is_amd && strstr(text, "#nvvm.target") != text)
    return tt_op_error(module, "a module's targets must be #nvvm.target, #rocdl.target or #spirv.target_env");
  char name[32] = "";
  if (field && sscanf(field, "chip = \"%31[a-z0-9_]", name) != 1)
    return tt_op_error(module, "the chip of %s must be a name in quotes", text);
  const tt_chip *chip = tt_find_chip(!field ? (is_amd ? "gfx90a" : "sm_70") : strcmp(name, "sm_90") ? name : "sm_90a");
  if (!chip || chip->vendor != (is_amd ? TT_AMD : TT_NVIDIA))
    return tt_op_error(module, "code cannot be made for the chip '%s' of %s", name, text);
  tt_set_attr(module, TT_TARGET_ATTR, tt_string_attr(tt_op_context(module), chip->name));
  return true;
}

/// The emitters take gpu.func.
static void adopt_function(tt_op *function) {
  tt_builder b = tt_builder_before(function);
  tt_op *copy =
      tt_build(&b, &(tt_op_state){.info = tt_op_info_of(b.ctx, TT_GPU_FUNC),
                                  .props = {tt_op_attr(function, "sym_name"), tt_op_attr(function, "function_type")},
                                  .num_regions = 1,
                                  .bodies = &function->regions});
  tt_gpu_func_set_kernel(copy, tt_op_attr(function, "gpu.kernel") || tt_op_attr(function, "nvvm.kernel") ||
                                   tt_op_attr(function, "rocdl.kernel"));
  tt_erase_op(function);
  TT_FOR_BLOCKS (block, copy->regions) {
    tt_op *end = block->last;
    if (end->kind != TT_LLVM_RETURN)
      continue;
    b = tt_builder_before(end);
    tt_gpu_return(&b, tt_operands(end));
    tt_erase_op(end);
  }
}

static bool convert(tt_op *module, const format *f, tt_attr *handler, const tt_gpu_module_to_binary_options *options) {
  TT_FOR_OPS_SAFE (op, tt_gpu_module_body(module))
    if (op->kind == TT_LLVM_FUNC && op->regions->first)
      adopt_function(op);
  tt_attr *targets = tt_inherited_attr(module, TT_TARGET_ATTR) ? NULL : tt_gpu_module_targets(module), **objects = NULL;
  tt_attr *environment = tt_inherited_attr(module, TT_SPIRV_TARGET_ENV_ATTR);
  if (!tt_inherited_attr(module, TT_TARGET_ATTR) && !targets && environment)
    targets = tt_list_attr(tt_op_context(module), TT_ATTR_ARRAY, 1, &environment);
  if (!tt_inherited_attr(module, TT_TARGET_ATTR) && (!targets || !targets->count))
    return tt_op_error(module,
                       "the module records no target: compile it with tt-opt --target, or give it target attributes");
  bool ok = true;
  for (int i = 0; ok && i < (targets ? targets->count : 1); i++) {
    tt_text code = {0};
    // Lowering for one chip changes the module, so all but the last get a copy.
    tt_builder b = tt_builder_after(module);
    tt_op *source =
        targets && i + 1 < targets->count ? tt_clone(&b, module, &(tt_map){.arena = &module->module->arena}) : module;
    ok = (!targets || choose_chip(source, targets->items[i])) &&
         tt_translate_kernels(source, f->code, &(tt_vendor_tools){options->toolkit, options->l, options->opts}, &code);
    if (ok)
      arrput(objects, make_object(module, targets ? targets->items[i] : NULL, f, options->section, &code));
    tt_text_free(&code);
    if (source != module)
      tt_erase_op(source);
  }
  if (ok) {
    tt_builder b = tt_builder_before(module);
    tt_op *binary = tt_gpu_binary(&b, tt_gpu_module_sym_name(module),
                                  tt_list_attr(b.ctx, TT_ATTR_ARRAY, (int)arrlen(objects), objects));
    tt_gpu_binary_set_offloading_handler(binary, handler ? handler : tt_gpu_module_offloading_handler(module));
    tt_erase_op(module);
  }
  arrfree(objects);
  return ok;
}

bool tt_gpu_module_to_binary(tt_op *root, const tt_gpu_module_to_binary_options *options, tt_arena *arena) {
  const format *f = find_format(options->format);
  if (!f)
    return tt_op_error(root, "the format '%s' is unknown: use llvm, isa, bin or fatbin", options->format);
  bool has_handler = options->handler && *options->handler;
  tt_attr *handler = has_handler ? tt_read_attribute(tt_op_context(root), "<handler>", options->handler) : NULL;
  if (has_handler && !handler)
    return tt_op_error(root, "the handler must be an attribute, such as #gpu.select_object<0>");
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->kind == TT_GPU_MODULE && (*op)->block && !convert(*op, f, handler, options))
      return false;
  return true;
}
