// An arena hands out zeroed memory and frees all of it at once. A zeroed tt_arena is ready for use.

#ifndef TT_SUPPORT_ARENA_H
#define TT_SUPPORT_ARENA_H

#include <stddef.h>

typedef struct tt_arena {
  struct tt_arena_chunk *chunks;
  char *next, *end;
} tt_arena;

/// Never returns NULL: like every container here, it aborts when the system has no memory left.
void *tt_arena_alloc(tt_arena *arena, size_t size);
void *tt_arena_copy(tt_arena *arena, const void *data, size_t size);
/// Copies `length` bytes and adds a terminator.
char *tt_arena_string(tt_arena *arena, const char *text, size_t length);
char *tt_arena_printf(tt_arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void tt_arena_free(tt_arena *arena);

#define TT_NEW(arena, type) ((type *)tt_arena_alloc(arena, sizeof(type)))
#define TT_NEW_ARRAY(arena, type, count) ((type *)tt_arena_alloc(arena, sizeof(type) * (size_t)(count)))

#endif
