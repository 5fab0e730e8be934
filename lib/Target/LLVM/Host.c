// Asks LLVM about this machine's processor, and loads objects for it with ORC.

#include "Library/Host.h"
#include "tt/Target/LLVM/Compile.h"

#include <dlfcn.h>
#include <stdlib.h>

struct tt_llvm_object {
  const tt_host_library *host;
  void *loaded;
  tt_arena arena;
};

static const tt_host_library *open_host(tt_arena *arena, tt_error *error) {
  void *library = dlopen(tt_installed_file(arena, TT_HOST_LLVM), RTLD_LAZY);
  const tt_host_library *host = library ? dlsym(library, "tt_host") : NULL;
  if (!host)
    tt_fail(error, "cannot load the code generator: %s", dlerror());
  return host;
}

static const char *keep(tt_arena *arena, char *text) {
  const char *copy = tt_arena_printf(arena, "%s", text);
  free(text);
  return copy;
}

bool tt_llvm_describe_host(tt_arena *arena, tt_llvm_machine *machine, tt_error *error) {
  const tt_host_library *host = open_host(arena, error);
  if (host)
    *machine = (tt_llvm_machine){keep(arena, host->triple()), keep(arena, host->processor()),
                                 keep(arena, host->features()), .is_host = true};
  return host;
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
  object->host = open_host(&arena, error);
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
  return unless_failed(address, message, error);
}

void tt_llvm_unload(tt_llvm_object *object) {
  if (object->loaded)
    object->host->unload(object->loaded);
  tt_arena arena = object->arena;
  tt_arena_free(&arena);
}
