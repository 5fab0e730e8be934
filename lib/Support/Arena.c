// An arena is a list of zeroed chunks, of which the newest is being handed out.

#include "tt/Support/Arena.h"

#include "tt/Support/Memory.h"
#include "tt/Support/Pages.h"

#include <fcntl.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_SIZE = 32 * 1024, CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

struct tt_arena_chunk {
  struct tt_arena_chunk *next;
  void *mapping; // of a file or a huge page, or NULL
  size_t mapped_size;
  void *adopted;
  int depth; // how many chunks are older
  max_align_t data[];
};

static char *add_chunk(tt_arena *arena, size_t size) {
  struct tt_arena_chunk *chunk = tt_allocated(calloc(1, sizeof *chunk + size));
  chunk->next = arena->chunks;
  chunk->depth = chunk->next ? chunk->next->depth + 1 : 0;
  arena->chunks = chunk;
  return (char *)chunk->data;
}

static char *add_huge_page(tt_arena *arena) {
  add_chunk(arena, 0);
  size_t size = arena->chunks->mapped_size = 2 * (size_t)HUGE_PAGE;
  char *page = arena->chunks->mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  page = tt_allocated(page == MAP_FAILED ? NULL : page);
  page += -(uintptr_t)page % HUGE_PAGE;
  madvise(page, HUGE_PAGE, MADV_HUGEPAGE);
  return page;
}

/// A large arena grows by huge pages: a walk over a large module would else spend most of its time on TLB misses.
static void grow(tt_arena *arena) {
  bool is_large = arena->chunks && arena->chunks->depth >= HUGE_PAGE / CHUNK_SIZE;
  arena->next = is_large ? add_huge_page(arena) : add_chunk(arena, CHUNK_SIZE);
  arena->end = arena->next + (is_large ? HUGE_PAGE : CHUNK_SIZE);
}

void *tt_arena_alloc(tt_arena *arena, size_t size) {
#ifdef TT_LIBFUZZER // so that AddressSanitizer sees where each allocation ends
  if (size)
    return add_chunk(arena, size);
#endif
  size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
  if (!arena->next || size > (size_t)(arena->end - arena->next)) {
    if (size > CHUNK_SIZE / 4)
      return add_chunk(arena, size);
    grow(arena);
  }
  arena->next += size;
  return arena->next - size;
}

void *tt_arena_copy(tt_arena *arena, const void *data, size_t size) {
  void *copy = tt_arena_alloc(arena, size);
  return size ? memcpy(copy, data, size) : copy;
}

char *tt_arena_string(tt_arena *arena, const char *text, size_t length) {
  char *copy = tt_arena_alloc(arena, length + 1);
  return length ? memcpy(copy, text, length) : copy;
}

char *tt_arena_printf(tt_arena *arena, const char *format, ...) {
  char brief[128];
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(brief, sizeof brief, format, arguments) + 1;
  va_end(arguments);
  if (size <= sizeof brief)
    return tt_arena_copy(arena, brief, size);
  char *text = tt_arena_alloc(arena, size);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

void *tt_arena_alloc_aligned(tt_arena *arena, size_t size) {
  size_t alignment = size < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE;
  char *memory = tt_arena_alloc(arena, size + alignment);
  memory += -(uintptr_t)memory % alignment;
  if (size >= HUGE_PAGE)
    madvise(memory, size - size % HUGE_PAGE, MADV_HUGEPAGE);
  return memory;
}

/// The file lies over the start of a mapping of zeros, which is a byte longer.
const char *tt_arena_map_file(tt_arena *arena, const char *path, size_t *size) {
  struct stat status;
  int file = path && !stat(path, &status) && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0)
    return NULL;
  *size = fstat(file, &status) ? 0 : (size_t)status.st_size;
  char *text = *size < HUGE_PAGE ? MAP_FAILED : mmap(NULL, *size + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (text != MAP_FAILED) {
    add_chunk(arena, 0);
    arena->chunks->mapping = text;
    arena->chunks->mapped_size = *size + 1;
    text = mmap(text, *size, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0);
  }
  close(file);
  return text == MAP_FAILED ? NULL : text;
}

void tt_arena_adopt(tt_arena *arena, void *block) {
  add_chunk(arena, 0);
  arena->chunks->adopted = block;
}

void tt_release_mapped(const char *begin, const char *end) {
  uintptr_t page = (uintptr_t)getpagesize();
  begin -= (uintptr_t)begin % page;
  end -= (uintptr_t)end % page;
  madvise((void *)begin, (size_t)(end - begin), MADV_DONTNEED);
}

void tt_arena_free(tt_arena *arena) {
  for (struct tt_arena_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
    next = chunk->next;
    if (chunk->mapping)
      munmap(chunk->mapping, chunk->mapped_size);
    free(chunk->adopted);
    free(chunk);
  }
  *arena = (tt_arena){0};
}
