// Division and the functions of the math dialect, on the graph. exp, log, tanh and erf of f32 are polynomials in line,
// whose coefficients are minimax fits over the stated ranges; docs/cpu.md has their error bounds. All other functions
// call the C library for each lane.

#include "Emit.h"
#include "tt/Target/LLVM/Arithmetic.h"

#include <float.h>
#include <math.h>

// ln 2 in two parts, of which the first has few enough bits to be multiplied by an exponent exactly.
static const double ln2_high = 0.693145751953125, ln2_low = M_LN2 - 0.693145751953125;

static tt_node *number(tt_graph *g, double value) { return tt_ll_constant(g, TT_LL_FLOAT, tt_f32_bits((float)value)); }
static tt_node *as_float(tt_graph *g, tt_node *bits) { return tt_ll_as(g, bits, TT_LL_FLOAT); }

static tt_node *binary(tt_graph *g, const char *opcode, tt_node *a, tt_node *b) {
  return tt_ll_binary(g, a->type, TT_EVAL_NONE, opcode, a, b);
}

static tt_node *multiply_add(tt_graph *g, tt_node *a, tt_node *b, tt_node *c) {
  return tt_ll_intrinsic(g, "fmuladd", TT_NODES(a, b, c));
}

static tt_node *holds(tt_graph *g, const char *comparison, tt_node *a, double value) {
  return tt_ll_binary(g, 1, TT_EVAL_CMPF, comparison, a, number(g, value));
}

/// Keeps a NaN.
static tt_node *limit(tt_graph *g, const char *beyond, tt_node *a, double bound) {
  return tt_ll_select(g, holds(g, beyond, a, bound), number(g, bound), a);
}

static tt_node *horner(tt_graph *g, tt_node *x, int count, const double *coefficients) {
  tt_node *sum = number(g, coefficients[count - 1]);
  for (int i = count - 2; i >= 0; i--)
    sum = multiply_add(g, sum, x, number(g, coefficients[i]));
  return sum;
}
#define POLYNOMIAL(g, x, ...) horner(g, x, TT_COUNT(((double[]){__VA_ARGS__})), (double[]){__VA_ARGS__})

/// x times 2^n for a whole n from -160 to 160, with overflow and gradual underflow.
static tt_node *scale(tt_graph *g, tt_node *x, tt_node *n) {
  if (g->chip == 16 && tt_has_feature(g->origin, "avx512f"))
    return tt_ll_call(g, TT_LL_FLOAT, TT_LL_PURE, "@scale", TT_NODES(x, n));
  // After the addition, the low bits of the float are n plus twice the exponent's bias.
  tt_node *both = tt_ll_as_integer(g, binary(g, "fadd", n, number(g, 0x1.8p23 + 2 * 127)));
  tt_node *half = tt_ll_int_with(g, TT_EVAL_SHRUI, both, 1);
  x = binary(g, "fmul", x, as_float(g, tt_ll_int_with(g, TT_EVAL_SHLI, half, 23)));
  return binary(g, "fmul", x, as_float(g, tt_ll_int_with(g, TT_EVAL_SHLI, tt_ll_int(g, TT_EVAL_SUBI, both, half), 23)));
}

static tt_node *exponential(tt_graph *g, tt_node *x) {
  x = limit(g, "fcmp olt", limit(g, "fcmp ogt", x, 89), -105);
  tt_node *n = tt_ll_intrinsic(g, "roundeven", 1, (tt_node *[]){binary(g, "fmul", x, number(g, M_LOG2E))});
  tt_node *r = multiply_add(g, n, number(g, -ln2_low), multiply_add(g, n, number(g, -ln2_high), x));
  // |r| <= ln 2 / 2
  return scale(g, POLYNOMIAL(g, r, 1, 1, 0.49999994, 0.166665211, 0.041668389, 0.0083687352, 0.00138145592), n);
}

static tt_node *power_of_two(tt_graph *g, tt_node *x) {
  x = limit(g, "fcmp olt", limit(g, "fcmp ogt", x, 129), -152);
  tt_node *n = tt_ll_intrinsic(g, "roundeven", 1, &x), *r = binary(g, "fsub", x, n);
  // |r| <= 1/2
  return scale(
      g, POLYNOMIAL(g, r, 1, 0.693147182, 0.240226477, 0.0555033237, 0.00961843692, 0.0013398875, 0.00015353362), n);
}

