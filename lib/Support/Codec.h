// The fields of stored formats. One set of functions walks a format for both directions, so that the two cannot
// disagree, and names each field's range, which reading enforces.

#ifndef TT_SUPPORT_CODEC_H
#define TT_SUPPORT_CODEC_H

#include "tt/Support/Binary.h"

#include <string.h>

typedef struct codec {
  tt_text *output; // NULL when reading
  tt_arena *arena;
  const uint8_t *next, *end;
  const char *bad_field; // the first one; after it every number reads as the lowest that is allowed
  unsigned version;
} codec;

/// A file is its magic, its version, what `walk` codes, and a checksum.
typedef struct stored_format {
  const char *magic, *noun;
  unsigned version; // to write, or the newest to read
  void (*walk)(codec *c, void *root);
} stored_format;

enum { MAGIC_SIZE = 8 };
#define BINARY_MAGIC "TILETOOL"

void tt_write_stored(const stored_format *format, void *root, tt_text *bytes);
bool tt_read_stored(const stored_format *format, void *root, tt_arena *arena, const void *bytes, size_t size,
                    tt_error *error);

void tt_code_reject(codec *c, const char *field);
uint64_t tt_code_word(codec *c, uint64_t value, int size);
int tt_code_number(codec *c, int value, int low, int high, const char *field);

#define CODE(field, low, high) ((field) = tt_code_number(c, (int)(field), low, high, #field))

/// Every item takes at least `item_bytes`, so a damaged count cannot ask for much more memory than the input fills.
int tt_code_count(codec *c, int count, int item_bytes);

#define CODE_ARRAY(items, count)                                                                                       \
  do {                                                                                                                 \
    (count) = tt_code_count(c, count, 8);                                                                              \
    if (!c->output)                                                                                                    \
      (items) = tt_arena_alloc(c->arena, sizeof *(items) * (size_t)(count));                                           \
  } while (0)

const void *tt_code_bytes(codec *c, const void *bytes, size_t *size);
const char *tt_code_string(codec *c, const char *string);
void tt_code_type(codec *c, tt_scalar_type *type, int lowest_width);

#endif
