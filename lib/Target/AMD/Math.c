// AMD's own ways to compute, which docs/amd-code.md lists, and libdevice's functions in terms of them and of OCML.

#include "Emit.h"

#include "tt/Support/Libdevice.h"

#include <math.h>
#include <string.h>

static const tt_scalar_type f64 = {TT_F64, 64};
enum { PRECISE = 1 };

static tt_node *number(tt_graph *g, tt_scalar_type type, double value) {
  return tt_ll_constant(g, tt_ll_type_of(type), tt_float_from_double(type.format, value, TT_ROUND_TO_NEAREST_EVEN));
}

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
    power = tt_ll_binary(g, TT_LL_FLOAT, TT_EVAL_MULF, "fmul", power, number(g, fn->operand, M_LOG2E));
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

// libdevice. Each function here returns NULL for what it does not compute.

typedef struct call {
  tt_graph *g;
  tt_libdevice_fn fn;
  tt_node *x[TT_LIBDEVICE_MAX_OPERANDS];
} call;

static bool is(const call *c, const char *name) { return !strcmp(c->fn.name, name); }
static bool has_sign(char letter) { return letter == 'i' || letter == 'l'; }

static tt_node *apply(tt_graph *g, tt_scalar_fn fn, tt_node *a, tt_node *b) {
  tt_node *result;
  tt_ll_evaluate(g, &fn, 1, &result, (tt_node *const *[]){&a, b ? &b : NULL, NULL});
  return result;
}

static tt_node *call_ocml(const call *c, const char *symbol) {
  return tt_ll_call_library(c->g, tt_ll_type_of(c->fn.result), TT_LL_PURE, symbol, c->fn.operand_count, c->x);
}

static tt_node *operation(const call *c) {
  tt_scalar_op op = c->fn.op;
  int mode = op == TT_EVAL_FPOWI ? 32 : op == TT_EVAL_EXP || op == TT_EVAL_EXP2 ? PRECISE : 0;
  tt_node *result = apply(c->g, (tt_scalar_fn){op, c->fn.operands[0], c->fn.result, mode}, c->x[0], c->x[1]);
  return c->fn.result.format == TT_INTEGER ? tt_ll_resize(c->g, result, c->fn.result.width, false) : result;
}

/// It saturates, and gives 0 for NaN.
static tt_node *to_integer(const call *c, const char *rounding) {
  tt_node *whole = tt_ll_intrinsic(c->g, rounding, 1, c->x);
  const char *callee = tt_arena_printf(c->g->arena, "@llvm.fpto%ci.sat.i%d.f%d", has_sign(*c->fn.signature) ? 's' : 'u',
                                       c->fn.result.width, c->fn.operands[0].width);
  return tt_ll_call(c->g, c->fn.result.width, TT_LL_PURE, callee, 1, &whole);
}

/// In the order of tt_rounding.
static const char *const roundings[] = {"roundeven", "floor", "ceil", "trunc"}, ocml_roundings[] = "enpz";

static tt_node *conversion(const call *c) {
  tt_scalar_type from = c->fn.operands[0], to = c->fn.result;
  tt_rounding rounding = c->fn.rounding;
  if (to.format == TT_INTEGER)
    return to_integer(c, roundings[rounding]);
  if (from.format != TT_INTEGER)
    return tt_ll_convert(c->g, c->x[0], from, to, rounding);
  bool is_signed = has_sign(c->fn.signature[1]);
  tt_scalar_fn fn = {is_signed ? TT_EVAL_SITOFP : TT_EVAL_UITOFP, from, rounding ? f64 : to, 0};
  if (!rounding || from.width == 32)
    return tt_ll_convert(c->g, apply(c->g, fn, c->x[0], NULL), fn.result, to, rounding);
  rounding = !is_signed && rounding == TT_ROUND_TOWARD_ZERO ? TT_ROUND_DOWNWARD : rounding;
  return call_ocml(c, tt_arena_printf(c->g->arena, "__ocml_cvtrt%c_f%d_%c64", ocml_roundings[rounding], to.width,
                                      is_signed ? 's' : 'u'));
}

