// Rotary embeddings and complex numbers access `p + 2 * i` and `p + 2 * i + 1` apart, an element at a time, and each
// store then writes half of every sector. Such a pair becomes one access of twice the length, with a tt.split behind it
// or a tt.join before it. That is done only where the new access is wide.

#include "Samples.h"
#include "Shapes.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"

enum { MOST_DEPTH = 16, MOST_STEPS = 256, MOST_OPS_BETWEEN = 256, MOST_FACTOR = 1 << 16 };

typedef struct pair {
  tt_op *even, *odd;
  tt_op *place; // the earlier load, or the later store
  tt_value *pointers, *mask, *other;
} pair;

static int64_t row_length(const tt_value *value) { return value->type->shape[value->type->rank - 1]; }

static bool only_rearranges(const tt_op *op) {
  return op->kind == TT_TRITON_BROADCAST || op->kind == TT_TRITON_EXPAND_DIMS || op->kind == TT_TRITON_SPLAT;
}

static bool adds(const tt_op *op) { return op->kind == TT_ARITH_ADDI || op->kind == TT_TRITON_ADDPTR; }

/// The small constant that `op` multiplies its first operand by, or 0. Offsets are taken not to wrap within a tile.
static int64_t factor_of(const tt_op *op) {
  int64_t number;
  if (op->kind == TT_ARITH_EXTSI)
    return tt_element_bits(op->operands[0]->type) >= 32;
  if (only_rearranges(op))
    return 1;
  if ((op->kind != TT_ARITH_MULI && op->kind != TT_ARITH_SHLI) || !tt_match_int(op->operands[1], &number) || number < 1)
    return 0;
  return op->kind == TT_ARITH_SHLI ? 2 * (number == 1) : number * (number <= MOST_FACTOR);
}

static bool is_long(const tt_value *value) {
  return tt_is_pointer_like(value->type) || tt_element_bits(value->type) >= 32;
}

/// What each element of a row has over the one before it, if that is the same small number everywhere.
static bool find_slope(const tt_value *value, int *steps, int64_t *slope) {
  const tt_op *op = value->op;
  int64_t second = 0;
  *slope = 0;
  if (!tt_is_tensor(value->type) || row_length(value) == 1 || tt_match_int(value, &second))
    return true;
  if (!op || --*steps < 0 || !is_long(value))
    return false;
  if (op->kind == TT_TRITON_MAKE_RANGE)
    return (*slope = 1);
  if (adds(op) ? !find_slope(op->operands[1], steps, &second) : !factor_of(op))
    return false;
  if (!find_slope(op->operands[0], steps, slope))
    return false;
  *slope = adds(op) ? *slope + second : *slope * factor_of(op);
  return *slope <= MOST_FACTOR;
}

static bool is_small(int64_t number) { return number >= -MOST_FACTOR && number <= MOST_FACTOR; }

static bool adds_small_constant(const tt_value *value, int64_t *number) {
  return value->op && adds(value->op) && tt_match_int(value->op->operands[1], number) && is_small(*number);
}

/// b - a, if that is the same small number in all elements.
static bool find_distance(const tt_value *a, const tt_value *b, int *steps, int64_t *distance) {
  int64_t x = 0, y = 0;
  *distance = 0;
  if (a == b)
    return true;
  if (a->type != b->type || --*steps < 0 || !is_long(a))
    return false;
  const tt_op *first = a->op, *second = b->op;
  if (tt_match_int(a, &x) && tt_match_int(b, &y))
    return !__builtin_sub_overflow(y, x, distance) && is_small(*distance);
  bool alike = first && second && first->kind == second->kind;
  if (alike && adds(first) && find_distance(first->operands[0], second->operands[0], steps, &x) &&
      find_distance(first->operands[1], second->operands[1], steps, &y))
    *distance = x + y;
  else if (alike && factor_of(first) && factor_of(first) == factor_of(second) &&
           find_distance(first->operands[0], second->operands[0], steps, &x))
    *distance = x * factor_of(first);
  else if (adds_small_constant(b, &y) && find_distance(a, second->operands[0], steps, &x))
    *distance = x + y;
  else if (adds_small_constant(a, &y) && find_distance(first->operands[0], b, steps, &x))
    *distance = x - y;
  else
    return false;
  return is_small(*distance);
}

static bool counts_by_two(const tt_value *value) {
  int64_t slope;
  return find_slope(value, &(int){MOST_STEPS}, &slope) && slope == 2;
}

