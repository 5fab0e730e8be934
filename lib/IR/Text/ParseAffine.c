// Reads affine maps and sets, subscripts, and strided layouts.

#include "Parser.h"

#include <string.h>

enum { MAX_NAMES = 256, MAX_EXPR_SIZE = 2048, MAX_CONSTRAINTS = 64 };

typedef struct names {
  tt_span *at;
  int count;
} names;

/// A map declares names. Subscripts collect values as they meet them.
typedef struct reading {
  tt_parser *p;
  bool of_values;
  names names[2]; // dimensions, then symbols
  tt_values values[2];
  struct {
    tt_expr **at;
    int count;
  } results;
} reading;

static tt_expr *leaf(const reading *r, bool is_symbol, int position) {
  return (is_symbol ? tt_expr_symbol : tt_expr_dim)(r->p->ctx, position);
}

static tt_expr *find_name(const reading *r, tt_span word) {
  for (int kind = 0; kind < 2; kind++)
    for (int i = 0; i < r->names[kind].count; i++)
      if (r->names[kind].at[i].length == word.length && !memcmp(r->names[kind].at[i].at, word.at, (size_t)word.length))
        return leaf(r, kind, i);
  return NULL;
}

static tt_expr *parse_value(reading *r) {
  tt_parser *p = r->p;
  bool is_symbol = tt_accept(p, "symbol");
  if (is_symbol)
    tt_expect(p, "(");
  tt_values operand = tt_parse_operand(p), *known = &r->values[is_symbol];
  tt_resolve_indices(p, operand);
  if (is_symbol)
    tt_expect(p, ")");
  int i = 0;
  while (i < known->count && known->at[i] != operand.at[0])
    i++;
  if (i == MAX_NAMES)
    tt_parse_error(p, p->at, "a map has at most %d dimensions and as many symbols", MAX_NAMES);
  if (i == known->count)
    TT_APPEND(p, *known, tt_value *, operand.at[0]);
  return leaf(r, is_symbol, i);
}

static tt_expr *parse_name(reading *r) {
  tt_span word = tt_peek_word(r->p);
  tt_expr *e = word.length ? find_name(r, word) : NULL;
  if (!e)
    tt_expected(r->p, "a number, or a dimension or symbol of this map");
  tt_seek(r->p, word.at + word.length);
  return e;
}

static tt_expr *parse_sum(reading *r);

static tt_expr *parse_factor(reading *r) {
  tt_parser *p = r->p;
  tt_expr *e = NULL;
  if (tt_enter(p)) {
    if (tt_at_number(p)) {
      e = tt_expr_constant(p->ctx, tt_parse_int(p));
    } else if (tt_accept(p, "-")) {
      e = tt_expr_scale(parse_factor(r), -1);
    } else if (tt_accept(p, "(")) {
      e = parse_sum(r);
      tt_expect(p, ")");
    } else {
      e = r->of_values ? parse_value(r) : parse_name(r);
    }
    tt_leave(p);
  }
  return p->failed ? tt_expr_constant(p->ctx, 0) : e;
}

static tt_expr *limited(tt_parser *p, tt_expr *e) {
  if (e->size > MAX_EXPR_SIZE)
    tt_parse_error(p, p->at, "an affine expression has at most %d parts", MAX_EXPR_SIZE);
  return e;
}

static tt_expr *parse_product(reading *r) {
  static const char *const signs[] = {"*", "mod", "floordiv", "ceildiv"};
  tt_expr *e = parse_factor(r);
  for (int i = 0; i < TT_COUNT(signs); i++)
    if (tt_accept(r->p, signs[i])) {
      e = limited(r->p, tt_expr_binary((tt_expr_kind)(TT_EXPR_MUL + i), e, parse_factor(r)));
      i = -1;
    }
  return e;
}

static tt_expr *parse_sum(reading *r) {
  tt_expr *e = parse_product(r);
  for (bool minus; (minus = tt_accept(r->p, "-")) || tt_accept(r->p, "+");)
    e = limited(r->p, tt_expr_add(e, tt_expr_scale(parse_product(r), minus ? -1 : 1)));
  return e;
}

static void declare_names(reading *r, int kind, const char *closing) {
  tt_parser *p = r->p;
  for (bool more = *p->at != *closing; more; more = tt_accept(p, ",")) {
    tt_span word = tt_peek_word(p);
    if (!word.length || find_name(r, word))
      tt_expected(p, "a new name");
    if (r->names[kind].count == MAX_NAMES)
      tt_parse_error(p, p->at, "a map has at most %d dimensions and as many symbols", MAX_NAMES);
    TT_APPEND(p, r->names[kind], tt_span, word);
    tt_seek(p, word.at + word.length);
  }
  tt_expect(p, closing);
}

