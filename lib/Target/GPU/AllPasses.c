#include "tt/Target/GPU/AllPasses.h"

#include "tt/Target/CPU/Passes.h"
#include "tt/Target/GPU/Passes.h"
#include "tt/Target/Intel/Passes.h"
#include "tt/Transforms/Common/Passes.h"
#include "tt/Transforms/GPU/Passes.h"
#include "tt/Transforms/Intel/Passes.h"
#include "tt/Transforms/Linalg/Passes.h"
#include "tt/Transforms/Triton/Passes.h"
#include "tt/Transforms/TritonGPU/Passes.h"

const tt_pass_info *const tt_all_passes[] = {
    tt_common_passes, tt_triton_passes,     tt_tritongpu_passes,    tt_linalg_passes,     tt_gpu_passes,
    tt_intel_passes,  tt_cpu_target_passes, tt_intel_target_passes, tt_gpu_target_passes, NULL};
