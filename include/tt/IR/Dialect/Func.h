// Functions and calls.

#ifndef TT_IR_DIALECT_FUNC_H
#define TT_IR_DIALECT_FUNC_H

#include "tt/IR/Dialect/Func/Ops.h"

/// With an empty entry block if `with_body`, else private.
tt_op *tt_func_create(tt_builder *b, const char *name, tt_type *signature, bool with_body);

#endif
