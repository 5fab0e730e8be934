// Algebraic identities, as data. Each holds for every input, with wrapping integers and with NaN, infinities and -0,
// and none makes code worse, so their order does not matter. A commutative op matches in either order.

#include "Identities.h"

#include "../Folding.h"

#include <math.h>

typedef struct bindings {
  tt_value *at[NUM_NAMES];
} bindings;

#define X (&(term){.kind = TERM_ANY, .name = NAME_X})
#define Y (&(term){.kind = TERM_ANY, .name = NAME_Y})
#define Z (&(term){.kind = TERM_ANY, .name = NAME_Z})
#define W (&(term){.kind = TERM_ANY, .name = NAME_W})
#define C1 (&(term){.kind = TERM_CONSTANT, .name = NAME_Y})
#define C2 (&(term){.kind = TERM_CONSTANT, .name = NAME_Z})
#define INT(n) (&(term){.kind = TERM_INTEGER, .number = (n)})
#define FLOAT(n) (&(term){.kind = TERM_FLOAT, .number = (n)})
#define SIGNED_MIN (&(term){.kind = TERM_SIGNED_MIN})
#define SIGNED_MAX (&(term){.kind = TERM_SIGNED_MAX})
#define POISON (&(term){.kind = TERM_OP, .op = TT_UB_POISON})
#define OP(code, ...) (&(term){.kind = TERM_OP, .op = TT_ARITH_##code, .operands = {__VA_ARGS__}})
/// An op that the other side calls W.
#define W_IS(code, ...) (&(term){.kind = TERM_OP, .name = NAME_W, .op = TT_ARITH_##code, .operands = {__VA_ARGS__}})
#define NOT(x) OP(XORI, x, INT(-1))

// clang-format off
#define RULES(code, ...) [TT_ARITH_##code % 256] = (identity[]){__VA_ARGS__, {0}}
#define IS(left, right) {.from = (left), .to = (right)}
#define IS_WHEN(left, right, condition) {.from = (left), .to = (right), .applies = (condition)}
#define GATHERS_CONSTANTS(code) IS(OP(code, OP(code, X, C1), C2), OP(code, X, OP(code, C1, C2)))
#define IDEMPOTENT(code) IS(OP(code, X, X), X), IS(OP(code, X, W_IS(code, X, Y)), W)
#define LATTICE(code, neutral, absorbing) \
  IS(OP(code, X, neutral), X), IS(OP(code, X, absorbing), absorbing), IDEMPOTENT(code), GATHERS_CONSTANTS(code)
#define QUOTIENT(code) RULES(code, IS(OP(code, X, INT(1)), X), IS(OP(code, INT(0), X), INT(0)))
#define REMAINDER(code) \
  RULES(code, IS(OP(code, X, INT(1)), INT(0)), IS(OP(code, INT(0), X), INT(0)), IS(OP(code, W_IS(code, X, Y), Y), W))
#define SHIFT(code) RULES(code, IS(OP(code, X, INT(0)), X), IS(OP(code, INT(0), X), INT(0)))

static bool selects_bools(tt_op *op) { return tt_arith_select_condition(op)->type == tt_result(op)->type; }
static bool gives_bools(tt_op *op) { return tt_is_bool_like(tt_result(op)->type); }

