// What PTX's arithmetic, logic, comparisons and conversions compute.

#include "Ptx.h"
#include "tt/Support/Libdevice.h"

#include <fenv.h>
#include <math.h>

static uint64_t apply(tt_scalar_op op, ptx_type from, ptx_type to, int mode, uint64_t a, uint64_t b) {
  return tt_scalar_eval(&(tt_scalar_fn){op, from.scalar, to.scalar, mode}, a, b, 0);
}

static uint64_t flushed(const ptx_statement *s, ptx_type type, uint64_t bits) {
  if (!ptx_has(s, PTX_FTZ) || !ptx_is_float(type) || apply(TT_EVAL_ISNORMAL, type, type, 0, bits, 0) ||
      !apply(TT_EVAL_ISFINITE, type, type, 0, bits, 0))
    return bits;
  return apply(TT_EVAL_COPYSIGN, type, type, 0, 0, bits);
}

static uint64_t finished(const ptx_statement *s, ptx_type type, uint64_t bits) {
  if (!ptx_is_float(type))
    return ptx_has(s, PTX_RELU) && tt_sign_extend(bits, type.scalar.width) < 0
               ? 0
               : tt_truncate_bits(bits, type.scalar.width);
  double value = tt_float_to_double(type.scalar.format, bits);
  if ((ptx_has(s, PTX_RELU) && value < 0) || (ptx_has(s, PTX_SAT) && !(value > 0)))
    return 0;
  if (ptx_has(s, PTX_SAT) && value > 1)
    return tt_float_from_double(type.scalar.format, 1, TT_ROUND_TO_NEAREST_EVEN);
  return flushed(s, type, bits - (ptx_has(s, PTX_SATFINITE) && isinf(value)));
}

static uint64_t widened(ptx_type type, uint64_t bits) {
  return type.is_signed ? (uint64_t)tt_sign_extend(bits, type.scalar.width) : bits;
}

static uint64_t convert(const ptx_statement *s, uint64_t bits) {
  static const tt_scalar_op to_whole[] = {TT_EVAL_ROUNDEVEN, TT_EVAL_FLOOR, TT_EVAL_CEIL, TT_EVAL_TRUNC};
  ptx_type to = s->types[0], from = s->types[1];
  tt_rounding rounding = TT_ROUND_TO_NEAREST_EVEN;
  for (ptx_modifier m = PTX_RN; m <= PTX_RZI; m++) {
    if (ptx_has(s, m) && m < PTX_RNI)
      rounding = (tt_rounding)m;
    else if (ptx_has(s, m) && ptx_is_float(from))
      bits = apply(to_whole[m - PTX_RNI], from, from, 0, bits, 0);
  }
  if (to.is_tf32 && !apply(TT_EVAL_ISNAN, to, to, 0, bits, 0))
    return (bits + (ptx_has(s, PTX_RNA)  ? 0x1000
                    : ptx_has(s, PTX_RN) ? 0xfff + (bits >> 13 & 1)
                                         : 0)) &
           ~UINT64_C(0x1fff);
  if (ptx_is_float(from))
    return apply(ptx_is_float(to) ? TT_EVAL_CONVERTF
                 : to.is_signed   ? TT_EVAL_FPTOSI
                                  : TT_EVAL_FPTOUI,
                 from, to, rounding, bits, 0);
  if (ptx_is_float(to))
    return apply(from.is_signed ? TT_EVAL_SITOFP : TT_EVAL_UITOFP, from, to, 0, bits, 0);
  __int128 value = from.is_signed ? (int64_t)widened(from, bits) : (__int128)bits;
  __int128 limit = (__int128)1 << (to.scalar.width - to.is_signed);
  return (uint64_t)(ptx_has(s, PTX_SAT) ? TT_MIN(TT_MAX(value, to.is_signed ? -limit : 0), limit - 1) : value);
}

static uint64_t compare(const ptx_statement *s, uint64_t a, uint64_t b) {
  static const int predicates[] = {0, TT_CMPI_EQ, TT_CMPI_SGT, TT_CMPI_SGE, TT_CMPI_SLT, TT_CMPI_SLE, TT_CMPI_NE};
  ptx_type type = s->types[0];
  if (ptx_is_float(type))
    return apply(TT_EVAL_CMPF, type, type, s->comparison, a, b);
  int predicate = predicates[s->comparison];
  bool is_unsigned_order = !type.is_signed && predicate > TT_CMPI_NE;
  return apply(TT_EVAL_CMPI, type, type, predicate + is_unsigned_order * (TT_CMPI_ULT - TT_CMPI_SLT), a, b);
}

