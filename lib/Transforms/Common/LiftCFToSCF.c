// Rebuilds a region of several blocks as one block of scf.if and scf.while, and copies no block twice.
//
// After any piece of the new code, control is on its way to one of a set of blocks, and a selector says which. A block
// is placed as soon as the piece holds all forward edges into it: under an scf.if on the selector, unless it is the
// only one in the set. That is within the piece of its immediate dominator, so the values that it uses are in scope.
// A block with a back edge wraps its piece in an scf.while. A loop with two entries leaves the region as it was.

#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/Common/Passes.h"

enum { MAX_NESTING = 100 };

typedef struct node {
  tt_block *block; // NULL for the way out of the region
  int id, forward_edges;
  bool on_path, heads_loop, placed;
} node;

typedef struct target {
  node *node;
  int edges;
  tt_values args;
} target;

typedef struct flow {
  target *targets;
  int count;
  tt_value *selector; // the id of the target; may be NULL if there is only one
} flow;

typedef struct lifter {
  tt_arena *arena;
  tt_map nodes, values;
  node exit;
  const tt_op *exit_op; // one of the terminators that leave the region
  int nesting;
  bool failed;
} lifter;

typedef struct search_step {
  node *node;
  int next_successor;
} search_step;

static node *add_node(lifter *l, tt_block *block, int id) {
  node *n = TT_NEW(l->arena, node);
  *n = (node){.block = block, .id = id, .on_path = true};
  tt_map_put(&l->nodes, block, n);
  const tt_op *end = block->last;
  if (tt_is_branch(end))
    return n;
  l->failed |= end->num_successors || (l->exit_op && l->exit_op->info != end->info);
  l->exit_op = end;
  return n;
}

/// Searches depth first, to tell forward edges from back edges.
static node *find_edges(lifter *l, tt_block *entry) {
  int count = 1;
  node *first = add_node(l, entry, count);
  search_step *path = NULL;
  arrput(path, ((search_step){first, 0}));
  while (arrlen(path)) {
    search_step *top = &arrlast(path);
    const tt_op *end = top->node->block->last;
    if (top->next_successor == end->num_successors) {
      arrpop(path).node->on_path = false;
      continue;
    }
    tt_block *successor = end->successors[top->next_successor++];
    node *n = tt_map_get(&l->nodes, successor);
    if (n && n->on_path) {
      n->heads_loop = true;
      continue;
    }
    if (!n)
      arrput(path, ((search_step){n = add_node(l, successor, ++count), 0}));
    n->forward_edges++;
  }
  arrfree(path);
  return first;
}

// Flows

static flow flow_to(lifter *l, node *n, tt_values args) {
  tt_value **mapped = TT_NEW_ARRAY(l->arena, tt_value *, args.count);
  for (int i = 0; i < args.count; i++)
    mapped[i] = tt_mapped(&l->values, args.at[i]);
  return (flow){tt_arena_copy(l->arena, &(target){n, 1, {mapped, args.count}}, sizeof(target)), 1, NULL};
}

static target *find_target(const flow *f, const node *n) {
  for (int i = 0; i < f->count; i++)
    if (f->targets[i].node == n)
      return &f->targets[i];
  return NULL;
}

static flow without(lifter *l, const flow *f, const node *n) {
  flow rest = {TT_NEW_ARRAY(l->arena, target, f->count), 0, f->selector};
  for (int i = 0; i < f->count; i++)
    if (f->targets[i].node != n)
      rest.targets[rest.count++] = f->targets[i];
  return rest;
}

static tt_value *selector_of(tt_builder *b, const flow *f) {
  return f->count > 1 ? f->selector : tt_constant_i32(b, f->count ? f->targets[0].node->id : 0);
}

static tt_value *goes_to(tt_builder *b, const flow *f, const node *n) {
  tt_value *selector = selector_of(b, f);
  return tt_arith_cmpi(b, TT_CMPI_EQ, selector, tt_constant_i32(b, n->id));
}

