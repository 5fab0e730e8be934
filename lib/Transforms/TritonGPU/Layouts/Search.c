// Improves the layouts by moves. A move offers one node a layout and spreads it through the graph, so that every node
// within reach has two choices. A minimum cut then finds the set of nodes whose change saves most. That one step
// moves conversions out of loops, to the narrow side of casts, and to where the fewest values cross.

#include "../Dots.h"
#include "Graph.h"
#include "MinCut.h"
#include "tt/IR/Dialect/Triton.h"

/// The search stops after visiting each node this often on average, so that its time stays linear.
enum { MOST_ROUNDS = 3, VISITS_PER_NODE = 48, LEAST_VISITS = 4096 };
/// Eight lanes of 16 bytes fill a cache line.
enum { LINE_LANE_BITS = 3 };

typedef struct tt_tried_layout {
  tt_attr *layout;
  int improvements;
  struct tt_tried_layout *next;
} tried_layout;

typedef struct search {
  tt_layout_graph *graph;
  int move, improvements, improvements_before_round;
  int64_t visits_left;
  tt_attr *seed;
  tt_layout_node **reached, **changed;
  tt_layout_edge **widening; // edges that lead from a small tensor to a larger one
  tt_layout_value **touched;
  tt_cut cut;
} search;

static bool has_proposal(const search *s, const tt_layout_node *node) { return node->move == s->move; }

/// Whether the move gives the node a second choice.
static bool is_open(const search *s, const tt_layout_node *node) {
  return has_proposal(s, node) && node->choice[TT_PROPOSED].main != node->choice[TT_PRESENT].main;
}

// Spreading a layout.

static void propose(search *s, tt_layout_node *node, tt_attr *main) {
  if (!main || node->rule == TT_RULE_FIXED || has_proposal(s, node))
    return;
  tried_layout tried = {main, s->improvements, node->tried};
  node->tried = tt_arena_copy(s->graph->arena, &tried, sizeof(tried));
  node->move = s->move;
  tt_choose_layout(node, TT_PROPOSED, node->op ? tt_fit_layout(node->op, main) : main);
  arrput(s->reached, node);
  if (!is_open(s, node))
    return;
  node->variable = tt_cut_add_variable(&s->cut);
  arrput(s->changed, node);
}

/// The main layout in which a node takes, or gives, tensors in `layout`. NULL if that leaves it open.
static tt_attr *main_for(const tt_layout_node *node, tt_layout_rule deriving, tt_attr *layout) {
  return node->rule == deriving ? tt_main_layout(node->op, layout) : layout;
}

static bool has_seed_shape(const search *s, const tt_layout_node *node) {
  const tt_tile_shape *a = &s->seed->layout->shape, *b = &node->choice[TT_PRESENT].main->layout->shape;
  bool same = a->rank == b->rank;
  for (int dim = 0; same && dim < a->rank; dim++)
    same = a->bits[dim] == b->bits[dim];
  return same;
}

static void spread_from(search *s, const tt_layout_node *node) {
  for (tt_layout_edge *edge = node->edges; edge; edge = edge->next_of_user) {
    tt_layout_node *source = edge->value->node;
    if (has_proposal(s, source))
      continue;
    tt_attr *main = main_for(source, TT_RULE_DERIVES_RESULTS, edge->need[TT_PROPOSED]);
    propose(s, source, main);
    if (!main)
      arrput(s->widening, edge);
  }
  for (const tt_layout_value *value = node->values; value; value = value->next_of_node)
    for (tt_layout_edge *edge = value->edges; edge; edge = edge->next_of_value) {
      if (edge->path)
        arrput(s->widening, edge);
      else if (!has_proposal(s, edge->user))
        propose(s, edge->user, main_for(edge->user, TT_RULE_DERIVES_OPERANDS, tt_result_layout(node, TT_PROPOSED)));
    }
}

/// A row's layout does not settle that of a whole tile, so only tiles of the seed's shape are reached this way.
static void spread(search *s) {
  for (int done = 0, widened = 0; done < arrlen(s->reached) || widened < arrlen(s->widening);) {
    if (done < arrlen(s->reached)) {
      spread_from(s, s->reached[done++]);
      continue;
    }
    const tt_layout_edge *edge = s->widening[widened++];
    tt_layout_node *node = has_proposal(s, edge->user) ? edge->value->node : edge->user;
    if (has_seed_shape(s, node))
      propose(s, node, s->seed);
  }
}

// Choosing who follows.

static int64_t converting_cost(const tt_layout_value *value, int which, tt_attr *need) {
  if (value->staged)
    return value->frequency *
           tt_shared_read_cost(need->layout, tt_element_bytes(value->value->type), tt_fastest_dim(value->value));
  const tt_layout *home = tt_result_layout(value->node, which)->layout;
  return value->frequency * tt_conversion_cost(home, need->layout, TT_MAX(tt_element_bytes(value->value->type), 1));
}

