// The checks that a run makes only if its options ask for them.

#ifndef TT_INTERPRETER_DEBUGGER_H
#define TT_INTERPRETER_DEBUGGER_H

#include "Engine.h"

/// Every form of access comes down to a list of addresses with a run of elements at each.
typedef struct accesses {
  const uint64_t *addresses, *mask; // `mask` may be NULL
  int count;                        // of addresses in one lane
  int run, bytes;                   // elements at each address, and the size of one
  tt_scalar_type type;
  bool shared;
} accesses;

/// Visits the accesses that take place. `at` indexes the address, and `first` the first of its elements.
#define FOR_ACCESSES(x, a)                                                                                             \
  for (int row = 0, lanes = (a)->lanes; row < (x).count; row++)                                                        \
    FOR_ACTIVE_LANES (lane, a)                                                                                         \
      for (int at = row * lanes + lane, first = row * (x).run * lanes + lane; at >= 0; at = -1)                        \
        if (!(x).mask || (x).mask[at])

// Doubts.c

/// Runs before and after each instruction of code that has doubts.
bool tt_spread_doubts(actor *a);
bool tt_check_claims(actor *a);
bool tt_check_parameter_claims(tt_op *function, const uint64_t *arguments, int count);
/// Faults if access number `at` depends on a doubtful word, and else marks what it reads. `values` may be NULL.
bool tt_check_doubts(actor *a, accesses x, int at, const uint64_t *values, bool is_unwritten);

// GlobalRaces.c

/// Precedes the current op's accesses to global memory. `values` are what it writes, or NULL.
bool tt_check_accesses(actor *a, accesses x, const uint64_t *values, bool is_atomic);
void tt_note_barrier(actor *a);
void tt_free_global_history(machine *m);
/// For a message: "tt.load at kernel.py:12".
const char *tt_describe_op(actor *a, int id);

#endif
