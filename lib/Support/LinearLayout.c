// Matrices over GF(2), and the constructors that turn each named layout into one.

#include "tt/Support/LinearLayout.h"

#include "tt/Support/Containers.h"

#include <assert.h>
#include <string.h>

uint32_t tt_linear_apply(const tt_linear_map *map, uint32_t input) {
  uint32_t output = 0;
  for (int i = 0; i < map->count && input; i++, input >>= 1)
    if (input & 1)
      output ^= map->bases[i];
  return output;
}

/// A map in echelon form: rows[i] is zero or has i as its highest bit, and inputs[i] gives it.
typedef struct echelon {
  int rank;
  uint32_t rows[32], inputs[32];
} echelon;

/// Returns what remains of `output`, and adds to `input` what gives the part that was taken away.
static uint32_t eliminate(const echelon *form, uint32_t output, uint32_t *input) {
  while (output && form->rows[tt_log2(output)]) {
    int pivot = tt_log2(output);
    output ^= form->rows[pivot];
    *input ^= form->inputs[pivot];
  }
  return output;
}

static echelon echelon_of(const tt_linear_map *map) {
  echelon form = {0};
  for (int i = 0; i < map->count; i++) {
    uint32_t input = 1u << i;
    uint32_t row = eliminate(&form, map->bases[i], &input);
    if (!row)
      continue;
    form.rows[tt_log2(row)] = row;
    form.inputs[tt_log2(row)] = input;
    form.rank++;
  }
  return form;
}

bool tt_linear_solve(const tt_linear_map *map, uint32_t output, uint32_t *input) {
  echelon form = echelon_of(map);
  *input = 0;
  return !eliminate(&form, output, input);
}

int tt_linear_rank(const tt_linear_map *map) { return echelon_of(map).rank; }

void tt_linear_append(tt_linear_map *map, uint32_t basis) {
  assert(map->count < TT_MAX_BASES);
  map->bases[map->count++] = basis;
}

tt_linear_map tt_linear_concat(const tt_linear_map *low, const tt_linear_map *high) {
  tt_linear_map map = *low;
  for (int i = 0; i < high->count; i++)
    tt_linear_append(&map, high->bases[i]);
  return map;
}

tt_linear_map tt_linear_compose(const tt_linear_map *outer, const tt_linear_map *inner) {
  tt_linear_map map = {0};
  for (int i = 0; i < inner->count; i++)
    tt_linear_append(&map, tt_linear_apply(outer, inner->bases[i]));
  return map;
}

tt_linear_map tt_linear_invert(const tt_linear_map *map, int output_bits) {
  echelon form = echelon_of(map);
  tt_linear_map inverse = {.count = output_bits};
  for (int i = 0; i < output_bits; i++) {
    uint32_t rest = eliminate(&form, 1u << i, &inverse.bases[i]);
    assert(!rest);
    (void)rest;
  }
  return inverse;
}

bool tt_linear_equal(const tt_linear_map *a, const tt_linear_map *b) {
  return a->count == b->count && !memcmp(a->bases, b->bases, sizeof(a->bases[0]) * (size_t)a->count);
}

tt_linear_map tt_linear_from_mask(uint32_t mask) {
  tt_linear_map map = {0};
  for (; mask; mask &= mask - 1)
    tt_linear_append(&map, mask & -mask);
  return map;
}

uint32_t tt_linear_image_bits(const tt_linear_map *map) {
  uint32_t bits = 0;
  for (int i = 0; i < map->count; i++)
    bits |= map->bases[i];
  return bits;
}

uint32_t tt_linear_inputs_touching(const tt_linear_map *map, uint32_t outputs) {
  uint32_t inputs = 0;
  for (int i = 0; i < map->count; i++)
    if (map->bases[i] & outputs)
      inputs |= 1u << i;
  return inputs;
}

