// Turns the linalg.generic ops of Triton kernels into loops over vectors. The last loop becomes the lanes, and the
// loops that reduce go innermost, with their running results in values.
//
// The body may load and store through pointers. Each value has a scalar form, which is its first lane, and a vector
// form, and either is built only when asked for. So an access whose addresses are known to count up needs just one of
// them. Any other is a gather or a scatter. An op whose body has other effects is left for the lowering to loops.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/Target/CPU/Passes.h"

enum { SHORTEST_RUN = 4, ACCUMULATORS = 4, CACHE_LINE = 64 };

typedef struct vectorizer {
  tt_structured s;
  tt_builder b;
  tt_arena *arena;
  int lanes;
  int64_t ranges[TT_MAX_DIMS];
  tt_value *counters[TT_MAX_DIMS];
  tt_map varying, scalars, vectors;
} vectorizer;

static int64_t run_of(const tt_op *access, const char *kind) { return tt_attr_int_or(tt_op_attr(access, kind), 1); }
static tt_type *widened(const vectorizer *v, tt_type *type) { return tt_vector_type(v->lanes, type); }
static bool is_varying(const vectorizer *v, const tt_value *value) { return value && tt_map_get(&v->varying, value); }
static bool is_lane_index(const vectorizer *v, const tt_op *op) {
  return op && op->kind == TT_LINALG_INDEX && tt_linalg_index_dim(op) == v->s.num_loops - 1;
}

/// 0, `step`, twice that and so on.
static tt_value *multiples(vectorizer *v, tt_type *element, int64_t step) {
  uint64_t *numbers = TT_NEW_ARRAY(v->arena, uint64_t, v->lanes);
  for (int i = 0; i < v->lanes; i++)
    numbers[i] = tt_truncate_bits((uint64_t)(i * step), element->scalar.width);
  return tt_arith_constant(&v->b, tt_dense_attr(widened(v, element), v->lanes, numbers));
}

static tt_value *splat(vectorizer *v, tt_value *scalar) {
  return tt_vector_broadcast(&v->b, widened(v, scalar->type), scalar);
}

typedef tt_value *form(vectorizer *v, tt_value *value);
static form scalar_of, vector_of;

static tt_op *rebuild(vectorizer *v, const tt_op *op, form *operand_form, tt_value *first) {
  tt_value **operands = TT_NEW_ARRAY(v->arena, tt_value *, op->num_operands);
  tt_type **types = TT_NEW_ARRAY(v->arena, tt_type *, op->num_results);
  for (int i = 0; i < op->num_operands; i++) {
    bool as_a_whole = op->kind == TT_ARITH_SELECT && !i && !is_varying(v, op->operands[0]);
    operands[i] = first && !i ? first : (as_a_whole ? scalar_of : operand_form)(v, op->operands[i]);
  }
  for (int i = 0; i < op->num_results; i++)
    types[i] = operand_form == vector_of ? widened(v, op->results[i]->type) : op->results[i]->type;
  tt_builder_locate(&v->b, op);
  tt_op *copy = tt_build_like(&v->b, op, (tt_values){operands, op->num_operands}, (tt_types){types, op->num_results});
  if (copy->attrs) {
    tt_set_attr(copy, "tt.contiguity", NULL);
    tt_set_attr(copy, "tt.constancy", NULL);
  }
  for (int i = 0; i < op->num_results; i++)
    tt_map_put(operand_form == vector_of ? &v->vectors : &v->scalars, op->results[i], copy->results[i]);
  return copy;
}

static tt_value *scalar_of(vectorizer *v, tt_value *value) {
  tt_value *known = tt_map_get(&v->scalars, value);
  if (known || tt_value_block(value) != v->s.body)
    return known ? known : value;
  if (tt_defined_by(value, TT_LINALG_INDEX))
    return v->counters[tt_linalg_index_dim(value->op)];
  if (value->op && tt_is_pure(value->op))
    return rebuild(v, value->op, scalar_of, NULL)->results[value->index];
  return tt_vector_extract(&v->b, vector_of(v, value), TT_INTS(0));
}

