// A folder of files named by the hash of a key. Any number of processes may share it without a lock. A cache that
// cannot be read or written only costs time, so nothing here reports an error.

#ifndef TT_DRIVER_CACHE_H
#define TT_DRIVER_CACHE_H

#include "tt/Support/Containers.h"

typedef struct tt_cache_entry {
  const char *shard, *path; // NULL if the cache is off
  int64_t shard_limit;      // in bytes
} tt_cache_entry;

/// `folder` may be "off", or NULL for the user's own.
tt_cache_entry tt_cache_locate(tt_arena *arena, const char *folder, int64_t limit, const tt_text *key);
/// The caller checks the bytes, which a crash of the machine may have damaged.
bool tt_cache_read(const tt_cache_entry *entry, tt_text *bytes);
/// Makes room by removing what was used least recently.
void tt_cache_write(const tt_cache_entry *entry, const tt_text *bytes);

#endif
