#include "tt/IR/Dialect/All.h"
#include "tt/IR/Upgrade.h"

tt_dialect *const tt_all_dialects[] = {&tt_builtin_dialect, &tt_arith_dialect,  &tt_math_dialect,    &tt_scf_dialect,
                                       &tt_cf_dialect,      &tt_ub_dialect,     &tt_llvm_dialect,    &tt_vector_dialect,
                                       &tt_gpu_dialect,     &tt_triton_dialect, &tt_ttg_dialect,     &tt_ttng_dialect,
                                       &tt_simt_dialect,    &tt_ptx_dialect,    &tt_upgrade_dialect, NULL};
