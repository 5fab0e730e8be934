// Splits the polynomial of an access's address into starts and strides.
//
// A tile index's coefficient is its stride. A mask fixes the start of its dimension. What is left of the scalar offset
// goes to the dimensions without a mask where their strides divide it, and else makes dimensions of its own. Whatever
// the choices, start * stride is taken off the rest each time, so the sum stays the address.

#include "Splitter.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"

#include <inttypes.h>
#include <string.h>

static bool is_masked(const tt_tile_dim *dim) { return dim->masks_negative || dim->num_bounds; }

static void advance(splitter *s, tt_tile_dim *dim, tt_poly *amount) {
  dim->start = tt_poly_add(dim->start, amount);
  for (int i = 0; i < dim->num_bounds; i++)
    dim->bounds[i] = tt_poly_add(dim->bounds[i], amount);
  s->rest = tt_poly_sub(s->rest, tt_poly_mul(amount, dim->stride));
}

static tt_tile_dim *add_leading_dim(splitter *s, tt_poly *stride) {
  tt_tile_access *access = s->access;
  if (access->rank == TT_MAX_TILE_RANK)
    return NULL;
  memmove(&access->dims[1], &access->dims[0], sizeof(tt_tile_dim) * access->rank++);
  access->dims[0] = (tt_tile_dim){.source = -1, .extent = 1, .stride = stride, .start = tt_poly_constant(s->arena, 0)};
  return &access->dims[0];
}

static bool may_be_one(tt_poly *stride) {
  for (int i = 0; i < stride->count; i++) {
    bool even = stride->terms[i].coefficient % 2 == 0;
    for (int j = 0; j < stride->terms[i].degree; j++)
      even |= tt_divisibility_hint(stride->terms[i].factors[j].value) > 1;
    if (!even)
      return stride->terms[0].degree > 0;
  }
  return false;
}

static void move_contiguous_dim_last(tt_tile_access *access) {
  int best = 0, best_score = 0;
  for (int d = 0; d < access->rank; d++) {
    int score = tt_poly_is_int(access->dims[d].stride, 1) ? 2 : may_be_one(access->dims[d].stride);
    if (score >= best_score)
      best = d, best_score = score;
  }
  tt_tile_dim contiguous = access->dims[best];
  memmove(&access->dims[best], &access->dims[best + 1], sizeof(tt_tile_dim) * (access->rank - 1 - best));
  access->dims[access->rank - 1] = contiguous;
}

static bool is_scalar(tt_poly *a) {
  for (int i = 0; a && i < a->count; i++)
    for (const tt_symbol *f = a->terms[i].factors; f < a->terms[i].factors + a->terms[i].degree; f++)
      if (f->kind > TT_SYMBOL_VARYING || !tt_is_scalar_integer(f->value->type))
        return false;
  return a != NULL;
}

/// Triton folds `rows % M` to 0 where M is 1. If only the first row is used, the tile is that of a matrix of one row,
/// whose stride is never applied.
static bool add_lone_row(splitter *s, tt_op *op, int dim, int64_t extent) {
  enum { ANY_STRIDE = 1 << 30 };
  tt_inequality is_first = {.small = index_of(s, dim), .large = tt_poly_constant(s->arena, 1)};
  if (s->reader->is_window || op->kind != TT_TRITON_LOAD ||
      !tt_elements_are_unused(s->reader, tt_result(op), dim, &is_first))
    return fail(s, "its pointers repeat along a dimension; broadcast the values instead");
  s->access->dims[s->access->rank++] = (tt_tile_dim){.source = dim,
                                                     .extent = extent,
                                                     .stride = tt_poly_constant(s->arena, ANY_STRIDE),
                                                     .start = tt_poly_constant(s->arena, 0),
                                                     .bounds = {is_first.large},
                                                     .num_bounds = 1};
  s->access->is_clamped = true;
  return true;
}

