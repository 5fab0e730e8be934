// Each function is a row: a name, a signature, and either an operation of the scalar evaluator or an expression.
// A signature is the result's letter and then the operands': f and d are f32 and f64, i and l signed integers of 32 and
// 64 bits, u and m unsigned ones, h the bits of an f16. x is f64 under the row's name and f32 with an "f" after it.
// A suffix _rn, _rz, _rd or _ru selects the rounding, and the fast_ functions are computed as their exact namesakes.

#include "tt/Support/Libdevice.h"

#include "tt/Support/Containers.h"

#include <fenv.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

uint32_t tt_permute_bytes(uint32_t low, uint32_t high, uint32_t selectors) {
  uint32_t result = 0;
  for (int i = 0; i < 4; i++, selectors >>= 4) {
    uint8_t byte = (uint8_t)(((uint64_t)high << 32 | low) >> (selectors & 7) * 8);
    result |= (uint32_t)(selectors & 8 ? (byte >> 7) * 0xff : byte) << i * 8;
  }
  return result;
}

uint64_t tt_reverse_bits(uint64_t bits, int width) {
  uint64_t result = 0;
  for (int i = 0; i < width; i++)
    result = result << 1 | (bits >> i & 1);
  return result;
}

static const long double pi = 3.14159265358979323846264338327950288L;

static double sin_pi(double x) {
  double reduced = remainder(x, 2);
  reduced = fabs(reduced) > 0.5 ? copysign(1, reduced) - reduced : reduced;
  return reduced == 0 ? copysign(0, x) : sinl(pi * reduced);
}

static double cos_pi(double x) { return sinl(pi * (0.5L - fabs(remainder(x, 2)))); }

/// The x >= 0 at which an increasing function reaches `y`, by bisection on the bits of a double.
static double invert(long double (*function)(long double), long double y) {
  uint64_t low = 0, high = tt_f64_bits(INFINITY);
  while (low < high) {
    uint64_t middle = low + (high - low) / 2;
    if (function(tt_f64_of(middle)) < y)
      low = middle + 1;
    else
      high = middle;
  }
  return tt_f64_of(low);
}

static long double negated_erfc(long double x) { return -erfcl(x); }

static double erf_inverse(double y) {
  double size = fabs(y);
  if (!(size < 1))
    return size == 1 ? y * INFINITY : NAN;
  return copysign(size < 0.5 ? invert(erfl, size) : invert(negated_erfc, size - 1), y);
}

static double erfc_inverse(double y) { return y > 0 && y < 0.5 ? invert(negated_erfc, -y) : erf_inverse(1 - y); }

static double scaled_erfc(long double x) {
  if (!(x > 100))
    return expl(x * x) * erfcl(x);
  long double t = 1 / (2 * x * x);
  return (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t)))) / (x * sqrtl(pi));
}

/// The modified Bessel function of order 0 or 1, by its power series.
static double bessel_i(int order, long double x) {
  long double term = order ? x / 2 : 1, sum = term;
  for (int k = 1; k < 1000; k++)
    sum += term *= x * x / (4.0L * k * (k + order));
  return sum;
}

static long double norm(long double a, long double b, long double c, long double d) {
  return hypotl(hypotl(a, b), hypotl(c, d));
}

static double log_gamma(double x) { return lgamma_r(x, &(int){0}); }

