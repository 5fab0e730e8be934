// Ops are built without the folders, so that each number has its facts, and equal ops are built once.

#include "Guard.h"
#include "tt/IR/Dialect/Triton.h"

#include <stdlib.h>

typedef __int128 wide;

// Numbers stay within LARGE. Operands are required to be within SAFE where a result might not.
#define LARGE (INT64_C(1) << 62)
#define SAFE (INT64_C(1) << 60)

typedef struct facts {
  wide min, max;
  int zeros; // low bits
  bool unknown;
} facts;

tt_guard tt_guard_create(tt_builder *b, tt_arena *arena) {
  return (tt_guard){.b = b, .arena = arena, .facts = {.arena = arena}, .constants = {.arena = arena}};
}

void tt_guard_destroy(tt_guard *g) { arrfree(g->conditions); }

void tt_guard_roll_back(tt_guard *g, int count) {
  while (arrlen(g->conditions) > count)
    (void)arrpop(g->conditions);
  g->impossible = false;
}

static bool tests_pointer(const tt_value *condition) {
  const tt_op *test = tt_defined_by(condition, TT_ARITH_CMPI);
  const tt_op *low = test ? tt_defined_by(test->operands[0], TT_ARITH_ANDI) : NULL;
  return low && tt_defined_by(low->operands[0], TT_TRITON_PTR_TO_INT);
}

/// Pointers come last, since a launch with the sizes of the one before repeats only what depends on those.
tt_value *tt_guard_build(tt_guard *g) {
  tt_value *all = NULL;
  for (int of_pointers = 0; of_pointers < 2; of_pointers++)
    for (int i = 0; i < arrlen(g->conditions); i++)
      if (tests_pointer(g->conditions[i]) == of_pointers)
        all = all ? tt_arith_andi(g->b, all, g->conditions[i]) : g->conditions[i];
  return all ? all : tt_constant_bool(g->b, true);
}

typedef struct stored_facts {
  int64_t min, max;
  int zeros;
  bool unknown;
} stored_facts;

static facts facts_of(tt_guard *g, const tt_value *a) {
  const stored_facts *f = tt_map_get(&g->facts, a);
  return (facts){f->min, f->max, f->zeros, f->unknown};
}

static tt_value *with_facts(tt_guard *g, tt_value *a, facts f) {
  stored_facts stored = {(int64_t)f.min, (int64_t)f.max, TT_MIN(f.zeros, 62), f.unknown};
  tt_map_put(&g->facts, a, tt_arena_copy(g->arena, &stored, sizeof(stored)));
  return a;
}

static tt_value *new_constant(tt_guard *g, int64_t number, bool unknown) {
  return with_facts(g, tt_constant_i64(g->b, number),
                    (facts){number, number, __builtin_ctzll(number | LARGE), unknown});
}

tt_value *tt_guard_constant(tt_guard *g, int64_t number) {
  tt_attr *key = tt_i64_attr(g->b->ctx, number);
  if (!tt_map_get(&g->constants, key))
    tt_map_put(&g->constants, key, new_constant(g, number, false));
  return tt_map_get(&g->constants, key);
}

tt_value *tt_guard_unknown(tt_guard *g, int64_t number) { return new_constant(g, number, true); }
bool tt_guard_is_unknown(tt_guard *g, const tt_value *a) { return facts_of(g, a).unknown; }

bool tt_guard_knows(tt_guard *g, const tt_value *a, int64_t min, int64_t max) {
  return min <= facts_of(g, a).min && facts_of(g, a).max <= max;
}

bool tt_guard_knows_multiple(tt_guard *g, const tt_value *a, int64_t divisor) {
  return facts_of(g, a).zeros >= tt_log2(divisor);
}

/// `b` is NULL for a cast.
static tt_value *build_once(tt_guard *g, int kind, tt_value *a, tt_value *b, tt_type *type, tt_attr *prop) {
  TT_FOR_USES (use, b && tt_constant_attr(a) ? b : a) {
    tt_op *op = use->op;
    if (op->kind == kind && op->operands[0] == a && (!b || op->operands[1] == b) && tt_result(op)->type == type &&
        (!prop || op->props[0] == prop))
      return tt_result(op);
  }
  tt_op_state state = {.info = tt_op_info_of(g->b->ctx, kind),
                       .groups = {{&a, 1}, {&b, b != NULL}},
                       .results = TT_TYPES(type),
                       .props = {prop}};
  return tt_result(tt_build(g->b, &state));
}

