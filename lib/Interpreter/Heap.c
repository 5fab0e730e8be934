// Makes and frees arrays. Moving a value copies only its handle, so a collector finds the arrays in use by looking for
// handles in all frames. It never frees what the program must free itself without noting the leak.

#include "Heap.h"

#include "tt/Support/Memory.h"

static const uint64_t HANDLE_TAG = UINT64_C(0x7a5c) << 48;
static const int64_t MAX_STORAGE_BYTES = INT64_C(1) << 36;
enum { LEAST_BUDGET = 1 << 23, ARRAY_COST = 256, VERSION_COST = 16 };

element_format tt_element_format(tt_type *element) {
  bool is_complex = tt_is_complex(element);
  tt_scalar_type type = is_complex || tt_is_vector(element) ? element->element->scalar : element->scalar;
  type = type.width ? type : (tt_scalar_type){TT_INTEGER, 64};
  return (element_format){type, (int)tt_words_of(element), tt_stored_bytes(type), is_complex};
}

void tt_dense_strides(int rank, const int64_t *sizes, int64_t *strides) {
  for (int dim = rank - 1; dim >= 0; dim--)
    strides[dim] = dim == rank - 1 ? 1 : add_product(0, strides[dim + 1], sizes[dim + 1]);
}

static array *find_array(const heap *h, uint64_t handle) {
  return handle - HANDLE_TAG < arrlenu(h->arrays) ? h->arrays[handle - HANDLE_TAG] : NULL;
}

// Collecting

static void mark(heap *h, const uint64_t *words, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    array *x = find_array(h, words[i]);
    if (!x)
      continue;
    x->marked = true;
    for (storage *s = x->storage; s && !s->marked; s = s->newer)
      s->marked = true;
  }
  h->budget += count * (int64_t)sizeof(uint64_t);
}

static void release_bytes(storage *s) {
  if (!s->is_borrowed)
    free(s->bytes);
  free(s->history);
  arrfree(s->journal);
  s->bytes = NULL;
  s->history = NULL;
}

static void sweep_storages(heap *h) {
  for (int i = 0; i < arrlen(h->storages); i++)
    if (!h->storages[i]->marked && h->storages[i]->newer)
      h->storages[i]->newer->older = NULL;
  int kept = 0;
  for (int i = 0; i < arrlen(h->storages); i++) {
    storage *s = h->storages[i];
    if (s->marked) {
      s->marked = false;
      h->budget += s->bytes ? s->size : 0;
      h->storages[kept++] = s;
      continue;
    }
    if ((s->kind == ALLOCATED_STORAGE || s->kind == DEVICE_STORAGE) && !s->freed_by && !h->leaks++)
      h->first_leak = s->made_by;
    release_bytes(s);
    free(s);
  }
  arrsetlen(h->storages, (size_t)kept);
}

static void sweep(heap *h) {
  for (int i = 0; i < arrlen(h->arrays); i++) {
    if (h->arrays[i] && h->arrays[i]->marked) {
      h->arrays[i]->marked = false;
      h->budget += ARRAY_COST;
    } else if (h->arrays[i]) {
      free(h->arrays[i]);
      h->arrays[i] = NULL;
      arrput(h->unused, i);
    }
  }
  sweep_storages(h);
}

static void spend(machine *m, int64_t bytes) {
  heap *h = m->heap;
  if ((h->budget -= bytes + ARRAY_COST) > 0)
    return;
  h->budget = LEAST_BUDGET;
  for (const frame_header *f = m->frames; f; f = f->next)
    mark(h, f->words, f->size);
  mark(h, h->pinned, arrlen(h->pinned));
  sweep(h);
}

bool tt_check_leaks(machine *m, const uint64_t *results, int count) {
  heap *h = m->heap;
  mark(h, results, count);
  sweep(h);
  return !h->leaks || tt_op_error(h->first_leak, "leak: this buffer is never freed (%" PRId64 " in all)", h->leaks);
}

void tt_free_heap(heap *h) {
  sweep(h);
  arrfree(h->arrays);
  arrfree(h->unused);
  arrfree(h->storages);
  arrfree(h->pinned);
  arrfree(h->scopes);
  arrfree(h->tasks);
}

// Making

