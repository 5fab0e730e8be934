// The functions of libdevice that plain arithmetic computes, for the targets that cannot link it. Each function here
// returns NULL for what it does not compute.

#include "tt/Target/LLVM/Libdevice.h"

#include "tt/IR/Dialect/Triton.h"

#include <string.h>

static const tt_scalar_type f64 = {TT_F64, 64};
enum { PRECISE = 1 };

static bool is(const tt_library_call *c, const char *name) { return !strcmp(c->fn.name, name); }
static bool has_sign(char letter) { return letter == 'i' || letter == 'l'; }

static tt_node *apply(tt_graph *g, tt_scalar_fn fn, tt_node *a, tt_node *b) {
  tt_node *result;
  tt_ll_evaluate(g, &fn, 1, &result, (tt_node *const *[]){&a, b ? &b : NULL, NULL});
  return result;
}

static tt_node *operation(const tt_library_call *c) {
  tt_scalar_op op = c->fn.op;
  int mode = op == TT_EVAL_FPOWI ? 32 : op == TT_EVAL_EXP || op == TT_EVAL_EXP2 ? PRECISE : 0;
  tt_node *result = apply(c->g, (tt_scalar_fn){op, c->fn.operands[0], c->fn.result, mode}, c->x[0], c->x[1]);
  return c->fn.result.format == TT_INTEGER ? tt_ll_resize(c->g, result, c->fn.result.width, false) : result;
}

/// It saturates, and gives 0 for NaN.
static tt_node *to_integer(const tt_library_call *c, const char *rounding) {
  tt_node *whole = tt_ll_intrinsic(c->g, rounding, 1, c->x);
  if (c->g->arithmetic->saturate)
    return c->g->arithmetic->saturate(c->g, whole, c->fn.result.width, has_sign(*c->fn.signature));
  const char *callee = tt_arena_printf(c->g->arena, "@llvm.fpto%ci.sat.i%d.f%d", has_sign(*c->fn.signature) ? 's' : 'u',
                                       c->fn.result.width, c->fn.operands[0].width);
  return tt_ll_call(c->g, c->fn.result.width, TT_LL_PURE, callee, 1, &whole);
}

/// In the order of tt_rounding.
static const char *const roundings[] = {"roundeven", "floor", "ceil", "trunc"};

static tt_node *conversion(const tt_library_call *c) {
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
  return NULL;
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
static tt_node *on_widened_pair(const tt_library_call *c) {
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

static tt_node *on_bits(const tt_library_call *c) {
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
static tt_node *rounded_to_nearest(const tt_library_call *c) {
  tt_graph *g = c->g;
  tt_scalar_fn fn = {TT_EVAL_DIVF, c->fn.result, c->fn.result, PRECISE};
  const char *name = tt_ocml_name(c->fn.name), *unprefixed = c->fn.name + 1;
  if (!strcmp(name, "add") || !strcmp(name, "sub") || !strcmp(name, "mul"))
    return tt_ll_binary(g, c->x[0]->type, TT_EVAL_NONE, tt_arena_printf(g->arena, "f%s", name), c->x[0], c->x[1]);
  if (!strcmp(name, "fma"))
    return tt_ll_intrinsic(g, "fma", 3, c->x);
  if (!strcmp(unprefixed, "div") || is(c, "fdividef"))
    return g->arithmetic->evaluate(g, &fn, c->x);
  if (!strcmp(unprefixed, "rcp") || is(c, "rcp64h"))
    return g->arithmetic->evaluate(g, &fn, (tt_node *[]){tt_ll_float(g, c->x[0]->type, 1), c->x[0]});
  if (!strcmp(unprefixed, "sqrt"))
    return tt_ll_intrinsic(g, "sqrt", 1, c->x);
  if (is(c, "frsqrt")) {
    tt_node *wide = tt_ll_convert(g, c->x[0], fn.result, f64, TT_ROUND_TO_NEAREST_EVEN);
    return tt_ll_convert(g, apply(g, (tt_scalar_fn){TT_EVAL_RSQRT, f64, f64, 0}, wide, NULL), f64, fn.result,
                         TT_ROUND_TO_NEAREST_EVEN);
  }
  if (is(c, "saturatef")) {
    tt_node *raised = tt_ll_intrinsic(g, "maxnum", TT_NODES(c->x[0], tt_ll_float(g, TT_LL_FLOAT, 0)));
    return tt_ll_intrinsic(g, "minnum", TT_NODES(raised, tt_ll_float(g, TT_LL_FLOAT, 1)));
  }
  return is(c, "llrint") ? to_integer(c, "roundeven") : is(c, "llround") ? to_integer(c, "round") : NULL;
}

static tt_node *compute(const tt_library_call *c) {
  if (c->fn.op)
    return operation(c);
  if (c->fn.converts)
    return conversion(c);
  tt_node *result = c->fn.rounding ? NULL : on_bits(c);
  return result || c->fn.rounding ? result : rounded_to_nearest(c);
}

bool tt_emit_libdevice(tt_emitter *e, tt_op *op, tt_node *const *arguments, tt_node **result, tt_library *library) {
  const char *symbol = tt_triton_extern_elementwise_symbol(op);
  tt_library_call c = {.g = e->g};
  if (!tt_libdevice_find(symbol, &c.fn))
    return true;
  bool fits = op->num_operands == c.fn.operand_count && tt_element_bits(tt_result(op)->type) == c.fn.result.width;
  for (int i = 0; fits && i < c.fn.operand_count; i++)
    if ((fits = tt_ll_width(arguments[i]->type) == c.fn.operands[i].width))
      c.x[i] = tt_ll_as(e->g, arguments[i], tt_ll_type_of(c.fn.operands[i]));
  if (!fits)
    return tt_op_error(op, "these types are not those of libdevice's \"%s\"", symbol);
  *result = compute(&c);
  *result = *result ? *result : library->compute(&c);
  return *result || tt_op_error(op, "%s have no counterpart of %s", library->name, symbol);
}
