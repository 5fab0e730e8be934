// Tiles of matrices in global memory, accessed in the many ways that real kernels do it.

#ifndef TT_FUZZ_MATRICES_H
#define TT_FUZZ_MATRICES_H

#include "Tiles.h"

#define SMALL ":-3:4"

/// What a load does about the indices beyond a size. A store always masks them.
typedef enum edge { EVEN, MASKED, MASKED_BY_REST, WRAPPED, CLAMPED } edge;

typedef struct axis {
  int size, block;
  const char *bound; // the size, as a value
  edge edge;
  const char *start;  // of the present tile
  const char *table;  // if not NULL, an array that loads look their indices up in
  const char *blocks; // if not NULL, an array that a loop looks its blocks up in
  int margin;         // how many indices below zero the matrices have room for
} axis;

typedef enum addressing { POINTERS, BLOCK_POINTER, DESCRIPTOR } addressing;

typedef struct matrix {
  const char *element, *base, *stride;
  const char *unit;      // the other stride if it is a parameter, else NULL
  const char *wide_unit; // the same as an i64, which only pointers use
  const char *width;     // of the offsets
  const char *other;     // the text of what masked elements are, or NULL
  axis *axes[2];
  int padding; // the elements between two rows
  bool by_columns;
  bool is_loaded_flipped; // and then transposed
  addressing addressing;
} matrix;

/// A size of up to `most_blocks`, and how its edge is treated. Indices that are summed over seldom wrap.
axis any_axis(writer *w, int block, int most_blocks, bool is_summed);
/// Mostly wraps or clamps the axis, and may give it a margin and a loaded bound. It comes before its matrices are made.
void unsettle(writer *w, axis *a);
/// Moves the start down by the margin, or by nothing, as memory says.
void shift_start(writer *w, axis *a);
/// An axis of one block.
axis any_head(writer *w, int block);
static inline int blocks_of(const axis *a) { return (a->size + a->block - 1) / a->block; }
/// Whether a loop over it may carry places.
static inline bool is_steady(const axis *a) { return !a->table && !a->blocks && a->edge < WRAPPED; }
/// The indices of the present tile.
const char *indices_of(writer *w, const axis *a);
/// Adds the parameters, for as many matrices as the grid has programs along z.
matrix any_matrix(writer *w, const char *element, axis *rows, axis *columns, const char *values);
static inline tile tile_of(const matrix *m) { return (tile){m->element, 2, {m->axes[0]->block, m->axes[1]->block}}; }

/// What a loop may carry from tile to tile: pointers or a block pointer. NULL for a descriptor.
const char *place_of(writer *w, const matrix *m);
const char *place_type(writer *w, const matrix *m);
/// Moves a place by one block along dimension `dim`.
const char *next_place(writer *w, const matrix *m, const char *place, int dim);
/// `place` may be NULL.
const char *load_tile(writer *w, const matrix *m, const char *place);
void store_tile(writer *w, const matrix *m, const char *value);
/// For a matrix that is addressed by pointers.
void add_to_tile(writer *w, const matrix *m, const char *value);

static inline const char *sum_op(tile t) { return is_float(t) ? "addf" : "addi"; }
static inline const char *max_op(tile t) { return is_float(t) ? "maximumf" : "maxsi"; }

/// For an axis's `table`.
const char *index_table(writer *w, const axis *a);
/// A size that is read from memory, from 0 to that of the axis.
const char *loaded_size(writer *w, const axis *a, const char *program);
/// Once its matrices are made, a summed axis may get its blocks or its length from memory.
void loosen(writer *w, axis *a);
/// Stores a line of an axis in an array of its own, with a part for each program.
void store_line(writer *w, const axis *a, const char *value, const char *element, const char *program, int programs);
/// Now and then puts arithmetic between a load and its dot.
const char *touch_operand(writer *w, const char *value, tile t);
/// Loads a line of an axis, which lies along `dim` of `t`, and repeats it.
const char *load_bias(writer *w, const axis *a, tile t, int dim);
/// Keeps what lies below a diagonal, perhaps within a window.
const char *causal_mask(writer *w, const axis *rows, const axis *columns);

/// A loop over the blocks of an axis, which sets the axis's start. Values are carried by `carry`, before it opens.
typedef struct loop {
  const char *name, *carried, *names, *arguments, *types;
  const char *next_counter; // of an scf.while
  int count;
  bool descends;
} loop;

/// Returns the value's name in the body.
const char *carry(writer *w, loop *l, const char *init, const char *type);
/// From `first`, a multiple of the block, up to `end`. A loop that descends starts at 0.
void open_loop(writer *w, loop *l, axis *a, const char *first, const char *end);
/// What an scf.for would count.
void open_while(writer *w, loop *l, const char *counter, const char *first, const char *end, const char *step);
/// Replaces each of the `next` values with the loop's result.
void close_loop(writer *w, const loop *l, const char **next);

#endif
