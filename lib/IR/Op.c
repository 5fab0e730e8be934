// Making and changing ops, blocks and use lists. Each change tells a running rewriter which ops it may have affected.

#include "tt/IR/Rewriter.h"

#include <assert.h>
#include <string.h>

tt_module *tt_module_create(tt_context *ctx) {
  tt_arena arena = {0};
  tt_module *module = TT_NEW(&arena, tt_module);
  *module = (tt_module){.ctx = ctx, .arena = arena};
  const char name[] = "builtin.module";
  module->op = tt_create_op(module, &(tt_op_state){.info = tt_find_op_info(ctx, name, strlen(name)), .num_regions = 1});
  tt_add_block(&module->op->regions[0], TT_NO_TYPES);
  return module;
}

void tt_module_destroy(tt_module *module) {
  if (!module)
    return;
  tt_arena_free(&module->ops);
  tt_arena arena = module->arena;
  tt_arena_free(&arena);
}

static void link_use(tt_op *op, int index) {
  tt_use *use = &op->uses[index];
  tt_value *value = op->operands[index];
  *use = (tt_use){op, index, value->uses, &value->uses};
  if (use->next)
    use->next->link = &use->next;
  value->uses = use;
}

static void unlink_use(tt_op *op, int index) {
  tt_use *use = &op->uses[index];
  *use->link = use->next;
  if (use->next)
    use->next->link = use->link;
  if (op->module->rewriter) {
    tt_value *value = op->operands[index];
    tt_revisit(value->op ? value->op : value->block ? value->block->region->op : NULL);
  }
}

/// The old operands are already unlinked, and stay readable.
static void fill_operands(tt_op *op, const tt_values *groups) {
  int count = 0, num_groups = op->info->num_operand_groups;
  for (int g = 0; g < num_groups; g++)
    count += groups[g].count;
  op->operands = TT_NEW_ARRAY(&op->module->arena, tt_value *, count);
  op->uses = TT_NEW_ARRAY(&op->module->arena, tt_use, count);
  op->num_operands = 0;
  for (int g = 0; g < num_groups; g++) {
    for (int i = 0; i < groups[g].count; i++) {
      op->operands[op->num_operands] = groups[g].at[i];
      link_use(op, op->num_operands++);
    }
    op->group_starts[g + 1] = op->num_operands;
  }
}

tt_value *tt_create_value(tt_module *module, tt_type *type) {
  tt_value *value = TT_NEW(&module->arena, tt_value);
  *value = (tt_value){.type = type, .id = module->num_values++};
  return value;
}

/// A list of values has room up to the next power of two.
static tt_value *append_value(tt_module *module, tt_value ***list, int *count, tt_type *type) {
  if (!(*count & (*count - 1))) {
    tt_value **longer = TT_NEW_ARRAY(&module->arena, tt_value *, TT_MAX(2 * *count, 1));
    if (*count)
      memcpy(longer, *list, sizeof(tt_value *) * (size_t)*count);
    *list = longer;
  }
  tt_value *value = tt_create_value(module, type);
  value->index = *count;
  return (*list)[(*count)++] = value;
}

static void remove_value(tt_value **list, int *count, int index) {
  assert(!list[index]->uses);
  for (--*count; index < *count; index++) {
    list[index] = list[index + 1];
    list[index]->index = index;
  }
}

tt_value *tt_add_result(tt_op *op, tt_type *type) {
  tt_value *result = append_value(op->module, &op->results, &op->num_results, type);
  result->op = op;
  return result;
}

void tt_erase_result(tt_op *op, int index) { remove_value(op->results, &op->num_results, index); }

tt_op *tt_create_op(tt_module *module, const tt_op_state *state) {
  tt_arena *arena = &module->arena;
  tt_op *op = tt_arena_alloc(&module->ops, sizeof *op + sizeof(int) * (size_t)(state->info->num_operand_groups + 1));
  op->info = state->info;
  op->kind = state->info->kind;
  op->id = module->num_ops++;
  op->module = module;
  op->attrs = state->attrs;
  op->props = tt_arena_copy(arena, state->props, sizeof(tt_attr *) * (size_t)op->info->num_props);
  op->num_successors = state->num_successors;
  op->successors = tt_arena_copy(arena, state->successors, sizeof(tt_block *) * (size_t)op->num_successors);
  fill_operands(op, state->groups);
  for (int i = 0; i < state->results.count; i++)
    tt_add_result(op, state->results.at[i]);
  op->num_regions = state->num_regions;
  op->regions = TT_NEW_ARRAY(arena, tt_region, op->num_regions);
  for (int i = 0; i < op->num_regions; i++) {
    op->regions[i].op = op;
    if (state->bodies && state->bodies[i])
      tt_move_blocks(state->bodies[i], &op->regions[i]);
  }
  return op;
}