static tt_value *vector_of(vectorizer *v, tt_value *value) {
  tt_value *result = tt_map_get(&v->vectors, value);
  if (result)
    return result;
  tt_op *op = value->op;
  if (!is_varying(v, value)) {
    result = splat(v, scalar_of(v, value));
  } else if (is_lane_index(v, op) || (op->kind == TT_ARITH_INDEX_CAST && is_lane_index(v, op->operands[0]->op))) {
    result = splat(v, scalar_of(v, value));
    result = tt_arith_addi(&v->b, result, multiples(v, value->type, 1));
  } else {
    result = rebuild(v, op, vector_of, NULL)->results[value->index];
  }
  tt_map_put(&v->vectors, value, result);
  return result;
}

/// One load serves all lanes that are not masked off.
static void load_once(vectorizer *v, tt_op *op) {
  tt_value *mask = tt_triton_load_mask(op), *other = tt_triton_load_other(op), *result = tt_result(op);
  tt_value *address = scalar_of(v, tt_triton_load_ptr(op));
  tt_value *any = mask ? tt_vector_reduction(&v->b, TT_COMBINE_OR, vector_of(v, mask), NULL) : NULL;
  tt_value *all = splat(v, tt_triton_load(&v->b, address, any, NULL));
  if (mask) {
    other = other ? vector_of(v, other) : tt_constant_bits(&v->b, all->type, 0);
    all = tt_arith_select(&v->b, vector_of(v, mask), all, other);
  }
  tt_map_put(&v->vectors, result, all);
}

static void access_memory(vectorizer *v, tt_op *op) {
  tt_value *pointer = op->operands[0], *run = NULL;
  bool repeats = !is_varying(v, pointer) || run_of(op, "tt.constancy") >= v->lanes;
  if (op->kind == TT_TRITON_LOAD && repeats && tt_is_number_like(tt_result(op)->type)) {
    load_once(v, op);
    return;
  }
  if (run_of(op, "tt.contiguity") >= v->lanes) {
    run = splat(v, scalar_of(v, pointer));
    run = tt_triton_addptr(&v->b, run, multiples(v, tt_i32(v->b.ctx), 1));
  }
  rebuild(v, op, vector_of, run);
}

static tt_values zeros(vectorizer *v, int count) { return tt_mixed_to_values(&v->b, tt_mixed_repeat(count, 0)); }

static tt_value *gather(vectorizer *v, tt_value *buffer, tt_values at, tt_value *offsets) {
  tt_value *all = tt_constant_int(&v->b, widened(v, tt_i1(v->b.ctx)), 1);
  return tt_vector_gather(&v->b, buffer, at, offsets, all,
                          tt_constant_bits(&v->b, widened(v, buffer->type->element), 0));
}

static void gather_from_buffer(vectorizer *v, tt_op *op) {
  tt_value *buffer = tt_memref_load_memref(op),
           *offsets = tt_constant_int(&v->b, widened(v, tt_index_type(v->b.ctx)), 0);
  for (int dim = 0; dim < buffer->type->rank; dim++) {
    offsets = tt_arith_muli(&v->b, offsets, tt_constant_int(&v->b, offsets->type, buffer->type->shape[dim]));
    offsets = tt_arith_addi(&v->b, offsets, vector_of(v, tt_memref_load_indices(op).at[dim]));
  }
  tt_map_put(&v->vectors, tt_result(op), gather(v, buffer, zeros(v, buffer->type->rank), offsets));
}

/// The lanes are taken to be neighbours.
static void prefetch_lines(vectorizer *v, tt_value *pointer) {
  int64_t step = TT_MAX(CACHE_LINE / TT_MAX(tt_storage_bytes(pointer->type->element), 1), 1);
  for (int64_t lane = 0; lane < v->lanes; lane += step)
    tt_triton_prefetch(&v->b, tt_triton_addptr(&v->b, pointer, tt_constant_i32(&v->b, lane)));
}

static void run_effect(vectorizer *v, tt_op *op, bool varies) {
  tt_builder_locate(&v->b, op);
  if (op->kind == TT_TRITON_PREFETCH)
    prefetch_lines(v, scalar_of(v, tt_triton_prefetch_ptr(op)));
  else if (!varies)
    rebuild(v, op, scalar_of, NULL);
  else if (op->kind == TT_CF_ASSERT)
    rebuild(v, op, scalar_of, tt_vector_reduction(&v->b, TT_COMBINE_AND, vector_of(v, op->operands[0]), NULL));
  else if (op->kind == TT_MEMREF_LOAD)
    gather_from_buffer(v, op);
  else
    access_memory(v, op);
}

