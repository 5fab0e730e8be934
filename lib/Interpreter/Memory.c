// Loads, stores and atomics. Every form, from a descriptor's tile to a thread's vector, comes down to a list of
// addresses with a run of elements at each.

#include "Debugger.h"
#include "Heap.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_RUN_BYTES = 16, LOWEST_HOST_ADDRESS = 4096 };

static uint8_t *access_outside_buffers(actor *a, uint64_t address, int size, int lane) {
  const tt_interpreter_launch *launch = a->machine->launch;
  const char *name = a->ins->op->info->name;
  uint8_t *bytes =
      a->machine->heap && !launch->buffer_count ? tt_bytes_in_storage(a->machine->heap, address, size) : NULL;
  if (bytes && !(address & (size - 1)))
    return bytes;
  if (launch->host_addresses && address >= LOWEST_HOST_ADDRESS && !(address & (size - 1)))
    return (uint8_t *)(uintptr_t)address;
  uint64_t nearest = ((address + tt_interpreter_address(0) / 2) >> 40) - 1;
  if (nearest >= (uint64_t)launch->buffer_count) {
    tt_fault(a, lane, "out of bounds: %s accesses address 0x%" PRIx64 ", which is in no buffer", name, address);
    return NULL;
  }
  const tt_interpreter_buffer *buffer = &launch->buffers[nearest];
  int64_t offset = (int64_t)(address - tt_interpreter_address((int)nearest));
  bool inside = offset >= 0 && (uint64_t)offset + (uint64_t)size <= buffer->size;
  tt_fault(a, lane, "%s: %s accesses %d bytes at offset %" PRId64 " of %s, which has %zu bytes",
           inside ? "misaligned" : "out of bounds", name, size, offset, buffer->name ? buffer->name : "a buffer",
           buffer->size);
  return NULL;
}

static inline uint8_t *global_bytes(actor *a, uint64_t address, int size, int lane) {
  const tt_interpreter_launch *launch = a->machine->launch;
  uint64_t index = (address >> 40) - 1, offset = tt_truncate_bits(address, 40);
  if (index >= (uint64_t)launch->buffer_count || offset + size > launch->buffers[index].size || offset & (size - 1))
    return access_outside_buffers(a, address, size, lane);
  return (uint8_t *)launch->buffers[index].data + offset;
}

uint8_t *tt_global_bytes(actor *a, uint64_t address, int size, int lane) {
  return global_bytes(a, address, size, lane);
}

bool tt_load_global(actor *a, int count, const uint64_t *addresses, const uint64_t *mask, int size,
                    uint64_t *elements) {
  static const uint8_t zeros[sizeof(uint64_t)];
  for (int i = 0; i < count; i++) {
    const uint8_t *bytes = !mask || mask[i] ? global_bytes(a, addresses[i], size, ALL_LANES) : zeros;
    if (!bytes)
      return false;
    elements[i] = load_element(bytes, size);
  }
  return true;
}

static accesses accesses_through(actor *a, tt_value *pointers, tt_value *mask, tt_type *values) {
  tt_type *pointer = tt_element_type(pointers->type);
  int count = (int)tt_words_of(pointers->type);
  return (accesses){operand(a, pointers),
                    operand(a, mask),
                    count,
                    (int)(tt_words_of(values) / count),
                    tt_element_bytes(values),
                    tt_element_type(values)->scalar,
                    pointer->kind == TT_TYPE_ADDRESS && pointer->address_space == TT_SHARED_SPACE};
}

static bool passes_checks(actor *a, accesses x, const uint64_t *values, bool is_atomic) {
  return !a->machine->options.checks_races || x.shared || tt_check_accesses(a, x, values, is_atomic);
}

static shared_access shared_at(accesses x, int at, int lane, unsigned flags) {
  return (shared_access){.address = x.addresses[at], .size = x.run * x.bytes, .lane = lane, .flags = flags};
}

