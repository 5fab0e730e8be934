// All that one run leaves, on any device: its arguments' arrays, its results, and the numbers that it printed.

#ifndef TT_DRIVER_OUTCOME_H
#define TT_DRIVER_OUTCOME_H

#include "Run.h"

typedef struct tt_outcome_array {
  const char *name;
  int buffer, result; // which one it is; the other is -1, and both for what was printed
  tt_scalar_type type;
  int rank;
  int64_t *shape, count;
  bool fortran_order;
  void *data; // dense
} tt_outcome_array;

typedef struct tt_outcome {
  tt_arena arena;
  tt_outcome_array *arrays; // stb_ds
} tt_outcome;

void tt_free_outcome(tt_outcome *outcome);

#endif
