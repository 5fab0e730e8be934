// Reads one element of an integer or pointer tensor as a polynomial, by walking from the value to its operands.
//
// Sums and products are right modulo 2^n whether they wrap or not. Only where a value is widened, compared or added to
// a pointer must the polynomial lie in the type's range, and there an assumption is recorded. A scalar that is no sum
// or product is a symbol, so scalars always have a form.

#include "IndexForms.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"

#include <string.h>

enum { MAX_DEPTH = 200, MAX_CONDITIONS = 64 };

static bool follows_from_arguments(tt_tile_analysis *analysis, const tt_value *value, int depth);

static bool op_follows_from_arguments(tt_tile_analysis *analysis, const tt_op *op, int depth) {
  if (op->kind == TT_ARITH_CONSTANT || op->kind == TT_TRITON_GET_NUM_PROGRAMS)
    return true;
  if (op->kind >> 8 != TT_ARITH_CONSTANT >> 8 || op->info->eval == TT_EVAL_NONE || op->kind == TT_ARITH_BITCAST)
    return false;
  for (int i = 0; i < op->num_operands; i++)
    if (!follows_from_arguments(analysis, op->operands[i], depth + 1))
      return false;
  return true;
}

static bool follows_from_arguments(tt_tile_analysis *analysis, const tt_value *value, int depth) {
  if (!tt_is_scalar_integer(value->type) || depth > MAX_DEPTH)
    return false;
  if (!value->op)
    return value->block == analysis->kernel->regions[0].first;
  const void *known = tt_map_get(&analysis->uniform, value);
  if (!known) {
    known = op_follows_from_arguments(analysis, value->op, depth) ? (const void *)value : analysis->kernel;
    tt_map_put(&analysis->uniform, value, known);
  }
  return known == value;
}

bool tt_is_uniform(tt_tile_analysis *analysis, const tt_value *value) {
  return follows_from_arguments(analysis, value, 0);
}

tt_op *tt_loop_counted_by(const tt_value *value) {
  tt_op *owner = value->block ? value->block->region->op : NULL;
  return owner && owner->kind == TT_SCF_FOR && value->index == 0 ? owner : NULL;
}

int64_t tt_divisibility_hint(const tt_value *value) {
  tt_op *owner = value->op ? value->op : value->block->region->op;
  tt_attr *hint = NULL;
  if (value->op && owner->num_results == 1)
    hint = tt_op_attr(owner, "tt.divisibility");
  else if (tt_has_trait(owner, TT_TRAIT_FUNCTION) && value->block == owner->regions[0].first)
    hint = tt_function_arg_attr(owner, value->index, "tt.divisibility");
  uint64_t number = hint && hint->kind == TT_ATTR_DENSE ? tt_dense_at(hint, 0) : (uint64_t)tt_attr_int_or(hint, 1);
  return number && number <= INT32_MAX ? (int64_t)(number & -number) : 1;
}

tt_form_reader *tt_form_reader_create(tt_tile_analysis *analysis) {
  tt_form_reader *reader = TT_NEW(analysis->arena, tt_form_reader);
  *reader = (tt_form_reader){.analysis = analysis, .forms = {.arena = analysis->arena}};
  return reader;
}

tt_poly *tt_scalar_poly(tt_tile_analysis *analysis, tt_value *value, tt_assumption **assumptions) {
  tt_form_reader *reader = tt_form_reader_create(analysis);
  tt_poly *poly = tt_read_form(reader, value, (tt_element_view){0}).poly;
  if (assumptions)
    *assumptions = reader->assumptions;
  return poly;
}

static tt_form fail(tt_form_reader *reader, const char *why) {
  if (!reader->failure)
    reader->failure = why;
  return (tt_form){0};
}

static tt_form constant_form(tt_form_reader *reader, int64_t number) {
  return (tt_form){.poly = tt_poly_constant(reader->analysis->arena, number)};
}

static tt_poly *symbol_poly(tt_form_reader *reader, tt_symbol_kind kind, tt_value *value) {
  return tt_poly_symbol(reader->analysis->arena, (tt_symbol){kind, 0, value});
}

static tt_form combine(tt_poly *(*apply)(tt_poly *, tt_poly *), tt_form a, tt_form b) {
  return (tt_form){apply(a.poly, b.poly), a.base, a.clamped || b.clamped};
}

