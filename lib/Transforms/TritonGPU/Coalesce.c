// Gives each load, store and atomic the layout in which a thread moves up to 16 bytes at once and neighbouring lanes
// touch neighbouring addresses. Accesses of one shape and direction that share a computation take, of their layouts,
// the one that is cheapest for them all. Conversions are left around each access.

#include "Layouts/Costs.h"
#include "Layouts/Rules.h"
#include "tt/Analysis/ControlFlow.h"
#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/TritonGPU/Passes.h"

typedef struct access {
  tt_op *op;
  tt_access_pattern pattern;
  tt_attr *layout;
  struct access *next; // of its group
} access;

typedef struct group {
  access *members;
  struct group *next; // of the same computation
} group;

/// `sets` is a union-find forest over value ids, plus one; a root holds 0.
static int find_set(TT_TABLE(int) sets, int id) {
  int root = id;
  while (TT_AT(sets, root))
    root = TT_AT(sets, root) - 1;
  for (int next; id != root; id = next) {
    next = TT_AT(sets, id) - 1;
    TT_AT(sets, id) = root + 1;
  }
  return root;
}

static void unite(TT_TABLE(int) sets, const tt_value *a, const tt_value *b) {
  if (!tt_is_tensor(a->type) || !tt_is_tensor(b->type))
    return;
  int first = find_set(sets, a->id), second = find_set(sets, b->id);
  if (first != second)
    TT_AT(sets, second) = first + 1;
}

/// Dots end a computation, since they have layouts of their own.
static TT_TABLE(int) find_computations(tt_op *function, tt_arena *arena) {
  TT_TABLE(int) sets = tt_new_table(arena, function->module->num_values);
  TT_FOR_NESTED_OPS (op, function) {
    bool links = op->kind == TT_TTG_CONVERT_LAYOUT || tt_layout_rule_of(op) != TT_RULE_FIXED;
    for (int i = 0; i < op->num_operands; i++) {
      tt_flow flow = tt_flow_of(op, i);
      for (int t = 0; t < flow.count; t++)
        unite(sets, op->operands[i], flow.targets[t]);
      for (int r = 0; links && r < op->num_results; r++)
        unite(sets, op->operands[i], op->results[r]);
      if (links)
        unite(sets, op->operands[0], op->operands[i]);
    }
  }
  return sets;
}

static void join_group(group **groups, access *a, tt_arena *arena) {
  for (; *groups; groups = &(*groups)->next) {
    const access *other = (*groups)->members;
    if (other->pattern.dim == a->pattern.dim && tt_same_shape(other->op->operands[0]->type, a->op->operands[0]->type) &&
        other->layout->layout->warp.count == a->layout->layout->warp.count)
      break;
  }
  if (!*groups)
    *groups = TT_NEW(arena, group);
  a->next = (*groups)->members;
  (*groups)->members = a;
}

/// The members' layouts differ only in the length of their runs, so there are few.
static void share_layout(const group *g) {
  tt_attr *best = NULL;
  int64_t least = INT64_MAX;
  uint32_t runs_seen = 0;
  for (const access *candidate = g->members; candidate; candidate = candidate->next) {
    const tt_layout *layout = candidate->layout->layout;
    uint32_t run = (uint32_t)tt_layout_run_length(layout, candidate->pattern.dim);
    int64_t cost = 0;
    if (runs_seen & run)
      continue;
    runs_seen |= run;
    for (const access *a = g->members; a; a = a->next)
      cost += tt_access_cost(&a->pattern, layout) * tt_block_frequency(a->op->block);
    if (cost < least) {
      least = cost;
      best = candidate->layout;
    }
  }
  for (access *a = g->members; a; a = a->next)
    a->layout = best;
}

/// A descriptor's tile will lie in shared memory in whole rows.
static void coalesce_descriptor_load(tt_op *op) {
  tt_type *type = tt_result(op)->type;
  tt_access_pattern rows = {.dim = type->rank - 1, .width = TT_MAX(16 / tt_element_bytes(type), 1)};
  tt_impose_layout(op, tt_coalesced_layout(type, &rows));
}

bool tt_tritongpu_coalesce(tt_op *function, tt_arena *arena) {
  if (!tt_has_layouts(function))
    return true;
  const tt_axis_info *axes = tt_analyze_axes(function, arena);
  TT_TABLE(int) sets = find_computations(function, arena);
  TT_TABLE(group *) groups = tt_new_table(arena, function->module->num_values);
  tt_map loops_seen = {.arena = arena};
  access **accesses = NULL;
  TT_FOR_NESTED_OPS (op, function) {
    if (op->kind == TT_TRITON_DESCRIPTOR_LOAD)
      coalesce_descriptor_load(op);
    if (!tt_is_tensor_access(op) || !op->operands[0]->type->rank)
      continue;
    access *a = TT_NEW(arena, access);
    *a = (access){.op = op, .pattern = tt_access_pattern_of(axes, op)};
    a->layout = tt_coalesced_layout(op->operands[0]->type, &a->pattern);
    arrput(accesses, a);
    if (!tt_is_staged_load(op, &loops_seen))
      join_group(&TT_AT(groups, find_set(sets, op->operands[0]->id)), a, arena);
  }
  for (int i = 0; i < arrlen(accesses); i++)
    for (group **left = &TT_AT(groups, find_set(sets, accesses[i]->op->operands[0]->id)); *left; *left = (*left)->next)
      share_layout(*left);
  for (int i = 0; i < arrlen(accesses); i++)
    tt_impose_layout(accesses[i]->op, accesses[i]->layout);
  arrfree(accesses);
  return true;
}