/// Leaves the masked elements of `values` as they are.
static bool load(actor *a, accesses x, uint64_t *values) {
  if (!passes_checks(a, x, NULL, false))
    return false;
  FOR_ACCESSES (x, a) {
    const uint8_t *bytes = x.shared ? tt_read_shared(a, shared_at(x, at, lane, 0))
                                    : global_bytes(a, x.addresses[at], x.run * x.bytes, lane);
    if (!bytes)
      return false;
    for (int i = 0; i < x.run; i++) {
      uint64_t bits = load_element(bytes + i * x.bytes, x.bytes);
      values[first + i * lanes] = x.type.width == 1 ? bits != 0 : tt_truncate_bits(bits, x.type.width);
    }
  }
  return true;
}

static void note_write(actor *a, accesses x, int at) {
  tt_interpreter_watch *watch = a->machine->options.watch;
  if (watch && !x.shared && watch->address - x.addresses[at] < (uint64_t)x.run * (uint64_t)x.bytes) {
    watch->op = a->ins->op;
    memcpy(watch->program, a->block->id, sizeof watch->program);
  }
}

static bool store(actor *a, accesses x, const uint64_t *values) {
  if (!passes_checks(a, x, values, false))
    return false;
  uint8_t staged[MAX_RUN_BYTES];
  FOR_ACCESSES (x, a) {
    uint8_t *bytes = x.shared ? staged : global_bytes(a, x.addresses[at], x.run * x.bytes, lane);
    if (!bytes)
      return false;
    for (int i = 0; i < x.run; i++)
      store_element(bytes + i * x.bytes, x.bytes, values[first + i * lanes]);
    note_write(a, x, at);
    if (!x.shared)
      a->machine->idle_polls = 0;
    else if (!tt_write_shared(a, shared_at(x, at, lane, 0), staged))
      return false;
  }
  return true;
}

/// The actor may be waiting for another, so it lets the others run.
static bool poll(actor *a) {
  a->machine->idle_polls++;
  return stop(a, POLLING);
}

typedef enum update_kind { EVALUATE, EXCHANGE, COMPARE_AND_SWAP, INCREMENT, DECREMENT } update_kind;

typedef struct update {
  update_kind kind;
  tt_scalar_op op;
  const uint64_t *values, *expected;
} update;

static uint64_t updated(actor *a, update u, tt_scalar_type type, uint64_t old, int word) {
  uint64_t value = u.values[word];
  switch (u.kind) {
  case EXCHANGE: return value;
  case COMPARE_AND_SWAP: return old == u.expected[word] ? value : old;
  case INCREMENT: return old >= value ? 0 : old + 1;
  case DECREMENT: return old == 0 || old > value ? value : old - 1;
  default: break;
  }
  tt_scalar_fn fn = {u.op, type, type, 0};
  uint64_t result = tt_scalar_eval(&fn, old, value, 0);
  return a->machine->options.variation ? tt_vary(a, &fn, old, value, result) : result;
}

/// `olds` may be NULL.
static bool update_atomically(actor *a, accesses x, update u, uint64_t *olds) {
  if (!passes_checks(a, x, u.values, true))
    return false;
  bool happened = false, changed = false;
  uint8_t staged[MAX_RUN_BYTES];
  if (olds)
    memset(olds, 0, sizeof(uint64_t) * (size_t)a->ins->out->size);
  FOR_ACCESSES (x, a) {
    uint8_t *target = x.shared ? staged : global_bytes(a, x.addresses[at], x.run * x.bytes, lane);
    const uint8_t *bytes = x.shared ? tt_read_shared(a, shared_at(x, at, lane, ACCESS_ATOMIC)) : target;
    if (!bytes)
      return false;
    for (int i = 0; i < x.run; i++) {
      uint64_t old = tt_truncate_bits(load_element(bytes + i * x.bytes, x.bytes), x.type.width);
      uint64_t value = updated(a, u, x.type, old, first + i * lanes);
      store_element(target + i * x.bytes, x.bytes, value);
      if (olds)
        olds[first + i * lanes] = old;
      happened = true;
      changed |= value != old;
    }
    note_write(a, x, at);
    if (x.shared && !tt_write_shared(a, shared_at(x, at, lane, ACCESS_ATOMIC), staged))
      return false;
  }
  if (changed)
    a->machine->idle_polls = 0;
  return changed || !happened || !olds || !tt_result(a->ins->op)->uses || poll(a);
}

