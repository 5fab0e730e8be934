// The one copy of stb_ds's functions.

#include "tt/Support/Memory.h"

#include <stdlib.h>

#define STBDS_REALLOC(context, memory, size) tt_allocated(realloc(memory, size))
#define STBDS_FREE(context, memory) free(memory)
#define STB_DS_IMPLEMENTATION
#include <stb_ds.h>
