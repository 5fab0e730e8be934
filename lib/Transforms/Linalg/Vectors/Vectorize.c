// Runs all iterations of a structured op at once. The loops longer than 1 become the dimensions of vectors, which are
// as long as the loops' bounds: transfers drop what lies beyond the operands, and reductions mask it. A value that is
// the same in all iterations stays a scalar.

#include "Vectors.h"

enum { MAX_ELEMENTS = 1 << 16, MAX_WINDOW = 64 };

typedef struct vectorizer {
  tt_structured s;
  tt_builder b;
  uint32_t loops;   // those that are dimensions of the vectors
  uint32_t inexact; // those among them that may end before the vectors do
  int64_t sizes[TT_MAX_DIMS];
  tt_map values;
} vectorizer;

/// Where an operand's elements lie: each dimension runs along at most one of the loops.
typedef struct access {
  int64_t starts[TT_MAX_DIMS], strides[TT_MAX_DIMS];
  int dim_of[TT_MAX_DIMS]; // for each loop in `loops`
  uint32_t loops;
} access;

static tt_expr *restricted(tt_expr *e, int num_loops, uint32_t loops) {
  tt_expr *dims[TT_MAX_DIMS];
  for (int loop = 0; loop < num_loops; loop++)
    dims[loop] = loops >> loop & 1 ? tt_expr_dim(e->ctx, loop) : tt_expr_constant(e->ctx, 0);
  return tt_expr_replace(e, dims, NULL);
}

static bool find_access(const tt_structured *s, int operand, uint32_t loops, access *a) {
  a->loops = 0;
  for (int d = 0; d < s->maps[operand]->count; d++) {
    tt_expr *e = restricted(s->maps[operand]->exprs[d], s->num_loops, loops);
    int64_t factors[TT_MAX_DIMS];
    if (!tt_expr_as_linear(e, s->num_loops, factors, &a->starts[d]) || e->dims & (e->dims - 1) || e->dims & a->loops)
      return false;
    a->strides[d] = e->dims ? factors[tt_log2(e->dims)] : 1;
    if (e->dims)
      a->dim_of[tt_log2(e->dims)] = d;
    a->loops |= (uint32_t)e->dims;
    // An init must end where its loop does, since a write stops only at the end of the operand.
    if (a->strides[d] < 1 || (operand >= s->inputs.count && e->dims && s->maps[operand]->exprs[d]->kind != TT_EXPR_DIM))
      return false;
  }
  tt_type *type = s->op->operands[operand]->type;
  return !tt_is_memref(type) || tt_memref_strides(type, &(tt_strides){0});
}

static bool is_number(tt_type *type) { return tt_is_number_like(type) && !tt_is_shaped(type); }

static bool body_can_be_vectorized(const tt_structured *s, uint32_t loops, tt_arena *arena) {
  tt_map varies = {.arena = arena};
  for (int i = 0; i < s->body->num_args; i++) {
    bool is_shaped = tt_is_tensor_or_memref(s->op->operands[i]->type);
    if (is_shaped && !is_number(s->body->args[i]->type))
      return false;
    if (tt_map_used_dims(s->maps[i]) & loops || i >= s->inputs.count)
      tt_map_put(&varies, s->body->args[i], s);
  }
  for (const tt_op *op = s->body->first; op != s->body->last; op = op->next) {
    bool any = op->kind == TT_LINALG_INDEX && loops >> tt_linalg_index_dim(op) & 1, numbers = true;
    for (int i = 0; i < op->num_operands + op->num_results; i++) {
      tt_value *value = i < op->num_operands ? op->operands[i] : op->results[i - op->num_operands];
      any |= tt_map_get(&varies, value) != NULL;
      numbers &= is_number(value->type);
    }
    bool lanewise = op->kind == TT_LINALG_INDEX || (tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && numbers);
    if (op->num_regions || !tt_is_pure(op) || (any && !lanewise))
      return false;
    for (int i = 0; any && i < op->num_results; i++)
      tt_map_put(&varies, op->results[i], s);
  }
  return true;
}

