// A program id lies within the grid, a counter within its loop's bounds, and a uniform value is computed outright.
// Other ops get their intervals from their operands', with the condition that they do not wrap. A value that depends
// on memory may be anything that its type holds. The branches around a place, and tl.assume, narrow the values that
// they compare.

#include "Intervals.h"
#include "tt/IR/Dialect/LLVM.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"

enum { MAX_DEPTH = 200, MAX_NESTING = 8 };

tt_intervals tt_intervals_create(tt_guard *guard, tt_tile_analysis *analysis, const tt_variant_builder *v) {
  tt_intervals all = {guard, analysis, .copies = {.arena = guard->arena}, .known = {.arena = guard->arena}};
  tt_values parameters = tt_block_args(v->kernel->regions[0].first);
  for (int i = 0; i < parameters.count; i++)
    tt_map_put(&all.copies, parameters.at[i], tt_launch_parameter(v, parameters.at[i]));
  for (tt_program_axis axis = TT_AXIS_X; axis <= TT_AXIS_Z; axis++)
    all.grid[axis] = tt_triton_get_num_programs(guard->b, axis);
  return all;
}

void tt_intervals_move_to(tt_intervals *all, tt_op *place) {
  all->place = place;
  all->known = (tt_map){.arena = all->guard->arena};
}

static tt_interval point(tt_value *number) { return (tt_interval){number, number}; }
static int64_t type_max(tt_type *type) { return INT64_MAX >> (64 - tt_element_bits(type)); }

static tt_interval anything(tt_guard *g, tt_type *type) {
  tt_value *low = tt_guard_unknown(g, -type_max(type) - 1);
  return (tt_interval){low, tt_guard_unknown(g, type_max(type))};
}

static bool is_unknown(tt_guard *g, tt_interval a) {
  return tt_guard_is_unknown(g, a.low) || tt_guard_is_unknown(g, a.high);
}

static bool is_natural(tt_guard *g, const tt_value *number) { return tt_guard_knows(g, number, 0, INT64_MAX); }

typedef tt_value *binary(tt_guard *g, tt_value *a, tt_value *b);

/// For an operation that grows with both operands.
static tt_interval each_end(tt_guard *g, binary *apply, tt_interval a, tt_interval b) {
  tt_value *low = apply(g, a.low, b.low);
  return (tt_interval){low, apply(g, a.high, b.high)};
}

static tt_interval reversed(tt_interval a) { return (tt_interval){a.high, a.low}; }

static tt_interval hull(tt_guard *g, tt_interval a, tt_interval b) {
  tt_value *low = tt_guard_min(g, a.low, b.low);
  return (tt_interval){low, tt_guard_max(g, a.high, b.high)};
}

static tt_interval scale(tt_guard *g, tt_interval a, tt_value *factor) {
  tt_interval ends = each_end(g, tt_guard_mul, a, point(factor));
  if (is_natural(g, factor))
    return ends;
  return tt_guard_knows(g, factor, INT64_MIN, 0) ? reversed(ends) : hull(g, ends, reversed(ends));
}

static tt_interval multiply(tt_guard *g, tt_interval a, tt_interval b) {
  if (is_natural(g, a.low) && is_natural(g, b.low))
    return each_end(g, tt_guard_mul, a, b);
  if (a.low == a.high)
    return scale(g, b, a.low);
  tt_interval by_low = scale(g, a, b.low);
  return b.low == b.high ? by_low : hull(g, by_low, scale(g, a, b.high));
}

static tt_interval at_least(tt_guard *g, tt_interval a, int64_t min) {
  tt_value *low = tt_require_at_least(g, a.low, min);
  return (tt_interval){low, tt_guard_max(g, a.high, tt_guard_constant(g, min))};
}

static tt_interval divide(tt_guard *g, tt_interval a, tt_interval b) {
  b = at_least(g, b, 1);
  tt_interval ends = each_end(g, tt_guard_div, a, reversed(b));
  return is_natural(g, a.low) ? ends : hull(g, ends, each_end(g, tt_guard_div, a, b));
}