// An expression sees its operands' values as a, b, c and d, and as the integers i, j and k.
// clang-format off
#define EXPRESSIONS(X) \
  X(byte_perm, "uuuu", tt_permute_bytes(i, j, k & 0x7777)) \
  X(brev, "uu", tt_reverse_bits(i, 32)) X(brevll, "mm", tt_reverse_bits(i, 64)) \
  X(ffs, "ii", __builtin_ffsll(i)) X(ffsll, "il", __builtin_ffsll(i)) \
  X(mul24, "iii", tt_sign_extend(i, 24) * tt_sign_extend(j, 24)) X(umul24, "uuu", (i & 0xffffff) * (j & 0xffffff)) \
  X(sad, "uiiu", fabs(a - b) + c) X(usad, "uuuu", fabs(a - b) + c) \
  X(hadd, "iii", (i + j) >> 1) X(rhadd, "iii", (i + j + 1) >> 1) \
  X(uhadd, "uuu", (i + j) >> 1) X(urhadd, "uuu", (i + j + 1) >> 1) \
  X(fadd, "fff", a + b) X(fsub, "fff", a - b) X(fmul, "fff", a * b) X(fdiv, "fff", a / b) X(fdividef, "fff", a / b) \
  X(dadd, "ddd", a + b) X(dsub, "ddd", a - b) X(dmul, "ddd", a * b) X(ddiv, "ddd", a / b) \
  X(frcp, "ff", 1 / a) X(drcp, "dd", 1 / a) X(fsqrt, "ff", sqrt(a)) X(dsqrt, "dd", sqrt(a)) \
  X(frsqrt, "ff", 1 / sqrtl(a)) X(rcp64h, "dd", 1 / a) \
  X(fma, "dddd", fma(a, b, c)) X(fmaf, "ffff", fmaf(a, b, c)) X(fmaf_ieee, "ffff", fmaf(a, b, c)) \
  X(saturatef, "ff", a > 0 ? fmin(a, 1) : 0) X(fdim, "xxx", fdim(a, b)) X(remainder, "xxx", remainder(a, b)) \
  X(nextafter, "ddd", nextafter(a, b)) X(nextafterf, "fff", nextafterf(a, b)) \
  X(signbitf, "if", !!signbit(a)) X(signbitd, "id", !!signbit(a)) \
  X(ldexp, "xxi", ldexp(a, j)) X(scalbn, "xxi", ldexp(a, j)) X(logb, "xx", logb(a)) \
  X(ilogb, "ix", isnan(a) || a == 0 ? INT_MIN : ilogb(a)) \
  X(llrint, "lx", nearbyint(a)) X(llround, "lx", round(a)) \
  X(hiloint2double, "duu", tt_f64_of((uint64_t)i << 32 | j)) \
  X(double2loint, "ud", tt_f64_bits(a)) X(double2hiint, "ud", tt_f64_bits(a) >> 32) \
  X(exp10, "xx", exp10(a)) X(sinpi, "xx", sin_pi(a)) X(cospi, "xx", cos_pi(a)) X(rcbrt, "xx", 1 / cbrtl(a)) \
  X(hypot, "xxx", hypot(a, b)) X(rhypot, "xxx", 1 / hypotl(a, b)) \
  X(norm3d, "xxxx", norm(a, b, c, 0)) X(rnorm3d, "xxxx", 1 / norm(a, b, c, 0)) \
  X(norm4d, "xxxxx", norm(a, b, c, d)) X(rnorm4d, "xxxxx", 1 / norm(a, b, c, d)) \
  X(j0, "xx", j0(a)) X(j1, "xx", j1(a)) X(y0, "xx", y0(a)) X(y1, "xx", y1(a)) \
  X(jn, "xix", i < 0 ? NAN : jn(i, b)) X(yn, "xix", i < 0 ? NAN : yn(i, b)) \
  X(cyl_bessel_i0, "xx", bessel_i(0, a)) X(cyl_bessel_i1, "xx", bessel_i(1, a)) \
  X(erfinv, "xx", erf_inverse(a)) X(erfcinv, "xx", erfc_inverse(a)) X(erfcx, "xx", scaled_erfc(a)) \
  X(normcdf, "xx", erfcl(-a / sqrtl(2)) / 2) X(normcdfinv, "xx", 0 - sqrtl(2) * erfc_inverse(2 * a)) \
  X(lgamma, "xx", log_gamma(a)) X(tgamma, "xx", tgamma(a))

