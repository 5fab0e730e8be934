// Each kind of edit is tried on runs of ops, from the end of the module, and the runs are halved down to single ops.
// That goes on until a whole round gains nothing. An edit counts only if the module gets smaller and still verifies.

#include "tt/Driver/Reduce.h"

#include "tt/IR/Builder.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Reader.h"
#include "tt/IR/Verifier.h"

typedef struct reducer {
  tt_text *text;
  unsigned read_flags;
  tt_reduction_test *test;
  void *data;
  int64_t size;
  int ops;
} reducer;

/// Returns whether it changed the module. `choice` picks among the ways to do so.
typedef bool edit(tt_op *op, int choice);

static bool erase(tt_op *op, int choice) {
  (void)choice;
  if (tt_has_trait(op, TT_TRAIT_TERMINATOR) || !tt_results_are_unused(op))
    return false;
  tt_erase_op(op);
  return true;
}

static bool make_constant(tt_op *op, int number) {
  bool changed = false;
  for (int i = 0; !tt_has_trait(op, TT_TRAIT_CONSTANT) && i < op->num_results; i++) {
    tt_type *type = op->results[i]->type;
    if (!op->results[i]->uses || !tt_is_number_like(type) || !tt_has_static_shape(type))
      continue;
    tt_builder b = tt_builder_before(op);
    tt_replace_all_uses(op->results[i], tt_is_float_like(type) ? tt_constant_float(&b, type, number)
                                                               : tt_constant_int(&b, type, number));
    changed = true;
  }
  return changed;
}

static bool forward_operand(tt_op *op, int choice) {
  bool changed = false;
  for (int r = 0; r < op->num_results; r++)
    for (int i = 0, skip = choice; op->results[r]->uses && i < op->num_operands; i++)
      if (op->operands[i]->type == op->results[r]->type && !skip--) {
        tt_replace_all_uses(op->results[r], op->operands[i]);
        changed = true;
      }
  return changed;
}

/// Runs one side of a condition, or the first trip of a loop.
static bool unwrap(tt_op *op, int choice) {
  if ((op->kind != TT_SCF_IF && op->kind != TT_SCF_FOR) || choice >= op->num_regions || !op->regions[choice].first)
    return false;
  tt_block *body = op->regions[choice].first;
  for (int i = 0; i < body->num_args; i++)
    tt_replace_all_uses(body->args[i], i ? tt_scf_for_inits(op).at[i - 1] : tt_scf_for_lower(op));
  tt_builder b = tt_builder_before(op);
  tt_scf_move_ops(&b, body, TT_NO_VALUES);
  for (int i = 0; i < op->num_results; i++)
    tt_replace_all_uses(op->results[i], body->last->operands[i]);
  tt_erase_op(op);
  return true;
}

/// Drops a value that a function returns, or the last of an access's optional operands.
static bool drop_operand(tt_op *op, int choice) {
  tt_op *parent = tt_parent_op(op);
  if (op->kind == TT_FUNC_RETURN && op->num_operands > TT_MAX(choice, 1) && parent->kind == TT_FUNC_FUNC) {
    tt_erase_operand(op, choice);
    tt_update_function_signature(parent, tt_value_types(op->module, tt_operands(op)));
    return true;
  }
  for (int group = op->info->num_operand_groups - 1; !choice && op->kind && group >= 0; group--)
    if (op->info->groups[group].arity == TT_OPTIONAL && tt_optional_operand(op, group)) {
      tt_set_operand_group(op, group, TT_NO_VALUES);
      return true;
    }
  return false;
}

/// Every edit lowers this, so the search ends.
static int64_t size_of(const tt_module *module) {
  int64_t size = 0;
  TT_FOR_NESTED_OPS (op, module->op)
    size += tt_has_trait(op, TT_TRAIT_CONSTANT) ? 1 : 2 + op->num_operands;
  return size;
}

static void ignore(const tt_diagnostic *diagnostic, void *data) { (void)diagnostic, (void)data; }

static tt_module *read_module(const reducer *r, tt_context *ctx) {
  tt_set_diagnostic_handler(ctx, ignore, NULL);
  return tt_read_module(ctx, "", r->text->chars, tt_text_length(r->text), r->read_flags);
}

static bool accept(reducer *r, const tt_module *module) {
  int64_t size = size_of(module);
  if (size >= r->size || !tt_verify(module->op))
    return false;
  tt_text text = {0};
  tt_print_module(module, 0, &text);
  bool holds = r->test(&text, r->data);
  tt_text_free(holds ? r->text : &text);
  if (holds) {
    *r->text = text;
    r->size = size;
  }
  return holds;
}

/// Edits the ops from number `first` on.
static bool attempt(reducer *r, edit *edit, int choice, int first, int count) {
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_module *module = read_module(r, ctx);
  bool changed = false;
  if (module) {
    tt_op **ops = tt_collect_ops(module->op, &module->arena);
    for (r->ops = 0; ops[r->ops];)
      r->ops++;
    for (int i = TT_MIN(first + count, r->ops) - 1; i >= TT_MAX(first, 0); i--)
      changed |= ops[i]->block && edit(ops[i], choice);
    if (changed && (edit != erase || count > 1))
      tt_erase_dead_ops(module->op);
    changed = changed && accept(r, module);
  }
  tt_module_destroy(module);
  tt_context_destroy(ctx);
  return changed;
}

void tt_reduce(tt_text *text, unsigned read_flags, tt_reduction_test *test, void *data) {
  static const struct {
    edit *edit;
    int choice;
    bool in_runs;
  } edits[] = {{erase, 0, true},         {drop_operand, 0, false},   {drop_operand, 1, false},
               {make_constant, 1, true}, {forward_operand, 0, true}, {forward_operand, 1, false},
               {unwrap, 0, false},       {unwrap, 1, false},         {make_constant, 0, false}};
  reducer r = {text, read_flags, test, data, INT64_MAX, 0};
  attempt(&r, erase, 0, 0, 0); // counts the ops
  for (bool gained = true; gained;) {
    gained = false;
    for (int e = 0; e < TT_COUNT(edits); e++)
      for (int count = edits[e].in_runs ? (r.ops + 1) / 2 : 1; count; count /= 2)
        for (int end = r.ops; end > 0; end = TT_MIN(end - count, r.ops))
          gained |= attempt(&r, edits[e].edit, edits[e].choice, end - count, count);
  }
}