static bool find_strides(splitter *s, tt_op *op, tt_type *type) {
  for (int d = 0; d < type->rank; d++) {
    if (type->shape[d] == 1)
      continue;
    tt_poly *stride = tt_poly_quotient(s->rest, index_of(s, d));
    if (!(s->reader->is_window ? is_scalar(stride) : tt_poly_is_uniform(stride)))
      return fail(s, "a stride does not follow from the kernel's arguments alone");
    if (!stride->count) {
      if (!add_lone_row(s, op, d, type->shape[d]))
        return false;
      continue;
    }
    s->rest = tt_poly_sub(s->rest, tt_poly_mul(stride, index_of(s, d)));
    s->access->dims[s->access->rank++] =
        (tt_tile_dim){.source = d, .extent = type->shape[d], .stride = stride, .start = tt_poly_constant(s->arena, 0)};
  }
  if (!s->access->rank)
    return fail(s, "it has only one element");
  move_contiguous_dim_last(s->access);
  return true;
}

bool tt_as_limit(splitter *s, const tt_inequality *condition, limit *out) {
  tt_poly *slack = tt_poly_sub(condition->large, condition->small);
  *out = (limit){0};
  for (int d = 0; d < s->access->rank; d++) {
    tt_tile_dim *dim = &s->access->dims[d];
    if (dim->source < 0)
      continue;
    tt_poly *index = index_of(s, dim->source), *sign = tt_poly_quotient(slack, index);
    if (tt_poly_is_int(sign, 0))
      continue;
    if (out->dim || !(tt_poly_is_int(sign, 1) || tt_poly_is_int(sign, -1)))
      return false;
    out->dim = dim;
    slack = tt_poly_sub(slack, tt_poly_mul(sign, index));
    if (tt_poly_is_int(sign, 1))
      out->start = tt_poly_plus(slack, -1);
  }
  if (!out->start) {
    out->bound = tt_poly_uniform_part(condition->large);
    out->start = tt_poly_sub(out->bound, slack);
  }
  return out->start != NULL;
}

static bool always_holds(const limit *l) {
  int64_t room;
  if (!l->bound)
    return tt_poly_match_int(l->start, &room) && room >= 0;
  return tt_poly_match_int(tt_poly_sub(l->bound, l->start), &room) && room >= (l->dim ? l->dim->extent : 1);
}

static bool apply_limit(splitter *s, tt_tile_dim *dim, const limit *l) {
  if (!is_masked(dim))
    advance(s, dim, l->start);
  tt_poly *shift = tt_poly_sub(dim->start, l->start);
  if (!tt_poly_is_uniform(shift))
    return fail(s, "its mask has bounds that differ by more than the kernel's arguments tell");
  if (!l->bound) {
    if (dim->masks_negative && shift->count)
      return fail(s, "its mask has two lower bounds for one dimension");
    advance(s, dim, tt_poly_sub(l->start, dim->start));
    dim->masks_negative = true;
    return true;
  }
  tt_poly *bound = tt_poly_add(l->bound, shift);
  for (int i = 0; i < dim->num_bounds; i++)
    if (tt_poly_equal(dim->bounds[i], bound))
      return true;
  if (dim->num_bounds == TT_MAX_TILE_BOUNDS)
    return fail(s, "its mask has too many upper bounds for one dimension");
  dim->bounds[dim->num_bounds++] = bound;
  return true;
}

/// The dimension without a tile index that has `start` as its coordinate, made if the address has a stride for it.
static tt_tile_dim *dim_starting_at(splitter *s, tt_poly *start) {
  tt_poly *varying = tt_poly_varying_part(start);
  if (!varying || !varying->count)
    return NULL;
  for (int d = 0; s->access->dims[d].source < 0; d++)
    if (tt_poly_is_uniform(tt_poly_sub(s->access->dims[d].start, start)))
      return &s->access->dims[d];
  tt_poly *stride = tt_poly_uniform_part(tt_poly_quotient(s->rest, varying));
  return stride && stride->count ? add_leading_dim(s, stride) : NULL;
}