bool tt_can_vectorize(const tt_structured *s, uint32_t loops) {
  for (int i = 0; i < s->op->num_operands; i++) {
    access a;
    tt_combining_kind kind;
    tt_value *element;
    if (!find_access(s, i, loops, &a) ||
        (i >= s->inputs.count && a.loops != loops && !tt_match_combiner(s, i - s->inputs.count, &kind, &element)))
      return false;
  }
  tt_arena arena = {0};
  bool can = body_can_be_vectorized(s, loops, &arena);
  tt_arena_free(&arena);
  return can;
}

/// The place of `loop` among `loops`.
static int place_of(uint32_t loops, int loop) { return __builtin_popcount(loops & ((UINT32_C(1) << loop) - 1)); }

/// A scalar if there are no loops.
static tt_type *type_along(const vectorizer *v, uint32_t loops, tt_type *element) {
  int64_t shape[TT_MAX_DIMS];
  int rank = 0;
  for (int loop = 0; loop < v->s.num_loops; loop++)
    if (loops >> loop & 1)
      shape[rank++] = v->sizes[loop];
  return rank ? tt_shaped_vector_type(rank, shape, element) : element;
}

/// The transfer of a vector along `loops`, which repeats along those that the operand lacks.
static tt_vector_transfer transfer_of(vectorizer *v, int operand, uint32_t loops) {
  access a;
  find_access(&v->s, operand, v->loops, &a);
  tt_value *base = v->s.op->operands[operand];
  tt_mixed_list starts = {0};
  bool strided = false;
  for (int d = 0; d < base->type->rank; d++) {
    tt_mixed_push(&starts, tt_static(a.starts[d]));
    strided |= a.strides[d] > 1;
  }
  if (strided) {
    tt_slice slice = {starts, starts, starts, 0};
    for (int d = 0; d < base->type->rank; d++) {
      tt_expr *rest = tt_expr_plus(tt_expr_dim(v->b.ctx, 0), -a.starts[d]);
      slice.strides.at[d] = tt_static(a.strides[d]);
      slice.sizes.at[d] =
          tt_affine_compute(&v->b, tt_expr_ceildiv(rest, a.strides[d]), TT_MIXED(tt_dim(&v->b, base, d)));
    }
    base = tt_extract_slice(&v->b, base, &slice);
    starts = tt_mixed_repeat(starts.count, 0);
  }
  tt_vector_transfer t = {.base = base, .indices = tt_mixed_to_values(&v->b, starts)};
  tt_expr *results[TT_MAX_DIMS];
  int rank = 0;
  for (int loop = 0; loop < v->s.num_loops; loop++)
    if (loops >> loop & 1) {
      t.in_bounds |= (uint32_t) !((a.loops & v->inexact) >> loop & 1) << rank;
      results[rank++] = a.loops >> loop & 1 ? tt_expr_dim(v->b.ctx, a.dim_of[loop]) : tt_expr_constant(v->b.ctx, 0);
    }
  t.map = tt_affine_map(v->b.ctx, base->type->rank, 0, rank, results);
  return t;
}

static uint32_t loops_of(const vectorizer *v, int operand) {
  access a;
  find_access(&v->s, operand, v->loops, &a);
  return a.loops;
}

static tt_value *read_operand(vectorizer *v, int operand, uint32_t loops) {
  tt_value *value = v->s.op->operands[operand];
  if (!tt_is_tensor_or_memref(value->type))
    return value;
  tt_vector_transfer t = transfer_of(v, operand, loops);
  if (!loops_of(v, operand))
    return (tt_is_tensor(value->type) ? tt_tensor_extract : tt_memref_load)(&v->b, t.base, t.indices);
  tt_type *element = value->type->element;
  return tt_vector_transfer_read(&v->b, type_along(v, loops, element), &t, tt_ub_poison(&v->b, element));
}

