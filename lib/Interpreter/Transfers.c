// Moves vectors to and from arrays. Loads, stores, gathers and scatters are all decoded as transfers.

#include "Heap.h"

typedef struct transfer {
  tt_vector_transfer shared;
  tt_type *type;
  tt_value *value, *padding, *pass_thru, *offsets; // each may be NULL
  int rank;                                        // of the vector, less that of the array's elements
  int dims[TT_MAX_DIMS];                           // of the array, or -1
  int64_t mask_steps[TT_MAX_DIMS];
} transfer;

static tt_value *named_operand(const tt_op *op, const char *name) {
  for (int g = 0; g < op->info->num_operand_groups; g++)
    if (!strcmp(op->info->groups[g].name, name))
      return tt_optional_operand(op, g);
  return NULL;
}

static bool prepare_transfer(decoder *d, instruction *ins) {
  tt_op *op = ins->op;
  transfer *t = tt_decoder_alloc(d, sizeof(transfer));
  *t = (transfer){.value = named_operand(op, "value"),
                  .padding = named_operand(op, "padding"),
                  .pass_thru = named_operand(op, "pass_thru"),
                  .offsets = named_operand(op, "offsets")};
  t->type = (t->value ? t->value : tt_result(op))->type;
  bool has_map = op->kind == TT_VECTOR_TRANSFER_READ || op->kind == TT_VECTOR_TRANSFER_WRITE;
  t->shared = has_map ? tt_vector_transfer_of(op)
                      : (tt_vector_transfer){named_operand(op, "base"),
                                             tt_operand_group(op, t->value == op->operands[0] ? 2 : 1), NULL, ~0u,
                                             named_operand(op, "mask")};
  tt_type *base = t->shared.base->type;
  t->rank = t->type->rank - (tt_is_vector(base->element) ? base->element->rank : 0);
  for (int i = 0; i < t->rank; i++)
    t->dims[i] = has_map ? tt_map_dim(t->shared.map, i) : t->offsets ? -1 : TT_MAX(base->rank - t->rank + i, -1);
  for (int i = 0; i < t->rank; i++) {
    t->mask_steps[i] = !has_map || t->dims[i] >= 0;
    for (int k = 0; k < t->rank; k++)
      t->mask_steps[i] *= (has_map ? t->dims[k] > t->dims[i] : k > i) ? t->type->shape[k] : 1;
  }
  ins->data = t;
  int64_t words = count_of(t->rank, t->type->shape) * tt_words_of(base->element);
  return (t->rank >= 0 && words == t->type->num_elements) ||
         tt_op_error(op, "the interpreter needs the vector to end with the shape of the array's elements");
}

/// Adds a place in the vector to `index`, and returns whether the element there is moved.
static bool takes_part(const transfer *t, const array *x, const int64_t *place, const uint64_t *mask, int lanes,
                       int64_t *index) {
  int64_t in_mask = 0;
  for (int i = 0; i < t->rank; i++) {
    int dim = t->dims[i];
    in_mask += place[i] * t->mask_steps[i];
    if (dim < 0)
      continue;
    index[dim] = add_product(index[dim], place[i], 1);
    if (!(t->shared.in_bounds >> i & 1) && (index[dim] < 0 || index[dim] >= x->sizes[dim]))
      return false;
  }
  return !mask || mask[in_mask * lanes];
}

static bool move_elements(actor *a, int lane, const transfer *t, const array *x) {
  const uint64_t *mask = operand(a, t->shared.mask), *offsets = operand(a, t->offsets);
  const uint64_t *otherwise = operand(a, t->padding ? t->padding : t->pass_thru);
  uint64_t *vector = (t->value ? operand(a, t->value) : result_at(a, 0)) + lane;
  int64_t corner[TT_MAX_DIMS], index[TT_MAX_DIMS], place[TT_MAX_DIMS] = {0},
                                                   size = (int64_t)x->element.words * a->lanes;
  for (int d = 0; d < x->rank; d++)
    corner[d] = index_operand(a, lane, t->shared.indices.at[d]);
  for (int64_t at = 0; at < t->type->num_elements * a->lanes; at += size, next_index(t->rank, t->type->shape, place)) {
    memcpy(index, corner, sizeof(int64_t) * (size_t)x->rank);
    if (!takes_part(t, x, place, mask ? mask + lane : NULL, a->lanes, index)) {
      for (int64_t word = 0; otherwise && word < size; word += a->lanes)
        vector[at + word] = otherwise[(t->padding ? 0 : at) + word + lane];
      continue;
    }
    if (offsets && x->rank)
      index[x->rank - 1] =
          add_product(index[x->rank - 1], tt_sign_extend(offsets[at + lane], tt_element_bits(t->offsets->type)), 1);
    if (!offsets && !tt_check_index(a, lane, x, index))
      return false;
    if (t->value ? !write_element(a, lane, x, offset_at(x, index), vector + at, a->lanes)
                 : !read_element(a, lane, x, offset_at(x, index), vector + at, a->lanes))
      return false;
  }
  return true;
}

static bool move(actor *a, tt_op *op, int lane) {
  const transfer *t = a->ins->data;
  const array *x = array_operand(a, lane, t->shared.base);
  if (x && t->value && op->num_results)
    x = tt_new_version(a, lane, result_place(a, lane), x, t->type->num_elements);
  return x && move_elements(a, lane, t, x);
}
PER_LANE(run_transfer, move)

const meaning tt_transfer_meanings[] = {
    {TT_VECTOR_TRANSFER_READ, run_transfer, ARRAY_LEVEL, prepare_transfer},
    {TT_VECTOR_TRANSFER_WRITE, run_transfer, ARRAY_LEVEL, prepare_transfer},
    {TT_VECTOR_LOAD, run_transfer, ARRAY_LEVEL, prepare_transfer},
    {TT_VECTOR_STORE, run_transfer, ARRAY_LEVEL, prepare_transfer},
    {TT_VECTOR_MASKEDLOAD, run_transfer, ARRAY_LEVEL, prepare_transfer},
    {TT_VECTOR_MASKEDSTORE, run_transfer, ARRAY_LEVEL, prepare_transfer},
    {TT_VECTOR_GATHER, run_transfer, ARRAY_LEVEL, prepare_transfer},
    {TT_VECTOR_SCATTER, run_transfer, ARRAY_LEVEL, prepare_transfer},
    {0},
};