/// A condition such as `batch < batches` bounds a leading dimension. Any other must be true throughout the launch.
static bool apply_scalar_condition(splitter *s, const tt_inequality *condition, limit l) {
  if (l.start->count && l.start->terms[0].coefficient < 0)
    l = (limit){.start = tt_poly_plus(tt_poly_sub(l.bound, l.start), -1)};
  tt_tile_dim *dim = dim_starting_at(s, l.start);
  if (dim)
    return apply_limit(s, dim, &l);
  assume_true(s, condition);
  return true;
}

static bool apply_mask(splitter *s, const tt_mask_form *mask, bool scalars) {
  for (const tt_inequality *condition = mask->conditions; condition; condition = condition->next) {
    limit l;
    if (!tt_as_limit(s, condition, &l))
      return fail(s, "its mask relates two dimensions or scales an index; compare each index with a size");
    if (always_holds(&l) || scalars != !l.dim)
      continue;
    if (!(scalars ? apply_scalar_condition(s, condition, l) : apply_limit(s, l.dim, &l)))
      return false;
  }
  return true;
}

bool tt_may_stay_unwrapped(splitter *s, const tt_inequality *clamp) {
  if (!tt_poly_is_uniform(clamp->large))
    return fail(s, "an index is limited by a value that does not follow from the kernel's arguments");
  for (int i = 0; tt_poly_match_int(clamp->large, &(int64_t){0}) && i < clamp->small->count; i++) {
    const tt_term *term = &clamp->small->terms[i];
    tt_op *loop = term->degree && term->factors[0].value ? tt_loop_counted_by(term->factors[0].value) : NULL;
    if (loop && !tt_constant_attr(tt_scf_for_upper(loop)))
      return fail(s, "an index wraps around as its loop goes on; take the remainder of the tile's start instead");
  }
  return true;
}

bool tt_is_unused_beyond(splitter *s, tt_op *op, const tt_inequality *clamp, const limit *l) {
  return l->dim && l->bound && op->kind == TT_TRITON_LOAD &&
         tt_elements_are_unused(s->reader, tt_result(op), l->dim->source, clamp);
}

/// Elements whose index is wrapped may count as masked off if nothing uses them. Otherwise there must be none.
static bool apply_clamps(splitter *s, tt_op *op, const tt_mask_form *mask) {
  for (const tt_inequality *clamp = s->reader->clamps; clamp; clamp = clamp->next) {
    limit l;
    if (tt_mask_implies(mask, clamp))
      continue;
    if (!tt_as_limit(s, clamp, &l))
      return fail(s, "an index is wrapped after it is scaled or combined with another");
    if (always_holds(&l))
      continue;
    bool unused = tt_is_unused_beyond(s, op, clamp, &l);
    if (unused ? !apply_limit(s, l.dim, &l) : !tt_may_stay_unwrapped(s, clamp))
      return false;
    if (!unused)
      assume_true(s, clamp);
  }
  return true;
}

/// A stride of 1 divides everything. This keeps the terms that look like steps along a row.
static tt_poly *steps_within_row(splitter *s, tt_poly *varying) {
  int64_t row = INT64_MAX;
  if (s->access->rank > 1)
    tt_poly_match_int(inner_dim(s)[-1].stride, &row);
  tt_poly *steps = tt_poly_constant(s->arena, 0);
  for (int i = 0; varying && i < varying->count; i++) {
    const tt_term *term = &varying->terms[i];
    if (term->factors[0].kind != TT_SYMBOL_UNIFORM && llabs(term->coefficient) < row)
      steps = tt_poly_add(steps, tt_poly_term(s->arena, term));
  }
  return steps;
}

static void fold_into_unmasked_dims(splitter *s) {
  for (tt_tile_dim *dim = s->access->dims; dim <= inner_dim(s); dim++) {
    if (is_masked(dim))
      continue;
    tt_poly *amount = tt_poly_quotient(tt_poly_varying_part(s->rest), dim->stride);
    advance(s, dim, tt_poly_is_int(dim->stride, 1) ? steps_within_row(s, amount) : amount);
  }
}

