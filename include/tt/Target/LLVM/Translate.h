// What every vendor's way from a gpu.module at thread level to machine code takes, and its common steps.

#ifndef TT_TARGET_LLVM_TRANSLATE_H
#define TT_TARGET_LLVM_TRANSLATE_H

#include "tt/IR/Op.h"

typedef enum tt_code_format {
  TT_CODE_LLVM,     // LLVM IR, before libraries are linked
  TT_CODE_ASSEMBLY, // PTX or AMDGCN
  TT_CODE_OBJECT,   // a cubin, which needs ptxas, or a code object
  TT_CODE_BINARY,   // a tt_binary, with a cubin only if ptxas is installed
} tt_code_format;

/// Each may be NULL or empty.
typedef struct tt_vendor_tools {
  const char *toolkit;   // the CUDA Toolkit or ROCm whose programs and libraries to use
  const char *libraries; // bitcode files to link before the vendor's, separated by commas
  const char *options;   // for ptxas or ld.lld, separated by spaces
} tt_vendor_tools;

/// The items of a list that may be NULL, as an stb_ds array.
char **tt_split_list(tt_arena *arena, const char *list, const char *separators);

typedef struct tt_tool_run {
  int start_error; // an errno, if the program did not start
  bool succeeded;
  tt_text log; // what it printed; the caller frees it
} tt_tool_run;

/// Runs `COMMAND... INPUT -o OUTPUT` on files in a temporary folder. `command` is an stb_ds array. False means that an
/// error about those files was reported at `op`.
bool tt_run_tool(tt_op *op, char *const *command, const char *input_name, const tt_text *input, tt_text *output,
                 tt_tool_run *run);

#endif
