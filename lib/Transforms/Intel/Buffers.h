// What the passes on buffers share.

#ifndef TT_LIB_TRANSFORMS_INTEL_BUFFERS_H
#define TT_LIB_TRANSFORMS_INTEL_BUFFERS_H

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Intel/Passes.h"

// Views.c

/// `op` may be NULL. A descriptor is no view here.
static inline bool tt_makes_view(const tt_op *op) {
  return op && tt_has_trait(op, TT_TRAIT_VIEW) && tt_is_any_memref(tt_result(op)->type);
}
static inline bool tt_is_view_use(const tt_use *use) { return !use->index && tt_makes_view(use->op); }
/// What `buffer` is a view of, through any number of views.
tt_value *tt_viewed_buffer(tt_value *buffer);
/// The uses of `buffer` and of its views, as an stb_ds array.
tt_use **tt_uses_through_views(const tt_value *buffer);
/// Whether an op only asks for the shape.
static inline bool tt_reads_shape(const tt_op *op) { return op->kind == TT_MEMREF_DIM || op->kind == TT_MEMREF_RANK; }
/// Whether an op that is no view may give another name to a buffer that it takes.
bool tt_may_rename(const tt_op *op);
/// Whether an access with declared effects writes its operand.
bool tt_writes_operand(const tt_op *op, int operand);
/// Makes the views from `base` to `view` again on `other`, which has the type of `base` or another element.
tt_value *tt_same_view_of(tt_builder *b, tt_value *view, const tt_value *base, tt_value *other);
/// Whether a buffer is a global that nothing may write.
bool tt_is_constant_buffer(const tt_value *buffer);

// RemoveTemporaries.c

/// Has the source of a memref.copy computed in its target, and erases the copy, if that changes no result.
bool tt_remove_temporary(tt_op *copy, bool distinct_arguments, tt_arena *arena);

// Staging.c

/// The buffer to copy for `view`: the farthest one that has a rank, and holds all of the view's elements.
tt_value *tt_staged_buffer(tt_value *view);
/// Whether the copy of such a buffer is a row-major allocation, or a cast of one.
bool tt_is_staged_densely(tt_type *type);
/// From `first` to `last`, two ops of one block, a copy takes the place of `buffer`. It comes from a gpu.alloc that the
/// host shares, or else from memref.alloc.
void tt_stage_buffer(tt_value *buffer, tt_op *first, tt_op *last, bool on_device, tt_arena *arena);

#endif
