// The steps of a code generation strategy, each on one structured op. The strategy passes apply a step to every op that
// they match, and the CPU's schedule applies them with sizes chosen for each op. A step that returns NULL or false has
// changed nothing. One that returns an op may have erased the op that it was given.

#ifndef TT_TRANSFORMS_LINALG_TILING_H
#define TT_TRANSFORMS_LINALG_TILING_H

#include "tt/IR/Dialect/Linalg.h"
#include "tt/IR/Dialect/Vector.h"

/// The attribute by which a strategy pass tells the next which ops to take.
#define TT_STRATEGY_MARKER "__internal_linalg_transform__"
/// Whether a pass with the option `anchor-func` works on `function`.
bool tt_is_anchor(const tt_op *function, const char *anchor_func);

/// A number that a size cannot exceed, or TT_DYNAMIC if none is known.
int64_t tt_upper_bound(tt_mixed size);
int64_t tt_dim_bound(tt_value *shaped, int dim);
void tt_loop_bounds(const tt_structured *s, int64_t *bounds);

/// Whether the body is `init + cast(a) * cast(b)` on two inputs.
bool tt_is_contraction(const tt_structured *s);
/// Whether the body's only use of init `index` is to combine it with `element`, in a way that vector ops know.
bool tt_match_combiner(const tt_structured *s, int index, tt_combining_kind *kind, tt_value **element);
/// A bit for each loop that can be cut into tiles, and for each of those whose tiles write disjoint elements.
uint32_t tt_tileable_loops(const tt_structured *s);
uint32_t tt_independent_loops(const tt_structured *s);

typedef enum tt_loop_type { TT_FOR_LOOPS, TT_PARALLEL_LOOPS, TT_TILED_LOOP } tt_loop_type;

typedef struct tt_tiling {
  tt_ints sizes;       // for each loop; 0 or a missing size leaves it whole
  tt_ints interchange; // the order of the loops over tiles; those that it lacks follow
  tt_loop_type loop_type;
  tt_attr *distribution_types; // for linalg.tiled_loop: a string for each loop of the op, or NULL
  bool peel;                   // partial tiles get nests of their own, and a single tile needs no loop
  bool peel_first;             // the same, but of a dynamic range it is the first tile that stands apart, even if empty
  bool unroll;                 // every tile stands on its own; the tiled loops have static ranges
  /// NULL, or for each loop a positive index or NULL. A loop that has one is cut by that, and is not peeled.
  tt_value *const *steps;
  /// Bounds that rise from 0 to one that the range cannot exceed, or to TT_DYNAMIC. The range is one tile, with code
  /// for each interval up to a bound. There its size is bounded, and static if the interval has just one number.
  tt_ints cases;
  /// Whether to compute, in each tile, the part of an operand that it needs. Asked only where that is valid.
  bool (*fuses)(const tt_op *consumer, int operand, void *data);
  /// Is told of each op that is made on tiles, producers first. It may set attributes.
  void (*made)(tt_op *tile, const tt_op *original, void *data);
  void *data;
} tt_tiling;

/// Replaces a structured op by loops over its tiles.
bool tt_tile(tt_op *op, const tt_tiling *tiling);
/// The same for tensor.pad, with scf.for loops over the result.
bool tt_tile_pad(tt_op *pad, tt_ints sizes);

/// A linalg.generic whose loop i is loop order[i] of `op`. An empty order keeps the loops.
tt_op *tt_interchange(tt_op *op, tt_ints order);
/// Whether the last two dimensions of an op's init, which are of static size, are neighbours in every operand that has
/// one of them. Then the op can run over both with one loop, on collapsed tensors.
bool tt_can_merge_inner_loops(const tt_structured *s);
tt_op *tt_merge_inner_loops(tt_op *op);
/// A convolution or pooling without a window dimension that has one position and one output. A linalg.generic needs
/// only the former.
tt_op *tt_decompose(tt_op *op);

/// How padding and promotion copy an input whose map is a projected permutation.
typedef struct tt_arrangement {
  bool follows_loops; // the copy has its dimensions in the order of the loops, and the type that the body widens it to
  tt_op ***copies;    // an stb_ds array that gets the linalg.generic ops which copy so, or NULL
} tt_arrangement;

typedef struct tt_operand_padding {
  tt_ints pack;     // for each operand, whether to copy it even if it needs no padding
  tt_ints hoist;    // for each operand, how many loops its padding leaves, to be stored in a packed tensor
  bool inputs_only; // pad only the loops that no init has
  bool packs_only;  // pad no loop
  tt_arrangement arrangement;
  /// If not 0, an arranged tile of a dense constant is packed at compile time, in panels of this many iterations of the
  /// last loop. `panels` keeps them for the constant's other tiles.
  int64_t panel_width;
  tt_map *panels;
} tt_operand_padding;

/// Pads the operands of an op on tensors with zeros, up to the bounds of its loops.
tt_op *tt_pad_operands(tt_op *op, const tt_operand_padding *padding);
/// Whether zeros past the end of the loops in `loops` leave the other results as they are.
bool tt_can_pad_with_zeros(const tt_structured *s, uint32_t loops);
/// Moves a tensor.pad, or the op that arranges it, out of up to `depth` loops.
bool tt_hoist_padding(tt_op *pad, int depth);

typedef struct tt_promotion {
  tt_ints operands; // empty for all
  bool full_tiles;  // the op works on the whole buffers, which are padded with zeros
  bool dynamic;     // buffers have the subviews' sizes, not their bounds
  bool on_stack;
  tt_arrangement arrangement; // also takes the listed inputs that are no subviews
} tt_promotion;

/// Copies the operands that are subviews to buffers of their own, and the inits back.
tt_op *tt_promote(tt_op *op, const tt_promotion *promotion);

/// Replaces an op whose loops are bounded by vector ops. If `lanes` is not 0, the last loop is rounded up to whole
/// registers of that many elements, and products stay elementwise.
bool tt_vectorize(tt_op *op, int lanes);
/// Whether tt_vectorize takes a tile of the op that is longer than 1 along just the loops in `loops`.
bool tt_can_vectorize(const tt_structured *s, uint32_t loops);
bool tt_vectorize_pad(tt_op *pad);

/// Keeps in values what loops within `root` would store and load again, and simplifies. Buffers that come from
/// different arguments are taken not to overlap, unless `trusted` is given and false for the loop.
void tt_hoist_transfers(tt_op *root, bool (*trusted)(const tt_op *loop, void *data), void *data, tt_arena *arena);

#endif
