// Integer arithmetic on the graph. The lanes of an index or an address mostly differ by constants, so the rules here
// move constants outwards, to the form `shared + constant`: the lanes then share one computation, and the constant
// ends up in the address of a load or store. Knowing which bits of a value may be 1 lets that pass through the masks,
// shifts and exclusive-ors of a layout, and through a widening to 64 bits.

#include "tt/Target/LLVM/Arithmetic.h"

#include <math.h>
#include <string.h>

static uint64_t all_ones(int width) { return tt_truncate_bits(~UINT64_C(0), width); }
static uint64_t ones_up_to(uint64_t limit) { return limit ? ~UINT64_C(0) >> __builtin_clzll(limit) : 0; }
static int trailing_zeros(const tt_node *a) { return a->ones ? __builtin_ctzll(a->ones) : a->type; }
static bool may_be_negative(const tt_node *a) { return a->ones >> (a->type - 1); }

static uint64_t possible_ones(tt_scalar_op op, const tt_node *a, const tt_node *b) {
  uint64_t x = a->ones, y = b->ones, product;
  switch (op) {
  case TT_EVAL_ADDI: return x | y | ((x + y) ^ x ^ y); // the largest operands make every carry that any do
  case TT_EVAL_MULI:
    if (tt_ll_is_constant(b) && !(y & (y - 1)))
      return x * y;
    if (trailing_zeros(a) + trailing_zeros(b) >= 64)
      return 0;
    return (__builtin_mul_overflow(x, y, &product) ? ~UINT64_C(0) : ones_up_to(product)) &
           ~UINT64_C(0) << (trailing_zeros(a) + trailing_zeros(b));
  case TT_EVAL_ANDI: return x & y;
  case TT_EVAL_ORI:
  case TT_EVAL_XORI: return x | y;
  case TT_EVAL_SHRUI: return tt_ll_is_constant(b) ? x >> y : ~UINT64_C(0);
  case TT_EVAL_DIVUI: return ones_up_to(x / y); // only constants divide here
  case TT_EVAL_REMUI: return ones_up_to(y - 1) & ~UINT64_C(0) << __builtin_ctzll(x | y);
  case TT_EVAL_REMSI:
  case TT_EVAL_SUBI: return ~UINT64_C(0) << __builtin_ctzll(x | y);
  default: return ~UINT64_C(0);
  }
}

static tt_node *with_ones(tt_graph *g, tt_node *node, uint64_t ones) {
  node->ones &= ones;
  return node->ones ? node : tt_ll_constant(g, node->type, 0);
}

static tt_node *instruction(tt_graph *g, tt_scalar_op op, tt_node *a, tt_node *b) {
  static const char *const opcodes[] = {
      [TT_EVAL_ADDI] = "add",   [TT_EVAL_SUBI] = "sub",   [TT_EVAL_MULI] = "mul",   [TT_EVAL_DIVSI] = "sdiv",
      [TT_EVAL_DIVUI] = "udiv", [TT_EVAL_REMSI] = "srem", [TT_EVAL_REMUI] = "urem", [TT_EVAL_ANDI] = "and",
      [TT_EVAL_ORI] = "or",     [TT_EVAL_XORI] = "xor",   [TT_EVAL_SHLI] = "shl",   [TT_EVAL_SHRSI] = "ashr",
      [TT_EVAL_SHRUI] = "lshr"};
  return with_ones(g, tt_ll_binary(g, a->type, op, opcodes[op], a, b), possible_ones(op, a, b));
}

static tt_node *instruction_with(tt_graph *g, tt_scalar_op op, tt_node *a, uint64_t constant) {
  return instruction(g, op, a, tt_ll_constant(g, a->type, constant));
}

static bool has_constant(const tt_node *node, tt_scalar_op op) {
  return node->op == op && tt_ll_is_constant(node->operands[1]);
}

tt_node *tt_ll_split_offset(tt_node *node, int64_t *offset) {
  bool splits = has_constant(node, TT_EVAL_ADDI);
  *offset = splits ? tt_sign_extend(node->operands[1]->bits, node->type) : 0;
  return splits ? node->operands[0] : node;
}