static tt_attr *need_of(const search *s, const tt_layout_edge *edge, int which) {
  return edge->need[is_open(s, edge->user) ? which : TT_PRESENT];
}

static bool is_first_with(const search *s, const tt_layout_edge *edge, int which) {
  const tt_layout_edge *first = edge->value->edges;
  while (need_of(s, first, which) != need_of(s, edge, which))
    first = first->next_of_value;
  return first == edge;
}

static bool is_always_needed(const search *s, const tt_layout_value *value, tt_attr *need) {
  for (const tt_layout_edge *edge = value->edges; edge; edge = edge->next_of_value)
    if (need_of(s, edge, TT_PRESENT) == need && need_of(s, edge, TT_PROPOSED) == need)
      return true;
  return false;
}

/// A cost for `a` choosing `which` while `b` does not.
static void add_disagreement(tt_cut *cut, int a, int b, int which, int64_t cost) {
  tt_cut_add_pair(cut, which ? a : b, which ? b : a, cost);
}

/// Users share a conversion, so it is charged to one more variable, which takes the value `which` if any of them does.
/// A cut cannot reward disagreement; where that would be exact, it overestimates.
static void charge_conversion(search *s, const tt_layout_value *value, tt_attr *need, int which) {
  const tt_layout_node *source = value->node;
  bool open = is_open(s, source);
  int64_t with = converting_cost(value, open ? which : TT_PRESENT, need);
  int64_t against = open ? converting_cost(value, !which, need) : with;
  if (is_always_needed(s, value, need)) {
    if (open && which == TT_PRESENT)
      tt_cut_add_cost(&s->cut, source->variable, which, with - against);
    return;
  }
  int any = tt_cut_add_variable(&s->cut);
  for (const tt_layout_edge *edge = value->edges; edge; edge = edge->next_of_value)
    if (need_of(s, edge, which) == need)
      add_disagreement(&s->cut, edge->user->variable, any, which, TT_CUT_FORBIDDEN);
  tt_cut_add_cost(&s->cut, any, which, with);
  if (against > with)
    add_disagreement(&s->cut, any, source->variable, which, against - with);
}

static void touch(search *s, tt_layout_value *value) {
  if (value->move == s->move)
    return;
  value->move = s->move;
  arrput(s->touched, value);
  for (const tt_layout_edge *edge = value->edges; edge; edge = edge->next_of_value)
    for (int which = TT_PRESENT; which <= TT_PROPOSED; which++)
      if (is_first_with(s, edge, which))
        charge_conversion(s, value, need_of(s, edge, which), which);
}

static void build_cut(search *s) {
  for (int i = 0; i < arrlen(s->changed); i++) {
    const tt_layout_node *node = s->changed[i];
    tt_cut_add_cost(&s->cut, node->variable, true, node->choice[TT_PROPOSED].cost - node->choice[TT_PRESENT].cost);
    for (tt_layout_value *value = node->values; value; value = value->next_of_node)
      touch(s, value);
    for (const tt_layout_edge *edge = node->edges; edge; edge = edge->next_of_user)
      touch(s, edge->value);
  }
}

/// The exact cost of all that the move bears on, if every open node chooses `which`.
static int64_t total_cost(const search *s, int which) {
  int64_t cost = 0;
  for (int i = 0; i < arrlen(s->changed); i++)
    cost += s->changed[i]->choice[is_open(s, s->changed[i]) ? which : TT_PRESENT].cost;
  for (int i = 0; i < arrlen(s->touched); i++) {
    const tt_layout_value *value = s->touched[i];
    for (const tt_layout_edge *edge = value->edges; edge; edge = edge->next_of_value)
      if (is_first_with(s, edge, which))
        cost += converting_cost(value, is_open(s, value->node) ? which : TT_PRESENT, need_of(s, edge, which));
  }
  return cost;
}

static void decide(search *s) {
  build_cut(s);
  tt_cut_solve(&s->cut);
  bool any = false;
  for (int i = 0; i < arrlen(s->changed); i++)
    if (tt_cut_value(&s->cut, s->changed[i]->variable))
      any = true;
    else
      s->changed[i]->move = 0;
  if (!any || total_cost(s, TT_PROPOSED) >= total_cost(s, TT_PRESENT))
    return;
  s->improvements++;
  for (int i = 0; i < arrlen(s->changed); i++) {
    tt_layout_node *node = s->changed[i];
    if (!has_proposal(s, node))
      continue;
    node->choice[TT_PRESENT] = node->choice[TT_PROPOSED];
    for (tt_layout_edge *edge = node->edges; edge; edge = edge->next_of_user)
      edge->need[TT_PRESENT] = edge->need[TT_PROPOSED];
  }
}