static int64_t gcd(int64_t a, int64_t b) { return b ? gcd(b, a % b) : llabs(a); }

/// Terms with the same uniform factors share a dimension.
static bool make_leading_dims(splitter *s) {
  for (tt_poly *varying; (varying = tt_poly_varying_part(s->rest)) && varying->count;) {
    tt_term stride = tt_term_uniform_part(&varying->terms[0]);
    stride.coefficient = 1;
    tt_poly *multiples = tt_poly_quotient(varying, tt_poly_term(s->arena, &stride));
    tt_poly *start = tt_poly_constant(s->arena, 0);
    stride.coefficient = 0;
    for (int i = 0; i < multiples->count; i++) {
      if (multiples->terms[i].factors[0].kind == TT_SYMBOL_UNIFORM)
        continue;
      start = tt_poly_add(start, tt_poly_term(s->arena, &multiples->terms[i]));
      stride.coefficient = gcd(stride.coefficient, multiples->terms[i].coefficient);
    }
    tt_tile_dim *dim = add_leading_dim(s, tt_poly_term(s->arena, &stride));
    if (!dim)
      return fail(s, "its address has too many scalar offsets");
    advance(s, dim, tt_poly_quotient(start, tt_poly_constant(s->arena, stride.coefficient)));
  }
  return true;
}

static bool counts_down(tt_poly *start) {
  for (int i = 0; start && i < start->count; i++)
    if (start->terms[i].degree && start->terms[i].coefficient < 0)
      return true;
  return false;
}

/// A start that counts down needs the uniform part of the offset to stay above zero, so it is served first. The
/// contiguous dimension would take all there is, and comes last.
static void fold_uniform_offset(splitter *s) {
  for (tt_tile_dim *dim = s->access->dims; dim < inner_dim(s); dim++)
    if (!dim->masks_negative && counts_down(dim->start))
      advance(s, dim, tt_poly_quotient(s->rest, dim->stride));
  for (tt_tile_dim *dim = s->access->dims; dim <= inner_dim(s); dim++)
    if (!is_masked(dim) || (!dim->masks_negative && counts_down(dim->start)))
      advance(s, dim, tt_poly_quotient(s->rest, dim->stride));
}

static bool is_sign_test(const tt_mask_form *mask, tt_poly *value) {
  for (const tt_inequality *c = mask->conditions; c && !mask->clamped; c = c->next)
    if (c->bits == 32 && tt_poly_is_int(c->small, 0) && tt_poly_equal(c->large, tt_poly_plus(value, 1)))
      return true;
  return false;
}

/// A 32-bit coordinate that is masked on both sides may overflow: it turns negative, and stays masked off.
static void allow_masked_overflow(splitter *s, const tt_mask_form *mask, const tt_tile_dim *dim) {
  tt_poly *coordinate = tt_poly_add(dim->start, index_of(s, dim->source));
  if (!dim->num_bounds || !is_sign_test(mask, coordinate))
    return;
  for (tt_assumption **link = &s->reader->assumptions; *link;) {
    if ((*link)->min == INT32_MIN && (*link)->max == INT32_MAX && tt_poly_equal((*link)->value, coordinate))
      *link = (*link)->next;
    else
      link = &(*link)->next;
  }
  tt_assume(s->reader, dim->start, INT32_MIN, INT32_MAX, false);
  tt_assume(s->reader, dim->bounds[0], INT32_MIN, INT32_MAX, false);
}

bool tt_access_is_complete(const tt_tile_access *access) {
  bool complete = tt_poly_is_uniform(access->offset);
  for (const tt_tile_dim *dim = access->dims; dim < access->dims + access->rank; dim++) {
    complete &= dim->start != NULL;
    for (int i = 0; i < dim->num_bounds; i++)
      complete &= tt_poly_is_uniform(dim->bounds[i]);
  }
  for (const tt_assumption *assumption = access->assumptions; assumption; assumption = assumption->next)
    complete &= assumption->value != NULL;
  return complete;
}