/// Splits only a sum without carries, which is also an or and an exclusive-or.
static tt_node *split_disjoint(tt_node *node, int64_t *offset) {
  tt_node *base = tt_ll_split_offset(node, offset);
  if (!(base->ones & (uint64_t)*offset))
    return base;
  *offset = 0;
  return node;
}

static tt_node *add_constant(tt_graph *g, tt_node *a, uint64_t constant) {
  if (tt_ll_is_constant(a))
    return tt_ll_constant(g, a->type, a->bits + constant);
  int64_t offset;
  a = tt_ll_split_offset(a, &offset);
  constant = tt_truncate_bits(constant + (uint64_t)offset, a->type);
  return constant ? instruction_with(g, TT_EVAL_ADDI, a, constant) : a;
}

static tt_node *multiply_by(tt_graph *g, tt_node *a, uint64_t factor) {
  if (factor <= 1)
    return factor ? a : tt_ll_constant(g, a->type, 0);
  int64_t offset;
  a = tt_ll_split_offset(a, &offset);
  tt_node *product = has_constant(a, TT_EVAL_MULI)
                         ? tt_ll_int_with(g, TT_EVAL_MULI, a->operands[0], (int64_t)(a->operands[1]->bits * factor))
                         : instruction_with(g, TT_EVAL_MULI, a, factor);
  return add_constant(g, product, (uint64_t)offset * factor);
}

static tt_node *mask_by(tt_graph *g, tt_node *a, uint64_t mask) {
  int64_t offset;
  if (!(tt_ll_split_offset(a, &offset)->ones & ones_up_to(mask))) // no carry reaches the mask
    return tt_ll_constant(g, a->type, (uint64_t)offset & mask);
  a = split_disjoint(a, &offset);
  return add_constant(g, a->ones & ~mask ? instruction_with(g, TT_EVAL_ANDI, a, mask) : a, (uint64_t)offset & mask);
}

static tt_node *flip_bits(tt_graph *g, tt_node *a, uint64_t bits) {
  int64_t offset;
  a = split_disjoint(a, &offset);
  bits ^= (uint64_t)offset;
  if (has_constant(a, TT_EVAL_XORI)) {
    bits ^= a->operands[1]->bits;
    a = a->operands[0];
  }
  uint64_t overlap = bits & a->ones;
  return add_constant(g, overlap ? instruction_with(g, TT_EVAL_XORI, a, overlap) : a, bits ^ overlap);
}

static tt_node *shift_right_by(tt_graph *g, tt_scalar_op op, tt_node *a, uint64_t amount) {
  if (!amount)
    return a;
  if (op == TT_EVAL_SHRSI && may_be_negative(a))
    return instruction_with(g, op, a, TT_MIN(amount, (uint64_t)a->type - 1));
  if (amount >= (uint64_t)a->type)
    return tt_ll_constant(g, a->type, 0);
  int64_t offset;
  a = split_disjoint(a, &offset);
  return add_constant(g, instruction_with(g, TT_EVAL_SHRUI, a, amount),
                      tt_truncate_bits((uint64_t)offset, a->type) >> amount);
}

