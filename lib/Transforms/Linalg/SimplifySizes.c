// Removes what exporters write for sizes that they cannot see to be valid or equal: tests for negative sizes, reshapes
// by a tensor of sizes, and gathers that broadcast a dimension in case it is 1. Each of those costs a copy of the
// tensor, and keeps its neighbours from fusing.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Linalg/Passes.h"

/// An index and an i64 hold the same numbers.
static tt_value *before_casts(tt_value *value) {
  while (tt_defined_by(value, TT_ARITH_INDEX_CAST) && tt_element_bits(value->type) == 64 &&
         tt_element_bits(value->op->operands[0]->type) == 64)
    value = value->op->operands[0];
  return value;
}

static bool is_size(tt_value *value) {
  return tt_defined_by(before_casts(value), TT_TENSOR_DIM) || tt_defined_by(before_casts(value), TT_MEMREF_DIM);
}

static bool decide_sign_test(tt_rewriter *rw, tt_op *op) {
  int64_t bound;
  if (!is_size(tt_arith_cmpi_lhs(op)) || !tt_match_int(tt_arith_cmpi_rhs(op), &bound))
    return false;
  tt_int_predicate predicate = tt_arith_cmpi_predicate(op);
  bool splits_at_bound = predicate == TT_CMPI_SLT || predicate == TT_CMPI_SGE;
  if (predicate > TT_CMPI_SGE || bound >= splits_at_bound)
    return false;
  bool holds = predicate == TT_CMPI_NE || predicate == TT_CMPI_SGT || predicate == TT_CMPI_SGE;
  tt_replace_op(rw, op, tt_constant_bool(tt_rewriter_before(rw, op), holds));
  return true;
}

static bool same_size(tt_mixed a, tt_mixed b) {
  a = tt_mixed_folded(a.value ? tt_dynamic(before_casts(a.value)) : a);
  b = tt_mixed_folded(b.value ? tt_dynamic(before_casts(b.value)) : b);
  const tt_op *x = a.value ? tt_defined_by(a.value, TT_TENSOR_DIM) : NULL;
  const tt_op *y = b.value ? tt_defined_by(b.value, TT_TENSOR_DIM) : NULL;
  return tt_mixed_equal(a, b) || (x && y && x->operands[0] == y->operands[0] &&
                                  tt_mixed_equal(tt_dynamic(x->operands[1]), tt_dynamic(y->operands[1])));
}

// Reshapes

/// The product of some sizes, of which at most one is dynamic.
typedef struct product {
  int64_t number; // TT_DYNAMIC for any other
  tt_mixed factor;
} product;

static product product_of(const tt_mixed_list *sizes, int first, int end) {
  product p = {1, tt_static(1)};
  for (int d = first; d < end; d++)
    if (sizes->at[d].value && !p.factor.value)
      p.factor = sizes->at[d];
    else
      p.number = tt_size_product(p.number, sizes->at[d].number);
  return p;
}

/// Adds to each side the shortest next group of equal size that leaves something to both sides, or to neither.
static bool add_groups(const tt_mixed_list sizes[2], tt_reassociation groups[2]) {
  int count = groups->count;
  for (int i = groups[0].starts[count] + 1; i <= sizes[0].count; i++)
    for (int j = groups[1].starts[count] + 1; j <= sizes[1].count; j++) {
      product x = product_of(&sizes[0], groups[0].starts[count], i);
      product y = product_of(&sizes[1], groups[1].starts[count], j);
      if (x.number == TT_DYNAMIC || x.number != y.number || !same_size(x.factor, y.factor) ||
          (i == sizes[0].count) != (j == sizes[1].count))
        continue;
      groups[0].starts[++groups[0].count] = i;
      groups[1].starts[++groups[1].count] = j;
      return true;
    }
  return false;
}

static tt_value *regrouped(tt_builder *b, tt_op *op) {
  tt_value *source = tt_tensor_reshape_source(op);
  tt_op *list = tt_defined_by(tt_tensor_reshape_shape(op), TT_TENSOR_FROM_ELEMENTS);
  tt_type *type = tt_result(op)->type;
  if (!list || !tt_is_tensor(source->type) || !tt_is_tensor(type) || !source->type->rank)
    return NULL;
  tt_mixed_list sizes[2] = {tt_dims(b, source)};
  for (int d = 0; d < type->rank; d++)
    tt_mixed_push(&sizes[1], type->shape[d] != TT_DYNAMIC
                                 ? tt_static(type->shape[d])
                                 : tt_mixed_of(tt_cast_int(b, before_casts(list->operands[d]), tt_index_type(b->ctx))));
  tt_reassociation groups[2] = {0};
  while (groups->starts[groups->count] < source->type->rank)
    if (!add_groups(sizes, groups))
      return NULL;
  if (groups->count < source->type->rank)
    source = tt_collapse_shape(b, source, &groups[0]);
  return groups->count < type->rank ? tt_expand_shape(b, source, &groups[1], sizes[1]) : source;
}

