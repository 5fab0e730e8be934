// Growable arrays (stb_ds: arrput, arrlen, arrfree), growable text, tables by id, and a map keyed by pointers.

#ifndef TT_SUPPORT_CONTAINERS_H
#define TT_SUPPORT_CONTAINERS_H

#include "tt/Support/Arena.h"

#include <stb_ds.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#define TT_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define TT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TT_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline bool tt_is_power_of_two(int64_t n) { return n > 0 && !(n & (n - 1)); }
/// Rounds down; `n` is positive.
static inline int tt_log2(uint64_t n) { return 63 - __builtin_clzll(n); }
static inline int64_t tt_align_up(int64_t n, int64_t alignment) { return (n + alignment - 1) / alignment * alignment; }

/// A zeroed tt_text is empty. After any append, `chars` is terminated.
typedef struct tt_text {
  char *chars;
} tt_text;

void tt_text_append(tt_text *text, const char *chars, size_t length);
void tt_text_puts(tt_text *text, const char *string);
void tt_text_printf(tt_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void tt_text_vprintf(tt_text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
void tt_text_free(tt_text *text);
static inline size_t tt_text_length(const tt_text *text) { return arrlenu(text->chars); }

/// Zeroed entries in an arena, which take memory only around those that are used. The ids of one function lie scattered
/// among those of its module, and a plain array for each function would cost the square of their number.
#define TT_TABLE(type) type **
#define TT_AT(table, id) (*(__typeof__(*(table)))tt_table_entry((void **)(table), sizeof **(table), id))

enum { TT_TABLE_PAGE = 128 }; // entries

/// For ids below `count`.
void *tt_new_table(tt_arena *arena, int count);
void *tt_add_table_page(void **pages, size_t entry_size, int id);

static inline void *tt_table_entry(void **pages, size_t entry_size, int id) {
  char *page = pages[(unsigned)id / TT_TABLE_PAGE];
  return (page ? page : (char *)tt_add_table_page(pages, entry_size, id)) + (unsigned)id % TT_TABLE_PAGE * entry_size;
}

/// Lives in its arena and needs no freeing: `tt_map map = {.arena = arena};`. It has no iteration, so that no output
/// can depend on addresses.
typedef struct tt_map {
  tt_arena *arena;
  struct tt_map_entry *entries;
} tt_map;

/// NULL for an absent key.
void *tt_map_get(const tt_map *map, const void *key);
void tt_map_put(tt_map *map, const void *key, const void *value);

#endif
