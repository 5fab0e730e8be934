// Memory that an arena takes from the system in whole pages, for a model's weights and for the text that holds them.

#ifndef TT_SUPPORT_PAGES_H
#define TT_SUPPORT_PAGES_H

#include "tt/Support/Arena.h"

/// Zeroed, and aligned to a cache line. A large array gets huge pages.
void *tt_arena_alloc_aligned(tt_arena *arena, size_t size);
/// The contents of a large regular file, read-only and terminated. NULL for any other path.
const char *tt_arena_map_file(tt_arena *arena, const char *path, size_t *size);
/// The arena will free a block from malloc.
void tt_arena_adopt(tt_arena *arena, void *block);
/// Lets go of the pages of a mapped file between two addresses. They come back when they are read again.
void tt_release_mapped(const char *begin, const char *end);

#endif
