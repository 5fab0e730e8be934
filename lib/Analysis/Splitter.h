// What the two forms of an access share: the tile of a tensor, and the window.

#ifndef TT_LIB_ANALYSIS_SPLITTER_H
#define TT_LIB_ANALYSIS_SPLITTER_H

#include "IndexForms.h"

typedef struct splitter {
  tt_form_reader *reader;
  tt_form_reader *mask_reader; // the same, but for a window, whose cuts repeat the mask's own arithmetic
  tt_arena *arena;
  tt_tile_access *access;
  tt_poly *rest; // the part of the address that no dimension has taken
  tt_mask_form mask;
  tt_op *loop;        // whose trips a strip holds
  tt_tile_dim *along; // the strip's long dimension
} splitter;

static inline bool fail(splitter *s, const char *why) {
  s->access->failure = why;
  return false;
}

static inline bool fail_too_large(splitter *s) { return fail(s, "its index arithmetic has too many terms"); }
static inline tt_poly *index_of(splitter *s, int dim) { return tt_poly_symbol(s->arena, tt_index_symbol(dim)); }
static inline tt_tile_dim *inner_dim(splitter *s) { return &s->access->dims[s->access->rank - 1]; }

static inline void assume_true(splitter *s, const tt_inequality *condition) {
  tt_assume(s->reader, tt_poly_sub(condition->large, condition->small), 1, INT64_MAX, false);
}

static inline splitter begin_split(tt_tile_analysis *analysis) {
  return (splitter){.reader = tt_form_reader_create(analysis),
                    .arena = analysis->arena,
                    .access = TT_NEW(analysis->arena, tt_tile_access)};
}

static inline const tt_tile_access *end_split(splitter *s, bool has_form) {
  if (!has_form)
    *s->access = (tt_tile_access){.failure = s->access->failure};
  return s->access;
}

/// A condition as `index + start < bound` or, without a bound, `index + start >= 0`.
typedef struct limit {
  tt_tile_dim *dim; // NULL for a condition on scalars, which has the first form without the index
  tt_poly *start, *bound;
} limit;

bool tt_as_limit(splitter *s, const tt_inequality *condition, limit *out);
/// Whether a guard that takes the index not to wrap could often hold. For the place within a page it could not.
bool tt_may_stay_unwrapped(splitter *s, const tt_inequality *clamp);
bool tt_is_unused_beyond(splitter *s, tt_op *op, const tt_inequality *clamp, const limit *l);
bool tt_access_is_complete(const tt_tile_access *access);
/// Reads the mask and the address, and takes the strides from that.
bool tt_read_access(splitter *s, tt_op *op);

#endif
