// Replaces each spirv.module by its words, in an attribute of the gpu.module that holds it or has its name.
// gpu-module-to-binary takes them from there.

#include "Modules.h"

tt_op *tt_spirv_module_of(tt_op *gpu_module) {
  TT_FOR_OPS (op, tt_gpu_module_body(gpu_module))
    if (op->kind == TT_SPIRV_MODULE)
      return op;
  const char *name = tt_arena_printf(&gpu_module->module->arena, TT_SPIRV_PREFIX "%s", tt_symbol_name(gpu_module));
  tt_op *beside = tt_lookup_symbol(tt_parent_op(gpu_module), name);
  return beside && beside->kind == TT_SPIRV_MODULE && beside->block == gpu_module->block ? beside : NULL;
}

bool tt_serialize_spirv(tt_op *root, tt_arena *arena) {
  for (tt_op **module = tt_gpu_modules(root, arena); *module; module++) {
    tt_op *code = tt_spirv_module_of(*module);
    tt_text bytes = {0};
    bool ok = !code || tt_spirv_serialize(code, &bytes);
    if (ok && code) {
      tt_set_attr(*module, TT_SPIRV_WORDS_ATTR,
                  tt_text_attr(tt_op_context(root), TT_ATTR_STRING, bytes.chars, tt_text_length(&bytes)));
      tt_erase_op(code);
    }
    tt_text_free(&bytes);
    if (!ok)
      return false;
  }
  TT_FOR_NESTED_OPS (op, root)
    if (op->kind == TT_SPIRV_MODULE)
      return tt_op_error(
          op, "no gpu.module takes these words: put this module in one, or beside one with the name " TT_SPIRV_PREFIX
              "NAME");
  return true;
}
