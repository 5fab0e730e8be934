// Questions that passes ask of any op, answered from its traits.

#include "tt/IR/Queries.h"

#include "VerifierParts.h"

#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

bool tt_is_within(const tt_op *op, const tt_op *ancestor) {
  while (op && op != ancestor)
    op = tt_parent_op(op);
  return op != NULL;
}

bool tt_is_defined_within(const tt_value *value, const tt_op *op) {
  const tt_block *block = tt_value_block(value);
  return block && tt_is_within(block->region->op, op);
}

bool tt_is_available_at(const tt_value *value, tt_op *op) {
  const tt_op *holder = tt_ancestor_in_block(op, tt_value_block(value));
  return holder && (!value->op || (value->op != holder && tt_is_before(value->op, holder)));
}

tt_op *tt_ancestor_in_block(tt_op *op, const tt_block *block) {
  while (op && op->block != block)
    op = tt_parent_op(op);
  return op;
}

tt_op *tt_enclosing_op(const tt_op *op, unsigned traits) {
  tt_op *parent = tt_parent_op(op);
  while (parent && !tt_has_trait(parent, traits))
    parent = tt_parent_op(parent);
  return parent;
}

bool tt_contains_op(const tt_op *root, int kind) {
  TT_FOR_NESTED_OPS (op, root)
    if (op->kind == kind)
      return true;
  return false;
}

tt_values tt_group_values(const tt_op *op, int group) {
  int result = group - op->info->num_operand_groups;
  if (result < 0)
    return tt_operand_group(op, group);
  int count = op->info->groups[group].arity == TT_SINGLE ? 1 : op->num_results - result;
  return count ? (tt_values){op->results + result, count} : TT_NO_VALUES;
}

bool tt_is_before(const tt_op *a, const tt_op *b) {
  if (!a->block->ordered) {
    int count = 1, order = 0;
    TT_FOR_OPS (op, a->block)
      count++;
    TT_FOR_OPS (op, a->block)
      op->order = order += INT32_MAX / count; // the gaps are for ops that are inserted later
    a->block->ordered = true;
  }
  return a->order < b->order;
}

static bool has_memref_operand(const tt_op *op) {
  for (int i = 0; i < op->num_operands; i++)
    if (tt_is_any_memref(op->operands[i]->type))
      return true;
  return false;
}

static unsigned own_effects(const tt_op *op) {
  if (tt_has_trait(op, TT_TRAIT_PURE) || (tt_has_trait(op, TT_TRAIT_ON_MEM_REFS) && !has_memref_operand(op)))
    return 0;
  unsigned effects = op->info->traits & TT_EFFECT_ANY;
  if (effects & TT_EFFECT_READS && tt_attr_int_or(tt_op_attr(op, "isVolatile"), 0))
    return effects | TT_TRAIT_ORDERED;
  if (effects || tt_has_trait(op, TT_TRAIT_RECURSIVE_EFFECTS))
    return effects;
  return op->kind != TT_UNKNOWN_OP && tt_attr_int_or(tt_op_attr(op, "pure"), 0) ? 0 : TT_EFFECT_ANY;
}

unsigned tt_effects(const tt_op *op) {
  unsigned effects = own_effects(op);
  if (tt_has_trait(op, TT_TRAIT_RECURSIVE_EFFECTS))
    TT_FOR_NESTED_OPS (inner, op)
      effects |= own_effects(inner);
  return effects;
}

bool tt_is_pure(const tt_op *op) {
  if (tt_has_trait(op, TT_TRAIT_TERMINATOR | TT_TRAIT_KEPT) || tt_effects(op))
    return false;
  for (const tt_op *inner = op; inner; inner = tt_next_nested_op(op, inner))
    if (tt_has_trait(inner, TT_TRAIT_MAY_TRAP))
      return false;
  return true;
}

bool tt_is_dead(const tt_op *op) {
  return !tt_has_trait(op, TT_TRAIT_TERMINATOR | TT_TRAIT_KEPT) && tt_results_are_unused(op) &&
         !(tt_effects(op) & (TT_EFFECT_WRITES | TT_TRAIT_ORDERED));
}

void tt_erase_dead_ops(tt_op *root) {
  for (int r = 0; r < root->num_regions; r++)
    for (tt_block *block = root->regions[r].last; block; block = block->prev)
      for (tt_op *op = block->last, *prev; op; op = prev) {
        prev = op->prev;
        if (tt_is_dead(op))
          tt_erase_op(op);
        else
          tt_erase_dead_ops(op);
      }
}

tt_attr *tt_constant_attr(const tt_value *value) {
  return value && value->op && tt_has_trait(value->op, TT_TRAIT_CONSTANT) ? value->op->props[0] : NULL;
}

bool tt_match_bits(const tt_value *value, uint64_t *bits) {
  tt_attr *attr = tt_constant_attr(value);
  if (!attr || (attr->kind != TT_ATTR_NUMBER && (attr->kind != TT_ATTR_DENSE || attr->count != 1)))
    return false;
  *bits = attr->kind == TT_ATTR_NUMBER ? attr->bits : tt_dense_at(attr, 0);
  return true;
}

