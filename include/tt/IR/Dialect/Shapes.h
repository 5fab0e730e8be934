// Sizes, slices, padding and reshapes. Where both have the op, one function serves tensors and memrefs.

#ifndef TT_IR_DIALECT_SHAPES_H
#define TT_IR_DIALECT_SHAPES_H

#include "tt/IR/Dialect/Affine.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/MemRef.h"
#include "tt/IR/Dialect/Tensor.h"

/// Builds a constant for a number. The list lies in the module's arena.
tt_value *tt_mixed_value(tt_builder *b, tt_mixed m);
tt_values tt_mixed_to_values(tt_builder *b, tt_mixed_list list);
/// A number if the type has it, else a folded tensor.dim or memref.dim.
tt_mixed tt_dim(tt_builder *b, tt_value *shaped, int dim);
tt_mixed_list tt_dims(tt_builder *b, tt_value *shaped);
tt_value *tt_empty_tensor(tt_builder *b, tt_mixed_list sizes, tt_type *element);
/// A row-major memref.alloc.
tt_value *tt_alloc_buffer(tt_builder *b, tt_mixed_list sizes, tt_type *element);
/// tensor.cast or memref.cast, unless the value has the type.
tt_value *tt_cast_shaped(tt_builder *b, tt_value *value, tt_type *type);

typedef struct tt_slice {
  tt_mixed_list offsets, sizes, strides;
  uint32_t dropped; // a bit for each dimension, of size 1, that the small side lacks
} tt_slice;

// For ops with the Slice trait: memref.subview, and tensor's extract_slice, insert_slice and parallel_insert_slice.
tt_slice tt_slice_of(const tt_op *op);
/// Changes no type.
void tt_set_slice(tt_op *op, const tt_slice *slice);
/// The tensor or memref that the slice lies in.
static inline tt_value *tt_sliced_value(const tt_op *op) { return op->operands[op->info->num_operand_groups - 4]; }
bool tt_same_slice(const tt_slice *a, const tt_slice *b);
/// With strides of 1.
tt_slice tt_box(tt_mixed_list offsets, tt_mixed_list sizes);
tt_slice tt_whole_slice(tt_builder *b, tt_value *shaped);
/// The type of the small side. That of a memref is strided, and NULL if `whole` has no strides.
tt_type *tt_slice_type(tt_type *whole, const tt_slice *slice);
/// tensor.extract_slice or memref.subview.
tt_value *tt_extract_slice(tt_builder *b, tt_value *source, const tt_slice *slice);
/// Casts `source` if its type does not have the slice's static sizes.
tt_value *tt_insert_slice(tt_builder *b, tt_value *source, tt_value *dest, const tt_slice *slice);

/// tensor.pad with one value. A NULL `type` is inferred. It is not folded.
tt_op *tt_pad(tt_builder *b, tt_type *type, tt_value *source, tt_mixed_list low, tt_mixed_list high, tt_value *value);
/// What a tensor.pad yields if that is a constant, which may lie in its body, or comes from outside. Else NULL.
tt_value *tt_padding_value(const tt_op *pad);

/// Dimension i of the collapsed side is the group of dimensions from starts[i] to before starts[i + 1]. With no group,
/// all sizes are 1.
typedef struct tt_reassociation {
  int count, starts[TT_MAX_DIMS + 1];
} tt_reassociation;

/// For collapse_shape and expand_shape.
tt_reassociation tt_reassociation_of(const tt_op *op);
tt_attr *tt_reassociation_attr(tt_context *ctx, const tt_reassociation *groups);
/// NULL for a memref that has no strides, or whose groups are known not to be contiguous.
tt_type *tt_collapsed_type(tt_type *source, const tt_reassociation *groups);
tt_type *tt_expanded_type(tt_type *source, const tt_reassociation *groups, tt_ints shape);
tt_value *tt_collapse_shape(tt_builder *b, tt_value *source, const tt_reassociation *groups);
tt_value *tt_expand_shape(tt_builder *b, tt_value *source, const tt_reassociation *groups, tt_mixed_list sizes);
/// The sizes of an expansion to `shape`, which has at most one dynamic size in a group.
tt_mixed_list tt_expanded_sizes(tt_builder *b, tt_value *source, const tt_reassociation *groups, tt_ints shape);

#endif
