// Arithmetic in terms of SPIR-V's instructions and of OpenCL.std. Floats narrower than f32 are computed in f32.

#include "Emit.h"

#include "tt/Target/LLVM/Libdevice.h"

#include <math.h>
#include <string.h>

/// `name` is one of OpenCL.std's.
static tt_node *call(tt_graph *g, const char *name, int count, tt_node *const *x) {
  return tt_intel_op(g, x[0]->type, TT_LL_PURE, tt_arena_printf(g->arena, "@spirv.CL.%s", name), NULL, count, x);
}

static tt_node *compare(tt_graph *g, const char *predicate, tt_node *a, tt_node *b) {
  return tt_ll_binary(g, 1, TT_EVAL_CMPF, tt_arena_printf(g->arena, "fcmp %s", predicate), a, b);
}

static tt_node *quotient(tt_graph *g, tt_node *a, tt_node *b) {
  return tt_ll_binary(g, a->type, TT_EVAL_NONE, "fdiv", a, b);
}

/// A CPU traps on a divisor of 0, and on the one quotient that overflows.
static tt_node *divide_integers(tt_graph *g, bool is_signed, tt_node *a, tt_node *b) {
  if (!is_signed || !(b->ones >> (b->type - 1)))
    return tt_ll_binary(g, a->type, TT_EVAL_NONE, is_signed ? "sdiv" : "udiv", a,
                        tt_ll_int_with(g, TT_EVAL_MAXUI, b, 1));
  tt_node *is_small = tt_ll_compare_with(g, TT_CMPI_ULE, tt_ll_int_with(g, TT_EVAL_ADDI, b, 1), 1);
  tt_node *result =
      tt_ll_binary(g, a->type, TT_EVAL_NONE, "sdiv", a, tt_ll_select(g, is_small, tt_ll_constant(g, b->type, 1), b));
  return tt_ll_select(g, is_small, tt_ll_int(g, TT_EVAL_SUBI, tt_ll_constant(g, a->type, 0), a), result);
}

static const char *math_op(tt_arena *arena, const char *name, bool is_f32) {
  (void)is_f32;
  return tt_arena_printf(arena, "spirv.CL.%s", strcmp(name, "powi") ? name : "pown");
}

static tt_node *evaluate(tt_graph *g, const tt_scalar_fn *fn, tt_node *const *x) {
  if (fn->operand.format == TT_INTEGER)
    return divide_integers(g, fn->op == TT_EVAL_DIVSI, x[0], x[1]);
  if (fn->op == TT_EVAL_DIVF)
    return quotient(g, x[0], x[1]);
  return fn->op == TT_EVAL_SQRT ? call(g, "sqrt", 1, x) : tt_ll_call_math(g, fn, x, math_op);
}

static bool convert_pair(tt_graph *g, const tt_scalar_fn *fn, tt_node *const in[2], tt_node *out[2]) {
  (void)g, (void)fn, (void)in, (void)out;
  return false;
}

// LLVM's intrinsics

/// OpenCL's fmin and fmax pass over a NaN, and may take either zero.
static tt_node *extreme(tt_graph *g, const char *name, tt_node *const *x) {
  bool is_least = name[1] == 'i';
  tt_node *result = call(g, is_least ? "fmin" : "fmax", 2, x);
  tt_node *bits = tt_ll_int(g, is_least ? TT_EVAL_ORI : TT_EVAL_ANDI, x[0], x[1]);
  tt_node *equal = compare(g, "oeq", x[0], x[1]);
  result = tt_ll_select(g, equal, tt_ll_as(g, bits, result->type), result);
  return strstr(name, "num")
             ? result
             : tt_ll_select(g, compare(g, "uno", x[0], x[1]), tt_ll_float(g, result->type, NAN), result);
}

static tt_node *reverse_bits(tt_graph *g, tt_node *a) {
  uint64_t low = ~UINT64_C(0) >> (64 - a->type / 2);
  for (int shift = a->type / 2; shift; shift /= 2, low ^= low << shift) {
    tt_node *up = tt_ll_int_with(g, TT_EVAL_SHLI, tt_ll_int_with(g, TT_EVAL_ANDI, a, (int64_t)low), shift);
    a = tt_ll_int(g, TT_EVAL_ORI, up,
                  tt_ll_int_with(g, TT_EVAL_ANDI, tt_ll_int_with(g, TT_EVAL_SHRUI, a, shift), (int64_t)low));
  }
  return a;
}

