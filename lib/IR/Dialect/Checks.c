// Rules that ops of several dialects have.

#include "Checks.h"

#include <string.h>

const char *tt_shape_text(tt_type *type) {
  const char *text = "";
  for (int i = 0; i < type->rank; i++)
    text = tt_arena_printf(tt_context_arena(type->ctx), "%s%s%" PRId64, text, i ? "x" : "", type->shape[i]);
  return text;
}

bool tt_check_types(const tt_op *op, const char *what, tt_values values, tt_types expected) {
  if (values.count != expected.count)
    return tt_op_error(op, "%s has %d %s, but needs %d", op->info->name, values.count, what, expected.count);
  for (int i = 0; i < values.count; i++)
    if (values.at[i]->type != expected.at[i])
      return tt_op_error(op, "number %d of the %s of %s has type %s, but must have %s", i, what, op->info->name,
                         tt_type_text(values.at[i]->type), tt_type_text(expected.at[i]));
  return true;
}

bool tt_check_conversion(const tt_op *op, bool holds, const char *rule) {
  return holds || tt_op_error(op, "%s cannot make %s of %s: %s", op->info->name, tt_type_text(tt_result(op)->type),
                              tt_type_text(op->operands[0]->type), rule);
}

bool tt_check_result_shape(const tt_op *op, tt_type *result, int rank, const int64_t *shape) {
  tt_type *source = op->operands[0]->type;
  tt_type *expected = rank ? tt_tensor_type(rank, shape, source->element, NULL) : source->element;
  if ((tt_is_tensor(result) ? tt_with_encoding(result, NULL) : result) != expected)
    return tt_op_error(op, "%s of %s gives %s, not %s", op->info->name, tt_type_text(source), tt_type_text(expected),
                       tt_type_text(result));
  return !rank || tt_check_conversion(op, !result->encoding == !source->encoding, "both need a layout, or neither");
}

bool tt_check_same_tile(const tt_op *op, tt_type *a, tt_type *b) {
  return (tt_same_shape(a, b) && a->element == b->element) ||
         tt_op_error(op, "%s needs the same shape and element on both sides, but has %sx%s and %sx%s", op->info->name,
                     tt_shape_text(a), tt_type_text(a->element), tt_shape_text(b), tt_type_text(b->element));
}

bool tt_check_range(const tt_op *op, const char *name, int64_t value, int64_t least, int64_t most) {
  return (value >= least && value <= most) ||
         tt_op_error(op, "the %s of %s is %" PRId64 ", but must be from %" PRId64 " to %" PRId64, name, op->info->name,
                     value, least, most);
}

bool tt_check_permutation(const tt_op *op, tt_ints order, int rank) {
  bool ok = order.count == rank, seen[TT_MAX_DIMS + 1] = {0};
  for (int i = 0; ok && i < rank; i++)
    if ((ok = order.at[i] >= 0 && order.at[i] < rank && !seen[order.at[i]]))
      seen[order.at[i]] = true;
  return ok || tt_op_error(op, "the order of %s must list each of the %d dimensions once", op->info->name, rank);
}

bool tt_check_dimensions(const tt_op *op, tt_ints dimensions, int rank, uint32_t *mask) {
  *mask = 0;
  for (int i = 0; i < dimensions.count; i++) {
    if (!tt_check_range(op, "dimension", dimensions.at[i], 0, rank - 1))
      return false;
    if (*mask >> dimensions.at[i] & 1)
      return tt_op_error(op, "%s lists dimension %" PRId64 " twice", op->info->name, dimensions.at[i]);
    *mask |= UINT32_C(1) << dimensions.at[i];
  }
  return true;
}

bool tt_check_type(const tt_op *op, const char *what, tt_type *type, tt_type *expected) {
  return type == expected || tt_op_error(op, "the %s of %s has type %s, but must have %s", what, op->info->name,
                                         tt_type_text(type), tt_type_text(expected));
}

bool tt_check_element(const tt_op *op, tt_type *a, tt_type *b) {
  return tt_element_type(a) == tt_element_type(b) || tt_op_error(op, "%s needs one type of element, but has %s and %s",
                                                                 op->info->name, tt_type_text(a), tt_type_text(b));
}

bool tt_check_compatible(const tt_op *op, tt_type *a, tt_type *b) {
  bool ranked = (tt_is_shaped(a) || tt_is_memref(a)) && (tt_is_shaped(b) || tt_is_memref(b));
  return tt_check_element(op, a, b) &&
         (!ranked || tt_compatible_shapes(a, b) ||
          tt_op_error(op, "%s needs the same shape in %s and %s", op->info->name, tt_type_text(a), tt_type_text(b)));
}

bool tt_check_tied_results(const tt_op *op, tt_values inits) {
  int count = 0;
  for (int i = 0; i < inits.count; i++) {
    tt_type *type = inits.at[i]->type;
    if (tt_is_any_tensor(type) && count < op->num_results &&
        !tt_check_type(op, "result", op->results[count]->type, type))
      return false;
    count += tt_is_any_tensor(type);
  }
  return tt_check_count(op, "results", op->num_results, count);
}

