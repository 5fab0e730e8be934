// The one copy of stb_ds's functions.

#include "tt/Support/Memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/// A model's text would else spend most of its time on page faults. A block this large is a mapping of its own, and the
/// advice covers all of it, so that it stays one and can grow without a copy.
static void *resize(void *memory, size_t size) {
  enum { ALWAYS_MAPPED = 32 << 20 };
  char *block = tt_allocated(realloc(memory, size));
  if (size >= ALWAYS_MAPPED) {
    size_t header = (uintptr_t)block % (uintptr_t)getpagesize();
    madvise(block - header, header + malloc_usable_size(block), MADV_HUGEPAGE);
  }
  return block;
}

#define STBDS_REALLOC(context, memory, size) resize(memory, size)
#define STBDS_FREE(context, memory) free(memory)
#define STB_DS_IMPLEMENTATION
#include <stb_ds.h>