/// Returns the new tensor, or NULL for a buffer.
static tt_value *write_init(vectorizer *v, int operand, tt_value *value) {
  uint32_t loops = loops_of(v, operand);
  tt_vector_transfer t = transfer_of(v, operand, loops);
  if (!loops && tt_is_tensor(t.base->type))
    return tt_tensor_insert(&v->b, value, t.base, t.indices);
  tt_op *write = loops ? tt_vector_transfer_write(&v->b, value, &t) : tt_memref_store(&v->b, value, t.base, t.indices);
  return write->num_results ? tt_result(write) : NULL;
}

static tt_value *vector_of(vectorizer *v, tt_value *scalar) {
  return tt_broadcast_to(&v->b, tt_mapped(&v->values, scalar), type_along(v, v->loops, scalar->type));
}

static tt_value *counters_of(vectorizer *v, int loop) {
  if (!(v->loops >> loop & 1))
    return tt_constant_index(&v->b, 0);
  tt_type *index = tt_index_type(v->b.ctx), *whole = type_along(v, v->loops, index);
  int64_t shape[TT_MAX_DIMS];
  for (int d = 0; d < whole->rank; d++)
    shape[d] = d == place_of(v->loops, loop) ? v->sizes[loop] : 1;
  uint64_t *numbers = TT_NEW_ARRAY(v->values.arena, uint64_t, v->sizes[loop]);
  for (int64_t i = 0; i < v->sizes[loop]; i++)
    numbers[i] = (uint64_t)i;
  tt_attr *counters = tt_dense_attr(tt_with_shape(whole, whole->rank, shape), (int)v->sizes[loop], numbers);
  return tt_broadcast_to(&v->b, tt_arith_constant(&v->b, counters), whole);
}

/// The product that `op` adds to the init of a contraction, else NULL.
static const tt_op *accumulated_product(const vectorizer *v, const tt_op *op) {
  tt_combining_kind kind;
  tt_value *product;
  bool accumulates = op == v->s.body->last->operands[0]->op && tt_is_contraction(&v->s);
  return accumulates && tt_match_combiner(&v->s, 0, &kind, &product) ? product->op : NULL;
}

static void vectorize_op(vectorizer *v, const tt_op *op) {
  const tt_op *product = accumulated_product(v, op);
  if (product) {
    tt_value *x = vector_of(v, product->operands[0]), *y = vector_of(v, product->operands[1]);
    tt_map_put(&v->values, tt_result(op),
               tt_combine_product(&v->b, TT_COMBINE_ADD, x, y, vector_of(v, v->s.body->args[2])));
    return;
  }
  if (op->kind == TT_LINALG_INDEX) {
    tt_map_put(&v->values, tt_result(op), counters_of(v, (int)tt_linalg_index_dim(op)));
    return;
  }
  bool varies = false;
  for (int i = 0; i < op->num_operands; i++)
    varies |= tt_mapped(&v->values, op->operands[i])->type != op->operands[i]->type;
  if (!varies) {
    tt_clone(&v->b, op, &v->values);
    return;
  }
  tt_value **operands = TT_NEW_ARRAY(v->values.arena, tt_value *, op->num_operands);
  tt_type **types = TT_NEW_ARRAY(v->values.arena, tt_type *, op->num_results);
  for (int i = 0; i < op->num_operands; i++)
    operands[i] = vector_of(v, op->operands[i]);
  for (int i = 0; i < op->num_results; i++)
    types[i] = type_along(v, v->loops, op->results[i]->type);
  tt_builder here = v->b;
  tt_builder_locate(&here, op);
  tt_op *copy = tt_build_like(&here, op, (tt_values){operands, op->num_operands}, (tt_types){types, op->num_results});
  for (int i = 0; i < op->num_results; i++)
    tt_map_put(&v->values, op->results[i], copy->results[i]);
}

