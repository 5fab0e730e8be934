// What vector.print prints, as a format of C.

#include "tt/IR/Dialect/Vector.h"

static void add_conversions(tt_text *format, tt_type *type, int dim) {
  if (dim == type->rank) {
    tt_type *number = tt_element_type(type);
    bool is_unsigned = number->signedness == TT_UNSIGNED || number->kind == TT_TYPE_INDEX || number->scalar.width == 1;
    tt_text_puts(format, tt_is_float_like(number) ? "%g" : is_unsigned ? "%u" : "%d");
    return;
  }
  for (int64_t i = 0; i < type->shape[dim]; i++) {
    tt_text_puts(format, i ? ", " : "( ");
    add_conversions(format, type, dim + 1);
  }
  tt_text_puts(format, " )");
}

void tt_vector_print_format(const tt_op *op, tt_text *format) {
  static const char *const punctuation[] = {"", "\n", ", ", "( ", " )"};
  for (const char *c = tt_vector_print_string_literal(op); c && *c; c++)
    tt_text_append(format, *c == '%' ? "%%" : c, 1 + (*c == '%'));
  if (tt_vector_print_source(op))
    add_conversions(format, tt_vector_print_source(op)->type, 0);
  tt_text_puts(format, tt_vector_print_string_literal(op) ? "" : punctuation[tt_vector_print_punctuation(op)]);
}
