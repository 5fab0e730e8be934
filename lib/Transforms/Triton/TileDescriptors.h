// Turns a tile access into the operands of a tensor descriptor, with the conditions under which a copy through the
// descriptor is legal for the hardware and does what the access does.

#ifndef TT_LIB_TRANSFORMS_TRITON_TILEDESCRIPTORS_H
#define TT_LIB_TRANSFORMS_TRITON_TILEDESCRIPTORS_H

#include "Intervals.h"

enum { TT_MAX_DESCRIPTOR_RANK = 5 };

/// Equal descriptors have equal bytes. Offset, sizes and strides are numbers of the guard, and count elements. A
/// base or a stride that only the kernel knows is NULL.
typedef struct tt_tile_descriptor {
  tt_type *tile;
  tt_value *base, *offset;
  tt_value *sizes[TT_MAX_DESCRIPTOR_RANK], *strides[TT_MAX_DESCRIPTOR_RANK];
} tt_tile_descriptor;

/// NVIDIA's TMA, or the 2D block loads of Intel's Ponte Vecchio.
typedef enum tt_tile_engine { TT_TMA, TT_BLOCK_LOADS } tt_tile_engine;

typedef struct tt_tile_options {
  bool distinct;        // the rows of the tensor must not overlap
  tt_op *loop;          // before which the kernel may test assumptions that no launch can prove, or NULL
  tt_assumption *tests; // gets those
} tt_tile_options;

/// Returns NULL, or why the engine cannot move such a tile.
const char *tt_tile_shape_failure(tt_tile_engine engine, tt_type *element, tt_ints shape);
/// Returns NULL, or why no launch could meet the conditions. The guard is then as it was.
const char *tt_describe_tile(tt_tile_engine engine, tt_intervals *all, tt_op *op, const tt_tile_access *access,
                             tt_tile_options *options, tt_tile_descriptor *out);
/// Whether a bound is a remainder, as in the tail after a loop over whole tiles. A descriptor cannot be empty, so a
/// load's then has one element, which the second function has the load's `start` miss.
bool tt_may_be_empty(const tt_tile_dim *dim);
tt_value *tt_miss_if_empty(tt_builder *b, const tt_tile_dim *dim, tt_value *start, const tt_map *copies);
tt_value *tt_build_tile_descriptor(tt_builder *b, const tt_tile_descriptor *descriptor);

#endif
