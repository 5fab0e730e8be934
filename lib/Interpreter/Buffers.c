// Tiles in shared memory, and copies to them. A memdesc is the address of its first byte. At TritonGPU level each
// ttg.local_alloc has bytes of its own, so what runs there does not depend on the allocation.

#include "Engine.h"

enum { PIECE_BYTES = 16 };

/// Walks a buffer's elements in the order of their offsets.
typedef struct walk {
  uint32_t flips[32]; // what changes in the index when the offset carries into bit i
  uint32_t offset, index;
} walk;

static walk start_walk(tt_type *memdesc) {
  const tt_shared_layout *layout = tt_shared_layout_of(memdesc);
  walk w = {0};
  for (uint32_t bit = 0, flips = 0; bit < 32; bit++)
    w.flips[bit] = flips ^= layout && (int)bit < layout->offset.count ? layout->offset.bases[bit] : 1u << bit;
  return w;
}

static uint32_t next_index(walk *w) {
  uint32_t index = w->index;
  w->index ^= w->flips[__builtin_ctz(++w->offset)];
  return index;
}

static int piece_size(tt_type *memdesc) {
  int bytes = buffer_bytes(memdesc) | PIECE_BYTES;
  return bytes & -bytes;
}

bool tt_read_buffer(actor *a, tt_type *memdesc, uint64_t address, uint64_t *elements) {
  walk w = start_walk(memdesc);
  int size = tt_element_bytes(memdesc);
  shared_access x = {.address = address, .size = piece_size(memdesc)};
  for (; x.address < address + buffer_bytes(memdesc); x.address += x.size) {
    const uint8_t *bytes = tt_read_shared(a, x);
    if (!bytes)
      return false;
    for (int i = 0; i < x.size; i += size)
      elements[next_index(&w)] = load_element(bytes + i, size);
  }
  return true;
}

int tt_write_buffer(actor *a, tt_type *memdesc, shared_access x, const uint64_t *elements, buffer_part part) {
  walk w = start_walk(memdesc);
  int size = tt_element_bytes(memdesc), written = 0;
  x.size = piece_size(memdesc);
  for (int piece = 0; piece < buffer_bytes(memdesc) / x.size; piece++, x.address += x.size) {
    uint8_t bytes[PIECE_BYTES];
    bool is_beyond = (w.index & part.index_bits) - part.first > part.last - part.first;
    for (int i = 0; i < x.size; i += size)
      store_element(bytes + i, size, elements[next_index(&w)]);
    if (is_beyond || piece % part.shares != part.share)
      continue;
    if (!tt_write_shared(a, x, bytes))
      return -1;
    written += x.size;
  }
  return written;
}

static bool write_whole(actor *a, tt_type *memdesc, uint64_t address, unsigned flags, const uint64_t *elements) {
  return tt_write_buffer(a, memdesc, (shared_access){.address = address, .flags = flags}, elements,
                         (buffer_part){.shares = 1}) >= 0;
}

static bool prepare_alloc(decoder *d, instruction *ins) {
  machine *m = tt_decoder_machine(d);
  tt_type *type = tt_result(ins->op)->type;
  int64_t room = MAX_SHARED_BYTES - m->shared_size;
  if (!tt_is_power_of_two(tt_element_bytes(type)) || type->num_elements < 0 ||
      type->num_elements > room / tt_element_bytes(type))
    return tt_op_error(ins->op, "the interpreter's %d MB of shared memory cannot hold this buffer",
                       MAX_SHARED_BYTES >> 20);
  uint64_t *address = tt_decoder_alloc(d, sizeof(uint64_t));
  m->shared_size = tt_align_up(m->shared_size, PIECE_BYTES);
  *address = SHARED_BASE + (uint64_t)m->shared_size;
  m->shared_size += buffer_bytes(type);
  ins->data = address;
  return true;
}

static bool run_alloc(actor *a, tt_op *op) {
  uint64_t address = *result_at(a, 0) = *(const uint64_t *)a->ins->data;
  return !op->num_operands || write_whole(a, tt_result(op)->type, address, 0, operand_at(a, 0));
}

static bool run_local_load(actor *a, tt_op *op) {
  tt_type *type = op->operands[0]->type;
  bool is_counted = op->kind == TT_TTG_LOCAL_LOAD_PART;
  if (!is_counted && !tt_ttg_local_load_offsets(op).count)
    return tt_read_buffer(a, type, *operand_at(a, 0), result_at(a, 0));
  uint64_t *whole = tt_scratch(a, (size_t)type->num_elements);
  if (!tt_read_buffer(a, type, *operand_at(a, 0), whole))
    return false;
  tt_linear_map places, origins = is_counted ? tt_local_load_origins(op, &places) : (tt_linear_map){0};
  uint32_t origin = is_counted ? tt_linear_apply(&origins, (uint32_t)*operand_at(a, 1) & tt_low_bits(origins.count))
                               : tt_local_load_origin(op, &places);
  for (uint32_t i = 0; i < 1u << places.count; i++)
    result_at(a, 0)[i] = whole[origin | tt_linear_apply(&places, i)];
  return true;
}

