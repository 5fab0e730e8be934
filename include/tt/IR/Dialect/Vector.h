// A thread's registers, taken together.

#ifndef TT_IR_DIALECT_VECTOR_H
#define TT_IR_DIALECT_VECTOR_H

#include "tt/IR/Dialect/Vector/Ops.h"

tt_value *tt_vector_shuffle(tt_builder *b, tt_value *v1, tt_value *v2, tt_ints mask);

#endif