/// bfe and bfi, bit by bit as the ISA defines them.
static uint64_t move_field(const ptx_statement *s, const uint64_t *x) {
  bool inserts = s->mnemonic->special == PTX_BFI;
  int width = s->types[0].scalar.width, start = x[1 + inserts] & 0xff, length = x[2 + inserts] & 0xff;
  uint64_t result = 0, sign = s->types[0].is_signed && length && x[0] >> TT_MIN(start + length - 1, width - 1) & 1;
  for (int i = 0; i < width; i++) {
    if (inserts)
      result |= ((i >= start && i < start + length ? x[0] >> (i - start) : x[1] >> i) & 1) << i;
    else
      result |= (i < length && start + i < width ? x[0] >> (start + i) & 1 : sign) << i;
  }
  return result;
}

/// The host rounds so, and `volatile` keeps the arithmetic between the changes of its mode.
static uint64_t round_directed(const ptx_statement *s, tt_scalar_op op, const uint64_t *x) {
  tt_number_format format = s->types[0].scalar.format;
  volatile double a = tt_float_to_double(format, x[0]), b = tt_float_to_double(format, x[1]),
                  c = tt_float_to_double(format, x[2]), result;
  tt_rounding rounding = ptx_has(s, PTX_RM)   ? TT_ROUND_DOWNWARD
                         : ptx_has(s, PTX_RP) ? TT_ROUND_UPWARD
                                              : TT_ROUND_TOWARD_ZERO;
  fesetround(rounding == TT_ROUND_DOWNWARD ? FE_DOWNWARD : rounding == TT_ROUND_UPWARD ? FE_UPWARD : FE_TOWARDZERO);
  switch (op) {
  case TT_EVAL_ADDF: result = a + b; break;
  case TT_EVAL_SUBF: result = a - b; break;
  case TT_EVAL_MULF: result = a * b; break;
  case TT_EVAL_DIVF: result = a / b; break;
  case TT_EVAL_FMA: result = fma(a, b, c); break;
  case TT_EVAL_SQRT: result = sqrt(a); break;
  default: result = 1 / a;
  }
  fesetround(FE_TONEAREST);
  return tt_float_from_double(format, result, rounding); // a second rounding in the same direction does no harm
}

static uint64_t compute(const ptx_statement *s, const uint64_t *x) {
  ptx_type type = s->types[0];
  tt_scalar_op op = ptx_plain_op(s);
  if (s->mnemonic->special != PTX_CVT && (ptx_has(s, PTX_RM) || ptx_has(s, PTX_RP) || ptx_has(s, PTX_RZ)))
    return round_directed(s, op, x);
  if (ptx_has(s, PTX_NAN))
    op = op == TT_EVAL_MINNUMF ? TT_EVAL_MINIMUMF : op == TT_EVAL_MAXNUMF ? TT_EVAL_MAXIMUMF : op;
  if (op)
    return tt_scalar_eval(&(tt_scalar_fn){op, type.scalar, type.scalar, 0}, x[0], x[1], x[2]);
  uint64_t result = 0;
  switch (s->mnemonic->special) {
  case PTX_NOT: return ~x[0];
  case PTX_NEG: return -x[0];
  case PTX_MUL:
  case PTX_MAD:
    return x[2] + (ptx_has(s, PTX_HI)
                       ? apply(type.is_signed ? TT_EVAL_MULHISI : TT_EVAL_MULHIUI, type, type, 0, x[0], x[1])
                       : x[0] * x[1]);
  case PTX_RCP: return tt_float_from_double(type.scalar.format, 1 / tt_float_to_double(type.scalar.format, x[0]), 0);
  case PTX_BREV: return tt_reverse_bits(x[0], type.scalar.width);
  case PTX_PRMT: return tt_permute_bytes((uint32_t)x[0], (uint32_t)x[1], (uint32_t)x[2]);
  case PTX_LOP3:
    for (int row = 0; row < 8; row++)
      result |= x[3] >> row & 1 ? (row & 4 ? x[0] : ~x[0]) & (row & 2 ? x[1] : ~x[1]) & (row & 1 ? x[2] : ~x[2]) : 0;
    return result;
  case PTX_SHF:
    result = ptx_has(s, PTX_CLAMP) ? TT_MIN(x[2], 32) : x[2] % 32;
    return (x[1] << 32 | x[0]) >> (ptx_has(s, PTX_LEFT) ? 32 - result : result);
  case PTX_COPYSIGN: return apply(TT_EVAL_COPYSIGN, type, type, 0, x[1], x[0]);
  case PTX_CVT: return convert(s, x[0]);
  default: return move_field(s, x);
  }
}