static tt_value *compute(tt_guard *g, int kind, tt_value *a, tt_value *b, facts f) {
  f.unknown = facts_of(g, a).unknown || facts_of(g, b).unknown;
  f.min = TT_MIN(TT_MAX(f.min, INT64_MIN), INT64_MAX);
  f.max = TT_MIN(TT_MAX(f.max, INT64_MIN), INT64_MAX);
  if (f.min >= f.max)
    return f.unknown ? tt_guard_unknown(g, (int64_t)f.min) : tt_guard_constant(g, (int64_t)f.min);
  return with_facts(g, build_once(g, kind, a, b, a->type, NULL), f);
}

static void add_condition(tt_guard *g, tt_int_predicate predicate, tt_value *a, tt_value *b) {
  tt_value *condition = build_once(g, TT_ARITH_CMPI, a, b, tt_i1(g->b->ctx), tt_i64_attr(g->b->ctx, predicate));
  for (int i = 0; i < arrlen(g->conditions); i++)
    if (g->conditions[i] == condition)
      return;
  arrput(g->conditions, condition);
}

static void require_ordered(tt_guard *g, tt_value *small, tt_value *large) {
  facts x = facts_of(g, small), y = facts_of(g, large);
  if (x.max <= y.min)
    return;
  if (x.min > y.max || x.unknown || y.unknown)
    g->impossible = true;
  else
    add_condition(g, TT_CMPI_SLE, small, large);
}

tt_value *tt_require_at_least(tt_guard *g, tt_value *a, int64_t min) {
  require_ordered(g, tt_guard_constant(g, min), a);
  return tt_guard_max(g, a, tt_guard_constant(g, min));
}

tt_value *tt_require_at_most(tt_guard *g, tt_value *a, int64_t max) {
  require_ordered(g, a, tt_guard_constant(g, max));
  return tt_guard_min(g, a, tt_guard_constant(g, max));
}

static tt_value *as_i64(tt_guard *g, tt_value *value) {
  tt_type *i64 = tt_i64(g->b->ctx);
  if (value->type->kind == TT_TYPE_POINTER)
    return build_once(g, TT_TRITON_PTR_TO_INT, value, NULL, i64, NULL);
  int cast = value->type->kind == TT_TYPE_INDEX ? TT_ARITH_INDEX_CAST : TT_ARITH_EXTSI;
  return value->type == i64 ? value : build_once(g, cast, value, NULL, i64, NULL);
}

void tt_require_low_zeros(tt_guard *g, tt_value *value, int64_t divisor) {
  tt_value *a = as_i64(g, value);
  tt_value *low = build_once(g, TT_ARITH_ANDI, a, tt_guard_constant(g, divisor - 1), a->type, NULL);
  add_condition(g, TT_CMPI_EQ, low, tt_guard_constant(g, 0));
}

int tt_guard_count_alignments(const tt_guard *g) {
  int count = 0;
  for (int i = 0; i < arrlen(g->conditions); i++) {
    const tt_op *test = tt_defined_by(g->conditions[i], TT_ARITH_CMPI);
    count += test && tt_defined_by(test->operands[0], TT_ARITH_ANDI);
  }
  return count;
}

void tt_require_multiple(tt_guard *g, tt_value *a, int64_t divisor) {
  if (tt_guard_knows_multiple(g, a, divisor))
    return;
  if (tt_constant_attr(a))
    g->impossible = true;
  else
    tt_require_low_zeros(g, a, divisor);
}

tt_value *tt_guard_input(tt_guard *g, tt_value *value, int64_t divisor) {
  int64_t max = INT64_MAX >> (64 - tt_element_bits(value->type));
  tt_value *a = with_facts(g, as_i64(g, value), (facts){-max - 1, max & -divisor, tt_log2(divisor), false});
  return tt_require_at_most(g, tt_require_at_least(g, a, 0), LARGE);
}

static bool is_number(tt_guard *g, const tt_value *a, int64_t number) {
  return tt_guard_knows(g, a, number, number) && !tt_guard_is_unknown(g, a);
}

