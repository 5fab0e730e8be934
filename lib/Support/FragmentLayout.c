// Builds the layouts of a dot's accumulator and operands, and recognises them.

#include "tt/Support/FragmentLayout.h"

#include "tt/Support/Containers.h"

enum { LANE_BITS = 5, QUAD_BITS = 2 }; // the four lanes of a quad share a row

static int log2_of(int64_t n) { return tt_log2((uint64_t)n); }

static uint32_t bit_of(const tt_tile_shape *shape, int dim, int bit) {
  return bit < shape->bits[dim] ? tt_tile_step(shape, dim, 1u << bit) : 0;
}

static uint32_t held_bits(const tt_layout *layout) {
  return tt_linear_image_bits(&layout->reg) | tt_linear_image_bits(&layout->lane) | tt_linear_image_bits(&layout->warp);
}

/// Gives a register to each of `bits` that the layout lacks.
static void add_registers(tt_layout *layout, uint32_t bits) {
  tt_linear_map missing = tt_linear_from_mask(bits & ~held_bits(layout));
  layout->reg = tt_linear_concat(&layout->reg, &missing);
}

/// The lowest bit of `dim` that the layout lacks, or 0.
static uint32_t next_bit(const tt_layout *layout, int dim) {
  uint32_t missing = tt_tile_mask(&layout->shape, dim) & ~held_bits(layout);
  return missing & -missing;
}

static void add_warps(tt_layout *layout, int dim, int count) {
  for (int i = 0; i < log2_of(count); i++)
    tt_linear_append(&layout->warp, next_bit(layout, dim));
}

static tt_layout warp_fragment(const tt_tile_shape *shape, int columns) {
  int m = shape->rank - 2, n = shape->rank - 1;
  tt_layout layout = {.shape = *shape,
                      .lane = {LANE_BITS,
                               {bit_of(shape, n, 1), bit_of(shape, n, 2), bit_of(shape, m, 0), bit_of(shape, m, 1),
                                bit_of(shape, m, 2)}}};
  add_registers(&layout, bit_of(shape, n, 0) | bit_of(shape, m, 3));
  add_registers(&layout, tt_tile_step(shape, n, (uint32_t)columns - 1));
  return layout;
}

tt_layout tt_layout_mma(const tt_tile_shape *shape, const int *warps) {
  tt_layout layout = warp_fragment(shape, TT_MMA_N);
  for (int dim = shape->rank - 1; dim >= 0; dim--)
    add_warps(&layout, dim, warps[dim]);
  add_registers(&layout, tt_low_bits(tt_tile_bits(shape)));
  return layout;
}

tt_layout tt_layout_wgmma(const tt_tile_shape *shape, const int *warps, int instruction_n) {
  tt_layout layout = warp_fragment(shape, instruction_n);
  for (int i = 0; i < shape->rank; i++) {
    int dim = (shape->rank - 2 + i) % shape->rank;
    add_warps(&layout, dim, warps[dim]);
  }
  add_registers(&layout, tt_low_bits(tt_tile_bits(shape)));
  return layout;
}

tt_linear_map tt_operand_index_map(const tt_tile_shape *result, const tt_tile_shape *shape, tt_dot_operand operand) {
  tt_linear_map map = {0};
  for (int dim = result->rank - 1; dim >= 0; dim--)
    for (int bit = 0; bit < result->bits[dim]; bit++)
      tt_linear_append(&map, dim == tt_inner_dim(result->rank, operand) ? 0 : bit_of(shape, dim, bit));
  return map;
}

/// What the accumulator's threads and registers need of the operand at K = 0.
static tt_layout project(const tt_layout *accumulator, tt_dot_operand operand, int k_bits) {
  tt_tile_shape shape = accumulator->shape;
  shape.bits[tt_inner_dim(shape.rank, operand)] = (uint8_t)k_bits;
  tt_linear_map map = tt_operand_index_map(&accumulator->shape, &shape, operand);
  return tt_layout_map(accumulator, &map, &shape);
}

tt_layout tt_layout_mma_operand(const tt_layout *accumulator, tt_dot_operand operand, int64_t k, int k_width) {
  tt_layout layout = project(accumulator, operand, log2_of(k));
  const tt_tile_shape *shape = &layout.shape;
  int inner = tt_inner_dim(shape->rank, operand), outer = tt_outer_dim(shape->rank, operand);
  for (int i = 0; i < LANE_BITS; i++)
    layout.lane.bases[i] =
        i < QUAD_BITS ? bit_of(shape, inner, log2_of(k_width) + i) : bit_of(shape, outer, i - QUAD_BITS);

  layout.reg = (tt_linear_map){0};
  add_registers(&layout, tt_tile_step(shape, inner, (uint32_t)k_width - 1));
  if (operand == TT_OPERAND_A)
    add_registers(&layout, bit_of(shape, outer, 3));
  add_registers(&layout, tt_tile_mask(shape, inner));
  add_registers(&layout, tt_low_bits(tt_tile_bits(shape)));
  return layout;
}

