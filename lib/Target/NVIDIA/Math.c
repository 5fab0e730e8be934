// NVIDIA's own ways to compute. Division, square roots and exponentials of f32 use the special function unit, as in
// Triton; docs/nvidia-code.md lists them. The other functions come from libdevice.

#include "Emit.h"
#include "tt/Target/LLVM/Libdevice.h"

#include <math.h>
#include <string.h>

static tt_node *intrinsic(tt_graph *g, tt_ll_type type, const char *callee, int count, tt_node *const *operands) {
  return tt_ll_call(g, type, TT_LL_PURE, callee, count, operands);
}

static tt_node *number(tt_graph *g, double value) {
  return tt_ll_constant(g, TT_LL_FLOAT, tt_float_from_double(TT_F32, value, TT_ROUND_TO_NEAREST_EVEN));
}

static tt_node *multiply(tt_graph *g, tt_node *a, tt_node *b) {
  return tt_ll_binary(g, TT_LL_FLOAT, TT_EVAL_MULF, "fmul", a, b);
}

/// The steps of div.full.f32: scale both sides so that the reciprocal is a normal number, and multiply. Spelled out,
/// lanes with one divisor share all but two multiplications.
static tt_node *divide(tt_graph *g, tt_node *a, tt_node *b) {
  double constant = tt_ll_is_constant(b) ? tt_float_to_double(TT_F32, b->bits) : 0;
  if (fabs(constant) >= 0x1p-126 && fabs(constant) <= 0x1p126)
    return multiply(g, a, number(g, 1 / constant));
  tt_node *size = intrinsic(g, TT_LL_FLOAT, "@llvm.fabs.f32", 1, &b);
  tt_node *huge = tt_ll_binary(g, 1, TT_EVAL_CMPF, "fcmp ogt", size, number(g, 0x1p126));
  tt_node *tiny = tt_ll_binary(g, 1, TT_EVAL_CMPF, "fcmp olt", size, number(g, 0x1p-126));
  tt_node *scale = tt_ll_select(g, huge, number(g, 0.25), number(g, 1));
  scale = tt_ll_select(g, tiny, number(g, 0x1p24), scale);
  tt_node *scaled = multiply(g, b, scale);
  tt_node *reciprocal = intrinsic(g, TT_LL_FLOAT, "@llvm.nvvm.rcp.approx.ftz.f", 1, &scaled);
  return multiply(g, multiply(g, a, scale), reciprocal);
}

static tt_node *approximate(tt_graph *g, const tt_scalar_fn *fn, tt_node *const *x) {
  switch (fn->op) {
  case TT_EVAL_DIVF: return fn->mode ? NULL : divide(g, x[0], x[1]);
  case TT_EVAL_SQRT: return fn->mode ? NULL : intrinsic(g, TT_LL_FLOAT, "@llvm.nvvm.sqrt.approx.f", 1, x);
  case TT_EVAL_RSQRT: return intrinsic(g, TT_LL_FLOAT, "@llvm.nvvm.rsqrt.approx.f", 1, x);
  case TT_EVAL_EXP2: return intrinsic(g, TT_LL_FLOAT, "@llvm.nvvm.ex2.approx.ftz.f32", 1, x);
  case TT_EVAL_EXP: {
    tt_node *power = multiply(g, x[0], number(g, M_LOG2E));
    return approximate(g, &(tt_scalar_fn){.op = TT_EVAL_EXP2}, &power);
  }
  default: return NULL;
  }
}

static const char *libdevice_symbol(tt_arena *arena, const char *name, bool is_f32) {
  return tt_arena_printf(arena, "__nv_%s%s", name, is_f32 ? "f" : "");
}

