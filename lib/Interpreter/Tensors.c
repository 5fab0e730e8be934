// The ops that compute a whole tensor: from its elements, from its indices, from other tensors, or element by element.

#include "Heap.h"

enum { CHUNK = 128 };

static array *new_result(actor *a, tt_op *op, int lane, tt_values dynamic) {
  return tt_allocate(a, lane, result_place(a, lane), TENSOR_STORAGE, tt_result(op)->type, dynamic, TT_NO_VALUES);
}

static array *new_of_sizes(actor *a, tt_op *op, int lane, const int64_t *sizes) {
  tt_type *type = tt_result(op)->type;
  array *x = tt_new_array(a, lane, result_place(a, lane), TENSOR_STORAGE, type->element, type->rank, sizes);
  return x && tt_check_array_type(a, lane, x, type) ? x : NULL;
}

static bool from_elements(actor *a, tt_op *op, int lane) {
  const array *x = new_result(a, op, lane, TT_NO_VALUES);
  for (int i = 0; x && i < op->num_operands; i++)
    if (!write_element(a, lane, x, i, operand_at(a, i) + lane, a->lanes))
      return false;
  return x;
}
PER_LANE(run_from_elements, from_elements)

static bool splat(actor *a, tt_op *op, int lane) {
  const array *x = new_result(a, op, lane, tt_tensor_splat_dynamic_sizes(op));
  return x && tt_fill_array(a, lane, x, operand_at(a, 0) + lane, a->lanes);
}
PER_LANE(run_splat, splat)

static bool lies_in(int rank, const int64_t *index, const int64_t *low, const int64_t *sizes) {
  for (int d = 0; d < rank; d++)
    if (index[d] < low[d] || index[d] - low[d] >= sizes[d])
      return false;
  return true;
}

/// Runs the op's region for each element, other than those of `inner` at `low`.
static bool compute_elements(actor *a, int lane, const array *x, const array *inner, const int64_t *low) {
  actor body = tt_start_combiner(a, a->ins->data, lane);
  int width = tt_effects(a->ins->op) & ~TT_EFFECT_READS ? 1 : WARP, count = 0;
  int64_t index[TT_MAX_DIMS] = {0}, offsets[WARP];
  for (bool more = count_of(x->rank, x->sizes), ok = true; more && ok;) {
    if (!inner || !lies_in(x->rank, index, low, inner->sizes)) {
      for (int d = 0; d < x->rank; d++)
        argument(&body, d)[count] = index[d];
      offsets[count++] = offset_at(x, index);
    }
    more = next_index(x->rank, x->sizes, index);
    if (!count || (more && count < width))
      continue;
    ok = tt_run_combiner(&body, count);
    while (ok && count--)
      ok = write_element(a, lane, x, offsets[count], returned(&body, 0) + count, WARP);
    count = 0;
  }
  return tt_finish_combiner(a, &body);
}

static bool generate(actor *a, tt_op *op, int lane) {
  const array *x = new_result(a, op, lane, tt_operands(op));
  return x && compute_elements(a, lane, x, NULL, NULL);
}
PER_LANE(run_generate, generate)

static bool copy_into(actor *a, int lane, const array *whole, const int64_t *corner, const array *part) {
  view v;
  tt_begin_view(&v, whole);
  for (int d = 0; d < whole->rank; d++)
    if (!tt_narrow_view(a, lane, &v, d, corner[d], part->sizes[d], 1))
      return false;
  return tt_copy_elements(a, lane, &v.array, part);
}

static bool pad(actor *a, tt_op *op, int lane) {
  const array *source = array_operand(a, lane, op->operands[0]);
  if (!source)
    return false;
  tt_mixed_list before = tt_tensor_pad_low(op), after = tt_tensor_pad_high(op);
  int64_t low[TT_MAX_DIMS], sizes[TT_MAX_DIMS];
  for (int d = 0; d < source->rank; d++) {
    low[d] = mixed_operand(a, lane, before.at[d]);
    sizes[d] = add_product(add_product(low[d], source->sizes[d], 1), mixed_operand(a, lane, after.at[d]), 1);
  }
  const array *x = new_of_sizes(a, op, lane, sizes);
  return x && copy_into(a, lane, x, low, source) && compute_elements(a, lane, x, source, low);
}
PER_LANE(run_pad, pad)

