// Checks the scalar evaluator against MPFR and 128-bit integers, on seeded operands that favour the edges.

#include "tt/Support/Scalar.h"
#include "tt/Support/Containers.h"

#include <math.h>
#include <setjmp.h>

#include <cmocka.h>
#include <mpfr.h>

typedef struct ieee_format {
  tt_scalar_type type;
  int precision, max_exponent;
} ieee_format;

static const ieee_format ieee[] = {
    {{TT_BF16, 16}, 8, 128}, {{TT_F16, 16}, 11, 16}, {{TT_F32, 32}, 24, 128}, {{TT_F64, 64}, 53, 1024}};
static const tt_scalar_type f32 = {TT_F32, 32}, i64 = {TT_INTEGER, 64};

static uint64_t next_random(uint64_t *seed) {
  *seed = *seed * 6364136223846793005u + 1442695040888963407u;
  return *seed ^ *seed >> 29;
}

/// Runs of zeros and ones give ties, subnormals, infinities and the largest integers.
static uint64_t random_bits(uint64_t *seed, int width) {
  uint64_t bits = next_random(seed), choice = next_random(seed);
  uint64_t run = ~UINT64_C(0) >> (choice >> 8) % 64 << (choice >> 16) % width;
  return tt_truncate_bits(choice % 3 == 0 ? bits : choice % 3 == 1 ? bits | run : bits & ~run, width);
}

/// Brings a result of the format's precision into its range. MPFR's significands lie in [1/2, 1).
static double finish(const ieee_format *f, mpfr_t value, int inexact, mpfr_rnd_t rounding) {
  mpfr_exp_t lowest = mpfr_get_emin(), highest = mpfr_get_emax();
  mpfr_set_emin(4 - f->max_exponent - f->precision);
  mpfr_set_emax(f->max_exponent);
  mpfr_subnormalize(value, mpfr_check_range(value, inexact, rounding), rounding);
  mpfr_set_emin(lowest);
  mpfr_set_emax(highest);
  return mpfr_get_d(value, MPFR_RNDN);
}

static void assert_same(tt_number_format format, uint64_t bits, double expected) {
  double got = tt_float_to_double(format, bits);
  if (!(isnan(got) && isnan(expected)) && tt_f64_bits(got) != tt_f64_bits(expected))
    fail_msg("format %d: got %a, expected %a", format, got, expected);
}

static int reference(tt_scalar_op op, mpfr_t result, mpfr_t *x) {
  switch (op) {
  case TT_EVAL_ADDF: return mpfr_add(result, x[0], x[1], MPFR_RNDN);
  case TT_EVAL_SUBF: return mpfr_sub(result, x[0], x[1], MPFR_RNDN);
  case TT_EVAL_MULF: return mpfr_mul(result, x[0], x[1], MPFR_RNDN);
  case TT_EVAL_DIVF: return mpfr_div(result, x[0], x[1], MPFR_RNDN);
  case TT_EVAL_REMF: return mpfr_fmod(result, x[0], x[1], MPFR_RNDN);
  case TT_EVAL_MINNUMF: return mpfr_min(result, x[0], x[1], MPFR_RNDN);
  case TT_EVAL_MAXNUMF: return mpfr_max(result, x[0], x[1], MPFR_RNDN);
  case TT_EVAL_FMA: return mpfr_fma(result, x[0], x[1], x[2], MPFR_RNDN);
  case TT_EVAL_ROUNDEVEN: return mpfr_roundeven(result, x[0]);
  default: return mpfr_sqrt(result, x[0], MPFR_RNDN);
  }
}

static void arithmetic_rounds_once(void **state) {
  (void)state;
  static const tt_scalar_op ops[] = {TT_EVAL_ADDF, TT_EVAL_SUBF, TT_EVAL_MULF,    TT_EVAL_DIVF,    TT_EVAL_REMF,
                                     TT_EVAL_FMA,  TT_EVAL_SQRT, TT_EVAL_MINNUMF, TT_EVAL_MAXNUMF, TT_EVAL_ROUNDEVEN};
  uint64_t seed = 1, bits[3];
  mpfr_t result, x[3];
  mpfr_inits2(53, result, x[0], x[1], x[2], NULL);
  for (int trial = 0; trial < 200000; trial++) {
    const ieee_format *f = &ieee[trial % 4];
    tt_scalar_fn fn = {ops[trial / 4 % TT_COUNT(ops)], f->type, f->type, 0};
    for (int i = 0; i < 3; i++) {
      bits[i] = random_bits(&seed, f->type.width);
      mpfr_set_d(x[i], tt_float_to_double(f->type.format, bits[i]), MPFR_RNDN);
    }
    mpfr_set_prec(result, f->precision);
    double expected = finish(f, result, reference(fn.op, result, x), MPFR_RNDN);
    assert_same(f->type.format, tt_scalar_eval(&fn, bits[0], bits[1], bits[2]), expected);
  }
  mpfr_clears(result, x[0], x[1], x[2], NULL);
}

