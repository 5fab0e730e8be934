// Lowers contractions to simpler products, transfers to those that need no masks or fewer dimensions, and last all
// vectors to rows.

#include "Vectors.h"
#include "tt/Transforms/Linalg/Passes.h"

#include <string.h>

typedef enum product_form { OUTER_PRODUCTS, DOTS, MULTIPLY_ADDS } product_form;

typedef struct contraction {
  tt_builder b;
  tt_op *op;
  tt_attr *const *maps;
  int num_loops, num_reduced;
  int64_t sizes[TT_MAX_DIMS];
} contraction;

/// Operand `index` in the accumulator's type, with a dimension for each of `loops` in that order.
static tt_value *arranged(contraction *c, int index, tt_ints loops) {
  tt_value *value = c->op->operands[index];
  tt_type *element = tt_element_type(tt_result(c->op)->type);
  if (value->type->element != element)
    value = (tt_is_float_like(element) ? tt_arith_extf : tt_arith_extsi)(&c->b, tt_with_element(value->type, element),
                                                                         value);
  int64_t shape[TT_MAX_DIMS], spread[TT_MAX_DIMS], order[TT_MAX_DIMS], own[TT_MAX_DIMS];
  int rank = 0;
  bool in_order = true;
  for (int i = 0; i < loops.count; i++) {
    int dim = tt_map_result_of(c->maps[index], (int)loops.at[i]);
    shape[i] = c->sizes[loops.at[i]];
    spread[i] = dim < 0 ? 1 : shape[i];
    if (dim < 0)
      continue;
    in_order &= dim == rank;
    own[rank] = shape[i];
    order[rank++] = dim;
  }
  if (!in_order)
    value = tt_vector_transpose(&c->b, tt_shaped_vector_type(rank, own, element), value, (tt_ints){order, rank});
  value = tt_reshape_vector(&c->b, value, tt_shaped_vector_type(loops.count, spread, element));
  return tt_broadcast_to(&c->b, value, tt_shaped_vector_type(loops.count, shape, element));
}

static bool has_loop(const contraction *c, int operand, int64_t loop) {
  return tt_map_result_of(c->maps[operand], (int)loop) >= 0;
}

/// `loops` has the reduced loops, and then the accumulator's.
static tt_value *sum_of_products(contraction *c, tt_ints loops, bool outer_products) {
  tt_value *acc = tt_vector_contract_acc(c->op), *factors[2];
  tt_combining_kind kind = tt_vector_contract_kind(c->op);
  const int64_t *kept = loops.at + c->num_reduced;
  outer_products &= acc->type->rank == 2 && has_loop(c, 0, kept[0]) != has_loop(c, 1, kept[0]) &&
                    has_loop(c, 0, kept[1]) == has_loop(c, 1, kept[0]) &&
                    has_loop(c, 1, kept[1]) == has_loop(c, 0, kept[0]);
  for (int i = 0; i < 2; i++) {
    int64_t own[TT_MAX_DIMS];
    memcpy(own, loops.at, sizeof(int64_t) * (size_t)c->num_reduced);
    own[c->num_reduced] = outer_products ? kept[i] : 0;
    factors[i] = outer_products ? arranged(c, has_loop(c, 1, kept[i]), (tt_ints){own, c->num_reduced + 1})
                                : arranged(c, i, loops);
  }
  int64_t position[TT_MAX_DIMS], count = 1;
  for (int d = 0; d < c->num_reduced; d++)
    count *= factors[0]->type->shape[d];
  for (int64_t k = 0; k < count; k++) {
    tt_delinearize(k, c->num_reduced, factors[0]->type->shape, position);
    tt_value *x = tt_vector_extract(&c->b, factors[0], (tt_ints){position, c->num_reduced});
    tt_value *y = tt_vector_extract(&c->b, factors[1], (tt_ints){position, c->num_reduced});
    if (!outer_products) {
      acc = tt_combine_product(&c->b, kind, x, y, acc);
      continue;
    }
    acc = tt_vector_outerproduct(&c->b, acc->type, x, y, acc);
    tt_vector_outerproduct_set_kind(acc->op, kind);
  }
  return acc;
}

