// Ops on f32 that AVX-512 does in fewer cycles than LLVM's choice, with the same results.

#include "Emit.h"

enum { LANES = 16 };

#define FLOATS "<16 x float>"
#define WORDS "<16 x i32>"
#define FLAGS "<16 x i1>"

// vrangeps orders -0 below +0 and passes over a quiet NaN. Of a signalling one it makes a quiet one.
#define RANGE(name, selector)                                                                                          \
  "define internal " FLOATS " @" name "(" FLOATS " %a, " FLOATS " %b) alwaysinline #0 {\n"                             \
  "  %r = call " FLOATS " @llvm.x86.avx512.mask.range.ps.512(" FLOATS " %a, " FLOATS " %b, i32 " selector ", " FLOATS  \
  " poison, i16 -1, i32 4)\n"                                                                                          \
  "  ret " FLOATS " %r\n}\n"

// With the rounded reciprocal, one correction by the remainder gives the rounded quotient (Markstein), if nothing
// overflows or underflows: the divisor is from 2^-24 to 2^24, and each dividend is 0 or of size 2^-100 to 2^100.
// clang-format off
const char tt_avx512_functions[] =
    RANGE("least", "4") RANGE("greatest", "5")
    "define internal " FLOATS " @scale(" FLOATS " %x, " FLOATS " %n) alwaysinline #0 {\n"
    "  %y = call " FLOATS " @llvm.x86.avx512.mask.scalef.ps.512(" FLOATS " %x, " FLOATS " %n, " FLOATS " poison, i16 -1, i32 4)\n"
    "  ret " FLOATS " %y\n}\n"
    "define internal " FLOATS " @divide(" FLOATS " %x, " FLOATS " %s) alwaysinline #0 {\n"
    "  %divisor = extractelement " FLOATS " %s, i32 0\n"
    "  %inverse = fdiv float 1.0, %divisor\n"
    "  %first = insertelement " FLOATS " poison, float %inverse, i32 0\n"
    "  %r = shufflevector " FLOATS " %first, " FLOATS " poison, " WORDS " zeroinitializer\n"
    "  %word = bitcast float %divisor to i32\n"
    "  %excess = sub i32 %word, u0x33800000\n"
    "  %fits = icmp ule i32 %excess, u0x18000000\n"
    "  %bits = bitcast " FLOATS " %x to " WORDS "\n"
    "  %size = shl " WORDS " %bits, splat (i32 1)\n"
    "  %above = sub " WORDS " %size, splat (i32 u0x1B000000)\n"
    "  %outside = icmp ugt " WORDS " %above, splat (i32 u0xC8000000)\n"
    "  %nonzero = icmp ne " WORDS " %size, zeroinitializer\n"
    "  %hard = and " FLAGS " %outside, %nonzero\n"
    "  %lanes = bitcast " FLAGS " %hard to i16\n"
    "  %easy = icmp eq i16 %lanes, 0\n"
    "  %both = and i1 %easy, %fits\n"
    "  br i1 %both, label %quick, label %slow, !prof !{!\"branch_weights\", i32 1000, i32 1}\n"
    "quick:\n"
    "  %q = fmul " FLOATS " %x, %r\n"
    "  %minus_x = fneg " FLOATS " %x\n"
    "  %e = call " FLOATS " @llvm.fma(" FLOATS " %q, " FLOATS " %s, " FLOATS " %minus_x)\n"
    "  %minus_e = fneg " FLOATS " %e\n"
    "  %y = call " FLOATS " @llvm.fma(" FLOATS " %minus_e, " FLOATS " %r, " FLOATS " %q)\n"
    "  ret " FLOATS " %y\n"
    "slow:\n"
    "  %z = fdiv " FLOATS " %x, %s\n"
    "  ret " FLOATS " %z\n}\n";
// clang-format on

/// Calls a function on each 16 of a power of two of lanes.
static part call_in_pieces(emitter *e, const char *name, int lanes, part a, part b) {
  if (lanes == LANES)
    return tt_let(e, FLOATS, "call " FLOATS " @$s($p, $p)", name, a, b);
  int64_t *order = TT_NEW_ARRAY(e->arena, int64_t, lanes);
  for (int i = 0; i < lanes; i++)
    order[i] = i;
  part halves[2];
  for (int i = 0; i < 2; i++) {
    const int64_t *half = order + i * lanes / 2;
    part x = tt_shuffle(e, a, a, "float", lanes / 2, half);
    halves[i] = call_in_pieces(e, name, lanes / 2, x, tt_shuffle(e, b, b, "float", lanes / 2, half));
  }
  return tt_shuffle(e, halves[0], halves[1], "float", lanes, order);
}

static part quiet(emitter *e, const char *name, const tt_value *value) {
  const tt_op *widening = tt_defined_by(value, TT_ARITH_EXTF);
  bool is_quiet = widening && widening->operands[0]->type->element->scalar.format == TT_F16;
  part own = tt_part(e, value);
  return is_quiet ? own : call_in_pieces(e, name, tt_lanes_of(value->type), own, own);
}

bool tt_emit_for_avx512(emitter *e, tt_op *op) {
  enum { MOST_LANES = 8 * LANES };
  if (op->kind != TT_ARITH_DIVF && op->kind != TT_ARITH_MAXNUMF && op->kind != TT_ARITH_MINNUMF)
    return false;
  tt_value *a = op->operands[0], *b = op->operands[1];
  int lanes = tt_lanes_of(a->type);
  if (lanes < LANES || lanes > MOST_LANES || !tt_is_power_of_two(lanes) || a->type->element != tt_f32(a->type->ctx) ||
      tt_constant_attr(a) || tt_constant_attr(b) || !tt_has_feature(e, "avx512dq"))
    return false;
  if (op->kind == TT_ARITH_DIVF) {
    if (!tt_defined_by(b, TT_VECTOR_BROADCAST) || tt_is_vector(b->op->operands[0]->type))
      return false;
    tt_define(e, tt_result(op), call_in_pieces(e, "divide", lanes, tt_part(e, a), tt_part(e, b)).text);
    return true;
  }
  const char *name = op->kind == TT_ARITH_MAXNUMF ? "greatest" : "least";
  part first = quiet(e, name, a);
  tt_define(e, tt_result(op), call_in_pieces(e, name, lanes, first, quiet(e, name, b)).text);
  return true;
}
