#include "tt/Support/Error.h"

#include <stdarg.h>
#include <stdio.h>

bool tt_fail(tt_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return false;
}
