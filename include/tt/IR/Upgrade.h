// Older spellings, which the reader turns into today's ops as it meets them. It finds them in the context's dialect
// named "upgrade", which has no ops of its own.

#ifndef TT_IR_UPGRADE_H
#define TT_IR_UPGRADE_H

#include "tt/IR/Builder.h"
#include "tt/IR/Syntax.h"

typedef struct tt_old_op {
  const char *name; // NULL if it is the same today
  int kind;         // today's op, or TT_UNKNOWN_OP for one that `finish` replaces
  /// Reads the older custom syntax of an op without regions. It is tried if today's fails. May be NULL.
  void (*parse)(tt_parser *p, tt_op_state *state);
  /// Brings an op that was read in any syntax up to date. It may build ops before it, and add results after those that
  /// the text names. Nothing is verified yet, so it must not fold. May be NULL.
  void (*upgrade)(tt_parser *p, tt_op_state *state, tt_builder *b);
} tt_old_op;

/// A type that is read as an integer of its width.
typedef struct tt_old_type {
  const char *name;
  int width;
} tt_old_type;

typedef struct tt_upgrades {
  const tt_old_op *const *ops; // tables, each of which ends with a row of zeros, and then NULL
  const tt_old_type *types;
  int num_types;
  /// Upgrades what only the whole module tells. Nothing is verified yet. False after an error.
  bool (*finish)(tt_module *module);
} tt_upgrades;

/// Whether the text so far has spelled one of the old types.
bool tt_has_read_old_type(const tt_parser *p);

extern tt_dialect tt_upgrade_dialect;

#endif