/// In a width that SPIR-V has.
static tt_node *integer_intrinsic(tt_graph *g, const char *name, tt_node *const *operands) {
  int width = operands[0]->type, wide = tt_container_bits(width);
  bool is_signed = *name == 's' || *name == 'a';
  tt_node *x[2] = {tt_ll_resize(g, operands[0], wide, is_signed)}, *result;
  if (!strcmp(name, "bitreverse")) {
    result = tt_ll_int_with(g, TT_EVAL_SHRUI, reverse_bits(g, *x), wide - width);
  } else if (!strcmp(name, "ctpop")) {
    result = tt_intel_op(g, wide, TT_LL_PURE, "@spirv.BitCount", NULL, 1, x);
  } else if (!strcmp(name, "ctlz")) {
    result = tt_ll_int_with(g, TT_EVAL_SUBI, call(g, "clz", 1, x), wide - width);
  } else if (!strcmp(name, "cttz")) {
    result = call(g, "ctz",
                  TT_NODES(width < wide ? tt_ll_int_with(g, TT_EVAL_ORI, *x, (int64_t)(UINT64_C(1) << width)) : *x));
  } else if (!strcmp(name, "abs")) {
    result = call(g, "s_abs", 1, x);
  } else {
    x[1] = tt_ll_resize(g, operands[1], wide, is_signed);
    result = call(g, tt_arena_printf(g->arena, "%c_%s", *name, name + 1), 2, x);
  }
  return tt_ll_resize(g, result, width, false);
}

static tt_node *intrinsic(tt_graph *g, const char *name, int count, tt_node *const *x) {
  if (x[0]->type > 0)
    return integer_intrinsic(g, name, x);
  if (!strncmp(name, "min", 3) || !strncmp(name, "max", 3))
    return extreme(g, name, x);
  return call(g, strcmp(name, "roundeven") ? name : "rint", count, x);
}

static tt_node *saturate(tt_graph *g, tt_node *whole, int width, bool is_signed) {
  double limit = ldexp(1, width - is_signed);
  uint64_t largest = ~UINT64_C(0) >> (64 - width + is_signed);
  tt_node *raised = call(g, "fmax", TT_NODES(whole, tt_ll_float(g, whole->type, is_signed ? -limit : 0)));
  tt_node *result = tt_ll_cast(g, width, TT_EVAL_NONE, is_signed ? "fptosi" : "fptoui", raised);
  result = tt_ll_select(g, compare(g, "oge", whole, tt_ll_float(g, whole->type, limit)),
                        tt_ll_constant(g, width, largest), result);
  return tt_ll_select(g, compare(g, "uno", whole, whole), tt_ll_constant(g, width, 0), result);
}

tt_ll_arithmetic tt_intel_arithmetic(void) {
  return (tt_ll_arithmetic){evaluate, convert_pair, intrinsic, saturate, .lacks_16_bit_floats = true};
}

// libdevice

static tt_node *integer_exponent(tt_graph *g, tt_node *x) {
  tt_node *result = saturate(g, call(g, "logb", 1, &x), 32, true);
  return tt_ll_select(g, compare(g, "uno", x, x), tt_ll_constant(g, 32, (uint64_t)INT32_MIN), result);
}

static tt_node *compute(const tt_library_call *c, const char *name) {
  static const char same[] = " cospi exp10 fdim hypot ldexp lgamma logb nextafter remainder sinpi tgamma ";
  tt_graph *g = c->g;
  tt_node *x = c->x[0];
  if (strstr(same, tt_arena_printf(g->arena, " %s ", name)) || !strcmp(name, "cbrt"))
    return call(g, name, c->fn.operand_count, c->x);
  if (!strcmp(name, "scalbn"))
    return call(g, "ldexp", 2, c->x);
  if (!strcmp(name, "ilogb"))
    return integer_exponent(g, x);
  if (!strcmp(name, "len3") || !strcmp(name, "len4")) {
    for (int i = 1; i < c->fn.operand_count; i++)
      x = call(g, "hypot", TT_NODES(x, c->x[i]));
    return x;
  }
  if (!strcmp(name, "rcbrt") || !strcmp(name, "rhypot") || !strncmp(name, "rlen", 4))
    return quotient(g, tt_ll_float(g, x->type, 1), compute(c, name + 1));
  return tt_intel_special_function(g, name, c->x);
}

static tt_node *compute_with_opencl(const tt_library_call *c) {
  return c->fn.rounding ? NULL : compute(c, tt_ocml_name(c->fn.name));
}

bool tt_intel_emit_library_call(tt_emitter *e, tt_op *op, tt_node *const *arguments, tt_node **result) {
  static tt_library opencl = {"OpenCL's math functions", compute_with_opencl};
  const char *symbol = tt_triton_extern_elementwise_symbol(op);
  if (strchr(symbol, '.'))
    return tt_op_error(op, "'%s' is not the name of a function that a SPIR-V driver could have", symbol);
  return tt_emit_libdevice(e, op, arguments, result, &opencl);
}
