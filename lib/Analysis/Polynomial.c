// A polynomial is a sorted list of terms, so equal ones look the same. The order follows the ids of values.

#include "tt/Analysis/Polynomial.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF.h"

#include <inttypes.h>
#include <string.h>

static int compare_symbols(tt_symbol a, tt_symbol b) {
  if (a.kind != b.kind)
    return (int)a.kind - (int)b.kind;
  return a.kind == TT_SYMBOL_INDEX ? a.dim - b.dim : a.value->id - b.value->id;
}

/// Higher degrees come first.
static int compare_factors(const tt_term *a, const tt_term *b) {
  int order = b->degree - a->degree;
  for (int i = 0; !order && i < a->degree; i++)
    order = compare_symbols(a->factors[i], b->factors[i]);
  return order;
}

static bool multiply_terms(const tt_term *a, const tt_term *b, tt_term *product) {
  product->degree = a->degree + b->degree;
  if (product->degree > TT_MAX_DEGREE || __builtin_mul_overflow(a->coefficient, b->coefficient, &product->coefficient))
    return false;
  for (int i = 0, j = 0, k = 0; k < product->degree; k++) {
    bool from_a = j == b->degree || (i < a->degree && compare_symbols(a->factors[i], b->factors[j]) <= 0);
    product->factors[k] = from_a ? a->factors[i++] : b->factors[j++];
  }
  return true;
}

static bool divide_terms(const tt_term *a, const tt_term *divisor, tt_term *quotient) {
  if (a->coefficient % divisor->coefficient)
    return false;
  *quotient = (tt_term){.coefficient = a->coefficient / divisor->coefficient};
  int matched = 0;
  for (int i = 0; i < a->degree; i++) {
    if (matched < divisor->degree && !compare_symbols(a->factors[i], divisor->factors[matched]))
      matched++;
    else
      quotient->factors[quotient->degree++] = a->factors[i];
  }
  return matched == divisor->degree;
}

static int count_uniform_factors(const tt_term *term) {
  int count = 0;
  while (count < term->degree && term->factors[count].kind == TT_SYMBOL_UNIFORM)
    count++;
  return count;
}

tt_term tt_term_uniform_part(const tt_term *term) {
  tt_term part = *term;
  part.degree = count_uniform_factors(term);
  return part;
}

tt_term tt_term_varying_part(const tt_term *term) {
  tt_term part = {.coefficient = 1};
  for (int i = count_uniform_factors(term); i < term->degree; i++)
    part.factors[part.degree++] = term->factors[i];
  return part;
}

/// A polynomial in the making.
typedef struct sum {
  int count;
  bool too_large;
  tt_term terms[TT_MAX_TERMS];
} sum;

static void begin(sum *s, tt_poly *first) {
  s->too_large = false;
  s->count = first ? first->count : 0;
  if (first)
    memcpy(s->terms, first->terms, sizeof(tt_term) * first->count);
}

static void add_term(sum *s, const tt_term *term) {
  int at = 0, order = 1;
  while (at < s->count && (order = compare_factors(&s->terms[at], term)) < 0)
    at++;
  if (!order) {
    s->too_large |= __builtin_add_overflow(s->terms[at].coefficient, term->coefficient, &s->terms[at].coefficient);
  } else if (s->count == TT_MAX_TERMS) {
    s->too_large = true;
  } else {
    memmove(&s->terms[at + 1], &s->terms[at], sizeof(tt_term) * (s->count++ - at));
    s->terms[at] = *term;
  }
}

static void add_product(sum *s, const tt_term *term, tt_poly *a) {
  for (int i = 0; i < a->count; i++) {
    tt_term product;
    if (multiply_terms(term, &a->terms[i], &product))
      add_term(s, &product);
    else
      s->too_large = true;
  }
}

/// No coefficient is INT64_MIN, so that each can be negated and divided.
static tt_poly *finish(const sum *s, tt_arena *arena) {
  if (s->too_large)
    return NULL;
  struct tt_poly *a = tt_arena_alloc(arena, sizeof(*a) + sizeof(tt_term) * s->count);
  a->arena = arena;
  for (int i = 0; i < s->count; i++) {
    if (s->terms[i].coefficient == INT64_MIN)
      return NULL;
    if (s->terms[i].coefficient)
      a->terms[a->count++] = s->terms[i];
  }
  return a;
}

