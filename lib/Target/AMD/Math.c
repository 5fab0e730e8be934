// AMD's own ways to compute, which docs/amd-code.md lists, and libdevice's functions in terms of them and of OCML.

#include "Emit.h"

#include "tt/Target/LLVM/Libdevice.h"

#include <math.h>
#include <string.h>

static const char *ocml_symbol(tt_arena *arena, const char *name, bool is_f32) {
  return tt_arena_printf(arena, "__ocml_%s_f%d", tt_ocml_name(name), is_f32 ? 32 : 64);
}

/// LLVM may assume that no divisor is zero. The instructions that it expands a division to never trap.
static tt_node *divide_integers(tt_graph *g, tt_scalar_op op, tt_node *a, tt_node *b) {
  b = tt_ll_int_with(g, TT_EVAL_MAXUI, b, 1);
  return tt_ll_binary(g, a->type, TT_EVAL_NONE, op == TT_EVAL_DIVSI ? "sdiv" : "udiv", a, b);
}

static tt_node *divide(tt_graph *g, const tt_scalar_fn *fn, tt_node *a, tt_node *b) {
  bool approximate = fn->operand.format == TT_F32 && !fn->mode;
  return tt_ll_add(g, &(tt_node){TT_NODE_BINARY, a->type, .text = "fdiv",
                                 .suffix = approximate ? ", !fpmath !{float 2.5}" : NULL, .count = 2,
                                 .operands = (tt_node *[]){a, b}});
}

tt_node *tt_amd_evaluate(tt_graph *g, const tt_scalar_fn *fn, tt_node *const *x) {
  if (fn->operand.format == TT_INTEGER)
    return divide_integers(g, fn->op, x[0], x[1]);
  if (fn->op == TT_EVAL_DIVF)
    return divide(g, fn, x[0], x[1]);
  if (fn->op == TT_EVAL_SQRT)
    return tt_ll_intrinsic(g, "sqrt", 1, x);
  if (fn->operand.format != TT_F32 || fn->mode || (fn->op != TT_EVAL_EXP && fn->op != TT_EVAL_EXP2))
    return tt_ll_call_math(g, fn, x, ocml_symbol);
  tt_node *power = x[0];
  if (fn->op == TT_EVAL_EXP)
    power = tt_ll_binary(g, TT_LL_FLOAT, TT_EVAL_MULF, "fmul", power, tt_ll_float(g, TT_LL_FLOAT, M_LOG2E));
  return tt_ll_intrinsic(g, "amdgcn.exp2", 1, &power);
}

bool tt_amd_convert_pair(tt_graph *g, const tt_scalar_fn *fn, tt_node *const in[2], tt_node *out[2]) {
  tt_number_format from = fn->operand.format;
  if ((from != TT_F8E4M3FN && from != TT_F8E5M2) || from == fn->result.format)
    return false;
  tt_node *halves[2];
  for (int i = 0; i < 2; i++)
    halves[i] = tt_ll_int_with(g, TT_EVAL_SHLI, tt_ll_resize(g, in[i], 16, false), 8);
  tt_ll_unpack(g, tt_ll_widen_fp8_pair(g, from, tt_ll_pack(g, halves, 2)), halves, 2);
  for (int i = 0; i < 2; i++)
    out[i] = tt_ll_convert(g, halves[i], (tt_scalar_type){TT_F16, 16}, fn->result, fn->mode);
  return true;
}

static tt_node *call_ocml(const tt_library_call *c, const char *symbol) {
  return tt_ll_call_library(c->g, tt_ll_type_of(c->fn.result), TT_LL_PURE, symbol, c->fn.operand_count, c->x);
}

static tt_node *compute_with_ocml(const tt_library_call *c) {
  static const char roundings[] = "enpz"; // in the order of tt_rounding
  const char *name = tt_ocml_name(c->fn.name);
  tt_rounding rounding = c->fn.rounding;
  if (c->fn.converts) {
    bool is_signed = c->fn.signature[1] == 'l';
    rounding = !is_signed && rounding == TT_ROUND_TOWARD_ZERO ? TT_ROUND_DOWNWARD : rounding;
    return call_ocml(c, tt_arena_printf(c->g->arena, "__ocml_cvtrt%c_f%d_%c64", roundings[rounding], c->fn.result.width,
                                        is_signed ? 's' : 'u'));
  }
  if (rounding) {
    bool exists = !strcmp(name, "add") || !strcmp(name, "sub") || !strcmp(name, "mul") || !strcmp(name, "fma");
    return exists ? call_ocml(c, tt_arena_printf(c->g->arena, "__ocml_%s_rt%c_f%d", name, roundings[rounding],
                                                 c->fn.result.width))
                  : NULL;
  }
  if (!strcmp(name, "jn") || !strcmp(name, "yn"))
    return NULL;
  tt_node *result = call_ocml(c, ocml_symbol(c->g->arena, name, c->fn.operands[0].format == TT_F32));
  if (strcmp(name, "ilogb") != 0)
    return result;
  tt_node *is_nan = tt_ll_binary(c->g, 1, TT_EVAL_CMPF, "fcmp uno", c->x[0], c->x[0]); // OCML gives INT32_MAX
  return tt_ll_select(c->g, is_nan, tt_ll_constant(c->g, 32, (uint64_t)INT32_MIN), result);
}

bool tt_amd_emit_library_call(tt_emitter *e, tt_op *op, tt_node *const *arguments, tt_node **result) {
  static tt_library ocml = {"ROCm's device libraries", compute_with_ocml};
  return strncmp(tt_triton_extern_elementwise_symbol(op), "__nv_", 5) != 0 ||
         tt_emit_libdevice(e, op, arguments, result, &ocml);
}
