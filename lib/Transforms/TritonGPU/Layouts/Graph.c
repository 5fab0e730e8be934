// Finds the free tensors of a function, and links the nodes that compute and use the others.

#include "Graph.h"

#include "../Dots.h"
#include "tt/Analysis/ControlFlow.h"
#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/Triton/Variant.h"

/// What a free value may take: instructions for each element, counted as a tree, and placed values.
enum { MOST_COST = 96, MOST_LEAVES = 8, LOAD_COST = 16 };

typedef struct builder {
  tt_layout_graph graph;
  const tt_axis_info *axes;
  tt_map loops_seen;
  bool has_dots;
} builder;

tt_layout_value *tt_layout_value_of(const tt_layout_graph *graph, tt_value *value) {
  while (tt_defined_by(value, TT_TTG_CONVERT_LAYOUT))
    value = tt_ttg_convert_layout_src(value->op);
  tt_layout_value **entry = &TT_AT(graph->values, value->id);
  if (!*entry) {
    *entry = TT_NEW(graph->arena, tt_layout_value);
    (*entry)->value = value;
  }
  return *entry;
}

// Free values.

/// Beyond MOST_COST for an op that is never repeated.
static int repeating_cost(builder *b, const tt_op *op) {
  tt_type *type = tt_result(op)->type;
  switch (op->kind) {
  case TT_ARITH_CONSTANT:
  case TT_UB_POISON:
  case TT_TRITON_SPLAT:
  case TT_TRITON_MAKE_RANGE:
  case TT_TRITON_EXPAND_DIMS:
  case TT_TRITON_RESHAPE:
  case TT_TRITON_TRANS:
  case TT_TRITON_BROADCAST: return 1;
  case TT_TTG_LOCAL_LOAD: return MOST_COST;
  case TT_TRITON_LOAD:
    // A second load of what is not even an element for each thread finds it in the cache.
    if (type->num_elements < 1 << tt_layout_threads(tt_layout_of(type)).count && !(tt_effects(op) & TT_TRAIT_ORDERED) &&
        !tt_is_staged_load(op, &b->loops_seen))
      return LOAD_COST;
    return MOST_COST + 1;
  case TT_TRITON_ELEMENTWISE_INLINE_ASM: return MOST_COST + 1;
  default: return tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && tt_is_pure(op) ? tt_element_cost(op) : MOST_COST + 1;
  }
}

static void judge_result(builder *b, const tt_op *op) {
  tt_layout_value *result = tt_layout_value_of(&b->graph, tt_result(op));
  int cost = repeating_cost(b, op), leaves = 0;
  for (int i = 0; i < op->num_operands && cost <= MOST_COST; i++) {
    if (!tt_is_tensor(op->operands[i]->type))
      continue;
    const tt_layout_value *operand = tt_layout_value_of(&b->graph, op->operands[i]);
    leaves += operand->free ? operand->leaves : 1;
    if (op->kind == TT_TRITON_BROADCAST && tt_result(op)->type->num_elements > op->operands[0]->type->num_elements)
      cost += operand->free ? operand->cost / 2 : 0;
    else
      cost += operand->free ? operand->cost : MOST_COST;
  }
  result->free = cost <= MOST_COST && leaves <= MOST_LEAVES;
  result->cost = cost;
  result->leaves = leaves;
}

static void set_carried_free(const tt_layout_graph *graph, const tt_op *loop, int index, bool free) {
  tt_flow flow = tt_flow_of(loop, TT_SCF_FOR_FIRST_INIT + index);
  for (int t = 0; t < flow.count; t++) {
    tt_layout_value *target = tt_layout_value_of(graph, flow.targets[t]);
    target->free = free;
    target->cost = 1;
  }
}

/// Returns true if a value that was carried as free is given one that is not.
static bool judge_carried(const tt_layout_graph *graph, const tt_op *loop, tt_value *const *sources) {
  bool changed = false;
  for (int i = 0; i < loop->num_results; i++) {
    if (!tt_is_tensor(sources[i]->type) || !tt_layout_value_of(graph, loop->results[i])->free)
      continue;
    const tt_layout_value *source = tt_layout_value_of(graph, sources[i]);
    if (!source->free || source->leaves) {
      set_carried_free(graph, loop, i, false);
      changed = true;
    }
  }
  return changed;
}

