// Runs every structured op from its maps and body. The loops that keep the elements of all inits apart are spread over
// the lanes of a warp. The others run inside those, in order, so each element is computed as by the plain nest.

#include "Heap.h"

#include "tt/Support/Memory.h"

typedef struct access {
  const array *array; // NULL for a scalar
  tt_attr *map;
  bool is_linear, is_read;
  bool is_plain;                     // numbers that need no check of their own
  int64_t first, steps[TT_MAX_DIMS]; // of a linear map: the offset of the first element, and for each loop
  int64_t starts[WARP];              // the offset in each lane while the inner loops are at 0
} access;

/// Some of the loops, and a point in them.
typedef struct loop_list {
  int count, loops[TT_MAX_DIMS];
  int64_t sizes[TT_MAX_DIMS], index[TT_MAX_DIMS];
  bool backward;
} loop_list;

static int64_t counter_of(const loop_list *list, int i) {
  return list->backward ? list->sizes[i] - 1 - list->index[i] : list->index[i];
}

typedef struct nest {
  tt_structured s;
  int lane, width; // the actor's lane, and how many the body runs in
  int64_t ranges[TT_MAX_DIMS];
  loop_list spread, inner;
  int64_t counters[WARP][TT_MAX_DIMS];
  access accesses[];
} nest;

const array *tt_open_operand(actor *a, int lane, int index) {
  const tt_op *op = a->ins->op;
  const array *x = tt_open_array(a, lane, operand_at(a, index)[lane]);
  if (!x || index < op->group_starts[1] || !tt_is_tensor(op->operands[index]->type))
    return x;
  int result = 0;
  for (int i = op->group_starts[1]; i < index; i++)
    result += tt_is_tensor(op->operands[i]->type);
  return tt_copy_array(a, lane, result_at(a, result) + lane, TENSOR_STORAGE, x);
}

static bool find_ranges(actor *a, nest *n) {
  for (int loop = 0; loop < n->s.num_loops; loop++)
    n->ranges[loop] = TT_DYNAMIC;
  for (int i = 0; i < n->s.op->num_operands; i++) {
    access *x = &n->accesses[i];
    *x = (access){.map = n->s.maps[i], .is_read = tt_body_reads(&n->s, i)};
    if (!tt_is_tensor_or_memref(n->s.op->operands[i]->type))
      continue;
    if (!(x->array = tt_open_operand(a, n->lane, i)))
      return false;
    for (int d = 0; d < x->map->count; d++) {
      int loop = tt_map_dim(x->map, d);
      int64_t size = x->array->sizes[d];
      if (loop >= 0 && n->ranges[loop] != TT_DYNAMIC && n->ranges[loop] != size)
        return tt_fault(a, n->lane,
                        "wrong shape: loop %d runs %" PRId64
                        " times, but dimension %d of operand %d has the size %" PRId64,
                        loop, n->ranges[loop], d, i, size);
      if (loop >= 0)
        n->ranges[loop] = size;
    }
  }
  return true;
}

/// The indices of a linear map are checked once, at their least and greatest.
static bool find_steps(actor *a, const nest *n, access *x) {
  int64_t factors[TT_MAX_DIMS], extremes[2][TT_MAX_DIMS];
  x->first = x->array->offset;
  for (int d = 0; d < x->map->count; d++) {
    if (!tt_expr_as_linear(x->map->exprs[d], n->s.num_loops, factors, &extremes[0][d]))
      return true;
    extremes[1][d] = extremes[0][d];
    x->first = add_product(x->first, extremes[0][d], x->array->strides[d]);
    for (int loop = 0; loop < n->s.num_loops; loop++) {
      int64_t *extreme = &extremes[factors[loop] > 0][d];
      *extreme = add_product(*extreme, factors[loop], n->ranges[loop] - 1);
      x->steps[loop] = add_product(x->steps[loop], factors[loop], x->array->strides[d]);
    }
  }
  x->is_linear = true;
  x->is_plain =
      x->array->element.words == 1 && tt_is_plain(a, x->array, x >= n->accesses + n->s.inputs.count ? WRITE : READ);
  return tt_check_index(a, n->lane, x->array, extremes[0]) && tt_check_index(a, n->lane, x->array, extremes[1]);
}

