// Replaces each gpu.launch by a gpu.launch_func. The body becomes a kernel whose parameters are the values that it took
// from outside, in a gpu.module of its own unless the launch names one. The symbols that it refers to are copied there.

#include "Kernels.h"

#include "tt/IR/Reader.h"

#include <string.h>

/// The symbols of a module, by their names as attributes.
typedef struct table {
  tt_op *op;
  tt_map symbols, suffixes;
} table;

typedef struct outliner {
  tt_arena *arena;
  tt_attr *data_layout;
  tt_map tables;
  table *host;
  tt_op *last; // after which the next gpu.module goes
} outliner;

static tt_attr *key_of(const table *t, const char *name) { return tt_symbol_attr(tt_op_context(t->op), name); }
static tt_op *find(const table *t, const char *name) { return tt_map_get(&t->symbols, key_of(t, name)); }
static void enter(table *t, tt_op *symbol) { tt_map_put(&t->symbols, key_of(t, tt_symbol_name(symbol)), symbol); }

static table *table_of(outliner *o, tt_op *module) {
  table *t = tt_map_get(&o->tables, module);
  if (t)
    return t;
  tt_map_put(&o->tables, module, t = TT_NEW(o->arena, table));
  *t = (table){module, {.arena = o->arena}, {.arena = o->arena}};
  TT_FOR_OPS (op, module->regions[0].first)
    if (tt_symbol_name(op))
      enter(t, op);
  return t;
}

/// `other` has names that may be copied into `t`, or is NULL.
static const char *fresh_name(outliner *o, table *t, const table *other, const char *stem) {
  int *suffix = tt_map_get(&t->suffixes, key_of(t, stem));
  if (!suffix)
    tt_map_put(&t->suffixes, key_of(t, stem), suffix = TT_NEW(o->arena, int));
  const char *name = stem;
  while (find(t, name) || (other && find(other, name) && find(other, name)->kind != TT_GPU_MODULE))
    name = tt_arena_printf(o->arena, "%s_%d", stem, (*suffix)++);
  return name;
}

static tt_op *module_for(outliner *o, tt_op *launch, const char *name) {
  tt_op *module = tt_gpu_launch_module(launch) ? find(o->host, name) : NULL;
  if (module && module->kind == TT_GPU_MODULE)
    return module;
  tt_builder b = tt_builder_after(o->last);
  tt_builder_locate(&b, launch);
  o->last = module = tt_gpu_module(&b, fresh_name(o, o->host, NULL, name));
  if (!module->regions[0].first)
    tt_add_block(module->regions, TT_NO_TYPES);
  tt_set_attr(module, "dlti.dl_spec", o->data_layout);
  enter(o->host, module);
  return module;
}

static void copy_referenced(outliner *o, table *to, tt_attr *attr) {
  for (int i = 0; attr && (attr->kind == TT_ATTR_ARRAY || attr->kind == TT_ATTR_DICT) && i < attr->count; i++)
    copy_referenced(o, to, attr->items[i]);
  tt_op *symbol = attr && attr->kind == TT_ATTR_SYMBOL && !find(to, attr->text) ? find(o->host, attr->text) : NULL;
  if (!symbol || tt_has_trait(symbol, TT_TRAIT_SYMBOL_TABLE) || symbol->kind == TT_GPU_BINARY)
    return;
  tt_builder b = tt_builder_at_end(to->op->regions[0].first);
  enter(to, tt_clone(&b, symbol, &(tt_map){.arena = o->arena}));
}

/// The copies follow the kernel, so the walk reaches them too.
static void copy_symbols(outliner *o, table *to, tt_op *kernel) {
  for (tt_op *op = kernel; op; op = tt_next_nested_op(to->op, op)) {
    copy_referenced(o, to, op->attrs);
    for (int i = 0; i < op->info->num_props; i++)
      copy_referenced(o, to, op->props[i]);
  }
}

static void note_sizes(tt_op *kernel, const char *name, tt_values sizes) {
  int64_t numbers[3];
  for (int i = 0; i < 3; i++)
    if (!tt_match_int(sizes.at[i], &numbers[i]) || numbers[i] < 0 || numbers[i] > INT32_MAX)
      return;
  tt_set_attr(kernel, name, tt_int_array_attr(tt_i32(tt_op_context(kernel)), (tt_ints){numbers, 3}));
}

