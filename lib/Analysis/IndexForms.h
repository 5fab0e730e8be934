// The part of the tile-access analysis that reads integers, pointers and masks as polynomials.

#ifndef TT_LIB_ANALYSIS_INDEXFORMS_H
#define TT_LIB_ANALYSIS_INDEXFORMS_H

#include "tt/Analysis/TileAccess.h"

struct tt_tile_analysis {
  tt_op *kernel;
  tt_arena *arena;
  tt_map uniform; // from a value to itself if it is uniform, or to the kernel if it is not
};

enum { TT_INDEX_ZERO = -1, TT_INDEX_ANY = -2 };

/// Which element of a tensor is meant: for each dimension, the dimension of the access whose index it has. With
/// TT_INDEX_ZERO the index is 0, and with TT_INDEX_ANY the element must not depend on it.
typedef struct tt_element_view {
  int8_t dims[TT_MAX_TILE_RANK];
  bool if_unmasked; // whether the element matters only where the access's mask is true
} tt_element_view;

/// small < large
typedef struct tt_inequality {
  tt_poly *small, *large;
  int bits; // of the comparison; 0 for a clamp
  const tt_op *comparison;
  tt_element_view view; // of the comparison
  struct tt_inequality *next;
} tt_inequality;

/// An integer of n bits equals `poly` modulo 2^n. A pointer is `poly` elements from `base`.
typedef struct tt_form {
  tt_poly *poly; // NULL if the value has no form
  tt_value *base;
  bool clamped; // it holds only where the reader's clamps do
} tt_form;

/// Reads the values of one access, and collects what their forms rest on.
typedef struct tt_form_reader {
  tt_tile_analysis *analysis;
  tt_map forms;
  int depth;
  bool keeps_starts; // whether a scalar that is widened or splat is taken as it is, wrapped or not
  /// A loop may then add any scalar to a tensor or a pointer, which is the symbol for that sum. A base may be loaded.
  bool is_window;
  const char *failure;
  tt_assumption *assumptions;
  tt_inequality *clamps; // where `x % n` and its like leave x as it is
} tt_form_reader;

/// A mask is true where all its conditions are, provided that it is complete.
typedef struct tt_mask_form {
  tt_inequality *conditions;
  bool incomplete, clamped;
} tt_mask_form;

tt_form_reader *tt_form_reader_create(tt_tile_analysis *analysis);
tt_form tt_read_form(tt_form_reader *reader, tt_value *value, tt_element_view view);
tt_mask_form tt_read_mask(tt_form_reader *reader, tt_value *mask, tt_element_view view);
void tt_assume(tt_form_reader *reader, tt_poly *value, int64_t min, int64_t max, bool if_unmasked);
/// Whether one of the mask's conditions is `condition`.
bool tt_mask_implies(const tt_mask_form *mask, const tt_inequality *condition);

/// Whether no effect of the kernel depends on the elements of `loaded` that break `condition`, which is about the index
/// along `dim`.
bool tt_elements_are_unused(tt_form_reader *reader, tt_value *loaded, int dim, const tt_inequality *condition);

#endif