uint32_t tt_linear_unused_inputs(const tt_linear_map *map) {
  return tt_low_bits(map->count) & ~tt_linear_inputs_touching(map, ~0u);
}

tt_tile_shape tt_tile_shape_of(int rank, const int64_t *sizes) {
  assert(rank <= TT_MAX_RANK);
  tt_tile_shape shape = {.rank = rank};
  for (int dim = 0; dim < rank; dim++)
    shape.bits[dim] = (uint8_t)tt_log2((uint64_t)sizes[dim]);
  return shape;
}

int tt_tile_bits(const tt_tile_shape *shape) { return tt_tile_shift(shape, -1); }

int tt_tile_shift(const tt_tile_shape *shape, int dim) {
  int shift = 0;
  for (int inner = dim + 1; inner < shape->rank; inner++)
    shift += shape->bits[inner];
  return shift;
}

uint32_t tt_tile_mask(const tt_tile_shape *shape, int dim) { return tt_tile_step(shape, dim, ~0u); }

uint32_t tt_tile_coordinate(const tt_tile_shape *shape, uint32_t index, int dim) {
  return index >> tt_tile_shift(shape, dim) & tt_low_bits(shape->bits[dim]);
}

uint32_t tt_tile_step(const tt_tile_shape *shape, int dim, uint32_t coordinate) {
  return (coordinate & tt_low_bits(shape->bits[dim])) << tt_tile_shift(shape, dim);
}

static bool shapes_equal(const tt_tile_shape *a, const tt_tile_shape *b) {
  return a->rank == b->rank && !memcmp(a->bits, b->bits, (size_t)a->rank);
}

bool tt_layout_is_valid(const tt_layout *layout) {
  const tt_linear_map *maps[] = {&layout->reg, &layout->lane, &layout->warp};
  uint32_t seen = 0;
  for (int m = 0; m < TT_COUNT(maps); m++)
    for (int i = 0; i < maps[m]->count; i++) {
      uint32_t basis = maps[m]->bases[i];
      if (basis & (basis - 1) || basis & seen)
        return false;
      seen |= basis;
    }
  int bits = tt_tile_bits(&layout->shape);
  return bits < 32 && seen == tt_low_bits(bits) && !tt_linear_unused_inputs(&layout->reg);
}

bool tt_layout_equal(const tt_layout *a, const tt_layout *b) {
  return shapes_equal(&a->shape, &b->shape) && tt_linear_equal(&a->reg, &b->reg) &&
         tt_linear_equal(&a->lane, &b->lane) && tt_linear_equal(&a->warp, &b->warp);
}

tt_linear_map tt_layout_threads(const tt_layout *layout) { return tt_linear_concat(&layout->lane, &layout->warp); }

bool tt_layout_is_local(const tt_layout *from, const tt_layout *to) {
  return tt_linear_equal(&from->lane, &to->lane) && tt_linear_equal(&from->warp, &to->warp);
}

tt_linear_map tt_layout_register_map(const tt_layout *from, const tt_layout *to) {
  tt_linear_map map = {0};
  for (int i = 0; i < to->reg.count; i++)
    tt_linear_append(&map, tt_linear_inputs_touching(&from->reg, to->reg.bases[i]));
  return map;
}

int tt_layout_run_length(const tt_layout *layout, int dim) {
  int bits = 0;
  while (bits < layout->reg.count && layout->reg.bases[bits] == tt_tile_step(&layout->shape, dim, 1u << bits))
    bits++;
  return 1 << bits;
}

/// Hands out the bits of each dimension from the lowest up. Once a dimension is used up, it gives zero bases.
typedef struct dealer {
  const tt_tile_shape *shape;
  int used[TT_MAX_RANK];
} dealer;

static int bits_left(const dealer *d, int dim) { return d->shape->bits[dim] - d->used[dim]; }

static void deal(dealer *d, tt_linear_map *map, int dim, int bits) {
  for (int i = 0; i < bits; i++)
    tt_linear_append(map, bits_left(d, dim) ? tt_tile_step(d->shape, dim, 1u << d->used[dim]++) : 0);
}

