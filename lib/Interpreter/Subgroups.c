// XeGPU's descriptors and the accesses through them. Each thread of a kernel does such an op whole.

#include "Heap.h"

// The words of a descriptor. It has a source, which is an array or an address, and a start from there in elements.
// Then a block has a size, a stride and an offset for each dimension, and chunks have an offset each.
enum { DESC_SOURCE, DESC_IS_ARRAY, DESC_START, DESC_REST };

int64_t tt_words_of_tensor_desc(tt_type *type) {
  return DESC_REST + (tt_is_block_desc(type) ? type->rank * DIM_WORDS : type->shape[0]);
}

/// One lane's words of a value.
typedef struct words {
  uint64_t *first;
  int step;
} words;

static words words_in(const actor *a, uint64_t *value, int lane) { return (words){value + lane, a->lanes}; }
static uint64_t *word(words w, int64_t i) { return w.first + i * w.step; }
static uint64_t *dim_word(words desc, int dim, int field) { return word(desc, DESC_REST + dim * DIM_WORDS + field); }

static words copy_desc(actor *a, int lane) {
  words to = words_in(a, result_at(a, 0), lane), from = words_in(a, operand_at(a, 0), lane);
  for (int i = 0; i < a->ins->out->size / a->lanes; i++)
    *word(to, i) = *word(from, i);
  return to;
}

/// `*x` stays NULL for an address.
static bool set_source(actor *a, tt_op *op, int lane, words desc, const array **x) {
  bool is_array = tt_is_memref(op->operands[0]->type);
  *word(desc, DESC_SOURCE) = operand_at(a, 0)[lane];
  *word(desc, DESC_IS_ARRAY) = is_array;
  *x = is_array ? shape_operand(a, lane, op->operands[0]) : NULL;
  *word(desc, DESC_START) = *x ? (uint64_t)(*x)->offset : 0;
  return *x || !is_array;
}

/// What accesses through one descriptor share.
typedef struct window {
  words desc;
  tt_type *type;
  const array *array;
} window;

static bool open_window(actor *a, int lane, tt_value *desc, window *w) {
  *w = (window){words_in(a, operand(a, desc), lane), desc->type, NULL};
  return !*word(w->desc, DESC_IS_ARRAY) || (w->array = tt_open_array(a, lane, *word(w->desc, DESC_SOURCE)));
}

static bool move_element(actor *a, int lane, const window *w, uint64_t offset, access_kind kind, bool writes,
                         uint64_t *value) {
  tt_type *element = w->type->element;
  int size = tt_element_bytes(element);
  offset += *word(w->desc, DESC_START);
  uint8_t *bytes = w->array ? access_element(a, lane, w->array, (int64_t)offset, kind, writes ? value : NULL, 1)
                            : tt_global_bytes(a, *word(w->desc, DESC_SOURCE) + offset * (uint64_t)size, size, lane);
  if (bytes && writes)
    store_element(bytes, size, *value);
  else if (bytes)
    *value = tt_truncate_bits(load_element(bytes, size), element->scalar.width);
  return bytes;
}

// Blocks

static bool create_block(actor *a, tt_op *op, int lane) {
  tt_mixed_list offsets = tt_xegpu_create_nd_tdesc_offsets(op), shape = tt_xegpu_create_nd_tdesc_shape(op);
  tt_mixed_list strides = tt_xegpu_create_nd_tdesc_strides(op);
  words desc = words_in(a, result_at(a, 0), lane);
  const array *x;
  if (!set_source(a, op, lane, desc, &x))
    return false;
  for (int d = 0, outer = offsets.count - tt_result(op)->type->rank; d < offsets.count; d++) {
    bool is_given = shape.count || !x;
    uint64_t stride = (uint64_t)(is_given ? mixed_operand(a, lane, strides.at[d]) : x->strides[d]);
    uint64_t offset = (uint64_t)mixed_operand(a, lane, offsets.at[d]);
    if (d < outer) {
      *word(desc, DESC_START) += offset * stride;
      continue;
    }
    *dim_word(desc, d - outer, DIM_SIZE) = (uint64_t)(is_given ? mixed_operand(a, lane, shape.at[d]) : x->sizes[d]);
    *dim_word(desc, d - outer, DIM_STRIDE) = stride;
    *dim_word(desc, d - outer, DIM_OFFSET) = offset;
  }
  return true;
}
PER_LANE(run_create_block, create_block)

static bool move_block(actor *a, tt_op *op, int lane) {
  tt_mixed_list offsets = tt_xegpu_update_nd_offset_offsets(op);
  words desc = copy_desc(a, lane);
  for (int d = 0; d < offsets.count; d++)
    *dim_word(desc, d, DIM_OFFSET) += (uint64_t)mixed_operand(a, lane, offsets.at[d]);
  return true;
}
PER_LANE(run_move_block, move_block)

/// `place` is within the blocks, which lie side by side along the last dimension.
static bool access_in_block(actor *a, int lane, const window *w, const int64_t *place, bool writes, uint64_t *value) {
  uint64_t offset = 0;
  for (int d = 0; d < w->type->rank; d++) {
    int64_t index = (int64_t)(*dim_word(w->desc, d, DIM_OFFSET) + (uint64_t)place[d]);
    int64_t size = (int64_t)*dim_word(w->desc, d, DIM_SIZE);
    if (index < 0 || index >= size) {
      *value = writes ? *value : 0;
      return !tt_tensor_desc_of(w->type).unchecked ||
             tt_fault(a, lane,
                      "out of bounds: %s accesses index %" PRId64 " of a size of %" PRId64 " without boundary_check",
                      a->ins->op->info->name, index, size);
    }
    offset += (uint64_t)index * *dim_word(w->desc, d, DIM_STRIDE);
  }
  return move_element(a, lane, w, offset, writes ? WRITE : READ, writes, value);
}