tt_layout tt_layout_register_tiled(const tt_tile_shape *shape, int warp_size, int num_warps, bool b_runs_along_k) {
  int m = shape->rank - 2, n = shape->rank - 1, thread_bits = log2_of(warp_size * num_warps);
  int share_bits = TT_MAX(tt_tile_bits(shape) - thread_bits, 0);
  int share[TT_MAX_RANK] = {0};
  share[m] = TT_MIN(shape->bits[m], TT_MAX(share_bits / 2, share_bits - shape->bits[n]));
  share[n] = TT_MIN(shape->bits[n], share_bits - share[m]);

  // Runs of up to four columns stay in a thread. A warp spans eight runs, so that it reads a row of B in one turn.
  // If B runs along K instead, only neighbouring columns lie in different banks. NVIDIA's shared memory gives 16
  // bytes to 16 lanes at once, and not to 8, if lanes that differ in bit 0, or else in bit 1, read the same address.
  // So bit 0 picks a column, and bit 1 a row.
  tt_layout layout = {.shape = *shape};
  add_registers(&layout, tt_low_bits(b_runs_along_k ? 0 : TT_MIN(share[n], 2)));
  int columns = shape->bits[n] - share[n], first_columns = TT_MIN(columns, 3), rows = shape->bits[m] - share[m];
  for (int i = 0; i < thread_bits; i++) {
    int dim = i >= first_columns && i < first_columns + rows ? m : n;
    if (warp_size == 32 && rows && i >= 1 && i <= first_columns)
      dim = i == 1 ? m : n;
    uint32_t batches =
        tt_low_bits(tt_tile_bits(shape)) & ~tt_low_bits(tt_tile_shift(shape, m - 1)) & ~held_bits(&layout);
    tt_linear_append(i < log2_of(warp_size) ? &layout.lane : &layout.warp,
                     i < columns + rows ? next_bit(&layout, dim) : batches & -batches);
  }
  add_registers(&layout, tt_low_bits(tt_tile_bits(shape)));
  return layout;
}

tt_layout tt_layout_whole_operand(const tt_layout *accumulator, tt_dot_operand operand, int64_t k) {
  tt_layout layout = project(accumulator, operand, log2_of(k));
  layout.reg = (tt_linear_map){0};
  add_registers(&layout, tt_low_bits(tt_tile_bits(&layout.shape)));
  return layout;
}

static tt_layout needed_of(const tt_layout *c, const tt_layout *given, tt_dot_operand operand) {
  return project(c, operand, given->shape.bits[tt_inner_dim(given->shape.rank, operand)]);
}

bool tt_layouts_fit_multiply_adds(const tt_layout *a, const tt_layout *b, const tt_layout *c) {
  tt_layout rows = needed_of(c, a, TT_OPERAND_A), columns = needed_of(c, b, TT_OPERAND_B);
  return tt_layout_is_local(a, &rows) && tt_layout_is_local(b, &columns);
}

int tt_wgmma_width(const tt_layout *layout) {
  const tt_tile_shape *shape = &layout->shape;
  if (shape->rank != 2 || 1 << shape->bits[0] < TT_WGMMA_M || 1 << shape->bits[1] < TT_MMA_N)
    return 0;
  tt_layout fragment = warp_fragment(shape, TT_MMA_N);
  if (!tt_linear_equal(&layout->lane, &fragment.lane) || layout->warp.count < 2 ||
      layout->warp.bases[0] != bit_of(shape, 0, 4) || layout->warp.bases[1] != bit_of(shape, 0, 5))
    return 0;

  uint32_t registers = tt_linear_image_bits(&layout->reg);
  if (tt_linear_image_bits(&fragment.reg) & ~registers)
    return 0;
  int width = TT_MMA_N;
  while (width < TT_WGMMA_MAX_N && registers & tt_tile_step(shape, 1, (uint32_t)width))
    width *= 2;
  return width;
}

bool tt_match_nvmma(const tt_shared_layout *layout, int element_bits, tt_nvmma_form *form) {
  const tt_tile_shape *shape = &layout->shape;
  for (int transposed = 0; transposed < TT_MIN(shape->rank, 2); transposed++)
    for (int bytes = 128; bytes >= 32; bytes /= 2) {
      tt_shared_layout candidate = tt_shared_nvmma(shape, bytes, element_bits, transposed);
      if ((int64_t)element_bits << shape->bits[shape->rank - 1 - transposed] >= 8 * bytes &&
          tt_linear_equal(&candidate.offset, &layout->offset)) {
        *form = (tt_nvmma_form){bytes, transposed};
        return true;
      }
    }
  return false;
}
