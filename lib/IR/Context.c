// The context, and its one table of interned objects.

#include "ContextState.h"
#include "tt/IR/Op.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>
#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)XXH3_64bits(key, length))
#define uthash_malloc(size) tt_arena_alloc(&ctx->arena, size)
#define uthash_free(pointer, size)
#include <uthash.h>

struct tt_interned {
  UT_hash_handle hh;
  max_align_t object[];
};

tt_context *tt_context_create(tt_dialect *const *dialects) {
  tt_arena arena = {0};
  tt_context *ctx = TT_NEW(&arena, tt_context);
  ctx->arena = arena;
  for (; *dialects; dialects++)
    ctx->dialects[(*dialects)->id] = *dialects;
  return ctx;
}

void tt_context_destroy(tt_context *ctx) {
  if (!ctx)
    return;
  arrfree(ctx->key);
  tt_arena arena = ctx->arena;
  tt_arena_free(&arena);
}

tt_arena *tt_context_arena(tt_context *ctx) { return &ctx->arena; }

void tt_key_start(tt_context *ctx, char table) {
  arrsetlen(ctx->key, 8);
  memset(ctx->key, table, 8);
}

size_t tt_key_add(tt_context *ctx, const void *data, size_t size) {
  size_t offset = arrlenu(ctx->key), padded = (size + 7) / 8 * 8;
  if (size) {
    char *part = arraddnptr(ctx->key, padded);
    memset(part + padded - 8, 0, 8);
    memcpy(part, data, size);
  }
  return offset;
}

void *tt_intern(tt_context *ctx, size_t size, const char **new_key) {
  size_t length = arrlenu(ctx->key);
  struct tt_interned *entry;
  *new_key = NULL;
  HASH_FIND(hh, ctx->interned, ctx->key, length, entry);
  if (!entry) {
    entry = tt_arena_alloc(&ctx->arena, sizeof *entry + size);
    *new_key = tt_arena_string(&ctx->arena, ctx->key, length);
    HASH_ADD_KEYPTR(hh, ctx->interned, *new_key, length, entry);
    if (HASH_COUNT(ctx->interned) > ctx->interned->hh.tbl->num_buckets) // uthash would wait for chains of ten
      HASH_EXPAND_BUCKETS(hh, ctx->interned->hh.tbl, unused);
  }
  return entry->object;
}

const void **tt_context_memo(tt_context *ctx, const void *key, size_t size) {
  const char *is_new;
  tt_key_start(ctx, 'm');
  tt_key_add(ctx, key, size);
  return tt_intern(ctx, sizeof(void *), &is_new);
}

static bool is_named(const char *known, const char *name, size_t length) {
  return strlen(known) == length && !memcmp(known, name, length);
}

tt_dialect *tt_find_dialect(tt_context *ctx, const char *name, size_t length) {
  for (int id = 0; id < TT_MAX_DIALECTS; id++)
    if (ctx->dialects[id] && is_named(ctx->dialects[id]->name, name, length))
      return ctx->dialects[id];
  return NULL;
}

static tt_op_info *search_op_info(tt_context *ctx, const char *name, size_t length) {
  const char *dot = memchr(name, '.', length);
  tt_dialect *dialect = dot ? tt_find_dialect(ctx, name, (size_t)(dot - name)) : NULL;
  for (int i = 0; dialect && i < dialect->num_ops; i++)
    if (is_named(dialect->ops[i].name, name, length))
      return &dialect->ops[i];
  return NULL;
}

tt_op_info *tt_find_op_info(tt_context *ctx, const char *name, size_t length) {
  tt_key_start(ctx, 'n');
  tt_key_add(ctx, &length, sizeof length);
  tt_key_add(ctx, name, length);
  const char *is_new;
  tt_op_info **found = tt_intern(ctx, sizeof(tt_op_info *), &is_new);
  if (is_new)
    *found = search_op_info(ctx, name, length);
  return *found;
}

tt_op_info *tt_op_info_of(tt_context *ctx, int kind) { return &ctx->dialects[kind / 256]->ops[kind % 256 - 1]; }

tt_op_info *tt_unknown_op_info(tt_context *ctx, const char *name, size_t length) {
  static const tt_group_info groups[] = {{"operands", TT_VARIADIC, "any type", NULL, NULL, 0},
                                         {"results", TT_VARIADIC, "any type", NULL, NULL, 0}};
  tt_key_start(ctx, 'u');
  size_t offset = tt_key_add(ctx, name, length);
  const char *key;
  struct tt_op_info *info = tt_intern(ctx, sizeof *info, &key);
  if (key)
    *info = (struct tt_op_info){.name = key + offset,
                                .num_operand_groups = 1,
                                .num_result_groups = 1,
                                .num_regions = -1,
                                .num_successors = -1,
                                .groups = groups};
  return info;
}
