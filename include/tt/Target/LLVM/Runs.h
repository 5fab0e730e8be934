// Loads, stores and atomics for targets whose instructions take no predicate.

#ifndef TT_TARGET_LLVM_RUNS_H
#define TT_TARGET_LLVM_RUNS_H

#include "tt/Target/LLVM/Emitter.h"

enum { TT_RUN_WORDS = 4 }; // at most

/// How the runs of an access lie in registers.
typedef struct tt_runs {
  tt_emitter *e;
  tt_value *address, *mask;
  int runs, lanes, bytes; // the last two of each run
  int words;
  tt_ll_type word;
  int space;
} tt_runs;

tt_runs tt_plan_runs(tt_emitter *e, tt_value *address, tt_value *mask, tt_value *data);
/// Reports an address space that no GPU has.
bool tt_check_space(const tt_runs *a, tt_op *op);
tt_node *tt_run_guard(const tt_runs *a, int run);
tt_node *tt_run_address(const tt_runs *a, int run);
/// A word of a run of `value`, or zero if that is NULL.
tt_node *tt_run_word(const tt_runs *a, tt_value *value, int run, int word);

static inline bool tt_ll_always(const tt_node *guard) { return tt_ll_is_constant(guard) && guard->bits; }
/// Goes on in a block that runs only if `condition` holds, and returns the block after it; NULL if it always holds.
/// `phi`, unless NULL, gets a phi of that block, which is zero if the condition fails.
tt_ll_block *tt_ll_begin_guard(tt_graph *g, tt_node *condition, tt_node **phi, tt_ll_type type);
void tt_ll_end_guard(tt_graph *g, tt_ll_block *after);

#endif