// Block pointers and descriptors

void tt_make_view(actor *a, uint64_t *view, tt_value *base, tt_values shape, tt_values strides, tt_values offsets) {
  view[VIEW_BASE] = *operand(a, base);
  view[VIEW_PADDING] = TT_PAD_ZERO;
  for (int dim = 0; dim < shape.count; dim++) {
    view[view_word(dim, DIM_SIZE)] = signed_operand(a, shape.at[dim], 0);
    view[view_word(dim, DIM_STRIDE)] = signed_operand(a, strides.at[dim], 0);
    view[view_word(dim, DIM_OFFSET)] = offsets.count ? signed_operand(a, offsets.at[dim], 0) : 0;
  }
}

void tt_tile_addresses(const uint64_t *view, tt_ints tile, uint32_t checked, int element_bytes, uint64_t *addresses,
                       uint64_t *inside) {
  addresses[0] = view[VIEW_BASE];
  inside[0] = true;
  // Each dimension in turn spreads the list in place, from its end.
  for (int64_t dim = 0, count = 1; dim < tile.count; count *= tile.at[dim++]) {
    const uint64_t *words = view + view_word((int)dim, 0);
    for (int64_t outer = count - 1; outer >= 0; outer--) {
      uint64_t start = addresses[outer], was_inside = inside[outer];
      for (int64_t i = 0; i < tile.at[dim]; i++) {
        int64_t index = (int64_t)words[DIM_OFFSET] + i;
        bool fits = !(checked >> dim & 1) || (index >= 0 && index < (int64_t)words[DIM_SIZE]);
        addresses[outer * tile.at[dim] + i] = start + (uint64_t)index * words[DIM_STRIDE] * (uint64_t)element_bytes;
        inside[outer * tile.at[dim] + i] = was_inside && fits;
      }
    }
  }
}

static bool run_make_tensor_ptr(actor *a, tt_op *op) {
  tt_make_view(a, result_at(a, 0), tt_triton_make_tensor_ptr_base(op), tt_triton_make_tensor_ptr_shape(op),
               tt_triton_make_tensor_ptr_strides(op), tt_triton_make_tensor_ptr_offsets(op));
  return true;
}

static bool run_make_descriptor(actor *a, tt_op *op) {
  tt_make_view(a, result_at(a, 0), tt_triton_make_tensor_descriptor_base(op),
               tt_triton_make_tensor_descriptor_shape(op), tt_triton_make_tensor_descriptor_strides(op), TT_NO_VALUES);
  result_at(a, 0)[VIEW_PADDING] = tt_triton_make_tensor_descriptor_padding(op);
  return true;
}

static void advance_view(actor *a, uint64_t *view, tt_values offsets) {
  for (int dim = 0; dim < offsets.count; dim++)
    view[view_word(dim, DIM_OFFSET)] += signed_operand(a, offsets.at[dim], 0);
}

static bool run_advance(actor *a, tt_op *op) {
  tt_run_move(a, op);
  advance_view(a, result_at(a, 0), tt_triton_advance_offsets(op));
  return true;
}

/// Room in the scratch space for the addresses of a tensor's elements, and then for its mask.
static accesses accesses_of_tile(actor *a, tt_type *tile) {
  uint64_t *addresses = tt_scratch(a, 2 * (size_t)tile->num_elements);
  return (accesses){addresses, addresses + tile->num_elements, (int)tile->num_elements,
                    1,         tt_element_bytes(tile),         tile->element->scalar,
                    false};
}

