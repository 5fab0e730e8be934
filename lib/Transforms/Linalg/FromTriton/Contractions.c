// Raises a loop that only accumulates dots of loaded tiles to one linalg.matmul over all of K, which reads the matrices
// where they lie. The tile-access analysis gives their addresses, strides and bounds.
//
// What the analysis assumes is checked by each program, as is that its tile lies within the bounds. If so, the loop
// makes no trip. Otherwise the product has a depth of 0, and the loop does the work.

#include "Kernel.h"

typedef struct raiser {
  kernel *k;
  tt_op *loop;
  tt_builder b;
  tt_map first, last; // the counter's value on those trips
  tt_value *trips, *holds;
} raiser;

/// An operand of a dot, as it is loaded.
typedef struct factor {
  tt_op *load;
  const tt_tile_access *access;
  const tt_tile_dim *dims[2], *summed; // the former in the dot's order
} factor;

static tt_symbol counter_symbol(const raiser *r, tt_symbol_kind kind) {
  return (tt_symbol){kind, 0, tt_scf_for_counter(r->loop)};
}

/// Whether `a` is linear in the indices and the counter, and its other symbols are known before the loop.
static bool is_linear(const raiser *r, tt_poly *a) {
  for (int i = 0; a && i < a->count; i++) {
    int moving = 0;
    for (const tt_symbol *x = a->terms[i].factors; x < a->terms[i].factors + a->terms[i].degree; x++) {
      bool moves = x->kind == TT_SYMBOL_INDEX || x->value == tt_scf_for_counter(r->loop);
      if ((moving += moves) > 1 || (!moves && !tt_is_available_at(x->value, r->loop)))
        return false;
    }
  }
  return a;
}

static tt_poly *growth_per_trip(const raiser *r, tt_poly *a) {
  tt_arena *arena = r->k->arena;
  tt_symbol counter = counter_symbol(r, TT_SYMBOL_VARYING), trip = counter_symbol(r, TT_SYMBOL_TRIP);
  int64_t number;
  tt_value *step = tt_scf_for_step(r->loop);
  tt_poly *stride = tt_match_int(step, &number) ? tt_poly_constant(arena, number)
                                                : tt_poly_symbol(arena, (tt_symbol){TT_SYMBOL_VARYING, 0, step});
  tt_poly *next = tt_poly_substitute(a, counter, tt_poly_add(tt_poly_symbol(arena, counter), stride));
  return tt_poly_sub(tt_poly_substitute(next, trip, tt_poly_plus(tt_poly_symbol(arena, trip), 1)), a);
}

static tt_poly *first_element(const tt_tile_access *access) {
  tt_poly *offset = access->offset;
  for (const tt_tile_dim *dim = access->dims; dim < access->dims + access->rank; dim++)
    offset = tt_poly_add(offset, tt_poly_mul(dim->start, dim->stride));
  return offset;
}

/// Whether each trip takes the next slice along K, and nothing else moves.
static bool walks_along_k(const raiser *r, const factor *f) {
  tt_poly *extent = tt_poly_constant(r->k->arena, f->summed->extent), *address = first_element(f->access);
  bool walks =
      is_linear(r, address) && tt_poly_equal(growth_per_trip(r, address), tt_poly_mul(extent, f->summed->stride));
  for (const tt_tile_dim *dim = f->access->dims; walks && dim < f->access->dims + f->access->rank; dim++) {
    walks = is_linear(r, dim->stride);
    if (dim->masks_negative || dim->num_bounds)
      walks &= is_linear(r, dim->start) &&
               tt_poly_is_int(growth_per_trip(r, dim->start), dim == f->summed ? dim->extent : 0);
    for (int i = 0; i < dim->num_bounds; i++)
      walks &= is_linear(r, dim->bounds[i]);
  }
  for (const tt_assumption *assumption = f->access->assumptions; assumption; assumption = assumption->next)
    walks &= is_linear(r, assumption->value);
  return walks;
}