// Gathers

/// The loop whose index a subscript is, else -1. `size == 1 ? 0 : i` is i, if i stays below that size.
static int loop_of(tt_value *subscript, const tt_op *generic, const tt_mixed_list *ranges) {
  tt_op *choice = tt_defined_by(subscript, TT_ARITH_SELECT);
  tt_op *index = tt_defined_by(choice ? tt_arith_select_false_value(choice) : subscript, TT_LINALG_INDEX);
  if (!index || tt_parent_op(index) != generic)
    return -1;
  int loop = (int)tt_linalg_index_dim(index);
  tt_op *test = choice ? tt_defined_by(tt_arith_select_condition(choice), TT_ARITH_CMPI) : NULL;
  return !choice || (test && tt_arith_cmpi_predicate(test) == TT_CMPI_EQ && tt_is_int(tt_arith_cmpi_rhs(test), 1) &&
                     tt_is_int(tt_arith_select_true_value(choice), 0) &&
                     same_size(tt_dynamic(tt_arith_cmpi_lhs(test)), ranges->at[loop]))
             ? loop
             : -1;
}

/// For an op that only yields elements of one tensor, which then becomes its input or its result.
static tt_value *without_gather(tt_builder *b, const tt_structured *s) {
  tt_op *read = s->inits.count == 1 ? tt_defined_by(s->body->last->operands[0], TT_TENSOR_EXTRACT) : NULL;
  if (!read || s->inputs.count || s->reductions || !tt_is_identity_map(s->maps[0]) || tt_effects(s->op) ||
      tt_is_defined_within(tt_tensor_extract_tensor(read), s->op))
    return NULL;
  tt_value *source = tt_tensor_extract_tensor(read);
  tt_mixed_list ranges = tt_dims(b, s->inits.at[0]);
  tt_expr *at[TT_MAX_DIMS];
  bool is_copy = source->type->rank == s->num_loops;
  for (int d = 0; d < source->type->rank; d++) {
    tt_value *subscript = tt_tensor_extract_indices(read).at[d];
    int loop = loop_of(subscript, s->op, &ranges);
    if (loop < 0 ? source->type->shape[d] != 1 || !tt_is_int(subscript, 0)
                 : !same_size(tt_dim(b, source, d), ranges.at[loop]))
      return NULL;
    at[d] = loop < 0 ? tt_expr_constant(b->ctx, 0) : tt_expr_dim(b->ctx, loop);
    is_copy = is_copy && (loop < 0 ? tt_mixed_is(ranges.at[d], 1) : loop == d);
  }
  if (is_copy)
    return source;
  tt_attr *maps[] = {tt_affine_map(b->ctx, s->num_loops, 0, source->type->rank, at), s->maps[0]};
  tt_op *copy = tt_linalg_generic(b, TT_VALUES(source), s->inits, maps, 0);
  tt_builder body = tt_builder_at_end(copy->regions[0].first);
  tt_linalg_yield(&body, TT_VALUES(body.block->args[0]));
  return tt_result(copy);
}

bool tt_linalg_simplify_sizes(tt_op *function, tt_arena *arena) {
  bool has_sizes = false;
  TT_FOR_NESTED_OPS (op, function)
    has_sizes |= op->kind == TT_TENSOR_DIM;
  if (!has_sizes)
    return true;
  tt_patterns patterns = {0};
  tt_patterns_add(&patterns, TT_ARITH_CMPI, decide_sign_test);
  tt_apply_patterns(function, &patterns);
  for (tt_op **at = tt_collect_ops(function, arena); *at; at++) {
    tt_op *op = *at;
    if (!op->block || op->num_results != 1)
      continue;
    tt_builder b = tt_builder_before(op);
    tt_structured s;
    tt_value *value = op->kind == TT_TENSOR_RESHAPE                               ? regrouped(&b, op)
                      : op->kind == TT_LINALG_GENERIC && tt_as_structured(op, &s) ? without_gather(&b, &s)
                                                                                  : NULL;
    if (value)
      tt_replace_op(NULL, op, tt_cast_shaped(&b, value, tt_result(op)->type));
  }
  tt_erase_dead_ops(function);
  return true;
}