static void conversions_round_once(void **state) {
  (void)state;
  static const mpfr_rnd_t modes[] = {MPFR_RNDN, MPFR_RNDD, MPFR_RNDU, MPFR_RNDZ};
  uint64_t seed = 2;
  mpfr_t result;
  mpfr_init(result);
  for (int trial = 0; trial < 100000; trial++) {
    const ieee_format *to = &ieee[trial % 4], *from = &ieee[trial / 4 % 4];
    int mode = trial / 16 % 4;
    mpfr_set_prec(result, to->precision);
    uint64_t bits = random_bits(&seed, from->type.width);
    int inexact = mpfr_set_d(result, tt_float_to_double(from->type.format, bits), modes[mode]);
    tt_scalar_fn fn = {TT_EVAL_CONVERTF, from->type, to->type, mode};
    assert_same(to->type.format, tt_scalar_eval(&fn, bits, 0, 0), finish(to, result, inexact, modes[mode]));

    bits = random_bits(&seed, 64);
    inexact = mode & 1 ? mpfr_set_si(result, (long)bits, MPFR_RNDN) : mpfr_set_ui(result, bits, MPFR_RNDN);
    fn = (tt_scalar_fn){mode & 1 ? TT_EVAL_SITOFP : TT_EVAL_UITOFP, i64, to->type, 0};
    assert_same(to->type.format, tt_scalar_eval(&fn, bits, 0, 0), finish(to, result, inexact, MPFR_RNDN));
  }
  mpfr_clear(result);
}

static void small_formats_round_to_even_and_saturate(void **state) {
  (void)state;
  static const struct {
    tt_scalar_type type;
    double smallest, largest;
  } small[] = {{{TT_F4E2M1FN, 4}, 0.5, 6},
               {{TT_F8E4M3FN, 8}, 0x1p-9, 448},
               {{TT_F8E4M3FNUZ, 8}, 0x1p-10, 240},
               {{TT_F8E5M2, 8}, 0x1p-16, 57344},
               {{TT_F8E5M2FNUZ, 8}, 0x1p-17, 57344}};
  for (int i = 0; i < TT_COUNT(small); i++) {
    tt_number_format format = small[i].type.format;
    tt_scalar_fn narrow = {TT_EVAL_CONVERTF, f32, small[i].type, TT_ROUND_TO_NEAREST_EVEN};
    assert_same(format, 1, small[i].smallest);
    assert_same(format, tt_scalar_eval(&narrow, tt_f32_bits(INFINITY), 0, 0), small[i].largest);
    assert_same(format, tt_scalar_eval(&narrow, tt_f32_bits(-1e9f), 0, 0), -small[i].largest);
    if (format != TT_F4E2M1FN)
      assert_same(format, tt_scalar_eval(&narrow, tt_f32_bits(NAN), 0, 0), NAN);
    for (uint64_t bits = 0; tt_float_to_double(format, bits) < small[i].largest; bits++) {
      uint64_t middle = tt_f32_bits((tt_float_to_double(format, bits) + tt_float_to_double(format, bits + 1)) / 2);
      assert_int_equal(tt_scalar_eval(&narrow, middle - 1, 0, 0), bits);
      assert_int_equal(tt_scalar_eval(&narrow, middle, 0, 0), bits + (bits & 1));
      assert_int_equal(tt_scalar_eval(&narrow, middle + 1, 0, 0), bits + 1);
    }
  }
  for (int bits = 0; bits < 255; bits++) {
    assert_same(TT_F8E8M0FNU, bits, ldexp(1, bits - 127));
    assert_int_equal(tt_float_from_double(TT_F8E8M0FNU, ldexp(1, bits - 127), TT_ROUND_TO_NEAREST_EVEN), bits);
  }
}

static void assert_integer(tt_scalar_op op, int mode, int width, uint64_t a, uint64_t b, __int128 expected) {
  tt_scalar_fn fn = {op, {TT_INTEGER, width}, {TT_INTEGER, width}, mode};
  assert_int_equal(tt_scalar_eval(&fn, a, b, 0), tt_truncate_bits((uint64_t)expected, width));
}