static bool fills_with_zero(const tt_op *load) {
  const tt_value *other = tt_triton_load_other(load);
  if (tt_defined_by(other, TT_TRITON_SPLAT))
    other = other->op->operands[0];
  uint64_t bits;
  return !other || !tt_triton_load_mask(load) || (tt_match_bits(other, &bits) && !bits);
}

bool tt_read_access(splitter *s, tt_op *op) {
  bool is_load = op->kind == TT_TRITON_LOAD;
  tt_value *pointers = is_load ? tt_triton_load_ptr(op) : tt_triton_store_ptr(op);
  if (!tt_is_tensor(pointers->type) || pointers->type->rank > TT_MAX_TILE_RANK)
    return fail(s, "it does not go through a tensor of pointers");
  if (is_load && !fills_with_zero(op))
    return fail(s, "masked elements are not zero; load with other=0 and select afterwards");

  tt_element_view view = {0};
  for (int d = 0; d < pointers->type->rank; d++)
    view.dims[d] = pointers->type->shape[d] == 1 ? TT_INDEX_ZERO : d;
  s->mask = tt_read_mask(s->mask_reader, is_load ? tt_triton_load_mask(op) : tt_triton_store_mask(op), view);
  view.if_unmasked = true;
  s->reader->failure = NULL;
  tt_form address = tt_read_form(s->reader, pointers, view);
  if (!address.poly)
    return s->reader->failure ? fail(s, s->reader->failure) : fail_too_large(s);
  if (s->mask.incomplete)
    return fail(s, "its mask is not a conjunction of bounds on its indices");

  s->access->base = address.base;
  s->rest = address.poly;
  return find_strides(s, op, pointers->type);
}

static bool split(splitter *s, tt_op *op) {
  const tt_mask_form *mask = &s->mask;
  if (!tt_read_access(s, op) || !apply_mask(s, mask, false) || !apply_clamps(s, op, mask) || !apply_mask(s, mask, true))
    return false;
  fold_into_unmasked_dims(s);
  if (!make_leading_dims(s))
    return false;
  fold_uniform_offset(s);
  for (const tt_tile_dim *dim = s->access->dims; dim <= inner_dim(s); dim++)
    if (dim->source >= 0 && !s->reader->clamps)
      allow_masked_overflow(s, mask, dim);
  s->access->offset = s->rest;
  s->access->is_clamped |= s->reader->clamps != NULL;
  s->access->assumptions = s->reader->assumptions;
  return tt_access_is_complete(s->access) || fail_too_large(s);
}

tt_tile_analysis *tt_analyze_tiles(tt_op *kernel, tt_arena *arena) {
  tt_tile_analysis *analysis = TT_NEW(arena, tt_tile_analysis);
  *analysis = (tt_tile_analysis){.kernel = kernel, .arena = arena, .uniform = {.arena = arena}};

  return analysis;
}

static const tt_tile_access *analyze(tt_tile_analysis *analysis, tt_op *op, bool keeps_starts) {
  splitter s = begin_split(analysis);
  s.reader->keeps_starts = keeps_starts;
  s.mask_reader = s.reader;
  return end_split(&s, split(&s, op));
}

static bool masks_both_sides(const tt_tile_access *access) {
  for (int d = 0; d < access->rank; d++)
    if (!tt_poly_is_int(access->dims[d].start, 0) && !(access->dims[d].masks_negative && access->dims[d].num_bounds))
      return false;
  return !access->failure;
}

/// Descriptors and block pointers mask their starts on both sides. That is right for any start, even one that
/// was loaded from memory and has wrapped, so there it is better not to look into the starts.
const tt_tile_access *tt_tile_access_of(tt_tile_analysis *analysis, tt_op *op) {
  const tt_tile_access *access = analyze(analysis, op, false);
  const tt_tile_access *plainer = masks_both_sides(access) ? analyze(analysis, op, true) : access;
  return masks_both_sides(plainer) && plainer->rank == access->rank ? plainer : access;
}