static bool run_local_store(actor *a, tt_op *op) {
  tt_value *buffer = tt_ttg_local_store_dst(op);
  return write_whole(a, buffer->type, *operand(a, buffer), 0, operand(a, tt_ttg_local_store_src(op)));
}

static bool run_index(actor *a, tt_op *op) {
  int64_t index = signed_operand(a, tt_ttg_memdesc_index_index(op), 0), stages = op->operands[0]->type->shape[0];
  if (index < 0 || index >= stages)
    return tt_fault(a, 0, "out of bounds: a buffer of %lld stages has no stage %lld", (long long)stages,
                    (long long)index);
  *result_at(a, 0) = *operand_at(a, 0) + (uint64_t)(index * buffer_bytes(tt_result(op)->type));
  return true;
}

/// Checks the promise on which the lowering builds its wide copies.
static bool check_contiguity(actor *a, tt_op *op, const uint64_t *pointers, const uint64_t *mask) {
  const tt_layout *layout = tt_layout_of(op->operands[0]->type);
  int64_t run = tt_ttg_async_copy_global_to_local_contiguity(op);
  uint64_t size = (uint64_t)tt_element_bytes(tt_ttg_async_copy_global_to_local_dst(op)->type);
  for (int bit = 0; layout && 2 << bit <= run; bit++) {
    uint32_t step = tt_ttg_async_copy_global_to_local_by_elements(op) ? 1u << bit : layout->reg.bases[bit];
    for (uint32_t i = 0; i < (uint32_t)a->ins->in->size; i++)
      if (!(i & step) && ((mask && mask[i] != mask[i ^ step]) ||
                          ((!mask || mask[i]) && pointers[i ^ step] != (pointers[i] | size << bit))))
        return tt_fault(a, 0, "elements %u and %u break this copy's contiguity of %lld", i, i ^ step, (long long)run);
  }
  return true;
}

static bool run_async_copy(actor *a, tt_op *op) {
  tt_value *buffer = tt_ttg_async_copy_global_to_local_dst(op);
  const uint64_t *pointers = operand_at(a, 0), *mask = operand(a, tt_ttg_async_copy_global_to_local_mask(op));
  uint64_t *elements = tt_scratch(a, (size_t)a->ins->in->size), address = *operand(a, buffer);
  if (!check_contiguity(a, op, pointers, mask) ||
      !tt_load_global(a, a->ins->in->size, pointers, mask, tt_element_bytes(buffer->type), elements) ||
      !write_whole(a, buffer->type, address, ACCESS_PENDING, elements))
    return false;
  tt_enqueue(a, COPY_QUEUE, address, buffer_bytes(buffer->type));
  return true;
}

static bool run_cp_async(actor *a, tt_op *op) {
  static const uint8_t zeros[PIECE_BYTES];
  const uint64_t *targets = operand(a, tt_ptx_cp_async_dst(op)), *sources = operand(a, tt_ptx_cp_async_src(op));
  const uint64_t *mask = operand(a, tt_ptx_cp_async_mask(op));
  int size = (int)tt_ptx_cp_async_bytes(op);
  for (int i = 0; i < a->ins->in->size; i++) {
    if (!is_active(a, i))
      continue;
    const uint8_t *bytes = !mask || mask[i] ? tt_global_bytes(a, sources[i], size, i % WARP) : zeros;
    shared_access x = {NULL, targets[i], size, i % WARP, ACCESS_PENDING, NULL};
    if (!bytes || !tt_write_shared(a, x, bytes))
      return false;
    tt_enqueue(a, COPY_QUEUE, targets[i], size);
  }
  return true;
}

static bool run_spare_shared(actor *a, tt_op *op) {
  if (!tt_is_launch_function(tt_enclosing_op(op, TT_TRAIT_FUNCTION)))
    return tt_fault(a, 0, "only a launch function can spare shared memory");
  a->machine->spare_shared_size = (int64_t)operand(a, tt_ttg_spare_shared_bytes(op))[0];
  return true;
}

const meaning tt_buffer_meanings[] = {
    {TT_TTG_LOCAL_ALLOC, run_alloc, TILE_LEVEL, prepare_alloc},
    {TT_TTG_LOCAL_DEALLOC, NULL, TILE_LEVEL, NULL},
    {TT_TTG_USE_STAGES, NULL, TILE_LEVEL, NULL},
    {TT_TTG_SPARE_SHARED, run_spare_shared, ANY_LEVEL, NULL},
    {TT_TTG_LOCAL_LOAD, run_local_load, TILE_LEVEL, NULL},
    {TT_TTG_LOCAL_LOAD_PART, run_local_load, TILE_LEVEL, NULL},
    {TT_TTG_LOCAL_STORE, run_local_store, TILE_LEVEL, NULL},
    {TT_TTG_MEMDESC_INDEX, run_index, TILE_LEVEL, NULL},
    {TT_TTG_MEMDESC_TRANS, tt_run_move, TILE_LEVEL, NULL},
    {TT_TTG_MEMDESC_REINTERPRET, tt_run_move, TILE_LEVEL, NULL},
    {TT_TTG_ASYNC_COPY_GLOBAL_TO_LOCAL, run_async_copy, TILE_LEVEL, NULL},
    {TT_PTX_CP_ASYNC, run_cp_async, THREAD_LEVEL, NULL},
    {0},
};
