// What a GPU thread does that no other dialect says, for any vendor.

#ifndef TT_IR_DIALECT_SIMT_H
#define TT_IR_DIALECT_SIMT_H

#include "tt/IR/Dialect/SIMT/Ops.h"

tt_value *tt_simt_load(tt_builder *b, tt_type *type, tt_value *address, tt_value *mask, tt_value *other);
tt_value *tt_simt_concat(tt_builder *b, tt_values parts);

#endif