static tt_node *divide_by(tt_graph *g, tt_scalar_op op, tt_node *a, uint64_t divisor) {
  bool remainder = op == TT_EVAL_REMSI || op == TT_EVAL_REMUI, is_signed = op == TT_EVAL_DIVSI || op == TT_EVAL_REMSI;
  int64_t value = is_signed ? tt_sign_extend(divisor, a->type) : (int64_t)divisor;
  if (!value || (is_signed && value == -1)) // in LLVM these can be undefined behaviour
    return tt_ll_int_with(g, TT_EVAL_MULI, a, remainder ? 0 : value);
  int64_t product;
  if (!remainder && value > 0 && has_constant(a, op) && tt_sign_extend(a->operands[1]->bits, a->type) > 0 &&
      !__builtin_mul_overflow(value, a->operands[1]->bits, &product) &&
      product == tt_sign_extend((uint64_t)product, a->type))
    return divide_by(g, op, a->operands[0], (uint64_t)product);
  if (is_signed && value > 0 && !may_be_negative(a))
    return divide_by(g, remainder ? TT_EVAL_REMUI : TT_EVAL_DIVUI, a, divisor);
  if (!is_signed && a->ones < divisor)
    return remainder ? a : tt_ll_constant(g, a->type, 0);
  if (!tt_is_power_of_two(value) || (is_signed && trailing_zeros(a) < tt_log2(divisor)))
    return instruction_with(g, op, a, divisor);
  return remainder ? mask_by(g, a, divisor - 1)
                   : shift_right_by(g, is_signed ? TT_EVAL_SHRSI : TT_EVAL_SHRUI, a, (uint64_t)tt_log2(divisor));
}

static tt_node *with_constant(tt_graph *g, tt_scalar_op op, tt_node *a, tt_node *b) {
  uint64_t c = b->bits;
  switch (op) {
  case TT_EVAL_ADDI: return add_constant(g, a, c);
  case TT_EVAL_SUBI: return add_constant(g, a, -c);
  case TT_EVAL_MULI: return multiply_by(g, a, c);
  case TT_EVAL_SHLI: return multiply_by(g, a, c < (uint64_t)a->type ? UINT64_C(1) << c : 0);
  case TT_EVAL_ANDI: return mask_by(g, a, c);
  case TT_EVAL_XORI: return flip_bits(g, a, c);
  case TT_EVAL_ORI: return !(a->ones & ~c) ? b : a->ones & c ? instruction(g, op, a, b) : add_constant(g, a, c);
  case TT_EVAL_SHRSI:
  case TT_EVAL_SHRUI: return shift_right_by(g, op, a, c);
  case TT_EVAL_DIVSI:
  case TT_EVAL_DIVUI:
  case TT_EVAL_REMSI:
  case TT_EVAL_REMUI: return divide_by(g, op, a, c);
  default: return NULL;
  }
}

static tt_node *add_or_subtract(tt_graph *g, tt_scalar_op op, tt_node *a, tt_node *b) {
  int64_t i, j;
  a = tt_ll_split_offset(a, &i);
  b = tt_ll_split_offset(b, &j);
  if (op == TT_EVAL_ADDI)
    return add_constant(g, instruction(g, op, a, b), (uint64_t)i + (uint64_t)j);
  if (tt_ll_is_constant(a)) {
    i = (int64_t)a->bits;
    a = tt_ll_constant(g, a->type, 0);
  }
  return add_constant(g, a == b ? tt_ll_constant(g, a->type, 0) : instruction(g, op, a, b), (uint64_t)i - (uint64_t)j);
}

/// What is left of `pair ^ part` if `pair` is an exclusive or with `part`, else NULL.
static tt_node *cancelled(const tt_node *pair, const tt_node *part) {
  if (pair->op != TT_EVAL_XORI || (pair->operands[0] != part && pair->operands[1] != part))
    return NULL;
  return pair->operands[pair->operands[0] == part];
}

static tt_node *exclusive_or(tt_graph *g, tt_node *a, tt_node *b) {
  int64_t i, j;
  a = split_disjoint(a, &i);
  b = split_disjoint(b, &j);
  tt_node *rest = a == b ? tt_ll_constant(g, a->type, 0) : cancelled(a, b);
  rest = rest ? rest : cancelled(b, a);
  return tt_ll_int_with(g, TT_EVAL_XORI, rest ? rest : instruction(g, TT_EVAL_XORI, a, b), i ^ j);
}