tt_node *tt_nvidia_evaluate(tt_graph *g, const tt_scalar_fn *fn, tt_node *const *x) {
  if (fn->operand.format == TT_INTEGER)
    return tt_asm_statement(g, fn->result.width, TT_LL_PURE, "div.%s%d $0, %v, %v;",
                            fn->op == TT_EVAL_DIVSI ? "s" : "u", fn->result.width, x[0], x[1]);
  bool is_f32 = fn->operand.format == TT_F32;
  tt_node *result = is_f32 ? approximate(g, fn, x) : NULL;
  if (result)
    return result;
  switch (fn->op) {
  case TT_EVAL_DIVF: return intrinsic(g, x[0]->type, is_f32 ? "@llvm.nvvm.div.rn.f" : "@llvm.nvvm.div.rn.d", 2, x);
  case TT_EVAL_SQRT: return intrinsic(g, x[0]->type, is_f32 ? "@llvm.nvvm.sqrt.rn.f" : "@llvm.nvvm.sqrt.rn.d", 1, x);
  default: return tt_ll_call_math(g, fn, x, libdevice_symbol);
  }
}

bool tt_nvidia_emit_library_call(tt_emitter *e, tt_op *op, tt_node *const *arguments, tt_node **result) {
  const char *symbol = tt_triton_extern_elementwise_symbol(op);
  tt_libdevice_fn fn;
  bool classifies = !strncmp(symbol, "__nv_", strlen("__nv_")) && tt_libdevice_find(symbol, &fn) &&
                    fn.op >= TT_EVAL_ISNAN && fn.op <= TT_EVAL_ISFINITE;
  return !classifies || tt_emit_libdevice(e, op, arguments, result, NULL);
}

tt_node *tt_nvidia_multiply_wide(tt_graph *g, tt_node *a, tt_node *b) {
  return tt_asm_statement(g, 64, TT_LL_PURE, "mul.wide.u32 $0, %v, %v;", a, b);
}

tt_node *tt_nvidia_compare_halves(tt_graph *g, const tt_scalar_fn *fn, tt_node *a, tt_node *b) {
  static const char *const relations[TT_CMPF_TRUE + 1] = {
      [TT_CMPF_OEQ] = "eq",  [TT_CMPF_OGT] = "gt",  [TT_CMPF_OGE] = "ge",  [TT_CMPF_OLT] = "lt",  [TT_CMPF_OLE] = "le",
      [TT_CMPF_ONE] = "ne",  [TT_CMPF_ORD] = "num", [TT_CMPF_UEQ] = "equ", [TT_CMPF_UGT] = "gtu", [TT_CMPF_UGE] = "geu",
      [TT_CMPF_ULT] = "ltu", [TT_CMPF_ULE] = "leu", [TT_CMPF_UNE] = "neu", [TT_CMPF_UNO] = "nan"};
  bool is_bf16 = fn->operand.format == TT_BF16;
  if (!relations[fn->mode] || (is_bf16 && g->chip < 90))
    return NULL;
  a = tt_ll_as_integer(g, a);
  return tt_asm_statement(g, 1, TT_LL_PURE, "setp.%s.%s $0, %n, %n;", relations[fn->mode], is_bf16 ? "bf16" : "f16", a,
                          tt_ll_as_integer(g, b));
}

static bool has_fp8_conversion(const tt_graph *g, tt_number_format format) {
  return g->chip >= 89 && (format == TT_F8E4M3FN || format == TT_F8E5M2);
}

/// The instruction that narrows two f32, the high one first, to one register.
static const char *narrowing(const tt_graph *g, tt_number_format to, tt_rounding rounding) {
  bool nearest = rounding == TT_ROUND_TO_NEAREST_EVEN;
  if (has_fp8_conversion(g, to) && nearest)
    return to == TT_F8E5M2 ? "@llvm.nvvm.ff.to.e5m2x2.rn" : "@llvm.nvvm.ff.to.e4m3x2.rn";
  if (g->chip < 80 || (!nearest && rounding != TT_ROUND_TOWARD_ZERO))
    return NULL;
  if (to == TT_F16)
    return nearest ? "@llvm.nvvm.ff2f16x2.rn" : "@llvm.nvvm.ff2f16x2.rz";
  return to != TT_BF16 ? NULL : nearest ? "@llvm.nvvm.ff2bf16x2.rn" : "@llvm.nvvm.ff2bf16x2.rz";
}

tt_node *tt_nvidia_pick_bytes(tt_graph *g, tt_node *a, tt_node *b, unsigned selector) {
  return tt_asm_statement(g, 32, TT_LL_PURE, tt_arena_printf(g->arena, "prmt.b32 $0, %%n, %%n, 0x%04x;", selector), a,
                          b);
}