/// The integers and pointers that a loop carries count as free until that is disproved.
static void find_free_values(builder *b, tt_op *function) {
  TT_FOR_NESTED_OPS (op, function)
    for (int i = 0; op->kind == TT_SCF_FOR && i < op->num_results; i++)
      if (tt_is_tensor(op->results[i]->type))
        set_carried_free(&b->graph, op, i, !tt_is_float_like(op->results[i]->type));
  for (bool again = true; again;) {
    again = false;
    TT_FOR_NESTED_OPS (op, function) {
      if (op->kind == TT_SCF_FOR)
        judge_carried(&b->graph, op, op->operands + TT_SCF_FOR_FIRST_INIT);
      else if (op->kind == TT_SCF_YIELD && tt_parent_op(op)->kind == TT_SCF_FOR)
        again |= judge_carried(&b->graph, tt_parent_op(op), op->operands);
      else if (op->num_results == 1 && op->kind != TT_TTG_CONVERT_LAYOUT && tt_is_tensor(tt_result(op)->type))
        judge_result(b, op);
    }
  }
}

// Nodes and edges.

tt_attr *tt_layout_along(const tt_layout_path *path, tt_attr *layout) {
  return path ? tt_derived_layout(path->op, tt_layout_along(path->before, layout)) : layout;
}

void tt_choose_layout(tt_layout_node *node, int which, tt_attr *main) {
  tt_layout_choice *choice = &node->choice[which];
  *choice = (tt_layout_choice){main, main, 0};
  if (node->op) {
    choice->derived = tt_derived_layout(node->op, main);
    choice->cost = node->access ? tt_access_cost(node->access, main->layout) : tt_compute_cost(node->op, main->layout);
    choice->cost = tt_without_repeats(choice->cost, main->layout, node->same);
    for (const tt_shared_work *work = node->shared_work; work; work = work->next)
      choice->cost += tt_without_repeats(work->cost * tt_layout_registers(main->layout), main->layout, work->same);
    choice->cost *= node->frequency;
  }
  for (tt_layout_edge *edge = node->edges; edge; edge = edge->next_of_user)
    edge->need[which] = tt_layout_along(edge->path, tt_operand_layout(node, which));
}

static tt_layout_node *add_node(tt_layout_graph *graph, tt_layout_rule rule, tt_attr *layout) {
  tt_layout_node *node = TT_NEW(graph->arena, tt_layout_node);
  node->rule = rule;
  node->choice[TT_PRESENT].main = layout;
  *(graph->last ? &graph->last->next : &graph->first) = node;
  graph->num_nodes++;
  return graph->last = node;
}

static void place(tt_layout_value *value, tt_layout_node *node) {
  value->node = node;
  value->frequency = tt_block_frequency(tt_value_block(value->value));
  value->next_of_node = node->values;
  node->values = value;
}

static void add_edges(tt_layout_graph *graph, tt_layout_node *user, tt_layout_value *value,
                      const tt_layout_path *path) {
  if (!value->free) {
    tt_layout_edge *edge = TT_NEW(graph->arena, tt_layout_edge);
    *edge = (tt_layout_edge){user, value, path, .next_of_user = user->edges, .next_of_value = value->edges};
    user->edges = value->edges = edge;
    return;
  }
  const tt_op *op = value->value->op;
  if (value->leaves && tt_layout_rule_of(op) == TT_RULE_DERIVES_OPERANDS)
    path = tt_arena_copy(graph->arena, &(tt_layout_path){op, path}, sizeof(tt_layout_path));
  for (int i = 0; value->leaves && i < op->num_operands; i++)
    if (tt_is_tensor(op->operands[i]->type))
      add_edges(graph, user, tt_layout_value_of(graph, op->operands[i]), path);
}

/// NULL if the targets are free.
static tt_layout_node *meeting_node(tt_layout_graph *graph, tt_flow flow) {
  tt_layout_value *first = tt_layout_value_of(graph, flow.targets[0]);
  if (first->free || first->node)
    return first->node;
  tt_layout_node *node = add_node(graph, TT_RULE_SAME, first->value->type->encoding);
  for (int t = 0; t < flow.count; t++)
    place(tt_layout_value_of(graph, flow.targets[t]), node);
  return node;
}

