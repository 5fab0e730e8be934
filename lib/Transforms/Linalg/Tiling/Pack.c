// Lays an input out in the order in which an op's loops read it: with a copy or, for a constant, at compile time.

#include "Pack.h"

#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/IR/Dialect/Tensor.h"
#include "tt/IR/Rewriter.h"
#include "tt/Support/Pages.h"

#include <string.h>

/// For each dimension of the packed input, its loop and the dimension that it was.
typedef struct order {
  int count;
  int64_t loops[TT_MAX_DIMS], dims[TT_MAX_DIMS];
} order;

static order order_of(const tt_structured *s, int operand) {
  order o = {0};
  for (int loop = 0; loop < s->num_loops; loop++)
    if ((o.dims[o.count] = tt_map_result_of(s->maps[operand], loop)) >= 0)
      o.loops[o.count++] = loop;
  return o;
}

static void use_packed(const tt_structured *s, int operand, const order *o, tt_value *packed) {
  tt_context *ctx = tt_op_context(s->op);
  tt_attr **maps = tt_arena_copy(&s->op->module->arena, s->maps, sizeof(tt_attr *) * (size_t)s->op->num_operands);
  maps[operand] = tt_projection_map(ctx, s->num_loops, (tt_ints){o->loops, o->count});
  tt_linalg_generic_set_indexing_maps(s->op, tt_list_attr(ctx, TT_ATTR_ARRAY, s->op->num_operands, maps));
  tt_set_operand(s->op, operand, packed);
}

static tt_op *widening_of(tt_value *element) {
  tt_op *user = tt_only_user(element);
  return user && (user->kind == TT_ARITH_EXTF || user->kind == TT_ARITH_EXTSI || user->kind == TT_ARITH_EXTUI) ? user
                                                                                                               : NULL;
}

bool tt_can_arrange(const tt_op *op, int operand) {
  tt_structured s;
  return tt_as_structured(op, &s) && operand < s.inputs.count && s.maps[operand]->count &&
         tt_is_projected_permutation(s.maps[operand], false);
}

tt_type *tt_arranged_shape(const tt_op *op, int operand, tt_mixed_list *sizes) {
  tt_structured s;
  tt_as_structured(op, &s);
  order o = order_of(&s, operand);
  tt_mixed_list old = *sizes;
  for (int i = 0; i < o.count; i++)
    sizes->at[i] = old.at[o.dims[i]];
  const tt_op *widening = widening_of(s.body->args[operand]);
  return (widening ? tt_result(widening) : s.body->args[operand])->type;
}

tt_op *tt_arrange_input(tt_op *op, int operand, tt_value *packed, const tt_arrangement *arrangement) {
  tt_structured s;
  tt_as_structured(op, &s);
  tt_builder b = tt_builder_before(op);
  tt_value *source = op->operands[operand], *element = s.body->args[operand];
  order o = order_of(&s, operand);
  int64_t places[TT_MAX_DIMS];
  for (int i = 0; i < o.count; i++)
    places[o.dims[i]] = i;
  tt_op *widening = widening_of(element);
  tt_attr *copy_maps[] = {tt_projection_map(b.ctx, o.count, (tt_ints){places, o.count}),
                          tt_identity_map(b.ctx, o.count)};
  tt_op *copy = tt_linalg_generic(&b, TT_VALUES(source), TT_VALUES(packed), copy_maps, 0);
  tt_block *body = tt_linalg_generic_body(copy);
  tt_builder inside = tt_builder_at_end(body);
  tt_value *copied = body->args[0];
  if (widening) {
    element->type = packed->type->element;
    copied = tt_result(tt_build_like(&inside, widening, TT_VALUES(copied), TT_TYPES(element->type)));
    tt_replace_op(NULL, widening, element);
  }
  tt_linalg_yield(&inside, TT_VALUES(copied));
  use_packed(&s, operand, &o, copy->num_results ? tt_result(copy) : packed);
  if (arrangement->copies)
    arrput(*arrangement->copies, copy);
  return copy;
}

// Constants

/// The `count` elements of the row lie `step` bytes apart.
static void copy_row(uint8_t *to, const uint8_t *from, int64_t count, int64_t step, int size) {
  if (step == size)
    memcpy(to, from, (size_t)(count * size));
  else
    for (int64_t i = 0; i < count; i++)
      memcpy(to + i * size, from + i * step, (size_t)size);
}

/// The new constant has a first dimension more, which counts the panels.
static tt_attr *panels_of(tt_attr *dense, order o, int64_t width) {
  int size = dense->number_bytes, last = o.count - 1;
  int64_t steps[TT_MAX_DIMS], shape[TT_MAX_DIMS + 1], length = dense->type->shape[o.dims[last]];
  for (int64_t d = last, step = size; d >= 0; step *= dense->type->shape[d--])
    steps[d] = step;
  shape[0] = (length + width - 1) / width;
  for (int i = 0; i < o.count; i++)
    shape[i + 1] = i == last ? width : dense->type->shape[o.dims[i]];
  tt_type *type = tt_with_shape(dense->type, o.count + 1, shape);
  uint8_t *bytes = tt_arena_alloc_aligned(tt_context_arena(type->ctx), (size_t)(type->num_elements * size));
  for (int64_t row = 0; row < type->num_elements / width; row++) {
    int64_t rest = row, from = 0;
    for (int i = last - 1; i >= 0; rest /= shape[i-- + 1])
      from += rest % shape[i + 1] * steps[o.dims[i]];
    int64_t step = steps[o.dims[last]];
    copy_row(bytes + row * width * size, dense->bytes + from + rest * width * step,
             TT_MIN(width, length - rest * width), step, size);
  }
  return tt_dense_attr_of_bytes(type, (int)type->num_elements, bytes, NULL);
}