/// Two e4m3 or e5m2 as a pair of f16.
static tt_node *widen_fp8(tt_graph *g, tt_number_format from, tt_node *const in[2]) {
  tt_node *bytes = tt_ll_gather_bytes(g, tt_ll_pack(g, in, 2));
  if (has_fp8_conversion(g, from))
    return intrinsic(g, TT_LL_HALF2,
                     from == TT_F8E5M2 ? "@llvm.nvvm.e5m2x2.to.f16x2.rn" : "@llvm.nvvm.e4m3x2.to.f16x2.rn", 1, &bytes);
  tt_node *high = tt_asm_statement(g, 32, TT_LL_PURE, "prmt.b32 $0, %n, 0, 0x1404;", tt_ll_resize(g, bytes, 32, false));
  return tt_ll_widen_fp8_pair(g, from, high);
}

/// `factor` is the bits of a bf16.
static tt_node *add_multiple(tt_graph *g, tt_node *sum, tt_node *pair, uint32_t factor) {
  return tt_asm_statement(g, 32, TT_LL_PURE, "fma.rn.bf16x2 $0, %n, %n, %n;", pair,
                          tt_ll_constant(g, 32, factor * 0x10001), sum);
}

/// A bf16 has too few bits to hold a raised byte. So its low seven go into the mantissa of 128, and its highest into
/// the exponent of another 128. Every step is exact.
static tt_node *bytes_to_bf16(tt_graph *g, tt_node *const in[2], bool is_signed) {
  enum { ONE = 0x3f80, MINUS_ONE = 0xbf80 };
  tt_node *word = tt_ll_spread_bytes(g, in[0], in[1]);
  tt_node *low = tt_asm_statement(g, 32, TT_LL_PURE, "lop3.b32 $0, %n, 0x007f007f, 0x43004300, 0xea;", word);
  tt_node *high = tt_asm_statement(g, 32, TT_LL_PURE, "lop3.b32 $0, %n, 0x00800080, 0x43004300, 0xea;", word);
  if (is_signed)
    return add_multiple(g, low, high, MINUS_ONE);
  tt_node *minus_256 = tt_ll_constant(g, 32, 0xc380c380);
  return add_multiple(g, low, add_multiple(g, minus_256, high, ONE), ONE);
}

bool tt_nvidia_convert_pair(tt_graph *g, const tt_scalar_fn *fn, tt_node *const in[2], tt_node *out[2]) {
  static const tt_scalar_type f16 = {TT_F16, 16}, f32 = {TT_F32, 32};
  tt_scalar_type from = fn->operand, to = fn->result;
  if (from.format == TT_INTEGER && from.width == 8 && to.format == TT_BF16 && g->chip >= 80) {
    tt_ll_unpack(g, bytes_to_bf16(g, in, fn->op == TT_EVAL_SITOFP), out, 2);
    return true;
  }
  if (from.format == TT_INTEGER || from.format == to.format || from.format == TT_F64)
    return false;
  const char *callee = narrowing(g, to.format, fn->mode);
  tt_node *lanes[] = {in[0], in[1]};
  if (from.format == TT_F8E4M3FN || from.format == TT_F8E5M2) {
    tt_ll_unpack(g, widen_fp8(g, from.format, in), lanes, 2);
    from = f16;
    callee = to.format == TT_F16 ? NULL : callee;
  } else if (!callee) {
    return false;
  }
  for (int i = 0; i < 2; i++)
    out[i] = tt_ll_convert(g, lanes[i], from, callee ? f32 : to, fn->mode);
  if (callee) {
    tt_node *high = tt_ll_as(g, out[1], TT_LL_FLOAT), *low = tt_ll_as(g, out[0], TT_LL_FLOAT);
    tt_ll_type type = to.format == TT_F16 ? TT_LL_HALF2 : to.format == TT_BF16 ? TT_LL_BFLOAT2 : 16;
    tt_ll_unpack(g, intrinsic(g, type, callee, TT_NODES(high, low)), out, 2);
  }
  return true;
}
