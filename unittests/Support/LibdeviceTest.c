// Checks how libdevice's names are read, and the functions that the C library lacks against known values.

#include "tt/Support/Libdevice.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static uint64_t call(const char *symbol, uint64_t a, uint64_t b, uint64_t c) {
  tt_libdevice_fn fn;
  uint64_t result;
  assert_true(tt_libdevice_find(symbol, &fn));
  tt_libdevice_eval(&fn, 1, &result, (const uint64_t *[]){&a, &b, &c, &c});
  return result;
}

static double call_f64(const char *symbol, double x) { return tt_f64_of(call(symbol, tt_f64_bits(x), 0, 0)); }

static void assert_close(double got, double expected) {
  if (!(fabs(got - expected) <= 1e-14 * fabs(expected)))
    fail_msg("got %.17g, expected %.17g", got, expected);
}

static void names_give_types(void **state) {
  (void)state;
  tt_libdevice_fn fn;
  assert_true(tt_libdevice_find("__nv_erf", &fn) && fn.result.format == TT_F64);
  assert_true(tt_libdevice_find("__nv_erff", &fn) && fn.result.format == TT_F32);
  assert_true(tt_libdevice_find("__nv_jnf", &fn) && fn.operands[0].format == TT_INTEGER && fn.operand_count == 2);
  assert_true(tt_libdevice_find("__nv_fast_powf", &fn) && fn.operand_count == 2);
  assert_false(tt_libdevice_find("__nv_sincosf", &fn) || tt_libdevice_find("sinf", &fn) ||
               tt_libdevice_find("__nv_", &fn) || tt_libdevice_find("__nv_clzf", &fn));
}

static void suffixes_select_the_rounding(void **state) {
  (void)state;
  uint64_t one = tt_f32_bits(1), tiny = tt_f32_bits(1e-30f);
  assert_int_equal(call("__nv_fadd_rn", one, tiny, 0), one);
  assert_int_equal(call("__nv_fadd_ru", one, tiny, 0), one + 1);
  assert_int_equal(call("__nv_fsub_rz", one, tiny, 0), one - 1);
  assert_int_equal(call("__nv_fmaf_ru", one, one, tiny), one + 1);
  assert_int_equal(call("__nv_ddiv_ru", tt_f64_bits(1), tt_f64_bits(3), 0), tt_f64_bits(1.0 / 3) + 1);
  assert_int_equal(call("__nv_float2int_rd", tt_f32_bits(-2.5f), 0, 0), (uint32_t)-3);
  assert_int_equal(call("__nv_float2int_rn", tt_f32_bits(2.5f), 0, 0), 2);
  assert_int_equal(call("__nv_float2uint_rz", tt_f32_bits(1e20f), 0, 0), UINT32_MAX);
  assert_int_equal(call("__nv_ull2float_rz", UINT64_MAX, 0, 0), tt_f32_bits(0x1p64f) - 1);
}

static void integer_functions(void **state) {
  (void)state;
  assert_int_equal(call("__nv_byte_perm", 0x03020100, 0x07060504, 0x7150), 0x07010500);
  assert_int_equal(call("__nv_brev", 6, 0, 0), 0x60000000);
  assert_int_equal(call("__nv_clzll", 1, 0, 0), 63);
  assert_int_equal(call("__nv_mul24", 0x1ffffff, 3, 0), (uint32_t)-3);
  assert_int_equal(call("__nv_sad", (uint32_t)-5, 4, 1), 10);
  assert_int_equal(call("__nv_urhadd", UINT32_MAX, UINT32_MAX - 1, 0), UINT32_MAX);
}

static void special_functions(void **state) {
  (void)state;
  for (double x = 0.125; x < 20; x *= 1.5) {
    assert_close(call_f64("__nv_erfcinv", erfc(x)), x);
    assert_close(call_f64("__nv_erfinv", erf(-x / 20)), -x / 20);
    assert_close(call_f64("__nv_normcdfinv", call_f64("__nv_normcdf", -x)), -x);
  }
  assert_close(call_f64("__nv_cyl_bessel_i0", 1), 1.2660658777520084);
  assert_close(call_f64("__nv_cyl_bessel_i1", -1), -0.5651591039924851);
  assert_close(call_f64("__nv_erfcx", nextafter(100, 101)), call_f64("__nv_erfcx", 100));
  assert_close(call_f64("__nv_sinpi", 1e15 + 1.5), -1);
  assert_close(call_f64("__nv_cospi", 2.5), 0);
  assert_true(isinf(call_f64("__nv_erfinv", 1)) && isnan(call_f64("__nv_erfinv", 2)));
}

static void ocml_names_find_their_like(void **state) {
  (void)state;
  tt_libdevice_fn fn;
  assert_close(call_f64("__ocml_erf_f64", 0.5), erf(0.5));
  assert_close(call_f64("__ocml_ncdf_f64", 0), 0.5);
  assert_true(tt_libdevice_find("__ocml_erf_f32", &fn) && fn.result.format == TT_F32);
  assert_true(tt_libdevice_find("__ocml_isinf_f16", &fn) && fn.operands[0].format == TT_F16 && fn.result.width == 32);
  assert_true(tt_libdevice_find("__ocml_pown_f32", &fn) && fn.operands[1].format == TT_INTEGER);
  assert_false(tt_libdevice_find("__ocml_erf", &fn) || tt_libdevice_find("__ocml__f32", &fn));
  assert_string_equal(tt_ocml_name("norm3d"), "len3");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_give_types),
      cmocka_unit_test(ocml_names_find_their_like),
      cmocka_unit_test(suffixes_select_the_rounding),
      cmocka_unit_test(integer_functions),
      cmocka_unit_test(special_functions),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