void tt_assume(tt_form_reader *reader, tt_poly *value, int64_t min, int64_t max, bool if_unmasked) {
  int64_t number;
  if (tt_poly_match_int(value, &number) && min <= number && number <= max)
    return;
  for (tt_assumption *old = reader->assumptions; old; old = old->next)
    if (old->min >= min && old->max <= max && old->if_unmasked <= if_unmasked && tt_poly_equal(old->value, value))
      return;
  tt_assumption assumption = {value, min, max, if_unmasked, .next = reader->assumptions};
  reader->assumptions = tt_arena_copy(reader->analysis->arena, &assumption, sizeof(assumption));
}

static bool is_one_value(tt_poly *a, int bits) {
  const tt_term *term = a->terms;
  return a->count == 1 && term->coefficient == 1 && term->degree == 1 && term->factors[0].kind <= TT_SYMBOL_VARYING &&
         tt_element_bits(term->factors[0].value->type) <= bits;
}

/// A form that is exactly the value, which is assumed to be at least `min`.
static tt_form read_at_least(tt_form_reader *reader, tt_value *value, tt_element_view view, int64_t min) {
  int bits = tt_element_bits(value->type);
  if (bits < 8)
    return fail(reader, "an index is computed from a condition");
  tt_form form = tt_read_form(reader, value, view);
  int64_t max = INT64_MAX >> (64 - bits);
  if (form.poly && (min > -max - 1 || !is_one_value(form.poly, bits)))
    tt_assume(reader, form.poly, TT_MAX(min, -max - 1), max, view.if_unmasked);
  return form;
}

static tt_form read_exact(tt_form_reader *reader, tt_value *value, tt_element_view view) {
  return read_at_least(reader, value, view, INT64_MIN);
}

static tt_element_view everywhere(tt_element_view view) {
  view.if_unmasked = false;
  return view;
}

static bool view_through_reshape(const tt_op *op, tt_element_view view, tt_element_view *source) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  for (int s = 0, d = 0; s < from->rank; s++) {
    while (d < to->rank && to->shape[d] == 1)
      d++;
    if (from->shape[s] != 1 && (d == to->rank || to->shape[d] != from->shape[s]))
      return false;
    source->dims[s] = from->shape[s] == 1 ? TT_INDEX_ZERO : view.dims[d++];
  }
  return !tt_triton_reshape_allow_reorder(op);
}

/// If `op` only rearranges or repeats its operand, finds the operand's element.
static bool view_through(const tt_op *op, tt_element_view view, tt_element_view *source) {
  if (op->num_operands != 1 || op->operands[0]->type->rank > TT_MAX_TILE_RANK)
    return false;
  tt_type *from = op->operands[0]->type;
  *source = (tt_element_view){.if_unmasked = view.if_unmasked};
  switch (op->kind) {
  case TT_TRITON_SPLAT: return true;
  case TT_TRITON_BROADCAST:
    for (int d = 0; d < from->rank; d++)
      source->dims[d] = from->shape[d] == 1 ? TT_INDEX_ZERO : view.dims[d];
    return true;
  case TT_TRITON_EXPAND_DIMS:
    for (int d = 0; d < from->rank; d++)
      source->dims[d] = view.dims[d + (d >= tt_triton_expand_dims_axis(op))];
    return true;
  case TT_TRITON_TRANS:
    for (int d = 0; d < from->rank; d++)
      source->dims[tt_triton_trans_order(op).at[d]] = view.dims[d];
    return true;
  case TT_TRITON_RESHAPE: return view_through_reshape(op, view, source);
  default: return false;
  }
}

static void add_inequality(tt_form_reader *reader, tt_inequality **list, tt_inequality inequality) {
  inequality.next = *list;
  *list = tt_arena_copy(reader->analysis->arena, &inequality, sizeof(inequality));
}

/// The form of a value that equals `index` where index < limit.
static tt_form clamp(tt_form_reader *reader, tt_form index, tt_form limit) {
  if (!index.poly || !limit.poly || tt_poly_has_kind(limit.poly, TT_SYMBOL_INDEX) || index.clamped || limit.clamped)
    return fail(reader, "an index is limited by a value that differs along its tile");
  add_inequality(reader, &reader->clamps, (tt_inequality){.small = index.poly, .large = limit.poly});
  index.clamped = true;
  return index;
}

static tt_form read_remainder(tt_form_reader *reader, const tt_op *op, tt_element_view view) {
  tt_form index = read_at_least(reader, op->operands[0], everywhere(view), 0);
  return clamp(reader, index, read_at_least(reader, op->operands[1], everywhere(view), 1));
}

