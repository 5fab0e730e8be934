// What is known about integers and pointers along each dimension of a tensor. A scalar has one dimension of size 1.
//
// Hints and llvm.intr.assume are believed. One more thing is taken on trust: sums and small multiples of program ids
// and loop counters do not overflow. A run that is less aligned than it is long may wrap around 32 bits.

#ifndef TT_ANALYSIS_AXISINFO_H
#define TT_ANALYSIS_AXISINFO_H

#include "tt/IR/Op.h"

/// All are powers of two, and describe runs that start at multiples of their length.
typedef struct tt_axis {
  int64_t contiguity;   // the length of the runs that count up by one (for pointers, by one element)
  int64_t divisibility; // divides the first value of each such run (for pointers, in bytes)
  int64_t constancy;    // the length of the runs of equal values
} tt_axis;

/// Holds every element of an integer value, read as signed; an i1 is 0 or 1.
typedef struct tt_range {
  int64_t least, most;
} tt_range;

/// Marks an op whose result takes the place of a program id, and of which as much is known.
#define TT_PROGRAM_ID_ATTR "ttg.program_id"

typedef struct tt_axis_info tt_axis_info;

/// Analyses every function in `root`, or `root` itself if it is one. Layouts play no part.
tt_axis_info *tt_analyze_axes(tt_op *root, tt_arena *arena);
/// The same, with the runs that tensors have if none that is divided has a negative element.
tt_axis_info *tt_analyze_natural_axes(tt_op *root, tt_arena *arena);
/// If not, the two analyses agree.
bool tt_divides_with_signs(const tt_op *root);
/// For a value newer than the analysis, all three are 1.
tt_axis tt_axis_of(const tt_axis_info *info, const tt_value *value, int dim);
tt_range tt_range_of(const tt_axis_info *info, const tt_value *value);
/// The contiguity, or 1 if it rests on a tt.contiguity hint. Real kernels promise a whole tile for offsets that wrap
/// around a matrix's edge, so a hint is good for no more than one access.
int64_t tt_proven_contiguity(const tt_axis_info *info, const tt_value *value, int dim);
/// The bits of a tile's index that leave its element as it is.
uint32_t tt_repeating_bits(const tt_axis_info *info, const tt_value *tensor);
/// Those along which an op on tiles counts up with its dividend, if it is a remainder.
uint32_t tt_counting_bits(const tt_axis_info *info, const tt_op *op);
/// How many elements along `dim` one aligned access of at most 16 bytes may cover. `mask` may be NULL.
int tt_access_width(const tt_axis_info *info, const tt_value *pointers, const tt_value *mask, int dim);
/// The same, along the best dimension.
int tt_widest_access(const tt_axis_info *info, const tt_value *pointers, const tt_value *mask);
/// The same, for the runs of consecutive registers in the layout of `pointers`.
int tt_register_access_width(const tt_axis_info *info, const tt_value *pointers, const tt_value *mask);

#endif
