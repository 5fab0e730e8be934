// Replaces each gpu.module, which must be at thread level, by a gpu.binary of the same name.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Reader.h"
#include "tt/Support/Chip.h"
#include "tt/Target/AMD/Translate.h"
#include "tt/Target/GPU/Passes.h"
#include "tt/Target/GPU/Translate.h"
#include "tt/Target/LLVM/Graph.h"
#include "tt/Target/LLVM/Launch.h"
#include "tt/Target/NVIDIA/Translate.h"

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

static bool is_for_amd(const tt_op *module) {
  tt_attr *target = tt_inherited_attr(module, TT_TARGET_ATTR);
  const tt_chip *chip = target && target->kind == TT_ATTR_STRING ? tt_find_chip(target->text) : NULL;
  return chip && chip->vendor == TT_AMD;
}

bool tt_translate_kernels(tt_op *gpu_module, tt_code_format code_format, const tt_vendor_tools *tools, tt_text *code) {
  return (is_for_amd(gpu_module) ? tt_amd_translate : tt_nvidia_translate)(gpu_module, code_format, tools, code);
}

static tt_attr *make_object(tt_op *module, const format *f, const char *section, const tt_text *code) {
  tt_text head = {0};
  tt_text_printf(&head, "#%s.target<chip = \"%s\">,", is_for_amd(module) ? "rocdl" : "nvvm",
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

static bool convert(tt_op *module, const format *f, tt_attr *handler, const tt_gpu_module_to_binary_options *options) {
  tt_context *ctx = tt_op_context(module);
  tt_text code = {0};
  bool ok =
      tt_translate_kernels(module, f->code, &(tt_vendor_tools){options->toolkit, options->l, options->opts}, &code);
  if (ok) {
    tt_attr *object = make_object(module, f, options->section, &code);
    tt_builder b = tt_builder_before(module);
    tt_op *binary = tt_gpu_binary(&b, tt_gpu_module_sym_name(module), tt_list_attr(ctx, TT_ATTR_ARRAY, 1, &object));
    tt_gpu_binary_set_offloading_handler(binary, handler);
    tt_erase_op(module);
  }
  tt_text_free(&code);
  return ok;
}

static tt_attr *read_attribute(tt_context *ctx, const char *text, tt_arena *arena) {
  text = tt_arena_printf(arena, "module attributes {gpu.handler = %s} {}", text);
  tt_module *holder = tt_read_module(ctx, "<handler>", text, strlen(text), 0);
  if (!holder)
    return NULL;
  tt_attr *attr = tt_op_attr(holder->op, "gpu.handler");
  tt_module_destroy(holder);
  return attr;
}

bool tt_gpu_module_to_binary(tt_op *root, const tt_gpu_module_to_binary_options *options, tt_arena *arena) {
  const format *f = find_format(options->format);
  if (!f)
    return tt_op_error(root, "the format '%s' is unknown: use llvm, isa, bin or fatbin", options->format);
  bool has_handler = options->handler && *options->handler;
  tt_attr *handler = has_handler ? read_attribute(tt_op_context(root), options->handler, arena) : NULL;
  if (has_handler && !handler)
    return tt_op_error(root, "the handler must be an attribute, such as #gpu.select_object<0>");
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->kind == TT_GPU_MODULE && (*op)->block && !convert(*op, f, handler, options))
      return false;
  return true;
}
