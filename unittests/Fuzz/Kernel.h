// The generator of kernels. Each op is chosen to give a wanted type, from the stored values backward. Floats are summed
// only where they hold small integers, so that few results depend on the compiler's freedoms.

#ifndef TT_FUZZ_KERNEL_H
#define TT_FUZZ_KERNEL_H

#include "Tiles.h"

enum { MOST_RANK = 3, MOST_KNOWN = 256, MOST_OUTPUTS = 4, MOST_N = 48, INPUT_MARGIN = MOST_N * MOST_N + 1024 };

typedef struct kernel {
  writer *w;
  int most;       // elements of a tile
  bool is_finite; // else NaN would swallow most reductions
  bool has_calls;
  bool is_crowded; // the grid has many small programs
  bool streams;    // loops load new tiles in each trip
  bool is_long;    // the next loop
  int known_count; // of the values that are in scope
  struct {
    const char *name, *type;
  } known[MOST_KNOWN];
  int output_count;
  struct output {
    const char *name;
    tile part; // of one program
  } outputs[MOST_OUTPUTS];
} kernel;

// KernelValues.c

const char *any_element(kernel *k);
const char *any_stored_element(kernel *k);
tile any_shape(kernel *k, const char *element, int size);
/// A size for one more dimension beside those of `t`.
int any_extent(kernel *k, tile t);
const char *remember(kernel *k, const char *name, tile t);
/// Small inputs hold integers from -3 to 4.
const char *input(kernel *k, tile t, bool is_small);
/// Numbers the elements from `first`, in row-major or column-major order.
const char *positions(writer *w, tile t, const char *first, bool by_columns);
const char *pointers_at(writer *w, const char *base, const char *offsets, tile t);
const char *edge_mask(writer *w, tile t);
const char *any_mask(kernel *k, tile t, int depth);
const char *write_offsets(kernel *k, tile t, int depth);
/// Integers from -4 to 4.
const char *write_small(kernel *k, tile t, int depth);
const char *write_value(kernel *k, tile t, int depth);

// KernelLoops.c

/// The bounds of a loop whose counter is from -48 to 64. It makes up to a few trips, unless it is to be long.
const char *any_bounds(kernel *k);
const char *write_dot(kernel *k, tile t, int depth);
const char *write_if(kernel *k, tile t, int depth);
const char *write_for(kernel *k, tile t, int depth);
const char *write_while(kernel *k, tile t, int depth);

// KernelCalls.c

const char *write_call(kernel *k, tile t, int depth);
const char *write_scaled_dot(kernel *k, tile t, int depth);

// KernelIdioms.c

/// One of the shapes of code that some pass looks for, or one that is nearly so.
const char *write_idiom(kernel *k, tile t, int depth);

#endif
