// Floats are added and multiplied with an explicit rounding, which keeps ptxas from fusing them. Orders of
// predicates have no form: LLVM shortens the argmax that has them by up to a tenth.

#include "PtxForms.h"

#include "tt/Support/Division.h"

#include <inttypes.h>
#include <string.h>

enum {
  F16 = TT_LL_HALF,
  F32 = TT_LL_FLOAT,
  F64 = TT_LL_DOUBLE,
  BF16 = TT_LL_BFLOAT,
  F16X2 = TT_LL_HALF2,
  BF16X2 = TT_LL_BFLOAT2,
};

static const struct {
  const char *text;
  tt_ll_type from, to; // the first operand's type, and the result's
  const char *form;
  int oldest_chip;
} forms[] = {
    {"and", 1, 1, "and.pred $r, $0, $1;", 0},
    {"or", 1, 1, "or.pred $r, $0, $1;", 0},
    {"xor", 1, 1, "xor.pred $r, $0, $1;", 0},
    {"icmp eq", 1, 1, "xor.pred $r, $0, $1; not.pred $r, $r;", 0},
    {"icmp ne", 1, 1, "xor.pred $r, $0, $1;", 0},
    {"and", 8, 8, "and.b16 $r, $0, $1;", 0},
    {"or", 8, 8, "or.b16 $r, $0, $1;", 0},
    {"xor", 8, 8, "xor.b16 $r, $0, $1;", 0},
    {"trunc", 32, 1, "and.b32 %_t, $0, 1; setp.ne.u32 $r, %_t, 0;", 0},
    {"select", 1, F32, "selp.f32 $r, $1, $2, $0;", 0}, // in which ptxas can see a minimum
    {"select", 1, 1, "@$0 mov.pred $r, $1; @!$0 mov.pred $r, $2;", 0},
    {"fpext", F16, F32, "cvt.f32.f16 $r, $0;", 0},
    {"fpext", F32, F64, "cvt.f64.f32 $r, #0;", 0},
    {"fptrunc", F32, F16, "cvt.rn.f16.f32 $r, #0;", 0},
    {"fptrunc", F32, BF16, "cvt.rn.bf16.f32 $r, #0;", 80},
    {"fptrunc", F64, F16, "cvt.rn.f16.f64 $r, #0;", 0},
    {"fptrunc", F64, F32, "cvt.rn.f32.f64 $r, #0;", 0},
    {"@llvm.nvvm.div.rn.f", F32, F32, "div.rn.f32 $r, $0, $1;", 0},
    {"@llvm.nvvm.div.rn.d", F64, F64, "div.rn.f64 $r, $0, $1;", 0},
    {"@llvm.nvvm.sqrt.rn.d", F64, F64, "sqrt.rn.f64 $r, $0;", 0},
    {"@llvm.nvvm.ex2.approx.ftz.f32", F32, F32, "ex2.approx.ftz.f32 $r, $0;", 0},
    {"@llvm.nvvm.rcp.approx.ftz.f", F32, F32, "rcp.approx.ftz.f32 $r, $0;", 0},
    {"@llvm.nvvm.rsqrt.approx.f", F32, F32, "rsqrt.approx.f32 $r, $0;", 0},
    {"@llvm.nvvm.sqrt.approx.f", F32, F32, "sqrt.approx.f32 $r, $0;", 0},
    {"@llvm.nvvm.sqrt.rn.f", F32, F32, "sqrt.rn.f32 $r, $0;", 0},
    {"@llvm.nvvm.redux.sync.add", 32, 32, "redux.sync.add.s32 $r, #0, $1;", 80},
    {"@llvm.nvvm.redux.sync.min", 32, 32, "redux.sync.min.s32 $r, #0, $1;", 80},
    {"@llvm.nvvm.redux.sync.max", 32, 32, "redux.sync.max.s32 $r, #0, $1;", 80},
    {"@llvm.nvvm.redux.sync.umin", 32, 32, "redux.sync.min.u32 $r, #0, $1;", 80},
    {"@llvm.nvvm.redux.sync.umax", 32, 32, "redux.sync.max.u32 $r, #0, $1;", 80},
    {"@llvm.nvvm.redux.sync.and", 32, 32, "redux.sync.and.b32 $r, #0, $1;", 80},
    {"@llvm.nvvm.redux.sync.or", 32, 32, "redux.sync.or.b32 $r, #0, $1;", 80},
    {"@llvm.nvvm.redux.sync.xor", 32, 32, "redux.sync.xor.b32 $r, #0, $1;", 80},
    {"@llvm.nvvm.ff2f16x2.rn", F32, F16X2, "cvt.rn.f16x2.f32 $r, #0, #1;", 80},
    {"@llvm.nvvm.ff2bf16x2.rn", F32, BF16X2, "cvt.rn.bf16x2.f32 $r, #0, #1;", 80},
    {"@llvm.nvvm.ff2f16x2.rz", F32, F16X2, "cvt.rz.f16x2.f32 $r, #0, #1;", 80},
    {"@llvm.nvvm.ff2bf16x2.rz", F32, BF16X2, "cvt.rz.bf16x2.f32 $r, #0, #1;", 80},
    {"@llvm.nvvm.ff.to.e4m3x2.rn", F32, 16, "cvt.rn.satfinite.e4m3x2.f32 $r, #0, #1;", 89},
    {"@llvm.nvvm.ff.to.e5m2x2.rn", F32, 16, "cvt.rn.satfinite.e5m2x2.f32 $r, #0, #1;", 89},
    {"@llvm.nvvm.e4m3x2.to.f16x2.rn", 16, F16X2, "cvt.rn.f16x2.e4m3x2 $r, #0;", 89},
    {"@llvm.nvvm.e5m2x2.to.f16x2.rn", 16, F16X2, "cvt.rn.f16x2.e5m2x2 $r, #0;", 89},
    // All that libdevice does for these, which then need none.
    {"@__nv_ceilf", F32, F32, "cvt.rpi.f32.f32 $r, #0;", 0},
    {"@__nv_exp2f", F32, F32, "ex2.approx.f32 $r, $0;", 0},
    {"@__nv_floorf", F32, F32, "cvt.rmi.f32.f32 $r, #0;", 0},
    {"@__nv_nearbyintf", F32, F32, "cvt.rni.f32.f32 $r, #0;", 0},
    {"@__nv_rintf", F32, F32, "cvt.rni.f32.f32 $r, #0;", 0},
    {"@__nv_rsqrtf", F32, F32, "rsqrt.approx.f32 $r, $0;", 0},
    {"@__nv_sqrtf", F32, F32, "sqrt.approx.f32 $r, $0;", 0},
    {"@__nv_truncf", F32, F32, "cvt.rzi.f32.f32 $r, #0;", 0},
};

