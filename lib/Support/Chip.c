#include "tt/Support/Chip.h"

#include "tt/Support/Containers.h"

#include <string.h>

static const tt_chip chips[] = {
    {.name = "sm_90a",
     .warp_size = 32,
     .shared_bytes = 227 * 1024,
     .matrix_loads = true,
     .matrix_stores = true,
     .atomic_add_bytes = 16},
};

const tt_chip *tt_find_chip(const char *name) {
  for (int i = 0; i < TT_COUNT(chips); i++)
    if (!strcmp(chips[i].name, name))
      return &chips[i];
  return NULL;
}
