// Moves the contents of all gpu.modules to one, @kernels, so that a program has one binary. A symbol whose name is
// taken, there or by a Triton kernel that will join it, gets another.

#include "Kernels.h"

#include <string.h>

static const char merged_name[] = "kernels";

static tt_attr *key_of(const tt_op *symbol) { return tt_symbol_attr(tt_op_context(symbol), tt_symbol_name(symbol)); }

/// Gives the symbols of a module names that are not `taken`. `renamed` gets each old name's new one.
static void rename_symbols(tt_op *module, tt_map *taken, tt_map *renamed, int *serial) {
  tt_context *ctx = tt_op_context(module);
  TT_FOR_OPS (op, tt_gpu_module_body(module)) {
    if (!tt_symbol_name(op))
      continue;
    tt_attr *old = key_of(op), *name = old;
    while (tt_map_get(taken, name))
      name = tt_symbol_attr(ctx, tt_arena_printf(taken->arena, "%s_%d", old->text, (*serial)++));
    tt_map_put(taken, name, op);
    tt_map_put(renamed, old, name);
    tt_set_attr(op, "sym_name", tt_string_attr(ctx, name->text));
  }
  TT_FOR_NESTED_OPS (op, module)
    for (int i = 0; op->kind != TT_GPU_LAUNCH_FUNC && i < op->info->num_props; i++)
      if (op->props[i] && op->props[i]->kind == TT_ATTR_SYMBOL && tt_map_get(renamed, op->props[i]))
        op->props[i] = tt_map_get(renamed, op->props[i]);
}

static bool merge(tt_op *root, tt_arena *arena) {
  tt_map taken = {.arena = arena}, renamings = {.arena = arena};
  tt_op *first = NULL, *rival = NULL;
  int serial = 0;
  TT_FOR_OPS (op, root->regions[0].first) {
    if (op->kind == TT_BUILTIN_MODULE && !merge(op, arena))
      return false;
    if (op->kind == TT_TRITON_FUNC)
      tt_map_put(&taken, key_of(op), op);
    else if (op->kind != TT_GPU_MODULE && tt_symbol_name(op) && !strcmp(tt_symbol_name(op), merged_name))
      rival = op;
  }
  TT_FOR_OPS_SAFE (op, root->regions[0].first) {
    if (op->kind != TT_GPU_MODULE)
      continue;
    tt_map *renamed = tt_arena_copy(arena, &(tt_map){.arena = arena}, sizeof(tt_map));
    tt_map_put(&renamings, key_of(op), renamed);
    rename_symbols(op, &taken, renamed, &serial);
    first = first ? first : op;
    while (op != first && tt_gpu_module_body(op)->first)
      tt_insert_op(tt_gpu_module_body(op)->first, tt_gpu_module_body(first), NULL);
    if (op != first)
      tt_erase_op(op);
  }
  if (!first)
    return true;
  if (rival)
    return tt_op_error(rival, "the program's kernels need the name @kernels; rename this %s", rival->info->name);
  tt_context *ctx = tt_op_context(root);
  tt_set_attr(first, "sym_name", tt_string_attr(ctx, merged_name));
  TT_FOR_NESTED_OPS (op, root) {
    const tt_map *renamed =
        op->kind == TT_GPU_LAUNCH_FUNC ? tt_map_get(&renamings, tt_op_attr(op, "kernel_module")) : NULL;
    if (!renamed || tt_enclosing_op(op, TT_TRAIT_SYMBOL_TABLE) != root)
      continue;
    tt_set_attr(op, "kernel", tt_map_get(renamed, tt_op_attr(op, "kernel")));
    tt_set_attr(op, "kernel_module", tt_symbol_attr(ctx, merged_name));
  }
  return true;
}

bool tt_gpu_merge_modules(tt_op *root, tt_arena *arena) {
  return root->kind == TT_BUILTIN_MODULE
             ? merge(root, arena)
             : tt_op_error(root, "gpu-merge-modules works on a module, not on %s", root->info->name);
}