tt_types tt_value_types(tt_module *module, tt_values values) {
  tt_type **types = TT_NEW_ARRAY(&module->arena, tt_type *, values.count);
  for (int i = 0; i < values.count; i++)
    types[i] = values.at[i]->type;
  return (tt_types){types, values.count};
}

tt_op_state tt_state_of(const tt_op *op) {
  tt_op_state state = {.info = op->info,
                       .results = tt_value_types(op->module, tt_results(op)),
                       .attrs = op->attrs,
                       .num_regions = op->num_regions,
                       .num_successors = op->num_successors,
                       .successors = op->successors};
  for (int g = 0; g < op->info->num_operand_groups; g++)
    state.groups[g] = tt_operand_group(op, g);
  for (int i = 0; i < op->info->num_props; i++)
    state.props[i] = op->props[i];
  return state;
}

bool tt_results_are_unused(const tt_op *op) {
  for (int i = 0; i < op->num_results; i++)
    if (op->results[i]->uses)
      return false;
  return true;
}

static tt_attr **find_prop(const tt_op *op, const char *name) {
  for (int i = 0; i < op->info->num_props; i++)
    if (!strcmp(op->info->props[i].name, name))
      return &op->props[i];
  return NULL;
}

tt_attr *tt_op_attr(const tt_op *op, const char *name) {
  tt_attr **prop = find_prop(op, name);
  return prop ? *prop : tt_dict_get(op->attrs, name);
}

void tt_set_attr(tt_op *op, const char *name, tt_attr *value) {
  tt_attr **prop = find_prop(op, name);
  if (prop) {
    *prop = value;
    return;
  }
  tt_attr *dict = tt_dict_with(tt_op_context(op), op->attrs, name, value);
  op->attrs = dict->count ? dict : NULL;
}

tt_attr *tt_inherited_attr(const tt_op *op, const char *name) {
  tt_attr *attr = NULL;
  for (; op && !attr; op = tt_parent_op(op))
    attr = tt_op_attr(op, name);
  return attr;
}

/// A terminator's operands belong to the op that holds it, so that op is looked at again too.
static void operands_changed(tt_op *op) {
  tt_revisit(op);
  if (tt_has_trait(op, TT_TRAIT_TERMINATOR))
    tt_revisit(tt_parent_op(op));
}

void tt_set_operand(tt_op *op, int index, tt_value *value) {
  unlink_use(op, index);
  op->operands[index] = value;
  link_use(op, index);
  operands_changed(op);
}

void tt_set_operand_group(tt_op *op, int group, tt_values values) {
  tt_values groups[TT_MAX_GROUPS] = {0};
  for (int g = 0; g < op->info->num_operand_groups; g++)
    groups[g] = g == group ? values : tt_operand_group(op, g);
  for (int i = 0; i < op->num_operands; i++)
    unlink_use(op, i);
  fill_operands(op, groups);
  operands_changed(op);
}

void tt_add_operand(tt_op *op, tt_value *value) {
  int group = op->info->num_operand_groups - 1;
  tt_value **values = NULL;
  for (int i = op->group_starts[group]; i < op->num_operands; i++)
    arrput(values, op->operands[i]);
  arrput(values, value);
  tt_set_operand_group(op, group, tt_values_of(values));
  arrfree(values);
}

void tt_erase_operand(tt_op *op, int index) {
  for (int i = index; i + 1 < op->num_operands; i++)
    tt_set_operand(op, i, op->operands[i + 1]);
  unlink_use(op, --op->num_operands);
  for (int g = 1; g <= op->info->num_operand_groups; g++)
    op->group_starts[g] -= op->group_starts[g] > index;
  operands_changed(op);
}

void tt_replace_all_uses(tt_value *old, tt_value *replacement) {
  while (old != replacement && old->uses)
    tt_set_operand(old->uses->op, old->uses->index, replacement);
}

