// What a context holds.

#ifndef TT_IR_CONTEXTSTATE_H
#define TT_IR_CONTEXTSTATE_H

#include "tt/IR/OpInfo.h"

struct tt_context {
  tt_arena arena;
  tt_dialect *dialects[TT_MAX_DIALECTS];
  struct tt_interned *interned;
  char *key; // the bytes of the type or attribute being looked up
  tt_type *integers[65], *floats[TT_F64 + 1], *index;
  tt_diagnostic_handler *handler;
  void *handler_data;
};

/// A key is a head that names its table, then any number of parts, each aligned to 8 bytes.
void tt_key_start(tt_context *ctx, char table);
/// Returns the part's offset.
size_t tt_key_add(tt_context *ctx, const void *data, size_t size);
/// The object of `size` bytes for the key. If it is new, it is zeroed and `*new_key` is the key's lasting copy.
void *tt_intern(tt_context *ctx, size_t size, const char **new_key);

/// `data_size` is that of the list or other data, which is copied.
tt_attr *tt_intern_attr(tt_context *ctx, struct tt_attr fields, size_t data_size);

#endif