static tt_value *require_safe(tt_guard *g, tt_value *a) {
  return tt_require_at_most(g, tt_require_at_least(g, a, -SAFE), SAFE);
}

static tt_value *add_or_sub(tt_guard *g, int kind, tt_value *a, tt_value *b) {
  if (is_number(g, b, 0))
    return a;
  facts x = facts_of(g, a), y = facts_of(g, b), f = {.zeros = TT_MIN(x.zeros, y.zeros)};
  f.min = kind == TT_ARITH_ADDI ? x.min + y.min : x.min - y.max;
  f.max = kind == TT_ARITH_ADDI ? x.max + y.max : x.max - y.min;
  if (f.min >= -LARGE && f.max <= LARGE)
    return compute(g, kind, a, b, f);
  a = require_safe(g, a);
  return add_or_sub(g, kind, a, require_safe(g, b));
}

tt_value *tt_guard_add(tt_guard *g, tt_value *a, tt_value *b) {
  return is_number(g, a, 0) ? b : add_or_sub(g, TT_ARITH_ADDI, a, b);
}

tt_value *tt_guard_sub(tt_guard *g, tt_value *a, tt_value *b) {
  return a == b ? tt_guard_constant(g, 0) : add_or_sub(g, TT_ARITH_SUBI, a, b);
}

tt_value *tt_guard_plus(tt_guard *g, tt_value *a, int64_t number) {
  return tt_guard_add(g, a, tt_guard_constant(g, number));
}

static facts span(wide a, wide b, wide c, wide d) {
  return (facts){.min = TT_MIN(TT_MIN(a, b), TT_MIN(c, d)), .max = TT_MAX(TT_MAX(a, b), TT_MAX(c, d))};
}

static tt_value *magnitude(tt_guard *g, tt_value *a) {
  return facts_of(g, a).min >= 0 ? a : tt_guard_max(g, a, tt_guard_sub(g, tt_guard_constant(g, 0), a));
}

tt_value *tt_guard_mul(tt_guard *g, tt_value *a, tt_value *b) {
  if (is_number(g, a, 1) || is_number(g, b, 0))
    return b;
  if (is_number(g, b, 1) || is_number(g, a, 0))
    return a;
  facts x = facts_of(g, a), y = facts_of(g, b);
  facts f = span(x.min * y.min, x.min * y.max, x.max * y.min, x.max * y.max);
  f.zeros = x.zeros + y.zeros;
  if (f.min < -LARGE || f.max > LARGE) {
    tt_value *divisor = magnitude(g, b);
    tt_value *room = tt_guard_div(g, tt_guard_constant(g, SAFE), tt_guard_max(g, divisor, tt_guard_constant(g, 1)));
    require_ordered(g, magnitude(g, a), room);
    f.min = TT_MAX(f.min, -SAFE);
    f.max = TT_MIN(f.max, SAFE);
  }
  return compute(g, TT_ARITH_MULI, a, b, f);
}

tt_value *tt_guard_div(tt_guard *g, tt_value *a, tt_value *b) {
  b = tt_require_at_least(g, b, 1);
  if (is_number(g, b, 1))
    return a;
  facts x = facts_of(g, a), y = facts_of(g, b);
  return compute(g, TT_ARITH_DIVSI, a, b, span(x.min / y.min, x.min / y.max, x.max / y.min, x.max / y.max));
}

tt_value *tt_guard_min(tt_guard *g, tt_value *a, tt_value *b) {
  facts x = facts_of(g, a), y = facts_of(g, b);
  if (a == b || x.max <= y.min || y.max <= x.min)
    return x.max <= y.min ? a : b;
  return compute(g, TT_ARITH_MINSI, a, b,
                 (facts){TT_MIN(x.min, y.min), TT_MIN(x.max, y.max), TT_MIN(x.zeros, y.zeros), false});
}

tt_value *tt_guard_max(tt_guard *g, tt_value *a, tt_value *b) {
  facts x = facts_of(g, a), y = facts_of(g, b);
  if (a == b || x.min >= y.max || y.min >= x.max)
    return x.min >= y.max ? a : b;
  return compute(g, TT_ARITH_MAXSI, a, b,
                 (facts){TT_MAX(x.min, y.min), TT_MAX(x.max, y.max), TT_MIN(x.zeros, y.zeros), false});
}
