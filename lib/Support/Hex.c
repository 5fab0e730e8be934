// The loops have no branches, so that they are vectorized.

#include "tt/Support/Hex.h"

#include "tt/Support/Scalar.h"

TT_VECTORIZED static void encode(const uint8_t *restrict bytes, char *restrict digits, size_t size) {
  for (size_t i = 0; i < size; i++) {
    uint8_t high = bytes[i] >> 4, low = bytes[i] & 15;
    digits[2 * i] = (char)(high + (high > 9 ? 'A' - 10 : '0'));
    digits[2 * i + 1] = (char)(low + (low > 9 ? 'A' - 10 : '0'));
  }
}

void tt_append_hex(tt_text *text, const void *bytes, size_t size) {
  char digits[4096];
  arrsetcap(text->chars, tt_text_length(text) + 2 * size + sizeof digits);
  for (size_t done = 0; done < size; done += sizeof digits / 2) {
    size_t count = TT_MIN(size - done, sizeof digits / 2);
    encode((const uint8_t *)bytes + done, digits, count);
    tt_text_append(text, digits, 2 * count);
  }
}

TT_VECTORIZED static bool decode(const uint8_t *restrict digits, uint8_t *restrict bytes, size_t size) {
  uint8_t faults = 0;
  for (size_t i = 0; i < size; i++) {
    uint8_t high = digits[2 * i], low = digits[2 * i + 1];
    faults |= ((uint8_t)(high - '0') > 9) & ((uint8_t)((high | 32) - 'a') > 5);
    faults |= ((uint8_t)(low - '0') > 9) & ((uint8_t)((low | 32) - 'a') > 5);
    bytes[i] = (uint8_t)((high + 9 * (high >> 6)) << 4 | ((low + 9 * (low >> 6)) & 15));
  }
  return !faults;
}

bool tt_decode_hex(const char *digits, void *bytes, size_t size) {
  return decode((const uint8_t *)digits, bytes, size);
}
