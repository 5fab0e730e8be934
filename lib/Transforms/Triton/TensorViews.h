// A view is a block pointer or a tensor descriptor. triton-rewrite-tensor-pointer holds each as a list of scalars.

#ifndef TT_TRANSFORMS_TRITON_TENSORVIEWS_H
#define TT_TRANSFORMS_TRITON_TENSORVIEWS_H

#include "Shapes.h"

/// The parts are the base, the sizes, the strides, and then a block pointer's offsets or whether a descriptor pads
/// with NaN. Sizes are i32 in a descriptor; all other integers are i64.
typedef struct tt_view {
  tt_type *type;
  int rank, count;
  tt_value **parts;
} tt_view;

static inline bool tt_is_view(tt_type *type) { return tt_is_block_pointer(type) || tt_is_descriptor(type); }
static inline tt_value **tt_view_sizes(const tt_view *view) { return view->parts + 1; }
static inline tt_value **tt_view_strides(const tt_view *view) { return view->parts + 1 + view->rank; }
static inline tt_value **tt_view_extras(const tt_view *view) { return view->parts + 1 + 2 * view->rank; }

/// Replaces a load, store or reduction through `view`, its first operand, and returns the access that it became.
/// Reports an error for any other op, and returns NULL.
tt_op *tt_rewrite_view_access(tt_op *op, const tt_view *view);

/// A tt.load that was a tt.descriptor_load.
typedef struct tt_described_load {
  tt_op *load;
  tt_view view;
  tt_value *indices[TT_MAX_RANK];
} tt_described_load;

/// Rewrites all views of a function. Unless `loads` is NULL, it appends to that array.
bool tt_rewrite_views(tt_op *function, tt_described_load **loads, tt_arena *arena);

#endif
