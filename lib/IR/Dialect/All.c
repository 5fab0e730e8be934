#include "tt/IR/Dialect/All.h"
#include "tt/IR/Upgrade.h"

tt_dialect *const tt_all_dialects[] = {
    &tt_builtin_dialect, &tt_arith_dialect,  &tt_math_dialect,          &tt_scf_dialect,        &tt_cf_dialect,
    &tt_ub_dialect,      &tt_llvm_dialect,   &tt_vector_dialect,        &tt_async_dialect,      &tt_func_dialect,
    &tt_tensor_dialect,  &tt_memref_dialect, &tt_bufferization_dialect, &tt_affine_dialect,     &tt_index_dialect,
    &tt_complex_dialect, &tt_linalg_dialect, &tt_tm_tensor_dialect,     &tt_ml_program_dialect, &tt_gpu_dialect,
    &tt_region_dialect,  &tt_xegpu_dialect,  &tt_triton_dialect,        &tt_ttg_dialect,        &tt_ttng_dialect,
    &tt_simt_dialect,    &tt_ptx_dialect,    &tt_amdgcn_dialect,        &tt_upgrade_dialect,    NULL};