#define OPERATIONS(X) \
  X(clz, "ii", CTLZ) X(clzll, "il", CTLZ) X(popc, "ii", CTPOP) X(popcll, "il", CTPOP) \
  X(min, "iii", MINSI) X(umin, "uuu", MINUI) X(llmin, "lll", MINSI) X(ullmin, "mmm", MINUI) \
  X(max, "iii", MAXSI) X(umax, "uuu", MAXUI) X(llmax, "lll", MAXSI) X(ullmax, "mmm", MAXUI) \
  X(mulhi, "iii", MULHISI) X(umulhi, "uuu", MULHIUI) X(mul64hi, "lll", MULHISI) X(umul64hi, "mmm", MULHIUI) \
  X(abs, "ii", ABSI) X(llabs, "ll", ABSI) X(fabs, "xx", ABSF) X(copysign, "xxx", COPYSIGN) \
  X(floor, "xx", FLOOR) X(ceil, "xx", CEIL) X(trunc, "xx", TRUNC) X(round, "xx", ROUND) \
  X(rint, "xx", ROUNDEVEN) X(nearbyint, "xx", ROUNDEVEN) X(fmod, "xxx", REMF) \
  X(fmin, "xxx", MINNUMF) X(fmax, "xxx", MAXNUMF) X(sqrt, "xx", SQRT) X(rsqrt, "xx", RSQRT) X(cbrt, "xx", CBRT) \
  X(isnanf, "if", ISNAN) X(isnand, "id", ISNAN) X(isinff, "if", ISINF) X(isinfd, "id", ISINF) \
  X(finitef, "if", ISFINITE) X(isfinited, "id", ISFINITE) \
  X(exp, "xx", EXP) X(exp2, "xx", EXP2) X(expm1, "xx", EXPM1) X(pow, "xxx", POWF) X(powi, "xxi", FPOWI) \
  X(log, "xx", LOG) X(log2, "xx", LOG2) X(log10, "xx", LOG10) X(log1p, "xx", LOG1P) \
  X(sin, "xx", SIN) X(cos, "xx", COS) X(tan, "xx", TAN) X(sinh, "xx", SINH) X(cosh, "xx", COSH) X(tanh, "xx", TANH) \
  X(asin, "xx", ASIN) X(acos, "xx", ACOS) X(atan, "xx", ATAN) X(atan2, "xxx", ATAN2) \
  X(asinh, "xx", ASINH) X(acosh, "xx", ACOSH) X(atanh, "xx", ATANH) X(erf, "xx", ERF) X(erfc, "xx", ERFC) \
  X(float2half, "hf", CONVERTF) X(half2float, "fh", CONVERTF) \
  X(int_as_float, "fi", BITCAST) X(float_as_int, "if", BITCAST) X(uint_as_float, "fu", BITCAST) \
  X(float_as_uint, "uf", BITCAST) X(longlong_as_double, "dl", BITCAST) X(double_as_longlong, "ld", BITCAST)

#define CONVERSIONS(X) \
  X(double2float, "fd") X(double2int, "id") X(double2uint, "ud") X(double2ll, "ld") X(double2ull, "md") \
  X(float2int, "if") X(float2uint, "uf") X(float2ll, "lf") X(float2ull, "mf") \
  X(int2float, "fi") X(uint2float, "fu") X(ll2float, "fl") X(ull2float, "fm") \
  X(int2double, "di") X(uint2double, "du") X(ll2double, "dl") X(ull2double, "dm")

#define DEFINE(name, signature, expression) \
  static long double eval_##name(double a, double b, double c, double d, int64_t i, int64_t j, int64_t k) { \
    return (void)a, (void)b, (void)c, (void)d, (void)i, (void)j, (void)k, expression; \
  }
#define EXPRESSION_ROW(name, signature, expression) {#name, signature, TT_EVAL_NONE, eval_##name},
#define OPERATION_ROW(name, signature, op) {#name, signature, TT_EVAL_##op, NULL},
#define CONVERSION_ROW(name, signature) {#name, signature, TT_EVAL_NONE, NULL},
// clang-format on

EXPRESSIONS(DEFINE)