static tt_interval remainder_of(tt_guard *g, tt_interval a, tt_interval b) {
  tt_value *zero = tt_guard_constant(g, 0), *largest = tt_guard_plus(g, at_least(g, b, 1).high, -1);
  tt_value *low = tt_guard_min(g, a.low, zero), *high = tt_guard_max(g, a.high, zero);
  low = tt_guard_max(g, low, tt_guard_sub(g, zero, largest));
  return (tt_interval){low, tt_guard_min(g, high, largest)};
}

/// The interval of a result that wraps in `type`.
static tt_interval without_wrapping(tt_guard *g, tt_interval a, tt_type *type) {
  int64_t max = type_max(type);
  if (is_unknown(g, a) && !(tt_guard_knows(g, a.low, -max - 1, max) && tt_guard_knows(g, a.high, -max - 1, max)))
    return anything(g, type);
  tt_require_at_least(g, a.low, -max - 1);
  tt_require_at_most(g, a.high, max);
  return a;
}

static tt_value *copy_uniform(tt_intervals *all, tt_value *value) {
  if (tt_defined_by(value, TT_TRITON_GET_NUM_PROGRAMS))
    return all->grid[tt_triton_get_num_programs_axis(value->op)];
  if (!tt_map_get(&all->copies, value)) {
    for (int i = 0; i < value->op->num_operands; i++)
      tt_map_put(&all->copies, value->op->operands[i], copy_uniform(all, value->op->operands[i]));
    tt_clone(all->guard->b, value->op, &all->copies);
  }
  return tt_map_get(&all->copies, value);
}

static tt_value *uniform_input(tt_intervals *all, tt_value *value) {
  return tt_guard_input(all->guard, copy_uniform(all, value), value->op ? 1 : tt_divisibility_hint(value));
}

/// From 0 to the number of the last trip. A loop that makes no trip counts as making one.
static tt_interval trip_interval(tt_intervals *all, const tt_op *loop) {
  tt_guard *g = all->guard;
  tt_interval lower = tt_value_interval(all, tt_scf_for_lower(loop)),
              upper = tt_value_interval(all, tt_scf_for_upper(loop));
  tt_interval step = tt_value_interval(all, tt_scf_for_step(loop));
  tt_value *zero = tt_guard_constant(g, 0), *distance = tt_guard_plus(g, tt_guard_sub(g, upper.high, lower.low), -1);
  return (tt_interval){zero, tt_guard_div(g, tt_guard_max(g, distance, zero), step.low)};
}

static tt_interval counter_interval(tt_intervals *all, const tt_op *loop) {
  tt_guard *g = all->guard;
  tt_interval lower = tt_value_interval(all, tt_scf_for_lower(loop)),
              upper = tt_value_interval(all, tt_scf_for_upper(loop));
  tt_interval step = at_least(g, tt_value_interval(all, tt_scf_for_step(loop)), 1);
  if (tt_scf_for_unsigned_cmp(loop)) {
    tt_require_at_least(g, lower.low, 0);
    tt_require_at_least(g, upper.low, 0);
  }
  if (lower.low != lower.high || step.low != step.high)
    return (tt_interval){lower.low, tt_guard_max(g, lower.low, tt_guard_plus(g, upper.high, -1))};
  return (tt_interval){lower.low, tt_guard_add(g, lower.low, tt_guard_mul(g, trip_interval(all, loop).high, step.low))};
}

static tt_interval power_of_two(tt_guard *g, const tt_op *shift) {
  int64_t amount;
  if (!tt_match_int(shift->operands[1], &amount) || amount < 0 || amount >= tt_element_bits(tt_result(shift)->type) - 1)
    return (tt_interval){0};
  return point(tt_guard_constant(g, INT64_C(1) << amount));
}

