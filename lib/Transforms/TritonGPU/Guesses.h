// Runs a kernel's integer arithmetic on made-up numbers. What comes out may steer a choice, but proves nothing.

#ifndef TT_TRANSFORMS_TRITONGPU_GUESSES_H
#define TT_TRANSFORMS_TRITONGPU_GUESSES_H

#include "tt/IR/Op.h"

/// A scalar in the program `ids`.
int64_t tt_guess_scalar(const tt_value *value, const int ids[3]);
/// How many elements lie between the first of a tensor of pointers and its neighbour along `dim`.
uint64_t tt_guess_distance(const tt_value *pointers, int dim);

#endif