typedef struct tt_libdevice_row {
  const char *name, *signature;
  tt_scalar_op op;
  long double (*expression)(double, double, double, double, int64_t, int64_t, int64_t);
} row;

static const row rows[] = {EXPRESSIONS(EXPRESSION_ROW) OPERATIONS(OPERATION_ROW) CONVERSIONS(CONVERSION_ROW)};

static tt_scalar_type type_of(char letter, bool is_f32) {
  switch (letter) {
  case 'x': return type_of(is_f32 ? 'f' : 'd', false);
  case 'f': return (tt_scalar_type){TT_F32, 32};
  case 'd': return (tt_scalar_type){TT_F64, 64};
  case 'h': return (tt_scalar_type){TT_F16, 16};
  default: return (tt_scalar_type){TT_INTEGER, letter == 'l' || letter == 'm' ? 64 : 32};
  }
}

static bool find_row(const char *symbol, tt_libdevice_fn *fn) {
  size_t length = strlen(symbol);
  static const char *const suffixes[] = {"_rn", "_rd", "_ru", "_rz"};
  *fn = (tt_libdevice_fn){0};
  for (int i = 0; i < TT_COUNT(suffixes); i++)
    if (length > 3 && !strcmp(symbol + length - 3, suffixes[i]))
      fn->rounding = i, length -= 3;

  for (const row *r = rows; r < rows + TT_COUNT(rows); r++) {
    size_t name_length = strlen(r->name);
    bool is_f32 = length == name_length + 1 && symbol[name_length] == 'f' && strchr(r->signature, 'x');
    if ((length != name_length && !is_f32) || strncmp(symbol, r->name, name_length) || (r->op && fn->rounding))
      continue;
    *fn = (tt_libdevice_fn){r, r->name, r->signature, r->op, !r->op && !r->expression, .rounding = fn->rounding};
    fn->result = type_of(r->signature[0], is_f32);
    for (const char *letter = r->signature + 1; *letter; letter++)
      fn->operands[fn->operand_count++] = type_of(*letter, is_f32);
    return true;
  }
  return false;
}

/// Where OCML's name is not libdevice's for f64, or libdevice's for f32 is not that with an "f".
static const struct {
  const char *ocml, *f32, *f64;
} other_names[] = {{"isinf", "isinff", "isinfd"},
                   {"isnan", "isnanf", "isnand"},
                   {"isfinite", "finitef", "isfinited"},
                   {"signbit", "signbitf", "signbitd"},
                   {"pown", "powif", "powi"},
                   {"len3", "norm3df", "norm3d"},
                   {"rlen3", "rnorm3df", "rnorm3d"},
                   {"len4", "norm4df", "norm4d"},
                   {"rlen4", "rnorm4df", "rnorm4d"},
                   {"i0", "cyl_bessel_i0f", "cyl_bessel_i0"},
                   {"i1", "cyl_bessel_i1f", "cyl_bessel_i1"},
                   {"ncdf", "normcdff", "normcdf"},
                   {"ncdfinv", "normcdfinvf", "normcdfinv"},
                   {"add", "fadd", "dadd"},
                   {"sub", "fsub", "dsub"},
                   {"mul", "fmul", "dmul"},
                   {"fma", "fmaf", "fma"},
                   {"fma", "fmaf_ieee", "fma"},
                   {"nextafter", "nextafterf", "nextafter"}};

const char *tt_ocml_name(const char *name) {
  for (int i = 0; i < TT_COUNT(other_names); i++)
    if (!strcmp(name, other_names[i].f32) || !strcmp(name, other_names[i].f64))
      return other_names[i].ocml;
  return name;
}

