// Folders of sizes and casts, for tensors and memrefs alike. A size is traced back to the op that chose it. Casts that
// forget sizes sink through their users, so that types become as static as they can be.

#include "Folding.h"

// Sizes

// A size is traced through at most this many ops, or asking for it all along a chain would take quadratic time.
enum { MAX_STEPS = 64 };

static tt_value *same_shape_source(tt_value *value, bool of_arguments);

/// Whether a loop's next value always has the shape of the one that it carries.
static bool keeps_shape(tt_value *carried, tt_value *next) {
  while (next && next != carried)
    next = same_shape_source(next, false);
  return next;
}

static tt_value *tiled_loop_source(tt_op *loop, int index) {
  int rank = tt_linalg_tiled_loop_lower(loop).count, result = 0;
  tt_block *body = tt_linalg_tiled_loop_body(loop);
  tt_value *operand = index < rank ? NULL : loop->operands[index + 2 * rank];
  int first_output = body->num_args - tt_linalg_tiled_loop_outputs(loop).count;
  if (!operand || index < first_output || !tt_is_tensor(operand->type))
    return operand;
  for (int i = first_output; i < index; i++)
    result += tt_is_tensor(body->args[i]->type);
  bool is_built = body->last && body->last->kind == TT_LINALG_YIELD;
  return is_built && keeps_shape(body->args[index], body->last->operands[result]) ? operand : NULL;
}

static tt_value *for_source(tt_op *loop, int index) {
  tt_op *yield = tt_scf_for_yield(loop);
  bool is_built = yield && yield->kind == TT_SCF_YIELD && index < yield->num_operands;
  return is_built && keeps_shape(tt_scf_for_carried(loop).at[index], yield->operands[index])
             ? tt_scf_for_inits(loop).at[index]
             : NULL;
}

static tt_value *argument_source(tt_value *argument) {
  tt_op *loop = argument->block->region->op;
  switch (loop->kind) {
  case TT_SCF_FOR: return for_source(loop, argument->index - 1);
  case TT_SCF_FORALL: return tt_scf_forall_outputs(loop).at[argument->index - tt_scf_forall_lower(loop).count];
  case TT_LINALG_TILED_LOOP: return tiled_loop_source(loop, argument->index);
  default: return NULL;
  }
}

/// The place among `inits` of the tensor that gives `result`.
static int tied_init(tt_values inits, const tt_value *result) {
  int i = 0;
  for (int tensors = 0; (tensors += tt_is_tensor(inits.at[i]->type)) <= result->index;)
    i++;
  return i;
}

/// An earlier value of the same shape, or NULL.
static tt_value *same_shape_source(tt_value *value, bool of_arguments) {
  tt_op *op = value->op;
  if (!op)
    return of_arguments && value->block ? argument_source(value) : NULL;
  if (tt_has_trait(op, TT_TRAIT_STRUCTURED) || op->kind / 256 == TT_TM_TENSOR_SCAN / 256)
    return tt_operand_group(op, 1).at[tied_init(tt_operand_group(op, 1), value)];
  for (int i = 0; tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && i < op->num_operands; i++)
    if (tt_is_tensor(op->operands[i]->type) && (op->kind != TT_ARITH_SELECT || !i))
      return op->operands[i];
  switch (op->kind) {
  case TT_TENSOR_CAST:
  case TT_TENSOR_BITCAST:
  case TT_MEMREF_CAST:
  case TT_MEMREF_MEMORY_SPACE_CAST:
  case TT_MEMREF_ASSUME_ALIGNMENT:
  case TT_BUFFERIZATION_TO_TENSOR:
  case TT_BUFFERIZATION_TO_BUFFER:
  case TT_BUFFERIZATION_CLONE: return op->operands[0];
  case TT_TENSOR_INSERT:
  case TT_TENSOR_INSERT_SLICE:
  case TT_VECTOR_TRANSFER_WRITE:
  case TT_LINALG_SOFTMAX:
  case TT_LINALG_PACK:
  case TT_LINALG_UNPACK:
  case TT_BUFFERIZATION_MATERIALIZE_IN_DESTINATION: return op->operands[1];
  case TT_BUFFERIZATION_ALLOC_TENSOR: return tt_bufferization_alloc_tensor_copy(op);
  case TT_SCF_FOR: return for_source(op, value->index);
  case TT_SCF_FORALL: return tt_scf_forall_outputs(op).at[value->index];
  case TT_LINALG_TILED_LOOP: {
    tt_values outputs = tt_linalg_tiled_loop_outputs(op);
    return tiled_loop_source(op, tt_linalg_tiled_loop_body(op)->num_args - outputs.count + tied_init(outputs, value));
  }
  default: return NULL;
  }
}

