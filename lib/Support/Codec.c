// The envelope of a stored format.

#include "Codec.h"

#include <assert.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { VERSION_SIZE = 4, CHECKSUM_SIZE = 8 };

void tt_code_reject(codec *c, const char *field) {
  assert(!c->output && "a field to write is out of range");
  if (!c->bad_field)
    c->bad_field = field;
}

static uint64_t little_endian(const uint8_t *bytes, int size) {
  uint64_t value = 0;
  for (int i = 0; i < size; i++)
    value |= (uint64_t)bytes[i] << 8 * i;
  return value;
}

uint64_t tt_code_word(codec *c, uint64_t value, int size) {
  if (c->output) {
    for (int i = 0; i < size; i++)
      tt_text_append(c->output, &(char){(char)(value >> 8 * i)}, 1);
    return value;
  }
  if (c->end - c->next < size) {
    tt_code_reject(c, "length");
    return 0;
  }
  c->next += size;
  return little_endian(c->next - size, size);
}

int tt_code_number(codec *c, int value, int low, int high, const char *field) {
  value = (int)tt_code_word(c, (uint32_t)value, 4);
  if (value < low || value > high)
    tt_code_reject(c, field);
  return c->bad_field ? low : value;
}

int tt_code_count(codec *c, int count, int item_bytes) {
  return tt_code_number(c, count, 0, c->output ? INT32_MAX : (int)((c->end - c->next - 4) / item_bytes), "count");
}

const void *tt_code_bytes(codec *c, const void *bytes, size_t *size) {
  *size = (size_t)tt_code_count(c, (int)*size, 1);
  if (c->output) {
    if (*size)
      tt_text_append(c->output, bytes, *size);
    return bytes;
  }
  c->next += *size;
  return tt_arena_string(c->arena, (const char *)c->next - *size, *size);
}

const char *tt_code_string(codec *c, const char *string) {
  size_t size = c->output ? strlen(string) : 0;
  string = tt_code_bytes(c, string, &size);
  if (strlen(string) != size)
    tt_code_reject(c, "string");
  return string;
}

void tt_code_type(codec *c, tt_scalar_type *type, int lowest_width) {
  CODE(type->format, TT_INTEGER, TT_F64);
  CODE(type->width, lowest_width, 64);
}

void tt_write_stored(const stored_format *format, void *root, tt_text *bytes) {
  size_t start = tt_text_length(bytes);
  codec c = {.output = bytes, .version = format->version};
  tt_text_append(bytes, format->magic, MAGIC_SIZE);
  tt_code_word(&c, format->version, VERSION_SIZE);
  format->walk(&c, root);
  tt_code_word(&c, XXH64(bytes->chars + start, tt_text_length(bytes) - start, 0), CHECKSUM_SIZE);
}

static bool check_envelope(const stored_format *format, const uint8_t *bytes, size_t size, tt_error *error) {
  if (size < MAGIC_SIZE + VERSION_SIZE + CHECKSUM_SIZE || size > INT32_MAX || memcmp(bytes, format->magic, MAGIC_SIZE))
    return tt_fail(error, "this is not a Tiletools %s", format->noun);
  unsigned version = (unsigned)little_endian(bytes + MAGIC_SIZE, VERSION_SIZE);
  if (version < 1 || version > format->version)
    return tt_fail(error, "the %s has version %u, and this runtime reads up to version %u: compile it again",
                   format->noun, version, format->version);
  if (XXH64(bytes, size - CHECKSUM_SIZE, 0) != little_endian(bytes + size - CHECKSUM_SIZE, CHECKSUM_SIZE))
    return tt_fail(error, "the %s is damaged or cut off: its checksum is wrong", format->noun);
  return true;
}

bool tt_read_stored(const stored_format *format, void *root, tt_arena *arena, const void *bytes, size_t size,
                    tt_error *error) {
  const uint8_t *start = bytes;
  if (!check_envelope(format, start, size, error))
    return false;
  codec c = {.arena = arena, .next = start + MAGIC_SIZE + VERSION_SIZE, .end = start + size - CHECKSUM_SIZE};
  c.version = (unsigned)little_endian(start + MAGIC_SIZE, VERSION_SIZE);
  format->walk(&c, root);
  if (c.next != c.end)
    tt_code_reject(&c, "length");
  return !c.bad_field || tt_fail(error, "the %s is malformed: bad %s", format->noun, c.bad_field);
}
