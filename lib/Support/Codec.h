// The fields of stored formats. One set of functions walks a format for both directions, so that the two cannot
// disagree, and names each field's range, which reading enforces.

#ifndef TT_SUPPORT_CODEC_H
#define TT_SUPPORT_CODEC_H

#include "tt/Support/Binary.h"

#include <assert.h>
#include <string.h>

typedef struct codec {
  tt_text *output; // NULL when reading
  tt_arena *arena;
  const uint8_t *next, *end;
  const char *bad_field; // the first one; after it every number reads as the lowest that is allowed
} codec;

/// A file is its magic, its version, what `walk` codes, and a checksum.
typedef struct stored_format {
  const char *magic, *noun;
  unsigned version;
  void (*walk)(codec *c, void *root);
} stored_format;

enum { MAGIC_SIZE = 8 };
#define BINARY_MAGIC "TILETOOL"

void tt_write_stored(const stored_format *format, void *root, tt_text *bytes);
bool tt_read_stored(const stored_format *format, void *root, tt_arena *arena, const void *bytes, size_t size,
                    tt_error *error);

static inline void reject(codec *c, const char *field) {
  assert(!c->output && "a field to write is out of range");
  if (!c->bad_field)
    c->bad_field = field;
}

static inline uint64_t little_endian(const uint8_t *bytes, int size) {
  uint64_t value = 0;
  for (int i = 0; i < size; i++)
    value |= (uint64_t)bytes[i] << 8 * i;
  return value;
}

static inline uint64_t code_word(codec *c, uint64_t value, int size) {
  if (c->output) {
    for (int i = 0; i < size; i++)
      tt_text_append(c->output, &(char){(char)(value >> 8 * i)}, 1);
    return value;
  }
  if (c->end - c->next < size) {
    reject(c, "length");
    return 0;
  }
  c->next += size;
  return little_endian(c->next - size, size);
}

static inline int code_number(codec *c, int value, int low, int high, const char *field) {
  value = (int)code_word(c, (uint32_t)value, 4);
  if (value < low || value > high)
    reject(c, field);
  return c->bad_field ? low : value;
}

#define CODE(field, low, high) ((field) = code_number(c, (int)(field), low, high, #field))

/// Every item takes at least `item_bytes`, so a damaged count cannot ask for much more memory than the input fills.
static inline int code_count(codec *c, int count, int item_bytes) {
  return code_number(c, count, 0, c->output ? INT32_MAX : (int)((c->end - c->next - 4) / item_bytes), "count");
}

#define CODE_ARRAY(items, count)                                                                                       \
  do {                                                                                                                 \
    (count) = code_count(c, count, 8);                                                                                 \
    if (!c->output)                                                                                                    \
      (items) = tt_arena_alloc(c->arena, sizeof *(items) * (size_t)(count));                                           \
  } while (0)

static inline const void *code_bytes(codec *c, const void *bytes, size_t *size) {
  *size = (size_t)code_count(c, (int)*size, 1);
  if (c->output) {
    if (*size)
      tt_text_append(c->output, bytes, *size);
    return bytes;
  }
  c->next += *size;
  return tt_arena_string(c->arena, (const char *)c->next - *size, *size);
}

static inline const char *code_string(codec *c, const char *string) {
  size_t size = c->output ? strlen(string) : 0;
  string = code_bytes(c, string, &size);
  if (strlen(string) != size)
    reject(c, "string");
  return string;
}

static inline void code_type(codec *c, tt_scalar_type *type, int lowest_width) {
  CODE(type->format, TT_INTEGER, TT_F64);
  CODE(type->width, lowest_width, 64);
}

#endif