static bool match_factor(const raiser *r, const tt_op *dot, int operand, factor *f) {
  tt_op *op = dot->operands[operand]->op;
  bool swapped = false;
  for (; op && (op->kind == TT_ARITH_EXTF || op->kind == TT_ARITH_EXTSI || op->kind == TT_TRITON_TRANS);
       op = op->operands[0]->op)
    swapped ^= op->kind == TT_TRITON_TRANS && tt_triton_trans_order(op).at[0];
  *f = (factor){op, .access = op && op->kind == TT_TRITON_LOAD ? tt_map_get(&r->k->accesses.forms, op) : NULL};
  if (!f->access || op->block != dot->block || tt_element_bits(tt_result(op)->type) < 8 ||
      !tt_poly_is_int(f->access->dims[f->access->rank - 1].stride, 1))
    return false;
  for (const tt_tile_dim *dim = f->access->dims; dim < f->access->dims + f->access->rank; dim++)
    if (dim->source >= 0)
      f->dims[dim->source ^ swapped] = dim;
  f->summed = f->dims[!operand];
  return f->dims[0] && f->dims[1] && walks_along_k(r, f);
}

static bool match_product(const raiser *r, int index, factor *factors) {
  const tt_op *dot = tt_accumulating_dot(tt_scf_for_carried(r->loop).at[index]);
  return dot && match_factor(r, dot, 0, &factors[0]) && match_factor(r, dot, 1, &factors[1]);
}

static bool only_loads(const tt_op *loop) {
  TT_FOR_OPS (op, tt_scf_for_body(loop))
    if (op->next && !tt_is_pure(op) && (op->kind != TT_TRITON_LOAD || tt_triton_load_is_volatile(op)))
      return false;
  return !tt_scf_for_unsigned_cmp(loop);
}

// What a program checks, in 64 bits

static tt_value *number(raiser *r, int64_t n) { return tt_constant_int(&r->b, tt_i64(r->b.ctx), n); }
static tt_value *at_first(raiser *r, tt_poly *a) { return tt_poly_build(&r->b, a, tt_i64(r->b.ctx), &r->first); }

static void require(raiser *r, tt_value *x, tt_int_predicate predicate, tt_value *y) {
  r->holds = tt_arith_andi(&r->b, r->holds, tt_arith_cmpi(&r->b, predicate, x, y));
}

static void widen_range(raiser *r, tt_value **range, tt_value *change) {
  tt_value *zero = number(r, 0);
  range[0] = tt_arith_addi(&r->b, range[0], tt_arith_minsi(&r->b, change, zero));
  range[1] = tt_arith_addi(&r->b, range[1], tt_arith_maxsi(&r->b, change, zero));
}

static void require_assumption(raiser *r, tt_type *tile_type, const tt_assumption *assumption) {
  tt_arena *arena = r->k->arena;
  tt_poly *origin = assumption->value;
  for (int dim = 0; dim < 2; dim++)
    origin = tt_poly_substitute(origin, tt_index_symbol(dim), tt_poly_constant(arena, 0));
  tt_value *start = at_first(r, origin), *range[] = {start, start};
  if (!tt_poly_is_int(growth_per_trip(r, origin), 0))
    widen_range(r, range, tt_arith_subi(&r->b, tt_poly_build(&r->b, origin, start->type, &r->last), start));
  for (int dim = 0; dim < 2; dim++) {
    tt_value *slope = at_first(r, tt_poly_quotient(assumption->value, tt_poly_symbol(arena, tt_index_symbol(dim))));
    widen_range(r, range, tt_arith_muli(&r->b, slope, number(r, tile_type->shape[dim] - 1)));
  }
  require(r, range[0], TT_CMPI_SGE, number(r, assumption->min));
  require(r, range[1], TT_CMPI_SLE, number(r, assumption->max));
}

/// Returns how many elements along K the mask leaves.
static tt_value *require_whole_tile(raiser *r, const factor *f) {
  tt_value *depth = tt_arith_muli(&r->b, r->trips, number(r, f->summed->extent));
  for (const tt_tile_dim *dim = f->access->dims; dim < f->access->dims + f->access->rank; dim++) {
    tt_value *start = dim->masks_negative || dim->num_bounds ? at_first(r, dim->start) : NULL;
    if (dim->masks_negative)
      require(r, start, TT_CMPI_SGE, number(r, 0));
    for (int i = 0; i < dim->num_bounds; i++) {
      tt_value *room = tt_arith_subi(&r->b, at_first(r, dim->bounds[i]), start);
      if (dim == f->summed)
        depth = tt_arith_minsi(&r->b, depth, room);
      else
        require(r, room, TT_CMPI_SGE, number(r, dim->extent));
    }
  }
  for (const tt_assumption *assumption = f->access->assumptions; assumption; assumption = assumption->next)
    require_assumption(r, tt_result(f->load)->type, assumption);
  return depth;
}