static bool was_tried(const search *s, const tt_layout_node *node, tt_attr *main) {
  for (const tried_layout *t = node->tried; t && t->improvements >= s->improvements_before_round; t = t->next)
    if (t->layout == main)
      return true;
  return false;
}

static void try_move(search *s, tt_layout_node *node, tt_attr *main) {
  if (!main || node->rule == TT_RULE_FIXED || main == node->choice[TT_PRESENT].main || s->visits_left < 0 ||
      was_tried(s, node, main))
    return;
  s->move++;
  s->seed = main;
  propose(s, node, main);
  spread(s);
  s->visits_left -= arrlen(s->reached);
  decide(s);
  tt_cut_clear(&s->cut);
  arrfree(s->reached);
  arrfree(s->changed);
  arrfree(s->widening);
  arrfree(s->touched);
}

// The layouts that are worth offering.

/// Those of a node's neighbours, wherever a conversion lies between.
static void offer_to_neighbours(search *s, tt_layout_node *node) {
  for (const tt_layout_value *value = node->values; value; value = value->next_of_node)
    for (const tt_layout_edge *edge = value->edges; edge; edge = edge->next_of_value)
      if (!edge->path && edge->need[TT_PRESENT] != tt_result_layout(node, TT_PRESENT))
        try_move(s, edge->user, main_for(edge->user, TT_RULE_DERIVES_OPERANDS, tt_result_layout(node, TT_PRESENT)));
  for (const tt_layout_edge *edge = node->edges; edge; edge = edge->next_of_user) {
    tt_layout_node *source = edge->value->node;
    if (edge->need[TT_PRESENT] == tt_result_layout(source, TT_PRESENT))
      continue;
    tt_attr *main = main_for(source, TT_RULE_DERIVES_RESULTS, edge->need[TT_PRESENT]);
    try_move(s, source, main ? main : tt_widened_layout(source->op, edge->need[TT_PRESENT]));
  }
}

/// Trades the bases of `threads` from `first` on that lie along the axis for the last registers that do not.
static void take_off_axis(tt_layout *layout, tt_linear_map *threads, int first, uint32_t axis) {
  int reg = layout->reg.count - 1;
  for (int i = threads->count - 1; i >= first; i--) {
    while (reg >= 0 && layout->reg.bases[reg] & axis)
      reg--;
    uint32_t basis = threads->bases[i];
    if (reg < 0 || !(basis & axis))
      continue;
    threads->bases[i] = layout->reg.bases[reg];
    layout->reg.bases[reg] = basis;
  }
}

/// A reduction or scan needs no barrier if each row stays in one warp, and fewer shuffles if in a part of one.
static void offer_whole_rows(search *s, tt_layout_node *node) {
  tt_layout layout = *node->choice[TT_PRESENT].main->layout;
  uint32_t axis = tt_tile_mask(&layout.shape, (int)tt_attr_int(tt_op_attr(node->op, "axis")));
  take_off_axis(&layout, &layout.warp, 0, axis);
  try_move(s, node, tt_layout_attr(s->graph->ctx, &layout));
  take_off_axis(&layout, &layout.lane, LINE_LANE_BITS, axis);
  try_move(s, node, tt_layout_attr(s->graph->ctx, &layout));
  if (node->op->kind == TT_TRITON_SCAN) { // and the fewest if each thread has a run of it
    tt_access_pattern rows = {.dim = (int)tt_triton_scan_axis(node->op), .width = tt_layout_registers(&layout)};
    try_move(s, node, tt_coalesced_layout(node->op->operands[0]->type, &rows));
  }
}

static void run_round(search *s) {
  for (tt_layout_node *node = s->graph->first; node; node = node->next)
    if (node->access || node->rule == TT_RULE_FIXED)
      offer_to_neighbours(s, node);
  for (tt_layout_node *node = s->graph->first; node; node = node->next) {
    offer_to_neighbours(s, node);
    if (node->access)
      try_move(s, node, tt_coalesced_layout(node->op->operands[0]->type, node->access));
  }
  for (tt_layout_node *node = s->graph->first; node; node = node->next)
    if (node->op && (node->op->kind == TT_TRITON_REDUCE || node->op->kind == TT_TRITON_SCAN))
      offer_whole_rows(s, node);
}

void tt_search_layouts(tt_layout_graph *graph) {
  search s = {.graph = graph, .visits_left = LEAST_VISITS + (int64_t)graph->num_nodes * VISITS_PER_NODE};
  for (int round = 0; round < MOST_ROUNDS; round++) {
    s.improvements_before_round = s.improvements;
    run_round(&s);
    if (s.improvements == s.improvements_before_round)
      break;
  }
  tt_cut_free(&s.cut);
}
