// The CPU's elementwise ops give the scalar evaluator's bits, and its own math functions keep the bounds of
// docs/cpu.md. With TT_EVERY_FLOAT set, the latter are measured on all f32 values, which takes minutes.

#include "../../IR/Fixture.h"
#include "Native.h"

#include <float.h>
#include <math.h>
#include <mpfr.h>

enum { COUNT = 4096 };
static const int lane_counts[] = {0, 8, 16, 64};

typedef struct operation {
  const char *text, *from, *to; // in the text, A and R stand for the operand's and the result's type
} operation;

static void add_function(tt_text *out, int number, operation o, int lanes) {
  char types[2][32];
  for (int i = 0; i < 2; i++)
    snprintf(types[i], sizeof types[i], lanes ? "vector<%2$dx%1$s>" : "%1$s", i ? o.to : o.from, lanes);
  const char *family = lanes ? "vector" : "memref";
  tt_text_printf(out, "func.func @f%d(%%x: memref<%dx%s>, %%y: memref<%dx%s>, %%z: memref<%dx%s>) {\n", number, COUNT,
                 o.from, COUNT, o.from, COUNT, o.to);
  tt_text_printf(out, "affine.for %%i = 0 to %d step %d {\n", COUNT, lanes ? lanes : 1);
  for (int i = 0; i < 2; i++)
    tt_text_printf(out, "%%%c = %s.load %%%c[%%i] : memref<%dx%s>%s%s\n", 'a' + i, family, 'x' + i, COUNT, o.from,
                   lanes ? ", " : "", lanes ? types[0] : "");
  tt_text_puts(out, "%r = ");
  for (const char *c = o.text; *c; c++)
    tt_text_puts(out, *c == 'A' ? types[0] : *c == 'R' ? types[1] : (char[]){*c, 0});
  tt_text_printf(out, "\n%s.store %%r, %%z[%%i] : memref<%dx%s>%s%s\n}\nreturn\n}\n", family, COUNT, o.to,
                 lanes ? ", " : "", lanes ? types[1] : "");
}

static native compile(fixture *f, const operation *operations, int count) {
  tt_text text = {0};
  for (int i = 0; i < count * TT_COUNT(lane_counts); i++)
    add_function(&text, i, operations[i / TT_COUNT(lane_counts)], lane_counts[i % TT_COUNT(lane_counts)]);
  native n = {0};
  if (!read_text(f, text.chars) || !open_native(f->module, &n))
    fail_msg("%s", f->message.chars);
  tt_text_free(&text);
  return n;
}

static void run(native *n, const char *name, const void *x, const void *y, void *z) {
  assert_true(call_native(n, name, (uint64_t[]){(uintptr_t)x, 0, 0, 0, (uintptr_t)y, 0, 0, 0, (uintptr_t)z, 0, 0, 0}));
}

/// Any bits, small numbers, and those that lie on or beside a tie of a narrower format.
static uint64_t random_bits(unsigned *seed, tt_scalar_type type) {
  static const double specials[] = {0, -0.0, 1, -1, INFINITY, -INFINITY, NAN, 448, 65520, 0x1p-133, 0x1p-24, 0.5};
  uint64_t bits = (uint64_t)rand_r(seed) << 42 ^ (uint64_t)rand_r(seed) << 21 ^ (uint64_t)rand_r(seed);
  int kind = rand_r(seed) % 4, shift = rand_r(seed) % type.width;
  if (type.format != TT_INTEGER && kind < 3)
    bits = tt_float_from_double(type.format,
                                kind ? ldexp((double)(int64_t)bits, -(rand_r(seed) % 32) - 48)
                                     : specials[bits % TT_COUNT(specials)],
                                TT_ROUND_TO_NEAREST_EVEN);
  else if (kind < 2)
    bits = kind ? (uint64_t)((int64_t)bits >> (63 - shift)) : (bits % 5 - 2) + (bits >> 63 << (type.width - 1));
  if (kind == 2)
    bits = (bits >> shift << shift) + (uint64_t)(rand_r(seed) % 3 - 1);
  return tt_truncate_bits(bits, type.width);
}

/// A long shift or a division by 0 gives some value.
static bool agree(const tt_scalar_fn *fn, uint64_t b, uint64_t got, uint64_t wanted) {
  if (fn->result.format == TT_INTEGER)
    return got == wanted || (fn->op >= TT_EVAL_DIVSI && fn->op <= TT_EVAL_REMUI && !b) ||
           (fn->op >= TT_EVAL_SHLI && fn->op <= TT_EVAL_SHRUI && b >= (uint64_t)fn->result.width);
  double x = tt_float_to_double(fn->result.format, got), y = tt_float_to_double(fn->result.format, wanted);
  return got == wanted || (isnan(x) && isnan(y));
}

