// Replaces each tt.call and func.call by a copy of its callee, callees first. A callee of several blocks becomes an
// scf.execute_region. Private functions that nothing refers to any more are removed.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Common/Passes.h"

// Calls may nest so that the copies double at each level.
enum { MAX_CALL_DEPTH = 256, MAX_OPS = 1 << 21 };

typedef enum progress { UNSEEN, STARTED, FINISHED } progress;

typedef struct inliner {
  tt_arena *arena;
  bool require_all;
  tt_map functions;   // by name, as a symbol attribute
  progress *progress; // by op id
} inliner;

static bool is_function(const tt_op *op) { return op->kind == TT_TRITON_FUNC || op->kind == TT_FUNC_FUNC; }

static tt_op *function_named(const inliner *in, tt_context *ctx, const char *name) {
  return tt_map_get(&in->functions, tt_symbol_attr(ctx, name));
}

static void locate_in_caller(tt_op *copy, const tt_op *call) {
  for (tt_op *op = copy; op && call->loc; op = tt_next_nested_op(copy, op))
    op->loc =
        op->loc ? tt_list_attr(tt_op_context(op), TT_LOC_CALLSITE, 2, (tt_attr *[]){op->loc, call->loc}) : call->loc;
}

/// What a parameter promises, such as tt.divisibility, is not copied: the argument's own facts count.
static void inline_call(inliner *in, tt_op *call, const tt_op *callee) {
  tt_map map = {.arena = in->arena};
  tt_values args = tt_operands(call);
  for (int i = 0; i < args.count; i++)
    tt_map_put(&map, callee->regions[0].first->args[i], args.at[i]);
  tt_builder b = tt_builder_before(call);
  tt_op *copy = tt_scf_execute_region(&b, tt_value_types(b.module, tt_results(call)));
  tt_clone_region(&callee->regions[0], &copy->regions[0], &map);
  TT_FOR_BLOCKS (block, &copy->regions[0]) {
    tt_op *end = block->last;
    if (end->kind != TT_TRITON_RETURN && end->kind != TT_FUNC_RETURN)
      continue;
    tt_builder at_end = tt_builder_before(end);
    tt_scf_yield(&at_end, tt_operands(end));
    tt_erase_op(end);
  }
  locate_in_caller(copy, call);
  tt_block *body = tt_scf_execute_region_body(copy);
  if (body->next) {
    tt_replace_results(NULL, call, tt_results(copy));
    return;
  }
  tt_scf_move_ops(&b, body, TT_NO_VALUES);
  tt_replace_results(NULL, call, tt_operands(body->last));
  tt_erase_op(copy);
}

static const char *obstacle(const inliner *in, const tt_op *callee, int depth) {
  if (!callee || !callee->regions[0].first)
    return "it has no body";
  if (in->progress[callee->id] == STARTED)
    return "it is recursive; write it as a loop";
  if (depth >= MAX_CALL_DEPTH)
    return "calls are nested more than 256 deep";
  return callee->module->num_ops > MAX_OPS ? "the program would have more than 2097152 operations" : NULL;
}

static bool inline_calls_in(inliner *in, tt_op *function, int depth) {
  if (in->progress[function->id] != UNSEEN)
    return true;
  in->progress[function->id] = STARTED;
  for (tt_op **op = tt_collect_ops(function, in->arena); *op; op++) {
    if ((*op)->kind != TT_TRITON_CALL && (*op)->kind != TT_FUNC_CALL)
      continue;
    const char *name = tt_op_attr(*op, "callee")->text;
    tt_op *callee = function_named(in, tt_op_context(function), name);
    const char *reason = obstacle(in, callee, depth);
    bool is_external = callee && callee->kind == TT_FUNC_FUNC && !callee->regions[0].first;
    if (reason && in->require_all && !is_external)
      return tt_op_error(*op, "cannot inline the call of @%s: %s", name, reason);
    if (reason)
      continue;
    if (!inline_calls_in(in, callee, depth + 1))
      return false;
    inline_call(in, *op, callee);
  }
  in->progress[function->id] = FINISHED;
  return true;
}

static bool is_entry_point(const tt_op *op) {
  return !is_function(op) || tt_function_is_public(op) || tt_op_attr(op, TT_VARIANT_OF_ATTR) ||
         tt_is_launch_function(op);
}

static void push_references(const inliner *in, tt_attr *attr, tt_op ***pending) {
  if (attr && attr->kind == TT_ATTR_SYMBOL && tt_map_get(&in->functions, attr))
    arrput(*pending, tt_map_get(&in->functions, attr));
  for (int i = 0; attr && (attr->kind == TT_ATTR_ARRAY || attr->kind == TT_ATTR_DICT) && i < attr->count; i++)
    push_references(in, attr->items[i], pending);
}

static void erase_unused_functions(const inliner *in, tt_block *symbols) {
  tt_map used = {.arena = in->arena};
  tt_op **pending = NULL;
  TT_FOR_OPS (op, symbols)
    if (is_entry_point(op))
      arrput(pending, op);
  while (arrlen(pending)) {
    tt_op *symbol = arrpop(pending);
    if (tt_map_get(&used, symbol))
      continue;
    tt_map_put(&used, symbol, symbol);
    for (tt_op *op = symbol; op; op = tt_next_nested_op(symbol, op)) {
      push_references(in, op->attrs, &pending);
      for (int i = 0; i < op->info->num_props; i++)
        push_references(in, op->props[i], &pending);
    }
  }
  arrfree(pending);
  TT_FOR_OPS_SAFE (op, symbols)
    if (!tt_map_get(&used, op))
      tt_erase_op(op);
}

bool tt_inline(tt_op *root, const tt_inline_options *options, tt_arena *arena) {
  if (!tt_has_trait(root, TT_TRAIT_SYMBOL_TABLE))
    return tt_op_error(root, "inline works on a module, not on %s", root->info->name);
  tt_block *symbols = root->regions[0].first;
  if (!symbols)
    return true;
  inliner in = {arena, options->require_all, {.arena = arena}, TT_NEW_ARRAY(arena, progress, root->module->num_ops)};
  TT_FOR_OPS (op, symbols)
    if (is_function(op))
      tt_map_put(&in.functions, tt_symbol_attr(tt_op_context(op), tt_symbol_name(op)), op);
  TT_FOR_OPS (op, symbols) {
    if (tt_has_trait(op, TT_TRAIT_SYMBOL_TABLE) && !tt_inline(op, options, arena))
      return false;
    if ((is_function(op) || op->kind == TT_GPU_FUNC) && is_entry_point(op) && !inline_calls_in(&in, op, 0))
      return false;
  }
  erase_unused_functions(&in, symbols);
  return true;
}
