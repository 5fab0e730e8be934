// What the steps of a strategy ask of a structured op: how long its loops can be, and what its body computes.

#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/Transforms/Linalg/Tiling.h"

enum { SEARCH_BUDGET = 256 }; // values and expressions that one question may visit

static int64_t bound_of_size(tt_mixed size, int *budget);

static int64_t least(int64_t a, int64_t b) { return a == TT_DYNAMIC ? b : b == TT_DYNAMIC ? a : TT_MIN(a, b); }

static int64_t bound_of_expr(tt_expr *e, const tt_op *op, tt_attr *map, int *budget) {
  if (e->kind == TT_EXPR_CONSTANT)
    return e->value;
  if (!e->lhs)
    return bound_of_size(tt_dynamic(op->operands[e->value + (e->kind == TT_EXPR_SYMBOL) * map->num_dims]), budget);
  int64_t lhs = bound_of_expr(e->lhs, op, map, budget);
  if (e->kind == TT_EXPR_ADD)
    return tt_size_sum(lhs, bound_of_expr(e->rhs, op, map, budget));
  if (e->rhs->kind != TT_EXPR_CONSTANT || e->rhs->value <= 0)
    return TT_DYNAMIC;
  if (e->kind == TT_EXPR_MOD)
    return e->rhs->value - 1;
  if (e->kind == TT_EXPR_MUL || lhs == TT_DYNAMIC)
    return tt_size_product(lhs, e->rhs->value);
  return tt_expr_binary(e->kind, tt_expr_constant(e->ctx, lhs), e->rhs)->value;
}

/// A value of the same shape that is nearer to where the shape was made, else NULL.
static tt_value *shape_source(tt_value *value) {
  const tt_op *op = value->op ? value->op : value->block->region->op;
  if (op->kind == TT_SCF_FOR) {
    int index = value->index - !value->op;
    tt_value *next = tt_scf_for_yield(op)->operands[index];
    bool keeps_shape = next->op && (next->op->kind == TT_TENSOR_INSERT_SLICE || next->op->kind == TT_SCF_FOR);
    return keeps_shape ? tt_scf_for_inits(op).at[index] : NULL;
  }
  if (!value->op)
    return NULL;
  if (tt_has_trait(op, TT_TRAIT_STRUCTURED) && tt_is_on_tensors(op))
    return tt_operand_group(op, 1).at[value->index];
  switch (op->kind) {
  case TT_TENSOR_CAST:
  case TT_MEMREF_CAST: return tt_is_tensor_or_memref(op->operands[0]->type) ? op->operands[0] : NULL;
  case TT_TENSOR_INSERT_SLICE: return tt_tensor_insert_slice_dest(op);
  case TT_VECTOR_TRANSFER_WRITE: return tt_vector_transfer_write_base(op);
  default: return NULL;
  }
}

static int64_t bound_of_dim(tt_value *shaped, int dim, int *budget) {
  while (shaped->type->shape[dim] == TT_DYNAMIC && shape_source(shaped) && --*budget > 0)
    shaped = shape_source(shaped);
  const tt_op *op = shaped->op;
  if (shaped->type->shape[dim] != TT_DYNAMIC || !op)
    return shaped->type->shape[dim];
  if (op->kind == TT_TENSOR_EMPTY || op->kind == TT_MEMREF_ALLOC || op->kind == TT_MEMREF_ALLOCA) {
    tt_ints shape = {shaped->type->shape, shaped->type->rank};
    return bound_of_size(tt_mixed_list_of(shape, tt_operand_group(op, 0)).at[dim], budget);
  }
  if (op->kind != TT_TENSOR_EXTRACT_SLICE && op->kind != TT_MEMREF_SUBVIEW)
    return TT_DYNAMIC;
  tt_slice slice = tt_slice_of(op);
  int whole = 0;
  for (int kept = 0; slice.dropped >> whole & 1 || kept++ < dim;)
    whole++;
  int64_t bound = bound_of_size(slice.sizes.at[whole], budget);
  return bound != TT_DYNAMIC ? bound : bound_of_dim(op->operands[0], whole, budget);
}

static int64_t bound_of_size(tt_mixed size, int *budget) {
  size = tt_mixed_folded(size);
  const tt_op *op = size.value ? size.value->op : NULL;
  if (!op || --*budget <= 0)
    return size.number;
  int64_t bound = TT_DYNAMIC, dim;
  if (op->kind == TT_AFFINE_APPLY || op->kind == TT_AFFINE_MIN) {
    tt_attr *map = op->kind == TT_AFFINE_MIN ? tt_affine_min_map(op) : tt_affine_apply_map(op);
    for (int i = 0; i < map->count; i++)
      bound = least(bound, bound_of_expr(map->exprs[i], op, map, budget));
  } else if (op->kind == TT_ARITH_MINSI) {
    for (int i = 0; i < 2; i++)
      bound = least(bound, bound_of_size(tt_dynamic(op->operands[i]), budget));
  } else if ((op->kind == TT_TENSOR_DIM || op->kind == TT_MEMREF_DIM) && tt_match_int(op->operands[1], &dim) &&
             dim >= 0 && dim < op->operands[0]->type->rank) {
    bound = bound_of_dim(op->operands[0], (int)dim, budget);
  }
  return bound;
}

