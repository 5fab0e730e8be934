#include "tt/Support/Chip.h"

#include "tt/Support/Containers.h"

#include <string.h>

// Shared memory is from the CUDA C++ Programming Guide, "Technical Specifications per Compute Capability".
#define NVIDIA(text, number, kilobytes)                                                                                \
  {                                                                                                                    \
    .name = (text), .capability = (number), .warp_size = 32, .registers = 255, .shared_bytes = (kilobytes)*1024,       \
    .matrix_loads = (number) >= 75, .matrix_stores = (number) >= 90, .async_copies = (number) >= 80,                   \
    .warp_reductions = (number) >= 80, .warp_roles = (number) == 90, .atomic_add_bytes = (number) >= 90 ? 16 : 4       \
  }

// A thread has 512 registers only if its wave has a SIMD to itself, so we plan for two waves.
#define AMD(text, number)                                                                                              \
  {                                                                                                                    \
    .name = (text), .vendor = TT_AMD, .capability = (number), .warp_size = 64, .registers = 256,                       \
    .shared_bytes = 64 * 1024, .atomic_add_bytes = 4                                                                   \
  }

// Every Intel GPU has subgroups of 16, in which a thread has 64 registers of 32 bits, or on Ponte Vecchio up to 256.
// OpenCL promises 32 KiB of local memory, but Intel's GPUs and its runtime for CPUs have at least 64.
#define INTEL(text, number, most_registers, kilobytes)                                                                 \
  {                                                                                                                    \
    .name = (text), .vendor = TT_INTEL, .capability = (number), .warp_size = 16, .registers = (most_registers),        \
    .shared_bytes = (kilobytes)*1024, .atomic_add_bytes = 4                                                            \
  }

static const tt_chip chips[] = {
    NVIDIA("sm_90a", 90, 227),
    NVIDIA("sm_70", 70, 96),
    NVIDIA("sm_75", 75, 64),
    NVIDIA("sm_80", 80, 163),
    NVIDIA("sm_86", 86, 99),
    NVIDIA("sm_89", 89, 99),
    NVIDIA("sm_100", 100, 227),
    NVIDIA("sm_120", 120, 99),
    AMD("gfx90a", TT_CDNA2),
    AMD("gfx942", TT_CDNA3),
    INTEL("spirv", TT_ANY_SPIRV, 128, 64),
    INTEL("pvc", TT_XE_HPC, 256, 128),
};

const tt_chip *tt_find_chip(const char *name) {
  for (int i = 0; i < TT_COUNT(chips); i++)
    if (!strcmp(chips[i].name, name))
      return &chips[i];
  return NULL;
}