static identity *const identities[256] = {
    RULES(ADDI,
          IS(OP(ADDI, X, INT(0)), X),
          IS(OP(ADDI, OP(SUBI, X, Y), Y), X),
          IS(OP(ADDI, X, OP(SUBI, INT(0), Y)), OP(SUBI, X, Y)),
          IS(OP(ADDI, OP(SUBI, X, C1), C2), OP(ADDI, X, OP(SUBI, C2, C1))),
          GATHERS_CONSTANTS(ADDI)),
    RULES(SUBI,
          IS(OP(SUBI, X, INT(0)), X),
          IS(OP(SUBI, X, X), INT(0)),
          IS(OP(SUBI, OP(ADDI, X, Y), Y), X),
          IS(OP(SUBI, X, OP(SUBI, X, Y)), Y),
          IS(OP(SUBI, OP(ADDI, X, C1), C2), OP(ADDI, X, OP(SUBI, C1, C2)))),
    RULES(MULI,
          IS(OP(MULI, X, INT(0)), INT(0)),
          IS(OP(MULI, X, INT(1)), X),
          IS_WHEN(OP(MULI, X, Y), OP(ANDI, X, Y), gives_bools),
          GATHERS_CONSTANTS(MULI)),
    QUOTIENT(DIVSI), QUOTIENT(DIVUI), QUOTIENT(CEILDIVSI), QUOTIENT(CEILDIVUI), QUOTIENT(FLOORDIVSI),
    REMAINDER(REMSI), REMAINDER(REMUI),
    SHIFT(SHLI), SHIFT(SHRSI), SHIFT(SHRUI),
    RULES(ANDI,
          LATTICE(ANDI, INT(-1), INT(0)),
          IS(OP(ANDI, X, OP(ORI, X, Y)), X),
          IS(OP(ANDI, X, NOT(X)), INT(0))),
    RULES(ORI,
          LATTICE(ORI, INT(0), INT(-1)),
          IS(OP(ORI, X, OP(ANDI, X, Y)), X),
          IS(OP(ORI, X, NOT(X)), INT(-1))),
    RULES(XORI,
          IS(OP(XORI, X, INT(0)), X),
          IS(OP(XORI, X, X), INT(0)),
          IS(OP(XORI, OP(XORI, X, Y), Y), X),
          GATHERS_CONSTANTS(XORI)),
    RULES(MINSI, LATTICE(MINSI, SIGNED_MAX, SIGNED_MIN)),
    RULES(MAXSI, LATTICE(MAXSI, SIGNED_MIN, SIGNED_MAX)),
    RULES(MINUI, LATTICE(MINUI, INT(-1), INT(0))),
    RULES(MAXUI, LATTICE(MAXUI, INT(0), INT(-1))),

    RULES(ADDF, IS(OP(ADDF, X, FLOAT(-0.0)), X), IS(OP(ADDF, X, OP(NEGF, Y)), OP(SUBF, X, Y))),
    RULES(SUBF, IS(OP(SUBF, X, FLOAT(0.0)), X), IS(OP(SUBF, X, OP(NEGF, Y)), OP(ADDF, X, Y))),
    RULES(MULF, IS(OP(MULF, X, FLOAT(1)), X), IS(OP(MULF, OP(NEGF, X), OP(NEGF, Y)), OP(MULF, X, Y))),
    RULES(DIVF, IS(OP(DIVF, X, FLOAT(1)), X)),
    RULES(NEGF, IS(OP(NEGF, OP(NEGF, X)), X)),
    RULES(MINIMUMF, IDEMPOTENT(MINIMUMF), IS(OP(MINIMUMF, X, FLOAT(INFINITY)), X)),
    RULES(MAXIMUMF, IDEMPOTENT(MAXIMUMF), IS(OP(MAXIMUMF, X, FLOAT(-INFINITY)), X)),
    RULES(MINNUMF, IDEMPOTENT(MINNUMF), IS(OP(MINNUMF, X, FLOAT(NAN)), X)),
    RULES(MAXNUMF, IDEMPOTENT(MAXNUMF), IS(OP(MAXNUMF, X, FLOAT(NAN)), X)),

    RULES(SELECT,
          IS(OP(SELECT, INT(1), X, Y), X),
          IS(OP(SELECT, INT(0), X, Y), Y),
          IS(OP(SELECT, Z, X, X), X),
          IS(OP(SELECT, Z, X, POISON), X),
          IS(OP(SELECT, Z, POISON, Y), Y),
          IS(OP(SELECT, NOT(Z), X, Y), OP(SELECT, Z, Y, X)),
          IS(OP(SELECT, Z, OP(SELECT, Z, X, W), Y), OP(SELECT, Z, X, Y)),
          IS(OP(SELECT, Z, X, OP(SELECT, Z, W, Y)), OP(SELECT, Z, X, Y)),
          IS_WHEN(OP(SELECT, Z, X, INT(0)), OP(ANDI, Z, X), selects_bools),
          IS_WHEN(OP(SELECT, Z, INT(1), Y), OP(ORI, Z, Y), selects_bools),
          IS_WHEN(OP(SELECT, Z, INT(0), INT(1)), NOT(Z), selects_bools)),
};
// clang-format on