/// A body with effects runs one point at a time.
static void split_loops(nest *n) {
  bool has_effects = false;
  TT_FOR_OPS (op, n->s.body)
    has_effects |= (tt_effects(op) & (TT_EFFECT_WRITES | TT_TRAIT_ORDERED)) != 0;
  n->spread = n->inner = (loop_list){0};
  for (int loop = 0; loop < n->s.num_loops; loop++) {
    bool separates = !has_effects;
    for (int i = n->s.inputs.count; i < n->s.op->num_operands; i++)
      separates &= tt_map_result_of(n->s.maps[i], loop) >= 0;
    loop_list *list = separates ? &n->spread : &n->inner;
    list->loops[list->count] = loop;
    list->sizes[list->count++] = n->ranges[loop];
  }
}

static int64_t offset_in(const access *x, const loop_list *list) {
  int64_t offset = 0;
  for (int i = 0; i < list->count; i++)
    offset = add_product(offset, counter_of(list, i), x->steps[list->loops[i]]);
  return offset;
}

static void set_counters(nest *n, int lane, const loop_list *list) {
  for (int i = 0; i < list->count; i++)
    n->counters[lane][list->loops[i]] = counter_of(list, i);
}

static inline void move_numbers(const access *x, int64_t inner, int count, int size, uint64_t *restrict words,
                                access_kind kind) {
  uint8_t *first = x->array->storage->bytes + x->array->start;
  uint64_t mask = tt_truncate_bits(UINT64_MAX, x->array->element.type.width);
  for (int lane = 0; kind == READ && lane < count; lane++)
    words[lane] = load_element(first + (x->starts[lane] + inner) * size, size) & mask;
  for (int lane = 0; kind == WRITE && lane < count; lane++)
    store_element(first + (x->starts[lane] + inner) * size, size, words[lane]);
}

static bool transfer(actor *a, nest *n, const access *x, uint64_t *words, access_kind kind) {
  int64_t inner = offset_in(x, &n->inner), index[TT_MAX_DIMS];
  if (x->is_plain && x->array->storage->bytes) {
    if (x->array->element.bytes == 4) // a constant size is moved inline
      move_numbers(x, inner, n->width, 4, words, kind);
    else
      move_numbers(x, inner, n->width, x->array->element.bytes, words, kind);
    return true;
  }
  for (int lane = 0; lane < n->width; lane++) {
    int64_t offset = add_product(x->starts[lane], inner, 1);
    if (!x->is_linear) {
      set_counters(n, lane, &n->inner);
      tt_eval_map(x->map, n->counters[lane], index);
      if (!tt_check_index(a, n->lane, x->array, index))
        return false;
      offset = offset_at(x->array, index);
    }
    if (kind == READ ? !read_element(a, n->lane, x->array, offset, words + lane, WARP)
                     : !write_element(a, n->lane, x->array, offset, words + lane, WARP))
      return false;
  }
  return true;
}

/// Whether the inits' elements can stay in the lanes while the inner loops run: they are the same ones throughout, and
/// nothing else reads them.
static bool can_hold_inits(const nest *n) {
  bool holds = n->spread.count > 0;
  for (int i = n->s.inputs.count; i < n->s.op->num_operands; i++) {
    const access *init = &n->accesses[i];
    holds &= init->is_linear;
    for (int k = 0; k < n->inner.count; k++)
      holds &= !init->steps[n->inner.loops[k]];
    for (const access *x = n->accesses; x < n->accesses + n->s.op->num_operands; x++)
      holds &= x == init || !x->array || x->array->storage != init->array->storage;
  }
  TT_FOR_OPS (op, n->s.body)
    holds &= !tt_effects(op);
  return holds;
}

