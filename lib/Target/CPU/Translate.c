// Machine code for this machine's processor. A binary's target is "cpu", and then the extensions that its code may use.

#include "Emitter/Emit.h"
#include "tt/Target/CPU/Target.h"

#include <string.h>

// At two digits a byte, the text of the binary has to stay within a token of 2^31 characters.
enum { MAX_OBJECT_BYTES = 1000 * 1000 * 1000 };

// The IR has done the loop transformations and the vectorizing. What is left is to promote the emitter's slots, to
// simplify addresses, and to hoist them.
static const char passes[] =
    "always-inline,globaldce,function(sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),loop(indvars,loop-idiom,loop-deletion),early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,simplifycfg)";

static const char *target_with_extensions(tt_arena *arena, const char *features) {
  tt_text text = {0};
  tt_text_puts(&text, TT_CPU_TARGET);
  for (const char *at = features; (at = strchr(at, '+')); at++)
    tt_text_append(&text, at, strcspn(at, ","));
  const char *target = tt_arena_printf(arena, "%s", text.chars);
  tt_text_free(&text);
  return target;
}

static bool write_binary(tt_op *module, const tt_llvm_machine *machine, const tt_text *object, tt_arena *arena,
                         tt_text *code) {
  tt_binary binary = {.target = target_with_extensions(arena, machine->features),
                      .assembly = "",
                      .object = object->chars,
                      .object_size = tt_text_length(object)};
  bool ok = binary.object_size <= MAX_OBJECT_BYTES ||
            tt_op_error(module, "a binary holds at most 1 GB of code and constants: use --emit=obj");
  TT_FOR_NESTED_OPS (op, module)
    if (ok && op->kind == TT_TRITON_FUNC && tt_is_entry(op))
      ok = tt_describe_parameters(op, arena, arraddnptr(binary.kernels, 1));
  binary.kernel_count = (int)arrlen(binary.kernels);
  if (ok)
    tt_binary_write(&binary, code);
  arrfree(binary.kernels);
  return ok;
}

static bool compile(const tt_llvm_module *llvm, tt_llvm_machine machine, tt_code_format format, tt_arena *arena,
                    tt_text *code) {
  machine.final_passes = passes;
  machine.object = format != TT_CODE_ASSEMBLY;
  if (format != TT_CODE_BINARY)
    return tt_llvm_compile(llvm, &machine, code);
  tt_text object = {0};
  bool ok = tt_llvm_compile(llvm, &machine, &object) && write_binary(llvm->op, &machine, &object, arena, code);
  tt_text_free(&object);
  return ok;
}

bool tt_cpu_translate(tt_op *module, tt_code_format format, tt_text *code) {
  tt_arena arena = {0};
  tt_llvm_machine machine;
  tt_llvm_module llvm = {0};
  tt_error error;
  bool ok = (tt_llvm_describe_host(&arena, &machine, &error) || tt_op_error(module, "%s", error.message)) &&
            tt_cpu_emit(module, &machine, format != TT_CODE_LLVM, &arena, &llvm);
  if (ok && format == TT_CODE_LLVM)
    tt_text_append(code, llvm.text.chars, tt_text_length(&llvm.text));
  else if (ok)
    ok = compile(&llvm, machine, format, &arena, code);
  tt_llvm_module_free(&llvm);
  tt_arena_free(&arena);
  return ok;
}

static void leave_declarations(tt_op *module) {
  TT_FOR_OPS_SAFE (op, module->regions[0].first) {
    if (op->kind == TT_BUILTIN_MODULE) {
      leave_declarations(op);
      continue;
    }
    if (op->kind == TT_FUNC_FUNC && op->regions[0].first && tt_function_is_public(op)) {
      tt_builder b = tt_builder_before(op);
      tt_op *declaration = tt_func_create(&b, tt_symbol_name(op), tt_function_signature(op), false);
      tt_set_attr(declaration, TT_CPU_ENTRY_ATTR, tt_unit_attr(b.ctx));
    }
    if (op->kind != TT_GPU_BINARY)
      tt_erase_op(op);
  }
}

bool tt_cpu_embed_binary(tt_op *module) {
  tt_text code = {0};
  bool ok = tt_cpu_translate(module, TT_CODE_BINARY, &code);
  if (ok) {
    leave_declarations(module);
    tt_builder b = tt_builder_at_end(module->regions[0].first);
    tt_attr *object = tt_object_attr(b.ctx, "#cpu.target,", &code);
    tt_gpu_binary(&b, TT_CPU_BINARY, tt_list_attr(b.ctx, TT_ATTR_ARRAY, 1, &object));
  }
  tt_text_free(&code);
  return ok;
}

tt_cpu_entry *tt_cpu_find_entry(tt_llvm_object *object, const char *name, tt_error *error) {
  tt_arena arena = {0};
  tt_cpu_entry *entry = (tt_cpu_entry *)tt_llvm_find(object, tt_cpu_symbol_of(&arena, name), error);
  tt_arena_free(&arena);
  return entry;
}