/// The values of `f` for each target of `all`, and then the selector, as an array to be freed.
static tt_value **pack(tt_builder *b, const flow *f, const flow *all) {
  tt_value **values = NULL;
  for (int i = 0; i < all->count; i++) {
    const target *wanted = &all->targets[i], *own = find_target(f, wanted->node);
    for (int a = 0; a < wanted->args.count; a++)
      arrput(values, own ? own->args.at[a] : tt_ub_poison(b, wanted->args.at[a]->type));
  }
  if (all->count > 1)
    arrput(values, selector_of(b, f));
  return values;
}

/// Gives `op` the results that `packed` lists, and makes them the values of `f`.
static void unpack_results(tt_op *op, tt_values packed, flow *f) {
  for (int i = 0; i < packed.count; i++)
    tt_add_result(op, packed.at[i]->type);
  tt_value **next = op->results;
  for (int i = 0; i < f->count; i++)
    if (f->targets[i].args.count) {
      f->targets[i].args.at = next;
      next += f->targets[i].args.count;
    }
  f->selector = f->count > 1 ? *next : NULL;
}

/// Ends the branches of an scf.if, and gives the flow after it.
static flow join(lifter *l, tt_op *branch, const flow sides[2]) {
  flow all = {TT_NEW_ARRAY(l->arena, target, sides[0].count + sides[1].count), 0, NULL};
  for (int s = 0; s < 2; s++)
    for (int i = 0; i < sides[s].count; i++) {
      target *known = find_target(&all, sides[s].targets[i].node);
      if (known)
        known->edges += sides[s].targets[i].edges;
      else
        all.targets[all.count++] = sides[s].targets[i];
    }
  for (int s = 0; s < 2; s++) {
    tt_builder b = tt_builder_at_end(branch->regions[s].first);
    tt_value **values = pack(&b, &sides[s], &all);
    tt_scf_yield(&b, tt_values_of(values));
    arrfree(values);
  }
  unpack_results(branch, tt_operands(tt_scf_if_then(branch)->last), &all);
  return all;
}

// Placing blocks

static flow advance(lifter *l, tt_builder *b, flow f);

static flow advance_within(lifter *l, tt_block *block, flow f) {
  tt_builder b = tt_builder_at_end(block);
  l->failed |= ++l->nesting > MAX_NESTING;
  f = advance(l, &b, f);
  l->nesting--;
  return f;
}

static flow follow_edge(lifter *l, const tt_op *branch, int successor) {
  return flow_to(l, tt_map_get(&l->nodes, branch->successors[successor]), tt_cf_successor_operands(branch, successor));
}

/// Tests the cases from successor `first` on.
static flow place_switch(lifter *l, tt_builder *b, const tt_op *op, int first) {
  l->failed |= l->nesting + first > MAX_NESTING;
  if (first == op->num_successors || l->failed)
    return advance(l, b, follow_edge(l, op, 0));
  tt_value *flag = tt_mapped(&l->values, tt_cf_switch_flag(op));
  tt_value *matches = tt_arith_cmpi(b, TT_CMPI_EQ, flag, tt_constant_bits(b, flag->type, tt_cf_switch_case(op, first)));
  tt_op *branch = tt_scf_if(b, TT_NO_TYPES, matches, true);
  flow sides[2] = {advance_within(l, tt_scf_if_then(branch), follow_edge(l, op, first))};
  tt_builder otherwise = tt_builder_at_end(tt_scf_if_else(branch));
  sides[1] = place_switch(l, &otherwise, op, first + 1);
  return join(l, branch, sides);
}

static flow place_block(lifter *l, tt_builder *b, const tt_block *block, tt_values args) {
  for (int i = 0; i < args.count; i++)
    tt_map_put(&l->values, block->args[i], args.at[i]);
  const tt_op *end = block->last;
  for (const tt_op *op = block->first; op != end; op = op->next)
    tt_clone(b, op, &l->values);
  tt_builder_locate(b, end);
  if (!tt_is_branch(end))
    return flow_to(l, &l->exit, tt_operands(end));
  if (end->kind == TT_CF_BR)
    return follow_edge(l, end, 0);
  if (end->kind == TT_CF_SWITCH)
    return place_switch(l, b, end, 1);
  tt_op *branch = tt_scf_if(b, TT_NO_TYPES, tt_mapped(&l->values, tt_cf_cond_br_condition(end)), true);
  flow sides[2];
  for (int s = 0; s < 2; s++)
    sides[s] = advance_within(l, branch->regions[s].first, follow_edge(l, end, s));
  return join(l, branch, sides);
}