static bool is_register_integer(tt_ll_type type) { return type == 16 || type == 32 || type == 64; }

static const char *float_suffix(tt_ll_type type) {
  static const char *const suffixes[] = {[-F16] = "f16", [-BF16] = "bf16",   [-F32] = "f32",
                                         [-F64] = "f64", [-F16X2] = "f16x2", [-BF16X2] = "bf16x2"};
  return type < 0 && -type < TT_COUNT(suffixes) ? suffixes[-type] : NULL;
}

static const char *after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

/// The instructions that several floats have. An intrinsic's name goes on with its type.
static const char *float_form(const tt_graph *g, const tt_node *node) {
  enum { NO = 1000 };
  static const struct {
    const char *text, *opcode, *operands;
    int f64, f32, f16, bf16; // the oldest chip
  } rows[] = {
      {"fadd", "add.rn", "$0, $1", 0, 0, 0, 90},
      {"fsub", "sub.rn", "$0, $1", 0, 0, 0, 90},
      {"fmul", "mul.rn", "$0, $1", 0, 0, 0, 90},
      {"fneg", "neg", "$0", 0, 0, 0, 80},
      {"@llvm.fabs.", "abs", "$0", 0, 0, 0, 80},
      {"@llvm.fma.", "fma.rn", "$0, $1, $2", 0, 0, 0, 80},
      {"@llvm.maxnum.", "max", "$0, $1", 0, 0, 80, 80},
      {"@llvm.minnum.", "min", "$0, $1", 0, 0, 80, 80},
      {"@llvm.maximum.", "max.NaN", "$0, $1", NO, 80, 80, 80},
      {"@llvm.minimum.", "min.NaN", "$0, $1", NO, 80, 80, 80},
      {"@llvm.copysign.", "copysign", "$1, $0", 0, 0, NO, NO},
      {"@llvm.floor.f32", "cvt.rmi.f32", "#0", NO, 0, NO, NO},
      {"@llvm.ceil.f32", "cvt.rpi.f32", "#0", NO, 0, NO, NO},
      {"@llvm.trunc.f32", "cvt.rzi.f32", "#0", NO, 0, NO, NO},
      {"@llvm.roundeven.f32", "cvt.rni.f32", "#0", NO, 0, NO, NO},
  };
  tt_ll_type type = node->type;
  for (int i = 0; i < TT_COUNT(rows); i++) {
    int half = type == F16 || type == F16X2 ? rows[i].f16 : rows[i].bf16;
    if (after(node->text, rows[i].text) && g->chip >= (type == F64 ? rows[i].f64 : type == F32 ? rows[i].f32 : half))
      return tt_arena_printf(g->arena, "%s.%s $r, %s;", rows[i].opcode, float_suffix(type), rows[i].operands);
  }
  return NULL;
}