static tt_value *reduce_into_init(vectorizer *v, int index) {
  int operand = v->s.inputs.count + index;
  uint32_t kept = loops_of(v, operand);
  tt_combining_kind kind;
  tt_value *element;
  tt_match_combiner(&v->s, index, &kind, &element);
  tt_value *elements = vector_of(v, element);
  tt_mixed_list ranges = v->inexact & ~kept ? tt_loop_ranges(&v->b, &v->s) : (tt_mixed_list){0}, ends = {0};
  int64_t reduced[TT_MAX_DIMS];
  int count = 0;
  for (int loop = 0; loop < v->s.num_loops; loop++) {
    if ((v->loops & ~kept) >> loop & 1)
      reduced[count++] = ends.count;
    if (v->loops >> loop & 1)
      tt_mixed_push(&ends, (v->inexact & ~kept) >> loop & 1 ? ranges.at[loop] : tt_static(v->sizes[loop]));
  }
  if (v->inexact & ~kept) {
    tt_value *mask = tt_vector_create_mask(&v->b, tt_bool_like(elements->type), tt_mixed_to_values(&v->b, ends));
    elements = tt_arith_select(&v->b, mask, elements, tt_neutral_value(&v->b, kind, elements->type));
  }
  return tt_vector_multi_reduction(&v->b, kind, elements, read_operand(v, operand, kept), (tt_ints){reduced, count});
}

static bool is_reduced(const vectorizer *v, int index) { return loops_of(v, v->s.inputs.count + index) != v->loops; }

static void vectorize_body(vectorizer *v, tt_value **results) {
  const tt_structured *s = &v->s;
  for (int i = 0; i < s->op->num_operands; i++)
    if (tt_body_reads(s, i) && (i < s->inputs.count || !is_reduced(v, i - s->inputs.count)))
      tt_map_put(&v->values, s->body->args[i], read_operand(v, i, v->loops));
  for (const tt_op *op = s->body->first; op != s->body->last; op = op->next) {
    bool combines = false;
    for (int i = 0; i < s->inits.count; i++)
      combines |= s->body->last->operands[i]->op == op && is_reduced(v, i);
    if (!combines)
      vectorize_op(v, op);
  }
  for (int i = 0; i < s->inits.count; i++)
    results[i] = is_reduced(v, i) ? reduce_into_init(v, i) : vector_of(v, s->body->last->operands[i]);
}

static bool is_vector_contraction(const vectorizer *v) {
  if (!tt_is_contraction(&v->s))
    return false;
  uint32_t lhs = loops_of(v, 0), rhs = loops_of(v, 1), reduced = v->loops & ~loops_of(v, 2);
  return reduced && !(reduced & (v->inexact | ~lhs | ~rhs)) && (lhs | rhs) == v->loops;
}

/// Reads an input with its dimensions in the order that it has, which `map` gets.
static tt_value *read_factor(vectorizer *v, int operand, tt_attr **map) {
  access a;
  find_access(&v->s, operand, v->loops, &a);
  tt_vector_transfer t = transfer_of(v, operand, a.loops);
  int64_t dims[TT_MAX_DIMS], places[TT_MAX_DIMS], shape[TT_MAX_DIMS];
  int rank = 0;
  t.in_bounds = 0;
  for (int d = 0; d < t.indices.count; d++) {
    uint64_t loops = v->s.maps[operand]->exprs[d]->dims & a.loops;
    if (!loops)
      continue;
    t.in_bounds |= (uint32_t) !(loops & v->inexact) << rank;
    places[rank] = place_of(v->loops, tt_log2(loops));
    shape[rank] = v->sizes[tt_log2(loops)];
    dims[rank++] = d;
  }
  *map = tt_projection_map(v->b.ctx, __builtin_popcount(v->loops), (tt_ints){places, rank});
  t.map = tt_projection_map(v->b.ctx, t.indices.count, (tt_ints){dims, rank});
  tt_type *element = t.base->type->element;
  return tt_vector_transfer_read(&v->b, tt_shaped_vector_type(rank, shape, element), &t, tt_ub_poison(&v->b, element));
}