static tt_form read_minimum(tt_form_reader *reader, const tt_op *op, tt_element_view view) {
  tt_form a = read_exact(reader, op->operands[0], everywhere(view));
  tt_form b = read_exact(reader, op->operands[1], everywhere(view));
  bool swapped = a.poly && !tt_poly_has_kind(a.poly, TT_SYMBOL_INDEX);
  return clamp(reader, swapped ? b : a, combine(tt_poly_add, swapped ? a : b, constant_form(reader, 1)));
}

/// A floor must never be reached.
static tt_form read_maximum(tt_form_reader *reader, const tt_op *op, tt_element_view view) {
  int64_t floor;
  if (!tt_match_int(op->operands[1], &floor) || floor <= INT32_MIN)
    return fail(reader, "an index is raised to a floor that is not a small constant");
  return read_at_least(reader, op->operands[0], everywhere(view), floor);
}

/// where(x < n, x, anything), or where(x >= n, anything, x)
static tt_form read_select(tt_form_reader *reader, const tt_op *op, tt_element_view view) {
  tt_mask_form mask = tt_read_mask(reader, tt_arith_select_condition(op), everywhere(view));
  const tt_inequality *condition = mask.conditions;
  if (mask.incomplete || mask.clamped || !condition || condition->next)
    return fail(reader, "an index is chosen by a condition");
  bool is_opposite = tt_poly_has_kind(condition->large, TT_SYMBOL_INDEX);
  tt_poly *small = is_opposite ? condition->large : condition->small;
  tt_poly *large = is_opposite ? tt_poly_plus(condition->small, 1) : condition->large;
  tt_form index =
      tt_read_form(reader, (is_opposite ? tt_arith_select_false_value : tt_arith_select_true_value)(op), view);
  tt_poly *excess = tt_poly_sub(small, index.poly);
  if (!tt_poly_is_uniform(excess))
    return fail(reader, "an index is chosen by a condition");
  return clamp(reader, index, (tt_form){.poly = tt_poly_sub(large, excess)});
}

static tt_form read_range(tt_form_reader *reader, const tt_op *op, tt_element_view view) {
  tt_form start = constant_form(reader, tt_triton_make_range_start(op));
  if (view.dims[0] == TT_INDEX_ZERO || tt_result(op)->type->shape[0] == 1)
    return start;
  if (view.dims[0] == TT_INDEX_ANY)
    return (tt_form){0};
  return (tt_form){.poly = tt_poly_add(start.poly, tt_poly_symbol(start.poly->arena, tt_index_symbol(view.dims[0])))};
}

static tt_form read_pointer_step(tt_form_reader *reader, tt_value *offset, tt_element_view view) {
  // Addresses wrap as 64-bit integers do.
  return tt_element_bits(offset->type) == 64 ? tt_read_form(reader, offset, view) : read_exact(reader, offset, view);
}

/// What each trip adds to a carried value, if that is all that the loop does to it.
static tt_poly *read_increment(tt_form_reader *reader, tt_op *loop, int index, tt_element_view view) {
  tt_value *carried = tt_scf_for_carried(loop).at[index], *value = tt_scf_for_yield(loop)->operands[index];
  tt_form total = constant_form(reader, 0);
  while (value != carried) {
    const tt_op *op = value->op;
    if (!op || (op->kind != TT_TRITON_ADDPTR && op->kind != TT_ARITH_ADDI && op->kind != TT_ARITH_SUBI))
      return NULL;
    int rest =
        op->kind == TT_ARITH_ADDI && (op->operands[1] == carried || !tt_is_defined_within(op->operands[0], loop));
    tt_form step = (op->kind == TT_TRITON_ADDPTR ? read_pointer_step : tt_read_form)(reader, op->operands[!rest], view);
    total = combine(op->kind == TT_ARITH_SUBI ? tt_poly_sub : tt_poly_add, total, step);
    value = op->operands[rest];
  }
  return total.clamped ? NULL : total.poly;
}