/// The group of operands that has a size for each dynamic dimension of the result, or -1.
static int dynamic_sizes_group(const tt_op *op) {
  switch (op->kind) {
  case TT_TENSOR_EMPTY:
  case TT_TENSOR_GENERATE:
  case TT_MEMREF_ALLOC:
  case TT_MEMREF_ALLOCA: return 0;
  case TT_BUFFERIZATION_ALLOC_TENSOR: return tt_bufferization_alloc_tensor_copy(op) ? -1 : 0;
  case TT_TENSOR_SPLAT: return 1;
  case TT_MEMREF_VIEW: return 2;
  default: return -1;
  }
}

static tt_mixed_list listed_sizes(const tt_op *op) {
  tt_type *type = tt_result(op)->type;
  return tt_mixed_list_of((tt_ints){type->shape, type->rank}, tt_operand_group(op, dynamic_sizes_group(op)));
}

/// Whether `op` tells the size of a dimension of its result.
static bool chosen_size(tt_builder *b, tt_op *op, int dim, tt_mixed *size) {
  if (dynamic_sizes_group(op) >= 0)
    return *size = listed_sizes(op).at[dim], true;
  switch (op->kind) {
  case TT_TENSOR_EXTRACT_SLICE:
  case TT_MEMREF_SUBVIEW: {
    tt_slice slice = tt_slice_of(op);
    for (int i = 0; i <= dim; i++)
      dim += slice.dropped >> i & 1;
    return *size = slice.sizes.at[dim], true;
  }
  case TT_MEMREF_REINTERPRET_CAST: return *size = tt_memref_reinterpret_cast_sizes(op).at[dim], true;
  case TT_TENSOR_EXPAND_SHAPE:
  case TT_MEMREF_EXPAND_SHAPE: return *size = tt_mixed_operands(op, 1).at[dim], true;
  case TT_MEMREF_TRANSPOSE:
    return *size = tt_dim(b, op->operands[0], tt_map_dim(tt_memref_transpose_permutation(op), dim)), true;
  case TT_TENSOR_PAD:
    *size = tt_affine_compute(
        b, tt_expr_add(tt_expr_dim(b->ctx, 0), tt_expr_add(tt_expr_dim(b->ctx, 1), tt_expr_dim(b->ctx, 2))),
        TT_MIXED(tt_dim(b, op->operands[0], dim), tt_tensor_pad_low(op).at[dim], tt_tensor_pad_high(op).at[dim]));
    return true;
  case TT_TENSOR_COLLAPSE_SHAPE:
  case TT_MEMREF_COLLAPSE_SHAPE: {
    tt_reassociation groups = tt_reassociation_of(op);
    *size = tt_static(1);
    for (int d = groups.starts[dim]; d < groups.starts[dim + 1]; d++)
      *size = tt_mixed_mul(b, *size, tt_dim(b, op->operands[0], d));
    return true;
  }
  case TT_TENSOR_CONCAT:
    *size = tt_dim(b, op->operands[0], dim);
    for (int i = 1; dim == tt_tensor_concat_dim(op) && i < op->num_operands; i++)
      *size = tt_mixed_add(b, *size, tt_dim(b, op->operands[i], dim));
    return true;
  default: return false;
  }
}

static bool is_unranked(tt_type *type) { return !tt_is_tensor_or_memref(type); }