/// ptxas divides by a constant as by any other number, so this multiplies by its reciprocal.
static const char *division_form(tt_arena *arena, const tt_node *node) {
  int width = node->type;
  bool is_signed = *node->text == 's';
  uint64_t divisor = node->operands[1]->bits;
  if (is_signed && width >= 32 && divisor > 1 && tt_is_power_of_two(tt_sign_extend(divisor, width))) {
    int bits = tt_log2(divisor);
    const char *rounded = tt_arena_printf(arena, "shr.s%d $r, $0, %d; shr.u%d $r, $r, %d; add.s%d $r, $r, $0;", width,
                                          width - 1, width, width - bits, width);
    if (node->text[1] == 'd')
      return tt_arena_printf(arena, "%s shr.s%d $r, $r, %d;", rounded, width, bits);
    return tt_arena_printf(arena, "%s and.b%d $r, $r, -%" PRIu64 "; sub.s%d $r, $0, $r;", rounded, width, divisor,
                           width);
  }
  tt_reciprocal r;
  if (width < 32 || !tt_find_reciprocal(divisor, width, is_signed, node->operands[0]->ones, &r))
    return NULL;
  char sign = is_signed ? 's' : 'u';
  const char *spare = width == 32 ? "%_t" : "%_u";
  const char *form = tt_arena_printf(arena, "mul.hi.%c%d $r, $0, %" PRIu64 ";", sign, width, r.multiplier);
  if (r.adds_dividend)
    form = tt_arena_printf(arena, "%s add.s%d $r, $r, $0;", form, width);
  if (r.shift)
    form = tt_arena_printf(arena, "%s shr.%c%d $r, $r, %d;", form, sign, width, r.shift);
  if (is_signed)
    form = tt_arena_printf(arena, "%s shr.u%d %s, $0, %d; add.s%d $r, $r, %s;", form, width, spare, width - 1, width,
                           spare);
  if (node->text[1] == 'r')
    form = tt_arena_printf(arena, "%s mad.lo.s%d $r, $r, -%" PRIu64 ", $0;", form, width, divisor);
  return form;
}

/// 's' or 'u' if the node is a 32-bit integer that was extended so, else 0.
static char extension_of(const tt_node *node) {
  if (node->kind != TT_NODE_CAST || node->type != 64 || node->operands[0]->type != 32)
    return 0;
  return !strcmp(node->text, "sext") ? 's' : !strcmp(node->text, "zext") ? 'u' : 0;
}