static reading parse_head(tt_parser *p, const char *separator) {
  reading r = {.p = p};
  tt_expect(p, "(");
  declare_names(&r, 0, ")");
  if (tt_accept(p, "["))
    declare_names(&r, 1, "]");
  tt_expect(p, separator);
  tt_expect(p, "(");
  return r;
}

static void parse_results(reading *r, const char *closing) {
  for (bool more = *r->p->at != *closing; more; more = tt_accept(r->p, ","))
    TT_APPEND(r->p, r->results, tt_expr *, parse_sum(r));
  tt_expect(r->p, closing);
}

tt_attr *tt_parse_affine_map(tt_parser *p) {
  reading r = parse_head(p, "->");
  parse_results(&r, ")");
  return tt_affine_map(p->ctx, r.names[0].count, r.names[1].count, r.results.count, r.results.at);
}

tt_attr *tt_parse_affine_set(tt_parser *p) {
  reading r = parse_head(p, ":");
  uint64_t equalities = 0;
  for (bool more = *p->at != ')'; more; more = tt_accept(p, ",")) {
    if (r.results.count == MAX_CONSTRAINTS)
      tt_parse_error(p, p->at, "a set has at most %d constraints", MAX_CONSTRAINTS);
    tt_expr *left = parse_sum(&r);
    bool equal = tt_accept(p, "=="), below = !equal && tt_accept(p, "<=");
    if (!equal && !below)
      tt_expect(p, ">=");
    equalities |= equal ? UINT64_C(1) << r.results.count : 0;
    TT_APPEND(p, r.results, tt_expr *, tt_expr_scale(tt_expr_sub(left, parse_sum(&r)), below ? -1 : 1));
  }
  tt_expect(p, ")");
  return tt_affine_set(p->ctx, r.names[0].count, r.names[1].count, r.results.count, r.results.at, equalities);
}

static tt_attr *map_of_values(const reading *r, tt_values *operands) {
  *operands = r->values[0];
  for (int i = 0; i < r->values[1].count; i++)
    TT_APPEND(r->p, *operands, tt_value *, r->values[1].at[i]);
  return tt_affine_map(r->p->ctx, r->values[0].count, r->values[1].count, r->results.count, r->results.at);
}

tt_attr *tt_parse_subscripts(tt_parser *p, tt_values *operands) {
  reading r = {.p = p, .of_values = true};
  tt_expect(p, "[");
  parse_results(&r, "]");
  return map_of_values(&r, operands);
}

tt_attr *tt_parse_bounds(tt_parser *p, const char *word, tt_ints *counts, tt_values *operands) {
  reading r = {.p = p, .of_values = true};
  tt_expect(p, "(");
  for (bool more = *p->at != ')'; more; more = tt_accept(p, ",")) {
    int before = r.results.count;
    if (tt_accept(p, word)) {
      tt_expect(p, "(");
      parse_results(&r, ")");
    } else {
      TT_APPEND(p, r.results, tt_expr *, parse_sum(&r));
    }
    TT_APPEND(p, *counts, int64_t, r.results.count - before);
  }
  tt_expect(p, ")");
  return map_of_values(&r, operands);
}

static int64_t parse_stride(tt_parser *p) { return tt_accept(p, "?") ? TT_DYNAMIC : tt_parse_int(p); }

static int parse_strides(tt_parser *p, tt_strides *strides) {
  int count = 0;
  tt_expect(p, "[");
  for (bool more = *p->at != ']'; more; more = tt_accept(p, ",")) {
    if (count == TT_MAX_DIMS)
      tt_parse_error(p, p->at, "a type has at most %d dimensions", TT_MAX_DIMS);
    else
      strides->at[count++] = parse_stride(p);
  }
  tt_expect(p, "]");
  return count;
}

tt_attr *tt_parse_strided(tt_parser *p) {
  tt_strides strides = {0};
  int rank = parse_strides(p, &strides);
  if (tt_accept(p, ",")) {
    tt_expect(p, "offset");
    tt_expect(p, ":");
    strides.offset = parse_stride(p);
  }
  return tt_strided_attr(p->ctx, rank, &strides);
}

tt_attr *tt_parse_old_strided(tt_parser *p) {
  tt_expect(p, ":");
  tt_strides strides = {.offset = parse_stride(p)};
  tt_expect(p, ",");
  tt_expect(p, "strides");
  tt_expect(p, ":");
  int rank = parse_strides(p, &strides);
  return tt_strided_attr(p->ctx, rank, &strides);
}
