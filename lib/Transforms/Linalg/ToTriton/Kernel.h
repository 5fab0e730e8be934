// One kernel while it is planned and built. A kernel computes the results of one op, its root. It has a loop for each
// dimension of those, and one for each reduction of its anchor. An element of any tensor is named by affine expressions
// in these loops, and is either loaded or computed on the spot by the op that defines it.

#ifndef TT_TRANSFORMS_LINALG_TOTRITON_KERNEL_H
#define TT_TRANSFORMS_LINALG_TOTRITON_KERNEL_H

#include "tt/IR/Dialect/All.h"

/// An expression for each dimension of a tensor, or for each loop of a structured op.
typedef struct position {
  int rank;
  tt_expr *at[TT_MAX_DIMS];
} position;

/// Loops that count as one, in row-major order.
typedef struct axis {
  uint32_t loops;
  tt_mixed size;
  int64_t tile, likely_size;
  tt_value *index, *mask; // of the tile's elements; no mask if all exist
} axis;

enum { MAX_AXES = 4 };

/// The axes of a tile. A value in it is a scalar, or a matrix with size 1 where it does not vary.
typedef struct frame {
  int count;
  axis axes[MAX_AXES];
  tt_map *known;   // from a tensor to the elements of it that have been built
  tt_value *guard; // a further mask for loads, or NULL
} frame;

typedef struct row_reduction {
  tt_op *op;
  position at;
} row_reduction;

typedef struct kernel {
  tt_arena *arena;
  tt_builder host; // before the root
  tt_op *root;
  tt_value *destination; // a buffer that takes the root's result in place of a new tensor, or NULL

  position origin; // of the root's results
  tt_mixed_list sizes;
  uint32_t parallel, reductions; // the loops whose size is not 1
  tt_map reads, members;         // the members are computed here and nowhere else
  int num_members;
  tt_op *anchor; // the reduction that has a loop in the kernel, or NULL
  position anchor_at, anchor_loops;
  bool reduces_rows; // members reduce along the last loop
  bool walks_rows;   // which one tile may not cover, so that each reduction and the result take a loop over it
  row_reduction *row_reductions; // stb_ds; those members, each after its users
  tt_op *walk;                   // the loop that is open for the result
  tt_value *carried;             // what that loop yields, or NULL
  int64_t assumed_size;          // of an axis that is dynamic
  int64_t tile_elements;         // of a dot's result
  bool needs_even_waves;         // rather than just enough programs
  int crossing;                  // another loop than the last along which an input is contiguous, or -1
  tt_value **symbols;            // stb_ds; values of the host or of the kernel

  tt_op *function;
  tt_builder b;
  frame frame;
  tt_value **inputs; // stb_ds; the host's value for each parameter
  tt_map parameters;
  int views; // that have been computed though they are no members
} kernel;

static inline int last_loop(uint32_t loops) { return loops ? tt_log2(loops) : -1; }
static inline uint32_t last_loop_bit(uint32_t loops) { return loops ? 1u << tt_log2(loops) : 0; }

// Forms.c: what kernels can do with an op.

/// NULL if the op, once on tensors, can be a root; else why not.
const char *tt_kernel_obstacle(const tt_op *op);
/// A bit for each loop that runs more than once for one element of the results.
uint32_t tt_combined_loops(const tt_structured *s);
/// Whether the op only rearranges, repeats or widens elements, so that each reader may as well do it.
bool tt_is_kernel_view(const tt_op *op);
/// The op that combines init number `result` with a term, if it may do so in any order.
tt_op *tt_combiner_of(const tt_structured *s, int result);
/// The same for a tm_tensor.scan, if a kernel can run it along rows: it is inclusive, and its totals are unused.
tt_op *tt_row_scan_combiner(const tt_op *op);
bool tt_has_combiners(const tt_structured *s);
tt_value *tt_neutral_element(tt_builder *b, const tt_op *combiner, tt_type *type);
/// Whether the op adds the products of its two inputs, in types that tt.dot takes.
bool tt_is_sum_of_products(const tt_structured *s);

// Plan.c: positions, and the choice of members.

