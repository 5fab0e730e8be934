// What integer and pointer arithmetic does to runs, alignments and bounds. Bounds are needed because signed division
// rounds toward zero: it keeps runs together only where the dividend is not negative.

#include "AxisFacts.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/Triton.h"

typedef const tt_axis_facts *facts;

tt_bounds tt_type_bounds(tt_type *type) {
  int width = tt_is_integer_like(type) ? TT_MIN(tt_element_bits(type), 64) : 64;
  int64_t most = width > 1 ? INT64_MAX >> (64 - width) : 1;
  return (tt_bounds){width > 1 ? -most - 1 : 0, most, false};
}

tt_axis_facts tt_unknown_facts(tt_type *type) { return (tt_axis_facts){.type = type, .bounds = tt_type_bounds(type)}; }

int tt_facts_unit(tt_type *type) {
  if (!tt_is_pointer_like(type))
    return 0;
  return tt_alignment_of(TT_MAX(tt_element_bytes(tt_element_type(type)->element), 1));
}

int tt_facts_alignment(facts f, int dim, int run) {
  tt_axis_bits axis = f->dims[dim];
  return run >= axis.contiguous ? axis.aligned : TT_MIN(axis.aligned, run + tt_facts_unit(f->type));
}

static int min3(int a, int b, int c) { return TT_MIN(a, TT_MIN(b, c)); }

static tt_axis_bits make_axis(int contiguous, int aligned, int constant) {
  return (tt_axis_bits){(uint8_t)contiguous, (uint8_t)TT_MIN(aligned, TT_MOST_ALIGNED), (uint8_t)constant};
}

static int common_alignment(facts a, facts b, int dim, int run) {
  return TT_MIN(tt_facts_alignment(a, dim, run), tt_facts_alignment(b, dim, run));
}

static int common_constancy(facts a, facts b, int dim) { return TT_MIN(a->dims[dim].constant, b->dims[dim].constant); }

tt_axis_bits tt_facts_either(facts a, facts b, int dim, int run) {
  int contiguous = min3(a->dims[dim].contiguous, b->dims[dim].contiguous, run);
  return make_axis(contiguous, common_alignment(a, b, dim, contiguous), TT_MIN(common_constancy(a, b, dim), run));
}

static bool is_exact(facts f) { return tt_facts_are_exact(f); }
static bool is_exactly(facts f, int64_t n) { return is_exact(f) && f->bounds.least == n; }

/// The runs in which only the low bits change, and count from zero. These never wrap.
static int counting_run(facts f, int dim) { return TT_MIN(f->dims[dim].contiguous, f->dims[dim].aligned); }

/// The runs in which `counter` counts and `fixed` is one multiple of the run's length.
static int run_against(facts counter, facts fixed, int dim) {
  return min3(counting_run(counter, dim), fixed->dims[dim].constant, tt_facts_alignment(fixed, dim, 0));
}

/// The same, where `fixed` is a known number just below such a multiple.
static int run_against_last(facts counter, facts fixed, int dim) {
  return is_exact(fixed) ? TT_MIN(counting_run(counter, dim), tt_alignment_of(~fixed->bounds.least)) : 0;
}

static tt_axis_bits add_axis(facts a, facts b, int dim, bool subtract) {
  tt_axis_bits x = a->dims[dim], y = b->dims[dim];
  int contiguous = TT_MAX(TT_MIN(x.contiguous, y.constant), subtract ? 0 : TT_MIN(x.constant, y.contiguous));
  int constant = TT_MAX(TT_MIN(x.constant, y.constant), subtract ? TT_MIN(x.contiguous, y.contiguous) : 0);
  // A difference of two runs is the same at every place as at their starts.
  int at = subtract && !contiguous ? constant : contiguous;
  int offset = tt_facts_alignment(b, dim, at) + tt_facts_unit(a->type);
  return make_axis(contiguous, TT_MIN(tt_facts_alignment(a, dim, at), offset), constant);
}

static tt_axis_bits multiply_axis(facts a, facts b, int dim) {
  if (is_exactly(a, 1) || is_exactly(b, 1))
    return (is_exactly(a, 1) ? b : a)->dims[dim];
  return make_axis(0, tt_facts_alignment(a, dim, 0) + tt_facts_alignment(b, dim, 0), common_constancy(a, b, dim));
}

static tt_axis_bits divide_axis(facts a, facts b, int dim, bool rounds_down) {
  if (is_exactly(b, 1))
    return a->dims[dim];
  int aligned = 0;
  if (is_exact(b) && tt_is_power_of_two(b->bounds.least))
    aligned = TT_MAX(tt_facts_alignment(a, dim, 0) - tt_log2((uint64_t)b->bounds.least), 0);
  return make_axis(0, aligned, TT_MAX(common_constancy(a, b, dim), rounds_down ? run_against(a, b, dim) : 0));
}