int64_t tt_upper_bound(tt_mixed size) { return bound_of_size(size, &(int){SEARCH_BUDGET}); }

int64_t tt_dim_bound(tt_value *shaped, int dim) { return bound_of_dim(shaped, dim, &(int){SEARCH_BUDGET}); }

void tt_loop_bounds(const tt_structured *s, int64_t *bounds) {
  tt_static_loop_ranges(s, bounds);
  for (int loop = 0; loop < s->num_loops; loop++)
    for (int i = 0, dynamic = bounds[loop] == TT_DYNAMIC; dynamic && i < s->op->num_operands; i++) {
      int dim = tt_map_result_of(s->maps[i], loop);
      if (dim >= 0)
        bounds[loop] = least(bounds[loop], tt_dim_bound(s->op->operands[i], dim));
    }
}

bool tt_match_combiner(const tt_structured *s, int index, tt_combining_kind *kind, tt_value **element) {
  tt_value *init = s->body->args[s->inputs.count + index], *next = s->body->last->operands[index];
  const tt_op *op = tt_only_user(init);
  if (!op || op != next->op || !tt_has_one_use(next) || !tt_combining_kind_of(op, kind))
    return false;
  *element = op->operands[op->operands[0] == init];
  return true;
}

/// Looks through a cast that keeps zero.
static tt_value *before_cast(tt_value *value) {
  int kind = value->op ? value->op->kind : TT_UNKNOWN_OP;
  bool casts = kind == TT_ARITH_EXTF || kind == TT_ARITH_EXTSI || kind == TT_ARITH_EXTUI || kind == TT_ARITH_SITOFP ||
               kind == TT_ARITH_UITOFP || kind == TT_ARITH_TRUNCF || kind == TT_ARITH_TRUNCI;
  return casts ? value->op->operands[0] : value;
}

bool tt_is_contraction(const tt_structured *s) {
  tt_combining_kind kind;
  tt_value *product;
  if (s->inputs.count != 2 || s->inits.count != 1 || !tt_match_combiner(s, 0, &kind, &product) ||
      kind != TT_COMBINE_ADD || !(tt_defined_by(product, TT_ARITH_MULF) || tt_defined_by(product, TT_ARITH_MULI)))
    return false;
  tt_value *x = before_cast(product->op->operands[0]), *y = before_cast(product->op->operands[1]);
  return (x == s->body->args[0] && y == s->body->args[1]) || (x == s->body->args[1] && y == s->body->args[0]);
}

/// A tile keeps the op's maps, so its slices must start at an offset that is a sum of the loops' offsets.
uint32_t tt_tileable_loops(const tt_structured *s) {
  uint64_t loops = (UINT64_C(1) << s->num_loops) - 1;
  for (int i = 0; i < s->op->num_operands; i++) {
    tt_type *type = s->op->operands[i]->type;
    if (tt_is_memref(type) && !tt_memref_strides(type, &(tt_strides){0}))
      return 0;
    for (int d = 0; d < s->maps[i]->count; d++) {
      int64_t factors[TT_MAX_DIMS], constant;
      bool rises = tt_expr_as_linear(s->maps[i]->exprs[d], s->num_loops, factors, &constant) && constant >= 0;
      for (int loop = 0; rises && loop < s->num_loops; loop++)
        rises = factors[loop] >= 0;
      if (!rises)
        loops &= ~s->maps[i]->exprs[d]->dims;
    }
  }
  return (uint32_t)loops;
}

uint32_t tt_independent_loops(const tt_structured *s) {
  uint32_t loops = tt_tileable_loops(s) & ~s->reductions;
  for (int loop = 0; loop < s->num_loops; loop++)
    for (int i = s->inputs.count; i < s->op->num_operands; i++)
      if (tt_map_result_of(s->maps[i], loop) < 0)
        loops &= ~(UINT32_C(1) << loop);
  return loops;
}

bool tt_can_pad_with_zeros(const tt_structured *s, uint32_t loops) {
  TT_FOR_NESTED_OPS (op, s->op)
    if (tt_effects(op) || tt_has_trait(op, TT_TRAIT_MAY_TRAP | TT_TRAIT_LOOP))
      return false;
  if (loops & ~tt_tileable_loops(s))
    return false;
  // Zero times an infinity is not zero, so both factors must be padded.
  for (int loop = 0; loop < s->num_loops; loop++)
    if ((loops & ~tt_independent_loops(s)) >> loop & 1 &&
        (!tt_is_contraction(s) || tt_map_result_of(s->maps[0], loop) < 0 || tt_map_result_of(s->maps[1], loop) < 0))
      return false;
  return true;
}