/// increment * trip, in terms of the counter if possible, since that is how masks count.
static tt_poly *advance_so_far(tt_form_reader *reader, tt_op *loop, tt_poly *increment) {
  tt_value *counter = tt_scf_for_counter(loop);
  tt_poly *step = read_exact(reader, tt_scf_for_step(loop), (tt_element_view){0}).poly;
  tt_poly *ratio = tt_poly_quotient(increment, step);
  if (!tt_poly_equal(tt_poly_mul(ratio, step), increment))
    return tt_poly_mul(increment, symbol_poly(reader, TT_SYMBOL_TRIP, counter));
  tt_poly *lower = read_exact(reader, tt_scf_for_lower(loop), (tt_element_view){0}).poly;
  return tt_poly_mul(ratio, tt_poly_sub(symbol_poly(reader, TT_SYMBOL_VARYING, counter), lower));
}

static tt_form read_carried(tt_form_reader *reader, tt_op *loop, int index, bool after_loop, tt_element_view view) {
  tt_poly *increment = tt_scf_for_unsigned_cmp(loop) ? NULL : read_increment(reader, loop, index, everywhere(view));
  bool steady = tt_poly_is_invariant(increment, loop);
  if (!steady && (!reader->is_window || !increment || tt_poly_has_kind(increment, TT_SYMBOL_INDEX)))
    return fail(reader, "a loop does not advance its pointers or offsets by the same amount on each trip");
  tt_form form = tt_read_form(reader, tt_scf_for_inits(loop).at[index], view);
  tt_value *value = after_loop ? loop->results[index] : tt_scf_for_carried(loop).at[index];
  if (!steady && tt_is_scalar_integer(value->type))
    return (tt_form){0};
  tt_poly *advance = !steady ? symbol_poly(reader, TT_SYMBOL_VARYING, value)
                     : after_loop
                         ? tt_poly_mul(increment, symbol_poly(reader, TT_SYMBOL_TRIPS, tt_scf_for_counter(loop)))
                         : advance_so_far(reader, loop, increment);
  form.poly = tt_poly_add(form.poly, advance);
  return form;
}

static tt_form read_argument(tt_form_reader *reader, tt_value *value, tt_element_view view) {
  tt_op *owner = value->block->region->op;
  if (owner->kind == TT_SCF_FOR && value->index > 0)
    return read_carried(reader, owner, value->index - 1, false, view);
  if (value->block == reader->analysis->kernel->regions[0].first && value->type->kind == TT_TYPE_POINTER)
    return (tt_form){constant_form(reader, 0).poly, value, false};
  return fail(reader, "its pointers pass through a branch or a while loop");
}

static tt_form read_binary(tt_form_reader *reader, const tt_op *op, tt_element_view view) {
  tt_form a = tt_read_form(reader, op->operands[0], view);
  if (!a.poly)
    return a;
  tt_form b = (op->kind == TT_TRITON_ADDPTR ? read_pointer_step : tt_read_form)(reader, op->operands[1], view);
  return combine(op->kind == TT_ARITH_MULI ? tt_poly_mul : op->kind == TT_ARITH_SUBI ? tt_poly_sub : tt_poly_add, a, b);
}

static tt_form read_shift(tt_form_reader *reader, const tt_op *op, tt_element_view view) {
  int64_t amount;
  if (!tt_match_int(op->operands[1], &amount) || amount < 0 || amount >= tt_element_bits(tt_result(op)->type) - 1)
    return fail(reader, "an index is shifted by a variable amount");
  return combine(tt_poly_mul, tt_read_form(reader, op->operands[0], view), constant_form(reader, INT64_C(1) << amount));
}

static bool is_kept_start(tt_form_reader *reader, const tt_op *op) {
  if (!reader->keeps_starts || (op->kind != TT_ARITH_EXTSI && op->kind != TT_TRITON_SPLAT))
    return false;
  const tt_value *start = op->operands[0];
  return tt_is_scalar_integer(start->type) && tt_element_bits(start->type) == 32 &&
         !tt_is_uniform(reader->analysis, start);
}

tt_value *tt_remainder_divisor(const tt_op *op) {
  const tt_op *product = op->kind == TT_ARITH_SUBI ? tt_defined_by(op->operands[1], TT_ARITH_MULI) : NULL;
  for (int i = 0; product && i < 2; i++) {
    const tt_op *quotient = tt_defined_by(product->operands[i], TT_ARITH_DIVSI);
    if (quotient && quotient->operands[0] == op->operands[0] && quotient->operands[1] == product->operands[!i])
      return product->operands[!i];
  }
  return NULL;
}

