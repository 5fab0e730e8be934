// The passes that take Triton IR down to thread level for a GPU.

#ifndef TT_TARGET_GPU_PIPELINE_H
#define TT_TARGET_GPU_PIPELINE_H

#include "tt/Support/Containers.h"
#include "tt/Support/Error.h"

/// Zero means not given.
typedef struct tt_target_options {
  const char *target;
  int num_warps, num_stages, maxnreg, num_ctas;
  bool no_fp_fusion, cooperative, pdl;
  const char *cpu;
} tt_target_options;

/// Appends the pipeline, as text for tt_pipeline_parse. Fails for an unknown target.
bool tt_gpu_pipeline(const tt_target_options *options, tt_text *out, tt_error *error);

#endif