static void deal_at_most(dealer *d, tt_linear_map *map, int dim, int bits) {
  deal(d, map, dim, TT_MIN(bits, bits_left(d, dim)));
}

/// Deals what is left, in `order`, until the map has `count` bases.
static void deal_in_order(dealer *d, tt_linear_map *map, const int *order, int count) {
  for (int i = 0; i < d->shape->rank; i++)
    deal_at_most(d, map, order[i], count - map->count);
}

tt_layout tt_layout_blocked(const tt_tile_shape *shape, const int *size_per_thread, const int *threads_per_warp,
                            const int *warps, const int *order) {
  tt_layout layout = {.shape = *shape};
  dealer d = {.shape = shape};
  for (int i = 0; i < shape->rank; i++) {
    int dim = order[i];
    deal_at_most(&d, &layout.reg, dim, tt_log2((uint64_t)size_per_thread[dim]));
    deal(&d, &layout.lane, dim, tt_log2((uint64_t)threads_per_warp[dim]));
    deal(&d, &layout.warp, dim, tt_log2((uint64_t)warps[dim]));
  }
  deal_in_order(&d, &layout.reg, order, TT_MAX_BASES);
  return layout;
}

tt_layout tt_layout_coalesced(const tt_tile_shape *shape, const int *order, int run, int warp_size, int num_warps) {
  tt_layout layout = {.shape = *shape};
  dealer d = {.shape = shape};
  if (shape->rank)
    deal_at_most(&d, &layout.reg, order[0], tt_log2((uint64_t)run));
  deal_in_order(&d, &layout.lane, order, tt_log2((uint64_t)warp_size));
  deal_in_order(&d, &layout.warp, order, tt_log2((uint64_t)num_warps));
  deal_in_order(&d, &layout.reg, order, TT_MAX_BASES);
  layout.lane.count = tt_log2((uint64_t)warp_size);
  layout.warp.count = tt_log2((uint64_t)num_warps);
  return layout;
}

tt_layout tt_layout_map(const tt_layout *layout, const tt_linear_map *index_map, const tt_tile_shape *shape) {
  tt_layout mapped = {.shape = *shape,
                      .lane = tt_linear_compose(index_map, &layout->lane),
                      .warp = tt_linear_compose(index_map, &layout->warp)};
  for (int i = 0; i < layout->reg.count; i++) {
    uint32_t basis = tt_linear_apply(index_map, layout->reg.bases[i]);
    if (basis)
      tt_linear_append(&mapped.reg, basis);
  }
  return mapped;
}

tt_layout tt_layout_rotate(const tt_layout *layout, int dim, int bits, int amount) {
  int shift = tt_tile_shift(&layout->shape, dim);
  tt_linear_map rotation = tt_linear_from_mask(tt_low_bits(tt_tile_bits(&layout->shape)));
  for (int bit = 0; bit < bits; bit++)
    rotation.bases[shift + bit] = 1u << (shift + (bit + amount) % bits);
  return tt_layout_map(layout, &rotation, &layout->shape);
}

tt_layout tt_layout_without(const tt_layout *layout, uint32_t bits) {
  tt_linear_map map = {0};
  for (int i = 0, count = tt_tile_bits(&layout->shape); i < count; i++)
    tt_linear_append(&map, 1u << i & ~bits);
  return tt_layout_map(layout, &map, &layout->shape);
}

tt_linear_map tt_tile_resize(const tt_tile_shape *from, const tt_tile_shape *to) {
  tt_linear_map map = {0};
  dealer d = {.shape = to};
  for (int dim = from->rank - 1; dim >= 0; dim--)
    deal(&d, &map, dim, from->bits[dim]);
  return map;
}