static array *add_array(heap *h, uint64_t *place, const array *model) {
  size_t list = sizeof(int64_t) * (size_t)model->rank;
  array *x = tt_allocated(malloc(sizeof(array) + 2 * list));
  *x = *model;
  x->sizes = (int64_t *)(x + 1);
  x->strides = x->sizes + x->rank;
  for (int dim = 0; dim < x->rank; dim++) {
    x->sizes[dim] = model->sizes[dim];
    x->strides[dim] = model->strides ? model->strides[dim] : 0;
  }
  if (!model->strides)
    tt_dense_strides(x->rank, x->sizes, x->strides);
  if (!arrlen(h->unused)) {
    arrput(h->unused, (int)arrlen(h->arrays));
    arrput(h->arrays, NULL);
  }
  int index = arrpop(h->unused);
  *place = HANDLE_TAG + (uint64_t)index;
  return h->arrays[index] = x;
}

static storage *add_storage(actor *a, storage_kind kind, uint8_t *bytes, int64_t size) {
  heap *h = a->machine->heap;
  storage *s = tt_allocated(malloc(sizeof(storage)));
  *s = (storage){.kind = kind, .bytes = bytes, .size = size, .made_by = a->ins->op, .serial = ++h->last_storage};
  if (kind == STACK_STORAGE && a->warp < 0 && (s->depth = (int)arrlen(h->scopes)))
    s->scope = arrlast(h->scopes);
  arrput(h->storages, s);
  return s;
}

/// Storages are listed in the order of their serial numbers.
uint8_t *tt_bytes_in_storage(const heap *h, uint64_t address, int size) {
  int64_t low = 0, high = arrlen(h->storages), offset = (int64_t)tt_truncate_bits(address, 40);
  while (low < high) {
    int64_t middle = (low + high) / 2;
    const storage *s = h->storages[middle];
    if (s->serial == address >> 40)
      return s->bytes && !s->freed_by && s->kind != TENSOR_STORAGE && offset + size <= s->size ? s->bytes + offset
                                                                                               : NULL;
    *(s->serial < address >> 40 ? &low : &high) = middle + (s->serial < address >> 40);
  }
  return NULL;
}

static array *new_dense(actor *a, int lane, uint64_t *place, storage_kind kind, array model) {
  int64_t size = (int64_t)model.element.words * model.element.bytes;
  for (int dim = 0; dim < model.rank; dim++) {
    if (model.sizes[dim] < 0)
      return tt_fault(a, lane, "dimension %d cannot have the size %" PRId64, dim, model.sizes[dim]), NULL;
    if (__builtin_mul_overflow(size, model.sizes[dim], &size))
      size = INT64_MAX;
  }
  spend(a->machine, TT_MIN(size, MAX_STORAGE_BYTES));
  uint8_t *bytes = size <= MAX_STORAGE_BYTES ? calloc((size_t)size + 1, 1) : NULL;
  if (!bytes)
    return tt_fault(a, lane, "out of memory: %s needs %" PRId64 " bytes or more", a->ins->op->info->name, size), NULL;
  model.storage = add_storage(a, kind, bytes, size);
  return add_array(a->machine->heap, place, &model);
}

array *tt_new_array(actor *a, int lane, uint64_t *place, storage_kind kind, tt_type *element, int rank,
                    const int64_t *sizes) {
  return new_dense(a, lane, place, kind,
                   (array){.element = tt_element_format(element), .rank = rank, .sizes = (int64_t *)sizes});
}

array *tt_borrow_array(actor *a, uint64_t *place, storage_kind kind, tt_type *element, const tt_host_value *value) {
  array model = {.element = tt_element_format(element), .rank = value->rank, .offset = value->offset};
  model.sizes = (int64_t *)value->sizes;
  model.strides = (int64_t *)value->strides;
  int64_t last = value->strides ? value->offset : tt_host_count(value) - 1;
  for (int dim = 0; value->strides && dim < value->rank; dim++)
    last += TT_MAX((value->sizes[dim] - 1) * value->strides[dim], 0);
  int64_t size = tt_host_count(value) ? (last + 1) * model.element.words * model.element.bytes : 0;
  model.storage = add_storage(a, kind, value->data, size);
  model.storage->is_borrowed = true;
  return add_array(a->machine->heap, place, &model);
}

array *tt_new_view(actor *a, uint64_t *place, const array *model) {
  spend(a->machine, 0);
  return add_array(a->machine->heap, place, model);
}

array *tt_copy_array(actor *a, int lane, uint64_t *place, storage_kind kind, const array *source) {
  array *x = new_dense(a, lane, place, kind,
                       (array){.element = source->element, .rank = source->rank, .sizes = source->sizes});
  return x && tt_copy_elements(a, lane, x, source) ? x : NULL;
}