/// ptxas would multiply all 64 bits of an extended offset.
static const char *product_form(tt_arena *arena, const tt_node *node) {
  const tt_node *factor = node->operands[1];
  char sign = extension_of(node->operands[0]);
  if (sign && sign == extension_of(factor))
    return tt_arena_printf(arena, "mul.wide.%c32 $r, ^0, ^1;", sign);
  if (sign && tt_ll_is_constant(factor) && factor->bits <= (sign == 's' ? INT32_MAX : UINT32_MAX))
    return tt_arena_printf(arena, "mul.wide.%c32 $r, ^0, $1;", sign);
  if (extension_of(factor) == 'u' && node->operands[0]->ones <= UINT32_MAX)
    return "cvt.u32.u64 %_t, $0; mul.wide.u32 $r, %_t, ^1;";
  if (tt_ll_is_constant(factor) && tt_is_power_of_two((int64_t)factor->bits))
    return tt_arena_printf(arena, "shl.b%d $r, $0, %d;", node->type, tt_log2(factor->bits));
  return tt_arena_printf(arena, "mul.lo.s%d $r, $0, $1;", node->type);
}

static const char *integer_form(tt_arena *arena, const tt_node *node) {
  static const char *const names[][2] = {{"add", "add.s"}, {"sub", "sub.s"}, {"and", "and.b"},  {"or", "or.b"},
                                         {"xor", "xor.b"}, {"shl", "shl.b"}, {"lshr", "shr.u"}, {"ashr", "shr.s"}};
  if (!strcmp(node->text, "mul"))
    return product_form(arena, node);
  if (after(node->text + 1, "div") || after(node->text + 1, "rem"))
    return tt_ll_is_constant(node->operands[1]) ? division_form(arena, node) : NULL;
  int width = node->type;
  for (int i = 0; i < TT_COUNT(names); i++) {
    if (strcmp(node->text, names[i][0]) != 0)
      continue;
    if (after(names[i][1], "sh") && width != 32 && !tt_ll_is_constant(node->operands[1]))
      return tt_arena_printf(arena, "cvt.u32.u%d %%_t, $1; %s%d $r, $0, %%_t;", width, names[i][1], width);
    return tt_arena_printf(arena, "%s%d $r, $0, $1;", names[i][1], width);
  }
  return NULL;
}

static const char *binary_form(tt_arena *arena, const tt_node *node) {
  tt_ll_type type = node->operands[0]->type;
  const char *suffix = float_suffix(type), *predicate;
  if ((predicate = after(node->text, "icmp ")) && (is_register_integer(type) || (type == 8 && *predicate != 's')))
    return tt_arena_printf(arena, "setp.%s.%c%d $r, $0, $1;", predicate + (strlen(predicate) == 3),
                           *predicate == 's' ? 's' : 'u', TT_MAX(type, 16));
  if ((predicate = after(node->text, "fcmp ")) && (type == F32 || type == F64 || type == F16) &&
      strlen(predicate) == 3) {
    const char *name = !strcmp(predicate, "ord") ? "num" : !strcmp(predicate, "uno") ? "nan" : NULL;
    name = name ? name : tt_arena_printf(arena, "%s%s", predicate + 1, *predicate == 'u' ? "u" : "");
    return tt_arena_printf(arena, "setp.%s.%s $r, $0, $1;", name, suffix);
  }
  return is_register_integer(node->type) ? integer_form(arena, node) : NULL;
}

static const char *resize_form(tt_arena *arena, const char *opcode, int from, int to) {
  bool is_signed = !strcmp(opcode, "sext"), widens = is_signed || !strcmp(opcode, "zext");
  if (widens && from == 1 && (is_register_integer(to) || (to == 8 && !is_signed)))
    return tt_arena_printf(arena, "selp.b%d $r, %d, 0, $0;", TT_MAX(to, 16), is_signed ? -1 : 1);
  if (!is_register_integer(from) && from != 8)
    return NULL;
  if (!strcmp(opcode, "trunc") && to == 8)
    return tt_arena_printf(arena, "cvt.u16.u%d $r, #0; and.b16 $r, $r, 255;", from);
  if (!is_register_integer(to) || (!widens && strcmp(opcode, "trunc") != 0))
    return NULL;
  return tt_arena_printf(arena, is_signed ? "cvt.s%d.s%d $r, #0;" : "cvt.u%d.u%d $r, #0;", to, from);
}

