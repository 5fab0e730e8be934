// Affine expressions in canonical form. A sum leans to the left. Its terms are `atom` or `atom * constant`, in the
// order of their atoms, with the constant term last; an atom is anything but a sum or a constant multiple.

#include "ContextState.h"
#include "tt/IR/AffineMap.h"

enum { MAX_SIZE = 1 << 29 };

static int64_t wrapping_add(int64_t a, int64_t b) { return (int64_t)((uint64_t)a + (uint64_t)b); }
static int64_t wrapping_mul(int64_t a, int64_t b) { return (int64_t)((uint64_t)a * (uint64_t)b); }

static tt_expr *intern(tt_context *ctx, tt_expr_kind kind, int64_t value, tt_expr *lhs, tt_expr *rhs) {
  const uint64_t words[] = {kind, (uint64_t)value, (uintptr_t)lhs, (uintptr_t)rhs};
  tt_key_start(ctx, 'e');
  tt_key_add(ctx, words, sizeof words);
  const char *is_new;
  struct tt_expr *e = tt_intern(ctx, sizeof *e, &is_new);
  if (!is_new)
    return e;
  *e = (struct tt_expr){.ctx = ctx, .kind = kind, .size = 1, .value = value, .lhs = lhs, .rhs = rhs};
  if (lhs) {
    e->size = TT_MIN(1 + lhs->size + rhs->size, MAX_SIZE);
    e->dims = lhs->dims | rhs->dims;
    e->symbols = lhs->symbols | rhs->symbols;
  } else if (kind != TT_EXPR_CONSTANT) {
    *(kind == TT_EXPR_DIM ? &e->dims : &e->symbols) = UINT64_C(1) << TT_MIN(value, 63);
  }
  return e;
}

tt_expr *tt_expr_dim(tt_context *ctx, int position) { return intern(ctx, TT_EXPR_DIM, position, NULL, NULL); }
tt_expr *tt_expr_symbol(tt_context *ctx, int position) { return intern(ctx, TT_EXPR_SYMBOL, position, NULL, NULL); }
tt_expr *tt_expr_constant(tt_context *ctx, int64_t value) { return intern(ctx, TT_EXPR_CONSTANT, value, NULL, NULL); }

static tt_expr *node(tt_expr_kind kind, tt_expr *lhs, tt_expr *rhs) { return intern(lhs->ctx, kind, 0, lhs, rhs); }
static bool is_constant(tt_expr *e) { return e->kind == TT_EXPR_CONSTANT; }

/// The constant term has no atom.
typedef struct term {
  tt_expr *atom;
  int64_t factor;
} term;

static tt_expr *last_of(tt_expr *sum) { return sum->kind == TT_EXPR_ADD ? sum->rhs : sum; }
static tt_expr *rest_of(tt_expr *sum) { return sum->kind == TT_EXPR_ADD ? sum->lhs : NULL; }

static term last_term(tt_expr *sum) {
  tt_expr *e = last_of(sum);
  if (is_constant(e))
    return (term){NULL, e->value};
  return e->kind == TT_EXPR_MUL && is_constant(e->rhs) ? (term){e->lhs, e->rhs->value} : (term){e, 1};
}

/// An empty sum is NULL.
static tt_expr *append(tt_context *ctx, tt_expr *sum, term t) {
  if (!t.factor)
    return sum;
  tt_expr *e = t.atom && t.factor == 1 ? t.atom : tt_expr_constant(ctx, t.factor);
  if (t.atom && t.factor != 1)
    e = node(TT_EXPR_MUL, t.atom, e);
  return sum ? node(TT_EXPR_ADD, sum, e) : e;
}

static tt_expr *or_zero(tt_context *ctx, tt_expr *sum) { return sum ? sum : tt_expr_constant(ctx, 0); }