identity *tt_identities_of(int kind) { return identities[kind % 256]; }

static uint64_t integer_bits(term *t, tt_type *type) {
  int width = tt_element_bits(type);
  uint64_t sign = UINT64_C(1) << (width - 1);
  if (t->kind == TERM_INTEGER)
    return tt_truncate_bits((uint64_t)(int64_t)t->number, width);
  return t->kind == TERM_SIGNED_MIN ? sign : sign - 1;
}

static bool is_number(term *t, const tt_value *value) {
  uint64_t bits;
  if (!tt_match_bits(value, &bits))
    return false;
  if (t->kind != TERM_FLOAT)
    return tt_is_integer_like(value->type) && bits == integer_bits(t, value->type);
  double number = tt_float_to_double(tt_element_type(value->type)->scalar.format, bits);
  return isnan(t->number) ? isnan(number) : tt_f64_bits(number) == tt_f64_bits(t->number);
}

static bool match(term *t, tt_value *value, bindings *names);

/// Leaves come first, so that a commutative op below sees the names that it must agree with.
static bool match_operands(term *t, const tt_op *op, int swap, bindings *names) {
  bindings trial = *names;
  for (int nested = 0; nested < 2; nested++)
    for (int i = 0; i < op->num_operands; i++)
      if ((t->operands[i]->kind == TERM_OP) == nested && !match(t->operands[i], op->operands[i ^ swap], &trial))
        return false;
  *names = trial;
  return true;
}

static bool match_op(term *t, const tt_op *op, bindings *names) {
  if (!op || op->kind != t->op || op->attrs)
    return false;
  return match_operands(t, op, 0, names) || (tt_has_trait(op, TT_TRAIT_COMMUTATIVE) && match_operands(t, op, 1, names));
}

static bool match(term *t, tt_value *value, bindings *names) {
  if (names->at[t->name])
    return names->at[t->name] == value;
  bool matches = t->kind == TERM_OP         ? match_op(t, value->op, names)
                 : t->kind == TERM_CONSTANT ? tt_constant_attr(value) != NULL
                                            : t->kind == TERM_ANY || is_number(t, value);
  if (matches && t->name)
    names->at[t->name] = value;
  return matches;
}

/// All that an identity builds has the type of the value that it replaces.
static tt_value *build(tt_builder *b, term *t, const bindings *names, tt_type *type) {
  if (t->name)
    return names->at[t->name];
  if (t->kind != TERM_OP)
    return tt_constant_bits(b, type, integer_bits(t, type));
  tt_value *operands[TT_COUNT(t->operands)];
  tt_op_state state = {.info = tt_op_info_of(b->ctx, t->op), .results = TT_TYPES(type)};
  for (int i = 0; i < state.info->num_operand_groups; i++) {
    operands[i] = build(b, t->operands[i], names, type);
    state.groups[i] = (tt_values){&operands[i], 1};
  }
  return tt_build_value(b, &state);
}

tt_value *tt_apply_identities(tt_builder *b, tt_op *op, bool may_build) {
  if (op->kind / 256 != tt_arith_dialect.id)
    return NULL;
  for (identity *rule = tt_identities_of(op->kind); rule && rule->from; rule++) {
    bindings names = {0};
    if ((may_build || rule->to->kind != TERM_OP) && match_op(rule->from, op, &names) &&
        (!rule->applies || rule->applies(op)))
      return build(b, rule->to, &names, tt_result(op)->type);
  }
  return NULL;
}
