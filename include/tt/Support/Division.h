// Division by a constant, as a multiplication by its reciprocal.

#ifndef TT_SUPPORT_DIVISION_H
#define TT_SUPPORT_DIVISION_H

#include <stdbool.h>
#include <stdint.h>

/// The quotient is the high half of the product with `multiplier`, plus the dividend if so marked, shifted right. In a
/// signed division all of that is signed, and 1 is added for a negative dividend.
typedef struct tt_reciprocal {
  uint64_t multiplier;
  bool adds_dividend;
  int shift;
} tt_reciprocal;

/// For integers of `width` bits, of which an unsigned dividend is at most `largest`. False if the divisor is below 2 or
/// has its top bit set, or if the multiplier would be wider.
bool tt_find_reciprocal(uint64_t divisor, int width, bool is_signed, uint64_t largest, tt_reciprocal *reciprocal);

#endif
