#include "tt/Support/Memory.h"

#include <stdio.h>
#include <stdlib.h>

void *tt_allocated(void *memory) {
  if (memory)
    return memory;
  fputs("tiletools: error: out of memory\n", stderr);
  abort();
}