/// A symbol of OCML ends with its type. One for f16 is the f32 function on narrower values.
static bool find_ocml(const char *symbol, tt_libdevice_fn *fn) {
  const char *type = strrchr(symbol, '_');
  char name[64];
  if (!type || (strcmp(type, "_f16") != 0 && strcmp(type, "_f32") != 0 && strcmp(type, "_f64") != 0) ||
      strlen(symbol) >= sizeof name)
    return false;
  int length = (int)(type - symbol);
  bool is_f64 = type[2] == '6';
  snprintf(name, sizeof name, "%.*s%s", length, symbol, is_f64 ? "" : "f");
  const char *found = name;
  for (int i = TT_COUNT(other_names) - 1; i >= 0; i--)
    if (!strncmp(symbol, other_names[i].ocml, (size_t)length) && !other_names[i].ocml[length])
      found = is_f64 ? other_names[i].f64 : other_names[i].f32;
  if (!find_row(found, fn))
    return false;
  for (int i = -1; type[2] == '1' && i < fn->operand_count; i++) {
    tt_scalar_type *narrowed = i < 0 ? &fn->result : &fn->operands[i];
    if (narrowed->format == TT_F32)
      *narrowed = type_of('h', false);
  }
  return true;
}

bool tt_libdevice_find(const char *symbol, tt_libdevice_fn *fn) {
  if (!strncmp(symbol, "__ocml_", 7))
    return find_ocml(symbol + (strncmp(symbol, "__ocml_native_", 14) ? 7 : 14), fn);
  return !strncmp(symbol, "__nv_", 5) && find_row(symbol + (strncmp(symbol, "__nv_fast_", 10) ? 5 : 10), fn);
}

static bool is_signed(char letter) { return letter == 'i' || letter == 'l'; }

static long double saturate(long double value, int width, bool has_sign) {
  long double limit = ldexpl(1, width - has_sign);
  return isnan(value) ? 0 : fminl(fmaxl(nearbyintl(value), has_sign ? -limit : 0), limit - 1);
}

/// Runs in the function's rounding mode. Not inlined, so that none of it moves past the change of mode.
__attribute__((noinline)) static uint64_t eval_element(const tt_libdevice_fn *fn, const uint64_t *const *operands,
                                                       size_t element) {
  const row *r = fn->row;
  long double x[TT_LIBDEVICE_MAX_OPERANDS] = {0};
  int64_t n[TT_LIBDEVICE_MAX_OPERANDS] = {0};
  for (int i = 0; i < fn->operand_count; i++) {
    uint64_t bits = operands[i][element];
    bool has_sign = is_signed(r->signature[i + 1]);
    n[i] = has_sign ? tt_sign_extend(bits, fn->operands[i].width) : (int64_t)bits;
    if (fn->operands[i].format != TT_INTEGER)
      x[i] = tt_float_to_double(fn->operands[i].format, bits);
    else
      x[i] = has_sign ? (long double)n[i] : (long double)bits;
  }
  long double value = r->expression ? r->expression(x[0], x[1], x[2], x[3], n[0], n[1], n[2]) : x[0];
  if (fn->result.format == TT_F16)
    return tt_float_from_double(TT_F16, (double)value, TT_ROUND_TO_NEAREST_EVEN);
  if (fn->result.format != TT_INTEGER)
    return fn->result.format == TT_F32 ? tt_f32_bits((float)value) : tt_f64_bits((double)value);
  if (!r->expression || r->signature[0] == 'l')
    value = saturate(value, fn->result.width, is_signed(r->signature[0]));
  return tt_truncate_bits(value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value, fn->result.width);
}

void tt_libdevice_eval(const tt_libdevice_fn *fn, size_t count, uint64_t *result, const uint64_t *const *operands) {
  if (fn->row->op) {
    tt_scalar_fn scalar = {fn->row->op, fn->operands[0], fn->result, fn->row->op == TT_EVAL_FPOWI ? 32 : 0};
    for (size_t i = 0; i < count; i++) // tt_scalar_eval_array would add a quarter to the runtime library
      result[i] = tt_scalar_eval(&scalar, operands[0][i], operands[fn->operand_count > 1][i], 0);
    return;
  }
  static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  int saved = fegetround();
  fesetround(modes[fn->rounding]);
  for (size_t i = 0; i < count; i++)
    result[i] = eval_element(fn, operands, i);
  fesetround(saved);
}
