// Reads a module, and turns the gpu.modules in it into machine code.

#include "tt/Driver/Driver.h"

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Reader.h"
#include "tt/Support/File.h"
#include "tt/Support/Pages.h"
#include "tt/Target/CPU/Target.h"
#include "tt/Target/GPU/Passes.h"
#include "tt/Target/Intel/Translate.h"
#include "tt/Target/LLVM/Launch.h"

#include "Run.h"

#include <string.h>

tt_module *tt_load_module(tt_context *ctx, const char *path) {
  const char *name = path && strcmp(path, "-") ? path : "<stdin>";
  size_t size;
  const char *mapped = name == path ? tt_arena_map_file(tt_context_arena(ctx), path, &size) : NULL;
  if (mapped && size <= TT_MAX_TEXT_BYTES)
    return tt_read_module(ctx, name, mapped, size, TT_READ_IN_PLACE | TT_READ_MAPPED);
  tt_text text = {0};
  tt_error error;
  if (tt_read_text_file(path, TT_MAX_TEXT_BYTES, &text, &error)) {
    tt_arena_adopt(tt_context_arena(ctx), stbds_header(text.chars));
    return tt_read_module(ctx, name, text.chars, tt_text_length(&text), TT_READ_IN_PLACE);
  }
  tt_report(ctx, &(tt_diagnostic){TT_SEVERITY_ERROR, error.message, .module = &(tt_module){.file_name = name}});
  tt_text_free(&text);
  return NULL;
}

static bool has_host_code(tt_module *module) {
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == TT_FUNC_FUNC && op->regions->first && tt_parent_op(op)->kind != TT_GPU_MODULE &&
        tt_inherited_attr(op, TT_TARGET_ATTR))
      return true;
  return false;
}

bool tt_embed_code(tt_module *module, const tt_vendor_tools *tools, bool is_linked) {
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == TT_GPU_BINARY && !strcmp(tt_symbol_name(op), TT_CPU_BINARY))
      return true;
  if (tt_is_for_cpu(module->op))
    return (is_linked ? tt_cpu_embed_binary : tt_cpu_embed_for_loading)(module->op);
  tt_arena arena = {0};
  tt_gpu_module_to_binary_options options = {
      .format = "fatbin", .opts = tools->options, .l = tools->libraries, .toolkit = tools->toolkit};
  bool ok = tt_gpu_module_to_binary(module->op, &options, &arena);
  tt_arena_free(&arena);
  return ok && (!has_host_code(module) || tt_cpu_embed_binary(module->op));
}

static bool extract(tt_op *op, tt_code_format format, tt_text *out) {
  tt_binary *binary = tt_embedded_binary(op, &op->module->arena);
  if (!binary)
    return false;
  if (format == TT_CODE_ASSEMBLY && *binary->assembly)
    tt_text_puts(out, binary->assembly);
  else if (format == TT_CODE_OBJECT && binary->object_size && !binary->constants_size)
    tt_text_append(out, binary->object, binary->object_size);
  else if (format != TT_CODE_ASSEMBLY || !tt_spirv_disassemble(binary->object, binary->object_size, out))
    return tt_op_error(op, "this binary does not hold that form of the code: translate tt-opt's output instead");
  return true;
}

bool tt_translate(tt_module *module, tt_code_format format, tt_text *out) {
  tt_op *code = NULL;
  TT_FOR_NESTED_OPS (op, module->op) {
    if (op->kind != TT_GPU_MODULE && op->kind != TT_GPU_BINARY)
      continue;
    if (code && format != TT_CODE_BINARY)
      return tt_op_error(op, "only --emit=binary can hold the code of a second gpu.module");
    code = op;
  }
  bool for_cpu = !code && (tt_is_for_cpu(module->op) || has_host_code(module));
  if (for_cpu && format != TT_CODE_BINARY)
    return tt_cpu_translate(module->op, format, out);
  if (!code && !for_cpu)
    return tt_op_error(module->op, "there is no gpu.module to translate: run tt-opt --target first");
  if (format != TT_CODE_BINARY)
    return code->kind == TT_GPU_BINARY ? extract(code, format, out)
                                       : tt_translate_kernels(code, format, &(tt_vendor_tools){0}, out);
  if (!(for_cpu ? tt_cpu_embed_for_loading(module->op) : tt_embed_code(module, &(tt_vendor_tools){0}, false)))
    return false;
  if (out)
    tt_print_module(module, TT_PRINT_LOCATIONS, out);
  return true;
}