static bool access_block(actor *a, tt_op *op, int lane) {
  bool writes = !op->num_results, transposes = !writes && tt_block_load_transposes(op);
  window w;
  if (!open_window(a, lane, op->operands[writes], &w))
    return false;
  int rank = w.type->rank;
  int64_t factor = writes ? 1 : tt_block_load_factor(op), width = w.type->shape[rank - 1];
  int64_t size = w.type->num_elements, columns = transposes ? w.type->shape[0] : width;
  words vector = words_in(a, writes ? operand_at(a, 0) : result_at(a, 0), lane);
  for (int64_t i = 0; i < size * tt_tensor_desc_of(w.type).count; i++) {
    int64_t row = i % size / (columns * factor) * factor + i % factor, column = i / factor % columns;
    int64_t place[] = {transposes ? column : row, (transposes ? row : column) + i / size * width};
    if (!access_in_block(a, lane, &w, place + 2 - rank, writes, word(vector, i)))
      return false;
  }
  return true;
}
PER_LANE(run_access_block, access_block)

// Chunks

static bool place_chunks(actor *a, tt_op *op, int lane) {
  bool creates = op->kind == TT_XEGPU_CREATE_TDESC;
  words desc = creates ? words_in(a, result_at(a, 0), lane) : copy_desc(a, lane);
  words offsets = words_in(a, operand_at(a, 1), lane);
  const array *x = NULL;
  if (creates && !set_source(a, op, lane, desc, &x))
    return false;
  if (x && x->rank && x->strides[0] != 1)
    return tt_fault(a, lane, "xegpu.create_tdesc needs a memref whose stride is 1");
  for (int64_t i = 0; i < tt_result(op)->type->shape[0]; i++)
    *word(desc, DESC_REST + i) = (creates ? 0 : *word(desc, DESC_REST + i)) + *word(offsets, i);
  return true;
}
PER_LANE(run_place_chunks, place_chunks)

static bool update_element(actor *a, int lane, const window *w, uint64_t offset, uint64_t value, uint64_t *old) {
  if (!move_element(a, lane, w, offset, ATOMIC, false, old))
    return false;
  value = tt_combine_rmw(tt_xegpu_atomic_rmw_kind(a->ins->op), w->type->element->scalar, value, *old);
  return move_element(a, lane, w, offset, ATOMIC, true, &value);
}

static bool access_chunks(actor *a, tt_op *op, int lane) {
  bool writes = !op->num_results, transposes = tt_op_attr(op, "transpose");
  window w;
  if (!open_window(a, lane, op->operands[writes], &w))
    return false;
  words vector = words_in(a, writes ? operand_at(a, 0) : result_at(a, 0), lane);
  words mask = words_in(a, operand_at(a, writes + 1), lane);
  int64_t chunks = w.type->shape[0], length = w.type->num_elements / chunks;
  for (int64_t i = 0; i < chunks * length; i++) {
    uint64_t *value = word(vector, transposes ? i % length * chunks + i / length : i);
    uint64_t offset = *word(w.desc, DESC_REST + i / length) + (uint64_t)(i % length);
    if (!*word(mask, i / length))
      *value = writes ? *value : 0;
    else if (op->kind == TT_XEGPU_ATOMIC_RMW
                 ? !update_element(a, lane, &w, offset, operand_at(a, 2)[i * a->lanes + lane], value)
                 : !move_element(a, lane, &w, offset, writes ? WRITE : READ, writes, value))
      return false;
  }
  return true;
}
PER_LANE(run_access_chunks, access_chunks)

int tt_kernel_lanes(const tt_op *kernel) { return tt_threads_are_subgroups(kernel) ? 1 : tt_warp_size(kernel); }

const meaning tt_subgroup_meanings[] = {
    {TT_XEGPU_CREATE_ND_TDESC, run_create_block, ARRAY_LEVEL, NULL},
    {TT_XEGPU_UPDATE_ND_OFFSET, run_move_block, ARRAY_LEVEL, NULL},
    {TT_XEGPU_LOAD_ND, run_access_block, ARRAY_LEVEL, NULL},
    {TT_XEGPU_STORE_ND, run_access_block, ARRAY_LEVEL, NULL},
    {TT_XEGPU_CREATE_TDESC, run_place_chunks, ARRAY_LEVEL, NULL},
    {TT_XEGPU_UPDATE_OFFSET, run_place_chunks, ARRAY_LEVEL, NULL},
    {TT_XEGPU_LOAD, run_access_chunks, ARRAY_LEVEL, NULL},
    {TT_XEGPU_STORE, run_access_chunks, ARRAY_LEVEL, NULL},
    {TT_XEGPU_ATOMIC_RMW, run_access_chunks, ARRAY_LEVEL, NULL},
    // These affect only timing.
    {TT_XEGPU_PREFETCH_ND, NULL, ARRAY_LEVEL, NULL},
    {TT_XEGPU_PREFETCH, NULL, ARRAY_LEVEL, NULL},
    {TT_XEGPU_ALLOC_NBARRIER, NULL, ARRAY_LEVEL, NULL},
    {TT_XEGPU_FENCE, NULL, ARRAY_LEVEL, NULL},
    {TT_XEGPU_COMPILE_HINT, NULL, ARRAY_LEVEL, NULL},
    {0},
};