/// No interval if the op is not modelled.
static tt_interval binary_interval(tt_intervals *all, const tt_op *op) {
  tt_guard *g = all->guard;
  tt_type *type = tt_result(op)->type;
  tt_value *divisor = tt_remainder_divisor(op);
  tt_interval a = tt_value_interval(all, op->operands[0]), none = {0};
  tt_interval b = tt_value_interval(all, divisor ? divisor : op->operands[1]);
  if (op->kind == TT_ARITH_MINSI || op->kind == TT_ARITH_MAXSI)
    return each_end(g, op->kind == TT_ARITH_MINSI ? tt_guard_min : tt_guard_max, a, b);
  if (op->kind == TT_ARITH_ANDI && is_natural(g, b.low))
    return (tt_interval){tt_guard_constant(g, 0), b.high};
  if (op->kind == TT_ARITH_SHLI || op->kind == TT_ARITH_SHRSI || op->kind == TT_ARITH_SHRUI)
    b = power_of_two(g, op);
  bool unknown = !b.low || is_unknown(g, a) || is_unknown(g, b);
  if (!b.low || (unknown && tt_element_bits(type) > 32))
    return none;
  switch (divisor ? TT_ARITH_REMSI : op->kind) {
  case TT_ARITH_ADDI: return without_wrapping(g, each_end(g, tt_guard_add, a, b), type);
  case TT_ARITH_SUBI: return without_wrapping(g, each_end(g, tt_guard_sub, a, reversed(b)), type);
  case TT_ARITH_SHLI:
  case TT_ARITH_MULI: return without_wrapping(g, multiply(g, a, b), type);
  case TT_ARITH_DIVSI: return is_unknown(g, b) ? none : divide(g, a, b);
  case TT_ARITH_REMSI: return is_unknown(g, b) ? none : remainder_of(g, a, b);
  case TT_ARITH_SHRSI:
  case TT_ARITH_SHRUI:
  case TT_ARITH_FLOORDIVSI:
  case TT_ARITH_DIVUI: return unknown ? none : divide(g, at_least(g, a, 0), b);
  case TT_ARITH_REMUI: return unknown ? none : remainder_of(g, at_least(g, a, 0), b);
  default: return none;
  }
}

static tt_interval either_interval(tt_intervals *all, tt_value *a, tt_value *b) {
  tt_interval first = tt_value_interval(all, a);
  return hull(all->guard, first, tt_value_interval(all, b));
}

static tt_interval cast_interval(tt_intervals *all, const tt_op *op) {
  tt_guard *g = all->guard;
  if (op->kind == TT_ARITH_EXTUI && tt_element_bits(op->operands[0]->type) == 1) {
    tt_value *zero = tt_guard_constant(g, 0);
    return (tt_interval){zero, tt_guard_constant(g, 1)};
  }
  tt_interval a = tt_value_interval(all, op->operands[0]);
  if (op->kind != TT_ARITH_EXTUI)
    return without_wrapping(g, a, tt_result(op)->type);
  return is_unknown(g, a) ? (tt_interval){0} : at_least(g, a, 0);
}

static tt_interval result_interval(tt_intervals *all, tt_value *value) {
  tt_guard *g = all->guard;
  const tt_op *op = value->op;
  switch (op->kind) {
  case TT_TRITON_GET_PROGRAM_ID: {
    tt_value *zero = tt_guard_constant(g, 0),
             *size = tt_guard_input(g, all->grid[tt_triton_get_program_id_axis(op)], 1);
    return (tt_interval){zero, tt_guard_max(g, tt_guard_plus(g, size, -1), zero)};
  }
  case TT_TRITON_MAKE_RANGE: {
    tt_value *first = tt_guard_constant(g, tt_triton_make_range_start(op));
    return (tt_interval){first, tt_guard_constant(g, tt_triton_make_range_end(op) - 1)};
  }
  case TT_TRITON_SPLAT:
  case TT_TRITON_BROADCAST:
  case TT_TRITON_EXPAND_DIMS: return tt_value_interval(all, op->operands[0]);
  case TT_ARITH_EXTSI:
  case TT_ARITH_EXTUI:
  case TT_ARITH_TRUNCI:
  case TT_ARITH_INDEX_CAST: return cast_interval(all, op);
  case TT_ARITH_SELECT: return either_interval(all, op->operands[1], op->operands[2]);
  case TT_SCF_IF:
    return either_interval(all, op->regions[0].first->last->operands[value->index],
                           op->regions[1].first->last->operands[value->index]);
  default:
    if (op->num_operands == 2 && op->num_results == 1 && op->operands[0]->type == value->type &&
        op->operands[1]->type == value->type)
      return binary_interval(all, op);
    return (tt_interval){0};
  }
}

