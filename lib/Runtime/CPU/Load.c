// Loads a binary for this machine's processor: its object, linked with the runtime and with its constants.

#include "tt/Runtime/Load.h"

#include "tt/Support/Containers.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

const char *tt_constants_symbol(tt_arena *arena, const void *constants, size_t size) {
  return tt_arena_printf(arena, "tt_constants_%016" PRIx64, (uint64_t)XXH3_64bits(constants, size));
}

tt_cpu_object *tt_cpu_load(const tt_binary *binary, tt_error *error) {
  const char *target = binary->target;
  if (strcspn(target, "+") != strlen(TT_CPU_TARGET) || strncmp(target, TT_CPU_TARGET, strlen(TT_CPU_TARGET)) != 0)
    return tt_fail(error, "this binary is for %s, not for the CPU", target), NULL;
  if (!tt_check_processor(target, error))
    return NULL;
  tt_arena arena = {0};
  tt_cpu_symbol *symbols = NULL;
  for (const tt_cpu_symbol *symbol = tt_cpu_symbols; symbol->name; symbol++)
    arrput(symbols, *symbol);
  if (binary->constants_size) {
    const char *name = tt_constants_symbol(&arena, binary->constants, binary->constants_size);
    arrput(symbols, ((tt_cpu_symbol){name, (void (*)(void))binary->constants}));
  }
  arrput(symbols, (tt_cpu_symbol){0});
  tt_cpu_object *object = tt_link_object(binary->object, binary->object_size, symbols, error);
  arrfree(symbols);
  tt_arena_free(&arena);
  return object;
}