tt_poly *tt_poly_term(tt_arena *arena, const tt_term *term) {
  sum s;
  begin(&s, NULL);
  add_term(&s, term);
  return finish(&s, arena);
}

tt_poly *tt_poly_constant(tt_arena *arena, int64_t number) {
  return tt_poly_term(arena, &(tt_term){.coefficient = number});
}

tt_poly *tt_poly_symbol(tt_arena *arena, tt_symbol symbol) { return tt_poly_term(arena, &(tt_term){1, 1, {symbol}}); }

static tt_poly *add_multiple(tt_poly *a, int64_t factor, tt_poly *b) {
  if (!a || !b)
    return NULL;
  if (!b->count)
    return a;
  sum s;
  begin(&s, a);
  add_product(&s, &(tt_term){.coefficient = factor}, b);
  return finish(&s, a->arena);
}

tt_poly *tt_poly_add(tt_poly *a, tt_poly *b) { return add_multiple(a, 1, b); }
tt_poly *tt_poly_sub(tt_poly *a, tt_poly *b) { return add_multiple(a, -1, b); }
tt_poly *tt_poly_plus(tt_poly *a, int64_t number) { return a ? tt_poly_add(a, tt_poly_constant(a->arena, number)) : a; }

tt_poly *tt_poly_mul(tt_poly *a, tt_poly *b) {
  if (!a || !b)
    return NULL;
  sum s;
  begin(&s, NULL);
  for (int i = 0; i < a->count; i++)
    add_product(&s, &a->terms[i], b);
  return finish(&s, a->arena);
}

tt_poly *tt_poly_substitute(tt_poly *a, tt_symbol symbol, tt_poly *replacement) {
  if (!a || !replacement)
    return NULL;
  const tt_term single = {1, 1, {symbol}};
  sum s;
  begin(&s, NULL);
  for (int i = 0; i < a->count; i++) {
    tt_term rest = a->terms[i], quotient;
    tt_poly *power = NULL;
    for (; divide_terms(&rest, &single, &quotient); rest = quotient)
      if (!(power = power ? tt_poly_mul(power, replacement) : replacement))
        return NULL;
    if (power)
      add_product(&s, &rest, power);
    else
      add_term(&s, &rest);
  }
  return finish(&s, a->arena);
}

tt_poly *tt_poly_quotient(tt_poly *a, tt_poly *divisor) {
  if (!a || !divisor)
    return NULL;
  sum s;
  begin(&s, NULL);
  tt_poly *rest = a;
  for (int i = 0; divisor->count && i < a->count; i++) {
    tt_term candidate;
    if (!divide_terms(&a->terms[i], &divisor->terms[0], &candidate))
      continue;
    if (divisor->count > 1) {
      tt_poly *less = tt_poly_sub(rest, tt_poly_mul(tt_poly_term(a->arena, &candidate), divisor));
      if (!less || less->count != rest->count - divisor->count)
        continue;
      rest = less;
    }
    add_term(&s, &candidate);
  }
  return finish(&s, a->arena);
}

tt_poly *tt_poly_coefficient(tt_poly *a, const tt_term *term) {
  if (!a)
    return NULL;
  tt_term wanted = tt_term_varying_part(term);
  sum s;
  begin(&s, NULL);
  for (int i = 0; i < a->count; i++) {
    tt_term varying = tt_term_varying_part(&a->terms[i]), uniform = tt_term_uniform_part(&a->terms[i]);
    if (!compare_factors(&varying, &wanted))
      add_term(&s, &uniform);
  }
  return finish(&s, a->arena);
}

tt_poly *tt_poly_uniform_part(tt_poly *a) { return tt_poly_coefficient(a, &(tt_term){.coefficient = 1}); }

bool tt_poly_equal(tt_poly *a, tt_poly *b) {
  if (!a || !b || a->count != b->count)
    return false;
  for (int i = 0; i < a->count; i++)
    if (a->terms[i].coefficient != b->terms[i].coefficient || compare_factors(&a->terms[i], &b->terms[i]))
      return false;
  return true;
}

bool tt_poly_match_int(tt_poly *a, int64_t *number) {
  if (!a || (a->count && a->terms[0].degree))
    return false;
  *number = a->count ? a->terms[0].coefficient : 0;
  return true;
}

bool tt_poly_is_int(tt_poly *a, int64_t number) {
  int64_t actual;
  return tt_poly_match_int(a, &actual) && actual == number;
}

