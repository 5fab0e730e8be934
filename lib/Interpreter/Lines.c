// Softmax, attention, scans, sorts and scatters: the ops that work on whole lines of a tensor or memref.

#include "Heap.h"

#include <math.h>

enum { MAX_OPERANDS = 16 };

typedef struct job {
  actor *actor, body;
  tt_op *op;
  int lane, count;
  const array *arrays[MAX_OPERANDS]; // of the operands
  int64_t index[TT_MAX_DIMS];
  double *numbers;
} job;

/// Calls `run` with the index of the start of each line of `x` along `dim`.
static bool for_lines(job *j, const array *x, int64_t dim, bool run(job *j, int64_t *position, int64_t length)) {
  int64_t sizes[TT_MAX_DIMS];
  memcpy(sizes, x->sizes, sizeof(int64_t) * (size_t)x->rank);
  sizes[dim] = 1;
  for (bool more = count_of(x->rank, x->sizes); more; more = next_index(x->rank, sizes, j->index)) {
    if (!run(j, &j->index[dim], x->sizes[dim]))
      return false;
    j->index[dim] = 0;
  }
  return true;
}

static bool get(job *j, int operand, const int64_t *index, uint64_t *words) {
  const array *x = j->arrays[operand];
  return tt_check_index(j->actor, j->lane, x, index) &&
         read_element(j->actor, j->lane, x, offset_at(x, index), words, WARP);
}

static bool put(job *j, int operand, const int64_t *index, const uint64_t *words) {
  const array *x = j->arrays[operand];
  return tt_check_index(j->actor, j->lane, x, index) &&
         write_element(j->actor, j->lane, x, offset_at(x, index), words, WARP);
}

// Softmax and attention are computed in double, and rounded once.

static bool get_number(job *j, int operand, const int64_t *index, double *number) {
  tt_scalar_type type = j->arrays[operand]->element.type;
  uint64_t bits = 0;
  bool ok = get(j, operand, index, &bits);
  *number = type.format == TT_INTEGER ? (bits ? 0 : -INFINITY) : tt_float_to_double(type.format, bits);
  return ok;
}

static bool put_number(job *j, int operand, double number) {
  tt_number_format format = j->arrays[operand]->element.type.format;
  uint64_t bits = tt_float_from_double(format, number, TT_ROUND_TO_NEAREST_EVEN);
  if (j->actor->machine->options.variation)
    bits = tt_vary_float(j->actor->machine, format, bits, 1);
  return put(j, operand, j->index, &bits);
}

/// Compiled code rounds each weight, and errs more the further its score is from 0.
static void vary_weights(job *j, int64_t count, double largest) {
  tt_number_format format = j->arrays[0]->element.type.format;
  for (double *weight = j->numbers; weight < j->numbers + count; weight++) {
    uint64_t bits = tt_float_from_double(format, *weight, TT_ROUND_TO_NEAREST_EVEN);
    double ulps = 16 + 4 * fabs(largest) - log(fmax(*weight, 0x1p-126));
    bool is_flushed = *weight < 0x1p-120 && j->actor->machine->options.variation == 2;
    *weight = is_flushed ? 0 : tt_float_to_double(format, tt_vary_float(j->actor->machine, format, bits, ulps));
  }
}

/// Decomposed into contractions, these ops sum in their element type. Half of the variations do so too.
static double add(const job *j, double sum, double term) {
  tt_number_format format = j->arrays[0]->element.type.format;
  return j->actor->machine->options.variation % 2
             ? tt_float_to_double(format, tt_float_from_double(format, sum + term, TT_ROUND_TO_NEAREST_EVEN))
             : sum + term;
}

static void normalize(job *j, int64_t count) {
  double *numbers = j->numbers;
  double largest = -INFINITY, sum = 0;
  long double closer_sum = 0; // for f64, whose rounding errors add up along a line
  for (int64_t i = 0; i < count; i++)
    largest = fmax(largest, numbers[i]);
  for (int64_t i = 0; i < count; i++) {
    numbers[i] = exp(numbers[i] - largest);
    sum = add(j, sum, numbers[i]);
    closer_sum += numbers[i];
  }
  sum = j->actor->machine->options.variation % 2 ? sum : (double)closer_sum;
  for (int64_t i = 0; i < count; i++)
    numbers[i] /= sum;
  if (j->actor->machine->options.variation)
    vary_weights(j, count, largest);
}

static bool softmax_line(job *j, int64_t *i, int64_t length) {
  arrsetlen(j->numbers, (size_t)length);
  for (*i = 0; *i < length; ++*i)
    if (!get_number(j, 0, j->index, &j->numbers[*i]))
      return false;
  normalize(j, length);
  for (*i = 0; *i < length; ++*i)
    if (!put_number(j, 1, j->numbers[*i]))
      return false;
  return true;
}

