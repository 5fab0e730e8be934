// Reads an access as a window. Its strides are found as for any tile, but its starts and bounds are left to the
// kernel's own arithmetic: masks and clamps become cuts, and only what those cannot repeat is assumed. A strip
// is a window along all dimensions but the one that its loop walks.

#include "Splitter.h"
#include "tt/IR/Dialect/SCF.h"

static tt_poly *moving_part(splitter *s, tt_poly *a) {
  tt_poly *moving = tt_poly_constant(s->arena, 0);
  for (int i = 0; s->loop && i < a->count; i++) {
    tt_poly *term = tt_poly_term(s->arena, &a->terms[i]);
    moving = tt_poly_is_invariant(term, s->loop) ? moving : tt_poly_add(moving, term);
  }
  return moving;
}

/// Finds the dimension along which each trip moves on by one tile, and gives it that start.
static bool find_walk(splitter *s) {
  int64_t step;
  if (s->loop->kind != TT_SCF_FOR || tt_scf_for_unsigned_cmp(s->loop) || !tt_is_int(tt_scf_for_lower(s->loop), 0) ||
      !tt_match_int(tt_scf_for_step(s->loop), &step) || step <= 0 ||
      !tt_is_uniform(s->reader->analysis, tt_scf_for_upper(s->loop)))
    return fail(s, "its loop's trips do not follow from the kernel's arguments");
  tt_poly *counter = tt_poly_symbol(s->arena, (tt_symbol){TT_SYMBOL_VARYING, 0, tt_scf_for_counter(s->loop)});
  for (tt_tile_dim *dim = s->access->dims; dim <= inner_dim(s); dim++) {
    tt_poly *start = tt_poly_mul(counter, tt_poly_constant(s->arena, dim->extent / step));
    if (dim->extent % step || !tt_poly_equal(moving_part(s, s->rest), tt_poly_mul(start, dim->stride)))
      continue;
    dim->start = start;
    s->along = dim;
    return true;
  }
  return fail(s, "the tiles of its loop's trips do not lie side by side");
}

/// What is left to assume of a value in a window: that it could lie in its range throughout, wherever it starts.
static bool assume_for_window(splitter *s, const tt_assumption *old, bool whole) {
  tt_poly *span = old->value;
  if (!whole && !tt_poly_is_uniform(span) && old->min <= INT32_MIN) {
    span = old->value ? moving_part(s, old->value) : NULL;
    for (const tt_tile_dim *dim = s->access->dims; dim <= inner_dim(s); dim++) {
      tt_poly *index = index_of(s, dim->source);
      tt_poly *step = tt_poly_quotient(old->value, index);
      if (tt_poly_is_uniform(step) || tt_poly_is_uniform(dim->stride))
        span = tt_poly_add(span, tt_poly_mul(step, index));
    }
  }
  for (int i = 0; span && i < span->count; i++)
    for (const tt_symbol *f = span->terms[i].factors; f < span->terms[i].factors + span->terms[i].degree; f++)
      if (f->value && !tt_is_scalar_integer(f->value->type))
        return fail(s, "a loop does not advance its pointers or offsets by the same amount on each trip");
  tt_assume(s->reader, span, old->min, old->max, false);
  return true;
}

/// Assumes all that a condition's polynomials rest on.
static bool assume_exact(splitter *s, const tt_inequality *condition) {
  tt_form_reader *exact = tt_form_reader_create(s->reader->analysis);
  bool ok = !tt_read_mask(exact, tt_result(condition->comparison), condition->view).incomplete;
  for (const tt_assumption *old = exact->assumptions; old && ok; old = old->next)
    ok = assume_for_window(s, old, true);
  return ok;
}

static void add_cut(splitter *s, const limit *l, const tt_op *comparison, tt_poly *room) {
  tt_window_cut cut = {comparison, room, l->dim ? (int)(l->dim - s->access->dims) : -1, s->access->cuts};
  s->access->cuts = tt_arena_copy(s->arena, &cut, sizeof(cut));
}

static bool bound_strip(splitter *s, const tt_inequality *condition, const limit *l) {
  tt_poly *bound = tt_poly_add(tt_poly_sub(l->bound, l->start), s->along->start);
  if (!tt_poly_is_uniform(bound) || s->along->num_bounds == TT_MAX_TILE_BOUNDS || !assume_exact(s, condition))
    return fail(s, "the end of its strip does not follow from the kernel's arguments");
  s->along->bounds[s->along->num_bounds++] = bound;
  return true;
}