static bool is_one_above(const tt_value *a, const tt_value *b) {
  int64_t distance;
  return find_distance(a, b, &(int){MOST_STEPS}, &distance) && distance == 1;
}

// Interleaving two tensors, in a form whose runs the axis analysis can see.

static tt_type *with_row_length(tt_type *type, int64_t length) {
  int64_t shape[TT_MAX_RANK];
  for (int dim = 0; dim < type->rank; dim++)
    shape[dim] = dim == type->rank - 1 ? length : type->shape[dim];
  return tt_tensor_type(type->rank, shape, type->element, NULL);
}

static tt_type *doubled(const tt_value *value) { return with_row_length(value->type, 2 * row_length(value)); }

/// The first element of each row of `even`, plus 0, 1, 2 and so on.
static tt_value *count_up(tt_builder *b, tt_value *even, tt_arena *arena) {
  tt_type *type = doubled(even);
  int64_t length = 2 * row_length(even);
  if (!tt_sample(&even, 1, type->rank - 1, length / 2, NULL, arena))
    return NULL;
  tt_value *steps = tt_triton_make_range(b, tt_tensor_type(1, &length, tt_i32(b->ctx), NULL), 0, length);
  while (steps->type->rank < type->rank)
    steps = tt_add_dim(b, steps, 0);
  steps = tt_spread(b, steps, type);
  tt_value *firsts = tt_spread(b, even, type);
  if (tt_is_pointer_like(type))
    return tt_triton_addptr(b, firsts, steps);
  return tt_arith_addi(b, firsts, tt_cast_int(b, steps, type->element));
}

static bool combine_alike(const tt_op *first, const tt_op *second) {
  if (!first || !second || first->kind != second->kind || first->attrs)
    return false;
  if (first->kind == TT_TRITON_BROADCAST || first->kind == TT_TRITON_EXPAND_DIMS)
    return first->operands[0]->type == second->operands[0]->type &&
           row_length(first->operands[0]) == row_length(tt_result(first));
  return first->kind == TT_ARITH_ANDI ||
         (first->kind == TT_ARITH_CMPI && first->operands[0]->type == second->operands[0]->type &&
          tt_arith_cmpi_predicate(first) == tt_arith_cmpi_predicate(second));
}

/// NULL if it cannot be computed at `b`.
static tt_value *interleave(tt_builder *b, tt_value *even, tt_value *odd, int depth, tt_arena *arena) {
  uint64_t bits, same;
  if (tt_match_bits(even, &bits) && tt_match_bits(odd, &same) && bits == same)
    return tt_constant_bits(b, doubled(even), bits);
  if (even != odd && depth && combine_alike(even->op, odd->op)) {
    tt_value *operands[2];
    for (int i = 0; i < even->op->num_operands; i++)
      if (!(operands[i] = interleave(b, even->op->operands[i], odd->op->operands[i], depth / 2, arena)))
        return NULL;
    return tt_result(
        tt_build_like(b, even->op, (tt_values){operands, even->op->num_operands}, TT_TYPES(doubled(even))));
  }
  if (!tt_is_available_at(even, b->before))
    return NULL;
  if (counts_by_two(even) && is_one_above(even, odd))
    return count_up(b, even, arena);
  if (even != odd)
    return tt_is_available_at(odd, b->before) ? tt_triton_reshape(b, doubled(even), tt_pair_up(b, even, odd)) : NULL;
  int rank = even->type->rank;
  return tt_triton_reshape(b, doubled(even),
                           tt_spread(b, tt_add_dim(b, even, rank), tt_with_new_dim(even->type, rank, 2)));
}

/// For an optional operand, which both accesses must have or lack.
static bool interleave_operand(tt_builder *b, tt_value *even, tt_value *odd, tt_value **result, tt_arena *arena) {
  *result = even && odd ? interleave(b, even, odd, MOST_DEPTH, arena) : NULL;
  return *result || (!even && !odd);
}

// Accesses

static bool is_load(const tt_op *op) { return op->kind == TT_TRITON_LOAD; }
static tt_value *mask_of(const tt_op *op) { return is_load(op) ? tt_triton_load_mask(op) : tt_triton_store_mask(op); }
static tt_value *other_of(const tt_op *op) { return is_load(op) ? tt_triton_load_other(op) : NULL; }

/// With fewer pairs than threads, the halves of a pair would start out in different threads.
static bool fills_threads(const tt_op *op) {
  int64_t warps = tt_attr_int_or(tt_inherited_attr(op, TT_NUM_WARPS_ATTR), 1);
  return op->operands[0]->type->num_elements >= warps * tt_warp_size(op);
}

