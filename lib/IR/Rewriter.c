// The worklist is a queue that starts in textual order, so operands are simplified before their users.

#include "tt/IR/Rewriter.h"

#include <assert.h>

struct tt_rewriter {
  const tt_patterns *patterns;
  tt_op **queue;
  tt_builder builder;
};

void tt_patterns_add(tt_patterns *patterns, int kind, tt_pattern *pattern) {
  assert(patterns->count < TT_MAX_PATTERNS);
  patterns->entries[patterns->count].kind = kind;
  patterns->entries[patterns->count++].apply = pattern;
}

void tt_revisit(tt_op *op) {
  if (!op || op->queued || !op->module->rewriter)
    return;
  op->queued = true;
  arrput(op->module->rewriter->queue, op);
}

tt_builder *tt_rewriter_before(tt_rewriter *rw, tt_op *op) {
  rw->builder = tt_builder_before(op);
  return &rw->builder;
}

void *tt_rewriter_data(tt_rewriter *rw) { return rw->patterns->data; }

void tt_replace_results(tt_rewriter *rw, tt_op *op, tt_values values) {
  assert(values.count == op->num_results);
  for (int i = 0; i < values.count; i++)
    tt_replace_all_uses(op->results[i], values.at[i]);
  if (rw && rw->builder.before == op)
    rw->builder.before = op->next;
  tt_erase_op(op);
}

void tt_replace_op(tt_rewriter *rw, tt_op *op, tt_value *value) { tt_replace_results(rw, op, TT_VALUES(value)); }

static bool rewrite(tt_rewriter *rw, tt_op *op) {
  if (tt_is_dead(op)) {
    tt_erase_op(op);
    return true;
  }
  tt_value *folded = op->info->fold ? op->info->fold(tt_rewriter_before(rw, op), op) : NULL;
  if (folded) {
    tt_replace_op(rw, op, folded);
    return true;
  }
  const tt_patterns *patterns = rw->patterns;
  for (int i = 0; i < patterns->count; i++) {
    int kind = patterns->entries[i].kind;
    if ((kind == op->kind || kind == TT_ANY_OP) && patterns->entries[i].apply(rw, op))
      return true;
  }
  return patterns->canonicalize && op->info->canonicalize && op->info->canonicalize(rw, op);
}

/// For an op that was changed in place.
static void revisit_with_users(tt_op *op) {
  tt_revisit(op);
  for (int i = 0; i < op->num_results; i++)
    TT_FOR_USES (use, op->results[i])
      tt_revisit(use->op);
}

bool tt_apply_patterns(tt_op *root, const tt_patterns *patterns) {
  tt_rewriter rw = {.patterns = patterns};
  assert(!root->module->rewriter);
  root->module->rewriter = &rw;
  TT_FOR_NESTED_OPS (op, root)
    tt_revisit(op);
  bool changed = false;
  for (ptrdiff_t i = 0; i < arrlen(rw.queue); i++) {
    tt_op *op = rw.queue[i];
    op->queued = false;
    if (op == root || !tt_is_within(op, root) || !rewrite(&rw, op))
      continue;
    changed = true;
    if (op->block)
      revisit_with_users(op);
  }
  root->module->rewriter = NULL;
  arrfree(rw.queue);
  return changed;
}