static bool concat(actor *a, tt_op *op, int lane) {
  int64_t sizes[TT_MAX_DIMS], corner[TT_MAX_DIMS] = {0}, along = tt_tensor_concat_dim(op), length = 0;
  for (int i = 0; i < op->num_operands; i++) {
    const array *part = array_operand(a, lane, op->operands[i]);
    sizes[along] = TT_DYNAMIC;
    if (!part || (i && !tt_check_sizes(a, lane, part, part->rank, sizes)))
      return false;
    memcpy(sizes, part->sizes, sizeof(int64_t) * (size_t)part->rank);
    length += part->sizes[along];
  }
  sizes[along] = length;
  const array *x = new_of_sizes(a, op, lane, sizes);
  for (int i = 0; x && i < op->num_operands; i++) {
    const array *part = array_operand(a, lane, op->operands[i]);
    if (!copy_into(a, lane, x, corner, part))
      return false;
    corner[along] += part->sizes[along];
  }
  return x;
}
PER_LANE(run_concat, concat)

// linalg.pack and linalg.unpack

typedef struct tiling {
  int64_t tiles[TT_MAX_DIMS];                 // for each plain dimension
  int outer[TT_MAX_DIMS], inner[TT_MAX_DIMS]; // its dimensions in the packed tensor; inner is -1 without a tile
} tiling;

static bool find_tiling(actor *a, tt_op *op, int lane, const array *plain, const array *packed, tiling *t) {
  tt_ints order = tt_attr_ints(tt_op_attr(op, "outer_dims_perm")),
          tiled = tt_attr_ints(tt_op_attr(op, "inner_dims_pos"));
  tt_mixed_list tiles = tt_mixed_operands(op, op->info->num_operand_groups - 1);
  int64_t sizes[TT_MAX_DIMS];
  for (int d = 0; d < plain->rank; d++) {
    t->outer[order.count ? order.at[d] : d] = d;
    t->tiles[d] = 1;
    t->inner[d] = -1;
  }
  for (int i = 0; i < tiled.count; i++) {
    t->inner[tiled.at[i]] = plain->rank + i;
    if ((sizes[plain->rank + i] = t->tiles[tiled.at[i]] = mixed_operand(a, lane, tiles.at[i])) < 1)
      return tt_fault(a, lane, "a tile cannot have the size %" PRId64, t->tiles[tiled.at[i]]);
  }
  for (int d = 0; d < plain->rank; d++) {
    int64_t needed = plain->sizes[d] / t->tiles[d] + (plain->sizes[d] % t->tiles[d] != 0);
    sizes[t->outer[d]] = TT_MAX(needed, packed->sizes[t->outer[d]]);
  }
  return tt_check_sizes(a, lane, packed, packed->rank, sizes);
}

static bool pack(actor *a, tt_op *op, int lane) {
  bool packs = op->kind == TT_LINALG_PACK;
  const array *source = array_operand(a, lane, op->operands[0]);
  const array *dest = source ? shape_operand(a, lane, op->operands[1]) : NULL;
  const array *x = dest ? tt_poison_array(a, new_of_sizes(a, op, lane, dest->sizes)) : NULL;
  const array *plain = packs ? source : x, *packed = packs ? x : source;
  tiling t;
  if (!x || !find_tiling(a, op, lane, plain, packed, &t))
    return false;
  const uint64_t *padding = packs ? operand(a, tt_linalg_pack_padding_value(op)) : NULL;
  if (padding && !tt_fill_array(a, lane, x, padding + lane, a->lanes))
    return false;
  uint64_t *words = tt_scratch(a, (size_t)x->element.words);
  int64_t index[TT_MAX_DIMS] = {0};
  for (bool more = count_of(plain->rank, plain->sizes); more; more = next_index(plain->rank, plain->sizes, index)) {
    int64_t at[2] = {offset_at(plain, index), 0};
    for (int d = 0; d < plain->rank; d++)
      at[1] += index[d] / t.tiles[d] * packed->strides[t.outer[d]] +
               (t.inner[d] < 0 ? 0 : index[d] % t.tiles[d] * packed->strides[t.inner[d]]);
    if (!read_element(a, lane, source, at[!packs], words, 1) || !write_element(a, lane, x, at[packs], words, 1))
      return false;
  }
  return true;
}
PER_LANE(run_pack, pack)