static tt_form read_result(tt_form_reader *reader, tt_value *value, tt_element_view view) {
  tt_op *op = value->op;
  if (is_kept_start(reader, op))
    return (tt_form){.poly = symbol_poly(reader, TT_SYMBOL_VARYING, op->operands[0])};
  tt_element_view source;
  if (view_through(op, view, &source))
    return tt_read_form(reader, op->operands[0], source);
  bool is_tensor = tt_is_tensor(value->type);
  if (reader->is_window && value->type->kind == TT_TYPE_POINTER &&
      (op->kind == TT_TRITON_INT_TO_PTR || op->kind == TT_TRITON_LOAD))
    return (tt_form){constant_form(reader, 0).poly, value, false};
  switch (op->kind) {
  case TT_TRITON_MAKE_RANGE: return read_range(reader, op, view);
  case TT_ARITH_SUBI: return !is_tensor && tt_remainder_divisor(op) ? (tt_form){0} : read_binary(reader, op, view);
  case TT_TRITON_ADDPTR:
  case TT_ARITH_ADDI:
  case TT_ARITH_MULI: return read_binary(reader, op, view);
  case TT_ARITH_SHLI: return read_shift(reader, op, view);
  case TT_ARITH_TRUNCI: return tt_read_form(reader, op->operands[0], view);
  case TT_ARITH_EXTSI: return read_exact(reader, op->operands[0], view);
  case TT_ARITH_EXTUI: return read_at_least(reader, op->operands[0], view, 0);
  case TT_ARITH_REMSI:
  case TT_ARITH_REMUI: return is_tensor ? read_remainder(reader, op, view) : (tt_form){0};
  case TT_ARITH_MINSI: return is_tensor ? read_minimum(reader, op, view) : (tt_form){0};
  case TT_ARITH_MAXSI: return is_tensor ? read_maximum(reader, op, view) : (tt_form){0};
  case TT_ARITH_SELECT: return is_tensor ? read_select(reader, op, view) : fail(reader, "a condition chooses its base");
  case TT_SCF_FOR: return read_carried(reader, op, value->index, true, view);
  case TT_TRITON_LOAD: return fail(reader, "its pointers or indices are loaded from memory");
  default: return fail(reader, tt_arena_printf(reader->analysis->arena, "its address goes through %s", op->info->name));
  }
}

typedef struct known_form {
  tt_element_view view;
  tt_form form;
  struct known_form *next;
} known_form;

static tt_form symbol_form(tt_form_reader *reader, tt_value *value) {
  if (!tt_is_scalar_integer(value->type))
    return (tt_form){0};
  bool uniform = tt_is_uniform(reader->analysis, value);
  return (tt_form){.poly = symbol_poly(reader, uniform ? TT_SYMBOL_UNIFORM : TT_SYMBOL_VARYING, value)};
}

tt_form tt_read_form(tt_form_reader *reader, tt_value *value, tt_element_view view) {
  int64_t number;
  if (tt_match_int(value, &number))
    return constant_form(reader, number);
  known_form *first = tt_map_get(&reader->forms, value);
  for (known_form *known = first; known; known = known->next)
    if (!memcmp(&known->view, &view, sizeof(view)))
      return known->form;

  // The entry is made first, to end the walk when a carried value leads back to itself.
  known_form *known = TT_NEW(reader->analysis->arena, known_form);
  *known = (known_form){view, symbol_form(reader, value), first};
  tt_map_put(&reader->forms, value, known);
  if (reader->depth == MAX_DEPTH)
    return known->form;
  const char *failure = reader->failure;
  reader->depth++;
  tt_form form = value->op ? read_result(reader, value, view) : read_argument(reader, value, view);
  reader->depth--;
  if (form.poly)
    known->form = form;
  if (known->form.poly)
    reader->failure = failure;
  return known->form;
}

static void read_comparison(tt_form_reader *reader, const tt_op *op, tt_element_view view, tt_mask_form *mask) {
  tt_int_predicate predicate = tt_arith_cmpi_predicate(op);
  if (predicate == TT_CMPI_EQ || predicate == TT_CMPI_NE) {
    mask->incomplete = true;
    return;
  }
  bool is_unsigned = predicate >= TT_CMPI_ULT;
  if (is_unsigned)
    predicate -= TT_CMPI_ULT - TT_CMPI_SLT;
  bool swapped = predicate == TT_CMPI_SGT || predicate == TT_CMPI_SGE;
  tt_form small = read_exact(reader, op->operands[swapped], view);
  tt_form large = read_at_least(reader, op->operands[!swapped], view, is_unsigned ? 0 : INT64_MIN);
  if (predicate == TT_CMPI_SLE || predicate == TT_CMPI_SGE)
    large.poly = tt_poly_plus(large.poly, 1);
  if (!tt_poly_sub(large.poly, small.poly)) {
    mask->incomplete = true;
    return;
  }
  mask->clamped |= small.clamped || large.clamped;
  int bits = tt_element_bits(op->operands[0]->type);
  add_inequality(reader, &mask->conditions, (tt_inequality){small.poly, large.poly, bits, op, view, NULL});
  if (is_unsigned)
    add_inequality(reader, &mask->conditions,
                   (tt_inequality){constant_form(reader, -1).poly, small.poly, bits, op, view, NULL});
}