static tt_value *reduced_products(contraction *c, tt_ints loops) {
  int64_t order[TT_MAX_DIMS], reduced[TT_MAX_DIMS];
  for (int i = 0; i < loops.count; i++) {
    order[i] = loops.at[(i + c->num_reduced) % loops.count];
    reduced[i] = loops.count - c->num_reduced + i;
  }
  tt_value *lhs = arranged(c, 0, (tt_ints){order, loops.count});
  tt_value *products = tt_combine_values(&c->b, TT_COMBINE_MUL, lhs, arranged(c, 1, (tt_ints){order, loops.count}));
  return tt_vector_multi_reduction(&c->b, tt_vector_contract_kind(c->op), products, tt_vector_contract_acc(c->op),
                                   (tt_ints){reduced, c->num_reduced});
}

static void lower_contraction(tt_op *op, product_form form) {
  contraction c = {tt_builder_before(op), op, tt_vector_contract_indexing_maps(op)->items,
                   .num_loops = tt_vector_contract_iterator_types(op)->count};
  for (int i = 0; i < 3; i++)
    for (int d = 0; d < c.maps[i]->count; d++)
      c.sizes[tt_map_dim(c.maps[i], d)] = op->operands[i]->type->shape[d];
  int64_t loops[TT_MAX_DIMS];
  for (int loop = 0; loop < c.num_loops; loop++)
    if (!has_loop(&c, 2, loop))
      loops[c.num_reduced++] = loop;
  for (int d = 0; d < c.maps[2]->count; d++)
    loops[c.num_reduced + d] = tt_map_dim(c.maps[2], d);
  tt_ints all = {loops, c.num_loops};
  bool by_dots = c.num_reduced && (form == DOTS || !c.maps[2]->count);
  tt_replace_op(NULL, op, by_dots ? reduced_products(&c, all) : sum_of_products(&c, all, form == OUTER_PRODUCTS));
}

// Transfers

static tt_type *transferred_type(const tt_op *op) {
  return (op->kind == TT_VECTOR_TRANSFER_READ ? tt_result(op) : tt_vector_transfer_write_value(op))->type;
}

/// Tests once whether the whole transfer is in bounds, and if so takes a copy of it that needs no masks.
static void split_on_bounds(tt_op *op) {
  tt_vector_transfer t = tt_vector_transfer_of(op);
  tt_builder b = tt_builder_before(op);
  tt_value *inside = tt_constant_bool(&b, true);
  for (int d = 0; d < t.map->count; d++) {
    int dim = tt_map_dim(t.map, d);
    if (dim < 0 || t.in_bounds >> d & 1)
      continue;
    tt_value *end = tt_arith_addi(&b, t.indices.at[dim], tt_constant_index(&b, transferred_type(op)->shape[d]));
    inside =
        tt_arith_andi(&b, inside, tt_arith_cmpi(&b, TT_CMPI_SLE, end, tt_mixed_value(&b, tt_dim(&b, t.base, dim))));
  }
  if (tt_constant_attr(inside))
    return;
  tt_op *choice = tt_scf_if(&b, tt_value_types(op->module, tt_results(op)), inside, true);
  for (int r = 0; r < 2; r++) {
    b = tt_builder_at_end(choice->regions[r].first);
    tt_op *copy = tt_build_like(&b, op, tt_operands(op), tt_value_types(op->module, tt_results(op)));
    if (!r)
      tt_set_attr(copy, "in_bounds", tt_in_bounds_attr(b.ctx, t.map->count, UINT32_MAX));
    tt_scf_yield(&b, tt_results(copy));
  }
  tt_replace_results(NULL, op, tt_results(choice));
}

static tt_value *stack_buffer(tt_op *op, tt_type *vector) {
  while (tt_parent_op(op)->kind == TT_SCF_FOR || tt_parent_op(op)->kind == TT_SCF_IF)
    op = tt_parent_op(op);
  tt_builder b = tt_builder_before(op);
  return tt_memref_alloca(&b, tt_memref_type(vector->rank, vector->shape, vector->element, NULL, NULL), TT_NO_VALUES,
                          TT_NO_VALUES);
}