/// For a value that a loop advances by the same amount on each trip.
static tt_interval carried_interval(tt_intervals *all, tt_value *value) {
  tt_assumption *assumptions;
  tt_poly *sum = tt_is_tensor(value->type) ? NULL : tt_scalar_poly(all->analysis, value, &assumptions);
  if (!sum || tt_poly_equal(sum, tt_poly_symbol(sum->arena, (tt_symbol){TT_SYMBOL_VARYING, 0, value})))
    return (tt_interval){0};
  for (; assumptions; assumptions = assumptions->next) {
    tt_interval a = tt_interval_of(all, assumptions->value, NULL);
    if (is_unknown(all->guard, a))
      return (tt_interval){0};
    tt_require_at_least(all->guard, a.low, assumptions->min);
    tt_require_at_most(all->guard, a.high, assumptions->max);
  }
  return without_wrapping(all->guard, tt_interval_of(all, sum, NULL), value->type);
}

static bool has_negative_factor(const tt_value *value, int depth) {
  int64_t number;
  const tt_op *product = depth < MAX_NESTING ? tt_defined_by(value, TT_ARITH_MULI) : NULL;
  if (!product)
    return tt_match_int(value, &number) && number < 0;
  return has_negative_factor(product->operands[0], depth + 1) || has_negative_factor(product->operands[1], depth + 1);
}

static tt_interval compute_interval(tt_intervals *all, tt_value *value) {
  int64_t number;
  if (tt_element_bits(value->type) == 1)
    return (tt_interval){0};
  if (tt_match_int(value, &number))
    return point(tt_guard_constant(all->guard, number));
  // Inputs are required not to be negative, which would be too much to ask of a sum, or of a negated size.
  bool is_sum = tt_defined_by(value, TT_ARITH_ADDI) || tt_defined_by(value, TT_ARITH_SUBI);
  if (!is_sum && !has_negative_factor(value, 0) && tt_is_uniform(all->analysis, value))
    return point(uniform_input(all, value));
  if (tt_loop_counted_by(value))
    return counter_interval(all, tt_loop_counted_by(value));
  return value->op && value->op->kind != TT_SCF_FOR ? result_interval(all, value) : carried_interval(all, value);
}

/// Whether `condition` is `truth` whenever the place runs.
static bool is_given(tt_intervals *all, const tt_value *condition, bool truth, int depth) {
  TT_FOR_USES (use, condition) {
    const tt_op *op = use->op;
    if (op->kind == TT_LLVM_INTR_ASSUME && truth && tt_ancestor_in_block(all->place, op->block))
      return true;
    if (op->kind == TT_SCF_IF && op->regions[!truth].first &&
        tt_ancestor_in_block(all->place, op->regions[!truth].first))
      return true;
    if (op->kind == (truth ? TT_ARITH_ANDI : TT_ARITH_ORI) && depth < MAX_NESTING &&
        is_given(all, tt_result(op), truth, depth + 1))
      return true;
  }
  return false;
}

static tt_interval narrow(tt_intervals *all, tt_interval a, const tt_use *use) {
  tt_guard *g = all->guard;
  tt_int_predicate predicate = tt_arith_cmpi_predicate(use->op);
  bool holds = is_given(all, tt_result(use->op), true, 0);
  if (predicate < TT_CMPI_SLT || predicate > TT_CMPI_SGE || (!holds && !is_given(all, tt_result(use->op), false, 0)))
    return a;
  bool is_below = ((predicate <= TT_CMPI_SLE) == holds) == (use->index == 0);
  bool strictly = (predicate == TT_CMPI_SLT || predicate == TT_CMPI_SGT) == holds;
  tt_interval other = tt_value_interval(all, use->op->operands[!use->index]);
  if (tt_guard_is_unknown(g, is_below ? other.high : other.low))
    return a;
  if (is_below)
    return (tt_interval){a.low,
                         tt_guard_max(g, tt_guard_min(g, a.high, tt_guard_plus(g, other.high, -strictly)), a.low)};
  a.low = tt_guard_max(g, a.low, tt_guard_plus(g, other.low, strictly));
  return (tt_interval){a.low, tt_guard_max(g, a.high, a.low)};
}

