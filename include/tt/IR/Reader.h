// Reads IR in MLIR's text form.

#ifndef TT_IR_READER_H
#define TT_IR_READER_H

#include "tt/IR/Op.h"

/// How deep regions, types, attributes and locations may nest, together.
enum { TT_MAX_NESTING = 256 };

#define TT_MAX_TEXT_BYTES ((size_t)64 << 30)

enum tt_read_flags {
  TT_READ_UNKNOWN_OPS = 1 << 0, // accept, in generic form, ops that no dialect declares
  TT_READ_UNVERIFIED = 1 << 1,  // leave tt_verify to the caller
  TT_READ_IN_PLACE = 1 << 2,    // the text is terminated and outlives the module, which does not copy it
  TT_READ_MAPPED = 1 << 3,      // it also comes from tt_arena_map_file, so long strings need not stay in memory

};

/// Reads and verifies a module, or reports an error and returns NULL. Ops outside a module are put in one. The module
/// keeps copies of `file_name` and `text`, for its diagnostics.
tt_module *tt_read_module(tt_context *ctx, const char *file_name, const char *text, size_t length, unsigned flags);
/// Reads one attribute, such as a pass's option. NULL if the text is anything else.
tt_attr *tt_read_attribute(tt_context *ctx, const char *file_name, const char *text);

#endif
