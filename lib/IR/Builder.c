// Building and copying ops.

#include "tt/IR/Builder.h"

#include <string.h>

static tt_builder builder_at(tt_block *block, tt_op *before, const tt_op *located) {
  tt_builder b = {.ctx = tt_op_context(located), .module = located->module, .block = block, .before = before};
  tt_builder_locate(&b, located);
  return b;
}

tt_builder tt_builder_before(tt_op *op) { return builder_at(op->block, op, op); }
tt_builder tt_builder_after(tt_op *op) { return builder_at(op->block, op->next, op); }
tt_builder tt_builder_at_start(tt_block *block) { return builder_at(block, block->first, block->region->op); }
tt_builder tt_builder_at_end(tt_block *block) { return builder_at(block, NULL, block->region->op); }

tt_builder tt_builder_after_value(tt_value *value) {
  return value->op ? tt_builder_after(value->op) : tt_builder_at_start(value->block);
}

void tt_builder_locate(tt_builder *b, const tt_op *op) {
  b->loc = op->loc;
  b->line = op->line;
  b->column = op->column;
}

tt_op *tt_build(tt_builder *b, const tt_op_state *state) {
  tt_op *op = tt_create_op(b->module, state);
  op->loc = b->loc;
  op->line = b->line;
  op->column = b->column;
  tt_insert_op(op, b->block, b->before);
  return op;
}

tt_value *tt_build_value(tt_builder *b, const tt_op_state *state) {
  tt_op *op = tt_build(b, state);
  tt_value *folded = op->info->fold ? op->info->fold(b, op) : NULL;
  if (!folded)
    return tt_result(op);
  tt_erase_op(op);
  return folded;
}

tt_op *tt_build_like(tt_builder *b, const tt_op *op, tt_values operands, tt_types results) {
  tt_op_state state = tt_state_of(op);
  for (int g = 0; operands.count && g < op->info->num_operand_groups; g++)
    state.groups[g].at = operands.at + op->group_starts[g];
  state.results = results;
  return tt_build(b, &state);
}

static void remap_operands(tt_op *op, const tt_map *map) {
  for (int i = 0; i < op->num_operands; i++) {
    tt_value *mapped = tt_map_get(map, op->operands[i]);
    if (mapped)
      tt_set_operand(op, i, mapped);
  }
}

tt_op *tt_clone(tt_builder *b, const tt_op *op, tt_map *map) {
  tt_builder here = *b;
  tt_builder_locate(&here, op);
  tt_op_state state = tt_state_of(op);
  tt_op *copy = tt_build(&here, &state);
  remap_operands(copy, map);
  for (int i = 0; i < op->num_successors; i++) {
    tt_block *mapped = tt_map_get(map, op->successors[i]);
    if (mapped)
      copy->successors[i] = mapped;
  }
  for (int r = 0; r < op->num_regions; r++)
    tt_clone_region(&op->regions[r], &copy->regions[r], map);
  for (int i = 0; i < op->num_results; i++)
    tt_map_put(map, op->results[i], copy->results[i]);
  return copy;
}

static void clone_block_head(const tt_block *block, tt_region *to, tt_map *map) {
  // An argument that is mapped only because this block was copied before is copied again.
  bool copied_before = tt_map_get(map, block) != NULL;
  tt_block *copy = tt_add_block(to, TT_NO_TYPES);
  for (int i = 0; i < block->num_args; i++) {
    if (!copied_before && tt_map_get(map, block->args[i]))
      continue;
    tt_value *arg = tt_add_block_arg(copy, block->args[i]->type);
    arg->loc = block->args[i]->loc;
    tt_map_put(map, block->args[i], arg);
  }
  tt_map_put(map, block, copy);
}

/// A block may use a value of a block that is listed after it.
static void remap_late_values(const tt_region *from, const tt_map *map) {
  TT_FOR_BLOCKS (block, from) {
    const tt_block *copy = tt_map_get(map, block);
    TT_FOR_OPS (op, copy) {
      remap_operands(op, map);
      TT_FOR_NESTED_OPS (inner, op)
        remap_operands(inner, map);
    }
  }
}

void tt_clone_region(const tt_region *from, tt_region *to, tt_map *map) {
  TT_FOR_BLOCKS (block, from)
    clone_block_head(block, to, map);
  TT_FOR_BLOCKS (block, from) {
    tt_builder b = tt_builder_at_end(tt_map_get(map, block));
    TT_FOR_OPS (op, block)
      tt_clone(&b, op, map);
  }
  if (from->first != from->last)
    remap_late_values(from, map);
}