static void integers_wrap_at_every_width(void **state) {
  (void)state;
  uint64_t seed = 3;
  for (int trial = 0; trial < 20000; trial++) {
    int width = trial % 64 + 1;
    uint64_t a = random_bits(&seed, width), b = random_bits(&seed, width);
    __int128 x = tt_sign_extend(a, width), y = tt_sign_extend(b, width);
    assert_integer(TT_EVAL_MULI, 0, width, a, b, x * y);
    assert_integer(TT_EVAL_MULHISI, 0, width, a, b, x * y >> width);
    assert_integer(TT_EVAL_MINSI, 0, width, a, b, x < y ? x : y);
    assert_integer(TT_EVAL_SHRSI, 0, width, a, b % width, x >> b % width);
    assert_integer(TT_EVAL_DIVSI, 0, width, a, b, y ? x / y : 0);
    assert_integer(TT_EVAL_REMSI, 0, width, a, b, y ? x % y : 0);
    assert_integer(TT_EVAL_FLOORDIVSI, 0, width, a, b, y ? (x - (x % y + y) % y) / y : 0);
    assert_integer(TT_EVAL_CEILDIVSI, 0, width, a, b, y ? (x + (-x % y + y) % y) / y : 0);
    bool outcomes[] = {x == y, x != y, (x < y), x <= y, (x > y), x >= y, (a < b), a <= b, (a > b), a >= b};
    for (int predicate = 0; predicate < TT_COUNT(outcomes); predicate++)
      assert_integer(TT_EVAL_CMPI, predicate, width, a, b, outcomes[predicate]);
  }
}

static void float_comparisons_know_nan(void **state) {
  (void)state;
  static const float values[] = {-INFINITY, -1, -0.0f, 0, 2, NAN};
  for (int i = 0; i < 36; i++) {
    float a = values[i / 6], b = values[i % 6];
    bool unordered = isunordered(a, b), differ = islessgreater(a, b);
    bool outcomes[] = {false,   a == b,    (a > b),  a >= b,    (a < b),  a <= b, differ,    !unordered,
                       !differ, !(a <= b), !(a < b), !(a >= b), !(a > b), a != b, unordered, true};
    for (int predicate = 0; predicate < TT_COUNT(outcomes); predicate++) {
      tt_scalar_fn fn = {TT_EVAL_CMPF, f32, {TT_INTEGER, 1}, predicate};
      assert_int_equal(tt_scalar_eval(&fn, tt_f32_bits(a), tt_f32_bits(b), 0), outcomes[predicate]);
    }
    tt_scalar_fn maximum = {TT_EVAL_MAXIMUMF, f32, f32, 0};
    assert_same(TT_F32, tt_scalar_eval(&maximum, tt_f32_bits(a), tt_f32_bits(b), 0),
                unordered ? NAN : values[TT_MAX(i / 6, i % 6)]);
  }
}

static void assert_array_matches(tt_scalar_fn fn, uint64_t *seed) {
  enum { COUNT = 203 };
  uint64_t x[3][COUNT], result[COUNT];
  for (int i = 0; i < 3 * COUNT; i++)
    x[i % 3][i / 3] = random_bits(seed, fn.op == TT_EVAL_SELECT && i % 3 == 0 ? 1 : fn.operand.width);
  tt_scalar_eval_array(&fn, COUNT, result, x[0], x[1], x[2]);
  for (int i = 0; i < COUNT; i++) {
    uint64_t expected = tt_scalar_eval(&fn, x[0][i], x[1][i], x[2][i]);
    if (fn.result.format == TT_INTEGER)
      assert_int_equal(result[i], expected);
    else
      assert_same(fn.result.format, result[i], tt_float_to_double(fn.result.format, expected));
  }
}

static void arrays_match_scalars(void **state) {
  (void)state;
  uint64_t seed = 4;
  for (int width = 8; width <= 64; width *= 2)
    for (tt_scalar_op op = TT_EVAL_ADDI; op <= TT_EVAL_SELECT; op++)
      assert_array_matches((tt_scalar_fn){op, {TT_INTEGER, width}, {TT_INTEGER, width}, TT_CMPI_SLE}, &seed);
  for (tt_scalar_op op = TT_EVAL_ADDF; op <= TT_EVAL_ERFC; op++)
    assert_array_matches((tt_scalar_fn){op, f32, f32, 1}, &seed);
  for (int i = 0; i < 16; i++)
    assert_array_matches((tt_scalar_fn){TT_EVAL_CONVERTF, ieee[i / 4].type, ieee[i % 4].type, 0}, &seed);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arithmetic_rounds_once),
      cmocka_unit_test(conversions_round_once),
      cmocka_unit_test(small_formats_round_to_even_and_saturate),
      cmocka_unit_test(integers_wrap_at_every_width),
      cmocka_unit_test(float_comparisons_know_nan),
      cmocka_unit_test(arrays_match_scalars),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