static tt_node *permute_bytes(tt_graph *g, tt_node *const *x) {
  tt_node *bytes[4], *source = tt_ll_pack(g, x, 2);
  for (int i = 0; i < 4; i++) {
    tt_node *choice = tt_ll_int_with(g, TT_EVAL_ANDI, tt_ll_int_with(g, TT_EVAL_SHRUI, x[2], 4 * i), 7);
    tt_node *shift = tt_ll_resize(g, tt_ll_int_with(g, TT_EVAL_SHLI, choice, 3), 64, false);
    bytes[i] = tt_ll_resize(g, tt_ll_int(g, TT_EVAL_SHRUI, source, shift), 8, false);
  }
  return tt_ll_pack(g, bytes, 4);
}

/// Of two 32-bit integers, in 64 bits.
static tt_node *on_widened_pair(const call *c) {
  tt_graph *g = c->g;
  tt_node *x[2];
  for (int i = 0; i < 2; i++) {
    x[i] = strstr(c->fn.name, "mul24") ? tt_ll_resize(g, c->x[i], 24, false) : c->x[i];
    x[i] = tt_ll_resize(g, x[i], 64, has_sign(c->fn.signature[1]));
  }
  if (strstr(c->fn.name, "mul24"))
    return tt_ll_int(g, TT_EVAL_MULI, x[0], x[1]);
  if (strstr(c->fn.name, "hadd")) {
    tt_node *sum =
        tt_ll_int_with(g, TT_EVAL_ADDI, tt_ll_int(g, TT_EVAL_ADDI, x[0], x[1]), strchr(c->fn.name, 'r') != NULL);
    return tt_ll_int_with(g, TT_EVAL_SHRSI, sum, 1);
  }
  tt_node *larger = tt_ll_int(g, TT_EVAL_MAXSI, x[0], x[1]);
  tt_node *distance = tt_ll_int(g, TT_EVAL_SUBI, larger, tt_ll_int(g, TT_EVAL_MINSI, x[0], x[1]));
  return tt_ll_int(g, TT_EVAL_ADDI, distance, tt_ll_resize(g, c->x[2], 64, false));
}

static tt_node *on_bits(const call *c) {
  tt_graph *g = c->g;
  tt_node *const *x = c->x, *halves[2];
  if (is(c, "brev") || is(c, "brevll"))
    return tt_ll_intrinsic(g, "bitreverse", 1, x);
  if (is(c, "ffs") || is(c, "ffsll")) {
    tt_node *zeros = apply(g, (tt_scalar_fn){TT_EVAL_CTTZ, c->fn.operands[0], c->fn.operands[0], 0}, x[0], NULL);
    tt_node *place = tt_ll_int_with(g, TT_EVAL_ADDI, tt_ll_resize(g, zeros, 32, false), 1);
    return tt_ll_select(g, tt_ll_compare_with(g, TT_CMPI_NE, x[0], 0), place, tt_ll_constant(g, 32, 0));
  }
  if (is(c, "signbitf") || is(c, "signbitd"))
    return tt_ll_resize(g, tt_ll_compare_with(g, TT_CMPI_SLT, tt_ll_as_integer(g, x[0]), 0), 32, false);
  if (is(c, "byte_perm"))
    return permute_bytes(g, x);
  if (is(c, "hiloint2double"))
    return tt_ll_pack(g, (tt_node *[]){x[1], x[0]}, 2);
  if (is(c, "double2loint") || is(c, "double2hiint")) {
    tt_ll_unpack(g, x[0], halves, 2);
    return halves[is(c, "double2hiint")];
  }
  bool on_pair = strstr(c->fn.name, "mul24") || strstr(c->fn.name, "hadd") || strstr(c->fn.name, "sad");
  return on_pair ? tt_ll_resize(g, on_widened_pair(c), 32, false) : NULL;
}

