// triton-to-linalg. A tile either lies in a buffer or is recomputed, an element at a time, in the body of each
// linalg.generic that needs it. So a chain of loads, arithmetic and a store or reduction becomes one op, without
// temporaries. Tiles have static sizes and simple lifetimes, so their buffers are assigned here and need no analysis.

#ifndef TT_TRANSFORMS_LINALG_FROMTRITON_KERNEL_H
#define TT_TRANSFORMS_LINALG_FROMTRITON_KERNEL_H

#include "tt/Analysis/AxisInfo.h"
#include "tt/Analysis/TileAccess.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Dialect/Shapes.h"

typedef struct tile {
  bool stored;
  bool is_data;  // each element comes from its own place in memory, so it does not transpose for free
  bool repeated; // unless stored, an element would be computed more than once
  int cost;      // of computing a vector of elements, roughly in instructions
  tt_op *sink;   // an op whose loops would compute it
  tt_op *last;   // the last op of its block that needs it
  /// Row-major, without the dimensions of size 1. Pointers are held as integers.
  tt_value *buffer;
  tt_value *home;        // the view to store it in, if that was chosen beforehand
  struct panels *panels; // of the dot that makes it
} tile;

typedef struct accesses {
  tt_map forms; // a load or store -> its tt_tile_access, if it has one
  tt_axis_info *axes;
} accesses;

void tt_analyze_accesses(accesses *all, tt_op *function, tt_arena *arena);
/// The length of the runs in which the addresses of a load or store count up along a dimension.
int64_t tt_run_of(const accesses *all, const tt_op *access, int dim);

typedef struct kernel {
  tt_op *function;
  tt_arena *arena;
  accesses accesses;
  tt_map contractions;  // the sums that a loop carries -> the two matrices whose product it computes
  TT_TABLE(tile) tiles; // of values
  tt_map owners;        // a buffer -> the tile that it holds now
} kernel;

static inline tile *tile_of(const kernel *k, const tt_value *value) { return &TT_AT(k->tiles, value->id); }
/// The last dimension whose size is not 1, else -1.
int tt_innermost_dim(tt_type *type);

/// Brings loops, accesses and dots to the forms that the conversion makes fast.
void tt_prepare_kernel(tt_op *function, tt_arena *arena);
/// Decides which tiles are stored.
void tt_plan_kernel(kernel *k);
/// Whether an op's elements can be computed from its operands' where they are needed.
bool tt_is_elemental(const kernel *k, const tt_op *op);
/// Whether two shapes differ only in dimensions of size 1.
bool tt_same_extents(tt_type *a, tt_type *b);

/// An index for each dimension of a tile, in terms of a nest's loops.
typedef struct place {
  tt_expr *at[TT_MAX_DIMS];
} place;

/// A linalg.generic while its body is built.
typedef struct nest {
  kernel *k;
  tt_builder outside, inside;
  int num_loops;
  int64_t sizes[TT_MAX_DIMS];
  uint32_t reductions;
  struct nest_operand {
    tt_value *buffer, *element, *yielded; // an input yields nothing
    tt_attr *map;
  } * operands;
  tt_map elements; // an index map -> a map from tiles to their elements there
} nest;

tt_value *tt_new_buffer(kernel *k, tt_type *tile_type);
/// Both return the buffer that the tile is in from now on.
tt_value *tt_hold(kernel *k, tt_value *value, tt_value *buffer);
tt_value *tt_give_buffer(kernel *k, tt_value *value);
/// Whether computing a tile reads a buffer: anywhere, or else at other places than the element's own.
bool tt_reads_buffer(kernel *k, const tt_value *value, const tt_value *buffer, bool anywhere);
bool tt_reads_buffers(kernel *k, const tt_value *value, const tt_map *buffers, bool anywhere);
/// The buffer of a tile with as many elements as `shape`.
tt_value *tt_view_buffer(tt_builder *b, tt_value *buffer, tt_type *shape);
void tt_begin_nest(nest *n, kernel *k, tt_op *before);
/// 0 for a size of 1, which needs no loop.
tt_expr *tt_add_loop(nest *n, int64_t size, bool reduces);
/// Begins a nest with a loop for each dimension of `type`.
place tt_begin_nest_over(nest *n, kernel *k, tt_op *before, tt_type *type);
tt_value *tt_index_as_i32(nest *n, tt_expr *index);
/// A scalar is its own element.
tt_value *tt_element(nest *n, tt_value *value, const place *p);
/// Computes an element from the op's operands, even if its result is stored.
tt_op *tt_scalar_form(nest *n, tt_op *op, const place *p);
tt_value *tt_compute_element(nest *n, tt_value *value, const place *p);
/// `type` is the tile that the buffer holds. Reading what the nest writes gives the element before the write.
tt_value *tt_nest_read(nest *n, tt_value *buffer, tt_type *type, const place *p);
void tt_nest_write(nest *n, tt_value *buffer, tt_type *type, const place *p, tt_value *element);
void tt_end_nest(nest *n);
/// Between an element and what its buffer holds.
tt_value *tt_to_held(tt_builder *b, tt_value *element);
tt_value *tt_from_held(tt_builder *b, tt_value *held, tt_type *element);

/// The dot that adds to a carried matrix, if that is all that its loop does with it. Else NULL.
tt_op *tt_accumulating_dot(const tt_value *carried);
/// The first adds only scalars and views before an scf.for. The second adds the products, once the sums have buffers.
void tt_raise_contractions(kernel *k, tt_op *loop);
void tt_convert_contractions(kernel *k, tt_op *loop);
/// Before the body of an scf.for is converted.
void tt_plan_panels(kernel *k, tt_op *loop);
void tt_convert_dot(kernel *k, tt_op *op);
void tt_convert_reduce(kernel *k, tt_op *op);
void tt_convert_scan(kernel *k, tt_op *op);
void tt_convert_histogram(kernel *k, tt_op *op);
/// Writes all of a tile to a buffer, just before an op.
void tt_write_tile(kernel *k, tt_op *before, tt_value *value, tt_value *buffer);

#endif
