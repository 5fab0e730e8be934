// Bytes as two hexadecimal digits each, quick enough for a model's weights.

#ifndef TT_SUPPORT_HEX_H
#define TT_SUPPORT_HEX_H

#include "tt/Support/Containers.h"

void tt_append_hex(tt_text *text, const void *bytes, size_t size);
/// Reads `2 * size` characters. Returns false if one is no digit.
bool tt_decode_hex(const char *digits, void *bytes, size_t size);

#endif
