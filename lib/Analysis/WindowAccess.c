// Reads an access as a window. Its strides are found as for any tile, but its starts and bounds are left to the
// kernel's own arithmetic: masks and clamps become cuts, and only what those cannot repeat is assumed.

#include "Splitter.h"

/// What is left to assume of a value in a window: that it could lie in its range throughout, wherever it starts.
static bool assume_for_window(splitter *s, const tt_assumption *old, bool whole) {
  tt_poly *span = old->value;
  if (!whole && !tt_poly_is_uniform(span) && old->min <= INT32_MIN) {
    span = tt_poly_constant(s->arena, 0);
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

/// Assumes a condition, and all that its polynomials rest on.
static bool assume_condition(splitter *s, const tt_inequality *condition) {
  tt_form_reader *exact = tt_form_reader_create(s->reader->analysis);
  bool ok = !tt_read_mask(exact, tt_result(condition->comparison), condition->view).incomplete;
  for (const tt_assumption *old = exact->assumptions; old && ok; old = old->next)
    ok = assume_for_window(s, old, true);
  assume_true(s, condition);
  return ok || fail(s, "its mask has a lower bound on an index that depends on memory");
}

static void add_cut(splitter *s, const limit *l, const tt_op *comparison, tt_poly *room) {
  tt_window_cut cut = {comparison, room, l->dim ? (int)(l->dim - s->access->dims) : -1, s->access->cuts};
  s->access->cuts = tt_arena_copy(s->arena, &cut, sizeof(cut));
}

static bool cut_window(splitter *s, const tt_inequality *condition) {
  limit l;
  if (!tt_as_limit(s, condition, &l))
    return fail(s, "its mask relates two dimensions or scales an index; compare each index with a size");
  if (!l.bound)
    return assume_condition(s, condition);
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
  if (!tt_read_access(s, op))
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
  s->access->offset = tt_poly_constant(s->arena, 0);
  s->access->assumptions = s->reader->assumptions;
  return tt_access_is_complete(s->access) || fail_too_large(s);
}

const tt_tile_access *tt_tile_window_of(tt_tile_analysis *analysis, tt_op *op, bool cuts_clamps) {
  splitter s = begin_split(analysis);
  return end_split(&s, split_window(&s, op, cuts_clamps));
}