static void read_conjuncts(tt_form_reader *reader, tt_value *value, tt_element_view view, tt_mask_form *mask,
                           int *budget);

/// Whether `given` makes `condition` hold for all the elements of a mask of `type`.
static bool holds_throughout(const tt_inequality *given, const tt_inequality *condition, tt_type *type,
                             tt_element_view view) {
  tt_poly *spare =
      tt_poly_sub(tt_poly_sub(condition->large, condition->small), tt_poly_sub(given->large, given->small));
  for (int d = 0; spare && d < type->rank; d++) {
    int64_t step;
    tt_symbol index = tt_index_symbol(view.dims[d]);
    if (view.dims[d] >= 0 && tt_poly_match_int(tt_poly_quotient(spare, tt_poly_symbol(spare->arena, index)), &step))
      spare = tt_poly_substitute(spare, index, tt_poly_constant(spare->arena, step < 0 ? type->shape[d] - 1 : 0));
  }
  int64_t least;
  return tt_poly_match_int(spare, &least) && least >= 0;
}

/// `mask | is_whole` is the mask, if the scalar says no more than that all of the mask holds. A window's guard would
/// not check that the scalar's arithmetic is exact.
static void read_disjunction(tt_form_reader *reader, const tt_op *op, tt_element_view view, tt_mask_form *mask,
                             int *budget) {
  tt_mask_form whole = {.incomplete = true};
  tt_inequality *earlier = mask->conditions;
  if (!reader->is_window && tt_defined_by(op->operands[1], TT_TRITON_SPLAT)) {
    whole.incomplete = false;
    read_conjuncts(reader, op->operands[1], view, &whole, budget);
    read_conjuncts(reader, op->operands[0], view, mask, budget);
  }
  mask->incomplete |= whole.incomplete;
  for (const tt_inequality *condition = mask->conditions; condition != earlier; condition = condition->next) {
    bool holds = false;
    for (const tt_inequality *given = whole.conditions; given; given = given->next)
      holds |= !mask->clamped && holds_throughout(given, condition, tt_result(op)->type, view);
    mask->incomplete |= !holds;
  }
  if (mask->incomplete) // its conditions must still be true wherever it is
    mask->conditions = earlier;
}

static void read_conjuncts(tt_form_reader *reader, tt_value *value, tt_element_view view, tt_mask_form *mask,
                           int *budget) {
  tt_element_view source;
  while (value->op && view_through(value->op, view, &source)) {
    value = value->op->operands[0];
    view = source;
  }
  if (tt_defined_by(value, TT_ARITH_ANDI) && --*budget > 0) {
    read_conjuncts(reader, value->op->operands[0], view, mask, budget);
    read_conjuncts(reader, value->op->operands[1], view, mask, budget);
  } else if (tt_defined_by(value, TT_ARITH_ORI) && --*budget > 0) {
    read_disjunction(reader, value->op, view, mask, budget);
  } else if (tt_defined_by(value, TT_ARITH_CMPI)) {
    read_comparison(reader, value->op, view, mask);
  } else if (!tt_is_int(value, 1)) {
    mask->incomplete = true;
  }
}

tt_mask_form tt_read_mask(tt_form_reader *reader, tt_value *mask, tt_element_view view) {
  tt_mask_form form = {0};
  int budget = MAX_CONDITIONS;
  if (mask)
    read_conjuncts(reader, mask, view, &form, &budget);
  return form;
}

bool tt_mask_implies(const tt_mask_form *mask, const tt_inequality *condition) {
  tt_poly *slack = tt_poly_sub(condition->large, condition->small);
  for (const tt_inequality *own = mask->conditions; own && !mask->clamped; own = own->next)
    if (tt_poly_equal(tt_poly_sub(own->large, own->small), slack))
      return true;
  return false;
}
