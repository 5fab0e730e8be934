// Puts a loop under a test in the kernel, for what no launch can know. Where the test fails, a plain and slow copy of
// the loop runs.

#ifndef TT_LIB_TRANSFORMS_TRITON_PLAINLOOPS_H
#define TT_LIB_TRANSFORMS_TRITON_PLAINLOOPS_H

#include "tt/Analysis/TileAccess.h"

/// Where the tests of `loop` go. `choices` starts empty, and has the branches by their loops.
tt_builder tt_before_tests(tt_op *loop, const tt_map *choices);
/// The first test of a loop makes the copy, so it must come before the loop is changed.
void tt_test_before_loop(tt_op *loop, tt_value *condition, tt_map *choices);

/// Whether the next function can test an assumption before `loop`.
bool tt_can_test(const tt_assumption *assumption, tt_op *loop);
/// `copies` maps the values of `access` to those at `b`.
tt_value *tt_build_test(tt_builder *b, const tt_assumption *assumption, const tt_tile_access *access,
                        const tt_map *copies);

#endif
