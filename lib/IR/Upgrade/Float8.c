// Triton 2's !tt.f8 is an f16 without the top bit of its exponent and the low 7 of its mantissa. It is read as i8, and
// its conversions become bit operations. Narrowing goes through f16, rounds ties away from zero, and does not saturate.

#include "Upgrades.h"

enum { SIGN = 0x8000, MAGNITUDE = 0x7f00, HALF_STEP = 0x80 }; // with the f8 in the high byte of 16 bits

static tt_value *cast(tt_builder *b, int kind, tt_value *value, tt_type *element) {
  return tt_emit(b, kind, tt_with_element(value->type, element), TT_VALUES(value), NULL);
}

static tt_value *with(tt_builder *b, int kind, tt_value *value, int constant) {
  return tt_emit(b, kind, value->type, TT_VALUES(value, tt_constant_int(b, value->type, constant)), NULL);
}

static tt_value *with_sign(tt_builder *b, tt_value *magnitude, tt_value *signed_bits) {
  return tt_emit(b, TT_ARITH_ORI, magnitude->type, TT_VALUES(magnitude, with(b, TT_ARITH_ANDI, signed_bits, SIGN)),
                 NULL);
}

static void widen(tt_parser *p, tt_op_state *state, tt_builder *b, tt_value *source, tt_type *f16) {
  tt_value *high = with(b, TT_ARITH_SHLI, cast(b, TT_ARITH_EXTUI, source, tt_i16(b->ctx)), 8);
  tt_value *bits = with_sign(b, with(b, TT_ARITH_SHRUI, with(b, TT_ARITH_ANDI, high, MAGNITUDE), 1), high);
  if (tt_element_type(state->results.at[0]) == f16)
    tt_become(p, state, TT_ARITH_BITCAST, bits);
  else
    tt_become(p, state, TT_TRITON_FP_TO_FP, cast(b, TT_ARITH_BITCAST, bits, f16));
}

static void narrow(tt_parser *p, tt_op_state *state, tt_builder *b, tt_value *source, tt_type *f16) {
  if (tt_element_type(source->type) != f16)
    source = cast(b, TT_TRITON_FP_TO_FP, source, f16);
  tt_value *bits = cast(b, TT_ARITH_BITCAST, source, tt_i16(b->ctx));
  tt_value *shifted = with(b, TT_ARITH_ANDI, with(b, TT_ARITH_SHLI, bits, 1), SIGN - 1);
  tt_value *rounded = with_sign(b, with(b, TT_ARITH_ADDI, shifted, HALF_STEP), bits);
  tt_become(p, state, TT_ARITH_TRUNCI, with(b, TT_ARITH_SHRUI, rounded, 8));
}

void tt_upgrade_fp_to_fp(tt_parser *p, tt_op_state *state, tt_builder *b) {
  if (!tt_has_read_old_type(p) || state->groups[0].count != 1 || state->results.count != 1)
    return;
  tt_value *source = state->groups[0].at[0];
  tt_type *result = state->results.at[0], *i8 = tt_i8(b->ctx), *f16 = tt_float_type(b->ctx, TT_F16);
  if (tt_is_integer_like(source->type) && tt_element_type(source->type) == i8 && tt_is_float_like(result))
    widen(p, state, b, source, f16);
  else if (tt_is_float_like(source->type) && tt_element_type(result) == i8)
    narrow(p, state, b, source, f16);
}