/// The basic operations that round to nearest, and never fuse.
static tt_node *rounded_to_nearest(const call *c) {
  tt_graph *g = c->g;
  tt_scalar_fn fn = {TT_EVAL_DIVF, c->fn.result, c->fn.result, PRECISE};
  const char *name = tt_ocml_name(c->fn.name), *unprefixed = c->fn.name + 1;
  if (!strcmp(name, "add") || !strcmp(name, "sub") || !strcmp(name, "mul"))
    return tt_ll_binary(g, c->x[0]->type, TT_EVAL_NONE, tt_arena_printf(g->arena, "f%s", name), c->x[0], c->x[1]);
  if (!strcmp(name, "fma"))
    return tt_ll_intrinsic(g, "fma", 3, c->x);
  if (!strcmp(unprefixed, "div") || is(c, "fdividef"))
    return divide(g, &fn, c->x[0], c->x[1]);
  if (!strcmp(unprefixed, "rcp") || is(c, "rcp64h"))
    return divide(g, &fn, number(g, fn.result, 1), c->x[0]);
  if (!strcmp(unprefixed, "sqrt"))
    return tt_ll_intrinsic(g, "sqrt", 1, c->x);
  if (is(c, "frsqrt")) {
    tt_node *wide = tt_ll_convert(g, c->x[0], fn.result, f64, TT_ROUND_TO_NEAREST_EVEN);
    return tt_ll_convert(g, apply(g, (tt_scalar_fn){TT_EVAL_RSQRT, f64, f64, 0}, wide, NULL), f64, fn.result,
                         TT_ROUND_TO_NEAREST_EVEN);
  }
  if (is(c, "saturatef")) {
    tt_node *raised = tt_ll_intrinsic(g, "maxnum", TT_NODES(c->x[0], number(g, fn.result, 0)));
    return tt_ll_intrinsic(g, "minnum", TT_NODES(raised, number(g, fn.result, 1)));
  }
  return is(c, "llrint") ? to_integer(c, "roundeven") : is(c, "llround") ? to_integer(c, "round") : NULL;
}

static tt_node *compute(const call *c) {
  if (c->fn.op)
    return operation(c);
  if (c->fn.converts)
    return conversion(c);
  const char *name = tt_ocml_name(c->fn.name);
  if (c->fn.rounding) {
    bool exists = !strcmp(name, "add") || !strcmp(name, "sub") || !strcmp(name, "mul") || !strcmp(name, "fma");
    return exists ? call_ocml(c, tt_arena_printf(c->g->arena, "__ocml_%s_rt%c_f%d", name,
                                                 ocml_roundings[c->fn.rounding], c->fn.result.width))
                  : NULL;
  }
  tt_node *result = on_bits(c);
  if (result || (result = rounded_to_nearest(c)) || is(c, "jn") || is(c, "yn"))
    return result;
  result = call_ocml(c, ocml_symbol(c->g->arena, name, c->fn.operands[0].format == TT_F32));
  if (!is(c, "ilogb"))
    return result;
  tt_node *is_nan = tt_ll_binary(c->g, 1, TT_EVAL_CMPF, "fcmp uno", c->x[0], c->x[0]); // OCML gives INT32_MAX
  return tt_ll_select(c->g, is_nan, tt_ll_constant(c->g, 32, (uint64_t)INT32_MIN), result);
}

bool tt_amd_emit_library_call(tt_emitter *e, tt_op *op, tt_node *const *arguments, tt_node **result) {
  const char *symbol = tt_triton_extern_elementwise_symbol(op);
  call c = {.g = e->g};
  if (strncmp(symbol, "__nv_", 5) != 0 || !tt_libdevice_find(symbol, &c.fn))
    return true;
  bool fits = op->num_operands == c.fn.operand_count && tt_element_bits(tt_result(op)->type) == c.fn.result.width;
  for (int i = 0; fits && i < c.fn.operand_count; i++)
    if ((fits = tt_ll_width(arguments[i]->type) == c.fn.operands[i].width))
      c.x[i] = tt_ll_as(e->g, arguments[i], tt_ll_type_of(c.fn.operands[i]));
  if (!fits)
    return tt_op_error(op, "these types are not those of libdevice's \"%s\"", symbol);
  *result = compute(&c);
  return *result || tt_op_error(op, "ROCm's device libraries have no counterpart of %s", symbol);
}
