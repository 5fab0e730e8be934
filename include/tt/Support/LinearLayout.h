// Every layout is a linear map over GF(2). A tile's sizes are powers of two, so the bits of an element's row-major
// index are its coordinates side by side, the last dimension lowest. A layout gives, for each bit of the register
// number, the lane number and the warp number, the index bits that it flips. Reshaping therefore changes no basis.

#ifndef TT_SUPPORT_LINEARLAYOUT_H
#define TT_SUPPORT_LINEARLAYOUT_H

#include <stdbool.h>
#include <stdint.h>

enum { TT_MAX_RANK = 32, TT_MAX_BASES = 32 };

/// A matrix over GF(2), by columns: input bit i contributes bases[i].
typedef struct tt_linear_map {
  int count;
  uint32_t bases[TT_MAX_BASES];
} tt_linear_map;

uint32_t tt_linear_apply(const tt_linear_map *map, uint32_t input);
/// Finds an input that gives `output`, from the earliest bases that can. False if there is none.
bool tt_linear_solve(const tt_linear_map *map, uint32_t output, uint32_t *input);
int tt_linear_rank(const tt_linear_map *map);
void tt_linear_append(tt_linear_map *map, uint32_t basis);
/// The input bits of `high` follow those of `low`.
tt_linear_map tt_linear_concat(const tt_linear_map *low, const tt_linear_map *high);
/// Applies `inner`, then `outer`.
tt_linear_map tt_linear_compose(const tt_linear_map *outer, const tt_linear_map *inner);
/// A right inverse of a map that reaches every output of `output_bits` bits.
tt_linear_map tt_linear_invert(const tt_linear_map *map, int output_bits);
bool tt_linear_equal(const tt_linear_map *a, const tt_linear_map *b);

static inline uint32_t tt_low_bits(int count) { return (uint32_t)((UINT64_C(1) << count) - 1); }
/// One basis for each bit of `mask`, the lowest first.
tt_linear_map tt_linear_from_mask(uint32_t mask);
/// The output bits that some basis flips.
uint32_t tt_linear_image_bits(const tt_linear_map *map);
/// The input bits whose bases flip a bit of `outputs`.
uint32_t tt_linear_inputs_touching(const tt_linear_map *map, uint32_t outputs);
/// The input bits whose bases are zero.
uint32_t tt_linear_unused_inputs(const tt_linear_map *map);

/// The sizes of a tile, as base-2 logarithms.
typedef struct tt_tile_shape {
  int rank;
  uint8_t bits[TT_MAX_RANK];
} tt_tile_shape;

tt_tile_shape tt_tile_shape_of(int rank, const int64_t *sizes);
int tt_tile_bits(const tt_tile_shape *shape);
/// The position of a dimension's lowest bit in an index, and all of its bits.
int tt_tile_shift(const tt_tile_shape *shape, int dim);
uint32_t tt_tile_mask(const tt_tile_shape *shape, int dim);
uint32_t tt_tile_coordinate(const tt_tile_shape *shape, uint32_t index, int dim);
/// The index of `coordinate` along `dim`. Coordinates beyond the size wrap, so a step past the edge gives 0.
uint32_t tt_tile_step(const tt_tile_shape *shape, int dim, uint32_t coordinate);
/// From an index of `from` to the index of the same coordinates, wrapped, in `to`, which has the same rank.
tt_linear_map tt_tile_resize(const tt_tile_shape *from, const tt_tile_shape *to);
/// From an index of `shape` to an index of `result`, whose dimension i is dimension order[i] of `shape`.
tt_linear_map tt_tile_transpose(const tt_tile_shape *shape, const int *order, tt_tile_shape *result);

/// Which element each register of each thread holds. Together the bases reach every element. A zero lane or warp basis
/// means that threads hold copies; no register basis is zero. Every other basis is one bit, and no two are the same.
typedef struct tt_layout {
  tt_tile_shape shape;
  tt_linear_map reg, lane, warp;
} tt_layout;

static inline int tt_layout_registers(const tt_layout *layout) { return 1 << layout->reg.count; }
bool tt_layout_is_valid(const tt_layout *layout);
bool tt_layout_equal(const tt_layout *a, const tt_layout *b);
/// The lane bases, then the warp bases: the map from a thread's number.
tt_linear_map tt_layout_threads(const tt_layout *layout);
/// True if each thread already holds under `from` all that it holds under `to`, in registers known at compile time.
bool tt_layout_is_local(const tt_layout *from, const tt_layout *to);
/// For each register of `to`, the register of `from` with the same index bits. Bits that it lacks count as zero.
tt_linear_map tt_layout_register_map(const tt_layout *from, const tt_layout *to);
/// The length of the runs along `dim` that lie in consecutive registers.
int tt_layout_run_length(const tt_layout *layout, int dim);

/// Triton's blocked layout. The arrays hold sizes by dimension, and `order` lists the fastest dimension first.
tt_layout tt_layout_blocked(const tt_tile_shape *shape, const int *size_per_thread, const int *threads_per_warp,
                            const int *warps, const int *order);
/// A blocked layout with runs of `run` elements along order[0], which deals out lanes and then warps in `order`.
tt_layout tt_layout_coalesced(const tt_tile_shape *shape, const int *order, int run, int warp_size, int num_warps);
/// Sends each basis through `index_map`, from an index of the layout to an index of `shape`, and drops the register
/// bases that become zero.
tt_layout tt_layout_map(const tt_layout *layout, const tt_linear_map *index_map, const tt_tile_shape *shape);
/// Rotates the lowest `bits` bits of each element's coordinate along `dim` up by `amount`.
tt_layout tt_layout_rotate(const tt_layout *layout, int dim, int bits, int amount);
/// The part of the tile where the index has none of `bits`. Registers for the rest are dropped; threads hold copies.
tt_layout tt_layout_without(const tt_layout *layout, uint32_t bits);
/// The layout of a reduction's result, and of the operand of expand_dims.
tt_layout tt_layout_remove_dim(const tt_layout *layout, int dim);
/// The layout of the operand, of `shape`, that broadcasts to `layout` without moving data.
tt_layout tt_layout_unbroadcast(const tt_layout *layout, const tt_tile_shape *shape);
/// Dimension i of the result is dimension order[i] of `layout`.
tt_layout tt_layout_transpose(const tt_layout *layout, const int *order);

/// Which element lies at each offset of shared memory, counted in elements. The map is invertible.
typedef struct tt_shared_layout {
  tt_tile_shape shape;
  tt_linear_map offset;
} tt_shared_layout;

/// Triton's swizzled layout: runs of `vec` elements are permuted by (row / per_phase) % max_phase.
tt_shared_layout tt_shared_swizzled(const tt_tile_shape *shape, int vec, int per_phase, int max_phase,
                                    const int *order);
/// The layout that wgmma reads and TMA writes. The contiguous dimension (the last; if `transposed`, the one before) is
/// cut into panels of `swizzle_bytes` (32, 64 or 128). A panel holds its piece of every row, and bits 4 and up of a
/// byte offset within the piece are flipped by bits 7 and up. With 0 bytes, the rows are whole and plain.
tt_shared_layout tt_shared_nvmma(const tt_tile_shape *shape, int swizzle_bytes, int element_bits, bool transposed);
tt_shared_layout tt_shared_transpose(const tt_shared_layout *layout, const int *order);
/// From an element's index to its offset.
tt_linear_map tt_shared_offsets(const tt_shared_layout *layout);

#endif
