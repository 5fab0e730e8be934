// The envelope of a stored format.

#include "Codec.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { VERSION_SIZE = 4, CHECKSUM_SIZE = 8 };

void tt_write_stored(const stored_format *format, void *root, tt_text *bytes) {
  size_t start = tt_text_length(bytes);
  codec c = {.output = bytes};
  tt_text_append(bytes, format->magic, MAGIC_SIZE);
  code_word(&c, format->version, VERSION_SIZE);
  format->walk(&c, root);
  code_word(&c, XXH64(bytes->chars + start, tt_text_length(bytes) - start, 0), CHECKSUM_SIZE);
}

static bool check_envelope(const stored_format *format, const uint8_t *bytes, size_t size, tt_error *error) {
  if (size < MAGIC_SIZE + VERSION_SIZE + CHECKSUM_SIZE || size > INT32_MAX || memcmp(bytes, format->magic, MAGIC_SIZE))
    return tt_fail(error, "this is not a Tiletools %s", format->noun);
  unsigned version = (unsigned)little_endian(bytes + MAGIC_SIZE, VERSION_SIZE);
  if (version != format->version)
    return tt_fail(error, "the %s has version %u, and this runtime reads version %u: compile it again", format->noun,
                   version, format->version);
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
  format->walk(&c, root);
  if (c.next != c.end)
    reject(&c, "length");
  return !c.bad_field || tt_fail(error, "the %s is malformed: bad %s", format->noun, c.bad_field);
}
