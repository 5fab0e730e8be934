// A grouped matmul often gives every group room for the largest in its grid, and the programs beyond a group's own size
// return at once. These are the tests that they fail, in a form that tells how many of a group's programs pass.

#ifndef TT_TRANSFORMS_TRITONGPU_ROLES_EXITS_H
#define TT_TRANSFORMS_TRITONGPU_ROLES_EXITS_H

#include "tt/IR/Builder.h"

enum { TT_MAX_EXIT_TESTS = 8, TT_MAX_EXIT_SCALE = 1024 };

/// `offset + scale * digit < limit`, or `<=`. The offset may be NULL. With a digit of -1, the limit is the whole test.
typedef struct tt_exit_test {
  int digit;
  int64_t scale;
  tt_value *offset, *limit;
  bool is_inclusive;
} tt_exit_test;

/// Two digits tell the programs of a group apart: x and y, or the remainder and the quotient of x by a period, or x and
/// 0. Offsets, limits and the period are the same throughout a group.
typedef struct tt_exits {
  tt_op *branch; // the outermost around all that a program does, or NULL
  bool is_counted;
  int inner_axes; // 1, or 2 if a group is a plane
  tt_value *period;
  bool tests_digits; // of the period. If not, it only suggests an order
  int fast_digit;    // the one that picks the smaller tile, or -1 if that is not known
  int num_branches, num_tests;
  tt_op *branches[TT_MAX_EXIT_TESTS];
  tt_exit_test tests[TT_MAX_EXIT_TESTS];
} tt_exits;

/// How many axes there are up to the last whose id the kernel reads.
int tt_count_axes(const tt_op *variant);
/// Whether a value is sure to be the same for programs that differ only along the first `axes`.
bool tt_ignores_axes(const tt_value *value, int axes);
/// The sums of a kernel's last dot, or 0 unless each of its loops has at most one.
int64_t tt_sums_of_lone_dots(const tt_op *variant);
/// Finds none in a kernel whose loops chain dots, since its programs differ in more than that.
tt_exits tt_find_exits(const tt_op *variant);
/// Whether the count is exact for any offset, so that the tests themselves may go.
bool tt_has_exact_count(const tt_exits *exits);

// LivePrograms.c

typedef struct tt_live_programs {
  const tt_exits *exits;
  tt_value *const *sizes; // of the caller's grid
  tt_value *is_crowded;
  bool paired;
} tt_live_programs;

/// Has the variant apply only where no digit's multiple wraps, and a tested period divides the grid. False if the
/// launch cannot compute that.
bool tt_require_digits(tt_op *variant, const tt_exits *exits, tt_arena *arena);
/// Builds the loops over the programs that pass. Returns the outer one, and leaves `b` at the end of the inner one's
/// body. `exists` is set for a pair.
tt_op *tt_loop_over_live_programs(tt_builder *b, const tt_live_programs *live, tt_value *ids[3], tt_value **exists,
                                  tt_arena *arena);

#endif