tt_value *tt_dim_fold(tt_builder *b, tt_op *op) {
  tt_value *source = op->operands[0], *index = op->operands[1];
  int64_t dim;
  bool is_known = tt_match_int(index, &dim);
  int steps = 0;
  for (tt_value *next = source; next; next = same_shape_source(source, true)) {
    if (steps++ > MAX_STEPS)
      return NULL;
    source = next;
    if (!is_known || is_unranked(source->type))
      continue;
    if (dim < 0 || dim >= source->type->rank)
      return NULL;
    tt_mixed size = tt_static(source->type->shape[dim]);
    if (size.number != TT_DYNAMIC || (source->op && chosen_size(b, source->op, (int)dim, &size)))
      return tt_mixed_value(b, size);
  }
  if (source == op->operands[0])
    return NULL;
  return (tt_is_any_memref(source->type) ? tt_memref_dim : tt_tensor_dim)(b, source, index);
}

tt_value *tt_rank_fold(tt_builder *b, tt_op *op) {
  for (tt_value *source = op->operands[0]; source; source = same_shape_source(source, false))
    if (!is_unranked(source->type))
      return tt_constant_index(b, source->type->rank);
  return NULL;
}

bool tt_is_size_of(tt_mixed size, tt_value *shaped, int dim) {
  for (int steps = 0; steps <= MAX_STEPS && shaped && !is_unranked(shaped->type);
       steps++, shaped = same_shape_source(shaped, true)) {
    if (shaped->type->shape[dim] != TT_DYNAMIC)
      return tt_mixed_is(size, shaped->type->shape[dim]);
    if (shaped->op && dynamic_sizes_group(shaped->op) >= 0)
      return tt_mixed_equal(size, listed_sizes(shaped->op).at[dim]);
    if (shaped->op && tt_has_trait(shaped->op, TT_TRAIT_SLICE) &&
        shaped->op->operands[0]->type->rank == shaped->type->rank && shaped->op->kind != TT_TENSOR_INSERT_SLICE)
      return tt_mixed_equal(size, tt_slice_of(shaped->op).sizes.at[dim]);
    tt_op *query = size.value ? size.value->op : NULL;
    if (query && query->info->fold == tt_dim_fold && query->operands[0] == shaped && tt_is_int(query->operands[1], dim))
      return true;
  }
  return false;
}

// Casts

/// Whether each number that `b` knows is the same in `a`, or with `allow_unknown` dynamic there.
static bool agrees(const int64_t *a, const int64_t *b, int count, bool allow_unknown) {
  for (int i = 0; i < count; i++)
    if (b[i] != TT_DYNAMIC && a[i] != b[i] && !(allow_unknown && a[i] == TT_DYNAMIC))
      return false;
  return true;
}

static bool types_agree(tt_type *a, tt_type *b, bool allow_unknown) {
  if (a->element != b->element || a->memory_space != b->memory_space)
    return false;
  if (is_unranked(a) || is_unranked(b))
    return !is_unranked(a) || (allow_unknown && !is_unranked(b));
  if (a->rank != b->rank || !agrees(a->shape, b->shape, a->rank, allow_unknown))
    return false;
  tt_strides x, y;
  return a->encoding == b->encoding ||
         (tt_is_memref(a) && tt_memref_strides(a, &x) && tt_memref_strides(b, &y) &&
          agrees(x.at, y.at, a->rank, allow_unknown) && agrees(&x.offset, &y.offset, 1, allow_unknown) &&
          (b->encoding || allow_unknown || tt_has_static_shape(a)));
}

bool tt_can_cast(tt_type *from, tt_type *to) { return from == to || types_agree(from, to, true); }
bool tt_cast_forgets(tt_type *from, tt_type *to) { return from == to || types_agree(from, to, false); }

tt_value *tt_before_cast(tt_value *value) {
  tt_op *cast = value->op;
  bool is_cast = cast && (cast->kind == TT_TENSOR_CAST || cast->kind == TT_MEMREF_CAST);
  return is_cast && types_agree(cast->operands[0]->type, value->type, false) ? cast->operands[0] : value;
}

