// The two passes. One takes a module, callees first, and turns its constants into globals. The other takes a function,
// and leaves its signature, its calls and its constants on tensors.

#include "../Rewriting/Draft.h"
#include "Bufferize.h"

typedef tt_linalg_comprehensive_module_bufferize_options options;

static bufferizer new_bufferizer(const options *o, tt_arena *arena) {
  return (bufferizer){.arena = arena, .options = o, .random = (uint64_t)o->analysis_fuzzer_seed};
}

static bool is_in_func(const tt_op *op) {
  const tt_op *function = tt_enclosing_op(op, TT_TRAIT_FUNCTION);
  return function && function->kind == TT_FUNC_FUNC;
}

/// A select between whole tensors stays, as it needs no buffer.
static void leave_only_known_ops(tt_op *root, tt_arena *arena) {
  tt_linalg_decompose_ops(root, arena);
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if (((*op)->kind != TT_ARITH_SELECT || tt_holds_tensor((*op)->operands[0])) && is_in_func(*op))
      tt_convert_elementwise_op(*op, arena);
}

// Constants

tt_value *tt_constant_buffer(bufferizer *z, tt_builder *b, tt_attr *value) {
  module_state *m = z->module;
  tt_attr *name = tt_map_get(&m->globals, value);
  if (!name) {
    do
      name = tt_symbol_attr(b->ctx, tt_arena_printf(z->arena, "__constant_%d", m->num_names++));
    while (tt_map_get(&m->symbols, name));
    tt_map_put(&m->globals, value, name);
  }
  tt_value *buffer = tt_memref_get_global(b, tt_memref_for(value->type, false), name->text);
  arrput(m->loads, buffer->op);
  arrput(m->loaded, value);
  return buffer;
}

/// The globals share the constants' attributes, so no weight is copied.
static void add_globals(module_state *m, tt_block *symbols) {
  tt_builder b = tt_builder_at_start(symbols);
  for (ptrdiff_t i = 0; i < arrlen(m->loads); i++) {
    tt_attr *name = tt_map_get(&m->globals, m->loaded[i]);
    if (!m->loads[i]->block || tt_map_get(&m->symbols, name))
      continue;
    tt_builder_locate(&b, m->loads[i]);
    tt_op *global = tt_memref_global(&b, name->text, tt_result(m->loads[i])->type);
    tt_memref_global_set_initial_value(global, m->loaded[i]);
    tt_memref_global_set_constant(global, true);
    tt_memref_global_set_sym_visibility(global, "private");
    tt_memref_global_set_alignment(global, 64);
    tt_map_put(&m->symbols, name, global);
  }
}

// The order of functions

typedef struct visit {
  function_summary *function;
  const tt_op *at;
} visit;

/// Appends `first` after all that it calls. A function that is called from within its own visit is recursive.
static void order_callees_first(bufferizer *z, function_summary *first, function_summary ***order) {
  visit *stack = NULL;
  first->started = true;
  arrput(stack, ((visit){first, first->op}));
  while (arrlen(stack)) {
    visit *top = &arrlast(stack);
    top->at = tt_next_nested_op(top->function->op, top->at);
    if (!top->at) {
      top->function->finished = true;
      arrput(*order, arrpop(stack).function);
      continue;
    }
    function_summary *callee = tt_callee_of(z, top->at);
    if (!callee)
      continue;
    callee->called = true;
    callee->recursive |= callee->started && !callee->finished;
    if (!callee->started)
      arrput(stack, ((visit){callee, callee->op}));
    callee->started = true;
  }
  arrfree(stack);
}

