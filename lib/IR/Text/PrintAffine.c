// Prints affine maps and sets, and strided layouts.

#include "PrinterState.h"

/// With `operands`, values stand in place of dimensions and symbols.
typedef struct printing {
  tt_printer *p;
  tt_attr *map;
  tt_value *const *operands;
} printing;

static void put_leaf(const printing *s, tt_expr *e) {
  bool is_symbol = e->kind == TT_EXPR_SYMBOL;
  if (e->kind == TT_EXPR_CONSTANT || !s->operands) {
    tt_put(s->p, is_symbol ? "s" : e->kind == TT_EXPR_DIM ? "d" : "");
    tt_put_int(s->p, e->value);
    return;
  }
  tt_put(s->p, is_symbol ? "symbol(" : "");
  tt_put_value(s->p, s->operands[e->value + (is_symbol ? s->map->num_dims : 0)]);
  tt_put(s->p, is_symbol ? ")" : "");
}

static void put_expr(const printing *s, tt_expr *e);

static void put_factor(const printing *s, tt_expr *e) {
  tt_put(s->p, e->lhs ? "(" : "");
  put_expr(s, e);
  tt_put(s->p, e->lhs ? ")" : "");
}

static bool is_negative(tt_expr *term) {
  tt_expr *number = term->kind == TT_EXPR_MUL ? term->rhs : term;
  return number->kind == TT_EXPR_CONSTANT && number->value < 0 && number->value != INT64_MIN;
}

static void put_expr(const printing *s, tt_expr *e) {
  static const char *const signs[] = {[TT_EXPR_MUL] = " * ",
                                      [TT_EXPR_MOD] = " mod ",
                                      [TT_EXPR_FLOORDIV] = " floordiv ",
                                      [TT_EXPR_CEILDIV] = " ceildiv "};
  if (!e->lhs) {
    put_leaf(s, e);
  } else if (e->kind == TT_EXPR_ADD) {
    put_expr(s, e->lhs);
    tt_put(s->p, is_negative(e->rhs) ? " - " : " + ");
    put_expr(s, is_negative(e->rhs) ? tt_expr_scale(e->rhs, -1) : e->rhs);
  } else if (is_negative(e) && e->rhs->value == -1) {
    tt_put(s->p, "-");
    put_factor(s, e->lhs);
  } else {
    put_factor(s, e->lhs);
    tt_put(s->p, signs[e->kind]);
    put_factor(s, e->rhs);
  }
}

static void put_results(const printing *s) {
  for (int i = 0; i < s->map->count; i++) {
    tt_put(s->p, i ? ", " : "");
    put_expr(s, s->map->exprs[i]);
    if (s->map->kind == TT_ATTR_AFFINE_SET)
      tt_put(s->p, s->map->bits >> i & 1 ? " == 0" : " >= 0");
  }
}

static void put_names(tt_printer *p, const char *letter, int count) {
  for (int i = 0; i < count; i++) {
    tt_put(p, i ? ", " : "");
    tt_put(p, letter);
    tt_put_int(p, i);
  }
}

void tt_put_affine_map(tt_printer *p, tt_attr *map) {
  tt_put(p, "(");
  put_names(p, "d", map->num_dims);
  tt_put(p, map->num_symbols ? ")[" : ")");
  put_names(p, "s", map->num_symbols);
  tt_put(p, map->num_symbols ? "]" : "");
  tt_put(p, map->kind == TT_ATTR_AFFINE_SET ? " : (" : " -> (");
  put_results(&(printing){p, map, NULL});
  tt_put(p, ")");
}

void tt_put_affine_attr(tt_printer *p, tt_attr *attr) {
  tt_put(p, attr->kind == TT_ATTR_AFFINE_SET ? "affine_set<" : "affine_map<");
  tt_put_affine_map(p, attr);
  tt_put(p, ">");
}

void tt_put_applied_results(tt_printer *p, tt_attr *map, tt_values operands) {
  put_results(&(printing){p, map, operands.at});
}

void tt_put_subscripts(tt_printer *p, tt_attr *map, tt_values operands) {
  tt_put(p, "[");
  tt_put_applied_results(p, map, operands);
  tt_put(p, "]");
}

static void put_stride(tt_printer *p, const char *head, int64_t stride) {
  tt_put(p, head);
  if (stride == TT_DYNAMIC)
    tt_put(p, "?");
  else
    tt_put_int(p, stride);
}

void tt_put_strided(tt_printer *p, tt_attr *attr) {
  tt_put(p, "strided<[");
  for (int i = 0; i < attr->count; i++)
    put_stride(p, i ? ", " : "", attr->ints[i]);
  tt_put(p, "]");
  if (attr->bits)
    put_stride(p, ", offset: ", (int64_t)attr->bits);
  tt_put(p, ">");
}
