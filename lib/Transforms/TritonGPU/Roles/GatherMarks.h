// How a variant says what its producer gathers, which the choice of layouts must know too.

#ifndef TT_TRANSFORMS_TRITONGPU_ROLES_GATHERMARKS_H
#define TT_TRANSFORMS_TRITONGPU_ROLES_GATHERMARKS_H

#include "tt/IR/Builder.h"

/// Marks a tt.load that the producer is to issue with cp.async. On a variant that has any, the producer's registers.
#define TT_GATHER_ATTR "ttg.gather"

/// Of a producer that gathers or computes only vectors, which one warp does.
enum { TT_VECTOR_REGISTERS = 40 };

static inline bool tt_gathers(const tt_op *op) { return tt_dict_get(op->attrs, TT_GATHER_ATTR) != NULL; }
static inline bool tt_gathers_tiles(const tt_op *variant) {
  return tt_gathers(variant) && tt_attr_int_or(tt_op_attr(variant, TT_GATHER_ATTR), 0) != TT_VECTOR_REGISTERS;
}

#endif
