// What one subgroup of an Intel GPU does as a whole: block loads and stores, gathers, products and named barriers.

#ifndef TT_IR_DIALECT_XEGPU_H
#define TT_IR_DIALECT_XEGPU_H

#include "tt/IR/Dialect/XeGPU/Ops.h"

enum { TT_XEGPU_BARRIERS = 32 };

/// Marks a kernel that was written in XeGPU, and whose threads have since become lanes.
#define TT_ON_LANES_ATTR "xe.on_lanes"
/// Whether a kernel is written in XeGPU, where each thread stands for a subgroup.
bool tt_threads_are_subgroups(const tt_op *kernel);

/// How many rows a packed (VNNI) matrix of this element interleaves: as many as fill 32 bits.
static inline int tt_packing_factor(tt_type *type) { return TT_MAX(32 / TT_MAX(type->element->scalar.width, 1), 1); }
/// Rows x columns becomes rows / factor x columns x factor, after any other dimensions. NULL if the rows do not divide.
tt_type *tt_packed_type(tt_type *vector, int factor);
/// What xegpu.load_nd gives. It transposes each block first, and then packs it unless `factor` is 1. May be NULL.
tt_type *tt_block_load_type(tt_type *desc, bool transposes, int factor);

bool tt_block_load_transposes(const tt_op *load);
/// 1 unless the result is packed, as one that is transposed in wider units also is.
int tt_block_load_factor(const tt_op *load);

#endif
