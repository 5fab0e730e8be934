// What the shared parts of the compiler need to know about a GPU.

#ifndef TT_SUPPORT_CHIP_H
#define TT_SUPPORT_CHIP_H

#include <stdbool.h>

typedef enum tt_vendor { TT_NVIDIA, TT_AMD } tt_vendor;

typedef struct tt_chip {
  const char *name;
  tt_vendor vendor;
  int warp_size;
  int shared_bytes;                 // the most that one block may have
  bool matrix_loads, matrix_stores; // ldmatrix, stmatrix
  int atomic_add_bytes;             // the longest run of 16- or 32-bit floats that one atomic adds
} tt_chip;

/// NULL for an unknown name.
const tt_chip *tt_find_chip(const char *name);

#endif
