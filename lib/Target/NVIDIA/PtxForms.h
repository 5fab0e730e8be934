// The PTX for those instructions of the graph that PTX has too.

#ifndef TT_TARGET_NVIDIA_PTXFORMS_H
#define TT_TARGET_NVIDIA_PTXFORMS_H

#include "tt/Target/LLVM/Graph.h"

/// A template, or NULL. In it $r is the result, $0 to $3 are the operands, and #0 to #3 the same but never as
/// immediates. ^0 is the operand of operand 0. %_t and %_u are spare registers of 32 and 64 bits. An 8-bit integer lies
/// zero-extended in 16 bits.
const char *tt_ptx_form(const tt_graph *g, const tt_node *node);

/// Bytes of %_local, which all forms of a kernel share.
enum { TT_FORM_LOCAL_BYTES = 32 };

typedef struct tt_libdevice_form {
  const char *name;
  tt_ll_type result, operands[4];
  const char *form, *table; // the table is a declaration that the module needs, or empty
} tt_libdevice_form;

/// NULL if the function has no form, or other types.
const tt_libdevice_form *tt_find_libdevice_form(const tt_node *call);

#endif
