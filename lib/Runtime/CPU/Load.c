// Loads objects for this machine's processor, with LLVM's ORC.

#include "tt/Runtime/Load.h"

#include "tt/Support/File.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct tt_llvm_object {
  const tt_host_library *host;
  void *loaded;
  bool is_large; // so memory counts for more than the time to load
  tt_arena arena;
};

const tt_host_library *tt_open_host_library(tt_arena *arena, tt_error *error) {
  void *library = dlopen(tt_installed_file(arena, TT_HOST_LLVM), RTLD_LAZY);
  const tt_host_library *host = library ? dlsym(library, "tt_host") : NULL;
  if (!host)
    tt_fail(error, "cannot load the code generator: %s", dlerror());
  return host;
}

void tt_open_host_library_early(void) {
  tt_arena arena = {0};
  const tt_host_library *host = tt_open_host_library(&arena, &(tt_error){0}); // who needs it reports a failure
  if (host) {
    host->initialize();
    host->shrink();
  }
  tt_arena_free(&arena);
}

static void *unless_failed(void *result, char *message, tt_error *error) {
  if (message)
    tt_fail(error, "cannot load the machine code: %s", message);
  free(message);
  return result;
}

tt_llvm_object *tt_llvm_load(const void *bytes, size_t size, const tt_cpu_symbol *symbols, tt_error *error) {
  tt_arena arena = {0};
  tt_llvm_object *object = TT_NEW(&arena, tt_llvm_object);
  char *message = NULL;
  object->host = tt_open_host_library(&arena, error);
  object->arena = arena;
  bool ok = object->host && (object->loaded = object->host->load(bytes, size, &message));
  for (; ok && symbols->name; symbols++)
    ok = object->host->define(object->loaded, symbols->name, symbols->address, &message);
  if (!ok)
    tt_llvm_unload(object);
  return unless_failed(ok ? object : NULL, message, error);
}

void *tt_llvm_find(tt_llvm_object *object, const char *name, tt_error *error) {
  char *message = NULL;
  void *address = object->host->find(object->loaded, name, &message);
  if (object->is_large)
    object->host->shrink();
  return unless_failed(address, message, error);
}

void tt_llvm_unload(tt_llvm_object *object) {
  if (object->loaded)
    object->host->unload(object->loaded);
  tt_arena arena = object->arena;
  tt_arena_free(&arena);
}

static bool check_extensions(const char *target, tt_arena *arena, tt_error *error) {
  if (strcspn(target, "+") != strlen(TT_CPU_TARGET) || strncmp(target, TT_CPU_TARGET, strlen(TT_CPU_TARGET)) != 0)
    return tt_fail(error, "this binary is for %s, not for the CPU", target);
  const tt_host_library *host = tt_open_host_library(arena, error);
  if (!host)
    return false;
  char *features = host->features();
  const char *present = tt_arena_printf(arena, "%s,", features);
  free(features);
  for (const char *at = target; (at = strchr(at, '+')); at++) {
    int length = (int)strcspn(at + 1, "+");
    if (!strstr(present, tt_arena_printf(arena, "+%.*s,", length, at + 1)))
      return tt_fail(error, "this binary is for a processor with %.*s, which this one lacks: compile it again here",
                     length, at + 1);
  }
  return true;
}

const char *tt_constants_symbol(tt_arena *arena, const void *constants, size_t size) {
  return tt_arena_printf(arena, "tt_constants_%016" PRIx64, (uint64_t)XXH3_64bits(constants, size));
}

tt_llvm_object *tt_cpu_load(const tt_binary *binary, tt_error *error) {
  tt_arena arena = {0};
  bool fits = check_extensions(binary->target, &arena, error);
  tt_arena_free(&arena);
  tt_llvm_object *object = fits ? tt_llvm_load(binary->object, binary->object_size, tt_cpu_symbols, error) : NULL;
  if (!object || !binary->constants_size)
    return object;
  object->is_large = true;
  object->host->shrink();
  char *message = NULL;
  const char *symbol = tt_constants_symbol(&object->arena, binary->constants, binary->constants_size);
  if (object->host->define(object->loaded, symbol, (void (*)(void))binary->constants, &message))
    return object;
  tt_llvm_unload(object);
  return unless_failed(NULL, message, error);
}