/// The target's own instruction gives some value for every divisor, which LLVM's does not promise.
static tt_node *divide(tt_graph *g, bool is_signed, tt_node *a, tt_node *b) {
  tt_scalar_type type = {TT_INTEGER, a->type <= 32 ? 32 : 64};
  tt_node *operands[2] = {tt_ll_resize(g, a, type.width, is_signed)};
  operands[1] = tt_ll_resize(g, b, type.width, is_signed);
  tt_scalar_fn fn = {is_signed ? TT_EVAL_DIVSI : TT_EVAL_DIVUI, type, type, 0};
  return tt_ll_resize(g, g->arithmetic->evaluate(g, &fn, operands), a->type, false);
}

static tt_node *divide_rounding(tt_graph *g, tt_scalar_op op, tt_node *a, tt_node *b) {
  bool is_signed = op != TT_EVAL_CEILDIVUI, down = op == TT_EVAL_FLOORDIVSI;
  tt_node *quotient = tt_ll_int(g, is_signed ? TT_EVAL_DIVSI : TT_EVAL_DIVUI, a, b);
  tt_node *adjusts = tt_ll_compare(g, TT_CMPI_NE, tt_ll_int(g, TT_EVAL_MULI, quotient, b), a);
  if (is_signed) {
    tt_node *signs = tt_ll_int(g, TT_EVAL_XORI, a, b);
    adjusts = tt_ll_int(g, TT_EVAL_ANDI, adjusts, tt_ll_compare_with(g, down ? TT_CMPI_SLT : TT_CMPI_SGE, signs, 0));
  }
  return tt_ll_int(g, down ? TT_EVAL_SUBI : TT_EVAL_ADDI, quotient, tt_ll_resize(g, adjusts, a->type, false));
}

static tt_node *multiply_high(tt_graph *g, bool is_signed, tt_node *a, tt_node *b) {
  int wide = 2 * a->type; // may be 128, so the rules of this file must not see it
  const char *extend = is_signed ? "sext" : "zext";
  tt_node *x = tt_ll_cast(g, wide, TT_EVAL_NONE, extend, a);
  tt_node *product = tt_ll_binary(g, wide, TT_EVAL_NONE, "mul", x, tt_ll_cast(g, wide, TT_EVAL_NONE, extend, b));
  tt_node *amount = wide <= 64 ? tt_ll_constant(g, wide, (uint64_t)a->type)
                               : tt_ll_name(g, wide, tt_arena_printf(g->arena, "%d", a->type));
  return tt_ll_cast(g, a->type, TT_EVAL_NONE, "trunc", tt_ll_binary(g, wide, TT_EVAL_NONE, "lshr", product, amount));
}

static tt_node *power(tt_graph *g, tt_node *base, tt_node *exponent) {
  tt_node *one = tt_ll_constant(g, base->type, 1), *result = one, *square = base;
  for (int bit = 0; bit < base->type && exponent->ones >> bit; bit++) {
    tt_node *set = tt_ll_resize(g, tt_ll_int_with(g, TT_EVAL_SHRUI, exponent, bit), 1, false);
    result = tt_ll_int(g, TT_EVAL_MULI, result, tt_ll_select(g, set, square, one));
    square = tt_ll_int(g, TT_EVAL_MULI, square, square);
  }
  // A negative power is a fraction, so 0, unless the base is 1 or -1.
  tt_node *fraction = tt_ll_compare_with(g, TT_CMPI_UGT, tt_ll_int_with(g, TT_EVAL_ADDI, base, 1), 2);
  fraction = tt_ll_int(g, TT_EVAL_ANDI, fraction, tt_ll_compare_with(g, TT_CMPI_SLT, exponent, 0));
  return tt_ll_select(g, fraction, tt_ll_constant(g, base->type, 0), result);
}

/// An index that is widened, moved and then clamped is clamped first, in 32 bits.
static tt_node *narrow_extreme(tt_graph *g, tt_scalar_op op, tt_node *a, const tt_node *b) {
  int64_t offset, bound;
  const tt_node *base = tt_ll_split_offset(a, &offset);
  if (a->type != 64 || !tt_ll_is_constant(b) || base->op != TT_EVAL_EXTSI || base->operands[0]->type != 32 ||
      offset != (int32_t)offset || __builtin_sub_overflow((int64_t)b->bits, offset, &bound) || bound != (int32_t)bound)
    return NULL;
  return add_constant(g, tt_ll_resize(g, tt_ll_int_with(g, op, base->operands[0], bound), 64, true), (uint64_t)offset);
}

