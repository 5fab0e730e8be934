// Chooses for each of some variables 0 or 1, so that the sum of their costs is least.

#ifndef TT_LAYOUTS_MINCUT_H
#define TT_LAYOUTS_MINCUT_H

#include "tt/Support/Containers.h"

#define TT_CUT_FORBIDDEN (INT64_MAX / 4)

/// A zeroed one has no variables.
typedef struct tt_cut {
  struct tt_cut_vertex *vertices;
  struct tt_cut_arc *arcs;
  int *work;
} tt_cut;

int tt_cut_add_variable(tt_cut *cut);
void tt_cut_add_cost(tt_cut *cut, int variable, bool value, int64_t cost);
/// A cost, not negative, that is paid if `one` is 1 and `zero` is 0.
void tt_cut_add_pair(tt_cut *cut, int one, int zero, int64_t cost);
/// Of the cheapest choices, finds the one with the fewest ones.
void tt_cut_solve(tt_cut *cut);
bool tt_cut_value(const tt_cut *cut, int variable);
/// Drops the variables, and keeps the memory.
void tt_cut_clear(tt_cut *cut);
void tt_cut_free(tt_cut *cut);

#endif