static tt_axis_bits remainder_axis(facts a, facts b, int dim, bool rounds_down) {
  if (!a->presumed && !b->presumed && a->bounds.least >= 0 && a->bounds.most < b->bounds.least)
    return a->dims[dim];
  int contiguous = rounds_down ? run_against(a, b, dim) : 0;
  return make_axis(contiguous, common_alignment(a, b, dim, contiguous), common_constancy(a, b, dim));
}

static tt_axis_bits and_axis(facts a, facts b, int dim) {
  int contiguous = TT_MAX(run_against_last(a, b, dim), run_against_last(b, a, dim));
  int cleared = TT_MAX(run_against(a, b, dim), run_against(b, a, dim));
  return make_axis(contiguous, TT_MAX(tt_facts_alignment(a, dim, contiguous), tt_facts_alignment(b, dim, contiguous)),
                   TT_MAX(common_constancy(a, b, dim), cleared));
}

static tt_axis_bits or_axis(facts a, facts b, int dim) {
  int contiguous = TT_MAX(run_against(a, b, dim), run_against(b, a, dim));
  return make_axis(contiguous, common_alignment(a, b, dim, contiguous), common_constancy(a, b, dim));
}

static int known_shift(facts amount) {
  int64_t n = amount->bounds.least;
  return is_exact(amount) && n >= 0 && n < tt_element_bits(amount->type) ? (int)n : -1;
}

static tt_axis_bits shift_axis(facts a, facts b, int dim, bool left) {
  int shift = known_shift(b), aligned = tt_facts_alignment(a, dim, 0), constant = common_constancy(a, b, dim);
  if (!shift)
    return a->dims[dim];
  if (left)
    return make_axis(0, aligned + TT_MAX(shift, 0), constant);
  if (shift < 0)
    return make_axis(0, 0, constant);
  return make_axis(0, TT_MAX(aligned - shift, 0), TT_MAX(constant, TT_MIN(counting_run(a, dim), shift)));
}

/// The runs in which a < b has one answer.
static int order_run(facts a, facts b, int dim) {
  int one_counts = TT_MAX(run_against(a, b, dim), run_against_last(b, a, dim));
  return TT_MAX(one_counts, TT_MIN(counting_run(a, dim), counting_run(b, dim)));
}

static int comparison_run(tt_int_predicate predicate, facts a, facts b, int dim) {
  switch (predicate) {
  case TT_CMPI_EQ:
  case TT_CMPI_NE: return TT_MIN(counting_run(a, dim), counting_run(b, dim));
  case TT_CMPI_SLT:
  case TT_CMPI_SGE:
  case TT_CMPI_ULT:
  case TT_CMPI_UGE: return order_run(a, b, dim);
  default: return order_run(b, a, dim);
  }
}

static tt_axis_bits cast_axis(facts a, tt_type *to, int dim, bool is_signed) {
  int contiguous = a->dims[dim].contiguous, width = tt_element_bits(a->type);
  if (tt_facts_unit(a->type) != tt_facts_unit(to) || tt_is_float_like(to))
    contiguous = 0;
  else if (width < tt_element_bits(to) && (width < 32 || !is_signed))
    contiguous = counting_run(a, dim);
  return make_axis(contiguous, tt_is_float_like(to) ? 0 : tt_facts_alignment(a, dim, contiguous),
                   a->dims[dim].constant);
}

static tt_axis_bits offset_axis(facts pointers, facts offsets, int dim) {
  tt_axis_facts wide = *offsets;
  wide.dims[dim] = cast_axis(offsets, tt_i64(offsets->type->ctx), dim, true);
  return add_axis(pointers, &wide, dim, false);
}

