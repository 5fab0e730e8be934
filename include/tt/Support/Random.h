// Seeded numbers that are the same on every machine: Steele, Lea and Flood's SplitMix.

#ifndef TT_SUPPORT_RANDOM_H
#define TT_SUPPORT_RANDOM_H

#include <stdint.h>

static inline uint64_t tt_mix_bits(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

static inline uint64_t tt_random_bits(uint64_t *state) { return tt_mix_bits(*state += 0x9e3779b97f4a7c15); }

#endif
