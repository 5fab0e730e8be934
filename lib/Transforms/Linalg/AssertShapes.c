// Puts a cf.assert before each op whose dynamic sizes must fit each other, so that machine code stops where the
// interpreter would. It runs before any pass that takes such sizes for equal. Sizes that are one value, or that an
// earlier assertion has found equal, cost nothing. Kernels and the bodies of structured ops are left alone, and so are
// the bounds of slices within loops.

#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/Linalg/Passes.h"

typedef struct checker {
  tt_arena *arena;
  const tt_block *entry; // what is asserted there holds for all later ops
  tt_map sizes;          // a tensor or memref to its tt_mixed array
  tt_map equal_to;       // a size to an older one
  tt_builder b;
} checker;

static tt_mixed oldest_equal(checker *c, tt_mixed size) {
  for (const tt_mixed *older; size.value && (older = tt_map_get(&c->equal_to, size.value));)
    size = *older;
  return size;
}

/// A size that has not been asked for is dynamic, without a value. A result of a structured op shares the list of its
/// init.
static tt_mixed *sizes_of(checker *c, const tt_value *array) {
  tt_mixed *known = tt_map_get(&c->sizes, array);
  if (known)
    return known;
  tt_map_put(&c->sizes, array, known = TT_NEW_ARRAY(c->arena, tt_mixed, array->type->rank + 1));
  for (int d = 0; d < array->type->rank; d++)
    known[d].number = array->type->shape[d];
  return known;
}

static tt_mixed size_of(checker *c, tt_value *array, int dim) {
  if (array->type->shape[dim] != TT_DYNAMIC)
    return tt_static(array->type->shape[dim]);
  tt_mixed *size = sizes_of(c, array) + dim;
  if (!size->value && size->number == TT_DYNAMIC) {
    tt_builder b = tt_builder_after_value(array);
    *size = tt_dim(&b, array, dim);
    const tt_op *read = size->value ? size->value->op : NULL;
    int64_t index;
    if (read && (read->kind == TT_TENSOR_DIM || read->kind == TT_MEMREF_DIM) && read->operands[0] != array &&
        tt_match_int(read->operands[1], &index) && index >= 0 && index < read->operands[0]->type->rank)
      *size = size_of(c, read->operands[0], (int)index);
  }
  return *size = oldest_equal(c, *size);
}

static tt_value *compare(checker *c, tt_int_predicate predicate, tt_mixed x, tt_mixed y) {
  tt_value *left = tt_mixed_value(&c->b, x);
  return tt_arith_cmpi(&c->b, predicate, left, tt_mixed_value(&c->b, y));
}

static void require(checker *c, tt_value *condition, const char *fault) {
  if (!tt_is_int(condition, 1))
    tt_cf_assert(&c->b, condition, tt_arena_printf(c->arena, "wrong shape: %s", fault));
}

static bool is_known_equal(checker *c, tt_mixed x, tt_mixed y) {
  return tt_mixed_equal(oldest_equal(c, x), oldest_equal(c, y));
}

static void require_equal(checker *c, tt_mixed x, tt_mixed y, const char *fault) {
  if (is_known_equal(c, x, y))
    return;
  x = oldest_equal(c, x), y = oldest_equal(c, y);
  require(c, compare(c, TT_CMPI_EQ, x, y), fault);
  bool x_is_older = !x.value || (y.value && x.value->id < y.value->id);
  if (c->b.block == c->entry && (x.value || y.value))
    tt_map_put(&c->equal_to, (x_is_older ? y : x).value, tt_arena_copy(c->arena, x_is_older ? &x : &y, sizeof x));
}