/// The elements between an operand's lanes, or -1 if they are not evenly spaced.
static int64_t lane_stride(const tt_structured *s, int operand) {
  tt_type *type = s->op->operands[operand]->type;
  tt_strides strides;
  if (!tt_is_memref(type) || !tt_memref_strides(type, &strides) || !tt_has_static_shape(type) ||
      !tt_is_number_like(type->element) || tt_is_vector(type->element))
    return -1;
  int64_t stride = 0, factors[TT_MAX_DIMS], constant;
  for (int dim = 0; dim < type->rank; dim++) {
    if (strides.at[dim] < 0 || !tt_expr_as_linear(s->maps[operand]->exprs[dim], s->num_loops, factors, &constant))
      return -1;
    stride += strides.at[dim] * factors[s->num_loops - 1];
  }
  return stride;
}

static tt_values first_element(vectorizer *v, int operand) {
  tt_mixed_list counters = tt_mixed_values((tt_values){v->counters, v->s.num_loops}), at = {0};
  for (int dim = 0; dim < v->s.maps[operand]->count; dim++)
    tt_mixed_push(&at, tt_affine_compute(&v->b, v->s.maps[operand]->exprs[dim], counters));
  return tt_mixed_to_values(&v->b, at);
}

static bool is_run(const vectorizer *v, int operand) {
  tt_attr *map = v->s.maps[operand];
  return lane_stride(&v->s, operand) == 1 && map->exprs[map->count - 1]->dims >> (v->s.num_loops - 1) & 1;
}

static tt_value *read_operand(vectorizer *v, int operand) {
  tt_value *buffer = v->s.op->operands[operand];
  tt_values at = first_element(v, operand);
  if (is_run(v, operand))
    return tt_vector_load(&v->b, widened(v, buffer->type->element), buffer, at);
  return gather(v, buffer, at, multiples(v, tt_i32(v->b.ctx), lane_stride(&v->s, operand)));
}

static void write_operand(vectorizer *v, int operand, tt_value *value) {
  tt_value *buffer = v->s.op->operands[operand];
  tt_values at = first_element(v, operand);
  if (is_run(v, operand)) {
    tt_vector_store(&v->b, value, buffer, at);
    return;
  }
  tt_value *offsets = multiples(v, tt_i32(v->b.ctx), lane_stride(&v->s, operand));
  tt_vector_scatter(&v->b, buffer, at, offsets, tt_constant_int(&v->b, tt_bool_like(value->type), 1), value);
}

/// `totals` has a vector for each init that the body reads, and gets what it yields.
static void run_body(vectorizer *v, tt_value **totals) {
  tt_block *body = v->s.body;
  for (int i = 0; i < body->num_args; i++) {
    if (!tt_body_reads(&v->s, i))
      continue;
    int init = i - v->s.inputs.count;
    if (lane_stride(&v->s, i)) {
      tt_map_put(&v->varying, body->args[i], v);
      tt_map_put(&v->vectors, body->args[i], init < 0 ? read_operand(v, i) : totals[init]);
    }
    if (init < 0)
      tt_map_put(&v->scalars, body->args[i], tt_memref_load(&v->b, v->s.inputs.at[i], first_element(v, i)));
  }
  for (tt_op *op = body->first; op != body->last; op = op->next) {
    bool varies = is_lane_index(v, op);
    for (int i = 0; i < op->num_operands; i++)
      varies |= is_varying(v, op->operands[i]);
    for (int i = 0; varies && i < op->num_results; i++)
      tt_map_put(&v->varying, op->results[i], v);
    if (!tt_is_pure(op))
      run_effect(v, op, varies);
  }
  for (int i = 0; i < v->s.inits.count; i++)
    totals[i] = vector_of(v, body->last->operands[i]);
}

/// Leaves the builder at the end of the body. A single trip needs no loop, and gives NULL.
static tt_op *open_loop(tt_builder *b, int64_t range, int64_t step, tt_values inits, tt_value **counter) {
  *counter = tt_constant_index(b, 0);
  if (range == step)
    return NULL;
  tt_value *upper = tt_constant_index(b, range);
  tt_op *loop = tt_scf_for(b, *counter, upper, tt_constant_index(b, step), inits);
  *counter = tt_scf_for_counter(loop);
  *b = tt_builder_at_end(tt_scf_for_body(loop));
  return loop;
}

static void open_plain_loop(tt_builder *b, int64_t range, int64_t step, tt_value **counter) {
  if (open_loop(b, range, step, TT_NO_VALUES, counter))
    b->before = tt_scf_yield(b, TT_NO_VALUES);
}

