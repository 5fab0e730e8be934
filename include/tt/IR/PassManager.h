// Runs a list of passes, which is given as text: `inline,tritongpu-pipeline{num-stages=3},tt.func(cse)`. As in MLIR,
// `OP(...)` runs passes on each op of that name, and the whole may stand in `builtin.module(...)`.

#ifndef TT_IR_PASSMANAGER_H
#define TT_IR_PASSMANAGER_H

#include "tt/IR/Pass.h"
#include "tt/Support/Error.h"

typedef struct tt_pipeline tt_pipeline;

/// `tables` ends with NULL and outlives the pipeline, which is empty.
tt_pipeline *tt_pipeline_create(const tt_pass_info *const *tables);
void tt_pipeline_destroy(tt_pipeline *pipeline);
/// NULL if no table has it.
const tt_pass_info *tt_find_pass(const tt_pass_info *const *tables, const char *name, size_t length);

/// Appends the passes of `text`.
bool tt_pipeline_parse(tt_pipeline *pipeline, const char *text, tt_error *error);
/// Appends one pass. `options` is like "a=1 b=2,3", or NULL.
bool tt_pipeline_add(tt_pipeline *pipeline, const tt_pass_info *pass, const char *options, tt_error *error);
// These drop every run of a pass, or all that follows its first. They return false if the pipeline lacks it.
bool tt_pipeline_disable(tt_pipeline *pipeline, const char *name);
bool tt_pipeline_stop_after(tt_pipeline *pipeline, const char *name);
/// Appends text that tt_pipeline_parse reads as the same pipeline.
void tt_pipeline_print(const tt_pipeline *pipeline, tt_text *out);

/// Is told of each pass that succeeded. Returning false stops the run.
typedef bool tt_pass_observer(const tt_pass_info *pass, tt_module *module, double seconds, void *data);

/// Verifies nothing. False means that an error was reported. `observer` may be NULL.
bool tt_pipeline_run(const tt_pipeline *pipeline, tt_module *module, tt_pass_observer *observer, void *data);

#endif