static tt_axis_bits result_axis(const tt_op *op, facts a, int dim, bool natural) {
  facts b = a + 1;
  if (op->kind == TT_TRITON_ADDPTR)
    return offset_axis(a, b, dim);
  switch (op->info->eval) {
  case TT_EVAL_ADDI: return add_axis(a, b, dim, false);
  case TT_EVAL_SUBI: return add_axis(a, b, dim, true);
  case TT_EVAL_MULI: return multiply_axis(a, b, dim);
  case TT_EVAL_DIVSI: return divide_axis(a, b, dim, natural || a->bounds.least >= 0);
  case TT_EVAL_DIVUI: return divide_axis(a, b, dim, true);
  case TT_EVAL_FLOORDIVSI: return divide_axis(a, b, dim, b->bounds.least > 0);
  case TT_EVAL_REMSI: return remainder_axis(a, b, dim, natural || a->bounds.least >= 0);
  case TT_EVAL_REMUI: return remainder_axis(a, b, dim, true);
  case TT_EVAL_ANDI: return and_axis(a, b, dim);
  case TT_EVAL_ORI:
  case TT_EVAL_XORI: return or_axis(a, b, dim);
  case TT_EVAL_SHLI: return shift_axis(a, b, dim, true);
  case TT_EVAL_SHRSI:
  case TT_EVAL_SHRUI: return shift_axis(a, b, dim, false);
  case TT_EVAL_MINSI:
  case TT_EVAL_MINUI:
  case TT_EVAL_MAXSI:
  case TT_EVAL_MAXUI: return tt_facts_either(a, b, dim, TT_MAX(order_run(a, b, dim), common_constancy(a, b, dim)));
  case TT_EVAL_CMPI:
    return make_axis(0, 0, TT_MAX(common_constancy(a, b, dim), comparison_run(tt_arith_cmpi_predicate(op), a, b, dim)));
  case TT_EVAL_SELECT:
    return is_exact(a) ? a[a->bounds.least ? 1 : 2].dims[dim] : tt_facts_either(b, a + 2, dim, a->dims[dim].constant);
  case TT_EVAL_EXTUI: return cast_axis(a, tt_result(op)->type, dim, a->bounds.least >= 0);
  case TT_EVAL_EXTSI:
  case TT_EVAL_TRUNCI:
  case TT_EVAL_BITCAST: return cast_axis(a, tt_result(op)->type, dim, true);
  default: break;
  }
  int constant = TT_MOST_ALIGNED;
  for (int i = 0; i < op->num_operands; i++)
    constant = TT_MIN(constant, a[i].dims[dim].constant);
  return make_axis(0, 0, constant);
}

// Bounds.

/// The largest factor or term that leaves a position a position.
enum { SMALL = TT_MAX_TENSOR_ELEMENTS * 16 };

bool tt_is_moderate(tt_bounds x) { return x.least >= 0 && (x.position || x.most <= SMALL); }

static bool makes_position(tt_bounds a, tt_bounds b) {
  return tt_is_moderate(a) && tt_is_moderate(b) && (a.position || b.position);
}

tt_bounds tt_bounds_either(tt_bounds a, tt_bounds b) {
  return (tt_bounds){TT_MIN(a.least, b.least), TT_MAX(a.most, b.most), makes_position(a, b)};
}

static tt_bounds fit(__int128_t least, __int128_t most, bool position, tt_bounds all) {
  position &= all.most >= INT32_MAX && least <= all.most;
  if (least < all.least || (most > all.most && !position))
    return all;
  return (tt_bounds){(int64_t)least, (int64_t)TT_MIN(most, all.most), position};
}

static tt_bounds product_bounds(tt_bounds a, tt_bounds b, tt_bounds all) {
  __int128_t p = (__int128_t)a.least * b.least, q = (__int128_t)a.least * b.most;
  __int128_t r = (__int128_t)a.most * b.least, s = (__int128_t)a.most * b.most;
  return fit(TT_MIN(TT_MIN(p, q), TT_MIN(r, s)), TT_MAX(TT_MAX(p, q), TT_MAX(r, s)), makes_position(a, b), all);
}

static tt_bounds less_bounds(tt_bounds a, tt_bounds b, bool negate) {
  if (a.most < b.least || a.least >= b.most) {
    bool answer = (a.most < b.least) != negate;
    return (tt_bounds){answer, answer, false};
  }
  return (tt_bounds){0, 1, false};
}

static tt_bounds comparison_bounds(tt_int_predicate predicate, tt_bounds a, tt_bounds b) {
  switch (predicate) {
  case TT_CMPI_SLT:
  case TT_CMPI_SGE: return less_bounds(a, b, predicate == TT_CMPI_SGE);
  case TT_CMPI_SGT:
  case TT_CMPI_SLE: return less_bounds(b, a, predicate == TT_CMPI_SLE);
  case TT_CMPI_EQ:
  case TT_CMPI_NE:
    if (a.most < b.least || b.most < a.least)
      return (tt_bounds){predicate == TT_CMPI_NE, predicate == TT_CMPI_NE, false};
    break;
  default:
    if (a.least >= 0 && b.least >= 0)
      return comparison_bounds(predicate - TT_CMPI_ULT + TT_CMPI_SLT, a, b);
  }
  return (tt_bounds){0, 1, false};
}

