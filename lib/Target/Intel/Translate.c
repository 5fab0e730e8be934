// Takes a gpu.module through the spirv dialect to words.

#include "Modules.h"

#include "tt/Target/LLVM/Launch.h"

static tt_attr *words_of(tt_op *module, tt_arena *arena) {
  if (!tt_op_attr(module, TT_SPIRV_WORDS_ATTR) && !tt_spirv_module_of(module) &&
      !(tt_set_spirv_capabilities(module, &(tt_set_spirv_capabilities_options){"opencl"}, arena) &&
        tt_set_spirv_abi_attrs(module, &(tt_set_spirv_abi_attrs_options){"opencl"}, arena) &&
        tt_convert_lowered_kernels(module, arena)))
    return NULL;
  if (!tt_serialize_spirv(module, arena))
    return NULL;
  tt_attr *words = tt_op_attr(module, TT_SPIRV_WORDS_ATTR);
  if (words->kind == TT_ATTR_STRING)
    return words;
  tt_op_error(module, TT_SPIRV_WORDS_ATTR " must be a string of SPIR-V's words");
  return NULL;
}

static bool make_binary(tt_op *module, tt_attr *words, tt_arena *arena, tt_text *code) {
  tt_binary binary = {.target = tt_inherited_attr(module, TT_TARGET_ATTR)->text,
                      .assembly = "",
                      .object = words->text,
                      .object_size = words->length};
  if (!tt_describe_kernels(module, arena, &binary))
    return false;
  tt_binary_write(&binary, code);
  return true;
}

bool tt_intel_translate(tt_op *gpu_module, tt_code_format format, const tt_vendor_tools *tools, tt_text *code) {
  (void)tools;
  if (format == TT_CODE_LLVM)
    return tt_op_error(gpu_module, "SPIR-V is written without LLVM: tt-opt --convert-gpu-to-spirv shows its last IR");
  tt_arena arena = {0};
  tt_attr *words = words_of(gpu_module, &arena);
  bool ok = words;
  if (ok && format == TT_CODE_ASSEMBLY)
    ok = tt_spirv_disassemble(words->text, words->length, code) ||
         tt_op_error(gpu_module, TT_SPIRV_WORDS_ATTR " holds no SPIR-V that this build knows");
  else if (ok && format == TT_CODE_BINARY && tt_inherited_attr(gpu_module, TT_TARGET_ATTR))
    ok = make_binary(gpu_module, words, &arena, code);
  else if (ok) // without a target there are no launch facts
    tt_text_append(code, words->text, words->length);
  tt_arena_free(&arena);
  return ok;
}
