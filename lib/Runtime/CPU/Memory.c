// The memory of compiled code. Freed blocks stay with the thread that freed them, in lists by size, so a program that
// runs again takes no page faults and finds its buffers in the cache. Nothing leaks, even from a call that fails.

#include "State.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CLASSES_PER_DOUBLING = 4, HUGE_PAGE = 2 << 20 };
static const int64_t most_bytes = INT64_C(1) << 46;

/// The word before the memory that a caller gets points back at this header.
typedef struct memory_block {
  struct memory_block *next, *next_unused;
  int size_class;
  bool is_mapped;
} memory_block;

static size_t class_size(int size_class) {
  return (size_t)(CLASSES_PER_DOUBLING + size_class % CLASSES_PER_DOUBLING) << size_class / CLASSES_PER_DOUBLING;
}

static int class_of(size_t size) {
  int shift = tt_log2(size - 1) - tt_log2(CLASSES_PER_DOUBLING);
  return shift * CLASSES_PER_DOUBLING + (int)((size - 1) >> shift) - CLASSES_PER_DOUBLING + 1;
}

static void set_aside(tt_cpu_thread *thread, memory_block *block) {
  block->next_unused = thread->unused[block->size_class];
  thread->unused[block->size_class] = block;
}

static memory_block *take_block(tt_cpu_thread *thread, int size_class) {
  for (int c = size_class; c <= size_class + CLASSES_PER_DOUBLING; c++) {
    memory_block *block = thread->unused[c];
    if (block) {
      thread->unused[c] = block->next_unused;
      return block;
    }
  }
  size_t size = class_size(size_class);
  void *memory;
  // A buffer that only the device uses takes addresses here, and no memory.
  bool is_mapped = thread->cpu->offload && size >= HUGE_PAGE;
  if (is_mapped ? (memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                                 0)) == MAP_FAILED
                : posix_memalign(&memory, size >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, size))
    return NULL;
  if (size >= HUGE_PAGE)
    madvise(memory, size, MADV_HUGEPAGE);
  *(memory_block *)memory = (memory_block){.next = thread->blocks, .size_class = size_class, .is_mapped = is_mapped};
  return thread->blocks = memory;
}

void *tt_cpu_allocate(tt_cpu_thread *thread, int64_t size, int64_t alignment) {
  alignment = TT_MAX(alignment, CACHE_LINE);
  bool sane = size >= 0 && size < most_bytes && alignment < most_bytes;
  memory_block *block = sane ? take_block(thread, class_of((size_t)(size + alignment))) : NULL;
  if (!block) {
    tt_error error;
    tt_fail(&error, "cannot allocate %lld bytes", (long long)size);
    tt_cpu_fail(thread, error.message);
    return NULL;
  }
  char *memory = (char *)block + CACHE_LINE;
  memory += -(uintptr_t)memory % (uintptr_t)alignment;
  ((memory_block **)memory)[-1] = block;
  if (thread->cpu->offload)
    tt_note_allocation(thread, memory, size);
  return memory;
}

void tt_cpu_free(tt_cpu_thread *thread, void *memory) {
  if (memory && thread->cpu->offload)
    tt_note_free(thread, memory);
  if (memory)
    set_aside(thread, ((memory_block **)memory)[-1]);
}

void tt_recycle_memory(tt_cpu *cpu) {
  for (tt_cpu_thread *thread = cpu->threads; thread < cpu->threads + cpu->thread_count; thread++) {
    memset(thread->unused, 0, sizeof thread->unused);
    for (memory_block *block = thread->blocks; block; block = block->next)
      set_aside(thread, block);
  }
}

void tt_release_memory(tt_cpu_thread *thread) {
  for (memory_block *block; (block = thread->blocks);) {
    thread->blocks = block->next;
    if (block->is_mapped)
      munmap(block, class_size(block->size_class));
    else
      free(block);
  }
}

typedef struct copy {
  const int64_t *sizes, *to_strides, *from_strides;
  int64_t rank, bytes;
} copy;

#define COPY_EACH(bytes)                                                                                               \
  for (int64_t i = 0; i < count; i++)                                                                                  \
  memcpy(to + i * to_step, from + i * from_step, bytes)

static void copy_dimension(const copy *c, int64_t dim, char *to, const char *from) {
  int64_t count = c->sizes[dim], to_step = c->to_strides[dim] * c->bytes, from_step = c->from_strides[dim] * c->bytes;
  if (dim + 1 < c->rank)
    for (int64_t i = 0; i < count; i++)
      copy_dimension(c, dim + 1, to + i * to_step, from + i * from_step);
  else if (to_step == c->bytes && from_step == c->bytes)
    memmove(to, from, (size_t)(count * c->bytes));
  else if (c->bytes == sizeof(float))
    COPY_EACH(sizeof(float));
  else
    COPY_EACH((size_t)c->bytes);
}

static char *first_element(const uint64_t *memref, int64_t element_bytes) {
  return (char *)(uintptr_t)memref[0] + (int64_t)memref[1] * element_bytes;
}

void tt_cpu_copy(const uint64_t *to, const uint64_t *from, int64_t rank, int64_t capacity, int64_t element_bytes) {
  const int64_t *to_shape = (const int64_t *)to + 2, *from_shape = (const int64_t *)from + 2;
  copy c = {from_shape, to_shape + capacity, from_shape + capacity, rank, element_bytes};
  if (rank)
    copy_dimension(&c, 0, first_element(to, element_bytes), first_element(from, element_bytes));
  else
    memmove(first_element(to, element_bytes), first_element(from, element_bytes), (size_t)element_bytes);
}
