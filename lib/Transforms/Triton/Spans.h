// Finds the least and the greatest element of a tensor that is a sum of ranges and scalars.

#ifndef TT_LIB_TRANSFORMS_TRITON_SPANS_H
#define TT_LIB_TRANSFORMS_TRITON_SPANS_H

#include "tt/IR/Builder.h"

enum { TT_MAX_SPAN_STEPS = 64 };

/// How far the elements of a tensor lie below and above its first, unless they wrap.
typedef struct tt_span {
  int64_t low, high;
} tt_span;

typedef struct tt_span_search {
  const tt_op *loop;
  bool varies; // from one of its iterations to the next
  int steps;
} tt_span_search;

/// Whether each element of the result is one of the operand's. `op` may be NULL.
bool tt_only_repeats(const tt_op *op);
bool tt_find_span(tt_span_search *search, tt_value *value, tt_span *out);
/// Computes the two ends, and returns whether they are in order. If not, the elements have wrapped. `firsts` is as in
/// FirstElements.h.
tt_value *tt_build_ends(tt_builder *b, tt_value *value, tt_span span, tt_map *firsts, tt_value *ends[2]);

#endif