static tt_node *extreme(tt_graph *g, const char *name, tt_node *a, tt_node *b) {
  tt_node *result = tt_ll_intrinsic(g, name, TT_NODES(a, b));
  return with_ones(g, result, a->ones | b->ones);
}

/// `x > 0 || x != x`, as in torch.compile's maximum, is one unordered comparison.
static tt_node *holds_or_is_nan(tt_graph *g, const tt_node *order, const tt_node *nan) {
  if (order->op != TT_EVAL_CMPF || nan->op != TT_EVAL_CMPF || strcmp(nan->text, "fcmp une") != 0)
    return NULL;
  tt_node *x = order->operands[0], *limit = order->operands[1];
  tt_number_format format = x->type == TT_LL_FLOAT ? TT_F32 : TT_F64;
  if (nan->operands[0] != x || nan->operands[1] != x || !tt_ll_is_constant(limit) ||
      strncmp(order->text, "fcmp o", 6) != 0 || order->text[6] == 'r' || isnan(tt_float_to_double(format, limit->bits)))
    return NULL;
  return tt_ll_binary(g, 1, TT_EVAL_CMPF, tt_arena_printf(g->arena, "fcmp u%s", order->text + 6), x, limit);
}

tt_node *tt_ll_int(tt_graph *g, tt_scalar_op op, tt_node *a, tt_node *b) {
  a = tt_ll_as_integer(g, a);
  b = tt_ll_as_integer(g, b);
  tt_scalar_type type = {TT_INTEGER, a->type};
  if (tt_ll_is_constant(a) && tt_ll_is_constant(b))
    return tt_ll_constant(g, a->type, tt_scalar_eval(&(tt_scalar_fn){op, type, type, 0}, a->bits, b->bits, 0));
  bool commutes =
      op == TT_EVAL_ADDI || op == TT_EVAL_MULI || op == TT_EVAL_ANDI || op == TT_EVAL_ORI || op == TT_EVAL_XORI;
  if (commutes && tt_ll_is_constant(a))
    return tt_ll_int(g, op, b, a);
  tt_node *simpler = tt_ll_is_constant(b) ? with_constant(g, op, a, b) : NULL;
  if (simpler)
    return simpler;
  switch (op) {
  case TT_EVAL_ADDI:
  case TT_EVAL_SUBI: return add_or_subtract(g, op, a, b);
  case TT_EVAL_XORI: return exclusive_or(g, a, b);
  case TT_EVAL_ORI:
    if ((simpler = holds_or_is_nan(g, a, b)) || (simpler = holds_or_is_nan(g, b, a)))
      return simpler;
    return a == b ? a : a->ones & b->ones ? instruction(g, op, a, b) : exclusive_or(g, a, b);
  case TT_EVAL_ANDI: return a == b ? a : instruction(g, op, a, b);
  case TT_EVAL_SHLI:
  case TT_EVAL_SHRSI:
  case TT_EVAL_SHRUI: return tt_ll_freeze(g, instruction(g, op, a, b));
  case TT_EVAL_DIVSI:
  case TT_EVAL_DIVUI: return divide(g, op == TT_EVAL_DIVSI, a, b);
  case TT_EVAL_REMSI:
  case TT_EVAL_REMUI:
    return tt_ll_int(g, TT_EVAL_SUBI, a, tt_ll_int(g, TT_EVAL_MULI, divide(g, op == TT_EVAL_REMSI, a, b), b));
  case TT_EVAL_CEILDIVSI:
  case TT_EVAL_CEILDIVUI:
  case TT_EVAL_FLOORDIVSI: return divide_rounding(g, op, a, b);
  case TT_EVAL_MULHISI:
  case TT_EVAL_MULHIUI: return multiply_high(g, op == TT_EVAL_MULHISI, a, b);
  case TT_EVAL_IPOWI: return power(g, a, b);
  case TT_EVAL_MINSI:
  case TT_EVAL_MAXSI:
    simpler = narrow_extreme(g, op, a, b);
    return simpler ? simpler : extreme(g, op == TT_EVAL_MINSI ? "smin" : "smax", a, b);
  case TT_EVAL_MINUI: return extreme(g, "umin", a, b);
  case TT_EVAL_MAXUI: return extreme(g, "umax", a, b);
  default: return instruction(g, op, a, b);
  }
}

