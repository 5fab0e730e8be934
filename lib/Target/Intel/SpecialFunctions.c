// libdevice's relatives of erf, and its Bessel functions of orders 0 and 1, which OpenCL lacks. They are computed in
// f64 and without branches: every formula is evaluated, and the one for the argument's range is chosen.

#include "Emit.h"

#include <math.h>
#include <string.h>

/// A node of type double.
typedef tt_node *real;

static real number(tt_graph *g, double value) { return tt_ll_float(g, TT_LL_DOUBLE, value); }
static real binary(tt_graph *g, const char *opcode, real a, real b) {
  return tt_ll_binary(g, TT_LL_DOUBLE, TT_EVAL_NONE, opcode, a, b);
}
static real add(tt_graph *g, real a, real b) { return binary(g, "fadd", a, b); }
static real subtract(tt_graph *g, real a, real b) { return binary(g, "fsub", a, b); }
static real multiply(tt_graph *g, real a, real b) { return binary(g, "fmul", a, b); }
static real divide(tt_graph *g, real a, real b) { return binary(g, "fdiv", a, b); }
static real scale(tt_graph *g, real a, double factor) { return multiply(g, a, number(g, factor)); }
static real apply(tt_graph *g, const char *name, real a) { return tt_ll_intrinsic(g, name, 1, &a); }
static real fused(tt_graph *g, real a, real b, real c) { return tt_ll_intrinsic(g, "fma", TT_NODES(a, b, c)); }
static real with_sign(tt_graph *g, real size, real sign) {
  return tt_ll_intrinsic(g, "copysign", TT_NODES(size, sign));
}

static real choose(tt_graph *g, real x, const char *comparison, double limit, real then, real otherwise) {
  return tt_ll_select(g, tt_ll_binary(g, 1, TT_EVAL_CMPF, comparison, x, number(g, limit)), then, otherwise);
}

static real polynomial(tt_graph *g, real x, int count, const double *coefficients) {
  real sum = number(g, coefficients[count - 1]);
  for (int i = count - 2; i >= 0; i--)
    sum = fused(g, sum, x, number(g, coefficients[i]));
  return sum;
}

// Relatives of erf

/// exp(x * x) * erfc(x). The square's rounding error is put back, and far out the asymptotic series takes over.
static real scaled_erfc(tt_graph *g, real x) {
  real square = multiply(g, x, x), error = fused(g, x, x, scale(g, square, -1)), power = apply(g, "exp", square);
  real near = multiply(g, power, apply(g, "erfc", x));
  near = choose(g, x, "fcmp olt", -26.7, near, fused(g, near, error, near));
  real series = polynomial(g, divide(g, number(g, -0.5), square), 8, (double[]){1, 1, 3, 15, 105, 945, 10395, 135135});
  return choose(g, x, "fcmp ogt", 26, divide(g, scale(g, series, M_2_SQRTPI / 2), x), near);
}

/// The x >= 0 with erf(x) = y and erfc(x) = rest, each of which is exact where it is the smaller. Winitzki's formula is
/// good to 2e-3, and each step of Halley's method triples the digits. In the tail the steps solve for the logarithm.
static real invert_erf(tt_graph *g, real y, real rest) {
  const double a = 0.147;
  real logarithm = apply(g, "log", multiply(g, rest, add(g, y, number(g, 1))));
  real middle = fused(g, logarithm, number(g, 0.5), number(g, 2 / (M_PI * a)));
  real root = apply(g, "sqrt", fused(g, middle, middle, scale(g, logarithm, -1 / a)));
  real tail = apply(g, "sqrt", subtract(g, root, middle)), target = apply(g, "log", rest);
  real x = multiply(g, y, polynomial(g, multiply(g, y, y), 3, (double[]){1 / M_2_SQRTPI, 0.2320137, 0.1275562}));
  for (int step = 0; step < 2; step++) {
    real slope = scale(g, apply(g, "exp", scale(g, multiply(g, x, x), -1)), M_2_SQRTPI);
    real miss = divide(g, subtract(g, y, apply(g, "erf", x)), slope);
    x = add(g, x, divide(g, miss, fused(g, scale(g, x, -1), miss, number(g, 1))));

    real scaled = scaled_erfc(g, tail), descent = divide(g, number(g, M_2_SQRTPI), scaled);
    real log_scaled = apply(g, "log", scaled);
    real value = fused(g, scale(g, tail, -1), tail, log_scaled);
    miss = divide(g, subtract(g, value, target), descent);
    real bend = subtract(g, scale(g, descent, 0.5), tail);
    tail = add(g, tail, divide(g, miss, fused(g, bend, miss, number(g, 1))));
  }
  return choose(g, rest, "fcmp oeq", 0, number(g, INFINITY), choose(g, y, "fcmp olt", 0.5, x, tail));
}

static real erf_inverse(tt_graph *g, real y) {
  real size = apply(g, "fabs", y);
  return with_sign(g, invert_erf(g, size, subtract(g, number(g, 1), size)), y);
}

static real erfc_inverse(tt_graph *g, real rest) {
  real y = subtract(g, number(g, 1), rest), mirrored = subtract(g, number(g, 2), rest);
  rest = choose(g, y, "fcmp olt", 0, mirrored, rest);
  return with_sign(g, invert_erf(g, apply(g, "fabs", y), rest), y);
}

// Bessel functions, from chapter 10 of NIST's Digital Library of Mathematical Functions.

enum { SERIES_TERMS = 40, HANKEL_TERMS = 24 };

