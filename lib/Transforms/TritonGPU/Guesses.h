// Runs a kernel's integer arithmetic on made-up numbers. What comes out may steer a choice, but proves nothing.

#ifndef TT_TRANSFORMS_TRITONGPU_GUESSES_H
#define TT_TRANSFORMS_TRITONGPU_GUESSES_H

#include "tt/IR/Op.h"

/// A scalar in the program `ids`.
int64_t tt_guess_scalar(const tt_value *value, const int ids[3]);
enum { TT_INDEX_BITS = 32 };
/// For each bit of a tile's index, how many elements lie between the first pointer and the one with that bit set.
void tt_guess_distances(const tt_value *pointers, uint16_t distances[TT_INDEX_BITS]);

#endif