tt_node *tt_ll_int_with(tt_graph *g, tt_scalar_op op, tt_node *a, int64_t constant) {
  return tt_ll_int(g, op, a, tt_ll_constant(g, tt_ll_width(a->type), (uint64_t)constant));
}

/// Whether `a < b`. If both are multiples of a power of two, adding less than that to `a` does not change the answer,
/// so the lanes of a run share one mask.
static tt_node *without_small_offset(tt_graph *g, tt_node *a, const tt_node *b) {
  int64_t offset;
  tt_node *base = tt_ll_split_offset(a, &offset);
  int zeros = TT_MIN(TT_MIN(trailing_zeros(base), trailing_zeros(b)), a->type - 1);
  return add_constant(g, base, (uint64_t)offset >> zeros << zeros);
}

/// What `a` was widened from, if that orders the same against the constant `b`.
static tt_node *narrower(tt_int_predicate predicate, const tt_node *a, const tt_node *b) {
  if (a->op != TT_EVAL_EXTSI && (a->op != TT_EVAL_EXTUI || may_be_negative(a->operands[0])))
    return NULL;
  int width = a->operands[0]->type;
  return width >= 32 && predicate <= TT_CMPI_SGE && tt_sign_extend(b->bits, width) == tt_sign_extend(b->bits, b->type)
             ? a->operands[0]
             : NULL;
}

/// Whether the bounds of `a` decide its comparison with a constant. An order that holds at both holds between them.
static bool bounds_decide(const tt_scalar_fn *fn, tt_node *a, uint64_t constant, uint64_t *answer) {
  int64_t offset;
  const tt_node *base = tt_ll_split_offset(a, &offset);
  bool is_sum = offset > 0 && base->ones <= (all_ones(a->type) >> 1) - (uint64_t)offset;
  uint64_t least = is_sum ? (uint64_t)offset : 0, greatest = is_sum ? TT_MIN(base->ones + least, a->ones) : a->ones;
  *answer = tt_scalar_eval(fn, greatest, constant, 0);
  if (fn->mode <= TT_CMPI_NE)
    return tt_ll_is_constant(a) || constant < least || constant > greatest;
  return tt_ll_is_constant(a) || (!may_be_negative(a) && *answer == tt_scalar_eval(fn, least, constant, 0));
}

static bool is_widened_bool(const tt_node *a) { return a->op == TT_EVAL_EXTUI && a->operands[0]->type == 1; }

