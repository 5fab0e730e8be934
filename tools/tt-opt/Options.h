// tt-opt's command line.

#ifndef TT_OPT_OPTIONS_H
#define TT_OPT_OPTIONS_H

#include "tt/Analysis/Report.h"
#include "tt/Driver/Driver.h"
#include "tt/IR/PassManager.h"

enum { FAILED = 1, BAD_COMMAND_LINE = 2 };

typedef struct options {
  const char *input, *output;
  const tt_pass_info **passes; // the tables, as an stb_ds array that ends with NULL
  tt_pipeline *pipeline;
  const tt_analysis_report *report; // printed instead of the IR
  unsigned read_flags, print_flags;
  bool has_passes, split, verify_diagnostics, verify_each, print_after_all, timing, dump_pipeline, remarks;
  const char *reduce; // the command
  const char **flags; // all but the files, for a reproducer
  bool executes, exact_products;
  tt_run_options run; // for --verify-by-execution, whose device is that of the last step
  int64_t *programs;
  tt_arena arena;
} options;

/// Returns false if the tool is to exit with `*status` at once. The caller frees the options in any case.
bool parse_options(int argc, char **argv, const tt_pass_info *own_passes, options *o, int *status);
void free_options(options *o);

#endif