static const char *cast_form(tt_arena *arena, const tt_node *node) {
  tt_ll_type from = node->operands[0]->type, to = node->type;
  if (after(node->text + 1, "itofp") && (from == 32 || from == 64) && (to == F32 || to == F64))
    return tt_arena_printf(arena, "cvt.rn.%s.%c%d $r, #0;", float_suffix(to), *node->text, from);
  if (after(node->text, "fpto") && (from == F32 || from == F64) && (to == 32 || to == 64))
    return tt_arena_printf(arena, "cvt.rzi.%c%d.%s $r, #0;", node->text[strlen("fpto")], to, float_suffix(from));
  return resize_form(arena, node->text, from, to);
}

static const char *call_form(tt_arena *arena, const tt_node *node) {
  const char *callee = node->text, *rest = after(callee, "@llvm.");
  if (rest && is_register_integer(node->type) && after(rest, "abs."))
    return tt_arena_printf(arena, "abs.s%d $r, $0;", node->type);
  if (rest && is_register_integer(node->type) && (after(rest + 1, "max.") || after(rest + 1, "min.")))
    return tt_arena_printf(arena, "%.3s.%c%d $r, $0, $1;", rest + 1, *rest, node->type);
  if ((rest = after(callee, "@llvm.nvvm.read.ptx.sreg.")))
    return tt_arena_printf(arena, "mov.u32 $r, %%%s;", rest);
  if ((rest = after(callee, "@llvm.nvvm.shfl.sync.")))
    return tt_arena_printf(arena, "shfl.sync.%.*s.b32 $r, #1, $2, $3, $0;", (int)strcspn(rest, "."), rest);
  return NULL;
}

static const char *half_form(const tt_node *node) {
  if (node->type == 8)
    return node->bits ? "shr.u16 $r, $0, 8;" : "and.b16 $r, $0, 255;";
  if (node->type == 16 || node->type == 32) {
    static const char *const picks[][2] = {{"mov.b32 {$r, _}, #0;", "mov.b32 {_, $r}, #0;"},
                                           {"mov.b64 {$r, _}, #0;", "mov.b64 {_, $r}, #0;"}};
    return picks[node->type == 32][node->bits];
  }
  return NULL;
}

const char *tt_ptx_form(const tt_graph *g, const tt_node *node) {
  if (node->kind == TT_NODE_HALF)
    return half_form(node);
  if (node->kind == TT_NODE_JOIN && node->type == 16)
    return "shl.b16 $r, #1, 8; or.b16 $r, $r, $0;";
  if (node->kind == TT_NODE_JOIN)
    return is_register_integer(node->type) ? tt_arena_printf(g->arena, "mov.b%d $r, {#0, #1};", node->type) : NULL;
  tt_ll_type from = node->count ? node->operands[0]->type : TT_LL_VOID;
  for (int i = 0; i < TT_COUNT(forms); i++)
    if (forms[i].from == from && forms[i].to == node->type && !strcmp(forms[i].text, node->text) &&
        (!node->importer || node->count == 1))
      return g->chip >= forms[i].oldest_chip ? forms[i].form : NULL;
  const char *form = float_suffix(node->type) ? float_form(g, node) : NULL;
  if (form)
    return form;
  switch (node->kind) {
  case TT_NODE_BINARY: return binary_form(g->arena, node);
  case TT_NODE_CAST: return cast_form(g->arena, node);
  case TT_NODE_CALL: return call_form(g->arena, node);
  default:
    if (strcmp(node->text, "select") != 0)
      return NULL;
    return tt_arena_printf(g->arena, "selp.b%d $r, $1, $2, $0;", TT_MAX(tt_ll_width(node->type), 16));
  }
}