static bool is_multiple(tt_mixed index, int64_t width) {
  index = tt_mixed_folded(index);
  if (!index.value || index.value->op)
    return !index.value && index.number % width == 0;
  const tt_op *loop = index.value->block->region->op;
  int own = index.value->index;
  bool counts = (loop->kind == TT_SCF_FOR || loop->kind == TT_SCF_PARALLEL || loop->kind == TT_LINALG_TILED_LOOP) &&
                own < tt_operand_group(loop, 0).count;
  return counts && is_multiple(tt_dynamic(tt_operand_group(loop, 0).at[own]), width) &&
         is_multiple(tt_dynamic(tt_operand_group(loop, 2).at[own]), width);
}

/// The constant of which `part` is a box that starts at a multiple of `width` along `dim`, else NULL.
static tt_value *constant_behind(tt_value *part, int dim, int64_t width) {
  for (; tt_defined_by(part, TT_TENSOR_EXTRACT_SLICE); part = tt_sliced_value(part->op)) {
    tt_slice slice = tt_slice_of(part->op);
    bool is_box = !slice.dropped && is_multiple(slice.offsets.at[dim], width);
    for (int d = 0; d < slice.strides.count; d++)
      is_box &= tt_mixed_is(slice.strides.at[d], 1);
    if (!is_box)
      return NULL;
  }
  tt_attr *dense = tt_constant_attr(part);
  bool fits = dense && dense->kind == TT_ATTR_DENSE && !tt_dense_is_splat(dense) && dense->type->rank < TT_MAX_DIMS &&
              dense->count == dense->type->num_elements &&
              dense->count / dense->type->shape[dim] * tt_align_up(dense->type->shape[dim], width) < INT32_MAX / 2;
  return fits ? part : NULL;
}

/// Then the constant need not be kept for the ops that take single elements of it.
static void redirect_extracts(tt_value *constant, const order *o, tt_value *panels) {
  tt_op **extracts = NULL;
  TT_FOR_USES (use, constant)
    if (use->op->kind == TT_TENSOR_EXTRACT)
      arrput(extracts, use->op);
  for (int k = 0; k < arrlen(extracts); k++) {
    tt_builder b = tt_builder_before(extracts[k]);
    tt_value *at[TT_MAX_DIMS], *width = tt_constant_index(&b, panels->type->shape[o->count]);
    for (int i = 0; i < o->count; i++)
      at[i + 1] = tt_tensor_extract_indices(extracts[k]).at[o->dims[i]];
    at[0] = tt_arith_divui(&b, at[o->count], width);
    at[o->count] = tt_arith_remui(&b, at[o->count], width);
    tt_replace_op(NULL, extracts[k], tt_tensor_extract(&b, panels, (tt_values){at, o->count + 1}));
  }
  arrfree(extracts);
}

/// `known` has a constant's panels under a key that names the constant, the order and the width.
static tt_value *find_panels(tt_value *constant, order o, int64_t width, tt_map *known) {
  tt_builder b = tt_builder_after_value(constant);
  tt_attr *parts[] = {tt_i32_attr(b.ctx, constant->id), tt_i32_attr(b.ctx, width),
                      tt_projection_map(b.ctx, o.count, (tt_ints){o.dims, o.count})};
  tt_attr *key = tt_list_attr(b.ctx, TT_ATTR_ARRAY, TT_COUNT(parts), parts);
  tt_value *panels = tt_map_get(known, key);
  if (!panels) {
    tt_map_put(known, key, panels = tt_arith_constant(&b, panels_of(tt_constant_attr(constant), o, width)));
    redirect_extracts(constant, &o, panels);
  }
  return panels;
}

bool tt_read_from_panels(tt_op *op, int operand, int64_t width, tt_map *known) {
  tt_structured s;
  tt_as_structured(op, &s);
  order o = order_of(&s, operand);
  int last = (int)o.dims[o.count - 1];
  tt_value *part = op->operands[operand], *constant = constant_behind(part, last, width);
  if (!constant || tt_dim_bound(part, last) == TT_DYNAMIC || tt_dim_bound(part, last) > width)
    return false;
  tt_builder b = tt_builder_before(op);
  tt_mixed_list offsets = tt_mixed_repeat(o.count, 0), sizes = tt_dims(&b, part);
  for (; part != constant; part = tt_sliced_value(part->op))
    for (int d = 0; d < offsets.count; d++)
      offsets.at[d] = tt_mixed_add(&b, offsets.at[d], tt_slice_of(part->op).offsets.at[d]);
  tt_slice slice = tt_box(tt_mixed_repeat(o.count + 1, 0), tt_mixed_repeat(o.count + 1, 1));
  slice.dropped = 1;
  for (int i = 0; i < o.count; i++) {
    slice.offsets.at[i + 1] = offsets.at[o.dims[i]];
    slice.sizes.at[i + 1] = sizes.at[o.dims[i]];
  }
  slice.offsets.at[0] = tt_mixed_binary(&b, TT_EXPR_FLOORDIV, slice.offsets.at[o.count], tt_static(width));
  slice.offsets.at[o.count] = tt_static(0);
  use_packed(&s, operand, &o, tt_extract_slice(&b, find_panels(constant, o, width, known), &slice));
  return true;
}