/// Moves one slice of the first dimension at a time, between the base and a copy of the vector on the stack.
static void transfer_in_loop(tt_op *op) {
  tt_vector_transfer t = tt_vector_transfer_of(op);
  tt_type *type = transferred_type(op);
  int dim = type->rank > 1 ? tt_map_dim(t.map, 0) : -1;
  if (dim < 0 || t.mask || !tt_is_memref(t.base->type) || t.map->count != type->rank)
    return;
  bool reads = op->kind == TT_VECTOR_TRANSFER_READ;
  tt_builder b = tt_builder_before(op);
  tt_values zeros = tt_mixed_to_values(&b, tt_mixed_repeat(type->rank, 0));
  tt_vector_transfer copy = {.base = stack_buffer(op, type), .indices = zeros, .in_bounds = UINT32_MAX}, part = copy;
  tt_value *padding = reads ? tt_vector_transfer_read_padding(op) : tt_ub_poison(&b, type->element);
  tt_mixed count = tt_static(type->shape[0]), start = tt_mixed_of(t.indices.at[dim]);
  if (!(t.in_bounds & 1))
    count = tt_mixed_min(&b, count, tt_mixed_sub(&b, tt_dim(&b, t.base, dim), start));
  if (!reads || !(t.in_bounds & 1))
    tt_vector_transfer_write(&b, reads ? tt_broadcast_to(&b, padding, type) : op->operands[0], &copy);
  tt_values range = tt_mixed_to_values(&b, TT_MIXED(count, tt_static(1)));
  tt_op *loop = tt_scf_for(&b, zeros.at[0], range.at[0], range.at[1], TT_NO_VALUES);
  tt_builder inside = tt_builder_at_end(tt_scf_for_body(loop));
  tt_mixed_list here = tt_mixed_repeat(type->rank, 0), there = tt_mixed_values(t.indices);
  here.at[0] = tt_dynamic(tt_scf_for_counter(loop));
  there.at[dim] = tt_mixed_add(&inside, start, here.at[0]);
  part.indices = tt_mixed_to_values(&inside, here);
  t.indices = tt_mixed_to_values(&inside, there);
  t.map = tt_affine_map(b.ctx, t.map->num_dims, 0, type->rank - 1, t.map->exprs + 1);
  t.in_bounds >>= 1;
  tt_type *slice = tt_with_shape(type, type->rank - 1, type->shape + 1);
  tt_vector_transfer_write(&inside, tt_vector_transfer_read(&inside, slice, reads ? &t : &part, padding),
                           reads ? &part : &t);
  tt_scf_yield(&inside, TT_NO_VALUES);
  if (reads)
    tt_replace_all_uses(tt_result(op), tt_vector_transfer_read(&b, type, &copy, padding));
  tt_erase_op(op);
}

static void for_each_transfer(tt_op *root, void (*lower)(tt_op *), tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->kind == TT_VECTOR_TRANSFER_READ || (*op)->kind == TT_VECTOR_TRANSFER_WRITE)
      lower(*op);
}

bool tt_linalg_strategy_lower_vectors_pass(tt_op *root, const tt_linalg_strategy_lower_vectors_pass_options *options,
                                           tt_arena *arena) {
  // LLVM's matrix intrinsics are gone from MLIR, and LLVM expands them to multiply-adds on rows.
  static const char *const names[] = {"outerproduct", "dot", "fma", "matrixintrinsics"};
  int form = 0;
  while (form < TT_COUNT(names) && strcmp(names[form], options->contraction_to))
    form++;
  if (form == TT_COUNT(names))
    return tt_op_error(root, "contractions become outerproduct, dot, fma or matrixintrinsics, not '%s'",
                       options->contraction_to);
  if (!tt_is_anchor(root, options->anchor_func))
    return true;
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->kind == TT_VECTOR_CONTRACT)
      lower_contraction(*op, (product_form)TT_MIN(form, MULTIPLY_ADDS));
  if (options->split_transfers)
    for_each_transfer(root, split_on_bounds, arena);
  if (!options->unroll_transfers)
    for_each_transfer(root, transfer_in_loop, arena);
  if (options->to_rows)
    tt_split_into_rows(root, arena);
  tt_erase_dead_ops(root);
  return true;
}