/// For the ops that are understood only on operands that are not negative.
static tt_bounds natural_bounds(tt_scalar_op eval, tt_bounds a, facts rhs, tt_bounds all) {
  tt_bounds b = rhs->bounds;
  int shift = known_shift(rhs);
  switch (eval) {
  case TT_EVAL_DIVSI:
  case TT_EVAL_DIVUI:
  case TT_EVAL_FLOORDIVSI:
    return b.least < 0 ? all : (tt_bounds){a.least / TT_MAX(b.most, 1), a.most / TT_MAX(b.least, 1), a.position};
  case TT_EVAL_REMSI:
  case TT_EVAL_REMUI: return (tt_bounds){0, b.least > 0 ? TT_MIN(a.most, b.most - 1) : a.most, a.position};
  case TT_EVAL_SHLI:
    return shift < 0 || shift > 62 ? all : product_bounds(a, (tt_bounds){1LL << shift, 1LL << shift, false}, all);
  case TT_EVAL_SHRSI:
  case TT_EVAL_SHRUI: return shift < 0 ? all : (tt_bounds){a.least >> shift, a.most >> shift, a.position};
  case TT_EVAL_ORI:
  case TT_EVAL_XORI:
    if (b.least < 0)
      return all;
    return (tt_bounds){0, (int64_t)((UINT64_C(2) << tt_log2((uint64_t)(a.most | b.most | 1))) - 1),
                       makes_position(a, b)};
  default: return all;
  }
}

static tt_bounds binary_bounds(const tt_op *op, tt_bounds a, facts rhs, tt_bounds all) {
  tt_bounds b = rhs->bounds;
  switch (op->info->eval) {
  case TT_EVAL_ADDI: return fit((__int128_t)a.least + b.least, (__int128_t)a.most + b.most, makes_position(a, b), all);
  case TT_EVAL_SUBI: return fit((__int128_t)a.least - b.most, (__int128_t)a.most - b.least, false, all);
  case TT_EVAL_MULI: return product_bounds(a, b, all);
  case TT_EVAL_MINSI: return (tt_bounds){TT_MIN(a.least, b.least), TT_MIN(a.most, b.most), makes_position(a, b)};
  case TT_EVAL_MAXSI: return (tt_bounds){TT_MAX(a.least, b.least), TT_MAX(a.most, b.most), makes_position(a, b)};
  case TT_EVAL_CMPI: return comparison_bounds(tt_arith_cmpi_predicate(op), a, b);
  case TT_EVAL_ANDI:
    if (a.least < 0 && b.least < 0)
      return all;
    return (tt_bounds){0, TT_MIN(a.least < 0 ? all.most : a.most, b.least < 0 ? all.most : b.most), false};
  default: return a.least < 0 ? all : natural_bounds(op->info->eval, a, rhs, all);
  }
}

static tt_bounds result_bounds(const tt_op *op, facts a, tt_bounds all) {
  int width = tt_element_bits(a->type);
  switch (op->info->eval) {
  case TT_EVAL_SELECT:
    return is_exact(a) ? a[a->bounds.least ? 1 : 2].bounds : tt_bounds_either(a[1].bounds, a[2].bounds);
  case TT_EVAL_EXTUI:
    if (a->bounds.least < 0)
      return fit(0, ((__int128_t)1 << width) - 1, false, all);
    return fit(a->bounds.least, a->bounds.most, a->bounds.position, all);
  case TT_EVAL_EXTSI:
  case TT_EVAL_TRUNCI: return width == 1 ? all : fit(a->bounds.least, a->bounds.most, a->bounds.position, all);
  default:
    return op->num_operands == 2 && width > 1 && tt_is_integer_like(a->type) ? binary_bounds(op, a->bounds, a + 1, all)
                                                                             : all;
  }
}

void tt_elementwise_facts(const tt_op *op, facts operands, bool natural, tt_axis_facts *result) {
  for (int dim = 0; dim < tt_facts_rank(result->type); dim++)
    result->dims[dim] = result_axis(op, operands, dim, natural);
  if (!tt_is_integer_like(result->type))
    return;
  tt_bounds all = result->bounds;
  result->bounds = result_bounds(op, operands, all);
  // A sum or product that may overflow is cut off at the type's largest number.
  bool grows = op->info->eval == TT_EVAL_ADDI || op->info->eval == TT_EVAL_MULI || op->info->eval == TT_EVAL_SHLI ||
               op->info->eval == TT_EVAL_TRUNCI;
  result->presumed = grows && result->bounds.position && result->bounds.most == all.most;
}
