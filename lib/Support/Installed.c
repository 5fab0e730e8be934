// Finds the files that come with Tiletools, wherever the tree has been moved.

#include "tt/Support/File.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

/// NULL for the program itself.
static struct link_map *own_library(void) {
  static const char here = 0;
  Dl_info info;
  struct link_map *object = NULL;
  return dladdr1(&here, &info, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name ? object : NULL;
}

/// A library's name may be relative to a working folder that the process has left since, but its origin is not.
const char *tt_own_file(tt_arena *arena) {
  struct link_map *library = own_library();
  char path[PATH_MAX];
  const char *name = library && !dlinfo(library, RTLD_DI_ORIGIN, path)
                         ? tt_arena_printf(arena, "%s/%s", path, basename(library->l_name))
                         : "/proc/self/exe";
  return realpath(name, path) ? tt_arena_printf(arena, "%s", path) : name;
}

const char *tt_installed_file(tt_arena *arena, const char *name) {
  const char *own = tt_own_file(arena), *slash = strrchr(own, '/');
  return tt_arena_printf(arena, "%.*s%s%s", slash ? (int)(slash + 1 - own) : 0, own, own_library() ? "" : "../lib/",
                         name);
}