bool tt_poly_is_uniform(tt_poly *a) {
  for (int i = 0; a && i < a->count; i++)
    if (count_uniform_factors(&a->terms[i]) < a->terms[i].degree)
      return false;
  return a != NULL;
}

bool tt_poly_has_kind(tt_poly *a, tt_symbol_kind kind) {
  for (int i = 0; a && i < a->count; i++)
    for (int j = 0; j < a->terms[i].degree; j++)
      if (a->terms[i].factors[j].kind == kind)
        return true;
  return false;
}

bool tt_poly_is_invariant(tt_poly *a, const tt_op *loop) {
  for (int i = 0; a && i < a->count; i++)
    for (int j = 0; j < a->terms[i].degree; j++)
      if (a->terms[i].factors[j].value && tt_is_defined_within(a->terms[i].factors[j].value, loop))
        return false;
  return a != NULL;
}

/// The distance between two values of a counter may exceed the signed range, but never the unsigned one.
static tt_value *build_trips(tt_builder *b, tt_symbol symbol, const tt_map *map) {
  tt_op *loop = symbol.value->block->region->op;
  tt_value *lower = tt_mapped(map, tt_scf_for_lower(loop)), *step = tt_mapped(map, tt_scf_for_step(loop));
  if (symbol.kind == TT_SYMBOL_TRIP)
    return tt_arith_divui(b, tt_arith_subi(b, tt_mapped(map, symbol.value), lower), step);
  tt_value *end = tt_arith_maxsi(b, tt_mapped(map, tt_scf_for_upper(loop)), lower);
  return tt_arith_ceildivui(b, tt_arith_subi(b, end, lower), step);
}

static tt_value *build_term(tt_builder *b, const tt_term *term, int64_t coefficient, tt_type *type, const tt_map *map) {
  tt_value *product = NULL;
  for (int i = 0; i < term->degree; i++) {
    tt_symbol symbol = term->factors[i];
    bool counts_trips = symbol.kind == TT_SYMBOL_TRIP || symbol.kind == TT_SYMBOL_TRIPS;
    tt_value *factor = tt_cast_int(b, counts_trips ? build_trips(b, symbol, map) : tt_mapped(map, symbol.value), type);
    product = product ? tt_arith_muli(b, product, factor) : factor;
  }
  if (product && coefficient == 1)
    return product;
  tt_value *constant = tt_constant_int(b, type, coefficient);
  return product ? tt_arith_muli(b, product, constant) : constant;
}

tt_value *tt_poly_build(tt_builder *b, tt_poly *a, tt_type *type, const tt_map *map) {
  tt_value *total = NULL;
  for (int i = 0; i < a->count; i++) {
    int64_t coefficient = a->terms[i].coefficient;
    bool subtract = total && coefficient < 0;
    tt_value *term = build_term(b, &a->terms[i], subtract ? -coefficient : coefficient, type, map);
    total = !total ? term : subtract ? tt_arith_subi(b, total, term) : tt_arith_addi(b, total, term);
  }
  return total ? total : tt_constant_int(b, type, 0);
}

static void print_symbol(tt_symbol symbol, const char *const *names, tt_text *out) {
  if (symbol.kind == TT_SYMBOL_INDEX) {
    tt_text_printf(out, "i%d", symbol.dim);
  } else if (symbol.kind == TT_SYMBOL_TRIP || symbol.kind == TT_SYMBOL_TRIPS) {
    tt_text_puts(out, symbol.kind == TT_SYMBOL_TRIP ? "trip(" : "trips(");
    tt_text_puts(out, names[symbol.value->id]);
    tt_text_puts(out, ")");
  } else {
    tt_text_puts(out, names[symbol.value->id]);
  }
}

void tt_poly_print(tt_poly *a, const char *const *names, tt_text *out) {
  if (!a->count)
    tt_text_puts(out, "0");
  for (int i = 0; i < a->count; i++) {
    const tt_term *term = &a->terms[i];
    bool negative = term->coefficient < 0;
    int64_t magnitude = negative ? -term->coefficient : term->coefficient;
    tt_text_puts(out, i ? (negative ? " - " : " + ") : (negative ? "-" : ""));
    if (magnitude != 1 || !term->degree)
      tt_text_printf(out, "%" PRId64 "%s", magnitude, term->degree ? "*" : "");
    for (int j = 0; j < term->degree; j++) {
      tt_text_puts(out, j ? "*" : "");
      print_symbol(term->factors[j], names, out);
    }
  }
}