/// Splits x into 2^n times 1 + f, which lies between the roots of 1/2 and of 2.
static tt_node *logarithm(tt_graph *g, tt_node *x, bool base_two) {
  tt_node *tiny = holds(g, "fcmp olt", x, FLT_MIN);
  tt_node *bits = tt_ll_as_integer(g, tt_ll_select(g, tiny, binary(g, "fmul", x, number(g, 0x1p23)), x));
  tt_node *whole = tt_ll_int_with(g, TT_EVAL_SUBI, bits, (int64_t)tt_f32_bits((float)M_SQRT1_2));
  whole = tt_ll_int_with(g, TT_EVAL_SHRSI, whole, 23);
  tt_node *f = as_float(g, tt_ll_int(g, TT_EVAL_SUBI, bits, tt_ll_int_with(g, TT_EVAL_SHLI, whole, 23)));
  f = binary(g, "fsub", f, number(g, 1));
  tt_node *n = tt_ll_cast(g, TT_LL_FLOAT, TT_EVAL_NONE, "sitofp", whole);
  n = binary(g, "fsub", n, tt_ll_select(g, tiny, number(g, 23), number(g, 0)));
  tt_node *rest = POLYNOMIAL(g, f, -0.499999881, 0.333333254, -0.250015855, 0.200019881, -0.166089952, 0.141814724,
                             -0.132433847, 0.129069686, -0.076239571);
  tt_node *result = multiply_add(g, binary(g, "fmul", f, f), rest, f);
  result = base_two ? multiply_add(g, result, number(g, M_LOG2E), n)
                    : multiply_add(g, n, number(g, ln2_high), multiply_add(g, n, number(g, ln2_low), result));
  result = tt_ll_select(g, holds(g, "fcmp oeq", x, INFINITY), x, result);
  result = tt_ll_select(g, holds(g, "fcmp oeq", x, 0), number(g, -INFINITY), result);
  return tt_ll_select(g, holds(g, "fcmp ult", x, 0), number(g, NAN), result);
}

static tt_node *hyperbolic_tangent(tt_graph *g, tt_node *x) {
  tt_node *size = tt_ll_intrinsic(g, "fabs", 1, &x), *square = binary(g, "fmul", x, x);
  tt_node *small = POLYNOMIAL(g, square, 0, -0.333332837, 0.133314908, -0.0537434965, 0.0206505861, -0.0057170447);
  small = multiply_add(g, size, small, size);
  tt_node *large = binary(g, "fadd", exponential(g, binary(g, "fadd", size, size)), number(g, 1));
  large = binary(g, "fsub", number(g, 1), binary(g, "fdiv", number(g, 2), large));
  size = tt_ll_select(g, holds(g, "fcmp olt", size, 0.625), small, large);
  return tt_ll_intrinsic(g, "copysign", TT_NODES(size, x));
}

/// From 1 to 4 the polynomial is the logarithm of 1 - erf.
static tt_node *error_function(tt_graph *g, tt_node *x) {
  tt_node *size = tt_ll_intrinsic(g, "fabs", 1, &x), *square = binary(g, "fmul", x, x);
  tt_node *small = POLYNOMIAL(g, square, 0.128379166, -0.37612626, 0.112836003, -0.0268544443, 0.00518953567,
                              -0.000802084222, 7.88912294e-05);
  small = multiply_add(g, size, small, size);
  tt_node *t = binary(g, "fsub", limit(g, "fcmp ogt", size, 4), number(g, 1));
  tt_node *large = POLYNOMIAL(g, t, -1.84960556, -2.6389668, -0.84311831, -0.0415006876, 0.00989089254, -0.0018261635,
                              0.00018557407);
  large = binary(g, "fsub", number(g, 1), exponential(g, large));
  size = tt_ll_select(g, holds(g, "fcmp olt", size, 1), small, large);
  return tt_ll_intrinsic(g, "copysign", TT_NODES(size, x));
}

