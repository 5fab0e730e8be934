// Reads numbers and arrays of them. Their type follows them in the text, so it is read first.

#include "Parser.h"
#include "Spellings.h"
#include "tt/IR/Printer.h"

#include <math.h>
#include <stdlib.h>

typedef struct literal {
  const char *start, *end;
  bool negative, hex, has_point, overflows;
  uint64_t magnitude;
} literal;

bool tt_at_number(const tt_parser *p) { return tt_is_digit(p->at[*p->at == '-']); }

static const char *skip_digits(const char *at) {
  while (tt_is_digit(*at))
    at++;
  return at;
}

static literal scan_literal(tt_parser *p) {
  if (!tt_at_number(p))
    tt_expected(p, "a number");
  literal n = {.start = p->at, .negative = *p->at == '-'};
  const char *at = p->at + n.negative;
  n.hex = at[0] == '0' && at[1] == 'x' && tt_hex_digit(at[2]) >= 0;
  for (at += n.hex ? 2 : 0; n.hex ? tt_hex_digit(*at) >= 0 : tt_is_digit(*at); at++)
    n.overflows |= __builtin_mul_overflow(n.magnitude, n.hex ? 16 : 10, &n.magnitude) ||
                   __builtin_add_overflow(n.magnitude, tt_hex_digit(*at), &n.magnitude);
  n.end = !n.hex && *at == '.' ? skip_digits(at + 1) : at;
  if (!n.hex && (*n.end | 32) == 'e') {
    const char *digits = n.end + 1 + (n.end[1] == '+' || n.end[1] == '-');
    n.end = tt_is_digit(*digits) ? skip_digits(digits) : n.end;
  }
  n.has_point = n.end != at;
  tt_seek(p, n.end);
  return n;
}

static uint64_t out_of_range(tt_parser *p, const literal *n, tt_type *type) {
  tt_parse_error(p, n->start, "this number does not fit in %s", tt_type_text(type));
  return 0;
}

static uint64_t integer_bits(tt_parser *p, const literal *n, tt_type *type) {
  if (n->has_point)
    tt_parse_error(p, n->start, "expected an integer for %s, but found a float", tt_type_text(type));
  uint64_t sign = UINT64_C(1) << (type->scalar.width - 1);
  uint64_t limit = type->signedness == TT_SIGNED ? sign - 1 : sign - 1 + sign;
  if (n->negative)
    limit = type->signedness == TT_UNSIGNED ? 0 : sign;
  if (n->overflows || n->magnitude > limit)
    return out_of_range(p, n, type);
  return tt_truncate_bits(n->negative ? -n->magnitude : n->magnitude, type->scalar.width);
}

static uint64_t float_bits(tt_parser *p, const literal *n, tt_type *type) {
  if (n->hex) // the bits themselves
    return n->negative || n->overflows || n->magnitude != tt_truncate_bits(n->magnitude, type->scalar.width)
               ? out_of_range(p, n, type)
               : n->magnitude;
  locale_t locale = tt_enter_c_locale();
  double value = strtod(n->start, NULL);
  tt_leave_c_locale(locale);
  return tt_float_from_double(type->scalar.format, value, TT_ROUND_TO_NEAREST_EVEN);
}

static uint64_t literal_bits(tt_parser *p, const literal *n, tt_type *type) {
  return type->kind == TT_TYPE_FLOAT ? float_bits(p, n, type) : integer_bits(p, n, type);
}

uint64_t tt_parse_number_bits(tt_parser *p, tt_type *type) {
  if (type->scalar.width == 1 && tt_accept(p, "true"))
    return 1;
  if (type->scalar.width == 1 && tt_accept(p, "false"))
    return 0;
  literal n = scan_literal(p);
  return literal_bits(p, &n, type);
}

int64_t tt_parse_int(tt_parser *p) {
  literal n = scan_literal(p);
  return (int64_t)integer_bits(p, &n, tt_i64(p->ctx));
}

tt_attr *tt_parse_number(tt_parser *p) {
  literal n = scan_literal(p);
  tt_type *type = n.has_point ? tt_float_type(p->ctx, TT_F64) : tt_i64(p->ctx);
  if (tt_accept(p, ":"))
    type = tt_parse_type(p);
  if (tt_is_shaped(type) || !tt_is_number_like(type))
    tt_parse_error(p, n.start, "a number cannot have type %s; a tensor or vector of them is written dense<...>",
                   tt_type_text(type));
  return p->failed ? NULL : tt_number_attr(type, literal_bits(p, &n, type));
}

tt_ints tt_parse_ints(tt_parser *p) {
  tt_ints ints = {0};
  tt_expect(p, "[");
  for (bool more = *p->at != ']'; more; more = tt_accept(p, ","))
    TT_APPEND(p, ints, int64_t, tt_parse_int(p));
  tt_expect(p, "]");
  return ints;
}

tt_attr *tt_parse_int_array(tt_parser *p) {
  const char *at = p->at;
  tt_expect(p, "array");
  tt_expect(p, "<");
  tt_type *type = tt_parse_type(p);
  if (!tt_is_scalar_integer(type)) {
    tt_seek(p, at);
    tt_span text = tt_parse_opaque(p);
    return tt_text_attr(p->ctx, TT_ATTR_OPAQUE, text.at, (size_t)text.length);
  }
  tt_ints ints = {0};
  for (bool more = tt_accept(p, ":"); more; more = tt_accept(p, ",")) {
    uint64_t bits = tt_parse_number_bits(p, type);
    bool is_signed = type->scalar.width > 1 && type->signedness != TT_UNSIGNED;
    TT_APPEND(p, ints, int64_t, is_signed ? tt_sign_extend(bits, type->scalar.width) : (int64_t)bits);
  }
  tt_expect(p, ">");
  return tt_int_array_attr(type, ints);
}
