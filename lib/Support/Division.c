// With m = (2^k + e) / d and e > 0, x m / 2^k lies beyond x / d by x e / (d 2^k). While x e < 2^k that is less than
// 1 / d, so it cannot reach the next integer.

#include "tt/Support/Division.h"

#include "tt/Support/Scalar.h"

bool tt_find_reciprocal(uint64_t divisor, int width, bool is_signed, uint64_t largest, tt_reciprocal *reciprocal) {
  if (divisor < 2 || divisor >> (width - 1))
    return false;
  largest = tt_truncate_bits(is_signed ? UINT64_MAX : largest, width - is_signed);
  for (int shift = 0; shift < width - 1; shift++) {
    __uint128_t power = (__uint128_t)1 << (width + shift), multiplier = power / divisor + 1;
    if (multiplier >> width)
      return false;
    // The most negative dividend is one further from zero, and for it the bound may be met.
    if ((multiplier * divisor - power) * (largest + (__uint128_t)is_signed) < power + is_signed) {
      *reciprocal = (tt_reciprocal){(uint64_t)multiplier, is_signed && multiplier >> (width - 1), shift};
      return true;
    }
  }
  return false;
}