/// Defines a function that calls `name` on each lane.
static const char *for_each_lane(emitter *e, const char *name, int lanes, tt_ll_type type, bool takes_two) {
  const char *symbol = tt_arena_printf(e->arena, "@%s.%d", name, lanes), *t = tt_number_type(e, 0, type);
  tt_attr *key = tt_symbol_attr(tt_op_context(e->op), symbol), *declared = tt_symbol_attr(tt_op_context(e->op), name);
  tt_text *out = &e->module->text;
  if (!tt_map_get(&e->defined, declared))
    tt_text_printf(out, "declare %s @%s(%s%s%s) nounwind willreturn memory(none)\n", t, name, t, takes_two ? ", " : "",
                   takes_two ? t : "");
  tt_map_put(&e->defined, declared, name);
  if (!lanes)
    return tt_arena_printf(e->arena, "@%s", name);
  if (tt_map_get(&e->defined, key))
    return symbol;
  tt_map_put(&e->defined, key, symbol);
  const char *v = tt_number_type(e, lanes, type);
  const char *second = takes_two ? tt_arena_printf(e->arena, ", %s %%y", t) : "";
  tt_text_printf(out, "define internal %s %s(%s %%a%s) willreturn memory(none) #0 {\n", v, symbol, v,
                 takes_two ? tt_arena_printf(e->arena, ", %s %%b", v) : "");
  tt_text_printf(out, "start:\n  br label %%lane\nlane:\n  %%i = phi i32 [0, %%start], [%%next, %%lane]\n");
  tt_text_printf(out, "  %%done = phi %s [poison, %%start], [%%more, %%lane]\n", v);
  tt_text_printf(out, "  %%x = extractelement %s %%a, i32 %%i\n  %%y = extractelement %s %%%c, i32 %%i\n", v, v,
                 takes_two ? 'b' : 'a');
  tt_text_printf(out, "  %%z = call %s @%s(%s %%x%s)\n", t, name, t, second);
  tt_text_printf(out, "  %%more = insertelement %s %%done, %s %%z, i32 %%i\n  %%next = add i32 %%i, 1\n", v, t);
  tt_text_printf(out, "  %%last = icmp eq i32 %%next, %d\n  br i1 %%last, label %%end, label %%lane\n", lanes);
  tt_text_printf(out, "end:\n  ret %s %%more\n}\n", v);
  return symbol;
}

static tt_node *call_library(tt_graph *g, tt_scalar_op op, tt_node *const *x) {
  static const char *const names[] = {
      [TT_EVAL_REMF] = "fmod",   [TT_EVAL_CBRT] = "cbrt",   [TT_EVAL_EXP] = "exp",     [TT_EVAL_EXP2] = "exp2",
      [TT_EVAL_EXPM1] = "expm1", [TT_EVAL_LOG] = "log",     [TT_EVAL_LOG2] = "log2",   [TT_EVAL_LOG10] = "log10",
      [TT_EVAL_LOG1P] = "log1p", [TT_EVAL_POWF] = "pow",    [TT_EVAL_SIN] = "sin",     [TT_EVAL_COS] = "cos",
      [TT_EVAL_TAN] = "tan",     [TT_EVAL_ASIN] = "asin",   [TT_EVAL_ACOS] = "acos",   [TT_EVAL_ATAN] = "atan",
      [TT_EVAL_ATAN2] = "atan2", [TT_EVAL_SINH] = "sinh",   [TT_EVAL_COSH] = "cosh",   [TT_EVAL_TANH] = "tanh",
      [TT_EVAL_ASINH] = "asinh", [TT_EVAL_ACOSH] = "acosh", [TT_EVAL_ATANH] = "atanh", [TT_EVAL_ERF] = "erf",
      [TT_EVAL_ERFC] = "erfc"};
  emitter *e = g->origin;
  bool takes_two = op == TT_EVAL_REMF || op == TT_EVAL_POWF || op == TT_EVAL_ATAN2;
  const char *name = tt_arena_printf(e->arena, "%s%s", names[op], x[0]->type == TT_LL_FLOAT ? "f" : "");
  return tt_ll_call(g, x[0]->type, TT_LL_PURE, for_each_lane(e, name, g->chip, x[0]->type, takes_two), 1 + takes_two,
                    x);
}

static tt_node *resize_float(tt_graph *g, tt_node *x, tt_ll_type type) {
  return x->type == type ? x : tt_ll_cast(g, type, TT_EVAL_NONE, type == TT_LL_FLOAT ? "fptrunc" : "fpext", x);
}