static tt_value *contract(vectorizer *v) {
  tt_value *operands[3];
  tt_attr *maps[3];
  uint32_t reductions = 0, kept = loops_of(v, 2);
  int64_t places[TT_MAX_DIMS];
  int rank = __builtin_popcount(v->loops), count = 0;
  for (int loop = 0; loop < v->s.num_loops; loop++)
    if (kept >> loop & 1)
      places[count++] = place_of(v->loops, loop);
    else if (v->loops >> loop & 1)
      reductions |= UINT32_C(1) << place_of(v->loops, loop);
  for (int i = 0; i < 2; i++)
    operands[i] = read_factor(v, i, &maps[i]);
  operands[2] = read_operand(v, 2, kept);
  maps[2] = tt_projection_map(v->b.ctx, rank, (tt_ints){places, count});
  tt_combining_kind kind;
  tt_value *product;
  tt_match_combiner(&v->s, 0, &kind, &product);
  for (int i = 0; i < 2; i++) {
    const tt_op *cast = product->op->operands[i]->op;
    tt_value **operand = cast ? &operands[cast->operands[0]->index] : NULL;
    if (cast)
      *operand = tt_result(
          tt_build_like(&v->b, cast, TT_VALUES(*operand), TT_TYPES(tt_with_element((*operand)->type, product->type))));
  }
  return tt_vector_contract(&v->b, operands[0], operands[1], operands[2],
                            tt_list_attr(v->b.ctx, TT_ATTR_ARRAY, 3, maps),
                            tt_iterator_types(v->b.ctx, rank, reductions));
}

static bool choose_shape(vectorizer *v, int lanes) {
  int64_t ranges[TT_MAX_DIMS], elements = 1;
  tt_static_loop_ranges(&v->s, ranges);
  tt_loop_bounds(&v->s, v->sizes);
  for (int loop = 0; loop < v->s.num_loops; loop++) {
    int64_t *size = &v->sizes[loop];
    bool is_lane = lanes && loop == v->s.num_loops - 1;
    if (*size < 1 || *size > MAX_ELEMENTS)
      return false;
    if (is_lane)
      *size = tt_align_up(*size, *size >= lanes ? lanes : (int64_t)1 << tt_log2(2 * (uint64_t)*size - 1));
    v->loops |= (uint32_t)(ranges[loop] != 1 || is_lane) << loop;
    v->inexact |= (uint32_t)(ranges[loop] != *size) << loop;
    if ((elements *= *size) > MAX_ELEMENTS)
      return false;
  }
  return v->loops;
}

static void note_position(tt_op *tile, const tt_op *original, void *data) {
  (void)original;
  arrput(*(tt_op ***)data, tile);
}

/// A window's loop shares a subscript with another loop, so each of its positions is vectorized on its own.
static bool vectorize_windows(const vectorizer *v, int lanes) {
  int64_t steps[TT_MAX_DIMS] = {0}, positions = 1;
  uint32_t windows = 0;
  for (int i = 0; i < v->s.inputs.count; i++)
    for (int d = 0; d < v->s.maps[i]->count; d++) {
      uint64_t loops = v->s.maps[i]->exprs[d]->dims & v->loops;
      if (loops & (loops - 1))
        windows |= (uint32_t)loops & v->s.reductions;
    }
  for (int loop = 0; loop < v->s.num_loops; loop++)
    if (windows >> loop & 1) {
      steps[loop] = 1;
      positions *= v->sizes[loop];
    }
  if (!windows || windows & (v->inexact | ~tt_tileable_loops(&v->s)) || positions > MAX_WINDOW ||
      (lanes && steps[v->s.num_loops - 1]) || !tt_can_vectorize(&v->s, v->loops & ~windows))
    return false;
  tt_op **tiles = NULL;
  tt_tile(v->s.op,
          &(tt_tiling){.sizes = {steps, v->s.num_loops}, .unroll = true, .made = note_position, .data = &tiles});
  for (ptrdiff_t i = 0; i < arrlen(tiles); i++)
    tt_vectorize(tiles[i], lanes);
  arrfree(tiles);
  return true;
}