bool tt_tile_needs_no_check(const tt_tile_access *access) {
  for (const tt_assumption *assumption = access->assumptions; assumption; assumption = assumption->next)
    if (assumption->min > INT32_MIN && tt_poly_has_kind(assumption->value, TT_SYMBOL_INDEX))
      return false;
  return !access->is_clamped;
}

/// A start that was kept whole may be a sum with a constant. If that wraps, the tile is only further away.
static tt_poly *opened(tt_poly *start) {
  if (start->count != 1 || start->terms->coefficient != 1 || start->terms->degree != 1)
    return start;
  tt_symbol symbol = start->terms->factors[0];
  const tt_op *sum = symbol.kind <= TT_SYMBOL_VARYING ? tt_defined_by(symbol.value, TT_ARITH_ADDI) : NULL;
  int64_t number;
  if (!sum || !tt_match_int(sum->operands[1], &number))
    return start;
  symbol.value = sum->operands[0];
  return tt_poly_plus(tt_poly_symbol(start->arena, symbol), number);
}

bool tt_tiles_are_beside(const tt_tile_access *a, const tt_tile_access *b) {
  if (a->failure || b->failure || !tt_tile_needs_no_check(b) || a->base != b->base || a->rank != b->rank ||
      !tt_poly_equal(a->offset, b->offset))
    return false;
  bool apart = false;
  for (int d = 0; d < a->rank; d++) {
    const tt_tile_dim *x = &a->dims[d], *y = &b->dims[d];
    int64_t distance;
    if (x->extent != y->extent || !tt_poly_equal(x->stride, y->stride) ||
        !tt_poly_match_int(tt_poly_sub(opened(x->start), opened(y->start)), &distance) || distance % x->extent ||
        (d < a->rank - 2 && (distance || x->extent > 1)))
      return false;
    apart |= distance != 0;
  }
  return apart;
}

static void print_dim(const tt_tile_dim *dim, const char *const *names, tt_text *out) {
  if (dim->source < 0)
    tt_text_puts(out, "    leading: stride ");
  else
    tt_text_printf(out, "    dim %d: extent %" PRId64 ", stride ", dim->source, dim->extent);
  tt_poly_print(dim->stride, names, out);
  tt_text_puts(out, ", start ");
  tt_poly_print(dim->start, names, out);
  tt_text_puts(out, dim->masks_negative ? ", from 0" : "");
  for (int i = 0; i < dim->num_bounds; i++) {
    tt_text_puts(out, ", below ");
    tt_poly_print(dim->bounds[i], names, out);
  }
  tt_text_puts(out, "\n");
}

static void print_assumption(const tt_assumption *assumption, const char *const *names, tt_text *out) {
  tt_text_puts(out, "    assumes ");
  tt_poly_print(assumption->value, names, out);
  tt_text_printf(out, " fits i%d", tt_log2(assumption->max | 1) + 2);
  if (assumption->min >= 0)
    tt_text_printf(out, " and is at least %" PRId64, assumption->min);
  tt_text_puts(out, assumption->if_unmasked ? " where unmasked\n" : "\n");
}

void tt_print_tile_access(const tt_tile_access *access, const char *const *names, tt_text *out) {
  if (access->failure) {
    tt_text_printf(out, "gather: %s\n", access->failure);
    return;
  }
  tt_text_puts(out, "tile of ");
  tt_text_puts(out, names[access->base->id]);
  if (access->offset->count) {
    tt_text_puts(out, " at ");
    tt_poly_print(access->offset, names, out);
  }
  tt_text_puts(out, "\n");
  for (int d = 0; d < access->rank; d++)
    print_dim(&access->dims[d], names, out);
  for (const tt_assumption *assumption = access->assumptions; assumption; assumption = assumption->next)
    print_assumption(assumption, names, out);
}
