// Every pass.

#ifndef TT_TARGET_GPU_ALLPASSES_H
#define TT_TARGET_GPU_ALLPASSES_H

#include "tt/IR/Pass.h"

/// For tt_pipeline_create.
extern const tt_pass_info *const tt_all_passes[];

#endif