array *tt_new_version(actor *a, int lane, uint64_t *place, const array *old, int64_t count) {
  storage *s = old->storage;
  int64_t debt = s->debt + count + VERSION_COST;
  if (s->kind != TENSOR_STORAGE || debt > count_of(old->rank, old->sizes) / 2)
    return tt_copy_array(a, lane, place, TENSOR_STORAGE, old);
  spend(a->machine, count * (int64_t)sizeof(struct overwritten));
  array model = *old;
  model.storage = s->newer = add_storage(a, TENSOR_STORAGE, s->bytes, s->size);
  model.storage->older = s;
  model.storage->debt = debt;
  s->bytes = NULL;
  return add_array(a->machine->heap, place, &model);
}

void tt_pin_array(actor *a, const void *key, uint64_t handle) {
  heap *h = a->machine->heap;
  if (!tt_map_get(&h->globals, key)) {
    arrput(h->pinned, 0);
    tt_map_put(&h->globals, key, (void *)arrlen(h->pinned));
  }
  h->pinned[(ptrdiff_t)tt_map_get(&h->globals, key) - 1] = handle;
}

bool tt_find_pinned(const heap *h, const void *key, uint64_t *handle) {
  ptrdiff_t place = (ptrdiff_t)tt_map_get(&h->globals, key);
  if (place)
    *handle = h->pinned[place - 1];
  return place;
}

array *tt_poison_array(actor *a, array *x) {
  const tt_op *only = a->machine->options.poisoned;
  if (x && a->machine->poisons && (!only || tt_is_within(a->ins->op, only)))
    memset(x->storage->bytes, 0xff, (size_t)x->storage->size);
  return x;
}

// Using

/// Gives an overwritten tensor bytes of its own again.
static void restore(storage *old) {
  storage *s = old;
  while (s->newer)
    s = s->newer;
  uint8_t *bytes = tt_allocated(malloc((size_t)old->size + 1));
  memcpy(bytes, s->bytes, (size_t)old->size);
  while (s != old) {
    s = s->older;
    for (ptrdiff_t i = arrlen(s->journal); i--;)
      store_element(bytes + s->journal[i].at, s->journal[i].size, s->journal[i].bits);
  }
  arrfree(old->journal);
  old->bytes = bytes;
  old->newer->older = NULL;
  old->newer = NULL;
}

array *tt_array_of(actor *a, int lane, uint64_t handle) {
  array *x = find_array(a->machine->heap, handle);
  if (!x)
    tt_fault(a, lane, "%s uses a tensor or memref that is poison", a->ins->op->info->name);
  return x;
}

bool tt_open_storage(actor *a, int lane, storage *s) {
  const heap *h = a->machine->heap;
  const char *name = a->ins->op->info->name;
  if (s->newer)
    restore(s);
  if (s->freed_by)
    tt_fault(a, lane, "use after free: %s uses the buffer from line %d, which line %d has freed", name,
             s->made_by->line, s->freed_by->line);
  else if (s->depth && (s->depth > arrlen(h->scopes) || h->scopes[s->depth - 1] != s->scope))
    tt_fault(a, lane, "use after free: %s uses the stack buffer from line %d, whose scope has ended", name,
             s->made_by->line);
  else
    return !s->writing_task || h->task || tt_order_access(a, lane, s, READ);
  return false;
}

array *tt_open_array(actor *a, int lane, uint64_t handle) {
  array *x = tt_array_of(a, lane, handle);
  return x && tt_open_storage(a, lane, x->storage) ? x : NULL;
}

bool tt_free_array(actor *a, int lane, uint64_t handle, storage_kind kind) {
  array *x = tt_array_of(a, lane, handle);
  if (!x)
    return false;
  storage *s = x->storage;
  if (s->freed_by)
    return tt_fault(a, lane, "double free: line %d has already freed the buffer from line %d", s->freed_by->line,
                    s->made_by->line);
  if (s->kind != kind)
    return tt_fault(a, lane, "invalid free: %s cannot free the memory of %s at line %d", a->ins->op->info->name,
                    s->made_by->info->name, s->made_by->line);
  if (!tt_order_access(a, lane, s, WRITE))
    return false;
  s->freed_by = a->ins->op;
  release_bytes(s);
  return true;
}

bool tt_run_enter_scope(actor *a, tt_op *op) {
  (void)op;
  heap *h = a->machine->heap;
  arrput(h->scopes, ++h->last_scope);
  return true;
}

bool tt_run_leave_scope(actor *a, tt_op *op) {
  (void)op;
  (void)arrpop(a->machine->heap->scopes);
  return true;
}