/// A window, or any other linear subscript, stays within its dimension unless the op does nothing.
static void check_reach(checker *c, tt_expr *e, const tt_mixed_list *ranges, tt_mixed size, const char *fault) {
  int64_t factors[TT_MAX_DIMS], constant;
  if (!tt_expr_as_linear(e, ranges->count, factors, &constant))
    return;
  tt_expr *ends[] = {tt_expr_constant(c->b.ctx, constant), tt_expr_constant(c->b.ctx, constant)};
  for (int loop = 0; loop < ranges->count; loop++) {
    tt_expr *last = tt_expr_plus(tt_expr_dim(c->b.ctx, loop), -1);
    ends[factors[loop] > 0] = tt_expr_add(ends[factors[loop] > 0], tt_expr_scale(last, factors[loop]));
  }
  tt_value *fits = compare(c, TT_CMPI_SGE, tt_affine_compute(&c->b, ends[0], *ranges), tt_static(0));
  fits = tt_arith_andi(&c->b, fits, compare(c, TT_CMPI_SLT, tt_affine_compute(&c->b, ends[1], *ranges), size));
  for (int loop = 0; loop < ranges->count && !tt_is_int(fits, 1); loop++)
    fits = tt_arith_ori(&c->b, fits, compare(c, TT_CMPI_EQ, ranges->at[loop], tt_static(0)));
  require(c, fits, fault);
}

static void check_structured(checker *c, const tt_structured *s) {
  tt_mixed_list ranges = {.count = s->num_loops};
  int operands[TT_MAX_DIMS], dims[TT_MAX_DIMS];
  for (int loop = 0; loop < s->num_loops; loop++) {
    tt_loop_source(s, loop, &operands[loop], &dims[loop]);
    ranges.at[loop] = size_of(c, s->op->operands[operands[loop]], dims[loop]);
  }
  for (int i = 0, result = 0; i < s->inits.count; i++)
    if (tt_is_tensor(s->inits.at[i]->type))
      tt_map_put(&c->sizes, s->op->results[result++], sizes_of(c, s->inits.at[i]));
  const char *name = s->op->info->name;
  for (int i = 0; i < s->op->num_operands; i++)
    for (int d = 0; d < s->maps[i]->count; d++) {
      tt_mixed size = size_of(c, s->op->operands[i], d);
      int loop = tt_map_dim(s->maps[i], d);
      if (loop < 0)
        check_reach(c, s->maps[i]->exprs[d], &ranges, size,
                    tt_arena_printf(c->arena, "%s reaches beyond dimension %d of operand %d", name, d, i));
      else if (!is_known_equal(c, size, ranges.at[loop]))
        require_equal(c, size, ranges.at[loop],
                      tt_arena_printf(c->arena,
                                      "dimension %d of operand %d of %s differs from dimension %d of operand %d", d, i,
                                      name, dims[loop], operands[loop]));
    }
}

static void check_slice_bounds(checker *c, const tt_op *op, const tt_slice *slice) {
  for (int d = 0; d < slice->sizes.count; d++) {
    tt_mixed first = slice->offsets.at[d], count = slice->sizes.at[d], size = size_of(c, tt_sliced_value(op), d);
    if (tt_mixed_is(first, 0) && tt_mixed_is(slice->strides.at[d], 1) && is_known_equal(c, count, size))
      continue;
    tt_mixed length = tt_mixed_mul(&c->b, tt_mixed_add(&c->b, count, tt_static(-1)), slice->strides.at[d]);
    tt_value *fits = compare(c, TT_CMPI_ULT, tt_mixed_add(&c->b, first, length), size);
    fits = tt_arith_andi(&c->b, fits, compare(c, TT_CMPI_ULT, first, size));
    fits = tt_arith_andi(&c->b, fits, compare(c, TT_CMPI_SGT, count, tt_static(0)));
    require(c, tt_arith_ori(&c->b, fits, compare(c, TT_CMPI_EQ, count, tt_static(0))),
            tt_arena_printf(c->arena, "the slice of %s does not fit in dimension %d", op->info->name, d));
  }
}

static void check_slice(checker *c, const tt_op *op) {
  tt_slice slice = tt_slice_of(op);
  if (op->kind == TT_TENSOR_INSERT_SLICE)
    for (int d = 0, dim = 0; d < slice.sizes.count; d++)
      if (!(slice.dropped >> d & 1))
        require_equal(c, size_of(c, op->operands[0], dim++), slice.sizes.at[d],
                      "the source of tensor.insert_slice does not have the sizes of the slice");
  if (!tt_enclosing_op(op, TT_TRAIT_LOOP))
    check_slice_bounds(c, op, &slice);
}

