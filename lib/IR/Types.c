// A type's key holds its fields, then its lists, into which the interned type points.

#include "ContextState.h"

#include <string.h>

static int64_t count_elements(int rank, const int64_t *shape) {
  int64_t count = 1;
  for (int i = 0; i < rank; i++)
    if (shape[i] == TT_DYNAMIC || __builtin_mul_overflow(count, shape[i], &count))
      return TT_DYNAMIC;
  return count;
}

static tt_type *intern_type(tt_context *ctx, struct tt_type fields, size_t text_length) {
  const int numbers[] = {(int)fields.kind,       (int)fields.scalar.format, fields.scalar.width,
                         (int)fields.signedness, fields.address_space,      fields.rank,
                         fields.inputs.count,    (int)text_length};
  const void *const parts[] = {fields.element, fields.encoding, fields.memory_space};
  tt_key_start(ctx, 't');
  tt_key_add(ctx, numbers, sizeof numbers);
  tt_key_add(ctx, parts, sizeof parts);
  size_t shape = tt_key_add(ctx, fields.shape, sizeof(int64_t) * (size_t)fields.rank);
  size_t inputs = tt_key_add(ctx, fields.inputs.at, sizeof(tt_type *) * (size_t)fields.inputs.count);
  size_t results = tt_key_add(ctx, fields.results.at, sizeof(tt_type *) * (size_t)fields.results.count);
  size_t text = tt_key_add(ctx, fields.text, text_length);
  const char *key;
  struct tt_type *type = tt_intern(ctx, sizeof *type, &key);
  if (key) {
    *type = fields;
    type->ctx = ctx;
    type->shape = (const void *)(key + shape);
    type->inputs.at = (const void *)(key + inputs);
    type->results.at = (const void *)(key + results);
    type->text = key + text;
    bool unranked = type->kind == TT_TYPE_UNRANKED_TENSOR || type->kind == TT_TYPE_UNRANKED_MEMREF;
    type->num_elements = unranked ? TT_DYNAMIC : count_elements(type->rank, type->shape);
  }
  return type;
}

static tt_type *plain_type(tt_context *ctx, tt_type_kind kind, int width) {
  return intern_type(ctx, (struct tt_type){.kind = kind, .scalar = {TT_INTEGER, width}}, 0);
}

tt_type *tt_int_type(tt_context *ctx, int width) {
  if (!ctx->integers[width])
    ctx->integers[width] = plain_type(ctx, TT_TYPE_INTEGER, width);
  return ctx->integers[width];
}

tt_type *tt_signed_int_type(tt_context *ctx, int width, tt_signedness signedness) {
  return intern_type(
      ctx, (struct tt_type){.kind = TT_TYPE_INTEGER, .scalar = {TT_INTEGER, width}, .signedness = signedness}, 0);
}

tt_type *tt_index_type(tt_context *ctx) {
  if (!ctx->index)
    ctx->index = plain_type(ctx, TT_TYPE_INDEX, 64);
  return ctx->index;
}

tt_type *tt_none_type(tt_context *ctx) { return plain_type(ctx, TT_TYPE_NONE, 0); }
tt_type *tt_tensor_map_type(tt_context *ctx) { return plain_type(ctx, TT_TYPE_TENSOR_MAP, 0); }

tt_type *tt_float_type(tt_context *ctx, tt_number_format format) {
  static const int widths[] = {
      [TT_F4E2M1FN] = 4,  [TT_F8E4M3FN] = 8, [TT_F8E4M3FNUZ] = 8, [TT_F8E5M2] = 8, [TT_F8E5M2FNUZ] = 8,
      [TT_F8E8M0FNU] = 8, [TT_BF16] = 16,    [TT_F16] = 16,       [TT_F32] = 32,   [TT_F64] = 64};
  if (!ctx->floats[format])
    ctx->floats[format] =
        intern_type(ctx, (struct tt_type){.kind = TT_TYPE_FLOAT, .scalar = {format, widths[format]}}, 0);
  return ctx->floats[format];
}

static tt_type *shaped_type(tt_type_kind kind, int rank, const int64_t *shape, tt_type *element, tt_attr *encoding) {
  struct tt_type fields = {.kind = kind, .rank = rank, .shape = shape, .element = element, .encoding = encoding};
  return intern_type(element->ctx, fields, 0);
}

tt_type *tt_tensor_type(int rank, const int64_t *shape, tt_type *element, tt_attr *encoding) {
  return shaped_type(TT_TYPE_TENSOR, rank, shape, element, encoding);
}

tt_type *tt_memdesc_type(int rank, const int64_t *shape, tt_type *element, tt_attr *encoding) {
  return shaped_type(TT_TYPE_MEMDESC, rank, shape, element, encoding);
}

tt_type *tt_shaped_vector_type(int rank, const int64_t *shape, tt_type *element) {
  return shaped_type(TT_TYPE_VECTOR, rank, shape, element, NULL);
}

tt_type *tt_vector_type(int64_t length, tt_type *element) { return tt_shaped_vector_type(1, &length, element); }
tt_type *tt_descriptor_type(tt_type *tile) { return shaped_type(TT_TYPE_DESCRIPTOR, 0, NULL, tile, NULL); }

tt_type *tt_tensor_desc_type(int rank, const int64_t *shape, tt_type *element, tt_tensor_desc desc) {
  tt_ints fields = TT_INTS(desc.is_scattered, desc.in_slm, desc.unchecked, desc.count);
  return shaped_type(TT_TYPE_TENSOR_DESC, rank, shape, element, tt_int_array_attr(tt_i64(element->ctx), fields));
}