tt_expr *tt_kernel_expr(kernel *k, tt_mixed m);
uint32_t tt_loops_in(const position *p);
/// The loops of an op when its results are at `p`. Its combined loops are at `combined`.
position tt_loops_at(const tt_structured *s, const position *p, tt_expr *combined);
position tt_operand_at(const tt_structured *s, int operand, const position *loops);
/// For a cast, an extracted slice, or a reshape that is a view or of static shape.
position tt_source_at(kernel *k, const tt_op *op, const position *p);
void tt_choose_members(kernel *k);
/// The loops that only one side of the anchor's product uses. False if it is not worth a tt.dot.
bool tt_plan_dot(const kernel *k, uint32_t sides[2]);

// Tiles.c: arithmetic on tiles, and memory.

/// An index becomes an i64.
tt_type *tt_kernel_type(tt_type *element);
/// A scalar of the kernel for one of the host's. The kernel's own values are returned as they are.
tt_value *tt_kernel_scalar(kernel *k, tt_value *value);
/// Drops the unused parameters, puts those of the inits last, and returns the host's values for the others.
tt_values tt_finish_parameters(kernel *k, tt_values inits);
tt_value *tt_kernel_mixed(kernel *k, tt_mixed m, tt_type *type);
tt_type *tt_counter_type(const kernel *k, int64_t limit);
tt_value *tt_spread(kernel *k, tt_value *value, tt_type *like);
/// Gives all values one shape. Some may be NULL.
void tt_spread_all(kernel *k, int count, tt_value **values);
tt_value *tt_tile_binary(kernel *k, tt_value *(*build)(tt_builder *, tt_value *, tt_value *), tt_value *x, tt_value *y);
tt_value *tt_tile_compare(kernel *k, tt_int_predicate predicate, tt_value *x, tt_value *y);
/// A NULL mask is true, here and below.
tt_value *tt_tile_select(kernel *k, tt_value *mask, tt_value *x, tt_value *y);
tt_value *tt_both(kernel *k, tt_value *x, tt_value *y);
/// The guard, and the masks of the axes that hold any of `loops`.
tt_value *tt_mask_of(kernel *k, uint32_t loops);
/// Sets the axis's index and mask for a tile that starts at `start` and lies along `dim`.
void tt_place_axis(kernel *k, axis *a, tt_value *start, int dim);
tt_value *tt_evaluate_index(kernel *k, tt_expr *e, tt_type *type);
tt_value *tt_load_tile(kernel *k, tt_value *tensor, const position *p);
void tt_store_tile(kernel *k, tt_value *tensor, tt_value *tile);

// Elements.c

tt_value *tt_element_of(kernel *k, tt_value *tensor, const position *p);
void tt_remember_element(kernel *k, tt_value *tensor, const position *p, tt_value *tile);
/// Maps the values of a body to tiles. Without `totals`, one for each init, what depends on the inits is left out.
tt_map tt_run_body(kernel *k, const tt_structured *s, const position *loops, tt_value *const *totals);
tt_value *tt_body_value(kernel *k, const tt_map *values, tt_value *value);

// Attention.c

typedef struct attention {
  tt_value *scores; // that the softmax takes
  tt_op *products;  // that they come from
  position scores_at, products_at;
  position loops; // of the products. The one that they combine is the kernel's next, of size `depth`
  int64_t depth;
  int queries; // which input of the products does not vary with the keys
  const tt_op *greatest, *sum;
  bool zeroes_masked_rows; // which otherwise give NaN
} attention;

/// For an anchor that is a dot, whose reduction runs over the keys.
bool tt_match_attention(kernel *k, const tt_structured *s, const uint32_t sides[2], attention *a);

// Split.c

/// On the op that reduces parts: the name of the op that was split.
#define PART_OF_ATTR "part_of"

/// If the anchor has too few results to occupy a GPU, replaces it by ops that reduce parts and then combine those.
void tt_split_anchor(kernel *k);

// Schedules.c

enum {
  ENOUGH_PROGRAMS = 96, // to occupy most of a large GPU
  WAVE_PROGRAMS = 132,  // one for each multiprocessor of an H100
  FULL_WAVE = 118,      // the programs in an average wave that leave few of those idle
};

/// Sums and products of narrow floats are kept in f32.
tt_type *tt_total_type(const tt_op *combiner);

/// Builds the anchor, leaves the frame of the root's tile, and returns the number of programs.
tt_mixed tt_schedule_kernel(kernel *k);
/// Sets the results of a member that reduces rows.
void tt_reduce_rows(kernel *k, const tt_structured *s, const position *p, tt_value **results);

// MarkHostAccesses.c

/// Has the host copy the buffers that a kernel cannot take as they are.
void tt_make_launch_dense(tt_op *launch);

#endif