static bool is_candidate(const tt_op *op) {
  if ((!is_load(op) && op->kind != TT_TRITON_STORE) || tt_effects(op) & TT_TRAIT_ORDERED)
    return false;
  tt_type *type = op->operands[0]->type;
  return tt_is_tensor(type) && !type->encoding && type->rank && type->rank < TT_MAX_RANK &&
         2 * type->num_elements <= TT_MAX_TENSOR_ELEMENTS && tt_is_number_like(type->element->element) &&
         counts_by_two(op->operands[0]) && fills_threads(op);
}

/// The second load moves up past other loads, and the first store down past nothing that touches memory.
static bool find_partner(tt_op *op, const tt_map *taken, pair *p) {
  tt_op *next = op->next;
  for (int left = MOST_OPS_BETWEEN; next && left--; next = next->next) {
    if (next->kind == op->kind && !tt_map_get(taken, next) && is_candidate(next)) {
      bool is_odd = is_one_above(op->operands[0], next->operands[0]);
      *p = (pair){is_odd ? op : next, is_odd ? next : op, .place = is_load(op) ? op : next};
      if (is_odd || is_one_above(next->operands[0], op->operands[0]))
        return true;
    }
    if (is_load(op) ? tt_effects(next) & ~TT_TRAIT_READS_GLOBAL : tt_effects(next))
      return false;
  }
  return false;
}

/// Builds the operands of the new access, which may yet go unused.
static bool prepare(pair *p, tt_arena *arena) {
  tt_builder b = tt_builder_before(p->place);
  return tt_is_available_at(p->even->operands[0], p->place) &&
         (p->pointers = count_up(&b, p->even->operands[0], arena)) &&
         interleave_operand(&b, mask_of(p->even), mask_of(p->odd), &p->mask, arena) &&
         interleave_operand(&b, other_of(p->even), other_of(p->odd), &p->other, arena);
}

static void merge_loads(const pair *p) {
  tt_builder b = tt_builder_before(p->place);
  tt_type *half = tt_result(p->even)->type;
  tt_value *operands[] = {p->pointers, p->mask, p->other};
  tt_op *load =
      tt_build_like(&b, p->place, (tt_values){operands, p->place->num_operands}, TT_TYPES(doubled(tt_result(p->even))));
  load->attrs = NULL; // hints about its values
  tt_op *split =
      tt_triton_split(&b, half, half, tt_triton_reshape(&b, tt_with_new_dim(half, half->rank, 2), tt_result(load)));
  tt_replace_op(NULL, p->even, split->results[0]);
  tt_replace_op(NULL, p->odd, split->results[1]);
}

static void merge_stores(const pair *p) {
  tt_builder b = tt_builder_before(p->place);
  tt_value *even = tt_triton_store_value(p->even), *both = tt_pair_up(&b, even, tt_triton_store_value(p->odd));
  tt_triton_store_set_value(p->place, tt_triton_reshape(&b, doubled(even), both));
  tt_triton_store_set_ptr(p->place, p->pointers);
  if (p->mask)
    tt_triton_store_set_mask(p->place, p->mask);
  tt_erase_op(p->place == p->even ? p->odd : p->even);
}

bool tt_triton_pair_accesses(tt_op *function, tt_arena *arena) {
  if (tt_contains_op(function, TT_TRITON_DOT))
    return true;
  tt_map taken = {.arena = arena};
  pair *pairs = NULL, p;
  bool has_built = false;
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++) {
    if (tt_map_get(&taken, *op) || !is_candidate(*op) || !find_partner(*op, &taken, &p))
      continue;
    tt_map_put(&taken, p.even, *op);
    tt_map_put(&taken, p.odd, *op);
    has_built = true;
    if (prepare(&p, arena))
      arrput(pairs, p);
  }
  const tt_axis_info *axes = pairs ? tt_analyze_axes(function, arena) : NULL;
  for (const pair *each = pairs; each < pairs + arrlen(pairs); each++)
    if (tt_access_width(axes, each->pointers, each->mask, each->pointers->type->rank - 1) > 1) {
      tt_op_remark(each->place, "the even and the odd elements are accessed together");
      (is_load(each->place) ? merge_loads : merge_stores)(each);
    }
  arrfree(pairs);
  if (has_built)
    tt_erase_dead_ops(function);
  return true;
}