static void check_function(native *n, tt_op *function, unsigned *seed) {
  tt_scalar_fn fn = {0};
  TT_FOR_NESTED_OPS (op, function)
    if (op->num_results)
      tt_scalar_fn_of(op, &fn);
  static uint64_t a[COUNT], b[COUNT];
  static char x[8 * COUNT], y[8 * COUNT], z[8 * COUNT];
  size_t in = (size_t)(fn.operand.width + 7) / 8, out = (size_t)(fn.result.width + 7) / 8;
  for (size_t i = 0; i < COUNT; i++) {
    a[i] = random_bits(seed, fn.operand);
    b[i] = random_bits(seed, fn.operand);
    memcpy(x + i * in, &a[i], in);
    memcpy(y + i * in, &b[i], in);
  }
  run(n, tt_symbol_name(function), x, y, z);
  for (size_t i = 0; i < COUNT; i++) {
    uint64_t got = 0, wanted = tt_scalar_eval(&fn, a[i], b[i], a[i]);
    memcpy(&got, z + i * out, out);
    if (!agree(&fn, b[i], got, wanted))
      fail_msg("%s: op %d of %#llx and %#llx (format %d to %d) gives %#llx, not %#llx", tt_symbol_name(function), fn.op,
               (unsigned long long)a[i], (unsigned long long)b[i], fn.operand.format, fn.result.format,
               (unsigned long long)got, (unsigned long long)wanted);
  }
}

static void check_exactly(fixture *f, operation *operations) {
  native n = compile(f, operations, (int)arrlen(operations));
  unsigned seed = 1;
  TT_FOR_OPS (function, f->module->op->regions[0].first)
    check_function(&n, function, &seed);
  close_native(&n);
  arrfree(operations);
}

static void integers_never_trap(void **state) {
  static const char *const texts[] = {
      "arith.divsi %a, %b : A", "arith.divui %a, %b : A",      "arith.remsi %a, %b : A",
      "arith.remui %a, %b : A", "arith.floordivsi %a, %b : A", "arith.ceildivui %a, %b : A",
      "arith.shrsi %a, %b : A", "tt.mulhiui %a, %b : A",       "math.ctlz %a : A",
      "math.absi %a : A"};
  static const char *const types[] = {"i8", "i32", "i64"};
  operation *operations = NULL;
  for (int i = 0; i < TT_COUNT(texts); i++)
    for (int t = 0; t < TT_COUNT(types); t++)
      arrput(operations, ((operation){texts[i], types[t], types[t]}));
  check_exactly(*state, operations);
}

static void extremes_pass_over_nans(void **state) {
  operation *operations = NULL;
  arrput(operations, ((operation){"arith.maxnumf %a, %b : A", "f32", "f32"}));
  arrput(operations, ((operation){"arith.minnumf %a, %b : A", "f32", "f32"}));
  check_exactly(*state, operations);
}

/// The lanes of a vector share an exponent, or else one hard lane would send them all down the slow path.
static void quotients_by_one_divisor_are_rounded(void **state) {
  enum { LANES = 32, ROUNDS = 500, MANTISSA = 0x7fffff };
  fixture *f = *state;
  native n = {0};
  assert_true(read_text(f, "func.func @f(%x: memref<4096xf32>, %y: memref<4096xf32>, %z: memref<4096xf32>) {\n"
                           "  affine.for %i = 0 to 4096 step 32 {\n"
                           "    %a = vector.load %x[%i] : memref<4096xf32>, vector<32xf32>\n"
                           "    %s = memref.load %y[%i] : memref<4096xf32>\n"
                           "    %b = vector.broadcast %s : f32 to vector<32xf32>\n"
                           "    %r = arith.divf %a, %b : vector<32xf32>\n"
                           "    vector.store %r, %z[%i] : memref<4096xf32>, vector<32xf32>\n"
                           "  }\n"
                           "  return\n"
                           "}") &&
              open_native(f->module, &n));
  const tt_scalar_type f32 = {TT_F32, 32};
  const tt_scalar_fn divide = {TT_EVAL_DIVF, f32, f32, 0};
  static uint32_t x[COUNT], y[COUNT], z[COUNT];
  unsigned seed = 1;
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < COUNT; i += LANES) {
      uint32_t exponent = (uint32_t)rand_r(&seed) % 256 << 23, near_one = (uint32_t)(100 + rand_r(&seed) % 54) << 23;
      y[i] = rand_r(&seed) % 4 ? near_one | (rand_r(&seed) % 8 ? rand_r(&seed) & MANTISSA : MANTISSA)
                               : (uint32_t)random_bits(&seed, f32);
      for (int lane = 0; lane < LANES; lane++)
        x[i + lane] = (uint32_t)rand_r(&seed) << 31 | (rand_r(&seed) % 16 ? exponent | (rand_r(&seed) & MANTISSA) : 0);
    }
    run(&n, "f", x, y, z);
    for (int i = 0; i < COUNT; i++)
      if (!agree(&divide, 0, z[i], tt_scalar_eval(&divide, x[i], y[i - i % LANES], 0)))
        fail_msg("%#x / %#x gives %#x", x[i], y[i - i % LANES], z[i]);
  }
  close_native(&n);
}

