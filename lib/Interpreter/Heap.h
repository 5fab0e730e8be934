// The tensors and memrefs of whole programs, which may be large and of dynamic shape. Such a value is one word in a
// frame: the handle of an array, which is a strided view of a storage. Arrays never change, and a tensor's is dense.

#ifndef TT_INTERPRETER_HEAP_H
#define TT_INTERPRETER_HEAP_H

#include "Engine.h"

#include <inttypes.h>

typedef enum storage_kind {
  TENSOR_STORAGE,
  ALLOCATED_STORAGE, // until memref.dealloc
  DEVICE_STORAGE,    // until gpu.dealloc
  STACK_STORAGE,     // until its scope ends
  WORKGROUP_STORAGE,
  CONSTANT_STORAGE,
  LASTING_STORAGE, // arguments, globals, and the buffers of tensors
} storage_kind;

typedef struct storage {
  storage_kind kind;
  uint8_t *bytes;
  int64_t size;
  const tt_op *made_by, *freed_by;
  uint64_t serial;
  bool is_borrowed, marked;
  int depth;      // of a stack storage's scope, from 1; 0 if that is not tracked
  uint64_t scope; // its serial number
  // A small update of a tensor takes over its bytes. The old storage keeps what was overwritten, in case it is read.
  struct storage *newer, *older;
  struct overwritten {
    int64_t at;
    uint64_t bits;
    int size;
  } * journal;
  int64_t debt;            // elements in the journals that lead here
  struct history *history; // of accesses by a kernel's threads
  int granule;
  uint64_t writing_task, reading_task; // the last of each, or 0
} storage;

/// An element is a number, a complex number or a vector: `words` numbers of `bytes` each.
typedef struct element_format {
  tt_scalar_type type;
  int words, bytes;
  bool is_complex;
} element_format;

typedef struct array {
  storage *storage;
  element_format element;
  int64_t start;  // in bytes
  int64_t offset; // from there, in elements
  int rank;
  bool marked;
  int64_t *sizes, *strides;
} array;

/// An array on the C stack.
typedef struct view {
  array array;
  int64_t sizes[TT_MAX_DIMS], strides[TT_MAX_DIMS];
} view;

/// Asynchronous work. Its token is its place in the heap's list, from 1.
typedef struct task {
  const tt_op *op;
  const uint64_t *dependencies;
  int count;
  bool is_done;
  uint64_t stamp; // the heap's, if the running task depends on this one
} task;

typedef struct heap {
  task *tasks;
  uint64_t task, stamp; // the one that runs, or 0
  int64_t settled;      // tasks, all of which are done
  array **arrays;       // by handle
  int *unused;
  storage **storages;
  uint64_t *pinned; // handles that live as long as the run
  int64_t budget;   // bytes until the next collection
  uint64_t *scopes, last_scope, last_storage;
  tt_map globals; // to 1 more than a place in `pinned`
  const tt_op *first_leak;
  int64_t leaks;
} heap;

// Heap.c. A function that makes an array puts its handle at `place`, which is in a frame. It may first free all that
// no frame refers to. NULL means a fault.

element_format tt_element_format(tt_type *element);
/// A dense array in new storage.
array *tt_new_array(actor *a, int lane, uint64_t *place, storage_kind kind, tt_type *element, int rank,
                    const int64_t *sizes);
/// Like tt_new_array, but for the host's memory.
array *tt_borrow_array(actor *a, uint64_t *place, storage_kind kind, tt_type *element, const tt_host_value *value);
/// An array like `model`, in the same storage.
array *tt_new_view(actor *a, uint64_t *place, const array *model);
/// A dense copy.
array *tt_copy_array(actor *a, int lane, uint64_t *place, storage_kind kind, const array *source);
/// A tensor equal to `old`, of which the caller will overwrite about `count` elements.
array *tt_new_version(actor *a, int lane, uint64_t *place, const array *old, int64_t count);
/// Keeps the array of a symbol or a constant, under `key`.
void tt_pin_array(actor *a, const void *key, uint64_t handle);
bool tt_find_pinned(const heap *h, const void *key, uint64_t *handle);
bool tt_free_array(actor *a, int lane, uint64_t handle, storage_kind kind);
/// Gives new storage the contents that a program must not rely on. Returns `x`, which may be NULL.
array *tt_poison_array(actor *a, array *x);
/// Reports what is still allocated, other than under `results`.
bool tt_check_leaks(machine *m, const uint64_t *results, int count);
void tt_free_heap(heap *h);
handler tt_run_enter_scope, tt_run_leave_scope;

/// The bytes at an address from memref.extract_aligned_pointer_as_index, or NULL if they are in no live storage.
uint8_t *tt_bytes_in_storage(const heap *h, uint64_t address, int size);

/// For its shape.
array *tt_array_of(actor *a, int lane, uint64_t handle);
/// For its elements.
array *tt_open_array(actor *a, int lane, uint64_t handle);
/// Faults if the storage has ended.
bool tt_open_storage(actor *a, int lane, storage *s);

static inline bool is_array(tt_type *type) { return tt_is_any_tensor(type) || tt_is_any_memref(type); }
static inline bool is_number(tt_type *type) { return !tt_is_shaped(type) && tt_is_number_like(type); }
static inline uint64_t *result_place(const actor *a, int lane) { return result_at(a, 0) + lane; }

static inline array *shape_operand(actor *a, int lane, const tt_value *value) {
  return tt_array_of(a, lane, operand(a, value)[lane]);
}
static inline array *array_operand(actor *a, int lane, const tt_value *value) {
  return tt_open_array(a, lane, operand(a, value)[lane]);
}
static inline int64_t index_operand(const actor *a, int lane, const tt_value *value) {
  return signed_operand(a, value, lane);
}

