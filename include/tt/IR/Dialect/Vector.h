// Vectors of any rank. At thread level they have one dimension, and hold a thread's registers.

#ifndef TT_IR_DIALECT_VECTOR_H
#define TT_IR_DIALECT_VECTOR_H

#include "tt/IR/Dialect/Vector/Ops.h"

/// With `count` for its first size.
tt_type *tt_shuffled_type(tt_type *vector, int count);
/// Without its first dimensions; the element if none is left.
tt_type *tt_subvector_type(tt_type *vector, int dropped);
tt_value *tt_vector_shuffle(tt_builder *b, tt_value *v1, tt_value *v2, tt_ints mask);
tt_value *tt_vector_extract(tt_builder *b, tt_value *source, tt_ints position);
tt_value *tt_vector_extract_at(tt_builder *b, tt_value *source, tt_mixed_list position);
/// The same elements in one dimension.
tt_value *tt_flatten_vector(tt_builder *b, tt_value *vector);
/// Whether each element of the result is a known element of the first two operands, which may be scalars.
bool tt_only_moves_elements(const tt_op *op);
/// For such an op: which, in row-major order and with the two operands counted as one.
int64_t *tt_vector_picks(const tt_op *op, tt_arena *arena);
/// The value that combining leaves the other as it is, NaN and -0 included.
tt_value *tt_neutral_value(tt_builder *b, tt_combining_kind kind, tt_type *type);
/// The C format of a vector.print, which has a conversion for each element.
void tt_vector_print_format(const tt_op *op, tt_text *format);
/// The arith op of a reduction's kind.
tt_value *tt_combine_values(tt_builder *b, tt_combining_kind kind, tt_value *x, tt_value *y);
/// The reverse. False if no kind has this op.
bool tt_combining_kind_of(const tt_op *op, tt_combining_kind *kind);

/// What transfer_read and transfer_write share.
typedef struct tt_vector_transfer {
  tt_value *base;
  tt_values indices;
  tt_attr *map;       // NULL in a builder for the base's last dimensions
  uint32_t in_bounds; // a bit for each dimension of the vector
  tt_value *mask;     // or NULL
} tt_vector_transfer;

tt_vector_transfer tt_vector_transfer_of(const tt_op *op);
tt_attr *tt_in_bounds_attr(tt_context *ctx, int rank, uint32_t in_bounds);
tt_type *tt_transfer_mask_type(tt_type *vector, tt_attr *map);
tt_value *tt_vector_transfer_read(tt_builder *b, tt_type *type, const tt_vector_transfer *transfer, tt_value *padding);
tt_op *tt_vector_transfer_write(tt_builder *b, tt_value *value, const tt_vector_transfer *transfer);

/// The operation that combines two elements of `type`.
tt_scalar_op tt_combining_eval(tt_combining_kind kind, tt_scalar_type type);

#endif
