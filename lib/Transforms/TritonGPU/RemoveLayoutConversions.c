// Chooses all of a function's layouts anew, so that its ops and conversions together cost least (Layouts/Search.c), and
// rewrites it to match. Dots, the loads that feed their loops, and ops without a layout rule keep their layouts.

#include "Layouts/Graph.h"
#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/TritonGPU/Passes.h"

typedef struct tt_layout_copy {
  tt_value *value;
  struct tt_layout_copy *next;
} copy;

typedef struct rewriter {
  tt_layout_graph graph;
  tt_op **conversions;
} rewriter;

static tt_value *in_layout(rewriter *rw, tt_value *value, tt_attr *layout);

static tt_value *remember(rewriter *rw, tt_value *original, tt_value *value) {
  tt_layout_value *entry = tt_layout_value_of(&rw->graph, original);
  entry->copies = tt_arena_copy(rw->graph.arena, &(copy){value, entry->copies}, sizeof(copy));
  return value;
}

/// The copy stands beside the original, so it reads the same memory and reaches the same users.
static tt_value *repeat_op(rewriter *rw, tt_op *op, tt_attr *layout) {
  tt_attr *derived = tt_derived_layout(op, layout);
  tt_value **operands = tt_arena_copy(rw->graph.arena, op->operands, sizeof(tt_value *) * (size_t)op->num_operands);
  for (int i = 0; i < op->num_operands; i++)
    if (tt_is_tensor(operands[i]->type))
      operands[i] = in_layout(rw, operands[i], derived);
  tt_builder b = tt_builder_before(op);
  tt_value *result =
      tt_result(tt_build_like(&b, op, (tt_values){operands, op->num_operands}, TT_TYPES(tt_result(op)->type)));
  tt_set_encoding(result, layout);
  return remember(rw, tt_result(op), result);
}

static tt_value *carry_again(rewriter *rw, tt_value *value, tt_attr *layout) {
  tt_op *loop = value->op ? value->op : value->block->region->op, *yield = tt_scf_for_yield(loop);
  int index = value->op ? value->index : value->index - 1;
  tt_value *arg = tt_scf_for_add_carried(loop, in_layout(rw, tt_scf_for_inits(loop).at[index], layout));
  int added = loop->num_results - 1;
  remember(rw, tt_scf_for_carried(loop).at[index], arg);
  remember(rw, loop->results[index], loop->results[added]);
  tt_set_operand(yield, added, in_layout(rw, yield->operands[index], layout));
  return value->op ? loop->results[added] : arg;
}

static tt_value *convert(rewriter *rw, tt_value *value, tt_attr *layout) {
  tt_builder b = tt_builder_after_value(value);
  tt_value *converted = tt_convert_layout(&b, value, layout);
  if (converted != value)
    arrput(rw->conversions, converted->op);
  return remember(rw, value, converted);
}

static tt_value *in_layout(rewriter *rw, tt_value *value, tt_attr *layout) {
  const tt_layout_value *entry = tt_layout_value_of(&rw->graph, value);
  for (const copy *c = entry->copies; c; c = c->next)
    if (c->value->type->encoding == layout)
      return c->value;
  value = entry->value;
  if (!entry->free)
    return convert(rw, value, layout);
  return value->op && value->op->kind != TT_SCF_FOR ? repeat_op(rw, value->op, layout) : carry_again(rw, value, layout);
}

static bool is_replaced(const tt_layout_graph *graph, int num_values, tt_value *value) {
  return value->id < num_values && tt_is_tensor(value->type) &&
         (tt_defined_by(value, TT_TTG_CONVERT_LAYOUT) || tt_layout_value_of(graph, value)->free);
}

/// The old conversions and free values are now used only by each other.
static void erase_replaced(const tt_layout_graph *graph, tt_op **ops, int num_values) {
  tt_op **loops = NULL;
  for (; *ops; ops++) {
    tt_op *op = *ops;
    if (op->kind == TT_SCF_FOR)
      arrput(loops, op);
    for (int i = 0; op->kind == TT_SCF_FOR && i < op->num_results; i++)
      if (is_replaced(graph, num_values, op->results[i]))
        tt_set_operand(tt_scf_for_yield(op), i, tt_scf_for_carried(op).at[i]);
    if (op->kind != TT_SCF_FOR && op->num_results == 1 && is_replaced(graph, num_values, tt_result(op)))
      tt_erase_op(op);
  }
  while (arrlen(loops)) {
    tt_op *loop = arrpop(loops);
    for (int i = loop->num_results - 1; i >= 0; i--)
      if (is_replaced(graph, num_values, loop->results[i]))
        tt_scf_for_erase_carried(loop, i);
  }
  arrfree(loops);
}

/// The first op of the conversion's block that needs it, or NULL if only other blocks do.
static tt_op *first_user(const tt_op *conversion) {
  tt_op *first = NULL;
  TT_FOR_USES (use, tt_result(conversion)) {
    tt_op *user = tt_ancestor_in_block(use->op, conversion->block);
    if (user && (!first || tt_is_before(user, first)))
      first = user;
  }
  return first;
}

/// Keeps a conversion out of the loops that use it, but lets loads start before it. All places are found before any op
/// moves, since a move makes the block count its ops again.
static void sink_conversions(rewriter *rw) {
  tt_op **places = TT_NEW_ARRAY(rw->graph.arena, tt_op *, arrlen(rw->conversions));
  for (int i = 0; i < arrlen(rw->conversions); i++)
    places[i] = first_user(rw->conversions[i]);
  for (int i = 0; i < arrlen(rw->conversions); i++)
    if (places[i])
      tt_move_before(rw->conversions[i], places[i]);
}

bool tt_tritongpu_remove_layout_conversions(tt_op *function, tt_arena *arena) {
  if (!tt_has_layouts(function))
    return true;
  tt_erase_dead_ops(function);
  int num_values = function->module->num_values;
  tt_op **ops = tt_collect_ops(function, arena);
  rewriter rw = {.graph = tt_build_layout_graph(function, arena)};
  tt_search_layouts(&rw.graph);

  for (const tt_layout_node *node = rw.graph.first; node; node = node->next)
    for (const tt_layout_value *value = node->values; value; value = value->next_of_node)
      tt_set_encoding(value->value, tt_result_layout(node, TT_PRESENT));
  for (int i = 0; i < arrlen(rw.graph.operands); i++) {
    tt_layout_operand operand = rw.graph.operands[i];
    tt_value *value = in_layout(&rw, operand.op->operands[operand.index], tt_operand_layout(operand.node, TT_PRESENT));
    tt_set_operand(operand.op, operand.index, value);
  }
  erase_replaced(&rw.graph, ops, num_values);
  sink_conversions(&rw);
  arrfree(rw.conversions);
  arrfree(rw.graph.operands);
  return true;
}