/// Gives the body the kernel's arguments in place of the launch's: parameters first, then memory.
static void rebind(outliner *o, tt_op *kernel, int ids, tt_values captured) {
  static tt_value *(*const builders[])(tt_builder *, tt_gpu_dimension) = {tt_gpu_block_id,   tt_gpu_thread_id,
                                                                          tt_gpu_grid_dim,   tt_gpu_block_dim,
                                                                          tt_gpu_cluster_id, tt_gpu_cluster_dim_blocks};
  tt_block *body = tt_gpu_func_body(kernel);
  tt_builder b = tt_builder_at_start(body);
  tt_map map = {.arena = o->arena};
  int count = body->num_args;
  for (int i = 0; i < captured.count; i++)
    tt_map_put(&map, captured.at[i], tt_add_block_arg(body, captured.at[i]->type));
  for (int i = 0; i < count; i++)
    if (i >= ids || body->args[i]->uses) {
      tt_value *replacement = i < ids ? builders[i / 3](&b, i % 3) : tt_add_block_arg(body, body->args[i]->type);
      tt_replace_all_uses(body->args[i], replacement);
    }
  while (count--)
    tt_erase_block_arg(body, 0);
  TT_FOR_NESTED_OPS (op, kernel)
    for (int i = 0; i < op->num_operands; i++)
      tt_set_operand(op, i, tt_mapped(&map, op->operands[i]));
}

static tt_op *make_kernel(outliner *o, tt_op *launch, table *device, const char *name, tt_values captured) {
  tt_gpu_launch_info info = tt_gpu_launch_info_of(launch);
  tt_builder b = tt_builder_at_end(device->op->regions[0].first);
  tt_builder_locate(&b, launch);
  tt_type *signature = tt_function_type(b.ctx, tt_value_types(b.module, captured), TT_NO_TYPES);
  tt_op *kernel = tt_build(&b, &(tt_op_state){.info = tt_op_info_of(b.ctx, TT_GPU_FUNC),
                                              .props = {tt_string_attr(b.ctx, name), tt_type_attr(signature)},
                                              .num_regions = 1});
  tt_gpu_func_set_kernel(kernel, true);
  tt_set_attr(kernel, "workgroup_attributions", tt_op_attr(launch, "workgroup_attributions"));
  note_sizes(kernel, "known_block_size", info.block);
  note_sizes(kernel, "known_grid_size", info.grid);
  tt_move_blocks(launch->regions, kernel->regions);
  rebind(o, kernel, TT_GPU_CLUSTER_IDS + 2 * info.cluster.count, captured);
  TT_FOR_BLOCKS (block, kernel->regions) {
    tt_op *end = block->last;
    if (end->kind != TT_GPU_TERMINATOR)
      continue;
    b = tt_builder_before(end);
    tt_gpu_return(&b, TT_NO_VALUES);
    tt_erase_op(end);
  }
  enter(device, kernel);
  return kernel;
}

static void outline(outliner *o, tt_op *launch, const char *stem) {
  const char *name = tt_gpu_launch_function(launch) ? tt_gpu_launch_function(launch) : stem;
  table *device =
      table_of(o, module_for(o, launch, tt_gpu_launch_module(launch) ? tt_gpu_launch_module(launch) : name));
  tt_value **captured = tt_captured_values(launch, o->arena);
  name = fresh_name(o, device, o->host, name);
  copy_symbols(o, device, make_kernel(o, launch, device, name, tt_values_of(captured)));
  tt_builder b = tt_builder_before(launch);
  tt_gpu_launch_info info = tt_gpu_launch_info_of(launch);
  tt_op *call = tt_gpu_launch_func(&b, &info, tt_symbol_name(device->op), name, tt_values_of(captured));
  call->attrs = launch->attrs;
  tt_replace_results(NULL, launch, tt_results(call));
  tt_set_attr(o->host->op, "gpu.container_module", tt_unit_attr(b.ctx));
  arrfree(captured);
}

/// Inner launches go first.
static void outline_within(outliner *o, tt_op *op, const char *stem) {
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r])
      TT_FOR_OPS_SAFE (inner, block)
        outline_within(o, inner, stem);
  if (op->kind == TT_GPU_LAUNCH)
    outline(o, op, stem);
}

static void outline_module(outliner *o, tt_op *module) {
  TT_FOR_OPS (op, module->regions[0].first) {
    if (op->kind == TT_BUILTIN_MODULE)
      outline_module(o, op);
    if (!tt_has_trait(op, TT_TRAIT_FUNCTION))
      continue;
    o->host = table_of(o, module);
    o->last = op;
    outline_within(o, op, tt_arena_printf(o->arena, "%s_kernel", tt_symbol_name(op)));
  }
}

bool tt_gpu_kernel_outlining(tt_op *root, const tt_gpu_kernel_outlining_options *options, tt_arena *arena) {
  if (root->kind != TT_BUILTIN_MODULE)
    return tt_op_error(root, "gpu-kernel-outlining works on a module, not on %s", root->info->name);
  outliner o = {.arena = arena, .tables.arena = arena};
  const char *layout = options->data_layout_str;
  if (*layout && (strstr(layout, "#dlti.dl_spec<") != layout ||
                  !(o.data_layout = tt_read_attribute(tt_op_context(root), "<data-layout-str>", layout))))
    return tt_op_error(root, "data-layout-str must be one #dlti.dl_spec<...>, not '%s'", layout);
  outline_module(&o, root);
  return true;
}