tt_value *tt_shape_cast_fold(tt_builder *b, tt_op *op) {
  tt_value *source = op->operands[0];
  tt_type *type = tt_result(op)->type;
  if (source->type == type)
    return source;
  if (tt_defined_by(source, op->kind) && tt_can_cast(source->op->operands[0]->type, type))
    return tt_cast_shaped(b, source->op->operands[0], type);
  return NULL;
}

void tt_retype_result(tt_value *result, tt_type *type) {
  tt_type *old = result->type;
  if (type == old)
    return;
  tt_builder b = tt_builder_after(result->op);
  tt_op *cast =
      tt_build(&b, &(tt_op_state){.info = tt_op_info_of(b.ctx, tt_is_any_memref(old) ? TT_MEMREF_CAST : TT_TENSOR_CAST),
                                  .groups = {{&result, 1}},
                                  .results = TT_TYPES(old)});
  TT_FOR_USES (use, result)
    if (use->op != cast)
      tt_set_operand(use->op, use->index, tt_result(cast));
  result->type = type;
}

bool tt_absorb_casts(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  bool changed = false;
  for (int i = 0; i < op->num_operands; i++) {
    tt_value *source = tt_before_cast(op->operands[i]);
    bool is_stored = !i && (op->kind == TT_MEMREF_STORE || op->kind == TT_AFFINE_STORE || op->kind == TT_TENSOR_INSERT);
    if (source == op->operands[i] || is_stored)
      continue;
    tt_set_operand(op, i, source);
    if (op->num_results && tt_is_tensor(source->type) && same_shape_source(tt_result(op), false) == source)
      tt_retype_result(tt_result(op), source->type);
    changed = true;
  }
  return changed;
}

bool tt_fold_constants(tt_mixed_list *list, int64_t least) {
  bool changed = false;
  for (int i = 0; i < list->count; i++) {
    tt_mixed folded = tt_mixed_folded(list->at[i]);
    if (list->at[i].value && !folded.value && folded.number >= least) {
      list->at[i] = folded;
      changed = true;
    }
  }
  return changed;
}

/// Moves constant sizes into the type.
bool tt_dynamic_sizes_canonicalize(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  tt_type *type = tt_result(op)->type;
  if (dynamic_sizes_group(op) < 0 || type->encoding)
    return false;
  tt_mixed_list sizes = listed_sizes(op);
  if (!tt_fold_constants(&sizes, 0))
    return false;
  tt_set_operand_group(op, dynamic_sizes_group(op), tt_dynamic_part(op->module, &sizes));
  tt_retype_result(tt_result(op), tt_with_shape(type, type->rank, tt_static_part(op->module, &sizes).at));
  return true;
}

/// An empty tensor or a slice takes the sizes that a cast of it knows.
bool tt_tensor_cast_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_value *source = tt_tensor_cast_source(op);
  tt_type *type = tt_result(op)->type;
  if (!source->op || !tt_is_tensor(source->type) || !types_agree(type, source->type, false) || type->encoding)
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  if (source->op->kind == TT_TENSOR_EMPTY) {
    tt_mixed_list sizes = listed_sizes(source->op);
    for (int dim = 0; dim < type->rank; dim++)
      sizes.at[dim] = type->shape[dim] == TT_DYNAMIC ? sizes.at[dim] : tt_static(type->shape[dim]);
    tt_replace_op(rw, op, tt_empty_tensor(b, sizes, type->element));
    return true;
  }
  if (source->op->kind != TT_TENSOR_EXTRACT_SLICE)
    return false;
  tt_slice slice = tt_slice_of(source->op);
  for (int i = 0, dim = 0; i < slice.sizes.count; dim += !(slice.dropped >> i++ & 1))
    if (!(slice.dropped >> i & 1) && type->shape[dim] != TT_DYNAMIC)
      slice.sizes.at[i] = tt_static(type->shape[dim]);
  if (!tt_slice_may_fit(&slice, source->op->operands[0]->type))
    return false;
  tt_replace_op(rw, op, tt_extract_slice(b, source->op->operands[0], &slice));
  return true;
}