static void run_reductions(vectorizer *v, int first, tt_value **totals) {
  while (first < v->s.num_loops && !tt_is_reduction_loop(&v->s, first))
    first++;
  if (first == v->s.num_loops) {
    run_body(v, totals);
    return;
  }
  tt_values all = {totals, v->s.inits.count};
  tt_op *loop = open_loop(&v->b, v->ranges[first], 1, all, &v->counters[first]);
  for (int i = 0; loop && i < all.count; i++)
    totals[i] = tt_scf_for_carried(loop).at[i];
  run_reductions(v, first + 1, totals);
  if (!loop)
    return;
  tt_scf_yield(&v->b, all);
  v->b = tt_builder_after(loop);
  for (int i = 0; i < all.count; i++)
    totals[i] = loop->results[i];
}

static bool can_vectorize(const tt_structured *s) {
  if (!s->num_loops || tt_is_reduction_loop(s, s->num_loops - 1))
    return false;
  for (int i = 0; i < s->op->num_operands; i++)
    if (i < s->inputs.count ? lane_stride(s, i) < 0
                            : lane_stride(s, i) <= 0 || tt_map_used_dims(s->maps[i]) & s->reductions)
      return false;
  for (const tt_op *op = s->body->first; op != s->body->last; op = op->next) {
    bool is_lanewise =
        tt_is_pure(op) && (tt_has_trait(op, TT_TRAIT_ELEMENTWISE) || !op->num_operands) && !op->num_regions;
    bool is_access =
        op->kind == TT_TRITON_STORE || (op->kind == TT_TRITON_LOAD && !tt_triton_load_is_volatile(op)) ||
        (op->kind == TT_MEMREF_LOAD && !op->operands[0]->type->encoding && tt_has_static_shape(op->operands[0]->type));
    if (!is_lanewise && !is_access && op->kind != TT_CF_ASSERT && op->kind != TT_TRITON_PREFETCH)
      return false;
  }
  return true;
}

/// Shorter vectors are better than gathers.
static int choose_lanes(const tt_structured *s, int64_t range, int64_t lanes) {
  lanes = TT_MIN(range & -range, s->reductions ? ACCUMULATORS * lanes : lanes);
  TT_FOR_OPS (op, s->body) {
    int64_t run = op->attrs ? TT_MAX(run_of(op, "tt.contiguity"), run_of(op, "tt.constancy")) : 1;
    lanes = run >= SHORTEST_RUN ? TT_MIN(lanes, run & -run) : lanes;
  }
  return (int)lanes;
}

static void vectorize_generic(const tt_structured *s, int64_t lanes, tt_arena *arena) {
  vectorizer v = {*s,
                  tt_builder_before(s->op),
                  arena,
                  .varying = {.arena = arena},
                  .scalars = {.arena = arena},
                  .vectors = {.arena = arena}};
  int last = s->num_loops - 1;
  tt_static_loop_ranges(s, v.ranges);
  v.lanes = choose_lanes(s, v.ranges[last], lanes);
  if (v.lanes < 2)
    return;
  for (int loop = 0; loop <= last; loop++)
    open_plain_loop(&v.b, tt_is_reduction_loop(s, loop) ? 1 : v.ranges[loop], loop == last ? v.lanes : 1,
                    &v.counters[loop]);
  tt_value **totals = TT_NEW_ARRAY(arena, tt_value *, s->inits.count);
  for (int i = 0; i < s->inits.count; i++)
    totals[i] = read_operand(&v, s->inputs.count + i);
  run_reductions(&v, 0, totals);
  for (int i = 0; i < s->inits.count; i++)
    write_operand(&v, s->inputs.count + i, totals[i]);
  tt_erase_op(s->op);
}

bool tt_cpu_vectorize_kernels(tt_op *function, const tt_cpu_vectorize_kernels_options *options, tt_arena *arena) {
  if (!tt_is_power_of_two(options->lanes) || options->lanes > 256)
    return tt_op_error(function, "lanes must be a power of two up to 256");
  for (tt_op **op = tt_collect_ops(function, arena); function->kind == TT_TRITON_FUNC && *op; op++) {
    tt_structured s;
    if ((*op)->block && (*op)->kind == TT_LINALG_GENERIC && tt_as_structured(*op, &s) && can_vectorize(&s))
      vectorize_generic(&s, options->lanes, arena);
  }
  return true;
}