static tt_node *power(tt_graph *g, tt_node *const *x) {
  bool squares =
      tt_ll_is_constant(x[1]) && (x[1]->type == TT_LL_FLOAT ? tt_f32_of(x[1]->bits) : tt_f64_of(x[1]->bits)) == 2;
  return squares ? binary(g, "fmul", x[0], x[0]) : call_library(g, TT_EVAL_POWF, x);
}

/// Small constant powers are products. Those of an f32 are taken in f64, so they are rounded once.
static tt_node *integer_power(tt_graph *g, tt_node *base, tt_node *exponent) {
  tt_node *x = resize_float(g, base, TT_LL_DOUBLE), *result = x;
  if (tt_ll_is_constant(exponent) && exponent->bits >= 1 && exponent->bits <= (x == base ? 2 : 6) &&
      exponent->type > 3) {
    for (uint64_t i = 1; i < exponent->bits; i++)
      result = binary(g, "fmul", result, x);
    return resize_float(g, result, base->type);
  }
  tt_node *size = tt_ll_intrinsic(g, "fabs", 1, &x);
  result =
      call_library(g, TT_EVAL_POWF, (tt_node *[]){size, tt_ll_cast(g, TT_LL_DOUBLE, TT_EVAL_NONE, "sitofp", exponent)});
  tt_node *with_sign = tt_ll_intrinsic(g, "copysign", TT_NODES(result, x));
  return resize_float(g, tt_ll_select(g, tt_ll_resize(g, exponent, 1, false), with_sign, result), base->type);
}

/// The processor traps on a divisor of 0, and on -1 with the lowest number. It has no vector division, but f64 holds
/// every quotient of 32-bit integers well enough to be cut to the exact one.
static tt_node *divide(tt_graph *g, bool is_signed, tt_node *a, tt_node *b) {
  tt_node *traps = tt_ll_compare_with(g, TT_CMPI_ULE, tt_ll_int_with(g, TT_EVAL_ADDI, b, is_signed), is_signed);
  tt_node *divisor = tt_ll_select(g, traps, tt_ll_constant(g, b->type, 1), b), *quotient;
  if (g->chip && a->type == 32) {
    tt_node *x = tt_ll_cast(g, TT_LL_DOUBLE, TT_EVAL_NONE, is_signed ? "sitofp" : "uitofp", a);
    x = binary(g, "fdiv", x, tt_ll_cast(g, TT_LL_DOUBLE, TT_EVAL_NONE, is_signed ? "sitofp" : "uitofp", divisor));
    quotient = tt_ll_cast(g, 32, TT_EVAL_NONE, is_signed ? "fptosi" : "fptoui", x);
  } else {
    quotient = binary(g, is_signed ? "sdiv" : "udiv", a, divisor);
  }
  return tt_ll_select(g, traps, tt_ll_int(g, TT_EVAL_MULI, a, b), quotient);
}

tt_node *tt_cpu_evaluate(tt_graph *g, const tt_scalar_fn *fn, tt_node *const *x) {
  switch (fn->op) {
  case TT_EVAL_DIVSI:
  case TT_EVAL_DIVUI: return divide(g, fn->op == TT_EVAL_DIVSI, x[0], x[1]);
  case TT_EVAL_DIVF: return binary(g, "fdiv", x[0], x[1]);
  case TT_EVAL_SQRT: return tt_ll_intrinsic(g, "sqrt", 1, x);
  case TT_EVAL_RSQRT:
    return binary(g, "fdiv", resize_float(g, number(g, 1), x[0]->type), tt_ll_intrinsic(g, "sqrt", 1, x));
  case TT_EVAL_POWF: return power(g, x);
  case TT_EVAL_FPOWI: return integer_power(g, x[0], x[1]);
  default: break;
  }
  switch (x[0]->type == TT_LL_FLOAT ? fn->op : TT_EVAL_NONE) {
  case TT_EVAL_EXP: return exponential(g, x[0]);
  case TT_EVAL_EXP2: return power_of_two(g, x[0]);
  case TT_EVAL_LOG:
  case TT_EVAL_LOG2: return logarithm(g, x[0], fn->op == TT_EVAL_LOG2);
  case TT_EVAL_TANH: return hyperbolic_tangent(g, x[0]);
  case TT_EVAL_ERF: return error_function(g, x[0]);
  default: return call_library(g, fn->op, x);
  }
}