/// The power series of J (`sign` is -1) or I. With `weighted`, each term has its two digammas, as in Y's (10.8.1).
static real bessel_series(tt_graph *g, int order, real x, double sign, bool weighted) {
  const double euler = 0.57721566490153286;
  double coefficients[SERIES_TERMS], term = order ? 0.5 : 1, harmonic = 0;
  for (int k = 0; k < SERIES_TERMS; k++) {
    coefficients[k] = term * (weighted ? 2 * (harmonic - euler) + (double)order / (k + 1) : 1);
    harmonic += 1.0 / (k + 1);
    term *= sign / (4.0 * (k + 1) * (k + 1 + order));
  }
  real sum = polynomial(g, multiply(g, x, x), SERIES_TERMS, coefficients);
  return order ? multiply(g, sum, x) : sum;
}

/// The even or odd terms of Hankel's expansion (10.17.1), as a polynomial in `square`, which is 1 / x^2 or its
/// negative.
static real hankel_terms(tt_graph *g, int order, real square, int parity) {
  double coefficients[HANKEL_TERMS / 2], term = 1;
  for (int k = 0; k < HANKEL_TERMS; k++) {
    if (k % 2 == parity)
      coefficients[k / 2] = term;
    term *= (4.0 * order - (2 * k + 1) * (2 * k + 1)) / (8 * (k + 1));
  }
  return polynomial(g, square, HANKEL_TERMS / 2, coefficients);
}

static real modified_bessel(tt_graph *g, int order, real x) {
  real inverse = divide(g, number(g, 1), x), square = multiply(g, inverse, inverse);
  real odd = multiply(g, hankel_terms(g, order, square, 1), inverse),
       sum = subtract(g, hankel_terms(g, order, square, 0), odd);
  real half = apply(g, "exp", scale(g, x, 0.5)); // the whole power overflows before the result does
  sum = multiply(g, sum, apply(g, "rsqrt", scale(g, x, 2 * M_PI)));
  real far = choose(g, x, "fcmp oeq", INFINITY, x, multiply(g, multiply(g, sum, half), half));
  return choose(g, x, "fcmp olt", 20, bessel_series(g, order, x, 1, false), far);
}

/// J or Y, for x >= 0. Where the two formulas meet, at 12.5, each is good to about 1e-11.
static real bessel(tt_graph *g, int order, real x, bool is_second_kind) {
  real near = bessel_series(g, order, x, -1, false), inverse = divide(g, number(g, 1), x);
  if (is_second_kind) {
    near = multiply(g, near, apply(g, "log", scale(g, x, 0.5)));
    near = fused(g, bessel_series(g, order, x, -1, true), number(g, -0.5), near);
    near =
        choose(g, x, "fcmp oeq", 0, number(g, -INFINITY), scale(g, order ? subtract(g, near, inverse) : near, M_2_PI));
  }
  real square = multiply(g, scale(g, inverse, -1), inverse), p = hankel_terms(g, order, square, 0);
  real q = multiply(g, hankel_terms(g, order, square, 1), inverse), sine = apply(g, "sin", x),
       cosine = apply(g, "cos", x);
  // The cosine and sine of x - pi / 4, times the root of 2. Each further quarter turn back swaps them.
  real along = add(g, sine, cosine), across = subtract(g, sine, cosine);
  for (int turn = 0; turn < order + is_second_kind; turn++) {
    real turned = scale(g, along, -1);
    along = across;
    across = turned;
  }
  real far = fused(g, p, along, scale(g, multiply(g, q, across), -1));
  far = choose(g, x, "fcmp oeq", INFINITY, number(g, 0), multiply(g, far, apply(g, "rsqrt", scale(g, x, M_PI))));
  return choose(g, x, "fcmp olt", 12.5, near, far);
}

static real compute(tt_graph *g, const char *name, real x) {
  if (!strcmp(name, "erfcx"))
    return scaled_erfc(g, x);
  if (!strcmp(name, "erfinv") || !strcmp(name, "erfcinv"))
    return name[3] == 'c' ? erfc_inverse(g, x) : erf_inverse(g, x);
  if (!strcmp(name, "ncdf"))
    return scale(g, apply(g, "erfc", scale(g, x, -M_SQRT1_2)), 0.5);
  if (!strcmp(name, "ncdfinv"))
    return subtract(g, number(g, 0), scale(g, erfc_inverse(g, scale(g, x, 2)), M_SQRT2));
  if (strlen(name) != 2 || !strchr("ijy", name[0]) || !strchr("01", name[1]))
    return NULL;
  int order = name[1] - '0';
  if (*name == 'y')
    return bessel(g, order, x, true);
  real size = apply(g, "fabs", x),
       result = *name == 'i' ? modified_bessel(g, order, size) : bessel(g, order, size, false);
  return order ? multiply(g, result, with_sign(g, number(g, 1), x)) : result;
}

tt_node *tt_intel_special_function(tt_graph *g, const char *name, tt_node *const *x) {
  if (x[0]->type > 0)
    return NULL;
  tt_scalar_type f64 = {TT_F64, 64}, type = x[0]->type == TT_LL_FLOAT ? (tt_scalar_type){TT_F32, 32} : f64;
  real result = compute(g, name, tt_ll_convert(g, x[0], type, f64, TT_ROUND_TO_NEAREST_EVEN));
  return result ? tt_ll_convert(g, result, f64, type, TT_ROUND_TO_NEAREST_EVEN) : NULL;
}