static flow place_loop(lifter *l, tt_builder *b, const target *head) {
  tt_op *loop = tt_scf_while(b, TT_NO_TYPES, head->args);
  tt_block *before = tt_add_block(&loop->regions[0], tt_value_types(b->module, head->args));
  tt_builder inside = tt_builder_at_end(before);
  l->nesting++;
  flow f = advance_within(l, before, place_block(l, &inside, head->node->block, tt_block_args(before)));
  l->nesting--;
  const target *back = find_target(&f, head->node);
  l->failed |= !back;
  if (l->failed)
    return f;
  tt_value **values = pack(&inside, &f, &f);
  tt_scf_condition(&inside, goes_to(&inside, &f, head->node), tt_values_of(values));
  unpack_results(loop, tt_values_of(values), &f);
  arrfree(values);
  tt_block *after = tt_add_block(&loop->regions[1], tt_value_types(b->module, tt_results(loop)));
  inside = tt_builder_at_end(after);
  tt_scf_yield(&inside,
               back->args.count ? (tt_values){&after->args[back->args.at[0]->index], back->args.count} : TT_NO_VALUES);
  return without(l, &f, head->node);
}

static target *ready_target(const flow *f) {
  for (int i = 0; i < f->count; i++) {
    const node *n = f->targets[i].node;
    if (n->block && !n->placed && f->targets[i].edges == n->forward_edges)
      return &f->targets[i];
  }
  return NULL;
}

/// Places every block that `f` alone leads to.
static flow advance(lifter *l, tt_builder *b, flow f) {
  for (target *next; !l->failed && (next = ready_target(&f));) {
    if (f.count == 1) {
      next->node->placed = true;
      f = next->node->heads_loop ? place_loop(l, b, next) : place_block(l, b, next->node->block, next->args);
      continue;
    }
    tt_op *branch = tt_scf_if(b, TT_NO_TYPES, goes_to(b, &f, next->node), true);
    flow sides[2] = {[1] = without(l, &f, next->node)};
    sides[0] = advance_within(l, tt_scf_if_then(branch), (flow){next, 1, NULL});
    f = join(l, branch, sides);
  }
  return f;
}

static void lift_region(tt_region *region, tt_arena *arena) {
  lifter l = {.arena = arena, .nodes = {.arena = arena}, .values = {.arena = arena}};
  tt_block *entry = region->first;
  node *first = find_edges(&l, entry);
  if (l.failed || !l.exit_op)
    return;
  first->forward_edges++;
  tt_block *lifted = tt_add_block(region, tt_value_types(region->op->module, tt_block_args(entry)));
  for (int i = 0; i < entry->num_args; i++)
    lifted->args[i]->loc = entry->args[i]->loc;
  flow f = advance_within(&l, lifted, flow_to(&l, first, tt_block_args(lifted)));
  if (l.failed || f.count != 1 || f.targets[0].node != &l.exit) {
    tt_erase_block(lifted);
    return;
  }
  tt_builder b = tt_builder_at_end(lifted);
  tt_builder_locate(&b, l.exit_op);
  tt_build_like(&b, l.exit_op, f.targets[0].args, TT_NO_TYPES);
  while (region->first != lifted)
    tt_erase_block(region->first);
}

static void lift_within(tt_op *op, tt_arena *arena) {
  for (int r = 0; r < op->num_regions; r++) {
    tt_region *region = &op->regions[r];
    TT_FOR_BLOCKS (block, region)
      TT_FOR_OPS (inner, block)
        lift_within(inner, arena);
    if (region->first != region->last && op->kind != TT_UNKNOWN_OP)
      lift_region(region, arena);
  }
}

bool tt_lift_cf_to_scf(tt_op *root, tt_arena *arena) {
  lift_within(root, arena);
  return true;
}
