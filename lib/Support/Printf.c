// printf for formats that come from a user's IR.

#include "tt/Support/Containers.h"
#include "tt/Support/Runner.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_FIELD_DIGITS = 3 };

/// Formats one argument by the conversion after a '%', and returns the rest of the format; NULL if they do not fit.
/// Only flags, a width and a precision of the user's text reach the C library.
static const char *add_conversion(tt_text *text, const char *format, tt_scalar_type type, uint64_t bits) {
  size_t flags = strspn(format, "-+ #0"), width = strspn(format + flags, "0123456789");
  const char *end = format + flags + width;
  size_t precision = *end == '.' ? strspn(++end, "0123456789") : 0;
  int length = (int)(end + precision - format);
  end += precision + strspn(end + precision, "hl");
  bool is_float = type.format != TT_INTEGER;
  if (!*end || !strchr(is_float ? "aAeEfFgG" : "diouxXcp", *end) || length > 16 || width > MAX_FIELD_DIGITS ||
      precision > MAX_FIELD_DIGITS)
    return NULL;
  char field[32];
  snprintf(field, sizeof(field), "%%%.*s%s%c", length, format, is_float || *end == 'c' ? "" : "ll", *end);
  if (is_float)
    tt_text_printf(text, field, tt_float_to_double(type.format, bits));
  else if (*end == 'p')
    tt_text_printf(text, "0x%" PRIx64, bits);
  else if (*end == 'c')
    tt_text_printf(text, field, (int)bits);
  else
    tt_text_printf(text, field, strchr("di", *end) ? (long long)tt_sign_extend(bits, type.width) : (long long)bits);
  return end + 1;
}

bool tt_print_formatted(FILE *output, const char *format, int count, const tt_host_value *numbers) {
  tt_text text = {0};
  for (int next = 0; format && *format;) {
    if (*format != '%' || format[1] == '%') {
      tt_text_append(&text, format, 1);
      format += *format == '%' ? 2 : 1;
    } else if (next < count && numbers[next].type.width) {
      format = add_conversion(&text, format + 1, numbers[next].type, numbers[next].bits);
      next++;
    } else {
      format = NULL;
    }
  }
  if (text.chars)
    fputs(text.chars, output);
  tt_text_free(&text);
  return format;
}