static accesses accesses_in_view(actor *a, tt_value *handle, tt_values indices, uint32_t checked) {
  tt_type *tile = handle->type->element;
  uint64_t view[VIEW_DIMS + TT_MAX_RANK * DIM_WORDS];
  memcpy(view, operand(a, handle), sizeof(uint64_t) * (size_t)tt_words_of(handle->type));
  advance_view(a, view, indices);
  accesses x = accesses_of_tile(a, tile);
  uint64_t *room = a->machine->scratch;
  tt_tile_addresses(view, (tt_ints){tile->shape, tile->rank}, checked, x.bytes, room, room + x.count);
  return x;
}

static accesses accesses_of_rows(actor *a, tt_value *descriptor, tt_value *rows, tt_value *column, tt_type *tile) {
  uint64_t view[VIEW_DIMS + 2 * DIM_WORDS];
  memcpy(view, operand(a, descriptor), sizeof(view));
  view[view_word(1, DIM_OFFSET)] = signed_operand(a, column, 0);
  accesses x = accesses_of_tile(a, tile);
  for (int row = 0; row < tile->shape[0]; row++) {
    uint64_t *room = a->machine->scratch + row * tile->shape[1];
    view[view_word(0, DIM_OFFSET)] = signed_operand(a, rows, row);
    tt_tile_addresses(view, TT_INTS(1, tile->shape[1]), ~0u, x.bytes, room, room + x.count);
  }
  return x;
}

static uint32_t set_of(tt_ints dims) {
  uint32_t set = 0;
  for (int i = 0; i < dims.count; i++)
    set |= 1u << (dims.at[i] & 31);
  return set;
}

static bool load_padded(actor *a, accesses x, uint64_t padding) {
  bool is_nan = padding == TT_PAD_NAN && x.type.format != TT_INTEGER;
  uint64_t bits = is_nan ? tt_float_from_double(x.type.format, NAN, TT_ROUND_TO_NEAREST_EVEN) : 0;
  for (int i = 0; i < x.count; i++)
    result_at(a, 0)[i] = bits;
  return load(a, x, result_at(a, 0));
}

static bool run_descriptor_load(actor *a, tt_op *op) {
  tt_value *descriptor = op->operands[0];
  accesses x = op->kind == TT_TRITON_DESCRIPTOR_LOAD
                   ? accesses_in_view(a, descriptor, tt_triton_descriptor_load_indices(op), ~0u)
                   : accesses_of_rows(a, descriptor, tt_triton_descriptor_gather_x_offsets(op),
                                      tt_triton_descriptor_gather_y_offset(op), tt_result(op)->type);
  return load_padded(a, x, operand(a, descriptor)[VIEW_PADDING]);
}

static bool run_descriptor_store(actor *a, tt_op *op) {
  accesses x = accesses_in_view(a, tt_triton_descriptor_store_desc(op), tt_triton_descriptor_store_indices(op), ~0u);
  return store(a, x, operand(a, tt_triton_descriptor_store_src(op)));
}

static bool run_descriptor_scatter(actor *a, tt_op *op) {
  tt_value *source = tt_triton_descriptor_scatter_src(op);
  accesses x = accesses_of_rows(a, tt_triton_descriptor_scatter_desc(op), tt_triton_descriptor_scatter_x_offsets(op),
                                tt_triton_descriptor_scatter_y_offset(op), source->type);
  return store(a, x, operand(a, source));
}

