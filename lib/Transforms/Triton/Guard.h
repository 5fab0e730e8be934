// Exact integer arithmetic in a launch function, and the conditions under which a variant applies.
//
// Numbers are i64 values. What is known of each at compile time (its range and its low zero bits) folds ops and drops
// conditions. An op that could overflow adds a condition, so every number is exact whenever the guard is true.

#ifndef TT_LIB_TRANSFORMS_TRITON_GUARD_H
#define TT_LIB_TRANSFORMS_TRITON_GUARD_H

#include "tt/IR/Dialect/Arith.h"

typedef struct tt_guard {
  tt_builder *b;
  tt_arena *arena;
  tt_map facts, constants;
  tt_value **conditions;
  bool impossible; // a condition is known to be false, or concerns a value that no launch can bound
} tt_guard;

tt_guard tt_guard_create(tt_builder *b, tt_arena *arena);
void tt_guard_destroy(tt_guard *g);
/// Forgets the conditions after the first `count`. Numbers computed since must not be used again.
void tt_guard_roll_back(tt_guard *g, int count);
/// The conjunction of the conditions.
tt_value *tt_guard_build(tt_guard *g);

tt_value *tt_guard_constant(tt_guard *g, int64_t number);
/// A limit that stands for "unknown", such as that of a loaded integer's type. A condition that rests on it must be
/// true at compile time.
tt_value *tt_guard_unknown(tt_guard *g, int64_t number);
bool tt_guard_is_unknown(tt_guard *g, const tt_value *a);
/// Any scalar integer of the launch function that is a multiple of `divisor`. It is required not to be negative.
tt_value *tt_guard_input(tt_guard *g, tt_value *value, int64_t divisor);

tt_value *tt_guard_add(tt_guard *g, tt_value *a, tt_value *b);
tt_value *tt_guard_sub(tt_guard *g, tt_value *a, tt_value *b);
tt_value *tt_guard_mul(tt_guard *g, tt_value *a, tt_value *b);
/// Rounds toward zero, and requires `b` to be positive.
tt_value *tt_guard_div(tt_guard *g, tt_value *a, tt_value *b);
tt_value *tt_guard_min(tt_guard *g, tt_value *a, tt_value *b);
tt_value *tt_guard_max(tt_guard *g, tt_value *a, tt_value *b);
tt_value *tt_guard_plus(tt_guard *g, tt_value *a, int64_t number);

/// Whether min <= a <= max is known at compile time.
bool tt_guard_knows(tt_guard *g, const tt_value *a, int64_t min, int64_t max);
bool tt_guard_knows_multiple(tt_guard *g, const tt_value *a, int64_t divisor);
// These return `a`, known from then on to be in range.
tt_value *tt_require_at_least(tt_guard *g, tt_value *a, int64_t min);
tt_value *tt_require_at_most(tt_guard *g, tt_value *a, int64_t max);
/// `divisor` is a power of two.
void tt_require_multiple(tt_guard *g, tt_value *a, int64_t divisor);
/// The same for any integer or pointer of the launch function.
void tt_require_low_zeros(tt_guard *g, tt_value *value, int64_t divisor);
/// How many of the conditions are of this kind.
int tt_guard_count_alignments(const tt_guard *g);

#endif
