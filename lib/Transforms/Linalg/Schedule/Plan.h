// How one structured op is to run on a processor. Plan.c chooses, and Schedule.c applies the steps of the strategies.

#ifndef TT_TRANSFORMS_LINALG_PLAN_H
#define TT_TRANSFORMS_LINALG_PLAN_H

#include "tt/Transforms/Linalg/Passes.h"
#include "tt/Transforms/Linalg/Tiling.h"

typedef tt_linalg_schedule_options tt_processor;

enum { TT_MOST_VECTORS = 4 }; // in a row of a register tile

/// A dynamic loop whose tasks get their size as the program runs, so that all threads have work.
typedef struct tt_share {
  int loop;          // or -1
  int64_t preferred; // tasks are smaller only if threads would else be idle
  int64_t threads, most_tasks;
} tt_share;

/// Each list has a tile size for every loop of the op, where 0 leaves it whole.
typedef struct tt_plan {
  int lane_loop; // the one that vectors run along, or -1 if the op stays scalar
  int row_loop;  // the other one along which a register tile is longer than 1, or -1
  int lanes;
  int64_t task[TT_MAX_DIMS];   // what one thread does at a time
  int64_t block[TT_MAX_DIMS];  // the part of the reductions that a task finishes before it goes on
  int64_t tile[TT_MAX_DIMS];   // what is held in registers
  int64_t skinny[TT_MAX_DIMS]; // for a dynamic loop, the size up to which the op wants another plan
  uint32_t unpeeled;           // dynamic loops whose partial task or block runs with the others
  tt_share share;
  /// If the width of a panel is dynamic: the rows of a register tile with 1, 2 or more vectors, up to the full width.
  int64_t rows_by_width[TT_MOST_VECTORS];
  bool is_outer_product; // the rows of a register tile share the vectors of an input
  bool is_streamed;      // a large input is read once, in the order of memory
  bool is_parallel;
  bool is_deep;        // a block is so long that a reduction of dynamic size is likely to have just one
  bool packs[2];       // for the inputs of a contraction: whether each block copies its part
  bool packs_constant; // that input is a constant, and is packed at compile time
  bool copies[2]; // whether the whole input is first copied, in the order of the loops and the type of the products
} tt_plan;

/// `threads` is 1 where loops must stay sequential.
tt_plan tt_plan_for(const tt_structured *s, const tt_processor *processor, int64_t threads);

void tt_prepare_for_schedule(tt_op *root, const tt_processor *processor, tt_arena *arena);
/// Whether `op` is structured, has no effects, and computes each element of its one result in an iteration of its own.
bool tt_is_plain_map(const tt_op *op);
/// Whether running such an op once for each of its users costs less than storing its result.
bool tt_is_cheap_map(const tt_op *op);
/// NULL unless there is just one. Asking for a size is no use of the elements.
tt_use *tt_only_element_use(const tt_value *tensor);

/// Rewrites a product of bf16 or of bytes as one of 32-bit words, if the processor has the instruction and that pays.
void tt_use_word_dots(tt_op *op, const tt_processor *processor);
bool tt_is_word_product(const tt_structured *s);

#endif