static tt_mixed as_index(raiser *r, tt_value *value) {
  return tt_mixed_of(tt_cast_int(&r->b, value, tt_index_type(r->b.ctx)));
}

static tt_value *view_of(raiser *r, const factor *f, tt_mixed depth) {
  tt_mixed_list sizes = {0}, strides = {0};
  tt_strides layout = {0};
  int64_t shape[2];
  for (int d = 0; d < 2; d++) {
    tt_mixed stride = as_index(r, at_first(r, f->dims[d]->stride));
    tt_mixed_push(&strides, stride.number > 0 ? stride : tt_dynamic(tt_mixed_value(&r->b, stride)));
    tt_mixed_push(&sizes, f->dims[d] == f->summed ? depth : tt_static(f->dims[d]->extent));
    shape[d] = sizes.at[d].number;
    layout.at[d] = strides.at[d].number;
  }
  tt_type *element = tt_result(f->load)->type->element;
  tt_value *pointer = tt_triton_addptr(&r->b, f->access->base, at_first(r, first_element(f->access)));
  tt_value *base = tt_triton_ptr_to_memref(&r->b, tt_memref_type(0, NULL, element, NULL, NULL), pointer);
  tt_type *type = tt_memref_type(2, shape, element, tt_strided_attr(r->b.ctx, 2, &layout), NULL);
  return tt_memref_reinterpret_cast(&r->b, type, base, TT_MIXED(tt_static(0)), sizes, strides);
}

static void count_trips(raiser *r) {
  tt_value *counter = tt_scf_for_counter(r->loop), *lower = tt_scf_for_lower(r->loop);
  tt_map_put(&r->first, counter, lower);
  r->trips = at_first(r, tt_poly_symbol(r->k->arena, counter_symbol(r, TT_SYMBOL_TRIPS)));
  tt_value *others = tt_cast_int(&r->b, tt_arith_subi(&r->b, r->trips, number(r, 1)), counter->type);
  tt_map_put(&r->last, counter, tt_arith_addi(&r->b, lower, tt_arith_muli(&r->b, others, tt_scf_for_step(r->loop))));
  r->holds = tt_arith_cmpi(&r->b, TT_CMPI_SGT, r->trips, number(r, 0));
}

void tt_raise_contractions(kernel *k, tt_op *loop) {
  raiser r = {k, loop, tt_builder_before(loop), .first = {.arena = k->arena}, .last = {.arena = k->arena}};
  factor *factors = TT_NEW_ARRAY(k->arena, factor, 2 * loop->num_results);
  bool any = false;
  for (int i = 0; i < loop->num_results; i++) {
    if (loop->results[i]->uses && !match_product(&r, i, &factors[2 * i]))
      return;
    any |= loop->results[i]->uses != NULL;
  }
  if (!any || !only_loads(loop))
    return;
  count_trips(&r);
  tt_value **depths = TT_NEW_ARRAY(k->arena, tt_value *, loop->num_results);
  for (int i = 0; i < loop->num_results; i++)
    if (loop->results[i]->uses) {
      depths[i] = require_whole_tile(&r, &factors[2 * i]);
      require(&r, depths[i], TT_CMPI_EQ, require_whole_tile(&r, &factors[2 * i + 1]));
      require(&r, depths[i], TT_CMPI_SGT, number(&r, 0));
    }
  for (int i = 0; i < loop->num_results; i++)
    if (depths[i]) {
      tt_mixed depth = as_index(&r, tt_arith_select(&r.b, r.holds, depths[i], number(&r, 0)));
      tt_value **views = TT_NEW_ARRAY(k->arena, tt_value *, 2);
      for (int side = 0; side < 2; side++)
        views[side] = view_of(&r, &factors[2 * i + side], depth);
      tt_map_put(&k->contractions, tt_scf_for_carried(loop).at[i], views);
    }
  tt_scf_for_set_upper(loop, tt_arith_select(&r.b, r.holds, tt_scf_for_lower(loop), tt_scf_for_upper(loop)));
}

void tt_convert_contractions(kernel *k, tt_op *loop) {
  tt_builder b = tt_builder_before(loop);
  for (int i = 0; i < loop->num_results; i++) {
    tt_value *sums = tt_scf_for_carried(loop).at[i], **views = tt_map_get(&k->contractions, sums);
    if (views)
      tt_linalg_named(&b, TT_LINALG_MATMUL, (tt_values){views, 2}, TT_VALUES(tile_of(k, sums)->buffer), NULL);
  }
}
