// Text on stb_ds arrays, paged tables, and pointer maps on uthash.

#include "tt/Support/Containers.h"

#include <stdio.h>
#include <string.h>

static unsigned hash_pointer(const void *key) {
  uint64_t bits;
  memcpy(&bits, key, sizeof bits);
  return (unsigned)((bits * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
}

#define HASH_FUNCTION(key, length, hash) ((hash) = hash_pointer(key))
#define uthash_malloc(size) tt_arena_alloc(map->arena, size)
#define uthash_free(pointer, size)
#include <uthash.h>

/// Lengthens the text, and returns the new part.
static char *extend(tt_text *text, size_t length) {
  char *end = arraddnptr(text->chars, length + 1);
  end[length] = '\0';
  stbds_header(text->chars)->length--;
  return end;
}

void tt_text_append(tt_text *text, const char *chars, size_t length) {
  char *end = extend(text, length);
  if (length)
    memcpy(end, chars, length);
}

void tt_text_puts(tt_text *text, const char *string) { tt_text_append(text, string, strlen(string)); }

void tt_text_vprintf(tt_text *text, const char *format, va_list arguments) {
  char small[128];
  va_list again;
  va_copy(again, arguments);
  size_t length = (size_t)vsnprintf(small, sizeof small, format, arguments);
  if (length < sizeof small)
    tt_text_append(text, small, length);
  else
    vsnprintf(extend(text, length), length + 1, format, again);
  va_end(again);
}

void tt_text_printf(tt_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  tt_text_vprintf(text, format, arguments);
  va_end(arguments);
}

void tt_text_free(tt_text *text) { arrfree(text->chars); }

/// The arena stands before the list of pages.
void *tt_new_table(tt_arena *arena, int count) {
  void **list = TT_NEW_ARRAY(arena, void *, 2 + count / TT_TABLE_PAGE);
  list[0] = arena;
  return list + 1;
}

void *tt_add_table_page(void **pages, size_t entry_size, int id) {
  return pages[id / TT_TABLE_PAGE] = tt_arena_alloc(pages[-1], entry_size * TT_TABLE_PAGE);
}

struct tt_map_entry {
  const void *key, *value;
  UT_hash_handle hh;
};

static struct tt_map_entry *find(const tt_map *map, const void *key) {
  struct tt_map_entry *entry;
  HASH_FIND_PTR(map->entries, &key, entry);
  return entry;
}

void *tt_map_get(const tt_map *map, const void *key) {
  struct tt_map_entry *entry = find(map, key);
  return entry ? (void *)entry->value : NULL;
}

void tt_map_put(tt_map *map, const void *key, const void *value) {
  struct tt_map_entry *entry = find(map, key);
  if (!entry) {
    entry = TT_NEW(map->arena, struct tt_map_entry);
    entry->key = key;
    HASH_ADD_PTR(map->entries, key, entry);
    if (HASH_COUNT(map->entries) > map->entries->hh.tbl->num_buckets) // uthash would wait for chains of ten
      HASH_EXPAND_BUCKETS(hh, map->entries->hh.tbl, unused);
  }
  entry->value = value;
}