static void unlink_op(tt_op *op) {
  if (!op->block)
    return;
  *(op->prev ? &op->prev->next : &op->block->first) = op->next;
  *(op->next ? &op->next->prev : &op->block->last) = op->prev;
  op->block = NULL;
}

/// Takes a small step into the gap between its neighbours, since a builder's next op will follow it.
static void number_inserted_op(tt_op *op) {
  enum { STEP = 16 };
  if (!op->block->ordered)
    return;
  int low = op->prev ? op->prev->order : 0, gap = (op->next ? op->next->order : INT32_MAX) - low;
  op->order = low + (op->prev ? TT_MIN(gap / 2, STEP) : gap / 2);
  op->block->ordered = gap > 1;
}

void tt_insert_op(tt_op *op, tt_block *block, tt_op *before) {
  if (op == before)
    return;
  unlink_op(op);
  op->block = block;
  op->next = before;
  op->prev = before ? before->prev : block->last;
  *(op->prev ? &op->prev->next : &block->first) = op;
  *(before ? &before->prev : &block->last) = op;
  number_inserted_op(op);
  tt_revisit(op);
}

static void erase_contents(tt_block *block) {
  while (block->last)
    tt_erase_op(block->last);
}

void tt_erase_op(tt_op *op) {
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r])
      erase_contents(block);
  unlink_op(op);
  for (int i = 0; i < op->num_operands; i++)
    unlink_use(op, i);
}

tt_block *tt_add_block(tt_region *region, tt_types arguments) {
  tt_block *block = TT_NEW(&region->op->module->arena, tt_block);
  tt_insert_block(block, region, NULL);
  for (int i = 0; i < arguments.count; i++)
    tt_add_block_arg(block, arguments.at[i]);
  return block;
}

tt_value *tt_add_block_arg(tt_block *block, tt_type *type) {
  tt_value *arg = append_value(block->region->op->module, &block->args, &block->num_args, type);
  arg->block = block;
  return arg;
}

void tt_erase_block_arg(tt_block *block, int index) { remove_value(block->args, &block->num_args, index); }

static void unlink_block(tt_block *block) {
  if (!block->region)
    return;
  *(block->prev ? &block->prev->next : &block->region->first) = block->next;
  *(block->next ? &block->next->prev : &block->region->last) = block->prev;
}

void tt_insert_block(tt_block *block, tt_region *region, tt_block *before) {
  unlink_block(block);
  block->region = region;
  block->next = before;
  block->prev = before ? before->prev : region->last;
  *(block->prev ? &block->prev->next : &region->first) = block;
  *(before ? &before->prev : &region->last) = block;
}

void tt_erase_block(tt_block *block) {
  erase_contents(block);
  unlink_block(block);
}

void tt_move_blocks(tt_region *from, tt_region *to) {
  while (from->first)
    tt_insert_block(from->first, to, NULL);
}

/// The first op at or after `block`, which lies in region `region` of `op` or is NULL at that region's end.
static tt_op *first_op_from(const tt_op *op, int region, const tt_block *block) {
  for (;; block = op->regions[region].first) {
    for (; block; block = block->next)
      if (block->first)
        return block->first;
    if (++region >= op->num_regions)
      return NULL;
  }
}

tt_op *tt_next_nested_op(const tt_op *root, const tt_op *op) {
  enum { AHEAD = 2048, LINE = 64 }; // ops mostly lie in the order of the text, and each takes over two lines
  for (uintptr_t at = AHEAD; at < AHEAD + 3 * LINE; at += LINE)
    __builtin_prefetch((const void *)((uintptr_t)op + at));
  tt_op *next = op->num_regions ? first_op_from(op, -1, NULL) : NULL;
  while (!next && op != root) {
    const tt_block *block = op->block;
    const tt_op *parent = block->region->op;
    next = op->next ? op->next : first_op_from(parent, (int)(block->region - parent->regions), block->next);
    op = parent;
  }
  return next;
}

tt_op **tt_collect_ops(tt_op *root, tt_arena *arena) {
  tt_op **found = NULL;
  TT_FOR_NESTED_OPS (op, root)
    arrput(found, op);
  arrput(found, NULL);
  tt_op **ops = tt_arena_copy(arena, found, sizeof(tt_op *) * arrlenu(found));
  arrfree(found);
  return ops;
}
