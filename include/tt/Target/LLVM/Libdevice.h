// Calls of NVIDIA's libdevice on other vendors' GPUs.

#ifndef TT_TARGET_LLVM_LIBDEVICE_H
#define TT_TARGET_LLVM_LIBDEVICE_H

#include "tt/Support/Libdevice.h"
#include "tt/Target/LLVM/Emitter.h"

typedef struct tt_library_call {
  tt_graph *g;
  tt_libdevice_fn fn;
  tt_node *x[TT_LIBDEVICE_MAX_OPERANDS];
} tt_library_call;

typedef const struct tt_library {
  const char *name; // a plural, for messages
  /// Gets the functions that plain arithmetic does not give, and returns NULL for one that it lacks too.
  tt_node *(*compute)(const tt_library_call *c);
} tt_library;

/// Serves a target's emit_library_call.
bool tt_emit_libdevice(tt_emitter *e, tt_op *op, tt_node *const *arguments, tt_node **result, tt_library *library);

#endif