tt_layout tt_layout_unbroadcast(const tt_layout *layout, const tt_tile_shape *shape) {
  tt_linear_map map = tt_tile_resize(&layout->shape, shape);
  return tt_layout_map(layout, &map, shape);
}

tt_layout tt_layout_remove_dim(const tt_layout *layout, int dim) {
  tt_tile_shape shape = layout->shape;
  shape.bits[dim] = 0;
  tt_layout result = tt_layout_unbroadcast(layout, &shape);
  memmove(&result.shape.bits[dim], &result.shape.bits[dim + 1], (size_t)(shape.rank - dim - 1));
  result.shape.bits[--result.shape.rank] = 0;
  return result;
}

tt_linear_map tt_tile_transpose(const tt_tile_shape *shape, const int *order, tt_tile_shape *result) {
  *result = (tt_tile_shape){.rank = shape->rank};
  for (int i = 0; i < shape->rank; i++)
    result->bits[i] = shape->bits[order[i]];

  tt_linear_map map = {.count = tt_tile_bits(shape)};
  for (int i = 0; i < shape->rank; i++)
    for (int bit = 0; bit < result->bits[i]; bit++)
      map.bases[tt_tile_shift(shape, order[i]) + bit] = tt_tile_step(result, i, 1u << bit);
  return map;
}

tt_layout tt_layout_transpose(const tt_layout *layout, const int *order) {
  tt_tile_shape shape;
  tt_linear_map map = tt_tile_transpose(&layout->shape, order, &shape);
  return tt_layout_map(layout, &map, &shape);
}

tt_shared_layout tt_shared_swizzled(const tt_tile_shape *shape, int vec, int per_phase, int max_phase,
                                    const int *order) {
  tt_shared_layout layout = {.shape = *shape};
  dealer d = {.shape = shape};
  deal_in_order(&d, &layout.offset, order, TT_MAX_BASES);
  if (shape->rank < 2)
    return layout;

  for (int bit = 0; bit < shape->bits[order[1]]; bit++) {
    uint32_t phase = (1u << bit) / (uint32_t)per_phase % (uint32_t)max_phase;
    layout.offset.bases[shape->bits[order[0]] + bit] ^= tt_tile_step(shape, order[0], phase * (uint32_t)vec);
  }
  return layout;
}

tt_shared_layout tt_shared_nvmma(const tt_tile_shape *shape, int swizzle_bytes, int element_bits, bool transposed) {
  tt_shared_layout layout = {.shape = *shape};
  if (!shape->rank)
    return layout;

  dealer d = {.shape = shape};
  int contiguous = shape->rank - (transposed && shape->rank > 1 ? 2 : 1);
  int chunk_bits = tt_log2(128 / (uint64_t)element_bits); // the elements in 16 bytes
  int swizzle_bits = swizzle_bytes ? tt_log2((uint64_t)swizzle_bytes / 16) : 0;
  deal_at_most(&d, &layout.offset, contiguous, swizzle_bytes ? chunk_bits + swizzle_bits : TT_MAX_BASES);
  for (int dim = shape->rank - 1; dim >= 0; dim--)
    if (dim != contiguous)
      deal_at_most(&d, &layout.offset, dim, TT_MAX_BASES);
  deal_at_most(&d, &layout.offset, contiguous, TT_MAX_BASES);

  for (int bit = chunk_bits; bit < chunk_bits + swizzle_bits && bit + 3 < layout.offset.count; bit++)
    layout.offset.bases[bit + 3] ^= layout.offset.bases[bit];
  return layout;
}

tt_shared_layout tt_shared_transpose(const tt_shared_layout *layout, const int *order) {
  tt_shared_layout result;
  tt_linear_map map = tt_tile_transpose(&layout->shape, order, &result.shape);
  result.offset = tt_linear_compose(&map, &layout->offset);
  return result;
}

tt_linear_map tt_shared_offsets(const tt_shared_layout *layout) {
  return tt_linear_invert(&layout->offset, layout->offset.count);
}