/// Gives a node the free values that it is the first to need.
static void add_shared_work(builder *b, tt_layout_node *node, tt_value *operand) {
  tt_layout_value *value = tt_is_tensor(operand->type) ? tt_layout_value_of(&b->graph, operand) : NULL;
  const tt_op *op = value && value->free && !value->counted ? value->value->op : NULL;
  if (!op || !tt_has_trait(op, TT_TRAIT_ELEMENTWISE) || op->block != node->op->block)
    return;
  value->counted = true;
  uint32_t same = tt_repeating_bits(b->axes, value->value) | tt_counting_bits(b->axes, op);
  tt_shared_work **work = &node->shared_work;
  while (*work && (*work)->same != same)
    work = &(*work)->next;
  if (same && !*work)
    *work = tt_arena_copy(b->graph.arena, &(tt_shared_work){.same = same}, sizeof **work);
  if (same)
    (*work)->cost += tt_element_cost(op);
  for (int i = 0; i < op->num_operands; i++)
    add_shared_work(b, node, op->operands[i]);
}

/// NULL if the op keeps its layouts.
static tt_layout_node *op_node(builder *b, const tt_op *op) {
  tt_type *type = tt_main_type(op);
  if (type && tt_is_staged_load(op, &b->loops_seen))
    tt_layout_value_of(&b->graph, tt_result(op))->staged = true;
  if (!type || tt_is_staged_load(op, &b->loops_seen))
    return NULL;
  tt_layout_node *node = add_node(&b->graph, tt_layout_rule_of(op), tt_fit_layout(op, type->encoding));
  node->op = op;
  node->frequency = tt_op_attr(op, TT_UNLIKELY_ATTR) ? 0 : tt_block_frequency(op->block);
  if (tt_is_tensor_access(op)) {
    tt_access_pattern pattern = tt_access_pattern_of(b->axes, op);
    pattern.bounds_speed = !b->has_dots;
    node->access = tt_arena_copy(b->graph.arena, &pattern, sizeof(pattern));
  }
  if (!b->has_dots && (node->access || tt_has_trait(op, TT_TRAIT_ELEMENTWISE))) {
    if (op->num_results == 1 && (op->kind == TT_TRITON_LOAD || tt_is_pure(op)))
      node->same = node->access ? node->access->same : tt_repeating_bits(b->axes, tt_result(op));
    for (int i = 0; i < op->num_operands; i++)
      add_shared_work(b, node, op->operands[i]);
  }
  for (int i = 0; i < op->num_results; i++)
    if (tt_is_tensor(op->results[i]->type))
      place(tt_layout_value_of(&b->graph, op->results[i]), node);
  return node;
}

static void add_op(builder *b, tt_op *op) {
  tt_layout_graph *graph = &b->graph;
  if (op->kind == TT_TTG_CONVERT_LAYOUT ||
      (op->kind != TT_SCF_FOR && op->num_results == 1 && tt_is_tensor(tt_result(op)->type) &&
       tt_layout_value_of(graph, tt_result(op))->free))
    return;
  tt_layout_node *own = op_node(b, op), *node = NULL;
  for (int i = 0; i < op->num_operands; i++) {
    tt_type *type = op->operands[i]->type;
    if (!tt_is_tensor(type))
      continue;
    tt_flow flow = tt_flow_of(op, i);
    if (flow.count)
      node = meeting_node(graph, flow);
    else if (tt_takes_any_layout(op, i)) // a histogram's mask goes with its values
      node = node && op->kind == TT_TRITON_HISTOGRAM ? node : add_node(graph, TT_RULE_SAME, type->encoding);
    else
      node = own ? own : add_node(graph, TT_RULE_FIXED, type->encoding);
    if (!node)
      continue;
    arrput(graph->operands, ((tt_layout_operand){op, i, node}));
    add_edges(graph, node, tt_layout_value_of(graph, op->operands[i]), NULL);
  }
}

tt_layout_graph tt_build_layout_graph(tt_op *function, tt_arena *arena) {
  builder b = {.graph = {.ctx = tt_op_context(function),
                         .arena = arena,
                         .values = tt_new_table(arena, function->module->num_values)},
               .axes = tt_analyze_axes(function, arena),
               .loops_seen = {.arena = arena},
               .has_dots = tt_holds_dot(function)};
  find_free_values(&b, function);
  TT_FOR_NESTED_OPS (op, function)
    add_op(&b, op);
  for (tt_layout_node *node = b.graph.first; node; node = node->next) {
    tt_choose_layout(node, TT_PRESENT, node->choice[TT_PRESENT].main);
    for (tt_layout_edge *edge = node->edges; edge; edge = edge->next_of_user)
      if (!edge->value->node)
        place(edge->value, add_node(&b.graph, TT_RULE_FIXED, edge->value->value->type->encoding));
  }
  return b.graph;
}