tt_tensor_desc tt_tensor_desc_of(tt_type *type) {
  const int64_t *fields = type->encoding->ints;
  return (tt_tensor_desc){fields[0], fields[1], fields[2], fields[3]};
}

tt_type *tt_complex_type(tt_type *part) { return shaped_type(TT_TYPE_COMPLEX, 0, NULL, part, NULL); }
tt_type *tt_unranked_tensor_type(tt_type *element) {
  return shaped_type(TT_TYPE_UNRANKED_TENSOR, 0, NULL, element, NULL);
}

tt_type *tt_memref_type(int rank, const int64_t *shape, tt_type *element, tt_attr *layout, tt_attr *memory_space) {
  struct tt_type fields = {.kind = TT_TYPE_MEMREF,
                           .rank = rank,
                           .shape = shape,
                           .element = element,
                           .encoding = layout,
                           .memory_space = memory_space};
  return intern_type(element->ctx, fields, 0);
}

tt_type *tt_unranked_memref_type(tt_type *element, tt_attr *memory_space) {
  struct tt_type fields = {.kind = TT_TYPE_UNRANKED_MEMREF, .element = element, .memory_space = memory_space};
  return intern_type(element->ctx, fields, 0);
}

tt_type *tt_function_type(tt_context *ctx, tt_types inputs, tt_types results) {
  return intern_type(ctx, (struct tt_type){.kind = TT_TYPE_FUNCTION, .inputs = inputs, .results = results}, 0);
}

tt_type *tt_pointer_type(tt_type *pointee, int address_space) {
  struct tt_type fields = {
      .kind = TT_TYPE_POINTER, .scalar = {TT_INTEGER, 64}, .address_space = address_space, .element = pointee};
  return intern_type(pointee->ctx, fields, 0);
}

tt_type *tt_address_type(tt_context *ctx, int address_space) {
  tt_scalar_type scalar = {TT_INTEGER, address_space == TT_SHARED_SPACE ? 32 : 64};
  return intern_type(ctx, (struct tt_type){.kind = TT_TYPE_ADDRESS, .scalar = scalar, .address_space = address_space},
                     0);
}

tt_type *tt_opaque_type(tt_context *ctx, const char *text, size_t length) {
  return intern_type(ctx, (struct tt_type){.kind = TT_TYPE_OPAQUE, .text = text}, length);
}

static tt_type *named_type(tt_context *ctx, const char *name, tt_type *element) {
  return intern_type(ctx, (struct tt_type){.kind = TT_TYPE_OPAQUE, .text = name, .element = element}, strlen(name));
}

tt_type *tt_gpu_token_type(tt_context *ctx) { return named_type(ctx, "!gpu.async.token", NULL); }
tt_type *tt_nbarrier_type(tt_context *ctx) { return named_type(ctx, "!xegpu.nbarrier", NULL); }
tt_type *tt_async_token_type(tt_context *ctx) { return named_type(ctx, "!async.token", NULL); }
tt_type *tt_async_value_type(tt_type *element) { return named_type(element->ctx, "!async.value", element); }

bool tt_same_shape(tt_type *a, tt_type *b) {
  return a->rank == b->rank && !memcmp(a->shape, b->shape, sizeof(int64_t) * (size_t)a->rank);
}

tt_type *tt_with_element(tt_type *type, tt_type *element) {
  if (!tt_has_elements(type))
    return element;
  if (type->element == element)
    return type;
  struct tt_type fields = *type;
  fields.element = element;
  return intern_type(type->ctx, fields, 0);
}

tt_type *tt_with_encoding(tt_type *tensor, tt_attr *encoding) {
  struct tt_type fields = *tensor;
  fields.encoding = encoding;
  return intern_type(tensor->ctx, fields, 0);
}

tt_type *tt_with_shape(tt_type *type, int rank, const int64_t *shape) {
  struct tt_type fields = {
      .kind = type->kind, .rank = rank, .shape = shape, .element = type->element, .memory_space = type->memory_space};
  return intern_type(type->ctx, fields, 0);
}

tt_type *tt_with_layout(tt_type *tensor, const tt_layout *layout) {
  return tt_with_encoding(tensor, tt_layout_attr(tensor->ctx, layout));
}

tt_type *tt_bool_like(tt_type *type) { return tt_with_element(type, tt_i1(type->ctx)); }
tt_type *tt_i32_like(tt_type *type) { return tt_with_element(type, tt_i32(type->ctx)); }

tt_type *tt_pointee_like(tt_type *pointers) {
  return tt_is_pointer_like(pointers) ? tt_with_element(pointers, tt_element_type(pointers)->element) : NULL;
}

tt_type *tt_pointee_mask_like(tt_type *pointers) {
  return tt_is_pointer_like(pointers) ? tt_bool_like(tt_pointee_like(pointers)) : NULL;
}

const tt_layout *tt_layout_of(tt_type *tensor) {
  return tensor->encoding && tensor->encoding->kind == TT_ATTR_LAYOUT ? tensor->encoding->layout : NULL;
}

const tt_shared_layout *tt_shared_layout_of(tt_type *memdesc) {
  return memdesc->encoding && memdesc->encoding->kind == TT_ATTR_SHARED_LAYOUT ? memdesc->encoding->shared_layout
                                                                               : NULL;
}
