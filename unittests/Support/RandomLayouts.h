// Seeded random shapes and layouts for property tests.

#ifndef TT_UNITTESTS_RANDOMLAYOUTS_H
#define TT_UNITTESTS_RANDOMLAYOUTS_H

#include "tt/Support/Containers.h"
#include "tt/Support/LinearLayout.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

static inline uint32_t random_below(unsigned *seed, uint32_t limit) { return (uint32_t)rand_r(seed) % limit; }

static inline void random_order(unsigned *seed, int count, int *order) {
  for (int i = 0; i < count; i++) {
    int j = (int)random_below(seed, (uint32_t)i + 1);
    order[i] = j < i ? order[j] : i;
    order[j] = i;
  }
}

static inline tt_tile_shape random_shape(unsigned *seed, int most_bits) {
  tt_tile_shape shape = {.rank = 1 + (int)random_below(seed, 3)};
  for (uint32_t bits = random_below(seed, (uint32_t)most_bits + 1); bits; bits--)
    shape.bits[random_below(seed, (uint32_t)shape.rank)]++;
  return shape;
}

/// Any valid layout with warps of 32 lanes.
static inline tt_layout random_layout(unsigned *seed, const tt_tile_shape *shape, int warp_bits) {
  int bits = tt_tile_bits(shape), order[TT_MAX_BASES], next = 0;
  random_order(seed, bits, order);
  tt_layout layout = {.shape = *shape};
  for (int i = 0; i < 5 + warp_bits; i++)
    tt_linear_append(i < 5 ? &layout.lane : &layout.warp,
                     next < bits && random_below(seed, 8) ? 1u << order[next++] : 0);
  while (next < bits)
    tt_linear_append(&layout.reg, 1u << order[next++]);
  return layout;
}

static inline uint32_t element_at(const tt_layout *layout, uint32_t thread, uint32_t reg) {
  return tt_linear_apply(&layout->reg, reg) ^ tt_linear_apply(&layout->lane, thread % 32) ^
         tt_linear_apply(&layout->warp, thread / 32);
}

#endif