/// mov's operands in braces are equal parts of its width, the first lowest.
static void run_mov(const ptx_statement *s, uint64_t *registers) {
  const ptx_operand *to = &s->operands[0], *from = &s->operands[1];
  int width = s->types[0].scalar.width * s->types[0].count;
  int from_width = TT_MAX(width / from->count, 1), to_width = TT_MAX(width / to->count, 1);
  uint64_t bits = 0;
  for (int i = 0; i < from->count; i++)
    bits |= tt_truncate_bits(registers[from->registers[i]], from_width) << i * from_width;
  for (int i = 0; i < to->count; i++)
    registers[to->registers[i]] = tt_truncate_bits(bits >> i * to_width, to_width);
}

static uint64_t result_of(const ptx_statement *s, const uint64_t *whole) {
  ptx_type to = s->types[0], from = s->types[s->mnemonic->special == PTX_CVT];
  int width = from.scalar.width;
  if (s->mnemonic->special == PTX_SELP)
    return whole[!(whole[2] & 1)];
  uint64_t result = 0;
  for (int half = 0; half < to.count; half++) {
    uint64_t x[PTX_OPERANDS];
    for (int i = 0; i < PTX_OPERANDS; i++)
      x[i] = flushed(s, from, tt_truncate_bits(whole[i] >> (from.count > 1 ? half * width : 0), width));
    if (to.count > from.count) // cvt puts its first source in the upper half
      x[0] = x[!half];
    if (s->mnemonic->special == PTX_SETP)
      return compare(s, x[0], x[1]);
    if (ptx_has(s, PTX_WIDE))
      return tt_truncate_bits(widened(from, x[0]) * widened(from, x[1]) + whole[2], 2 * width);
    result |= finished(s, to, compute(s, x)) << half * to.scalar.width;
  }
  return widened(to, result);
}

/// An addition, subtraction or multiply-add that reads or writes the carry.
static uint64_t carry_through(const ptx_statement *s, uint64_t *sources, uint64_t *carry) {
  int width = s->types[0].scalar.width;
  if (s->mnemonic->special == PTX_MAD) {
    sources[0] = result_of(s, (uint64_t[PTX_OPERANDS]){sources[0], sources[1]});
    sources[1] = sources[2];
  }
  unsigned __int128 sum = tt_truncate_bits(sources[0], width), term = tt_truncate_bits(sources[1], width);
  term += s->mnemonic->takes_carry ? *carry : 0;
  sum = ptx_plain_op(s) == TT_EVAL_SUBI ? sum - term : sum + term;
  if (ptx_has(s, PTX_CC))
    *carry = sum >> width != 0;
  return tt_truncate_bits((uint64_t)sum, width);
}

void tt_ptx_compute(const ptx_statement *s, uint64_t *registers) {
  uint64_t sources[PTX_OPERANDS] = {0}, *result = &registers[s->operands[0].registers[0]];
  for (int i = 1; i < s->num_operands; i++)
    sources[i - 1] = registers[s->operands[i].registers[0]];
  // In Blackwell's add.f32.f16 and its like, all sources but the last are narrow.
  for (int i = 0; s->num_types == 2 && s->mnemonic->special != PTX_CVT && i < s->num_operands - 2; i++)
    sources[i] = apply(TT_EVAL_CONVERTF, s->types[1], s->types[0], 0, tt_truncate_bits(sources[i], 16), 0);
  if (s->mnemonic->special == PTX_MOV)
    run_mov(s, registers);
  else if (ptx_has(s, PTX_CC) || s->mnemonic->takes_carry)
    *result = carry_through(s, sources, &registers[PTX_CARRY]);
  else
    *result = result_of(s, sources);
}
