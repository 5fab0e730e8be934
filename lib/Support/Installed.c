// Finds the files that come with Tiletools, wherever the tree has been moved.

#include "tt/Support/File.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

const char *tt_installed_file(tt_arena *arena, const char *name) {
  static const char here = 0;
  Dl_info info;
  struct link_map *object = NULL;
  dladdr1(&here, &info, (void **)&object, RTLD_DL_LINKMAP);
  bool is_library = object && *object->l_name;
  char path[PATH_MAX] = "";
  char *slash = realpath(is_library ? object->l_name : "/proc/self/exe", path) ? strrchr(path, '/') : NULL;
  return tt_arena_printf(arena, "%.*s/%s%s", slash ? (int)(slash - path) : 0, path, is_library ? "" : "../lib/", name);
}