static bool run_inner_loops(actor *a, nest *n, actor *body, bool holds) {
  int count = n->s.op->num_operands, inputs = n->s.inputs.count;
  for (bool more = true, is_held = false; more; is_held = holds) {
    for (int i = 0; i < (is_held ? inputs : count); i++)
      if (n->accesses[i].array && n->accesses[i].is_read && !transfer(a, n, &n->accesses[i], argument(body, i), READ))
        return false;
    if (!tt_run_combiner(body, n->width))
      return false;
    for (int i = inputs; !holds && i < count; i++)
      if (!transfer(a, n, &n->accesses[i], (uint64_t *)returned(body, i - inputs), WRITE))
        return false;
    for (int i = inputs; holds && i < count; i++)
      memcpy(argument(body, i), returned(body, i - inputs), sizeof(uint64_t) * (size_t)body->code->arguments[i].size);
    more = next_index(n->inner.count, n->inner.sizes, n->inner.index);
  }
  for (int i = inputs; holds && i < count; i++)
    if (!transfer(a, n, &n->accesses[i], argument(body, i), WRITE))
      return false;
  return true;
}

/// Whether each init only has floats added to it, which a target may do in any order.
static bool only_sums(const nest *n) {
  for (int i = 0; i < n->s.inits.count; i++) {
    const tt_value *next = n->s.body->last->operands[i];
    if (!tt_defined_by(next, TT_ARITH_ADDF) || !tt_has_one_use(next) ||
        tt_only_user(n->s.body->args[n->s.inputs.count + i]) != next->op)
      return false;
  }
  return true;
}

static bool run_points(actor *a, nest *n) {
  bool holds = can_hold_inits(n);
  // Whole numbers that cancel before a fraction comes are exact in one order only.
  n->inner.backward = a->machine->options.variation % 2 && holds && only_sums(n);
  actor body = tt_start_combiner(a, a->ins->data, n->lane);
  body.nest = n;
  body.nest_lane = -1;
  for (int i = 0; i < n->s.op->num_operands; i++)
    for (int word = 0; !n->accesses[i].array && word < body.code->arguments[i].size; word++)
      argument(&body, i)[word] = operand_at(a, i)[word / WARP * a->lanes + n->lane];
  for (bool more = true; more;) {
    for (n->width = 0; more && n->width < WARP; n->width++) {
      set_counters(n, n->width, &n->spread);
      for (access *x = n->accesses; x < n->accesses + n->s.op->num_operands; x++)
        x->starts[n->width] = add_product(x->first, offset_in(x, &n->spread), 1);
      more = next_index(n->spread.count, n->spread.sizes, n->spread.index);
    }
    more &= run_inner_loops(a, n, &body, holds);
  }
  return tt_finish_combiner(a, &body);
}

static bool run_nest(actor *a, nest *n) {
  if (!find_ranges(a, n))
    return false;
  for (int loop = 0; loop < n->s.num_loops; loop++)
    if (n->ranges[loop] < 1)
      return true;
  for (access *x = n->accesses; x < n->accesses + n->s.op->num_operands; x++)
    if (x->array && !find_steps(a, n, x))
      return false;
  split_loops(n);
  return run_points(a, n);
}

static bool structured(actor *a, tt_op *op, int lane) {
  nest *n = tt_allocated(malloc(sizeof(nest) + sizeof(access) * (size_t)op->num_operands));
  n->lane = lane;
  bool ok = tt_as_structured(op, &n->s) && run_nest(a, n);
  free(n);
  return ok;
}
PER_LANE(run_structured, structured)

static bool counter(actor *a, tt_op *op, int lane) {
  nest *n = a->nest;
  int point = a->nest_lane < 0 ? lane : a->nest_lane;
  set_counters(n, point, &n->inner);
  *result_place(a, lane) = n->counters[point][tt_linalg_index_dim(op)];
  return true;
}
PER_LANE(run_counter, counter)

const meaning tt_structured_meaning = {0, run_structured, ARRAY_LEVEL, tt_prepare_combiner};
const meaning tt_counter_meanings[] = {{TT_LINALG_INDEX, run_counter, ARRAY_LEVEL, NULL}, {0}};
