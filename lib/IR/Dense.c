// Dense attributes. Weights may take hundreds of megabytes, so the key holds only a hash of the bytes.

#include "ContextState.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static int number_bytes(tt_type *type) {
  return (int)tt_storage_bytes(tt_is_complex(type->element) ? type->element->element : type->element);
}

/// `bits` keeps the hash.
static tt_attr *intern_dense(struct tt_attr fields, bool lasting) {
  tt_context *ctx = fields.type->ctx;
  size_t size = tt_dense_size(&fields);
  for (uint64_t attempt = 0;; attempt++) {
    const uint64_t words[] = {(uintptr_t)fields.type, fields.bits, size, attempt};
    tt_key_start(ctx, 'd');
    tt_key_add(ctx, words, sizeof words);
    size_t name = tt_key_add(ctx, fields.text, fields.length);
    const char *key;
    struct tt_attr *attr = tt_intern(ctx, sizeof *attr, &key);
    if (key) {
      *attr = fields;
      attr->text = key + name;
      attr->data = lasting ? fields.data : tt_arena_copy(&ctx->arena, fields.data, size);
    }
    if (key || !size || attr->data == fields.data || !memcmp(attr->data, fields.data, size))
      return attr;
  }
}

static tt_attr *dense_of(tt_type *type, int count, const uint8_t *bytes, const char *name, bool lasting) {
  struct tt_attr fields = {.kind = TT_ATTR_DENSE, .type = type, .count = count, .bytes = bytes};
  fields.number_bytes = number_bytes(type);
  int parts = 1 + tt_is_complex(type->element);
  size_t element = (size_t)parts * (size_t)fields.number_bytes;
  if (count > parts && !memcmp(bytes, bytes + element, tt_dense_size(&fields) - element))
    fields.count = parts;
  if (name && fields.count > parts) {
    fields.text = name;
    fields.length = strlen(name);
  }
  fields.bits = XXH3_64bits(bytes, tt_dense_size(&fields));
  return intern_dense(fields, lasting);
}

tt_attr *tt_dense_attr_of_bytes(tt_type *type, int count, const void *bytes, const char *name) {
  return dense_of(type, count, bytes, name, true);
}

tt_attr *tt_dense_attr(tt_type *type, int count, const uint64_t *numbers) {
  size_t size = (size_t)number_bytes(type);
  if (count <= 1) // the host is little-endian
    return dense_of(type, count, (const uint8_t *)numbers, NULL, false);
  uint8_t *bytes = NULL;
  for (int i = 0; i < count; i++)
    memcpy(arraddnptr(bytes, size), &numbers[i], size);
  tt_attr *attr = dense_of(type, count, bytes, NULL, false);
  arrfree(bytes);
  return attr;
}

tt_attr *tt_dense_reshaped(tt_attr *dense, tt_type *type) {
  struct tt_attr fields = *dense;
  fields.type = type;
  return intern_dense(fields, true);
}

void tt_dense_copy(tt_attr *dense, void *to) {
  size_t size = tt_dense_size(dense),
         total = (size_t)(dense->type->num_elements * tt_storage_bytes(dense->type->element));
  if (total)
    memcpy(to, dense->bytes, size);
  for (size_t done = size; done < total; done *= 2)
    memcpy((char *)to + done, to, TT_MIN(done, total - done));
}
