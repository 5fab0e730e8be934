// What tt-opt does about failures: it leaves a reproducer of its own, and shrinks the input of a user's.

#ifndef TT_OPT_FAILURES_H
#define TT_OPT_FAILURES_H

#include "Options.h"

/// From now on, a crash writes a reproducer. `input` must last until the next call, which may pass NULL for none.
void prepare_reproducer(const options *o, const char *input, size_t size);
/// Writes the input and the command to a new file, and says where.
void write_reproducer(void);

/// Appends the smallest part of `input` found on which the options' command still fails in the same way.
bool reduce(const options *o, const tt_text *input, tt_text *out, tt_error *error);

#endif