tt_node *tt_ll_compare(tt_graph *g, tt_int_predicate predicate, tt_node *a, tt_node *b) {
  static const char *const opcodes[] = {"icmp eq",  "icmp ne",  "icmp slt", "icmp sle", "icmp sgt",
                                        "icmp sge", "icmp ult", "icmp ule", "icmp ugt", "icmp uge"};
  a = tt_ll_as_integer(g, a);
  b = tt_ll_as_integer(g, b);
  if (predicate == TT_CMPI_SLT || predicate == TT_CMPI_SGE || predicate == TT_CMPI_ULT || predicate == TT_CMPI_UGE)
    a = without_small_offset(g, a, b);
  else if (predicate > TT_CMPI_NE)
    b = without_small_offset(g, b, a);
  tt_scalar_fn fn = {TT_EVAL_CMPI, {TT_INTEGER, a->type}, {TT_INTEGER, 1}, predicate};
  if (a == b)
    return tt_ll_constant(g, 1, tt_scalar_eval(&fn, 0, 0, 0));
  if (tt_ll_is_constant(b)) {
    uint64_t answer;
    if (bounds_decide(&fn, a, b->bits, &answer))
      return tt_ll_constant(g, 1, answer);
    if (predicate <= TT_CMPI_NE && is_widened_bool(a)) // and `b` is 0 or 1
      return tt_ll_int_with(g, TT_EVAL_XORI, a->operands[0], (predicate == TT_CMPI_NE) == b->bits);
    if (predicate <= TT_CMPI_NE && !b->bits && has_constant(a, TT_EVAL_REMSI) &&
        tt_is_power_of_two(tt_sign_extend(a->operands[1]->bits, a->type)))
      return tt_ll_compare(g, predicate, mask_by(g, a->operands[0], a->operands[1]->bits - 1), b);
    tt_node *narrow = narrower(predicate, a, b);
    if (narrow)
      return tt_ll_compare_with(g, predicate, narrow, (int64_t)b->bits);
  }
  if (predicate <= TT_CMPI_NE && (is_widened_bool(a) || is_widened_bool(b)) && (a->ones | b->ones) == 1) {
    tt_node *left = tt_ll_compare_with(g, predicate, a, 0);
    return tt_ll_int(g, TT_EVAL_XORI, left, tt_ll_compare_with(g, TT_CMPI_NE, b, 0));
  }
  return tt_ll_binary(g, 1, TT_EVAL_CMPI, opcodes[predicate], a, b);
}

tt_node *tt_ll_compare_with(tt_graph *g, tt_int_predicate predicate, tt_node *a, int64_t constant) {
  return tt_ll_compare(g, predicate, a, tt_ll_constant(g, tt_ll_width(a->type), (uint64_t)constant));
}

tt_node *tt_ll_select(tt_graph *g, tt_node *condition, tt_node *a, tt_node *b) {
  if (tt_ll_is_constant(condition))
    return condition->bits ? a : b;
  b = tt_ll_as(g, b, a->type);
  if (a == b)
    return a;
  tt_node *result = tt_ll_instruction(g, a->type, TT_LL_PURE, "select", TT_NODES(condition, a, b), NULL);
  return a->type > 0 ? with_ones(g, result, a->ones | b->ones) : result;
}

static tt_node *extend(tt_graph *g, tt_node *a, int width, bool is_signed) {
  int64_t offset;
  tt_node *base = tt_ll_split_offset(a, &offset);
  uint64_t largest = all_ones(a->type) >> 1;
  if (offset > 0 && (!(base->ones & (uint64_t)offset) || base->ones + (uint64_t)offset <= largest))
    return add_constant(g, tt_ll_resize(g, base, width, is_signed), (uint64_t)offset);
  if (is_signed && may_be_negative(a))
    return with_ones(g, tt_ll_cast(g, width, TT_EVAL_EXTSI, "sext", a), a->ones | ~largest);
  if (a->op == TT_EVAL_EXTUI)
    a = a->operands[0];
  return with_ones(g, tt_ll_cast(g, width, TT_EVAL_EXTUI, "zext", a), a->ones);
}

tt_node *tt_ll_resize(tt_graph *g, tt_node *a, int width, bool is_signed) {
  a = tt_ll_as_integer(g, a);
  if (a->type == width)
    return a;
  if (tt_ll_is_constant(a))
    return tt_ll_constant(g, width, is_signed ? (uint64_t)tt_sign_extend(a->bits, a->type) : a->bits);
  if (a->type < width)
    return extend(g, a, width, is_signed);
  if (a->op == TT_EVAL_EXTSI || a->op == TT_EVAL_EXTUI)
    return tt_ll_resize(g, a->operands[0], width, a->op == TT_EVAL_EXTSI);
  int64_t offset;
  tt_node *base = tt_ll_split_offset(a, &offset);
  if (offset)
    return add_constant(g, tt_ll_resize(g, base, width, false), (uint64_t)offset);
  return with_ones(g, tt_ll_cast(g, width, TT_EVAL_TRUNCI, "trunc", a), a->ones);
}