static bool bufferize_module(bufferizer *z, tt_op *module) {
  tt_block *symbols = module->regions[0].first;
  if (!symbols)
    return true;
  TT_FOR_OPS (op, symbols)
    if (op->kind == module->kind && !bufferize_module(z, op))
      return false;
  module_state *m = z->module = TT_NEW(z->arena, module_state);
  m->functions.arena = m->symbols.arena = m->globals.arena = z->arena;
  function_summary **functions = NULL, **order = NULL;
  TT_FOR_OPS (op, symbols) {
    tt_attr *name = tt_symbol_name(op) ? tt_symbol_attr(tt_op_context(op), tt_symbol_name(op)) : NULL;
    if (name)
      tt_map_put(&m->symbols, name, op);
    if (op->kind == TT_FUNC_FUNC) {
      arrput(functions, tt_declare_function(z, op));
      tt_map_put(&m->functions, name, arrlast(functions));
      tt_facts_of(z, op)->summary = arrlast(functions);
    }
  }
  for (ptrdiff_t i = 0; i < arrlen(functions); i++)
    if (!functions[i]->started)
      order_callees_first(z, functions[i], &order);
  bool ok = true;
  for (ptrdiff_t i = 0; ok && i < arrlen(order); i++)
    ok = tt_bufferize_function(z, order[i]->op, order[i]);
  add_globals(m, symbols);
  arrfree(functions);
  arrfree(order);
  arrfree(m->loads);
  arrfree(m->loaded);
  return ok;
}

// Only the analysis

static void annotate(bufferizer *z, tt_op *op, const tt_op *twin, const tt_op *twin_parent) {
  tt_context *ctx = tt_op_context(op);
  const op_facts *facts = tt_facts_of(z, twin);
  tt_attr **items = TT_NEW_ARRAY(z->arena, tt_attr *, op->num_operands);
  bool any = false;
  for (int i = 0; i < op->num_operands; i++) {
    bool is_tensor = tt_holds_tensor(op->operands[i]), copied = i < facts->num_operands && facts->copied[i];
    items[i] = tt_string_attr(ctx, !is_tensor ? "none" : copied ? "false" : "true");
    any |= is_tensor;
  }
  if (!any)
    return;
  tt_set_attr(op, "__inplace_operands_attr__", tt_list_attr(ctx, TT_ATTR_ARRAY, op->num_operands, items));
  const function_summary *f = op->kind == TT_FUNC_RETURN ? tt_facts_of(z, twin_parent)->summary : NULL;
  for (int i = 0; f && i < op->num_operands; i++)
    items[i] = tt_i64_attr(ctx, f->same_as[i]);
  if (f)
    tt_set_attr(op, "__equivalent_func_args__", tt_list_attr(ctx, TT_ATTR_ARRAY, op->num_operands, items));
}

/// Bufferizes a copy, and notes on the original what was decided there.
static bool analyze_module(bufferizer *z, tt_op *module) {
  tt_op **originals = tt_collect_ops(module, z->arena);
  if (!*originals)
    return true;
  tt_op_state state = tt_state_of(module);
  tt_op *copy = tt_create_op(module->module, &state);
  tt_clone_region(&module->regions[0], &copy->regions[0], &(tt_map){.arena = z->arena});
  tt_op **twins = tt_collect_ops(copy, z->arena);
  tt_map twin_of = {.arena = z->arena};
  leave_only_known_ops(copy, z->arena);
  if (!bufferize_module(z, copy))
    return false;
  for (int i = 0; originals[i]; i++) {
    tt_map_put(&twin_of, originals[i], twins[i]);
    annotate(z, originals[i], twins[i], tt_map_get(&twin_of, tt_parent_op(originals[i])));
  }
  return true;
}

bool tt_linalg_comprehensive_module_bufferize(tt_op *root, const options *o, tt_arena *arena) {
  if (!tt_has_trait(root, TT_TRAIT_SYMBOL_TABLE))
    return tt_op_error(root, "linalg-comprehensive-module-bufferize works on a module, not on %s", root->info->name);
  bufferizer z = new_bufferizer(o, arena);
  if (o->test_analysis_only)
    return analyze_module(&z, root);
  leave_only_known_ops(root, arena);
  return bufferize_module(&z, root);
}

bool tt_linalg_bufferize(tt_op *root, tt_arena *arena) {
  if (root->kind != TT_FUNC_FUNC)
    return true;
  options o = {.allow_unknown_ops = true};
  bufferizer z = new_bufferizer(&o, arena);
  leave_only_known_ops(root, arena);
  return tt_bufferize_function(&z, root, NULL);
}
