// The facts that the axis analysis keeps about one value.

#ifndef TT_ANALYSIS_AXISFACTS_H
#define TT_ANALYSIS_AXISFACTS_H

#include "tt/Analysis/AxisInfo.h"

/// Zero counts as a multiple of 2^TT_MOST_ALIGNED.
enum { TT_MOST_ALIGNED = 30 };

/// A tt_axis, as base-2 logarithms.
typedef struct tt_axis_bits {
  uint8_t contiguous, aligned, constant;
} tt_axis_bits;

/// Bounds of all elements, read as signed; an i1 is 0 or 1.
typedef struct tt_bounds {
  int64_t least, most;
  bool position; // it is a place in the grid or in a loop, so sums and small multiples of it do not overflow
} tt_bounds;

typedef struct tt_axis_facts {
  tt_type *type; // NULL until the analysis reaches the value
  tt_bounds bounds;
  /// The bounds rest on a position that did not overflow. A hash may well overflow, so they then say only which way a
  /// division rounds, and never what a value is.
  bool presumed;
  bool promised; // a hint lengthened a run, here or in a value that this one is computed from
  tt_axis_bits dims[TT_MAX_RANK];
} tt_axis_facts;

static inline int tt_facts_rank(tt_type *type) { return tt_is_tensor(type) && type->rank ? type->rank : 1; }
/// The longest run that a dimension has room for.
static inline int tt_facts_size(tt_type *type, int dim) {
  return tt_is_tensor(type) && type->rank && type->shape[dim] > 0 ? __builtin_ctzll((uint64_t)type->shape[dim]) : 0;
}
static inline int tt_alignment_of(int64_t n) { return __builtin_ctzll((uint64_t)n | UINT64_C(1) << TT_MOST_ALIGNED); }

static inline bool tt_facts_are_exact(const tt_axis_facts *f) {
  return !f->presumed && f->bounds.least == f->bounds.most;
}
tt_axis_facts tt_unknown_facts(tt_type *type);
tt_bounds tt_type_bounds(tt_type *type);
/// The logarithm of the step within a run: 0 for integers.
int tt_facts_unit(tt_type *type);
/// The alignment of the elements at the multiples of 2^run along `dim`.
int tt_facts_alignment(const tt_axis_facts *facts, int dim, int run);
/// What holds of a value that is one of the two, the same one within each run of 2^run elements along `dim`.
tt_axis_bits tt_facts_either(const tt_axis_facts *a, const tt_axis_facts *b, int dim, int run);
/// Whether it is a position, or so small that a sum with one is one.
bool tt_is_moderate(tt_bounds x);
tt_bounds tt_bounds_either(tt_bounds a, tt_bounds b);

/// For an elementwise op whose result has the type of `result`. Scalar operands come splatted. With `natural`,
/// runs are those of a dividend that is not negative.
void tt_elementwise_facts(const tt_op *op, const tt_axis_facts *operands, bool natural, tt_axis_facts *result);

#endif