enum { QUERY, KEY, VALUE, MASK };

/// The element at a row and column of the present batch. A dimension of size 1 serves all.
static bool get_entry(job *j, int operand, int64_t row, int64_t column, double *number) {
  const array *x = j->arrays[operand];
  int64_t index[TT_MAX_DIMS];
  for (int d = 0, missing = j->arrays[j->count - 1]->rank - x->rank; d < x->rank; d++)
    index[d] = x->sizes[d] == 1 ? 0 : d == x->rank - 1 ? column : d == x->rank - 2 ? row : j->index[d + missing];
  return get_number(j, operand, index, number);
}

static bool score(job *j, int64_t row, int64_t key, double *sum) {
  int64_t depth = j->arrays[QUERY]->sizes[j->arrays[QUERY]->rank - 1];
  double x, y, bias = 0;
  *sum = 0;
  for (int64_t k = 0; k < depth; k++, *sum = add(j, *sum, x * y))
    if (!get_entry(j, QUERY, row, k, &x) || !get_entry(j, KEY, key, k, &y))
      return false;
  if (j->count > MASK + 1 && !get_entry(j, MASK, row, key, &bias))
    return false;
  *sum = *sum / sqrt((double)depth) + bias;
  return true;
}

static bool attention_line(job *j, int64_t *column, int64_t length) {
  int64_t keys = j->arrays[KEY]->sizes[j->arrays[KEY]->rank - 2], row = column[-1];
  arrsetlen(j->numbers, (size_t)keys);
  for (int64_t key = 0; key < keys; key++)
    if (!score(j, row, key, &j->numbers[key]))
      return false;
  normalize(j, keys);
  for (*column = 0; *column < length; ++*column) {
    double sum = 0, value;
    for (int64_t key = 0; key < keys; sum = add(j, sum, j->numbers[key++] * value))
      if (!get_entry(j, VALUE, key, *column, &value))
        return false;
    if (!put_number(j, j->count - 1, sum))
      return false;
  }
  return true;
}

// Ops with a body

enum { INPUT, OUTPUT, ACCUMULATOR };

static bool scan_line(job *j, int64_t *i, int64_t length) {
  bool inclusive = tt_tm_tensor_scan_inclusive(j->op);
  int64_t line[TT_MAX_DIMS];
  for (int d = 0, next = 0; d < j->arrays[INPUT]->rank; d++)
    if (&j->index[d] != i)
      line[next++] = j->index[d];
  uint64_t *total = argument(&j->body, 0);
  if (!(inclusive ? get(j, INPUT, j->index, total) : get(j, ACCUMULATOR, line, total)) ||
      !put(j, OUTPUT, j->index, total))
    return false;
  for (int64_t next = 1; next < length; next++) {
    *i = inclusive ? next : next - 1;
    if (!get(j, INPUT, j->index, argument(&j->body, 1)) || !tt_run_combiner(&j->body, 1))
      return false;
    memcpy(total, returned(&j->body, 0), sizeof(uint64_t) * (size_t)j->body.code->results->size);
    *i = next;
    if (!put(j, OUTPUT, j->index, total))
      return false;
  }
  return put(j, ACCUMULATOR, line, total);
}

/// Whether the elements at `first` may stay before those at `second`.
static bool compare(job *j, int64_t *i, int64_t first, int64_t second, bool *in_order) {
  for (int k = 0; k < 2 * j->count; k++) {
    *i = k % 2 ? second : first;
    if (!get(j, k / 2, j->index, argument(&j->body, k)))
      return false;
  }
  bool ok = tt_run_combiner(&j->body, 1);
  *in_order = *returned(&j->body, 0);
  return ok;
}

/// A stable merge sort of places. A later element goes first only if the body agrees to that order and not to the
/// other, so `<` and `<=` sort alike.
static bool sort_places(job *j, int64_t *i, int64_t *places, int64_t *spare, int64_t count) {
  int64_t half = count / 2;
  if (count < 2)
    return true;
  if (!sort_places(j, i, places, spare, half) || !sort_places(j, i, places + half, spare, count - half))
    return false;
  memcpy(spare, places, sizeof(int64_t) * (size_t)half);
  for (int64_t left = 0, right = half, next = 0; left < half;) {
    bool stays = true, may_swap = false;
    if (right < count && (!compare(j, i, spare[left], places[right], &stays) ||
                          (!stays && !compare(j, i, places[right], spare[left], &may_swap))))
      return false;
    places[next++] = may_swap ? places[right++] : spare[left++];
  }
  return true;
}