tt_interval tt_value_interval(tt_intervals *all, tt_value *value) {
  tt_interval *known = tt_map_get(&all->known, value);
  if (known)
    return *known;
  tt_interval a = ++all->depth < MAX_DEPTH ? compute_interval(all, value) : (tt_interval){0};
  if (!a.low)
    a = anything(all->guard, value->type);
  known = tt_arena_copy(all->guard->arena, &a, sizeof(a));
  tt_map_put(&all->known, value, known);
  if (all->depth < MAX_DEPTH && !tt_is_uniform(all->analysis, value))
    TT_FOR_USES (use, value)
      if (use->op->kind == TT_ARITH_CMPI)
        *known = narrow(all, *known, use);
  all->depth--;
  return *known;
}

tt_value *tt_uniform_number(tt_intervals *all, tt_poly *a) {
  tt_guard *g = all->guard;
  tt_value *total = tt_guard_constant(g, 0);
  for (const tt_term *term = a->terms; term < a->terms + a->count; term++) {
    tt_value *product = tt_guard_constant(g, term->coefficient);
    for (int i = 0; i < term->degree; i++)
      product = tt_guard_mul(g, product, uniform_input(all, term->factors[i].value));
    total = tt_guard_add(g, total, product);
  }
  return total;
}

static tt_interval symbol_interval(tt_intervals *all, tt_symbol symbol, const tt_interval *indices) {
  if (symbol.kind == TT_SYMBOL_INDEX)
    return indices[symbol.dim];
  if (symbol.kind == TT_SYMBOL_VARYING)
    return tt_value_interval(all, symbol.value);
  tt_interval trips = trip_interval(all, tt_loop_counted_by(symbol.value));
  trips.high = tt_guard_plus(all->guard, trips.high, symbol.kind == TT_SYMBOL_TRIPS);
  return without_wrapping(all->guard, trips, symbol.value->type);
}

/// Takes from `*a` the terms that have the varying factors of its first term, and returns their coefficient.
static tt_poly *take_first_group(tt_poly **a, tt_term *varying) {
  *varying = tt_term_varying_part(&(*a)->terms[0]);
  tt_poly *coefficient = tt_poly_coefficient(*a, varying);
  *a = tt_poly_sub(*a, tt_poly_mul(coefficient, tt_poly_term(coefficient->arena, varying)));
  return coefficient;
}

/// lower + step * trip, which equals a counter but for wrapping.
static tt_poly *counter_poly(tt_intervals *all, tt_op *loop) {
  tt_poly *trip = tt_poly_symbol(all->guard->arena, (tt_symbol){TT_SYMBOL_TRIP, 0, tt_scf_for_counter(loop)});
  tt_poly *lower = tt_scalar_poly(all->analysis, tt_scf_for_lower(loop), NULL);
  return tt_poly_add(lower, tt_poly_mul(tt_scalar_poly(all->analysis, tt_scf_for_step(loop), NULL), trip));
}

static tt_interval sum_of_terms(tt_intervals *all, tt_poly *a, const tt_interval *indices) {
  tt_guard *g = all->guard;
  tt_interval total = point(tt_guard_constant(g, 0));
  g->impossible |= !a;
  while (a && a->count) {
    tt_term varying;
    tt_value *coefficient = tt_uniform_number(all, take_first_group(&a, &varying));
    tt_interval product = point(tt_guard_constant(g, 1));
    for (int i = 0; i < varying.degree; i++)
      product = multiply(g, product, symbol_interval(all, varying.factors[i], indices));
    total = each_end(g, tt_guard_add, total, scale(g, product, coefficient));
  }
  return total;
}

/// The loop whose counter a term subtracts, else NULL. Triton writes a descending loop so.
static tt_op *loop_counted_down(const tt_term *term) {
  bool is_symbol = term->degree == 1 && term->factors[0].kind == TT_SYMBOL_VARYING;
  return is_symbol && term->coefficient < 0 ? tt_loop_counted_by(term->factors[0].value) : NULL;
}