// Elementwise ops run as they would on vectors, a chunk at a time.

static bool run_chunk(actor *a, int lane, actor *inner, int64_t first, int count) {
  tt_op *op = a->ins->op;
  for (int i = 0; i < op->num_operands; i++) {
    const array *x = tt_is_any_tensor(op->operands[i]->type) ? tt_open_array(a, lane, operand_at(a, i)[lane]) : NULL;
    for (int k = 0; k < count; k++)
      if (!x)
        inner->frame[i * CHUNK + k] = operand_at(a, i)[lane];
      else if (!read_element(a, lane, x, first + k, inner->frame + i * CHUNK + k, 1))
        return false;
  }
  if (!inner->ins->run(inner, op))
    return stop(a, FAILED);
  for (int i = 0; i < op->num_results; i++) {
    const array *x = tt_open_array(a, lane, result_at(a, i)[lane]);
    for (int k = 0; k < count; k++)
      if (!write_element(a, lane, x, first + k, result_at(inner, i) + k, 1))
        return false;
  }
  return true;
}

static bool map_elements(actor *a, tt_op *op, int lane) {
  const array *like = NULL;
  for (int i = 0; i < op->num_operands; i++) {
    if (!tt_is_any_tensor(op->operands[i]->type))
      continue;
    const array *x = array_operand(a, lane, op->operands[i]);
    if (!x || (like && !tt_check_sizes(a, lane, x, like->rank, like->sizes)))
      return false;
    like = x;
  }
  if (!like)
    return tt_fault(a, lane, "%s needs a tensor for the shape of its result", op->info->name);
  for (int i = 0; i < op->num_results; i++)
    if (!tt_new_array(a, lane, result_at(a, i) + lane, TENSOR_STORAGE, op->results[i]->type->element, like->rank,
                      like->sizes))
      return false;
  actor inner = *a;
  inner.ins = a->ins->data;
  inner.active = inner.lanes = 1;
  inner.frame = tt_new_frame(a->machine, (int64_t)(op->num_operands + op->num_results) * CHUNK);
  bool ok = true;
  for (int64_t first = 0, count = count_of(like->rank, like->sizes); ok && first < count; first += CHUNK)
    ok = run_chunk(a, lane, &inner, first, (int)TT_MIN(count - first, CHUNK));
  tt_free_frame(inner.frame);
  return ok;
}
PER_LANE(run_map_elements, map_elements)

bool tt_prepare_on_tensors(decoder *d, instruction *ins, const meaning *m) {
  tt_op *op = ins->op;
  if (!is_number(tt_result(op)->type->element))
    return tt_op_error(op, "the interpreter runs %s only on tensors of numbers", op->info->name);
  instruction *inner = tt_decoder_alloc(d, sizeof(instruction));
  *inner = *ins;
  inner->in = tt_decoder_alloc(d, sizeof(slot) * (size_t)(op->num_operands + op->num_results));
  inner->out = inner->in + op->num_operands;
  for (int i = 0; i < op->num_operands + op->num_results; i++)
    inner->in[i] = (slot){i * CHUNK, CHUNK};
  ins->run = run_map_elements;
  ins->data = inner;
  return !m->prepare || m->prepare(d, inner);
}

const meaning tt_tensor_meanings[] = {
    {TT_TENSOR_FROM_ELEMENTS, run_from_elements, ARRAY_LEVEL, NULL},
    {TT_TENSOR_SPLAT, run_splat, ARRAY_LEVEL, NULL},
    {TT_TENSOR_GENERATE, run_generate, ARRAY_LEVEL, tt_prepare_combiner},
    {TT_TENSOR_PAD, run_pad, ARRAY_LEVEL, tt_prepare_combiner},
    {TT_TENSOR_CONCAT, run_concat, ARRAY_LEVEL, NULL},
    {TT_LINALG_PACK, run_pack, ARRAY_LEVEL, NULL},
    {TT_LINALG_UNPACK, run_pack, ARRAY_LEVEL, NULL},
    {0},
};