static bool run_descriptor_reduce(actor *a, tt_op *op) {
  static const struct {
    update_kind kind;
    tt_scalar_op on_signed, on_unsigned, on_floats;
  } kinds[] = {
      [TT_REDUCE_ADD] = {EVALUATE, TT_EVAL_ADDI, TT_EVAL_ADDI, TT_EVAL_ADDF},
      [TT_REDUCE_MIN] = {EVALUATE, TT_EVAL_MINSI, TT_EVAL_MINUI, TT_EVAL_MINNUMF},
      [TT_REDUCE_MAX] = {EVALUATE, TT_EVAL_MAXSI, TT_EVAL_MAXUI, TT_EVAL_MAXNUMF},
      [TT_REDUCE_INC] = {.kind = INCREMENT},
      [TT_REDUCE_DEC] = {.kind = DECREMENT},
      [TT_REDUCE_AND] = {EVALUATE, TT_EVAL_ANDI, TT_EVAL_ANDI, TT_EVAL_ANDI},
      [TT_REDUCE_OR] = {EVALUATE, TT_EVAL_ORI, TT_EVAL_ORI, TT_EVAL_ORI},
      [TT_REDUCE_XOR] = {EVALUATE, TT_EVAL_XORI, TT_EVAL_XORI, TT_EVAL_XORI},
  };
  tt_value *descriptor = tt_triton_descriptor_reduce_desc(op);
  tt_type *element = descriptor->type->element->element;
  tt_reduce_kind kind = tt_triton_descriptor_reduce_kind(op);
  tt_scalar_op on_integers = element->signedness == TT_UNSIGNED ? kinds[kind].on_unsigned : kinds[kind].on_signed;
  update u = {kinds[kind].kind, tt_is_float_like(element) ? kinds[kind].on_floats : on_integers,
              operand(a, tt_triton_descriptor_reduce_src(op)), NULL};
  return update_atomically(a, accesses_in_view(a, descriptor, tt_triton_descriptor_reduce_indices(op), ~0u), u, NULL);
}

// Pointers

static bool load_through(actor *a, tt_value *pointers, tt_value *mask, tt_value *other, bool is_volatile) {
  size_t size = sizeof(uint64_t) * (size_t)a->ins->out->size;
  if (other)
    memcpy(result_at(a, 0), operand(a, other), size);
  else if (mask)
    memset(result_at(a, 0), 0, size);
  accesses x = accesses_through(a, pointers, mask, tt_result(a->ins->op)->type);
  return load(a, x, result_at(a, 0)) && (!is_volatile || poll(a));
}

static bool run_load(actor *a, tt_op *op) {
  tt_value *ptr = tt_triton_load_ptr(op);
  if (!tt_is_block_pointer(ptr->type))
    return load_through(a, ptr, tt_triton_load_mask(op), tt_triton_load_other(op), tt_triton_load_is_volatile(op));
  accesses x = accesses_in_view(a, ptr, TT_NO_VALUES, set_of(tt_triton_load_boundary_check(op)));
  return load_padded(a, x, tt_triton_load_padding(op));
}

static bool run_store(actor *a, tt_op *op) {
  tt_value *ptr = tt_triton_store_ptr(op), *value = tt_triton_store_value(op);
  accesses x = tt_is_block_pointer(ptr->type)
                   ? accesses_in_view(a, ptr, TT_NO_VALUES, set_of(tt_triton_store_boundary_check(op)))
                   : accesses_through(a, ptr, tt_triton_store_mask(op), value->type);
  return store(a, x, operand(a, value));
}

static bool run_thread_load(actor *a, tt_op *op) {
  return load_through(a, tt_simt_load_address(op), tt_simt_load_mask(op), tt_simt_load_other(op),
                      tt_simt_load_is_volatile(op));
}

static bool run_thread_store(actor *a, tt_op *op) {
  tt_value *value = tt_simt_store_value(op);
  return store(a, accesses_through(a, tt_simt_store_address(op), tt_simt_store_mask(op), value->type),
               operand(a, value));
}

static bool run_atomic(actor *a, tt_op *op) {
  static const tt_scalar_op ops[TT_ATOMIC_EXCH + 1] = {
      [TT_ATOMIC_AND] = TT_EVAL_ANDI,  [TT_ATOMIC_OR] = TT_EVAL_ORI,     [TT_ATOMIC_XOR] = TT_EVAL_XORI,
      [TT_ATOMIC_ADD] = TT_EVAL_ADDI,  [TT_ATOMIC_FADD] = TT_EVAL_ADDF,  [TT_ATOMIC_MAX] = TT_EVAL_MAXSI,
      [TT_ATOMIC_MIN] = TT_EVAL_MINSI, [TT_ATOMIC_UMAX] = TT_EVAL_MAXUI, [TT_ATOMIC_UMIN] = TT_EVAL_MINUI};
  bool on_tiles = op->kind == TT_TRITON_ATOMIC_RMW;
  tt_atomic_kind kind = on_tiles ? tt_triton_atomic_rmw_atomic_rmw_op(op) : tt_simt_atomic_rmw_kind(op);
  tt_value *mask = on_tiles ? tt_triton_atomic_rmw_mask(op) : tt_simt_atomic_rmw_mask(op);
  accesses x = accesses_through(a, op->operands[0], mask, tt_result(op)->type);
  update u = {kind == TT_ATOMIC_EXCH ? EXCHANGE : EVALUATE, ops[kind], operand_at(a, 1), NULL};
  return update_atomically(a, x, u, result_at(a, 0));
}