tt_types tt_index_types(const tt_op *op, int count, tt_values more) {
  tt_type **types = TT_NEW_ARRAY(&op->module->arena, tt_type *, count + more.count);
  for (int i = 0; i < count + more.count; i++)
    types[i] = i < count ? tt_index_type(tt_op_context(op)) : more.at[i - count]->type;
  return (tt_types){types, count + more.count};
}

const tt_op *tt_check_symbol(const tt_op *op, const char *name, int kind) {
  const tt_op *symbol = tt_lookup_symbol(op, name);
  if (symbol && symbol->kind == kind)
    return symbol;
  tt_op_error(op, "@%s is no %s of this module", name, tt_op_info_of(tt_op_context(op), kind)->name);
  return NULL;
}

bool tt_check_count(const tt_op *op, const char *name, int count, int expected) {
  return count == expected || tt_op_error(op, "%s has %d %s, but needs %d", op->info->name, count, name, expected);
}

static bool check_product_shapes(const tt_op *op, tt_type *a, tt_type *b, tt_type *c) {
  int rank = c->rank;
  const char *fault = NULL;
  if (rank < 2 || a->rank != rank || b->rank != rank)
    fault = "they and the accumulator need the same rank, of at least 2";
  else if (a->shape[rank - 1] != b->shape[rank - 2])
    fault = "the inner sizes differ";
  else if (memcmp(a->shape, b->shape, sizeof(int64_t) * (size_t)(rank - 2)) != 0)
    fault = "the batches differ";
  if (fault)
    return tt_op_error(op, "%s multiplies %s by %s: %s", op->info->name, tt_shape_text(a), tt_shape_text(b), fault);
  return (!memcmp(a->shape, c->shape, sizeof(int64_t) * (size_t)(rank - 1)) &&
          b->shape[rank - 1] == c->shape[rank - 1]) ||
         tt_op_error(op, "%s multiplies %s by %s: the product does not fit an accumulator of %s", op->info->name,
                     tt_shape_text(a), tt_shape_text(b), tt_shape_text(c));
}

bool tt_check_product(const tt_op *op, tt_type *a, tt_type *b, tt_type *c) {
  tt_type_kind kind = c->element->kind;
  if ((kind != TT_TYPE_FLOAT && kind != TT_TYPE_INTEGER) || a->element->kind != kind || b->element->kind != kind)
    return tt_op_error(op, "%s takes only floats or only integers; convert its operands first", op->info->name);
  if (tt_element_bits(a) != tt_element_bits(b))
    return tt_op_error(op, "%s multiplies %s by %s; convert both to one width", op->info->name,
                       tt_type_text(a->element), tt_type_text(b->element));
  return check_product_shapes(op, a, b, c);
}

bool tt_check_atomic_kind(const tt_op *op, tt_atomic_kind kind, tt_type *type) {
  if (kind == TT_ATOMIC_EXCH || (kind == TT_ATOMIC_FADD ? tt_is_float_like(type) : tt_is_integer_like(type)))
    return true;
  return tt_op_error(op, "this kind of %s cannot take %s: fadd takes floats, exch any, and the others integers",
                     op->info->name, tt_type_text(tt_element_type(type)));
}

static bool check_exit(const tt_op *op, const tt_op *last, tt_region_rule rule) {
  if (last->num_successors)
    return true;
  if (last->kind != rule.terminator)
    return tt_op_error(last, "this region of %s must end with %s, not %s", op->info->name,
                       tt_op_info_of(tt_op_context(op), rule.terminator)->name, last->info->name);
  int groups = last->info->num_operand_groups;
  return tt_check_types(last, "values", groups ? tt_operand_group(last, groups - 1) : TT_NO_VALUES, rule.yields);
}

bool tt_check_region(const tt_op *op, int region, tt_region_rule rule) {
  const tt_block *entry = op->regions[region].first;
  if (!entry || (entry->next && !rule.branches))
    return tt_op_error(op, "region %d of %s must have %s block", region, op->info->name, rule.branches ? "a" : "one");
  if (!tt_check_types(op, "block arguments", tt_block_args(entry), rule.arguments))
    return false;
  TT_FOR_BLOCKS (block, &op->regions[region])
    if (!check_exit(op, block->last, rule))
      return false;
  return true;
}

bool tt_same_shape_verify(tt_op *op) {
  for (int i = 0; i < op->num_operands; i++)
    if (tt_is_shaped(op->operands[i]->type) != tt_is_shaped(tt_result(op)->type))
      return tt_op_error(op, "%s mixes %s and %s; splat the scalar first", op->info->name,
                         tt_type_text(op->operands[i]->type), tt_type_text(tt_result(op)->type));
  return true;
}

/// For an op whose first attribute counts what may stay unfinished.
bool tt_wait_verify(tt_op *op) {
  return tt_check_range(op, op->info->props[0].name, tt_attr_int(op->props[0]), 0, INT16_MAX);
}