/// By the first dimension or symbol used, then by structure, so that the order never depends on addresses.
static int compare(tt_expr *a, tt_expr *b) {
  if (a == b)
    return 0;
  if (!a || !b)
    return a ? -1 : 1;
  const uint64_t keys[][2] = {{(a->dims & -a->dims) - 1, (b->dims & -b->dims) - 1},
                              {(a->symbols & -a->symbols) - 1, (b->symbols & -b->symbols) - 1},
                              {a->kind, b->kind},
                              {(uint64_t)a->value, (uint64_t)b->value}};
  for (int i = 0; i < TT_COUNT(keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return a->lhs != b->lhs ? compare(a->lhs, b->lhs) : compare(a->rhs, b->rhs);
}

static tt_expr *merge(tt_context *ctx, tt_expr *a, tt_expr *b) {
  if (!a || !b) {
    tt_expr *only = a ? a : b;
    return only && is_constant(only) && !only->value ? NULL : only;
  }
  term x = last_term(a), y = last_term(b);
  int order = compare(x.atom, y.atom);
  tt_expr *rest = merge(ctx, order >= 0 ? rest_of(a) : a, order <= 0 ? rest_of(b) : b);
  return append(ctx, rest, order > 0 ? x : order < 0 ? y : (term){x.atom, wrapping_add(x.factor, y.factor)});
}

static tt_expr *scale(tt_expr *sum, int64_t factor) {
  if (!sum)
    return NULL;
  term t = last_term(sum);
  return append(sum->ctx, scale(rest_of(sum), factor), (term){t.atom, wrapping_mul(t.factor, factor)});
}

tt_expr *tt_expr_scale(tt_expr *e, int64_t factor) { return factor == 1 ? e : or_zero(e->ctx, scale(e, factor)); }

static tt_expr *multiply(tt_expr *a, tt_expr *b) {
  if (is_constant(a) || is_constant(b))
    return is_constant(a) ? tt_expr_scale(b, a->value) : tt_expr_scale(a, b->value);
  term x = rest_of(a) ? (term){a, 1} : last_term(a), y = rest_of(b) ? (term){b, 1} : last_term(b);
  tt_expr *product =
      compare(x.atom, y.atom) <= 0 ? node(TT_EXPR_MUL, x.atom, y.atom) : node(TT_EXPR_MUL, y.atom, x.atom);
  return tt_expr_scale(product, wrapping_mul(x.factor, y.factor));
}

static int64_t apply(tt_expr_kind kind, int64_t a, int64_t b) {
  if (kind == TT_EXPR_ADD || kind == TT_EXPR_MUL)
    return kind == TT_EXPR_ADD ? wrapping_add(a, b) : wrapping_mul(a, b);
  if (b == 0 || b == -1)
    return kind == TT_EXPR_MOD ? 0 : wrapping_mul(a, b);
  int64_t quotient = a / b, rest = a % b;
  bool negative = (rest < 0) != (b < 0);
  if (kind == TT_EXPR_MOD)
    return rest && negative ? rest + b : rest;
  return kind == TT_EXPR_FLOORDIV ? quotient - (rest && negative) : quotient + (rest && !negative);
}

/// The terms that `divisor` divides, divided, or else the others.
static tt_expr *select_terms(tt_expr *sum, int64_t divisor, bool multiples) {
  if (!sum)
    return NULL;
  term t = last_term(sum);
  tt_expr *rest = select_terms(rest_of(sum), divisor, multiples);
  if ((t.factor % divisor == 0) != multiples)
    return rest;
  return append(sum->ctx, rest, (term){t.atom, multiples ? t.factor / divisor : t.factor});
}

static bool has_positive_divisor(tt_expr *e, tt_expr_kind kind) {
  return e->kind == kind && is_constant(e->rhs) && e->rhs->value > 0;
}

static tt_expr *divide(tt_expr_kind kind, tt_expr *a, tt_expr *b) {
  if (!is_constant(b) || b->value <= 0)
    return node(kind, a, b);
  tt_context *ctx = a->ctx;
  tt_expr *rest = or_zero(ctx, select_terms(a, b->value, false));
  if (is_constant(rest))
    rest = tt_expr_constant(ctx, apply(kind, rest->value, b->value));
  else if (kind == TT_EXPR_MOD && has_positive_divisor(rest, kind) && rest->rhs->value % b->value == 0)
    rest = divide(kind, rest->lhs, b);
  else
    rest = node(kind, rest, b);
  return kind == TT_EXPR_MOD ? rest : or_zero(ctx, merge(ctx, select_terms(a, b->value, true), rest));
}

tt_expr *tt_expr_binary(tt_expr_kind kind, tt_expr *lhs, tt_expr *rhs) {
  if (kind == TT_EXPR_ADD)
    return or_zero(lhs->ctx, merge(lhs->ctx, lhs, rhs));
  return kind == TT_EXPR_MUL ? multiply(lhs, rhs) : divide(kind, lhs, rhs);
}

tt_expr *tt_expr_replace(tt_expr *e, tt_expr *const *dims, tt_expr *const *symbols) {
  if (!(dims && e->dims) && !(symbols && e->symbols))
    return e;
  if (!e->lhs)
    return (e->kind == TT_EXPR_DIM ? dims : symbols)[e->value];
  return tt_expr_binary(e->kind, tt_expr_replace(e->lhs, dims, symbols), tt_expr_replace(e->rhs, dims, symbols));
}

int64_t tt_expr_eval(tt_expr *e, const int64_t *dims, const int64_t *symbols) {
  switch (e->kind) {
  case TT_EXPR_DIM: return dims[e->value];
  case TT_EXPR_SYMBOL: return symbols[e->value];
  case TT_EXPR_CONSTANT: return e->value;
  default: return apply(e->kind, tt_expr_eval(e->lhs, dims, symbols), tt_expr_eval(e->rhs, dims, symbols));
  }
}

bool tt_expr_as_linear(tt_expr *e, int num_dims, int64_t *factors, int64_t *constant) {
  *constant = 0;
  for (int d = 0; d < num_dims; d++)
    factors[d] = 0;
  for (; e; e = rest_of(e)) {
    term t = last_term(e);
    if (t.atom && (t.atom->kind != TT_EXPR_DIM || t.atom->value >= num_dims))
      return false;
    *(t.atom ? &factors[t.atom->value] : constant) = t.factor;
  }
  return true;
}

/// The dimension that `e` is a multiple of, by something without dimensions, else -1.
static int scaled_dim(tt_expr *e) {
  if (e->kind == TT_EXPR_MUL && !e->rhs->dims)
    return scaled_dim(e->lhs);
  return e->kind == TT_EXPR_DIM ? (int)e->value : -1;
}

tt_attr *tt_layout_of_map(tt_context *ctx, tt_attr *map) {
  if (tt_is_identity_map(map))
    return NULL;
  if (map->count != 1 || map->num_dims > TT_MAX_DIMS)
    return map;
  tt_strides strides = {0};
  for (tt_expr *e = map->exprs[0]; e; e = rest_of(e)) {
    term t = last_term(e);
    int dim = t.atom ? scaled_dim(t.atom) : -1;
    if (dim < 0 && t.atom && t.atom->dims)
      return map;
    int64_t *slot = dim < 0 ? &strides.offset : &strides.at[dim];
    *slot = tt_size_sum(*slot, t.atom && t.atom->symbols ? TT_DYNAMIC : t.factor);
  }
  return tt_strided_attr(ctx, map->num_dims, &strides);
}