static bool permute_line(job *j, int64_t *i, const array *x, const int64_t *places, int64_t length) {
  int words = x->element.words;
  uint64_t *line = tt_scratch(j->actor, (size_t)(length * words));
  for (int64_t k = 0; k < length; k++) {
    *i = places[k];
    if (!read_element(j->actor, j->lane, x, offset_at(x, j->index), line + k * words, 1))
      return false;
  }
  for (*i = 0; *i < length; ++*i)
    if (!write_element(j->actor, j->lane, x, offset_at(x, j->index), line + *i * words, 1))
      return false;
  return true;
}

static bool sort_line(job *j, int64_t *i, int64_t length) {
  int64_t *places = NULL;
  for (int64_t k = 0; k < 2 * length; k++)
    arrput(places, k);
  bool ok = sort_places(j, i, places, places + length, length);
  for (int k = 0; ok && k < j->count; k++)
    ok = permute_line(j, i, j->arrays[k], places, length);
  arrfree(places);
  return ok;
}

static bool scatter(job *j) {
  const array *updates = j->arrays[0], *indices = j->arrays[1], *target = j->arrays[2];
  tt_ints dims = tt_tm_tensor_scatter_dimension_map(j->op);
  if (indices->sizes[1] > (dims.count ? dims.count : target->rank))
    return tt_fault(j->actor, j->lane, "wrong shape: a row of indices has more columns than there are dimensions");
  for (bool more = count_of(updates->rank, updates->sizes); more;
       more = next_index(updates->rank, updates->sizes, j->index)) {
    int64_t place[TT_MAX_DIMS] = {0};
    for (int d = 1; d < updates->rank; d++)
      place[target->rank - updates->rank + d] = j->index[d];
    for (int64_t column = 0; column < indices->sizes[1]; column++) {
      uint64_t bits = 0;
      if (!get(j, 1, (int64_t[]){j->index[0], column}, &bits))
        return false;
      int64_t *at = &place[dims.count ? dims.at[column] : column];
      *at = add_product(*at, tt_sign_extend(bits, indices->element.type.width), 1);
    }
    if (!get(j, 0, j->index, argument(&j->body, 0)) || !get(j, 2, place, argument(&j->body, 1)) ||
        !tt_run_combiner(&j->body, 1) || !put(j, 2, place, returned(&j->body, 0)))
      return false;
  }
  return true;
}

static bool do_job(job *j) {
  const array *first = j->arrays[0], *last = j->arrays[j->count - 1];
  switch (j->op->kind) {
  case TT_LINALG_SOFTMAX:
    return tt_check_sizes(j->actor, j->lane, last, first->rank, first->sizes) &&
           for_lines(j, first, tt_linalg_softmax_dimension(j->op), softmax_line);
  case TT_TM_TENSOR_ATTENTION: return for_lines(j, last, last->rank - 1, attention_line);
  case TT_TM_TENSOR_SCAN: return for_lines(j, first, tt_tm_tensor_scan_dimension(j->op), scan_line);
  case TT_TM_TENSOR_SORT: return for_lines(j, first, tt_tm_tensor_sort_dimension(j->op), sort_line);
  default: return scatter(j);
  }
}

static bool on_lines(actor *a, tt_op *op, int lane) {
  job j = {.actor = a, .op = op, .lane = lane, .count = op->num_operands};
  for (int i = 0; i < j.count; i++)
    if (!(j.arrays[i] = tt_open_operand(a, lane, i)))
      return false;
  if (op->num_regions)
    j.body = tt_start_combiner(a, a->ins->data, lane);
  bool ok = do_job(&j);
  arrfree(j.numbers);
  return op->num_regions ? tt_finish_combiner(a, &j.body) : ok;
}
PER_LANE(run_on_lines, on_lines)

static bool prepare_lines(decoder *d, instruction *ins) {
  tt_op *op = ins->op;
  for (int i = 0; i < op->num_operands; i++) {
    tt_type *type = op->operands[i]->type;
    if (i == MAX_OPERANDS || !tt_is_tensor_or_memref(type) || (!op->num_regions && !is_number(type->element)))
      return tt_op_error(op, "the interpreter runs %s on at most %d tensors or memrefs of numbers", op->info->name,
                         MAX_OPERANDS);
  }
  return !op->num_regions || tt_prepare_combiner(d, ins);
}

const meaning tt_line_meanings[] = {
    {TT_LINALG_SOFTMAX, run_on_lines, ARRAY_LEVEL, prepare_lines},
    {TT_TM_TENSOR_ATTENTION, run_on_lines, ARRAY_LEVEL, prepare_lines},
    {TT_TM_TENSOR_SCAN, run_on_lines, ARRAY_LEVEL, prepare_lines},
    {TT_TM_TENSOR_SORT, run_on_lines, ARRAY_LEVEL, prepare_lines},
    {TT_TM_TENSOR_SCATTER, run_on_lines, ARRAY_LEVEL, prepare_lines},
    {0},
};
