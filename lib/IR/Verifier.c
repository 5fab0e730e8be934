// Verifies in three rounds, each of which trusts the last: what every op declares and its traits promise, then
// dominance, then the ops' own verifiers.

#include "tt/IR/Verifier.h"

#include "VerifierParts.h"
#include "tt/IR/Printer.h"

#include <string.h>

enum { CACHE_SIZE = 61 };

typedef struct verifier {
  tt_arena arena;
  tt_type *valid_types[2][CACHE_SIZE];
  bool in_triton;
} verifier;

static bool verify_types(verifier *v, const tt_op *op, tt_values values) {
  for (int i = 0; i < values.count; i++) {
    tt_type *type = values.at[i]->type, **cached = &v->valid_types[v->in_triton][(uintptr_t)type % CACHE_SIZE];
    if (*cached != type && !tt_verify_type(op, type, v->in_triton))
      return false;
    *cached = type;
  }
  return true;
}

static bool verify_blocks(verifier *v, const tt_op *op) {
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r]) {
      if (!verify_types(v, op, tt_block_args(block)))
        return false;
      const tt_op *last = block->last;
      if (tt_has_trait(op, TT_TRAIT_SYMBOL_TABLE | TT_TRAIT_NO_TERMINATOR) ||
          (last && tt_has_trait(last, TT_TRAIT_TERMINATOR)))
        continue;
      if (!last || last->kind != TT_UNKNOWN_OP)
        return tt_op_error(last ? last : op, "a block of %s must end with a terminator, such as a return or a yield",
                           op->info->name);
    }
  return true;
}

static bool verify_terminator(const tt_op *op) {
  if (!op->num_successors && !tt_has_trait(op, TT_TRAIT_TERMINATOR))
    return true;
  if (op->next)
    return tt_op_error(op, "%s ends a block, so no op may follow it", op->info->name);
  if (!op->block || tt_has_trait(tt_parent_op(op), TT_TRAIT_SYMBOL_TABLE))
    return tt_op_error(op, "%s must stand in a function", op->info->name);
  for (int i = 0; i < op->num_successors; i++) {
    const tt_block *block = op->successors[i];
    if (block->region != op->block->region || !block->prev || block->prev->next != block)
      return tt_op_error(op, "%s can jump only within its region, and not to the first block", op->info->name);
  }
  return true;
}

static bool has_shape_of(tt_type *a, tt_type *b) {
  return a->kind == b->kind && a->encoding == b->encoding && tt_same_shape(a, b);
}

static bool verify_elementwise(const tt_op *op) {
  tt_type *first = op->num_results ? tt_result(op)->type : NULL;
  for (int i = 0; first && i < op->num_operands + op->num_results; i++) {
    bool is_result = i >= op->num_operands;
    tt_type *type = (is_result ? op->results[i - op->num_operands] : op->operands[i])->type;
    if ((tt_is_shaped(type) || (is_result && tt_is_shaped(first))) && !has_shape_of(type, first))
      return tt_op_error(op, "%s works element by element, but %s and %s differ in %s", op->info->name,
                         tt_type_text(type), tt_type_text(first),
                         type->kind == first->kind && tt_same_shape(type, first) ? "layout; use ttg.convert_layout"
                                                                                 : "shape; splat or broadcast first");
  }
  return true;
}

static bool verify_symbol_table(verifier *v, const tt_op *op) {
  const tt_block *body = op->regions[0].first;
  if (!body || body->next || body->num_args)
    return tt_op_error(op, "%s holds one block, without arguments", op->info->name);
  tt_map symbols = {.arena = &v->arena};
  TT_FOR_OPS (inner, body) {
    tt_attr *name = tt_op_attr(inner, "sym_name");
    if (!name || name->kind != TT_ATTR_STRING)
      continue;
    if (!name->length || strlen(name->text) != name->length)
      return tt_op_error(inner, "a name cannot be empty or hold a zero byte");
    if (tt_map_get(&symbols, name))
      return tt_op_error(inner, "@%s is defined twice; rename one", name->text);
    tt_map_put(&symbols, name, inner);
    tt_note_symbol(inner);
  }
  return true;
}

static bool verify_dicts(const tt_op *function, const char *name, int count) {
  tt_attr *dicts = tt_op_attr(function, name);
  bool ok = !dicts || dicts->count == count;
  for (int i = 0; ok && dicts && i < count; i++)
    ok = dicts->items[i]->kind == TT_ATTR_DICT;
  return ok || tt_op_error(function, "%s must be a list of %d dictionaries", name, count);
}

static bool is_visibility(tt_attr *attr) {
  return attr->kind == TT_ATTR_STRING &&
         (!strcmp(attr->text, "public") || !strcmp(attr->text, "private") || !strcmp(attr->text, "nested"));
}

static bool verify_function(const tt_op *op) {
  tt_type *signature = tt_function_signature(op);
  tt_attr *visibility = tt_op_attr(op, "sym_visibility");
  if (signature->kind != TT_TYPE_FUNCTION)
    return tt_op_error(op, "the function_type of %s is %s, which is no function's", op->info->name,
                       tt_type_text(signature));
  if (visibility && !is_visibility(visibility))
    return tt_op_error(op, "a function is \"public\", \"private\" or \"nested\"");
  if (op->block && !tt_has_trait(tt_parent_op(op), TT_TRAIT_SYMBOL_TABLE))
    return tt_op_error(op, "%s must stand directly in a module", op->info->name);
  for (int i = 0; i < signature->inputs.count + signature->results.count; i++) {
    int result = i - signature->inputs.count;
    if (!tt_verify_type(op, result < 0 ? signature->inputs.at[i] : signature->results.at[result],
                        tt_has_triton_limits(op)))
      return false;
  }
  return verify_dicts(op, "arg_attrs", signature->inputs.count) &&
         verify_dicts(op, "res_attrs", signature->results.count);
}

static bool verify_structure(verifier *v, const tt_op *op) {
  if (!verify_terminator(op))
    return false;
  v->in_triton = tt_has_triton_limits(op);
  return op->kind == TT_UNKNOWN_OP ||
         (tt_verify_declaration(op) && verify_types(v, op, tt_operands(op)) && verify_types(v, op, tt_results(op)) &&
          verify_blocks(v, op) && (!tt_has_trait(op, TT_TRAIT_ELEMENTWISE) || verify_elementwise(op)) &&
          (!tt_has_trait(op, TT_TRAIT_SYMBOL_TABLE) || verify_symbol_table(v, op)) &&
          (!tt_has_trait(op, TT_TRAIT_FUNCTION) || verify_function(op)));
}

bool tt_verify(tt_op *root) {
  verifier v = {0};
  bool ok = true;
  for (tt_op *op = root; ok && op; op = tt_next_nested_op(root, op))
    ok = verify_structure(&v, op);
  ok = ok && tt_verify_dominance(root, &v.arena);
  for (tt_op *op = root; ok && op; op = tt_next_nested_op(root, op))
    ok = !op->info->verify || op->info->verify(op);
  tt_arena_free(&v.arena);
  return ok;
}
