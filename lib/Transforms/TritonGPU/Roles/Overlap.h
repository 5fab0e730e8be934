// What the parts of tritongpu-overlap-dots share.

#ifndef TT_TRANSFORMS_TRITONGPU_ROLES_OVERLAP_H
#define TT_TRANSFORMS_TRITONGPU_ROLES_OVERLAP_H

#include "Roles.h"

enum { TT_OVERLAP_SPARE_REGISTERS = 32 }; // beside the tiles

static inline bool tt_is_made_in(const tt_dot_step *s, const tt_value *value) {
  return value->op && value->op->block == s->dot->block && !tt_is_before(value->op, s->first) &&
         !tt_is_before(s->last, value->op);
}

/// Whether the loop never fills the memory of the dot's operands itself.
bool tt_has_stable_buffers(tt_op *dot, tt_op *loop);
/// The place in the yield of a dot whose result has no other use, else -1.
int tt_yielded_index(tt_op *dot, tt_op *loop);
/// Waits for all but `pendings` dots, and has the users of `values[0]` read it after the wait.
tt_op *tt_wait_for_dots(tt_builder *b, tt_values values, int pendings);
/// Moves the first iteration, but for the step `omitted` if given, before the loop. Returns its values.
tt_map tt_peel_first_iteration(tt_op *loop, const tt_dot_step *omitted, tt_arena *arena);

/// Puts the late dot off by an iteration, and with it the slow function before it if the early one may run `ahead`.
/// Changes nothing and returns false if the loop or its `registers` do not allow that.
bool tt_rotate_loop(tt_op *loop, tt_op *early, tt_op *late, int registers, bool ahead, tt_arena *arena);

#endif
