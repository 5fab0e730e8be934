// Checks that a value is defined on every path to its uses. Dominators are found as in Cooper, Harvey and Kennedy,
// "A Simple, Fast Dominance Algorithm", and each block gets the range of numbers of the blocks that it dominates.

#include "VerifierParts.h"

typedef struct node {
  tt_block *block;
  int position; // in the region
  int finish;   // in postorder, from 1; 0 if unreachable
  bool seen;
  int next_successor;
  struct node *dominator;
  int first, size, used; // the range, and how much of it is dealt out
} node;

typedef struct checker {
  tt_arena *arena;
  tt_map nodes; // of the blocks of regions that have several
} checker;

static int count_successors(const tt_block *block) { return block->last ? block->last->num_successors : 0; }
static node *successor(const checker *c, const node *n, int i) {
  return tt_map_get(&c->nodes, n->block->last->successors[i]);
}

/// Returns the number of reachable blocks.
static int find_postorder(const checker *c, node *entry, int count, node **order) {
  node **stack = TT_NEW_ARRAY(c->arena, node *, count);
  int depth = 0, finished = 0;
  entry->seen = true;
  for (stack[depth++] = entry; depth;) {
    node *n = stack[depth - 1];
    if (n->next_successor == count_successors(n->block)) {
      order[finished++] = n;
      n->finish = finished;
      depth--;
      continue;
    }
    node *next = successor(c, n, n->next_successor++);
    if (!next->seen)
      stack[depth++] = next;
    next->seen = true;
  }
  return finished;
}

static node *common_dominator(node *a, node *b) {
  while (a != b) {
    if (a->finish < b->finish)
      a = a->dominator;
    else
      b = b->dominator;
  }
  return a;
}

static void find_dominators(const checker *c, node **order, int count) {
  for (bool changed = true; changed;) {
    changed = false;
    for (int i = count; i--;)
      for (int s = 0; s < count_successors(order[i]->block); s++) {
        node *next = successor(c, order[i], s);
        node *dominator = next->dominator ? common_dominator(next->dominator, order[i]) : order[i];
        changed |= dominator != next->dominator;
        next->dominator = dominator;
      }
  }
}

static void number_tree(node **order, int count) {
  for (int i = 0; i < count; i++) {
    order[i]->size++;
    if (order[i]->dominator)
      order[i]->dominator->size += order[i]->size;
  }
  for (int i = count - 1; i--;) {
    node *parent = order[i]->dominator;
    order[i]->first = parent->first + 1 + parent->used;
    parent->used += order[i]->size;
  }
}

static void analyze_region(checker *c, const tt_region *region) {
  int count = 0;
  TT_FOR_BLOCKS (block, region) {
    node *n = TT_NEW(c->arena, node);
    *n = (node){.block = block, .position = count++};
    tt_map_put(&c->nodes, block, n);
  }
  node **order = TT_NEW_ARRAY(c->arena, node *, count);
  count = find_postorder(c, tt_map_get(&c->nodes, region->first), count, order);
  find_dominators(c, order, count);
  number_tree(order, count);
}

/// An unreachable block may use the values of reachable blocks and of those listed before it, so no value feeds itself.
static bool dominates(checker *c, const tt_block *a, const tt_block *b) {
  if (!tt_map_get(&c->nodes, a))
    analyze_region(c, a->region);
  const node *x = tt_map_get(&c->nodes, a), *y = tt_map_get(&c->nodes, b);
  if (!y->finish)
    return x->finish || x->position < y->position;
  return x->finish && x->first <= y->first && y->first < x->first + x->size;
}

static bool is_erased(const tt_value *value) {
  tt_values siblings = value->op ? tt_results(value->op) : value->block ? tt_block_args(value->block) : TT_NO_VALUES;
  return !tt_value_block(value) || value->index >= siblings.count || siblings.at[value->index] != value;
}

static bool verify_use(checker *c, const tt_op *op, int index) {
  const tt_value *value = op->operands[index];
  if (is_erased(value))
    return tt_op_error(op, "operand %d of %s has been erased", index, op->info->name);
  const tt_block *home = tt_value_block(value);
  const tt_op *user = op;
  while (user->block && user->block->region != home->region) {
    user = tt_parent_op(user);
    if (tt_has_trait(user, TT_TRAIT_ISOLATED) || !user->block)
      return tt_op_error(op, "operand %d of %s is defined in a region that does not hold this op; yield it from there",
                         index, op->info->name);
  }
  bool defined = user->block == home ? !value->op || tt_is_before(value->op, user) : dominates(c, home, user->block);
  return defined || tt_op_error(op, "operand %d of %s is not defined on every path to it; move its definition up",
                                index, op->info->name);
}

bool tt_verify_dominance(tt_op *root, tt_arena *arena) {
  checker c = {arena, {.arena = arena}};
  TT_FOR_NESTED_OPS (op, root)
    for (int i = 0; i < op->num_operands; i++)
      if (!verify_use(&c, op, i))
        return false;
  return true;
}
