// The reason why something outside the IR failed: a file, a driver, a launch. Errors in IR go through tt_op_error.

#ifndef TT_SUPPORT_ERROR_H
#define TT_SUPPORT_ERROR_H

#include <stdbool.h>

typedef struct tt_error {
  char message[2048];
} tt_error;

/// Sets the message and returns false.
bool tt_fail(tt_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
