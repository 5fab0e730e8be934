// Reciprocals give the exact quotient: for all 10-bit operands, and at the edges of 32 and 64 bits.

#include "tt/Support/Division.h"
#include "tt/Support/Scalar.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void check(uint64_t x, uint64_t divisor, int width, bool is_signed, const tt_reciprocal *r) {
  x = tt_truncate_bits(x, width);
  if (!is_signed) {
    assert_int_equal((uint64_t)((__uint128_t)x * r->multiplier >> width >> r->shift), x / divisor);
    return;
  }
  int64_t dividend = tt_sign_extend(x, width);
  __int128_t high = (__int128_t)dividend * tt_sign_extend(r->multiplier, width) >> width;
  high += r->adds_dividend ? dividend : 0;
  assert_int_equal((int64_t)(high >> r->shift) + (dividend < 0), dividend / (int64_t)divisor);
}

static void narrow_operands(void **state) {
  (void)state;
  enum { WIDTH = 10 };
  for (uint64_t divisor = 2; divisor < 1 << (WIDTH - 1); divisor++)
    for (int kind = 0; kind < 3; kind++) {
      uint64_t largest = (1 << (WIDTH - (kind == 2))) - 1;
      tt_reciprocal r;
      bool found = tt_find_reciprocal(divisor, WIDTH, kind == 0, largest, &r);
      assert_true(found || kind == 1);
      for (uint64_t x = 0; found && x <= largest; x++)
        check(x, divisor, WIDTH, kind == 0, &r);
    }
}

static void wide_operands(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (int i = 0; i < 20000; i++) {
    int width = i & 1 ? 32 : 64;
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    uint64_t divisor = seed >> (65 - width) >> (i / 4 % width), top = UINT64_C(1) << (width - 1);
    tt_reciprocal r;
    if (!tt_find_reciprocal(divisor, width, i & 2, UINT64_MAX, &r))
      continue;
    uint64_t edges[] = {0, top, top / divisor * divisor, -(top / divisor * divisor), (2 * top - 1) / divisor * divisor};
    for (int k = 0; k < 15; k++)
      check(edges[k / 3] + (uint64_t)(k % 3) - 1, divisor, width, i & 2, &r);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(narrow_operands), cmocka_unit_test(wide_operands)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
