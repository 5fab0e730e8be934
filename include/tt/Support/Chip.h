// What the shared parts of the compiler need to know about a GPU.

#ifndef TT_SUPPORT_CHIP_H
#define TT_SUPPORT_CHIP_H

#include <stdbool.h>

typedef enum tt_vendor { TT_NVIDIA, TT_AMD, TT_INTEL } tt_vendor;

/// AMD's chips continue NVIDIA's compute capabilities: gfx90a and gfx942.
enum { TT_CDNA2 = 910, TT_CDNA3 = 942 };
/// Then come any device that runs SPIR-V, and Ponte Vecchio.
enum { TT_ANY_SPIRV = 1000, TT_XE_HPC = 1260 };

typedef struct tt_chip {
  const char *name;
  tt_vendor vendor;
  int capability; // NVIDIA's compute capability, such as 86, or one of the numbers above
  int warp_size;
  int registers;                    // the most that one thread may have
  int shared_bytes;                 // the most that one block may have
  bool matrix_loads, matrix_stores; // ldmatrix, stmatrix
  bool async_copies;                // cp.async; without it, loops fetch their tiles into registers
  bool warp_reductions;             // redux.sync
  bool warp_roles;                  // variants with TMA, warp roles and wgmma
  int atomic_add_bytes;             // the longest run of 16- or 32-bit floats that one atomic adds
} tt_chip;

/// NULL for an unknown name.
const tt_chip *tt_find_chip(const char *name);

#endif