bool tt_vectorize(tt_op *op, int lanes) {
  tt_arena arena = {0};
  vectorizer v = {.b = tt_builder_before(op), .values = {.arena = &arena}};
  if (!tt_as_structured(op, &v.s) || !choose_shape(&v, lanes))
    return false;
  if (!tt_can_vectorize(&v.s, v.loops))
    return vectorize_windows(&v, lanes);
  tt_value **results = TT_NEW_ARRAY(&arena, tt_value *, v.s.inits.count);
  if (!lanes && is_vector_contraction(&v))
    results[0] = contract(&v);
  else
    vectorize_body(&v, results);
  for (int i = 0, result = 0; i < v.s.inits.count; i++) {
    tt_value *tensor = write_init(&v, v.s.inputs.count + i, results[i]);
    if (tensor)
      tt_replace_all_uses(op->results[result++], tensor);
  }
  tt_erase_op(op);
  tt_arena_free(&arena);
  return true;
}

// Padding

/// The value that a pad adds after its source, if it adds none before.
static tt_value *trailing_padding(tt_builder *b, const tt_op *pad) {
  tt_mixed_list low = tt_tensor_pad_low(pad);
  for (int d = 0; d < low.count; d++)
    if (!tt_mixed_is(low.at[d], 0))
      return NULL;
  tt_value *value = tt_padding_value(pad);
  return value && tt_is_defined_within(value, pad) ? tt_arith_constant(b, tt_constant_attr(value)) : value;
}

bool tt_read_through_pad(tt_rewriter *rw, tt_op *read) {
  tt_vector_transfer t = tt_vector_transfer_of(read);
  const tt_op *pad = tt_defined_by(t.base, TT_TENSOR_PAD);
  tt_type *type = tt_result(read)->type;
  if (!pad || tt_tensor_pad_nofold(pad) || t.mask || t.in_bounds + 1 != UINT32_C(1) << type->rank)
    return false;
  for (int d = 0; d < t.indices.count; d++) {
    bool padded = !tt_mixed_is(tt_tensor_pad_high(pad).at[d], 0);
    if (padded && tt_map_result_of(t.map, d) < 0)
      return false;
    if (padded)
      t.in_bounds &= ~(UINT32_C(1) << tt_map_result_of(t.map, d));
  }
  tt_builder *b = tt_rewriter_before(rw, read);
  tt_value *padding = trailing_padding(b, pad);
  t.base = tt_tensor_pad_source(pad);
  if (padding)
    tt_replace_op(rw, read, tt_vector_transfer_read(b, type, &t, padding));
  return padding;
}

bool tt_vectorize_pad(tt_op *pad) {
  tt_type *type = tt_result(pad)->type;
  tt_value *source = tt_tensor_pad_source(pad);
  if (!tt_has_static_shape(type) || type->num_elements < 2 || type->num_elements > MAX_ELEMENTS ||
      !is_number(type->element))
    return false;
  tt_builder b = tt_builder_before(pad);
  tt_value *padding = trailing_padding(&b, pad);
  if (!padding)
    return false;
  int64_t dims[TT_MAX_DIMS], shape[TT_MAX_DIMS];
  int rank = 0;
  tt_vector_transfer t = {.base = source, .indices = tt_mixed_to_values(&b, tt_mixed_repeat(type->rank, 0))};
  for (int d = 0; d < type->rank; d++)
    if (type->shape[d] != 1 || source->type->shape[d] != 1) {
      t.in_bounds |= (uint32_t)(type->shape[d] == source->type->shape[d]) << rank;
      shape[rank] = type->shape[d];
      dims[rank++] = d;
    }
  t.map = tt_projection_map(b.ctx, type->rank, (tt_ints){dims, rank});
  tt_value *vector = tt_vector_transfer_read(&b, tt_shaped_vector_type(rank, shape, type->element), &t, padding);
  t.base = tt_tensor_empty(&b, type, TT_NO_VALUES);
  t.in_bounds = UINT32_MAX;
  tt_replace_op(NULL, pad, tt_result(tt_vector_transfer_write(&b, vector, &t)));
  return true;
}