/// `a` in the last trip of a loop that it counts down in, if the loop's end varies, as it does in causal attention.
/// There the end may cancel, which the intervals of the terms do not show. Else NULL.
static tt_poly *at_last_trip(tt_intervals *all, tt_poly *a, const tt_term *term) {
  tt_op *loop = loop_counted_down(term);
  if (!loop || tt_scf_for_unsigned_cmp(loop) || tt_is_uniform(all->analysis, tt_scf_for_upper(loop)) ||
      !tt_poly_is_int(tt_poly_quotient(a, tt_poly_symbol(a->arena, term->factors[0])), term->coefficient))
    return NULL;
  tt_assumption *assumptions;
  tt_poly *end = tt_scalar_poly(all->analysis, tt_scf_for_upper(loop), &assumptions);
  if (assumptions ||
      is_unknown(all->guard, without_wrapping(all->guard, sum_of_terms(all, end, NULL), tt_scf_for_upper(loop)->type)))
    return NULL;
  return tt_poly_substitute(a, term->factors[0], tt_poly_plus(end, -1));
}

tt_interval tt_interval_of(tt_intervals *all, tt_poly *a, const tt_interval *indices) {
  tt_interval total = sum_of_terms(all, a, indices);
  for (int i = 0; a && i < a->count && !is_unknown(all->guard, total); i++) {
    tt_poly *last = at_last_trip(all, a, &a->terms[i]);
    tt_value *low = last ? sum_of_terms(all, last, indices).low : NULL;
    if (low && !tt_guard_is_unknown(all->guard, low))
      total.low = tt_guard_max(all->guard, total.low, low);
  }
  return total;
}

static void require_multiple(tt_intervals *all, tt_poly *a, int64_t divisor, int depth);

/// Requires it of the values that a counter, a sum or a choice is made of. False for other symbols.
static bool require_symbol_multiple(tt_intervals *all, tt_symbol symbol, int64_t divisor, int depth) {
  if (symbol.kind != TT_SYMBOL_VARYING || depth == MAX_NESTING)
    return false;
  tt_op *loop = tt_loop_counted_by(symbol.value), *op = symbol.value->op;
  if (loop) {
    require_multiple(all, counter_poly(all, loop), divisor, depth + 1);
    return true;
  }
  tt_poly *sum = tt_scalar_poly(all->analysis, symbol.value, NULL);
  if (!tt_poly_equal(sum, tt_poly_symbol(all->guard->arena, symbol))) {
    require_multiple(all, sum, divisor, depth + 1);
    return true;
  }
  if (!op || (op->kind != TT_ARITH_MINSI && op->kind != TT_ARITH_MAXSI && op->kind != TT_ARITH_SELECT))
    return false;
  for (int i = op->num_operands - 2; i < op->num_operands; i++)
    require_multiple(all, tt_scalar_poly(all->analysis, op->operands[i], NULL), divisor, depth + 1);
  return true;
}

static void require_multiple(tt_intervals *all, tt_poly *a, int64_t divisor, int depth) {
  all->guard->impossible |= !a;
  while (a && a->count) {
    tt_term varying;
    tt_poly *coefficient = take_first_group(&a, &varying);
    int64_t needed = divisor, number;
    for (int i = 0; i < varying.degree; i++)
      if (varying.factors[i].kind == TT_SYMBOL_VARYING)
        needed = TT_MAX(needed / tt_divisibility_hint(varying.factors[i].value), 1);
    if (needed == 1)
      continue;
    if (tt_poly_match_int(coefficient, &number) && number % needed && varying.degree == 1 &&
        require_symbol_multiple(all, varying.factors[0], needed / (number & -number), depth))
      continue;
    tt_require_multiple(all->guard, tt_uniform_number(all, coefficient), needed);
  }
}

/// A descending loop's counter starts at its end, such as -1, so by itself it is no multiple.
static tt_poly *count_from_bounds(tt_intervals *all, tt_poly *a) {
  tt_poly *result = a;
  for (const tt_term *term = a->terms; term < a->terms + a->count; term++) {
    tt_op *loop = loop_counted_down(term);
    result = loop ? tt_poly_substitute(result, term->factors[0], counter_poly(all, loop)) : result;
  }
  return result;
}

void tt_require_poly_multiple(tt_intervals *all, tt_poly *a, int64_t divisor) {
  require_multiple(all, a ? count_from_bounds(all, a) : NULL, divisor, 0);
}