static bool run_compare_and_swap(actor *a, tt_op *op) {
  tt_value *mask = op->kind == TT_SIMT_ATOMIC_CAS ? tt_simt_atomic_cas_mask(op) : NULL;
  update u = {COMPARE_AND_SWAP, TT_EVAL_NONE, operand_at(a, 2), operand_at(a, 1)};
  return update_atomically(a, accesses_through(a, op->operands[0], mask, tt_result(op)->type), u, result_at(a, 0));
}

static bool prepare_runs(decoder *d, instruction *ins) {
  tt_op *op = ins->op;
  tt_type *pointers = op->operands[0]->type, *values = (op->num_results ? tt_result(op) : op->operands[1])->type;
  (void)d;
  if (tt_is_block_pointer(pointers))
    return ins->in->size == tt_words_of(pointers) ||
           tt_op_error(op, "a block pointer can be used only directly in a function on tensors");
  int64_t count = tt_words_of(pointers), bytes = count ? tt_words_of(values) / count * tt_element_bytes(values) : 0;
  return (tt_is_power_of_two(bytes) && bytes <= MAX_RUN_BYTES && tt_words_of(values) % count == 0) ||
         tt_op_error(op, "%s must access 1, 2, 4, 8 or 16 bytes at each address", op->info->name);
}

static bool run_hint(actor *a, tt_op *op) {
  (void)a, (void)op;
  return true;
}

const meaning tt_memory_meanings[] = {
    {TT_TRITON_LOAD, run_load, ANY_LEVEL, prepare_runs},
    {TT_TRITON_STORE, run_store, ANY_LEVEL, prepare_runs},
    {TT_TRITON_PREFETCH, run_hint, ANY_LEVEL, NULL},
    {TT_TRITON_ATOMIC_RMW, run_atomic, ANY_LEVEL, prepare_runs},
    {TT_TRITON_ATOMIC_CAS, run_compare_and_swap, ANY_LEVEL, prepare_runs},
    {TT_TRITON_MAKE_TENSOR_PTR, run_make_tensor_ptr, TILE_LEVEL, NULL},
    {TT_TRITON_ADVANCE, run_advance, TILE_LEVEL, NULL},
    {TT_TRITON_MAKE_TENSOR_DESCRIPTOR, run_make_descriptor, TILE_LEVEL, NULL},
    {TT_TRITON_DESCRIPTOR_LOAD, run_descriptor_load, TILE_LEVEL, NULL},
    {TT_TRITON_DESCRIPTOR_GATHER, run_descriptor_load, TILE_LEVEL, NULL},
    {TT_TRITON_DESCRIPTOR_STORE, run_descriptor_store, TILE_LEVEL, NULL},
    {TT_TRITON_DESCRIPTOR_SCATTER, run_descriptor_scatter, TILE_LEVEL, NULL},
    {TT_TRITON_DESCRIPTOR_REDUCE, run_descriptor_reduce, TILE_LEVEL, NULL},
    {TT_SIMT_LOAD, run_thread_load, THREAD_LEVEL, prepare_runs},
    {TT_SIMT_STORE, run_thread_store, THREAD_LEVEL, prepare_runs},
    {TT_SIMT_ATOMIC_RMW, run_atomic, THREAD_LEVEL, prepare_runs},
    {TT_SIMT_ATOMIC_CAS, run_compare_and_swap, THREAD_LEVEL, prepare_runs},
    {0},
};