/// A cut of all or nothing takes the first dimension.
static bool cuts_along_strip(const splitter *s) {
  for (const tt_window_cut *cut = s->access->cuts; cut; cut = cut->next)
    if (&s->access->dims[TT_MAX(cut->dim, 0)] == s->along)
      return true;
  return false;
}

static bool cut_window(splitter *s, const tt_inequality *condition) {
  limit l;
  if (!tt_as_limit(s, condition, &l))
    return fail(s, "its mask relates two dimensions or scales an index; compare each index with a size");
  if (!l.bound) {
    bool is_exact = assume_exact(s, condition);
    assume_true(s, condition);
    return is_exact || fail(s, "its mask has a lower bound on an index that depends on memory");
  }
  if (l.dim && l.dim == s->along)
    return bound_strip(s, condition, &l);
  add_cut(s, &l, condition->comparison, NULL);
  return true;
}

/// Drops the clamps that change only elements which are masked off or unused, and returns whether there were any.
static bool cut_at_clamps(splitter *s, tt_op *op) {
  bool any = false;
  for (tt_inequality **link = &s->reader->clamps, *clamp; (clamp = *link);) {
    limit l;
    if (tt_mask_implies(&s->mask, clamp)) {
      for (const tt_assumption *a = s->mask_reader->assumptions; a; a = a->next)
        tt_assume(s->reader, a->value, a->min, a->max, false);
    } else {
      if (!tt_as_limit(s, clamp, &l) || !tt_is_unused_beyond(s, op, clamp, &l)) {
        link = &clamp->next;
        continue;
      }
      add_cut(s, &l, NULL, tt_poly_sub(l.bound, l.start));
      tt_assume(s->reader, s->access->cuts->room, INT32_MIN, INT32_MAX, false);
    }
    *link = clamp->next;
    any = true;
  }
  return any;
}

static bool split_window(splitter *s, tt_op *op, bool cuts_clamps) {
  s->mask_reader = tt_form_reader_create(s->reader->analysis);
  s->reader->is_window = s->mask_reader->is_window = true;
  if (!tt_read_access(s, op) || (s->loop && !find_walk(s)))
    return false;
  if (s->mask.clamped)
    return fail(s, "its mask compares an index that is wrapped");
  s->access->is_clamped = s->reader->clamps;
  bool has_cut = cuts_clamps && cut_at_clamps(s, op);
  const tt_assumption *old = s->reader->assumptions;
  s->reader->assumptions = NULL;
  for (; old; old = old->next)
    if (!assume_for_window(s, old, s->access->is_clamped && !old->if_unmasked))
      return false;
  for (tt_assumption *assumption = s->reader->assumptions; assumption; assumption = assumption->next)
    assumption->is_usual = has_cut;
  for (old = s->mask_reader->assumptions; old; old = old->next)
    if (!assume_for_window(s, old, false))
      return false;
  for (const tt_inequality *clamp = s->reader->clamps; clamp; clamp = clamp->next) {
    tt_assumption unwrapped = {.value = tt_poly_sub(clamp->large, clamp->small), .min = 1, .max = INT64_MAX};
    if (!tt_may_stay_unwrapped(s, clamp) || !assume_for_window(s, &unwrapped, true))
      return false;
  }
  for (const tt_inequality *condition = s->mask.conditions; condition; condition = condition->next)
    if (!cut_window(s, condition))
      return false;
  if (cuts_along_strip(s))
    return fail(s, "its strip is cut along its length");
  s->access->offset = tt_poly_constant(s->arena, 0);
  s->access->assumptions = s->reader->assumptions;
  return tt_access_is_complete(s->access) || fail_too_large(s);
}

const tt_tile_access *tt_tile_window_of(tt_tile_analysis *analysis, tt_op *op, bool cuts_clamps) {
  splitter s = begin_split(analysis);
  return end_split(&s, split_window(&s, op, cuts_clamps));
}

const tt_tile_access *tt_tile_strip_of(tt_tile_analysis *analysis, tt_op *op, bool cuts_clamps) {
  splitter s = begin_split(analysis);
  s.loop = tt_parent_op(op);
  return end_split(&s, split_window(&s, op, cuts_clamps));
}
