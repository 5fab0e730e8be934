// A file appears by a rename, whole or not at all. Each of 16 subfolders keeps to its share of the limit, so a write
// looks at a sixteenth of the files. A file's time of modification is that of its last use.

#include "tt/Driver/Cache.h"

#include "tt/Support/File.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SHARDS = 16, NAME_DIGITS = 32 };

static const char *default_folder(tt_arena *arena) {
  const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  return caches && *caches == '/' ? tt_arena_printf(arena, "%s/tiletools", caches)
         : home && *home          ? tt_arena_printf(arena, "%s/.cache/tiletools", home)
                                  : "off";
}

tt_cache_entry tt_cache_locate(tt_arena *arena, const char *folder, int64_t limit, const tt_text *key) {
  folder = folder ? folder : default_folder(arena);
  if (!strcmp(folder, "off"))
    return (tt_cache_entry){0};
  XXH128_hash_t hash = XXH3_128bits(key->chars, tt_text_length(key));
  const char *shard = tt_arena_printf(arena, "%s/%x", folder, (unsigned)(hash.low64 % SHARDS));
  return (tt_cache_entry){shard, tt_arena_printf(arena, "%s/%016" PRIx64 "%016" PRIx64, shard, hash.high64, hash.low64),
                          limit / SHARDS};
}

bool tt_cache_read(const tt_cache_entry *entry, tt_text *bytes) {
  if (!entry->path || !tt_read_file(entry->path, bytes, &(tt_error){0}))
    return false;
  utimensat(AT_FDCWD, entry->path, NULL, 0);
  return true;
}

static void make_folders(tt_arena *arena, const char *folder) {
  for (const char *slash = folder; (slash = strchr(slash + 1, '/'));)
    mkdir(tt_arena_string(arena, folder, (size_t)(slash - folder)), 0700);
  mkdir(folder, 0700);
}

typedef struct file {
  const char *name;
  int64_t size;
  struct timespec used;
} file;

static int compare_newest_first(const void *left, const void *right) {
  const struct timespec *a = &((const file *)left)->used, *b = &((const file *)right)->used;
  return a->tv_sec != b->tv_sec ? (a->tv_sec < b->tv_sec ? 1 : -1)
                                : (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

/// What a killed writer left behind counts, and goes in its turn. Files of other names are never touched.
static bool is_ours(const char *name) {
  size_t digits = strspn(name, "0123456789abcdef");
  return digits == NAME_DIGITS && (!name[digits] || strstr(name + digits, ".part"));
}

static void trim(tt_arena *arena, const char *shard, int64_t limit) {
  DIR *folder = opendir(shard);
  if (!folder)
    return;
  file *files = NULL;
  struct stat status;
  for (const struct dirent *found; (found = readdir(folder));)
    if (is_ours(found->d_name) && !fstatat(dirfd(folder), found->d_name, &status, AT_SYMLINK_NOFOLLOW))
      arrput(files, ((file){tt_arena_printf(arena, "%s", found->d_name), status.st_size, status.st_mtim}));
  if (files)
    qsort(files, arrlenu(files), sizeof *files, compare_newest_first);
  for (int i = 0; i < arrlen(files); i++)
    if ((limit -= files[i].size) < 0)
      unlinkat(dirfd(folder), files[i].name, 0);
  arrfree(files);
  closedir(folder);
}

void tt_cache_write(const tt_cache_entry *entry, const tt_text *bytes) {
  if (!entry->path || (int64_t)tt_text_length(bytes) > entry->shard_limit)
    return;
  tt_arena arena = {0};
  make_folders(&arena, entry->shard);
  tt_write_file(entry->path, bytes->chars, tt_text_length(bytes), &(tt_error){0});
  trim(&arena, entry->shard, entry->shard_limit);
  tt_arena_free(&arena);
}
