// An arena is a list of zeroed chunks, of which the newest is being handed out.

#include "tt/Support/Arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SIZE = 32 * 1024 };

struct tt_arena_chunk {
  struct tt_arena_chunk *next;
  max_align_t data[];
};

static char *add_chunk(tt_arena *arena, size_t size) {
  struct tt_arena_chunk *chunk = calloc(1, sizeof *chunk + size);
  if (!chunk)
    abort();
  chunk->next = arena->chunks;
  arena->chunks = chunk;
  return (char *)chunk->data;
}

void *tt_arena_alloc(tt_arena *arena, size_t size) {
  size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
  if (!arena->next || size > (size_t)(arena->end - arena->next)) {
    if (size > CHUNK_SIZE / 4)
      return add_chunk(arena, size);

    arena->next = add_chunk(arena, CHUNK_SIZE);
    arena->end = arena->next + CHUNK_SIZE;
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
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = tt_arena_alloc(arena, size);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

void tt_arena_free(tt_arena *arena) {
  for (struct tt_arena_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
    next = chunk->next;
    free(chunk);
  }
  *arena = (tt_arena){0};
}
