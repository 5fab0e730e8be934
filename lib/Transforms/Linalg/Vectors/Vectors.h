// What the steps on vectors share.

#ifndef TT_TRANSFORMS_LINALG_VECTORS_H
#define TT_TRANSFORMS_LINALG_VECTORS_H

#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/IR/Dialect/UB.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Linalg/Tiling.h"

/// Combines `acc`, which may be NULL, with `x * y`.
tt_value *tt_combine_product(tt_builder *b, tt_combining_kind kind, tt_value *x, tt_value *y, tt_value *acc);

/// vector.broadcast and vector.shape_cast, unless the value has the type.
tt_value *tt_broadcast_to(tt_builder *b, tt_value *value, tt_type *type);
tt_value *tt_reshape_vector(tt_builder *b, tt_value *value, tt_type *type);
/// The position of number `index` in row-major order, and back.
void tt_delinearize(int64_t index, int rank, const int64_t *shape, int64_t *position);
int64_t tt_linearize(int rank, const int64_t *shape, const int64_t *position);

/// Reads through a tensor.pad from its source.
bool tt_read_through_pad(tt_rewriter *rw, tt_op *read);
/// Rewrites the ops within `root` on vectors of several dimensions as ops on their rows.
void tt_split_into_rows(tt_op *root, tt_arena *arena);

#endif
