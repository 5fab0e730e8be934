// Recovers, from the pointer arithmetic and the mask of a load or store, the strided tensor that it takes a tile of.
//
// Along each dimension an element's coordinate is the start plus its index in the tile. The element lies at
// base + offset + the sum of coordinate * stride, and is masked off if a coordinate is outside its dimension's bounds.
// A load gives zero there. All this holds provided that the access's assumptions do. It is the same for all targets.

#ifndef TT_ANALYSIS_TILEACCESS_H
#define TT_ANALYSIS_TILEACCESS_H

#include "tt/Analysis/Polynomial.h"

enum { TT_MAX_TILE_RANK = 8, TT_MAX_TILE_BOUNDS = 3 };

typedef struct tt_tile_dim {
  int source; // the dimension of the op's tensor; -1 for one that only a scalar offset walks, such as a batch
  int64_t extent;
  tt_poly *stride; // in elements; uniform unless this is a window
  tt_poly *start;
  bool masks_negative; // whether coordinates below zero are masked off
  int num_bounds;
  tt_poly *bounds[TT_MAX_TILE_BOUNDS]; // uniform; coordinates from the least of these on are masked off
} tt_tile_dim;

/// min <= value <= max, in exact arithmetic. Most say that an index does not wrap in its integer type.
typedef struct tt_assumption {
  tt_poly *value;
  int64_t min, max;
  bool if_unmasked; // it need not hold for elements that are masked off
  struct tt_assumption *next;
  bool is_usual; // only odd inputs break it, so a kernel may test it, and be slow where it fails
} tt_assumption;

/// A comparison in a window's mask. It holds for the first elements along `dim`, and its operands draw closer by one at
/// each. If `dim` is -1, it holds for all elements or for none.
typedef struct tt_window_cut {
  const tt_op *comparison; // NULL where an index is wrapped or clamped, and nothing uses the elements beyond
  tt_poly *room;           // then how many elements lie before those, which is assumed to fit i32
  int dim;                 // among the access's
  struct tt_window_cut *next;
} tt_window_cut;

typedef struct tt_tile_access {
  const char *failure; // why the access has no tile form; if set, nothing else is
  tt_value *base;      // a parameter of the kernel, or for a window a pointer that it loads
  tt_poly *offset;     // uniform, in elements
  int rank;
  /// The tensor's dimensions of size 1 are left out. The last has a stride of 1, or else is the likeliest to have it.
  tt_tile_dim dims[TT_MAX_TILE_RANK];
  tt_assumption *assumptions;
  tt_window_cut *cuts;
  bool is_clamped; // an index goes through `x % n` or its like, so addresses beyond the bounds are not the tensor's
} tt_tile_access;

typedef struct tt_tile_analysis tt_tile_analysis;

/// Does its work on demand. The kernel must not change while it is in use.
tt_tile_analysis *tt_analyze_tiles(tt_op *kernel, tt_arena *arena);
/// `op` is a tt.load or a tt.store.
const tt_tile_access *tt_tile_access_of(tt_tile_analysis *analysis, tt_op *op);
/// The access as a window: a tile that starts wherever its first pointer does, and that cuts mask. It has no starts and
/// no bounds, which may thus depend on memory. Offsets of 32 bits or more are taken not to wrap within it. An index
/// that is wrapped or clamped is assumed to stay as it is, unless `cuts_clamps` lets it make a cut.
const tt_tile_access *tt_tile_window_of(tt_tile_analysis *analysis, tt_op *op, bool cuts_clamps);
/// A window that holds the tiles of all trips of the access's loop, if those lie side by side. It starts where the
/// first trip's pointers do, and has a start and bounds along that one dimension.
const tt_tile_access *tt_tile_strip_of(tt_tile_analysis *analysis, tt_op *op, bool cuts_clamps);
/// Offsets of 32 bits or more that count up by one are taken not to wrap within a tile. Any other assumption needs a
/// check.
bool tt_tile_needs_no_check(const tt_tile_access *access);
/// Whether two accesses take different tiles of one matrix, which lie whole tiles apart.
bool tt_tiles_are_beside(const tt_tile_access *a, const tt_tile_access *b);
/// Whether two tiles of pointers, computed in the same trips of all loops, surely have no address in common.
bool tt_pointers_are_apart(tt_tile_analysis *analysis, tt_value *first, tt_value *second);

/// Whether a scalar integer follows by integer arithmetic from the kernel's arguments and the grid's size.
bool tt_is_uniform(tt_tile_analysis *analysis, const tt_value *value);
/// A polynomial that equals a scalar of n bits modulo 2^n if the assumptions hold, and modulo 2^8 in any case.
/// `assumptions` may be NULL.
tt_poly *tt_scalar_poly(tt_tile_analysis *analysis, tt_value *value, tt_assumption **assumptions);
/// If `op` computes a remainder as a - a / b * b, returns b.
tt_value *tt_remainder_divisor(const tt_op *op);
/// The scf.for that `value` is the counter of, else NULL.
tt_op *tt_loop_counted_by(const tt_value *value);
/// What a tt.divisibility hint promises of a scalar, as a power of two; 1 without a hint.
int64_t tt_divisibility_hint(const tt_value *value);

void tt_print_tile_access(const tt_tile_access *access, const char *const *names, tt_text *out);

#endif
