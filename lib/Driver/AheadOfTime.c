// One program of several modules, each lowered for another target, as a header or in its saved form.

#include "Compile.h"

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Reader.h"
#include "tt/Target/CPU/Target.h"

static bool same_parameters(const tt_kernel *a, const tt_kernel *b) {
  return !strcmp(a->name, b->name) && a->parameter_count == b->parameter_count &&
         !memcmp(a->parameters, b->parameters, sizeof *a->parameters * (size_t)a->parameter_count);
}

/// The host's code is linked once for all targets, so it must be the same.
static bool same_entries(const tt_target_code *a, const tt_target_code *b) {
  if (a->host || b->host)
    return a->host && b->host && a->host->object_size == b->host->object_size &&
           !memcmp(a->host->object, b->host->object, a->host->object_size);
  bool same = a->binary_count == b->binary_count;
  for (int i = 0; same && i < a->binary_count; i++) {
    same = a->binaries[i].kernel_count == b->binaries[i].kernel_count;
    for (int k = 0; same && k < a->binaries[i].kernel_count; k++)
      same = same_parameters(&a->binaries[i].kernels[k], &b->binaries[i].kernels[k]);
  }
  return same;
}

#ifdef __aarch64__
#define COMMON_PROCESSOR "cortex-a53"
#else
#define COMMON_PROCESSOR "x86-64-v3"
#endif

static bool add_module(tt_package *package, tt_module *module, const char *prefix, bool is_linked, tt_arena *arena) {
  if (!tt_lowered_target(module))
    return tt_op_error(module->op, "there is no gpu.module to translate: run tt-opt --target first");
  tt_set_symbol_prefix(module, prefix);
  // The host's side of a GPU's program computes little, and is to run on other machines than this.
  if (!tt_is_for_cpu(module->op) && !tt_op_attr(module->op, TT_PROCESSOR_ATTR))
    tt_set_attr(module->op, TT_PROCESSOR_ATTR, tt_string_attr(tt_op_context(module->op), COMMON_PROCESSOR));
  if (!tt_embed_code(module, &(tt_vendor_tools){0}, is_linked) || !tt_add_to_package(package, module, arena))
    return false;
  const tt_target_code *first = package->codes, *last = &arrlast(package->codes);
  if (first != last && !(first->binary_count && last->binary_count))
    return tt_op_error(module->op, "the CPU cannot be one of several targets, since its pointers mean other memory");
  return same_entries(first, last) ||
         tt_op_error(module->op, "its entries, or their code for the host, differ from those of the first input");
}

static bool write_header(const tt_package *package, const tt_op *op, const char *prefix, tt_text *out) {
  for (int i = 0; i < package->code_count; i++)
    if (package->codes[i].host)
      package->codes[i].host->object_size = 0;
  tt_text bytes = {0};
  tt_package_write(package, &bytes);
  tt_error error;
  tt_program *program = tt_program_load(bytes.chars, tt_text_length(&bytes), &error);
  bool ok = (program && (program->item_count || tt_fail(&error, "the module has no kernel and no public function"))) ||
            tt_op_error(op, "%s", error.message);
  if (ok)
    tt_write_header(program, prefix ? prefix : "launch_", out);
  tt_program_free(program);
  tt_text_free(&bytes);
  return ok;
}

void tt_set_symbol_prefix(tt_module *module, const char *prefix) {
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == TT_GPU_BINARY && !strcmp(tt_symbol_name(op), TT_CPU_BINARY))
      return; // its symbols are made
  if (prefix)
    tt_set_attr(module->op, TT_CPU_PREFIX_ATTR, tt_string_attr(tt_op_context(module->op), prefix));
}

static bool has_only_kernels(tt_module *module) {
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == TT_FUNC_FUNC && tt_parent_op(op)->kind != TT_GPU_MODULE)
      return false;
  return tt_lowered_target(module) && !tt_is_for_cpu(module->op);
}

/// A build can then link every header's object, without knowing what its source holds.
static bool write_empty_object(tt_context *ctx, tt_text *out) {
  tt_module *empty = tt_read_module(ctx, "<empty>", "", 0, 0);
  bool ok = tt_cpu_translate(empty->op, TT_CODE_OBJECT, out);
  tt_module_destroy(empty);
  return ok;
}

bool tt_translate_program(tt_module *const *modules, int count, tt_program_format format, const char *prefix,
                          tt_text *out) {
  if (format == TT_PROGRAM_HOST_OBJECT && has_only_kernels(*modules))
    return write_empty_object(tt_op_context((*modules)->op), out);
  tt_arena arena = {0};
  tt_package package = {0};
  bool ok = true;
  for (int i = 0; ok && i < count; i++)
    ok = add_module(&package, modules[i], prefix, format != TT_PROGRAM_SAVED, &arena);
  const tt_binary *host = ok ? package.codes->host : NULL;
  if (host && host->constants_size && format != TT_PROGRAM_SAVED)
    ok = tt_op_error((*modules)->op, "this binary's constants cannot be linked: translate tt-opt's output instead");
  else if (ok && format == TT_PROGRAM_HEADER)
    ok = write_header(&package, (*modules)->op, prefix, out);
  else if (ok && format == TT_PROGRAM_SAVED)
    tt_package_write(&package, out);
  else if (host)
    tt_text_append(out, host->object, host->object_size);
  tt_free_package_arrays(&package);
  tt_arena_free(&arena);
  return ok;
}