double tt_float_or_nan(const tt_value *value) {
  uint64_t bits;
  if (!tt_match_bits(value, &bits) || !tt_is_float_like(value->type))
    return NAN;
  return tt_float_to_double(tt_element_type(value->type)->scalar.format, bits);
}

bool tt_match_int(const tt_value *value, int64_t *number) {
  uint64_t bits;
  if (!tt_match_bits(value, &bits) || !tt_is_integer_like(value->type))
    return false;
  int width = tt_element_bits(value->type);
  *number = width == 1 ? (int64_t)bits : tt_sign_extend(bits, width);
  return true;
}

bool tt_is_int(const tt_value *value, int64_t number) {
  int64_t actual;
  return tt_match_int(value, &actual) && actual == number;
}

static int scalar_mode(const tt_op *op) {
  switch (op->info->eval) {
  case TT_EVAL_CMPI:
  case TT_EVAL_CMPF: return (int)op->props[0]->bits;
  case TT_EVAL_CLAMPF: return tt_attr_int_or(tt_op_attr(op, "propagateNan"), 1) != 0;
  case TT_EVAL_FPOWI: return tt_element_bits(op->operands[1]->type);
  case TT_EVAL_CONVERTF:
    // Triton numbers "toward zero" 0, in an attribute of another name than arith's.
    if (!tt_attr_int_or(tt_op_attr(op, "rounding"), 1))
      return TT_ROUND_TOWARD_ZERO;
    return (int)tt_attr_int_or(tt_op_attr(op, "roundingmode"), TT_ROUND_TO_NEAREST_EVEN);
  default: return 0;
  }
}

bool tt_scalar_fn_of(const tt_op *op, tt_scalar_fn *fn) {
  if (op->info->eval == TT_EVAL_NONE || !tt_element_bits(tt_result(op)->type))
    return false;
  *fn = (tt_scalar_fn){op->info->eval, tt_element_type(op->operands[0]->type)->scalar,
                       tt_element_type(tt_result(op)->type)->scalar, scalar_mode(op)};
  return true;
}

const char *tt_symbol_name(const tt_op *op) {
  tt_attr *name = tt_op_attr(op, "sym_name");
  return name && name->kind == TT_ATTR_STRING ? name->text : NULL;
}

/// A hash, as the key of a map.
static const void *symbol_key(const tt_block *table, const char *name) {
  return (const void *)(uintptr_t)XXH3_64bits_withSeed(name, strlen(name),
                                                       (uintptr_t)table) /* NOLINT(performance-no-int-to-ptr) */;
}

void tt_note_symbol(tt_op *op) {
  op->module->symbols.arena = &op->module->arena;
  tt_map_put(&op->module->symbols, symbol_key(op->block, tt_symbol_name(op)), op);
}

static bool is_symbol(const tt_op *op, const char *name) {
  const char *symbol = tt_symbol_name(op);
  return symbol && !strcmp(symbol, name);
}

tt_op *tt_lookup_symbol(const tt_op *from, const char *name) {
  for (; from; from = tt_parent_op(from)) {
    if (!tt_has_trait(from, TT_TRAIT_SYMBOL_TABLE) || !from->regions[0].first)
      continue;
    const tt_block *table = from->regions[0].first;
    tt_op *hint = tt_map_get(&from->module->symbols, symbol_key(table, name));
    if (hint && hint->block == table && is_symbol(hint, name))
      return hint;
    TT_FOR_OPS (op, table)
      if (is_symbol(op, name))
        return op;
  }
  return NULL;
}

tt_type *tt_function_signature(const tt_op *function) { return tt_op_attr(function, "function_type")->type; }

bool tt_function_is_public(const tt_op *function) {
  tt_attr *visibility = tt_op_attr(function, "sym_visibility");
  return !visibility || !strcmp(visibility->text, "public");
}

static tt_attr *arg_dict(const tt_op *function, int index) {
  tt_attr *all = tt_op_attr(function, "arg_attrs");
  return all && index < all->count ? all->items[index] : tt_dict_attr(tt_op_context(function), 0, NULL, NULL);
}

tt_attr *tt_function_arg_attr(const tt_op *function, int index, const char *name) {
  return tt_dict_get(arg_dict(function, index), name);
}

/// Makes the list as long as the signature, with `dict` at `index`.
static void rebuild_arg_attrs(tt_op *function, int index, tt_attr *dict) {
  tt_attr **dicts = NULL;
  for (int i = 0; i < tt_function_signature(function)->inputs.count; i++)
    arrput(dicts, i == index ? dict : arg_dict(function, i));
  tt_set_attr(function, "arg_attrs", tt_list_attr(tt_op_context(function), TT_ATTR_ARRAY, (int)arrlen(dicts), dicts));
  arrfree(dicts);
}

void tt_set_function_arg_attr(tt_op *function, int index, const char *name, tt_attr *value) {
  rebuild_arg_attrs(function, index, tt_dict_with(tt_op_context(function), arg_dict(function, index), name, value));
}

void tt_update_function_signature(tt_op *function, tt_types results) {
  tt_types inputs = tt_value_types(function->module, tt_block_args(function->regions[0].first));
  tt_set_attr(function, "function_type", tt_type_attr(tt_function_type(tt_op_context(function), inputs, results)));
  if (tt_op_attr(function, "arg_attrs"))
    rebuild_arg_attrs(function, -1, NULL);
}
