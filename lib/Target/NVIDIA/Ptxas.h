// Assembles PTX with the CUDA Toolkit's ptxas.

#ifndef TT_TARGET_NVIDIA_PTXAS_H
#define TT_TARGET_NVIDIA_PTXAS_H

#include "tt/IR/Op.h"

typedef struct tt_ptxas_job {
  const char *program; // or NULL for the one that the build found, or else that on PATH
  const char *target;
  char **options; // stb_ds
  bool required;  // if not, a machine without ptxas gets an empty cubin
} tt_ptxas_job;

/// Reports errors at `op`, and whatever else ptxas says as a warning.
bool tt_run_ptxas(tt_op *op, const tt_ptxas_job *job, const tt_text *ptx, tt_text *cubin);

/// Appends the PTX, rewritten so that ptxas loses none of its masks.
void tt_keep_masks(const char *ptx, tt_text *out);

#endif
