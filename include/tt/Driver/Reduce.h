// Shrinks a module for as long as it keeps some property, such as making a tool fail.

#ifndef TT_DRIVER_REDUCE_H
#define TT_DRIVER_REDUCE_H

#include "tt/IR/Op.h"

/// `text` is a valid module.
typedef bool tt_reduction_test(const tt_text *text, void *data);

/// Replaces `text`, which passes `test`, with the smallest module found that does. Functions keep their parameters.
void tt_reduce(tt_text *text, unsigned read_flags, tt_reduction_test *test, void *data);

#endif
