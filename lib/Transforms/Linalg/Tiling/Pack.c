// Lays an input out in the order in which an op's loops read it: with a copy or, for a constant, at compile time.

#include "tt/IR/Dialect/Shapes.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Linalg/Tiling.h"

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

static tt_value *new_place(tt_builder *b, tt_value *like, tt_mixed_list sizes, tt_type *element) {
  return (tt_is_tensor(like->type) ? tt_empty_tensor : tt_alloc_buffer)(b, sizes, element);
}

static tt_op *widening_of(tt_value *element) {
  tt_op *user = tt_only_user(element);
  return user && (user->kind == TT_ARITH_EXTF || user->kind == TT_ARITH_EXTSI || user->kind == TT_ARITH_EXTUI) ? user
                                                                                                               : NULL;
}

tt_op *tt_pack_input(tt_op *op, int operand) {
  tt_structured s;
  tt_as_structured(op, &s);
  tt_builder b = tt_builder_before(op);
  tt_value *source = op->operands[operand], *element = s.body->args[operand];
  order o = order_of(&s, operand);
  int64_t places[TT_MAX_DIMS];
  tt_mixed_list sizes = {0};
  for (int i = 0; i < o.count; i++) {
    places[o.dims[i]] = i;
    tt_mixed_push(&sizes, tt_dim(&b, source, (int)o.dims[i]));
  }
  tt_op *widening = widening_of(element);
  tt_value *packed = new_place(&b, source, sizes, widening ? tt_result(widening)->type : element->type);
  tt_attr *copy_maps[] = {tt_projection_map(b.ctx, sizes.count, (tt_ints){places, sizes.count}),
                          tt_identity_map(b.ctx, sizes.count)};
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
  b = tt_builder_after(op);
  if (!copy->num_results)
    tt_memref_dealloc(&b, packed);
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

tt_value *tt_constant_panels(tt_op *op, int operand, int64_t width) {
  tt_structured s;
  tt_as_structured(op, &s);
  tt_attr *dense = tt_constant_attr(op->operands[operand]);
  order o = order_of(&s, operand);
  int size = dense->number_bytes, last = o.count - 1;
  int64_t steps[TT_MAX_DIMS], shape[TT_MAX_DIMS + 1], length = dense->type->shape[o.dims[last]];
  for (int64_t d = last, step = size; d >= 0; step *= dense->type->shape[d--])
    steps[d] = step;
  shape[0] = (length + width - 1) / width;
  for (int i = 0; i < o.count; i++)
    shape[i + 1] = i == last ? width : dense->type->shape[o.dims[i]];
  tt_type *type = tt_with_shape(dense->type, o.count + 1, shape);
  uint8_t *bytes = tt_arena_alloc(tt_context_arena(type->ctx), (size_t)(type->num_elements * size));
  for (int64_t row = 0; row < type->num_elements / width; row++) {
    int64_t rest = row, from = 0;
    for (int i = last - 1; i >= 0; rest /= shape[i-- + 1])
      from += rest % shape[i + 1] * steps[o.dims[i]];
    int64_t step = steps[o.dims[last]];
    copy_row(bytes + row * width * size, dense->bytes + from + rest * width * step,
             TT_MIN(width, length - rest * width), step, size);
  }
  tt_builder b = tt_builder_after_value(op->operands[operand]);
  return tt_arith_constant(&b, tt_dense_attr_of_bytes(type, (int)type->num_elements, bytes, NULL));
}

void tt_read_from_panels(tt_op *tile, int operand, tt_value *panels) {
  tt_structured s;
  tt_as_structured(tile, &s);
  tt_builder b = tt_builder_before(tile);
  tt_value *part = tile->operands[operand];
  tt_mixed_list offsets = tt_mixed_repeat(part->type->rank, 0), sizes = tt_dims(&b, part);
  for (; tt_defined_by(part, TT_TENSOR_EXTRACT_SLICE); part = tt_sliced_value(part->op))
    for (int d = 0; d < offsets.count; d++)
      offsets.at[d] = tt_mixed_add(&b, offsets.at[d], tt_slice_of(part->op).offsets.at[d]);
  order o = order_of(&s, operand);
  tt_slice slice = tt_box(tt_mixed_repeat(o.count + 1, 0), tt_mixed_repeat(o.count + 1, 1));
  slice.dropped = 1;
  for (int i = 0; i < o.count; i++) {
    slice.offsets.at[i + 1] = offsets.at[o.dims[i]];
    slice.sizes.at[i + 1] = sizes.at[o.dims[i]];
  }
  tt_mixed width = tt_static(panels->type->shape[o.count]);
  slice.offsets.at[0] = tt_mixed_binary(&b, TT_EXPR_FLOORDIV, slice.offsets.at[o.count], width);
  slice.offsets.at[o.count] = tt_static(0);
  use_packed(&s, operand, &o, tt_extract_slice(&b, panels, &slice));
}
