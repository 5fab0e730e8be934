// Checks diagnostics against comments in the text, as MLIR's --verify-diagnostics does:
//   // expected-error @+1 {{part of the message}}
// The severity is error, warning or remark, and the line is this one, @+N, @-N, @below or @above.

#ifndef TT_IR_EXPECTATIONS_H
#define TT_IR_EXPECTATIONS_H

#include "tt/IR/Context.h"

typedef struct tt_expectations {
  struct tt_expectation *list;
  const char *file_name;
  tt_text faults;
} tt_expectations;

/// Takes over the diagnostics of `ctx`. `text` is terminated, and outlives `expectations`.
void tt_expect_diagnostics(tt_expectations *expectations, tt_context *ctx, const char *file_name, const char *text);
/// Appends what was unexpected or missing to `out`, and returns whether there was nothing. A remark is never
/// unexpected.
bool tt_finish_expectations(tt_expectations *expectations, tt_context *ctx, tt_text *out);

#endif
