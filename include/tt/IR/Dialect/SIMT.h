// What a GPU thread does that no other dialect says, for any vendor.

#ifndef TT_IR_DIALECT_SIMT_H
#define TT_IR_DIALECT_SIMT_H

#include "tt/IR/Dialect/SIMT/Ops.h"

tt_value *tt_simt_concat(tt_builder *b, tt_values parts);

#endif
