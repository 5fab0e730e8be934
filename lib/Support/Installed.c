// Finds the files that come with Tiletools, wherever the tree has been moved.

#include "tt/Support/File.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

/// Empty for the program itself.
static const char *library_name(void) {
  static const char here = 0;
  Dl_info info;
  struct link_map *object = NULL;
  return dladdr1(&here, &info, (void **)&object, RTLD_DL_LINKMAP) ? object->l_name : "";
}

const char *tt_own_file(tt_arena *arena) {
  char path[PATH_MAX];
  const char *name = library_name();
  return tt_arena_printf(arena, "%s", realpath(*name ? name : "/proc/self/exe", path) ? path : name);
}

const char *tt_installed_file(tt_arena *arena, const char *name) {
  const char *own = tt_own_file(arena), *slash = strrchr(own, '/');
  return tt_arena_printf(arena, "%.*s%s%s", slash ? (int)(slash + 1 - own) : 0, own, *library_name() ? "" : "../lib/",
                         name);
}
