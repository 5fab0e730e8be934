// The worklist rewriter. It erases dead ops, folds, and applies patterns until nothing changes. It hears of every
// change made through tt/IR/Op.h, so a pattern may use any of those functions.

#ifndef TT_IR_REWRITER_H
#define TT_IR_REWRITER_H

#include "tt/IR/Builder.h"

typedef struct tt_rewriter tt_rewriter;
/// Returns true if it changed the IR. It changes nothing until it knows that it applies.
typedef bool tt_pattern(tt_rewriter *rw, tt_op *op);

enum { TT_ANY_OP = -1, TT_MAX_PATTERNS = 64 };

typedef struct tt_patterns {
  bool canonicalize; // also apply each op's own canonicalizer
  void *data;        // for tt_rewriter_data
  int count;
  struct {
    int kind;
    tt_pattern *apply;
  } entries[TT_MAX_PATTERNS];
} tt_patterns;

void tt_patterns_add(tt_patterns *patterns, int kind, tt_pattern *pattern);
/// Rewrites the ops within `root`, and returns whether any changed.
bool tt_apply_patterns(tt_op *root, const tt_patterns *patterns);

/// The rewriter's builder, placed before `op` and with its location.
tt_builder *tt_rewriter_before(tt_rewriter *rw, tt_op *op);
void *tt_rewriter_data(tt_rewriter *rw);
/// Replaces the results and erases the op. `rw` may be NULL outside a pattern.
void tt_replace_op(tt_rewriter *rw, tt_op *op, tt_value *value);
void tt_replace_results(tt_rewriter *rw, tt_op *op, tt_values values);
/// Has the rewriter, if one is running, look at `op` again.
void tt_revisit(tt_op *op);

#endif