static void check_cast(checker *c, const tt_op *op) {
  tt_type *type = tt_result(op)->type;
  if (!tt_is_tensor_or_memref(type))
    return;
  tt_value *source = op->operands[0];
  const char *fault =
      tt_arena_printf(c->arena, "the operand of %s does not have the shape of the result", op->info->name);
  bool is_ranked = tt_is_tensor_or_memref(source->type), is_tensor = op->kind == TT_TENSOR_CAST;
  if (!is_ranked)
    require_equal(c, tt_mixed_of((is_tensor ? tt_tensor_rank : tt_memref_rank)(&c->b, source)), tt_static(type->rank),
                  fault);
  for (int d = 0; d < type->rank; d++)
    if (type->shape[d] != TT_DYNAMIC) {
      tt_mixed size =
          is_ranked
              ? size_of(c, source, d)
              : tt_mixed_of((is_tensor ? tt_tensor_dim : tt_memref_dim)(&c->b, source, tt_constant_index(&c->b, d)));
      require_equal(c, size, tt_static(type->shape[d]), fault);
    }
}

static void check_expansion(checker *c, const tt_op *op) {
  tt_reassociation groups = tt_reassociation_of(op);
  tt_mixed_list sizes = tt_mixed_operands(op, 1);
  for (int g = 0; g < groups.count; g++) {
    tt_mixed product = tt_static(1);
    for (int d = groups.starts[g]; d < groups.starts[g + 1]; d++)
      product = tt_mixed_mul(&c->b, product, oldest_equal(c, sizes.at[d]));
    require_equal(c, size_of(c, op->operands[0], g), product,
                  tt_arena_printf(c->arena, "the sizes of %s do not multiply to dimension %d", op->info->name, g));
  }
}

static void check_copy(checker *c, const tt_op *op) {
  tt_value *from = op->operands[0], *to = op->operands[1];
  for (int d = 0; d < TT_MIN(from->type->rank, to->type->rank); d++) {
    tt_mixed size = size_of(c, from, d);
    require_equal(c, size, size_of(c, to, d),
                  tt_arena_printf(c->arena, "the operands of %s differ in dimension %d", op->info->name, d));
  }
}

static bool is_dynamic(const tt_op *op) {
  bool found = tt_has_trait(op, TT_TRAIT_SLICE) && op->num_operands > op->info->num_operand_groups - 3;
  for (int i = 0; i < op->num_operands + op->num_results; i++)
    found |= !tt_has_static_shape((i < op->num_operands ? op->operands[i] : op->results[i - op->num_operands])->type);
  return found;
}

static void check_op(checker *c, tt_op *op) {
  tt_structured s;
  c->b = tt_builder_before(op);
  switch (op->kind) {
  case TT_TENSOR_EXTRACT_SLICE:
  case TT_TENSOR_INSERT_SLICE:
  case TT_MEMREF_SUBVIEW: check_slice(c, op); break;
  case TT_TENSOR_CAST:
  case TT_MEMREF_CAST: check_cast(c, op); break;
  case TT_TENSOR_EXPAND_SHAPE:
  case TT_MEMREF_EXPAND_SHAPE: check_expansion(c, op); break;
  case TT_MEMREF_COPY:
  case TT_BUFFERIZATION_MATERIALIZE_IN_DESTINATION: check_copy(c, op); break;
  default:
    if (tt_as_structured(op, &s))
      check_structured(c, &s);
  }
}

static void check_regions(checker *c, tt_op *parent) {
  for (int r = 0; r < parent->num_regions; r++)
    TT_FOR_BLOCKS (block, &parent->regions[r])
      TT_FOR_OPS (op, block) {
        if (is_dynamic(op))
          check_op(c, op);
        if (!tt_has_trait(op, TT_TRAIT_STRUCTURED | TT_TRAIT_ISOLATED) && op->kind != TT_GPU_LAUNCH)
          check_regions(c, op);
      }
}

bool tt_assert_shapes(tt_op *root, tt_arena *arena) {
  if (root->kind == TT_FUNC_FUNC && tt_parent_op(root)->kind != TT_GPU_MODULE)
    check_regions(
        &(checker){.arena = arena, .entry = root->regions[0].first, .sizes.arena = arena, .equal_to.arena = arena},
        root);
  return true;
}
