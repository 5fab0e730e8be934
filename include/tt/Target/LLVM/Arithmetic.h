// What the files that compute on the graph share.

#ifndef TT_TARGET_LLVM_ARITHMETIC_H
#define TT_TARGET_LLVM_ARITHMETIC_H

#include "tt/Target/LLVM/Graph.h"

/// Makes a result that LLVM may call poison into some value.
static inline tt_node *tt_ll_freeze(tt_graph *g, tt_node *node) {
  return tt_ll_instruction(g, node->type, TT_LL_PURE, "freeze", 1, &node, NULL);
}

/// How many values a float format has from one power of two to the next: 2 to the number of its mantissa bits.
static inline uint64_t tt_ll_binade(tt_number_format format) {
  return tt_float_from_double(format, 2, TT_ROUND_TOWARD_ZERO) - tt_float_from_double(format, 1, TT_ROUND_TOWARD_ZERO);
}

#endif