static void narrow_floats_round_once(void **state) {
  static const char *const texts[] = {"arith.addf %a, %b : A",     "arith.mulf %a, %b : A",    "arith.divf %a, %b : A",
                                      "arith.maximumf %a, %b : A", "arith.minnumf %a, %b : A", "math.sqrt %a : A"};
  static const char *const types[] = {"f16", "bf16", "f8E4M3FN", "f8E5M2", "f8E4M3FNUZ"};
  operation *operations = NULL;
  for (int t = 0; t < TT_COUNT(types); t++) {
    for (int i = 0; t < 4 && i < TT_COUNT(texts); i++)
      arrput(operations, ((operation){texts[i], types[t], types[t]}));
    arrput(operations, ((operation){"arith.extf %a : A to R", types[t], "f32"}));
    arrput(operations, ((operation){"arith.truncf %a : A to R", "f32", types[t]}));
    arrput(operations, ((operation){"arith.truncf %a toward_zero : A to R", "f32", types[t]}));
    arrput(operations, ((operation){"arith.truncf %a : A to R", "f64", types[t]}));
    arrput(operations, ((operation){"arith.sitofp %a : A to R", "i64", types[t]}));
    arrput(operations, ((operation){"arith.uitofp %a : A to R", "i32", types[t]}));
  }
  check_exactly(*state, operations);
}

typedef struct bounded {
  const char *text;
  int (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  double (*quick)(double);
  double ulps;
} bounded;

static double exact_value(const bounded *b, float x) {
  MPFR_DECL_INIT(value, DBL_MANT_DIG);
  mpfr_set_flt(value, x, MPFR_RNDN);
  b->exact(value, value, MPFR_RNDN);
  return mpfr_get_d(value, MPFR_RNDN);
}

static double error_in_ulps(float got, double wanted) {
  if (!isfinite((float)wanted) || wanted == 0 || !isfinite(got))
    return tt_f32_bits(got) == tt_f32_bits((float)wanted) || (isnan(got) && isnan(wanted)) ? 0 : INFINITY;
  return fabs(got - wanted) / ldexp(1, TT_MAX(ilogb(wanted), FLT_MIN_EXP - 1) - (FLT_MANT_DIG - 1));
}

/// An odd step through the bits visits every exponent and, in the end, every value.
static double worst_error(native *n, int number, const bounded *b, bool every_float) {
  static const float specials[] = {0,       -0.0f,  INFINITY, -INFINITY, NAN, 1,   -1, FLT_MIN, FLT_TRUE_MIN,
                                   FLT_MAX, 88.72f, 88.73f,   -103.9f,   128, -149};
  static float x[COUNT], z[TT_COUNT(lane_counts)][COUNT];
  double worst = 0;
  uint32_t bits = 0;
  for (int64_t round = 0; round < (every_float ? (INT64_C(1) << 32) / COUNT + 1 : 8); round++) {
    for (int i = 0; i < COUNT; i++)
      x[i] = !round && i < TT_COUNT(specials) ? specials[i] : tt_f32_of(bits += every_float ? 1 : 2654435761u);
    for (int v = 0; v < TT_COUNT(lane_counts); v++) {
      char name[16];
      snprintf(name, sizeof name, "f%d", number * TT_COUNT(lane_counts) + v);
      run(n, name, x, x, z[v]);
    }
    for (int i = 0; i < COUNT; i++) {
      double wanted = every_float ? b->quick(x[i]) : exact_value(b, x[i]);
      for (int v = 0; v < TT_COUNT(lane_counts); v++)
        if (!v || tt_f32_bits(z[v][i]) != tt_f32_bits(z[0][i]))
          worst = fmax(worst, error_in_ulps(z[v][i], wanted));
    }
  }
  return worst;
}

static void functions_keep_their_bounds(void **state) {
  static const bounded functions[] = {
      {"math.exp %a : A", mpfr_exp, exp, 1.5},  {"math.exp2 %a : A", mpfr_exp2, exp2, 1.5},
      {"math.log %a : A", mpfr_log, log, 1.5},  {"math.log2 %a : A", mpfr_log2, log2, 2.5},
      {"math.tanh %a : A", mpfr_tanh, tanh, 2}, {"math.erf %a : A", mpfr_erf, erf, 2}};
  operation operations[TT_COUNT(functions)];
  for (int i = 0; i < TT_COUNT(functions); i++)
    operations[i] = (operation){functions[i].text, "f32", "f32"};
  native n = compile(*state, operations, TT_COUNT(functions));
  for (int i = 0; i < TT_COUNT(functions); i++) {
    double worst = worst_error(&n, i, &functions[i], getenv("TT_EVERY_FLOAT"));
    print_message("%s: %.3f ulp\n", functions[i].text, worst);
    assert_true(worst <= functions[i].ulps);
  }
  close_native(&n);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(integers_never_trap), FIXTURE_TEST(narrow_floats_round_once), FIXTURE_TEST(extremes_pass_over_nans),
      FIXTURE_TEST(quotients_by_one_divisor_are_rounded), FIXTURE_TEST(functions_keep_their_bounds)};
  if (argc > 1)
    cmocka_set_test_filter(argv[1]);
  return cmocka_run_group_tests(tests, NULL, NULL);
}
