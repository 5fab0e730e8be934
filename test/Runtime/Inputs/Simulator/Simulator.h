// Runs PTX on the host for the mock of the CUDA driver, so that tests reach the code that tt-translate writes.
//
// It checks the bounds and alignment of accesses, and finds deadlocks. Asynchronous instructions finish at once: their
// ordering is the interpreter's to check.

#ifndef SIMULATOR_H
#define SIMULATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sim_module sim_module;

typedef struct sim_launch {
  unsigned blocks[3], threads[3], cluster[3], shared_bytes;
  void **arguments;
} sim_launch;

/// The 128 bytes of a tensor map. Dimensions count from the innermost.
typedef struct sim_tensor_map {
  uint64_t base, strides[4];
  uint32_t sizes[5], box[5], last_dim;
  uint32_t element_bytes, swizzle; // 0 to 3, for none up to 128 bytes
} sim_tensor_map;

typedef enum sim_outcome { SIM_DONE, SIM_ASSERTED, SIM_FAULTED } sim_outcome;

sim_module *sim_load(const char *ptx);
void sim_unload(sim_module *module);
/// Kernels may touch only memory that was announced so.
void sim_allow(const void *memory, size_t size);
void sim_forbid(const void *memory);
/// Says on stderr why a kernel stopped. Only one thread at a time may use the simulator.
sim_outcome sim_run(sim_module *module, const char *kernel, const sim_launch *launch);

#endif