static inline int64_t mixed_operand(const actor *a, int lane, tt_mixed m) {
  return m.value ? index_operand(a, lane, m.value) : m.number;
}

static inline int64_t count_of(int rank, const int64_t *sizes) {
  uint64_t count = 1;
  for (int dim = 0; dim < rank; dim++)
    count *= (uint64_t)sizes[dim];
  return (int64_t)count;
}
/// Steps through a shape in row-major order. False when it wraps to zero.
static inline bool next_index(int rank, const int64_t *sizes, int64_t *index) {
  for (int dim = rank - 1; dim >= 0; index[dim--] = 0)
    if (++index[dim] < sizes[dim])
      return true;
  return false;
}
/// Wrong sizes and strides wrap around, and the access then finds that it is outside its storage.
static inline int64_t add_product(int64_t sum, int64_t x, int64_t y) {
  return (int64_t)((uint64_t)sum + (uint64_t)x * (uint64_t)y);
}
static inline int64_t offset_at(const array *x, const int64_t *index) {
  int64_t offset = x->offset;
  for (int dim = 0; dim < x->rank; dim++)
    offset = add_product(offset, index[dim], x->strides[dim]);
  return offset;
}
void tt_dense_strides(int rank, const int64_t *sizes, int64_t *strides);

// Accesses.c. An access names an element by its offset, and its words lie `step` apart.

typedef enum access_kind { READ, WRITE, ATOMIC } access_kind;

/// The checks and records that only some accesses need.
bool tt_check_access(actor *a, int lane, const array *x, int64_t at, access_kind kind, const uint64_t *words, int step);
/// Faults if a task that conflicts with the access is neither done nor a dependency.
bool tt_order_access(actor *a, int lane, storage *s, access_kind kind);
bool tt_check_index(actor *a, int lane, const array *x, const int64_t *index);
/// Faults unless the shapes are equal.
bool tt_check_sizes(actor *a, int lane, const array *x, int rank, const int64_t *sizes);
/// Faults unless an array has the sizes, strides and offset that its type promises.
bool tt_check_array_type(actor *a, int lane, const array *x, tt_type *type);
/// Whether every element lies in the storage, and can be accessed without tt_check_access.
bool tt_is_plain(const actor *a, const array *x, access_kind kind);
bool tt_copy_elements(actor *a, int lane, const array *to, const array *from);
bool tt_fill_array(actor *a, int lane, const array *x, const uint64_t *words, int step);
/// Faults unless the host may touch every element.
bool tt_as_host_value(actor *a, int lane, const array *x, access_kind kind, tt_host_value *value);

static inline uint8_t *access_element(actor *a, int lane, const array *x, int64_t offset, access_kind kind,
                                      const uint64_t *words, int step) {
  const storage *s = x->storage;
  int size = x->element.words * x->element.bytes;
  int64_t at = add_product(x->start, offset, size);
  bool is_plain = s->bytes && !s->reading_task && at >= 0 && at <= s->size - size && a->warp < 0 &&
                  (kind == READ || (!s->older && s->kind != CONSTANT_STORAGE));
  return is_plain || tt_check_access(a, lane, x, at, kind, words, step) ? s->bytes + at : NULL;
}

static inline void unpack_element(element_format f, const uint8_t *bytes, uint64_t *words, int step) {
  for (int i = 0; i < f.words; i++)
    words[i * step] = tt_truncate_bits(load_element(bytes + i * f.bytes, f.bytes), f.type.width);
}

static inline void pack_element(element_format f, uint8_t *bytes, const uint64_t *words, int step) {
  for (int i = 0; i < f.words; i++)
    store_element(bytes + i * f.bytes, f.bytes, words[i * step]);
}

static inline bool read_element(actor *a, int lane, const array *x, int64_t offset, uint64_t *words, int step) {
  const uint8_t *bytes = access_element(a, lane, x, offset, READ, NULL, 0);
  if (bytes)
    unpack_element(x->element, bytes, words, step);
  return bytes;
}

static inline bool write_element(actor *a, int lane, const array *x, int64_t offset, const uint64_t *words, int step) {
  uint8_t *bytes = access_element(a, lane, x, offset, WRITE, words, step);
  if (bytes)
    pack_element(x->element, bytes, words, step);
  return bytes;
}

// Views.c

void tt_begin_view(view *v, const array *x);
/// Keeps `size` elements of a dimension.
bool tt_narrow_view(actor *a, int lane, view *v, int dim, int64_t offset, int64_t size, int64_t stride);
void tt_sizes_of(actor *a, int lane, tt_type *type, tt_values dynamic, int64_t *sizes);
/// For an op whose last operands are an array and the indices of an element.
const array *tt_find_element(actor *a, int lane, int64_t *offset);
/// Valid until the next tt_scratch.
const int64_t *tt_map_operands(actor *a, int lane, tt_values operands);
int64_t tt_extreme_of_map(actor *a, int lane, tt_attr *map, tt_values operands, bool least);

// Allocations.c and Structured.c

array *tt_allocate(actor *a, int lane, uint64_t *place, storage_kind kind, tt_type *type, tt_values dynamic,
                   tt_values symbols);
/// For an op with inputs and inits. An init that is a tensor is copied to its result, which is returned.
const array *tt_open_operand(actor *a, int lane, int index);

/// Defines a handler that calls `function(a, op, lane)` for each active lane.
#define PER_LANE(name, function)                                                                                       \
  static bool name(actor *a, tt_op *op) {                                                                              \
    FOR_ACTIVE_LANES (lane, a)                                                                                         \
      if (!function(a, op, (int)lane))                                                                                 \
        return false;                                                                                                  \
    return true;                                                                                                       \
  }

#endif
