// The layouts in which a dot's accumulator and operands lie in registers. The last two dimensions are the matrix, and
// any before them count batches. The fragments are those of the PTX ISA, "Matrix Fragments for mma.m16n8k16" and
// "Register Fragments" of wgmma.

#ifndef TT_SUPPORT_FRAGMENTLAYOUT_H
#define TT_SUPPORT_FRAGMENTLAYOUT_H

#include "tt/Support/LinearLayout.h"

/// One warp holds 16 rows of an instruction's result, in blocks of 8 columns. An instruction takes 32 bytes along K.
enum { TT_MMA_M = 16, TT_MMA_N = 8, TT_MMA_K_BYTES = 32, TT_WARP_GROUP = 4, TT_WGMMA_M = 64, TT_WGMMA_MAX_N = 256 };

typedef enum tt_dot_operand { TT_OPERAND_A, TT_OPERAND_B } tt_dot_operand;

/// The dimension of an operand that the dot sums over, and its other matrix dimension.
static inline int tt_inner_dim(int rank, tt_dot_operand operand) { return rank - 1 - (int)operand; }
static inline int tt_outer_dim(int rank, tt_dot_operand operand) { return rank - 2 + (int)operand; }

/// The accumulator of mma.sync, with `warps` by dimension. Neighbouring warps lie along the last.
tt_layout tt_layout_mma(const tt_tile_shape *shape, const int *warps);
/// The accumulator of wgmma instructions that are `instruction_n` wide. Neighbouring warps lie along M.
tt_layout tt_layout_wgmma(const tt_tile_shape *shape, const int *warps, int instruction_n);
/// The operand, `k` long, that goes with either accumulator. A thread holds runs of `k_width` elements along K: a
/// 32-bit word for wgmma, and at least that for mma.sync. The accumulator's size along the dimension that the operand
/// lacks does not matter.
tt_layout tt_layout_mma_operand(const tt_layout *accumulator, tt_dot_operand operand, int64_t k, int k_width);

/// An accumulator for multiply-adds, in which a thread's share is as square as can be.
tt_layout tt_layout_register_tiled(const tt_tile_shape *shape, int warp_size, int num_warps, bool b_runs_along_k);
/// The operand in which each thread has the whole rows or columns for its share of any accumulator.
tt_layout tt_layout_whole_operand(const tt_layout *accumulator, tt_dot_operand operand, int64_t k);

/// From an index of the result to the index of the operand's element, at K = 0, that goes into it.
tt_linear_map tt_operand_index_map(const tt_tile_shape *result, const tt_tile_shape *shape, tt_dot_operand operand);

/// Whether each thread holds all that its results need.
bool tt_layouts_fit_multiply_adds(const tt_layout *a, const tt_layout *b, const tt_layout *c);
/// How wide a wgmma may be that accumulates in `layout`, or 0 if none can.
int tt_wgmma_width(const tt_layout *layout);

/// The arguments of tt_shared_nvmma that give a layout.
typedef struct tt_nvmma_form {
  int swizzle_bytes;
  bool transposed;
} tt_nvmma_form;

/// False unless `layout` is swizzled and its panels are full.
bool tt_match_nvmma(const tt_shared_layout *layout, int element_bits, tt_nvmma_form *form);

#endif
